//! Scaled, rotated and smoothed cells: which texel each pixel of the canvas shows.

use std::ops::Range;

use super::compose::Pixel;
use crate::base::{Affine, Pixmap, Rect, Size};

/// Coordinates in a cell have this many binary places. Integers give every machine, and every clip, the same texel.
pub(super) const PLACES: u32 = 32;
pub(super) const ONE: i64 = 1 << PLACES;

/// A map from the canvas back into an untrimmed cell.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Warp {
    /// A pixel of the canvas, and where in the cell its centre falls.
    base: [i32; 2],
    origin: [i64; 2],
    /// How far through the cell one pixel rightward goes, and one downward.
    pub across: [i64; 2],
    down: [i64; 2],
    pub size: [i64; 2],
    pub art: Rect,
    pub tiles: [bool; 2],
    /// For the smooth filter: 65,536 × the pixels that one texel spans, on each axis.
    pub smooth: Option<[i64; 2]>,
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
        let back = transform
            .inverse()
            .filter(|back| [back.x.x, back.x.y, back.y.x, back.y.y].iter().all(|step| step.abs() <= 16_384.0))?;
        let fixed = |x: f64| (x.clamp(-1e9, 1e9) * ONE as f64) as i64;
        let (centre, sides) =
            (back.apply([f64::from(bounds.left) + 0.5, f64::from(bounds.top) + 0.5].into()), size.to_vec2());
        // The nudge outweighs all rounding, so that a centre exactly between two texels always takes the same one.
        let origin = [0, 1].map(|axis| {
            fixed(if tiles[axis] { centre[axis].rem_euclid(sides[axis]) } else { centre[axis] }) + (ONE >> 16)
        });
        let span = |axis: usize| {
            (65_536.0 / (back.x[axis] * back.x[axis] + back.y[axis] * back.y[axis]).sqrt() + 0.5).min(1e11) as i64
        };
        Some(Self {
            base: [bounds.left, bounds.top],
            origin,
            across: back.x.to_array().map(fixed),
            down: back.y.to_array().map(fixed),
            size: [size.width, size.height].map(|side| i64::from(side) << PLACES),
            art,
            tiles,
            smooth: smooth.then(|| [span(0), span(1)]),
        })
    }

    pub fn is_smooth(&self) -> bool {
        self.smooth.is_some()
    }

    /// Whether rows of pixels follow rows of texels.
    #[inline(always)]
    pub fn is_upright(&self) -> bool {
        self.across[1] == 0 && self.down[0] == 0
    }

    /// Where in the cell the centre of a canvas pixel falls.
    #[inline(always)]
    pub fn at(&self, x: usize, y: usize) -> [i64; 2] {
        let (x, y) = (x as i64 - i64::from(self.base[0]), y as i64 - i64::from(self.base[1]));
        let along = |axis: usize| self.origin[axis] + x * self.across[axis] + y * self.down[axis];
        [along(0), along(1)]
    }

    /// Whether row `y` shows the same texels as the row above it, as most do in an upright enlargement.
    #[inline(always)]
    pub fn repeats_row(&self, y: usize) -> bool {
        let v = self.at(0, y)[1];
        self.is_upright() && v >> PLACES == (v - self.down[1]) >> PLACES
    }

    /// Writes the nearest texels of row `y` into the start of `out`, and says for which of `columns` it did. The rest are blank.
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
        if self.tiles != [false; 2] {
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
    pub fn columns_with_art(&self, y: usize, columns: Range<usize>) -> Range<usize> {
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
    pub fn wrapped(&self, mut point: [i64; 2]) -> [i64; 2] {
        for (axis, at) in point.iter_mut().enumerate() {
            if self.tiles[axis] && *at as u64 >= self.size[axis] as u64 {
                *at = at.rem_euclid(self.size[axis]);
            }
        }
        point
    }

    /// A texel of the untrimmed cell.
    #[inline(always)]
    pub fn texel<P: Pixel>(&self, art: &[P], x: i64, y: i64) -> P {
        let (x, y) = ((x - i64::from(self.art.left)) as usize, (y - i64::from(self.art.top)) as usize);
        let (width, height) = ((self.art.right - self.art.left) as usize, (self.art.bottom - self.art.top) as usize);
        if x < width && y < height { art[y * width + x] } else { P::zeroed() }
    }
}

#[cfg(test)]
impl Warp {
    /// One pixel by itself, with none of the shortcuts that rows take.
    pub fn sample(&self, art: &Pixmap, x: usize, y: usize) -> crate::base::Rgba {
        let [u, v] = self.wrapped(self.at(x, y));
        if self.is_smooth() {
            self.smooth_pixel(art.pixels(), [u, v])
        } else {
            self.texel(art.pixels(), u >> PLACES, v >> PLACES)
        }
    }
}
