//! The part of a frame that APNG and WebP store.

use std::borrow::Cow;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::Frame;
use crate::base::{Pixmap, Raster, Rect, Region, Rgba, any_soft};

/// Estimates about a patch are made from about this many of its rows.
const SAMPLED_ROWS: usize = 24;
/// Sampled rows are at least this far apart, so that estimating stays cheap beside compressing.
const LEAST_SAMPLE_STEP: usize = 4;

/// A rectangle of a picture, before the zoom. It either replaces that part of the frame before, or is drawn over it.
#[derive(Clone, Copy)]
pub(super) struct FramePatch<'a> {
    pub picture: &'a Raster,
    /// Within the picture, and not empty.
    pub rect: Rect,
    /// If it is drawn over the frame before: that frame, and where the two may differ. Pixels that are the same in
    /// both are then stored as transparent.
    over: Option<(&'a Raster, &'a Region)>,
}

impl<'a> FramePatch<'a> {
    pub fn whole(picture: &'a Raster) -> Self {
        Self { picture, rect: picture.size().rect(), over: None }
    }

    /// What turns the frame before into this one, with its corner on a multiple of `alignment`; `None` if they are
    /// alike.
    pub fn of(frame: &Frame<'a>, alignment: i32, has_alpha: bool) -> Option<Self> {
        let Some((before, change)) = frame.previous else {
            return Some(Self::whole(frame.picture));
        };
        if change.rect.is_empty() {
            return None;
        }
        let left = change.rect.left / alignment * alignment;
        let top = change.rect.top / alignment * alignment;
        let replacing = Self { picture: frame.picture, rect: Rect { left, top, ..change.rect }, over: None };
        let blending = Self { over: Some((before, &change.damage)), ..replacing };

        let can_blend = !has_alpha || (!change.erases && changes_are_opaque(before, frame.picture, &change.damage));
        if can_blend && blending.estimate_cost() < replacing.estimate_cost() { Some(blending) } else { Some(replacing) }
    }

    /// Whether it is drawn over the frame before, rather than replacing its rectangle.
    pub fn blends(&self) -> bool {
        self.over.is_some()
    }

    pub fn width(&self) -> usize {
        self.rect.size().width as usize
    }

    pub fn height(&self) -> usize {
        self.rect.size().height as usize
    }

    /// The bytes of a row, counted from the patch's top: an index or RGBA for each pixel, as the picture has them.
    fn row(&self, y: usize) -> Cow<'a, [u8]> {
        let before = self.over.map(|(before, _)| before);
        match self.picture {
            Raster::Indexed(indices, _) => self.row_of(indices, before.and_then(Raster::indices), y),
            Raster::Rgba(pixels) => self.row_of(pixels, before.and_then(Raster::rgba), y),
        }
    }

    fn row_of<P: Pod + PartialEq>(
        &self,
        picture: &'a Pixmap<P>,
        before: Option<&Pixmap<P>>,
        y: usize,
    ) -> Cow<'a, [u8]> {
        let y = self.rect.rows().start + y;
        let columns = self.rect.columns();
        let Some((before, (_, damage))) = before.zip(self.over) else {
            return Cow::Borrowed(cast_slice(&picture.row(y)[columns]));
        };

        let mut bytes = vec![0; columns.len() * size_of::<P>()];
        let pixels: &mut [P] = cast_slice_mut(&mut bytes);
        for span in damage.spans(y, columns.clone()) {
            let stored = &mut pixels[span.start - columns.start..];
            let old = &before.row(y)[span.clone()];
            let new = &picture.row(y)[span];
            for (stored, (&old, &new)) in stored.iter_mut().zip(old.iter().zip(new)) {
                *stored = if old == new { P::zeroed() } else { new };
            }
        }
        Cow::Owned(bytes)
    }

    /// Calls `visit(above, row, times)` for each run of equal rows, from the top. Above the first row are zeros.
    pub fn each_distinct_row(&self, mut visit: impl FnMut(&[u8], &[u8], usize)) {
        let mut row = self.row(0);
        let mut above = Cow::Owned(vec![0; row.len()]);
        let mut times = 1;
        for y in 1..self.height() {
            let next = self.row(y);
            if next == row {
                times += 1;
                continue;
            }
            visit(&above, &row, times);
            above = row;
            row = next;
            times = 1;
        }
        visit(&above, &row, times);
    }

    /// Calls `visit(above, row)` for a few rows, evenly spread.
    pub fn each_sampled_row(&self, mut visit: impl FnMut(&[u8], &[u8])) {
        // An odd step does not fall in with art that repeats every 2, 4 or 8 rows.
        let step = (self.height() / SAMPLED_ROWS).max(LEAST_SAMPLE_STEP) | 1;
        for y in (step.div_ceil(2)..self.height()).step_by(step) {
            visit(&self.row(y - 1), &self.row(y));
        }
    }

    /// Whether it is cheaper as differences between neighbours, as a painting is, than as colours that recur.
    pub fn is_smooth(&self) -> bool {
        /// Recent colours are kept in a hash table of 2 to this power slots.
        const RECENT_BITS: u32 = 10;
        /// About how many bits a colour costs if it is in that table, and if it is not.
        const RECENT_COLOR_BITS: u32 = 6;
        const NEW_COLOR_BITS: u32 = 24;
        /// One pixel in so many of a sampled row is enough to tell.
        const COLUMN_STEP: usize = 3;

        if self.picture.indices().is_some() {
            return false;
        }
        let mut bits_as_colors = 0;
        let mut bits_as_differences = 0;
        let mut recent = [Rgba::CLEAR; 1 << RECENT_BITS];
        self.each_sampled_row(|above, row| {
            let above: &[Rgba] = cast_slice(above);
            let row: &[Rgba] = cast_slice(row);
            for x in (1..row.len()).step_by(COLUMN_STEP) {
                let pixel = row[x];
                // A pixel that repeats a neighbour is nearly free either way.
                if pixel == row[x - 1] || pixel == above[x] {
                    continue;
                }
                let slot = &mut recent[pixel.hash_slot(RECENT_BITS)];
                bits_as_colors += if *slot == pixel { RECENT_COLOR_BITS } else { NEW_COLOR_BITS };
                *slot = pixel;
                bits_as_differences += difference_bits(pixel, row[x - 1], above[x]);
            }
        });
        bits_as_differences < bits_as_colors
    }

    /// A rough measure of its compressed size: how many sampled pixels repeat neither neighbour.
    fn estimate_cost(&self) -> usize {
        let count = if self.picture.indices().is_some() { count_novel::<u8> } else { count_novel::<Rgba> };
        let mut cost = 0;
        self.each_sampled_row(|above, row| cost += count(above, row));
        cost
    }
}

