//! Scaled, rotated and smoothed cells: which texel each pixel of the canvas shows.

use std::ops::Range;

use fearless_simd::Simd;

use super::{compose::Pixel, smooth::Footprints};
use crate::base::{Affine, Pixmap, Rect, Rgba, Size};

/// Coordinates in a cell have this many binary places. Integers give every machine, and every clip, the same texel.
const PLACES: u32 = 32;
const ONE: i64 = 1 << PLACES;

/// A map from the canvas back into an untrimmed cell.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Warp {
    /// A pixel of the canvas, and where in the cell its centre falls.
    base: [i32; 2],
    origin: [i64; 2],
    /// How far through the cell one pixel rightward goes, and one downward.
    across: [i64; 2],
    down: [i64; 2],
    size: [i64; 2],
    art: Rect,
    tiles: [bool; 2],
    /// For the smooth filter: 256 × the pixels that one texel spans, on each axis.
    smooth: Option<[i64; 2]>,
}

impl Warp {
    /// `None` if the transform shrinks the largest possible cell to less than a pixel.
    pub fn new(
        transform: &Affine,
        bounds: Rect,
        size: Size,
        art: Rect,
        tiles: [bool; 2],
        smooth: bool,
    ) -> Option<Self> {
        let back =
            transform.inverse().filter(|back| back.x.iter().chain(&back.y).all(|step| step.abs() <= 16_384.0))?;
        let fixed = |x: f64| (x.clamp(-1e9, 1e9) * ONE as f64) as i64;
        let (centre, sides) = (back.apply([f64::from(bounds.left) + 0.5, f64::from(bounds.top) + 0.5]), size.to_vec2());
        // The nudge outweighs all rounding, so that a centre exactly between two texels always takes the same one.
        let origin = [0, 1].map(|axis| {
            fixed(if tiles[axis] { centre[axis].rem_euclid(sides[axis]) } else { centre[axis] }) + (ONE >> 16)
        });
        let span =
            |axis: usize| (256.0 / (back.x[axis] * back.x[axis] + back.y[axis] * back.y[axis]).sqrt()).min(1e9) as i64;
        Some(Self {
            base: [bounds.left, bounds.top],
            origin,
            across: back.x.map(fixed),
            down: back.y.map(fixed),
            size: [size.width, size.height].map(|side| i64::from(side) << PLACES),
            art,
            tiles,
            smooth: smooth.then(|| [span(0), span(1)]),
        })
    }

    pub fn is_smooth(&self) -> bool {
        self.smooth.is_some()
    }

    /// Where in the cell the centre of a canvas pixel falls.
    #[inline(always)]
    fn at(&self, x: usize, y: usize) -> [i64; 2] {
        let (x, y) = (x as i64 - i64::from(self.base[0]), y as i64 - i64::from(self.base[1]));
        let along = |axis: usize| self.origin[axis] + x * self.across[axis] + y * self.down[axis];
        [along(0), along(1)]
    }

    /// Whether row `y` shows the same texels as the row above it, as most do in an upright enlargement.
    #[inline(always)]
    pub fn repeats_row(&self, y: usize) -> bool {
        let v = self.at(0, y)[1];
        self.across[1] == 0 && self.down[0] == 0 && self.smooth.is_none() && v >> PLACES == (v - self.down[1]) >> PLACES
    }

    /// Writes what row `y` shows into the start of `out`, and says for which of `columns` it did. The rest are blank.
    #[inline(always)]
    pub fn sample_row<S: Simd, P: Pixel>(
        &self,
        simd: S,
        art: &Pixmap<P>,
        y: usize,
        columns: Range<usize>,
        out: &mut [P],
    ) -> Range<usize> {
        let columns = self.columns_with_art(y, columns);
        let [mut u, mut v] = self.at(columns.start, y);
        let out = &mut out[..columns.len()];
        // A plan with a smooth item in it always draws in colour.
        if let (Some(spans), true) = (self.smooth, P::PAINTS) {
            self.sample_smoothly(
                simd,
                bytemuck::cast_slice(art.pixels()),
                [u, v],
                spans,
                bytemuck::cast_slice_mut(out),
            );
        } else if self.tiles != [false; 2] {
            for pixel in out {
                [u, v] = self.wrapped([u, v]);
                *pixel = self.texel(art.pixels(), u >> PLACES, v >> PLACES);
                (u, v) = (u + self.across[0], v + self.across[1]);
            }
        } else {
            let (texels, width) = (art.pixels(), art.size().width as usize);
            (u, v) = (u - (i64::from(self.art.left) << PLACES), v - (i64::from(self.art.top) << PLACES));
            for pixel in out {
                *pixel = texels[(v >> PLACES) as usize * width + (u >> PLACES) as usize];
                (u, v) = (u + self.across[0], v + self.across[1]);
            }
        }
        columns
    }

