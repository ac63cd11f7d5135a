//! The files of a Git revision.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs,
    io::{self, Cursor},
    path::{Component, Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
};

use rustc_hash::FxHashMap;

use super::command::{Repository, TreeEntry};
use crate::base::{Disk, EntryKind, FileKind, FileSource, ReadSeek, lock};

/// Linux takes a longer chain of links for a loop.
const MOST_LINKS: usize = 40;

/// The disk, with a revision's own files wherever it differs from the working tree.
///
/// So Git is asked only for what changed, and art that Git ignores or that lies outside the checkout is still there.
pub(super) struct GitRevision {
    /// The checkout, and after it its submodules.
    repositories: Vec<Repository>,
    /// Where relative paths start. Like the keys below, it is absolute and has no links in it.
    current_folder: PathBuf,
    overrides: BTreeMap<PathBuf, RevisionFile>,
    /// What the disk has said of each path that may be a link.
    disk_links: Mutex<FxHashMap<OsString, Option<PathBuf>>>,
}

/// What a revision has at a path where the working tree has something else.
struct RevisionFile {
    entry: TreeEntry,
    /// Fetched when first needed; or what Git said when it failed.
    contents: OnceLock<Result<Arc<[u8]>, String>>,
}

impl GitRevision {
    pub fn new(
        repositories: Vec<Repository>,
        current_folder: PathBuf,
        differences: BTreeMap<PathBuf, TreeEntry>,
    ) -> Self {
        let files = differences
            .into_iter()
            .filter(|(_, entry)| !matches!(entry, TreeEntry::Submodule(_) | TreeEntry::Checkout));
        let overrides = files.map(|(path, entry)| (path, RevisionFile { entry, contents: OnceLock::new() })).collect();
        Self { repositories, current_folder, overrides, disk_links: Mutex::default() }
    }

    /// The innermost repository that holds a located path.
    fn repository_of(&self, place: &Path) -> &Repository {
        let innermost = self.repositories.iter().rfind(|repository| place.starts_with(&repository.root));
        innermost.unwrap_or(&self.repositories[0])
    }

    /// The absolute path without links, as the revision has them.
    fn locate(&self, path: &Path) -> PathBuf {
        let mut links_left = MOST_LINKS;
        self.follow(self.current_folder.clone(), path, &mut links_left)
    }

    /// Walks `path` from the folder `place`, following links.
    fn follow(&self, mut place: PathBuf, path: &Path, links_left: &mut usize) -> PathBuf {
        for part in path.components().filter(|part| *part != Component::CurDir) {
            if part == Component::ParentDir {
                place.pop();
                continue;
            }
            place.push(part);
            let target = match self.overrides.get(&place).map(|file| &file.entry) {
                Some(TreeEntry::Link(id)) => self.repository_of(&place).link_target(id).ok(),
                Some(_) => None,
                None => self.link_on_disk(&place),
            };
            if let Some(target) = target.filter(|_| *links_left > 0) {
                *links_left -= 1;
                place.pop();
                place = self.follow(place, &target, links_left);
            }
        }
        place
    }

    /// The target of the link at this path, if the working tree has one. Every path in a folder asks about that folder.
    fn link_on_disk(&self, path: &Path) -> Option<PathBuf> {
        if let Some(known) = lock(&self.disk_links).get(path.as_os_str()) {
            return known.clone();
        }
        let target = fs::read_link(path).ok();
        lock(&self.disk_links).insert(path.into(), target.clone());
        target
    }

    /// The contents of a located path, if the revision has a file of its own there.
    fn contents(&self, place: &Path) -> Option<io::Result<Arc<[u8]>>> {
        let file = self.overrides.get(place)?;
        let TreeEntry::File(id) = &file.entry else { return None };
        let fetch = || match self.repository_of(place).checked_out(id, place) {
            Ok(bytes) => Ok(bytes.into()),
            Err(error) => Err(error.diagnostics()[0].message().to_owned()),
        };
        Some(file.contents.get_or_init(fetch).clone().map_err(io::Error::other))
    }

    /// The overrides inside a located folder: the rest of each path, and what the revision has there.
    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = (&'a Path, &'a TreeEntry)> {
        let later = self.overrides.range(folder.to_path_buf()..).skip_while(move |(path, _)| *path == folder);
        later.map_while(move |(path, file)| Some((path.strip_prefix(folder).ok()?, &file.entry)))
    }
}

impl FileSource for GitRevision {
    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek>> {
        let place = self.locate(path);
        match self.contents(&place) {
            Some(contents) => Ok(Box::new(Cursor::new(contents?))),
            None if self.overrides.contains_key(&place) => Err(io::ErrorKind::NotFound.into()),
            None => Disk.open(&place),
        }
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let place = self.locate(path);
        match self.contents(&place) {
            // A failure is reported when the file is opened.
            Some(contents) => Some(FileKind::File(contents.map_or(0, |bytes| bytes.len() as u64))),
            None if self.below(&place).any(|(_, entry)| *entry != TreeEntry::Absent) => Some(FileKind::Folder),
            None if self.overrides.contains_key(&place) => None,
            None => Disk.kind(&place),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        Ok(self.entries(folder)?.into_iter().map(|(name, _)| name).collect())
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<(OsString, EntryKind)>> {
        let place = self.locate(folder);
        let mut entries = match Disk.entries(&place) {
            Ok(entries) => FxHashMap::from_iter(entries),
            Err(_) if self.kind(&place) == Some(FileKind::Folder) => FxHashMap::default(),
            Err(error) => return Err(error),
        };
        for (rest, entry) in self.below(&place) {
            let Some(name) = rest.iter().next() else { continue };
            match entry {
                TreeEntry::Absent => entries.remove(rest.as_os_str()),
                _ if name != rest => entries.insert(name.into(), EntryKind::Folder),
                TreeEntry::File(_) => entries.insert(name.into(), EntryKind::File),
                _ => entries.insert(name.into(), EntryKind::Other),
            };
        }
        Ok(entries.into_iter().collect())
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        self.kind(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(self.locate(path))
    }
}
