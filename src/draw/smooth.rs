//! The smooth filter: mixes the four nearest texels, never looks outside the cell, and fades its edges over one pixel.
//!
//! Only IEEE addition, multiplication and division are used, in a fixed order, so every instruction set agrees.

use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u8x32, u32x8};

use super::{
    compose::{channel, load, rounded},
    warp::{ONE, PLACES, Warp},
};
use crate::base::{Rect, Rgba};

/// Pixels are mixed in groups of this many.
const LANES: usize = 8;

/// The texels to the left and right of a pixel's centre.
type Pair = [Rgba; 2];

/// Red, green, blue and alpha of a group, each weighed by alpha so that what is transparent lends no colour.
type Sums<S> = [f32x8<S>; 4];

/// Buffers for one row, in whole groups.
#[derive(Default)]
pub(super) struct Smoother {
    /// For each pixel, the pairs above and below its centre.
    pairs: [Vec<Pair>; 2],
    /// How much of each pixel lies inside the cell, from 0 to 1.
    coverage: Vec<f32>,
    /// For an upright cell: the columns of the art that make each pair, and two of its rows mixed sideways.
    columns: Vec<[u32; 2]>,
    mixed_rows: [Vec<[[f32; LANES]; 4]>; 2],
    row: Vec<Rgba>,
}

impl Smoother {
    /// Gives `put` each row of `part` that has art in it: its first pixel, its colours and how many of those count.
    #[inline(always)]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        warp: &Warp,
        art: &[Rgba],
        part: Rect,
        mut put: impl FnMut([usize; 2], &[Rgba], usize),
    ) {
        let length = part.columns().len().next_multiple_of(LANES);
        self.pairs.iter_mut().for_each(|pairs| pairs.resize(length, Pair::default()));
        self.coverage.resize(length, 0.0);
        self.row.resize(length, Rgba::CLEAR);
        if warp.is_upright() {
            return self.draw_upright(simd, warp, art, part, put);
        }
        let inner = [0, 1].map(|axis| warp.inner_texels(axis));
        for y in part.rows() {
            let columns = warp.columns_with_art(y, part.columns());
            let start = warp.at(columns.start, y);
            self.gather(warp, art, &inner, start, columns.len());
            let mut shares = [Shares::new(simd, start[0], warp.across[0]), Shares::new(simd, start[1], warp.across[1])];
            let pairs = self.pairs[0].as_chunks().0.iter().zip(self.pairs[1].as_chunks().0);
            let groups = self.row.as_chunks_mut().0.iter_mut().zip(self.coverage.as_chunks::<LANES>().0);
            for ((pixels, coverage), (above, below)) in groups.zip(pairs).take(columns.len().div_ceil(LANES)) {
                let (right, down) = (shares[0].next(), shares[1].next());
                let (above, below) = (mix_sideways(simd, above, right), mix_sideways(simd, below, right));
                *pixels = mix_down(simd, above, below, down, f32x8::from_slice(simd, coverage));
            }
            put([columns.start, y], &self.row, columns.len());
        }
    }

    /// Finds the texels and the coverage of `count` pixels in a row.
    #[inline(always)]
    fn gather(&mut self, warp: &Warp, art: &[Rgba], inner: &[[usize; 2]; 2], point: [i64; 2], count: usize) {
        let ([above, below], width) = (&mut self.pairs, warp.art.size().width as usize);
        let ([[left, columns], [top, rows]], [across, down]) = (*inner, warp.across);
        // From the centre of the first inner texel.
        let origin =
            [warp.art.left + left as i32, warp.art.top + top as i32].map(|at| (i64::from(at) << PLACES) + ONE / 2);
        let (mut u, mut v) = (point[0] - origin[0], point[1] - origin[1]);
        let inner_art = art.get(top * width + left..).unwrap_or_default();
        self.coverage[..count].fill(1.0);
        for (index, (above, below)) in above[..count].iter_mut().zip(below).enumerate() {
            let (x, y) = ((u >> PLACES) as usize, (v >> PLACES) as usize);
            if x < columns && y < rows {
                let around = &inner_art[y * width + x..][..width + 2];
                above.copy_from_slice(&around[..2]);
                below.copy_from_slice(&around[width..]);
            } else {
                let point = warp.wrapped([u + origin[0], v + origin[1]]);
                self.coverage[index] = warp.footprint(art, point, above, below);
                (u, v) = (point[0] - origin[0], point[1] - origin[1]);
            }
            (u, v) = (u + across, v + down);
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
        let (left, width) = (part.columns().start, warp.art.size().width as usize);
        self.columns.clear();
        for (x, coverage) in (left..).zip(&mut self.coverage) {
            let u = warp.wrapped(warp.at(x, part.rows().start))[0];
            self.columns.push(around(u).map(|texel| (warp.in_cell(0, texel) - i64::from(warp.art.left)) as u32));
            *coverage = warp.coverage(0, u);
        }
        let mut held = [None; 2];
        for y in part.rows() {
            let [u, v] = warp.wrapped(warp.at(left, y));
            let slot = |texel: i64| texel as usize % 2;
            for texel in around(v) {
                if held[slot(texel)].replace(texel) != Some(texel) {
                    let row = (warp.in_cell(1, texel) - i64::from(warp.art.top)) as usize;
                    let row = art.chunks_exact(width).nth(row).unwrap_or_default();
                    self.mix_row(simd, row, Shares::new(simd, u, warp.across[0]), slot(texel));
                }
            }
            let [above, below] = around(v).map(|texel| &self.mixed_rows[slot(texel)]);
            let (down, covered) = (Shares::new(simd, v, 0).next(), warp.coverage(1, v));
            let groups = self.row.as_chunks_mut().0.iter_mut().zip(self.coverage.as_chunks::<LANES>().0);
            for ((pixels, coverage), (above, below)) in groups.zip(above.iter().zip(below)) {
                let coverage = f32x8::from_slice(simd, coverage) * covered;
                *pixels = mix_down(simd, recall(simd, above), recall(simd, below), down, coverage);
            }
            put([left, y], &self.row, part.columns().len());
        }
    }

    #[inline(always)]
    fn mix_row<S: Simd>(&mut self, simd: S, row: &[Rgba], mut shares: Shares<S>, slot: usize) {
        for (pair, columns) in self.pairs[0].iter_mut().zip(&self.columns) {
            *pair = columns.map(|x| row.get(x as usize).copied().unwrap_or_default());
        }
        self.mixed_rows[slot].resize(self.columns.len() / LANES, Default::default());
        for (mixed, pairs) in self.mixed_rows[slot].iter_mut().zip(self.pairs[0].as_chunks().0) {
            let [red, green, blue, alpha] = mix_sideways(simd, pairs, shares.next());
            *mixed = [*red, *green, *blue, *alpha];
        }
    }
}

