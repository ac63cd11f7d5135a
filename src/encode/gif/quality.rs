//! What a quality below 100 gives up.

use crate::encode::{Quality, fit::Loss};

/// The error that one more pixel in an LZW string may add at the lowest quality, as a distance between colours.
const LARGEST_DISTANCE: f64 = 75.0;
/// At the lowest quality, a palette is this many times smaller, plus one.
const PALETTE_SHRINKAGE: f64 = 2.5;

impl Loss {
    pub fn of_quality(quality: Quality) -> Self {
        Self(f64::from(100 - quality.get()) / 100.0)
    }

    /// The nearest quality under 100.
    pub fn quality(self) -> u8 {
        (100.0 - self.0 * 100.0).round().clamp(1.0, 99.0) as u8
    }

    /// The most squared error that a pixel may take on to lengthen a string.
    pub fn tolerance(self) -> i32 {
        let distance = self.0 * LARGEST_DISTANCE;
        (distance * distance) as i32
    }

    /// How many entries a palette has, where colours must be reduced anyway. Fewer make longer strings.
    pub fn colors(self) -> usize {
        (255.0 / (1.0 + self.0 * PALETTE_SHRINKAGE)) as usize
    }
}
