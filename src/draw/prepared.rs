//! Cells prepared for drawing.

use std::{
    hash::{Hash, Hasher},
    ops::Range,
    sync::Arc,
};

use super::{
    compose::{Pixel, SPARE_PIXELS},
    item::{Item, Paint},
};
use crate::{
    base::{Pixmap, Size},
    sprite::CellId,
};

/// Rows are classed as transparent, opaque or mixed in groups of this many pixels. Shorter spans would cost more to
/// step through than they save.
const GROUP: usize = 32;

/// What a [`PreparedCell`] is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CellKey {
    pub cell: CellId,
    /// Whether it is mirrored left to right, and top to bottom.
    pub flip: [bool; 2],
    /// The paint that is already applied to its pixels.
    pub paint: Paint,
}

// It is hashed for every item of every frame, so all goes into one word.
impl Hash for CellKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let picture = self.cell << 2 | u32::from(self.flip[0]) << 1 | u32::from(self.flip[1]);
        // Turning the flash by part of a byte keeps it from cancelling a similar tint.
        let colors = self.paint.tint.bits() ^ self.paint.flash.bits().rotate_left(13);
        state.write_u64(u64::from(colors) << 32 | u64::from(picture));
    }
}

impl CellKey {
    /// The prepared cell that an item needs on a canvas of `P`.
    #[inline]
    pub fn of<P: Pixel>(item: &Item) -> Self {
        let paint = if P::PAINTS { Paint::PLAIN } else { item.paint };
        Self { cell: item.cell, flip: item.shape.flip(), paint }
    }
}

/// Part of a row that is not wholly transparent.
#[derive(Clone, Debug)]
pub(super) struct RowSpan {
    pub columns: Range<u32>,
    /// Whether every pixel in it is opaque, so that it can simply be copied.
    pub is_opaque: bool,
}

/// A cell's trimmed art in the canvas's pixel type, with the parts of each row that need drawing.
pub(super) struct PreparedCell<P> {
    pub pixels: Arc<Pixmap<P>>,
    /// For art so narrow that drawing whole rows is quicker than looking at spans: the pixels again, with spare ones
    /// after them so that the last row can be read in whole vectors.
    pub padded: Option<Vec<P>>,
    /// Whether every pixel is opaque.
    pub is_solid: bool,
    /// The spans of all rows, from the top and then from the left.
    spans: Vec<RowSpan>,
    /// Where each row's spans begin in `spans`, and then where the last row's end.
    row_starts: Vec<u32>,
}

impl<P: Pixel> PreparedCell<P> {
    pub fn new(mut pixels: Arc<Pixmap<P>>, flip: [bool; 2]) -> Self {
        if flip != [false; 2] {
            pixels = Arc::new(Arc::unwrap_or_clone(pixels).flipped(flip));
        }
        let Size { width, height } = pixels.size();

        let mut spans = Vec::new();
        let mut row_starts = vec![0];
        for y in 0..height as usize {
            push_spans(&mut spans, pixels.row(y));
            row_starts.push(spans.len() as u32);
        }

        let is_narrow = width as usize <= GROUP;
        let padded = is_narrow.then(|| [pixels.pixels(), &[P::zeroed(); SPARE_PIXELS]].concat());
        let is_solid_row = |span: &RowSpan| span.is_opaque && span.columns == (0..width);
        let is_solid = spans.len() == height as usize && spans.iter().all(is_solid_row);
        Self { pixels, padded, is_solid, spans, row_starts }
    }

    /// The spans of row `y`, from left to right.
    #[inline(always)]
    pub fn spans(&self, y: usize) -> &[RowSpan] {
        &self.spans[self.row_starts[y] as usize..self.row_starts[y + 1] as usize]
    }
}

/// Appends the spans of one row.
fn push_spans<P: Pixel>(spans: &mut Vec<RowSpan>, row: &[P]) {
    let row_start = spans.len();
    for (index, group) in row.chunks(GROUP).enumerate() {
        let mut is_opaque = true;
        let mut is_transparent = true;
        for pixel in group {
            is_opaque &= pixel.is_opaque();
            is_transparent &= *pixel == P::zeroed();
        }
        if is_transparent {
            continue;
        }
        let start = (index * GROUP) as u32;
        let end = start + group.len() as u32;
        match spans[row_start..].last_mut() {
            Some(last) if last.columns.end == start && last.is_opaque == is_opaque => last.columns.end = end,
            _ => spans.push(RowSpan { columns: start..end, is_opaque }),
        }
    }
}
