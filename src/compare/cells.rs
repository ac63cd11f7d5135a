//! What changed in a sheet's cells, matched by name.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::sentences::{Noun, SentenceGroups};
use crate::{
    base::{Result, Side, Sides, Size},
    sheet::Cell,
};

/// Pivots that packers worked out from different trims differ by far less than this many pixels.
const PIVOT_NOISE: f64 = 0.01;

/// Enough about a cell to tell that it changed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CellSummary {
    pub name: String,
    /// Untrimmed.
    pub size: [u32; 2],
    pivot: Option<[f64; 2]>,
    /// The CRC-32 of its trimmed pixels, and of their left, top and right edges in the cell.
    pub art: u32,
}

impl CellSummary {
    pub fn of(cell: &Cell) -> Result<Self> {
        let art = cell.art_for_now()?;
        let mut checksum = crc32fast::Hasher::new();
        let edges = [art.rect().left, art.rect().top, art.rect().right];
        checksum.update(edges.map(i32::to_le_bytes).as_flattened());
        checksum.update(art.pixels().bytes());
        let size = [cell.size.width, cell.size.height];
        Ok(Self { name: cell.name.clone(), size, pivot: cell.pivot, art: checksum.finalize() })
    }

    /// Decodes the cells in parallel.
    pub fn of_all(cells: &[Cell]) -> Result<Vec<Self>> {
        Cell::decode_all(&Vec::from_iter(cells))?;
        cells.iter().map(Self::of).collect()
    }

    /// Whether it has no pixels, so that its checksum is of three edges at 0.
    pub fn is_blank(&self) -> bool {
        self.art == crc32fast::hash([0i32.to_le_bytes(); 3].as_flattened())
    }

    pub fn size(&self) -> Size {
        Size::new(self.size[0], self.size[1])
    }

    /// Whether two cells have one size and one pivot, and so are drawn in the same place.
    pub fn have_same_size_and_pivot(cells: Sides<&Self>) -> bool {
        cells.expected.size == cells.actual.size && !cells.actual.has_other_pivot_than(cells.expected)
    }

    fn has_other_pivot_than(&self, other: &Self) -> bool {
        let is_moved = (0..2).any(|axis| (other.pivot()[axis] - self.pivot()[axis]).abs() > PIVOT_NOISE);
        is_moved && other.pivot.or(self.pivot).is_some()
    }

    /// A sheet shown by itself turns about the centre of a cell that has no pivot.
    fn pivot(&self) -> [f64; 2] {
        self.pivot.unwrap_or(self.size().sides().map(|side| side / 2.0))
    }
}

/// The indices in the two lists of the cells that have one name, in the actual side's order.
pub(crate) fn pairs(cells: Sides<&[CellSummary]>) -> Vec<Sides<usize>> {
    let mut unmatched: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, cell) in cells.expected.iter().enumerate().rev() {
        unmatched.entry(&cell.name).or_default().push(index);
    }
    let mut pairs = Vec::new();
    for (actual, cell) in cells.actual.iter().enumerate() {
        let expected = unmatched.get_mut(cell.name.as_str()).and_then(Vec::pop);
        pairs.extend(expected.map(|expected| Sides { expected, actual }));
    }
    pairs
}

/// The causes. `art_differs` is asked about cells of one name and size, by their indices in the two lists.
pub(crate) fn changes(cells: Sides<&[CellSummary]>, art_differs: impl Fn(Sides<usize>) -> bool) -> Vec<String> {
    let pairs = pairs(cells);
    let mut groups = SentenceGroups::default();
    for &indices in &pairs {
        let Sides { expected, actual } = Sides::from_fn(|side| &cells[side][indices[side]]);
        if expected.size != actual.size {
            groups.add(&actual.name, format!("{{is}} {}, not {}", actual.size(), expected.size()));
        } else if art_differs(indices) {
            groups.add(&actual.name, "changed".into());
        }
        if actual.has_other_pivot_than(expected) {
            let predicate = format!("{{has}} the pivot at {}, not {}", pivot_text(actual), pivot_text(expected));
            groups.add(&actual.name, predicate);
        }
    }
    for (side, predicate) in [(Side::Actual, "{is} new"), (Side::Expected, "{is} gone")] {
        let matched: HashSet<usize> = pairs.iter().map(|indices| indices[side]).collect();
        for (index, cell) in cells[side].iter().enumerate() {
            if !matched.contains(&index) {
                groups.add(&cell.name, predicate.into());
            }
        }
    }
    groups.sentences(Noun::CELL)
}

/// To two decimal places.
fn pivot_text(cell: &CellSummary) -> String {
    let [x, y] = cell.pivot().map(|value| (value * 100.0).round() / 100.0);
    format!("{x},{y}")
}
