//! Scaled, rotated and smoothed cells: which texel each pixel of the canvas shows.

use std::ops::Range;

use super::compose::Pixel;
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
        [0, 1].map(|axis| self.origin[axis] + x * self.across[axis] + y * self.down[axis])
    }

    /// Whether row `y` shows the same texels as the row above it, as most do in an upright enlargement.
    #[inline(always)]
    pub fn repeats_row(&self, y: usize) -> bool {
        let v = self.at(0, y)[1];
        self.across[1] == 0 && self.down[0] == 0 && self.smooth.is_none() && v >> PLACES == (v - self.down[1]) >> PLACES
    }

    /// Writes what row `y` shows into the start of `out`, and says for which of `columns` it did. The rest are blank.
    #[inline(always)]
    pub fn sample_row<P: Pixel>(
        &self,
        art: &Pixmap<P>,
        y: usize,
        columns: Range<usize>,
        out: &mut [P],
    ) -> Range<usize> {
        let columns = self.columns_with_art(y, columns);
        let [mut u, mut v] = self.at(columns.start, y);
        let out = &mut out[..columns.len()];
        if self.smooth.is_some() || self.tiles != [false; 2] {
            self.sample_slowly(art, [u, v], out);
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
            let (step, [low, high]) = (self.across[axis], sides.map(|side| (i64::from(side) << PLACES) - start[axis]));
            let reach = if self.smooth.is_some() { ONE + step.abs() + self.down[axis].abs() } else { 0 };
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

    fn sample_slowly<P: Pixel>(&self, art: &Pixmap<P>, mut point: [i64; 2], out: &mut [P]) {
        for pixel in out {
            for axis in 0..2 {
                if self.tiles[axis] && point[axis] as u64 >= self.size[axis] as u64 {
                    point[axis] = point[axis].rem_euclid(self.size[axis]);
                }
            }
            *pixel = match self.smooth {
                Some(spans) => P::smoothed(self, art, point, spans),
                None => self.texel(art, point.map(|x| x >> PLACES)),
            };
            point = [point[0] + self.across[0], point[1] + self.across[1]];
        }
    }

    /// A texel of the untrimmed cell.
    #[inline(always)]
    fn texel<P: Pixel>(&self, art: &Pixmap<P>, [x, y]: [i64; 2]) -> P {
        let (x, y) = ((x - i64::from(self.art.left)) as u64, (y - i64::from(self.art.top)) as u64);
        if x < art.size().width.into() && y < art.size().height.into() {
            art[(x as u32, y as u32)]
        } else {
            P::zeroed()
        }
    }

    /// Mixes the four nearest texels, never looking outside the cell, and fades the cell's own edges over one pixel.
    #[inline(always)]
    pub fn bilinear(&self, art: &Pixmap, point: [i64; 2], spans: [i64; 2]) -> Rgba {
        let mut coverage = 256;
        let [(left, right, x_share), (top, bottom, y_share)] = [0, 1].map(|axis| {
            let (centred, last) = (point[axis] - ONE / 2, (self.size[axis] >> PLACES) - 1);
            let (near, share) = (centred >> PLACES, (centred >> (PLACES - 8)) as u64 & 255);
            if self.tiles[axis] {
                return (if near < 0 { last } else { near }, if near == last { 0 } else { near + 1 }, share);
            }
            let covered = |inside: i64| ((((inside >> 16).saturating_mul(spans[axis])) >> 16) + 128).clamp(0, 256);
            coverage = (coverage
                * (covered(point[axis]) + covered(self.size[axis] - point[axis] + (ONE >> 15)) - 256).max(0))
                >> 8;
            (near.clamp(0, last), (near + 1).clamp(0, last), share)
        });
        let texels = [[left, top], [right, top], [left, bottom], [right, bottom]].map(|at| self.texel(art, at));
        let mixed =
            if texels.iter().all(|texel| *texel == texels[0]) { texels[0] } else { mix(texels, x_share, y_share) };
        Rgba { a: ((i64::from(mixed.a) * coverage + 128) >> 8) as u8, ..mixed }
    }
}

/// Weights colours by their alpha, so that what is transparent lends no colour.
#[inline(always)]
fn mix(texels: [Rgba; 4], x_share: u64, y_share: u64) -> Rgba {
    let shares =
        [(256 - x_share) * (256 - y_share), x_share * (256 - y_share), (256 - x_share) * y_share, x_share * y_share];
    let opaque = texels.iter().fold(255, |alpha, texel| alpha & texel.a) == 255;
    let (mut red_blue, mut green, mut total) = (0, 0, 0);
    for (texel, share) in texels.into_iter().zip(shares) {
        let weight = if opaque { share } else { share * u64::from(texel.a) };
        red_blue += weight * (u64::from(texel.r) | u64::from(texel.b) << 32);
        green += weight * u64::from(texel.g);
        total += weight as u32;
    }
    let sums = [red_blue as u32, green as u32, (red_blue >> 32) as u32];
    let [r, g, b] =
        sums.map(|sum| if opaque { (sum + (1 << 15)) >> 16 } else { (sum + total / 2) / total.max(1) } as u8);
    Rgba::new(r, g, b, if opaque { 255 } else { ((total + (1 << 15)) >> 16) as u8 })
}

#[cfg(test)]
impl Warp {
    /// One pixel by itself, with none of the shortcuts that rows take.
    pub fn sample(&self, art: &Pixmap, x: usize, y: usize) -> Rgba {
        let mut pixel = [Rgba::CLEAR];
        self.sample_slowly(art, self.at(x, y), &mut pixel);
        pixel[0]
    }
}