#[inline(always)]
fn recall<S: Simd>(simd: S, [red, green, blue, alpha]: &[[f32; LANES]; 4]) -> Sums<S> {
    let load = f32x8::<S>::load_array_ref;
    [load(simd, red), load(simd, green), load(simd, blue), load(simd, alpha)]
}

/// The texels whose centres are on either side of a point.
#[inline(always)]
fn around(at: i64) -> [i64; 2] {
    let before = (at - ONE / 2) >> PLACES;
    [before, before + 1]
}

/// For group after group, how far each pixel is from one texel's centre toward the next, in 256ths.
struct Shares<S: Simd> {
    fractions: u32x8<S>,
    step: u32,
}

impl<S: Simd> Shares<S> {
    #[inline(always)]
    fn new(simd: S, start: i64, step: i64) -> Self {
        let lanes = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        Self { fractions: lanes * step as u32 + (start - ONE / 2) as u32, step: (step * LANES as i64) as u32 }
    }

    #[inline(always)]
    fn next(&mut self) -> f32x8<S> {
        let shares = (self.fractions >> (PLACES - 8)).bitcast::<i32x8<S>>().to_float();
        self.fractions += self.step;
        shares
    }
}

#[inline(always)]
fn mix_sideways<S: Simd>(simd: S, pairs: &[Pair; LANES], share: f32x8<S>) -> Sums<S> {
    let (first, second) = bytemuck::cast_slice(pairs).split_at(4 * LANES);
    let (left, right) = load(simd, first).deinterleave(load(simd, second));
    let (left_weight, right_weight) =
        ((f32x8::splat(simd, 256.0) - share) * channel(left, 24), share * channel(right, 24));
    let mut sums = [left_weight + right_weight; 4];
    for (sum, shift) in sums.iter_mut().zip([0, 8, 16]) {
        *sum = left_weight * channel(left, shift) + right_weight * channel(right, shift);
    }
    sums
}

