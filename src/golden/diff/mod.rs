//! Compares any two inputs, or two trees of them.

mod sheets;
mod sides;
mod trees;

use std::path::Path;

use self::sides::Side;
use super::{
    footage::Footage,
    outcome::Outcome,
    pair::{Pair, Progress},
    pixels::{Rules, Tolerance},
    run::{Run, Tally},
};
use crate::{
    base::{Rect, Result},
    pipeline::View,
    sheet::SheetOptions,
};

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
        let is_trees = self.recursive && paths.iter().all(|path| path.is_dir());
        let tasks = if is_trees { trees::pairs(paths) } else { vec![Ok(paths.map(Into::into))] };
        Run::of("diff", &tasks, |[old, new], tally| {
            if let Err(error) = self.diff([old, new], tally, progress) {
                tally.add(Outcome::new(new, None, Some(old)).stopped(error), None);
            }
        })
    }

    fn diff(&self, paths: [&Path; 2], tally: &mut Tally, progress: &dyn Progress) -> Result<()> {
        let (sides, mut outcome) = (self.open(paths, &tally.files)?, Outcome::new(paths[1], None, Some(paths[0])));
        for side in &sides {
            if let Side::Sheet(sheet) = side {
                outcome.notes.extend_from_slice(sheet.notes());
            }
        }
        outcome.notes.dedup();
        let is_whole = !self.sheets.chooses_cells() && self.view.range.is_none() && self.offset == 0;
        if let ([Side::Sheet(old), Side::Sheet(new)], true) = (&sides, is_whole) {
            return self.diff_sheets([old, new], outcome, tally, progress);
        }
        let centered = sides.iter().all(|side| matches!(side, Side::Sheet(_)));
        let is_golden = |side: &Side| matches!(side, Side::Footage(footage) if footage.has_record());
        let centered = centered || sides.iter().any(is_golden);
        let [old, new] = sides.map(|side| match side {
            Side::Footage(footage) => Ok(*footage),
            Side::Sheet(sheet) => {
                Footage::of_sequence(&sheet, &sheet.choose(&self.sheets)?, &self.whole_view(), centered)
            }
        });
        let pair = Pair::new([old?, new?], self.rules(), self.view.range, self.offset)?;
        tally.add(outcome.judged(&pair, progress)?, Some(pair));
        Ok(())
    }

    fn rules(&self) -> Rules {
        Rules { tolerance: self.tolerance, ignore: self.ignore.clone() }
    }

    fn whole_view(&self) -> View {
        View { range: None, ..self.view.clone() }
    }
}
