//! Turns a sequence's keys into steps.

use std::collections::HashMap;

use super::{
    FrameItem, Sequence, Sheet, SheetOptions, keys::SequenceKeys, load::nameless_reader, read::without_image_extension,
};
use crate::{
    base::{Rate, Result, Span, Time, limits, words},
    keys::{At, Keys, Named, Reader},
};

impl Sheet {
    /// The sequence that `options` choose: one by name, a list of cells, a row, or else every cell in order.
    pub fn choose(&self, options: &SheetOptions) -> Result<Sequence> {
        let mut reader = nameless_reader(Rate::default());
        let sequence = match options.sequence.as_deref() {
            Some(name) => self
                .sequence(name)
                .cloned()
                .or_else(|| reader.unknown("sequence", At::nowhere(name), self.sequence_names())),
            None => Some(self.everything(Self::DEFAULT_SEQUENCE)),
        };
        let sequence =
            sequence.and_then(|base| Selector::new(self).changed(base, &options.sequence_keys(), 0..0, &mut reader));
        reader.finish(sequence)
    }

    /// Every sequence, with the rate and direction that `options` give; or, if they choose cells, just those.
    pub fn choose_each(&self, options: &SheetOptions) -> Result<Vec<Sequence>> {
        if options.chooses_cells() {
            return Ok(vec![self.choose(options)?]);
        }
        let (mut reader, keys) = (nameless_reader(Rate::default()), options.sequence_keys());
        let changed = |sequence: &Sequence| Selector::new(self).changed(sequence.clone(), &keys, 0..0, &mut reader);
        let sequences = self.sequences.iter().map(changed).collect();
        reader.finish(sequences)
    }

    /// The one cell that `item` names.
    pub(crate) fn find_cell(&self, item: &At<FrameItem>, reader: &mut Reader) -> Option<usize> {
        match Selector::new(self).cells(item, None, reader)?[..] {
            [only] => Some(only),
            _ => reader.refuse(item.span(), "this names several cells, where one is needed"),
        }
    }

    pub(crate) fn sequence_names(&self) -> impl Iterator<Item = &str> {
        self.sequences.iter().map(|sequence| sequence.name.as_str())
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

    /// Adds the sequences of a `sequences` table, or changes those that exist.
    pub(super) fn define(&mut self, entries: &Named<Keys<SequenceKeys>>, reader: &mut Reader) {
        let mut selector = Selector::new(self);
        let mut sequences = self.sequences.clone();
        let mut index_of: HashMap<&str, usize> = self.sequence_names().zip(0..).collect();
        let mut steps = 0;
        for (name, keys) in &entries.0 {
            let index = *index_of.entry(name.as_str()).or_insert(sequences.len());
            if index == sequences.len() {
                let lists_cells = keys.frames.is_some() || keys.row.is_some() || keys.column.is_some();
                sequences.push(self.sequence_of(name, 0..if lists_cells { 1 } else { self.cells.len() }));
            }
            if let Some(changed) = selector.changed(sequences[index].clone(), keys, keys.span.clone(), reader) {
                sequences[index] = changed;
            }
            steps += sequences[index].steps.len() as u64;
            if reader.accept(name.span(), limits::STEPS.check(steps)).is_none() {
                break;
            }
        }
        for next in entries.0.iter().filter_map(|(_, keys)| keys.next.as_ref()) {
            if !index_of.contains_key(next.as_str()) {
                reader.unknown::<()>("sequence", next.borrowed(), sequences.iter().map(|each| each.name.as_str()));
            }
        }
        self.sequences = sequences;
    }
}

/// Finds cells by number, name or place.
struct Selector<'a> {
    sheet: &'a Sheet,
    by_name: Option<HashMap<&'a str, usize>>,
}

impl<'a> Selector<'a> {
    fn new(sheet: &'a Sheet) -> Self {
        Self { sheet, by_name: None }
    }

