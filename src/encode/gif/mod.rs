//! GIF.
//!
//! A frame repaints only what changed. To make a pixel transparent again, the frame before must ask to be cleared; it
//! is then written whole, and so is the frame after it. That keeps each frame a function of its two neighbours.

mod automaton;
mod clock;
mod colors;
mod file;
mod gaps;
mod indices;
mod lzw;
mod nearest;
mod pack;
mod quantize;
mod sampler;
mod table;

use std::sync::Mutex;

pub(crate) use clock::GifClock;
pub(crate) use sampler::Sampler;

use self::{
    colors::Colors,
    file::{GifFile, Image},
    indices::{Habit, Indices, Layout, Repaint},
    lzw::Lzw,
};
use super::{Commit, Encoder, Finished, Frame, Needs, Setup, Writer};
use crate::{
    base::{Rect, Result, lock, unlock},
    output::{Sink, Target},
};

pub(super) struct Gif {
    setup: Setup,
    clock: GifClock,
    colors: Colors,
    habit: Habit,
    file: Mutex<GifFile>,
    /// Buffers that are costly to make anew for each frame.
    spare: Mutex<Vec<(Indices, Lzw)>>,
}

impl Gif {
    pub fn new(target: &Target, setup: &Setup, samples: &Sampler) -> Result<Self> {
        let colors = samples.colors(setup);
        let file = GifFile::new(Sink::open(target, false)?, setup, &colors.global())?;
        Ok(Self {
            setup: setup.clone(),
            clock: GifClock::new(&setup.timeline),
            colors,
            habit: samples.best_habit(),
            file: Mutex::new(file),
            spare: Mutex::default(),
        })
    }

    fn image(&self, frame: &Frame) -> Image {
        let clears = frame.next.is_some_and(|next| next.erases);
        let repeats = frame.previous.is_some_and(|(_, change)| change.rect.is_empty());
        let content = || frame.picture.content(self.setup.canvas.rect());
        let repaint = match frame.previous.filter(|(_, change)| !(change.erases || (clears && repeats))) {
            None => Repaint::whole(frame.picture, content()),
            Some((before, change)) => {
                let rect = if clears { content() } else { change.rect };
                Repaint { picture: frame.picture, rect, before: Some((before, &change.damage)) }
            }
        };
        if repaint.rect.is_empty() {
            return Image { repeats, ..Image::nothing() };
        }
        let (mut indices, mut lzw) = lock(&self.spare).pop().unwrap_or_default();
        let erases = clears || (frame.previous.is_none() && repaint.rect != self.setup.canvas.rect());
        let coloring = self.colors.index(&repaint, &mut indices, self.setup.has_alpha, erases);
        let size = repaint.rect.size();
        // The first frame is unlike the samples: it has all of the scenery.
        let interlaced = self.habit == Habit::Interlaced && frame.previous.is_some() && size.height >= 16;
        let habit = if self.habit == Habit::Interlaced && !interlaced { Habit::Watchful } else { self.habit };
        indices.settle(habit);
        let is_cutout = self.setup.has_alpha && repaint.before.is_none();
        let layout = Layout { zoom: self.setup.zoom, habit, is_cutout };
        let data = lzw.compress(indices.laid_out(size.width as usize, layout), self.colors.entries(&coloring), layout);
        lock(&self.spare).push((indices, lzw));
        Image { rect: repaint.rect.times(self.setup.zoom), data, coloring, interlaced, clears, repeats }
    }
}

impl Encoder for Gif {
    fn needs(&self) -> Needs {
        if self.setup.has_alpha { Needs::BothNeighbours } else { Needs::Previous }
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
            finished.losses.push(format!("{} dropped for GIF's 50 fps", crate::base::words::count(dropped, "frame")));
        }
        if let Some(last) = finished.losses.last_mut() {
            last.push_str(" (.apng and .webp keep everything)");
        }
        Ok(finished)
    }
}

/// A rectangle's sides as GIF stores them. The limit on a picture's size keeps them in range.
fn sides(rect: Rect) -> [u16; 4] {
    [rect.left as u32, rect.top as u32, rect.size().width, rect.size().height].map(|side| side as u16)
}
