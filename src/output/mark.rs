//! The mark by which a file is known to be ours and unedited.
//!
//! Near its end, in whatever place its format keeps for comments, a file has `spriteanim:` and eight hex digits: the
//! CRC-32 of all that comes before, and of how many bytes follow.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use crc32fast::Hasher;

const PREFIX: &str = "spriteanim:";
/// The bytes in a mark.
pub(crate) const LENGTH: usize = PREFIX.len() + 8;
/// A mark begins at most this far from the end.
const REACH: u64 = 64;

/// The mark for a file that has had the bytes of `before`, and will have `after` more once the mark is written.
pub(crate) fn text(mut before: Hasher, after: usize) -> String {
    before.update(&[after as u8]);
    format!("{PREFIX}{:08x}", before.finalize())
}

/// The mark for a file that is put together in memory.
pub(crate) fn after_bytes(before: &[u8], after: usize) -> String {
    let mut checksum = Hasher::new();
    checksum.update(before);
    text(checksum, after)
}

pub(super) fn checksum(mut reader: impl Read) -> io::Result<Hasher> {
    let (mut checksum, mut buffer) = (Hasher::new(), vec![0; 1 << 16]);
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(checksum),
            count => checksum.update(&buffer[..count]),
        }
    }
}

/// Whether we wrote this file, and nothing has changed it since.
pub(crate) fn is_ours(path: &Path) -> bool {
    let check = || -> io::Result<bool> {
        let mut file = File::open(path)?;
        let tail_start = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(REACH)))?;
        let mut tail = Vec::new();
        file.read_to_end(&mut tail)?;
        let Some(at) = tail.windows(LENGTH).rposition(|window| window.starts_with(PREFIX.as_bytes())) else {
            return Ok(false);
        };
        file.rewind()?;
        let expected = text(checksum(file.take(tail_start + at as u64))?, tail.len() - at - LENGTH);
        Ok(tail[at..].starts_with(expected.as_bytes()))
    };
    path.is_file() && check().unwrap_or(false)
}
