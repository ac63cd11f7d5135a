//! The one name of a file that can be spelt in many ways.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

/// Linux takes a longer chain of links for a loop.
const MOST_LINKS: usize = 40;

/// An absolute path without links or `..`, even if the end of it does not exist yet.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    if let Ok(resolved) = dunce::canonicalize(path) {
        return resolved;
    }
    let mut resolved = std::env::current_dir().unwrap_or_default();
    for part in link_target(path).components() {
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
#[cfg(any(feature = "golden", feature = "preview"))]
pub(crate) fn resolve_folders(path: &Path) -> PathBuf {
    match path.file_name() {
        Some(name) => resolve(&path.with_file_name(".")).join(name),
        None => resolve(path),
    }
}

/// `path`, and then each path that its links lead to.
fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_path_buf()), follow).take(MOST_LINKS)
}

/// Where the links from `path` end, whether or not a file is there. It is still a link if they loop.
pub(super) fn link_target(path: &Path) -> PathBuf {
    link_chain(path).last().unwrap_or_default()
}

/// The number of the open file that a path such as `/dev/stdout` or `/dev/fd/3` stands for.
pub(super) fn file_descriptor(path: &Path) -> Option<u32> {
    link_chain(path).find_map(|step| {
        let number = step.file_name()?.to_str()?.parse().ok()?;
        let descriptors = dunce::canonicalize("/dev/fd").ok()?;
        (dunce::canonicalize(step.parent()?).ok()? == descriptors).then_some(number)
    })
}

/// Whether this is `NUL`, the `/dev/null` of Windows. It has no metadata, but all its spellings have one absolute path.
pub(super) fn is_windows_null(path: &Path) -> bool {
    cfg!(windows) && std::path::absolute(path).is_ok_and(|path| path.as_os_str().eq_ignore_ascii_case(r"\\.\NUL"))
}

/// Whether a path is a pipe, a device or a file that is open already. These are written to, and never replaced.
pub(super) fn is_stream(path: &Path) -> bool {
    let is_special = path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
    is_special || is_windows_null(path) || file_descriptor(path).is_some()
}
