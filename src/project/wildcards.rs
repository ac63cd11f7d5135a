//! Expands the wildcards in a path, which Windows shells leave to the program.

use std::{
    collections::HashSet,
    ffi::OsStr,
    path::{Component, Path, PathBuf, is_separator},
};

use super::Search;
use crate::{
    base::{Diagnostic, Files, InFile, Result, file_names::glob},
    import::{Format, has_wildcards, images, is_animated},
};

impl Search {
    /// The inputs on the disk that a path such as `art/*/hero.json` stands for: at least one, in natural order.
    ///
    /// A glob that matches a still image stays whole, as one sheet of frames. A name that exists is never a pattern.
    /// Wildcards ignore letter case and skip hidden names, and `**` stands for any depth of folders. The folders that
    /// are listed are recorded in `files`.
    pub fn expand(pattern: &Path, files: &Files) -> Result<Vec<PathBuf>> {
        if !has_pattern(pattern, files) {
            return Ok(vec![pattern.into()]);
        }
        let wants_folders = pattern.to_string_lossy().ends_with(is_separator);
        let mut paths = vec![PathBuf::new()];
        let mut parts = pattern.components().peekable();
        while let Some(part) = parts.next() {
            let is_folder = wants_folders || parts.peek().is_some();
            let mut matches = Vec::new();
            for folder in &paths {
                let found = match part {
                    Component::Normal(name) if is_folder => folders_matching(folder, name, files),
                    Component::Normal(name) => inputs_matching(folder, name, files),
                    _ => Ok(vec![folder.join(part)]),
                };
                matches.extend(found.in_file(pattern)?);
            }
            // Two `**` can reach one folder in several ways.
            let mut seen = HashSet::new();
            matches.retain(|path| seen.insert(path.clone()));
            paths = matches;
        }
        if !paths.is_empty() {
            return Ok(paths);
        }
        // The reader of frames has more to say: it lists the images that are there.
        if Format::Image.matches(pattern) && pattern.parent().is_some_and(|folder| files.is_folder(folder)) {
            return Ok(vec![pattern.into()]);
        }
        Err(Diagnostic::new("nothing matches this pattern").in_file(pattern).into())
    }
}

/// Whether some part of `path` has wildcards, and is not just an odd name.
fn has_pattern(path: &Path, files: &Files) -> bool {
    path.ancestors().any(|start| start.file_name().is_some_and(has_wildcards) && files.kind(start).is_none())
}

fn folders_matching(parent: &Path, name: &OsStr, files: &Files) -> Result<Vec<PathBuf>> {
    if name == "**" {
        return folders_below(parent, files);
    }
    let mut folders = entries_matching(parent, name, files)?;
    folders.retain(|path| files.is_folder(path));
    Ok(folders)
}

/// `folder`, and every folder below it. As in a shell, links are not followed, since they may lead in a circle.
fn folders_below(folder: &Path, files: &Files) -> Result<Vec<PathBuf>> {
    let mut folders = vec![folder.to_path_buf()];
    for child in folders_matching(folder, "*".as_ref(), files)? {
        if !child.is_symlink() {
            folders.extend(folders_below(&child, files)?);
        }
    }
    Ok(folders)
}

fn inputs_matching(folder: &Path, name: &OsStr, files: &Files) -> Result<Vec<PathBuf>> {
    let path = folder.join(name);
    let is_still = |image: &PathBuf| !is_animated(image, files);
    if files.kind(&path).is_none() && images(&path, files).is_ok_and(|images| images.iter().any(is_still)) {
        return Ok(vec![path]);
    }
    entries_matching(folder, name, files)
}

fn entries_matching(folder: &Path, name: &OsStr, files: &Files) -> Result<Vec<PathBuf>> {
    let exact = folder.join(name);
    if files.kind(&exact).is_some() {
        return Ok(vec![exact]);
    }
    // The matcher folds only ASCII letters.
    let pattern = name.to_string_lossy().to_lowercase();
    let matcher = glob(&pattern)?;
    let mut entries = files.list(folder)?;
    entries.retain(|entry| {
        let name = entry.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_hidden = name.starts_with('.') && !pattern.starts_with('.');
        !is_hidden && matcher.is_match(name)
    });
    Ok(entries)
}
