//! Finds the unchanged files that read a changed one.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use crate::{
    base::{Files, Sides},
    import::{Format, ReadRequest},
    output::resolve_folders,
    project::load::load,
};

/// Some files and folders of a checkout.
pub(super) struct PathSet {
    /// Absolute.
    files: HashSet<PathBuf>,
    folders: HashSet<PathBuf>,
    /// The names of both, by which most other paths are ruled out without asking the disk.
    names: HashSet<String>,
}

impl PathSet {
    pub fn new(files: HashSet<PathBuf>, folders: HashSet<PathBuf>) -> Self {
        let names = files.iter().chain(&folders).map(|path| folded_name(path)).collect();
        Self { files, folders, names }
    }

    /// Whether a path that a load read, in any spelling, is one of them or leads through one.
    pub fn has(&self, read: &Path, files: &Files) -> bool {
        if self.names.is_empty() {
            return false;
        }
        // Each file is read through its folders, and one of those may be a link that now leads elsewhere.
        let mut folders = read.ancestors().skip(1).filter(|folder| self.names.contains(&folded_name(folder)));
        if folders.any(|folder| self.files.contains(&resolve_folders(folder))) {
            return true;
        }
        // A link, or a path that ends in `..`, leads to something of another name.
        let may_be_one = self.names.contains(&folded_name(read)) || read.file_name().is_none() || read.is_symlink();
        let is_one = |path: &PathBuf| self.files.contains(path) || self.folders.contains(path);
        may_be_one && [resolve_folders(read), files.identity(read)].iter().any(is_one)
    }
}

/// What loading an unchanged file reads or looks for.
///
/// A load is the same in both revisions up to the first changed file, so the newer one is enough. But if that misses
/// something in the index of a project, only the older one can say where it was.
pub(super) fn paths_read_by(path: &Path, revisions: Sides<&Files>) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for files in [revisions.actual, revisions.expected] {
        let files = files.for_another_load();
        let request = ReadRequest::whole_file(path, &files);
        // One that fails is reported when it is compared.
        let _ = Format::detect(&request).map(|format| load(format, &request));
        paths.extend(files.paths());
        if !files.has_missed_lookup() {
            break;
        }
    }
    paths
}

/// A file name in lower case.
fn folded_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
