//! `fuzz` and `gen`: which compilers, probes and cases a run has.

use std::os::unix::fs::symlink;
use std::process::Stdio;

use serde_json::Value;

use crate::fixture::{Outcome, Sandbox};
use crate::wrapper::{adding, only_finding, report, shell};

fn column<'a>(report: &'a Value, key: &str) -> Vec<&'a Value> {
    report["targets"].as_array().unwrap().iter().map(|target| &target[key]).collect()
}

/// Runs `layoutsmith` on a machine that has only these programs.
#[track_caller]
pub fn with_only(programs: &[&str], arguments: &str, code: i32) -> Outcome {
    let sandbox = Sandbox::new();
    for program in programs {
        symlink(which::which(program).unwrap(), sandbox.path(program)).unwrap();
    }
    Outcome::of(sandbox.command(arguments).env("PATH", sandbox.path("")), code)
}

#[test]
fn the_default_compilers_agree_with_the_model_and_run_their_probes() {
    let report = Sandbox::new().run("fuzz --seed 1 --count 1000 --format json", 0).json();
    assert_eq!(column(&report, "target"), ["i686-gcc", "x86_64-clang", "arm-gcc"]);
    assert_eq!(column(&report, "probe"), ["run"; 3]);
    assert_eq!(column(&report, "probe_reason")[2], "under qemu-arm");
    assert_eq!(column(&report, "cases"), [1000; 3]);
    assert_eq!(column(&report, "mismatches"), [0; 3]);
    assert_eq!(report["complete"], true);
}

