//! Scores each way to cut an image by how much its cells look like the frames of an animation.
//!
//! A score is roughly the natural logarithm of the odds that the cut is right and the image is not one picture. The
//! weights were fitted to the sheets and stills of real games, whose engine files give the true grid.

use super::axis::{Axis, is_drawn};
use crate::{
    base::{Rgba, Size},
    sheet::Art,
};

/// Every cut starts with this.
const BASE: f64 = 0.5;
/// For cuts that pass through art. It is multiplied by the square root of [`Axis::crossing`], so a little counts.
const CROSSING: f64 = -7.0;
/// For art that keeps to the middle half of its cells' height.
const CENTERED: f64 = 3.0;
/// For a gap at the same place inside every cell, where a finer grid would cut.
const INNER_GAP: f64 = -3.0;
/// For one row or column of cells that are not square.
const OBLONG_STRIP: f64 = -2.5;
/// For each doubling of a cell's longer side beyond [`USUAL_SIDE`].
const LARGE: f64 = -1.5;
const USUAL_SIDE: f64 = 64.0;
/// For neighbouring cells whose shapes overlap.
const OVERLAP: f64 = 5.5;
/// For the share of cells that are blank.
const BLANK: f64 = -4.0;
/// For the share of drawn cells that are filled throughout, as tiles are.
const FILLED: f64 = -5.5;
/// For just two drawn cells, which may be a pair of eyes.
const PAIR: f64 = -2.5;

/// A cut is sure if it has this score, and leads every other cut by as much.
const SURE: f64 = 1.5;
/// A cut with less than this is not worth a suggestion, or a look at other images.
const LEAST_PLAUSIBLE: f64 = -1.5;

/// Smaller cells are specks.
const LEAST_SIDE: usize = 6;
/// Cuts that cross as much art as this are no better than any others.
pub(super) const MOST_CROSSING: f64 = 0.9;
/// How many times as long as it is wide a cell may be.
const MOST_ELONGATION: usize = 4;
/// More cells than this are a pattern, not frames.
const MOST_CELLS: usize = 2000;
/// Comparing cells takes a pass over the image, so only this many cuts get that far.
const MOST_COMPARED: usize = 32;

/// The plausible sizes of cell, each with its score, best first.
pub(super) struct RankedCells(Vec<(Size, f64)>);

impl RankedCells {
    pub fn of(art: &Art, size: Size, axes: &[Axis; 2]) -> Self {
        let [widths, heights] = axes.each_ref().map(sides);
        let mut cuts = Vec::new();
        for &width in &widths {
            for &height in &heights {
                let cells = size.area() / (width * height);
                if (2..=MOST_CELLS).contains(&cells) && width.max(height) <= MOST_ELONGATION * width.min(height) {
                    cuts.push((super::cell([width, height]), outline_score(axes, width, height)));
                }
            }
        }
        cuts.retain(|&(_, score)| score + OVERLAP >= LEAST_PLAUSIBLE);
        cuts.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        cuts.truncate(MOST_COMPARED);
        if !cuts.is_empty() {
            let mask = DrawnMask::of(art, size);
            for (cell, score) in &mut cuts {
                *score += mask.likeness_score(*cell);
            }
        }
        cuts.retain(|&(_, score)| score >= LEAST_PLAUSIBLE);
        cuts.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        Self(cuts)
    }

    pub fn sizes(&self) -> impl Iterator<Item = Size> {
        self.0.iter().map(|&(size, _)| size)
    }

    /// The best size, if it leaves no doubt.
    pub fn sure(&self) -> Option<Size> {
        let &(best, score) = self.0.first()?;
        let runner_up = self.0.get(1).map_or(0.0, |&(_, score)| score.max(0.0));
        (score >= runner_up + SURE).then_some(best)
    }

    /// The best size, and any that comes close to it.
    pub fn candidates(&self) -> impl Iterator<Item = Size> {
        self.0.iter().filter(|(_, score)| score + SURE > self.0[0].1).map(|&(size, _)| size)
    }
}

/// The sides that divide an axis without cutting straight through its art.
fn sides(axis: &Axis) -> Vec<usize> {
    let divisors = (LEAST_SIDE..=axis.length()).filter(|&side| axis.length().is_multiple_of(side));
    divisors.filter(|&side| axis.crossing(side) < MOST_CROSSING).collect()
}

