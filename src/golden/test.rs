//! Compares scenes and sheets with their goldens.

use std::{
    collections::{HashMap, HashSet},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    str::FromStr,
};

use rayon::prelude::*;

use super::{
    comparison::{Comparison, Progress},
    keeper::GoldenKeeper,
    layout, opening,
    outcome::{Outcome, Verdict, slashed},
    pixels::{Rules, Tolerance},
    renames::LostGoldens,
    run::{Run, Tally},
    schedule::Subject,
    sequence_record::{Ending, KeptOptions, SequenceRecord},
    sides::{Side, Sides},
    source::{FrameOrigin, FrameSource},
    stored,
    untested::{Omission, Untested},
};
use crate::{
    base::{Diagnostic, Error, Files, NonExhaustive, Pixmap, Result, Time, words},
    encode::Timeline,
    output::{Claims, resolve},
    pipeline::{Animation, Input, View},
    scene::Scene,
    sheet::{Sequence, SheetOptions},
};

/// What `spriteanim test` does. The default compares exactly and writes nothing.
#[derive(Clone, Debug, Default)]
pub struct Test {
    /// How far a frame may be from its golden.
    pub tolerance: Tolerance,
    /// Writes the goldens that are missing, damaged or do not match.
    pub update: bool,
    /// Deletes the goldens that have no source.
    pub prune: bool,
    /// Lets `update` and `prune` change files that are read-only or lack our record, though never one that an input
    /// reads. `update` then also writes again a golden that matches but records too little to check everything.
    pub force: bool,
    /// Tests every sheet in a folder, and not only those that have goldens.
    pub recursive: bool,
    /// Tests only this share of the scenes and sheets.
    pub shard: Option<Shard>,
    /// How to open sheets, and which of their sequences to test. Goldens remember how their sheet was opened.
    pub sheets: SheetOptions,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

/// One of several equal shares of a test, written `2/4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Counted from 0.
    index: usize,
    count: usize,
}

impl Shard {
    /// Whether it has the source at this place in the order of all of them.
    pub(super) fn takes(self, place: usize) -> bool {
        place % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse().ok().map(NonZeroUsize::get);
        let (shard, count) = text.split_once('/').unwrap_or_default();
        match (number(shard), number(count)) {
            (Some(shard), Some(count)) if shard <= count => Ok(Self { index: shard - 1, count }),
            _ => Err("expected a shard and how many there are, such as 2/4; the first is 1".into()),
        }
    }
}

impl Test {
    /// Tests scenes, sheets, and the scenes and sheets in and below folders. A bad one does not stop the others.
    pub fn run(&self, paths: &[impl AsRef<Path>]) -> Run {
        self.run_with(paths, &())
    }

    /// The same, telling `progress` how it is getting on.
    pub fn run_with(&self, paths: &[impl AsRef<Path>], progress: &dyn Progress) -> Run {
        let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        let schedule = self.schedule(&paths);
        let tester = Tester { test: self, keeper: GoldenKeeper::new(schedule.claims, self.force), progress };
        let run = Run::of("test", &schedule.tasks, |subject, tally| match subject {
            Subject::Source { path, left_behind } => {
                if let Err(error) = tester.test_source(path, left_behind.as_deref(), tally) {
                    tally.add(Outcome::new(path, None, None).stopped(error), None);
                }
            }
            Subject::Orphan { golden, lookalike } => {
                tally.add(tester.keeper.orphan(golden, lookalike.as_deref(), self.prune), None);
            }
        });
        tester.keeper.finish();
        run.with_untested(schedule.untested)
    }

    /// Tests a program's own frames, each with the time for which it shows, against the golden at this path.
    ///
    /// Of the options, `tolerance`, `update` and `force` apply. Frames of several sizes are centred on one canvas.
    pub fn run_frames(&self, golden: impl AsRef<Path>, frames: impl IntoIterator<Item = (Pixmap, Time)>) -> Run {
        let golden = golden.as_ref();
        let task = match Animation::of_frames(frames, &View::default()) {
            Ok(animation) => Ok(FrameSource::drawn(animation, FrameOrigin::Pictures)),
            Err(error) => Err(Box::new(Outcome::new(golden, None, None).stopped(error))),
        };
        let tester = Tester { test: self, keeper: GoldenKeeper::new(Claims::new(false), self.force), progress: &() };
        Run::of("test", &[task], |actual, tally| {
            let tested = tester.test_golden(Outcome::new(golden, None, Some(golden)), golden, actual, None);
            tally.add(tested.outcome, tested.replay);
        })
    }
}

