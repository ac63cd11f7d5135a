//! Frames with their times and changed areas in; bytes out. Nothing here knows about scenes.
//!
//! What a frame encodes to depends only on it, its neighbours and the [`Setup`], so output cannot depend on threads.

mod animated;
mod baked;
mod delta;
mod gif;
mod lz;
mod patch;
mod png;
mod raw;
mod timeline;
mod video;
mod webp;

use std::sync::Arc;

use fearless_simd::Level;

pub(crate) use delta::Change;
pub(crate) use timeline::{Slot, Timeline};

pub(crate) use self::gif::{GifClock, Sampler};
pub(crate) use self::png::{apng, png_bytes};
use crate::{
    base::{Palette, Raster, Result, Size},
    output::{Format, Output, Staged},
};

/// How outputs are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// How many times an animated file plays in all; `None` is endless.
    pub plays: Option<std::num::NonZeroU16>,
    /// Stores identical neighbouring frames separately, where they would be merged into one longer frame.
    pub keep_duplicates: bool,
    /// Dithers a GIF that has too many colours to be exact.
    pub dither: bool,
}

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
    pub settings: Settings,
    /// What to call the animation, where a format names it.
    pub name: String,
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
    /// How the next differs, for an encoder that needs both neighbours. After the last comes the first.
    pub next: Option<&'a Change>,
}

/// Which other frames an encoder must see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Needs {
    Nothing,
    Previous,
    BothNeighbours,
}

/// The part of a frame's work that is done in frame order, one at a time.
pub(crate) type Commit<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;

/// Takes the frames of a render.
pub(crate) trait Encoder: Sync {
    fn needs(&self) -> Needs;

    /// About the most that a waiting [`Commit`] holds for each pixel of the output, which bounds how many may wait.
    fn bytes_per_pixel(&self) -> usize;

    /// Runs on many threads at once, in any order. It must not use rayon, whose threads may be waiting for it.
    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>>;
}

/// An encoder that writes an output.
pub(crate) trait Writer: Encoder {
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

/// Begins an output.
pub(crate) fn open(output: &Output, setup: &Setup, samples: &Sampler) -> Result<Box<dyn Writer>> {
    Ok(match output.format {
        Format::Gif => Box::new(gif::Gif::new(&output.target, setup, samples)?),
        Format::Png => Box::new(png::PngFrames::new(&output.target, setup, png::Effort::Quick)?),
        Format::Apng if setup.timeline.extent.range.len() == 1 => {
            Box::new(png::PngFrames::new(&output.target, setup, png::Effort::Thorough)?)
        }
        Format::Apng => apng(&output.target, setup, Vec::new())?,
        Format::Mp4 | Format::Webm => Box::new(video::Video::new(output, setup)?),
        Format::Sheet => Box::new(baked::Baked::new(output, setup)?),
        Format::Webp => webp::webp(&output.target, setup)?,
        Format::Rgba => Box::new(raw::Raw::new(&output.target, setup)?),
    })
}
