//! Compares two versions of a project, file by file.
//!
//! A changed file that is art, or that says how art plays, never passes unseen. It is compared, by itself or through
//! the inputs that show it; or else it is reported as changed, though it cannot be compared.

use std::{
    collections::{BTreeMap, HashSet},
    io::Read,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::Diff;
use crate::{
    base::{Side, Sides},
    compare::{
        comparison::Progress,
        run::{Run, Task},
    },
    import::{self, Format, Kind},
    project::{Entry, NumberedImages, Project, SkipReason, identity_even_if_missing, path_order, without_dot},
};

/// Two versions of a project.
pub(super) struct Versions<'a> {
    pub projects: Sides<Project>,
    /// What each entry's path begins with. The rest is the same on both sides.
    pub roots: Sides<&'a Path>,
    /// What the user calls the older one, if they are revisions. Otherwise they are folders.
    pub old_revision: Option<String>,
}

/// A file in each version that has it. The paths differ only if it has moved.
pub(super) type Pair<'a> = Sides<Option<&'a Entry>>;

/// The entry by which a pair is reported.
pub(super) fn newest<'a>(pair: &Pair<'a>) -> &'a Entry {
    pair.actual.or(pair.expected).expect("a pair has a side")
}

impl Versions<'_> {
    /// Joins on both sides the numbered images that are an animation on either.
    fn join_frames(&mut self, is_animation: impl Fn(&Project, &NumberedImages<Entry>) -> bool + Sync) {
        let mut joined = Vec::new();
        for side in Side::BOTH {
            let project = &self.projects[side];
            let patterns = project.patterns(|run| is_animation(project, run));
            joined.extend(patterns.iter().map(|pattern| self.below(side, pattern).to_path_buf()));
        }
        for side in Side::BOTH {
            let patterns = joined.iter().map(|pattern| self.path_in(side, pattern)).collect();
            self.projects[side].join_frames(&patterns);
        }
    }

    /// The files that matter on either side, in natural order.
    pub fn pairs(&self) -> Vec<Pair<'_>> {
        let mut by_path: BTreeMap<&Path, Pair> = BTreeMap::new();
        for side in Side::BOTH {
            for entry in self.projects[side].entries() {
                by_path.entry(self.below(side, &entry.path)).or_default()[side] = Some(entry);
            }
        }
        // A folder that is a cache on one side is counted, and its files are neither added nor removed.
        let caches_on = |side| {
            let caches = self.projects[side].passed_over.iter().filter(|(_, reason)| *reason == SkipReason::Cache);
            caches.map(move |(path, _)| self.below(side, path))
        };
        let caches: HashSet<&Path> = Side::BOTH.into_iter().flat_map(caches_on).collect();
        by_path.retain(|path, pair| matters(pair) && !path.ancestors().any(|folder| caches.contains(folder)));
        let mut pairs = Vec::from_iter(by_path);
        pairs.sort_by(|a, b| path_order(a.0, b.0));
        pairs.into_iter().map(|(_, pair)| pair).collect()
    }

    fn below<'p>(&self, side: Side, path: &'p Path) -> &'p Path {
        path.strip_prefix(without_dot(self.roots[side])).unwrap_or(path)
    }

    fn path_in(&self, side: Side, below: &Path) -> PathBuf {
        without_dot(self.roots[side]).join(below)
    }

    /// Where a file of one side would be on the other.
    fn counterpart(&self, side: Side, path: &Path) -> PathBuf {
        self.path_in(side.other(), self.below(side, path))
    }

    /// The older path of a pair, if that is not the newer one.
    pub fn moved_from<'p>(&self, pair: &Pair<'p>) -> Option<&'p Path> {
        let Sides { expected, actual } = pair.both()?;
        (self.counterpart(Side::Expected, &expected.path) != actual.path).then_some(&expected.path)
    }

    /// The inputs of either side that read a file.
    fn users<'s>(&'s self, pair: &Pair<'s>) -> Vec<&'s Entry> {
        let users_on =
            |side: Side| pair[side].into_iter().flat_map(move |file| self.projects[side].users_of(&file.identity));
        Side::BOTH.into_iter().flat_map(users_on).collect()
    }

    /// Whether comparing the inputs that show an image compares all that has changed in it. Repacking changes a page,
    /// and nothing that the atlas shows.
    fn is_shown_by_users(&self, pair: &Pair) -> bool {
        let is_owned_image =
            |entry: &Entry| entry.format == Some(Format::Image) && entry.skip == Some(SkipReason::Owned);
        if !pair.all(|entry| entry.is_none_or(is_owned_image)) {
            return false;
        }
        let unshown = |side: Side| self.projects[side].unshown_art(pair[side]?, |_| true);
        match (pair.both(), pair.newest()) {
            (Some(entries), _) if self.have_same_contents(entries) => {
                entries.all(|image| self.is_cut_by_users(pair, image))
            }
            (Some(_), _) => Sides::from_fn(unshown).both().is_some_and(|unshown| unshown.are_equal()),
            (None, Some((side, image))) => {
                let other = &self.projects[side.other()];
                let missing = identity_even_if_missing(&self.counterpart(side, &image.path), &other.files);
                other.users_of(&missing).next().is_none() && unshown(side).is_some_and(|art| art.rect().is_empty())
            }
            (None, None) => true,
        }
    }

    fn is_cut_by_users(&self, pair: &Pair, image: &Entry) -> bool {
        self.users(pair).iter().any(|user| user.shows.contains_key(&image.identity))
    }

    /// Whether a part has changed only in ways that comparing the inputs which read it would show.
    fn is_compared_through_users(&self, pair: &Pair) -> bool {
        let users = self.users(pair);
        let has_drawn_users = !users.is_empty() && users.iter().all(|user| user.is_drawable());
        if !has_drawn_users || !pair.all(|entry| entry.is_none_or(is_part)) {
            return false;
        }
        match (pair.both(), pair.newest()) {
            // A scene draws only a few of its glyphs.
            (Some(parts), _) if parts.actual.format == Some(Format::Font) => false,
            (Some(parts), _) => self.gists(parts.map(|part| &*part.path), parts.actual.format).are_equal(),
            // A `.meta` that comes or goes without its image takes the image's GUID with it.
            (None, Some((side, meta))) if meta.format == Some(Format::UnityMeta) => {
                let image = self.counterpart(side, &meta.path.with_extension(""));
                self.projects[side.other()].files.kind(&image).is_none()
            }
            (None, _) => true,
        }
    }

    pub fn gists(&self, paths: Sides<&Path>, format: Option<Format>) -> Sides<Option<String>> {
        Sides::from_fn(|side| import::gist(format?, paths[side], &self.projects[side].files.for_another_load()))
    }

    /// Whether two files have the same bytes, or the same lines if they are text.
    pub fn have_same_contents(&self, entries: Sides<&Entry>) -> bool {
        let read = |side: Side| {
            let mut bytes = Vec::new();
            self.projects[side]
                .files
                .for_another_load()
                .open(&entries[side].path)
                .ok()?
                .read_to_end(&mut bytes)
                .ok()?;
            Some(bytes)
        };
        let Some(bytes) = Sides::from_fn(read).both() else { return false };
        let texts = bytes.as_ref().map(|bytes| str::from_utf8(bytes).ok()).both();
        bytes.are_equal() || texts.is_some_and(|texts| texts.expected.lines().eq(texts.actual.lines()))
    }
}

