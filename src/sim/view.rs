//! From the world to the canvas.

use crate::base::{Affine, Area, Vec2};

/// Takes the world to the canvas, for sprites of one parallax. Nothing else knows how the camera affects a point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ViewTransform {
    /// Where the world's origin is on the canvas.
    scroll: Vec2,
}

impl ViewTransform {
    /// The view of a camera that has `corner` at the top left of the canvas.
    #[inline]
    pub(super) fn new(corner: Vec2, parallax: Vec2) -> Self {
        Self { scroll: -corner * parallax }
    }

    /// Where a point of the world is on the canvas.
    #[inline]
    pub fn point(self, point: Vec2) -> Vec2 {
        point + self.scroll
    }

    /// Where an area of the world is on the canvas.
    #[inline]
    pub fn area(self, area: Area) -> Area {
        Area { low: self.point(area.low), high: self.point(area.high) }
    }

    /// A transform into the world, followed by this one.
    #[inline]
    pub fn after(self, to_world: Affine) -> Affine {
        to_world.shifted(self.scroll)
    }

    /// How far its scroll is from the nearest whole pixel: from -0.5 up to, but not including, 0.5.
    #[inline]
    pub(super) fn subpixel(self) -> Vec2 {
        self.scroll - self.whole_pixels()
    }

    /// The same view, with another [`subpixel`](Self::subpixel) part.
    #[inline]
    pub(super) fn with_subpixel(self, subpixel: Vec2) -> Self {
        Self { scroll: self.whole_pixels() + subpixel }
    }

    #[inline]
    fn whole_pixels(self) -> Vec2 {
        self.scroll.map(|scroll| (scroll + 0.5).floor())
    }
}
