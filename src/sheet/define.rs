//! Turns a sequence's keys into steps.

use std::collections::HashMap;

use super::{Sequence, Sheet, keys::SequenceKeys, select::Selector};
use crate::{
    base::{Span, Time, limits, words},
    keys::{Keys, Named, Reader},
};

impl Sheet {
    /// Adds the sequences of a `sequences` table, or changes those that exist. `None` if they have too many steps.
    pub(super) fn with_sequences(self, entries: &Named<Keys<SequenceKeys>>, reader: &mut Reader) -> Option<Self> {
        let mut selector = Selector::new(&self);
        let mut sequences = self.sequences.clone();
        let mut index_of: HashMap<&str, usize> = self.sequence_names().zip(0..).collect();
        let mut unrolled_ping_pongs = self.unrolled_ping_pongs.clone();
        let mut steps = 0;
        for (name, keys) in &entries.0 {
            let index = *index_of.entry(name.as_str()).or_insert(sequences.len());
            let lists_cells = keys.frames.is_some() || keys.row.is_some() || keys.column.is_some();
            if index == sequences.len() {
                if let Some(problem) = self.why_unplayable(name).filter(|_| !lists_cells) {
                    reader.report(name.span(), problem);
                }
                sequences.push(self.sequence_of(name, if lists_cells { vec![0] } else { self.playing_order() }));
            }
            let sets_order = lists_cells || keys.direction.is_some() || keys.r#loop.is_some();
            if sets_order && let Some(unrolled) = unrolled_ping_pongs.remove(&index) {
                unrolled.roll_up(&mut sequences[index]);
            }
            if let Some(changed) = changed(&mut selector, sequences[index].clone(), keys, keys.span.clone(), reader) {
                sequences[index] = changed;
            }
            // The selector has already reported an excess.
            limits::STEPS.check(selector.listed).ok()?;
            steps += sequences[index].steps.len() as u64;
            reader.accept(name.span(), limits::STEPS.check(steps))?;
        }
        for next in entries.0.iter().filter_map(|(_, keys)| keys.next.as_ref()) {
            if !index_of.contains_key(next.as_str()) {
                reader.unknown::<()>("sequence", next.borrowed(), sequences.iter().map(|each| each.name.as_str()));
            }
        }
        Some(Self { sequences, unrolled_ping_pongs, ..self })
    }
}

/// `sequence`, with whatever `keys` give in place of what it had.
pub(super) fn changed(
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
        for step in &mut sequence.steps {
            step.hold = rate.period();
        }
    }
    if let Some(holds) = &keys.hold {
        let given = holds.0.len();
        let steps = sequence.steps.len();
        if given != 1 && given != steps {
            let message = format!("{} for {}", words::count(given, "time"), words::count(steps, "step"));
            return reader.refuse(holds.span(), message);
        }
        if holds.0.iter().any(|&hold| hold < Time::from_millis(1)) {
            return reader.refuse(holds.span(), "a step must last at least 1 ms");
        }
        for (step, &hold) in sequence.steps.iter_mut().zip(holds.0.iter().cycle()) {
            step.hold = hold;
        }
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