/// A test under way.
struct Tester<'a> {
    test: &'a Test,
    keeper: GoldenKeeper,
    progress: &'a dyn Progress,
}

/// How the comparison with one golden went.
struct Tested {
    outcome: Outcome,
    /// What a report should show.
    replay: Option<Comparison>,
    /// The golden could not say whether the sequence ends in the same way.
    lacks_play_count: bool,
}

impl From<Outcome> for Tested {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, replay: None, lacks_play_count: false }
    }
}

impl Tester<'_> {
    fn test_source(&self, path: &Path, left_behind: Option<&LostGoldens>, tally: &mut Tally) -> Result<()> {
        if !self.test.sheets.settings.is_empty() {
            return Err(Error::new("a test takes no settings, since a golden records what the files say"));
        }
        let place = match left_behind {
            Some(lost) => self.follow_rename(path, lost, tally)?,
            None => layout::golden_of(path),
        };
        if !Input::is_scene(path) {
            return self.test_sheet(path, &place, tally);
        }
        let actual = FrameSource::of_scene(&Scene::open_with(path, &tally.files)?, &View::default())?;
        let tested = self.test_golden(Outcome::new(path, None, Some(&place)), &place, &actual, None);
        tally.add(tested.outcome, tested.replay);
        Ok(())
    }

    /// Moves the goldens of a renamed source, if this run changes files. It gives the place where they then are.
    fn follow_rename(&self, source: &Path, lost: &LostGoldens, tally: &mut Tally) -> Result<PathBuf> {
        let moves = self.test.update || self.test.prune;
        let place = layout::golden_of(source);
        for golden in &lost.goldens {
            let outcome = Outcome::new(golden, None, None);
            let cause = format!("{} is now {}", slashed(&lost.source), slashed(source));
            if !moves {
                let cause = format!("{cause}; {} moves this golden", words::option("update"));
                tally.add(outcome.because(Verdict::Orphan, cause), None);
                continue;
            }
            let name = golden.file_name().unwrap_or_default();
            let to = if Input::is_scene(source) { place.clone() } else { place.join(name) };
            self.keeper.carry(golden, &to)?;
            tally.add(outcome.because(Verdict::Moved, format!("{cause}, so this is now {}", slashed(&to))), None);
        }
        Ok(if moves { place } else { layout::golden_of(&lost.source) })
    }

    fn test_sheet(&self, path: &Path, folder: &Path, tally: &mut Tally) -> Result<()> {
        if folder.is_file() {
            let problem = Diagnostic::new(format!("its goldens belong in {}, which is a file", folder.display()));
            return Err(problem.with_hint("rename the image, or the scene that has this golden").into());
        }
        let kept = opening::kept_options(folder).unwrap_or_default();
        let asked = kept.under(&self.test.sheets);
        let has_new_options = KeptOptions::of(&asked) != kept;
        let (sheet, options) = opening::open_sheet(path, &asked, Some(folder), &tally.files)?;
        if self.test.update {
            refuse_unrepeatable(path, &options, has_new_options)?;
        }

        // Names are settled among all the sequences, whichever are tested.
        let other_cells = layout::other_cells(&sheet);
        let mut names: Vec<&str> = sheet.sequence_names().collect();
        names.extend(other_cells.as_ref().map(|others| others.name.as_str()));
        let file_names: HashMap<_, _> = names.iter().copied().zip(layout::file_names(names.iter().copied())).collect();
        let golden_of = |name: &str| match file_names.get(name) {
            Some(file_name) => folder.join(file_name),
            None => folder.join(format!("{name}.png")),
        };
        let mut sequences = sheet.choose_each(&options)?;
        if options.chooses_cells() {
            tally.untested.push(Untested::new(path, Omission::PartlyChosen));
        } else {
            sequences.extend(other_cells.clone());
        }

        let test = |sequence: &Sequence| {
            let golden = golden_of(&sequence.name);
            let outcome = Outcome::new(path, Some(&sequence.name), Some(&golden));
            let actual = match FrameSource::of_sequence(&sheet, sequence, &View::default(), true) {
                Ok(actual) => actual,
                Err(error) => return Tested::from(outcome.stopped(error)),
            };
            let record = SequenceRecord { ending: Ending::of(sequence), options: KeptOptions::of(&options) };
            self.test_golden(outcome, &golden, &actual, Some((&record, has_new_options)))
        };
        let mut all_tested: Vec<Tested> = sequences.par_iter().with_max_len(1).map(test).collect();
        if let Some(first) = all_tested.first_mut() {
            first.outcome.notes.extend_from_slice(sheet.notes());
            if options.grid != asked.grid {
                first.outcome.notes.push("its grid is in doubt, so it is tested as one picture".into());
            }
        }
        for (sequence, tested) in sequences.iter().zip(all_tested) {
            if tested.lacks_play_count {
                tally.untested.push(Untested::new(&golden_of(&sequence.name), Omission::NoPlayCount));
            }
            tally.add(tested.outcome, tested.replay);
        }
        // Goldens that are still under a source's old name have all been reported already.
        if !options.chooses_cells() && folder == layout::golden_of(path) {
            self.find_orphans(folder, names.into_iter().map(golden_of), tally)?;
        }
        Ok(())
    }

    /// Reports or prunes the images in a sheet's folder that are not among its `goldens`.
    fn find_orphans(&self, folder: &Path, goldens: impl Iterator<Item = PathBuf>, tally: &mut Tally) -> Result<()> {
        // Where letter case is ignored, a golden may be listed in another case than the one that was asked for.
        let live: HashSet<PathBuf> = goldens.map(|golden| resolve(&golden)).collect();
        for image in layout::images_in(folder)? {
            if !live.contains(&resolve(&image)) {
                tally.add(self.keeper.orphan(&image, None, self.test.prune), None);
            }
        }
        Ok(())
    }

    /// Compares, and updates the golden if that is asked for and needed.
    ///
    /// A sequence comes with its record, and whether that has options which the sheet's goldens do not yet keep.
    fn test_golden(
        &self,
        outcome: Outcome,
        golden: &Path,
        actual: &FrameSource,
        sequence: Option<(&SequenceRecord, bool)>,
    ) -> Tested {
        let mut tested = if golden.symlink_metadata().is_err() {
            let cause = format!("there is no golden at {}; {} writes it", slashed(golden), words::option("update"));
            Tested::from(outcome.because(Verdict::Missing, cause))
        } else {
            self.compare(outcome.clone(), golden, actual).unwrap_or_else(|error| outcome.stopped(error).into())
        };
        if let Some((record, _)) = sequence
            && matches!(tested.outcome.verdict, Verdict::Passed | Verdict::Changed)
        {
            compare_endings(&mut tested, golden, &record.ending);
        }

        let outcome = &tested.outcome;
        let has_new_options = sequence.is_some_and(|(_, has_new_options)| has_new_options);
        let checks_too_little = tested.lacks_play_count || !outcome.notes.is_empty();
        let is_stale = !outcome.verdict.passes() || has_new_options || (self.test.force && checks_too_little);
        if !(self.test.update && is_stale) {
            return tested;
        }
        let mut outcome = tested.outcome;
        if let Err(error) = self.keeper.write(golden, actual, sequence.map(|(record, _)| record)) {
            return outcome.stopped(error).into();
        }
        outcome.notes.clear();
        outcome.error = None;
        let replay = match outcome.verdict {
            Verdict::Missing | Verdict::Error => Comparison::one_sided(actual, Side::Actual).ok(),
            _ => tested.replay,
        };
        let outcome = match outcome.verdict {
            Verdict::Missing => outcome.because(Verdict::Created, format!("wrote {}", slashed(golden))),
            Verdict::Error => outcome.because(Verdict::Updated, "the golden could not be read"),
            Verdict::Passed => outcome.because(Verdict::Updated, "its pictures matched, but its record was incomplete"),
            _ => Outcome { verdict: Verdict::Updated, ..outcome },
        };
        Tested { replay, ..outcome.into() }
    }

    fn compare(&self, mut outcome: Outcome, golden: &Path, actual: &FrameSource) -> Result<Tested> {
        if golden.exists() && !golden.is_file() {
            return Err(Error::new("this golden is not a plain file").in_file(golden));
        }
        let mut expected = FrameSource::of_file(golden, &Files::new()).map_err(|error| unreadable(golden, error))?;
        if !expected.timed {
            let [update, force] = ["update", "force"].map(words::option);
            outcome.notes.push(format!(
                "the golden is a still picture, so the duration is not checked; {update} {force} writes it again"
            ));
            expected.pictures = Timeline::even(actual.pictures.duration(), 1);
            expected.frames = None;
            expected.timed = true;
        }
        let rules = Rules { tolerance: self.test.tolerance, ignore: Vec::new() };
        let mut comparison = Comparison::new(Sides { expected, actual: actual.clone() }, rules)?;
        let mut tested = Tested::from(outcome.judged(&comparison, self.progress)?);
        // A report is written after the golden has been replaced.
        if tested.outcome.mismatch.is_some()
            && (!self.test.update || comparison.sources.expected.keep_in_memory().is_ok())
        {
            tested.replay = Some(comparison);
        }
        Ok(tested)
    }
}

