//! Waits for a change to the files that a load read.

use std::{
    collections::{BTreeSet, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, Sender},
    time::{Duration, Instant, SystemTime},
};

use notify::{
    Event, EventKind, EventKindMask, RecommendedWatcher, Watcher as _, WatcherKind,
    event::{Flag, ModifyKind},
};

use super::watch_roots::WatchScope;
use crate::{
    base::{Diagnostic, Error, Result},
    output::resolve_folders,
};

/// A save is over once its files have been left alone for this long.
const QUIET_TIME: Duration = Duration::from_millis(15);
/// Files that never stop changing are loaded this often.
const LONGEST_SAVE: Duration = Duration::from_millis(500);
/// Files are stamped by a clock that lags by up to one tick of the system's timer, which is shorter than this.
const TIMESTAMP_LAG: Duration = Duration::from_millis(15);

/// Tells when to load again.
///
/// It watches the folders that files are in, since an editor that saves by renaming replaces the file itself.
pub struct Watcher {
    notifier: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    /// Sends to `events`.
    waker: WatchWaker,
    scope: WatchScope,
    /// The folders that `notifier` has been given.
    roots: BTreeSet<PathBuf>,
    filter: ChangeFilter,
    /// The earliest time that a file written during the last load can be stamped with.
    load_began: SystemTime,
    /// Whether something changed before its folder was watched.
    missed_change: bool,
}

/// Ends a [`Watcher`]'s wait from another thread, as a change would.
#[derive(Clone)]
pub(super) struct WatchWaker(Sender<notify::Result<Event>>);

impl WatchWaker {
    pub fn wake(&self) {
        // This fails only if the watcher has gone.
        let _ = self.0.send(Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan)));
    }
}

/// Tells the changes that need a new load from those that do not. Each path in it is a [`path_key`].
struct ChangeFilter {
    /// Files to which any change matters. They need not exist.
    files: HashSet<String>,
    /// Folders in which an entry that is added or removed matters.
    listed_folders: HashSet<String>,
    /// The folders on the way to all of these, which matter if they are added, removed or replaced.
    ancestors: HashSet<String>,
    /// Whether the program wrote this path itself.
    is_output: Box<dyn Fn(&Path) -> bool + Send>,
    /// Whether a save matters, of a file in one of `listed_folders` that is not among `files`.
    save_matters: fn(&Path) -> bool,
}

impl Watcher {
    /// Make it just before the first load.
    pub fn new() -> Result<Self> {
        Self::with_scope(WatchScope::of_this_system())
    }

