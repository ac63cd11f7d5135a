//! What changed in a sheet's cells, matched by name.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{
    base::{Result, Size, words},
    sheet::Cell,
};

/// Pivots that packers worked out from different trims differ by far less than this many pixels.
const PIVOT_NOISE: f64 = 0.01;
const MOST_NAMES: usize = 6;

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

    /// Whether it has no pixels, so that its checksum is of an empty place alone.
    pub fn is_blank(&self) -> bool {
        self.art == crc32fast::hash([0i32.to_le_bytes(); 3].as_flattened())
    }

    pub fn size(&self) -> Size {
        Size::new(self.size[0], self.size[1])
    }

    /// A sheet shown by itself turns about the centre of a cell that has no pivot.
    fn pivot(&self) -> [f64; 2] {
        self.pivot.unwrap_or(self.size().sides().map(|side| side / 2.0))
    }
}

/// The causes. `art_differs` is asked about cells of one name and size, by their places in the two lists.
pub(super) fn changes(
    expected: &[CellNote],
    actual: &[CellNote],
    art_differs: impl Fn(usize, usize) -> bool,
) -> Vec<String> {
    let mut unmatched: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, cell) in expected.iter().enumerate().rev() {
        unmatched.entry(&cell.name).or_default().push(index);
    }
    let mut groups = Groups::default();
    for (index, cell) in actual.iter().enumerate() {
        let Some(expected_index) = unmatched.get_mut(cell.name.as_str()).and_then(Vec::pop) else {
            groups.add(&cell.name, "{is} new".into());
            continue;
        };
        let expected = &expected[expected_index];
        if expected.size != cell.size {
            groups.add(&cell.name, format!("{{is}} {}, not {}", cell.size(), expected.size()));
        } else if art_differs(expected_index, index) {
            groups.add(&cell.name, "changed".into());
        }
        let moved = (0..2).any(|axis| (expected.pivot()[axis] - cell.pivot()[axis]).abs() > PIVOT_NOISE);
        if moved && expected.pivot.or(cell.pivot).is_some() {
            groups.add(&cell.name, format!("{{has}} the pivot at {}, not {}", pivot_text(cell), pivot_text(expected)));
        }
    }
    let mut gone: Vec<usize> = unmatched.into_values().flatten().collect();
    gone.sort_unstable();
    for index in gone {
        groups.add(&expected[index].name, "{is} gone".into());
    }
    groups.sentences(["cell ", "cells "])
}

/// To two decimal places.
fn pivot_text(cell: &CellNote) -> String {
    let [x, y] = cell.pivot().map(|value| (value * 100.0).round() / 100.0);
    format!("{x},{y}")
}

/// Gathers the names of which one thing is said. `{is}` and `{has}` at its start agree with their number.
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
        for (said, names) in self.in_order {
            let number = usize::from(names.len() > 1);
            let predicate = if let Some(rest) = said.strip_prefix("{is}") {
                [["is", "are"][number], rest].concat()
            } else if let Some(rest) = said.strip_prefix("{has}") {
                [["has", "have"][number], rest].concat()
            } else {
                said
            };
            sentences.push(format!("{}{} {predicate}", nouns[number], words::list(names, MOST_NAMES)));
        }
        sentences
    }
}
