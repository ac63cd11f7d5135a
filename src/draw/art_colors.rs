//! The colours of the art in use, for a format that must choose a palette without seeing every frame.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::item::Paint;
use crate::base::{Pixmap, Rgba};

/// A cell with no more colours than this is pixel art, a rectangle or text, and all its colours are flat.
const MOST_FLAT_COLORS: usize = 96;
/// One with more than this is a painting.
const PAINTING_COLORS: usize = 512;
/// A larger cell is judged by about this many of its pixels.
const MOST_PIXELS_READ: usize = 1 << 14;
/// About this many pixels are sampled from each look, from at most this many looks.
const SAMPLES_PER_LOOK: usize = 64;
const MOST_SAMPLED_LOOKS: usize = 256;

/// A cell's pixels, and the tint and flash with which it is drawn somewhere.
#[derive(Clone)]
pub(super) struct PaintedArt {
    pub pixels: Arc<Pixmap>,
    pub paint: Paint,
}

/// Opaque colours that the art is drawn in.
#[derive(Default)]
pub(crate) struct ArtColors {
    /// Every colour of the cells that have few, untinted ones first. Some may be listed twice.
    pub flat: Vec<Rgba>,
    /// A few pixels from each look, so that even the briefest is among them.
    pub sampled: Vec<Rgba>,
    /// Whether any cell has far more colours than a palette holds.
    pub has_painting: bool,
}

impl ArtColors {
    pub(super) fn of(looks: &[PaintedArt]) -> Self {
        let mut found = Self::default();
        let mut tinted = Vec::new();
        let sampling_step = looks.len().div_ceil(MOST_SAMPLED_LOOKS);
        for (number, PaintedArt { pixels, paint }) in looks.iter().enumerate() {
            let colors = opaque_colors(pixels);
            found.has_painting |= colors.len() > PAINTING_COLORS;
            if colors.len() <= MOST_FLAT_COLORS {
                let flat = if *paint == Paint::PLAIN { &mut found.flat } else { &mut tinted };
                flat.extend(colors.into_iter().map(|color| paint.recolor(color)));
            }
            if number % sampling_step == 0 {
                found.sampled.extend(opaque_pixels(pixels, SAMPLES_PER_LOOK).map(|color| paint.recolor(color)));
            }
        }
        found.flat.extend(tinted);
        found
    }
}

/// In the order first met. It stops once there are enough to tell a painting.
fn opaque_colors(art: &Pixmap) -> Vec<Rgba> {
    let mut seen = FxHashSet::default();
    let mut last = Rgba::CLEAR;
    let is_new = |&pixel: &Rgba| std::mem::replace(&mut last, pixel) != pixel && seen.insert(pixel);
    opaque_pixels(art, MOST_PIXELS_READ).filter(is_new).take(PAINTING_COLORS + 1).collect()
}

/// The opaque ones among about `count` pixels from all over the art.
fn opaque_pixels(art: &Pixmap, count: usize) -> impl Iterator<Item = Rgba> {
    art.pixels().iter().copied().step_by(art.size().scattered_step(count)).filter(|pixel| pixel.a == 255)
}
