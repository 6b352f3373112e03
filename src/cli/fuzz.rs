//! `layoutsmith fuzz`

use clap::Args;

use super::cases::{CaseOptions, PairingOptions};
use super::exit::{self, Exit};
use super::options::TargetOptions;
use super::progress::Progress;
use super::publish::{OutputOptions, Publisher};
use crate::campaign::{Ending, Pairing, Summary, fuzz};
use crate::generate::Features;

#[derive(Args)]
#[command(after_help = "Examples:
  layoutsmith fuzz
  layoutsmith fuzz --group all --time 10m
  layoutsmith fuzz -t i686-gcc --against i686-clang
  layoutsmith fuzz -t arm-gcc --seed 7 --case 1234")]
pub struct Fuzz {
    #[command(flatten)]
    pub targets: TargetOptions,
    #[command(flatten)]
    pub cases: CaseOptions,
    #[command(flatten)]
    pub pairing: PairingOptions,
    #[command(flatten)]
    pub output: OutputOptions,
}

impl Fuzz {
    pub fn run(self) -> anyhow::Result<Exit> {
        let selection = self.cases.selection();
        // A mistake in the options is to show before the output folder is made.
        self.targets.named(&self.targets.catalog()?)?;
        exit::stop();
        let publisher = Publisher::open(&self.output)?;
        let pairings = self.pairing.pairings(&self.targets)?;

        let progress = Progress::new(&selection, pairings.len());
        let Ending { summary, errors } = fuzz(&pairings, &selection, |summary| {
            if progress.show(&summary) {
                publisher.update(&self.annotated(summary, &pairings));
            }
        });
        drop(progress);
        let mut summary = self.annotated(summary, &pairings);
        summary.notes.extend(errors.iter().map(ToString::to_string));
        let exit = publisher.finish(summary)?;
        Ok(errors.into_iter().map(|error| exit::report(&error.into())).fold(exit, Exit::max))
    }

    /// Adds what only the command line knows.
    fn annotated(&self, mut summary: Summary, pairings: &[Pairing]) -> Summary {
        summary.count = self.cases.count();
        let features =
            (self.cases.features != Features::ALL).then(|| ["--features".to_owned(), self.cases.features.to_string()]);
        for finding in &mut summary.findings {
            let pairing = pairings.iter().find(|pairing| pairing.rig.name() == finding.target);
            if let (Some(pairing), Some(seed), Some(index)) = (pairing, finding.evidence.seed, finding.evidence.index) {
                let command = self.pairing.repeat("fuzz", &self.targets, pairing).with(features.iter().flatten());
                finding.evidence.repeat = format!("{command} --seed {seed} --case {index}");
            }
        }
        summary
    }
}
