//! Does many comparisons in parallel, and gathers their results in order.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::PathBuf,
    sync::Mutex,
};

use rayon::prelude::*;

use super::{
    comparison::Comparison,
    outcome::{Outcome, Verdict},
    untested::Untested,
};
use crate::base::{Diagnostic, Error, ErrorKind, Files, lock, unlock, words};

/// How many comparisons keep their art loaded, for the report to show.
const MOST_REPLAYS: usize = 40;
/// A cause that so many outcomes share is said once.
const LEAST_SHARERS: usize = 3;

/// An input to work on, or the failure that the search for it ended in.
pub(crate) type Task<T> = Result<T, Box<Outcome>>;

/// All that a test or a diff found. `Display` counts the verdicts, and what was left untested.
pub struct Run {
    /// `test` or `diff`.
    pub(crate) command: &'static str,
    outcomes: Vec<Outcome>,
    untested: Vec<Untested>,
    /// The first few comparisons that have something to show, by their index among the outcomes.
    pub(crate) replays: BTreeMap<usize, Comparison>,
    /// Every file that it read or looked for.
    paths: BTreeSet<PathBuf>,
}

/// The lowest are kept: the worst verdicts, and among those the first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ReplayRank {
    verdict: Verdict,
    input: usize,
    /// The outcome's index among those of its input.
    part: usize,
}

/// Takes the outcomes of one input, in order.
pub(crate) struct OutcomeCollector<'a> {
    /// What the input is loaded through.
    pub files: Files,
    pub untested: Vec<Untested>,
    /// The input's index among the tasks.
    input: usize,
    outcomes: Vec<Outcome>,
    replays: &'a Mutex<BTreeMap<ReplayRank, Comparison>>,
}

impl OutcomeCollector<'_> {
    /// Adds an outcome, and the comparison that a report should show for it.
    pub fn add(&mut self, outcome: Outcome, replay: Option<Comparison>) {
        if let Some(replay) = replay {
            let mut replays = lock(self.replays);
            let rank = ReplayRank { verdict: outcome.verdict, input: self.input, part: self.outcomes.len() };
            replays.insert(rank, replay);
            if replays.len() > MOST_REPLAYS {
                replays.pop_last();
            }
        }
        self.outcomes.push(outcome);
    }
}

impl Run {
    /// Works on the inputs in parallel. The result does not depend on which finishes first.
    pub(crate) fn of<T: Sync>(
        command: &'static str,
        tasks: &[Task<T>],
        work: impl Fn(&T, &mut OutcomeCollector) + Sync,
    ) -> Self {
        let ranked_replays = Mutex::default();
        let files = Files::new();
        let do_task = |(input, task): (usize, &Task<T>)| {
            let files = files.for_another_load();
            let mut collector =
                OutcomeCollector { files, untested: Vec::new(), input, outcomes: Vec::new(), replays: &ranked_replays };
            match task {
                Ok(input) => work(input, &mut collector),
                Err(failure) => collector.add((**failure).clone(), None),
            }
            collector
        };
        let collectors: Vec<OutcomeCollector> = tasks.par_iter().enumerate().with_max_len(1).map(do_task).collect();

        let mut outcomes = Vec::new();
        let mut untested = Vec::new();
        let mut paths = BTreeSet::new();
        // Where each input's outcomes begin among all of them.
        let mut first_outcomes = Vec::new();
        for collector in collectors {
            first_outcomes.push(outcomes.len());
            paths.extend(collector.files.paths());
            outcomes.extend(collector.outcomes);
            untested.extend(collector.untested);
        }
        for outcome in &outcomes {
            paths.insert(outcome.path.clone());
            paths.extend(outcome.expected.clone());
        }
        let mut replays = BTreeMap::new();
        for (rank, replay) in unlock(ranked_replays) {
            replays.insert(first_outcomes[rank.input] + rank.part, replay);
        }
        Self { command, outcomes, untested, replays, paths }
    }

