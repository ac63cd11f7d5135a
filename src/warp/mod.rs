//! Scaled, rotated and smoothed cells: which texel each pixel of the canvas shows.
//!
//! A **texel** is a pixel of the cell. A point in a cell is `[u, v]`, in texels from its untrimmed top left corner, in
//! fixed point. Integers give every machine, and every clip, the same texel.

pub(crate) mod lanes;
mod picture;
mod shrink;
mod smooth;

use std::ops::Range;

use bytemuck::Pod;

pub(crate) use self::{shrink::BoxFilter, smooth::BilinearFilter};
use crate::base::{Affine, Area, Pixmap, Rect, Size, Vec2};

/// The binary places of a coordinate in a cell.
pub(crate) const FRACTION_BITS: u32 = 32;
/// One texel.
pub(crate) const ONE: i64 = 1 << FRACTION_BITS;
/// Every point is moved by this much, which outweighs all rounding, so that a pixel's centre exactly between two texels
/// always takes the later one.
pub(crate) const TIE_NUDGE: i64 = ONE >> 16;
/// The most texels from one pixel to the next. Any more could overflow across a canvas.
pub(crate) const LONGEST_STEP: f64 = 16_384.0;

/// The binary places of a scale.
pub(crate) const SCALE_BITS: u32 = 16;
/// The scale at which a texel is as large as a pixel.
pub(crate) const FULL_SIZE: i64 = 1 << SCALE_BITS;

/// An affine map from the canvas back into a cell.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Warp {
    /// One pixel of the canvas, and the point in the cell at which its centre falls.
    base_pixel: [i32; 2],
    base_point: [i64; 2],
    /// How far through the cell one pixel rightward goes, and one downward.
    pub across: [i64; 2],
    pub down: [i64; 2],
    /// The untrimmed cell's width and height, in fixed point.
    pub size: [i64; 2],
    /// The texels that trimming left. All others are transparent.
    pub art: Rect,
    /// Whether the cell repeats along each of its own axes.
    pub tiles: [bool; 2],
    /// Only for the smooth filter: how many pixels a texel spans on each axis, where [`FULL_SIZE`] is one.
    pub smooth_scale: Option<[i64; 2]>,
}

impl Warp {
    /// The reverse of `transform`, for the pixels in `bounds`; `None` if a step would be over [`LONGEST_STEP`].
    pub fn new(
        transform: &Affine,
        bounds: Rect,
        size: Size,
        art: Rect,
        tiles: [bool; 2],
        is_smooth: bool,
    ) -> Option<Self> {
        let inverse = transform.inverse()?;
        let steps = [inverse.x.x, inverse.x.y, inverse.y.x, inverse.y.y];
        if !steps.iter().all(|step| step.abs() <= LONGEST_STEP) {
            return None;
        }

        let mut base_point = inverse.apply(Vec2::new(f64::from(bounds.left) + 0.5, f64::from(bounds.top) + 0.5));
        for axis in 0..2 {
            if tiles[axis] {
                base_point[axis] = base_point[axis].rem_euclid(size.to_vec2()[axis]);
            }
        }
        Some(Self {
            base_pixel: [bounds.left, bounds.top],
            base_point: base_point.to_array().map(|texels| to_fixed(texels) + TIE_NUDGE),
            across: inverse.x.to_array().map(to_fixed),
            down: inverse.y.to_array().map(to_fixed),
            size: [size.width, size.height].map(|side| i64::from(side) << FRACTION_BITS),
            art,
            tiles,
            smooth_scale: is_smooth.then(|| [scale_along(&inverse, 0), scale_along(&inverse, 1)]),
        })
    }

    pub fn is_smooth(&self) -> bool {
        self.smooth_scale.is_some()
    }

    /// Whether it is smooth, and so small on either axis that the four texels nearest each pixel would skip others.
    pub fn is_under_half_size(&self) -> bool {
        self.smooth_scale.is_some_and(|[x, y]| x.min(y) < FULL_SIZE / 2)
    }

    /// Whether rows of pixels follow rows of texels.
    #[inline(always)]
    pub fn is_upright(&self) -> bool {
        self.across[1] == 0 && self.down[0] == 0
    }

    /// The point in the cell at which the centre of a canvas pixel falls, before any wrapping.
    #[inline(always)]
    pub fn point_at(&self, x: usize, y: usize) -> [i64; 2] {
        let x = x as i64 - i64::from(self.base_pixel[0]);
        let y = y as i64 - i64::from(self.base_pixel[1]);
        let u = self.base_point[0] + x * self.across[0] + y * self.down[0];
        let v = self.base_point[1] + x * self.across[1] + y * self.down[1];
        [u, v]
    }

    /// Whether row `y` shows the same texels as the row above it, as most do in an upright enlargement.
    #[inline(always)]
    pub fn repeats_row(&self, y: usize) -> bool {
        let [_, v] = self.point_at(0, y);
        self.is_upright() && v >> FRACTION_BITS == (v - self.down[1]) >> FRACTION_BITS
    }

    /// The nearest filter. Narrows `columns` of row `y` to those that show the art, and writes their texels to the
    /// start of `out`.
    #[inline(always)]
    pub fn sample_row<P: Pod + PartialEq>(
        &self,
        art: &Pixmap<P>,
        y: usize,
        columns: Range<usize>,
        out: &mut [P],
    ) -> Range<usize> {
        let columns = self.columns_with_art(y, columns);
        let out = &mut out[..columns.len()];
        let texels = art.pixels();
        let [mut u, mut v] = self.point_at(columns.start, y);
        if self.tiles == [false; 2] {
            // Every point is on the art, so it can be counted from the art's own corner and looked up directly.
            let width = art.size().width as usize;
            u -= i64::from(self.art.left) << FRACTION_BITS;
            v -= i64::from(self.art.top) << FRACTION_BITS;
            for pixel in out {
                *pixel = texels[(v >> FRACTION_BITS) as usize * width + (u >> FRACTION_BITS) as usize];
                u += self.across[0];
                v += self.across[1];
            }
        } else {
            for pixel in out {
                [u, v] = self.wrapped([u, v]);
                *pixel = self.texel(texels, u >> FRACTION_BITS, v >> FRACTION_BITS);
                u += self.across[0];
                v += self.across[1];
            }
        }
        columns
    }

