//! From the world to the canvas.

use crate::base::{Affine, Area, Vec2};

/// Takes the world to the canvas, for one sprite: a scroll, and then the camera's zoom.
///
/// Sprites are settled on whole pixels between the two steps, so that a zoom enlarges those very pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ViewTransform {
    /// Where the world's origin is on the canvas, before the zoom.
    pub scroll: Vec2,
    /// `None` if the camera's zoom is 1, or the sprite is pinned to the canvas.
    pub zoom: Option<ViewZoom>,
}

/// Enlarges or shrinks the canvas.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ViewZoom {
    /// Above zero.
    pub factor: f64,
    /// Where the canvas's top-left corner goes.
    pub shift: Vec2,
}

impl ViewZoom {
    pub fn point(self, point: Vec2) -> Vec2 {
        point * self.factor + self.shift
    }

    pub fn to_affine(self) -> Affine {
        Affine::scale_and_shift(Vec2::splat(self.factor), self.shift)
    }
}

impl ViewTransform {
    /// Where a point of the world is on the canvas.
    #[inline]
    pub fn point(self, point: Vec2) -> Vec2 {
        let scrolled = point + self.scroll;
        self.zoom.map_or(scrolled, |zoom| zoom.point(scrolled))
    }

    /// Where an area of the world is on the canvas.
    #[inline]
    pub fn area(self, area: Area) -> Area {
        Area { low: self.point(area.low), high: self.point(area.high) }
    }
}
