//! Compares scenes and sheets with their goldens.

use std::{
    collections::{HashMap, HashSet},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    str::FromStr,
};

use rayon::prelude::*;

use super::{layout, opening, renames::LostGoldens, schedule::TestTask, stored, writer::GoldenWriter};
use crate::{
    base::{
        Diagnostic, Error, Files, NonExhaustive, Note, NoteKind, Pixmap, Result, Side, Sides, Time,
        file_names::extension, words,
    },
    compare::{
        comparison::{Comparison, Progress},
        outcome::{Outcome, Verdict},
        pixels::{PixelRules, Tolerance},
        run::{OutcomeCollector, Run},
        sequence_record::{KeptOptions, Playback, SequenceRecord},
        source::{FrameOrigin, FrameSource},
        untested::{Omission, Untested},
    },
    encode::{DigestedFile, FrameHasher, Settings, Timeline},
    import::Format,
    keys::quoted,
    output::{Claims, resolve},
    pipeline::{Animation, Input, View},
    project::{coverage, goldens, slashed},
    scene::Scene,
    sheet::{Sequence, Sheet, SheetOptions, map::Map},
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
    /// Whether it has the source at this index in the order of all of them.
    pub(super) fn takes(self, index: usize) -> bool {
        index % self.count == self.index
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
        let tester = Tester { test: self, writer: GoldenWriter::new(schedule.claims, self.force), progress };
        let run = Run::of("test", &schedule.tasks, |subject, collector| match subject {
            TestTask::Source { path, left_behind } => {
                if let Err(error) = tester.test_source(path, left_behind.as_deref(), collector) {
                    collector.add(Outcome::new(path, None, None).with_error(error), None);
                }
            }
            TestTask::Orphan { golden, lookalike } => {
                collector.add(tester.writer.orphan(golden, lookalike.as_deref(), self.prune), None);
            }
        });
        tester.writer.finish();
        run.with_untested(schedule.untested)
    }

    /// Tests a program's own frames, each with the time for which it shows, against the golden at this path.
    ///
    /// Of the options, `tolerance`, `update` and `force` apply. Frames of several sizes are centred on one canvas.
    pub fn run_frames(&self, golden: impl AsRef<Path>, frames: impl IntoIterator<Item = (Pixmap, Time)>) -> Run {
        let golden = golden.as_ref();
        let task = match Animation::of_frames(frames, &View::default()) {
            Ok(animation) => Ok(FrameSource::drawn(animation, FrameOrigin::Pictures)),
            Err(error) => Err(Box::new(Outcome::new(golden, None, None).with_error(error))),
        };
        let tester = Tester { test: self, writer: GoldenWriter::new(Claims::new(false), self.force), progress: &() };
        Run::of("test", &[task], |actual, collector| {
            let tested = tester.test_golden(Outcome::new(golden, None, Some(golden)), golden, actual, None);
            tested.add_to(collector);
        })
    }
}

/// A test under way.
struct Tester<'a> {
    test: &'a Test,
    writer: GoldenWriter,
    progress: &'a dyn Progress,
}

/// What is tested of a sequence besides its pictures.
struct SequenceUnderTest {
    record: SequenceRecord,
    /// Whether the record has options that the sheet's goldens do not yet keep.
    has_new_options: bool,
    is_from_gif: bool,
}

/// How the comparison with one golden went.
struct Tested {
    outcome: Outcome,
    /// What a report should show.
    replay: Option<Comparison>,
    /// Why the golden could not say whether the sequence plays in the same way, if it could not.
    unchecked: Option<Omission>,
}

impl Tested {
    fn add_to(self, collector: &mut OutcomeCollector) {
        if let Some((golden, reason)) = self.outcome.expected.as_ref().zip(self.unchecked) {
            collector.untested.push(Untested::new(golden, reason));
        }
        collector.add(self.outcome, self.replay);
    }
}

impl From<Outcome> for Tested {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, replay: None, unchecked: None }
    }
}