    fn with_scope(scope: WatchScope) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let waker = WatchWaker(sender.clone());
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let notifier = RecommendedWatcher::new(sender, config).map_err(cannot_watch)?;
        // The first load begins after this wait, so a file that is stamped before `load_began` was whole by then.
        let load_began = SystemTime::now();
        std::thread::sleep(TIMESTAMP_LAG);
        let filter = ChangeFilter::new(&BTreeSet::new(), |_| false);
        Ok(Self { notifier, events, waker, scope, roots: BTreeSet::new(), filter, load_began, missed_change: false })
    }

    /// From now on, watches just these: files, which need not exist, and folders, whose entries may come and go.
    ///
    /// Hidden entries do not count, nor those that `is_output`, which is given [`real_path`](Self::real_path)s.
    pub fn follow(
        &mut self,
        paths: impl IntoIterator<Item = PathBuf>,
        is_output: impl Fn(&Path) -> bool + Send + 'static,
    ) -> Result<()> {
        let mut real_paths = BTreeSet::new();
        for path in paths {
            // A link changes when it is pointed elsewhere, and when what it points at is saved.
            real_paths.insert(Self::real_path(&path));
            real_paths.extend(dunce::canonicalize(&path));
        }
        self.filter = ChangeFilter::new(&real_paths, is_output);

        let folders = real_paths.iter().filter_map(|path| nearest_folder(path)).collect();
        let roots = self.scope.roots(&folders);
        self.unwatch(|root| !roots.contains_key(root));
        for (root, covered) in roots {
            if !self.roots.contains(root) {
                self.watch(root, &covered)?;
            }
        }
        Ok(())
    }

    /// Until the next [`follow`](Self::follow), a save in one of its folders is a change too, if it `matters`.
    pub(super) fn follow_saves(&mut self, matters: fn(&Path) -> bool) {
        self.filter.save_matters = matters;
    }

    pub(super) fn waker(&self) -> WatchWaker {
        self.waker.clone()
    }

    /// Blocks until something has changed, and the save is over.
    pub fn wait(&mut self) -> Result<()> {
        self.changes_within(Duration::MAX)?;
        Ok(())
    }

    /// The name by which the system reports a path, which need not exist: absolute, with no links among its folders.
    pub fn real_path(path: &Path) -> PathBuf {
        resolve_folders(path)
    }

    /// Whether something changes within `timeout`. If so, it returns once the save is over.
    pub(super) fn changes_within(&mut self, timeout: Duration) -> Result<bool> {
        let missed_change = std::mem::take(&mut self.missed_change);
        if !missed_change && !self.next_change(timeout)? {
            return Ok(false);
        }
        let save_began = Instant::now();
        while save_began.elapsed() < LONGEST_SAVE && self.next_change(QUIET_TIME)? {}
        self.load_began = SystemTime::now() - TIMESTAMP_LAG;
        Ok(true)
    }

    /// Reads events until one matters, or until `timeout` has passed.
    fn next_change(&mut self, timeout: Duration) -> Result<bool> {
        let start = Instant::now();
        while let Ok(event) = self.events.recv_timeout(timeout.saturating_sub(start.elapsed())) {
            let event = event.map_err(cannot_watch)?;
            let adds_or_removes = match event.kind {
                EventKind::Access(_) => continue,
                EventKind::Modify(how) => matches!(how, ModifyKind::Name(_)),
                _ => true,
            };
            if adds_or_removes {
                // A watch stays with the old folder, not with the new one of its name.
                self.unwatch(|root| event.paths.iter().any(|path| root.starts_with(path)));
            }
            if event.need_rescan() || event.paths.iter().any(|path| self.filter.matters(path, adds_or_removes)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Starts to watch a root, and looks for changes that came too early in the folders that it stands for.
    fn watch(&mut self, root: &Path, covered: &[&Path]) -> Result<()> {
        match self.notifier.watch(root, self.scope.recursive_mode()) {
            Ok(()) => {
                self.missed_change |= covered.iter().any(|folder| self.changed_during_load(folder));
                self.roots.insert(root.into());
            }
            Err(_) if !root.is_dir() => self.missed_change = true,
            // The load has said that it cannot read there, and the save that corrects the path must still be seen.
            Err(_) if fs::read_dir(root).is_err() => {}
            Err(error) => return Err(cannot_watch(error).in_file(root)),
        }
        Ok(())
    }

    fn unwatch(&mut self, is_unwanted: impl Fn(&Path) -> bool) {
        for root in self.roots.extract_if(.., |root| is_unwanted(root)) {
            // A folder that was deleted has lost its watch already.
            let _ = self.notifier.unwatch(&root);
        }
    }

    /// Whether a file in this folder, of those that matter, was written while the load ran.
    fn changed_during_load(&self, folder: &Path) -> bool {
        let during_load = self.load_began..=SystemTime::now();
        let Ok(entries) = fs::read_dir(folder) else { return false };
        for entry in entries.flatten() {
            let path = entry.path();
            let Ok(metadata) = path.metadata() else { continue };
            let is_new = metadata.modified().is_ok_and(|time| during_load.contains(&time));
            if metadata.is_file() && is_new && self.filter.matters(&path, true) {
                return true;
            }
        }
        false
    }
}

impl ChangeFilter {
    fn new(paths: &BTreeSet<PathBuf>, is_output: impl Fn(&Path) -> bool + Send + 'static) -> Self {
        let mut files = HashSet::new();
        let mut listed_folders = HashSet::new();
        let mut ancestors = HashSet::new();
        for path in paths {
            if path.is_dir() {
                listed_folders.insert(path_key(path));
                ancestors.insert(path_key(path));
            } else {
                files.insert(path_key(path));
            }
            ancestors.extend(path.ancestors().skip(1).map(path_key));
        }
        Self { files, listed_folders, ancestors, is_output: Box::new(is_output), save_matters: |_| false }
    }

    /// Whether a change to `path` needs a new load. One that `adds_or_removes` it may be a renaming.
    fn matters(&self, path: &Path, adds_or_removes: bool) -> bool {
        let key = path_key(path);
        if self.files.contains(&key) {
            return true;
        }
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_in_listed_folder = path.parent().is_some_and(|folder| self.listed_folders.contains(&path_key(folder)));
        let is_listed = is_in_listed_folder && !is_hidden;
        if !adds_or_removes {
            return is_listed && path.is_file() && (self.save_matters)(path);
        }
        let is_input = is_listed || self.ancestors.contains(&key);
        is_input && !(self.is_output)(path)
    }
}

/// The path itself if it is a folder, and otherwise the nearest one above it that exists.
fn nearest_folder(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|folder| folder.is_dir()).map(PathBuf::from)
}

/// A path in lower case. A load finds a file in any letter case, so one that arrives in any matters.
fn path_key(path: &Path) -> String {
    let tidy: PathBuf = path.components().collect();
    tidy.to_string_lossy().to_lowercase()
}

fn cannot_watch(error: notify::Error) -> Error {
    let problem = Diagnostic::new(format!("cannot watch for changes: {error}"));
    if !matches!(error.kind, notify::ErrorKind::MaxFilesWatch) {
        return problem.into();
    }
    let hint = match RecommendedWatcher::kind() {
        WatcherKind::Inotify => "raise fs.inotify.max_user_watches with sysctl",
        _ => "raise the limit on open files with `ulimit -n`",
    };
    problem.with_hint(hint).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_tree_reports_saves_in_many_folders_and_nothing_else() {
        let project = tempfile::tempdir().unwrap();
        let files: Vec<PathBuf> = (0..40).map(|number| project.path().join(format!("{number}/art/a.png"))).collect();
        for file in &files {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
        }
        let mut watcher = Watcher::with_scope(WatchScope::Tree).unwrap();
        watcher.follow(files.clone(), |_| false).unwrap();
        assert_eq!(watcher.roots, BTreeSet::from([dunce::canonicalize(project.path()).unwrap()]));

        fs::write(files[7].with_file_name("notes.txt"), "unrelated").unwrap();
        assert!(!watcher.changes_within(Duration::from_millis(200)).unwrap());
        for file in [&files[0], &files[39]] {
            fs::write(file, "saved").unwrap();
            assert!(watcher.changes_within(Duration::from_secs(30)).unwrap());
        }
    }
}
