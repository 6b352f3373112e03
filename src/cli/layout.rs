//! `layoutsmith layout`

use std::num::NonZero;

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum};
use rayon::prelude::*;

use super::exit::Exit;
use super::input::InputOptions;
use super::options::TargetOptions;
use super::print::{emit, say, wants_colour};
use super::reading::{AuthorityOptions, Readings};
use crate::ctype::Align;
use crate::header::{HeaderLayouts, LaidOut, rank_by_waste};
use crate::report::layout::{self as view, Options, Value};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum View {
    /// A table, with several targets side by side
    Text,
    /// For programs
    Json,
    /// A drawing of the bytes and bits
    Svg,
    /// `_Static_assert`s that pin the layout
    Asserts,
}

#[derive(Clone, Copy, ValueEnum)]
enum Sort {
    /// The bytes that a better order of the members would save, and then the padding
    Waste,
}

#[derive(Args)]
#[command(after_help = "Examples:
  layoutsmith layout packet.h
  layoutsmith layout packet.h -t arm-gcc -t x86_64-clang --type header
  layoutsmith layout packet.h -t i686-gcc --explain
  layoutsmith layout packet.h -t armeb-gcc --type header --value '{.length = 20}'
  layoutsmith layout packet.h --sort waste --top 10 --reorder
  layoutsmith layout packet.h --format svg > packet.svg")]
pub struct Layout {
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    authority: AuthorityOptions,
    /// How to show the layouts
    #[arg(long, value_enum, default_value = "text")]
    format: View,
    /// Name the rule that placed each member
    #[arg(long)]
    explain: bool,
    /// Show the bytes of an instance of --type that has this C initialiser
    #[arg(
        long,
        value_name = "{INITIALISER}",
        requires = "only",
        conflicts_with_all = ["explain", "sort", "reorder", "cache_line"],
        allow_hyphen_values = true
    )]
    value: Option<String>,
    /// Show each member's address, for a record at this one (decimal or 0x…)
    #[arg(long, value_name = "ADDRESS", value_parser = number)]
    address: Option<u64>,
    /// Show the records in falling order of this
    #[arg(long, value_enum, value_name = "KEY")]
    sort: Option<Sort>,
    /// Show only the first N records of --sort
    #[arg(long, value_name = "N", requires = "sort")]
    top: Option<NonZero<usize>>,
    /// Print each struct that a better order of its members makes smaller, as C
    #[arg(long)]
    reorder: bool,
    /// Show the boundaries of cache lines of this size, and the members that straddle one
    #[arg(long, value_name = "BYTES", value_parser = cache_line)]
    cache_line: Option<Align>,
    #[command(flatten)]
    targets: TargetOptions,
}

/// Reads a number that is decimal or `0x…`.
pub fn number(text: &str) -> Result<u64, std::num::ParseIntError> {
    let text = text.to_ascii_lowercase().replace(['_', '\''], "");
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16))
}

fn cache_line(text: &str) -> anyhow::Result<Align> {
    Align::from_bytes(number(text)?).context("it must be a power of two, such as 64")
}

