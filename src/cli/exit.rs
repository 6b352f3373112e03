//! Exit codes, and which one an error gives.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::LazyLock;

use anstream::AutoStream;

use super::options::Format;
use crate::report::Listing;
use crate::report::run::printable;
use crate::toolchain::{Failure, Stop, ToolError};

/// How a command ends. Where several apply, the greatest does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// Something was compared, and nothing new differs.
    Clean,
    /// A new finding, or a difference between targets.
    Differs,
    /// A compiler or runner is missing or broken.
    CannotTest,
    /// Bad usage or bad input.
    BadInput,
    /// SIGINT or SIGTERM.
    Interrupted,
}

/// How many bytes of results are written at once.
const BUFFER: usize = 1 << 16;

static STOP: LazyLock<Stop> = LazyLock::new(Stop::default);

/// The process's stop signal. From the first call on, SIGINT and SIGTERM set it and do not kill us.
pub fn stop() -> Stop {
    // It fails only if the handler is set already.
    let _ = ctrlc::set_handler(|| STOP.interrupt());
    STOP.clone()
}

/// Prints a line on stderr. There is nowhere to report it if that fails.
pub fn say(line: impl std::fmt::Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Writes results on stdout. A reader that has gone is no error, and leaves the exit code as it is.
pub fn emit(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // Taking colours out splits the text into many small writes, so there is a buffer behind that too.
    let buffered: Box<dyn Write> = Box::new(io::BufWriter::with_capacity(BUFFER, io::stdout().lock()));
    emit_to(AutoStream::new(buffered, AutoStream::choice(&io::stdout())), write)
}

/// Writes a listing on stdout.
pub fn emit_listing(listing: &Listing, format: Format) -> io::Result<()> {
    emit(|out| match format {
        Format::Text => out.write_all(listing.text.as_bytes()),
        Format::Json => writeln!(out, "{:#}", listing.json),
    })
}

/// As [`emit`], for results that have no colours to take out. It is quicker.
pub fn emit_plain(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    emit_to(io::stdout().lock(), write)
}

fn emit_to(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(BUFFER, out);
    write(&mut out).and_then(|()| out.flush()).or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(error),
    })
}

/// Prints an error, and gives the exit that it calls for.
pub fn report(error: &anyhow::Error) -> Exit {
    if STOP.interrupted() {
        return Exit::Interrupted;
    }
    say(printable(&format!("error: {error:#}")));
    let is_tool = |cause: &(dyn std::error::Error + 'static)| {
        cause.is::<Failure>() || cause.downcast_ref().is_some_and(|error| !matches!(error, ToolError::Quoting(_)))
    };
    if error.chain().any(is_tool) { Exit::CannotTest } else { Exit::BadInput }
}

pub fn conclude(result: anyhow::Result<Exit>) -> ExitCode {
    let exit = result.unwrap_or_else(|error| report(&error));
    ExitCode::from(match if STOP.interrupted() { Exit::Interrupted } else { exit } {
        Exit::Clean => 0,
        Exit::Differs => 1,
        Exit::BadInput => 2,
        Exit::CannotTest => 3,
        Exit::Interrupted => 130,
    })
}
