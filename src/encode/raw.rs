//! Raw RGBA frames, one after another.

use std::sync::Mutex;

use super::{Commit, Encoder, Finished, Frame, Needs, Setup, Writer};
use crate::{
    base::{Result, lock, unlock},
    output::{Sink, Target},
};

pub(super) struct Raw {
    setup: Setup,
    sink: Mutex<Sink>,
}

impl Raw {
    pub fn new(target: &Target, setup: &Setup) -> Result<Self> {
        Ok(Self { setup: setup.clone(), sink: Mutex::new(Sink::open(target, false)?) })
    }
}

impl Encoder for Raw {
    fn needs(&self) -> Needs {
        Needs::Nothing
    }

    fn bytes_per_pixel(&self) -> usize {
        4
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let pixels = frame.picture.to_pixmap(self.setup.canvas.rect(), self.setup.zoom);
        let mut frames = frame.slot.frames.clone();
        Ok(Box::new(move || frames.try_for_each(|_| lock(&self.sink).put(pixels.bytes()))))
    }
}

impl Writer for Raw {
    fn finish(self: Box<Self>) -> Result<Finished> {
        let sink = unlock(self.sink);
        let frames = self.setup.timeline.extent.range.len();
        let bytes = sink.length();
        Ok(Finished { files: vec![sink.finish()?], frames, bytes, exact: true, losses: Vec::new() })
    }
}
