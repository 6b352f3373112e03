//! What `layout` and `diff` share: the targets and headers that their options name, and the faults found in those.

use std::env::consts::{ARCH, OS};

use anyhow::Context;

use super::exit::Exit;
use super::input::{InputOptions, report_assertions};
use super::options::TargetOptions;
use super::print::say;
use crate::abi::{Catalog, Family, Target};
use crate::header::{Header, Source};
use crate::reading::Reading;
use crate::report::layout::Sheet;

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

/// Reads `sources` for each target, and says where the version of a missing compiler would matter.
pub fn read<'a>(
    targets: &[&'a Target],
    catalog: &Catalog,
    options: &'a TargetOptions,
    sources: &'a [Source],
) -> anyhow::Result<Vec<Reading<'a>>> {
    let read = |target: &'a Target| {
        let reading = Reading::new(target, catalog, sources, options.overrides(), || options.launcher())?;
        if let Some(version) = reading.holds_from {
            say(format_args!(
                "note: {} has no compiler here to tell its version, so this is for {} {} and later; \
                 older ones lay this header out differently",
                target.name(),
                target.family(),
                version.to_string().trim_end_matches(".0")
            ));
        }
        Ok(reading)
    };
    targets.iter().copied().map(read).collect()
}

/// Each reading's sheets. It fails if no record was found.
pub fn sheets<'a>(readings: &'a [Reading], input: &InputOptions) -> anyhow::Result<Vec<Vec<Sheet<'a>>>> {
    let sheets_of = |Reading { target, headers, .. }: &'a Reading| {
        let sheet = |header: &'a Header| Sheet::new(target.name(), &header.abi, &header.unit, input.subjects(header));
        headers.iter().map(sheet).collect()
    };
    let sheets: Vec<Vec<_>> = readings.iter().map(sheets_of).collect();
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
