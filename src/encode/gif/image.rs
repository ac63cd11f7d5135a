//! Turns one frame into one compressed GIF image.

use std::sync::{Arc, Mutex};

use fearless_simd::dispatch;

use super::{
    clock::GifClock,
    colors::{ColorMode, ImagePalette},
    compress::{Compressor, CompressorBuffers, IndexedImage},
    disposal::{DisposalChoice, DisposalPlan, Erasure},
    indices::{Indices, Repaint, Screen},
    lossy::{TrueColor, ViewerScreen, WantedImage, true_colors},
    method::{Budget, Method, Precedent, search},
    still_colors::{add_still_colors, still_colors},
};
use crate::{
    base::{Raster, Rect, any_soft, lock},
    encode::{Frame, Setup, fit::Loss, shown::ShownFrames},
};

/// A frame may parse one more run for each so many pixels of the output, in search of a better method.
const PIXELS_PER_SPARE_RUN: usize = 600;
/// A whole animation may parse this many more besides, which takes less time than starting the program.
const SPARE_RUNS: usize = 150_000;
/// And this many for each frame that has no precedent to go by.
const RUNS_FOR_ONE_SEARCH: usize = 100_000;
/// Searching the samples may add this share to the work of compressing.
const SHARE_OF_SEARCHING: f64 = 0.05;

/// One frame, as it is stored.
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
    /// Its pixels, until it has been compressed.
    draft: Option<Draft>,
    /// What it or its eraser clears, before the zoom.
    cleared: Rect,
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
    /// The backdrop, if the GIF is lossy.
    pub backdrop: Option<Arc<Raster>>,
    /// Buffers that are costly to make anew for each frame: as many sets as threads have needed at once.
    pub spare: Arc<SpareBuffers>,
}

#[derive(Default)]
pub(super) struct SpareBuffers {
    drafts: Mutex<Vec<Draft>>,
    compressors: Mutex<Vec<CompressorBuffers>>,
}

/// An image before it is compressed.
#[derive(Default)]
struct Draft {
    /// Before the zoom.
    rect: Rect,
    is_first: bool,
    indices: Indices,
    true_colors: Vec<TrueColor>,
}

impl ImageEncoder {
    /// It must still be [finished](Self::finish).
    pub fn image(&self, frame: &Frame) -> GifImage {
        self.image_within(frame, self.budget())
    }

    /// A blank screen, if the GIF is lossy.
    pub fn screen(&self) -> Option<ViewerScreen> {
        (self.loss != Loss::NONE).then(|| ViewerScreen::new(self.setup.canvas, self.loss.tolerance(), self.setup.level))
    }

    /// Completes the next image that a `screen` is to show.
    pub fn finish(&self, mut image: GifImage, screen: &mut Option<ViewerScreen>) -> GifImage {
        self.show(&mut image, screen);
        if let Some(draft) = image.draft.take() {
            self.compress(draft, self.budget(), &mut image);
        }
        image
    }

    /// Settles what an image paints, without compressing it.
    pub fn show(&self, image: &mut GifImage, screen: &mut Option<ViewerScreen>) {
        let Some(screen) = screen else { return };
        if let Some(draft) = &mut image.draft {
            let wanted = WantedImage {
                rect: draft.rect,
                true_colors: &draft.true_colors,
                palette: self.colors.colors(&image.palette),
                has_own_palette: image.palette.local.is_some(),
            };
            screen.paint(&wanted, &mut draft.indices);
        }
        screen.clear(image.cleared);
    }

    fn budget(&self) -> Budget {
        Budget { runs: self.spare_runs(), attempts: 0.0 }
    }

