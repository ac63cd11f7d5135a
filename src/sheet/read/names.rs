//! Finds sequences in numbered cell names.

use std::collections::HashMap;

use crate::sheet::{Sequence, Sheet};

/// Flash and Animate append this many digits, with no separator, to names that may themselves end in digits.
const FLASH_DIGITS: usize = 4;

/// One sequence for each stem, in order of first appearance, with its cells in order of number.
///
/// A stem with one cell counts only if that is numbered 0 or 1 and the sheet has longer sequences: `idle_01` beside
/// `run_01` and `run_02` is a pose, but `tower_7` is just a name.
pub(super) fn sequences_from_names(sheet: &Sheet) -> Vec<Sequence> {
    let mut places = HashMap::new();
    let mut stems: Vec<(&str, Vec<(u64, usize)>)> = Vec::new();
    for (index, cell) in sheet.cells.iter().enumerate() {
        if let Some((stem, number)) = stem_and_number(&cell.name).filter(|(stem, _)| !stem.is_empty()) {
            let place = *places.entry(stem).or_insert_with(|| {
                stems.push((stem, Vec::new()));
                stems.len() - 1
            });
            stems[place].1.push((number, index));
        }
    }
    let any_moves = stems.iter().any(|(_, cells)| cells.len() > 1);
    stems.retain(|(_, cells)| cells.len() > 1 || (any_moves && cells[0].0 <= 1));
    let sequences = stems.into_iter().map(|(stem, mut cells)| {
        cells.sort_unstable();
        sheet.sequence_of(stem, cells.into_iter().map(|(_, index)| index))
    });
    sequences.collect()
}

/// `("run", 1)` for `run_01`, `run1`, `run/0001` or `run (1)`. The stem of a bare number is empty.
pub(in crate::sheet) fn stem_and_number(name: &str) -> Option<(&str, u64)> {
    let name = name.strip_suffix(')').unwrap_or(name);
    let mut start = name.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    // A leading zero shows wider padding instead, as in `frame_00001`.
    if start > 0 && name.len() - start > FLASH_DIGITS && !name[start..].starts_with('0') {
        start = name.len() - FLASH_DIGITS;
    }
    let (stem, digits) = name.split_at(start);
    Some((stem.trim_end_matches(['_', '-', ' ', '.', '/', '\\', ':', '#', '(']), digits.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        base::Size,
        sheet::{Art, Cell},
    };

    fn sequences(names: &[&str]) -> Vec<String> {
        let cells = names.iter().map(|name| Cell::new(name, Size::new(1, 1), || Ok(Art::default())));
        let found = sequences_from_names(&Sheet::new("", cells.collect()));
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
    fn cells_join_by_stem_in_order_of_number() {
        let names = ["run10", "idle_01", "run9", "tower_7", "door", "3", "4"];
        assert_eq!(sequences(&names), ["run [2, 0]", "idle [1]"]);
        assert!(sequences(&["1", "2", "tree_1"]).is_empty());
    }
}
