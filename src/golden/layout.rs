//! Where goldens live, and what they are called.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use super::listing::{self, FOLDER};
use crate::{
    base::{Result, words},
    output::safe,
    pipeline::Input,
    sheet::{Sequence, Sheet},
};

/// The name of the sequence that plays a sheet's cells that are in no other.
const OTHER_CELLS: &str = "_other-cells";

/// `golden/STEM.png` for a scene; the folder `golden/FILENAME` for a sheet.
pub(crate) fn golden_of(source: &Path) -> PathBuf {
    let golden = source.with_file_name(FOLDER).join(source.file_name().unwrap_or_default());
    if Input::is_scene(source) { golden.with_extension("png") } else { golden }
}

/// The scene or sheet that a golden would belong to.
pub(crate) fn source_of(golden: &Path) -> PathBuf {
    let folder = golden.parent().unwrap_or(golden);
    if is_goldens_folder(folder) {
        return folder.with_file_name(golden.file_name().unwrap_or_default()).with_extension("toml");
    }
    folder.parent().unwrap_or(folder).with_file_name(folder.file_name().unwrap_or_default())
}

/// Whether a path is that of a PNG in `golden/`, or in a folder just below it.
pub(crate) fn is_in_goldens_place(path: &Path) -> bool {
    is_png(path) && path.ancestors().skip(1).take(2).any(is_goldens_folder)
}

fn is_goldens_folder(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case(FOLDER))
}

/// The `._x.png` files that macOS leaves on other file systems are not images.
fn is_png(path: &Path) -> bool {
    let is_resource_fork = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) && !is_resource_fork
}

/// The PNG files in a folder, in order of name; none if it is not there.
pub(crate) fn images_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let entries = listing::entries(folder)?.into_iter();
    Ok(entries.filter(|(path, kind)| !kind.is_dir() && is_png(path)).map(|(path, _)| path).collect())
}

/// The cells that no sequence plays, in the order of their names, which repacking does not change.
pub(crate) fn other_cells(sheet: &Sheet) -> Option<Sequence> {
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
pub(crate) fn file_names<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for name in names.clone() {
        *uses.entry(safe(name).to_lowercase()).or_default() += 1;
    }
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