    /// Narrows `columns` to those whose centres fall on the art, or within the smooth filter's reach of it.
    #[inline(always)]
    fn columns_with_art(&self, y: usize, columns: Range<usize>) -> Range<usize> {
        let start = self.at(columns.start, y);
        let (mut first, mut end) = (0, columns.len() as i64);
        for (axis, sides) in [[self.art.left, self.art.right], [self.art.top, self.art.bottom]].into_iter().enumerate()
        {
            if self.tiles[axis] {
                continue;
            }
            let from_start = |side: i32| (i64::from(side) << PLACES) - start[axis];
            let (step, [low, high]) = (self.across[axis], [from_start(sides[0]), from_start(sides[1])]);
            let reach =
                if self.smooth.is_some() { ONE / 2 + (step.abs() + self.down[axis].abs()) / 2 + (ONE >> 6) } else { 0 };
            // Solve low <= n × step < high, turned round so that the step is positive.
            let (low, high) = if step < 0 { (1 - high - reach, 1 - low + reach) } else { (low - reach, high + reach) };
            let steps_to_reach = |distance: i64| match distance {
                ..=0 => 0,
                _ if distance > step.abs() * end => end,
                _ => (distance as u64).div_ceil(step.unsigned_abs()) as i64,
            };
            (first, end) = (first.max(steps_to_reach(low)), steps_to_reach(high));
        }
        columns.start + first.min(end) as usize..columns.start + end as usize
    }

    /// The same point within the cell, on each axis that tiles.
    #[inline(always)]
    fn wrapped(&self, mut point: [i64; 2]) -> [i64; 2] {
        for (axis, at) in point.iter_mut().enumerate() {
            if self.tiles[axis] && *at as u64 >= self.size[axis] as u64 {
                *at = at.rem_euclid(self.size[axis]);
            }
        }
        point
    }

    /// A texel of the untrimmed cell.
    #[inline(always)]
    fn texel<P: Pixel>(&self, art: &[P], x: i64, y: i64) -> P {
        let (x, y) = ((x - i64::from(self.art.left)) as usize, (y - i64::from(self.art.top)) as usize);
        let (width, height) = ((self.art.right - self.art.left) as usize, (self.art.bottom - self.art.top) as usize);
        if x < width && y < height { art[y * width + x] } else { P::zeroed() }
    }

    /// Mixes the four nearest texels, never looking outside the cell, and fades the cell's own edges over one pixel.
    #[inline(always)]
    fn sample_smoothly<S: Simd>(&self, simd: S, art: &[Rgba], mut point: [i64; 2], spans: [i64; 2], out: &mut [Rgba]) {
        let (width, height) = (self.art.size().width as usize, self.art.size().height as usize);
        let enlarged = spans[0].min(spans[1]) >= 255;
        let mut footprints = Footprints::default();
        for pixels in out.chunks_mut(8) {
            for lane in 0..pixels.len().min(8) {
                point = self.wrapped(point);
                let (u, v) = (point[0] - ONE / 2, point[1] - ONE / 2);
                let (x, y) = (
                    ((u >> PLACES) - i64::from(self.art.left)) as usize,
                    ((v >> PLACES) - i64::from(self.art.top)) as usize,
                );
                let (texels, coverage) = if x < width - 1 && y < height - 1 {
                    let around = &art[y * width + x..][..width + 2];
                    (
                        [around[0], around[1], around[width], around[width + 1]],
                        if enlarged { 256 } else { self.coverage(point, spans) },
                    )
                } else {
                    let ((left, right), (top, bottom)) = (self.neighbours(0, u), self.neighbours(1, v));
                    let texels = [
                        self.texel(art, left, top),
                        self.texel(art, right, top),
                        self.texel(art, left, bottom),
                        self.texel(art, right, bottom),
                    ];
                    (texels, self.coverage(point, spans))
                };
                footprints.texels.iter_mut().zip(texels).for_each(|(lanes, texel)| lanes[lane] = texel.bits());
                footprints.shares[0][lane] = f32::from((u >> (PLACES - 8)) as u8);
                footprints.shares[1][lane] = f32::from((v >> (PLACES - 8)) as u8);
                footprints.coverage[lane] = coverage as f32;
                point = [point[0] + self.across[0], point[1] + self.across[1]];
            }
            pixels.iter_mut().zip(footprints.mix(simd)).for_each(|(pixel, mixed)| *pixel = mixed);
        }
    }

    /// The texels on either side of a point that is measured from the first texel's centre.
    #[inline(always)]
    fn neighbours(&self, axis: usize, at: i64) -> (i64, i64) {
        let (near, last) = (at >> PLACES, (self.size[axis] >> PLACES) - 1);
        match self.tiles[axis] {
            true => (if near < 0 { last } else { near }, if near == last { 0 } else { near + 1 }),
            false => (near.min(last).max(0), (near + 1).min(last).max(0)),
        }
    }

    /// How much of the pixel centred on `point` is inside the cell, in 256ths.
    #[inline(always)]
    fn coverage(&self, point: [i64; 2], spans: [i64; 2]) -> i64 {
        let mut coverage = 256;
        for axis in (0..2).filter(|&axis| !self.tiles[axis]) {
            let covered = |inside: i64| (((inside >> 16).saturating_mul(spans[axis]) >> 16) + 128).clamp(0, 256);
            let both_sides = covered(point[axis]) + covered(self.size[axis] - point[axis] + (ONE >> 15));
            coverage = (coverage * (both_sides - 256).max(0)) >> 8;
        }
        coverage
    }
}

#[cfg(test)]
impl Warp {
    /// One pixel by itself, with none of the shortcuts that rows take.
    pub fn sample(&self, art: &Pixmap, x: usize, y: usize) -> Rgba {
        let [u, v] = self.wrapped(self.at(x, y));
        let Some(spans) = self.smooth else { return self.texel(art.pixels(), u >> PLACES, v >> PLACES) };
        let mut pixel = [Rgba::CLEAR];
        fearless_simd::dispatch!(fearless_simd::Level::baseline(), simd => self.sample_smoothly(simd, art.pixels(), [u, v], spans, &mut pixel));
        pixel[0]
    }
}
