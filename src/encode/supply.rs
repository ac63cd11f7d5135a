//! Frames on request, for a format that must look at some before it writes any.

use std::sync::{Arc, Mutex};

use super::{Commit, Encoder, Frame, Needs};
use crate::{
    base::{Raster, Result, lock},
    draw::ArtColors,
};

/// The frames that an encoder is given.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum FrameChoice {
    All,
    /// These, in order, and the first frame among them. The time of a frame that is left out goes to the one before.
    Only(Arc<[usize]>),
    /// These, in order, each by itself.
    Samples(Arc<[SampledFrame]>),
}

/// A frame to look at, and the one that shows before it, if any. That is not before the frame of the last sample.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SampledFrame {
    pub previous: Option<usize>,
    pub frame: usize,
}

impl FrameChoice {
    pub fn includes(&self, frame: usize) -> bool {
        match self {
            Self::All => true,
            Self::Only(frames) => frames.binary_search(&frame).is_ok(),
            Self::Samples(samples) => samples.iter().any(|sample| sample.frame == frame),
        }
    }
}

/// An animation that can be drawn any number of times.
pub(crate) trait FrameSupply {
    /// Gives an encoder the frames that it asks for.
    fn feed(&self, encoder: &dyn Encoder) -> Result<()>;

    /// The background, and the scenery behind everything that never moves.
    fn backdrop(&self) -> Raster;

    /// The colours of all the art that shows, however briefly.
    fn art_colors(&self) -> ArtColors;
}

impl dyn FrameSupply + '_ {
    /// What `look` makes of each sample, in order. It runs on many threads.
    pub fn sample<T: Send>(&self, samples: Vec<SampledFrame>, look: &(dyn Fn(&Frame) -> T + Sync)) -> Result<Vec<T>> {
        let mut found = Vec::new();
        self.sample_in_order(samples, look, &mut |each| found.push(each))?;
        Ok(found)
    }

    /// The same, but each result is given to `take` in its turn.
    pub fn sample_in_order<T: Send>(
        &self,
        samples: Vec<SampledFrame>,
        look: &(dyn Fn(&Frame) -> T + Sync),
        take: &mut (dyn FnMut(T) + Send),
    ) -> Result<()> {
        self.feed(&Sampler { samples: samples.into(), look, take: Mutex::new(take) })
    }
}

struct Sampler<'a, T> {
    samples: Arc<[SampledFrame]>,
    look: &'a (dyn Fn(&Frame) -> T + Sync),
    take: Mutex<&'a mut (dyn FnMut(T) + Send)>,
}

impl<T: Send> Encoder for Sampler<'_, T> {
    fn needs(&self) -> Needs {
        Needs::Previous
    }

    fn bytes_per_pixel(&self) -> usize {
        0
    }

    fn frames(&self) -> FrameChoice {
        FrameChoice::Samples(self.samples.clone())
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let found = (self.look)(frame);
        Ok(Box::new(move || {
            lock(&self.take)(found);
            Ok(())
        }))
    }
}