/// About how many bits a pixel's red, green and blue cost as differences from the nearer of two neighbours.
fn difference_bits(pixel: Rgba, left: Rgba, above: Rgba) -> u32 {
    /// What a channel costs even if it is predicted exactly.
    const LEAST_BITS: u32 = 2;
    let mut bits = 0;
    for channel in 0..3 {
        let value = pixel.channels()[channel];
        let error = value.abs_diff(left.channels()[channel]).min(value.abs_diff(above.channels()[channel]));
        // An error may go either way, so this many are no larger.
        let possibilities = 2 * u32::from(error) + 1;
        bits += LEAST_BITS + possibilities.ilog2();
    }
    bits
}

/// How many pixels of a row are unlike both the one to their left and the one above.
fn count_novel<P: Pod + PartialEq>(above: &[u8], row: &[u8]) -> usize {
    let above: &[P] = cast_slice(above);
    let row: &[P] = cast_slice(row);
    let neighbours = row.iter().zip(&above[1..]);
    let mut count = 0;
    for (pixel, (left, up)) in row[1..].iter().zip(neighbours) {
        count += usize::from((pixel != left) & (pixel != up));
    }
    count
}

/// Whether every pixel that changed is now opaque. Viewers round differently when they blend any other, even over
/// nothing.
fn changes_are_opaque(before: &Raster, after: &Raster, damage: &Region) -> bool {
    fn check<P: Pod + PartialEq>(before: &Pixmap<P>, after: &Pixmap<P>, part: Rect, alpha: impl Fn(P) -> u32) -> bool {
        part.rows().all(|y| {
            let pixels = before.row(y)[part.columns()].iter().zip(&after.row(y)[part.columns()]);
            // With no early exit from a row, its loop vectorises.
            pixels.fold(true, |all, (&old, &new)| all & ((old == new) | (alpha(new) == 255)))
        })
    }
    match (before, after) {
        (Raster::Indexed(before, _), Raster::Indexed(after, palette)) => {
            let alpha = |index| palette.color(index).alpha();
            !any_soft(palette.colors()) || damage.rects().all(|part| check(before, after, part, alpha))
        }
        (Raster::Rgba(before), Raster::Rgba(after)) => {
            damage.rects().all(|part| check(before, after, part, Rgba::alpha))
        }
        _ => unreachable!("the frames of a render have one pixel type"),
    }
}
