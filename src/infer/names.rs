//! Finds sequences in numbered cell names.

use std::collections::{HashMap, HashSet};

use crate::sheet::{Cell, Sequence, Sheet};

/// Flash and Animate append this many digits, with no separator, to names that may themselves end in digits.
const FLASH_DIGITS: usize = 4;

/// One sequence for each stem, in order of first appearance, with its cells in order of number.
///
/// A stem with one cell counts only if that is numbered 0 or 1 and the sheet has longer sequences: `idle_01` beside
/// `run_01` and `run_02` is a pose, but `tower_7` is just a name.
pub(crate) fn sequences_from_names(sheet: &Sheet) -> Vec<Sequence> {
    let mut places = HashMap::new();
    let mut stems: Vec<(&str, Vec<(u64, usize)>)> = Vec::new();
    for (index, parts) in stems_and_numbers(&sheet.cells).into_iter().enumerate() {
        let Some((stem, number)) = parts.filter(|(stem, _)| !stem.is_empty()) else { continue };
        let place = *places.entry(stem).or_insert(stems.len());
        if place == stems.len() {
            stems.push((stem, Vec::new()));
        }
        stems[place].1.push((number, index));
    }
    let has_animations = stems.iter().any(|(_, cells)| cells.len() > 1);
    let mut sequences = Vec::new();
    for (stem, mut cells) in stems {
        if let [(number, _)] = cells[..]
            && (!has_animations || number > 1)
        {
            continue;
        }
        cells.sort_unstable();
        sequences.push(sheet.sequence_of(stem, cells.into_iter().map(|(_, index)| index)));
    }
    sequences
}

/// [`stem_and_number`] for each cell, corrected where the other cells show that a stem ends in digits.
///
/// By themselves `moth 20249` and `moth 202410` look like Flash's names for two symbols. Together they are frames 9 and
/// 10 of `moth 2024`.
pub(crate) fn stems_and_numbers(cells: &[Cell]) -> Vec<Option<(&str, u64)>> {
    /// The numbers on either side of gaining a digit.
    const CARRIES: [(&str, &str); 3] = [("9", "10"), ("99", "100"), ("999", "1000")];
    fn stem(name: &str) -> Option<&str> {
        stem_and_number(name).map(|(stem, _)| stem)
    }
    let names = || cells.iter().map(|cell| cell.name.as_str());
    let ends_in_nine: HashSet<&str> = names().filter(|name| name.ends_with('9')).collect();
    let mut stems_with_digits = HashSet::new();
    for name in names() {
        for (before_carry, after_carry) in CARRIES {
            let Some(prefix) = name.strip_suffix(after_carry) else { continue };
            let previous = format!("{prefix}{before_carry}");
            if ends_in_nine.contains(previous.as_str()) && stem(&previous) != stem(name) {
                stems_with_digits.insert(prefix);
            }
        }
    }

    let mut parts = Vec::new();
    for name in names() {
        parts.push(split_after_known_stem(name, &stems_with_digits).or_else(|| stem_and_number(name)));
    }
    parts
}

/// The shortest of `stems` that leaves no more of `name` than Flash's digits, and the number that it leaves.
fn split_after_known_stem<'a>(name: &'a str, stems: &HashSet<&str>) -> Option<(&'a str, u64)> {
    for length in name.len().saturating_sub(FLASH_DIGITS)..name.len() {
        if let Some((stem, digits)) = name.split_at_checked(length)
            && stems.contains(stem)
        {
            return Some((stem, digits.parse().ok()?));
        }
    }
    None
}

/// `("run", 1)` for `run_01`, `run1`, `run/0001` or `run (1)`. The stem of a bare number is empty.
pub(crate) fn stem_and_number(name: &str) -> Option<(&str, u64)> {
    let name = name.strip_suffix(')').unwrap_or(name);
    let (mut stem, mut digits) = split_off_digits(name);
    // A leading zero shows wider padding instead, as in `frame_00001`.
    if !stem.is_empty() && digits.len() > FLASH_DIGITS && !digits.starts_with('0') {
        (stem, digits) = name.split_at(name.len() - FLASH_DIGITS);
    }
    Some((stem.trim_end_matches(['_', '-', ' ', '.', '/', '\\', ':', '#', '(']), digits.parse().ok()?))
}

/// `("run_", "01")` for `run_01`. Either part may be empty.
pub(crate) fn split_off_digits(name: &str) -> (&str, &str) {
    name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Size;

    fn sequences(names: &[&str]) -> Vec<String> {
        let cells = names.iter().map(|name| Cell::blank(name, Size::new(1, 1)));
        let found = sequences_from_names(&Sheet::new(cells.collect()));
        let cells = |sequence: &Sequence| sequence.steps.iter().map(|step| step.cell).collect::<Vec<_>>();
        found.iter().map(|sequence| format!("{} {:?}", sequence.name, cells(sequence))).collect()
    }

    #[test]
    fn names_split_as_exporters_number_them() {
        for name in ["run_07", "run7", "run-7", "run__07", "run/0007", "run (7)", "run0007", "run_00007"] {
            assert_eq!(stem_and_number(name), Some(("run", 7)), "{name}");
        }
        assert_eq!(stem_and_number("Symbol 2 instance 10003"), Some(("Symbol 2 instance 1", 3)));
        assert_eq!(stem_and_number("attack2-01"), Some(("attack2", 1)));
        assert_eq!(stem_and_number("12345"), Some(("", 12345)));
        assert_eq!(stem_and_number("idle"), None);
    }

    #[test]
    fn a_count_that_gains_a_digit_shows_a_stem_that_ends_in_digits() {
        for (stem, count) in [("moth 2024", 12), ("moth 202", 12), ("moth20", 101), ("moth 2024", 120)] {
            let names: Vec<String> = (0..count).map(|number| format!("{stem}{number}")).collect();
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            assert_eq!(sequences(&names), [format!("{stem} {:?}", Vec::from_iter(0..count))]);
        }
        assert_eq!(sequences(&["a 10009", "a 10010", "a 20000", "a 20001"]), ["a 1 [0, 1]", "a 2 [2, 3]"]);
    }

    #[test]
    fn cells_join_by_stem_in_order_of_number() {
        let names = ["run10", "idle_01", "run9", "tower_7", "door", "3", "4"];
        assert_eq!(sequences(&names), ["run [2, 0]", "idle [1]"]);
        assert!(sequences(&["1", "2", "tree_1"]).is_empty());
    }
}
