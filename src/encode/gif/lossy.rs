//! Lossy compression: a pixel that changed stays as the screen has it, where painting it is not worth the bytes.
//!
//! Frames take turns at one [`ViewerScreen`]. Error is measured from the colour that was drawn, so it never builds up,
//! and a pixel takes a new colour only as it changes, so nothing flickers.
//!
//! Each step is a loop of its own over whole words, with no branch, so that it vectorises.

use std::{hint::select_unpredictable, ops::Range};

use fearless_simd::{Level, dispatch};

use super::indices::{Indices, Repaint};
use crate::base::{Pixmap, Raster, Rect, Rgba, Size};

/// How much more an error counts in a flat area, where it shows as a speck or a ghost, and on an outline.
const FLAT_WEIGHT: u32 = 8;
const OUTLINE_WEIGHT: u32 = 2;
/// A pixel is on an outline if its green is at least this far from its neighbour's.
const OUTLINE_CONTRAST: u32 = 96;
/// The tolerance is worth the bytes of this many changes of index.
const EDGES_PER_TOLERANCE: i32 = 2;
/// A cost that nothing outweighs.
const FORBIDDEN: i32 = 1 << 28;

/// The colour that a pixel was drawn in. In place of alpha, it has the weight of an error; 0 if none is allowed.
#[derive(Clone, Copy)]
pub(super) struct TrueColor(u32);

/// Fills `out` for the pixels of a repaint that have a change near. A sprite may leave no trace on the `backdrop`.
#[inline(always)]
pub(super) fn true_colors(repaint: &Repaint, indices: &Indices, backdrop: &Raster, out: &mut Vec<TrueColor>) {
    out.clear();
    let [mut row_buffer, mut above_buffer, mut backdrop_buffer] = [const { Vec::new() }; 3];
    let Range { start: left, end: right } = repaint.rect.columns();
    for (y, start) in repaint.rect.rows().zip((0..).step_by(right - left)) {
        for span in indices.changed_groups(start..start + right - left) {
            let columns = left + span.start..left + span.end;
            let row = repaint.picture.colors(y, columns.clone(), &mut row_buffer);
            let above = repaint.picture.colors(y.saturating_sub(1), columns.clone(), &mut above_buffer);
            let still = backdrop.colors(y, columns, &mut backdrop_buffer);
            let at_end = |x: usize| TrueColor::new(row[x], [row[x], row[x], above[x]], still[x]);
            let first = out.len();
            out.resize(first + row.len(), at_end(row.len() - 1));
            out[first] = at_end(0);
            let pixels = row.windows(3).zip(above[1..].iter().zip(&still[1..]));
            for (out, (three, (&above, &still))) in out[first + 1..].iter_mut().zip(pixels) {
                *out = TrueColor::new(three[1], [three[0], three[2], above], still);
            }
        }
    }
}

impl TrueColor {
    #[inline(always)]
    fn new(color: Rgba, [left, right, above]: [Rgba; 3], backdrop: Rgba) -> Self {
        // Two of three, so that the rim of a flat area counts too. That is where a slow scroll changes it.
        let is_flat = u32::from(color == left) + u32::from(color == right) + u32::from(color == above) >= 2;
        let is_outline = level(color.bits(), 1).abs_diff(level(left.bits(), 1)) >= OUTLINE_CONTRAST;
        let weight = 1 + u32::from(is_flat) * (FLAT_WEIGHT - 1) + u32::from(is_outline) * (OUTLINE_WEIGHT - 1);
        Self(color.bits() & 0xff_ffff | (weight * u32::from(color != backdrop)) << 24)
    }

    /// The weighted error that is added by leaving the `shown` colour in place of the `nearest`.
    #[inline(always)]
    fn skipping_cost(self, shown: Rgba, nearest: Rgba, tolerance: i32) -> i32 {
        let weight = level(self.0, 3) as i32;
        let cost = (self.error(shown) - self.error(nearest)).max(0) * weight;
        let must_paint = (cost > tolerance) | ((weight == 0) & (shown != nearest)) | (shown == Rgba::CLEAR);
        select_unpredictable(must_paint, FORBIDDEN, cost)
    }

