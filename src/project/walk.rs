//! Lists the files of a project, without its caches.

use std::{
    collections::{HashSet, VecDeque},
    fs::{self, DirEntry},
    io,
    path::{Path, PathBuf},
};

use super::SkipReason;
use crate::{
    base::{Error, InFile},
    output::resolve,
};

/// Folders that hold only copies, or other people's files, wherever they are.
const CACHE_NAMES: [&str; 2] = ["node_modules", "__MACOSX"];
/// Files that mark their folder as a build tool's cache, or as a Python environment.
const CACHE_TAGS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
/// A folder with one of these names is a cache if the entry after them is beside it. `*` stands for any stem.
const PROJECT_CACHES: [(&[&str], &str); 7] = [
    // Unity
    (&["Library", "Temp", "Logs", "obj"], "ProjectSettings"),
    // GameMaker keeps each frame's layers beside the flattened frame.
    (&["layers"], "*.yy"),
    // Cocos Creator 3
    (&["library", "temp", "build"], "settings/v2"),
    // Defold
    (&["build"], "game.project"),
    // Gradle, as in libGDX
    (&["build"], "build.gradle"),
    // MonoGame
    (&["bin", "obj"], "*.csproj"),
    // Unreal
    (&["DerivedDataCache", "Intermediate", "Saved"], "*.uproject"),
];

/// What is in and below a folder, but for hidden entries and `golden/`. Its order is the same on every run.
#[derive(Default)]
pub(super) struct FolderWalk {
    /// Ordinary files, and links to them.
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    pub skipped: Vec<(PathBuf, SkipReason)>,
    pub errors: Vec<Error>,
}

impl FolderWalk {
    pub fn of(root: &Path) -> Self {
        let mut walk = Self::default();
        let real_root = resolve(root);
        let mut seen = HashSet::new();
        let mut waiting = VecDeque::from([root.to_path_buf()]);
        while let Some(folder) = waiting.pop_front() {
            let real = resolve(&folder);
            let holds_root = real != real_root && real_root.starts_with(&real);
            if holds_root || !seen.insert(real) {
                walk.skipped.push((folder, SkipReason::RepeatedFolder));
                continue;
            }
            match entries(&folder).in_file(&folder) {
                Ok(entries) => walk.add_entries(entries, &mut waiting),
                Err(error) => walk.errors.push(error),
            }
            walk.folders.push(folder);
        }
        walk
    }

    /// Links wait until last, so that a folder is found under its own name if it has one here.
    fn add_entries(&mut self, entries: Vec<(PathBuf, fs::FileType)>, waiting: &mut VecDeque<PathBuf>) {
        for (path, kind) in entries {
            let is_link = kind.is_symlink();
            if kind.is_file() || (is_link && path.is_file()) {
                self.files.push(path);
            } else if !path.is_dir() || path.ends_with("golden") {
                continue;
            } else if is_cache(&path) {
                self.skipped.push((path, SkipReason::Cache));
            } else if is_link {
                waiting.push_back(path);
            } else {
                waiting.push_front(path);
            }
        }
    }
}

/// The entries that are not hidden, in order of name.
fn entries(folder: &Path) -> io::Result<Vec<(PathBuf, fs::FileType)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            entries.push((entry.path(), entry.file_type()?));
        }
    }
    entries.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    Ok(entries)
}

/// Whether an engine or a build tool fills this folder with files that are not the project's own art.
pub(crate) fn is_cache(folder: &Path) -> bool {
    let is_named = |names: &[&str]| names.iter().any(|name| folder.ends_with(name));
    is_named(&CACHE_NAMES)
        || CACHE_TAGS.iter().any(|tag| folder.join(tag).exists())
        || PROJECT_CACHES.iter().any(|(names, marker)| is_named(names) && is_beside(marker, folder))
}

fn is_beside(marker: &str, folder: &Path) -> bool {
    let Some(extension) = marker.strip_prefix("*.") else { return folder.with_file_name(marker).exists() };
    let Ok(siblings) = fs::read_dir(folder.with_file_name(".")) else { return false };
    let has_extension = |entry: DirEntry| entry.path().extension().is_some_and(|found| found == extension);
    siblings.flatten().any(has_extension)
}
