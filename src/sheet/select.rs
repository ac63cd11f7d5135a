//! Finds a sheet's cells by number, name or place.

use super::{FrameItem, Sheet, keys::SequenceKeys};
use crate::{
    base::{
        Result, Span,
        file_names::{self, without_image_extension},
        limits, words,
    },
    keys::{At, Reader},
};

impl Sheet {
    /// The one cell that `item` names.
    pub(crate) fn find_cell(&self, item: &At<FrameItem>, reader: &mut Reader) -> Option<usize> {
        match Selector::new(self).cells(item, None, reader)?[..] {
            [only] => Some(only),
            _ => reader.refuse(item.span(), "this names several cells, where one is needed"),
        }
    }

    /// Shortens a list of cells so that it ends with one that has something drawn in it.
    pub(crate) fn drop_trailing_blanks(&self, cells: &mut Vec<usize>) -> Result<()> {
        while let Some(&last) = cells.last()
            && self.cells[last].art()?.rect().is_empty()
        {
            cells.pop();
        }
        Ok(())
    }
}

/// Turns `frames`, `row` and `column` into the numbers of a sheet's cells.
pub(crate) struct Selector<'a> {
    pub sheet: &'a Sheet,
    /// How many cells `frames` have listed so far, even in sequences that then failed.
    pub listed: u64,
}

impl<'a> Selector<'a> {
    pub fn new(sheet: &'a Sheet) -> Self {
        Self { sheet, listed: 0 }
    }

    /// The cells that `frames`, `row` and `column` list: `Some(None)` if none is given, and `None` on an error.
    pub fn listed_cells(&mut self, keys: &SequenceKeys, span: Span, reader: &mut Reader) -> Option<Option<Vec<usize>>> {
        let line = match (&keys.row, &keys.column) {
            (Some(row), _) => Some(self.line(row, "row", reader)?),
            (_, Some(column)) => Some(self.line(column, "column", reader)?),
            _ => None,
        };
        let cells = match (&keys.frames, line) {
            (None, None) => return Some(None),
            (None, Some(mut line)) => {
                reader.accept(span.clone(), self.sheet.drop_trailing_blanks(&mut line))?;
                line
            }
            (Some(items), line) => {
                let mut cells = Vec::new();
                let mut complete = true;
                for item in &items.0 {
                    let more = self.cells(item, line.as_deref(), reader);
                    complete &= more.is_some();
                    self.listed += more.as_ref().map_or(0, Vec::len) as u64;
                    reader.accept(item.span(), limits::STEPS.check(self.listed))?;
                    cells.extend(more.unwrap_or_default());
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
        let Some(columns) = self.sheet.columns() else {
            return reader.refuse(span, "rows and columns need a sheet that `cell` or `grid` cuts");
        };
        Some([columns, self.sheet.cells.len() / columns])
    }

    /// The cells of a line of the grid. Its `kind` is "row" or "column".
    fn line(&self, number: &At<u32>, kind: &str, reader: &mut Reader) -> Option<Vec<usize>> {
        let [columns, rows] = self.shape(number.span(), reader)?;
        let index = number.value as usize;
        let is_row = kind == "row";
        let lines = if is_row { rows } else { columns };
        if index >= lines {
            let message = format!("there is no {kind} {index}: they run from 0 to {}", lines - 1);
            return reader.refuse(number.span(), message);
        }
        if is_row {
            Some((0..columns).map(|column| index * columns + column).collect())
        } else {
            Some((0..rows).map(|row| row * columns + index).collect())
        }
    }

    /// The cells of one item. Its numbers count along `line`, if there is one.
    fn cells(&self, item: &At<FrameItem>, line: Option<&[usize]>, reader: &mut Reader) -> Option<Vec<usize>> {
        let [first, last] = match &item.value {
            FrameItem::Number(number) => [*number as usize; 2],
            FrameItem::Place(place) => {
                let [columns, rows] = self.shape(item.span(), reader)?;
                let [column, row] = place.map(|n| n as usize);
                if column >= columns || row >= rows {
                    let message = format!("[{column}, {row}] is outside the grid of {columns} columns and {rows} rows");
                    return reader.refuse(item.span(), message);
                }
                return Some(vec![row * columns + column]);
            }
            FrameItem::Text(text) => {
                let range = number_range(text);
                // Digits are a number, unless they are padded like a frame's name.
                let is_plain_number = range.is_some_and(|[first, _]| first.to_string() == *text);
                if !is_plain_number && let Some(cell) = self.by_name(text) {
                    return Some(vec![cell]);
                }
                match range {
                    Some(range) => range,
                    None => return self.matching(At { value: text, span: item.span() }, reader),
                }
            }
        };
        let count = line.map_or(self.sheet.cells.len(), <[usize]>::len);
        let highest = first.max(last);
        if highest >= count {
            return reader.refuse(item.span(), format!("there is no cell {highest}: they run from 0 to {}", count - 1));
        }
        let mut cells: Vec<usize> = (first.min(last)..=highest).map(|n| line.map_or(n, |line| line[n])).collect();
        if last < first {
            cells.reverse();
        }
        Some(cells)
    }

    fn by_name(&self, name: &str) -> Option<usize> {
        let named = self.sheet.cell_named.get_or_init(|| {
            // Backward, so that the first cell of a name replaces the others.
            let cells = self.sheet.cells.iter().enumerate().rev();
            cells.map(|(index, cell)| (cell.name.clone(), index)).collect()
        });
        named.get(name).or_else(|| named.get(without_image_extension(name))).copied()
    }

    /// The cells whose names match a glob, in natural order.
    fn matching(&self, glob: At<&str>, reader: &mut Reader) -> Option<Vec<usize>> {
        let cells = &self.sheet.cells;
        let matcher = file_names::glob(without_image_extension(glob.value)).ok();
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

/// The first and last numbers of `6-10`, or a single number twice.
fn number_range(text: &str) -> Option<[usize; 2]> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    Some([first.trim().parse().ok()?, last.trim().parse().ok()?])
}
