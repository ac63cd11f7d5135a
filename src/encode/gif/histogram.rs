//! Counts the colours of sampled pixels.

use rustc_hash::FxHashMap;

use crate::base::Rgba;

/// Colours are first counted in bins of this many bits a channel.
const BIN_BITS: u32 = 6;
/// With fewer bins in use than this, bins are too coarse to fill a palette well, as in a gradient.
const ENOUGH_BINS: usize = 1024;

/// A colour that stands for some pixels.
#[derive(Clone, Copy)]
pub(super) struct ColorCount {
    /// The mean red, green and blue of those pixels.
    pub color: [f32; 3],
    pub count: u32,
}

/// The colours of `pixels`, in the order first met, with like ones taken together if there are many.
pub(super) fn histogram(pixels: &[Rgba]) -> Vec<ColorCount> {
    let mut bins = vec![0; 1 << (3 * BIN_BITS)];
    let binned = count_by(pixels, |pixel, next| {
        let bin =
            pixel.channels()[..3].iter().fold(0, |bin, &level| bin << BIN_BITS | usize::from(level) >> (8 - BIN_BITS));
        // A bin holds its position plus one, so that it can start as zero.
        if bins[bin] == 0 {
            bins[bin] = next as u32 + 1;
        }
        bins[bin] as usize - 1
    });
    if binned.len() >= ENOUGH_BINS {
        return binned;
    }
    let mut positions = FxHashMap::default();
    count_by(pixels, |pixel, next| *positions.entry(pixel).or_insert(next))
}

/// `position_of` gives the position of a pixel's group in the result, or the one that it is offered if the group is
/// new.
fn count_by(pixels: &[Rgba], mut position_of: impl FnMut(Rgba, usize) -> usize) -> Vec<ColorCount> {
    // Red, green, blue and the count. They hold 16 million pixels, far more than are ever sampled.
    let mut sums: Vec<[u32; 4]> = Vec::new();
    for &pixel in pixels {
        let position = position_of(pixel, sums.len());
        if position == sums.len() {
            sums.push([0; 4]);
        }
        for (sum, level) in sums[position].iter_mut().zip([pixel.r, pixel.g, pixel.b, 1]) {
            *sum += u32::from(level);
        }
    }
    let mean = |[r, g, b, count]: [u32; 4]| ColorCount { color: [r, g, b].map(|sum| sum as f32 / count as f32), count };
    sums.into_iter().map(mean).collect()
}