#[test]
fn a_runner_that_loses_output_is_no_pass() {
    let sandbox = Sandbox::new();
    sandbox.script("runner", r#"qemu-arm "$@" | head -c 20"#);
    sandbox.run("fuzz -t arm-gcc --probe run --run ./runner --count 3", 3).says("not in its output");
}

#[test]
fn default_targets_that_are_not_installed_are_named_and_skipped() {
    let outcome = with_only(&["gcc", "as"], "fuzz --count 20 --seed 1 --probe object --format json", 0);
    assert_eq!(column(&outcome.json(), "target"), ["x86_64-gcc", "i686-gcc"]);
    outcome.says("skipped: x86_64-clang").says("skipped: arm-gcc").says("apt install gcc-arm-none-eabi");
    with_only(&[], "fuzz --count 20", 3).says("no default target is installed");
    with_only(&["gcc", "as"], "fuzz -t i686-gcc -t arm-gcc --count 20", 3).says("apt install gcc-arm-none-eabi");
}

#[test]
fn without_its_runner_a_target_is_read_from_objects_unless_it_must_run() {
    let arguments = "fuzz -t arm-gcc --seed 1 --count 20";
    with_only(&["arm-none-eabi-gcc"], arguments, 0).prints("object").prints("`qemu-arm` is not on PATH");
    with_only(&["arm-none-eabi-gcc"], &format!("{arguments} --probe run"), 3).says("apt install qemu-user");
}

#[test]
fn only_the_variable_of_the_triple_chooses_a_compiler() {
    let sandbox = adding("-fshort-enums");
    let fuzz = || sandbox.command("fuzz -t i686-gcc --probe object --seed 1 --count 200 --features enums");
    let flags = ["CFLAGS", "CPPFLAGS", "CFLAGS_i686_unknown_linux_gnu"].map(|name| (name, "-fpack-struct"));
    Outcome::of(fuzz().env("CC", sandbox.path("cc")).envs(flags), 0);
    Outcome::of(fuzz().env("CC_i686_unknown_linux_gnu", "gcc").envs(flags), 0);
    for name in ["CC_i686_unknown_linux_gnu", "CC_i686-unknown-linux-gnu"] {
        Outcome::of(fuzz().env(name, sandbox.path("cc")), 1).prints("as if enums");
    }
}

#[test]
fn a_timed_run_reaches_every_target() {
    let report = Sandbox::new().run("fuzz --time 200ms --seed 1 --format json", 0).json();
    assert_eq!(column(&report, "cases").iter().filter(|cases| cases.as_u64() > Some(0)).count(), 3, "{report:#}");
}

#[test]
fn gen_prints_the_cases_that_fuzz_compiles() {
    let sandbox = adding("");
    let options = "-t i686-gcc --cc ./cc --probe object --seed 9 --count 60 -j 1";
    let printed = sandbox.run(&format!("gen {options}"), 0).stdout;
    assert_eq!(printed.matches("/* case ").count(), 60);
    sandbox.script("cc", r#"for word; do case $word in *.c) cat "$word" >> seen.c;; esac; done; exec gcc -m32 "$@""#);
    sandbox.run(&format!("fuzz {options}"), 0);
    let declarations = printed.lines().filter(|line| !line.is_empty() && !line.starts_with("/*"));
    assert!(sandbox.read("seen.c").contains(&declarations.collect::<Vec<_>>().join("\n")));
}

#[test]
fn a_case_is_the_same_alone_and_in_a_shard() {
    let sandbox = Sandbox::new();
    let cases = |options: &str| {
        let printed = sandbox.run(&format!("gen -t i686-gcc --seed 2 {options}"), 0).stdout;
        printed.split("\n/* case ").skip(1).map(str::to_owned).collect::<Vec<_>>()
    };
    let mut all = cases("--count 10");
    assert_eq!(cases("--case 7"), all[7..8]);
    let mut shards = [cases("--count 10 --shard 0/2"), cases("--count 10 --shard 1/2")].concat();
    all.sort();
    shards.sort();
    assert_eq!(all, shards);
}

#[test]
fn gen_prints_the_same_cases_as_json() {
    let (sandbox, generate) = (Sandbox::new(), "gen -t i686-gcc --seed 2 --count 3");
    let printed = sandbox.run(&format!("{generate} --format json"), 0).json();
    let cases = printed["cases"].as_array().unwrap().iter();
    let cases = cases.map(|case| format!("\n/* case {} */\n{}", case["index"], case["source"].as_str().unwrap()));
    let title = format!("/* Cases of seed {} for {}. */\n", printed["seed"], printed["target"].as_str().unwrap());
    assert_eq!(sandbox.run(generate, 0).stdout, title + &String::from_iter(cases));
}

#[test]
fn what_gen_prints_compiles() {
    for (target, compiler) in [("i686-gcc", "gcc -m32"), ("x86_64-clang", "clang"), ("arm-gcc", "arm-none-eabi-gcc")] {
        let print = format!("layoutsmith gen -t {target} --seed 1 --count 300 > a.c");
        shell(&Sandbox::new(), &format!("{print} && grep -q struct a.c && {compiler} -w -c a.c"), 0);
    }
}

#[test]
fn a_closed_pipe_changes_neither_the_exit_code_nor_the_output_folder() {
    let sandbox = adding("-malign-double");
    let cases = "-t i686-gcc --cc ./cc --seed 1 --count 100";
    for (arguments, code) in [(format!("gen {cases}"), 0), (format!("fuzz {cases}"), 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::of(sandbox.command(&arguments).stdout(Stdio::from(writer)), code);
        assert!(!outcome.stderr.contains("error") && !outcome.stderr.contains("panic"), "{}", outcome.stderr);
    }
    let kept = sandbox.json("layoutsmith.out/report.json");
    assert_eq!(only_finding(&kept)["id"], only_finding(&report(&sandbox, "fuzz --seed 1 --count 100"))["id"]);
}

#[test]
fn options_that_cannot_work_are_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.run("fuzz --timeout 0s", 2).says("nothing can finish in no time");
    sandbox.run("learn '' --cc gcc", 2).says("<NAME>");
    // No machine has the memory for such stacks.
    let mut starved = sandbox.command("fuzz -t i686-gcc -j 2");
    Outcome::of(starved.env("RUST_MIN_STACK", (1u64 << 60).to_string()), 3).says("fewer with -j");
}

#[test]
fn a_rule_for_what_the_compiler_refuses_is_not_missed() {
    let report = Sandbox::new().run("fuzz -t i686-gcc -t i686-windows-clang --count 1 --format json", 0).json();
    let counted = column(&report, "rules").into_iter().map(|rules| rules.get("misaligned-elements").is_some());
    assert_eq!(Vec::from_iter(counted), [false, true]);
}
