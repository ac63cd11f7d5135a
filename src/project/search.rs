//! The inputs of a project that are worth showing, for `render`, `check` and the preview.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Listed, Project, SkipReason, Visibility, goldens, path_order, walk::Walk, without_dot};
use crate::{
    base::{Diagnostic, Error, Files, Note, NoteKind, Result},
    import::{Format, Kind, pattern_stem},
    pipeline::Input,
    sheet::{Sheet, SheetOptions},
};

/// An input that was named or found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// Where it is. Loose frames have a path such as `run_%d.png`.
    pub path: PathBuf,
    /// Its path below the folder that was searched, without its extension.
    pub stem: PathBuf,
    /// Whether the user named it, as opposed to a search finding it.
    pub is_named: bool,
}

impl Found {
    /// An input that was named directly.
    pub fn named(path: &Path) -> Self {
        Self { path: path.into(), stem: Input::stem(path), is_named: true }
    }

    fn below(folder: &Path, path: &Path) -> Self {
        let below = path.strip_prefix(without_dot(folder)).unwrap_or(path);
        // Frames that have only numbers are called after their folder.
        let has_no_name = pattern_stem(path) == Some("") && below.components().count() > 1;
        let stem = match below.parent() {
            Some(parent) if has_no_name => parent.into(),
            _ => below.with_file_name(Input::stem(path)),
        };
        Self { path: path.into(), stem, is_named: false }
    }

    /// Loads it. An image that a search found, and whose grid is in doubt, is a still.
    pub fn open(&self, options: &SheetOptions, files: &Files) -> Result<Input> {
        let mut options = options.clone();
        options.still_if_unsure |= !self.is_named;
        Input::open(&self.path, &options, files).map_err(|error| error.in_file(&self.path))
    }

    /// The warnings about a sheet that this has opened, and the lints that are only notes.
    ///
    /// A game blinks its sprites, and runs at 60 frames a second, on purpose. So what a search finds of an engine's
    /// own files is not held to the lints.
    pub fn lint(&self, sheet: &Sheet) -> Result<(Vec<Diagnostic>, Vec<Note>)> {
        let mut warnings = sheet.lint()?;
        let kept = if !self.is_named && sheet.is_from_engine { sheet.warnings().len() } else { warnings.len() };
        let notes = warnings.drain(kept..).map(|lint| lint.to_note(NoteKind::Lint).in_file(&self.path)).collect();
        Ok((warnings, notes))
    }
}

/// What is in and below a folder.
///
/// Files that have nothing to do with sprites, and those that are only parts of inputs, are in none of its lists.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Search {
    /// The inputs, in natural order. A file that does not load is among them, so that it is reported.
    pub found: Vec<Found>,
    /// What was left out, in natural order.
    pub skipped: Vec<(PathBuf, SkipReason)>,
    /// One for each folder that could not be listed.
    pub errors: Vec<Error>,
}

impl Search {
    /// Searches a folder. Open each input with [`Files::for_another_load`] of the same `files`, so that a project is
    /// indexed once.
    ///
    /// If `options` cut images into cells, numbered images are not taken for frames.
    pub fn of(folder: &Path, options: &SheetOptions, files: &Files) -> Self {
        let mut project = Project::of(folder, files, out_of_sight);
        if !options.cuts() {
            let patterns = project.patterns(|run| project.is_animation(run));
            project.join_frames(&patterns.into_iter().collect());
        }
        let mut search = Self { found: Vec::new(), skipped: project.passed_over, errors: project.errors };
        for entry in project.entries {
            match entry.skip {
                None => search.found.push(Found::below(folder, &entry.path)),
                Some(SkipReason::Frame | SkipReason::Part | SkipReason::Unrelated) => {}
                Some(reason) => search.skipped.push((entry.path, reason)),
            }
        }
        search.found.par_sort_by(|a, b| path_order(&a.path, &b.path));
        search.skipped.par_sort_by(|a, b| path_order(&a.0, &b.0));
        search
    }

    /// The folders on the disk in which a search of this one finds its inputs.
    pub fn folders(folder: &Path) -> Vec<PathBuf> {
        let skips = |listed: &Listed| match listed.visibility {
            Visibility::Visible | Visibility::Ignored if listed.is_folder => out_of_sight(listed),
            _ => Some(SkipReason::Unrelated),
        };
        Walk::of(folder, &Files::new(), &skips).folders
    }
}

/// Hidden folders are listed only to count their art.
fn out_of_sight(listed: &Listed) -> Option<SkipReason> {
    match listed.visibility {
        // The walk has named the cache itself.
        Visibility::Cached => Some(SkipReason::Unrelated),
        _ if listed.is_folder => {
            listed.path.file_name().is_some_and(goldens::is_folder_name).then_some(SkipReason::Goldens)
        }
        // Most hidden JSON and XML holds an editor's settings, and an atlas is counted by its image.
        Visibility::Hidden => match Format::of_name(listed.path).map(Format::kind) {
            Some(Kind::Art | Kind::SheetFile | Kind::Map | Kind::Unread(_)) => Some(SkipReason::Hidden),
            _ => Some(SkipReason::Unrelated),
        },
        Visibility::Visible | Visibility::Ignored => None,
    }
}
