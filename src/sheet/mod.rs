//! Artists' files in; a [`Sheet`] of cells and sequences out.

mod cell;
mod colors;
mod cost;
mod grid;
mod guess;
mod keys;
mod lint;
mod load;
mod read;
mod select;
mod sequence;

use std::collections::HashSet;

pub use cell::{Art, Cell};
pub use colors::Colors;
pub use keys::{ColorKey, SheetOptions};
pub(crate) use keys::{FrameItem, Plays, SheetKeys};
pub(crate) use load::load;
pub(crate) use read::{Frames, PngIndex, PngStream, images, names_frames};
pub use sequence::{Direction, Sequence, Step};

use crate::base::{Diagnostic, Files, Result, Time};

/// Pictures, and the orders in which they play. Every file format is read into this.
///
/// It has at least one cell, every step names a cell that exists, and no two sequences share a name.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    cells: Vec<Cell>,
    sequences: Vec<Sequence>,
    layers: Vec<Layer>,
    /// The name of the file format.
    format: &'static str,
    /// The number of columns, if the cells were cut from a grid.
    columns: Option<usize>,
    /// How that grid was cut, whether as told or as found.
    grid: Option<grid::Grid>,
    /// What it was read from.
    pub(crate) files: Files,
    /// What was decided on the user's behalf, to be said on every run.
    choices: Vec<String>,
    /// What is wrong with the file without stopping it from loading, for `check`.
    warnings: Vec<Diagnostic>,
}

/// A layer of an Aseprite file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    /// Its name, after those of its groups: `body/arm`.
    pub name: String,
    /// Whether it is drawn.
    pub visible: bool,
}

impl Sheet {
    /// The name of the sequence that plays every cell, in a file that has no names to go by.
    pub const DEFAULT_SEQUENCE: &str = "default";

    /// A sheet with no sequences yet.
    pub(crate) fn new(format: &'static str, cells: Vec<Cell>) -> Self {
        Self { format, cells, ..Self::default() }
    }

    /// The cells, in the file's order.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The sequences, in the file's order.
    pub fn sequences(&self) -> &[Sequence] {
        &self.sequences
    }

    /// The sequence with this name.
    pub fn sequence(&self, name: &str) -> Option<&Sequence> {
        self.sequences.iter().find(|sequence| sequence.name == name)
    }

    /// The layers, bottom first; empty unless the file has layers.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The name of the file format that it was read from.
    pub fn format(&self) -> &str {
        self.format
    }

    /// What was decided for want of being told, such as the cell size. Show these to the user.
    pub fn choices(&self) -> &[String] {
        &self.choices
    }

    /// What is wrong with the file without stopping it from loading. [`lint`](Self::lint) includes these.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The keys that would cut its image the same way, one to a line; empty if it is no grid.
    pub(crate) fn grid_keys(&self) -> String {
        self.grid.map(|grid| grid.to_string()).unwrap_or_default()
    }

    /// How many steps its sequences have in all.
    pub(crate) fn step_count(&self) -> u64 {
        self.sequences.iter().map(|sequence| sequence.steps.len() as u64).sum()
    }

    /// A sequence of these cells, each held for the file's own duration.
    pub(crate) fn sequence_of(&self, name: &str, cells: impl IntoIterator<Item = usize>) -> Sequence {
        let step = |cell: usize| Step { cell, hold: self.cells[cell].duration.unwrap_or(Time::DEFAULT_HOLD) };
        Sequence::new(name, cells.into_iter().map(step).collect())
    }

    /// Decodes these cells in parallel, so that [`Cell::art`] cannot fail on them later.
    pub(crate) fn decode(&self, cells: impl IntoIterator<Item = usize>) -> Result<()> {
        let mut cells: Vec<usize> = cells.into_iter().collect();
        cells.sort_unstable();
        cells.dedup();
        Cell::decode_all(&Vec::from_iter(cells.into_iter().map(|cell| &self.cells[cell])))
    }

    /// Drops empty sequences, and renames a second `fall` to `fall-2`.
    fn settle_sequences(&mut self) {
        self.sequences.retain(|sequence| !sequence.steps.is_empty());
        let mut taken: HashSet<String> = self.sequences.iter().map(|sequence| sequence.name.clone()).collect();
        let mut last_number = std::collections::HashMap::new();
        for sequence in &mut self.sequences {
            let number = last_number.entry(sequence.name.clone()).or_insert(0);
            *number += 1;
            if *number > 1 {
                while !taken.insert(format!("{}-{number}", sequence.name)) {
                    *number += 1;
                }
                sequence.name = format!("{}-{number}", sequence.name);
            }
        }
    }
}
