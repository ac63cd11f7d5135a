//! Compares the scenes and sheets of a Git revision with those of the working tree, or of another revision.

mod changes;
mod moves;

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use self::changes::{ChangedFiles, InputPaths, newest};
use super::{Diff, inputs::InputFile};
use crate::{
    base::{Diagnostic, Error, Files, Result, Side, Sides},
    compare::{
        comparison::{Comparison, Progress},
        outcome::{Outcome, Verdict, slashed},
        run::{OutcomeCollector, Run, Task},
        untested::{Omission, Untested},
    },
    output::resolve,
    project::git::{
        command::{Repository, TreeEntry},
        revision::GitRevision,
    },
};

/// Two states of a checkout, and where they differ.
struct RevisionPair {
    repository: Repository,
    /// Without links.
    current_folder: PathBuf,
    /// What the user calls the older one.
    old_name: String,
    files: Sides<Files>,
    /// Whether each side has a file, for the absolute path of each that differs and may affect art.
    changed: BTreeMap<PathBuf, Sides<bool>>,
    /// The submodules that differ.
    submodules: Vec<PathBuf>,
    /// What the newer one has that the working tree may lack.
    only_in_revision: Vec<PathBuf>,
}

impl Diff {
    /// Compares what changed in the Git checkout that holds the current folder, at or below `paths` if there are any.
    ///
    /// `revisions` is `REV`, for that revision and the working tree; `A..B`; or `A...B`, for what B has changed since
    /// it left A. It runs `git`, and fails if that does.
    pub fn run_git(&self, revisions: &str, paths: &[impl AsRef<Path>], progress: &dyn Progress) -> Result<Run> {
        let pair = RevisionPair::open(revisions)?;
        let scope = pair.scope(paths)?;
        let mut inputs = pair.affected_inputs(&scope)?;
        let goldens = changes::take_goldens_of_inputs(&mut inputs);
        moves::pair_moves(&mut inputs, pair.files.as_ref(), &self.sheets);
        let tasks: Vec<Task<InputPaths>> = inputs.into_iter().map(Ok).collect();
        let run = Run::of("diff", &tasks, |paths, collector| self.diff_revisions(&pair, paths, collector, progress));
        let mut untested: Vec<_> = goldens.iter().map(|path| Untested::new(path, Omission::GoldenOfChange)).collect();
        for submodule in pair.submodules.iter().filter(|path| is_within(path, &scope)) {
            untested.push(Untested::new(&pair.relative(submodule), Omission::NotSearched));
        }
        Ok(run.with_untested(untested))
    }

    fn diff_revisions(
        &self,
        pair: &RevisionPair,
        paths: &InputPaths,
        collector: &mut OutcomeCollector,
        progress: &dyn Progress,
    ) {
        let files = pair.files.as_ref().map(Files::for_another_load);
        let inputs = Sides::from_fn(|side| Some(InputFile { path: paths[side].as_deref()?, files: &files[side] }));
        let label = paths.expected.as_ref().map(|path| PathBuf::from(format!("{}:{}", pair.old_name, slashed(path))));
        let outcome = Outcome::new(newest(paths), None, label.as_deref());
        match inputs.both() {
            Some(inputs) => self.diff_versions(inputs, outcome, &pair.old_name, collector, progress),
            None => self.add_lone_input(inputs, outcome, &pair.old_name, collector),
        }
        for path in files.actual.paths() {
            collector.files.record(&path);
        }
    }

    /// Compares an input that both revisions have.
    fn diff_versions(
        &self,
        inputs: Sides<InputFile>,
        outcome: Outcome,
        old_name: &str,
        collector: &mut OutcomeCollector,
        progress: &dyn Progress,
    ) {
        if let Err(error) = self.diff(inputs, outcome.clone(), false, collector, progress) {
            // Mending a file is a change like any other.
            match (self.open_alone(inputs.expected), self.open_alone(inputs.actual)) {
                (Err(old), Ok(source)) => {
                    let cause = format!("in {old_name} it cannot be read: {}", old.diagnostics()[0].message());
                    let replay = Comparison::one_sided(&source, Side::Actual).ok();
                    collector.add(outcome.clone().with_verdict(Verdict::Changed, cause), replay);
                }
                _ => collector.add(outcome.clone().with_error(error), None),
            }
        }
        if inputs.expected.path != inputs.actual.path {
            let cause = format!("it was {}", slashed(inputs.expected.path));
            match collector.outcomes_mut().iter_mut().find(|outcome| !outcome.verdict.passes()) {
                Some(failure) => failure.causes.insert(0, cause),
                None => collector.replace_outcomes(outcome.with_verdict(Verdict::Moved, cause)),
            }
        }
    }

    /// Reports an input that only one revision has.
    fn add_lone_input(
        &self,
        inputs: Sides<Option<InputFile>>,
        outcome: Outcome,
        old_name: &str,
        collector: &mut OutcomeCollector,
    ) {
        let Some((side, input)) = inputs.newest() else { return };
        let replay = self.open_alone(input).and_then(|source| Comparison::one_sided(&source, side));
        let outcome = match (side, &replay) {
            (Side::Actual, Err(error)) => outcome.with_error(error.clone()),
            (Side::Actual, Ok(_)) => outcome.with_verdict(Verdict::Added, format!("it is not in {old_name}")),
            (Side::Expected, _) => outcome.with_verdict(Verdict::Removed, format!("it is only in {old_name}")),
        };
        collector.add(outcome, replay.ok());
    }
}

