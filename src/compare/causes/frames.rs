//! Looks for causes in the pixels of a comparison's frames.

use std::collections::HashSet;

use super::{
    Cause, MOST_FRAMES, MOST_PIXELS,
    pictures::{ArtCauses, PictureKind, PictureSet},
};
use crate::{
    base::{Raster, Rect, Result, Sides},
    compare::{
        cells::CellSummary,
        comparison::Comparison,
        mismatch::Mismatch,
        sentences::{Noun, SentenceGroups},
        snapshot::Snapshot,
        source::FrameOrigin,
    },
    sheet::Cell,
};

/// Frames before the first bad one and after the last, any of which a bad one may repeat.
const NEIGHBOURS: usize = 8;

/// The causes, with frames called by their numbers.
pub(super) fn by_frame(comparison: &Comparison, mismatch: &Mismatch) -> Result<Vec<Cause>> {
    let kind = if mismatch.frames == (0..1) { PictureKind::Still } else { PictureKind::Frame };
    let mut set = PictureSet::new(kind, comparison.rules());
    let mut readers = comparison.readers()?;
    let first = mismatch.first_frame().saturating_sub(NEIGHBOURS);
    let bad_end = mismatch.bad.last().map_or(0, |bad| bad.end);
    let mut pixels = 0;
    let mut unexamined = None;
    for moment in comparison.moments().skip_while(|moment| moment.frames.start < first) {
        let frame = moment.frames.start;
        if frame >= bad_end + NEIGHBOURS || moment.pictures.any(Option::is_none) {
            break;
        }
        readers.show(moment.pictures)?;
        let pictures = readers.pictures();
        pixels += pictures.actual.size().area();
        if pixels > MOST_PIXELS || frame - first >= MOST_FRAMES || !set.add(frame.to_string(), pictures) {
            unexamined = Some(frame).filter(|&frame| frame < bad_end);
            break;
        }
    }
    let ArtCauses { mut sentences, unexplained, .. } = set.explain();
    if sentences.is_empty() {
        return Ok(sentences);
    }
    let mut others = SentenceGroups::default();
    for frame in &unexplained {
        others.add(frame, "changed in another way".into());
    }
    sentences.extend(others.sentences(Noun::FRAME).into_iter().map(Cause::from));
    sentences.extend(unexamined.map(|frame| format!("no cause was looked for from frame {frame} on").into()));
    Ok(sentences)
}

/// The causes, where both sides are one sequence of a sheet and frames pair up. Frames are called by their cells.
pub(super) fn by_cell(comparison: &Comparison, snapshots: Sides<&Snapshot>) -> Result<ArtCauses> {
    let sources = &comparison.sources;
    let FrameOrigin::Sequence(sequence, cells) = &sources[comparison.lead].origin else {
        return Ok(ArtCauses::default());
    };
    if !comparison.skips.are_equal() {
        return Ok(ArtCauses::default());
    }
    let steps = sequence.cycle();
    let mut set = PictureSet::new(PictureKind::Cell, comparison.rules());
    let mut readers = comparison.readers()?;
    let mut seen = HashSet::new();
    for moment in comparison.moments().take(MOST_FRAMES) {
        let Some(step) = steps.get(moment.frames.start).filter(|_| moment.pictures.all(Option::is_some)) else { break };
        let cell = &cells[step.cell];
        let notes = snapshots.map(|snapshot| snapshot.sequence_cell(&cell.name)).both();
        // A new pivot or size moves the art on the canvas, and is a cause of its own.
        if !seen.insert(step.cell) || !notes.is_some_and(CellSummary::have_same_size_and_pivot) {
            continue;
        }
        readers.show(moment.pictures)?;
        let pictures = readers.pictures();
        let rect = rect_of(cell, pictures[comparison.lead]).filter(|_| comparison.rules().ignore.is_empty());
        let rect = rect.unwrap_or(pictures.actual.size().rect());
        let cropped = pictures.map(|picture| Raster::Rgba(picture.to_pixmap(rect, 1)));
        if !set.add(cell.name.clone(), cropped.as_ref()) {
            break;
        }
    }
    Ok(set.explain())
}

/// Where a cell is on a canvas that shows only it, so that positions can be given as its artist knows them.
fn rect_of(cell: &Cell, canvas: &Raster) -> Option<Rect> {
    let whole = canvas.size().rect();
    let on_canvas = canvas.content(whole);
    let in_cell = cell.art_for_now().ok()?.rect();
    let rect = cell.size.rect().shifted(on_canvas.left - in_cell.left, on_canvas.top - in_cell.top);
    (!in_cell.is_empty() && on_canvas.size() == in_cell.size() && whole.contains(rect)).then_some(rect)
}
