//! Waits for a change to the files that a load read.

use std::{
    collections::{BTreeSet, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant, SystemTime},
};

use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _, event::ModifyKind};

use crate::{
    base::{Diagnostic, Error, Result},
    output::resolve_folders,
};

/// A save is over once its files have been left alone for this long.
const QUIET: Duration = Duration::from_millis(15);
/// Files that never stop changing are loaded this often.
const LONGEST_SAVE: Duration = Duration::from_millis(500);

/// Tells when to load again.
///
/// It watches the folders that files are in, since an editor that saves by renaming replaces the file itself.
pub struct Watcher {
    notifier: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    folders: BTreeSet<PathBuf>,
    interest: Interest,
    /// [`QUIET`] before the last load began, since files are stamped by a clock that lags by up to a tick.
    began: SystemTime,
    /// Whether something changed before its folder was watched.
    missed: bool,
}

/// The paths that matter, each as a [`key`].
struct Interest {
    files: HashSet<String>,
    /// Folders in which an entry that comes or goes matters.
    listed: HashSet<String>,
    /// The folders on the way to all of these.
    above: HashSet<String>,
    is_output: Box<dyn Fn(&Path) -> bool>,
}

impl Watcher {
    /// Make it just before the first load.
    pub fn new() -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let notifier = RecommendedWatcher::new(sender, config).map_err(cannot_watch)?;
        let (folders, interest) = (BTreeSet::new(), Interest::new(&[], |_| false));
        let began = SystemTime::now();
        std::thread::sleep(QUIET);
        Ok(Self { notifier, events, folders, interest, began, missed: false })
    }

    /// From now on, watches just these: files, which need not exist, and folders, whose entries may come and go.
    ///
    /// Hidden entries do not count, nor those that `is_output`, which is given [`real_path`](Self::real_path)s.
    pub fn follow(
        &mut self,
        paths: impl IntoIterator<Item = PathBuf>,
        is_output: impl Fn(&Path) -> bool + 'static,
    ) -> Result<()> {
        // A link changes when it is pointed elsewhere, and when what it points at is saved.
        let both_ends = |path: PathBuf| [dunce::canonicalize(&path).ok(), Some(Self::real_path(&path))];
        let paths = Vec::from_iter(BTreeSet::from_iter(paths.into_iter().flat_map(both_ends).flatten()));
        self.interest = Interest::new(&paths, is_output);

        let folder_of = |path: &PathBuf| path.ancestors().find(|folder| folder.is_dir()).map(PathBuf::from);
        let folders: BTreeSet<PathBuf> = paths.iter().filter_map(folder_of).collect();
        self.forget(|folder| !folders.contains(folder));
        for folder in &folders - &self.folders {
            match self.notifier.watch(&folder, RecursiveMode::NonRecursive) {
                Ok(()) => {
                    self.missed |= self.has_news(&folder);
                    self.folders.insert(folder);
                }
                Err(_) if !folder.is_dir() => self.missed = true,
                // The load has said that it cannot read there, and the save that mends the path must still be seen.
                Err(_) if fs::read_dir(&folder).is_err() => {}
                Err(error) => return Err(cannot_watch(error).in_file(&folder)),
            }
        }
        Ok(())
    }

    /// Blocks until something has changed, and the save is over.
    pub fn wait(&mut self) -> Result<()> {
        self.changes_within(Duration::MAX).map(drop)
    }

    /// The name by which the system reports a path, which need not exist: absolute, with no links among its folders.
    pub fn real_path(path: &Path) -> PathBuf {
        resolve_folders(path)
    }

    pub(super) fn changes_within(&mut self, patience: Duration) -> Result<bool> {
        let changed = std::mem::take(&mut self.missed) || self.next_change(patience)?;
        if changed {
            let first = Instant::now();
            while first.elapsed() < LONGEST_SAVE && self.next_change(QUIET)? {}
            self.began = SystemTime::now() - QUIET;
        }
        Ok(changed)
    }

    fn next_change(&mut self, patience: Duration) -> Result<bool> {
        let start = Instant::now();
        while let Ok(event) = self.events.recv_timeout(patience.saturating_sub(start.elapsed())) {
            let event = event.map_err(cannot_watch)?;
            let comes_or_goes = match event.kind {
                EventKind::Access(_) => continue,
                EventKind::Modify(how) => matches!(how, ModifyKind::Name(_)),
                _ => true,
            };
            if comes_or_goes {
                // The watch stays with the old folder, not with the new one of its name.
                self.forget(|folder| event.paths.iter().any(|path| folder.starts_with(path)));
            }
            if event.need_rescan() || event.paths.iter().any(|path| self.interest.covers(path, comes_or_goes)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn forget(&mut self, unwanted: impl Fn(&Path) -> bool) {
        for folder in self.folders.extract_if(.., |folder| unwanted(folder)) {
            // A folder that was deleted has lost its watch already.
            let _ = self.notifier.unwatch(&folder);
        }
    }

    /// Whether something in a folder was written while the load ran.
    fn has_news(&self, folder: &Path) -> bool {
        let during_load = self.began..=SystemTime::now();
        let is_new =
            |path: &Path| path.metadata().and_then(|it| it.modified()).is_ok_and(|at| during_load.contains(&at));
        let mut entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        entries.any(|path| path.is_file() && is_new(&path) && self.interest.covers(&path, true))
    }
}

impl Interest {
    fn new(paths: &[PathBuf], is_output: impl Fn(&Path) -> bool + 'static) -> Self {
        let (listed, files): (Vec<_>, Vec<_>) = paths.iter().map(PathBuf::as_path).partition(|path| path.is_dir());
        Self {
            above: files
                .iter()
                .filter_map(|file| file.parent())
                .chain(listed.clone())
                .flat_map(Path::ancestors)
                .map(key)
                .collect(),
            files: files.into_iter().map(key).collect(),
            listed: listed.into_iter().map(key).collect(),
            is_output: Box::new(is_output),
        }
    }

    fn covers(&self, path: &Path, comes_or_goes: bool) -> bool {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_listed = !is_hidden && path.parent().is_some_and(|folder| self.listed.contains(&key(folder)));
        let name = key(path);
        self.files.contains(&name)
            || comes_or_goes && (is_listed || self.above.contains(&name)) && !(self.is_output)(path)
    }
}

/// A load finds a file in any letter case, so one that arrives in any matters.
fn key(path: &Path) -> String {
    path.components().collect::<PathBuf>().to_string_lossy().to_lowercase()
}

fn cannot_watch(error: notify::Error) -> Error {
    let problem = Diagnostic::new(format!("cannot watch for changes: {error}"));
    match error.kind {
        notify::ErrorKind::MaxFilesWatch => problem.with_hint("raise fs.inotify.max_user_watches with sysctl").into(),
        _ => problem.into(),
    }
}
