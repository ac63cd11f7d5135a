//! Finds scenes and sheets in folders.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::Input;
use crate::{
    base::{Error, Files, Result, words},
    keys::Document,
    output::signature,
    scene::{Scene, scene_key_names},
    sheet::{Sheet, SheetOptions},
};

/// An input that was named or found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// Where it is.
    pub path: PathBuf,
    /// Its path below the folder that was searched, without its extension.
    pub stem: PathBuf,
}

impl Found {
    /// Drops what an earlier render wrote beside its source, as `hero.gif` beside `hero.ase`.
    pub fn drop_outputs(found: &mut Vec<Self>) {
        let mut namesakes = HashMap::new();
        for each in found.iter() {
            *namesakes.entry(each.stem.clone()).or_insert(0) += 1;
        }
        found.retain(|each| {
            namesakes[&each.stem] == 1 || !Sheet::is_picture_file(&each.path) || !signature::is_ours(&each.path)
        });
    }

    /// An input that was named directly.
    pub fn named(path: &Path) -> Self {
        Self { path: path.into(), stem: Input::stem(path) }
    }
}

/// The scenes and sheets in and below a folder, in natural order, and an error for each entry that could not be listed.
///
/// It skips `golden/`, hidden files, images that belong to an atlas, a sheet file or a scene, and well-formed TOML, JSON
/// or XML that is something else. A file that does not parse is kept, so that it is reported.
pub fn search(folder: &Path) -> (Vec<Found>, Vec<Error>) {
    let (paths, errors) = walk(folder);
    let mut paths: Vec<PathBuf> =
        paths.into_par_iter().filter(|path| path.is_file() && is_input(path).unwrap_or(true)).collect();
    let files = Files::new();
    let owned: HashSet<PathBuf> =
        paths.par_iter().flat_map_iter(|path| parts_of(path, &files.for_another_load())).collect();
    paths.retain(|path| !dunce::canonicalize(path).is_ok_and(|path| owned.contains(&path)));
    paths.sort_by(|a, b| words::natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
    let found = paths.into_iter().map(|path| {
        let stem = path.strip_prefix(folder).unwrap_or(&path).with_file_name(Input::stem(&path));
        Found { path: without_dot(&path).into(), stem }
    });
    (found.collect(), errors)
}

/// A path as a search gives it.
pub(crate) fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

/// A folder and all that is in and below it, in no order, but for `golden/` and what is hidden.
fn walk(folder: &Path) -> (Vec<PathBuf>, Vec<Error>) {
    let is_golden =
        |entry: &ignore::DirEntry| entry.depth() > 0 && entry.file_name() == "golden" && entry.path().is_dir();
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .hidden(true)
        .filter_entry(move |entry| !is_golden(entry))
        .build();
    let mut paths = Vec::new();
    let mut errors = Vec::new();
    for entry in walk {
        match entry {
            Ok(entry) => paths.push(entry.into_path()),
            Err(error) => errors.push(Error::new(error)),
        }
    }
    (paths, errors)
}

/// Whether a search should take this file for a scene or a sheet.
pub(crate) fn is_input(path: &Path) -> Result<bool> {
    if !Input::is_scene(path) {
        return Sheet::recognizes(path);
    }
    let text = Files::new().read_text(path)?;
    let document = Document::parse(&text)?;
    let has = |key: &str| document.root().get(key).is_some();
    let has_only_our_keys = document
        .root()
        .entries()
        .is_some_and(|mut entries| entries.all(|(key, _)| scene_key_names().contains(&key.value)));
    Ok(has("sprites") || has("sheets") || (has("size") && has_only_our_keys))
}

/// The images that a file describes, which make no sense without it, by their resolved paths. `files` must be unused.
pub(crate) fn parts_of(path: &Path, files: &Files) -> Vec<PathBuf> {
    let mut parts = match path {
        _ if Input::is_scene(path) => Scene::still_images(path),
        _ if Sheet::is_picture_file(path) => Vec::new(),
        _ => {
            // One that fails is reported when it is opened for use, and still owns what it named.
            let _ = Sheet::open(path, &SheetOptions::default(), files);
            files.paths()
        }
    };
    parts.retain(|part| Sheet::is_picture_file(part));
    parts.into_iter().filter_map(|part| dunce::canonicalize(part).ok()).collect()
}
