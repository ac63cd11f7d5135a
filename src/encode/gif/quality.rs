//! What a quality below 100 gives up.

use crate::encode::{Quality, fit::Loss};

/// How far a pixel may be left from its colour at the lowest quality, as a distance between colours.
const LARGEST_DISTANCE: f64 = 75.0;
/// Colours are given up until a byte saved that way costs about as much error as one saved by skipping. This is the
/// rate of exchange that did best in trials on paintings, smoke and soft layers.
const COLORS_AGAINST_SKIPS: f64 = 0.02;
/// Skipping does nothing for a still picture, so the lowest quality divides any palette by about this much.
const LEAST_SHRINKAGE: f64 = 30.0;
/// The sizes that a palette may have. They are few, so that a search for a file's size seldom needs a new one.
const PALETTE_SIZES: [usize; 18] =
    [MOST_COLORS, 210, 174, 144, 120, 100, 84, 72, 63, 52, 44, 37, 31, 26, 22, 18, 15, 12];
pub(super) const MOST_COLORS: usize = 255;

impl Loss {
    pub fn of_quality(quality: Quality) -> Self {
        Self(f64::from(100 - quality.get()) / 100.0)
    }

    /// The nearest quality under 100.
    pub fn quality(self) -> u8 {
        (100.0 - self.0 * 100.0).round().clamp(1.0, 99.0) as u8
    }

    /// The most squared error that leaving a pixel as it is may add.
    pub fn tolerance(self) -> f64 {
        let distance = self.0 * LARGEST_DISTANCE;
        distance * distance
    }

    /// How many entries a palette has, where colours must be reduced anyway. Fewer make longer runs.
    ///
    /// `bits_per_error` is the bits of a pixel over its squared error, with a full palette. Where that is high, colours
    /// are cheap to lose.
    pub fn colors(self, bits_per_error: f64) -> usize {
        let pressure = COLORS_AGAINST_SKIPS * self.tolerance() * bits_per_error;
        let squared = self.0 * self.0;
        // To the powers of 5/4 and 4, by roots and products, which are the same on every machine.
        let shrinkage = pressure * pressure.sqrt().sqrt() + LEAST_SHRINKAGE * squared * squared;
        let ideal = (MOST_COLORS as f64 / (1.0 + shrinkage)) as usize;
        PALETTE_SIZES.into_iter().rfind(|&size| size >= ideal).unwrap_or(MOST_COLORS)
    }
}
