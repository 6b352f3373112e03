//! `layoutsmith sensitivity`

use clap::Args;
use serde_json::json;

use super::cases::fresh_seed;
use super::exit::{Exit, emit};
use super::options::{Format, TargetOptions};
use crate::learn::{Exposure, exposures, why_inert};
use crate::probe::Method;
use crate::rig::Rig;

#[derive(Args)]
#[command(after_help = "Examples:
  layoutsmith sensitivity -t arm-gcc
  layoutsmith sensitivity --group all --seed 1 --format json")]
pub struct Sensitivity {
    /// The seed [default: a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many cases may be needed
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u64).range(1..=100_000))]
    count: u64,
    /// How results are printed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    targets: TargetOptions,
}

impl Sensitivity {
    pub fn run(self) -> anyhow::Result<Exit> {
        let seed = self.seed.unwrap_or_else(fresh_seed);
        let (mut text, mut targets, mut exit) = (format!("seed {seed}\n"), Vec::new(), Exit::Clean);
        for compiler in self.targets.compilers(&self.targets.catalog()?, &self.targets.launcher())? {
            let rig = Rig::new(compiler, Some(Method::Object))?;
            text += &format!("\n{}\n   cases  change\n", rig.name());
            let mut changes = Vec::new();
            for Exposure { change, cases } in exposures(&rig.abi, &rig.dialect, seed, self.count) {
                let inert = cases.map_or_else(|| why_inert(&rig.abi, &change, &rig.dialect), |_| None);
                text += &match (cases, inert) {
                    (Some(cases), _) => format!("{cases:>8}  {change}\n"),
                    (None, Some(reason)) => format!("       -  {change}: {reason}\n"),
                    (None, None) => {
                        exit = Exit::Differs;
                        format!("  MISSED  {change}\n")
                    }
                };
                changes.push(json!({"change": change.to_string(), "cases": cases, "no_effect": inert}));
            }
            targets.push(json!({"target": rig.name(), "changes": changes}));
        }
        if self.format == Format::Json {
            text = format!("{:#}\n", json!({"format": 1, "seed": seed, "targets": targets}));
        }
        emit(|out| out.write_all(text.as_bytes()))?;
        Ok(exit)
    }
}
