//! The smooth filter below half size: a box filter, in which each pixel is the average of all that it covers.
//!
//! A pixel's **footprint** is the parallelogram that it covers in the cell. Each texel counts by its area inside the
//! footprint and by its alpha, and whatever is outside the cell is transparent. Only IEEE addition, multiplication and
//! division are used, in a fixed order, so every machine agrees.

use std::ops::Range;

use super::{FRACTION_BITS, ONE, TIE_NUDGE, Warp};
use crate::base::{Area, Rect, Rgba, Size, Vec2};

/// Tiles never run out, so the texels under a pixel have no limit. Where its footprint is longer than this, it is taken
/// from a smaller copy of the cell, in which it is this long. That blurs each side of the footprint by up to a
/// sixteenth of its length, which at worst changes a colour by about 4 levels in 255.
const LONGEST_TILED_FOOTPRINT: f64 = 16.0;

/// What is kept from one row of an item to the next.
#[derive(Default)]
pub(crate) struct BoxFilter {
    /// The latest smaller copy of a tiled cell.
    mipmap: Option<Mipmap>,
    /// Room for the weights of one row of a footprint.
    weights: Vec<f64>,
}

/// A smaller copy of a whole, untrimmed cell.
struct Mipmap {
    /// The number that the caller knows the cell by.
    cell: u32,
    size: Size,
    pixels: Vec<Rgba>,
}

/// Texels to average: a cell, or its mipmap.
#[derive(Clone, Copy)]
struct TexelSource<'a> {
    /// The texels of `art`, row by row. All others are transparent.
    pixels: &'a [Rgba],
    art: Rect,
    /// The untrimmed size, which is the distance between tiles.
    size: Size,
    tiles: [bool; 2],
}

impl BoxFilter {
    /// Narrows `columns` of row `y` to those that may show the art, and writes their colours to the start of `out`.
    pub fn sample_row(
        &mut self,
        cell: u32,
        art: &[Rgba],
        warp: &Warp,
        y: usize,
        columns: Range<usize>,
        out: &mut [Rgba],
    ) -> Range<usize> {
        let [width, height] = warp.size.map(|side| (side >> FRACTION_BITS) as u32);
        let mut source = TexelSource { pixels: art, art: warp.art, size: Size::new(width, height), tiles: warp.tiles };
        let across = to_texels(warp.across);
        let down = to_texels(warp.down);

        let (size, scale) = source.reduction_for(extent(across, down));
        if size != source.size {
            self.mipmap.take_if(|mipmap| mipmap.cell != cell || mipmap.size != size);
            let mipmap = self.mipmap.get_or_insert_with(|| Mipmap::new(cell, source, size, &mut self.weights));
            source = TexelSource { pixels: &mipmap.pixels, art: size.rect(), size, ..source };
        }

        let columns = warp.columns_with_art(y, columns);
        for (x, pixel) in columns.clone().zip(out) {
            let point = warp.point_at(x, y).map(|coordinate| coordinate - TIE_NUDGE);
            let centre = to_texels(warp.wrapped(point));
            *pixel = source.average(centre * scale, across * scale, down * scale, &mut self.weights);
        }
        columns
    }
}

impl Mipmap {
    fn new(cell: u32, source: TexelSource, size: Size, weights: &mut Vec<f64>) -> Self {
        let across = Vec2::new(f64::from(source.size.width) / f64::from(size.width), 0.0);
        let down = Vec2::new(0.0, f64::from(source.size.height) / f64::from(size.height));
        let mut pixels = Vec::with_capacity(size.area());
        for y in 0..size.height {
            for x in 0..size.width {
                let centre = across * (f64::from(x) + 0.5) + down * (f64::from(y) + 0.5);
                pixels.push(source.average(centre, across, down, weights));
            }
        }
        Self { cell, size, pixels }
    }
}

