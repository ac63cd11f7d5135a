//! Renders sprite-sheet animations.

mod base;
mod keys;
mod sheet;

pub use base::{Area, Diagnostic, Error, Files, Pixmap, Rate, Rect, Result, Rgba, Size, Time, Vec2};
pub use sheet::{Art, Cell, ColorKey, Direction, Layer, Sequence, Sheet, SheetOptions, Step};
