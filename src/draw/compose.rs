//! Composites a row of pixels over another, in SIMD written once for every instruction set.
//!
//! All arithmetic is on whole numbers, so every instruction set gives the same bytes.

use bytemuck::Pod;
use fearless_simd::{Simd, f32x8, prelude::*, u8x16, u8x32, u16x16, u32x8};

use super::item::Paint;
use crate::{
    base::Rgba,
    sprite::Blend,
    warp::lanes::{ALPHA_SHIFT, COLOR_SHIFTS, channel, load, rounded},
};

/// How many pixels one vector holds.
const INDEX_LANES: usize = 16;
const COLOR_LANES: usize = 8;
/// With this many pixels after its end, a row of either type can be read in whole vectors.
pub(super) const SPARE_PIXELS: usize = INDEX_LANES;

const ALPHA_MASK: u32 = 0xff << ALPHA_SHIFT;

/// What the canvas is made of: palette indices or colours.
pub(super) trait Pixel: Pod + PartialEq + Send + Sync {
    /// Whether [`compose`](Self::compose) applies the paint. If not, cells are prepared with it already applied.
    const PAINTS: bool;

    /// Draws the first `count` pixels of `source` over `target`. Longer slices let it use whole vectors to the end.
    fn compose<S: Simd>(simd: S, target: &mut [Self], source: &[Self], count: usize, paint: Paint);

    fn is_opaque(self) -> bool;
}

/// Calls `kernel` on each vector of `count` pixels, with how many of its lanes to draw. It must leave the rest alone.
#[inline(always)]
fn each_vector<P: Pod, const LANES: usize>(
    target: &mut [P],
    source: &[P],
    count: usize,
    mut kernel: impl FnMut(&mut [P; LANES], &[P; LANES], usize),
) {
    let rounded_up = count.div_ceil(LANES) * LANES;
    if rounded_up > target.len().min(source.len()) {
        each_vector_padded(target, source, count, &mut kernel);
        return;
    }
    let targets = target[..rounded_up].as_chunks_mut().0;
    let sources = source[..rounded_up].as_chunks().0;
    let mut remaining = count;
    for (target, source) in targets.iter_mut().zip(sources) {
        kernel(target, source, remaining.min(LANES));
        remaining = remaining.wrapping_sub(LANES);
    }
}

/// [`each_vector`] by way of copies, for the very end of a picture, where there is no room for the last vector.
#[inline(always)]
fn each_vector_padded<P: Pod, const LANES: usize>(
    target: &mut [P],
    source: &[P],
    count: usize,
    kernel: &mut impl FnMut(&mut [P; LANES], &[P; LANES], usize),
) {
    for (target, source) in target[..count].chunks_mut(LANES).zip(source[..count].chunks(LANES)) {
        let mut padded_target = [P::zeroed(); LANES];
        let mut padded_source = [P::zeroed(); LANES];
        padded_target[..target.len()].copy_from_slice(target);
        padded_source[..source.len()].copy_from_slice(source);
        kernel(&mut padded_target, &padded_source, LANES);
        target.copy_from_slice(&padded_target[..source.len()]);
    }
}

/// A mask of `N` bytes, up to 32, in which the first `count` are all ones and the rest are zeros.
#[inline(always)]
fn first_bytes_mask<const N: usize>(count: usize) -> &'static [u8] {
    const HALF: usize = 32;
    static ONES_THEN_ZEROS: [[u8; HALF]; 2] = [[0xff; HALF], [0; HALF]];
    &ONES_THEN_ZEROS.as_flattened()[HALF - count..][..N]
}

/// A palette index. Index 0 is transparent, and every other opaque.
impl Pixel for u8 {
    const PAINTS: bool = false;

    #[inline(always)]
    fn compose<S: Simd>(simd: S, target: &mut [u8], source: &[u8], count: usize, _: Paint) {
        each_vector::<_, INDEX_LANES>(
            target,
            source,
            count,
            #[inline(always)]
            |target, source, lanes| {
                let mask = u8x16::from_slice(simd, first_bytes_mask::<INDEX_LANES>(lanes));
                let source = u8x16::from_slice(simd, source) & mask;
                let backdrop = u8x16::from_slice(simd, target);
                source.simd_eq(0).select(backdrop, source).store_slice(target);
            },
        );
    }

    #[inline(always)]
    fn is_opaque(self) -> bool {
        self != 0
    }
}

impl Pixel for Rgba {
    const PAINTS: bool = true;

    #[inline(always)]
    fn compose<S: Simd>(simd: S, target: &mut [Rgba], source: &[Rgba], count: usize, paint: Paint) {
        let recolors = paint.tint != Rgba::WHITE || paint.flash.a != 0;
        each_vector::<_, COLOR_LANES>(
            target,
            source,
            count,
            #[inline(always)]
            |target, source, lanes| {
                let mask = load(simd, first_bytes_mask::<{ 4 * COLOR_LANES }>(4 * lanes));
                let mut source = load(simd, bytemuck::cast_slice(source)) & mask;
                if recolors {
                    source = recolor(simd, source, paint);
                }
                let backdrop = load(simd, bytemuck::cast_slice(target));
                let is_simple = paint.blend == Blend::Normal && (backdrop & ALPHA_MASK).simd_eq(ALPHA_MASK).all_true();
                let result = if is_simple {
                    over_opaque(simd, backdrop, source)
                } else {
                    blend(simd, backdrop, source, paint.blend)
                };
                result.bitcast::<u8x32<S>>().store_slice(bytemuck::cast_slice_mut(target));
            },
        );
    }

