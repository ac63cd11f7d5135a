//! The broad phase of collision detection: a spatial hash, which lists boxes by the squares of a grid that they touch.
//!
//! Where boxes are piled up or very unequal, which would make a grid take quadratic time, an R-tree takes over.

use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

use crate::base::{Area, Vec2};

/// With this few boxes, trying them all is quicker than building a grid.
const FEW_BOXES: usize = 8;
/// A box on more squares than this is tried against everything, and not listed in each.
const MOST_SQUARES: i64 = 64;
/// With more boxes than this to try for one square, the tree is quicker.
const MOST_IN_A_SQUARE: usize = 256;
/// How many typical boxes fit along a square's side. With several, most boxes touch only one square.
const BOXES_PER_SIDE: f64 = 4.0;
/// The least size that counts as typical, so that boxes of no size cause no division by zero.
const SMALLEST_SIDE: f64 = 1e-3;
/// How many boxes are measured to find the typical size.
const SAMPLE_SIZE: usize = 63;

/// The column and row of a square.
type Square = [i32; 2];

/// Finds which of some boxes overlap each other, or another area. Boxes are named by their indices.
pub(super) struct CollisionGrid<'a> {
    boxes: &'a [Area],
    squares_per_pixel: Vec2,
    /// Squares are hashed into 4 to the power of this many buckets, so that far-flung boxes cost no memory.
    side_bits: u32,
    /// Where each bucket begins in `entries`, and then where the last ends. Empty if there is no grid.
    starts: Vec<u32>,
    /// Sorted by bucket.
    entries: Vec<GridEntry>,
    /// The boxes that have no entries, and so are tried against everything. Sorted.
    unlisted: Vec<usize>,
    /// If there is one, it holds all the boxes, and the grid is empty.
    tree: Option<RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>>,
}

/// Says that a box touches a square.
#[derive(Clone, Copy, Default)]
struct GridEntry {
    index: u32,
    square: Square,
    /// The top-left square of the box.
    first: Square,
}

impl GridEntry {
    /// Whether `square` is the top-left one that this box shares with a box that begins in `other_first`.
    ///
    /// Two boxes may share several squares, and must be reported only once.
    #[inline]
    fn first_meets(&self, other_first: Square, square: Square) -> bool {
        let first_shared = [other_first[0].max(self.first[0]), other_first[1].max(self.first[1])];
        // `&` spares a branch that is hard to predict.
        (self.square == square) & (first_shared == square)
    }
}

/// The block of squares that an area touches, both corners included.
#[derive(Clone, Copy)]
struct SquareRange {
    first: Square,
    last: Square,
}

impl SquareRange {
    #[inline]
    fn count(self) -> i64 {
        i64::from(self.last[0] - self.first[0] + 1) * i64::from(self.last[1] - self.first[1] + 1)
    }

    #[inline]
    fn visit(self, mut visitor: impl FnMut(Square)) {
        // Half-open ranges compile to tighter loops than `..=` does.
        for row in self.first[1]..self.last[1] + 1 {
            for column in self.first[0]..self.last[0] + 1 {
                visitor([column, row]);
            }
        }
    }
}

impl<'a> CollisionGrid<'a> {
    #[inline]
    pub fn new(boxes: &'a [Area]) -> Self {
        let mut grid = Self {
            boxes,
            squares_per_pixel: Vec2::ZERO,
            side_bits: 0,
            starts: Vec::new(),
            entries: Vec::new(),
            unlisted: Vec::new(),
            tree: None,
        };
        if boxes.len() <= FEW_BOXES {
            return grid;
        }
        let typical = Vec2::new(typical_side(boxes, 0), typical_side(boxes, 1));
        grid.squares_per_pixel = typical.map(|side| 1.0 / (BOXES_PER_SIDE * side.max(SMALLEST_SIDE)));
        // About one bucket for each box.
        grid.side_bits = boxes.len().ilog2().div_ceil(2);
        grid.fill();
        grid
    }

    /// Puts the boxes into their buckets by a counting sort, or else builds the tree.
    fn fill(&mut self) {
        let mut counts = vec![0u32; self.bucket_count() + 1];
        let mut unlisted = Vec::new();
        for (index, &area) in self.boxes.iter().enumerate() {
            let squares = self.squares(area);
            if squares.count() > MOST_SQUARES {
                unlisted.push(index);
            } else {
                squares.visit(|square| counts[self.bucket(square)] += 1);
            }
        }
        let fullest = counts.iter().copied().max().unwrap_or(0) as usize;
        if unlisted.len() + fullest > MOST_IN_A_SQUARE {
            self.build_tree();
            return;
        }

        // Each cursor begins at its bucket's end. Buckets fill backward, which leaves it at the start.
        let mut cursors = counts;
        let mut total = 0;
        for cursor in &mut cursors {
            total += *cursor;
            *cursor = total;
        }
        let mut entries = vec![GridEntry::default(); total as usize];
        for (index, &area) in self.boxes.iter().enumerate() {
            let squares = self.squares(area);
            if squares.count() > MOST_SQUARES {
                continue;
            }
            squares.visit(|square| {
                let cursor = &mut cursors[self.bucket(square)];
                *cursor -= 1;
                entries[*cursor as usize] = GridEntry { index: index as u32, square, first: squares.first };
            });
        }
        self.starts = cursors;
        self.entries = entries;
        self.unlisted = unlisted;
    }

