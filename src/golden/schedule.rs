//! Plans what a test does, before anything is compared or written.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{
    Shard, Test,
    inventory::{Inventory, Treatment},
    opening,
    renames::{Candidate, LostGoldens, Renames},
    stored,
};
use crate::{
    base::{Diagnostic, Error, Files},
    compare::{
        outcome::{Outcome, Verdict},
        run::Task,
        untested::{Omission, Untested},
    },
    import::{self, Format},
    output::{Claims, ours::Ours, resolve_folders},
    pipeline::Input,
    project::{Entry, Visibility, goldens, path_order},
    scene::Scene,
    sheet::SheetOptions,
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
        let mut inventories = Vec::new();
        for &path in paths {
            if path.is_dir() {
                inventories.push((path, Inventory::of(path)));
            } else if let Some(error) = why_unusable(path) {
                failures.push(Outcome::new(path, None, None).with_error(error));
            } else {
                sources.push(path.to_path_buf());
            }
        }
        let named = sources.len();
        let mut strays = Vec::new();
        for (_, inventory) in &inventories {
            let treated: Vec<_> = inventory.sources().map(|entry| (entry, inventory.treatment(entry, self))).collect();
            for (entry, treatment) in treated {
                match treatment {
                    Treatment::Tested => sources.push(entry.path.clone()),
                    Treatment::LeftOut(reason) => schedule.untested.push(Untested::new(&entry.path, reason)),
                    Treatment::Needless => {}
                }
            }
            schedule.untested.extend(inventory.untested_folders());
            strays.extend_from_slice(&inventory.strays);
        }

        let strays = in_order(strays);
        if self.update || self.prune || !strays.is_empty() {
            schedule.claims.protect(self.files_read_by(&sources[..named]));
            let entries = inventories.iter().flat_map(|(_, inventory)| inventory.project.entries());
            schedule.claims.protect(entries.flat_map(|entry| entry.reads.clone()));
            schedule.claims.protect(sources.iter().cloned());
        }

        // A renamed source is tested, and its goldens are then no orphans.
        let mut orphans = schedule.orphans_among(strays, &sources);
        let renames = find_renames(&orphans, &inventories, &sources, &self.sheets);
        let followed: HashSet<&PathBuf> = renames.certain.values().flat_map(|lost| &lost.goldens).collect();
        orphans.retain(|orphan| !followed.contains(orphan) && !renames.certain.contains_key(orphan));
        sources.extend(renames.certain.keys().cloned());

        // One file may have been both named and found, in any spelling.
        let sources = in_order(sources);
        let tested: HashSet<PathBuf> = sources.iter().map(|source| resolve_folders(source)).collect();
        let mut seen = tested.clone();
        schedule.untested.retain(|untested| seen.insert(resolve_folders(&untested.path)));
        for (root, inventory) in &inventories {
            let outcome = Outcome::new(root, None, None);
            failures.extend(inventory.project.errors.iter().map(|error| outcome.clone().with_error(error.clone())));
            if !inventory.sources().any(|entry| tested.contains(&resolve_folders(&entry.path))) {
                let cause = "nothing to test: there are no scenes here, and no sheets that have goldens";
                failures.push(outcome.with_verdict(Verdict::Missing, cause));
            }
        }
        if paths.is_empty() {
            failures.push(Outcome::new(Path::new("."), None, None).with_verdict(Verdict::Missing, "nothing to test"));
        }

        schedule.add_tasks(sources, orphans, renames, self.shard);
        schedule.tasks.extend(failures.into_iter().map(|failure| Err(Box::new(failure))));
        schedule
    }

    /// Every file that loading these sources reads or looks for.
    fn files_read_by(&self, sources: &[PathBuf]) -> Vec<PathBuf> {
        let shared = Files::new();
        let read_by = |source: &PathBuf| {
            let files = shared.for_another_load();
            // One that fails is reported when it is tested, and still protects what it named.
            if Input::is_scene(source) {
                let _ = Scene::record_paths(source, &files);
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
                // It is art, and a golden of its own would go inside the folder of goldens.
                self.untested.push(Untested::new(&stray, Omission::NoGoldens));
                continue;
            }
            if stored::is_from_program(&stray) {
                self.untested.push(Untested::new(&stray, Omission::FromProgram));
                continue;
            }
            let source = goldens::source_of(&stray);
            let is_orphan = if Input::is_scene(&source) {
                source.parent().is_some_and(|folder| tested_folders.contains(folder)) || stored::may_be_golden(&stray)
            } else {
                let has_a_sheets_name = !source.exists() && Format::of_name(&source).is_some();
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
}

fn find_renames(
    orphans: &[PathBuf],
    inventories: &[(&Path, Inventory)],
    tested: &[PathBuf],
    options: &SheetOptions,
) -> Renames {
    if orphans.is_empty() {
        return Renames::default();
    }
    let tested: HashSet<&PathBuf> = tested.iter().collect();
    let mut candidates = Vec::new();
    for (_, inventory) in inventories {
        let free: Vec<&Entry> =
            inventory.sources().filter(|entry| entry.is_drawable() && !inventory.has_goldens(entry)).collect();
        for Entry { path, visibility, .. } in free {
            // A render of the lost source may look just like it.
            let is_ignored = *visibility != Visibility::Visible || Ours::Output.is_at(path, &inventory.project.files);
            candidates.push(Candidate { path, is_ignored, is_tested: tested.contains(path) });
        }
        for path in inventory.strays.iter().filter(|stray| !stored::has_record(stray)) {
            candidates.push(Candidate { path, is_ignored: false, is_tested: tested.contains(path) });
        }
    }
    candidates.sort_by(|a, b| path_order(a.path, b.path));
    Renames::find(orphans, &candidates, options)
}

/// What is wrong with a path that was named and is no folder, if that is plain without opening it.
fn why_unusable(path: &Path) -> Option<Error> {
    if import::pattern_stem(path).is_some() {
        return None;
    }
    if import::is_folder_or_glob(path, &Files::new()) {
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
    let golden = goldens::golden_of(source);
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
