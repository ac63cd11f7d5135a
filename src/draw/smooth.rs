//! The smooth filter's mixing, eight pixels at a time.
//!
//! Only IEEE addition, multiplication and division are used, in a fixed order, so every instruction set agrees.

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};

use super::compose::{channel, rounded};
use crate::base::Rgba;

/// For each of eight pixels, the four texels around its centre and how to weigh them.
#[derive(Default)]
pub(super) struct Footprints {
    /// Top left, top right, bottom left, bottom right.
    pub texels: [[u32; 8]; 4],
    /// How far toward the right pair, and toward the bottom pair, in 256ths.
    pub shares: [[f32; 8]; 2],
    /// How much of the pixel lies inside the cell, in 256ths.
    pub coverage: [f32; 8],
}

impl Footprints {
    /// Weighs colours by their alpha, so that what is transparent lends no colour.
    #[inline(always)]
    pub fn mix<S: Simd>(&self, simd: S) -> [Rgba; 8] {
        let (right, below) = (f32x8::from_slice(simd, &self.shares[0]), f32x8::from_slice(simd, &self.shares[1]));
        let (left, above) = (f32x8::splat(simd, 256.0) - right, f32x8::splat(simd, 256.0) - below);
        let shares = [left * above, right * above, left * below, right * below];
        let zero = f32x8::splat(simd, 0.0);
        let (mut red, mut green, mut blue, mut total) = (zero, zero, zero, zero);
        for (texels, share) in self.texels.iter().zip(shares) {
            let texels = u32x8::from_slice(simd, texels);
            let weight = share * channel(texels, 24);
            red += weight * channel(texels, 0);
            green += weight * channel(texels, 8);
            blue += weight * channel(texels, 16);
            total += weight;
        }
        let alpha = total * f32x8::from_slice(simd, &self.coverage) * (1.0 / (1 << 24) as f32);
        let share = f32x8::splat(simd, 1.0) / total.max(1.0);
        let mut mixed = [0u32; 8];
        (rounded(red * share) | rounded(green * share) << 8 | rounded(blue * share) << 16 | rounded(alpha) << 24)
            .store_slice(&mut mixed);
        bytemuck::cast(mixed)
    }
}
