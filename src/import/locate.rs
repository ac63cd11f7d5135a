//! Finds a file that another names. Each place that is tried is recorded, since a file may yet arrive there.

use std::path::{Path, PathBuf};

use crate::base::{
    Files, Result,
    file_names::{file_name_in, folder_of},
};

/// The file that `written` leads to from `folder`, if it is there.
pub(super) fn at(folder: &Path, written: &str, files: &Files) -> Result<Option<PathBuf>> {
    let path = files.resolve(folder, written)?;
    Ok(files.exists(&path).then_some(path))
}

/// The first of `folders` from which `written` leads to one file, and that file.
pub(super) fn in_first_of<F: AsRef<Path>>(
    folders: impl IntoIterator<Item = F>,
    written: &str,
    files: &Files,
) -> Option<(F, PathBuf)> {
    for folder in folders {
        if let Ok(Some(found)) = at(folder.as_ref(), written, files) {
            return Some((folder, found));
        }
    }
    None
}

/// Where `written` leads from the file `referrer`. If nothing is there, a file of its name beside `referrer` will do.
pub(super) fn named_or_beside(referrer: &Path, written: &str, files: &Files) -> Result<PathBuf> {
    let folder = folder_of(referrer);
    for place in [written, file_name_in(written)] {
        if let Some(found) = at(folder, place, files)? {
            return Ok(found);
        }
    }
    files.resolve(folder, written)
}
