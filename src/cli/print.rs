//! Results on stdout, and everything else on stderr.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};

use super::options::Format;
use crate::report::Listing;

/// How many bytes of results are written at once.
const BUFFER: usize = 1 << 16;

/// Standard output takes no more, as on a full disk.
#[derive(Debug, thiserror::Error)]
#[error("cannot print results: {0}")]
pub struct PrintError(io::Error);

/// Prints a line on stderr. There is nowhere to report it if that fails.
pub fn say(line: impl std::fmt::Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Whether stdout takes colours.
pub fn wants_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Writes results on stdout. A reader that has gone is no error, and leaves the exit code as it is.
pub fn emit(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), PrintError> {
    let mut out = io::BufWriter::with_capacity(BUFFER, io::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(PrintError(error)),
    })
}

/// As [`emit`], for a text that may quote a compiler or a file, whose escape sequences are taken out.
pub fn emit_text(text: &str) -> Result<(), PrintError> {
    emit(|out| write!(out, "{}", anstream::adapter::strip_str(text)))
}

/// Writes a listing on stdout.
pub fn emit_listing(listing: &Listing, format: Format) -> Result<(), PrintError> {
    match format {
        Format::Text => emit_text(&listing.text),
        Format::Json => emit(|out| writeln!(out, "{:#}", listing.json)),
    }
}
