//! Puts a row of pixels over another, in SIMD written once for every instruction set.
//!
//! All arithmetic is on whole numbers, so every instruction set gives the same bytes.

use bytemuck::Pod;
use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u8x16, u8x32, u16x16, u32x8};

use super::item::Paint;
use crate::{base::Rgba, sprite::Blend};

/// What the canvas is made of: palette indices or colours.
pub(super) trait Pixel: Pod + PartialEq + Send + Sync {
    /// Whether [`compose`](Self::compose) applies the paint. If not, stamps are made with it already applied.
    const PAINTS: bool;

    /// Draws the first `count` pixels of `source` over `target`. Longer slices let it use whole vectors to the end.
    fn compose<S: Simd>(simd: S, target: &mut [Self], source: &[Self], count: usize, paint: Paint);

    fn is_opaque(self) -> bool;
}

/// Calls `kernel` on each vector's worth of `count` pixels, with how many of its lanes count.
#[inline(always)]
fn each_vector<P: Pod, const LANES: usize>(
    target: &mut [P],
    source: &[P],
    count: usize,
    mut kernel: impl FnMut(&mut [P; LANES], &[P; LANES], usize),
) {
    let whole = count.div_ceil(LANES) * LANES;
    if whole > target.len().min(source.len()) {
        return each_vector_padded(target, source, count, &mut kernel);
    }
    let mut left = count;
    for (target, source) in target[..whole].as_chunks_mut().0.iter_mut().zip(source[..whole].as_chunks().0) {
        kernel(target, source, left.min(LANES));
        left = left.wrapping_sub(LANES);
    }
}

/// The same at the very end of a picture, where there is no room for the last vector.
#[inline(always)]
fn each_vector_padded<P: Pod, const LANES: usize>(
    target: &mut [P],
    source: &[P],
    count: usize,
    kernel: &mut impl FnMut(&mut [P; LANES], &[P; LANES], usize),
) {
    for (target, source) in target[..count].chunks_mut(LANES).zip(source[..count].chunks(LANES)) {
        let (mut under, mut over) = ([P::zeroed(); LANES], [P::zeroed(); LANES]);
        under[..target.len()].copy_from_slice(target);
        over[..source.len()].copy_from_slice(source);
        kernel(&mut under, &over, LANES);
        target.copy_from_slice(&under[..source.len()]);
    }
}

/// A window onto this keeps the first so many bytes of a vector.
static KEEP: [u8; 64] = {
    let mut keep = [0; 64];
    keep.split_at_mut(32).0.copy_from_slice(&[255; 32]);
    keep
};

impl Pixel for u8 {
    const PAINTS: bool = false;

    #[inline(always)]
    fn compose<S: Simd>(simd: S, target: &mut [u8], source: &[u8], count: usize, _: Paint) {
        each_vector::<_, 16>(
            target,
            source,
            count,
            #[inline(always)]
            |target, source, lanes| {
                let over = u8x16::from_slice(simd, source) & u8x16::from_slice(simd, &KEEP[32 - lanes..][..16]);
                over.simd_eq(0).select(u8x16::from_slice(simd, target), over).store_slice(target);
            },
        );
    }

    #[inline(always)]
    fn is_opaque(self) -> bool {
        self != 0
    }
}

const OPAQUE: u32 = 0xff00_0000;

impl Pixel for Rgba {
    const PAINTS: bool = true;

    #[inline(always)]
    fn compose<S: Simd>(simd: S, target: &mut [Rgba], source: &[Rgba], count: usize, paint: Paint) {
        let recolors = paint.tint != Rgba::WHITE || paint.flash.a != 0;
        each_vector::<_, 8>(
            target,
            source,
            count,
            #[inline(always)]
            |target, source, lanes| {
                let over = load(simd, bytemuck::cast_slice(source)) & load(simd, &KEEP[32 - 4 * lanes..][..32]);
                let over = if recolors { recolor(simd, over, paint) } else { over };
                let under = load(simd, bytemuck::cast_slice(target));
                let blended = if paint.blend == Blend::Normal && (under & OPAQUE).simd_eq(OPAQUE).all_true() {
                    let alpha = over >> 24;
                    mix(simd, under, over, (alpha | alpha << 16).bitcast()) | OPAQUE
                } else {
                    blend(simd, under, over, paint.blend)
                };
                blended.bitcast::<u8x32<S>>().store_slice(bytemuck::cast_slice_mut(target));
            },
        );
    }

