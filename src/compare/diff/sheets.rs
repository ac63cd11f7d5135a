//! Compares two sheets cell by cell, and then sequence by sequence.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Diff, inputs::InputFile, names, names::NamedSheet};
use crate::{
    base::{Raster, Result, Side, Sides, Time},
    compare::{
        causes,
        causes::{PictureKind, PictureSet},
        cells,
        cells::CellSummary,
        comparison::{Comparison, Progress},
        outcome::{Outcome, Verdict},
        run::OutcomeCollector,
        sequence_record::Ending,
    },
    golden::layout,
    pipeline::View,
    sheet::{Cell, Sequence, Sheet, SheetOptions},
};

/// How long a report shows each changed cell.
const CELL_MILLIS: u64 = 600;

/// How the cells of two sheets differ.
struct CellChanges {
    causes: Vec<String>,
    /// The numbers of the cells whose art, size or pivot changed.
    changed: Vec<Sides<usize>>,
}

impl Diff {
    /// One outcome for the cells, and one for each sequence.
    pub(super) fn diff_sheets(
        &self,
        sheets: Sides<&NamedSheet>,
        whole: Outcome,
        collector: &mut OutcomeCollector,
        progress: &dyn Progress,
    ) -> Result<()> {
        let part = |name: &str| Outcome::new(&whole.path, Some(name), whole.expected.as_deref());
        let CellChanges { causes, changed } = self.cell_changes(sheets)?;
        let verdict = if causes.is_empty() { Verdict::Passed } else { Verdict::Changed };
        let replay = if changed.is_empty() { None } else { self.replay_of_cells(sheets, &changed).ok() };
        collector.add(Outcome { verdict, causes, notes: whole.notes.clone(), ..part("cells") }, replay);

        let compare = |sequences: Sides<Option<Sequence>>| {
            let sequences = sequences.as_ref().map(Option::as_ref);
            let name = sequences.newest().map_or("", |(_, sequence)| &sequence.name);
            match sequences.both() {
                Some(both) => self.diff_sequences(sheets, both, part(name), progress),
                None => self.lone_sequence(sheets, sequences, part(name)),
            }
        };
        let compared: Vec<_> = self.pair_sequences(sheets)?.into_par_iter().with_max_len(1).map(compare).collect();
        for result in compared {
            let (outcome, replay) = result?;
            collector.add(outcome, replay);
        }
        Ok(())
    }

    /// The outcome for a sequence that both sheets have, and what a report should show for it.
    fn diff_sequences(
        &self,
        sheets: Sides<&NamedSheet>,
        sequences: Sides<&Sequence>,
        outcome: Outcome,
        progress: &dyn Progress,
    ) -> Result<(Outcome, Option<Comparison>)> {
        let sources = Sides::from_fn(|side| sheets[side].source(sequences[side], &self.view)).transpose()?;
        let comparison = Comparison::new(sources, self.rules())?;
        let mut outcome = outcome.with_comparison(&comparison, progress)?;
        outcome.add_change(Ending::of(sequences.actual).change_from(&Ending::of(sequences.expected)));
        let replay = outcome.mismatch.is_some().then_some(comparison);
        Ok((outcome, replay))
    }

    /// The same, for a sequence that only one sheet has.
    fn lone_sequence(
        &self,
        sheets: Sides<&NamedSheet>,
        sequences: Sides<Option<&Sequence>>,
        outcome: Outcome,
    ) -> Result<(Outcome, Option<Comparison>)> {
        let Some((side, sequence)) = sequences.newest() else { return Ok((outcome, None)) };
        let source = sheets[side].source(sequence, &self.view)?;
        let cause = format!("sequence {} is {}", sequence.name, if side == Side::Actual { "new" } else { "gone" });
        Ok((outcome.with_verdict(Verdict::Changed, cause), Comparison::one_sided(&source, side).ok()))
    }

    /// The sequences by name, in the actual side's order, and then those that are gone.
    fn pair_sequences(&self, sheets: Sides<&NamedSheet>) -> Result<Vec<Sides<Option<Sequence>>>> {
        let Sides { mut expected, mut actual } =
            sheets.map(|named| named.sheet.choose_each(&self.sheets)).transpose()?;
        let is_renamed = sheets.actual.is_renamed;
        // Without tags, an export's only sequence is called after its cells.
        if is_renamed
            && let [expected] = &mut expected[..]
            && let [actual] = &actual[..]
            && (expected.name == Sheet::DEFAULT_SEQUENCE || actual.name == Sheet::DEFAULT_SEQUENCE)
        {
            expected.name.clone_from(&actual.name);
        }
        let have_same_cells = !is_renamed || sheets.map(|named| named.cells.len()).are_equal();
        if let Some(others) = sheets.map(|named| layout::other_cells(named.sheet)).both().filter(|_| have_same_cells) {
            expected.push(others.expected);
            actual.push(others.actual);
        }
        let indices: HashMap<String, usize> = expected.iter().map(|sequence| sequence.name.clone()).zip(0..).collect();
        let mut unmatched: Vec<Option<Sequence>> = expected.into_iter().map(Some).collect();
        let mut pairs = Vec::new();
        for sequence in actual {
            let expected = indices.get(&sequence.name).and_then(|&index| unmatched[index].take());
            pairs.push(Sides { expected, actual: Some(sequence) });
        }
        pairs.extend(unmatched.into_iter().flatten().map(|gone| Sides { expected: Some(gone), actual: None }));
        Ok(pairs)
    }