    fn build_tree(&mut self) {
        let mut leaves = Vec::with_capacity(self.boxes.len());
        for (index, &area) in self.boxes.iter().enumerate() {
            if let Some(envelope) = envelope(area) {
                leaves.push(GeomWithData::new(Rectangle::from_aabb(envelope), index));
            }
        }
        self.tree = Some(RTree::bulk_load(leaves));
    }

    /// Calls `found` once for each two boxes that overlap, with the lower index first, until it fails.
    pub fn pairs<E>(&self, mut found: impl FnMut(usize, usize) -> Result<(), E>) -> Result<(), E> {
        if self.tree.is_some() {
            for (index, &area) in self.boxes.iter().enumerate() {
                for other in self.search_tree(area).filter(|&other| other > index) {
                    found(index, other)?;
                }
            }
            return Ok(());
        }
        let mut try_pair =
            |a: usize, b: usize| if self.boxes[a].overlaps(self.boxes[b]) { found(a.min(b), a.max(b)) } else { Ok(()) };
        if self.starts.is_empty() {
            for index in 0..self.boxes.len() {
                for other in 0..index {
                    try_pair(index, other)?;
                }
            }
            return Ok(());
        }
        for &index in &self.unlisted {
            for other in 0..self.boxes.len() {
                let already_tried = other <= index && self.unlisted.binary_search(&other).is_ok();
                if !already_tried {
                    try_pair(index, other)?;
                }
            }
        }
        // Going bucket by bucket, not box by box, keeps to the processor's cache however many boxes there are.
        for (position, entry) in self.entries.iter().enumerate() {
            let bucket_end = self.starts[self.bucket(entry.square) + 1] as usize;
            for other in &self.entries[position + 1..bucket_end] {
                if other.first_meets(entry.first, entry.square) {
                    try_pair(entry.index as usize, other.index as usize)?;
                }
            }
        }
        Ok(())
    }

    /// Calls `found` once for each box that overlaps `area`.
    #[inline]
    pub fn overlapping(&self, area: Area, mut found: impl FnMut(usize)) {
        if self.tree.is_some() {
            for index in self.search_tree(area) {
                found(index);
            }
            return;
        }
        let mut try_box = |index: usize| {
            if self.boxes[index].overlaps(area) {
                found(index);
            }
        };
        let squares = (!self.starts.is_empty()).then(|| self.squares(area));
        let Some(squares) = squares.filter(|squares| squares.count() <= self.boxes.len() as i64) else {
            for index in 0..self.boxes.len() {
                try_box(index);
            }
            return;
        };
        for &index in &self.unlisted {
            try_box(index);
        }
        squares.visit(|square| {
            let bucket = self.bucket(square);
            for entry in &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize] {
                if entry.first_meets(squares.first, square) {
                    try_box(entry.index as usize);
                }
            }
        });
    }

    /// The boxes in the tree that overlap `area`.
    fn search_tree(&self, area: Area) -> impl Iterator<Item = usize> {
        let search = self.tree.as_ref().zip(envelope(area));
        let leaves = search.map(|(tree, envelope)| tree.locate_in_envelope_intersecting(envelope));
        leaves.into_iter().flatten().map(|leaf| leaf.data)
    }

    #[inline]
    fn squares(&self, area: Area) -> SquareRange {
        // Numbering the origin's square so high keeps all numbers positive, where a cast rounds down as `floor` does.
        const ORIGIN: f64 = 1e9;
        let number = |position: f64| ((position + ORIGIN) as i32).clamp(0, i32::MAX - 1);
        let square = |point: Vec2| (point * self.squares_per_pixel).to_array().map(number);
        SquareRange { first: square(area.low), last: square(area.high) }
    }

    #[inline]
    fn bucket_count(&self) -> usize {
        1 << (2 * self.side_bits)
    }

    #[inline]
    fn bucket(&self, [column, row]: Square) -> usize {
        // An odd stride keeps neighbours near in memory, and spreads a long row or column over every bucket.
        const ODD_PADDING: usize = 37;
        let stride = (1 << self.side_bits) + ODD_PADDING;
        (row as usize).wrapping_mul(stride).wrapping_add(column as usize) & (self.bucket_count() - 1)
    }
}

/// An area without its far edges, since the tree takes touching for overlapping; `None` if nothing is left.
fn envelope(area: Area) -> Option<AABB<[f64; 2]>> {
    // The tree multiplies sides, and panics if that overflows to what is not a number.
    const FURTHEST: f64 = 1e100;
    let clamped = |corner: Vec2| corner.map(|x| x.clamp(-FURTHEST, FURTHEST)).to_array();
    let has_area = area.low.x < area.high.x && area.low.y < area.high.y;
    has_area.then(|| AABB::from_corners(clamped(area.low), clamped(area.high.map(f64::next_down))))
}

/// The upper quartile of a sample of the boxes' sides, which a few huge backdrops do not move.
fn typical_side(boxes: &[Area], axis: usize) -> f64 {
    let sample = boxes.iter().step_by(boxes.len().div_ceil(SAMPLE_SIZE));
    let mut sides: Vec<f64> = sample.map(|area| area.size()[axis]).collect();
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
            let grid = CollisionGrid::new(&boxes);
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
