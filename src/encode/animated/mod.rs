//! What APNG and WebP share: each frame is a patch on the one before, held for as long as repeats follow.

mod clock;

use std::sync::Mutex;

pub(super) use clock::{Clock, Delay};

use super::{Commit, Encoder, Finished, Frame, Needs, Setup, Writer, patch::Patch};
use crate::{
    base::{Pixmap, Raster, Rect, Result, Size, Time, lock, unlock, words},
    output::Sink,
};

/// Browsers show a frame that is no longer than this for 100 ms.
const TOO_BRIEF_MILLIS: u64 = 10;

/// A file of patches.
pub(super) trait Container: Send {
    const CLOCK: Clock;
    /// Whether a patch must begin at an even row and column.
    const EVEN_CORNERS: bool;

    fn compress(patch: &Patch, zoom: u32, has_alpha: bool) -> Vec<u8>;

    /// Whether it stores delays at all.
    fn is_timed(&self) -> bool {
        true
    }

    fn put(&mut self, image: &Image, delay: Delay) -> Result<()>;

    /// Ends the file, which was given so many images.
    fn finish(self, images: usize) -> Result<Sink>;
}

/// A patch, compressed.
#[derive(Clone)]
pub(super) struct Image {
    /// After the zoom.
    pub rect: Rect,
    /// It is drawn over the frame before, where it would replace its rectangle.
    pub blends: bool,
    pub data: Vec<u8>,
}

pub(super) struct Animated<C> {
    setup: Setup,
    track: Mutex<Track<C>>,
}

/// The part that takes frames in order.
struct Track<C> {
    container: C,
    clock: Clock,
    /// One transparent pixel, which only passes time.
    nothing: Image,
    /// The last image and how long it shows, which grows for as long as repeats follow.
    held: Option<(Image, Time)>,
    images: usize,
    too_brief: usize,
}

impl<C: Container> Animated<C> {
    pub fn new(container: C, setup: &Setup) -> Self {
        let dot = Size::new(1, 1);
        let clear = match &setup.palette {
            Some(palette) => Raster::Indexed(Pixmap::blank(dot), palette.clone()),
            None => Raster::Rgba(Pixmap::blank(dot)),
        };
        let nothing = Image { rect: dot.rect(), blends: true, data: C::compress(&Patch::whole(&clear), 1, true) };
        let track = Track { container, clock: C::CLOCK, nothing, held: None, images: 0, too_brief: 0 };
        Self { setup: setup.clone(), track: Mutex::new(track) }
    }
}

impl<C: Container> Encoder for Animated<C> {
    fn needs(&self) -> Needs {
        Needs::Previous
    }

    fn bytes_per_pixel(&self) -> usize {
        if self.setup.palette.is_some() { 1 } else { 2 }
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let Setup { zoom, has_alpha, settings, .. } = self.setup;
        let grid = if C::EVEN_CORNERS && zoom % 2 == 1 { 2 } else { 1 };
        let image = Patch::of(frame, grid, has_alpha).map(|patch| Image {
            rect: patch.rect.times(zoom),
            blends: patch.blends(),
            data: C::compress(&patch, zoom, has_alpha),
        });
        let hold = frame.slot.end - frame.slot.start;
        Ok(Box::new(move || lock(&self.track).push(image, hold, !settings.keep_duplicates)))
    }
}

impl<C: Container> Writer for Animated<C> {
    fn finish(self: Box<Self>) -> Result<Finished> {
        let mut track = unlock(self.track);
        track.write_held()?;
        let mut losses = Vec::new();
        if track.too_brief > 0 && track.images > 1 {
            let frames = words::count(track.too_brief, "frame");
            losses.push(format!(
                "browsers slow {frames} of {TOO_BRIEF_MILLIS} ms or less to 100 ms (.mp4 and .webm keep the pace)"
            ));
        }
        let sink = track.container.finish(track.images)?;
        Ok(Finished { frames: track.images, bytes: sink.length(), files: vec![sink.finish()?], exact: true, losses })
    }
}

impl<C: Container> Track<C> {
    /// Takes the next frame, which has no image if it repeats the last.
    fn push(&mut self, image: Option<Image>, hold: Time, merges: bool) -> Result<()> {
        match &mut self.held {
            Some((_, held_for)) if merges && image.is_none() => *held_for = *held_for + hold,
            _ => {
                self.write_held()?;
                self.held = Some((image.unwrap_or_else(|| self.nothing.clone()), hold));
            }
        }
        Ok(())
    }

    fn write_held(&mut self) -> Result<()> {
        let Some((image, hold)) = self.held.take() else { return Ok(()) };
        let hold = if self.container.is_timed() { hold } else { Time::ZERO };
        for (index, delay) in self.clock.delays(hold).enumerate() {
            self.container.put(if index == 0 { &image } else { &self.nothing }, delay)?;
            self.images += 1;
            self.too_brief += usize::from(delay.ticks * 1000 <= TOO_BRIEF_MILLIS * delay.per_second);
        }
        Ok(())
    }
}
