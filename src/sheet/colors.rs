//! Counts a sheet's colours.

use rustc_hash::FxHashSet;

use super::Sheet;
use crate::base::Result;

/// The colours of a sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colors {
    /// How many there are, transparent aside.
    pub count: usize,
    /// Whether any is partly transparent.
    pub soft_alpha: bool,
}

impl Sheet {
    /// Decodes every cell, and counts the colours.
    pub fn colors(&self) -> Result<Colors> {
        self.decode(0..self.drawn_cells().len())?;
        // An atlas may give one picture any number of names.
        let mut seen = FxHashSet::default();
        let mut colors = FxHashSet::default();
        for cell in self.drawn_cells().iter() {
            if cell.is_deferred || seen.insert(std::ptr::from_ref(cell.decoded())) {
                let art = cell.art_for_now()?;
                let runs = art.pixels().pixels().chunk_by(PartialEq::eq);
                colors.extend(runs.map(|run| run[0]).filter(|color| color.a != 0));
            }
        }
        Ok(Colors { count: colors.len(), soft_alpha: colors.iter().any(|color| color.a != 255) })
    }
}
