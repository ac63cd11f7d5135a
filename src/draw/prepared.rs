//! Cells prepared for drawing.

use std::{
    hash::{Hash, Hasher},
    ops::Range,
    sync::Arc,
};

use super::{
    compose::Pixel,
    item::{Item, Paint},
};
use crate::{
    base::{Pixmap, Size},
    sprite::CellId,
};

/// Pixels are sorted into empty, opaque and mixed in groups of this many.
const GROUP: usize = 32;

/// What a stamp is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CellKey {
    pub cell: CellId,
    pub flip: [bool; 2],
    pub paint: Paint,
}

// Hashed for every item of every frame, so in one word.
impl Hash for CellKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let picture = self.cell << 2 | u32::from(self.flip[0]) << 1 | u32::from(self.flip[1]);
        state.write_u64(
            u64::from(self.paint.tint.bits() ^ self.paint.flash.bits().rotate_left(13)) << 32 | u64::from(picture),
        );
    }
}

impl CellKey {
    #[inline]
    pub fn of<P: Pixel>(item: &Item) -> Self {
        Self { cell: item.cell, flip: item.flip(), paint: if P::PAINTS { Paint::PLAIN } else { item.paint } }
    }
}

/// Part of a row that has something in it.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub columns: Range<u32>,
    pub opaque: bool,
}

/// A cell's art in the canvas's pixel type, with the parts of each row that can be skipped or simply copied.
pub(super) struct PreparedCell<P> {
    pub pixels: Arc<Pixmap<P>>,
    /// If rows are so short that drawing them whole is quicker than looking at their spans: the pixels again, with
    /// spare ones after them so that the last row can be read as whole vectors.
    pub narrow: Option<Vec<P>>,
    /// Whether every pixel is opaque.
    pub is_solid: bool,
    spans: Vec<Span>,
    /// Where each row's spans begin.
    rows: Vec<u32>,
}

impl<P: Pixel> PreparedCell<P> {
    pub fn new(pixels: Arc<Pixmap<P>>, flip: [bool; 2]) -> Self {
        let pixels = if flip == [false; 2] { pixels } else { Arc::new(Arc::unwrap_or_clone(pixels).flipped(flip)) };
        let (mut spans, mut rows) = (Vec::<Span>::new(), vec![0]);
        for y in 0..pixels.size().height as usize {
            for (group, start) in pixels.row(y).chunks(GROUP).zip((0..).step_by(GROUP)) {
                let (opaque, empty) = group.iter().fold((true, true), |(opaque, empty), pixel| {
                    (opaque & pixel.is_opaque(), empty & (*pixel == P::zeroed()))
                });
                let end = start + group.len() as u32;
                match spans[rows[y] as usize..].last_mut() {
                    _ if empty => {}
                    Some(last) if last.columns.end == start && last.opaque == opaque => last.columns.end = end,
                    _ => spans.push(Span { columns: start..end, opaque }),
                }
            }
            rows.push(spans.len() as u32);
        }
        let narrow = (pixels.size().width as usize <= GROUP).then(|| [pixels.pixels(), &[P::zeroed(); 16]].concat());
        let Size { width, height } = pixels.size();
        let is_solid =
            spans.len() == height as usize && spans.iter().all(|span| span.opaque && span.columns == (0..width));
        Self { pixels, narrow, is_solid, spans, rows }
    }

    #[inline(always)]
    pub fn spans(&self, y: usize) -> &[Span] {
        &self.spans[self.rows[y] as usize..self.rows[y + 1] as usize]
    }
}
