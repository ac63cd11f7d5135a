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
        self.decode(0..self.cells.len())?;
        let pixels = self.cells.iter().flat_map(|cell| cell.decoded().pixels().pixels().chunk_by(PartialEq::eq));
        let colors: FxHashSet<_> = pixels.map(|run| run[0]).filter(|color| color.a != 0).collect();
        Ok(Colors { count: colors.len(), soft_alpha: colors.iter().any(|color| color.a != 255) })
    }
}
