//! Lists the files of a project, and says how far out of the way each is.

use std::{
    collections::{HashSet, VecDeque},
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    rc::Rc,
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Entry, SkipReason, Visibility, caches, goldens, without_dot};
use crate::base::{EntryKind, Error, FileKind, Files};

/// Folders in which version control keeps its own files.
const REPOSITORIES: [&str; 4] = [".git", ".hg", ".jj", ".svn"];
const IGNORE_FILE: &str = ".gitignore";

/// A file or a folder that the walk has come to, for its caller to take or to skip.
pub(crate) struct Listed<'a> {
    pub path: &'a Path,
    pub visibility: Visibility,
    pub is_folder: bool,
    pub is_link: bool,
    pub is_beside_goldens: bool,
}

#[cfg(feature = "golden")]
impl Listed<'_> {
    /// Whether it is a hidden or ignored checkout on the disk, such as a tool's copy of the project.
    pub fn is_other_checkout(&self) -> bool {
        self.is_folder && self.visibility != Visibility::Visible && self.path.join(".git").exists()
    }
}

/// What is in and below a folder. Its order is the same on every run.
#[derive(Default)]
pub(super) struct Walk {
    /// One for each file, not yet loaded.
    pub entries: Vec<Entry>,
    /// The folders that were listed.
    pub folders: Vec<PathBuf>,
    pub passed_over: Vec<(PathBuf, SkipReason)>,
    pub errors: Vec<Error>,
}

/// A folder that is still to be listed.
struct Folder {
    path: PathBuf,
    identity: PathBuf,
    /// Its absolute path by way of any links, which is what a `.gitignore` matches.
    absolute: PathBuf,
    visibility: Visibility,
    is_link: bool,
    /// Those of the folders above it, outermost first.
    ignore_files: Vec<Rc<Gitignore>>,
}

struct Walker<'a> {
    files: &'a Files,
    skips: &'a dyn Fn(&Listed) -> Option<SkipReason>,
    waiting: VecDeque<Folder>,
    walk: Walk,
}

impl Walk {
    /// Links to folders are followed, each once.
    pub fn of(root: &Path, files: &Files, skips: &dyn Fn(&Listed) -> Option<SkipReason>) -> Self {
        let files = &files.for_another_load();
        let top = files.identity(root);
        let mut walker = Walker { files, skips, waiting: VecDeque::new(), walk: Self::default() };
        let mut seen = HashSet::from([top.clone()]);
        let ignore_files = ignore_files_above(&top, files);
        let (path, identity, absolute) = (root.into(), top.clone(), top.clone());
        walker.list(Folder { path, identity, absolute, visibility: Visibility::Visible, is_link: false, ignore_files });
        while let Some(folder) = walker.waiting.pop_front() {
            let Folder { visibility, is_link, .. } = folder;
            let listed = Listed { path: &folder.path, visibility, is_folder: true, is_link, is_beside_goldens: false };
            if top.starts_with(&folder.identity) || seen.contains(&folder.identity) {
                walker.pass_over(&folder.path, SkipReason::RepeatedFolder);
            } else if !walker.is_skipped(&listed) {
                seen.insert(folder.identity.clone());
                walker.list(folder);
            }
        }
        walker.walk
    }
}