/// Fails a sequence whose play count or `next` is not its golden's, as far as the golden can tell.
fn compare_endings(tested: &mut Tested, golden: &Path, actual: &Ending) {
    let expected = match (stored::sequence_record(golden), stored::play_count(golden)) {
        (Some(record), _) => record.ending,
        (None, Some(plays @ 1..)) => Ending { plays: Some(plays), next: actual.next.clone() },
        // An endless header is also what a golden has that was written without a play count.
        (None, _) => {
            tested.lacks_play_count = true;
            return;
        }
    };
    tested.outcome.add_change(actual.change_from(&expected));
}

/// Refuses to write a golden that a later run without options could not match.
fn refuse_unrepeatable(sheet: &Path, options: &SheetOptions, has_new_options: bool) -> Result<()> {
    let mut keys = Vec::new();
    keys.extend(options.row.map(|row| format!("row = {row}")));
    keys.extend(options.column.map(|column| format!("column = {column}")));
    if !options.frames.is_empty() {
        keys.push(format!("frames = {:?}", options.frames));
    }
    if keys.is_empty() && options.sequence.is_some() && has_new_options {
        let problem = Diagnostic::new("the goldens of one sheet must all be made with the same options");
        return Err(problem.with_hint(format!("leave out {}", words::option("sequence"))).into());
    }
    if keys.is_empty() {
        return Ok(());
    }
    let mut file = format!("file = {:?}\n", sheet.file_name().unwrap_or_default().to_string_lossy());
    let cut =
        [("cell", options.cell), ("grid", options.grid), ("margin", options.margin), ("spacing", options.spacing)];
    for (key, size) in cut {
        file.extend(size.map(|size| format!("{key} = [{}, {}]\n", size.width, size.height)));
    }
    let name = options.sequence.as_deref().unwrap_or("chosen");
    let keys_file = sheet.with_file_name(format!("{}-{name}.sheet.toml", Input::stem(sheet).display()));
    let hint = format!(
        "save this as {}, and test that:\n{file}sequences.{name:?} = {{ {} }}",
        slashed(&keys_file),
        keys.join(", ")
    );
    Err(Diagnostic::new("a golden cannot keep a choice of cells").with_hint(hint).into())
}

/// Explains the commonest reason that a golden is no image in CI.
fn unreadable(golden: &Path, error: Error) -> Error {
    if !stored::is_lfs_pointer(golden) {
        return error;
    }
    let problem = Diagnostic::new("this golden is a Git LFS pointer, not the image");
    problem.with_hint("run `git lfs pull`, or check out with `lfs: true`").in_file(golden).into()
}