/// Whether a file is art, or says how art plays, on either side.
fn matters(pair: &Pair) -> bool {
    let is_unrelated = |entry: &Entry| matches!(entry.skip, Some(SkipReason::Unrelated | SkipReason::NotJson));
    // A typo in `package.json` does not make it an atlas.
    let is_other_file_with_a_fault = |entry: &Entry| {
        entry.is_faulty && entry.kind() != Some(Kind::Engine) && pair.any(|other| other.is_some_and(is_unrelated))
    };
    let counts = |entry: &Entry| {
        !is_unrelated(entry) && entry.skip != Some(SkipReason::Frame) && !is_other_file_with_a_fault(entry)
    };
    pair.any(|entry| entry.is_some_and(counts))
}

fn is_part(entry: &Entry) -> bool {
    entry.skip == Some(SkipReason::Part)
}

/// Whether other inputs read it, and so may tell its change.
fn is_secondary(pair: &Pair) -> bool {
    let is_owned_atlas = |entry: &Entry| entry.kind() == Some(Kind::Atlas) && entry.skip == Some(SkipReason::Owned);
    pair.all(|entry| entry.is_none_or(|entry| is_part(entry) || is_owned_atlas(entry)))
}

impl Diff {
    /// Two projects, with their frames joined as a search joins them.
    pub(super) fn versions<'a>(
        &self,
        projects: Sides<Project>,
        roots: Sides<&'a Path>,
        old_revision: Option<String>,
        is_animation: impl Fn(&Project, &NumberedImages<Entry>) -> bool + Sync,
    ) -> Versions<'a> {
        let mut versions = Versions { projects, roots, old_revision };
        if !self.sheets.cuts() {
            versions.join_frames(is_animation);
        }
        versions
    }

    /// Compares the inputs, and then the parts whose changes none of those has told.
    pub(super) fn diff_pairs(&self, versions: &Versions, pairs: Vec<Pair>, progress: &dyn Progress) -> Run {
        let compare = |mut pairs: Vec<Pair>| {
            if versions.old_revision.is_some() {
                self.pair_moves(&mut pairs, versions.projects.as_ref());
            }
            let tasks: Vec<Task<Pair>> = pairs.into_iter().map(Ok).collect();
            Run::of("diff", &tasks, |pair, collector| self.diff_pair(versions, pair, collector, progress))
        };
        let (parts, inputs): (Vec<Pair>, Vec<Pair>) = pairs.into_iter().partition(is_secondary);
        let run = compare(inputs.into_par_iter().filter(|pair| !versions.is_shown_by_users(pair)).collect());

        let failures = run.outcomes().iter().filter(|outcome| !outcome.verdict.passes());
        let failed: HashSet<&Path> = failures.map(|outcome| outcome.path.as_path()).collect();
        let is_told = |part: &Pair| versions.users(part).iter().any(|user| failed.contains(&*user.path));
        let untold = parts.into_par_iter().filter(|part| !is_told(part) && !versions.is_compared_through_users(part));
        let later = compare(untold.collect());
        run.followed_by(later)
    }
}