    /// `sequence`, with whatever `keys` give in place of what it had.
    fn changed(
        &mut self,
        mut sequence: Sequence,
        keys: &SequenceKeys,
        span: Span,
        reader: &mut Reader,
    ) -> Option<Sequence> {
        reader.exclusive(span.clone(), &[("row", keys.row.is_some()), ("column", keys.column.is_some())]);
        reader.exclusive(span.clone(), &[("hold", keys.hold.is_some()), ("fps", keys.fps.is_some())]);
        if let Some(cells) = self.listed_cells(keys, span, reader)? {
            // New frames keep the timing that the sequence had for them, or that it had for all alike.
            let old: HashMap<usize, Time> = sequence.steps.iter().map(|step| (step.cell, step.hold)).collect();
            let shared = Some(sequence.steps[0].hold).filter(|&first| old.values().all(|&hold| hold == first));
            sequence.steps = self.sheet.sequence_of("", cells).steps;
            for step in &mut sequence.steps {
                let own = self.sheet.cells[step.cell].duration;
                step.hold = old.get(&step.cell).copied().or(own).or(shared).unwrap_or(step.hold);
            }
        }
        if let Some(rate) = keys.fps {
            sequence.steps.iter_mut().for_each(|step| step.hold = rate.period());
        }
        if let Some(holds) = &keys.hold {
            let (given, steps) = (holds.0.len(), sequence.steps.len());
            if given != 1 && given != steps {
                return reader.refuse(
                    holds.span(),
                    format!("{} for {}", words::count(given, "time"), words::count(steps, "step")),
                );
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

    /// The cells that `frames`, `row` and `column` list, if any of them is given.
    fn listed_cells(&mut self, keys: &SequenceKeys, span: Span, reader: &mut Reader) -> Option<Option<Vec<usize>>> {
        let line = match (&keys.row, &keys.column) {
            (Some(row), _) => Some(self.line(row, "row", reader)?),
            (_, Some(column)) => Some(self.line(column, "column", reader)?),
            _ => None,
        };
        let cells = match (&keys.frames, line) {
            (None, None) => return Some(None),
            (None, Some(mut line)) => {
                while let Some(&last) = line.last() {
                    if !reader.accept(span.clone(), self.sheet.cells[last].art())?.rect().is_empty() {
                        break;
                    }
                    line.pop();
                }
                line
            }
            (Some(items), line) => {
                let (mut cells, mut complete) = (Vec::new(), true);
                for item in &items.0 {
                    complete &= self.cells(item, line.as_deref(), reader).map(|more| cells.extend(more)).is_some();
                    reader.accept(item.span(), limits::STEPS.check(cells.len() as u64))?;
                }
                complete.then_some(cells)?
            }
        };
        if cells.is_empty() {
            reader.refuse(span, "this sequence has no cells with anything in them")
        } else {
            Some(Some(cells))
        }
    }

    /// The number of columns and of rows.
    fn shape(&self, span: Span, reader: &mut Reader) -> Option<[usize; 2]> {
        let columns = self
            .sheet
            .columns
            .or_else(|| reader.refuse(span, "rows and columns need a sheet that `cell` or `grid` cuts"))?;
        Some([columns, self.sheet.cells.len() / columns])
    }

    fn line(&self, number: &At<u32>, kind: &str, reader: &mut Reader) -> Option<Vec<usize>> {
        let ([columns, rows], index) = (self.shape(number.span(), reader)?, number.value as usize);
        let (lines, first, stride, length) =
            if kind == "row" { (rows, index * columns, 1, columns) } else { (columns, index, columns, rows) };
        if index >= lines {
            return reader
                .refuse(number.span(), format!("there is no {kind} {index}: they run from 0 to {}", lines - 1));
        }
        Some((first..).step_by(stride).take(length).collect())
    }

    /// The cells of one item. Its numbers count along `line`, if there is one.
    fn cells(&mut self, item: &At<FrameItem>, line: Option<&[usize]>, reader: &mut Reader) -> Option<Vec<usize>> {
        let [first, last] = match &item.value {
            FrameItem::Number(number) => [*number as usize; 2],
            FrameItem::Place(place) => {
                let ([columns, rows], [column, row]) = (self.shape(item.span(), reader)?, place.map(|n| n as usize));
                if column >= columns || row >= rows {
                    return reader.refuse(
                        item.span(),
                        format!("[{column}, {row}] is outside the grid of {columns} columns and {rows} rows"),
                    );
                }
                return Some(vec![row * columns + column]);
            }
            FrameItem::Text(text) => {
                let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
                // Digits are a number, unless they are padded like a frame's name.
                match (first.trim().parse::<usize>(), last.trim().parse(), self.by_name(text)) {
                    (Ok(number), _, Some(cell)) if number.to_string() != *text => return Some(vec![cell]),
                    (Ok(first), Ok(last), _) => [first, last],
                    (.., Some(cell)) => return Some(vec![cell]),
                    _ => return self.matching(At { value: text, span: item.span() }, reader),
                }
            }
        };
        let (count, highest) = (line.map_or(self.sheet.cells.len(), <[usize]>::len), first.max(last));
        if highest >= count {
            return reader.refuse(item.span(), format!("there is no cell {highest}: they run from 0 to {}", count - 1));
        }
        let mut cells: Vec<usize> = (first.min(last)..=highest).map(|n| line.map_or(n, |line| line[n])).collect();
        if last < first {
            cells.reverse();
        }
        Some(cells)
    }

    fn by_name(&mut self, name: &str) -> Option<usize> {
        let cells = self.sheet.cells.iter().enumerate().rev();
        let by_name =
            self.by_name.get_or_insert_with(|| cells.map(|(index, cell)| (cell.name.as_str(), index)).collect());
        by_name.get(name).or_else(|| by_name.get(without_image_extension(name))).copied()
    }

    /// The cells whose names match a glob, in natural order.
    fn matching(&self, glob: At<&str>, reader: &mut Reader) -> Option<Vec<usize>> {
        let cells = &self.sheet.cells;
        let matcher = globset::Glob::new(without_image_extension(glob.value)).ok().map(|glob| glob.compile_matcher());
        let matches = |&index: &usize| matcher.as_ref().is_some_and(|matcher| matcher.is_match(&cells[index].name));
        let mut found: Vec<usize> = (0..cells.len()).filter(matches).collect();
        found.sort_by(|&a, &b| words::natural_order(&cells[a].name, &cells[b].name));
        if found.is_empty() {
            reader.unknown("frame", glob, cells.iter().map(|cell| cell.name.as_str()))
        } else {
            Some(found)
        }
    }
}
