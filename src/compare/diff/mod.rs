//! Compares any two inputs, or two trees of them.

mod git;
mod inputs;
mod names;
mod sheets;
mod trees;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::{
    inputs::{DiffInput, InputFile},
    trees::InputTree,
};
use super::{
    causes,
    comparison::{Alignment, ComparisonSetup, Progress},
    outcome::Outcome,
    pixels::{PixelRules, Tolerance},
    reader::FrameReader,
    run::{OutcomeCollector, Run, Task},
    sequence_record::Ending,
    source,
    source::FrameSource,
    untested::{Omission, Untested},
};
use crate::{
    base::{Files, NonExhaustive, Rate, Rect, Result, Side, Sides, words},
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

impl Diff {
    /// Compares what the two show over time.
    pub fn run(&self, expected: impl AsRef<Path>, actual: impl AsRef<Path>) -> Run {
        self.run_with(expected, actual, &())
    }

    /// The same, telling `progress` how it is getting on.
    pub fn run_with(&self, expected: impl AsRef<Path>, actual: impl AsRef<Path>, progress: &dyn Progress) -> Run {
        let paths = Sides { expected: expected.as_ref(), actual: actual.as_ref() };
        let trees = paths.map(|path| path.is_dir().then(|| InputTree::of(path)));
        let both_trees = trees.as_ref().map(Option::as_ref).both();
        if let Some(trees) = both_trees.filter(|_| self.recursive) {
            return self.diff_trees(trees, progress);
        }

        let mut left_out = Vec::new();
        for side in Side::BOTH {
            if let Some(tree) = &trees[side] {
                left_out.extend(tree.other_than_frames(&stills_in(paths[side])));
            }
        }
        if let Some(trees) = both_trees.filter(|_| !left_out.is_empty() && !self.lines_up_frames()) {
            return self.diff_trees(trees, progress);
        }
        let run = self.diff_pairs(&[Ok(paths.map(PathBuf::from))], &left_out, progress);
        run.with_untested(left_out.iter().map(|path| Untested::new(path, Omission::NotAFrame)).collect())
    }

    fn diff_trees(&self, trees: Sides<&InputTree>, progress: &dyn Progress) -> Run {
        let (pairs, untested) = trees::pairs(trees.expected, trees.actual);
        self.diff_pairs(&pairs, &[], progress).with_untested(untested)
    }

    /// `left_out` is what a folder that is played as frames holds besides them.
    fn diff_pairs(&self, pairs: &[Task<Sides<PathBuf>>], left_out: &[PathBuf], progress: &dyn Progress) -> Run {
        Run::of("diff", pairs, |Sides { expected, actual }, collector| {
            let mut outcome = Outcome::new(actual, None, Some(expected));
            if !left_out.is_empty() {
                let names = words::list(left_out.iter().map(|path| path.display()), MOST_NAMES);
                outcome.notes.push(format!("leaving out what is not a frame: {names}"));
            }
            let files = collector.files.clone();
            let inputs = Sides { expected, actual }.map(|path| InputFile { path, files: &files });
            if let Err(error) = self.diff(inputs, outcome.clone(), true, collector, progress) {
                collector.add(outcome.with_error(error), None);
            }
        })
    }

    /// Adds the outcomes of one pair of inputs. With `may_be_capture`, a cause may name the options that line them up.
    fn diff(
        &self,
        files: Sides<InputFile>,
        mut outcome: Outcome,
        may_be_capture: bool,
        collector: &mut OutcomeCollector,
        progress: &dyn Progress,
    ) -> Result<()> {
        let mut inputs = self.open(files)?;
        for sheet in [&inputs.expected, &inputs.actual].into_iter().filter_map(DiffInput::sheet) {
            outcome.notes.extend_from_slice(sheet.notes());
        }
        outcome.notes.dedup();
        let mut changed_ending = None;
        let sheets = inputs.as_ref().map(DiffInput::sheet).both();
        let centered = sheets.is_some() || inputs.any(|input| input.source().is_some_and(FrameSource::is_golden));
        if let Some(sheets) = sheets {
            let named = names::name_alike(sheets)?;
            if !self.sheets.chooses_cells() && !self.lines_up_frames() && self.shift.is_none() {
                return self.diff_sheets(named.as_ref(), outcome, collector, progress);
            }
            collector.untested.push(Untested::new(files.actual.path, Omission::PartlyChosen));
            let sequences = sheets.map(|sheet| sheet.choose(&self.sheets)).transpose()?;
            changed_ending = Ending::of(&sequences.actual).change_from(&Ending::of(&sequences.expected));
            let sources = Sides::from_fn(|side| named[side].source(&sequences[side], &self.whole_view()));
            inputs = sources.transpose()?.map(DiffInput::from);
        }
        let mut sources = inputs.map(|input| self.source_of(input, centered)).transpose()?;
        self.zoom_stored(&mut sources)?;
        let are_stills = sources.all(|source| !source.timed && source.pictures.extent.total == 1);
        let alignment = Alignment {
            range: self.view.range,
            offset: self.offset,
            shift: self.shift,
            capture_rate: self.capture_fps,
            is_adjustable: may_be_capture,
        };
        let comparison = ComparisonSetup { sources, rules: self.rules(), alignment }.line_up()?;
        let mut outcome = outcome.with_comparison(&comparison, progress)?;
        if are_stills && outcome.mismatch.is_some() && self.ignore.is_empty() && self.shift.is_none() {
            outcome.causes = self.grid_causes(files).unwrap_or(outcome.causes);
        }
        let replay = outcome.mismatch.is_some().then_some(comparison);
        outcome.add_change(changed_ending);
        collector.add(outcome, replay);
        Ok(())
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
