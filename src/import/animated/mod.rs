//! Animated GIF, APNG and WebP, recognised by content.
//!
//! All three are a list of still images, each laid on a canvas. A format's module finds those without decoding any, so
//! that sizes and times are known at once. A [`FrameDecoder`] then plays them in order.

mod apng;
mod canvas;
mod contents;
mod cursor;
mod decoder;
mod frame_cache;
mod gif;
mod read_ahead;
mod shared_rows;
mod subimage_pixels;
mod webp;

use std::{
    io::Cursor,
    path::Path,
    sync::{Arc, Mutex},
};

#[cfg(feature = "golden")]
pub(crate) use self::apng::PngIndex;
pub(crate) use self::decoder::FrameDecoder;
use self::{contents::AnimationContents, cursor::FileCursor, frame_cache::FrameCache, shared_rows::RowFrame};
use super::{ReadRequest, Reading, picture, still};
use crate::{
    base::{Files, InFile, Result, Size, Time, lock},
    sheet::{Art, Cell, Layout, Sheet, cost::Cost},
};

/// The frames of an animation are kept whole up to this many pixels, or 256 MiB. Whole ones are quicker to draw.
const MOST_WHOLE_PIXELS: u64 = 64 << 20;
/// A pointer to a narrower row would take much of the room that sharing it saves.
const LEAST_SHARED_WIDTH: u32 = 64;

pub(super) fn read(request: &ReadRequest) -> Reading {
    Ok(open(request.path, request.files)?)
}

/// The frames of an animation, or the one cell of a still picture.
pub(super) fn open(path: &Path, files: &Files) -> Result<Sheet> {
    if let Some(cell) = still::from_header(path, files) {
        return Ok(Sheet::of_picture(cell));
    }
    let bytes = files.read(path)?;
    let Some(contents) = AnimationContents::of(&bytes).in_file(path)? else {
        return Ok(Sheet::of_picture(still::from_bytes(path, bytes, files)?));
    };
    let AnimationContents { format, size, plays, .. } = contents;
    let holds: Vec<Time> = contents.holds().collect();
    // Each frame is built on those before it, so they are counted together.
    let cost = Cost::new(files, path, size, holds.len());
    let mut sheet = Sheet::new(Vec::new());
    sheet.notes = contents.notes();

    let decoder = FrameDecoder::new(path, FileCursor::new(Cursor::new(bytes)), contents);
    let is_long = size.area() as u64 * holds.len() as u64 > MOST_WHOLE_PIXELS && size.width >= LEAST_SHARED_WIDTH;
    let cells =
        if is_long { deferred_cells(decoder, size, holds.len()) } else { whole_cells(decoder, size, holds.len()) };
    for (mut cell, hold) in cells.into_iter().zip(holds) {
        cell.duration = Some(hold);
        sheet.cells_mut().push(cell.with_cost(cost.clone()));
    }
    if let [only] = &mut sheet.cells_mut()[..] {
        only.name = picture::name(path);
        *only = only.clone().with_image(path);
        sheet.layout = Layout::Picture;
        return Ok(sheet);
    }
    sheet.format = format;
    if plays.is_some() {
        let mut sequence = sheet.sequence_of(Sheet::DEFAULT_SEQUENCE, 0..sheet.cells.len());
        sequence.plays = plays;
        sheet.sequences.push(sequence);
    }
    Ok(sheet)
}

fn whole_cells(decoder: FrameDecoder, size: Size, count: usize) -> Vec<Cell> {
    let cache = Arc::new(Mutex::new(FrameCache::new(decoder, |decoder, _| decoder.next_pixmap().map(Art::whole))));
    let cell = |number| {
        let cache = cache.clone();
        // A cell asks only once, and keeps what it takes.
        Cell::new(number, size, move || lock(&cache).frame(number).map(std::mem::take))
    };
    (0..count).map(cell).collect()
}

fn deferred_cells(decoder: FrameDecoder, size: Size, count: usize) -> Vec<Cell> {
    let rows = Arc::new(Mutex::new(FrameCache::new(decoder, RowFrame::decode_next)));
    let cell = |number: usize| {
        let rows = rows.clone();
        let mut cell = Cell::drawn(size, move |rect| {
            let frame = lock(&rows).frame(number)?.clone();
            Ok(frame.cropped(rect))
        });
        cell.name = number.to_string();
        cell.is_deferred = true;
        cell
    };
    (0..count).map(cell).collect()
}
