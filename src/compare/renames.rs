//! Recognises by its content a scene or a sheet that was renamed or moved.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
};

use super::{cells::CellSummary, source::FrameSource};
use crate::{
    base::Result,
    pipeline::{Input, View},
};

/// A cell that more new files than this have says nothing about where any of them came from.
const MOST_SHARERS: usize = 64;
/// At least half of each file is in the other.
const LEAST_SHARED_PERMILLE: usize = 500;

/// What a file is recognised by.
#[derive(Clone, Default)]
pub(crate) struct Fingerprint {
    pub path: PathBuf,
    /// Of each cell that is not blank, each layer of a map, or each sprite's path through a scene.
    pub checksums: HashSet<u32>,
    /// Of its bytes, if they are at hand.
    pub file_checksum: Option<u32>,
    /// The names and sizes of a sheet's cells, which a repaint leaves as they are.
    pub cell_shapes: BTreeSet<(String, [u32; 2])>,
}

/// How alike two files are. The fields are in order of weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Likeness {
    /// The checksums that they share, in thousandths of those of the larger one, rounded up.
    pub shared_permille: usize,
    same_bytes: bool,
    pub same_cell_shapes: bool,
    pub same_name: bool,
    pub same_extension: bool,
    pub same_folder: bool,
}

impl Fingerprint {
    /// One that knows only the path so far.
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// It decodes a sheet's cells, and simulates a scene.
    pub fn of(path: &Path, input: &Input) -> Result<Self> {
        let mut fingerprint = Self::new(path);
        match input {
            Input::Scene(scene) => {
                let snapshot = FrameSource::of_scene(scene, &View::default())?.snapshot()?;
                fingerprint.checksums = snapshot.unwrap_or_default().sprite_checksums();
            }
            Input::Sheet(sheet, _) => {
                for cell in CellSummary::of_all(sheet.cells())? {
                    fingerprint.add_cell(&cell);
                }
                fingerprint.checksums.extend(sheet.map().into_iter().flat_map(|map| map.layer_checksums()));
            }
        }
        Ok(fingerprint)
    }

    pub fn add_cell(&mut self, cell: &CellSummary) {
        if !cell.is_blank() {
            self.checksums.insert(cell.art);
        }
        self.cell_shapes.insert((cell.name.clone(), cell.size));
    }

    pub fn likeness(&self, other: &Self) -> Likeness {
        let shared = self.checksums.intersection(&other.checksums).count();
        let larger = self.checksums.len().max(other.checksums.len());
        Likeness {
            shared_permille: (1000 * shared).div_ceil(larger.max(1)),
            same_bytes: self.file_checksum.is_some() && self.file_checksum == other.file_checksum,
            same_cell_shapes: self.cell_shapes == other.cell_shapes,
            same_name: self.path.file_name() == other.path.file_name(),
            same_extension: same_extension(&self.path, &other.path),
            same_folder: self.path.parent() == other.path.parent(),
        }
    }

    /// What an exact copy would share with it, however many others share its cells.
    fn keys_of_whole(&self) -> impl Iterator<Item = u32> {
        self.checksums.iter().copied().reduce(u32::wrapping_add).into_iter().chain(self.file_checksum)
    }
}

/// Pairs each file that is `gone` with the `new` one that it became, by their indices, if the caller `allows` it.
///
/// The two must have the same bytes, or at least half of their content. A name alone says nothing: many are `2.png`.
pub(crate) fn pairs(
    gone: &[&Fingerprint],
    new: &[&Fingerprint],
    allows: impl Fn(usize, usize, Likeness) -> bool,
) -> Vec<(usize, usize)> {
    // These hold indices in `new`, so that not every pair need be compared.
    let mut by_part: HashMap<u32, Vec<usize>> = HashMap::new();
    let mut by_whole: HashMap<u32, Vec<usize>> = HashMap::new();
    for (index, file) in new.iter().enumerate() {
        for &checksum in &file.checksums {
            by_part.entry(checksum).or_default().push(index);
        }
        for key in file.keys_of_whole() {
            by_whole.entry(key).or_default().push(index);
        }
    }
    by_part.retain(|_, sharers| sharers.len() <= MOST_SHARERS);

    let mut likely = Vec::new();
    for (from, file) in gone.iter().enumerate() {
        let sharers = file.checksums.iter().filter_map(|checksum| by_part.get(checksum));
        let copies = file.keys_of_whole().filter_map(|key| by_whole.get(&key));
        for &to in sharers.chain(copies).flatten().collect::<HashSet<_>>() {
            let likeness = file.likeness(new[to]);
            if (likeness.shared_permille >= LEAST_SHARED_PERMILLE || likeness.same_bytes) && allows(from, to, likeness)
            {
                likely.push((Reverse(likeness), from, to));
            }
        }
    }
    likely.sort_unstable();

    let mut pairs = Vec::new();
    let mut is_gone_paired = vec![false; gone.len()];
    let mut is_new_paired = vec![false; new.len()];
    for (_, from, to) in likely {
        if !is_gone_paired[from] && !is_new_paired[to] {
            is_gone_paired[from] = true;
            is_new_paired[to] = true;
            pairs.push((from, to));
        }
    }
    pairs
}

pub(crate) fn same_extension(a: &Path, b: &Path) -> bool {
    a.extension().unwrap_or_default().eq_ignore_ascii_case(b.extension().unwrap_or_default())
}
