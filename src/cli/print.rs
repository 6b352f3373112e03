//! Results on stdout, and everything else on stderr.

use std::io::{self, Write};

use anstream::AutoStream;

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

/// Writes results on stdout. A reader that has gone is no error, and leaves the exit code as it is.
pub fn emit(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), PrintError> {
    // Taking colours out splits the text into many small writes, so there is a buffer behind that too.
    let buffered: Box<dyn Write> = Box::new(io::BufWriter::with_capacity(BUFFER, io::stdout().lock()));
    emit_to(AutoStream::new(buffered, AutoStream::choice(&io::stdout())), write)
}

/// Writes a listing on stdout.
pub fn emit_listing(listing: &Listing, format: Format) -> Result<(), PrintError> {
    emit(|out| match format {
        Format::Text => out.write_all(listing.text.as_bytes()),
        Format::Json => writeln!(out, "{:#}", listing.json),
    })
}

/// As [`emit`], for results that have no colours to take out. It is quicker.
pub fn emit_plain(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), PrintError> {
    emit_to(io::stdout().lock(), write)
}

fn emit_to(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), PrintError> {
    let mut out = io::BufWriter::with_capacity(BUFFER, out);
    write(&mut out).and_then(|()| out.flush()).or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(PrintError(error)),
    })
}
