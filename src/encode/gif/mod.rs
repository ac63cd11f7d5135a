//! GIF.
//!
//! Before any frame is written, a few are sampled to choose the palette and the way of compressing (`sampler`), and an
//! animation with transparency is looked through to plan what each frame erases (`disposal`). After that, a frame
//! repaints only what changed, and its bytes depend only on it, the frame before, and those plans.

mod bands;
mod clock;
mod colors;
mod compress;
mod disposal;
mod file;
mod fit;
mod flat;
mod gaps;
mod histogram;
mod image;
mod indices;
mod local_palette;
mod lossy;
mod lzw;
mod method;
mod nearest;
mod pack;
mod quality;
mod quantize;
mod reduced;
mod runs;
mod sampler;
mod strategy;
mod table;

use std::sync::{Arc, Mutex};

use self::{file::GifFile, image::ImageEncoder, quality::Loss, strategy::GifSource};
use super::{Commit, Encoder, Finished, Frame, FrameChoice, FrameSupply, Needs, Setup, Writer};
use crate::{
    base::{Result, lock, unlock, words},
    output::{Sink, Target},
};

/// Begins a GIF, after looking at the frames that its settings call for.
pub(super) fn open(target: &Target, setup: &Setup, supply: &dyn FrameSupply) -> Result<Box<dyn Writer>> {
    let sink = Sink::open(target, false)?;
    let source = GifSource::new(setup, supply)?;
    let loss = setup.settings.quality.map_or(Loss::NONE, Loss::of_quality);
    Ok(match setup.settings.max_size {
        Some(limit) => Box::new(fit::within(limit, loss, sink, &source)?),
        None => Box::new(Gif::new(sink, source.at_loss(loss)?)?),
    })
}

struct Gif {
    images: Arc<ImageEncoder>,
    file: Mutex<GifFile>,
}

impl Gif {
    fn new(sink: Sink, images: Arc<ImageEncoder>) -> Result<Self> {
        let file = GifFile::new(sink, &images.setup, &images.colors.global())?;
        Ok(Self { images, file: Mutex::new(file) })
    }
}

impl Encoder for Gif {
    fn needs(&self) -> Needs {
        Needs::Previous
    }

    fn bytes_per_pixel(&self) -> usize {
        1
    }

    fn frames(&self) -> FrameChoice {
        self.images.clock.frames()
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let image = self.images.image(frame);
        let delay = self.images.clock.delay(frame.slot);
        Ok(Box::new(move || lock(&self.file).push(image, delay)))
    }
}

impl Writer for Gif {
    fn finish(self: Box<Self>) -> Result<Finished> {
        let mut finished = unlock(self.file).finish()?;
        let ImageEncoder { loss, clock, setup, .. } = &*self.images;
        if *loss != Loss::NONE {
            finished.exact = false;
            finished.losses.push(format!("quality {}", loss.quality()));
        }
        if clock.too_brief > 0 {
            finished.losses.push(format!("{} dropped for GIF's 50 fps", words::count(clock.too_brief, "frame")));
        }
        if clock.thinned > 0 {
            let dropped = words::count(clock.thinned, "frame");
            let rate = clock.shown.len() as f64 / setup.timeline.duration().seconds();
            let advice = if setup.zoom > 1 { "a lower zoom" } else { "a smaller size" };
            finished.losses.push(format!("{dropped} dropped to fit, leaving {rate:.1} fps ({advice} keeps more)"));
        }
        // What the user asked to lose needs no advice.
        if let Some(last) = finished.losses.last_mut().filter(|_| *loss == Loss::NONE && clock.thinned == 0) {
            last.push_str(" (.apng and .webp keep everything)");
        }
        Ok(finished)
    }
}
