//! Adobe Animate's texture atlas: `Animation.json`, whose timelines put together the parts in its spritemaps.
//!
//! Opening one resolves its names (`library`), chooses its animations (`sequences`) and builds each frame's tree of
//! parts (`frame`).

mod effects;
mod frame;
mod library;
mod schema;
mod sequences;
mod spritemap;
mod timeline;

use std::path::Path;

pub(super) use self::spritemap::read_one as read_spritemap;
use self::{
    frame::FrameBuilder,
    schema::{AnimationJson, MetadataJson},
    sequences::TimelineSpan,
};
use super::syntax;
use crate::{
    base::{Diagnostic, Files, NoteKind, Rect, Result, Text, Time, file_names::folder_of, limits, words},
    import::{page::EXPORT_AGAIN, text},
    sheet::{
        Cell, Sheet,
        notes::quoted,
        parts::{self, PartCells},
    },
};

/// The frame rate of a new document in Animate.
const DEFAULT_RATE: u64 = 24;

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
    let mut frames = FrameBuilder::new(&library.symbols, parts.cells());
    let mut maker = PartCells::new(files, &text.path);
    let mut blank = Vec::new();
    for span in &spans {
        let Some(cells) = cells_of(span, &mut frames, &mut maker).map_err(|why| format!("`{}`: {why}", span.name))?
        else {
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

/// A cell for each frame, all of one size, with the symbol's origin for a pivot; `None` if they are all blank.
fn cells_of(
    span: &TimelineSpan,
    frames: &mut FrameBuilder,
    maker: &mut PartCells,
) -> Result<Option<Vec<Cell>>, String> {
    // The frames are built twice, since keeping them all could take far more memory than the different ones do.
    let mut cell_box = Rect::EMPTY;
    for time in span.frames.clone() {
        cell_box = cell_box.union(parts::bounds(&frames.parts(span.symbol, time)?));
    }
    if cell_box.is_empty() {
        return Ok(None);
    }
    let cell_at = |time| maker.cell(frames.parts(span.symbol, time)?, cell_box);
    span.frames.clone().map(cell_at).collect::<Result<_, _>>().map(Some)
}
