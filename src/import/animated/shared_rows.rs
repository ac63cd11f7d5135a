//! Keeps the frames of a long animation, such as a screen recording, in little memory.

use std::sync::Arc;

use super::decoder::FrameDecoder;
use crate::base::{Pixmap, Rect, Result, Rgba};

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

    /// Moves the decoder on from the `previous` frame, and gives the one that it reaches.
    pub fn decode_next(decoder: &mut FrameDecoder, previous: Option<&Self>) -> Result<Self> {
        let changed = decoder.step()?;
        let Some(canvas) = decoder.canvas() else { return Ok(Self(Arc::default())) };
        let whole = canvas.size().rect();
        let mut rows: Vec<Arc<[Rgba]>> = Vec::new();
        let mut buffer = Vec::new();
        for y in whole.rows() {
            let before = previous.and_then(|frame| frame.0.get(y));
            if let Some(before) = before.filter(|_| !changed.rows().contains(&y)) {
                rows.push(before.clone());
                continue;
            }
            let colors = canvas.colors(y, whole.columns(), &mut buffer);
            let same = before.into_iter().chain(rows.last()).find(|row| row[..] == *colors);
            rows.push(same.cloned().unwrap_or_else(|| colors.into()));
        }
        Ok(Self(rows.into()))
    }
}
