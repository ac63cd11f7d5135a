//! The order in which a sheet plays when no sequence is chosen.

use std::collections::HashSet;

use super::Sheet;
use crate::base::words;

/// What a file says about the order of its cells.
#[derive(Clone, Debug, Default)]
pub(crate) enum CellOrder {
    /// They play as they are stored.
    #[default]
    Stored,
    /// They are stored in whatever order suited a packer, so they play in the order of their names.
    Packed,
    /// These cells are its frames. The others are only parts of them.
    Listed(Vec<usize>),
}

impl Sheet {
    /// The numbers of the cells that make up the whole sheet, in playing order.
    pub(crate) fn playing_order(&self) -> Vec<usize> {
        if let CellOrder::Listed(cells) = &self.order {
            return cells.clone();
        }
        let mut cells: Vec<usize> = (0..self.cells.len()).collect();
        if matches!(self.order, CellOrder::Stored) {
            return cells;
        }
        // One sequence that has each cell once is the atlas's own order.
        if let [only] = &self.sequences[..] {
            let played: Vec<usize> = only.steps.iter().map(|step| step.cell).collect();
            let distinct: HashSet<&usize> = played.iter().collect();
            if played.len() == cells.len() && distinct.len() == cells.len() {
                return played;
            }
        }
        cells.sort_by(|&a, &b| words::natural_order(&self.cells[a].name, &self.cells[b].name));
        cells
    }
}
