//! The outcome for one file of a project, whatever each of two versions has at its path.

use std::{collections::BTreeSet, ffi::OsStr, path::PathBuf};

use super::{
    Compared, Diff, Hints,
    inputs::InputFile,
    projects::{Pair, Versions, newest},
};
use crate::{
    base::{Files, Result, Side, Sides, words},
    compare::{
        comparison::{Comparison, Progress},
        outcome::{Outcome, Verdict},
        run::OutcomeCollector,
    },
    import::{Format, Kind},
    project::{Entry, SkipReason, Visibility, slashed},
};

/// How many sequences or frames a cause names.
const MOST_NAMES: usize = 12;

/// Whether it is compared by what it draws. A fault in a file that is out of the way is not worth an error.
fn is_drawn(entry: &Entry) -> bool {
    entry.is_drawable() && (!entry.is_faulty || entry.visibility == Visibility::Visible)
}

impl Diff {
    pub(super) fn diff_pair(
        &self,
        versions: &Versions,
        pair: &Pair,
        collector: &mut OutcomeCollector,
        progress: &dyn Progress,
    ) {
        let files: Sides<Files> = versions.projects.as_ref().map(|project| project.files.for_another_load());
        let inputs = Sides::from_fn(|side| {
            pair[side].filter(|entry| is_drawn(entry)).map(|entry| InputFile { path: &entry.path, files: &files[side] })
        });
        let label = pair.expected.map(|old| match &versions.old_revision {
            Some(revision) => PathBuf::from(format!("{revision}:{}", slashed(&old.path))),
            None => old.path.clone(),
        });
        let outcome = Outcome::new(&newest(pair).path, None, label.as_deref());

        let mut compared = match (inputs.both(), inputs.newest()) {
            (Some(inputs), _) => self.drawn_on_both_sides(versions, pair, inputs, &outcome, collector, progress),
            (None, Some((side, input))) => vec![self.drawn_on_one_side(versions, pair, side, input, outcome.clone())],
            (None, None) => Vec::from_iter(undrawn(versions, pair, outcome.clone()).map(|outcome| (outcome, None))),
        };
        if let Some(old_path) = versions.moved_from(pair) {
            let cause = format!("it was {}", slashed(old_path));
            match compared.iter_mut().find(|(outcome, _)| !outcome.verdict.passes()) {
                Some((failure, _)) => {
                    failure.causes.insert(0, cause.clone());
                    failure.edits.insert(0, cause);
                }
                None => compared = vec![(outcome.with_verdict(Verdict::Moved, cause), None)],
            }
        }
        for (outcome, replay) in compared {
            collector.add(outcome, replay);
        }
        for path in files.expected.paths().into_iter().chain(files.actual.paths()) {
            collector.files.record(&path);
        }
    }

    fn drawn_on_both_sides(
        &self,
        versions: &Versions,
        pair: &Pair,
        inputs: Sides<InputFile>,
        outcome: &Outcome,
        collector: &mut OutcomeCollector,
        progress: &dyn Progress,
    ) -> Vec<Compared> {
        let metas = inputs.map(|input| input.path.with_added_extension("meta"));
        let is_resliced = || !versions.gists(metas.as_ref().map(PathBuf::as_path), Some(Format::UnityMeta)).are_equal();
        let is_image = newest(pair).format == Some(Format::Image);
        let may_be_recut = is_image && (versions.moved_from(pair).is_some() || is_resliced());
        let hints = Hints { is_in_project: true, may_be_recut };
        let mut compared = match self.diff(inputs, outcome.clone(), hints, &mut collector.untested, progress) {
            Ok(compared) => compared,
            Err(error) => {
                vec![self.mended(versions, inputs, outcome).unwrap_or((outcome.clone().with_error(error), None))]
            }
        };
        if let [(only, _)] = &mut compared[..]
            && only.verdict == Verdict::Changed
            && let Some(frames) = pair.both().filter(|entries| entries.actual.format == Some(Format::Frames))
        {
            only.add_changes(changed_frames(frames));
        }
        compared
    }

    /// The outcome, if only the older revision of an input cannot be read. Mending a file is a change like any other.
    fn mended(&self, versions: &Versions, inputs: Sides<InputFile>, outcome: &Outcome) -> Option<Compared> {
        let revision = versions.old_revision.as_ref()?;
        let fault = self.open_alone(inputs.expected).err()?;
        let (source, _) = self.open_alone(inputs.actual).ok()?;
        let cause = format!("in {revision} it cannot be read: {}", fault.diagnostics()[0].message());
        Some((outcome.clone().with_verdict(Verdict::Changed, cause), Comparison::one_sided(&source, Side::Actual).ok()))
    }

