//! The one name of a file that can be spelt in many ways.

use std::path::{Component, Path, PathBuf};

/// An absolute path without links or `..`, even if the end of it does not exist yet.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    if let Ok(resolved) = dunce::canonicalize(path) {
        return resolved;
    }
    let mut resolved = std::env::current_dir().unwrap_or_default();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = resolved.pop(),
            Component::CurDir => {}
            part => resolved.push(part),
        }
        resolved = dunce::canonicalize(&resolved).unwrap_or(resolved);
    }
    resolved
}

/// The same, but a link at the very end is not followed.
pub(crate) fn resolve_folders(path: &Path) -> PathBuf {
    path.file_name().map_or_else(|| resolve(path), |name| resolve(&path.with_file_name(".")).join(name))
}
