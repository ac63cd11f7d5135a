//! How a part's colours are changed.

use std::array::from_fn;

use crate::base::{Pixmap, Rgba};

/// Multiplies each of red, green, blue and alpha, from 0 to 1, and then adds to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ColorTransform {
    pub multiply: [f32; 4],
    pub add: [f32; 4],
}

impl ColorTransform {
    pub const IDENTITY: Self = Self { multiply: [1.0; 4], add: [0.0; 4] };

    /// Only multiplies. A factor over 1 brightens.
    pub fn tint(factors: [f64; 4]) -> Self {
        Self { multiply: factors.map(|factor| factor as f32), ..Self::IDENTITY }
    }

    /// This transform, followed by `outer`.
    pub fn then(&self, outer: &Self) -> Self {
        Self {
            multiply: from_fn(|i| self.multiply[i] * outer.multiply[i]),
            add: from_fn(|i| self.add[i] * outer.multiply[i] + outer.add[i]),
        }
    }

    /// Whether it leaves nothing to see.
    pub fn hides(&self) -> bool {
        self.apply(Rgba::WHITE).a == 0
    }

    /// Changes every pixel that is not transparent.
    pub(super) fn recolor(&self, pixels: &mut Pixmap) {
        for pixel in pixels.pixels_mut().iter_mut().filter(|pixel| pixel.a != 0) {
            *pixel = self.apply(*pixel);
        }
    }

    #[inline]
    fn apply(&self, pixel: Rgba) -> Rgba {
        let levels = [pixel.r, pixel.g, pixel.b, pixel.a];
        from_fn(|i| (f32::from(levels[i]) * self.multiply[i] + self.add[i] * 255.0 + 0.5) as u8).into()
    }
}
