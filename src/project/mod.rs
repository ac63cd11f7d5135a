//! Finds the scenes, sheets and loose frames in a project.

mod frames;
#[cfg(feature = "golden")]
pub(crate) mod git;
mod owners;
mod walk;
mod wildcards;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

#[cfg(feature = "golden")]
pub(crate) use self::frames::NumberedImages;
pub(crate) use self::frames::frame_runs;
#[cfg(feature = "golden")]
pub(crate) use self::owners::is_scene_or_map;
#[cfg(feature = "golden")]
pub(crate) use self::owners::parts_of;
use self::walk::FolderWalk;
#[cfg(feature = "golden")]
pub(crate) use self::walk::is_cache;
use crate::{
    base::{Error, Files, Result, words},
    import::{FileClass, pattern_stem},
    keys::Document,
    output::signature,
    pipeline::Input,
    scene::scene_key_names,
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
        let below = path.strip_prefix(folder).unwrap_or(path);
        // Frames that have only numbers are called after their folder.
        let has_no_name = pattern_stem(path) == Some("") && below.components().count() > 1;
        let stem = match below.parent() {
            Some(parent) if has_no_name => parent.into(),
            _ => below.with_file_name(Input::stem(path)),
        };
        Self { path: without_dot(path).into(), stem, is_named: false }
    }

    /// Loads it. An image that a search found, and whose grid is in doubt, is a still.
    pub fn open(&self, options: &SheetOptions, files: &Files) -> Result<Input> {
        let mut options = options.clone();
        options.still_if_unsure |= !self.is_named;
        Input::open(&self.path, &options, files).map_err(|error| error.in_file(&self.path))
    }
}

/// Why a search left out a file or a folder that may hold art.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SkipReason {
    /// Another input shows it, as an atlas shows its image.
    Owned,
    /// We wrote it, and it has not been edited.
    EarlierOutput,
    /// An engine or a build tool fills this folder with copies.
    Cache,
    /// It is a link to a folder that is searched already, or that holds the one being searched.
    RepeatedFolder,
    /// It is named as JSON, but is empty or plainly other text, and no image has its name.
    NotJson,
    /// It is in a format that is known but not read.
    Unread {
        /// What one such file is called.
        format: &'static str,
        /// What to export instead.
        advice: &'static str,
    },
}

/// What is in and below a folder.
///
/// Hidden files, `golden/`, and well-formed TOML, JSON or XML that is something else are in none of its lists.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Search {
    /// The inputs, in natural order. A file that does not parse is among them, so that it is reported.
    pub found: Vec<Found>,
    /// What was left out, in natural order.
    pub skipped: Vec<(PathBuf, SkipReason)>,
    /// One for each folder that could not be listed.
    pub errors: Vec<Error>,
}

impl Search {
    /// Searches a folder on the disk. Open each input with [`Files::for_another_load`] of the same `files`, so that a
    /// project is indexed once.
    ///
    /// If `options` cut images into cells, numbered images are not taken for frames.
    pub fn of(folder: &Path, options: &SheetOptions, files: &Files) -> Self {
        let walk = FolderWalk::of(folder);
        let mut search = Self { found: Vec::new(), skipped: walk.skipped, errors: walk.errors };
        let inputs = search.inputs_among(walk.files, files);
        let is_owned = owners::find_owned(&inputs, files);

        let mut owned = HashSet::new();
        let mut free = Vec::new();
        for (path, is_owned) in inputs.iter().zip(is_owned) {
            if is_owned {
                owned.insert(path.as_path());
            } else {
                free.push(path.as_path());
            }
        }
        let is_output = |path: &&Path| Sheet::is_picture_file(path) && signature::is_ours(path);
        let mut outputs: HashSet<&Path> = free.par_iter().copied().filter(is_output).collect();
        // Whoever searches a folder of nothing but outputs means those.
        if outputs.len() == free.len() {
            outputs.clear();
        }

        let mut runs = Vec::new();
        if options.cell.is_none() && options.grid.is_none() {
            runs = frame_runs(inputs.iter().map(PathBuf::as_path));
            let is_taken = |frame: &&Path| owned.contains(frame) || outputs.contains(frame);
            runs.retain(|run| !run.is_mostly(is_taken));
            runs = runs.into_par_iter().with_max_len(1).filter(|run| run.is_animation(files)).collect();
        }
        let frames: HashSet<&Path> = runs.iter().flat_map(|run| run.frames.iter().copied()).collect();

        search.found.extend(runs.iter().map(|run| Found::below(folder, &run.pattern)));
        for path in inputs.iter().map(PathBuf::as_path).filter(|path| !frames.contains(path)) {
            if owned.contains(path) {
                search.skipped.push((path.into(), SkipReason::Owned));
            } else if outputs.contains(path) {
                search.skipped.push((path.into(), SkipReason::EarlierOutput));
            } else {
                search.found.push(Found::below(folder, path));
            }
        }
        for (path, _) in &mut search.skipped {
            *path = without_dot(path).into();
        }
        search.found.par_sort_by(|a, b| path_order(&a.path, &b.path));
        search.skipped.par_sort_by(|a, b| path_order(&a.0, &b.0));
        search
    }

