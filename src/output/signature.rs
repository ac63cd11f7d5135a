//! The signature by which a file is known to be ours and unedited.
//!
//! Near its end, in whatever place its format keeps for comments, a file has `spriteanim:` and eight hex digits: the
//! CRC-32 of all that comes before, and of how many bytes follow.
//!
//! `walk10.png` may be frame 10 of `walk%d.png` or frame 0 of `walk1%d.png`. A frame with such a name also says which
//! frame it is: one more than its number is added to the CRC.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
};

use crc32fast::Hasher;

use crate::base::{Files, png_chunk};

const PREFIX: &str = "spriteanim:";
/// The bytes in a signature.
pub(crate) const LENGTH: usize = PREFIX.len() + 8;
/// A signature begins at most this far from the end.
const TAIL_BYTES: u64 = 64;
const READ_BUFFER_BYTES: usize = 64 << 10;

/// What the signature of an unedited file says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signed {
    /// Only that we wrote it.
    Plain,
    /// That we wrote it as the frame with this number.
    Frame(usize),
}

/// The signature for a file that has had the bytes of `before`, and will have `after` more once it is signed.
pub(crate) fn text(before: Hasher, after: usize) -> String {
    format_value(value(before, after))
}

/// The signature for a file that is put together in memory.
pub(crate) fn after_bytes(before: &[u8], after: usize) -> String {
    let mut checksum = Hasher::new();
    checksum.update(before);
    text(checksum, after)
}

fn value(mut before: Hasher, after: usize) -> u32 {
    before.update(&[after as u8]);
    before.finalize()
}

fn format_value(value: u32) -> String {
    format!("{PREFIX}{value:08x}")
}

pub(super) fn checksum(mut reader: impl Read) -> io::Result<Hasher> {
    let mut checksum = Hasher::new();
    let mut buffer = vec![0; READ_BUFFER_BYTES];
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(checksum),
            count => checksum.update(&buffer[..count]),
        }
    }
}

/// `None` unless we wrote this file, and nothing has changed it since.
pub(super) fn verify(path: &Path, files: &Files) -> Option<Signed> {
    // Opening a pipe would wait for a writer.
    files.length(path)?;
    let mut file = files.open(path).ok()?;
    let stored = StoredSignature::find(&mut file).ok()?;
    file.rewind().ok()?;
    let plain = value(checksum(file.take(stored.offset)).ok()?, stored.bytes_after);
    let Some(frame) = stored.value.wrapping_sub(plain).checked_sub(1) else {
        return Some(Signed::Plain);
    };
    // After an edit the difference is as good as random, and so is not in the file's name.
    let name = files.identity(path).file_name()?.to_string_lossy().into_owned();
    name.contains(&frame.to_string()).then_some(Signed::Frame(frame as usize))
}

/// Adds a frame's number to the plain signature of a PNG file, where it is the whole data of a chunk.
pub(super) fn add_frame_number(path: &Path, frame: usize) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let stored = StoredSignature::find(&mut file)?;
    let mut chunk_kind = [0; 4];
    file.seek(SeekFrom::Start(stored.offset - chunk_kind.len() as u64))?;
    file.read_exact(&mut chunk_kind)?;
    let mut bytes = format_value(stored.value.wrapping_add(frame as u32 + 1)).into_bytes();
    bytes.extend(png_chunk::checksum(&chunk_kind, &[&bytes]).to_be_bytes());
    file.write_all(&bytes)
}

/// A signature as it stands in a file, not yet checked.
struct StoredSignature {
    /// Where it begins, from the start of the file.
    offset: u64,
    value: u32,
    bytes_after: usize,
}

impl StoredSignature {
    fn find(file: &mut (impl Read + Seek)) -> io::Result<Self> {
        let length = file.seek(SeekFrom::End(0))?;
        let tail_start = file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES)))?;
        let mut tail = Vec::new();
        file.read_to_end(&mut tail)?;
        let place = tail.windows(LENGTH).rposition(|window| window.starts_with(PREFIX.as_bytes()));
        let place = place.ok_or(io::ErrorKind::InvalidData)?;
        let digits = String::from_utf8_lossy(&tail[place + PREFIX.len()..place + LENGTH]);
        let value = u32::from_str_radix(&digits, 16).map_err(io::Error::other)?;
        Ok(Self { offset: tail_start + place as u64, value, bytes_after: tail.len() - place - LENGTH })
    }
}