    /// Narrows `columns` of row `y` to those whose centres fall on the art, or within the smooth filter's reach of it.
    #[inline(always)]
    pub fn columns_with_art(&self, y: usize, columns: Range<usize>) -> Range<usize> {
        let start = self.point_at(columns.start, y);
        let art_edges = [[self.art.left, self.art.right], [self.art.top, self.art.bottom]];
        // Counted in pixels from the first of `columns`.
        let mut first = 0;
        let mut end = columns.len() as i64;
        for (axis, [low_edge, high_edge]) in art_edges.into_iter().enumerate() {
            if self.tiles[axis] {
                continue;
            }
            // Pixel n shows the art if low <= n × step < high.
            let reach = self.reach(axis);
            let low = (i64::from(low_edge) << FRACTION_BITS) - reach - start[axis];
            let high = (i64::from(high_edge) << FRACTION_BITS) + reach - start[axis];
            let step = self.across[axis];
            // Negating all three makes the step positive. Adding 1 keeps the same end open.
            let enters_at = if step < 0 { 1 - high } else { low };
            let leaves_at = if step < 0 { 1 - low } else { high };
            first = first.max(steps_to_cover(enters_at, step.abs(), end));
            end = steps_to_cover(leaves_at, step.abs(), end);
        }
        columns.start + first.min(end) as usize..columns.start + end as usize
    }

    /// How far outside the art, along one axis, a pixel's centre may fall and still take some colour.
    #[inline(always)]
    fn reach(&self, axis: usize) -> i64 {
        const ROUNDING_SLACK: i64 = ONE / 64;
        if !self.is_smooth() {
            return 0;
        }
        let half_pixel = (self.across[axis].abs() + self.down[axis].abs()) / 2;
        ONE / 2 + half_pixel + ROUNDING_SLACK
    }

    /// The same point within the cell, on each axis that tiles.
    #[inline(always)]
    pub fn wrapped(&self, mut point: [i64; 2]) -> [i64; 2] {
        for (axis, coordinate) in point.iter_mut().enumerate() {
            // As unsigned, a negative coordinate is too large as well. Most points need no division.
            if self.tiles[axis] && *coordinate as u64 >= self.size[axis] as u64 {
                *coordinate = coordinate.rem_euclid(self.size[axis]);
            }
        }
        point
    }

    /// A texel of the untrimmed cell, whose trimmed pixels are `art`.
    #[inline(always)]
    pub fn texel<P: Pod>(&self, art: &[P], x: i64, y: i64) -> P {
        let width = (self.art.right - self.art.left) as usize;
        let height = (self.art.bottom - self.art.top) as usize;
        let x = (x - i64::from(self.art.left)) as usize;
        let y = (y - i64::from(self.art.top)) as usize;
        if x < width && y < height { art[y * width + x] } else { P::zeroed() }
    }
}

/// Every pixel that transformed art may touch.
pub(crate) fn warped_bounds(transform: &Affine, art: Rect, tiles: [bool; 2], is_smooth: bool) -> Rect {
    /// How far tiles go, in texels. Infinity would make NaN when it met a zero of the transform.
    const ENDLESS: f64 = 1e15;
    /// Keeps a pixel whose centre is on the very edge.
    const ROUNDING_SLACK: f64 = 0.01;
    // The smooth filter reaches half a texel past the art, and then less than a pixel past that.
    let texel_reach = if is_smooth { 0.5 } else { 0.0 };
    let pixel_reach = if is_smooth { 1.0 } else { 0.0 };

    let mut source = Area::from(art);
    for (axis, tiles) in tiles.into_iter().enumerate() {
        source.low[axis] = if tiles { -ENDLESS } else { source.low[axis] - texel_reach };
        source.high[axis] = if tiles { ENDLESS } else { source.high[axis] + texel_reach };
    }
    let on_canvas = transform.bounds(source);
    let low = on_canvas.low.map(|x| x - pixel_reach - ROUNDING_SLACK);
    let high = on_canvas.high.map(|x| x + pixel_reach + ROUNDING_SLACK);
    Area { low, high }.rounded()
}

fn to_fixed(texels: f64) -> i64 {
    /// Far outside any cell, with room left to step across a canvas.
    const FARTHEST: f64 = 1e9;
    (texels.clamp(-FARTHEST, FARTHEST) * ONE as f64) as i64
}

/// How many pixels a texel spans along one axis of the cell, where [`FULL_SIZE`] is one.
fn scale_along(inverse: &Affine, axis: usize) -> i64 {
    /// At this scale one texel is far larger than any canvas.
    const LARGEST: f64 = 1e11;
    let texels_per_pixel = (inverse.x[axis] * inverse.x[axis] + inverse.y[axis] * inverse.y[axis]).sqrt();
    (FULL_SIZE as f64 / texels_per_pixel + 0.5).min(LARGEST) as i64
}

/// How many steps it takes to go at least `distance`, but no more than `most`. The step may be 0.
#[inline(always)]
fn steps_to_cover(distance: i64, step: i64, most: i64) -> i64 {
    if distance <= 0 {
        0
    } else if distance > step * most {
        most
    } else {
        (distance as u64).div_ceil(step as u64) as i64
    }
}
