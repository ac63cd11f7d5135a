//! What the sheets of one load hold between them, which has the same limits as one sheet.

use crate::{base::limits, sheet::Sheet};

/// How much some sheets hold.
#[derive(Clone, Copy, Default)]
pub(super) struct SheetTotals {
    pub cells: u64,
    /// In all their sequences.
    pub steps: u64,
    /// In all the layers of their maps.
    pub tiles: u64,
}

impl SheetTotals {
    pub fn of(sheet: &Sheet) -> Self {
        Self {
            cells: sheet.drawn_cells().len() as u64,
            steps: sheet.sequences.iter().map(|sequence| sequence.steps.len() as u64).sum(),
            tiles: sheet.levels().iter().map(|level| level.tile_count()).sum(),
        }
    }

    /// Counts more, and checks the sum.
    pub fn add(&mut self, more: Self) -> Result<(), String> {
        self.cells += more.cells;
        self.steps += more.steps;
        self.tiles += more.tiles;
        self.check()
    }

    pub fn check(self) -> Result<(), String> {
        limits::CELLS.check(self.cells)?;
        limits::STEPS.check(self.steps)?;
        limits::MAP_TILES.check(self.tiles)
    }
}
