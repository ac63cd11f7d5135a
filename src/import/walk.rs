//! Walks the folders of a game project, to build an index of its files.

use std::{
    collections::{HashSet, VecDeque},
    path::{Path, PathBuf},
};

use crate::base::{EntryKind, Files, words};

/// Which folders an index covers, and in what order. Names that begin with a dot are always left out.
pub(super) struct IndexWalk {
    /// Otherwise it goes depth first, from the last folder to the first.
    pub is_breadth_first: bool,
    pub skipped_names: &'static [&'static str],
    /// Whether a folder that has this entry is left out, unless it is the top one.
    pub hides_its_folder: fn(&Path) -> bool,
}

impl IndexWalk {
    /// Gives `visit` the files of each folder in turn, in natural order.
    pub fn run(&self, top: &Path, files: &Files, mut visit: impl FnMut(&[PathBuf])) {
        let next = if self.is_breadth_first { VecDeque::pop_front } else { VecDeque::pop_back };
        let mut folders = VecDeque::from([top.to_path_buf()]);
        // Links may lead to one folder many times.
        let mut seen = HashSet::new();
        while let Some(folder) = next(&mut folders) {
            if !seen.insert(files.identity(&folder)) {
                continue;
            }
            let mut entries = files.entries(&folder).unwrap_or_default();
            if folder != top && entries.iter().any(|(name, _)| (self.hides_its_folder)(&folder.join(name))) {
                continue;
            }
            entries.retain(|(name, _)| !name.as_encoded_bytes().starts_with(b"."));
            entries.retain(|(name, _)| !self.skipped_names.iter().any(|skipped| name == skipped));
            entries.sort_by(|(a, _), (b, _)| words::natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
            let mut found = Vec::new();
            for (name, kind) in entries {
                let path = folder.join(name);
                if kind == EntryKind::Folder || (kind == EntryKind::Other && files.is_folder(&path)) {
                    folders.push_back(path);
                } else {
                    found.push(path);
                }
            }
            visit(&found);
        }
    }
}
