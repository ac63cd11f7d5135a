//! Picks what a sheet plays when it is shown by itself.

use std::collections::HashSet;

use super::{Sequence, Sheet, SheetOptions, Step, define::changed, grid::Grid, select::Selector};
use crate::{
    base::{Result, Time, file_names, limits, words},
    keys::At,
};

/// How many names a joined sequence is called by.
const MOST_JOINED_NAMES: usize = 4;

impl Sheet {
    /// The sequence that `options` choose: one by name, a list of cells, a row, or else every cell in order.
    ///
    /// If they name several sequences, it plays each of them once, in turn.
    pub fn choose(&self, options: &SheetOptions) -> Result<Sequence> {
        if !options.names_sequences() {
            return self.with_options(self.everything(options), options);
        }
        let mut named = self.choose_each_or_rows(options)?;
        if named.len() == 1 { Ok(named.remove(0)) } else { Sequence::joined(&named) }
    }

    /// Every sequence, with the rate and direction that `options` give; or, if they choose some, just those.
    pub fn choose_each(&self, options: &SheetOptions) -> Result<Vec<Sequence>> {
        self.choose_among(self.own_sequences(options), options)
    }

    /// As [`choose_each`](Self::choose_each), but a grid that defines no sequences also has `row0`, `row1` and so on.
    ///
    /// A row leaves out its trailing empty cells. Rows that show nothing new are given only if `options` name them.
    pub fn choose_each_or_rows(&self, options: &SheetOptions) -> Result<Vec<Sequence>> {
        let mut offered = self.own_sequences(options);
        let wants_rows = if options.names_sequences() {
            let mut names = options.sequence.iter().chain(&options.more_sequences);
            names.any(|name| self.sequence(name).is_none())
        } else {
            !options.lists_cells() && self.columns() != Some(1)
        };
        if wants_rows {
            let mut rows = self.rows()?;
            rows.retain(|row| options.names_sequences() || row.steps.len() < self.cells.len());
            offered.extend(rows);
        }
        self.choose_among(offered, options)
    }

    /// A sequence as it plays outside a scene. In a game it would stay on a resting step, but here it starts again, so
    /// that step needs time to be seen.
    pub(crate) fn shown_alone(&self, sequence: &Sequence) -> Sequence {
        let mut shown = sequence.clone();
        if let [.., before, last] = &mut shown.steps[..]
            && self.is_from_engine
            && last.hold == Step::RESTING_HOLD
        {
            last.hold = before.hold.min(Time::DEFAULT_HOLD);
        }
        shown
    }

    fn choose_among(&self, offered: Vec<Sequence>, options: &SheetOptions) -> Result<Vec<Sequence>> {
        let chosen = if options.names_sequences() {
            self.named(&offered, options)?
        } else if options.lists_cells() {
            vec![self.everything(options)]
        } else {
            offered
        };
        if chosen.len() > 1 && options.lists_cells() {
            let option = words::option("sequence");
            return Err(
                format!("{option} matches {} sequences, but cells can be listed for only one", chosen.len()).into()
            );
        }
        chosen.into_iter().map(|sequence| self.with_options(sequence, options)).collect()
    }

    /// The sequences that `options` name, each once: in the order of the names, and for a glob in the sheet's order.
    fn named(&self, offered: &[Sequence], options: &SheetOptions) -> Result<Vec<Sequence>> {
        let mut named = Vec::new();
        let mut seen = HashSet::new();
        for name in options.sequence.iter().chain(&options.more_sequences) {
            if let Some(problem) = self.why_unplayable(name) {
                return Err(problem.into());
            }
            let matches = matching(name, offered);
            if matches.is_empty() {
                let mut reader = SheetOptions::reader();
                let known = offered.iter().map(|sequence| sequence.name.as_str());
                let nothing = reader.unknown("sequence", At::nowhere(name.as_str()), known);
                return reader.finish(nothing);
            }
            for sequence in matches {
                if seen.insert(&sequence.name) {
                    named.push(sequence.clone());
                }
            }
        }
        Ok(named)
    }

