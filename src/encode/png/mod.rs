//! PNG.

mod frames;
mod still;

pub(super) use frames::Frames;
