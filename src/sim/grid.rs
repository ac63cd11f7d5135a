//! The broad phase: boxes filed by the squares of a grid that they touch.
//!
//! Where they are heaped up or very unequal, which would make a grid quadratic, a tree takes over.

use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

use crate::base::{Area, Vec2};

/// With this few boxes, trying them all is quicker than filing them.
const FEW: usize = 8;
/// A box on more squares than this is tried against everything, and not filed.
const MOST_SQUARES: i64 = 64;
/// With more boxes than this to try for one square, the tree is quicker.
const CROWDED: usize = 256;

pub(super) struct Grid<'a> {
    boxes: &'a [Area],
    squares_per_pixel: [f64; 2],
    /// The plane is folded onto this many squares each way, so far-flung boxes cost no memory.
    side_bits: u32,
    /// Where each square's entries begin.
    starts: Vec<u32>,
    entries: Vec<Entry>,
    unfiled: Vec<usize>,
    tree: Option<RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    index: u32,
    square: [i32; 2],
    /// The first square of its box.
    corner: [i32; 2],
}

impl Entry {
    /// Two boxes may share several squares. Whether `square` is the first that this shares with a box from `corner`.
    #[inline]
    fn first_meets(&self, corner: [i32; 2], square: [i32; 2]) -> bool {
        (self.square == square) & ([corner[0].max(self.corner[0]), corner[1].max(self.corner[1])] == square)
    }
}

impl<'a> Grid<'a> {
    pub fn new(boxes: &'a [Area]) -> Self {
        let (starts, entries, unfiled) = Default::default();
        let mut grid = Self { boxes, squares_per_pixel: [0.0; 2], side_bits: 0, starts, entries, unfiled, tree: None };
        if boxes.len() > FEW {
            grid.squares_per_pixel = [0, 1].map(|axis| 0.25 / typical(boxes, axis).max(1e-3));
            grid.side_bits = boxes.len().ilog2().div_ceil(2);
            grid.file();
        } else {
            grid.unfiled.extend(0..boxes.len());
        }
        grid
    }

    /// A counting sort of the boxes into their squares.
    fn file(&mut self) {
        let mut ends = vec![0; (1 << (2 * self.side_bits)) + 1];
        let mut unfiled = Vec::new();
        self.each_entry(|entry| ends[self.slot(entry.square)] += 1, |index| unfiled.push(index));
        if unfiled.len() + ends.iter().max().map_or(0, |&most| most as usize) > CROWDED {
            let leaves = self
                .boxes
                .iter()
                .zip(0..)
                .filter_map(|(&area, index)| Some(GeomWithData::new(Rectangle::from_aabb(envelope(area)?), index)));
            self.tree = Some(RTree::bulk_load(leaves.collect()));
            return;
        }
        let total = ends.iter_mut().fold(0, |total, end| {
            *end += total;
            *end
        });
        let mut entries = vec![Entry::default(); total as usize];
        let place = |entry: Entry| {
            let end = &mut ends[self.slot(entry.square)];
            *end -= 1;
            entries[*end as usize] = entry;
        };
        self.each_entry(place, drop);
        (self.starts, self.entries, self.unfiled) = (ends, entries, unfiled);
    }

    #[inline]
    fn each_entry(&self, mut entry: impl FnMut(Entry), mut too_large: impl FnMut(usize)) {
        for (index, &area) in self.boxes.iter().enumerate() {
            let (corner, last, count) = self.squares(area);
            if count > MOST_SQUARES {
                too_large(index);
                continue;
            }
            for y in corner[1]..last[1] + 1 {
                (corner[0]..last[0] + 1).for_each(|x| entry(Entry { index: index as u32, square: [x, y], corner }));
            }
        }
    }