    #[inline(always)]
    fn error(self, color: Rgba) -> i32 {
        let squared = |channel| (level(self.0, channel) as i32 - level(color.bits(), channel) as i32).pow(2);
        squared(0) + squared(1) + squared(2)
    }
}

#[inline(always)]
fn level(color: u32, channel: u32) -> u32 {
    color >> (8 * channel) & 0xff
}

/// What a viewer shows, before the zoom.
pub(super) struct ViewerScreen {
    colors: Pixmap,
    /// The index that each pixel has in the file's palette; 0 if it was painted from another, or not at all.
    indices: Pixmap<u8>,
    tolerance: i32,
    level: Level,
}

/// An image before anything is given up, but for its indices.
pub(super) struct WantedImage<'a> {
    pub rect: Rect,
    pub true_colors: &'a [TrueColor],
    pub palette: &'a [Rgba],
    pub has_own_palette: bool,
}

/// Part of a row: what is wanted there, and what is shown.
struct Span<'a> {
    true_colors: &'a [TrueColor],
    changes: &'a [u8],
    indices: &'a mut [u8],
    shown: &'a mut [Rgba],
    shown_indices: &'a mut [u8],
}

/// Paints the spans of one image.
struct SpanPainter {
    palette: [Rgba; 256],
    /// All ones if the image has the file's palette, so that the screen's indices are of use; otherwise 0.
    shared: u8,
    tolerance: i32,
    /// For each pixel of a span, the colour of its index,
    nearest: Vec<Rgba>,
    /// and how much more it costs to paint than to skip.
    costs: Vec<i32>,
}

impl ViewerScreen {
    pub fn new(size: Size, tolerance: f64, level: Level) -> Self {
        Self { colors: Pixmap::blank(size), indices: Pixmap::blank(size), tolerance: tolerance as i32, level }
    }

    pub fn clear(&mut self, rect: Rect) {
        for y in rect.rows() {
            self.colors.row_mut(y)[rect.columns()].fill(Rgba::CLEAR);
            self.indices.row_mut(y)[rect.columns()].fill(0);
        }
    }

    /// Makes transparent those of `indices` that are not worth painting, and shows the rest.
    pub fn paint(&mut self, wanted: &WantedImage, indices: &mut Indices) {
        dispatch!(self.level, _ => self.paint_rows(wanted, indices));
        indices.changes.clear();
    }

    #[inline(always)]
    fn paint_rows(&mut self, wanted: &WantedImage, indices: &mut Indices) {
        let columns = wanted.rect.columns();
        let width = columns.len();
        let mut painter = SpanPainter {
            palette: std::array::from_fn(|index| wanted.palette.get(index).copied().unwrap_or(Rgba::CLEAR)),
            shared: u8::from(!wanted.has_own_palette).wrapping_neg(),
            tolerance: self.tolerance,
            nearest: vec![Rgba::CLEAR; width],
            costs: vec![0; width],
        };
        indices.drop_unchanged();
        let mut true_colors = wanted.true_colors;
        let mut spans = Vec::new();
        for (y, start) in wanted.rect.rows().zip((0..).step_by(width)) {
            spans.clear();
            spans.extend(indices.changed_groups(start..start + width));
            for span in &spans {
                let place = start + span.start..start + span.end;
                let on_screen = columns.start + span.start..columns.start + span.end;
                painter.paint(&mut Span {
                    true_colors: true_colors.split_off(..span.len()).unwrap_or_default(),
                    changes: indices.changes.get(place.clone()).unwrap_or_default(),
                    indices: &mut indices.all[place],
                    shown: &mut self.colors.row_mut(y)[on_screen.clone()],
                    shown_indices: &mut self.indices.row_mut(y)[on_screen],
                });
            }
        }
    }
}

