//! Compares two sheets cell by cell, and then sequence by sequence.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::{Compared, Diff, names::NamedSheet};
use crate::{
    base::{Raster, Result, Side, Sides, Time},
    compare::{
        causes::{self, Cause, PictureKind, PictureSet},
        cells::{self, CellSummary},
        comparison::{Comparison, Progress},
        outcome::{Outcome, Verdict},
        sequence_record::Playback,
    },
    pipeline::View,
    sheet::{Cell, Sequence, Sheet},
};

/// How long a report shows each changed cell.
const CELL_MILLIS: u64 = 600;

/// How the cells of two sheets differ.
struct CellChanges {
    causes: Vec<Cause>,
    /// The numbers of the cells whose art, size or pivot changed.
    changed: Vec<Sides<usize>>,
}

impl Diff {
    /// One outcome for each sequence, and before those one for the changes of cells that no sequence has shown.
    pub(super) fn diff_sheets(
        &self,
        sheets: Sides<&NamedSheet>,
        whole: &Outcome,
        progress: &dyn Progress,
    ) -> Result<Vec<Compared>> {
        let part = |name: &str| Outcome::new(&whole.path, Some(name), whole.expected.as_deref());
        let compare = |sequences: &Sides<Option<Sequence>>| {
            let sequences = sequences.as_ref().map(Option::as_ref);
            let name = sequences.newest().map_or("", |(_, sequence)| &sequence.name);
            match sequences.both() {
                Some(both) => self.diff_sequences(sheets, both, part(name), progress),
                None => self.lone_sequence(sheets, sequences, part(name)),
            }
        };
        let pairs = self.pair_sequences(sheets)?;
        // Collected in two steps, so that of several errors the earliest is given.
        let compared: Vec<Result<Compared>> = pairs.par_iter().with_max_len(1).map(compare).collect();
        let mut compared: Vec<Compared> = compared.into_iter().collect::<Result<_>>()?;

        let mut told = HashSet::new();
        for (sequences, _) in pairs.iter().zip(&compared).filter(|(_, (outcome, _))| !outcome.verdict.passes()) {
            for side in Side::BOTH {
                let steps = sequences[side].iter().flat_map(|sequence| &sequence.steps);
                told.extend(steps.map(|step| sheets[side].cells[step.cell].name.as_str()));
            }
        }
        let CellChanges { causes, changed } = self.cell_changes(sheets, &told)?;
        let mut cells = part("cells");
        cells.add_changes(causes);
        // To say that the cells have passed would be untrue if a sequence has shown a change in them.
        if told.is_empty() || !cells.verdict.passes() {
            let replay = if changed.is_empty() { None } else { self.replay_of_cells(sheets, &changed).ok() };
            compared.insert(0, (cells, replay));
        }
        if let Some((first, _)) = compared.first_mut() {
            first.notes.clone_from(&whole.notes);
        }
        Ok(compared)
    }

    /// The outcome for a sequence that both sheets have, and what a report should show for it.
    pub(super) fn diff_sequences(
        &self,
        sheets: Sides<&NamedSheet>,
        sequences: Sides<&Sequence>,
        outcome: Outcome,
        progress: &dyn Progress,
    ) -> Result<Compared> {
        let sources = Sides::from_fn(|side| sheets[side].source(sequences[side], &self.view)).transpose()?;
        let comparison = Comparison::new(sources, self.rules())?;
        let mut outcome = outcome.with_comparison(&comparison, progress)?;
        outcome.add_changes(playback_changes(sheets.map(|named| named.sheet), sequences));
        let replay = outcome.mismatch.is_some().then_some(comparison);
        Ok((outcome, replay))
    }

    /// The same, for a sequence that only one sheet has.
    fn lone_sequence(
        &self,
        sheets: Sides<&NamedSheet>,
        sequences: Sides<Option<&Sequence>>,
        outcome: Outcome,
    ) -> Result<Compared> {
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
        if let ([expected], [actual]) = (&mut expected[..], &actual[..]) {
            // Without tags, an export's only sequence is called after its cells.
            let is_untagged = is_renamed && [&*expected.name, &*actual.name].contains(&Sheet::DEFAULT_SEQUENCE);
            if is_untagged || sheets.all(|named| named.is_called_after_file) {
                expected.name.clone_from(&actual.name);
            }
        }
        let have_same_cells = !is_renamed || sheets.map(|named| named.cells.len()).are_equal();
        if let Some(others) = sheets.map(|named| named.sheet.other_cells()).both().filter(|_| have_same_cells) {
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

    /// It leaves out the cells whose names have been `told`.
    fn cell_changes(&self, sheets: Sides<&NamedSheet>, told: &HashSet<&str>) -> Result<CellChanges> {
        let numbers: Sides<Vec<usize>> = sheets.map(|named| {
            let is_wanted =
                |number: &usize| !named.spare.contains(number) && !told.contains(&*named.cells[*number].name);
            (0..named.cells.len()).filter(is_wanted).collect()
        });
        let cells: Sides<Vec<Cell>> =
            Sides::from_fn(|side| numbers[side].iter().map(|&number| sheets[side].cells[number].clone()).collect());
        let summaries = cells.as_ref().map(|cells| CellSummary::of_all(cells)).transpose()?;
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

        let pairs = cells::pairs(summaries.as_ref().map(Vec::as_slice));
        let mut changed = Vec::new();
        for &indices in &pairs {
            if !CellSummary::have_same_size_and_pivot(Sides::from_fn(|side| &summaries[side][indices[side]]))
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
        let others = cells::changes(summaries.as_ref().map(Vec::as_slice), is_unexplained);
        let causes = art.sentences.into_iter().chain(others.into_iter().map(Cause::from)).collect();
        Ok(CellChanges { causes: causes::shortened(causes), changed })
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
}

/// How two sequences differ in what one play of them does not show.
pub(super) fn playback_changes(sheets: Sides<&Sheet>, sequences: Sides<&Sequence>) -> Vec<String> {
    let Sides { expected, actual } = Sides::from_fn(|side| Playback::of(sheets[side], sequences[side]));
    actual.changes_from(&expected)
}
