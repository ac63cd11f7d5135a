//! What every atlas format shares: a reader names pages and frames, and this builds the [`Sheet`].

use std::collections::HashMap;

use super::{
    overhang::{self, Overhangs},
    page::{AtlasPage, EXPORT_AGAIN, PageRequest, Pages},
    region::{AtlasRegion, Cutout},
    text::{self, Place},
};
use crate::{
    base::{Diagnostic, Files, NoteKind, Rect, Result, Size, file_names::without_image_extension, limits},
    infer::names::sequences_from_names,
    sheet::{Cell, Sequence, Sheet, notes::quoted, order::CellOrder},
};

/// Builds a sheet from frames that are cut from pages.
pub(super) struct Atlas<'a> {
    pub sheet: Sheet,
    pub files: &'a Files,
    pub pages: Pages<'a>,
    /// Each picture that has been cut, with its box, so that frames which repeat it share its pixels.
    cut_cells: HashMap<(AtlasPage, Cutout), (Cell, Rect)>,
    overhangs: Overhangs,
    /// The cells that lie partly off their pages, and the warning about the first.
    off_page: Vec<usize>,
    first_off_page: Option<Diagnostic>,
    /// The steps of all sequences so far, and the length of their names.
    steps: u64,
    name_bytes: u64,
}

impl<'a> Atlas<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self {
            sheet: Sheet::new(Vec::new()),
            files,
            pages: Pages::new(files),
            cut_cells: HashMap::new(),
            overhangs: Overhangs::new(),
            off_page: Vec::new(),
            first_off_page: None,
            steps: 0,
            name_bytes: 0,
        }
    }

    /// The image that a descriptor means.
    pub fn find_page(&mut self, request: &PageRequest) -> Result<AtlasPage> {
        let (page, notes) = self.pages.find(request)?;
        self.sheet.notes.extend(notes);
        Ok(page)
    }

    /// Adds a cell, for the caller to give a pivot and a duration.
    pub fn add(&mut self, name: &str, page: AtlasPage, region: &AtlasRegion, place: &Place) -> Result<&mut Cell> {
        let cutout = region.cutout().map_err(|why| place.problem(format!("frame `{name}`: {why}")))?;
        let number = self.sheet.cells.len();
        let stored = cutout.stored;
        self.pages.check_frame(page, stored)?;
        let page_size = self.pages.image(page).size;
        if !stored.is_empty() && !page_size.rect().contains(stored) {
            let off = |how| place.problem(format!("frame `{name}` ({stored}) is {how} off its {page_size} image"));
            if stored.intersection(page_size.rect()).is_empty() {
                return Err(off("wholly").with_hint(EXPORT_AGAIN).into());
            }
            self.first_off_page.get_or_insert_with(|| off("partly"));
            self.off_page.push(number);
        }
        let stated_box = cutout.size.rect();
        let (cell, cell_box) = self.cut_once(page, cutout)?;
        if cell_box != stated_box {
            self.overhangs.insert(number, cell_box);
        }
        self.push(without_image_extension(name), cell)
    }

    /// What a cell that was just added covers, measured from its frame's stated corner.
    pub fn cell_box(&self, number: usize) -> Rect {
        self.overhangs.get(&number).copied().unwrap_or(self.sheet.cells[number].size.rect())
    }

    /// As [`cut_whole`](Self::cut_whole), but frames that repeat a picture share its cell.
    fn cut_once(&mut self, page: AtlasPage, cutout: Cutout) -> Result<(Cell, Rect)> {
        let key = (page, cutout.clone());
        if let Some(cut) = self.cut_cells.get(&key) {
            return Ok(cut.clone());
        }
        let cut = self.cut_whole(page, &cutout)?;
        self.cut_cells.insert(key, cut.clone());
        Ok(cut)
    }

    /// A frame's cell, and its box: the stated one, enlarged to hold any art that overhangs it.
    fn cut_whole(&self, page: AtlasPage, cutout: &Cutout) -> Result<(Cell, Rect)> {
        let mut cell_box = cutout.size.rect();
        if !cell_box.contains(cutout.placed) && !cutout.placed.is_empty() {
            // What overhangs is often only a transparent border, and just the pixels can tell.
            let stored = self.cut(page, cutout.in_box(cutout.placed));
            let drawn = stored.art()?.rect();
            if !drawn.is_empty() {
                cell_box = cell_box.union(drawn.shifted(cutout.placed.left, cutout.placed.top));
            }
            let size = cell_box.size();
            limits::picture(size.width.into(), size.height.into())?;
        }
        Ok((self.cut(page, cutout.in_box(cell_box)), cell_box))
    }

    fn cut(&self, page: AtlasPage, cutout: Cutout) -> Cell {
        let image = self.pages.image(page);
        let visible = cutout.stored.intersection(image.size.rect());
        image.part("", cutout.size, visible, move |pixels| cutout.restore(pixels, visible, page.premultiplied))
    }

    /// Adds a cell with nothing in it.
    pub fn add_blank(&mut self, name: &str) -> Result<&mut Cell> {
        self.push(name, Cell::blank("", Size::new(1, 1)))
    }

    /// Adds a cell as it is. With no name, it is called by its number.
    pub fn push(&mut self, name: &str, mut cell: Cell) -> Result<&mut Cell> {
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
        limits::STEPS.check(self.steps)?;
        limits::TEXT.check(self.name_bytes)?;
        self.sheet.sequences.push(sequence);
        Ok(())
    }

    /// Notes the `scale` that a packer applied, if it gives one.
    pub fn note_scale(&mut self, scale: Option<&str>) {
        if let Some(scale) = scale.and_then(text::number).filter(|&scale| scale != 1.0) {
            self.sheet.add_note(
                NoteKind::LeftOut,
                format!("the atlas was exported at scale {scale}; its pixels are shown as stored"),
            );
        }
    }

    /// The sheet, with only the sequences that were added.
    pub fn finish(mut self) -> Sheet {
        if let Some(first) = self.first_off_page.take() {
            let names = self.names(&self.off_page);
            self.sheet.add_note(
                NoteKind::Broken,
                format!("frames lie partly off their image, and are transparent there: {names}"),
            );
            let hint = format!("{EXPORT_AGAIN}, and do not crop the image afterward\nthis goes for {names}");
            self.sheet.warnings.push(first.with_hint(hint));
        }
        if !self.overhangs.is_empty() {
            let mut enlarged: Vec<usize> = self.overhangs.keys().copied().collect();
            enlarged.sort_unstable();
            let names = self.names(&enlarged);
            let note = format!("art overhangs its stated size, so its sequence's cells are enlarged: {names}");
            self.sheet.add_note(NoteKind::Broken, note);
        }
        overhang::align(&mut self.sheet, &self.overhangs);
        if let Some(problem) = self.pages.scaled_page() {
            // Every frame is cut from the wrong place, which could not be known until the last had been added.
            for cell in self.sheet.cells_mut() {
                let problem = problem.clone();
                *cell = Cell::new(&cell.name, cell.size, move || Err(problem.into()));
            }
        }
        self.sheet
    }

    /// The sheet of a packer, whose cells are ordered by their names. These also give sequences, if none were added.
    pub fn finish_by_names(mut self) -> Sheet {
        self.sheet.order = CellOrder::Packed;
        if self.sheet.sequences.is_empty() {
            self.sheet.sequences = sequences_from_names(&self.sheet);
        }
        self.finish()
    }

    fn names(&self, numbers: &[usize]) -> String {
        let cells = numbers.iter().filter_map(|&number| self.sheet.cells.get(number));
        quoted(cells.map(|cell| &cell.name))
    }
}
