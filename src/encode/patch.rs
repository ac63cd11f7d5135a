//! The part of a frame that APNG and WebP store.

use std::borrow::Cow;

use bytemuck::{Pod, cast_slice_mut};

use super::Frame;
use crate::base::{Pixmap, Raster, Rect, Region, Rgba};

/// Guesses about a patch are made from about this many of its rows.
const SAMPLED_ROWS: usize = 24;

/// A rectangle of a picture, before the zoom.
#[derive(Clone, Copy)]
pub(super) struct Patch<'a> {
    pub picture: &'a Raster,
    pub rect: Rect,
    /// The picture before and where it may differ, if what is unchanged is stored as transparent.
    over: Option<(&'a Raster, &'a Region)>,
}

impl<'a> Patch<'a> {
    pub fn whole(picture: &'a Raster) -> Self {
        Self { picture, rect: picture.size().rect(), over: None }
    }

    /// What turns the frame before into this one, with its corner on a multiple of `grid`; `None` if they are alike.
    pub fn of(frame: &Frame<'a>, grid: i32, has_alpha: bool) -> Option<Self> {
        let Some((before, change)) = frame.previous else { return Some(Self::whole(frame.picture)) };
        if change.rect.is_empty() {
            return None;
        }
        let rect = Rect { left: change.rect.left / grid * grid, top: change.rect.top / grid * grid, ..change.rect };
        let replacing = Self { picture: frame.picture, rect, over: None };
        let blending = Self { over: Some((before, &change.damage)), ..replacing };
        let can_blend = !has_alpha || (!change.erases && changes_are_opaque(before, frame.picture, &change.damage));
        Some(if can_blend && blending.detail() < replacing.detail() { blending } else { replacing })
    }

    /// Whether it is drawn over the frame before, where it would replace its rectangle.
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
        match self.picture {
            Raster::Indexed(indices, _) => self.row_of(indices, Raster::indices, y),
            Raster::Rgba(pixels) => self.row_of(pixels, Raster::rgba, y),
        }
    }

    fn row_of<P: Pod + PartialEq>(
        &self,
        picture: &'a Pixmap<P>,
        pixels_of: fn(&Raster) -> Option<&Pixmap<P>>,
        y: usize,
    ) -> Cow<'a, [u8]> {
        let (y, columns) = (self.rect.rows().start + y, self.rect.columns());
        let Some((before, damage)) = self.over.and_then(|(before, damage)| Some((pixels_of(before)?, damage))) else {
            return Cow::Borrowed(bytemuck::cast_slice(&picture.row(y)[columns]));
        };
        let mut row = vec![0; columns.len() * size_of::<P>()];
        for span in damage.spans(y, columns.clone()) {
            let pairs = before.row(y)[span.clone()].iter().zip(&picture.row(y)[span.clone()]);
            for (stored, (&old, &new)) in cast_slice_mut(&mut row)[span.start - columns.start..].iter_mut().zip(pairs) {
                *stored = if old == new { P::zeroed() } else { new };
            }
        }
        Cow::Owned(row)
    }

    /// Calls `take` with each row that is unlike the one above it: with that one, this one, and how many times it comes.
    /// Above the first are zeros.
    pub fn each_distinct_row(&self, mut take: impl FnMut(&[u8], &[u8], usize)) {
        let mut row = self.row(0);
        let (mut above, mut times) = (Cow::Owned(vec![0; row.len()]), 1);
        for next in (1..self.height()).map(|y| self.row(y)) {
            if next != row {
                take(&above, &row, std::mem::take(&mut times));
                (above, row) = (row, next);
            }
            times += 1;
        }
        take(&above, &row, times);
    }

    /// Whether it is cheaper as differences between neighbours, as a painting is, than as colours that recur.
    pub fn is_smooth(&self) -> bool {
        if self.picture.indices().is_some() {
            return false;
        }
        // A rough count of bits each way, for the pixels that neither gets for nothing.
        let (mut as_colors, mut as_differences, mut recent) = (0, 0, [Rgba::CLEAR; 1024]);
        self.sample(|above, row| {
            let (above, row): (&[Rgba], &[Rgba]) = (bytemuck::cast_slice(above), bytemuck::cast_slice(row));
            for x in (1..row.len()).step_by(3).filter(|&x| row[x] != row[x - 1] && row[x] != above[x]) {
                let slot = &mut recent[(row[x].bits().wrapping_mul(0x9e37_79b1) >> 22) as usize];
                as_colors += if std::mem::replace(slot, row[x]) == row[x] { 6 } else { 24 };
                let bits = |channel: usize| {
                    let [ours, left, up] = [row[x], row[x - 1], above[x]].map(|pixel| pixel.channels()[channel]);
                    2 + (2 * u32::from(ours.abs_diff(left).min(ours.abs_diff(up))) + 1).ilog2()
                };
                as_differences += (0..3).map(bits).sum::<u32>();
            }
        });
        as_differences < as_colors
    }

    /// Calls `look` with some rows, evenly spread, each after the row above it.
    pub fn sample(&self, mut look: impl FnMut(&[u8], &[u8])) {
        let step = (self.height() / SAMPLED_ROWS).max(4) | 1;
        for y in (step.div_ceil(2)..self.height()).step_by(step) {
            look(&self.row(y - 1), &self.row(y));
        }
    }

    /// A guess at its cost: how many sampled pixels are unlike both the one to the left and the one above.
    fn detail(&self) -> usize {
        fn count<P: Pod + PartialEq>(above: &[u8], row: &[u8]) -> usize {
            let (above, row): (&[P], &[P]) = (bytemuck::cast_slice(above), bytemuck::cast_slice(row));
            let neighbours = row.iter().zip(&above[1..]);
            row[1..]
                .iter()
                .zip(neighbours)
                .map(|(pixel, (left, up))| usize::from((pixel != left) & (pixel != up)))
                .sum()
        }
        let count = if self.picture.indices().is_some() { count::<u8> } else { count::<Rgba> };
        let mut detail = 0;
        self.sample(|above, row| detail += count(above, row));
        detail
    }
}

/// Viewers round differently when they blend soft alpha, even over nothing. Indices are never soft.
fn changes_are_opaque(before: &Raster, after: &Raster, damage: &Region) -> bool {
    let Some((before, after)) = before.rgba().zip(after.rgba()) else { return true };
    damage.rects().all(|part| {
        part.rows().all(|y| {
            let pairs = before.row(y)[part.columns()].iter().zip(&after.row(y)[part.columns()]);
            pairs.fold(true, |opaque, (old, new)| opaque & ((old == new) | (new.bits() >> 24 == 255)))
        })
    })
}
