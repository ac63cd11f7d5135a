//! Turns a sequence's keys into steps.

use std::collections::HashMap;

use super::{Sequence, Sheet, SheetOptions, keys::SequenceKeys, select::Selector};
use crate::{
    base::{Result, Span, Time, limits, words},
    keys::{At, Keys, Named, Reader},
};

impl Sheet {
    /// The sequence that `options` choose: one by name, a list of cells, a row, or else every cell in order.
    pub fn choose(&self, options: &SheetOptions) -> Result<Sequence> {
        let mut reader = SheetOptions::reader();
        let sequence = match options.sequence.as_deref() {
            Some(name) => self
                .sequence(name)
                .cloned()
                .or_else(|| reader.unknown("sequence", At::nowhere(name), self.sequence_names())),
            None => Some(self.everything(Self::DEFAULT_SEQUENCE)),
        };
        let sequence = sequence
            .and_then(|base| changed(&mut Selector::new(self), base, &options.sequence_keys(), 0..0, &mut reader));
        reader.finish(sequence)
    }

    /// Every sequence, with the rate and direction that `options` give; or, if they choose cells, just those.
    pub fn choose_each(&self, options: &SheetOptions) -> Result<Vec<Sequence>> {
        if options.chooses_cells() {
            return Ok(vec![self.choose(options)?]);
        }
        let (mut reader, keys) = (SheetOptions::reader(), options.sequence_keys());
        let change =
            |sequence: &Sequence| changed(&mut Selector::new(self), sequence.clone(), &keys, 0..0, &mut reader);
        let sequences = self.sequences.iter().map(change).collect();
        reader.finish(sequences)
    }

    /// Every cell in order. A sequence of the file's that plays just that lends its timing.
    fn everything(&self, name: &str) -> Sequence {
        let plays_all = |sequence: &&Sequence| sequence.steps.iter().map(|step| step.cell).eq(0..self.cells.len());
        match self.sequences.iter().find(plays_all) {
            Some(sequence) if self.sequences.len() == 1 => Sequence { name: name.into(), ..sequence.clone() },
            _ => {
                let mut all = self.sequence_of(name, 0..self.cells.len());
                for step in self.sequences.iter().rev().flat_map(|sequence| &sequence.steps) {
                    if self.cells[step.cell].duration.is_none() {
                        all.steps[step.cell].hold = step.hold;
                    }
                }
                all
            }
        }
    }

    /// Adds the sequences of a `sequences` table, or changes those that exist. `None` if they have too many steps.
    pub(super) fn with_sequences(self, entries: &Named<Keys<SequenceKeys>>, reader: &mut Reader) -> Option<Self> {
        let mut selector = Selector::new(&self);
        let mut sequences = self.sequences.clone();
        let mut index_of: HashMap<&str, usize> = self.sequence_names().zip(0..).collect();
        let mut steps = 0;
        for (name, keys) in &entries.0 {
            let index = *index_of.entry(name.as_str()).or_insert(sequences.len());
            if index == sequences.len() {
                let lists_cells = keys.frames.is_some() || keys.row.is_some() || keys.column.is_some();
                sequences.push(self.sequence_of(name, 0..if lists_cells { 1 } else { self.cells.len() }));
            }
            if let Some(changed) = changed(&mut selector, sequences[index].clone(), keys, keys.span.clone(), reader) {
                sequences[index] = changed;
            }
            // The selector has reported this one.
            limits::STEPS.check(selector.listed).ok()?;
            steps += sequences[index].steps.len() as u64;
            reader.accept(name.span(), limits::STEPS.check(steps))?;
        }
        for next in entries.0.iter().filter_map(|(_, keys)| keys.next.as_ref()) {
            if !index_of.contains_key(next.as_str()) {
                reader.unknown::<()>("sequence", next.borrowed(), sequences.iter().map(|each| each.name.as_str()));
            }
        }
        Some(Self { sequences, ..self })
    }
}

/// `sequence`, with whatever `keys` give in place of what it had.
fn changed(
    selector: &mut Selector,
    mut sequence: Sequence,
    keys: &SequenceKeys,
    span: Span,
    reader: &mut Reader,
) -> Option<Sequence> {
    reader.exclusive(span.clone(), &[("row", keys.row.is_some()), ("column", keys.column.is_some())]);
    reader.exclusive(span.clone(), &[("hold", keys.hold.is_some()), ("fps", keys.fps.is_some())]);
    if let Some(cells) = selector.listed_cells(keys, span, reader)? {
        // New frames keep the timing that the sequence had for them, or that it had for all alike.
        let old: HashMap<usize, Time> = sequence.steps.iter().map(|step| (step.cell, step.hold)).collect();
        let shared = Some(sequence.steps[0].hold).filter(|&first| old.values().all(|&hold| hold == first));
        sequence.steps = selector.sheet.sequence_of("", cells).steps;
        for step in &mut sequence.steps {
            let own = selector.sheet.cells[step.cell].duration;
            step.hold = old.get(&step.cell).copied().or(own).or(shared).unwrap_or(step.hold);
        }
    }
    if let Some(rate) = keys.fps {
        sequence.steps.iter_mut().for_each(|step| step.hold = rate.period());
    }
    if let Some(holds) = &keys.hold {
        let (given, steps) = (holds.0.len(), sequence.steps.len());
        if given != 1 && given != steps {
            return reader
                .refuse(holds.span(), format!("{} for {}", words::count(given, "time"), words::count(steps, "step")));
        }
        if holds.0.iter().any(|&hold| hold < Time::from_millis(1)) {
            return reader.refuse(holds.span(), "a step must last at least 1 ms");
        }
        sequence.steps.iter_mut().zip(holds.0.iter().cycle()).for_each(|(step, &hold)| step.hold = hold);
    }
    sequence.direction = keys.direction.unwrap_or(sequence.direction);
    if let Some(next) = &keys.next {
        sequence.next = Some(next.value.clone());
        sequence.plays = sequence.plays.or(Some(1));
        if keys.r#loop.is_some_and(|plays| plays.0.is_none()) {
            return reader.refuse(next.span(), "`next` never begins, because `loop` is true");
        }
    }
    sequence.plays = keys.r#loop.map_or(sequence.plays, |plays| plays.0);
    Some(sequence)
}