impl SpanPainter {
    #[inline(always)]
    fn paint(&mut self, span: &mut Span) {
        for (nearest, &index) in self.nearest.iter_mut().zip(&*span.indices) {
            *nearest = self.palette[usize::from(index)];
        }
        // Over a blank screen, every pixel must be painted.
        if !span.changes.is_empty() {
            self.offer_repainting(span);
            self.weigh(span);
            let switch = self.edge_cost();
            skip_where_cheaper(&mut self.costs[..span.indices.len()], span.indices, switch);
        }
        let screen = span.shown.iter_mut().zip(&mut *span.shown_indices);
        for ((shown, shown_index), (&index, &color)) in screen.zip(span.indices.iter().zip(&self.nearest)) {
            *shown = select_unpredictable(index == 0, *shown, color);
            *shown_index = select_unpredictable(index == 0, *shown_index, index & self.shared);
        }
    }

    /// The bytes of a change of index, as an error.
    #[inline(always)]
    fn edge_cost(&self) -> i32 {
        1 + self.tolerance / EDGES_PER_TOLERANCE
    }

    /// An unchanged pixel may be painted again, in the very colour that it has.
    #[inline(always)]
    fn offer_repainting(&mut self, span: &mut Span) {
        let pixels = span.indices.iter_mut().zip(&mut self.nearest).zip(span.changes);
        let screen = span.shown.iter().zip(&*span.shown_indices);
        for (((index, nearest), &change), (&shown, &shown_index)) in pixels.zip(screen) {
            *index = select_unpredictable(change == 0, shown_index & self.shared, *index);
            *nearest = select_unpredictable(change == 0, shown, *nearest);
        }
    }

    #[inline(always)]
    fn weigh(&mut self, span: &Span) {
        let edge_cost = self.edge_cost();
        self.costs[0] = edge_cost;
        for (cost, (index, left)) in self.costs[1..].iter_mut().zip(span.indices[1..].iter().zip(&*span.indices)) {
            *cost = edge_cost * i32::from(index != left);
        }
        let colors = span.true_colors.iter().zip(&*span.shown).zip(&self.nearest);
        for ((cost, &index), ((color, &shown), &nearest)) in self.costs.iter_mut().zip(&*span.indices).zip(colors) {
            let skipping = color.skipping_cost(shown, nearest, self.tolerance);
            *cost = select_unpredictable(index == 0, FORBIDDEN, *cost - skipping);
        }
    }
}

/// Takes away the indices that are best skipped, given how much more each `costs` to paint than to skip.
///
/// This is Viterbi's algorithm, with two states. Going from one to the other costs `switch`.
#[inline(always)]
fn skip_where_cheaper(costs: &mut [i32], indices: &mut [u8], switch: i32) {
    // Forward, each cost takes in those of the best ways to get there.
    let mut before = switch;
    for cost in &mut *costs {
        *cost += before;
        before = (*cost).max(-switch).min(switch);
    }
    let mut limit = -switch;
    for (index, &cost) in indices.iter_mut().zip(&*costs).rev() {
        *index = select_unpredictable(cost < limit, *index, 0);
        limit = select_unpredictable(cost < limit, switch, -switch);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_other_choice_of_skips_is_cheaper() {
        const PIXELS: usize = 8;
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let switch = random.i32(1..10);
            let costs: [i32; PIXELS] = std::array::from_fn(|_| random.i32(-20..20));
            let total = |paints: [u8; PIXELS]| {
                let switches = [&[0], &paints[..], &[0]].concat().chunk_by(u8::eq).count() as i32 - 1;
                switches * switch + costs.iter().zip(paints).map(|(cost, paint)| cost * i32::from(paint)).sum::<i32>()
            };
            let mut chosen = [1; PIXELS];
            skip_where_cheaper(&mut costs.clone(), &mut chosen, switch);
            let least = (0..=u8::MAX).map(|bits| total(std::array::from_fn(|at| bits >> at & 1))).min();
            assert_eq!(Some(total(chosen)), least, "{costs:?}, {switch}");
        }
    }
}
