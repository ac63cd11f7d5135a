//! A sheet made from pictures that are already in memory.

use super::{Art, Cell, Sheet};
use crate::base::{Error, Pixmap, Result, Time, limits};

impl Sheet {
    /// A cell for each picture, and one sequence that shows each for its time.
    pub fn from_frames(frames: impl IntoIterator<Item = (Pixmap, Time)>) -> Result<Self> {
        let mut cells = Vec::new();
        for (number, (picture, hold)) in frames.into_iter().enumerate() {
            let size = limits::picture(picture.size().width.into(), picture.size().height.into())?;
            limits::CELLS.check(number as u64 + 1)?;
            if size.area() == 0 || hold == Time::ZERO {
                return Err(Error::new(format!("frame {number} needs at least one pixel, and some time to show")));
            }
            let mut cell = Cell::new(number, size, move || Ok(Art::whole(picture)));
            cell.duration = Some(hold);
            cells.push(cell);
        }
        if cells.is_empty() {
            return Err(Error::new("a sheet needs at least one frame"));
        }
        let mut sheet = Self { format: "frames in memory", ..Self::new(cells) };
        sheet.ensure_a_sequence();
        Ok(sheet)
    }
}
