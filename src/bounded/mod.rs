//! Reads what may be huge or have no end.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// All that `reader` gives. Past `limit` MiB, it fails with [`ErrorKind::FileTooLarge`].
pub fn read(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    read_expecting(reader, 0, limit)
}

/// As [`read`], for a file, a pipe or a device.
pub fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    read_expecting(&file, file.metadata()?.len(), limit)
}

fn read_expecting(reader: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let most = limit << 20;
    if expected <= most {
        let (mut bytes, mut reader) = (Vec::with_capacity(expected as usize + 1), reader.take(most));
        reader.read_to_end(&mut bytes)?;
        // One byte more in `bytes` would double its memory.
        if reader.limit() > 0 || reader.into_inner().read(&mut [0])? == 0 {
            return Ok(bytes);
        }
    }
    Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than the limit of {limit} MiB")))
}
