//! The smooth filter from half size up: bilinear interpolation of the four texels nearest each pixel.
//!
//! It never looks outside the cell, whose edges fade over one pixel. Only IEEE addition, multiplication and division
//! are used, in a fixed order, so every instruction set agrees.

use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u8x32, u32x8};

use super::{
    FRACTION_BITS, FULL_SIZE, ONE, SCALE_BITS, TIE_NUDGE, Warp,
    lanes::{ALPHA_SHIFT, COLOR_SHIFTS, channel, load, rounded},
};
use crate::base::{Rect, Rgba};

/// Pixels are mixed in groups of this many.
const LANES: usize = 8;
/// Weights and coverage are worked out to this many binary places, which keeps their products exact in an `f32`.
const WEIGHT_BITS: u32 = 8;
const FULL_WEIGHT: f32 = (1 << WEIGHT_BITS) as f32;

/// The texels to the left and right of a pixel's centre.
type TexelPair = [Rgba; 2];

/// Red, green, blue and alpha of a group of pixels. The colours are multiplied by alpha, so that what is transparent
/// lends none.
type Premultiplied<S> = [f32x8<S>; 4];
/// A [`Premultiplied`] in memory.
type StoredGroup = [[f32; LANES]; 4];

/// The buffers for filtering one row of an item. Each is a whole number of groups long.
#[derive(Default)]
pub(crate) struct BilinearFilter {
    /// For each pixel, the texels above its centre, and those below.
    above: Vec<TexelPair>,
    below: Vec<TexelPair>,
    /// How much of each pixel lies inside the cell, from 0 to 1.
    coverage: Vec<f32>,
    /// For an upright cell: the two columns of the art that each pixel lies between.
    art_columns: Vec<[u32; 2]>,
    /// For an upright cell: its latest even row and odd row, already mixed sideways.
    mixed_rows: [Vec<StoredGroup>; 2],
    /// The result.
    row: Vec<Rgba>,
}

/// On one axis, the texels that have a next one in the art and are too far in to fade, and so need no special care.
#[derive(Clone, Copy)]
struct Interior {
    /// Counted from the edge of the trimmed art.
    first: usize,
    count: usize,
}