    /// The folders that a search of this one lists.
    pub fn folders(folder: &Path) -> Vec<PathBuf> {
        FolderWalk::of(folder).folders
    }

    /// The scenes and sheets among these files. It notes those in formats that are not read.
    fn inputs_among(&mut self, paths: Vec<PathBuf>, files: &Files) -> Vec<PathBuf> {
        let class_of = |path: &PathBuf| classify(path, &files.for_another_load()).ok();
        let classes: Vec<Option<FileClass>> = paths.par_iter().map(class_of).collect();
        let mut inputs = Vec::new();
        for (path, class) in paths.into_iter().zip(classes) {
            match class {
                None if is_stray_text(&path, files) => self.skipped.push((path, SkipReason::NotJson)),
                None | Some(FileClass::Sheet) => inputs.push(path),
                Some(FileClass::Unread(format)) => {
                    self.skipped.push((path, SkipReason::Unread { format: format.name, advice: format.advice }));
                }
                Some(FileClass::Other) => {}
            }
        }
        inputs
    }
}

/// Whether a `.json` file that does not parse was never an atlas, as a placeholder or a script was not.
fn is_stray_text(path: &Path, files: &Files) -> bool {
    let files = files.for_another_load();
    let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let has_image = ["png", "webp", "jpg"].iter().any(|ending| files.exists(&path.with_extension(ending)));
    // A Git LFS pointer cannot be read, and so is reported.
    let is_other_text = |text: &str| text.trim_start().chars().next().is_none_or(char::is_alphabetic);
    is_json && !has_image && files.read_text(path).is_ok_and(|text| is_other_text(&text.body))
}

fn path_order(a: &Path, b: &Path) -> std::cmp::Ordering {
    words::natural_order(&a.to_string_lossy(), &b.to_string_lossy())
}

/// A path as a search gives it.
pub(crate) fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

/// Whether a search should take this file for a scene or a sheet.
#[cfg(any(feature = "golden", feature = "preview"))]
pub(crate) fn is_input(path: &Path, files: &Files) -> Result<bool> {
    Ok(classify(path, &files.for_another_load())? == FileClass::Sheet)
}

/// Here a scene counts as a sheet.
pub(crate) fn classify(path: &Path, files: &Files) -> Result<FileClass> {
    if !Input::is_scene(path) {
        return Sheet::classify(path, files);
    }
    let text = files.read_text(path)?;
    let document = Document::parse(&text, files)?;
    let has = |key: &str| document.root().get(key).is_some();
    let has_only_our_keys = document
        .root()
        .entries()
        .is_some_and(|mut entries| entries.all(|(key, _)| scene_key_names().contains(&key.value)));
    let base = document.root().get("extends").and_then(|base| base.value().as_str());
    let has_base = base.is_some_and(|base| Input::is_scene(base.as_ref()));
    Ok(FileClass::sheet_if(has_base || has("sprites") || has("sheets") || (has("size") && has_only_our_keys)))
}
