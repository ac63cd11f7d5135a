//! Compares any two inputs, or two trees of them.

mod git;
mod inputs;
mod names;
mod pair;
mod projects;
mod sheets;
mod stills;
mod trees;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::inputs::{DiffInput, InputFile};
use super::{
    causes,
    comparison::{Alignment, Comparison, ComparisonSetup, Progress},
    outcome::Outcome,
    pixels::{PixelRules, Tolerance},
    reader::FrameReader,
    run::Run,
    sequence_record::Playback,
    source::{self, FrameSource},
    untested::{Omission, Untested},
};
use crate::{
    base::{Files, NonExhaustive, Note, NoteKind, Rate, Rect, Result, Side, Sides, words},
    import,
    pipeline::View,
    sheet::SheetOptions,
};

/// How many of the files that a folder of frames leaves out are named.
const MOST_NAMES: usize = 5;

/// What `spriteanim diff` does. The default compares everything, exactly.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    /// How far two frames may be apart.
    pub tolerance: Tolerance,
    /// Parts of the picture that are not compared.
    pub ignore: Vec<Rect>,
    /// How many frames later than the first input the second is.
    pub offset: i64,
    /// How far right and down the second input's picture is from the first's. Only where they overlap is compared.
    pub shift: Option<[i32; 2]>,
    /// The rate at which still frames were captured. The other input is sampled at it.
    pub capture_fps: Option<Rate>,
    /// Its range applies to both inputs, and the rest to those that are drawn: scenes and sheets.
    ///
    /// If neither is drawn, its zoom enlarges the smaller.
    pub view: View,
    /// How to open sheets, and what to play.
    pub sheets: SheetOptions,
    /// Takes two folders for trees, and compares the scenes and sheets that have the same path in each.
    ///
    /// Without it, they are taken for frames, unless one of them holds more than frames.
    pub recursive: bool,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

/// An outcome, and the comparison that a report should show for it.
type Compared = (Outcome, Option<Comparison>);

/// What is known of two inputs beyond their files.
#[derive(Clone, Copy)]
struct Hints {
    /// Whether a search paired them. Two that were named may be screenshots, which options can line up.
    is_in_project: bool,
    /// Whether an image has a new name or a new `.meta`, which can cut the same pixels another way.
    may_be_recut: bool,
}

impl Diff {
    /// Compares what the two show over time.
    pub fn run(&self, expected: impl AsRef<Path>, actual: impl AsRef<Path>) -> Run {
        self.run_with(expected, actual, &())
    }

    /// The same, telling `progress` how it is getting on.
    pub fn run_with(&self, expected: impl AsRef<Path>, actual: impl AsRef<Path>, progress: &dyn Progress) -> Run {
        let paths = Sides { expected: expected.as_ref(), actual: actual.as_ref() };
        let trees = paths.map(|path| path.is_dir().then(|| trees::project_of(path)));
        let mut left_out = Vec::new();
        for side in Side::BOTH.into_iter().filter(|_| !self.recursive || trees.any(Option::is_none)) {
            if let Some(project) = &trees[side] {
                left_out.extend(trees::other_than_frames(project, &stills_in(paths[side])));
            }
        }
        let holds_more = !left_out.is_empty() && !self.lines_up_frames();
        if let Some(projects) = trees.both().filter(|_| self.recursive || holds_more) {
            return self.diff_trees(paths, projects, progress);
        }

        let mut outcome = Outcome::new(paths.actual, None, Some(paths.expected));
        if !left_out.is_empty() {
            let names = words::list(left_out.iter().map(|path| path.display()), MOST_NAMES);
            let note = Note::new(NoteKind::LeftOut, format!("leaving out what is not a frame: {names}"));
            outcome.notes.push(note.in_file(paths.actual));
        }
        let run = Run::of("diff", &[Ok(paths)], |paths, collector| {
            let files = collector.files.clone();
            let inputs = paths.map(|path| InputFile { path, files: &files });
            let hints = Hints { is_in_project: false, may_be_recut: false };
            let compared = self.diff(inputs, outcome.clone(), hints, &mut collector.untested, progress);
            for (outcome, replay) in compared.unwrap_or_else(|error| vec![(outcome.clone().with_error(error), None)]) {
                collector.add(outcome, replay);
            }
        });
        run.with_untested(left_out.iter().map(|path| Untested::new(path, Omission::NotAFrame)).collect())
    }

