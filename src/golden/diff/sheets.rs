//! Compares two sheets cell by cell, and then sequence by sequence.

use std::{collections::HashMap, sync::Arc};

use rayon::prelude::*;

use super::Diff;
use crate::{
    base::{Raster, Result},
    golden::{
        causes,
        cells::{self, CellNote},
        footage::Footage,
        layout,
        outcome::{Outcome, Verdict},
        pair::{Pair, Progress},
        run::Tally,
        sequence_record::Ending,
    },
    sheet::{Sequence, Sheet},
};

impl Diff {
    /// One outcome for the cells, and one for each sequence.
    pub(super) fn diff_sheets(
        &self,
        expected: &Arc<Sheet>,
        actual: &Arc<Sheet>,
        whole: Outcome,
        tally: &mut Tally,
        progress: &dyn Progress,
    ) -> Result<()> {
        let part = |name: &str| Outcome::new(&whole.path, Some(name), whole.expected.as_deref());
        let causes = causes::shortened(self.cell_changes(expected, actual)?);
        let verdict = if causes.is_empty() { Verdict::Passed } else { Verdict::Changed };
        tally.add(Outcome { verdict, causes, notes: whole.notes.clone(), ..part("cells") }, None);

        let mut expected_sequences = expected.choose_each(&self.sheets)?;
        let mut actual_sequences = actual.choose_each(&self.sheets)?;
        if let Some((expected, actual)) = layout::other_cells(expected).zip(layout::other_cells(actual)) {
            expected_sequences.push(expected);
            actual_sequences.push(actual);
        }
        let mut unmatched: HashMap<&str, &Sequence> =
            expected_sequences.iter().map(|sequence| (sequence.name.as_str(), sequence)).collect();
        let mut pairs = Vec::new();
        for sequence in &actual_sequences {
            pairs.push((unmatched.remove(sequence.name.as_str()), sequence));
        }
        let compare = |(counterpart, sequence): (Option<&Sequence>, &Sequence)| {
            let outcome = part(&sequence.name);
            let Some(counterpart) = counterpart else {
                return Ok((outcome.because(Verdict::Changed, format!("sequence {} is new", sequence.name)), None));
            };
            let expected = Footage::of_sequence(expected, counterpart, &self.view, true)?;
            let actual = Footage::of_sequence(actual, sequence, &self.view, true)?;
            let pair = Pair::new([expected, actual], self.rules(), None, 0)?;
            let mut outcome = outcome.judged(&pair, progress)?;
            outcome.add_change(Ending::of(sequence).change_from(&Ending::of(counterpart)));
            let pair = outcome.mismatch.is_some().then_some(pair);
            Ok((outcome, pair))
        };
        for compared in pairs.into_par_iter().with_max_len(1).map(compare).collect::<Vec<Result<_>>>() {
            let (outcome, pair) = compared?;
            tally.add(outcome, pair);
        }
        for gone in expected_sequences.iter().filter(|sequence| unmatched.contains_key(sequence.name.as_str())) {
            tally.add(part(&gone.name).because(Verdict::Changed, format!("sequence {} is gone", gone.name)), None);
        }
        Ok(())
    }

    fn cell_changes(&self, expected: &Sheet, actual: &Sheet) -> Result<Vec<String>> {
        let notes = |sheet: &Sheet| {
            sheet.decode(0..sheet.cells().len())?;
            sheet.cells().iter().map(CellNote::of).collect::<Result<Vec<_>>>()
        };
        let rules = self.rules();
        let art_differs = |expected_place: usize, actual_place: usize| {
            let cells = [&expected.cells()[expected_place], &actual.cells()[actual_place]];
            if cells[0].decoded() == cells[1].decoded() {
                return false;
            }
            let whole = cells[0].size.rect();
            let pictures = cells.map(|cell| Raster::Rgba(cell.decoded().cropped(whole)));
            !rules.allows(rules.compare(pictures.each_ref(), whole))
        };
        Ok(cells::changes(&notes(expected)?, &notes(actual)?, art_differs))
    }
}