    /// Searches a frame more thoroughly, on behalf of so many `frames`. `None` if it paints nothing.
    pub fn precedent(&self, frame: &Frame, frames: usize) -> Option<Precedent> {
        let budget = Budget {
            runs: RUNS_FOR_ONE_SEARCH + self.spare_runs() * frames / 2,
            attempts: SHARE_OF_SEARCHING * frames as f64,
        };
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
        let still = still_colors(frame.picture, cleared_before);
        let needs_only_time = rect.is_empty() && still.is_empty();
        let rect = if rect.is_empty() { Rect::new(0, 0, 1, 1) } else { rect };
        let mut repaint = Repaint { still: &still, ..Repaint::whole(frame.picture, rect) };
        if let (Some((picture, _)), Some(damage)) = (frame.previous, &mut damage)
            && !cleared_before.contains(rect)
        {
            damage.add(cleared_before);
            repaint.screen = Some(Screen { picture, cleared: cleared_before, damage });
        }

        let mut image = if needs_only_time {
            self.transparent(rect, 1)
        } else {
            // Without a transparent index, some viewers would erase to black, or begin on it.
            let leaves_transparent = erasure == Erasure::Own || (change.is_none() && !repaint.is_whole());
            self.painting(&repaint, change.is_none(), leaves_transparent, budget)
        };
        match erasure {
            Erasure::None => {}
            Erasure::Own => image.cleared = rect,
            Erasure::Separate(erased) => {
                image.eraser = Some(Box::new(GifImage { clears: true, ..self.transparent(erased, self.setup.zoom) }));
                image.cleared = erased;
            }
        }
        GifImage { clears: erasure == Erasure::Own, repeats, ..image }
    }

    /// An image that paints nothing in a rectangle, which it enlarges by `zoom`.
    fn transparent(&self, rect: Rect, zoom: u32) -> GifImage {
        let mut indices = Indices::default();
        indices.blank(rect.size());
        let image = IndexedImage { indices: &indices, entries: &[0], size: rect.size(), zoom };
        let mut buffers = lock(&self.spare.compressors).pop().unwrap_or_default();
        let mut compressor = Compressor::new(image, &mut buffers, self.setup.level);
        compressor.attempt(Method::PLAIN);
        let (data, _) = compressor.finish();
        lock(&self.spare.compressors).push(buffers);
        GifImage { rect: rect.times(zoom), data, ..GifImage::default() }
    }

    /// A lossy one is left as a draft.
    fn painting(&self, repaint: &Repaint, is_first: bool, needs_transparent: bool, budget: Budget) -> GifImage {
        let Setup { zoom, level, has_alpha, .. } = self.setup;
        let mut draft = Draft { rect: repaint.rect, is_first, ..lock(&self.spare.drafts).pop().unwrap_or_default() };
        let mut palette = self.colors.index(repaint, &mut draft.indices, needs_transparent, self.loss != Loss::NONE);
        if let Some(local) = palette.local.as_mut().filter(|_| !palette.no_transparent) {
            add_still_colors(local, repaint.still, level);
        }
        let had_soft_alpha = has_alpha && repaint.stretches(Raster::rgba).any(|stretch| any_soft(stretch.new));
        let mut image = GifImage { rect: repaint.rect.times(zoom), palette, had_soft_alpha, ..GifImage::default() };
        if let Some(backdrop) = &self.backdrop {
            dispatch!(level, _ => true_colors(repaint, &draft.indices, backdrop, &mut draft.true_colors));
            image.draft = Some(draft);
        } else {
            self.compress(draft, budget, &mut image);
        }
        image
    }

    fn compress(&self, draft: Draft, budget: Budget, image: &mut GifImage) {
        let entries = self.colors.entries(&image.palette);
        let pixels = IndexedImage { indices: &draft.indices, entries, size: draft.rect.size(), zoom: self.setup.zoom };
        let mut buffers = lock(&self.spare.compressors).pop().unwrap_or_default();
        let mut compressor = Compressor::new(pixels, &mut buffers, self.setup.level);
        // The first frame is unlike the samples: it has all of the scenery. However large, it may be tried twice.
        if draft.is_first {
            search(&mut compressor, &[], Budget { runs: budget.runs + RUNS_FOR_ONE_SEARCH, attempts: 1.0 });
        } else {
            search(&mut compressor, &self.precedents, budget);
        }
        image.precedent = Some(compressor.precedent());
        (image.data, image.is_interlaced) = compressor.finish();
        lock(&self.spare.compressors).push(buffers);
        lock(&self.spare.drafts).push(draft);
    }
}
