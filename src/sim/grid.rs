//! The broad phase: boxes filed by the squares of a grid that they touch.

use crate::base::{Area, Vec2};

/// With this few boxes, trying them all is quicker than filing them.
const FEW: usize = 8;
/// A box on more squares than this is tried against everything, and not filed.
const MOST_SQUARES: i64 = 64;

pub(super) struct Grid<'a> {
    boxes: &'a [Area],
    squares_per_pixel: Vec2,
    /// The plane is folded onto this many squares each way, so far-flung boxes cost no memory.
    side_bits: u32,
    /// Where each square's entries begin.
    starts: Vec<u32>,
    entries: Vec<Entry>,
    unfiled: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    index: u32,
    square: [i32; 2],
    /// The first square of its box.
    corner: [i32; 2],
}

impl<'a> Grid<'a> {
    pub fn new(boxes: &'a [Area]) -> Self {
        let (starts, entries, unfiled) = Default::default();
        let mut grid = Self { boxes, squares_per_pixel: [0.0; 2], side_bits: 0, starts, entries, unfiled };
        if boxes.len() > FEW {
            grid.squares_per_pixel = [0, 1].map(|axis| 0.5 / typical(boxes, axis).max(1e-3));
            grid.side_bits = boxes.len().ilog2() / 2 + 1;
            grid.file();
        }
        grid
    }

    /// A counting sort of the boxes into their squares.
    fn file(&mut self) {
        let mut unsorted = Vec::with_capacity(self.boxes.len() * 3);
        let mut ends = vec![0; (1 << (2 * self.side_bits)) + 1];
        for (index, &area) in self.boxes.iter().enumerate() {
            let (corner, last, count) = self.squares(area);
            if count > MOST_SQUARES {
                self.unfiled.push(index);
                continue;
            }
            for y in corner[1]..last[1] + 1 {
                for x in corner[0]..last[0] + 1 {
                    ends[self.slot([x, y])] += 1;
                    unsorted.push(Entry { index: index as u32, square: [x, y], corner });
                }
            }
        }
        ends.iter_mut().fold(0, |total, end| {
            *end += total;
            *end
        });
        self.entries = vec![Entry::default(); unsorted.len()];
        // Each square ends up with its highest index first, so a search can stop early.
        for entry in unsorted {
            let end = &mut ends[self.slot(entry.square)];
            *end -= 1;
            self.entries[*end as usize] = entry;
        }
        self.starts = ends;
    }

    /// Calls `found` once with the index of each box, from `first` on, that overlaps `area`.
    #[inline]
    pub fn overlapping(&self, area: Area, first: usize, mut found: impl FnMut(usize)) {
        let mut try_box = |index: usize| {
            if self.boxes[index].overlaps(area) {
                found(index);
            }
        };
        let (corner, last, count) = self.squares(area);
        if self.starts.is_empty() || count > self.boxes.len() as i64 {
            return (first..self.boxes.len()).for_each(try_box);
        }
        self.unfiled.iter().copied().filter(|&index| index >= first).for_each(&mut try_box);
        for y in corner[1]..last[1] + 1 {
            for x in corner[0]..last[0] + 1 {
                let slot = self.slot([x, y]);
                let entries = &self.entries[self.starts[slot] as usize..self.starts[slot + 1] as usize];
                for entry in entries.iter().take_while(|entry| entry.index as usize >= first) {
                    // Two boxes may share several squares; only the first of those counts.
                    if (entry.square == [x, y])
                        & ([corner[0].max(entry.corner[0]), corner[1].max(entry.corner[1])] == [x, y])
                    {
                        try_box(entry.index as usize);
                    }
                }
            }
        }
    }

    /// The first and last squares that an area touches, and how many there are.
    #[inline]
    fn squares(&self, area: Area) -> ([i32; 2], [i32; 2], i64) {
        // The shift makes truncation a floor.
        let square = |point: Vec2| {
            [0, 1].map(|axis| ((point[axis] * self.squares_per_pixel[axis] + 1e9) as i32).clamp(0, i32::MAX - 1))
        };
        let (first, last) = (square(area.low), square(area.high));
        (first, last, i64::from(last[0] - first[0] + 1) * i64::from(last[1] - first[1] + 1))
    }

    #[inline]
    fn slot(&self, [x, y]: [i32; 2]) -> usize {
        // An odd stride keeps neighbours near in memory, and spreads a long row or column over every slot.
        (y as usize).wrapping_mul((1 << self.side_bits) + 37).wrapping_add(x as usize)
            & ((1 << (2 * self.side_bits)) - 1)
    }
}

/// The upper quartile of a sample of the boxes' sides, which a few huge backdrops do not move.
fn typical(boxes: &[Area], axis: usize) -> f64 {
    let mut sides: Vec<f64> = boxes.iter().step_by(boxes.len().div_ceil(63)).map(|area| area.size()[axis]).collect();
    sides.sort_unstable_by(f64::total_cmp);
    sides[sides.len() * 3 / 4]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_exactly_what_trying_every_pair_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [0, 5, 9, 60, 400] {
            let mut area = || {
                let most = if random.u8(..20) == 0 { 900 } else { 24 };
                Area::new(
                    [(); 2].map(|()| f64::from(random.i32(-600..600)) / 2.0),
                    [(); 2].map(|()| random.i32(0..most).into()),
                )
            };
            let boxes: Vec<Area> = (0..count).map(|_| area()).collect();
            let grid = Grid::new(&boxes);
            for (index, &area) in boxes.iter().enumerate() {
                let mut found = Vec::new();
                grid.overlapping(area, index, |other| found.push(other));
                found.sort_unstable();
                assert_eq!(found, (index..count).filter(|&other| boxes[other].overlaps(area)).collect::<Vec<_>>());
            }
        }
    }
}