    /// The outcome for an input that the other side lacks, or cannot draw. It shows all that the input holds.
    fn drawn_on_one_side(
        &self,
        versions: &Versions,
        pair: &Pair,
        side: Side,
        input: InputFile,
        outcome: Outcome,
    ) -> Compared {
        let opened: Result<_> =
            self.open_alone(input).and_then(|(source, names)| Ok((Comparison::one_sided(&source, side)?, names)));
        let (replay, names) = match opened {
            Ok((replay, names)) => (Some(replay), names),
            Err(error) if side == Side::Actual => return (outcome.with_error(error), None),
            Err(_) => (None, Vec::new()),
        };
        let list = words::list(&names, MOST_NAMES);
        let Some(other) = pair[side.other()] else {
            let mut outcome = one_sided(versions, side, outcome);
            if names.len() > 1 {
                outcome.causes.push(format!("its sequences are {list}"));
                outcome.edits.clone_from(&outcome.causes);
            }
            return (outcome, replay);
        };
        let subject = match names.len() {
            0 => "its animation is".into(),
            1 => format!("sequence {list} is"),
            _ => format!("sequences {list} are"),
        };
        let mut outcome = outcome
            .with_verdict(Verdict::Changed, format!("{subject} {}", if side == Side::Actual { "new" } else { "gone" }));
        if let (Side::Expected, Some(SkipReason::Unread(format))) = (side, other.skip) {
            outcome
                .add_changes([format!("it cannot be compared, since it is now a {}: {}", format.name, format.advice)]);
        }
        (outcome, replay)
    }
}

/// The files that a run of frames has gained and lost.
fn changed_frames(runs: Sides<&Entry>) -> Vec<String> {
    let names: Sides<BTreeSet<&OsStr>> =
        runs.map(|run| run.reads.iter().filter_map(|frame| frame.file_name()).collect());
    let mut causes = Vec::new();
    for (side, verb) in [(Side::Actual, "added"), (Side::Expected, "removed")] {
        let list = words::list(names[side].difference(&names[side.other()]).map(|name| name.display()), MOST_NAMES);
        causes.extend((!list.is_empty()).then(|| format!("{verb}: {list}")));
    }
    causes
}

/// The outcome for a file that neither side can draw; `None` if it has not changed.
fn undrawn(versions: &Versions, pair: &Pair, outcome: Outcome) -> Option<Outcome> {
    let have_same_gist = |entries: Sides<&Entry>| {
        let gists = versions.gists(entries.map(|entry| &*entry.path), entries.actual.format);
        // Only a map shows which images a tileset has.
        entries.actual.format != Some(Format::TiledTileset) && gists.both().is_some_and(|gists| gists.are_equal())
    };
    let mut outcome = match pair.both() {
        Some(entries) if versions.have_same_contents(entries) || have_same_gist(entries) => return None,
        Some(_) => outcome,
        None => one_sided(versions, pair.newest()?.0, outcome),
    };
    let reason = |entry: Option<&Entry>| match (entry?.skip, entry?.format) {
        (Some(SkipReason::Unread(format)), _) => Some(format!("it is a {}: {}", format.name, format.advice)),
        (Some(SkipReason::Part), Some(format)) if format.kind() == Kind::Part => {
            Some(format!("no input shows this change to a {}", format.name()))
        }
        (Some(SkipReason::Part), _) => Some("no input shows this change".into()),
        _ => None,
    };
    let reason = reason(pair.actual).or_else(|| reason(pair.expected)).unwrap_or("it cannot be read".into());
    let verdict = if outcome.verdict.passes() { Verdict::Changed } else { outcome.verdict };
    outcome.add_changes([format!("it cannot be compared, since {reason}")]);
    Some(Outcome { verdict, ..outcome })
}

/// The verdict on a file that only one side has.
fn one_sided(versions: &Versions, side: Side, outcome: Outcome) -> Outcome {
    match (&versions.old_revision, side) {
        (Some(revision), Side::Actual) => outcome.with_verdict(Verdict::Added, format!("it is not in {revision}")),
        (Some(revision), Side::Expected) => outcome.with_verdict(Verdict::Removed, format!("it is only in {revision}")),
        (None, _) => {
            let cause = format!("{} has no such input", slashed(versions.roots[side.other()]));
            Outcome { expected: None, ..outcome }.with_verdict(Verdict::Missing, cause)
        }
    }
}