/// The part of a score that the columns and the rows give, each by themselves.
fn outline_score([across, down]: &[Axis; 2], width: usize, height: usize) -> f64 {
    let crossing = across.crossing(width).max(down.crossing(height));
    let columns = across.folded(width);
    let rows = down.folded(height);
    let middle: u64 = rows[height / 4..height - height / 4].iter().sum();
    let centered = middle as f64 / rows.iter().sum::<u64>() as f64;
    let is_strip = width == across.length() || height == down.length();
    let doublings = libm::log2(width.max(height) as f64 / USUAL_SIDE).max(0.0);
    BASE + CROSSING * crossing.sqrt()
        + CENTERED * centered
        + INNER_GAP * deepest_dip(&columns).max(deepest_dip(&rows))
        + OBLONG_STRIP * f64::from(is_strip && width != height)
        + LARGE * doublings
}

/// How far the counts fall between two peaks, as a share of the highest.
fn deepest_dip(counts: &[u64]) -> f64 {
    let Some((peak_at, &highest)) = counts.iter().enumerate().max_by_key(|&(_, count)| count) else { return 0.0 };
    let before = deepest_fall(counts[..peak_at].iter());
    let after = deepest_fall(counts[peak_at..].iter().rev());
    before.max(after) as f64 / highest.max(1) as f64
}

/// The most that a count is below the highest one before it.
fn deepest_fall<'a>(counts: impl Iterator<Item = &'a u64>) -> u64 {
    let mut peak = 0;
    let mut deepest = 0;
    for &count in counts {
        peak = peak.max(count);
        deepest = deepest.max(peak - count);
    }
    deepest
}

/// Which pixels of an image are drawn.
struct DrawnMask {
    size: Size,
    /// 1 or 0 for each, row by row.
    pixels: Vec<u8>,
}

impl DrawnMask {
    fn of(art: &Art, size: Size) -> Self {
        let mut pixels = vec![0; size.area()];
        for (index, y) in art.rect().rows().enumerate() {
            let row = &mut pixels[y * size.width as usize..][art.rect().columns()];
            for (drawn, &pixel) in row.iter_mut().zip(art.pixels().row(index)) {
                *drawn = is_drawn(pixel, Rgba::CLEAR).into();
            }
        }
        Self { size, pixels }
    }

    /// The part of a score that comes from the cells themselves.
    fn likeness_score(&self, cell: Size) -> f64 {
        let columns = (self.size.width / cell.width) as usize;
        let count = self.size.area() / cell.area();
        let drawn_pixels: Vec<usize> = (0..count).map(|index| self.shared(cell, index, index)).collect();
        let drawn = drawn_pixels.iter().filter(|&&count| count > 0).count();
        if drawn < 2 {
            return f64::NEG_INFINITY;
        }
        let filled = drawn_pixels.iter().filter(|&&count| count == cell.area()).count();
        let beside = (1..count).filter(|index| index % columns != 0).map(|index| [index - 1, index]);
        let below = (columns..count).map(|index| [index - columns, index]);
        let overlaps = [self.overlap(cell, &drawn_pixels, beside), self.overlap(cell, &drawn_pixels, below)];
        let overlap = overlaps.into_iter().flatten().reduce(f64::min).unwrap_or(0.0);
        OVERLAP * overlap
            + BLANK * (count - drawn) as f64 / count as f64
            + FILLED * filled as f64 / drawn as f64
            + PAIR * f64::from(drawn == 2)
    }

    /// The pixels drawn in both cells of the pairs, as a share of those drawn in either. Blank cells do not count.
    fn overlap(&self, cell: Size, drawn_pixels: &[usize], pairs: impl Iterator<Item = [usize; 2]>) -> Option<f64> {
        let mut in_both = 0;
        let mut in_either = 0;
        for [first, second] in pairs.filter(|pair| pair.iter().all(|&index| drawn_pixels[index] > 0)) {
            let shared = self.shared(cell, first, second);
            in_both += shared;
            in_either += drawn_pixels[first] + drawn_pixels[second] - shared;
        }
        (in_either > 0).then(|| in_both as f64 / in_either as f64)
    }

    /// How many pixels are drawn at the same place in two cells.
    fn shared(&self, cell: Size, first: usize, second: usize) -> usize {
        let mut shared = 0;
        for y in 0..cell.height as usize {
            let pairs = self.cell_row(cell, first, y).iter().zip(self.cell_row(cell, second, y));
            shared += pairs.map(|(a, b)| u32::from(a & b)).sum::<u32>() as usize;
        }
        shared
    }

    fn cell_row(&self, cell: Size, index: usize, y: usize) -> &[u8] {
        let columns = (self.size.width / cell.width) as usize;
        let left = index % columns * cell.width as usize;
        let top = index / columns * cell.height as usize;
        &self.pixels[(top + y) * self.size.width as usize + left..][..cell.width as usize]
    }
}
