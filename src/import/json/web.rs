//! Finds the files that a web game names by URL.
//!
//! A URL starts from the game's page, and no file says where that is.

use std::path::{Path, PathBuf};

use crate::{
    base::{Files, file_names::folder_of},
    import::locate,
};

/// The page is looked for this many folders above the file that holds the URL.
const MOST_LEVELS_UP: usize = 4;
/// A folder that has one of these is the top of a project.
const PROJECT_MARKS: [&str; 2] = ["package.json", ".git"];

/// The folder of `file`, and those around it that may be in the same project, nearest first.
pub fn folders_around(file: &Path, files: &Files) -> Vec<PathBuf> {
    let mut folder = folder_of(file).to_path_buf();
    let mut folders = vec![folder.clone()];
    while folders.len() <= MOST_LEVELS_UP && !is_project(&folder, files) {
        if folder.file_name().is_some() {
            folder.pop();
        } else {
            folder.push("..");
        }
        folders.push(folder.clone());
    }
    folders
}

pub fn is_project(folder: &Path, files: &Files) -> bool {
    PROJECT_MARKS.iter().any(|mark| files.kind(&folder.join(mark)).is_some())
}

/// The file that a `url` written in `file` means.
///
/// Builds move and rename folders, so if the whole URL leads nowhere, its leading folders are dropped one by one.
pub fn locate(url: &str, file: &Path, files: &Files) -> Option<PathBuf> {
    /// No more of a URL's last parts than this are tried.
    const MOST_PARTS: usize = 16;
    let path = url.split('?').next().unwrap_or(url);
    let parts: Vec<&str> = path.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
    let folders = folders_around(file, files);
    for first in parts.len().saturating_sub(MOST_PARTS)..parts.len() {
        let tail = parts[first..].join("/");
        // A shortened URL may match by chance, so it is tried only in the file's own folder and the one above.
        let reach = if first == 0 { folders.len() } else { 2 };
        if let Some((_, found)) = locate::in_first_of(folders.iter().take(reach), &tail, files) {
            return Some(found);
        }
    }
    None
}
