//! Finds the files that another input already shows.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use crate::{
    base::{Files, Result},
    keys::{At, Node, Sources},
    pipeline::Input,
    sheet::{Sheet, SheetOptions},
};

/// What loading one input reads. Paths are resolved.
#[derive(Default)]
struct InputParts {
    images: HashSet<PathBuf>,
    other_files: HashSet<PathBuf>,
    /// `None` unless it is a sheet that loads.
    cells: Option<usize>,
    is_map: bool,
}

impl InputParts {
    fn of(path: &Path, files: &Files) -> Self {
        let files = files.for_another_load();
        let mut parts = Self::default();
        let read = if Input::is_scene(path) {
            still_images_of_scene(path, &files).unwrap_or_default()
        } else if Sheet::is_picture_file(path) {
            Vec::new()
        } else {
            // One that fails is reported when it is opened for use, and still owns what it named.
            let sheet = Sheet::open(path, &SheetOptions::default(), &files);
            parts.is_map = sheet.as_ref().is_ok_and(|sheet| sheet.level_count() > 0);
            parts.cells = sheet.ok().map(|sheet| sheet.cells().len());
            files.paths()
        };
        for part in read {
            let list = if Sheet::is_picture_file(&part) { &mut parts.images } else { &mut parts.other_files };
            list.insert(files.identity(&part));
        }
        parts
    }

    /// Whether this sheet has all that another one has. Having read it is not enough: a reader may try many files.
    fn covers(&self, other: &Self) -> bool {
        let has_as_many_cells = self.cells.zip(other.cells).is_some_and(|(ours, theirs)| ours >= theirs);
        has_as_many_cells && other.images.is_subset(&self.images)
    }
}

/// The files that a scene's sheets name, found without loading them. Animations are left out: they stand by themselves.
fn still_images_of_scene(path: &Path, files: &Files) -> Result<Vec<PathBuf>> {
    let sources = Sources::gather(&files.read_text(path)?, &[], files)?;
    let document = sources.parse()?;
    let sheets = document.root().get("sheets").and_then(Node::entries);
    let mut images = Vec::new();
    for (_, sheet) in sheets.into_iter().flatten() {
        let Some(file) = sheet.get("file") else { continue };
        let Some(name) = file.value().as_str() else { continue };
        let is_animation = [".gif", ".webp", ".apng"].iter().any(|ending| name.to_lowercase().ends_with(ending));
        if !is_animation {
            images.extend(sources.resolve(&At { value: name.into(), span: file.span() }, files).ok());
        }
    }
    Ok(images)
}

/// The images that a file describes, which make no sense without it, by their resolved paths.
#[cfg(feature = "golden")]
pub(crate) fn parts_of(path: &Path, files: &Files) -> Vec<PathBuf> {
    InputParts::of(path, files).images.into_iter().collect()
}

/// Whether an input is a scene or a map, which may show only a part of its images and so cannot stand for them.
#[cfg(feature = "golden")]
pub(crate) fn is_scene_or_map(path: &Path, files: &Files) -> bool {
    Input::is_scene(path) || Sheet::is_map_file(path, files)
}

/// For each input, whether another shows it: an atlas its image, or a list of animations its atlas.
pub(super) fn find_owned(inputs: &[PathBuf], files: &Files) -> Vec<bool> {
    let parts: Vec<InputParts> = inputs.par_iter().map(|path| InputParts::of(path, files)).collect();
    let identities: Vec<PathBuf> = inputs.par_iter().map(|path| files.identity(path)).collect();
    let mut images = HashSet::new();
    let mut map_images = HashSet::new();
    for parts in &parts {
        if parts.is_map { &mut map_images } else { &mut images }.extend(&parts.images);
    }
    let is_shown = |(path, identity): (&PathBuf, &PathBuf)| {
        // A map shows one frame of an object's strip, to mark where the game will play it.
        let is_strip = || Sheet::is_surely_a_strip(path, &files.for_another_load());
        images.contains(identity) || (map_images.contains(identity) && !is_strip())
    };
    let mut is_owned: Vec<bool> = inputs.par_iter().zip(&identities).map(is_shown).collect();

    let places: HashMap<&PathBuf, usize> = identities.iter().zip(0..).collect();
    for (owner, path) in inputs.iter().enumerate() {
        // Of packs that name each other, the first stays. A sheet file may replace the sequences of its `file`.
        if is_owned[owner] || Sheet::is_keys_file(path) {
            continue;
        }
        for &part in parts[owner].other_files.iter().filter_map(|file| places.get(file)) {
            if part != owner && parts[owner].covers(&parts[part]) {
                is_owned[part] = true;
            }
        }
    }
    is_owned
}
