//! Adobe Animate's texture atlas: `Animation.json`, whose timelines put together the parts in its spritemaps.
//!
//! Opening one resolves its names (`library`), chooses its animations (`sequences`) and lists what each frame shows
//! (`display_list`). A frame is drawn when its cell is first needed (`compose`).

mod compose;
mod display_list;
mod effects;
mod library;
mod sample;
mod schema;
mod sequences;
mod spritemap;
mod timeline;

use std::{collections::HashMap, hash::BuildHasher, path::Path, sync::Arc};

use rustc_hash::FxBuildHasher;

pub(super) use self::spritemap::read_one as read_spritemap;
use self::{
    display_list::{DisplayObject, Flattener},
    effects::FloatPixel,
    schema::{AnimationJson, MetadataJson},
    sequences::TimelineSpan,
};
use super::syntax;
use crate::{
    base::{Diagnostic, Files, NoteKind, Rect, Result, Text, Time, file_names::folder_of, limits, words},
    import::{page::EXPORT_AGAIN, text},
    sheet::{Art, Cell, Sheet, cost::Cost, notes::quoted},
};

/// The frame rate of a new document in Animate.
const DEFAULT_RATE: u64 = 24;
/// The limit on decoded art bounds drawing time too: this much overdraw counts as one more copy of a frame.
const OVERDRAW_PER_COPY: u64 = 32;

pub(super) fn read(text: &Text, files: &Files) -> Result<Sheet> {
    let json: AnimationJson = syntax::parse(text)?;
    let folder = folder_of(&text.path);
    let parts = spritemap::read_all(folder, files)?;
    let mut symbols = vec![json.main];
    symbols.extend(json.dictionary.symbols);
    library::add_separate_symbols(&mut symbols, folder, files)?;
    let library = library::resolve(&symbols, parts.cells())?;
    drop(symbols);

    let mut sheet = Sheet::new(Vec::new());
    sheet.notes.clone_from(&parts.notes);
    sheet.warnings.clone_from(&parts.warnings);
    let period = frame_period(json.metadata, folder, files)?;
    if period.is_none() {
        sheet.add_note(
            NoteKind::Guessed,
            format!("the export has no frame rate, so it plays at {DEFAULT_RATE} frames a second"),
        );
    }
    let period = period.unwrap_or(Time::new(1, DEFAULT_RATE));
    let spans = sequences::spans(&library.symbols);
    limits::CELLS.check(spans.iter().map(|span| span.frames.len() as u64).sum())?;
    limits::TEXT.check(spans.iter().map(|span| span.frames.len() as u64 * span.name.len() as u64).sum())?;
    let mut maker = CellMaker {
        flattener: Flattener::new(&library.symbols, parts.cells()),
        sprites: parts.drawn_cells().clone(),
        text,
        files,
        objects: 0,
    };
    let mut blank = Vec::new();
    for span in &spans {
        let Some(cells) = maker.cells(span).map_err(|why| format!("`{}`: {why}", span.name))? else {
            blank.push(&span.name);
            continue;
        };
        let first = sheet.cells.len();
        for (number, mut cell) in cells.into_iter().enumerate() {
            cell.name = format!("{}/{number}", span.name);
            cell.duration = Some(period);
            sheet.cells_mut().push(cell);
        }
        let name = if span.name.is_empty() { Sheet::DEFAULT_SEQUENCE } else { &span.name };
        sheet.sequences.push(sheet.sequence_of(name, first..sheet.cells.len()));
    }

    if !library.missing.is_empty() {
        let message = format!("symbols or sprites are missing, and not drawn: {}", quoted(&library.missing));
        if sheet.cells.is_empty() {
            return Err(Diagnostic::new(message).with_hint(EXPORT_AGAIN).into());
        }
        sheet.add_warning(&text.path, message, EXPORT_AGAIN);
    }
    if !blank.is_empty() {
        sheet.add_note(NoteKind::LeftOut, format!("leaving out what has nothing to draw: {}", quoted(blank)));
    }
    if !library.undrawn.is_empty() {
        let kinds = words::list(&library.undrawn, library.undrawn.len());
        sheet.add_note(NoteKind::LeftOut, format!("the export uses what is not drawn: {kinds}"));
    }
    Ok(sheet)
}

/// How long a frame lasts, by the export's own metadata or else by `metadata.json`.
fn frame_period(mut metadata: Option<MetadataJson>, folder: &Path, files: &Files) -> Result<Option<Time>> {
    if metadata.is_none() {
        let path = files.resolve(folder, "metadata.json")?;
        if files.exists(&path) {
            metadata = Some(syntax::parse(&text::read(&path, files)?)?);
        }
    }
    Ok(metadata.and_then(|metadata| metadata.framerate?.period()))
}

/// Makes the cells of one file.
struct CellMaker<'a> {
    flattener: Flattener<'a>,
    sprites: Arc<Vec<Cell>>,
    text: &'a Text,
    files: &'a Files,
    /// In all the display lists that cells hold.
    objects: u64,
}

impl CellMaker<'_> {
    /// A cell for each frame, all of one size, with the symbol's origin for a pivot; `None` if they are all blank.
    ///
    /// Frames that show the same share their pixels.
    fn cells(&mut self, span: &TimelineSpan) -> Result<Option<Vec<Cell>>, String> {
        let mut lists: Vec<Vec<DisplayObject>> = Vec::new();
        let mut list_with_hash = HashMap::new();
        let mut list_of_frame = Vec::new();
        for time in span.frames.clone() {
            let list = self.flattener.list(span.symbol, time)?;
            let number = list_with_hash.entry(FxBuildHasher.hash_one(&list)).or_insert(lists.len());
            if lists.get(*number) != Some(&list) {
                self.objects += self.flattener.objects();
                limits::VALUES.check(self.objects)?;
                *number = lists.len();
                lists.push(list);
            }
            list_of_frame.push(*number);
        }

        let cell_box = lists.iter().fold(Rect::EMPTY, |all, list| all.union(display_list::bounds_of(list)));
        if cell_box.is_empty() {
            return Ok(None);
        }
        limits::picture(cell_box.size().width.into(), cell_box.size().height.into())?;
        let mut distinct = Vec::new();
        for list in lists {
            distinct.push(self.cell(list, cell_box)?);
        }
        Ok(Some(list_of_frame.into_iter().map(|number| distinct[number].clone()).collect()))
    }

    /// A cell that shows `cell_box` of a frame.
    fn cell(&self, list: Vec<DisplayObject>, cell_box: Rect) -> Result<Cell, String> {
        let drawn = display_list::bounds_of(&list);
        let work = display_list::pixels_drawn(&list);
        limits::ART.check(work.saturating_mul(size_of::<FloatPixel>() as u64))?;
        let overdraw = work / drawn.size().area().max(1) as u64;
        let copies = 1 + (overdraw / OVERDRAW_PER_COPY) as usize;
        let cost = Cost::new(self.files, self.text.path.clone(), drawn.size(), copies);

        let size = cell_box.size();
        let sprites = self.sprites.clone();
        let mut cell = Cell::new("", size, move || {
            let pixels = compose::picture(&list, drawn, &sprites)?;
            Ok(Art::new(pixels, drawn.left - cell_box.left, drawn.top - cell_box.top, size))
        });
        cell.pivot = Some([(-cell_box.left).into(), (-cell_box.top).into()]);
        Ok(cell.with_cost(cost))
    }
}