    #[inline(always)]
    fn is_opaque(self) -> bool {
        self.bits() >= OPAQUE
    }
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, bytes: &[u8]) -> u32x8<S> {
    u8x32::from_slice(simd, bytes).bitcast()
}

/// Red and blue, and green and alpha, each with room for a product.
#[inline(always)]
fn split<S: Simd>(pixels: u32x8<S>) -> (u16x16<S>, u16x16<S>) {
    let pairs: u16x16<S> = pixels.bitcast();
    (pairs & 255, pairs >> 8)
}

/// Divides each product by 255, rounding, and puts the channels back together.
#[inline(always)]
fn join<S: Simd>(even: u16x16<S>, odd: u16x16<S>) -> u32x8<S> {
    let (even, odd) = (even + 128, odd + 128);
    ((even + (even >> 8)) >> 8 | (odd + (odd >> 8)) & 0xff00).bitcast()
}

#[inline(always)]
fn product<S: Simd>(a: u32x8<S>, b: u32x8<S>) -> u32x8<S> {
    let (a, b) = (split(a), split(b));
    join(a.0 * b.0, a.1 * b.1)
}

/// Each channel `share` 255ths of the way from `from` to `to`.
#[inline(always)]
fn mix<S: Simd>(simd: S, from: u32x8<S>, to: u32x8<S>, share: u16x16<S>) -> u32x8<S> {
    let (from, to, rest) = (split(from), split(to), u16x16::splat(simd, 255) - share);
    join(from.0 * rest + to.0 * share, from.1 * rest + to.1 * share)
}

#[inline(always)]
fn recolor<S: Simd>(simd: S, pixels: u32x8<S>, paint: Paint) -> u32x8<S> {
    let tinted = product(pixels, u32x8::splat(simd, paint.tint.bits()));
    if paint.flash.a == 0 {
        return tinted;
    }
    let flash = (tinted & OPAQUE) | (paint.flash.bits() & !OPAQUE);
    mix(simd, tinted, flash, u16x16::splat(simd, paint.flash.a.into()))
}

/// W3C compositing on straight alpha, for any backdrop.
///
/// Every sum is a whole number under 2^24, which an `f32` holds exactly, and no quotient is near enough to a half for
/// its one rounding to matter.
#[inline(always)]
fn blend<S: Simd>(simd: S, under: u32x8<S>, over: u32x8<S>, mode: Blend) -> u32x8<S> {
    let full = f32x8::splat(simd, 255.0);
    let (over_alpha, under_alpha) = (channel(over, 24), channel(under, 24));
    let both = match mode {
        Blend::Multiply => product(under, over),
        Blend::Screen => !product(!under, !over),
        Blend::Normal | Blend::Add => over,
    };
    // How much of the pixel is the source alone, the two blended, and the backdrop alone.
    let weights = match mode {
        Blend::Add => [over_alpha * full, f32x8::splat(simd, 0.0), under_alpha * full],
        _ => [over_alpha * (full - under_alpha), over_alpha * under_alpha, under_alpha * (full - over_alpha)],
    };
    let most = full * full;
    let alpha = (weights[0] + weights[1] + weights[2]).min(most);
    let mut result = rounded(alpha / full) << 24;
    for shift in [0, 8, 16] {
        let sum =
            weights[0] * channel(over, shift) + weights[1] * channel(both, shift) + weights[2] * channel(under, shift);
        result |= rounded(sum.min(most * full) / alpha.max(1.0)) << shift;
    }
    result
}

/// The channel that begins at bit `shift` of each pixel.
#[inline(always)]
pub(super) fn channel<S: Simd>(pixels: u32x8<S>, shift: u32) -> f32x8<S> {
    ((pixels >> shift) & 255).bitcast::<i32x8<S>>().to_float()
}

#[inline(always)]
pub(super) fn rounded<S: Simd>(value: f32x8<S>) -> u32x8<S> {
    (value + 0.5).to_int::<i32x8<S>>().bitcast()
}
