//! Decides which ABI a command line means, and reads the headers for it. A compiler is started only where it can
//! change the result.

use std::cell::OnceCell;
use std::env::consts::{ARCH, OS};

use anyhow::Context;

use super::exit::{Exit, say};
use super::input::{InputOptions, report_assertions};
use super::options::TargetOptions;
use crate::abi::{Abi, Catalog, Family, Target, Version};
use crate::header::{Header, Source};
use crate::learn::{is_described, vet};
use crate::report::layout::{DiffReport, Sheet};
use crate::toolchain::{CommandLine, Compiler, ToolError};

/// The headers of a command, read for one target.
pub struct Reading<'a> {
    pub target: &'a Target,
    /// One for each source.
    pub headers: Vec<Header>,
    sources: &'a [Source],
    input: &'a InputOptions,
    options: &'a TargetOptions,
    command: CommandLine,
    compiler: OnceCell<Result<Compiler, ToolError>>,
}

/// This machine's GCC target, or its Clang target if only that compiler is installed.
pub fn host_target<'a>(catalog: &'a Catalog, options: &TargetOptions) -> anyhow::Result<&'a Target> {
    let arch = if ARCH == "x86" { "i686" } else { ARCH };
    let system = if OS == "macos" { "darwin" } else { OS };
    let is_host =
        |target: &&Target| target.triple().is_some_and(|triple| triple.starts_with(arch) && triple.contains(system));
    let is_installed =
        |target: &Target| options.overrides().command(target).is_ok_and(|command| command.is_installed());
    let best =
        catalog.targets().filter(is_host).min_by_key(|target| (!is_installed(target), target.family() != Family::Gcc));
    best.context("no target describes this machine\n  help: name one with -t; `layoutsmith targets` lists them")
}

impl<'a> Reading<'a> {
    /// Reads `sources` as the compiler of `target` would.
    pub fn new(
        target: &'a Target,
        catalog: &Catalog,
        options: &'a TargetOptions,
        input: &'a InputOptions,
        sources: &'a [Source],
    ) -> anyhow::Result<Self> {
        let overrides = options.overrides();
        let command = match overrides.command(target) {
            // A description alone serves for a header that needs no preprocessing.
            Err(ToolError::NoCommand(_)) => CommandLine::default().with(&overrides.flags),
            command => command?,
        };
        let mut reading =
            Self { target, headers: Vec::new(), sources, input, options, command, compiler: OnceCell::new() };
        let is_described = is_described(target, &reading.command);
        if is_described && let Some(headers) = reading.read_without_compiler()? {
            return Ok(Self { headers, ..reading });
        }
        let abi = match reading.compiler() {
            Ok(compiler) if is_described && compiler.identity().family == target.family() => compiler.abi(),
            Ok(compiler) => vet(compiler, catalog)??,
            // A header needs the preprocessor, and reading it will say so.
            Err(_) if is_described => reading.abi(None),
            Err(error) => {
                let why = format!(
                    "`{}` is not the command that {} describes, so it must be tried",
                    reading.command,
                    target.name()
                );
                return Err(anyhow::Error::new(error).context(why));
            }
        };
        let read = |source| Header::read(source, &abi, &reading.command, || reading.compiler());
        reading.headers = sources.iter().map(read).collect::<Result<_, _>>()?;
        Ok(reading)
    }

    /// The target's compiler, found on first use.
    pub fn compiler(&self) -> Result<&Compiler, ToolError> {
        let find = || Compiler::find(self.target, &self.options.overrides(), &self.options.launcher());
        self.compiler.get_or_init(find).as_ref().map_err(ToolError::clone)
    }

    fn abi(&self, version: Option<Version>) -> Abi {
        self.target.abi_for(version, self.command.words())
    }

    /// The headers under `abi`, unless one needs the preprocessor.
    fn parse(&self, abi: &Abi) -> anyhow::Result<Option<Vec<Header>>> {
        let headers = self.sources.iter().map(|source| Header::without_compiler(source, abi, &self.command));
        Ok(headers.collect::<Result<_, _>>()?)
    }

