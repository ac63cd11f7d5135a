//! Turns a sequence's keys into steps.

use std::collections::HashMap;

use super::{Sequence, Sheet, Step, keys::SequenceKeys, select::Selector};
use crate::{
    base::{Span, Time, limits, words},
    keys::{Keys, Named, Reader},
};

impl Sheet {
    /// Adds the sequences of a `sequences` table, or changes those that exist. `None` if they have too many steps.
    pub(crate) fn with_sequences(self, entries: &Named<Keys<SequenceKeys>>, reader: &mut Reader) -> Option<Self> {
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
                // Cell 0 only stands in until the listed cells replace it.
                let cells = if lists_cells { vec![0] } else { self.playing_order() };
                sequences.push(self.sequence_of(name, cells));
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
pub(crate) fn changed(
    selector: &mut Selector,
    mut sequence: Sequence,
    keys: &SequenceKeys,
    span: Span,
    reader: &mut Reader,
) -> Option<Sequence> {
    reader.exclusive(span.clone(), &[("row", keys.row.is_some()), ("column", keys.column.is_some())]);
    reader.exclusive(span.clone(), &[("hold", keys.hold.is_some()), ("fps", keys.fps.is_some())]);
    if let Some(cells) = selector.listed_cells(keys, span, reader)? {
        sequence.steps = relisted(selector.sheet, cells, &sequence.steps);
    }
    // The steps in which a frame of the art only moves or fades share that frame's time.
    let cells = &selector.sheet.cells;
    let is_same_frame = |a: &Step, b: &Step| {
        a.cell != b.cell && cells[a.cell].art_frame.is_some_and(|frame| cells[b.cell].art_frame == Some(frame))
    };
    let holds = keys.hold.as_ref().map(|holds| holds.0.clone()).or(keys.fps.map(|rate| vec![rate.period()]));
    if let Some(holds) = &keys.hold {
        let given = holds.0.len();
        let steps = sequence.steps.chunk_by(is_same_frame).count();
        if given != 1 && given != steps {
            let message = format!("{} for {}", words::count(given, "time"), words::count(steps, "step"));
            return reader.refuse(holds.span(), message);
        }
        if holds.0.iter().any(|&hold| hold < Time::MILLISECOND) {
            return reader.refuse(holds.span(), "a step must last at least 1 ms");
        }
    }
    for (frame, &hold) in sequence.steps.chunk_by_mut(is_same_frame).zip(holds.iter().flatten().cycle()) {
        let old_hold: Time = frame.iter().map(|step| step.hold).sum();
        for step in frame {
            step.hold = step.hold.divided_by(old_hold).map_or(hold, |share| hold.times(share));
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

/// Steps of these `cells` in place of the `old` ones, of which there is at least one.
///
/// A cell keeps the hold that it had. A new one takes its own duration, or else the hold that all the old cells shared.
fn relisted(sheet: &Sheet, cells: Vec<usize>, old: &[Step]) -> Vec<Step> {
    let old_holds: HashMap<usize, Time> = old.iter().map(|step| (step.cell, step.hold)).collect();
    let first_hold = old[0].hold;
    let is_even = old_holds.values().all(|&hold| hold == first_hold);
    let default_hold = if is_even { first_hold } else { Time::DEFAULT_HOLD };
    let mut steps = Vec::new();
    for cell in cells {
        let hold = old_holds.get(&cell).copied().or(sheet.cells[cell].duration);
        steps.push(Step { cell, hold: hold.unwrap_or(default_hold) });
    }
    steps
}