    fn with_options(&self, sequence: Sequence, options: &SheetOptions) -> Result<Sequence> {
        let mut reader = SheetOptions::reader();
        let sequence = changed(&mut Selector::new(self), sequence, &options.sequence_keys(), 0..0, &mut reader);
        reader.finish(sequence)
    }

    fn own_sequences(&self, options: &SheetOptions) -> Vec<Sequence> {
        (0..self.sequences.len()).map(|place| self.sequence_for(place, options)).collect()
    }

    /// A sequence for each row that has something drawn in it, if the sheet offers its rows.
    fn rows(&self) -> Result<Vec<Sequence>> {
        let Some(&Grid { columns, offers_rows: true, .. }) = self.grid() else { return Ok(Vec::new()) };
        let mut rows = Vec::new();
        for (number, first) in (0..self.cells.len()).step_by(columns).enumerate() {
            let mut cells = (first..first + columns).collect();
            self.drop_trailing_blanks(&mut cells)?;
            if !cells.is_empty() {
                rows.push(self.sequence_of(&format!("row{number}"), cells));
            }
        }
        Ok(rows)
    }

    /// The sequence at `place`, in the form that `options` apply to.
    fn sequence_for(&self, place: usize, options: &SheetOptions) -> Sequence {
        let mut sequence = self.sequences[place].clone();
        if let Some(unrolled) = self.unrolled_ping_pongs.get(&place).filter(|_| options.direction.is_some()) {
            unrolled.roll_up(&mut sequence);
        }
        sequence
    }

    /// Every cell in playing order. If the only sequence has just those steps, its timing and direction are kept.
    fn everything(&self, options: &SheetOptions) -> Sequence {
        let order = self.playing_order();
        let is_unrolled_whole = self.unrolled_ping_pongs.get(&0).is_some_and(|only| only.steps_one_way == order.len());
        if let [only] = &self.sequences[..]
            && (is_unrolled_whole || only.steps.iter().map(|step| step.cell).eq(order.iter().copied()))
        {
            return Sequence { name: Self::DEFAULT_SEQUENCE.into(), ..self.sequence_for(0, options) };
        }
        // A cell with no duration of its own is held as in the first sequence that has it.
        let mut holds = vec![None; self.cells.len()];
        for step in self.sequences.iter().flat_map(|sequence| &sequence.steps) {
            holds[step.cell].get_or_insert(step.hold);
        }
        let mut all = self.sequence_of(Self::DEFAULT_SEQUENCE, order);
        for step in &mut all.steps {
            step.hold = self.cells[step.cell].duration.or(holds[step.cell]).unwrap_or(step.hold);
        }
        all
    }
}

/// The sequence with exactly this name, or else those that it matches as a glob.
fn matching<'a>(name: &str, offered: &'a [Sequence]) -> Vec<&'a Sequence> {
    if let Some(exact) = offered.iter().find(|sequence| sequence.name == name) {
        return vec![exact];
    }
    let Ok(glob) = file_names::glob(name) else { return Vec::new() };
    offered.iter().filter(|sequence| glob.is_match(&sequence.name)).collect()
}

impl Sequence {
    /// One play of each sequence, in turn. It is called `idle+run`, or by the first and a count: `idle+7`.
    pub(crate) fn joined(sequences: &[Self]) -> Result<Self> {
        let names: Vec<&str> = sequences.iter().map(|sequence| sequence.name.as_str()).collect();
        let name = if names.len() <= MOST_JOINED_NAMES {
            names.join("+")
        } else {
            format!("{}+{}", names[0], names.len() - 1)
        };
        let mut steps = Vec::new();
        for sequence in sequences {
            steps.extend(sequence.cycle());
            limits::STEPS.check(steps.len() as u64)?;
        }
        Ok(Self::new(&name, steps))
    }
}
