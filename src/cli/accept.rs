//! `accept`: adds a run's findings to the file of known ones.

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use super::exit::Exit;
use super::print::{emit_text, say};
use super::publish::DEFAULT_OUT;
use crate::report::run::counted;
use crate::run::results::Finding;
use crate::run::store::{Known, KnownFindings, earlier_findings, findings_in};

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  layoutsmith accept --known known.toml --reason 'reported upstream'
  layoutsmith accept layoutsmith.out/findings/3f9c1a2b --known known.toml --reason 'fixed in 13' --this-version")]
pub struct Accept {
    /// An output folder, for the findings of its last run; its `findings`, for those of all runs; or one finding's folder
    #[arg(value_name = "DIR", default_value = DEFAULT_OUT)]
    folders: Vec<PathBuf>,
    /// The file of known findings; it is created if need be
    #[arg(long, value_name = "FILE")]
    known: PathBuf,
    /// Why they are accepted
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    reason: String,
    /// Accept each only from the version of the compiler that gave it
    #[arg(long)]
    this_version: bool,
}

impl Accept {
    pub fn run(self) -> anyhow::Result<Exit> {
        let mut known = if self.known.exists() { KnownFindings::load(&self.known)? } else { KnownFindings::default() };
        let (old, mut lines) = (known.entries.len(), String::new());
        for folder in &self.folders {
            ensure!(folder.exists(), "there is no {}\n  help: name the --out folder of a run", folder.display());
            for finding in findings_in(folder)? {
                let is_new = !known.accepts(&finding);
                if is_new {
                    let compilers = self.this_version.then(|| finding.evidence.compiler.clone()).into_iter().collect();
                    known.entries.push(Known { compilers, ..Known::new(&finding, &self.reason) });
                }
                let outcome = if is_new { "accepted" } else { "already known:" };
                lines += &format!("{outcome} {} on {}: {}\n", finding.id, finding.target, finding.cause);
            }
        }
        KnownFindings::append(&self.known, known.entries[old..].to_vec())?;
        emit_text(if lines.is_empty() { "The last run has no findings.\n" } else { &lines })?;
        // They may have been fixed since, and to accept them unasked would hide their return.
        for folder in &self.folders {
            let earlier = earlier_findings(folder).into_iter().filter_map(|path| Finding::load_as_found(&path).ok());
            if let count @ 1.. = earlier.filter(|finding| !known.accepts(finding)).count() {
                let (findings, all) = (counted(count as u64, "finding"), folder.join("findings"));
                say(format_args!("note: left out {findings} that only earlier runs had"));
                say(format_args!("  help: to accept those too, name {}", all.display()));
            }
        }
        Ok(Exit::Clean)
    }
}
