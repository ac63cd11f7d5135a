//! What a project holds: each file's format, what it reads and shows, and why it is skipped if it is.
//!
//! This is the only walk of a project. A [`Search`], a test and a diff are each a filter over its entries.

mod batch;
mod caches;
#[cfg(feature = "golden")]
pub(crate) mod coverage;
mod entry;
mod frames;
#[cfg(feature = "golden")]
pub(crate) mod git;
pub(crate) mod goldens;
mod load;
mod owners;
mod search;
mod walk;
mod wildcards;

use std::{
    cmp::Ordering,
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use self::walk::Walk;
pub use self::{
    batch::{Batch, BatchPlan, Destination, InputFacts, InputResult, Showcase},
    entry::SkipReason,
    search::{Found, Search},
};
pub(crate) use self::{
    entry::{Entry, Visibility},
    frames::{NumberedImages, frame_runs},
    walk::Listed,
};
use crate::{
    base::{Error, Files, words},
    import::Format,
};

/// All that is in and below a folder, of the disk or of a revision.
pub(crate) struct Project {
    /// What it is read through.
    pub files: Files,
    /// Its files in the order of the walk, and then the frames that have been joined.
    entries: Vec<Entry>,
    /// The entries that read each file, or look for it, by the file's identity.
    users: HashMap<PathBuf, Vec<usize>>,
    /// What the walk passed over, and so has no entry.
    pub passed_over: Vec<(PathBuf, SkipReason)>,
    /// One for each folder that could not be listed.
    pub errors: Vec<Error>,
}

impl Project {
    /// Walks a folder, but for what the caller `skips`, and loads each file that may read others. It decodes no art,
    /// except to tell a map's strips from its tiles.
    pub fn of(root: &Path, files: &Files, skips: impl Fn(&Listed) -> Option<SkipReason>) -> Self {
        let Walk { mut entries, passed_over, errors, .. } = Walk::of(root, files, &skips);
        // Most files are read by the path that the walk found, which spares asking the disk.
        let identities: HashMap<PathBuf, PathBuf> =
            entries.iter().map(|entry| (entry.path.clone(), entry.identity.clone())).collect();
        let identity = |path: &Path| match identities.get(without_dot(path)) {
            Some(identity) => identity.clone(),
            None => identity_even_if_missing(path, files),
        };
        entries.par_iter_mut().for_each(|entry| entry.load(&files.for_another_load(), identity));
        add_sidecars(&mut entries);

        let mut users: HashMap<PathBuf, Vec<usize>> = HashMap::new();
        for (number, entry) in entries.iter().enumerate() {
            for read in entry.reads.iter().filter(|read| **read != entry.identity) {
                users.entry(read.clone()).or_default().push(number);
            }
        }
        let mut project = Self { files: files.clone(), entries, users, passed_over, errors };
        project.find_owned();
        project.find_earlier_outputs(root);
        project
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries that read the file with this identity, or would if it were there.
    pub fn users_of(&self, identity: &Path) -> impl Iterator<Item = &Entry> {
        self.users.get(identity).into_iter().flatten().map(|&number| &self.entries[number])
    }

    /// Its numbered images, which may or may not be animations.
    pub fn frame_runs(&self) -> Vec<NumberedImages<'_, Entry>> {
        frame_runs(self.entries.iter().filter(|entry| entry.format == Some(Format::Image)))
    }

    /// Whether they are the frames of an animation that no other input shows.
    pub fn is_animation(&self, run: &NumberedImages<Entry>) -> bool {
        !run.is_skipped() && run.is_animation(&self.files)
    }

    /// The patterns of the runs that `are_frames`, such as `run_%d.png`.
    pub fn patterns(&self, are_frames: impl Fn(&NumberedImages<Entry>) -> bool + Sync) -> Vec<PathBuf> {
        let runs = self.frame_runs().into_par_iter().with_max_len(1);
        runs.filter(|run| are_frames(run)).map(|run| run.pattern).collect()
    }

    /// Adds an entry for each of these patterns that any image fits, and skips those images.
    pub fn join_frames(&mut self, patterns: &HashSet<PathBuf>) {
        let mut joined = Vec::new();
        let mut frames = HashSet::new();
        for run in self.frame_runs().into_iter().filter(|run| patterns.contains(&run.pattern)) {
            frames.extend(run.frames.iter().map(|frame| frame.path.clone()));
            joined.push(Entry::of_frames(&run));
        }
        for entry in self.entries.iter_mut().filter(|entry| frames.contains(&entry.path)) {
            entry.skip = Some(SkipReason::Frame);
        }
        self.entries.extend(joined);
    }
}

/// An image is shown as the `.meta` beside it says, and so counts as reading it.
fn add_sidecars(entries: &mut [Entry]) {
    let sidecars = entries.iter().filter(|entry| entry.format == Some(Format::UnityMeta));
    let by_image: HashMap<PathBuf, PathBuf> =
        sidecars.map(|meta| (meta.path.with_extension(""), meta.identity.clone())).collect();
    for entry in entries {
        entry.reads.extend(by_image.get(&entry.path).cloned());
    }
}

/// The path that all spellings of this one share, as long as its folder is there.
pub(crate) fn identity_even_if_missing(path: &Path, files: &Files) -> PathBuf {
    match (files.kind(path), path.file_name()) {
        (None, Some(name)) => identity_even_if_missing(&path.with_file_name(""), files).join(name),
        _ => files.identity(path),
    }
}

/// A path as reports give it on every system.
pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The order in which inputs are listed, on every system.
pub(crate) fn path_order(a: &Path, b: &Path) -> Ordering {
    words::natural_order(&slashed(a), &slashed(b))
}

/// A path as a project gives it.
pub(crate) fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}
