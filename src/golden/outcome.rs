//! The results of a run.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::{Path, PathBuf},
    sync::Mutex,
};

use rayon::prelude::*;

use super::{
    causes,
    pair::{Mismatch, Pair},
};
use crate::base::{Error, Files, Result, lock, unlock, words};

/// How many failures keep their art loaded, for the report to show.
const MOST_REPLAYS: usize = 40;

/// How one comparison went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verdict {
    /// An input could not be read, or a golden could not be written.
    Error,
    /// The two sides differ.
    Changed,
    /// There is no golden, no other side, or nothing to test.
    Missing,
    /// A golden has no source.
    Orphan,
    /// A missing golden was written.
    Created,
    /// A golden that differed was written again.
    Updated,
    /// An orphan was deleted.
    Pruned,
    /// The two sides match.
    Passed,
}

impl Verdict {
    /// Whether a run with it can still succeed.
    pub fn passes(self) -> bool {
        self >= Self::Created
    }
}

/// Writes its name in lower case.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// One comparison: of a scene, of one sequence of a sheet, or of a golden with nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What to call it: its path, and for a sheet the sequence.
    pub name: String,
    /// The input under test, or the orphan.
    pub path: PathBuf,
    /// The golden, or the first side of a diff.
    pub expected: Option<PathBuf>,
    /// How it went.
    pub verdict: Verdict,
    /// What changed or is missing, in words. Empty if only the pixels can tell.
    pub causes: Vec<String>,
    /// Where the two sides differ.
    pub mismatch: Option<Mismatch>,
    /// What stopped it, for [`Verdict::Error`].
    pub error: Option<Error>,
    /// What was decided on the user's behalf, or could not be checked.
    pub notes: Vec<String>,
}

impl Outcome {
    /// One that has passed so far. `part` is a sequence, or the like.
    pub(super) fn new(path: &Path, part: Option<&str>, expected: Option<&Path>) -> Self {
        Self {
            name: part.map_or(slashed(path), |part| format!("{}: {part}", slashed(path))),
            path: path.into(),
            expected: expected.map(Into::into),
            verdict: Verdict::Passed,
            causes: Vec::new(),
            mismatch: None,
            error: None,
            notes: Vec::new(),
        }
    }

    pub(super) fn because(self, verdict: Verdict, cause: impl Into<String>) -> Self {
        Self { verdict, causes: vec![cause.into()], ..self }
    }

    pub(super) fn stopped(self, error: Error) -> Self {
        Self { verdict: Verdict::Error, error: Some(error.in_file(&self.path)), ..self }
    }

    /// The outcome of comparing a pair.
    pub(super) fn judged(self, pair: &Pair, progress: &dyn Progress) -> Result<Self> {
        let Some(mismatch) = pair.compare(progress)? else { return Ok(self) };
        Ok(Self {
            verdict: Verdict::Changed,
            causes: causes::explain(pair, &mismatch)?,
            mismatch: Some(mismatch),
            ..self
        })
    }

    /// The causes and then the mismatch, or the error's messages.
    pub fn lines(&self) -> Vec<String> {
        let errors = self.error.iter().flat_map(Error::diagnostics).map(|problem| problem.message().into());
        self.causes.iter().cloned().chain(self.mismatch.iter().map(Mismatch::to_string)).chain(errors).collect()
    }
}

/// A path as reports give it on every system.
pub(super) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Hears how a run is getting on, from any thread. `()` hears nothing.
pub trait Progress: Sync {
    /// So many more frames are to be compared.
    fn expect(&self, _frames: usize) {}

    /// So many more have been.
    fn advance(&self, _frames: usize) {}
}

impl Progress for () {}

/// All that a test or a diff found. `Display` counts the verdicts.
pub struct Run {
    pub(super) command: &'static str,
    outcomes: Vec<Outcome>,
    /// The sides of the first few that changed, by their place among the outcomes.
    pub(super) replays: BTreeMap<usize, Pair>,
    paths: BTreeSet<PathBuf>,
}

/// Takes the outcomes of one input, in order.
pub(super) struct Tally<'a> {
    pub files: Files,
    input: usize,
    outcomes: Vec<Outcome>,
    replays: &'a Mutex<BTreeMap<(usize, usize), Pair>>,
}

impl Tally<'_> {
    pub fn add(&mut self, outcome: Outcome, pair: Option<Pair>) {
        if let Some(pair) = pair.filter(|_| outcome.verdict == Verdict::Changed) {
            let mut replays = lock(self.replays);
            replays.insert((self.input, self.outcomes.len()), pair);
            if replays.len() > MOST_REPLAYS {
                replays.pop_last();
            }
        }
        self.outcomes.push(outcome);
    }
}

impl Run {
    /// Works on the inputs in parallel. The result does not depend on which finishes first.
    pub(super) fn of<T: Sync>(command: &'static str, inputs: &[T], work: impl Fn(&T, &mut Tally) + Sync) -> Self {
        let replays = Mutex::default();
        let tally = |(input, each)| {
            let mut tally = Tally { files: Files::new(), input, outcomes: Vec::new(), replays: &replays };
            work(each, &mut tally);
            (tally.outcomes, tally.files.paths())
        };
        let tallies: Vec<_> = inputs.par_iter().enumerate().with_max_len(1).map(tally).collect();
        let mut run = Self { command, outcomes: Vec::new(), replays: BTreeMap::new(), paths: BTreeSet::new() };
        let mut firsts = Vec::new();
        for (outcomes, paths) in tallies {
            firsts.push(run.outcomes.len());
            run.paths.extend(paths);
            run.paths
                .extend(outcomes.iter().flat_map(|outcome| outcome.expected.iter().chain([&outcome.path]).cloned()));
            run.outcomes.extend(outcomes);
        }
        run.replays = unlock(replays).into_iter().map(|((input, part), pair)| (firsts[input] + part, pair)).collect();
        run
    }

    /// Every comparison, in the order of the inputs.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// Whether every verdict passes.
    pub fn passed(&self) -> bool {
        self.outcomes.iter().all(|outcome| outcome.verdict.passes())
    }

    /// The inputs and goldens, none of which a report may replace.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.paths.iter().cloned()
    }

    /// How many there are of each verdict that occurs, the worst first.
    pub(super) fn counts(&self) -> BTreeMap<Verdict, usize> {
        let mut counts = BTreeMap::new();
        self.outcomes.iter().for_each(|outcome| *counts.entry(outcome.verdict).or_default() += 1);
        counts
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self.counts().into_iter().map(|(verdict, count)| match verdict {
            Verdict::Error | Verdict::Orphan => words::count(count, &verdict.to_string()),
            _ => format!("{count} {verdict}"),
        });
        if self.outcomes.is_empty() {
            f.write_str("nothing in this shard")
        } else {
            f.write_str(&words::list(counts, usize::MAX))
        }
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Run({self})")
    }
}