    fn cell_changes(&self, sheets: Sides<&NamedSheet>) -> Result<CellChanges> {
        let numbers: Sides<Vec<usize>> =
            sheets.map(|named| (0..named.cells.len()).filter(|number| !named.spare.contains(number)).collect());
        let cells: Sides<Vec<Cell>> =
            Sides::from_fn(|side| numbers[side].iter().map(|&number| sheets[side].cells[number].clone()).collect());
        let notes = cells.as_ref().map(|cells| CellSummary::of_all(cells)).transpose()?;
        let cells_at = |indices: Sides<usize>| Sides::from_fn(|side| &cells[side][indices[side]]);
        // Summing the cells up has reported any that cannot be decoded.
        let art_of = |cell: &Cell| cell.art_for_now().unwrap_or_default();
        let picture = |cell: &Cell| Raster::Rgba(art_of(cell).cropped(cell.size.rect()));
        let rules = self.rules();
        let art_differs = |indices: Sides<usize>| {
            let cells = cells_at(indices);
            !cells.map(art_of).are_equal()
                && !rules.allows(rules.compare(cells.map(picture).as_ref(), cells.actual.size.rect()))
        };

        let pairs = cells::pairs(notes.as_ref().map(Vec::as_slice));
        let mut changed = Vec::new();
        for &indices in &pairs {
            if !CellSummary::have_same_size_and_pivot(Sides::from_fn(|side| &notes[side][indices[side]]))
                || art_differs(indices)
            {
                changed.push(Sides::from_fn(|side| numbers[side][indices[side]]));
            }
        }
        let mut set = PictureSet::new(PictureKind::Cell, &rules);
        if !changed.is_empty() {
            for cells in pairs.into_iter().map(cells_at).filter(|cells| cells.expected.size == cells.actual.size) {
                // A cell for which there is no room is simply said to have changed.
                set.add(cells.actual.name.clone(), cells.map(picture).as_ref());
            }
        }
        let art = set.explain();
        let is_unexplained = |indices| !art.explained.contains(&cells_at(indices).actual.name) && art_differs(indices);
        let others = cells::changes(notes.as_ref().map(Vec::as_slice), is_unexplained);
        Ok(CellChanges { causes: causes::shortened([art.sentences, others].concat()), changed })
    }

    /// Plays the cells that changed, one after another.
    fn replay_of_cells(&self, sheets: Sides<&NamedSheet>, changed: &[Sides<usize>]) -> Result<Comparison> {
        let source = |side: Side| {
            let mut sequence = sheets[side].sheet.sequence_of("cells", changed.iter().map(|numbers| numbers[side]));
            for step in &mut sequence.steps {
                step.hold = Time::from_millis(CELL_MILLIS);
            }
            sheets[side].source(&sequence, &View::default())
        };
        Comparison::new(Sides::from_fn(source).transpose()?, self.rules())
    }

    /// The causes, cell by cell, if two pictures of one size differ and the expected one is plainly a grid.
    pub(super) fn grid_causes(&self, files: Sides<InputFile>) -> Option<Vec<String>> {
        let expected = files.expected.open_sheet(&SheetOptions::default()).ok()?;
        let [first, _, ..] = expected.cells() else { return None };
        let cell = first.size;
        let has_same_cells =
            |sheet: &Sheet| sheet.cells().len() == expected.cells().len() && sheet.cells()[0].size == cell;
        // The change may hide the grid of the actual picture, so that is cut like the expected one if it can be.
        let cut_alike = SheetOptions { cell: Some(cell), ..SheetOptions::default() };
        let is_cut_alike =
            files.expected.open_sheet(&cut_alike).is_ok_and(|cut| cut.grid_keys() == expected.grid_keys());
        let options = if is_cut_alike { cut_alike } else { SheetOptions::default() };
        let actual = files.actual.open_sheet(&options).ok().filter(has_same_cells)?;
        if !is_cut_alike && actual.grid_keys() != expected.grid_keys() {
            return None;
        }
        let sheets = names::name_alike(Sides { expected: &expected, actual: &actual }).ok()?;
        Some(self.cell_changes(sheets.as_ref()).ok()?.causes).filter(|causes| !causes.is_empty())
    }
}
