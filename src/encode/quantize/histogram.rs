//! Samples pixels, and counts their colours.

use rustc_hash::FxHashMap;

use crate::base::{Raster, Rgba};

/// Colours are first counted in bins, whose numbers have up to this many bits, shared evenly among the channels.
const BIN_BITS: usize = 20;
/// With fewer bins in use than this, bins are too coarse to fill a palette well, as in a gradient.
const ENOUGH_BINS: usize = 1024;

/// A colour that stands for some pixels.
#[derive(Clone, Copy)]
pub(super) struct ColorCount<const N: usize> {
    /// The mean of each channel of those pixels.
    pub color: [f32; N],
    pub count: u32,
}

/// About `count` pixels from all over a picture, less those that are transparent.
pub(in crate::encode) fn scattered_pixels(picture: &Raster, count: usize) -> Vec<Rgba> {
    /// 2³² divided by the golden ratio. Its multiples never fall in step with a pattern in the art.
    const GOLDEN: u32 = 0x9e37_79b1;
    let area = picture.size().area();
    let step = area.div_ceil(count);
    let pick = |(start, number): (usize, u32)| {
        let offset = (u64::from(number.wrapping_mul(GOLDEN)) * step.min(area - start) as u64) >> 32;
        match picture {
            Raster::Indexed(indices, palette) => palette.color(indices.pixels()[start + offset as usize]),
            Raster::Rgba(pixels) => pixels.pixels()[start + offset as usize],
        }
    };
    (0..area).step_by(step).zip(0..).map(pick).filter(|pixel| pixel.a != 0).collect()
}

/// The colours of `pixels`, in the order first met, with like ones taken together if there are many.
pub(super) fn histogram<const N: usize>(pixels: &[Rgba]) -> Vec<ColorCount<N>> {
    let bits = BIN_BITS / N;
    let mut bins = vec![0; 1 << (N * bits)];
    let binned = count_by(pixels, |pixel, next| {
        let bin = pixel.channels()[..N].iter().fold(0, |bin, &level| bin << bits | usize::from(level) >> (8 - bits));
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
fn count_by<const N: usize>(pixels: &[Rgba], mut position_of: impl FnMut(Rgba, usize) -> usize) -> Vec<ColorCount<N>> {
    // Each channel, and the count. They hold 16 million pixels, far more than are ever sampled.
    let mut sums: Vec<([u32; N], u32)> = Vec::new();
    for &pixel in pixels {
        let position = position_of(pixel, sums.len());
        if position == sums.len() {
            sums.push(([0; N], 0));
        }
        let (levels, count) = &mut sums[position];
        *count += 1;
        for (sum, level) in levels.iter_mut().zip(pixel.channels()) {
            *sum += u32::from(level);
        }
    }
    let mean =
        |(levels, count): ([u32; N], u32)| ColorCount { color: levels.map(|sum| sum as f32 / count as f32), count };
    sums.into_iter().map(mean).collect()
}
