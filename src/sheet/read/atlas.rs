//! What every atlas format shares: a reader names pages and frames, and this builds the [`Sheet`].

use std::{collections::HashMap, fmt::Display};

use super::{
    names::sequences_from_names,
    page::{EXPORT_AGAIN, Page, PageRequest, Pages},
    region::{Cutout, Region},
    text::Place,
    without_image_extension,
};
use crate::{
    base::{Diagnostic, Files, Result, Size, limits, words},
    sheet::{Art, Cell, Sequence, Sheet},
};

/// A fault that many frames may share, reported once.
#[derive(Default)]
struct Fault {
    first: Option<Diagnostic>,
    others: Vec<String>,
}

impl Fault {
    fn add(&mut self, name: &str, describe: impl FnOnce() -> Diagnostic) {
        match self.first {
            None => self.first = Some(describe()),
            Some(_) => self.others.push(format!("`{name}`")),
        }
    }

    fn warning(self, hint: &str) -> Option<Diagnostic> {
        let others = (!self.others.is_empty()).then(|| format!("\nthe same goes for {}", words::list(self.others, 5)));
        Some(self.first?.with_hint(format!("{hint}{}", others.unwrap_or_default())))
    }
}

/// A sheet in the making.
pub(super) struct Atlas<'a> {
    pub sheet: Sheet,
    pub files: &'a Files,
    pub pages: Pages<'a>,
    cut_before: HashMap<(Page, Cutout), Cell>,
    off_page: Fault,
    overflowing: Fault,
    steps: u64,
    name_bytes: u64,
}

impl<'a> Atlas<'a> {
    pub fn new(format: &'static str, files: &'a Files) -> Self {
        Self {
            sheet: Sheet::new(format, Vec::new()),
            files,
            pages: Pages::new(files),
            cut_before: HashMap::new(),
            off_page: Fault::default(),
            overflowing: Fault::default(),
            steps: 0,
            name_bytes: 0,
        }
    }

    /// The image that a descriptor means.
    pub fn find_page(&mut self, request: &PageRequest) -> Result<Page> {
        let (page, choice) = self.pages.find(request)?;
        self.sheet.notes.extend(choice);
        Ok(page)
    }

    /// Adds a cell, for the caller to give a pivot and a duration.
    pub fn add(&mut self, name: &str, page: Page, region: &Region, place: &Place) -> Result<&mut Cell> {
        let cutout = region.cutout().map_err(|why| place.problem(format!("frame `{name}`: {why}")))?;
        let Cutout { stored, placed, size, .. } = cutout;
        let image = self.pages.image(page);
        let visible = stored.intersection(image.size.rect());
        let off = |how| place.problem(format!("frame `{name}` ({stored}) is {how} off its {} image", image.size));
        if visible.is_empty() && !stored.is_empty() {
            return Err(off("wholly").with_hint(EXPORT_AGAIN).into());
        }
        if !image.size.rect().contains(stored) {
            self.off_page.add(name, || off("partly"));
        }
        // Packers that keep a transparent border around trimmed art overhang by that much.
        if !Size::new(size.width + 2, size.height + 2).rect().shifted(-1, -1).contains(placed) {
            let message = || format!("frame `{name}` ({placed}) does not fit its untrimmed size of {size}");
            self.overflowing.add(name, || place.problem(message()));
        }
        let cell = self.cut_before.entry((page, cutout.clone())).or_insert_with(|| {
            image.part("", size, visible, move |pixels| cutout.restore(pixels, visible, page.premultiplied))
        });
        let cell = cell.clone();
        self.push(without_image_extension(name), cell)
    }

    /// Adds a cell with nothing in it.
    pub fn add_blank(&mut self, name: &str) -> Result<&mut Cell> {
        self.push(name, Cell::new("", Size::new(1, 1), || Ok(Art::default())))
    }

    fn push(&mut self, name: &str, mut cell: Cell) -> Result<&mut Cell> {
        let number = self.sheet.cells.len();
        limits::CELLS.check(number as u64 + 1)?;
        cell.name = if name.is_empty() { number.to_string() } else { name.into() };
        let cells = self.sheet.cells_mut();
        cells.push(cell);
        Ok(&mut cells[number])
    }

    pub fn add_sequence(&mut self, sequence: Sequence) -> Result<()> {
        self.steps += sequence.steps.len() as u64;
        self.name_bytes += sequence.name.len() as u64;
        limits::STEPS.check(self.steps).and(limits::TEXT.check(self.name_bytes))?;
        self.sheet.sequences.push(sequence);
        Ok(())
    }

    /// Notes a choice, unless it was the last one noted.
    pub fn say(&mut self, choice: impl Display) {
        let choice = choice.to_string();
        if self.sheet.notes.last() != Some(&choice) {
            self.sheet.notes.push(choice);
        }
    }

    /// Notes that frames have outlines, which lets their rectangles overlap.
    pub fn say_polygons(&mut self) {
        self.say("frames packed as polygons are cut as rectangles, so parts of their neighbours may show");
    }

    /// The sheet, with only the sequences that were added.
    pub fn finish(mut self) -> Sheet {
        let cropped =
            format!("the missing part is left transparent; {EXPORT_AGAIN}, and do not crop the image afterward");
        self.sheet.warnings.extend(self.off_page.warning(&cropped));
        self.sheet.warnings.extend(self.overflowing.warning("the rest is cut off; export again with \"trim\" off"));
        self.sheet
    }

    /// The sheet, with sequences from its cells' names if none were added.
    pub fn finish_by_names(self) -> Sheet {
        let mut sheet = self.finish();
        if sheet.sequences.is_empty() {
            sheet.sequences = sequences_from_names(&sheet);
        }
        sheet
    }
}
