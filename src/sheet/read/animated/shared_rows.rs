//! Keeps the frames of a long animation, such as a screen recording, in little memory.

use std::sync::Arc;

use super::decoder::FrameDecoder;
use crate::base::{Error, Pixmap, Rect, Result, Rgba};

/// A frame as its rows, each of which it may share with the frame before or with the row above.
#[derive(Clone)]
pub(super) struct RowFrame(Arc<[Arc<[Rgba]>]>);

impl RowFrame {
    /// A copy of a rectangle, which is transparent where it leaves the frame.
    pub fn cropped(&self, rect: Rect) -> Pixmap {
        let width = self.0.first().map_or(0, |row| row.len());
        let inside = rect.intersection(Rect::new(0, 0, width as u32, self.0.len() as u32));
        let target = inside.shifted(-rect.left, -rect.top);
        let mut pixels = Pixmap::blank(rect.size());
        for (from, to) in inside.rows().zip(target.rows()) {
            pixels.row_mut(to)[target.columns()].copy_from_slice(&self.0[from][inside.columns()]);
        }
        pixels
    }
}

/// Lets frames be asked for in any order, and any number of times.
pub(super) struct SharedRows {
    decoder: FrameDecoder,
    /// The first frames.
    frames: Vec<RowFrame>,
    /// What stopped the decoder. It stands for every later frame.
    error: Option<Error>,
}

impl SharedRows {
    pub fn new(decoder: FrameDecoder) -> Self {
        Self { decoder, frames: Vec::new(), error: None }
    }

    pub fn frame(&mut self, number: usize) -> Result<RowFrame> {
        while self.frames.len() <= number {
            if let Some(error) = &self.error {
                return Err(error.clone());
            }
            match self.decode_next() {
                Ok(frame) => self.frames.push(frame),
                Err(error) => self.error = Some(error),
            }
        }
        Ok(self.frames[number].clone())
    }

    fn decode_next(&mut self) -> Result<RowFrame> {
        let changed = self.decoder.step()?;
        let Some(canvas) = self.decoder.canvas() else { return Ok(RowFrame(Arc::default())) };
        let whole = canvas.size().rect();
        let mut rows: Vec<Arc<[Rgba]>> = Vec::new();
        let mut buffer = Vec::new();
        for y in whole.rows() {
            let before = self.frames.last().and_then(|frame| frame.0.get(y));
            if let Some(before) = before.filter(|_| !changed.rows().contains(&y)) {
                rows.push(before.clone());
                continue;
            }
            let colors = canvas.colors(y, whole.columns(), &mut buffer);
            let same = before.into_iter().chain(rows.last()).find(|row| row[..] == *colors);
            rows.push(same.cloned().unwrap_or_else(|| colors.into()));
        }
        Ok(RowFrame(rows.into()))
    }
}
