//! Equal frames in rows, as web engines cut them. Unlike our own grids, these may have sizes that are not whole.

use crate::{
    base::{Result, Size},
    import::{region::AtlasRegion, text::Place},
};

/// The frames that fit wholly on an image, numbered row by row.
pub struct FrameGrid {
    /// Each side is at least 1, with or without `spacing`.
    size: [f64; 2],
    /// Before the first column and the first row.
    margin: f64,
    spacing: f64,
}

impl FrameGrid {
    pub fn new(size: [f64; 2], margin: f64, spacing: f64, place: &Place) -> Result<Self> {
        if size.iter().any(|&side| side < 1.0 || side + spacing < 1.0) {
            return Err(place.problem("a frame must be at least one pixel wide and high").into());
        }
        Ok(Self { size, margin, spacing })
    }

    /// How many columns and rows fit on an image, with `far_margin` left at its right and bottom.
    pub fn fitting(&self, image: Size, far_margin: f64) -> [u64; 2] {
        [0, 1].map(|axis| {
            let room = image.sides()[axis] - self.margin - far_margin;
            ((room + self.spacing) / (self.size[axis] + self.spacing)) as u64
        })
    }

    /// The frame with this number, in rows of so many `columns`.
    pub fn region(&self, number: u64, columns: u64) -> AtlasRegion {
        let place = [number % columns, number / columns];
        let corner = [0, 1].map(|axis| self.margin + place[axis] as f64 * (self.size[axis] + self.spacing));
        AtlasRegion { corner, size: self.size, ..AtlasRegion::default() }
    }
}
