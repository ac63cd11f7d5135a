//! Frames with their times and changed areas in; bytes out. Nothing here knows about scenes.
//!
//! What a frame encodes to depends only on it, the frame before and what was settled beforehand, so output cannot
//! depend on threads. Each format says which frames it wants, and how often; the pipeline knows nothing of formats.

mod animated;
mod baked;
mod delta;
mod fit;
mod gif;
mod lz;
mod patch;
mod png;
mod quantize;
mod raw;
mod settings;
mod shown;
mod supply;
mod timeline;
#[cfg(feature = "video")]
mod video;
mod webp;

use std::sync::Arc;

pub(crate) use delta::Change;
use fearless_simd::Level;
pub use settings::{Quality, Settings};
pub(crate) use supply::{FrameChoice, FrameSupply, SampledFrame};
pub(crate) use timeline::{Slot, Timeline};

#[cfg(feature = "golden")]
pub(crate) use self::png::{DigestedFile, FrameHasher, apng_with_digest};
#[cfg(feature = "reports")]
pub(crate) use self::png::{apng, png_bytes};
use crate::{
    base::{Palette, Raster, Result, Rgba, Size},
    output::{Format, Output, Staged},
};

/// What is known before the first frame.
#[derive(Clone)]
pub(crate) struct Setup {
    /// The size of each [`Raster`]. Encoders enlarge it by `zoom` as they go.
    pub canvas: Size,
    pub zoom: u32,
    pub timeline: Timeline,
    /// The colours of every frame, if frames come as indices.
    pub palette: Option<Arc<Palette>>,
    /// Whether any frame may have a pixel that is not opaque.
    pub has_alpha: bool,
    pub background: Rgba,
    pub settings: Settings,
    /// What to call the animation, where a format names it.
    pub name: String,
    /// How many of the first frames are quick to reach. Samples that only save bytes are taken from those.
    pub quick_frames: usize,
    /// The instruction set to encode with.
    pub level: Level,
}

impl Setup {
    /// The size of the output.
    pub fn size(&self) -> Size {
        self.canvas.times(self.zoom)
    }
}

/// One picture to encode.
pub(crate) struct Frame<'a> {
    pub picture: &'a Raster,
    pub slot: &'a Slot,
    /// The picture before it and how this one differs, unless this is the first or the encoder needs none.
    /// Neighbours may be identical: equal draw lists are merged into one slot, but unequal ones may look alike.
    pub previous: Option<(&'a Raster, &'a Change)>,
}

/// Which other frames an encoder must see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Needs {
    Nothing,
    Previous,
}

/// The part of a frame's work that is done in frame order, one at a time.
pub(crate) type Commit<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;

/// Takes the frames of a render.
pub(crate) trait Encoder: Sync {
    fn needs(&self) -> Needs;

    /// About the most that a waiting [`Commit`] holds for each pixel of the output, which bounds how many may wait.
    fn bytes_per_pixel(&self) -> usize;

    /// The frames that it wants.
    fn frames(&self) -> FrameChoice {
        FrameChoice::All
    }

    /// Runs on many threads at once, in any order. It must not use rayon, whose threads may be waiting for it.
    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>>;
}

/// An encoder that writes an output.
pub(crate) trait Writer: Encoder {
    /// How many times it must be given its frames.
    fn passes(&self) -> usize {
        1
    }

    fn finish(self: Box<Self>) -> Result<Finished>;
}

/// An output that is complete, and not yet in place.
pub(crate) struct Finished {
    pub files: Vec<Staged>,
    /// How many pictures were stored.
    pub frames: usize,
    pub bytes: u64,
    /// Whether every colour is as it was drawn.
    pub exact: bool,
    /// What the format cost, and what would keep it.
    pub losses: Vec<String>,
}

// A format that must fit a size tries whole files as it is opened, and then needs no more frames.
impl Encoder for Finished {
    fn needs(&self) -> Needs {
        Needs::Nothing
    }

    fn bytes_per_pixel(&self) -> usize {
        0
    }

    fn encode<'a>(&'a self, _: &Frame) -> Result<Commit<'a>> {
        Ok(Box::new(|| Ok(())))
    }
}

impl Writer for Finished {
    fn passes(&self) -> usize {
        0
    }

    fn finish(self: Box<Self>) -> Result<Finished> {
        Ok(*self)
    }
}

/// Begins an output. Its format may first look at frames from `supply`.
pub(crate) fn open(output: &Output, setup: &Setup, supply: &dyn FrameSupply) -> Result<Box<dyn Writer>> {
    Ok(match output.format {
        Format::Gif => gif::open(output, setup, supply)?,
        Format::Png => Box::new(png::PngFrames::new(&output.target, setup, png::Effort::Quick)?),
        Format::Apng => animated::open::<png::ApngContainer>(output, setup, supply, png::still_or_animated)?,
        #[cfg(feature = "video")]
        Format::Mp4 | Format::Webm => video::open(output, setup, supply)?,
        #[cfg(not(feature = "video"))]
        Format::Mp4 | Format::Webm => return Err(crate::base::Error::without_feature("video")),
        Format::Sheet => Box::new(baked::Baked::new(output, setup)?),
        Format::Webp => animated::open::<webp::WebpContainer>(output, setup, supply, webp::webp)?,
        Format::Rgba => Box::new(raw::Raw::new(&output.target, setup)?),
    })
}
