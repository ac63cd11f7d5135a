//! Finds what is probably a mistake in a sheet that loads.

use std::{collections::BTreeMap, ops::Range};

use num_integer::gcd;

use super::{Art, Cell, Sequence, Sheet, notes::listed, pixel_lints::PixelArt, read::names::stems_and_numbers};
use crate::base::{Diagnostic, Result, Time};

/// Fainter pixels, such as a glow's, may reach the edge of a cell without looking cut.
const SOLID_ALPHA: u8 = 128;
/// A grid is a tile set if at least one cell in this many is solid throughout.
const CELLS_PER_TILE: usize = 10;
/// A grid is suspect if art crosses at least one cut for this many drawn cells.
const CELLS_PER_CROSSING: usize = 6;
/// A piece of art is a sliver if its cell is at least this many times as deep.
const SLIVERS_PER_CELL: usize = 4;
/// Viewers slow down a GIF's frames that are shorter.
const SHORTEST_GIF_STEP_MILLIS: u64 = 20;

impl Sheet {
    /// What is wrong with the file without stopping it from loading, then at most one diagnostic for each lint.
    ///
    /// It decodes every cell, and fails if one cannot be. A sheet does not know its path, so name the file with
    /// [`Diagnostic::in_file`].
    pub fn lint(&self) -> Result<Vec<Diagnostic>> {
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
        let Some(columns) = self.columns else { return Vec::new() };
        // Tiles are meant to meet, and so are the parts of the larger things among them.
        let is_tile = |(cell, art): &(&Cell, &&Art)| {
            art.rect() == cell.size.rect() && art.pixels().pixels().iter().all(|pixel| pixel.a >= SOLID_ALPHA)
        };
        if self.cells.iter().zip(art).filter(is_tile).count() * CELLS_PER_TILE >= self.cells.len() {
            return Vec::new();
        }
        let mut found = Vec::new();
        for first in 0..self.cells.len() {
            let right = Some(first + 1).filter(|next| next % columns != 0);
            let below = Some(first + columns).filter(|&next| next < self.cells.len());
            for (axis, second) in [right, below].into_iter().enumerate() {
                let lines = |cell: usize| CellLines { cell: &self.cells[cell], art: art[cell], axis };
                let Some(second) = second else { continue };
                let before = lines(first);
                let after = lines(second);
                if before.run_into(&after) {
                    let is_stray = before.has_sliver(before.all().rev()) || after.has_sliver(after.all());
                    found.push((format!("{first} into {second}"), is_stray));
                }
            }
        }
        // A wrong grid cuts many drawings. In a right one a few may meet by chance, or span two cells by design.
        let is_widespread = found.len() * CELLS_PER_CROSSING >= art.iter().filter(|art| !art.rect().is_empty()).count();
        found.into_iter().filter(|&(_, is_stray)| is_widespread || is_stray).map(|(pair, _)| pair).collect()
    }

    /// Empty cells between drawn ones. An effect may well begin or end with nothing.
    fn holes(&self, are_drawn: &[bool]) -> Vec<String> {
        let has_rows = self.columns.is_some_and(|columns| columns < self.cells.len());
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
            let briefest = sequence.steps.iter().map(|step| step.hold).min();
            if let Some(hold) = briefest.filter(|&hold| hold < Time::from_millis(SHORTEST_GIF_STEP_MILLIS)) {
                found.push(format!("`{}` ({hold})", sequence.name));
            }
        }
        found
    }
}

/// One diagnostic for all the findings of a lint; `None` if there are none.
fn grouped(what: &str, findings: Vec<String>, hint: &str) -> Option<Diagnostic> {
    (!findings.is_empty()).then(|| Diagnostic::new(format!("{what}: {}", listed(findings))).with_hint(hint))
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

/// A cell seen as columns (axis 0) or as rows (axis 1).
struct CellLines<'a> {
    cell: &'a Cell,
    art: &'a Art,
    axis: usize,
}

impl CellLines<'_> {
    fn side(&self, axis: usize) -> i32 {
        [self.cell.size.width, self.cell.size.height][axis] as i32
    }

    /// Which pixels of a line are solid.
    fn solid(&self, line: i32) -> impl Iterator<Item = bool> {
        let rect = self.art.rect();
        (0..self.side(1 - self.axis)).map(move |along| {
            let (x, y) = if self.axis == 0 { (line, along) } else { (along, line) };
            let is_inside = (rect.left..rect.right).contains(&x) && (rect.top..rect.bottom).contains(&y);
            is_inside && self.art.pixels()[((x - rect.left) as u32, (y - rect.top) as u32)].a >= SOLID_ALPHA
        })
    }

    fn all(&self) -> Range<i32> {
        0..self.side(self.axis)
    }

    fn is_drawn(&self, line: i32) -> bool {
        self.solid(line).any(|solid| solid)
    }

    fn has_gutter(&self) -> bool {
        !self.all().all(|line| self.is_drawn(line))
    }

    /// Whether the art at the start of `lines` is a thin piece, apart from the cell's own drawing.
    fn has_sliver(&self, lines: impl Iterator<Item = i32>) -> bool {
        let mut drawn = lines.map(|line| self.is_drawn(line));
        let depth = drawn.by_ref().take_while(|&drawn| drawn).count();
        depth * SLIVERS_PER_CELL <= self.all().len() && drawn.any(|drawn| drawn)
    }

    /// Whether one outline crosses from this cell to `next`, though there is a gap where the cut could have been.
    ///
    /// Sprites that fill their cells touch too, but their outlines differ or they leave no such gap.
    fn run_into(&self, next: &Self) -> bool {
        let mut both = 0;
        let mut either = 0;
        for (ours, theirs) in self.solid(self.side(self.axis) - 1).zip(next.solid(0)) {
            both += u32::from(ours && theirs);
            either += u32::from(ours || theirs);
        }
        // One pixel may touch by chance. An outline that goes on matches in at least two thirds of its pixels.
        let outlines_match = both >= 2 && 3 * both >= 2 * either;
        outlines_match && (self.has_gutter() || next.has_gutter())
    }
}
