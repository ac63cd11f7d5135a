//! Recognises the folders that engines and build tools fill with files which are not a project's own art.

use std::{ffi::OsString, path::Path};

use crate::base::{EntryKind, Files};

/// Folders that hold only copies, or other people's files, wherever they are.
const CACHE_NAMES: [&str; 4] = ["node_modules", "__MACOSX", ".godot", ".import"];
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

/// Whether a folder is a cache by its name, and by the `siblings` in its parent.
pub(super) fn is_cache(folder: &Path, siblings: &[(OsString, EntryKind)], files: &Files) -> bool {
    let is_named = |names: &[&str]| names.iter().any(|name| folder.ends_with(name));
    let is_beside = |marker: &str| match marker.strip_prefix("*.") {
        Some(ending) => siblings.iter().any(|(name, _)| Path::new(name).extension().is_some_and(|own| own == ending)),
        None => files.kind(&folder.with_file_name(marker)).is_some(),
    };
    is_named(&CACHE_NAMES) || PROJECT_CACHES.iter().any(|(names, marker)| is_named(names) && is_beside(marker))
}

/// Whether a folder with these entries says itself that it is a cache. Nothing in it is kept, not even goldens.
pub(super) fn is_tagged(entries: &[(OsString, EntryKind)]) -> bool {
    entries.iter().any(|(name, _)| CACHE_TAGS.iter().any(|tag| name == tag))
}
