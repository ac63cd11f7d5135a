//! Recognises by its content a source that was renamed or moved without its goldens.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{layout, opening, stored};
use crate::{
    base::{Files, Result},
    compare::{cells::CellSummary, sequence_record::KeptOptions, source::FrameSource},
    pipeline::{Input, View},
    scene::Scene,
    sheet::{Sheet, SheetOptions},
};

/// The goldens of one source that is gone.
#[derive(Clone)]
pub(crate) struct LostGoldens {
    /// Where the source was.
    pub source: PathBuf,
    /// Each has our record.
    pub goldens: Vec<PathBuf>,
    options: KeptOptions,
    content: ContentKeys,
}

/// What a scene or a sheet is recognised by.
#[derive(Clone, Default)]
pub(crate) struct ContentKeys {
    /// A checksum of each cell of a sheet that is not blank, or of each sprite's path through a scene.
    pub checksums: HashSet<u32>,
    /// The names and sizes of a sheet's cells, which a repaint leaves as they are.
    cell_shapes: BTreeSet<(String, [u32; 2])>,
    /// The file names of the goldens of a sheet's sequences.
    sequences: HashSet<String>,
}

impl ContentKeys {
    fn add_cell(&mut self, cell: &CellSummary) {
        if !cell.is_blank() {
            self.checksums.insert(cell.art);
        }
        self.cell_shapes.insert((cell.name.clone(), cell.size));
    }

    /// Loads a scene or a sheet.
    pub fn of_source(path: &Path, options: &SheetOptions, files: &Files) -> Result<Self> {
        let mut keys = Self::default();
        if Input::is_scene(path) {
            let scene = Scene::open_with(path, files)?;
            let snapshot = FrameSource::of_scene(&scene, &View::default())?.snapshot()?;
            keys.checksums = snapshot.unwrap_or_default().sprite_checksums();
        } else {
            let (sheet, _) = opening::open_sheet(path, options, None, files)?;
            keys.sequences.extend(layout::file_names(sheet.sequences().iter().map(|sequence| sequence.name.as_str())));
            for cell in CellSummary::of_all(sheet.cells())? {
                keys.add_cell(&cell);
            }
        }
        Ok(keys)
    }
}

/// A file without goldens that a lost source may have become.
pub(crate) struct Candidate<'a> {
    pub path: &'a Path,
    /// Goldens are never moved to where Git would not see them.
    pub is_ignored: bool,
    /// Whether the run tests it even without goldens.
    pub is_tested: bool,
}

/// What became of the lost sources.
#[derive(Default)]
pub(crate) struct Renames {
    /// By the source's new path.
    pub certain: BTreeMap<PathBuf, LostGoldens>,
    /// For a golden, an untested file that is somewhat like its source. Deleting the golden could end its testing.
    pub possible: HashMap<PathBuf, PathBuf>,
}

/// How alike a candidate and a lost source are. The fields are in order of weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    /// The checksums that they share, in thousandths of those of the larger one, rounded up.
    shared_permille: usize,
    same_cell_shapes: bool,
    same_name: bool,
    same_extension: bool,
    same_folder: bool,
}

impl Likeness {
    fn of(lost: &LostGoldens, path: &Path, content: &ContentKeys) -> Self {
        let shared = lost.content.checksums.intersection(&content.checksums).count();
        let larger = lost.content.checksums.len().max(content.checksums.len());
        Self {
            shared_permille: (1000 * shared).div_ceil(larger.max(1)),
            same_cell_shapes: lost.content.cell_shapes == content.cell_shapes,
            same_name: lost.source.file_name() == path.file_name(),
            same_extension: same_extension(&lost.source, path),
            same_folder: lost.source.parent() == path.parent(),
        }
    }

    /// At least half of each is in the other.
    fn is_certain(self) -> bool {
        self.shared_permille >= 500
    }

    fn is_possible(self) -> bool {
        self.same_extension
            && (self.shared_permille > 0 || self.same_name || (self.same_cell_shapes && self.same_folder))
    }
}