impl Tester<'_> {
    fn test_source(
        &self,
        path: &Path,
        left_behind: Option<&LostGoldens>,
        collector: &mut OutcomeCollector,
    ) -> Result<()> {
        if !self.test.sheets.settings.is_empty() {
            return Err(Error::new("a test takes no settings, since a golden records what the files say"));
        }
        let place = match left_behind {
            Some(lost) => self.follow_rename(path, lost, collector)?,
            None => goldens::golden_of(path),
        };
        if !Input::is_scene(path) {
            return self.test_sheet(path, &place, collector);
        }
        let actual = FrameSource::of_scene(&Scene::open_with(path, &collector.files)?, &View::default())?;
        let tested = self.test_golden(Outcome::new(path, None, Some(&place)), &place, &actual, None);
        tested.add_to(collector);
        Ok(())
    }

    /// Moves the goldens of a renamed source, if this run changes files. It gives the path where they then are.
    fn follow_rename(&self, source: &Path, lost: &LostGoldens, collector: &mut OutcomeCollector) -> Result<PathBuf> {
        let moves = self.test.update || self.test.prune;
        let new_path = goldens::golden_of(source);
        for golden in &lost.goldens {
            let outcome = Outcome::new(golden, None, None);
            let cause = format!("{} is now {}", slashed(lost.source()), slashed(source));
            if !moves {
                let cause = format!("{cause}; {} moves this golden", words::option("update"));
                collector.add(outcome.with_verdict(Verdict::Orphan, cause), None);
                continue;
            }
            let name = golden.file_name().unwrap_or_default();
            let to = if Input::is_scene(source) { new_path.clone() } else { new_path.join(name) };
            self.writer.move_golden(golden, &to)?;
            collector
                .add(outcome.with_verdict(Verdict::Moved, format!("{cause}, so this is now {}", slashed(&to))), None);
        }
        Ok(if moves { new_path } else { goldens::golden_of(lost.source()) })
    }

    fn test_sheet(&self, path: &Path, folder: &Path, collector: &mut OutcomeCollector) -> Result<()> {
        if folder.is_file() {
            let problem = Diagnostic::new(format!("its goldens belong in {}, which is a file", folder.display()));
            return Err(problem.with_hint("rename the image, or the scene that has this golden").into());
        }
        let kept = opening::kept_options(folder).unwrap_or_default();
        let asked = kept.overridden_by(&self.test.sheets);
        let has_new_options = KeptOptions::of(&asked) != kept;
        let (sheet, options) = opening::open_sheet(path, &asked, Some(folder), &collector.files)?;
        if self.test.update {
            refuse_unrepeatable(path, &options, has_new_options)?;
        }

        // File names are chosen among all the sequences, whichever are tested.
        let other_cells = sheet.other_cells();
        let mut names: Vec<&str> = sheet.sequence_names().collect();
        names.extend(other_cells.as_ref().map(|others| others.name.as_str()));
        let file_names: HashMap<_, _> = names.iter().copied().zip(layout::file_names(names.iter().copied())).collect();
        let golden_of = |name: &str| match file_names.get(name) {
            Some(file_name) => folder.join(file_name),
            None => folder.join(format!("{name}.png")),
        };
        let mut live: Vec<PathBuf> = names.iter().map(|name| golden_of(name)).collect();
        let mut sequences: Vec<_> =
            sheet.choose_each(&options)?.into_iter().map(|sequence| (&sheet, sequence)).collect();
        let whole_image;
        if options.chooses_cells() {
            collector.untested.push(Untested::new(path, Omission::PartlyChosen));
        } else {
            sequences.extend(other_cells.clone().map(|others| (&sheet, others)));
            let name = sheet.unused_name(layout::WHOLE_IMAGE);
            let golden = golden_of(&name);
            whole_image = self.whole_image(path, &sheet, &golden, collector)?;
            sequences
                .extend(whole_image.as_ref().map(|whole| (whole, whole.sequence_of(&name, 0..whole.cells().len()))));
            live.extend(whole_image.as_ref().map(|_| golden));
        }
        // Earlier versions kept the tiles of a map as its other cells.
        let old_tiles = golden_of(Sheet::OTHER_CELLS);
        if sheet.map().is_some() && old_tiles.is_file() && !self.test.prune {
            collector.untested.push(Untested::new(&old_tiles, Omission::Outdated));
            live.push(old_tiles);
        }

        let layers = sheet.map().map(Map::layer_checksums).unwrap_or_default();
        let is_from_gif = collector.files.paths().iter().any(|read| extension(read) == "gif");
        let test = |(sheet, sequence): &(&Sheet, Sequence)| {
            let golden = golden_of(&sequence.name);
            let outcome = Outcome::new(path, Some(&sequence.name), Some(&golden));
            let actual = match FrameSource::of_sequence(sheet, sequence, &View::default(), true) {
                Ok(actual) => actual,
                Err(error) => return Tested::from(outcome.with_error(error)),
            };
            let playback = Playback::of(sheet, sequence);
            let record = SequenceRecord { playback, options: KeptOptions::of(&options), layers: layers.clone() };
            self.test_golden(
                outcome,
                &golden,
                &actual,
                Some(&SequenceUnderTest { record, has_new_options, is_from_gif }),
            )
        };
        let mut all_tested: Vec<Tested> = sequences.par_iter().with_max_len(1).map(test).collect();
        if let Some(first) = all_tested.first_mut() {
            first.outcome.notes.extend_from_slice(sheet.notes());
            if options.grid != asked.grid {
                let note = Note::new(NoteKind::Guessed, "its grid is in doubt, so it is tested as one picture");
                first.outcome.notes.push(note.in_file(path));
            }
        }
        for tested in all_tested {
            tested.add_to(collector);
        }
        // Goldens that are still under a source's old name have all been reported already.
        if !options.chooses_cells() && folder == goldens::golden_of(path) {
            self.find_orphans(folder, &live, collector)?;
        }
        Ok(())
    }

    /// All of an image, if its `sheet` leaves out some art and there is a `golden` for that, or is to be.
    fn whole_image(
        &self,
        path: &Path,
        sheet: &Sheet,
        golden: &Path,
        collector: &mut OutcomeCollector,
    ) -> Result<Option<Sheet>> {
        let has_golden = golden.symlink_metadata().is_ok();
        if !Format::Image.matches(path) || !(has_golden || coverage::leaves_art_out(sheet, path, &collector.files)) {
            return Ok(None);
        }
        if !has_golden && !self.test.update {
            collector.untested.push(Untested::new(path, Omission::PartlyChosen));
            return Ok(None);
        }
        Ok(Some(opening::open_whole(path, &SheetOptions::default(), &collector.files)?.0))
    }

    /// Reports or prunes the images in a sheet's folder that are not among its `goldens`.
    fn find_orphans(&self, folder: &Path, goldens: &[PathBuf], collector: &mut OutcomeCollector) -> Result<()> {
        // Where letter case is ignored, a golden may be listed in another case than the one that was asked for.
        let live: HashSet<PathBuf> = goldens.iter().map(|golden| resolve(golden)).collect();
        for image in layout::images_in(folder)? {
            if !live.contains(&resolve(&image)) {
                collector.add(self.writer.orphan(&image, None, self.test.prune), None);
            }
        }
        Ok(())
    }

    /// Compares, and updates the golden if that is asked for and needed.
    fn test_golden(
        &self,
        outcome: Outcome,
        golden: &Path,
        actual: &FrameSource,
        sequence: Option<&SequenceUnderTest>,
    ) -> Tested {
        let mut tested = if golden.symlink_metadata().is_err() {
            let cause = format!("there is no golden at {}; {} writes it", slashed(golden), words::option("update"));
            Tested::from(outcome.with_verdict(Verdict::Missing, cause))
        } else {
            self.compare(outcome.clone(), golden, actual).unwrap_or_else(|error| outcome.with_error(error).into())
        };
        if let Some(sequence) = sequence
            && matches!(tested.outcome.verdict, Verdict::Passed | Verdict::Changed)
        {
            compare_playback(&mut tested, golden, sequence);
        }

        let outcome = &tested.outcome;
        let has_new_options = sequence.is_some_and(|sequence| sequence.has_new_options);
        let checks_too_little = tested.unchecked.is_some() || !outcome.notes.is_empty();
        let is_stale = !outcome.verdict.passes() || has_new_options || (self.test.force && checks_too_little);
        if self.test.update && is_stale {
            return self.update(tested, golden, actual, sequence.map(|sequence| &sequence.record));
        }
        tested
    }

    /// Writes the golden, and turns the result of the test into that of the update.
    fn update(&self, tested: Tested, golden: &Path, actual: &FrameSource, sequence: Option<&SequenceRecord>) -> Tested {
        let mut outcome = tested.outcome;
        if let Err(error) = self.writer.write(golden, actual, sequence) {
            return outcome.with_error(error).into();
        }
        outcome.notes.clear();
        outcome.error = None;
        let replay = match outcome.verdict {
            Verdict::Missing | Verdict::Error => Comparison::one_sided(actual, Side::Actual).ok(),
            _ => tested.replay,
        };
        let outcome = match outcome.verdict {
            Verdict::Missing => outcome.with_verdict(Verdict::Created, format!("wrote {}", slashed(golden))),
            Verdict::Error => outcome.with_verdict(Verdict::Updated, "the golden could not be read"),
            Verdict::Passed => {
                outcome.with_verdict(Verdict::Updated, "its pictures matched, but its record was incomplete")
            }
            _ => Outcome { verdict: Verdict::Updated, ..outcome },
        };
        Tested { replay, ..outcome.into() }
    }

    fn compare(&self, mut outcome: Outcome, golden: &Path, actual: &FrameSource) -> Result<Tested> {
        if golden.exists() && !golden.is_file() {
            return Err(Error::new("this golden is not a plain file").in_file(golden));
        }
        let mut expected = FrameSource::of_file(golden, &Files::new())?;
        if self.matches_digest(golden, actual) {
            return Ok(outcome.into());
        }
        if !expected.timed {
            let [update, force] = ["update", "force"].map(words::option);
            let message = format!(
                "the golden is a still picture, so the duration is not checked; {update} {force} writes it again"
            );
            outcome.notes.push(Note::new(NoteKind::LeftOut, message).in_file(&outcome.path));
            expected.pictures = Timeline::even(actual.pictures.duration(), 1);
            expected.frames = None;
            expected.timed = true;
        }
        let rules = PixelRules { tolerance: self.test.tolerance, ignore: Vec::new() };
        let mut comparison = Comparison::new(Sides { expected, actual: actual.clone() }, rules)?;
        let mut tested = Tested::from(outcome.with_comparison(&comparison, self.progress)?);
        if tested.outcome.mismatch.is_some() {
            // A report is written after the golden has been replaced.
            let can_replay = !self.test.update || comparison.sources.expected.keep_in_memory().is_ok();
            tested.replay = can_replay.then_some(comparison);
        }
        Ok(tested)
    }

    /// Whether the golden's digest shows that it holds exactly these frames. That takes a fraction of the time of
    /// decoding it. If it does not, the pictures decide, and comparing them reports any error.
    fn matches_digest(&self, golden: &Path, actual: &FrameSource) -> bool {
        let Some(file) = DigestedFile::open(golden) else { return false };
        let Some(Ok(plan)) = actual.animation().map(Animation::plan) else { return false };
        let setup = plan.setup(Settings::default());
        let hasher = FrameHasher::new(&setup);
        self.progress.expect(actual.pictures.extent.total);
        let advance = |frames| {
            self.progress.advance(frames);
            Ok(())
        };
        plan.write(vec![Box::new(hasher.clone())], &setup, &advance).is_ok() && file.was_made_from(&hasher)
    }
}

