//! Checks that a target's description fits a compiler command that it was not written for.

use anyhow::bail;

use crate::abi::{Abi, Catalog, Target};
use crate::ctype::{Layout, Unit};
use crate::fit::{Sample, agreeing};
use crate::generate::generate;
use crate::learn::beyond_layouts;
use crate::probe::{Method, sift};
use crate::rig::Rig;
use crate::toolchain::{CommandLine, Compiler, Failure, Overrides};

const SEED: u64 = 1;
const CASES: u64 = 600;

/// Flags that change no layout: those whose value may be the next word, the starts of others, and whole ones.
const WITH_VALUE: [&str; 11] =
    ["-I", "-D", "-U", "-isystem", "-idirafter", "-iquote", "-include", "-imacros", "--sysroot", "-isysroot", "-L"];
const STARTS: [&str; 6] = ["-W", "-std=", "-O", "-g", "-pedantic", "-fdiagnostics-"];
const WHOLE: [&str; 10] = [
    "-w",
    "-pipe",
    "-ansi",
    "-nostdinc",
    "-ffreestanding",
    "-fPIC",
    "-fpic",
    "-fno-common",
    "-ffunction-sections",
    "-fdata-sections",
];

/// The words of `command` that might change a layout.
fn weighty(command: &CommandLine) -> Vec<&str> {
    let (mut words, mut kept) = (command.words().iter().map(String::as_str), Vec::new());
    while let Some(word) = words.next() {
        // `-Wp,` passes any flag on to the compiler proper.
        let harmless =
            WITH_VALUE.iter().chain(&STARTS).any(|start| word.starts_with(start)) && !word.starts_with("-Wp,");
        if WITH_VALUE.contains(&word) {
            words.next();
        } else if !harmless && !WHOLE.contains(&word) {
            kept.push(word);
        }
    }
    kept
}

/// Whether `command` is the one that `target` describes, but for harmless flags and those that the description follows.
pub fn is_described(target: &Target, command: &CommandLine) -> bool {
    let Ok(described) = CommandLine::parse(target.described_command().unwrap_or_default()) else { return false };
    let [given, described] = [command, &described]
        .map(|command| weighty(command).into_iter().filter(|word| target.flag(word).is_none()).collect::<Vec<_>>());
    given == described
}

/// What a compiler did with some generated cases.
struct Evidence {
    rig: Rig,
    cases: Vec<(Unit, Vec<Layout>)>,
}

impl Evidence {
    fn gather(rig: Rig) -> Result<Self, Failure> {
        let units: Vec<_> = (0..CASES).map(|index| generate(SEED, index, &rig.dialect)).collect();
        let observed = sift(&units.iter().collect::<Vec<_>>(), &mut |batch| rig.prober.observe(batch))?;
        let failure = observed.iter().find_map(|layouts| layouts.as_ref().err().cloned());
        let cases: Vec<_> =
            units.into_iter().zip(observed).filter_map(|(unit, layouts)| Some((unit, layouts.ok()?))).collect();
        match failure {
            Some(failure) if (cases.len() as u64) < CASES / 2 => Err(failure),
            _ => Ok(Self { rig, cases }),
        }
    }

    /// How many cases `abi` gets wrong.
    fn misses(&self, abi: &Abi) -> usize {
        let byte_order = self.rig.abi.byte_order;
        let samples: Vec<_> = self.cases.iter().map(|(unit, observed)| Sample { unit, observed, byte_order }).collect();
        samples.len() - agreeing(abi, &samples)
    }
}

/// The ABI of `compiler`, if its target's description predicts what it does. The error names a target that does.
pub fn checked_abi(compiler: &Compiler, catalog: &Catalog) -> anyhow::Result<Abi> {
    let (target, identity) = (compiler.target(), compiler.identity());
    // The user's macros and forced includes could clash with the generated names.
    let bare = Overrides { cc: Some(weighty(compiler.command()).into_iter().collect()), ..Overrides::default() };
    let rig = Rig::new(Compiler::find(target, &bare, compiler.launcher())?, Some(Method::Object))?;
    let evidence = Evidence::gather(rig).map_err(|failure| compiler.broken(failure))?;
    let misses = evidence.misses(&evidence.rig.abi);
    if misses == 0 {
        let unseen = beyond_layouts(&evidence.rig).map_err(|failure| compiler.broken(failure))?;
        return Ok(evidence.rig.abi.with(&unseen));
    }

    let command = evidence.rig.prober.compiler().command();
    let score = |other: &Target| {
        let version = identity.version.filter(|_| identity.family == other.family());
        (evidence.misses(&other.abi_for(version, command.words())), other.name().to_owned())
    };
    let quoted = CommandLine::from_iter([command.to_string()]);
    let learn = format!(
        "describe it with `layoutsmith learn NAME --cc {quoted} > NAME.toml`, and use --targets NAME.toml -t NAME"
    );
    let flag_fits =
        |flag: &&str| target.flag(flag).is_some_and(|changes| evidence.misses(&evidence.rig.abi.with(changes)) == 0);
    let advice = match catalog.targets().map(score).min_by_key(|&(misses, _)| misses) {
        Some((0, other)) => format!("use -t {other}, which fits it (with --cc {quoted} for this very compiler)"),
        Some((fewer, other)) if fewer * 10 < misses => format!("use -t {other}, which misses only {fewer}; or {learn}"),
        _ => match target.flags().into_iter().find(flag_fits) {
            Some(flag) => {
                format!("it behaves as if it had `{flag}`, which the description follows: add that to --cflags")
            }
            None => learn,
        },
    };
    bail!(
        "{} does not describe `{command}` ({identity}): {misses} of {} trial cases are laid out differently\n  help: {advice}",
        target.name(),
        evidence.cases.len()
    )
}
