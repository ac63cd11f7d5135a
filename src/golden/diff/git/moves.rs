//! Pairs each input that is gone with the new one that it became.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    path::Path,
};

use rayon::prelude::*;

use super::changes::{InputPaths, newest};
use crate::{
    base::Files,
    golden::{
        renames::{ContentKeys, same_extension},
        sides::Sides,
    },
    sheet::SheetOptions,
};

/// A cell that more new inputs than this have says nothing about where any of them came from.
const MOST_SHARERS: usize = 64;

/// What an input is recognised by.
struct InputChecksums {
    file_checksum: Option<u32>,
    /// Of its cells, or of its sprites' paths.
    checksums: HashSet<u32>,
}

impl InputChecksums {
    fn of(path: &Path, options: &SheetOptions, files: &Files) -> Self {
        let files = files.for_another_load();
        let checksums = ContentKeys::of_source(path, options, &files).map(|keys| keys.checksums).unwrap_or_default();
        Self { file_checksum: files.read(path).ok().map(|bytes| crc32fast::hash(&bytes)), checksums }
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

/// Joins the pairs of one file type that have the same bytes, or at least half of their content, or a name that no other one has.
pub(super) fn pair_moves(inputs: &mut Vec<InputPaths>, revisions: Sides<&Files>, options: &SheetOptions) {
    let gone: Vec<usize> = (0..inputs.len()).filter(|&index| inputs[index].actual.is_none()).collect();
    let new: Vec<usize> = (0..inputs.len()).filter(|&index| inputs[index].expected.is_none()).collect();
    if gone.is_empty() || new.is_empty() {
        return;
    }
    let path = |index: usize| newest(&inputs[index]);
    let keys_of = |indices: &[usize], files| -> HashMap<usize, InputChecksums> {
        indices.par_iter().map(|&index| (index, InputChecksums::of(path(index), options, files))).collect()
    };
    let gone_keys = keys_of(&gone, revisions.expected);
    let new_keys = keys_of(&new, revisions.actual);
    let mut by_checksum: HashMap<u32, Vec<usize>> = HashMap::new();
    let mut by_name: HashMap<_, Vec<usize>> = HashMap::new();
    for &index in &new {
        for &checksum in new_keys[&index].checksums.iter().chain(&new_keys[&index].file_checksum) {
            by_checksum.entry(checksum).or_default().push(index);
        }
        by_name.entry(path(index).file_name()).or_default().push(index);
    }

    let mut likely = Vec::new();
    for &from in &gone {
        let old = &gone_keys[&from];
        let namesakes = by_name.get(&path(from).file_name()).map_or(&[][..], Vec::as_slice);
        let mut candidates: HashSet<usize> = namesakes.iter().copied().collect();
        candidates.extend(old.file_checksum.and_then(|checksum| by_checksum.get(&checksum)).into_iter().flatten());
        let sharers = old.checksums.iter().filter_map(|checksum| by_checksum.get(checksum));
        candidates.extend(sharers.filter(|sharers| sharers.len() <= MOST_SHARERS).flatten());
        for to in candidates.into_iter().filter(|&to| same_extension(path(from), path(to))) {
            let keys = &new_keys[&to];
            let larger = old.checksums.len().max(keys.checksums.len()).max(1);
            let likeness = MoveLikeness {
                shared_percent: 100 * old.checksums.intersection(&keys.checksums).count() / larger,
                same_bytes: old.file_checksum.is_some() && old.file_checksum == keys.file_checksum,
                same_name: path(from).file_name() == path(to).file_name(),
            };
            if likeness.shared_percent >= 50 || likeness.same_bytes || namesakes == [to] {
                likely.push((Reverse(likeness), from, to));
            }
        }
    }
    likely.sort_unstable();
    for (_, from, to) in likely {
        if inputs[from].expected.is_some() && inputs[to].expected.is_none() {
            inputs[to].expected = inputs[from].expected.take();
        }
    }
    inputs.retain(|paths| paths.any(Option::is_some));
}