impl BilinearFilter {
    /// Calls `put([x, y], colors, count)` for each row of `part`. The first `count` colours belong from `x` onward.
    #[inline(always)]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        warp: &Warp,
        art: &[Rgba],
        part: Rect,
        put: impl FnMut([usize; 2], &[Rgba], usize),
    ) {
        let length = part.columns().len().next_multiple_of(LANES);
        self.above.resize(length, TexelPair::default());
        self.below.resize(length, TexelPair::default());
        self.coverage.resize(length, 0.0);
        self.row.resize(length, Rgba::CLEAR);
        if warp.is_upright() {
            self.draw_upright(simd, warp, art, part, put);
        } else {
            self.draw_rotated(simd, warp, art, part, put);
        }
    }

    #[inline(always)]
    fn draw_rotated<S: Simd>(
        &mut self,
        simd: S,
        warp: &Warp,
        art: &[Rgba],
        part: Rect,
        mut put: impl FnMut([usize; 2], &[Rgba], usize),
    ) {
        let interior = [warp.interior(0), warp.interior(1)];
        for y in part.rows() {
            let columns = warp.columns_with_art(y, part.columns());
            let start = warp.point_at(columns.start, y);
            self.gather(warp, art, interior, start, columns.len());

            let mut right_weights = LerpWeights::new(simd, start[0], warp.across[0]);
            let mut down_weights = LerpWeights::new(simd, start[1], warp.across[1]);
            let texels = self.above.as_chunks().0.iter().zip(self.below.as_chunks().0);
            let groups = self.row.as_chunks_mut().0.iter_mut().zip(self.coverage.as_chunks::<LANES>().0);
            for ((pixels, coverage), (above, below)) in groups.zip(texels).take(columns.len().div_ceil(LANES)) {
                let right_weight = right_weights.next();
                let above = mix_sideways(simd, above, right_weight);
                let below = mix_sideways(simd, below, right_weight);
                *pixels = mix_down(simd, above, below, down_weights.next(), f32x8::from_slice(simd, coverage));
            }
            put([columns.start, y], &self.row, columns.len());
        }
    }

    /// Finds the texels and the coverage of `count` pixels in a row, of which the first falls at `start`.
    #[inline(always)]
    fn gather(&mut self, warp: &Warp, art: &[Rgba], [columns, rows]: [Interior; 2], start: [i64; 2], count: usize) {
        let width = warp.art.size().width as usize;
        let interior_art = art.get(rows.first * width + columns.first..).unwrap_or_default();
        // Counted from the centre of the first interior texel, a point's whole part is the texel above and to its left.
        let centre_of = |texel: i32| (i64::from(texel) << FRACTION_BITS) + ONE / 2;
        let origin_u = centre_of(warp.art.left + columns.first as i32);
        let origin_v = centre_of(warp.art.top + rows.first as i32);
        let mut u = start[0] - origin_u;
        let mut v = start[1] - origin_v;
        let [step_u, step_v] = warp.across;

        self.coverage[..count].fill(1.0);
        for (index, (above, below)) in self.above[..count].iter_mut().zip(&mut self.below).enumerate() {
            let x = (u >> FRACTION_BITS) as usize;
            let y = (v >> FRACTION_BITS) as usize;
            if x < columns.count && y < rows.count {
                let texels = &interior_art[y * width + x..][..width + 2];
                above.copy_from_slice(&texels[..2]);
                below.copy_from_slice(&texels[width..]);
            } else {
                let point = warp.wrapped([u + origin_u, v + origin_v]);
                self.coverage[index] = warp.gather_near_edge(art, point, above, below);
                u = point[0] - origin_u;
                v = point[1] - origin_v;
            }
            u += step_u;
            v += step_v;
        }
    }

    /// Where rows of pixels follow rows of texels, each of those is mixed sideways once, however many pixels it serves.
    #[inline(always)]
    fn draw_upright<S: Simd>(
        &mut self,
        simd: S,
        warp: &Warp,
        art: &[Rgba],
        part: Rect,
        mut put: impl FnMut([usize; 2], &[Rgba], usize),
    ) {
        let left = part.columns().start;
        let width = warp.art.size().width as usize;
        // A column or row outside the trimmed art wraps round to a huge number, and so finds no texel.
        let art_column = |texel: i64| (warp.texel_in_cell(0, texel) - i64::from(warp.art.left)) as u32;
        let art_row = |texel: i64| (warp.texel_in_cell(1, texel) - i64::from(warp.art.top)) as usize;
        self.art_columns.clear();
        for (x, coverage) in (left..).zip(&mut self.coverage) {
            let [u, _] = warp.wrapped(warp.point_at(x, part.rows().start));
            self.art_columns.push(texels_around(u).map(art_column));
            *coverage = warp.coverage(0, u);
        }

        // Which row of texels each of `mixed_rows` holds.
        let mut held = [None; 2];
        let slot_of = |texel_row: i64| texel_row as usize % 2;
        for y in part.rows() {
            let [u, v] = warp.wrapped(warp.point_at(left, y));
            for texel_row in texels_around(v) {
                let slot = slot_of(texel_row);
                if held[slot] != Some(texel_row) {
                    held[slot] = Some(texel_row);
                    let texels = art.chunks_exact(width).nth(art_row(texel_row)).unwrap_or_default();
                    self.mix_row(simd, texels, LerpWeights::new(simd, u, warp.across[0]), slot);
                }
            }

            let [above, below] = texels_around(v).map(|texel_row| &self.mixed_rows[slot_of(texel_row)]);
            let down_weight = LerpWeights::new(simd, v, 0).next();
            let row_coverage = warp.coverage(1, v);
            let groups = self.row.as_chunks_mut().0.iter_mut().zip(self.coverage.as_chunks::<LANES>().0);
            for ((pixels, coverage), (above, below)) in groups.zip(above.iter().zip(below)) {
                let coverage = f32x8::from_slice(simd, coverage) * row_coverage;
                *pixels = mix_down(simd, load_group(simd, above), load_group(simd, below), down_weight, coverage);
            }
            put([left, y], &self.row, part.columns().len());
        }
    }

    /// Mixes a row of the art sideways, into one of `mixed_rows`.
    #[inline(always)]
    fn mix_row<S: Simd>(&mut self, simd: S, texels: &[Rgba], mut right_weights: LerpWeights<S>, slot: usize) {
        for (pair, columns) in self.above.iter_mut().zip(&self.art_columns) {
            *pair = columns.map(|x| texels.get(x as usize).copied().unwrap_or_default());
        }
        self.mixed_rows[slot].resize(self.art_columns.len() / LANES, StoredGroup::default());
        for (mixed, pairs) in self.mixed_rows[slot].iter_mut().zip(self.above.as_chunks().0) {
            let [red, green, blue, alpha] = mix_sideways(simd, pairs, right_weights.next());
            *mixed = [*red, *green, *blue, *alpha];
        }
    }
}

