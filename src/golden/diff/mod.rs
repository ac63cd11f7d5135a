//! Compares any two inputs, or two trees of them.

mod sheets;
mod sides;
mod trees;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::{sides::Side, trees::InputTree};
use super::{
    footage::Footage,
    outcome::Outcome,
    pair::{Pair, Progress},
    pixels::{Rules, Tolerance},
    run::{Run, Tally},
    sequence_record::Ending,
    untested::{Omission, Untested},
};
use crate::{
    base::{Files, Rect, Result, words},
    pipeline::View,
    sheet::{self, SheetOptions},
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
    /// Its range applies to both inputs, and the rest to those that are drawn: scenes and sheets.
    pub view: View,
    /// How to open sheets, and what to play.
    pub sheets: SheetOptions,
    /// Takes two folders for trees, and compares the scenes and sheets that have the same path in each.
    ///
    /// Without it, they are taken for frames, unless one of them holds more than frames.
    pub recursive: bool,
}

impl Diff {
    /// Compares what the two show over time.
    pub fn run(&self, expected: impl AsRef<Path>, actual: impl AsRef<Path>) -> Run {
        self.run_with(expected, actual, &())
    }

    /// The same, telling `progress` how it is getting on.
    pub fn run_with(&self, expected: impl AsRef<Path>, actual: impl AsRef<Path>, progress: &dyn Progress) -> Run {
        let paths = [expected.as_ref(), actual.as_ref()];
        let trees = paths.map(|path| path.is_dir().then(|| InputTree::of(path)));
        let mut left_out = Vec::new();
        for (path, tree) in paths.iter().zip(&trees) {
            if let Some(tree) = tree.as_ref().filter(|_| !self.recursive || trees.iter().any(Option::is_none)) {
                left_out.extend(tree.other_than_frames(&stills_in(path)));
            }
        }
        let lines_up_frames = self.view.range.is_some() || self.offset != 0;
        let (tasks, untested) = match &trees {
            [Some(expected), Some(actual)] if self.recursive || !(left_out.is_empty() || lines_up_frames) => {
                left_out.clear();
                trees::pairs(expected, actual)
            }
            _ => {
                let untested = left_out.iter().map(|path| Untested::new(path, Omission::NotAFrame)).collect();
                (vec![Ok(paths.map(Into::into))], untested)
            }
        };
        let run = Run::of("diff", &tasks, |[expected, actual], tally| {
            let mut outcome = Outcome::new(actual, None, Some(expected));
            if !left_out.is_empty() {
                let names = words::list(left_out.iter().map(|path| path.display()), MOST_NAMES);
                outcome.notes.push(format!("leaving out what is not a frame: {names}"));
            }
            if let Err(error) = self.diff([expected, actual], outcome.clone(), tally, progress) {
                tally.add(outcome.stopped(error), None);
            }
        });
        run.with_untested(untested)
    }

    fn diff(&self, paths: [&Path; 2], mut outcome: Outcome, tally: &mut Tally, progress: &dyn Progress) -> Result<()> {
        let sides = self.open(paths, &tally.files)?;
        for side in &sides {
            if let Side::Sheet(sheet) = side {
                outcome.notes.extend_from_slice(sheet.notes());
            }
        }
        outcome.notes.dedup();
        let mut changed_ending = None;
        if let [Side::Sheet(expected), Side::Sheet(actual)] = &sides {
            if !self.sheets.chooses_cells() && self.view.range.is_none() && self.offset == 0 {
                return self.diff_sheets(expected, actual, outcome, tally, progress);
            }
            tally.untested.push(Untested::new(paths[1], Omission::PartlyChosen));
            let expected = Ending::of(&expected.choose(&self.sheets)?);
            changed_ending = Ending::of(&actual.choose(&self.sheets)?).change_from(&expected);
        }
        let is_golden = |side: &Side| matches!(side, Side::Footage(footage) if footage.has_record());
        let centered = sides.iter().all(|side| matches!(side, Side::Sheet(_))) || sides.iter().any(is_golden);
        let [expected, actual] = sides.map(|side| match side {
            Side::Footage(footage) => Ok(*footage),
            Side::Sheet(sheet) => {
                Footage::of_sequence(&sheet, &sheet.choose(&self.sheets)?, &self.whole_view(), centered)
            }
        });
        let pair = Pair::new([expected?, actual?], self.rules(), self.view.range, self.offset)?;
        let mut outcome = outcome.judged(&pair, progress)?;
        let pair = outcome.mismatch.is_some().then_some(pair);
        outcome.add_change(changed_ending);
        tally.add(outcome, pair);
        Ok(())
    }

    fn rules(&self) -> Rules {
        Rules { tolerance: self.tolerance, ignore: self.ignore.clone() }
    }

    fn whole_view(&self) -> View {
        View { range: None, ..self.view.clone() }
    }
}

/// The images in a folder that are its frames. One that cannot be read is among them, and is reported as such.
fn stills_in(folder: &Path) -> Vec<PathBuf> {
    let files = Files::new();
    let is_animated =
        |image: &Path| Footage::of_file(image, &files).is_ok_and(|footage| footage.pictures.extent.total > 1);
    let images = sheet::images(folder, &files).unwrap_or_default();
    images.into_par_iter().filter(|image| !is_animated(image)).collect()
}