    /// The headers under the newest version described, unless the compiler is needed, or is there and may be older.
    fn read_without_compiler(&self) -> anyhow::Result<Option<Vec<Header>>> {
        let (limits, newest) = (self.target.version_limits(), self.abi(None));
        let knows_version = || {
            self.command.is_installed() && self.compiler().is_ok_and(|compiler| compiler.identity().version.is_some())
        };
        let headers = match self.parse(&newest) {
            Ok(Some(headers)) => headers,
            Err(error) if !knows_version() => return Err(error),
            _ => return Ok(None),
        };
        // Just below each limit, the version is the limit before it.
        let spans: Vec<_> = std::iter::once(Version::default()).chain(limits.iter().copied()).zip(&limits).collect();
        let differs = |other: Abi| {
            other != newest
                && !headers.iter().all(|header| header.is_alike_under(&other))
                && !matches!(self.parse(&other), Ok(Some(others)) if self.agree(&headers, &others))
        };
        let mut implied = self.target.implied_flags().filter_map(|(_, flag)| self.target.flag(flag));
        if implied.any(|changes| differs(newest.with(changes))) && knows_version() {
            return Ok(None);
        }
        if let Some((_, limit)) = spans.iter().rev().find(|(start, _)| differs(self.abi(Some(*start)))) {
            if knows_version() {
                return Ok(None);
            }
            let (name, family, limit) = (self.target.name(), self.target.family(), limit.to_string());
            let limit = limit.trim_end_matches(".0");
            say(format_args!(
                "note: {name} has no compiler here to tell its version, so this is for {family} {limit} and later; \
                 older ones give a different layout"
            ));
        }
        Ok(Some(headers))
    }

    fn agree(&self, some: &[Header], others: &[Header]) -> bool {
        let (a, b) = (self.sheets_of(some), self.sheets_of(others));
        let faults = |sheets: &[Sheet]| sheets.iter().map(|sheet| sheet.faults.len()).sum::<usize>();
        let failures = |headers: &[Header]| headers.iter().map(|header| header.failed_assertions.len()).sum::<usize>();
        faults(&a) == faults(&b) && failures(some) == failures(others) && !DiffReport::of([&a, &b]).differs()
    }

    fn sheets_of<'h>(&'h self, headers: &'h [Header]) -> Vec<Sheet<'h>> {
        let sheet =
            |header: &'h Header| Sheet::new(self.target.name(), &header.abi, &header.unit, self.input.subjects(header));
        headers.iter().map(sheet).collect()
    }

    /// What the compiler's preprocessor makes of the header with this index and then `more`, given these flags.
    pub fn preprocessed(&self, index: usize, more: &str, flags: &[&str]) -> Option<String> {
        let text = [self.sources[index].inclusion().as_slice(), more.as_bytes(), b"\n"].concat();
        let flags = [&self.headers[index].compiler_flags, flags].concat();
        let output = self.compiler().ok()?.preprocess(&text, &flags).ok()?;
        Some(String::from_utf8_lossy(&output).into_owned())
    }

    /// A text that has a `#define` for each macro of the header with this index.
    pub fn definitions(&self, index: usize) -> String {
        let by_compiler = self.compiler.get().and_then(|_| self.preprocessed(index, "", &["-dM"]));
        by_compiler.unwrap_or_else(|| String::from_utf8_lossy(self.sources[index].text()).into_owned())
    }
}

/// Each reading's sheets. It fails if no record was found.
pub fn sheets<'a>(readings: &'a [Reading], input: &InputOptions) -> anyhow::Result<Vec<Vec<Sheet<'a>>>> {
    let sheets: Vec<_> = readings.iter().map(|reading| reading.sheets_of(&reading.headers)).collect();
    input.ensure_found(sheets.iter().flatten().map(|sheet| sheet.entries.len() + sheet.faults.len()).sum())?;
    Ok(sheets)
}

/// Prints each false assertion and each record that has no layout, and gives the exit that they call for.
pub fn report_faults(readings: &[Reading], sheets: &[Vec<Sheet>]) -> Exit {
    let mut exit = Exit::Clean;
    for (header, sheet) in readings.iter().flat_map(|reading| &reading.headers).zip(sheets.iter().flatten()) {
        exit = exit.max(report_assertions(header, sheet.target));
        for (subject, error) in &sheet.faults {
            say(format_args!("error: {}: {}", sheet.target, header.unmodelled(*subject, error)));
            exit = Exit::BadInput;
        }
    }
    exit
}
