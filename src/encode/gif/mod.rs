//! GIF.
//!
//! A frame repaints only what changed. To make a pixel transparent again, the frame before must ask to be cleared; it
//! is then written whole, and so is the frame after it. That keeps each frame a function of its two neighbours.

mod clock;
mod colors;
mod file;
mod indices;
mod lzw;
mod nearest;
mod quantize;
mod sampler;

use std::sync::Mutex;

pub(crate) use clock::GifClock;
pub(crate) use sampler::Sampler;

use self::{
    colors::Colors,
    file::{GifFile, Image},
    indices::{Indices, Repaint},
    lzw::Lzw,
};
use super::{Commit, Encoder, Finished, Frame, Needs, Setup, Writer, lock, unlock};
use crate::{
    base::{Raster, Rect, Result},
    output::{Sink, Target},
};

pub(super) struct Gif {
    setup: Setup,
    clock: GifClock,
    colors: Colors,
    file: Mutex<GifFile>,
    /// Buffers that are costly to make anew for each frame.
    spare: Mutex<Vec<(Indices, Lzw)>>,
}

impl Gif {
    pub fn new(target: &Target, setup: &Setup, samples: Option<&Sampler>) -> Result<Self> {
        let colors = Colors::new(setup, samples);
        let file = GifFile::new(Sink::open(target, false)?, setup, colors.global())?;
        Ok(Self {
            setup: setup.clone(),
            clock: GifClock::new(&setup.timeline),
            colors,
            file: Mutex::new(file),
            spare: Mutex::default(),
        })
    }

    fn image(&self, frame: &Frame) -> Image {
        let whole = self.setup.canvas.rect();
        let clears = frame.next.is_some_and(|next| next.erases);
        let repaint = match frame.previous {
            // Some viewers show a background colour wherever the first frame does not reach.
            None => Repaint::whole(frame.picture, whole),
            Some((_, change)) if change.erases || (clears && change.rect.is_empty()) => {
                Repaint::whole(frame.picture, frame.picture.content(whole))
            }
            Some((before, change)) => {
                let rect = if clears { frame.picture.content(whole) } else { change.rect };
                Repaint { picture: frame.picture, rect, before: Some((before, &change.damage)) }
            }
        };
        let repeats = frame.previous.is_some_and(|(_, change)| change.rect.is_empty());
        if repaint.rect.is_empty() {
            return Image { repeats, ..Image::nothing() };
        }
        let (mut indices, mut lzw) = lock(&self.spare).pop().unwrap_or_default();
        let coloring = match frame.picture {
            Raster::Indexed(..) => indices.take_indexed(&repaint),
            Raster::Rgba(_) => self.colors.index(&repaint, &mut indices, self.setup.see_through),
        };
        let (preferred, alternative) = indices.zoomed(repaint.rect.size().width as usize, self.setup.zoom);
        let data = lzw.compress(preferred, alternative);
        lock(&self.spare).push((indices, lzw));
        Image { rect: repaint.rect.times(self.setup.zoom), data, coloring, clears, repeats }
    }
}

impl Encoder for Gif {
    fn needs(&self) -> Needs {
        if self.setup.see_through { Needs::BothNeighbours } else { Needs::Previous }
    }

    fn bytes_per_pixel(&self) -> usize {
        1
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let image = self.image(frame);
        let delay = self.clock.centiseconds(frame.slot.end) - self.clock.centiseconds(frame.slot.start);
        Ok(Box::new(move || lock(&self.file).push(image, delay)))
    }
}

impl Writer for Gif {
    fn finish(self: Box<Self>) -> Result<Finished> {
        let mut finished = unlock(self.file).finish()?;
        let dropped = self.clock.dropped(&self.setup.timeline);
        if dropped > 0 {
            finished.costs.push(format!("{} dropped for GIF's 50 fps", crate::base::words::count(dropped, "frame")));
        }
        if let Some(last) = finished.costs.last_mut() {
            last.push_str(" (.apng and .webp keep everything)");
        }
        Ok(finished)
    }
}

/// A rectangle's sides as GIF stores them. The limit on a picture's size keeps them in range.
fn sides(rect: Rect) -> [u16; 4] {
    [rect.left as u32, rect.top as u32, rect.size().width, rect.size().height].map(|side| side as u16)
}
