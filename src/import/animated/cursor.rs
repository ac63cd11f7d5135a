//! Reads parts of a file that may be too long to hold.

use std::{
    io::{BufReader, Read},
    ops::Range,
};

use crate::{
    base::{ReadSeek, Result, limits},
    import::bytes::damaged,
};

/// The most that is allocated for a part before its bytes are seen, since a damaged file may claim any length.
const MOST_RESERVED: usize = 4 << 20;

/// An open file. Parts are read fastest in the file's order.
pub(super) struct FileCursor<'a> {
    reader: BufReader<Box<dyn ReadSeek + 'a>>,
    /// The next byte that `reader` gives.
    position: usize,
}

impl<'a> FileCursor<'a> {
    /// Takes a file that is at its first byte.
    pub fn new(file: impl ReadSeek + 'a) -> Self {
        Self { reader: BufReader::new(Box::new(file)), position: 0 }
    }

    /// Appends the bytes in `range` to `out`.
    pub fn append(&mut self, range: Range<usize>, out: &mut Vec<u8>) -> Result<()> {
        limits::FILE.check(out.len() as u64 + range.len() as u64)?;
        self.reader.seek_relative(range.start as i64 - self.position as i64)?;
        self.position = range.start;
        out.reserve(range.len().min(MOST_RESERVED));
        self.position += self.reader.by_ref().take(range.len() as u64).read_to_end(out)?;
        if self.position < range.end {
            return Err(damaged("it is cut short"));
        }
        Ok(())
    }

    /// The bytes in `range`.
    pub fn read(&mut self, range: Range<usize>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append(range, &mut bytes)?;
        Ok(bytes)
    }
}
