//! What changed from one frame to the next. Every animated format starts from this.

use crate::base::{Pixmap, Raster, Rect, Region, Rgba};

pub(crate) struct Change {
    /// The smallest rectangle around the pixels that differ; empty if none does.
    pub rect: Rect,
    /// Outside this, none does, so there is no need to look.
    pub damage: Region,
    /// Whether a pixel that was at least half opaque no longer is.
    pub erases: bool,
}

impl Change {
    /// Compares two pictures within `damage`. Erasure is looked for only if `has_alpha`.
    pub fn between(before: &Raster, after: &Raster, damage: Region, has_alpha: bool) -> Self {
        let (rect, erases) = match (before, after) {
            (Raster::Indexed(before, _), Raster::Indexed(after, _)) => {
                compare(before, after, &damage, has_alpha, |index| index != 0)
            }
            (Raster::Rgba(before), Raster::Rgba(after)) => compare(before, after, &damage, has_alpha, is_shown),
            _ => unreachable!("the frames of a render have one pixel type"),
        };
        Self { rect, damage, erases }
    }
}

/// Whether a pixel survives the cut to one bit of alpha.
#[inline(always)]
pub(super) fn is_shown(pixel: Rgba) -> bool {
    pixel.bits() >> 31 != 0
}

fn compare<P: bytemuck::Pod + PartialEq>(
    before: &Pixmap<P>,
    after: &Pixmap<P>,
    damage: &Region,
    has_alpha: bool,
    is_shown: impl Fn(P) -> bool,
) -> (Rect, bool) {
    let differ = |a: &[P], b: &[P]| bytemuck::cast_slice::<P, u8>(a) != bytemuck::cast_slice::<P, u8>(b);
    let (mut changed, mut erases) = (Rect::EMPTY, false);
    for part in damage.rects() {
        for y in part.rows() {
            let (old, new) = (&before.row(y)[part.columns()], &after.row(y)[part.columns()]);
            let looks_for_erasure = has_alpha && !erases;
            if (!looks_for_erasure && changed.contains(Rect { top: y as i32, bottom: y as i32 + 1, ..part }))
                || !differ(old, new)
            {
                continue;
            }
            if looks_for_erasure {
                erases = old.iter().zip(new).fold(false, |any, (&old, &new)| any | (is_shown(old) & !is_shown(new)));
            }
            // Only the ends that lie outside the rectangle so far can widen it.
            let inside = |x: i32| (x - part.left).clamp(0, old.len() as i32) as usize;
            let (left, right) =
                if changed.is_empty() { (old.len(), 0) } else { (inside(changed.left), inside(changed.right)) };
            let pairs = || old.iter().zip(new);
            let first = differ(&old[..left], &new[..left]).then(|| pairs().position(|(old, new)| old != new)).flatten();
            let last =
                differ(&old[right..], &new[right..]).then(|| pairs().rposition(|(old, new)| old != new)).flatten();
            for x in [first, last].map(|x| x.map_or(changed.left, |x| part.left + x as i32)) {
                changed = changed.union(Rect::new(x, y as i32, 1, 1));
            }
        }
    }
    (changed, erases)
}