impl RevisionPair {
    fn open(revisions: &str) -> Result<Self> {
        let repository = Repository::find()?;
        let current_folder = resolve(Path::new("."));
        let RevisionRange { old_name, old_id, new_id } = RevisionRange::parse(revisions, &repository)?;
        let mut old_files = repository.differences_from_disk(&old_id)?;
        let mut new_files = None;
        let mut entries = Vec::new();
        if let Some(new_id) = new_id {
            entries = repository.differences(Sides { expected: &old_id, actual: &new_id })?;
            // The working tree may have left these out, or have only LFS pointers for them.
            let new_files = new_files.insert(repository.differences_from_disk(&new_id)?);
            for (path, entries) in &entries {
                old_files.insert(path.clone(), entries.expected.clone());
                new_files.insert(path.clone(), entries.actual.clone());
            }
        } else {
            for (path, entry) in &old_files {
                // A file on the disk has no id, and needs none.
                let is_on_disk = path.symlink_metadata().is_ok();
                let actual = if is_on_disk { TreeEntry::File(String::new()) } else { TreeEntry::Absent };
                entries.push((path.clone(), Sides { expected: entry.clone(), actual }));
            }
        }

        let mut changed = BTreeMap::new();
        let mut submodules = Vec::new();
        for (path, entries) in entries {
            if entries.any(|entry| *entry == TreeEntry::Submodule) {
                submodules.push(path);
            } else if changes::may_affect_art(&path) {
                changed.insert(path, entries.map(|entry| entry != TreeEntry::Absent));
            }
        }
        let only_in_revision = new_files.iter().flat_map(BTreeMap::keys).cloned().collect();
        let files_of =
            |entries| Files::from_source(GitRevision::new(repository.clone(), current_folder.clone(), entries));
        let files = Sides { expected: files_of(old_files), actual: new_files.map_or_else(Files::new, files_of) };
        Ok(Self { repository, current_folder, old_name, files, changed, submodules, only_in_revision })
    }

    /// The absolute paths that were named; the whole checkout if none was.
    fn scope(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
        let mut scope = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            if self.files.all(|files| files.kind(path).is_none()) {
                return Err(Diagnostic::new("neither revision has this path").in_file(path).into());
            }
            if !resolve(path).starts_with(&self.repository.root) {
                return Err(Error::new("this is outside the Git checkout").in_file(path));
            }
            scope.push(resolve(path));
        }
        Ok(if scope.is_empty() { vec![self.repository.root.clone()] } else { scope })
    }

    /// The inputs in `scope` that changed, or that read a file which did, by their relative paths.
    fn affected_inputs(&self, scope: &[PathBuf]) -> Result<Vec<InputPaths>> {
        if self.changed.is_empty() {
            return Ok(Vec::new());
        }
        let changed: Vec<PathBuf> =
            self.changed.keys().filter(|path| is_within(path, scope)).map(|path| self.relative(path)).collect();
        let mut others: HashSet<PathBuf> = self.repository.tracked_files()?.into_iter().collect();
        others.extend(self.only_in_revision.iter().cloned());
        others.retain(|path| {
            changes::may_read_others(path) && is_within(path, scope) && !self.changed.contains_key(path)
        });
        let unchanged: Vec<PathBuf> = others.iter().map(|path| self.relative(path)).collect();

        let one_sided = self.changed.iter().filter(|(_, is_there)| !is_there.are_equal());
        let moved_in_or_out: Vec<PathBuf> = one_sided.map(|(path, _)| path.clone()).collect();
        let files = ChangedFiles::new(self.files.as_ref(), self.changed.keys().cloned().collect(), &moved_in_or_out);
        Ok(files.affected_inputs(&changed, &unchanged))
    }

    /// The way from the current folder to an absolute path in the checkout.
    fn relative(&self, path: &Path) -> PathBuf {
        let mut way = PathBuf::new();
        for folder in self.current_folder.ancestors() {
            if let Ok(rest) = path.strip_prefix(folder) {
                return way.join(rest);
            }
            way.push("..");
        }
        path.into()
    }
}

/// The revisions that a user named.
struct RevisionRange {
    /// The older one, as it was typed.
    old_name: String,
    old_id: String,
    /// `None` for the working tree.
    new_id: Option<String>,
}

impl RevisionRange {
    /// Takes `REV`, `A..B` or `A...B`.
    fn parse(text: &str, repository: &Repository) -> Result<Self> {
        fn or_head(name: &str) -> &str {
            if name.is_empty() { "HEAD" } else { name }
        }
        let Some((old, new)) = text.split_once("..") else {
            return Ok(Self { old_name: text.into(), old_id: repository.id_of(text)?, new_id: None });
        };
        let after_third_dot = new.strip_prefix('.');
        let mut old_id = repository.id_of(or_head(old))?;
        let new_id = repository.id_of(or_head(after_third_dot.unwrap_or(new)))?;
        if after_third_dot.is_some() {
            old_id = repository.merge_base(&old_id, &new_id)?;
        }
        Ok(Self { old_name: or_head(old).into(), old_id, new_id: Some(new_id) })
    }
}

/// Whether a path is one of those in `scope`, or below one.
fn is_within(path: &Path, scope: &[PathBuf]) -> bool {
    scope.iter().any(|named| path.starts_with(named))
}
