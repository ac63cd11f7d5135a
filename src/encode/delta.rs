//! What changed from one frame to the next. Every animated format starts from this.

use bytemuck::Pod;

use crate::base::{Pixmap, Raster, Rect, Region, Rgba};

/// How a picture differs from the one before it.
pub(crate) struct Change {
    /// The smallest rectangle around the pixels that differ; empty if none does.
    pub rect: Rect,
    /// Outside this, none does, so there is no need to look.
    pub damage: Region,
    /// Whether a pixel that was at least half opaque no longer is.
    pub erases: bool,
}

impl Change {
    /// Compares two pictures within `damage`. Erasure is looked for only if they may have alpha.
    pub fn between(before: &Raster, after: &Raster, damage: Region, has_alpha: bool) -> Self {
        match (before, after) {
            (Raster::Indexed(before, _), Raster::Indexed(after, _)) => {
                Self::of_pixels(before, after, damage, has_alpha, |index| index != 0)
            }
            (Raster::Rgba(before), Raster::Rgba(after)) => Self::of_pixels(before, after, damage, has_alpha, is_shown),
            _ => unreachable!("the frames of a render have one pixel type"),
        }
    }

    fn of_pixels<P: Pod + PartialEq>(
        before: &Pixmap<P>,
        after: &Pixmap<P>,
        damage: Region,
        has_alpha: bool,
        is_shown: impl Fn(P) -> bool,
    ) -> Self {
        let mut rect = Rect::EMPTY;
        let mut erases = false;
        for part in damage.rects() {
            for y in part.rows() {
                let row = Rect { top: y as i32, bottom: y as i32 + 1, ..part };
                let old = &before.row(y)[part.columns()];
                let new = &after.row(y)[part.columns()];
                let looks_for_erasure = has_alpha && !erases;
                let can_add_nothing = !looks_for_erasure && rect.contains(row);
                if can_add_nothing || !differ(old, new) {
                    continue;
                }
                if looks_for_erasure {
                    erases =
                        old.iter().zip(new).fold(false, |any, (&old, &new)| any | (is_shown(old) & !is_shown(new)));
                }
                rect = widened(rect, row, old, new);
            }
        }
        Self { rect, damage, erases }
    }
}

/// Whether a pixel survives the cut to one bit of alpha.
#[inline(always)]
pub(super) fn is_shown(pixel: Rgba) -> bool {
    pixel.bits() >> 31 != 0
}

/// Compared as bytes, which the C library does quickest.
fn differ<P: Pod>(old: &[P], new: &[P]) -> bool {
    bytemuck::cast_slice::<P, u8>(old) != bytemuck::cast_slice::<P, u8>(new)
}

/// `rect`, grown to hold the differences in a row that has some. Only the ends that lie outside it need be searched.
fn widened<P: Pod + PartialEq>(rect: Rect, row: Rect, old: &[P], new: &[P]) -> Rect {
    let offset = |x: i32| (x - row.left).clamp(0, old.len() as i32) as usize;
    let left_end = if rect.is_empty() { old.len() } else { offset(rect.left) };
    let right_end = if rect.is_empty() { 0 } else { offset(rect.right) };
    let differences = || old.iter().zip(new).map(|(old, new)| old != new);

    let mut left = rect.left;
    if differ(&old[..left_end], &new[..left_end]) {
        left = row.left + differences().position(|differs| differs).unwrap_or(0) as i32;
    }
    let mut right = rect.right;
    if differ(&old[right_end..], &new[right_end..]) {
        right = row.left + differences().rposition(|differs| differs).unwrap_or(0) as i32 + 1;
    }
    rect.union(Rect { left, right, ..row })
}
