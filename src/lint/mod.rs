//! Finds what is probably a mistake in a sheet that loads.

mod pixels;

use std::collections::BTreeMap;

use num_integer::gcd;

use self::pixels::PixelArt;
use crate::{
    base::{Diagnostic, Result, Time},
    infer::{cuts::crossed_cuts, names::stems_and_numbers},
    sheet::{Art, Cell, Layout, Sequence, Sheet, notes::listed},
};

/// Viewers slow down a GIF's frames that are shorter.
const SHORTEST_GIF_STEP_MILLIS: u64 = 20;

impl Sheet {
    /// What is wrong with the file without stopping it from loading, then at most one diagnostic for each lint.
    ///
    /// It decodes every cell, and fails if one cannot be. A sheet does not know its path, so name the file with
    /// [`Diagnostic::in_file`].
    pub fn lint(&self) -> Result<Vec<Diagnostic>> {
        if let Some(map) = self.map() {
            // A map's art is its tiles.
            return Self { cells: map.cells.clone(), layout: Layout::Listed, ..self.clone() }.lint();
        }
        if let Some(cells) = self.source_art.clone() {
            return Self { cells, sequences: Vec::new(), source_art: None, ..self.clone() }.lint();
        }
        self.decode(0..self.cells.len())?;
        let is_drawn = |cell: &Cell| Ok(!cell.art_for_now()?.rect().is_empty());
        let are_drawn: Vec<bool> = self.cells.iter().map(is_drawn).collect::<Result<_>>()?;
        // Deferred cells are the frames of a recording, which is neither a grid nor pixel art.
        let kept = self.cells.iter().filter(|cell| !cell.is_deferred);
        let art = kept.map(Cell::art).collect::<Result<Vec<_>>>()?;
        let has_all_art = art.len() == self.cells.len();
        let mut lints = vec![
            grouped(
                "art continues from one cell into the next",
                if has_all_art { self.cut_art(&art) } else { Vec::new() },
                "check `cell`, `margin` and `spacing`; if they are right, the art has outgrown its cell",
            ),
            grouped(
                "empty cells inside a sequence",
                self.holes(&are_drawn),
                "the sprite vanishes for these steps; unless it should blink, draw them or leave them out of `frames`",
            ),
            grouped(
                "gaps in the numbering of frames",
                self.gaps(),
                "export the missing frames, or number the rest again if they were removed on purpose",
            ),
            grouped(
                "steps under 20 ms, which a GIF cannot hold",
                self.brief_steps(),
                "a GIF will skip some of them; hold each for 20 ms or more, or write APNG or WebP",
            ),
        ];
        if has_all_art && let Some(pixel_art) = PixelArt::of(self, &art) {
            lints.extend([
                grouped("nearly invisible pixels", pixel_art.faint_pixels(), "erase them, or make them opaque"),
                grouped("a lone pixel", Vec::from_iter(pixel_art.lone_pixel()), "erase it, unless it is a spark"),
                grouped("colours that look the same", pixel_art.similar_colors(), "replace the first with the second"),
                grouped(
                    "one frame leaves the baseline of the others",
                    pixel_art.cells_off_baseline(),
                    "move it back, unless the sprite should hop",
                ),
            ]);
        }
        Ok(self.warnings.iter().cloned().chain(lints.into_iter().flatten()).collect())
    }

    /// Neighbours in a grid that seem to share one drawing.
    fn cut_art(&self, art: &[&Art]) -> Vec<String> {
        let Some(columns) = self.columns() else { return Vec::new() };
        let pairs = crossed_cuts(&self.cells, art, columns);
        pairs.into_iter().map(|[first, second]| format!("{first} into {second}")).collect()
    }

    /// Empty cells between drawn ones. An effect may well begin or end with nothing.
    fn holes(&self, are_drawn: &[bool]) -> Vec<String> {
        let has_rows = self.columns().is_some_and(|columns| columns < self.cells.len());
        let holes_in = |sequence: &Sequence| {
            let cells: Vec<usize> = sequence.steps.iter().map(|step| step.cell).collect();
            // Rows of different lengths leave empty cells in a grid.
            if has_rows && cells.iter().copied().eq(0..self.cells.len()) {
                return None;
            }
            let is_drawn = |cell: &usize| are_drawn[*cell];
            let first_drawn = cells.iter().position(is_drawn)?;
            let last_drawn = cells.iter().rposition(is_drawn)?;
            let inside = &cells[first_drawn..last_drawn];
            let holes: Vec<_> = inside.iter().filter(|cell| !is_drawn(cell)).map(|&i| &self.cells[i].name).collect();
            (!holes.is_empty()).then(|| format!("`{}` (cell {})", sequence.name, listed(holes)))
        };
        self.sequences.iter().filter_map(holes_in).collect()
    }

    /// Numbers that are missing among cells of one stem.
    fn gaps(&self) -> Vec<String> {
        let mut stems: BTreeMap<&str, Vec<(u64, usize)>> = BTreeMap::new();
        for (index, parts) in stems_and_numbers(&self.cells).into_iter().enumerate() {
            if let Some((stem, number)) = parts {
                stems.entry(stem).or_default().push((number, index));
            }
        }
        // Cells that the file did not name are numbered by us, and so have no gaps.
        stems.retain(|stem, cells| !stem.is_empty() || cells.iter().any(|&(number, index)| number != index as u64));
        let gaps_in = |(stem, cells): (&str, Vec<(u64, usize)>)| {
            let missing = missing_numbers(cells.into_iter().map(|(number, _)| number).collect());
            let owner = if stem.is_empty() { "the sheet".into() } else { format!("`{stem}`") };
            (!missing.is_empty()).then(|| format!("{owner} (no {})", listed(missing)))
        };
        stems.into_iter().filter_map(gaps_in).collect()
    }

    /// The sequences that have a step too short for a GIF.
    fn brief_steps(&self) -> Vec<String> {
        let mut found = Vec::new();
        for sequence in self.sequences.iter().filter(|sequence| sequence.steps.len() > 1) {
            let briefest = self.shown_alone(sequence).steps.iter().map(|step| step.hold).min();
            if let Some(hold) = briefest.filter(|&hold| hold < Time::from_millis(SHORTEST_GIF_STEP_MILLIS)) {
                found.push(format!("`{}` ({hold})", sequence.name));
            }
        }
        found
    }
}

/// One diagnostic for all the findings of a lint; `None` if there are none.
#[track_caller]
fn grouped(what: &str, findings: Vec<String>, hint: &str) -> Option<Diagnostic> {
    if findings.is_empty() {
        return None;
    }
    Some(Diagnostic::new(format!("{what}: {}", listed(findings))).with_hint(hint))
}

/// What a count in ones or twos lacks. Sparser numbers, as in `icon16`, `icon32` and `icon64`, are not a count.
fn missing_numbers(mut numbers: Vec<u64>) -> Vec<u64> {
    numbers.sort_unstable();
    numbers.dedup();
    let step = numbers.windows(2).fold(0, |step, pair| gcd(step, pair[1] - pair[0]));
    if !(1..=2).contains(&step) {
        return Vec::new();
    }
    let missing = numbers.windows(2).flat_map(|pair| (pair[0] + step..pair[1]).step_by(step as usize));
    let missing: Vec<u64> = missing.take(numbers.len()).collect();
    if missing.len() < numbers.len() { missing } else { Vec::new() }
}
