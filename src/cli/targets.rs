//! `layoutsmith targets`

use clap::Args;
use rayon::prelude::*;
use serde_json::json;

use super::exit::{Exit, emit};
use super::options::{Format, TargetOptions};
use crate::abi::{Parameter, Target};
use crate::generate::{Feature, Features};
use crate::probe::Prober;
use crate::report::targets::{Status, table};
use crate::toolchain::Compiler;

#[derive(Args)]
#[command(after_help = "Examples:
  layoutsmith targets
  layoutsmith targets --group default --format json
  layoutsmith targets --parameters -t i686-gcc -t i686-clang")]
pub struct Targets {
    /// List the parameters of an ABI instead, with the values of the targets that are named
    #[arg(long)]
    parameters: bool,
    /// List the names that `fuzz --features` takes instead
    #[arg(long, conflicts_with = "parameters")]
    features: bool,
    /// How results are printed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: TargetOptions,
}

impl Targets {
    pub fn run(self) -> anyhow::Result<Exit> {
        let catalog = self.options.catalog()?;
        let named = self.options.named(&catalog)?;
        let (text, json) = if self.parameters {
            parameters(&named)
        } else if self.features {
            features()
        } else {
            self.statuses(&if named.is_empty() { catalog.targets().collect() } else { named })
        };
        emit(
            |out| if self.format == Format::Json { writeln!(out, "{json:#}") } else { out.write_all(text.as_bytes()) },
        )?;
        Ok(Exit::Clean)
    }

    fn statuses(&self, targets: &[&Target]) -> (String, serde_json::Value) {
        let (launcher, overrides) = (self.options.launcher(), self.options.overrides());
        let status = |target: &&Target| {
            Status::new(
                target,
                Compiler::find(target, &overrides, &launcher).and_then(|compiler| Prober::new(compiler, None)),
            )
        };
        let statuses: Vec<_> = targets.par_iter().map(status).collect();
        (table(&statuses), json!({"format": 1, "targets": statuses}))
    }
}

fn parameters(targets: &[&Target]) -> (String, serde_json::Value) {
    let abis: Vec<_> = targets.iter().map(|target| (target.name(), target.abi())).collect();
    let (mut text, mut list) = (String::new(), Vec::new());
    for parameter in Parameter::all() {
        let choices: Vec<_> = parameter.choices().map(|choice| choice.value()).collect();
        let values: Vec<_> = abis.iter().map(|(name, abi)| (*name, parameter.of(abi).value())).collect();
        let form = if choices.iter().any(|choice| choice.starts_with('[')) {
            "[size, alignment]".to_owned()
        } else {
            choices.join(" | ")
        };
        text += &format!("{} = {form}\n    {}\n", parameter.name, parameter.description);
        text.extend(values.iter().map(|(name, value)| format!("    {name}: {value}\n")));
        let values: serde_json::Map<_, _> =
            values.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect();
        list.push(
            json!({"name": parameter.name, "description": parameter.description, "form": form, "values": values}),
        );
    }
    (text, json!({"format": 1, "parameters": list}))
}

fn features() -> (String, serde_json::Value) {
    let iso = |feature: Feature| Features::iso().has(feature);
    let line = |feature: Feature| {
        let example = feature.example().replace('@', "").replace('\n', "  ");
        format!("{:<20} {:<3}  {example}\n", feature.name(), if iso(feature) { "iso" } else { "" })
    };
    let list: Vec<_> =
        Features::ALL.iter().map(|feature| json!({"name": feature.name(), "iso": iso(feature)})).collect();
    (Features::ALL.iter().map(line).collect(), json!({"format": 1, "features": list}))
}
