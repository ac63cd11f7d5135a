//! GIF.
//!
//! Before any frame is written, a few are sampled to choose the palette and the way of compressing (`sampler`), and an
//! animation with transparency is looked through to plan what each frame erases (`disposal`). After that, a frame
//! repaints only what changed, and its bytes depend only on it, the frame before, and those plans. A lossy frame
//! also depends on what the screen shows by then, so it is compressed in its turn (`lossy`).

mod bands;
mod clock;
mod colors;
mod compress;
mod disposal;
mod file;
mod flat;
mod gaps;
mod image;
mod indices;
mod interlacing;
mod local_palette;
mod lossy;
mod lzw;
mod method;
mod pack;
mod precedents;
mod quality;
mod reduced;
mod runs;
mod sampler;
mod still_colors;
mod strategy;
mod table;

use std::sync::{Arc, Mutex};

use self::{file::GifFile, image::ImageEncoder, lossy::ViewerScreen, strategy::GifSource};
use super::{
    Commit, Encoder, Finished, Frame, FrameChoice, FrameSupply, Needs, Setup, Writer,
    fit::{self, Loss, Shrinkable},
};
use crate::{
    base::{Result, lock, unlock, words},
    output::{Output, Sink, Target},
};

/// Begins a GIF, after looking at the frames that its settings call for.
pub(super) fn open(output: &Output, setup: &Setup, supply: &dyn FrameSupply) -> Result<Box<dyn Writer>> {
    let source = GifSource::new(setup, supply)?;
    match setup.settings.max_size {
        Some(limit) => fit::within(limit, &source, output, setup, supply),
        None => source.open(source.start(), &output.target),
    }
}

struct Gif {
    images: Arc<ImageEncoder>,
    screen: Mutex<Option<ViewerScreen>>,
    file: Mutex<GifFile>,
}

impl Gif {
    fn new(target: &Target, images: Arc<ImageEncoder>) -> Result<Self> {
        let file = GifFile::new(Sink::open(target, false)?, &images.setup, &images.colors.global())?;
        Ok(Self { screen: Mutex::new(images.screen()), images, file: Mutex::new(file) })
    }
}

impl Encoder for Gif {
    fn needs(&self) -> Needs {
        Needs::Previous
    }

    fn bytes_per_pixel(&self) -> usize {
        /// An index, a change and a true colour.
        const OF_A_DRAFT: usize = 6;
        if self.images.loss == Loss::NONE { 1 } else { OF_A_DRAFT }
    }

    fn frames(&self) -> FrameChoice {
        self.images.shown.choice()
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let image = self.images.image(frame);
        let delay = self.images.clock.delay(frame.slot);
        Ok(Box::new(move || {
            let image = self.images.finish(image, &mut lock(&self.screen));
            lock(&self.file).push(image, delay)
        }))
    }
}

impl Writer for Gif {
    fn finish(self: Box<Self>) -> Result<Finished> {
        let mut finished = unlock(self.file).finish()?;
        let ImageEncoder { loss, shown, setup, .. } = &*self.images;
        if *loss != Loss::NONE {
            finished.exact = false;
            finished.losses.push(format!("quality {}", loss.quality()));
        }
        if shown.too_brief > 0 {
            finished.losses.push(format!("{} dropped for GIF's 50 fps", words::count(shown.too_brief, "frame")));
        }
        finished.losses.extend(shown.loss(setup));
        // What the user asked to lose needs no advice.
        if let Some(last) = finished.losses.last_mut().filter(|_| *loss == Loss::NONE && shown.thinned == 0) {
            last.push_str(" (.apng and .webp keep everything)");
        }
        Ok(finished)
    }
}