    /// The outcomes of one pair of inputs.
    fn diff(
        &self,
        files: Sides<InputFile>,
        mut whole: Outcome,
        hints: Hints,
        untested: &mut Vec<Untested>,
        progress: &dyn Progress,
    ) -> Result<Vec<Compared>> {
        let mut inputs = self.open(files)?;
        for sheet in [&inputs.expected, &inputs.actual].into_iter().filter_map(DiffInput::sheet) {
            let new_notes = sheet.notes().iter().map(|note| note.clone().in_file(files.actual.path));
            let new_notes: Vec<Note> = new_notes.filter(|note| !whole.notes.contains(note)).collect();
            whole.notes.extend(new_notes);
        }
        let mut changed_playback = Vec::new();
        let sheets = inputs.as_ref().map(DiffInput::sheet).both();
        let centered = sheets.is_some() || inputs.any(|input| input.source().is_some_and(FrameSource::is_golden));
        let is_adjusted = self.lines_up_frames() || self.shift.is_some();
        if let Some(sheets) = sheets {
            let named = names::name_alike(sheets, files)?;
            if !self.sheets.chooses_cells() && !is_adjusted {
                return self.diff_sheets(named.as_ref(), &whole, progress);
            }
            untested.push(Untested::new(files.actual.path, Omission::PartlyChosen));
            let sequences = sheets.map(|sheet| sheet.choose(&self.sheets)).transpose()?;
            changed_playback = sheets::playback_changes(sheets, sequences.as_ref());
            let sources = Sides::from_fn(|side| named[side].source(&sequences[side], &self.whole_view()));
            inputs = sources.transpose()?.map(DiffInput::from);
        }
        let mut sources = inputs.map(|input| self.source_of(input, centered)).transpose()?;
        self.zoom_stored(&mut sources)?;
        // Only two animated files both say how often they play.
        if sources.all(|source| source.timed && !source.is_drawn()) && !self.lines_up_frames() {
            let playbacks = sources.as_ref().map(|source| Playback { plays: source.plays, ..Playback::default() });
            changed_playback = playbacks.actual.changes_from(&playbacks.expected);
        }
        let are_stills = sources.all(|source| !source.timed) && !files.any(|file| file.names_frames());
        let alignment = Alignment {
            range: self.view.range,
            offset: self.offset,
            shift: self.shift,
            capture_rate: self.capture_fps,
            is_adjustable: !hints.is_in_project,
        };
        let comparison = ComparisonSetup { sources, rules: self.rules(), alignment }.line_up()?;
        let mut outcome = whole.clone().with_comparison(&comparison, progress)?;
        let pixels_differ = outcome.mismatch.is_some();
        let is_plain = !is_adjusted && self.ignore.is_empty() && self.view.zoom.is_none();
        if are_stills
            && is_plain
            && (pixels_differ || hints.may_be_recut)
            && let Some(mut played) = self.diff_played(files, pixels_differ, &whole, progress)?
        {
            // Whoever names two images wants to know where in them to look.
            if let ([(only, _)], Some(mismatch), false) = (&mut played[..], &outcome.mismatch, hints.is_in_project) {
                let message = format!("playing both images as strips; they differ within {}", mismatch.region);
                only.notes.push(Note::new(NoteKind::Guessed, message).in_file(files.actual.path));
            }
            return Ok(played);
        }
        outcome.add_changes(changed_playback);
        Ok(vec![(outcome, pixels_differ.then_some(comparison))])
    }

    fn source_of(&self, input: DiffInput, centered: bool) -> Result<FrameSource> {
        match input {
            DiffInput::Frames(source) => Ok(*source),
            DiffInput::Sheet(sheet) => {
                FrameSource::of_sequence(&sheet, &sheet.choose(&self.sheets)?, &self.whole_view(), centered)
            }
        }
    }

    /// Gives the zoom to the smaller side, if neither is drawn.
    fn zoom_stored(&self, sources: &mut Sides<FrameSource>) -> Result<()> {
        let Some(zoom) = self.view.zoom.filter(|&zoom| zoom > 1 && !sources.any(FrameSource::is_drawn)) else {
            return Ok(());
        };
        let first_size = |source: &FrameSource| -> Result<_> {
            let mut reader = FrameReader::new(source)?;
            reader.advance_to(0)?;
            Ok(reader.picture().size())
        };
        let sizes = sources.as_ref().map(first_size).transpose()?;
        if let Some(side) = causes::zoomed_side(sources, sizes) {
            sources[side].zoom = zoom;
        }
        Ok(())
    }

    /// Whether any option refers to frame numbers.
    fn lines_up_frames(&self) -> bool {
        self.view.range.is_some() || self.offset != 0 || self.capture_fps.is_some()
    }

    fn rules(&self) -> PixelRules {
        PixelRules { tolerance: self.tolerance, ignore: self.ignore.clone() }
    }

    /// The view without its range, which the comparison applies to both sides.
    fn whole_view(&self) -> View {
        View { range: None, ..self.view.clone() }
    }
}

/// The images in a folder that are its frames. One that cannot be read is among them, and is reported as such.
fn stills_in(folder: &Path) -> Vec<PathBuf> {
    let files = Files::new();
    let images = import::images(folder, &files).unwrap_or_default();
    images.into_par_iter().filter(|image| !source::is_animated(image, &files).unwrap_or(false)).collect()
}
