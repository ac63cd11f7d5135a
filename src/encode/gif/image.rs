//! Turns one frame into one compressed GIF image.

use std::sync::{Arc, Mutex};

use super::{
    clock::GifClock,
    colors::{ColorMode, ImagePalette},
    compress::{Compressor, CompressorBuffers, IndexedImage},
    disposal::{DisposalChoice, DisposalPlan, Erasure},
    indices::{Indices, Repaint, Screen},
    lossy::{LossyTarget, TrueColor, true_colors},
    method::{Budget, Method, Precedent, estimates, search},
};
use crate::{
    base::{Raster, Rect, any_soft, lock},
    encode::{Frame, Setup, fit::Loss, shown::ShownFrames},
};

/// A frame may parse one more run for each so many pixels of the output, in search of a better method.
const PIXELS_PER_SPARE_RUN: usize = 200;
/// A whole animation may parse this many more besides, which takes less time than starting the program.
const SPARE_RUNS: usize = 100_000;
/// Searching the samples may add this share to the work of compressing.
const SHARE_OF_SEARCHING: f64 = 0.05;

/// One frame, compressed.
#[derive(Default)]
pub(super) struct GifImage {
    /// After the zoom.
    pub rect: Rect,
    /// The minimum code size, then the LZW codes.
    pub data: Vec<u8>,
    pub palette: ImagePalette,
    pub is_interlaced: bool,
    /// Its rectangle is made transparent after it has shown.
    pub clears: bool,
    /// A transparent image that follows it within its time, to clear another rectangle.
    pub eraser: Option<Box<GifImage>>,
    /// It looks the same as the frame before.
    pub repeats: bool,
    pub had_soft_alpha: bool,
    /// The best methods that were found for it.
    precedent: Option<Precedent>,
}

impl GifImage {
    /// About how much of the file it takes.
    pub fn bytes(&self) -> usize {
        /// Its control block, its descriptor and the end of its data.
        const HEADERS: usize = 19;
        /// Data is stored in blocks of this many bytes, each after a byte for its length.
        const BLOCK: usize = 255;
        let palette = self.palette.local.as_ref().map_or(0, |colors| 3 * colors.len().next_power_of_two());
        let eraser = self.eraser.as_ref().map_or(0, |eraser| eraser.bytes());
        HEADERS + palette + self.data.len() + self.data.len().div_ceil(BLOCK) + eraser
    }
}

/// All that is settled before the first image.
#[derive(Clone)]
pub(super) struct ImageEncoder {
    pub setup: Setup,
    pub clock: GifClock,
    pub shown: ShownFrames,
    pub colors: Arc<ColorMode>,
    /// `None` if no frame has a transparent pixel.
    pub disposal: Option<Arc<DisposalPlan>>,
    /// What suited the sampled frames.
    pub precedents: Vec<Precedent>,
    pub loss: Loss,
    /// The backdrop, if a lossy GIF leaves it as it is.
    pub spared: Option<Arc<Raster>>,
    /// Buffers that are costly to make anew for each frame: as many sets as threads have needed at once.
    pub spare: Arc<Mutex<Vec<ImageBuffers>>>,
}

#[derive(Default)]
pub(super) struct ImageBuffers {
    indices: Indices,
    true_colors: Vec<TrueColor>,
    compressor: CompressorBuffers,
}

impl ImageEncoder {
    pub fn image(&self, frame: &Frame) -> GifImage {
        self.image_within(frame, Budget { runs: self.spare_runs(), attempts: 0.0 })
    }

    /// Searches a frame more thoroughly, on behalf of so many `frames`. `None` if it paints nothing.
    pub fn precedent(&self, frame: &Frame, frames: usize) -> Option<Precedent> {
        let budget =
            Budget { runs: SPARE_RUNS + self.spare_runs() * frames / 2, attempts: SHARE_OF_SEARCHING * frames as f64 };
        self.image_within(frame, budget).precedent
    }

    fn spare_runs(&self) -> usize {
        self.setup.size().area() / PIXELS_PER_SPARE_RUN + SPARE_RUNS / self.shown.count()
    }

