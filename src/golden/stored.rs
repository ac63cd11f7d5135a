//! What can be learnt about a file at a golden's path without decoding its pictures.

use std::{fs::File, io::BufReader, path::Path};

use crate::{
    base::Files,
    compare::{record::Record, sequence_record::SequenceRecord},
    import::PngIndex,
    output::ours::{GOLDEN_CHUNK, Ours},
};

/// Whether a file has our record. Only these are ours to change.
pub(super) fn has_record(path: &Path) -> bool {
    Ours::Golden.is_at(path, &Files::new())
}

/// Whether a file has our record, or is an APNG, as a golden still is once an optimiser has stripped it.
pub(super) fn may_be_golden(path: &Path) -> bool {
    play_count(path).is_some() || has_record(path)
}

pub(super) fn record(path: &Path) -> Option<Record> {
    let index = PngIndex::read(path, GOLDEN_CHUNK, &Files::new()).ok()??;
    Record::read(index.extra?)
}

/// Whether it is the golden of a program's own frames.
pub(super) fn is_from_program(path: &Path) -> bool {
    record(path).and_then(|record| record.snapshot()).is_some_and(|snapshot| snapshot.is_from_program)
}

pub(super) fn sequence_record(path: &Path) -> Option<SequenceRecord> {
    record(path)?.sequence()
}

/// How many times an APNG's header says that it plays, where 0 is endless.
pub(super) fn play_count(path: &Path) -> Option<u32> {
    // Opening a pipe would wait for a writer.
    if !path.is_file() {
        return None;
    }
    let file = BufReader::new(File::open(path).ok()?);
    let reader = png::Decoder::new(file).read_info().ok()?;
    Some(reader.info().animation_control?.num_plays)
}

/// Whether this is the text that Git leaves in place of a large file that it has not fetched.
pub(super) fn is_lfs_pointer(path: &Path) -> bool {
    Files::new().starts_with(path, b"version https://git-lfs")
}
