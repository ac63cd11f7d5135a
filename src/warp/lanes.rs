//! Eight pixels at a time, in SIMD.

use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u8x32, u32x8};

/// Where each channel begins, in a pixel that is read as a `u32`.
pub(crate) const COLOR_SHIFTS: [u32; 3] = [0, 8, 16];
pub(crate) const ALPHA_SHIFT: u32 = 24;

/// Eight pixels from their bytes.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, bytes: &[u8]) -> u32x8<S> {
    u8x32::from_slice(simd, bytes).bitcast()
}

/// The channel that begins at bit `shift` of each pixel.
#[inline(always)]
pub(crate) fn channel<S: Simd>(pixels: u32x8<S>, shift: u32) -> f32x8<S> {
    ((pixels >> shift) & 0xff).bitcast::<i32x8<S>>().to_float()
}

/// The nearest whole numbers to values that are not negative.
#[inline(always)]
pub(crate) fn rounded<S: Simd>(value: f32x8<S>) -> u32x8<S> {
    (value + 0.5).to_int::<i32x8<S>>().bitcast()
}