#[inline(always)]
fn mix_down<S: Simd>(simd: S, above: Sums<S>, below: Sums<S>, share: f32x8<S>, coverage: f32x8<S>) -> [Rgba; LANES] {
    let rest = f32x8::splat(simd, 256.0) - share;
    let weight = above[3] * rest + below[3] * share;
    let unweigh = f32x8::splat(simd, 1.0) / weight.max(1.0);
    let mut mixed = rounded(weight * coverage * (1.0 / 65_536.0)) << 24;
    for channel in 0..3 {
        mixed |= rounded((above[channel] * rest + below[channel] * share) * unweigh) << (8 * channel as u32);
    }
    bytemuck::cast(mixed.bitcast::<u8x32<S>>().to_array())
}

impl Warp {
    /// Finds the pairs above and below a point, and gives its coverage.
    #[inline(never)]
    fn footprint(&self, art: &[Rgba], [u, v]: [i64; 2], above: &mut Pair, below: &mut Pair) -> f32 {
        let ([left, right], [top, bottom]) = (around(u), around(v));
        let (left, right) = (self.in_cell(0, left), self.in_cell(0, right));
        for (pair, y) in [(above, self.in_cell(1, top)), (below, self.in_cell(1, bottom))] {
            *pair = [self.texel(art, left, y), self.texel(art, right, y)];
        }
        self.coverage(0, u) * self.coverage(1, v)
    }

    /// The texel that stands for one which may be just outside the cell.
    #[inline(always)]
    fn in_cell(&self, axis: usize, texel: i64) -> i64 {
        let last = (self.size[axis] >> PLACES) - 1;
        let (before, after) = if self.tiles[axis] { (last, 0) } else { (0, last) };
        match texel {
            ..0 => before,
            _ if texel > last => after,
            _ => texel,
        }
    }

    /// How much of a pixel is inside the cell on one axis.
    #[inline(always)]
    fn coverage(&self, axis: usize, at: i64) -> f32 {
        let Some(spans) = self.smooth.filter(|_| !self.tiles[axis]) else { return 1.0 };
        let covered = |inside: i64| (((inside >> 16).saturating_mul(spans[axis]) >> 24) + 128).clamp(0, 256);
        (covered(at) + covered(self.size[axis] - at + (ONE >> 15)) - 256).max(0) as f32 / 256.0
    }

    /// The first of the art's texels that have a next one and are too far in to fade, and how many there are.
    fn inner_texels(&self, axis: usize) -> [usize; 2] {
        let span = self.smooth.map_or(i64::MAX, |spans| spans[axis].max(1));
        let margin = if span >= 65_536 { 0 } else { (32_768 / span + 1) as usize };
        let side = [self.art.size().width, self.art.size().height][axis] as usize;
        [margin, side.saturating_sub(1 + 2 * margin)]
    }

    /// One pixel by itself, with none of the shortcuts that rows take.
    #[cfg(test)]
    pub fn smooth_pixel(&self, art: &[Rgba], point: [i64; 2]) -> Rgba {
        let [mut above, mut below] = [Pair::default(); 2];
        let coverage = self.footprint(art, point, &mut above, &mut below);
        fearless_simd::dispatch!(fearless_simd::Level::baseline(), simd => {
            let [right, down] = point.map(|at| Shares::new(simd, at, 0).next());
            let [above, below] = [above, below].map(|pair| mix_sideways(simd, &[pair; LANES], right));
            mix_down(simd, above, below, down, f32x8::splat(simd, coverage))[0]
        })
    }
}