impl Layout {
    pub fn run(mut self) -> anyhow::Result<Exit> {
        self.targets = self.targets.or_host()?;
        let catalog = self.targets.catalog()?;
        let Self {
            input,
            authority,
            format,
            explain,
            value,
            address,
            sort,
            top,
            reorder,
            cache_line,
            targets: options,
        } = &self;
        let targets = options.named(&catalog)?;
        for (option, is_given) in
            [("--value", value.is_some()), ("--reorder", *reorder), ("--cache-line", cache_line.is_some())]
        {
            ensure!(
                !is_given || matches!(format, View::Text | View::Json),
                "{option} can be shown only as text or json"
            );
        }
        ensure!(
            !*reorder || *format == View::Json || !*explain && address.is_none() && cache_line.is_none(),
            "--reorder prints C, which has no place for --explain, --address or --cache-line"
        );
        if *format == View::Asserts {
            ensure!(targets.len() == 1, "assertions hold for one target\n  help: write a file for each, with one -t");
            ensure!(address.is_none(), "assertions have no use for --address");
        }

        let (files, readers) = (input.sources()?, authority.readers(&targets, options)?);
        let readings = Readings::new(&readers, &files, |header| input.subjects(header).into());
        let mut headers = readings.layouts();
        if readings.are_empty(input)? {
            return Ok(readings.report(&headers, input));
        }
        if let Some(address) = *address {
            headers.iter().flatten().try_for_each(|header| check_address(header, address))?;
        }
        if let Some(Sort::Waste) = sort {
            rank_by_waste(&mut headers, top.map_or(usize::MAX, NonZero::get));
        }
        if *reorder {
            self::reorder(&readings, &mut headers)?;
        }
        let options = Options { explain: *explain, address: *address, cache_line: *cache_line, colour: wants_colour() };
        let values = value.as_ref().map(|value| values(&readings, &headers, value)).transpose()?;
        emit(|out| match (format, &values) {
            (View::Json, Some(values)) => view::write_values_json(out, values),
            (_, Some(values)) => view::write_values(out, values, options),
            (View::Text, _) if *reorder => view::write_reordered(out, &headers),
            (View::Text, _) => view::write_tables(out, &headers, options),
            (View::Json, _) => view::write_json(out, &headers, options),
            (View::Svg, _) => view::write_svg(out, &headers, options),
            (View::Asserts, _) => headers[0].iter().zip(&readings.of[0]).try_for_each(|(header, reading)| {
                let macros = reading.macro_names();
                view::write_asserts(out, header, targets[0].family(), |name| macros.contains(name))
            }),
        })?;
        Ok(readings.report(&headers, input))
    }
}

/// Fails if a record at `address` would leave the target's memory, and says so if one would be misaligned.
fn check_address(header: &HeaderLayouts, address: u64) -> anyhow::Result<()> {
    let (target, bits) = (header.target, header.layouts.abi().pointer.size().bits().count().min(64));
    for LaidOut { name, measure, .. } in &header.records {
        let end = u128::from(address) + u128::from(measure.size.bytes().max(1));
        ensure!(end <= 1 << bits, "`{name}` at {address:#x} does not fit in the {bits}-bit addresses of {target}");
        if !address.is_multiple_of(measure.align.bytes()) {
            say(format_args!(
                "note: {target}: `{name}` is misaligned at {address:#x}: it needs a multiple of {}",
                measure.align
            ));
        }
    }
    Ok(())
}

/// Gives each record its smaller declaration, if it has one.
fn reorder(readings: &Readings, headers: &mut [Vec<HeaderLayouts>]) -> anyhow::Result<()> {
    let pairs: Vec<_> = readings.of.iter().flatten().zip(headers.iter_mut().flatten()).collect();
    let refuted = pairs.into_par_iter().map(|(reading, header)| {
        let target = header.target;
        let names =
            reading.reorder(header).with_context(|| format!("{target}: the compiler fails on the new orders"))?;
        Ok((target, names))
    });
    for (target, names) in refuted.collect::<anyhow::Result<Vec<_>>>()? {
        for name in names {
            say(format_args!("note: {target}: the compiler does not confirm the smaller `{name}`, so it is left out"));
        }
    }
    Ok(())
}

/// An instance of each record, initialised with `value`.
fn values<'a>(readings: &Readings, headers: &'a [Vec<HeaderLayouts>], value: &str) -> anyhow::Result<Vec<Value<'a>>> {
    let mut values = Vec::new();
    for (reading, header) in readings.of.iter().flatten().zip(headers.iter().flatten()) {
        for entry in &header.records {
            let context = || format!("--value does not initialise `{}` on {}", entry.name, header.target);
            let (instance, authority) = reading.value(header, entry, value).with_context(context)?;
            values.push(Value { header, entry, instance, authority });
        }
    }
    Ok(values)
}
