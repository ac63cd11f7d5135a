//! Finds the art that a grid cuts through.

use std::ops::Range;

use crate::sheet::{Art, Cell};

/// Fainter pixels, such as a glow's, may reach the edge of a cell without looking cut.
const SOLID_ALPHA: u8 = 128;
/// A grid is a tile set if at least one cell in this many is solid throughout.
const CELLS_PER_TILE: usize = 10;
/// A grid is suspect if art crosses at least one cut for this many drawn cells.
const CELLS_PER_CROSSING: usize = 6;
/// A piece of art is a sliver if its cell is at least this many times as deep.
const SLIVERS_PER_CELL: usize = 4;

/// Neighbours in a grid that seem to share one drawing. There is `art` for each of the `cells`.
pub(crate) fn crossed_cuts(cells: &[Cell], art: &[&Art], columns: usize) -> Vec<[usize; 2]> {
    // Tiles are meant to meet, and so are the parts of the larger things among them.
    let is_tile = |(cell, art): &(&Cell, &&Art)| {
        art.rect() == cell.size.rect() && art.pixels().pixels().iter().all(|pixel| pixel.a >= SOLID_ALPHA)
    };
    if cells.iter().zip(art).filter(is_tile).count() * CELLS_PER_TILE >= cells.len() {
        return Vec::new();
    }
    let mut found = Vec::new();
    for first in 0..cells.len() {
        let right = Some(first + 1).filter(|next| next % columns != 0);
        let below = Some(first + columns).filter(|&next| next < cells.len());
        for (axis, second) in [right, below].into_iter().enumerate() {
            let lines = |cell: usize| CellLines { cell: &cells[cell], art: art[cell], axis };
            let Some(second) = second else { continue };
            let before = lines(first);
            let after = lines(second);
            if before.run_into(&after) {
                let is_stray = before.has_sliver(before.all().rev()) || after.has_sliver(after.all());
                found.push(([first, second], is_stray));
            }
        }
    }
    // A wrong grid cuts many drawings. In a right one a few may meet by chance, or span two cells by design.
    let is_widespread = found.len() * CELLS_PER_CROSSING >= art.iter().filter(|art| !art.rect().is_empty()).count();
    found.into_iter().filter(|&(_, is_stray)| is_widespread || is_stray).map(|(pair, _)| pair).collect()
}

/// A cell seen as columns (axis 0) or as rows (axis 1).
struct CellLines<'a> {
    cell: &'a Cell,
    art: &'a Art,
    axis: usize,
}

impl CellLines<'_> {
    fn side(&self, axis: usize) -> i32 {
        [self.cell.size.width, self.cell.size.height][axis] as i32
    }

    /// Which pixels of a line are solid.
    fn solid(&self, line: i32) -> impl Iterator<Item = bool> {
        let rect = self.art.rect();
        (0..self.side(1 - self.axis)).map(move |along| {
            let (x, y) = if self.axis == 0 { (line, along) } else { (along, line) };
            let is_inside = (rect.left..rect.right).contains(&x) && (rect.top..rect.bottom).contains(&y);
            is_inside && self.art.pixels()[((x - rect.left) as u32, (y - rect.top) as u32)].a >= SOLID_ALPHA
        })
    }

    fn all(&self) -> Range<i32> {
        0..self.side(self.axis)
    }

    fn is_drawn(&self, line: i32) -> bool {
        self.solid(line).any(|solid| solid)
    }

    fn has_gutter(&self) -> bool {
        !self.all().all(|line| self.is_drawn(line))
    }

    /// Whether the art at the start of `lines` is a thin piece, apart from the cell's own drawing.
    fn has_sliver(&self, lines: impl Iterator<Item = i32>) -> bool {
        let mut drawn = lines.map(|line| self.is_drawn(line));
        let depth = drawn.by_ref().take_while(|&drawn| drawn).count();
        depth * SLIVERS_PER_CELL <= self.all().len() && drawn.any(|drawn| drawn)
    }

    /// Whether one outline crosses from this cell to `next`, though there is a gap where the cut could have been.
    ///
    /// Sprites that fill their cells touch too, but their outlines differ or they leave no such gap.
    fn run_into(&self, next: &Self) -> bool {
        let mut both = 0;
        let mut either = 0;
        for (ours, theirs) in self.solid(self.side(self.axis) - 1).zip(next.solid(0)) {
            both += u32::from(ours && theirs);
            either += u32::from(ours || theirs);
        }
        // One pixel may touch by chance. An outline that goes on matches in at least two thirds of its pixels.
        let outlines_match = both >= 2 && 3 * both >= 2 * either;
        outlines_match && (self.has_gutter() || next.has_gutter())
    }
}