#[inline(always)]
fn load_group<S: Simd>(simd: S, [red, green, blue, alpha]: &StoredGroup) -> Premultiplied<S> {
    let load = f32x8::<S>::load_array_ref;
    [load(simd, red), load(simd, green), load(simd, blue), load(simd, alpha)]
}

/// The texels whose centres are on either side of a coordinate.
#[inline(always)]
fn texels_around(coordinate: i64) -> [i64; 2] {
    let before = (coordinate - ONE / 2) >> FRACTION_BITS;
    [before, before + 1]
}

/// Steps along a row a group at a time, and gives how far each pixel is from one texel's centre toward the next.
struct LerpWeights<S: Simd> {
    /// The fractional part of each pixel's coordinate. The whole part simply overflows.
    fractions: u32x8<S>,
    group_step: u32,
}

impl<S: Simd> LerpWeights<S> {
    /// For a coordinate that is `start` at the first pixel, and grows by `step` at each.
    #[inline(always)]
    fn new(simd: S, start: i64, step: i64) -> Self {
        let lanes = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        Self { fractions: lanes * step as u32 + (start - ONE / 2) as u32, group_step: (step * LANES as i64) as u32 }
    }

    /// The next group's weights, out of [`FULL_WEIGHT`].
    #[inline(always)]
    fn next(&mut self) -> f32x8<S> {
        let weights = self.fractions >> (FRACTION_BITS - WEIGHT_BITS);
        self.fractions += self.group_step;
        weights.bitcast::<i32x8<S>>().to_float()
    }
}

/// Mixes each pair of texels. The result is [`FULL_WEIGHT`] times too large.
#[inline(always)]
fn mix_sideways<S: Simd>(simd: S, pairs: &[TexelPair; LANES], right_weight: f32x8<S>) -> Premultiplied<S> {
    let (first_half, second_half) = bytemuck::cast_slice(pairs).split_at(size_of::<Rgba>() * LANES);
    let (left, right) = load(simd, first_half).deinterleave(load(simd, second_half));
    let left_alpha = (f32x8::splat(simd, FULL_WEIGHT) - right_weight) * channel(left, ALPHA_SHIFT);
    let right_alpha = right_weight * channel(right, ALPHA_SHIFT);
    let mut mixed = [left_alpha + right_alpha; 4];
    for (color, shift) in mixed.iter_mut().zip(COLOR_SHIFTS) {
        *color = left_alpha * channel(left, shift) + right_alpha * channel(right, shift);
    }
    mixed
}

