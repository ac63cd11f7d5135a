//! Chooses the folders to give to the operating system, so that it reports changes in all those that matter.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _, WatcherKind};

/// On macOS, notify allows a twelfth of the limit on open files: 21 watches by default. This leaves most of them free.
const MOST_TREES: usize = 8;

/// What one watch of the operating system covers.
#[derive(Clone, Copy)]
pub(super) enum WatchScope {
    /// The entries of one folder. On Linux a tree would cost a watch for every folder in it, needed or not.
    Folder,
    /// Everything below a folder. On macOS that costs no more than the folder alone, but few watches are allowed.
    Tree,
}

impl WatchScope {
    pub fn of_this_system() -> Self {
        if RecommendedWatcher::kind() == WatcherKind::Fsevent { Self::Tree } else { Self::Folder }
    }

    pub fn recursive_mode(self) -> RecursiveMode {
        match self {
            Self::Folder => RecursiveMode::NonRecursive,
            Self::Tree => RecursiveMode::Recursive,
        }
    }

    /// The roots to watch, each with those of `folders` that it stands for.
    ///
    /// Trees start as deep as their number allows, since one near the top of the disk reports every program's writes.
    pub fn roots(self, folders: &BTreeSet<PathBuf>) -> BTreeMap<&Path, Vec<&Path>> {
        let mut roots: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
        for folder in folders {
            roots.insert(folder, vec![folder]);
        }
        if matches!(self, Self::Folder) {
            return roots;
        }
        let mut depth = folders.iter().map(|folder| depth_of(folder)).max().unwrap_or(0);
        while roots.len() > MOST_TREES && depth > 1 {
            // The roots at this depth move up to their parents, where siblings become one.
            for (root, covered) in std::mem::take(&mut roots) {
                let parent = if depth_of(root) == depth { parent_on_same_volume(root) } else { None };
                roots.entry(parent.unwrap_or(root)).or_default().extend(covered);
            }
            depth -= 1;
        }
        roots
    }
}

fn depth_of(folder: &Path) -> usize {
    folder.components().count()
}

/// A watch may not reach into another volume that is mounted below it.
fn parent_on_same_volume(folder: &Path) -> Option<&Path> {
    let parent = folder.parent()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let volume = |path: &Path| path.metadata().ok().map(|metadata| metadata.dev());
        if volume(parent) != volume(folder) {
            return None;
        }
    }
    Some(parent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_folders_share_their_nearest_ancestors() {
        let mut folders = BTreeSet::from([PathBuf::from("/absent/scenes")]);
        for number in 0..100 {
            folders.insert(format!("/absent/game/art/{number}/walk").into());
            folders.insert(format!("/absent/bought/{number}").into());
        }
        let roots = WatchScope::Tree.roots(&folders);
        assert!(roots.keys().eq(["/absent/bought", "/absent/game", "/absent/scenes"].map(Path::new).iter()));
        assert_eq!(roots.values().map(Vec::len).collect::<Vec<_>>(), [100, 100, 1]);
        assert_eq!(WatchScope::Folder.roots(&folders).len(), 201);
    }
}