    fn image_within(&self, frame: &Frame, budget: Budget) -> GifImage {
        let change = frame.previous.map(|(_, change)| change);
        let repeats = change.is_some_and(|change| change.rect.is_empty());
        let DisposalChoice { cleared_before, rect, erasure } = match &self.disposal {
            Some(plan) => plan.of(frame.slot.frames.start).unwrap_or_default(),
            None => {
                let rect = change.map_or(self.setup.canvas.rect(), |change| change.rect);
                DisposalChoice { rect, ..DisposalChoice::default() }
            }
        };
        let mut damage = change.map(|change| change.damage.clone());
        let mut repaint = Repaint::whole(frame.picture, rect);
        if let (Some((picture, _)), Some(damage)) = (frame.previous, &mut damage)
            && !cleared_before.contains(rect)
        {
            damage.add(cleared_before);
            repaint.screen = Some(Screen { picture, cleared: cleared_before, damage });
        }

        let mut buffers = lock(&self.spare).pop().unwrap_or_default();
        let mut image = if rect.is_empty() {
            self.transparent(Rect::new(0, 0, 1, 1), 1, &mut buffers)
        } else {
            // Without a transparent index, some viewers would erase to black, or begin on it.
            let leaves_transparent = erasure == Erasure::Own || (change.is_none() && rect != self.setup.canvas.rect());
            // The first frame is unlike the samples: it has all of the scenery.
            let precedents = if change.is_some() { &self.precedents[..] } else { &[] };
            self.compress(&repaint, leaves_transparent, precedents, budget, &mut buffers)
        };
        if let Erasure::Separate(erased) = erasure {
            let eraser = self.transparent(erased, self.setup.zoom, &mut buffers);
            image.eraser = Some(Box::new(GifImage { clears: true, ..eraser }));
        }
        lock(&self.spare).push(buffers);
        GifImage { clears: erasure == Erasure::Own, repeats, ..image }
    }

    /// An image that paints nothing in a rectangle, which it enlarges by `zoom`.
    fn transparent(&self, rect: Rect, zoom: u32, buffers: &mut ImageBuffers) -> GifImage {
        buffers.indices.blank(rect.size());
        let image = IndexedImage { indices: &buffers.indices, entries: &[0], size: rect.size(), zoom };
        let mut compressor = Compressor::new(image, &mut buffers.compressor, self.setup.level);
        compressor.attempt(Method::PLAIN);
        GifImage { rect: rect.times(zoom), data: compressor.finish().0, ..GifImage::default() }
    }

    fn compress(
        &self,
        repaint: &Repaint,
        needs_transparent: bool,
        precedents: &[Precedent],
        budget: Budget,
        buffers: &mut ImageBuffers,
    ) -> GifImage {
        let Setup { zoom, level, has_alpha, .. } = self.setup;
        let is_lossy = self.loss != Loss::NONE;
        let indices = &mut buffers.indices;
        let palette = self.colors.index(repaint, indices, needs_transparent || is_lossy);
        if is_lossy {
            // What is on screen is only near the true colour, and would flicker if it were painted again.
            indices.drop_unchanged(repaint, self.spared.as_deref());
            if let (ColorMode::Reduced(reduced), None) = (&*self.colors, &palette.local) {
                reduced.forgive_small_changes(repaint, indices);
            }
            true_colors(repaint, indices, self.spared.as_deref(), &mut buffers.true_colors);
        }

        let image = IndexedImage { indices, entries: self.colors.entries(&palette), size: repaint.rect.size(), zoom };
        let mut compressor = Compressor::new(image, &mut buffers.compressor, level);
        let mut precedent = None;
        let (data, is_interlaced) = if is_lossy {
            let method = estimates(&compressor, precedents)[0].method;
            let palette = self.colors.colors(&palette);
            let target = LossyTarget { true_colors: &buffers.true_colors, palette, tolerance: self.loss.tolerance() };
            compressor.lossy(method, target)
        } else {
            search(&mut compressor, precedents, budget);
            precedent = Some(compressor.precedent());
            compressor.finish()
        };
        let had_soft_alpha = has_alpha && repaint.stretches(Raster::rgba).any(|stretch| any_soft(stretch.new));
        let rect = repaint.rect.times(zoom);
        GifImage { rect, data, palette, is_interlaced, had_soft_alpha, precedent, ..GifImage::default() }
    }
}