/// Fails a sequence that does not play as its golden says, as far as the golden can tell.
fn compare_playback(tested: &mut Tested, golden: &Path, sequence: &SequenceUnderTest) {
    let actual = &sequence.record.playback;
    let mut expected = if let Some(record) = stored::sequence_record(golden) {
        record.playback
    } else if let Some(plays @ 1..) = stored::play_count(golden) {
        Playback { plays: Some(plays), next: actual.next.clone(), ..Playback::default() }
    } else {
        // An endless header is also what a golden has that was written without a play count.
        tested.unchecked = Some(Omission::NoPlayCount);
        return;
    };
    // The version that did not record `returns` took a GIF that plays once for an endless one.
    let is_misread_gif =
        sequence.is_from_gif && expected.returns.is_none() && (expected.plays, actual.plays) == (None, Some(1));
    if is_misread_gif {
        expected.plays = actual.plays;
    }
    if is_misread_gif || actual.has_more_than(&expected) {
        tested.unchecked = Some(Omission::Outdated);
    }
    tested.outcome.add_changes(actual.changes_from(&expected));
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
    let mut file = format!("file = {}\n", quoted(&sheet.file_name().unwrap_or_default().to_string_lossy()));
    let cut =
        [("cell", options.cell), ("grid", options.grid), ("margin", options.margin), ("spacing", options.spacing)];
    for (key, size) in cut {
        if let Some(size) = size {
            file += &format!("{key} = [{}, {}]\n", size.width, size.height);
        }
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
