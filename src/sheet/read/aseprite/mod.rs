//! Aseprite's own files.
//!
//! Opening one reads only its structure. A frame's cels are inflated and composited when its cell is first needed.

mod blend;
mod compose;
mod document;
mod layers;
mod parse;

use std::sync::Arc;

use self::document::{Document, Tag};
use super::Request;
use crate::{
    base::{Diagnostic, InFile, Result, Time, limits, words},
    sheet::{Cell, Layer, Sequence, Sheet, cost::Cost},
};

pub(super) fn read(request: &Request) -> Result<Sheet> {
    let mut document = parse::document(request.files.read(request.path)?).in_file(request.path)?;
    layers::choose(&mut document.layers, request.layers, request.hide_layers)?;
    let ([across, down], canvas) = (document.pixel_ratio, document.size);
    let size = limits::picture((canvas.width * across).into(), (canvas.height * down).into())?;
    let document = Arc::new(document);
    let path: Arc<std::path::Path> = request.path.into();
    let cells = document.frames.iter().enumerate().map(|(number, frame)| {
        let cost = Cost::new(request.files, path.clone(), compose::drawn_size(&document, number, request.files), 1);
        let (shared, path, files) = (document.clone(), path.clone(), request.files.clone());
        let mut cell = Cell::new(number, size, move || compose::art(&shared, number, size, &files).in_file(&path));
        cell.duration =
            Some(if frame.millis == 0 { Time::DEFAULT_HOLD } else { Time::from_millis(frame.millis.into()) });
        cell.pivot = pivot(&document, number);
        cell.costing(cost)
    });
    let mut sheet = Sheet::new("Aseprite", cells.collect());
    sheet.layers =
        document.layers.iter().map(|layer| Layer { name: layer.path.clone(), visible: layer.drawn }).collect();
    if let [first, _, ..] = &document.slices[..] {
        sheet.notes.push(format!("several slices have a pivot; using that of the first, `{}`", first.name));
    }

    let frames = |tag: &Tag| tag.first..(tag.last + 1).min(document.frames.len());
    limits::STEPS.check(document.tags.iter().map(|tag| frames(tag).len() as u64).sum())?;
    for tag in &document.tags {
        if tag.last >= document.frames.len() {
            let count = words::count(document.frames.len(), "frame");
            let problem = format!("tag `{}` ends at frame {}, but the file has {count}", tag.name, tag.last + 1);
            sheet.warnings.push(Diagnostic::new(problem).with_hint("set its range again in Aseprite").in_file(&path));
        }
        sheet.sequences.push(Sequence { direction: tag.direction, ..sheet.sequence_of(&tag.name, frames(tag)) });
    }
    sheet.sequences.retain(|sequence| !sequence.steps.is_empty());
    Ok(sheet)
}

/// The pivot of the first slice that has one. Each key holds from its frame onward.
fn pivot(document: &Document, frame: usize) -> Option<[f64; 2]> {
    let keys = &document.slices.first()?.keys;
    let pivot = keys[..keys.partition_point(|key| key.frame <= frame)].last()?.pivot?;
    Some([0, 1].map(|axis| pivot[axis] * f64::from(document.pixel_ratio[axis])))
}
