//! What can be learnt about a file at a golden's path without decoding its pictures.

use std::{fs::File, io::BufReader, path::Path};

use crate::{
    base::{Files, png_chunk},
    compare::{
        record::{CHUNK, Record},
        sequence_record::SequenceRecord,
    },
    import::PngIndex,
};

/// We write the record after the palette, and so its name is within this many bytes of the start.
const HEADER_BYTES: usize = 1200;

/// An empty private chunk in the pictures of a Markdown summary.
pub(crate) const REVIEW_CHUNK: [u8; 4] = *b"spRv";

/// Whether we wrote this file beside a Markdown summary, so that it is neither art nor anyone else's.
pub(crate) fn is_review_picture(path: &Path, files: &Files) -> bool {
    PngIndex::read(path, REVIEW_CHUNK, files).is_ok_and(|index| index.is_some_and(|index| index.extra.is_some()))
}

/// Whether a file is a PNG with our record in it, even if the rest is damaged. Only these are ours to change.
pub(crate) fn has_record(path: &Path) -> bool {
    let files = Files::new();
    match PngIndex::read(path, CHUNK, &files) {
        Ok(index) => index.is_some_and(|index| index.extra.is_some()),
        Err(_) => {
            let header = files.start(path, HEADER_BYTES).unwrap_or_default();
            header.starts_with(png_chunk::SIGNATURE) && header.windows(CHUNK.len()).any(|kind| kind == CHUNK)
        }
    }
}

/// Whether a file has our record, or is an APNG, as a golden still is once an optimiser has stripped it.
pub(crate) fn may_be_golden(path: &Path) -> bool {
    play_count(path).is_some() || has_record(path)
}

pub(crate) fn record(path: &Path) -> Option<Record> {
    let index = PngIndex::read(path, CHUNK, &Files::new()).ok()??;
    Record::read(index.extra?)
}

/// Whether it is the golden of a program's own frames.
pub(crate) fn is_from_program(path: &Path) -> bool {
    record(path).and_then(|record| record.snapshot()).is_some_and(|snapshot| snapshot.is_from_program)
}

pub(crate) fn sequence_record(path: &Path) -> Option<SequenceRecord> {
    record(path)?.sequence()
}

/// How many times an APNG's header says that it plays, where 0 is endless.
pub(crate) fn play_count(path: &Path) -> Option<u32> {
    // Opening a pipe would wait for a writer.
    if !path.is_file() {
        return None;
    }
    let file = BufReader::new(File::open(path).ok()?);
    let reader = png::Decoder::new(file).read_info().ok()?;
    Some(reader.info().animation_control?.num_plays)
}

/// Whether this is the text that Git leaves in place of a large file that it has not fetched.
pub(crate) fn is_lfs_pointer(path: &Path) -> bool {
    Files::new().starts_with(path, b"version https://git-lfs")
}
