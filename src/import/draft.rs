//! A sheet of which only the headers have been read.
//!
//! Cutting a grid can take a million cells, or the pixels of a large image. A draft tells beforehand what it will take.

use super::totals::SheetTotals;
use crate::{
    base::{Diagnostic, Result},
    keys::{Keys, Named, Reader, Sources},
    sheet::{Cell, Sheet, grid::GridLayout, keys::SequenceKeys},
};

/// Up to this many pixels are decoded even for input that is known to be wrong, so that one run finds every error.
const QUICK_AREA: usize = 4 << 20;

/// A sheet, and what is still to be done to it.
pub(super) struct Draft {
    sheet: Sheet,
    /// The grid that will cut its only cell.
    layout: Option<GridLayout>,
    /// The `sequences` of each sheet file that led here, innermost first, with that file's reader.
    sheet_files: Vec<(Named<Keys<SequenceKeys>>, Reader)>,
    /// Whether a sequence plays a whole row or column, whose trailing blank cells only the pixels can show.
    trims_a_line: bool,
    /// The error for the first row or column that is asked for and that the image has no room for.
    pub missing_line: Option<Diagnostic>,
}

impl Draft {
    pub fn new(sheet: Sheet, layout: Option<GridLayout>) -> Self {
        Self { sheet, layout, sheet_files: Vec::new(), trims_a_line: false, missing_line: None }
    }

    /// Checks the `row` or `column` of a sequence that will be asked for, whose keys stand in `sources`.
    pub fn check_lines(&mut self, keys: &SequenceKeys, sources: &Sources) {
        let Some(layout) = &self.layout else { return };
        for (axis, (kind, line)) in [("column", &keys.column), ("row", &keys.row)].into_iter().enumerate() {
            let Some(line) = line else { continue };
            let room = layout.room(axis);
            self.trims_a_line |= keys.frames.is_none();
            if line.value as usize >= room {
                let message = format!("there is no {kind} {}: the image has room for {room}", line.value);
                self.missing_line.get_or_insert_with(|| sources.place(Diagnostic::new(message), line.span()));
            }
        }
    }

    pub fn add_sheet_file(&mut self, sequences: Option<Named<Keys<SequenceKeys>>>, reader: Reader) {
        self.sheet_files.push((sequences.unwrap_or(Named(Vec::new())), reader));
    }

    /// The least that it may turn out to hold.
    pub fn totals(&self) -> SheetTotals {
        match &self.layout {
            Some(layout) => SheetTotals { cells: layout.least_cells(), ..SheetTotals::default() },
            None => SheetTotals::of(&self.sheet),
        }
    }

    /// The image, if finishing needs its pixels.
    pub fn image_to_decode(&self) -> Option<&Cell> {
        self.layout.as_ref().filter(|layout| self.trims_a_line || layout.is_ragged()).map(|layout| &layout.image)
    }

    /// Cuts the grid, and adds the sequences of the sheet files.
    pub fn finish(self) -> Result<Sheet> {
        let mut sheet = self.sheet;
        match self.layout {
            Some(layout) => layout.cut(&mut sheet)?,
            None if sheet.cells.len() > 1 => sheet.ensure_a_sequence(),
            None => {}
        }
        sheet.tidy_sequences();
        for (sequences, mut reader) in self.sheet_files {
            let changed = sheet.with_sequences(&sequences, &mut reader);
            sheet = reader.finish(changed)?;
        }
        Ok(sheet)
    }
}

/// Whether decoding these would hold up the report of an error that is already known.
pub(super) fn are_slow(images: &[&Cell]) -> bool {
    images.iter().map(|image| image.size.area()).sum::<usize>() > QUICK_AREA
}