impl Walker<'_> {
    fn list(&mut self, mut folder: Folder) {
        let entries = match self.files.entries(&folder.path) {
            Ok(entries) => entries,
            Err(error) if folder.visibility == Visibility::Visible => {
                return self.walk.errors.push(error.in_file(&folder.path));
            }
            Err(_) => return self.pass_over(&folder.path, SkipReason::NotSearched),
        };
        let is_root = self.walk.folders.is_empty();
        if !is_root && caches::is_tagged(&entries) {
            return self.pass_over(&folder.path, SkipReason::Cache);
        }
        if folder.visibility == Visibility::Visible && entries.iter().any(|(name, _)| name == IGNORE_FILE) {
            folder.ignore_files.extend(ignore_file(&folder.absolute, self.files));
        }
        let has_goldens = entries.iter().any(|(name, _)| goldens::is_folder_name(name));
        for (name, kind) in entries.iter().filter(|(name, _)| !is_systems_own(name)) {
            self.add(&folder, name, *kind, &entries, has_goldens);
        }
        self.walk.folders.push(folder.path);
    }

    fn add(
        &mut self,
        parent: &Folder,
        name: &OsStr,
        kind: EntryKind,
        siblings: &[(OsString, EntryKind)],
        is_beside_goldens: bool,
    ) {
        let path = without_dot(&parent.path).join(name);
        let absolute = parent.absolute.join(name);
        let mut identity = parent.identity.join(name);
        let mut is_link = false;
        let (is_file, is_folder) = if kind == EntryKind::Other {
            let kind = self.files.kind(&path);
            let target = kind.map_or_else(|| identity.clone(), |_| self.files.identity(&path));
            is_link = target != identity;
            identity = target;
            (matches!(kind, Some(FileKind::File(_))), kind == Some(FileKind::Folder))
        } else {
            (kind == EntryKind::File, kind == EntryKind::Folder)
        };

        let mut visibility = parent.visibility_of(&absolute, is_folder);
        if is_folder {
            if visibility != Visibility::Cached && caches::is_cache(&path, siblings, self.files) {
                visibility = Visibility::Cached;
                self.pass_over(&path, SkipReason::Cache);
            }
            let folder =
                Folder { path, identity, absolute, visibility, is_link, ignore_files: parent.ignore_files.clone() };
            // Links wait until last, so that a folder is found under its own name if it has one here.
            if is_link { self.waiting.push_back(folder) } else { self.waiting.push_front(folder) }
        } else if !self.is_skipped(&Listed { path: &path, visibility, is_folder, is_link, is_beside_goldens }) {
            let mut entry = Entry::new(path, identity, visibility, is_beside_goldens);
            // Opening a pipe would wait for a writer.
            entry.format = entry.format.filter(|_| is_file);
            self.walk.entries.push(entry);
        }
    }

    fn is_skipped(&mut self, listed: &Listed) -> bool {
        (self.skips)(listed).map(|reason| self.pass_over(listed.path, reason)).is_some()
    }

    fn pass_over(&mut self, path: &Path, reason: SkipReason) {
        if reason != SkipReason::Unrelated {
            self.walk.passed_over.push((path.into(), reason));
        }
    }
}

impl Folder {
    fn visibility_of(&self, child: &Path, is_folder: bool) -> Visibility {
        if child.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
            return self.visibility.max(Visibility::Hidden);
        }
        if self.visibility != Visibility::Visible {
            return self.visibility;
        }
        // The nearest file that says anything decides.
        let mut verdicts = self.ignore_files.iter().rev().map(|file| file.matched(child, is_folder));
        let is_ignored = verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore());
        if is_ignored { Visibility::Ignored } else { Visibility::Visible }
    }
}

/// Whether this is a repository, or one of the `._x.png` files that macOS leaves on other file systems.
fn is_systems_own(name: &OsStr) -> bool {
    REPOSITORIES.iter().any(|repository| name == *repository) || name.as_encoded_bytes().starts_with(b"._")
}

/// The `.gitignore` files above a folder, as far as the top of its checkout, outermost first.
fn ignore_files_above(folder: &Path, files: &Files) -> Vec<Rc<Gitignore>> {
    let inside_checkout = folder.ancestors().take_while(|folder| files.kind(&folder.join(".git")).is_none());
    let mut found: Vec<_> = inside_checkout.filter_map(|folder| ignore_file(folder.parent()?, files)).collect();
    found.reverse();
    found
}

fn ignore_file(folder: &Path, files: &Files) -> Option<Rc<Gitignore>> {
    let path = folder.join(IGNORE_FILE);
    // Git takes it for bytes, so a comment in another encoding does no harm.
    let text = crate::import::text::start(&path, files.length(&path)? as usize, files)?;
    let mut rules = GitignoreBuilder::new(folder);
    for line in text.lines() {
        // Git passes over a line that is no pattern too.
        let _ = rules.add_line(None, line);
    }
    rules.build().ok().map(Rc::new)
}
