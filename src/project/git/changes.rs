//! The files in which two states of a checkout differ, those of its submodules included.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use super::command::{Repository, TreeEntry};
use crate::base::{Result, Side, Sides};

/// The endings of source code, prose and sound, which are taken to hold no art. Any other file may be read.
const NEVER_READ: [&str; 20] = [
    "c", "cpp", "cs", "gd", "gml", "go", "h", "hpp", "java", "js", "kt", "lua", "md", "mp3", "ogg", "py", "rs",
    "swift", "ts", "wav",
];

/// All its paths are absolute.
#[derive(Default)]
pub(super) struct Changes {
    /// The checkout, and after it the submodules that differ.
    pub repositories: Vec<Repository>,
    /// What each side has wherever the disk has something else.
    pub overrides: Sides<BTreeMap<PathBuf, TreeEntry>>,
    /// Whether each side has a file, for each that differs and may affect art.
    pub changed: BTreeMap<PathBuf, Sides<bool>>,
    /// The tracked files that both sides have alike.
    pub unchanged: Vec<PathBuf>,
    /// The submodules that differ, but whose commits are not at hand.
    pub missing_submodules: Vec<PathBuf>,
    /// Other checkouts in the working tree.
    pub other_checkouts: Vec<PathBuf>,
}

impl Changes {
    /// Adds how a repository changed from the revision `old` to `new`, or else to its working tree.
    pub fn add(&mut self, repository: &Repository, old: &str, new: Option<&str>) -> Result<()> {
        let (tracked, old_files) = rayon::join(|| repository.tracked_files(), || repository.differences_from_disk(old));
        let tracked = tracked?;
        let mut overrides = Sides { expected: old_files?, actual: BTreeMap::new() };
        let mut differences = Vec::new();
        if let Some(new) = new {
            overrides.actual = repository.differences_from_disk(new)?;
            differences = repository.differences(Sides { expected: old, actual: new })?;
            // The working tree may have only LFS pointers for these.
            for (path, entries) in &differences {
                for side in Side::BOTH {
                    overrides[side].insert(path.clone(), entries[side].clone());
                }
            }
        }
        let changed_on_disk: Vec<PathBuf> = overrides.expected.keys().filter(|_| new.is_none()).cloned().collect();
        let mut submodules = BTreeMap::new();
        let mut paths = Vec::new();
        for file in tracked {
            if matches!(file.entry, TreeEntry::Submodule(_)) {
                submodules.insert(file.path.clone(), file.entry);
            } else if file.is_left_out {
                for side in Side::BOTH {
                    overrides[side].entry(file.path.clone()).or_insert_with(|| file.entry.clone());
                }
            }
            paths.push(file.path);
        }
        // The index has a file several times during a merge.
        paths.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
        for path in changed_on_disk {
            let in_index = submodules.get(&path).or(overrides.actual.get(&path)).cloned();
            let entries = Sides {
                expected: overrides.expected[&path].clone(),
                actual: in_index.unwrap_or_else(|| on_disk(&path)),
            };
            differences.push((path, entries));
        }

        self.repositories.push(repository.clone());
        let different: HashSet<&PathBuf> = differences.iter().map(|(path, _)| path).collect();
        paths.retain(|path| !overrides.actual.contains_key(path));
        paths.extend(
            overrides.actual.iter().filter(|(_, entry)| **entry != TreeEntry::Absent).map(|(path, _)| path.clone()),
        );
        self.unchanged.extend(paths.into_iter().filter(|path| !different.contains(path)));
        for side in Side::BOTH {
            self.overrides[side].append(&mut overrides[side]);
        }
        for (path, entries) in differences {
            if entries.expected == TreeEntry::Checkout {
                self.other_checkouts.push(path);
            } else if entries.any(|entry| matches!(entry, TreeEntry::Submodule(_))) {
                if self.add_submodule(&path, &entries, new.is_none()).is_none() {
                    self.missing_submodules.push(path);
                }
            } else if may_affect_art(&path) {
                self.changed.insert(path, entries.map(|entry| entry != TreeEntry::Absent));
            }
        }
        Ok(())
    }

    /// `None` unless the submodule is checked out, and has both commits.
    fn add_submodule(&mut self, path: &Path, entries: &Sides<TreeEntry>, ends_on_disk: bool) -> Option<()> {
        let repository = Repository::submodule(path)?;
        let id = |entry: &TreeEntry| match entry {
            TreeEntry::Submodule(id) => Some(id.clone()),
            _ => repository.empty_tree().ok(),
        };
        let ids = entries.as_ref().map(id).both()?;
        let is_on_disk = ends_on_disk && matches!(entries.actual, TreeEntry::Submodule(_));
        self.add(&repository, &ids.expected, Some(ids.actual.as_str()).filter(|_| !is_on_disk)).ok()
    }
}

/// A file on the disk has no id, and needs none.
fn on_disk(path: &Path) -> TreeEntry {
    if path.symlink_metadata().is_ok() { TreeEntry::File(String::new()) } else { TreeEntry::Absent }
}

/// Whether a change to a file of this name is a reason to load the project.
fn may_affect_art(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    !NEVER_READ.iter().any(|never_read| extension.eq_ignore_ascii_case(never_read))
}
