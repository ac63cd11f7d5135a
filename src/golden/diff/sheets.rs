//! Compares two sheets cell by cell, and then sequence by sequence.

use std::{collections::HashMap, sync::Arc};

use rayon::prelude::*;

use super::Diff;
use crate::{
    base::{Raster, Result, words},
    golden::{
        causes,
        cells::{self, CellNote},
        footage::Footage,
        layout,
        outcome::{Outcome, Verdict},
        pair::{Pair, Progress},
        run::Tally,
    },
    sheet::{Sequence, Sheet},
};

impl Diff {
    /// One outcome for the cells, and one for each sequence.
    pub(super) fn diff_sheets(
        &self,
        sheets: [&Arc<Sheet>; 2],
        whole: Outcome,
        tally: &mut Tally,
        progress: &dyn Progress,
    ) -> Result<()> {
        let part = |name: &str| Outcome::new(&whole.path, Some(name), whole.expected.as_deref());
        let causes = causes::shortened(self.cell_changes(sheets)?);
        let verdict = if causes.is_empty() { Verdict::Passed } else { Verdict::Changed };
        tally.add(Outcome { verdict, causes, notes: whole.notes.clone(), ..part("cells") }, None);

        let [old, new] = sheets.map(|sheet| sheet.choose_each(&self.sheets));
        let (mut old, mut new) = (old?, new?);
        if let [Some(before), Some(after)] = sheets.map(|sheet| layout::other_cells(sheet)) {
            old.push(before);
            new.push(after);
        }
        let mut unmatched: HashMap<&str, &Sequence> =
            old.iter().map(|sequence| (sequence.name.as_str(), sequence)).collect();
        let pairs: Vec<_> = new.iter().map(|after| (unmatched.remove(after.name.as_str()), after)).collect();
        let compare = |(before, after): (Option<&Sequence>, &Sequence)| {
            let outcome = part(&after.name);
            let Some(before) = before else {
                return Ok((outcome.because(Verdict::Changed, format!("sequence {} is new", after.name)), None));
            };
            let footage = |side: usize, sequence| Footage::of_sequence(sheets[side], sequence, &self.view, true);
            let pair = Pair::new([footage(0, before)?, footage(1, after)?], self.rules(), None, 0)?;
            let mut outcome = outcome.judged(&pair, progress)?;
            if ending(before) != ending(after) {
                outcome.verdict = Verdict::Changed;
                outcome.causes.push(format!("it now {}; before, it {}", ending(after), ending(before)));
            }
            let pair = outcome.mismatch.is_some().then_some(pair);
            Ok((outcome, pair))
        };
        for compared in pairs.into_par_iter().with_max_len(1).map(compare).collect::<Vec<Result<_>>>() {
            compared.map(|(outcome, pair)| tally.add(outcome, pair))?;
        }
        for gone in old.iter().filter(|sequence| unmatched.contains_key(sequence.name.as_str())) {
            tally.add(part(&gone.name).because(Verdict::Changed, format!("sequence {} is gone", gone.name)), None);
        }
        Ok(())
    }

    fn cell_changes(&self, sheets: [&Arc<Sheet>; 2]) -> Result<Vec<String>> {
        let notes = |sheet: &Arc<Sheet>| {
            sheet.decode(0..sheet.cells().len())?;
            sheet.cells().iter().map(CellNote::of).collect::<Result<Vec<_>>>()
        };
        let rules = self.rules();
        let art_differs = |old: usize, new: usize| {
            let cells = [&sheets[0].cells()[old], &sheets[1].cells()[new]];
            let (arts, whole) = (cells.map(|cell| cell.decoded()), cells[0].size.rect());
            let pictures = || arts.map(|art| Raster::Rgba(art.cropped(whole)));
            arts[0] != arts[1] && !rules.allows(rules.compare(pictures().each_ref(), whole))
        };
        Ok(cells::changes(&notes(sheets[0])?, &notes(sheets[1])?, art_differs))
    }
}

/// What a sequence does after its first play, which its pictures do not show.
fn ending(sequence: &Sequence) -> String {
    let plays =
        sequence.plays.map_or("loops".into(), |plays| format!("plays {}", words::count(plays as usize, "time")));
    sequence.next.iter().fold(plays, |plays, next| format!("{plays} and leads to {next}"))
}