impl Renames {
    pub fn find(orphans: &[PathBuf], candidates: &[Candidate], given: &SheetOptions) -> Self {
        let all_lost = lost_goldens(orphans);
        let files = Files::new();
        let compare = |candidate: &Candidate| likenesses(candidate, &all_lost, given, &files);
        let compared: Vec<_> = candidates.par_iter().map(compare).collect();
        let mut matches = Vec::new();
        for (candidate, likenesses) in candidates.iter().zip(compared) {
            for (lost, likeness) in likenesses {
                matches.push((candidate, lost, likeness));
            }
        }
        matches.sort_by_key(|&(candidate, lost, likeness)| (Reverse(likeness), candidate.path, &lost.source));

        let mut renames = Self::default();
        let mut matched_sources = HashSet::new();
        for &(candidate, lost, likeness) in &matches {
            let is_free = !candidate.is_ignored && !renames.certain.contains_key(candidate.path);
            if likeness.is_certain() && is_free && matched_sources.insert(&lost.source) {
                renames.certain.insert(candidate.path.into(), lost.clone());
            }
        }
        for &(candidate, lost, likeness) in &matches {
            let is_untested = !candidate.is_tested && !renames.certain.contains_key(candidate.path);
            if likeness.is_possible() && is_untested && matched_sources.insert(&lost.source) {
                renames.possible.extend(lost.goldens.iter().map(|golden| (golden.clone(), candidate.path.into())));
            }
        }
        renames
    }
}

/// Groups the orphans that have our record by the source that they had.
fn lost_goldens(orphans: &[PathBuf]) -> Vec<LostGoldens> {
    let mut by_source: BTreeMap<PathBuf, LostGoldens> = BTreeMap::new();
    for golden in orphans {
        let Some(record) = stored::record(golden) else { continue };
        let source = layout::source_of(golden);
        let lost = by_source.entry(source.clone()).or_insert_with(|| LostGoldens {
            source,
            goldens: Vec::new(),
            options: record.sequence().map(|sequence| sequence.options).unwrap_or_default(),
            content: ContentKeys::default(),
        });
        lost.goldens.push(golden.clone());
        let snapshot = record.snapshot().unwrap_or_default();
        if Input::is_scene(&lost.source) {
            lost.content.checksums = snapshot.sprite_checksums();
            continue;
        }
        lost.content.sequences.insert(golden.file_name().unwrap_or_default().to_string_lossy().into_owned());
        for cell in snapshot.sheets.iter().flat_map(|(_, cells)| cells) {
            lost.content.add_cell(cell);
        }
    }
    by_source.into_values().collect()
}

/// The lost sources that a candidate is at all like. It is opened once for each set of options that they had.
fn likenesses<'a>(
    candidate: &Candidate,
    all_lost: &'a [LostGoldens],
    given: &SheetOptions,
    files: &Files,
) -> Vec<(&'a LostGoldens, Likeness)> {
    let path = candidate.path;
    // Opening a pipe would wait for a writer.
    if !path.is_file() {
        return Vec::new();
    }
    let mut contents = BTreeMap::new();
    let mut likenesses = Vec::new();
    for lost in all_lost {
        let is_same_kind = Input::is_scene(&lost.source) == Input::is_scene(path)
            && Sheet::is_picture_file(&lost.source) == Sheet::is_picture_file(path);
        if !is_same_kind || (candidate.is_ignored && !same_extension(&lost.source, path)) {
            continue;
        }
        let open = || ContentKeys::of_source(path, &lost.options.overridden_by(given), &files.for_another_load()).ok();
        let Some(content) = contents.entry(&lost.options).or_insert_with(open) else { continue };
        let likeness = Likeness::of(lost, path, content);
        // A sheet with other sequences and other cells is another sheet, even if it reuses the art.
        let is_related = likeness.same_cell_shapes || !lost.content.sequences.is_disjoint(&content.sequences);
        if is_related && (likeness.is_certain() || likeness.is_possible()) {
            likenesses.push((lost, likeness));
        }
    }
    likenesses
}

pub(crate) fn same_extension(a: &Path, b: &Path) -> bool {
    a.extension().unwrap_or_default().eq_ignore_ascii_case(b.extension().unwrap_or_default())
}
