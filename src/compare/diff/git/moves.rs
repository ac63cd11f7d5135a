//! Pairs each input that is gone with the new one that it became.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    path::Path,
};

use rayon::prelude::*;

use super::changes::{InputPaths, newest};
use crate::{
    base::{Files, Side, Sides},
    golden::renames::{ContentKeys, same_extension},
    sheet::SheetOptions,
};

/// A cell that more new inputs than this have says nothing about where any of them came from.
const MOST_SHARERS: usize = 64;

/// An input that only one revision has, and what it is recognised by.
struct MoveCandidate<'a> {
    /// Its index among the inputs.
    index: usize,
    path: &'a Path,
    file_checksum: Option<u32>,
    /// Of its cells, or of its sprites' paths.
    checksums: HashSet<u32>,
}

impl<'a> MoveCandidate<'a> {
    fn of(index: usize, path: &'a Path, options: &SheetOptions, files: &Files) -> Self {
        let files = files.for_another_load();
        let checksums = ContentKeys::of_source(path, options, &files).map(|keys| keys.checksums).unwrap_or_default();
        let file_checksum = files.read(path).ok().map(|bytes| crc32fast::hash(&bytes));
        Self { index, path, file_checksum, checksums }
    }
}

/// How alike two inputs are. The fields are in order of weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct MoveLikeness {
    /// The checksums that they share, in hundredths of those of the larger one.
    shared_percent: usize,
    same_bytes: bool,
    same_name: bool,
}

impl MoveLikeness {
    fn between(old: &MoveCandidate, new: &MoveCandidate) -> Self {
        let shared = old.checksums.intersection(&new.checksums).count();
        let larger = old.checksums.len().max(new.checksums.len());
        Self {
            shared_percent: 100 * shared / larger.max(1),
            same_bytes: old.file_checksum.is_some() && old.file_checksum == new.file_checksum,
            same_name: old.path.file_name() == new.path.file_name(),
        }
    }
}

/// Joins an input that is gone and a new one of its file type, if they have the same bytes, at least half of their
/// content, or a name that no other new one has.
pub(super) fn pair_moves(inputs: &mut Vec<InputPaths>, revisions: Sides<&Files>, options: &SheetOptions) {
    let has_both_kinds = Side::BOTH.into_iter().all(|side| inputs.iter().any(|paths| paths[side].is_none()));
    if !has_both_kinds {
        return;
    }
    let only_on = |side: Side| -> Vec<MoveCandidate> {
        let lone = inputs.par_iter().enumerate().filter(|(_, paths)| paths[side.other()].is_none());
        lone.map(|(index, paths)| MoveCandidate::of(index, newest(paths), options, revisions[side])).collect()
    };
    for (_, from, to) in likely_moves(&only_on(Side::Expected), &only_on(Side::Actual)) {
        if inputs[from].expected.is_some() && inputs[to].expected.is_none() {
            inputs[to].expected = inputs[from].expected.take();
        }
    }
    inputs.retain(|paths| paths.any(Option::is_some));
}

/// The pairs that may be moves, by their indices among the inputs, the likeliest first.
fn likely_moves(gone: &[MoveCandidate], added: &[MoveCandidate]) -> Vec<(Reverse<MoveLikeness>, usize, usize)> {
    // These hold indices in `added`, so that not every pair need be compared.
    let mut by_checksum: HashMap<u32, Vec<usize>> = HashMap::new();
    let mut by_name: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, new) in added.iter().enumerate() {
        for &checksum in new.checksums.iter().chain(&new.file_checksum) {
            by_checksum.entry(checksum).or_default().push(index);
        }
        by_name.entry(new.path.file_name()).or_default().push(index);
    }

    let mut likely = Vec::new();
    for old in gone {
        let namesakes = by_name.get(&old.path.file_name()).map_or(&[][..], Vec::as_slice);
        let mut related: HashSet<usize> = namesakes.iter().copied().collect();
        if let Some(copies) = old.file_checksum.and_then(|checksum| by_checksum.get(&checksum)) {
            related.extend(copies);
        }
        for checksum in &old.checksums {
            if let Some(sharers) = by_checksum.get(checksum).filter(|sharers| sharers.len() <= MOST_SHARERS) {
                related.extend(sharers);
            }
        }
        for index in related {
            let new = &added[index];
            let likeness = MoveLikeness::between(old, new);
            let is_alike = likeness.shared_percent >= 50 || likeness.same_bytes || namesakes == [index];
            if is_alike && same_extension(old.path, new.path) {
                likely.push((Reverse(likeness), old.index, new.index));
            }
        }
    }
    likely.sort_unstable();
    likely
}
