//! The two forms in which golden tests take a [`FrameDecoder`].

use std::path::Path;

use super::FrameDecoder;
use crate::base::{Files, Pixmap, Raster, Rect, Result, Time};

/// The frames of a file as copies in colour, each with how long it shows.
pub(crate) struct Frames {
    decoder: FrameDecoder,
    holds: std::vec::IntoIter<Time>,
}

impl Frames {
    pub fn open(path: &Path, files: &Files) -> Result<Self> {
        let decoder = FrameDecoder::open(path, files)?;
        Ok(Self { holds: decoder.holds().to_vec().into_iter(), decoder })
    }

    /// How long each frame that is still to come shows.
    pub fn holds(&self) -> impl Iterator<Item = Time> {
        self.holds.clone()
    }
}

impl Iterator for Frames {
    type Item = Result<(Pixmap, Time)>;

    fn next(&mut self) -> Option<Self::Item> {
        let hold = self.holds.next()?;
        Some(self.decoder.next_pixmap().map(|pixels| (pixels, hold)))
    }
}

/// The frames of a file on the disk.
pub(crate) struct PngStream(FrameDecoder);

impl PngStream {
    pub fn open(path: &Path) -> Result<Self> {
        FrameDecoder::open(path, &Files::new()).map(Self)
    }

    pub fn canvas(&self) -> Option<&Raster> {
        self.0.canvas()
    }

    pub fn step(&mut self) -> Result<Rect> {
        self.0.step()
    }
}