impl TexelSource<'_> {
    /// For footprints of this extent: the size of the copy to average, and what takes a point into that copy.
    fn reduction_for(&self, footprint: Vec2) -> (Size, Vec2) {
        let mut sides = self.size.to_vec2();
        let mut scale = Vec2::ONE;
        for axis in 0..2 {
            if self.tiles[axis] && footprint[axis] > LONGEST_TILED_FOOTPRINT {
                let reduced = (sides[axis] * LONGEST_TILED_FOOTPRINT / footprint[axis]).ceil();
                // Tiles of one texel look alike at any scale, so the footprint need cover only one.
                scale[axis] = if reduced == 1.0 { 1.0 / footprint[axis] } else { reduced / sides[axis] };
                sides[axis] = reduced;
            }
        }
        (Size::new(sides.x as u32, sides.y as u32), scale)
    }

    /// The average colour of the footprint that has this centre, and these two sides.
    fn average(&self, centre: Vec2, across: Vec2, down: Vec2, weights: &mut Vec<f64>) -> Rgba {
        let half_extent = extent(across, down) / 2.0;
        let bounds = Area { low: centre - half_extent, high: centre + half_extent };
        let columns = self.texels_touched(bounds, 0, self.art.left..self.art.right);
        let rows = self.texels_touched(bounds, 1, self.art.top..self.art.bottom);
        let signed_area = across.x * down.y - across.y * down.x;

        let mut sum = ColorSum::default();
        weights.clear();
        let is_rectangle = (across.y == 0.0 && down.x == 0.0) || (across.x == 0.0 && down.y == 0.0);
        if is_rectangle {
            // Every row has the same weights, but for its own height.
            weights.extend(columns.clone().map(|x| overlap(x, bounds.low.x, bounds.high.x)));
            for y in rows {
                self.add_row(&mut sum, columns.start, y, weights, overlap(y, bounds.low.y, bounds.high.y));
            }
        } else {
            let first = centre - (across + down) / 2.0;
            let corners = [first, first + across, first + across + down, first + down];
            for y in rows {
                let left = row_coverage(corners, y, columns.clone(), weights);
                self.add_row(&mut sum, left, y, weights, signed_area.signum());
            }
        }
        sum.average_over(signed_area.abs())
    }

    /// The texels on one axis that `bounds` touches. Unless the axis tiles, they are limited to the `art`.
    fn texels_touched(&self, bounds: Area, axis: usize, art: Range<i32>) -> Range<i32> {
        let touched = floor(bounds.low[axis])..floor(bounds.high[axis]).saturating_add(1);
        if self.tiles[axis] { touched } else { touched.start.max(art.start)..touched.end.min(art.end) }
    }

    /// Adds the texels of row `y` from column `left` onward, each by its weight times `row_weight`.
    fn add_row(&self, sum: &mut ColorSum, left: i32, y: i32, weights: &[f64], row_weight: f64) {
        let y = wrap(y, self.size.height);
        if !(self.art.top..self.art.bottom).contains(&y) {
            return;
        }
        let width = (self.art.right - self.art.left) as usize;
        let row = &self.pixels[(y - self.art.top) as usize * width..][..width];
        let mut x = left;
        for weight in weights {
            x = wrap(x, self.size.width);
            if let Some(&texel) = row.get((x - self.art.left) as usize) {
                sum.add(texel, weight * row_weight);
            }
            x += 1;
        }
    }
}

/// Finds how much of each texel in row `y` lies inside a parallelogram, for those of `columns` that it touches, and
/// gives the first of those. The areas are negative if the corners go anticlockwise.
fn row_coverage(corners: [Vec2; 4], y: i32, columns: Range<i32>, areas: &mut Vec<f64>) -> i32 {
    let mut crossings = [None; 4];
    let mut first = i32::MAX;
    let mut end = i32::MIN;
    for (index, crossing) in crossings.iter_mut().enumerate() {
        *crossing = EdgeInRow::new(corners[index], corners[(index + 1) % 4], f64::from(y));
        if let Some(edge) = crossing {
            first = first.min(floor(edge.left));
            end = end.max(floor(edge.right).saturating_add(1));
        }
    }
    let touched = first.max(columns.start)..end.min(columns.end);

    // An edge that goes up adds all that is to its right, and one that goes down takes that away again.
    areas.clear();
    areas.resize(touched.len(), 0.0);
    for edge in crossings.iter().flatten() {
        for (x, area) in touched.clone().zip(areas.iter_mut()) {
            *area += edge.rise * edge.share_to_right(f64::from(x));
        }
    }
    touched.start
}