    /// Adds the outcomes of a later round of work.
    pub(crate) fn followed_by(mut self, later: Self) -> Self {
        let replays = later.replays.into_iter().take(MOST_REPLAYS.saturating_sub(self.replays.len()));
        self.replays.extend(replays.map(|(index, replay)| (self.outcomes.len() + index, replay)));
        self.outcomes.extend(later.outcomes);
        self.paths.extend(later.paths);
        self.with_untested(later.untested)
    }

    /// Adds what the search for the inputs left out.
    pub(crate) fn with_untested(mut self, untested: Vec<Untested>) -> Self {
        self.untested.extend(untested);
        self.untested.sort_by(|a, b| a.reason.cmp(&b.reason).then_with(|| a.path.cmp(&b.path)));
        self.untested.dedup();
        self
    }

    /// What it saw and did not compare, in order of reason. None of this fails the run.
    pub fn untested(&self) -> &[Untested] {
        &self.untested
    }

    /// Every comparison, in the order of the inputs.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The indices of the outcomes that did not simply pass, in order. Those that share their causes with many others
    /// are together, with those causes, so that an edit which many inputs show is told once.
    pub fn grouped_by_cause(&self) -> Vec<(Vec<usize>, Option<&[String]>)> {
        let outcomes = &self.outcomes;
        let key = |index: usize| (outcomes[index].verdict, &outcomes[index].edits);
        let notable = || (0..outcomes.len()).filter(|&index| outcomes[index].verdict != Verdict::Passed);
        let mut sharers: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for index in notable().filter(|&index| !outcomes[index].edits.is_empty() && outcomes[index].error.is_none()) {
            sharers.entry(key(index)).or_default().push(index);
        }
        sharers.retain(|_, group| group.len() >= LEAST_SHARERS);

        let mut groups = Vec::new();
        for index in notable() {
            let first = &outcomes[index];
            match sharers.get(&key(index)).filter(|_| first.error.is_none()) {
                None => groups.push((vec![index], None)),
                Some(group) if group[0] == index => {
                    let are_in_one_place = group.iter().all(|&other| outcomes[other].causes == first.causes);
                    groups
                        .push((group.clone(), Some(&if are_in_one_place { &first.causes } else { &first.edits }[..])));
                }
                Some(_) => {}
            }
        }
        groups
    }

    /// Whether every verdict passes.
    pub fn passed(&self) -> bool {
        self.outcomes.iter().all(|outcome| outcome.verdict.passes())
    }

    /// Succeeds if it [`passed`](Self::passed). Otherwise the error says what changed, with the kind
    /// [`ErrorKind::Mismatch`], or what could not be read.
    pub fn to_result(&self) -> crate::Result<()> {
        let mut problems = Vec::new();
        for outcome in self.outcomes.iter().filter(|outcome| !outcome.verdict.passes()) {
            match &outcome.error {
                Some(error) => problems.extend_from_slice(error.diagnostics()),
                None => {
                    let problem = Diagnostic::new(format!("{}: {}", outcome.name, outcome.lines().join("; ")));
                    problems.push(problem.with_kind(ErrorKind::Mismatch));
                }
            }
        }
        Error::unless_empty(problems)
    }

    /// The inputs and goldens, none of which a report may replace.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.paths.iter().cloned()
    }

    /// How many there are of each verdict that occurs, the worst first.
    pub(crate) fn counts(&self) -> BTreeMap<Verdict, usize> {
        let mut counts = BTreeMap::new();
        for outcome in &self.outcomes {
            *counts.entry(outcome.verdict).or_default() += 1;
        }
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
            f.write_str(if self.command == "test" { "nothing in this shard" } else { "no scene or sheet changed" })?;
        } else {
            f.write_str(&words::list(counts, usize::MAX))?;
        }
        for alike in self.untested.chunk_by(|a, b| a.reason == b.reason) {
            write!(f, "; {}", alike[0].reason.counted(alike.len()))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Run({self})")
    }
}
