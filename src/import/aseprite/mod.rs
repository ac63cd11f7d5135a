//! Aseprite's own files.
//!
//! Opening one reads only its structure. A frame's cels are inflated and composited when its cell is first needed.

mod compose;
mod document;
mod parse;
pub(super) mod tags;

use std::{path::Path, sync::Arc};

use self::{
    document::AsepriteFile,
    tags::{Tag, TagPlayer},
};
use super::{ReadRequest, Reading};
use crate::{
    base::{Diagnostic, Files, InFile, NoteKind, Result, Size, Time, limits, words},
    sheet::{Cell, Sheet, cost::Cost, notes::quoted},
};

pub(super) fn read(request: &ReadRequest) -> Reading {
    let mut document = parse::document(request.files.read(request.path)?).in_file(request.path)?;
    let layers = document.tree.choose(request.layers, request.hide_layers)?;
    for (layer, chosen) in document.layers.iter_mut().zip(&layers) {
        layer.drawn = chosen.visible;
    }
    document.overhanging_cels = compose::overhanging_cels(&document);

    let [across, down] = document.pixel_ratio;
    let size = limits::picture((document.size.width * across).into(), (document.size.height * down).into())?;
    let document = Arc::new(document);
    let path: Arc<Path> = request.path.into();
    let cells = (0..document.frames.len()).map(|frame| cell(&document, frame, size, &path, request.files));
    let mut sheet = Sheet { layers, ..Sheet::new(cells.collect()) };
    if let [first, _, ..] = &document.slices[..] {
        sheet.add_note(NoteKind::Guessed, several_pivots_note(&first.name));
    }
    add_tags(&mut sheet, &document.tags, &path)?;
    Ok(sheet)
}

pub(super) fn several_pivots_note(first_slice: &str) -> String {
    format!("several slices have a pivot; using that of the first, `{first_slice}`")
}

fn cell(document: &Arc<AsepriteFile>, frame: usize, size: Size, path: &Arc<Path>, files: &Files) -> Cell {
    let decode = {
        let document = document.clone();
        let path = path.clone();
        let files = files.clone();
        move || compose::art(&document, frame, size, &files).in_file(&path)
    };
    let mut cell = Cell::new(frame, size, decode);
    cell.duration = Some(match document.frames[frame].millis {
        0 => Time::DEFAULT_HOLD,
        millis => Time::from_millis(millis.into()),
    });
    cell.pivot = pivot(document, frame);
    cell.with_cost(Cost::new(files, path.clone(), compose::drawn_size(document, frame, files), 1))
}

/// The pivot of the first slice that has one. Each key holds from its frame onward.
fn pivot(document: &AsepriteFile, frame: usize) -> Option<[f64; 2]> {
    let keys = &document.slices.first()?.keys;
    let begun = keys.partition_point(|key| key.frame <= frame);
    let [x, y] = keys[..begun].last()?.pivot?;
    let [across, down] = document.pixel_ratio.map(f64::from);
    Some([x * across, y * down])
}

/// Adds a sequence for each tag, of those of its frames that exist.
fn add_tags(sheet: &mut Sheet, tags: &[Tag], path: &Path) -> Result<()> {
    let frame_count = sheet.cells.len();
    let too_long: Vec<_> = tags.iter().filter(|tag| tag.last >= frame_count).collect();
    if !too_long.is_empty() {
        let names = quoted(too_long.iter().map(|tag| &tag.name));
        let message = format!("tags run past the file's {}: {names}", words::count(frame_count, "frame"));
        sheet.add_note(NoteKind::Broken, format!("{message}; playing the frames that exist"));
        sheet.warnings.push(Diagnostic::new(message).with_hint("set their ranges again in Aseprite").in_file(path));
    }

    let playable = tags.iter().filter(|tag| tag.first <= tag.last && tag.first < frame_count);
    let tags: Vec<Tag> = playable.map(|tag| Tag { last: tag.last.min(frame_count - 1), ..tag.clone() }).collect();
    limits::STEPS.check(tags.iter().map(|tag| tag.frame_count() as u64).sum())?;
    let player = TagPlayer::new(&tags);
    let mut steps = 0;
    for tag in 0..tags.len() {
        steps += player.add_to(sheet, tag, |frame| [frame])?;
        limits::STEPS.check(steps)?;
    }
    Ok(())
}
