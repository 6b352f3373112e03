//! Arguments and exit codes.

mod accept;
mod exit;
mod merge;
mod options;
mod publish;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use exit::Exit;

/// Tests C struct, union and bit-field layout against real compilers.
#[derive(Parser)]
#[command(name = "layoutsmith", version, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Joins the output folders of shards into one
    Merge(merge::Merge),
    /// Adds a run's findings to a file of known ones
    Accept(accept::Accept),
}

impl Command {
    fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Merge(command) => command.run(),
            Self::Accept(command) => command.run(),
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    exit::conclude(Cli::parse().command.run())
}
