//! Plans what a test does, before anything is compared or written.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{
    Shard, Test,
    inventory::{FoundSource, Inventory, OpenIgnored, SourceRole},
    layout, opening,
    renames::{Candidate, LostGoldens, Renames},
    stored,
};
use crate::{
    base::{Diagnostic, Error, Files},
    compare::{
        outcome::{Outcome, Verdict, path_order},
        run::Task,
        untested::{Omission, Untested},
    },
    import,
    output::{Claims, resolve_folders, signature},
    pipeline::Input,
    scene::Scene,
    sheet::{Sheet, SheetOptions},
};

/// One piece of a test's work.
pub(super) enum TestTask {
    /// A scene or a sheet, and the goldens that it left behind if it was renamed.
    Source { path: PathBuf, left_behind: Option<Box<LostGoldens>> },
    /// A golden without a source, and an untested file that is somewhat like the source it had.
    Orphan { golden: PathBuf, lookalike: Option<PathBuf> },
}

pub(super) struct TestSchedule {
    /// Those of this shard.
    pub tasks: Vec<Task<TestTask>>,
    pub untested: Vec<Untested>,
    /// Protects what the inputs of every shard read. It is filled only if the run may need it.
    pub claims: Claims,
}

impl Test {
    pub(super) fn schedule(&self, paths: &[&Path]) -> TestSchedule {
        let mut schedule = TestSchedule { tasks: Vec::new(), untested: Vec::new(), claims: Claims::new(false) };
        // Every shard reports these, since a path that is wrong changes which sources each of them gets.
        let mut failures = Vec::new();
        let mut sources = Vec::new();
        let mut roots = Vec::new();
        let mut inventories = Vec::new();
        for &path in paths {
            if path.is_dir() {
                roots.push(path);
                inventories.push(Inventory::of(path, OpenIgnored::Scenes).with_loose_frames());
            } else if let Some(error) = why_unusable(path) {
                failures.push(Outcome::new(path, None, None).with_error(error));
            } else {
                sources.push(path.to_path_buf());
            }
        }
        let found = inventories.iter().flat_map(|inventory| &inventory.sources);
        sources.extend(found.filter(|source| self.takes(source)).map(|source| source.path.clone()));

        let strays = in_order(inventories.iter().flat_map(|inventory| inventory.strays.clone()).collect());
        if self.update || self.prune || !strays.is_empty() {
            schedule.claims.protect(self.files_read_by(&sources));
            schedule.claims.protect(inventories.iter().flat_map(|inventory| inventory.art.clone()));
        }

        // A renamed source is tested, and its goldens are then no orphans.
        let mut orphans = schedule.orphans_among(strays, &sources);
        let renames = find_renames(&orphans, &inventories, &sources, &self.sheets);
        let followed: HashSet<&PathBuf> = renames.certain.values().flat_map(|lost| &lost.goldens).collect();
        orphans.retain(|orphan| !followed.contains(orphan) && !renames.certain.contains_key(orphan));
        schedule.untested.retain(|untested| !renames.certain.contains_key(&untested.path));
        sources.extend(renames.certain.keys().cloned());

        let sources = in_order(sources);
        let mut seen: HashSet<PathBuf> = sources.iter().map(|source| resolve_folders(source)).collect();
        for (root, inventory) in roots.into_iter().zip(&inventories) {
            failures.extend(self.search_failures(root, inventory, &sources));
            schedule.note_untested(inventory, &mut seen);
        }
        if paths.is_empty() {
            failures.push(Outcome::new(Path::new("."), None, None).with_verdict(Verdict::Missing, "nothing to test"));
        }

        schedule.add_tasks(sources, orphans, renames, self.shard);
        schedule.tasks.extend(failures.into_iter().map(|failure| Err(Box::new(failure))));
        schedule
    }

    /// What went wrong in the search of the folder `root`. The `sources` of the run are in order.
    fn search_failures(&self, root: &Path, inventory: &Inventory, sources: &[PathBuf]) -> Vec<Outcome> {
        let outcome = Outcome::new(root, None, None);
        let mut failures = Vec::new();
        for error in &inventory.errors {
            failures.push(outcome.clone().with_error(error.clone()));
        }
        let is_tested = |source: &FoundSource| sources.binary_search_by(|each| path_order(each, &source.path)).is_ok();
        if !inventory.sources.iter().any(|source| self.takes(source) || is_tested(source)) {
            let cause = "nothing to test: there are no scenes here, and no sheets that have goldens";
            failures.push(outcome.with_verdict(Verdict::Missing, cause));
        }
        failures
    }

    /// Whether a folder run tests this source.
    fn takes(&self, source: &FoundSource) -> bool {
        match source.role {
            _ if source.has_goldens => true,
            SourceRole::Standalone => self.recursive || Input::is_scene(&source.path),
            // Its scene tests what it shows, so it is given goldens, but does not fail for want of them.
            SourceRole::SceneArt => self.recursive && self.update,
            SourceRole::AtlasPage | SourceRole::Frame | SourceRole::EarlierOutput | SourceRole::Ignored => false,
        }
    }

    /// Every file that loading these sources reads or looks for.
    fn files_read_by(&self, sources: &[PathBuf]) -> Vec<PathBuf> {
        let shared = Files::new();
        let read_by = |source: &PathBuf| {
            let files = shared.for_another_load();
            // One that fails is reported when it is tested, and still protects what it named.
            if Input::is_scene(source) {
                Scene::record_paths(source, &files);
            } else {
                let _ = opening::open_sheet(source, &self.sheets, None, &files);
            }
            files.paths()
        };
        sources.par_iter().flat_map_iter(read_by).collect()
    }
}