    /// Calls `found` once with the indices of each two boxes that overlap, the lower first.
    ///
    /// Going square by square, not box by box, keeps to the processor's cache however many boxes there are.
    pub fn pairs<E>(&self, mut found: impl FnMut(usize, usize) -> Result<(), E>) -> Result<(), E> {
        if self.tree.is_some() {
            return self.boxes.iter().enumerate().try_for_each(|(index, &area)| {
                self.in_tree(area).filter(|&other| other > index).try_for_each(|other| found(index, other))
            });
        }
        let mut try_pair =
            |a: usize, b: usize| if self.boxes[a].overlaps(self.boxes[b]) { found(a.min(b), a.max(b)) } else { Ok(()) };
        for &large in &self.unfiled {
            let mut others =
                (0..self.boxes.len()).filter(|other| *other > large || self.unfiled.binary_search(other).is_err());
            others.try_for_each(|other| try_pair(large, other))?;
        }
        for (index, entry) in self.entries.iter().enumerate() {
            for other in &self.entries[index + 1..self.starts[self.slot(entry.square) + 1] as usize] {
                if other.first_meets(entry.corner, entry.square) {
                    try_pair(entry.index as usize, other.index as usize)?;
                }
            }
        }
        Ok(())
    }

    /// Calls `found` once with the index of each box that overlaps `area`.
    #[inline]
    pub fn overlapping(&self, area: Area, mut found: impl FnMut(usize)) {
        if self.tree.is_some() {
            return self.in_tree(area).for_each(found);
        }
        let mut try_box = |index: usize| {
            if self.boxes[index].overlaps(area) {
                found(index);
            }
        };
        let (corner, last, count) = self.squares(area);
        if self.starts.is_empty() || count > self.boxes.len() as i64 {
            return (0..self.boxes.len()).for_each(try_box);
        }
        self.unfiled.iter().copied().for_each(&mut try_box);
        for y in corner[1]..last[1] + 1 {
            for x in corner[0]..last[0] + 1 {
                let slot = self.slot([x, y]);
                let entries = &self.entries[self.starts[slot] as usize..self.starts[slot + 1] as usize];
                entries
                    .iter()
                    .filter(|entry| entry.first_meets(corner, [x, y]))
                    .for_each(|entry| try_box(entry.index as usize));
            }
        }
    }

    fn in_tree(&self, area: Area) -> impl Iterator<Item = usize> {
        let search = self.tree.as_ref().zip(envelope(area)).into_iter();
        search.flat_map(|(tree, envelope)| tree.locate_in_envelope_intersecting(envelope)).map(|leaf| leaf.data)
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

/// An area without its far edges, since the tree takes touching for overlapping; `None` if nothing is left.
fn envelope(area: Area) -> Option<AABB<[f64; 2]>> {
    // The tree multiplies sides, and panics on what is not a number.
    let within_reach = |corner: Vec2| corner.to_array().map(|x| x.clamp(-1e100, 1e100));
    let is_solid = (0..2).all(|axis| area.low[axis] < area.high[axis]);
    is_solid.then(|| AABB::from_corners(within_reach(area.low), within_reach(area.high.map(f64::next_down))))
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
        for (count, spread) in [(0, 600), (5, 600), (9, 600), (60, 600), (400, 600), (400, 30)] {
            let mut area = || {
                let most = if random.u8(..20) == 0 { 900 } else { 24 };
                Area::new(
                    [(); 2].map(|()| f64::from(random.i32(0..2 * spread) - 600) / 2.0),
                    [(); 2].map(|()| f64::from(random.i32(0..most))),
                )
            };
            let boxes: Vec<Area> = (0..count).map(|_| area()).collect();
            let grid = Grid::new(&boxes);
            assert_eq!(grid.tree.is_some(), spread == 30);
            let mut pairs = Vec::new();
            grid.pairs(|a, b| pairs.try_reserve(1).map(|()| pairs.push((a, b)))).unwrap();
            pairs.sort_unstable();
            let every_pair = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
            assert!(every_pair.filter(|&(a, b)| boxes[a].overlaps(boxes[b])).eq(pairs));
            for &area in &boxes {
                let mut found = Vec::new();
                grid.overlapping(area, |other| found.push(other));
                found.sort_unstable();
                assert!((0..count).filter(|&other| boxes[other].overlaps(area)).eq(found));
            }
        }
    }
}
