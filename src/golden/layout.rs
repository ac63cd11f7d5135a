//! What the goldens of a sheet's sequences are called.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use crate::{
    base::{EntryKind, Files, Result},
    output::safe,
    project::goldens,
};

/// The name of the golden that holds all of an image, if its cells leave some of it out.
pub(super) const WHOLE_IMAGE: &str = "_whole-image";

/// The PNG files in a folder, in order of name; none if it is not there.
pub(super) fn images_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let files = Files::new().entries(folder)?.into_iter().filter(|(_, kind)| *kind != EntryKind::Folder);
    Ok(files.map(|(name, _)| folder.join(name)).filter(|path| goldens::is_png(path)).collect())
}

/// A file name for each sequence, no two alike even ignoring case.
///
/// Names that would clash end in a checksum, so that reordering the sequences does not swap their goldens.
pub(super) fn file_names<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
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
    use std::collections::HashSet;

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