/// The part of a footprint's edge that lies in one row of texels.
#[derive(Clone, Copy)]
struct EdgeInRow {
    /// The least and the greatest x on it.
    left: f64,
    right: f64,
    /// How much of the row's height it climbs; negative if it descends.
    rise: f64,
}

impl EdgeInRow {
    /// `None` if the edge takes up none of the height of the row that begins at `top`.
    fn new(from: Vec2, to: Vec2, top: f64) -> Option<Self> {
        let from_y = from.y.clamp(top, top + 1.0);
        let to_y = to.y.clamp(top, top + 1.0);
        if from_y == to_y {
            return None;
        }
        let slope = (to.x - from.x) / (to.y - from.y);
        let from_x = from.x + (from_y - from.y) * slope;
        let to_x = from.x + (to_y - from.y) * slope;
        Some(Self { left: from_x.min(to_x), right: from_x.max(to_x), rise: from_y - to_y })
    }

    /// How much of the width of the texel that begins at `x` is to the right of it, on average over its height.
    fn share_to_right(&self, x: f64) -> f64 {
        if self.right <= x {
            return 1.0;
        }
        if self.left >= x + 1.0 {
            return 0.0;
        }
        // The edge has a part before the texel, with all of the texel to its right, and a part within it.
        let enters = self.left.max(x);
        let leaves = self.right.min(x + 1.0);
        let share_within = x + 1.0 - (enters + leaves) / 2.0;
        if self.left == self.right {
            return share_within;
        }
        ((enters - self.left) + (leaves - enters) * share_within) / (self.right - self.left)
    }
}

/// Texels added up, each times its area and its alpha.
#[derive(Default)]
struct ColorSum {
    red: f64,
    green: f64,
    blue: f64,
    alpha: f64,
}

impl ColorSum {
    fn add(&mut self, texel: Rgba, area: f64) {
        let weight = area * f64::from(texel.a);
        self.red += weight * f64::from(texel.r);
        self.green += weight * f64::from(texel.g);
        self.blue += weight * f64::from(texel.b);
        self.alpha += weight;
    }

    /// The colour of a pixel that has this area, with straight alpha.
    fn average_over(&self, area: f64) -> Rgba {
        let rounded = |value: f64| (value + 0.5) as u8;
        let alpha = rounded(self.alpha / area);
        if alpha == 0 {
            return Rgba::CLEAR;
        }
        Rgba::new(
            rounded(self.red / self.alpha),
            rounded(self.green / self.alpha),
            rounded(self.blue / self.alpha),
            alpha,
        )
    }
}

fn to_texels(fixed: [i64; 2]) -> Vec2 {
    Vec2::new(fixed[0] as f64, fixed[1] as f64) / ONE as f64
}

/// The width and height of a parallelogram with these two sides.
fn extent(across: Vec2, down: Vec2) -> Vec2 {
    across.map(f64::abs) + down.map(f64::abs)
}

/// How much of a texel lies between `low` and `high`, on one axis.
fn overlap(texel: i32, low: f64, high: f64) -> f64 {
    let start = f64::from(texel);
    high.min(start + 1.0) - low.max(start)
}

/// A texel of any tile, as a texel of the cell. Most are in it already, and need no division.
fn wrap(texel: i32, side: u32) -> i32 {
    if (0..side as i32).contains(&texel) { texel } else { texel.rem_euclid(side as i32) }
}

/// Rounds down, without the library call that `f64::floor` is on older processors.
fn floor(x: f64) -> i32 {
    let truncated = x as i32;
    truncated.saturating_sub(i32::from(f64::from(truncated) > x))
}