impl TestSchedule {
    /// Adds a task for each source and orphan that belongs to the shard.
    fn add_tasks(&mut self, sources: Vec<PathBuf>, orphans: Vec<PathBuf>, mut renames: Renames, shard: Option<Shard>) {
        let is_in_shard = |index| shard.is_none_or(|shard| shard.takes(index));
        let mut goldens = Claims::new(true);
        for (index, path) in sources.into_iter().enumerate() {
            let clash = claim_golden(&path, &mut goldens);
            if !is_in_shard(index) {
                self.untested.push(Untested::new(&path, Omission::OtherShard));
            } else if let Some(clash) = clash {
                self.tasks.push(Err(Box::new(Outcome::new(&path, None, None).with_error(clash))));
            } else {
                let left_behind = renames.certain.remove(&path).map(Box::new);
                self.tasks.push(Ok(TestTask::Source { path, left_behind }));
            }
        }
        // The first shard has them all, or pruning one would move the others to shards that have run already.
        if is_in_shard(0) {
            for golden in orphans {
                let lookalike = renames.possible.remove(&golden);
                self.tasks.push(Ok(TestTask::Orphan { golden, lookalike }));
            }
        }
    }

    /// The strays that are, or may once have been, goldens. Art and other tools' screenshots are in such folders too.
    fn orphans_among(&mut self, strays: Vec<PathBuf>, sources: &[PathBuf]) -> Vec<PathBuf> {
        let tested_folders: HashSet<&Path> = sources.iter().filter_map(|source| source.parent()).collect();
        let mut orphans = Vec::new();
        for stray in strays {
            if self.claims.is_input(&stray) {
                continue;
            }
            if stored::is_from_program(&stray) {
                self.untested.push(Untested::new(&stray, Omission::FromProgram));
                continue;
            }
            let source = layout::source_of(&stray);
            let is_orphan = if Input::is_scene(&source) {
                source.parent().is_some_and(|folder| tested_folders.contains(folder)) || stored::may_be_golden(&stray)
            } else {
                let has_a_sheets_name = !source.exists() && Sheet::recognizes(&source).unwrap_or(true);
                has_a_sheets_name || stored::has_record(&stray)
            };
            if is_orphan {
                orphans.push(stray);
            } else {
                self.untested.push(Untested::new(&stray, Omission::NotAGolden));
            }
        }
        orphans
    }

    /// `seen` has the sources that are tested or counted already.
    fn note_untested(&mut self, inventory: &Inventory, seen: &mut HashSet<PathBuf>) {
        for source in &inventory.sources {
            let reason = match source.role {
                SourceRole::Standalone | SourceRole::SceneArt => Omission::NoGoldens,
                SourceRole::Ignored => Omission::Ignored,
                SourceRole::EarlierOutput => Omission::EarlierOutput,
                SourceRole::AtlasPage | SourceRole::Frame => continue,
            };
            if seen.insert(resolve_folders(&source.path)) {
                self.untested.push(Untested::new(&source.path, reason));
            }
        }
        self.untested.extend(inventory.unsearched.iter().map(|folder| Untested::new(folder, Omission::NotSearched)));
    }
}

fn find_renames(orphans: &[PathBuf], inventories: &[Inventory], tested: &[PathBuf], options: &SheetOptions) -> Renames {
    if orphans.is_empty() {
        return Renames::default();
    }
    let tested: HashSet<&PathBuf> = tested.iter().collect();
    let mut candidates = Vec::new();
    for inventory in inventories {
        for source in inventory.sources.iter().filter(|source| !source.has_goldens) {
            // A render of the lost source may look just like it.
            let is_ignored = source.role == SourceRole::Ignored || signature::is_ours(&source.path);
            candidates.push(Candidate { path: &source.path, is_ignored, is_tested: tested.contains(&source.path) });
        }
        for path in inventory.strays.iter().filter(|stray| !stored::has_record(stray)) {
            candidates.push(Candidate { path, is_ignored: false, is_tested: tested.contains(path) });
        }
        for path in &inventory.unopened {
            candidates.push(Candidate { path, is_ignored: true, is_tested: tested.contains(path) });
        }
    }
    Renames::find(orphans, &candidates, options)
}

/// What is wrong with a path that was named and is no folder, if that is plain without opening it.
fn why_unusable(path: &Path) -> Option<Error> {
    if import::pattern_stem(path).is_some() {
        return None;
    }
    if import::names_frames(path) {
        let hint = "write it as the `file` of a NAME.sheet.toml, and test that";
        return Some(Diagnostic::new("a glob has no name to keep its goldens under").with_hint(hint).into());
    }
    if path.is_file() {
        return None;
    }
    if path.exists() {
        return Some(Error::new("a pipe or a device has no folder to keep its goldens in"));
    }
    Files::new().open(path).err()
}

/// The error, if a scene's golden is taken.
fn claim_golden(source: &Path, goldens: &mut Claims) -> Option<Error> {
    let golden = layout::golden_of(source);
    if !Input::is_scene(source) || goldens.claim_file(&golden).is_ok() {
        return None;
    }
    let problem = Diagnostic::new(format!("{} is a folder, or the golden of another scene", golden.display()));
    Some(problem.with_hint("rename the scene; letter case does not tell names apart").into())
}

/// Sorted, and each file once however it is spelt.
fn in_order(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort_by(|a, b| path_order(a, b));
    let mut seen = HashSet::new();
    paths.retain(|path| seen.insert(resolve_folders(path)));
    paths
}
