//! Tests of the command as users run it, in one binary since each would cost a link.
#![cfg(feature = "cli")]

mod abi_choice;
mod check;
mod diff;
mod fixture;
mod known;
mod layout;
mod merge;
mod output_folder;
mod reader;
mod reports;
mod sample_run;
mod value;
