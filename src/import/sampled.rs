//! An engine's animation as a sequence of cells, each made from the parts that it shows for a while.

use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use crate::{
    base::{Result, Size, Time, Vec2},
    sheet::{
        Cell, Sequence, Sheet, Step,
        parts::{self, Part, PartCells, Picture},
    },
};

/// Motion and fading are drawn this many times a second, as most games draw them.
const SAMPLES_PER_SECOND: u64 = 60;

/// The first moment after `time` at which what glides is drawn again.
pub(super) fn next_sample(time: Time) -> Time {
    let period = Time::new(1, SAMPLES_PER_SECOND);
    period * (time.whole(period) + 1)
}

/// What an animation shows for a while.
pub(super) struct PartStep {
    pub parts: Vec<Part>,
    pub hold: Time,
    /// What to call its cell, if that is new. Without a name, it has its number.
    pub name: String,
    /// The pictures that the animation chooses, as opposed to those that it only moves or leaves alone.
    pub chosen: Vec<Picture>,
    /// The point among its parts that is its cell's pivot.
    pub origin: Vec2,
}

impl PartStep {
    pub fn blank(hold: Time) -> Self {
        Self { parts: Vec::new(), hold, name: String::new(), chosen: Vec::new(), origin: Vec2::ZERO }
    }
}

/// Adds a step to a list, or lengthens the last one if that shows the same.
pub(super) fn push_merged(steps: &mut Vec<PartStep>, step: PartStep) {
    match steps.last_mut() {
        Some(last) if last.parts == step.parts => last.hold = last.hold + step.hold,
        _ => steps.push(step),
    }
}

/// Adds the step that an animation rests on, unless its last step shows the same.
pub(super) fn push_resting(steps: &mut Vec<PartStep>, rest: PartStep) {
    if steps.last().is_none_or(|last| last.parts != rest.parts) {
        steps.push(rest);
    }
}

/// Adds sequences to a sheet, with one cell for each different picture and pivot.
pub(super) struct SequenceMaker {
    pub cells: PartCells,
    /// By a cell's parts, and the bits of its pivot.
    number_of: FxHashMap<(Vec<Part>, [u64; 2]), usize>,
    /// A number for each set of chosen pictures.
    art_frames: FxHashMap<Vec<Picture>, usize>,
}

impl SequenceMaker {
    pub fn new(cells: PartCells) -> Self {
        Self { cells, number_of: FxHashMap::default(), art_frames: FxHashMap::default() }
    }

    /// A cell for each step, just large enough for its parts.
    pub fn cells_of(&mut self, steps: &[PartStep]) -> Result<Vec<Cell>, String> {
        let mut cells = Vec::new();
        for step in steps {
            let cell_box = parts::bounds(&step.parts);
            let mut cell = if cell_box.is_empty() {
                Cell::blank("", Size::new(1, 1))
            } else {
                self.cells.cell(step.parts.clone(), cell_box)?
            };
            cell.pivot = cell.pivot.map(|pivot| (step.origin + pivot.into()).to_array());
            cells.push(cell);
        }
        // A blank cell lies in the corner of another, so that it does not enlarge the canvas.
        let first_pivot = cells.iter().find_map(|cell| cell.pivot);
        for cell in &mut cells {
            cell.pivot = cell.pivot.or(first_pivot);
        }
        Ok(cells)
    }

    /// Adds a `sequence` of these steps, and those of their `cells` that the sheet does not have yet.
    pub fn add(
        &mut self,
        atlas: &mut Atlas,
        mut sequence: Sequence,
        steps: Vec<PartStep>,
        cells: Vec<Cell>,
    ) -> Result<()> {
        for (step, cell) in steps.into_iter().zip(cells) {
            let pivot_bits = cell.pivot.unwrap_or_default().map(f64::to_bits);
            let next_number = atlas.sheet.cells.len();
            let number = *self.number_of.entry((step.parts, pivot_bits)).or_insert(next_number);
            if number == next_number {
                let next_frame = self.art_frames.len();
                let art_frame =
                    (!step.chosen.is_empty()).then(|| *self.art_frames.entry(step.chosen).or_insert(next_frame));
                atlas.push(&step.name, cell)?.art_frame = art_frame;
            }
            sequence.steps.push(Step { cell: number, hold: step.hold });
        }
        atlas.add_sequence(sequence)
    }

    /// Gives a sheet what there is to say about the `pictures` that its parts show.
    pub fn finish(self, sheet: &mut Sheet, pictures: Sheet) {
        sheet.notes.extend(pictures.notes);
        sheet.warnings.extend(pictures.warnings);
        let drawn_cells = self.number_of.keys().filter(|(parts, _)| !parts.is_empty()).count();
        if self.cells.bytes > 0 || drawn_cells > pictures.cells.len() {
            sheet.source_art = Some(pictures.cells);
        }
    }
}