/// Mixes two results of [`mix_sideways`] into finished pixels, with straight alpha.
#[inline(always)]
fn mix_down<S: Simd>(
    simd: S,
    above: Premultiplied<S>,
    below: Premultiplied<S>,
    down_weight: f32x8<S>,
    coverage: f32x8<S>,
) -> [Rgba; LANES] {
    let up_weight = f32x8::splat(simd, FULL_WEIGHT) - down_weight;
    let alpha = above[3] * up_weight + below[3] * down_weight;
    let unpremultiply = f32x8::splat(simd, 1.0) / alpha.max(1.0);
    let mut pixels = rounded(alpha * coverage * (1.0 / (FULL_WEIGHT * FULL_WEIGHT))) << ALPHA_SHIFT;
    for color in 0..3 {
        let premultiplied = above[color] * up_weight + below[color] * down_weight;
        pixels |= rounded(premultiplied * unpremultiply) << COLOR_SHIFTS[color];
    }
    bytemuck::cast(pixels.bitcast::<u8x32<S>>().to_array())
}

impl Warp {
    /// Finds the texels above and below any point, even near an edge, and gives its coverage.
    #[inline(never)]
    fn gather_near_edge(&self, art: &[Rgba], [u, v]: [i64; 2], above: &mut TexelPair, below: &mut TexelPair) -> f32 {
        let [left, right] = texels_around(u);
        let [top, bottom] = texels_around(v);
        let left = self.texel_in_cell(0, left);
        let right = self.texel_in_cell(0, right);
        for (pair, y) in [(above, self.texel_in_cell(1, top)), (below, self.texel_in_cell(1, bottom))] {
            *pair = [self.texel(art, left, y), self.texel(art, right, y)];
        }
        self.coverage(0, u) * self.coverage(1, v)
    }

    /// The texel that stands for one which may be just outside the cell: the nearest, or the opposite if it tiles.
    #[inline(always)]
    fn texel_in_cell(&self, axis: usize, texel: i64) -> i64 {
        let last = (self.size[axis] >> FRACTION_BITS) - 1;
        let (before_first, after_last) = if self.tiles[axis] { (last, 0) } else { (0, last) };
        match texel {
            ..0 => before_first,
            _ if texel > last => after_last,
            _ => texel,
        }
    }

    /// How much of a pixel centred on `coordinate` is inside the cell on one axis, from 0 to 1.
    #[inline(always)]
    fn coverage(&self, axis: usize, coordinate: i64) -> f32 {
        const WHOLE: i64 = 1 << WEIGHT_BITS;
        let Some(scale) = self.smooth_scale.filter(|_| !self.tiles[axis]) else {
            return 1.0;
        };
        // A pixel is half inside an edge when its centre is on it, and wholly so half a pixel further in.
        let inside_edge = |depth: i64| {
            let pixels = (depth >> SCALE_BITS).saturating_mul(scale[axis]) >> (FRACTION_BITS - WEIGHT_BITS);
            (pixels + WHOLE / 2).clamp(0, WHOLE)
        };
        // The nudge takes every point further inside the near edge. Twice that does the same for the far one.
        let inside_near = inside_edge(coordinate);
        let inside_far = inside_edge(self.size[axis] - coordinate + 2 * TIE_NUDGE);
        (inside_near + inside_far - WHOLE).max(0) as f32 / FULL_WEIGHT
    }

    fn interior(&self, axis: usize) -> Interior {
        // Edges fade over half a pixel inward. From full size up, that is within the outer half of the last texel.
        let margin = match self.smooth_scale {
            Some(scale) if scale[axis] < FULL_SIZE => (FULL_SIZE / 2 / scale[axis].max(1) + 1) as usize,
            _ => 0,
        };
        let side = [self.art.size().width, self.art.size().height][axis] as usize;
        Interior { first: margin, count: side.saturating_sub(1 + 2 * margin) }
    }
}