    #[inline(always)]
    fn is_opaque(self) -> bool {
        self.bits() >= ALPHA_MASK
    }
}

/// Widens the channels to 16 bits, which have room for a product: first red and blue, and then green and alpha.
#[inline(always)]
fn widen<S: Simd>(pixels: u32x8<S>) -> (u16x16<S>, u16x16<S>) {
    let pairs: u16x16<S> = pixels.bitcast();
    (pairs & 0xff, pairs >> 8)
}

/// Divides products of widened channels by 255, rounding, and packs them into pixels again.
#[inline(always)]
fn narrow<S: Simd>(red_blue: u16x16<S>, green_alpha: u16x16<S>) -> u32x8<S> {
    // With t = x + 128, x / 255 rounds to exactly the high byte of t + t / 256.
    let red_blue = red_blue + 128;
    let green_alpha = green_alpha + 128;
    let low_bytes = (red_blue + (red_blue >> 8)) >> 8;
    let high_bytes = (green_alpha + (green_alpha >> 8)) & 0xff00;
    (low_bytes | high_bytes).bitcast()
}

/// `a × b / 255` in each channel.
#[inline(always)]
fn multiply<S: Simd>(a: u32x8<S>, b: u32x8<S>) -> u32x8<S> {
    let (a_red_blue, a_green_alpha) = widen(a);
    let (b_red_blue, b_green_alpha) = widen(b);
    narrow(a_red_blue * b_red_blue, a_green_alpha * b_green_alpha)
}

/// Each channel `share` 255ths of the way from `from` to `to`.
#[inline(always)]
fn lerp<S: Simd>(simd: S, from: u32x8<S>, to: u32x8<S>, share: u16x16<S>) -> u32x8<S> {
    let (from_red_blue, from_green_alpha) = widen(from);
    let (to_red_blue, to_green_alpha) = widen(to);
    let rest = u16x16::splat(simd, 255) - share;
    narrow(from_red_blue * rest + to_red_blue * share, from_green_alpha * rest + to_green_alpha * share)
}

/// [`Paint::recolor`] for eight pixels.
#[inline(always)]
fn recolor<S: Simd>(simd: S, pixels: u32x8<S>, paint: Paint) -> u32x8<S> {
    let tinted = multiply(pixels, u32x8::splat(simd, paint.tint.bits()));
    if paint.flash.a == 0 {
        return tinted;
    }
    // The flash takes each pixel's own alpha, so that mixing the two leaves it as it is.
    let flash = (tinted & ALPHA_MASK) | (paint.flash.bits() & !ALPHA_MASK);
    lerp(simd, tinted, flash, u16x16::splat(simd, paint.flash.a.into()))
}

/// Source-over on an opaque backdrop, which is the common case and needs no division.
#[inline(always)]
fn over_opaque<S: Simd>(simd: S, backdrop: u32x8<S>, source: u32x8<S>) -> u32x8<S> {
    let alpha = source >> ALPHA_SHIFT;
    let alpha_in_both_halves = (alpha | alpha << 16).bitcast();
    lerp(simd, backdrop, source, alpha_in_both_halves) | ALPHA_MASK
}

/// W3C compositing on straight alpha, for any mode and backdrop.
///
/// Every sum is a whole number under 2^24, which an `f32` holds exactly, and no quotient is near enough to a half for
/// its one rounding to matter.
#[inline(always)]
fn blend<S: Simd>(simd: S, backdrop: u32x8<S>, source: u32x8<S>, mode: Blend) -> u32x8<S> {
    let full = f32x8::splat(simd, 255.0);
    let source_alpha = channel(source, ALPHA_SHIFT);
    let backdrop_alpha = channel(backdrop, ALPHA_SHIFT);
    // The colour where both cover the pixel. `!` takes each channel from 255.
    let blended = match mode {
        Blend::Multiply => multiply(backdrop, source),
        Blend::Screen => !multiply(!backdrop, !source),
        Blend::Normal | Blend::Add => source,
    };

    // How much of the pixel shows each of the three colours, out of 255 × 255.
    let source_weight;
    let blended_weight;
    let backdrop_weight;
    if mode == Blend::Add {
        source_weight = source_alpha * full;
        blended_weight = f32x8::splat(simd, 0.0);
        backdrop_weight = backdrop_alpha * full;
    } else {
        source_weight = source_alpha * (full - backdrop_alpha);
        blended_weight = source_alpha * backdrop_alpha;
        backdrop_weight = backdrop_alpha * (full - source_alpha);
    }
    let whole_pixel = full * full;
    let total_weight = (source_weight + blended_weight + backdrop_weight).min(whole_pixel);

    let mut result = rounded(total_weight / full) << ALPHA_SHIFT;
    for shift in COLOR_SHIFTS {
        let premultiplied = source_weight * channel(source, shift)
            + blended_weight * channel(blended, shift)
            + backdrop_weight * channel(backdrop, shift);
        let straight = premultiplied.min(whole_pixel * full) / total_weight.max(1.0);
        result |= rounded(straight) << shift;
    }
    result
}
