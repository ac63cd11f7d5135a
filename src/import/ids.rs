//! Finds the files of a game project by the ids that its engine gives them, which stay the same when files move.

use std::{
    cell::LazyCell,
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::walk::IndexWalk;
use crate::base::{Files, IdIndex};

/// How one engine keeps its ids.
pub(super) struct IdScheme {
    /// What the engine calls them. No two schemes share a name.
    pub name: &'static str,
    /// Whether the engine leaves out a folder that has this entry.
    pub hides_its_folder: fn(&Path) -> bool,
    /// The id that a file declares, and the file that has it, which is another one if this is a sidecar.
    pub declared_in: fn(&Path, &Files) -> Option<(String, PathBuf)>,
}

impl IdScheme {
    /// The file that has this id. The first call for a project reads the start of every file that may declare one.
    pub fn find(&self, id: &str, project: &Path, files: &Files) -> Option<PathBuf> {
        let index = files.id_index(project, self.name, |files| self.index(project, files));
        let found = index.get(id).filter(|path| files.exists(path)).cloned();
        if found.is_none() {
            files.record_missed_lookup();
        }
        found
    }

    fn index(&self, project: &Path, files: &Files) -> IdIndex {
        let mut index = IdIndex::new();
        let walk = IndexWalk { is_breadth_first: false, skipped_names: &[], hides_its_folder: self.hides_its_folder };
        walk.run(project, files, |entries| {
            let by_lowercase: LazyCell<HashMap<String, &PathBuf>, _> =
                LazyCell::new(|| entries.iter().map(|entry| (lowercase(entry), entry)).collect());
            for (id, owner) in entries.iter().filter_map(|entry| (self.declared_in)(entry, files)) {
                // A sidecar may outlive its file, or keep its old letter case after a rename on Windows.
                if files.exists(&owner) {
                    index.entry(id).or_insert(owner);
                } else if let Some(&renamed) = by_lowercase.get(&lowercase(&owner))
                    && files.exists(renamed)
                {
                    index.entry(id).or_insert_with(|| renamed.clone());
                }
            }
        });
        index
    }
}

fn lowercase(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}
