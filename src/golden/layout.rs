//! Where goldens live, and what a folder has to test.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::record::CHUNK;
use crate::{
    base::{Error, Files, InFile, Result, words},
    output::safe,
    pipeline::{Found, Input, is_input, search, walk, without_dot},
    sheet::{PngIndex, Sequence, Sheet},
};

const FOLDER: &str = "golden";
/// The name of the sequence that plays a sheet's cells that are in no other.
const OTHER_CELLS: &str = "_other-cells";

/// `golden/STEM.png` for a scene; the folder `golden/FILENAME` for a sheet.
pub(super) fn golden_of(source: &Path) -> PathBuf {
    let golden = source.with_file_name(FOLDER).join(source.file_name().unwrap_or_default());
    if Input::is_scene(source) { golden.with_extension("png") } else { golden }
}

/// The cells that no sequence plays, in the order of their names, which repacking does not change.
pub(super) fn other_cells(sheet: &Sheet) -> Option<Sequence> {
    let steps = sheet.sequences().iter().flat_map(|sequence| &sequence.steps);
    let played: HashSet<usize> = steps.map(|step| step.cell).collect();
    let mut others: Vec<usize> = (0..sheet.cells().len()).filter(|cell| !played.contains(cell)).collect();
    others.sort_by(|&a, &b| words::natural_order(&sheet.cells()[a].name, &sheet.cells()[b].name));
    let mut name = OTHER_CELLS.to_string();
    while sheet.sequence(&name).is_some() {
        name.push('_');
    }
    (!others.is_empty()).then(|| sheet.sequence_of(&name, others))
}

/// A file name for each sequence, no two alike even ignoring case.
///
/// Names that would clash end in a checksum, so that reordering the sequences does not swap their goldens.
pub(super) fn file_names<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    names.clone().for_each(|name| *uses.entry(safe(name).to_lowercase()).or_default() += 1);
    let file_name = |name: &str| {
        let mut stem = safe(name);
        if uses[&stem.to_lowercase()] > 1 {
            stem = format!("{stem}-{:08x}", crc32fast::hash(name.as_bytes()));
            while uses.contains_key(&stem.to_lowercase()) {
                stem.push('_');
            }
            uses.insert(stem.to_lowercase(), 1);
        }
        stem + ".png"
    };
    names.map(file_name).collect()
}

/// What a search of a folder found.
#[derive(Default)]
pub(super) struct Contents {
    /// The scenes, and the sheets that have goldens.
    pub sources: Vec<PathBuf>,
    /// Goldens whose scene or sheet is gone.
    pub orphans: Vec<PathBuf>,
    pub errors: Vec<Error>,
}

impl Contents {
    /// With `every_sheet`, the sheets that have no goldens yet are sources too.
    pub fn of(folder: &Path, every_sheet: bool) -> Self {
        let (paths, errors) = walk(folder, true);
        let is_scene = |path: &Path| Input::is_scene(path) && path.is_file() && is_input(path).unwrap_or(true);
        let mut found = if every_sheet { search(folder).0 } else { Vec::new() };
        Found::drop_outputs(&mut found);
        let found: HashSet<PathBuf> = found.into_iter().map(|found| found.path).collect();
        let is_source = |path: &&PathBuf| is_scene(path) || found.contains(without_dot(path));
        let sources = paths.par_iter().filter(is_source).cloned().collect();
        let mut contents = Self { sources, orphans: Vec::new(), errors };
        for folder in paths.iter().filter(|path| path.join(FOLDER).is_dir()) {
            if let Err(error) = contents.add_goldens(folder) {
                contents.errors.push(error);
            }
        }
        for path in contents.sources.iter_mut().chain(&mut contents.orphans) {
            *path = without_dot(path).into();
        }
        contents
    }

    /// Whatever has a golden is tested, even if a search would pass it by.
    fn add_goldens(&mut self, folder: &Path) -> Result<()> {
        let (stills, sheets) = entries(&folder.join(FOLDER))?;
        let beside = Files::new().list(folder)?;
        let [scene_of, sheet_of] = [true, false].map(|scenes| {
            let sources = beside.iter().filter(|source| Input::is_scene(source) == scenes);
            sources.map(|source| (golden_of(source), source)).collect::<HashMap<_, _>>()
        });
        let mut orphans = Vec::new();
        for golden in stills {
            match scene_of.get(&golden) {
                Some(&scene) => self.sources.push(scene.clone()),
                None => orphans.push(golden),
            }
        }
        for goldens in sheets {
            let inside = entries(&goldens)?.0;
            match sheet_of.get(&goldens) {
                Some(&sheet)
                    if inside.iter().any(|golden| is_golden(golden)) || Sheet::recognizes(sheet).unwrap_or(true) =>
                {
                    self.sources.extend((!inside.is_empty()).then(|| sheet.clone()));
                }
                _ => orphans.extend(inside),
            }
        }
        // Other tools keep their screenshots in folders of this name too.
        let is_ours = self.sources.iter().any(|source| source.parent() == Some(folder));
        self.orphans.extend(orphans.into_iter().filter(|orphan| is_ours || is_golden(orphan)));
        Ok(())
    }
}

/// The PNG files in a folder, and the folders that are not links; nothing if it is not there.
pub(super) fn entries(folder: &Path) -> Result<(BTreeSet<PathBuf>, BTreeSet<PathBuf>)> {
    let (mut images, mut folders) = (BTreeSet::new(), BTreeSet::new());
    for entry in folder.is_dir().then(|| fs::read_dir(folder)).transpose().in_file(folder)?.into_iter().flatten() {
        let (path, kind) = entry.and_then(|entry| Ok((entry.path(), entry.file_type()?))).in_file(folder)?;
        if kind.is_dir() {
            folders.insert(path);
        } else if path.extension().is_some_and(|extension| extension == "png") && !is_hidden(&path) {
            images.insert(path);
        }
    }
    Ok((images, folders))
}

/// Such as the `._x.png` files that macOS leaves on other file systems.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"))
}

/// Whether a file has the form of a golden: a PNG that is animated or has our record.
pub(super) fn is_golden(path: &Path) -> bool {
    matches!(PngIndex::read(path, CHUNK, &Files::new()), Ok(Some(index)) if !index.holds.is_empty() || index.extra.is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_are_safe_distinct_and_independent_of_order() {
        let mut names = ["run", "Run", "a/b", "a_b", "../up", "con", "idle"];
        let mut files = file_names(names.iter().copied());
        assert_eq!(files.iter().map(|file| file.to_lowercase()).collect::<HashSet<_>>().len(), names.len());
        assert_eq!(files[4..], ["_._up.png", "_con.png", "idle.png"]);
        names.reverse();
        files.reverse();
        assert_eq!(file_names(names.iter().copied()), files);
    }
}
