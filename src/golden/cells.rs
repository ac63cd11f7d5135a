//! What changed in a sheet's cells, matched by name.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::sides::{Side, Sides};
use crate::{
    base::{Result, Size, words},
    sheet::Cell,
};

/// Pivots that packers worked out from different trims differ by far less than this many pixels.
const PIVOT_NOISE: f64 = 0.01;
const MOST_NAMES: usize = 6;
/// A marker in a predicate, and the verb for one name and for several.
const VERBS: [(&str, &str, &str); 3] =
    [("{is}", "is", "are"), ("{has}", "has", "have"), ("{repeats}", "repeats", "repeat")];

/// Enough about a cell to tell that it changed.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct CellNote {
    pub name: String,
    pub size: [u32; 2],
    pivot: Option<[f64; 2]>,
    /// The CRC-32 of its trimmed pixels and their place.
    pub art: u32,
}

impl CellNote {
    pub fn of(cell: &Cell) -> Result<Self> {
        let art = cell.art()?;
        let mut checksum = crc32fast::Hasher::new();
        let place = [art.rect().left, art.rect().top, art.rect().right];
        checksum.update(place.map(i32::to_le_bytes).as_flattened());
        checksum.update(art.pixels().bytes());
        let size = [cell.size.width, cell.size.height];
        Ok(Self { name: cell.name.clone(), size, pivot: cell.pivot, art: checksum.finalize() })
    }

    /// Decodes the cells in parallel.
    pub fn of_all(cells: &[Cell]) -> Result<Vec<Self>> {
        Cell::decode_all(&Vec::from_iter(cells))?;
        cells.iter().map(Self::of).collect()
    }

    /// Whether it has no pixels, so that its checksum is of an empty place alone.
    pub fn is_blank(&self) -> bool {
        self.art == crc32fast::hash([0i32.to_le_bytes(); 3].as_flattened())
    }

    pub fn size(&self) -> Size {
        Size::new(self.size[0], self.size[1])
    }

    /// Whether two cells have one size and one pivot, and so are drawn in the same place.
    pub fn have_one_box(cells: Sides<&Self>) -> bool {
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

/// The places in the two lists of the cells that have one name, in the actual side's order.
pub(super) fn pairs(cells: Sides<&[CellNote]>) -> Vec<Sides<usize>> {
    let mut unmatched: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, cell) in cells.expected.iter().enumerate().rev() {
        unmatched.entry(&cell.name).or_default().push(place);
    }
    let mut pairs = Vec::new();
    for (actual, cell) in cells.actual.iter().enumerate() {
        let expected = unmatched.get_mut(cell.name.as_str()).and_then(Vec::pop);
        pairs.extend(expected.map(|expected| Sides { expected, actual }));
    }
    pairs
}

/// The causes. `art_differs` is asked about cells of one name and size, by their places in the two lists.
pub(super) fn changes(cells: Sides<&[CellNote]>, art_differs: impl Fn(Sides<usize>) -> bool) -> Vec<String> {
    let pairs = pairs(cells);
    let mut groups = Groups::default();
    for &places in &pairs {
        let Sides { expected, actual } = Sides::from_fn(|side| &cells[side][places[side]]);
        if expected.size != actual.size {
            groups.add(&actual.name, format!("{{is}} {}, not {}", actual.size(), expected.size()));
        } else if art_differs(places) {
            groups.add(&actual.name, "changed".into());
        }
        if actual.has_other_pivot_than(expected) {
            groups.add(
                &actual.name,
                format!("{{has}} the pivot at {}, not {}", pivot_text(actual), pivot_text(expected)),
            );
        }
    }
    for (side, said) in [(Side::Actual, "{is} new"), (Side::Expected, "{is} gone")] {
        let matched: HashSet<usize> = pairs.iter().map(|places| places[side]).collect();
        for (_, cell) in cells[side].iter().enumerate().filter(|(place, _)| !matched.contains(place)) {
            groups.add(&cell.name, said.into());
        }
    }
    groups.sentences(["cell ", "cells "])
}

/// To two decimal places.
fn pivot_text(cell: &CellNote) -> String {
    let [x, y] = cell.pivot().map(|value| (value * 100.0).round() / 100.0);
    format!("{x},{y}")
}

/// Gathers the names of which one thing is said. `{is}`, `{has}` or `{repeats}` at its start agrees with their number.
#[derive(Default)]
pub(super) struct Groups<'a> {
    in_order: Vec<(String, Vec<&'a str>)>,
    places: HashMap<String, usize>,
}

impl<'a> Groups<'a> {
    pub fn add(&mut self, name: &'a str, said: String) {
        let place = *self.places.entry(said.clone()).or_insert(self.in_order.len());
        match self.in_order.get_mut(place) {
            Some((_, names)) => names.push(name),
            None => self.in_order.push((said, vec![name])),
        }
    }

    /// `nouns` go before one name, and before several.
    pub fn sentences(self, nouns: [&str; 2]) -> Vec<String> {
        let mut sentences = Vec::new();
        for (said, mut names) in self.in_order {
            names.dedup();
            let mut predicate = said;
            for (marker, one, several) in VERBS {
                if let Some(rest) = predicate.strip_prefix(marker) {
                    predicate = [if names.len() > 1 { several } else { one }, rest].concat();
                }
            }
            sentences.push(format!("{} {predicate}", Self::subject(nouns, names)));
        }
        sentences
    }

    /// Such as "cell 4", "cells run, walk" or "frames 2, 10-19".
    pub fn subject([one, several]: [&str; 2], names: Vec<&str>) -> String {
        let noun = if names.len() > 1 { several } else { one };
        let as_number = |name: &&str| name.parse::<usize>().ok().filter(|number| number.to_string() == *name);
        let Some(mut numbers) = names.iter().map(as_number).collect::<Option<Vec<usize>>>() else {
            return format!("{noun}{}", words::list(names, MOST_NAMES));
        };
        numbers.sort_unstable();
        numbers.dedup();
        let runs: Vec<&[usize]> = numbers.chunk_by(|before, after| after - before == 1).collect();
        let mut parts = Vec::new();
        for run in runs.iter().take(MOST_NAMES) {
            match run {
                [first, _, .., last] => parts.push(format!("{first}-{last}")),
                _ => parts.extend(run.iter().map(usize::to_string)),
            }
        }
        let others: usize = runs.iter().skip(MOST_NAMES).map(|run| run.len()).sum();
        let more = if others > 0 { format!(" and {others} more") } else { String::new() };
        format!("{noun}{}{more}", parts.join(", "))
    }
}
