//! Finds what became of a source that was renamed or moved without its goldens.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{layout, opening, stored};
use crate::{
    base::Files,
    compare::{
        renames::{self, Fingerprint, Likeness},
        sequence_record::KeptOptions,
    },
    import::Format,
    pipeline::Input,
    project::goldens,
    sheet::SheetOptions,
};

/// The goldens of one source that is gone.
#[derive(Clone)]
pub(super) struct LostGoldens {
    /// Each has our record.
    pub goldens: Vec<PathBuf>,
    options: KeptOptions,
    source: Source,
}

/// What a scene or a sheet is recognised by.
#[derive(Clone)]
struct Source {
    fingerprint: Fingerprint,
    /// The file names of the goldens of a sheet's sequences.
    sequences: HashSet<String>,
}

/// A file without goldens that a lost source may have become.
pub(super) struct Candidate<'a> {
    pub path: &'a Path,
    /// Goldens are never moved to where Git would not see them.
    pub is_ignored: bool,
    /// Whether the run tests it even without goldens.
    pub is_tested: bool,
}

/// What became of the lost sources.
#[derive(Default)]
pub(super) struct Renames {
    /// By the source's new path.
    pub certain: BTreeMap<PathBuf, LostGoldens>,
    /// For a golden, an untested file that is somewhat like its source. Deleting the golden could end its testing.
    pub possible: HashMap<PathBuf, PathBuf>,
}

impl LostGoldens {
    /// Where the source was.
    pub fn source(&self) -> &Path {
        &self.source.fingerprint.path
    }

    /// Whether a file is of the kind that the source was, by its name.
    fn may_be(&self, candidate: &Candidate) -> bool {
        let is_same_kind = |format: Format| format.matches(self.source()) == format.matches(candidate.path);
        let is_worth_opening = !candidate.is_ignored || renames::same_extension(self.source(), candidate.path);
        is_same_kind(Format::Scene) && is_same_kind(Format::Image) && is_worth_opening
    }
}

impl Source {
    fn open(path: &Path, options: &SheetOptions, files: &Files) -> Option<Self> {
        // Opening a pipe would wait for a writer.
        if path.exists() && !path.is_file() {
            return None;
        }
        let mut sequences = HashSet::new();
        let input = if Input::is_scene(path) {
            Input::open(path, options, files).ok()?
        } else {
            let (sheet, options) = opening::open_sheet(path, options, None, files).ok()?;
            sequences.extend(layout::file_names(sheet.sequences().iter().map(|sequence| sequence.name.as_str())));
            Input::Sheet(sheet, options)
        };
        Some(Self { fingerprint: Fingerprint::of(path, &input).ok()?, sequences })
    }

    /// A sheet with other sequences and other cells is another sheet, even if it reuses the art.
    fn is_related(&self, other: &Self, likeness: Likeness) -> bool {
        likeness.same_cell_shapes || !self.sequences.is_disjoint(&other.sequences)
    }
}

impl Renames {
    pub fn find(orphans: &[PathBuf], candidates: &[Candidate], given: &SheetOptions) -> Self {
        let mut by_options: BTreeMap<KeptOptions, Vec<LostGoldens>> = BTreeMap::new();
        for lost in lost_goldens(orphans) {
            by_options.entry(lost.options.clone()).or_default().push(lost);
        }
        let files = Files::new();
        let mut renames = Self::default();
        for (options, all_lost) in by_options {
            let options = options.overridden_by(given);
            let open = |candidate: &Candidate| Source::open(candidate.path, &options, &files.for_another_load());
            let is_wanted = |candidate: &&Candidate| {
                !renames.certain.contains_key(candidate.path) && all_lost.iter().any(|lost| lost.may_be(candidate))
            };
            let opened: Vec<_> =
                candidates.par_iter().filter(is_wanted).filter_map(|each| Some((each, open(each)?))).collect();
            renames.add(&all_lost, &opened);
        }
        renames
    }

    fn add(&mut self, all_lost: &[LostGoldens], candidates: &[(&Candidate, Source)]) {
        let fits = |lost: &LostGoldens, (candidate, source): &(&Candidate, Source), likeness| {
            lost.may_be(candidate) && lost.source.is_related(source, likeness)
        };
        let gone: Vec<&Fingerprint> = all_lost.iter().map(|lost| &lost.source.fingerprint).collect();
        let new: Vec<&Fingerprint> = candidates.iter().map(|(_, source)| &source.fingerprint).collect();
        let allows = |from: usize, to: usize, likeness| {
            !candidates[to].0.is_ignored && fits(&all_lost[from], &candidates[to], likeness)
        };
        let moved_to: HashMap<usize, usize> = renames::pairs(&gone, &new, allows).into_iter().collect();
        for (&from, &to) in &moved_to {
            self.certain.insert(new[to].path.clone(), all_lost[from].clone());
        }

        for (from, lost) in all_lost.iter().enumerate().filter(|(from, _)| !moved_to.contains_key(from)) {
            let mut lookalikes = Vec::new();
            for opened @ (candidate, source) in candidates {
                let likeness = gone[from].likeness(&source.fingerprint);
                let is_untested = !candidate.is_tested && !self.certain.contains_key(candidate.path);
                if is_untested && is_possible(likeness) && fits(lost, opened, likeness) {
                    lookalikes.push((likeness, candidate.path));
                }
            }
            if let Some((_, path)) = lookalikes.into_iter().max() {
                self.possible.extend(lost.goldens.iter().map(|golden| (golden.clone(), path.into())));
            }
        }
    }
}

fn is_possible(likeness: Likeness) -> bool {
    let is_in_place = likeness.same_cell_shapes && likeness.same_folder;
    likeness.same_extension && (likeness.shared_permille > 0 || likeness.same_name || is_in_place)
}

/// Groups the orphans that have our record by the source that they had.
fn lost_goldens(orphans: &[PathBuf]) -> impl Iterator<Item = LostGoldens> {
    let mut by_source: BTreeMap<PathBuf, LostGoldens> = BTreeMap::new();
    for golden in orphans {
        let Some(record) = stored::record(golden) else { continue };
        let path = goldens::source_of(golden);
        let sequence = record.sequence();
        let lost = by_source.entry(path.clone()).or_insert_with(|| LostGoldens {
            goldens: Vec::new(),
            options: sequence.as_ref().map(|sequence| sequence.options.clone()).unwrap_or_default(),
            source: Source { fingerprint: Fingerprint::new(&path), sequences: HashSet::new() },
        });
        lost.goldens.push(golden.clone());
        let Source { fingerprint, sequences } = &mut lost.source;
        let snapshot = record.snapshot().unwrap_or_default();
        if Input::is_scene(&path) {
            fingerprint.checksums = snapshot.sprite_checksums();
            continue;
        }
        sequences.insert(golden.file_name().unwrap_or_default().to_string_lossy().into_owned());
        fingerprint.checksums.extend(sequence.into_iter().flat_map(|sequence| sequence.layers));
        for cell in snapshot.sheets.iter().flat_map(|(_, cells)| cells) {
            fingerprint.add_cell(cell);
        }
    }
    by_source.into_values()
}
