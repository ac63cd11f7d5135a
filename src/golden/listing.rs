//! Lists every file below a folder, even where a search would not look, since goldens may be there.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use crate::{
    base::{Error, InFile, Result},
    output::resolve,
    project::is_cache,
};

/// The folder, beside scenes and sheets, that holds their goldens.
pub(super) const FOLDER: &str = "golden";
/// Folders in which version control keeps its own files.
const REPOSITORIES: [&str; 4] = [".git", ".hg", ".jj", ".svn"];
/// Build tools such as Cargo put this file in a folder that holds only what they can make again.
const CACHE_TAG: &str = "CACHEDIR.TAG";

/// Whether a search would find a file. One in a folder is no more visible than the folder.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Visibility {
    Hidden,
    /// A `.gitignore` matches it, or it is in an engine's cache.
    Ignored,
    Visible,
}

/// Anything in a folder but another folder.
pub(super) struct ListedFile {
    pub path: PathBuf,
    pub visibility: Visibility,
    /// Whether there is a folder named `golden` beside it.
    pub is_beside_goldens: bool,
}

#[derive(Default)]
pub(super) struct Listing {
    /// In no order.
    pub files: Vec<ListedFile>,
    /// Links to folders elsewhere, and hidden or ignored checkouts.
    pub unsearched: Vec<PathBuf>,
    pub errors: Vec<Error>,
}

impl Listing {
    pub fn of(root: &Path) -> Self {
        let mut walk = ignore::WalkBuilder::new(root);
        walk.standard_filters(false).hidden(true).git_ignore(true).parents(true).require_git(false);
        // What this walk cannot read, ours cannot either, and reports.
        let visible = walk.build().flatten().map(ignore::DirEntry::into_path).collect();
        Lister { visible, root: resolve(root) }.list(root, Visibility::Visible, false)
    }

    fn append(&mut self, other: Self) {
        self.files.extend(other.files);
        self.unsearched.extend(other.unsearched);
        self.errors.extend(other.errors);
    }
}

struct Lister {
    /// The files and folders that are neither hidden nor ignored.
    visible: HashSet<PathBuf>,
    /// Without links.
    root: PathBuf,
}

impl Lister {
    /// `is_linked` says that a link led here. No further link is then followed, so that none can loop.
    fn list(&self, folder: &Path, visibility: Visibility, is_linked: bool) -> Listing {
        let mut listing = Listing::default();
        let entries = match entries(folder) {
            Ok(entries) => entries,
            Err(error) if visibility == Visibility::Visible => return Listing { errors: vec![error], ..listing },
            Err(_) => return Listing { unsearched: vec![folder.into()], ..listing },
        };
        let is_beside_goldens = folder.join(FOLDER).is_dir();
        let mut folders = Vec::new();
        for (path, kind) in entries {
            let mut visibility = visibility.min(self.visibility_of(&path, is_linked));
            if visibility == Visibility::Visible && kind.is_dir() && is_cache(&path) {
                visibility = Visibility::Ignored;
            }
            if kind.is_dir() {
                let is_repository = REPOSITORIES.iter().any(|name| path.ends_with(name));
                if visibility == Visibility::Visible {
                    folders.push((path, visibility, is_linked));
                } else if path.join(".git").exists() {
                    listing.unsearched.push(path);
                } else if !is_repository && !path.join(CACHE_TAG).exists() {
                    folders.push((path, visibility, is_linked));
                }
            } else if kind.is_symlink() && path.is_dir() {
                let target = resolve(&path);
                let is_listed_anyway = target.starts_with(&self.root);
                let leads_to_goldens = path.ends_with(FOLDER) || path.join(FOLDER).is_dir();
                if leads_to_goldens && !is_listed_anyway && !is_linked && !self.root.starts_with(&target) {
                    folders.push((path, visibility, true));
                } else if !is_listed_anyway && visibility == Visibility::Visible {
                    listing.unsearched.push(path);
                }
            } else {
                listing.files.push(ListedFile { path, visibility, is_beside_goldens });
            }
        }
        let list = |(path, visibility, is_linked): (PathBuf, _, _)| self.list(&path, visibility, is_linked);
        let listings: Vec<Listing> = folders.into_par_iter().map(list).collect();
        for below in listings {
            listing.append(below);
        }
        listing
    }

    fn visibility_of(&self, path: &Path, is_linked: bool) -> Visibility {
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
            Visibility::Hidden
        } else if is_linked || self.visible.contains(path) {
            Visibility::Visible
        } else {
            Visibility::Ignored
        }
    }
}

/// What a folder holds, in order of name.
pub(super) fn entries(folder: &Path) -> Result<Vec<(PathBuf, fs::FileType)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).in_file(folder)? {
        let entry = entry.in_file(folder)?;
        entries.push((entry.path(), entry.file_type().in_file(folder)?));
    }
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}
