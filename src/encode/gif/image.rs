//! Turns one frame into one compressed GIF image.

use std::sync::{Arc, Mutex};

use bytemuck::Pod;

use super::{
    clock::GifClock,
    colors::{ColorMode, ImagePalette},
    disposal::{DisposalChoice, DisposalPlan, Erasure},
    gaps::{GapPolicy, skip_gaps},
    indices::{Indices, Repaint, Screen},
    lossy::{LossyParser, TrueColor, true_colors},
    lzw::{ClearStrategy, Lzw, LzwOptions},
    quality::Loss,
};
use crate::{
    base::{Raster, Rect, any_soft, lock, push_zoomed},
    encode::{Frame, Setup},
};

/// An image with fewer rows has too few in its first pass for interlacing to help.
const LEAST_INTERLACED_ROWS: u32 = 16;
/// The first row of each of GIF's four passes, and the step between its rows.
const INTERLACED_PASSES: [(usize, usize); 4] = [(0, 8), (4, 8), (2, 4), (1, 2)];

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

/// The choices that change only the size of an image. Which are best depends on the scene, so they are tried on
/// samples.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Compression {
    pub clearing: ClearStrategy,
    pub gaps: GapPolicy,
    /// Stores every eighth row first. A table then learns from the whole picture, which suits scattered sprites.
    pub interlaces: bool,
}

/// All that is settled before the first image.
#[derive(Clone)]
pub(super) struct ImageEncoder {
    pub setup: Setup,
    pub clock: GifClock,
    pub colors: Arc<ColorMode>,
    /// `None` if no frame has a transparent pixel.
    pub disposal: Option<Arc<DisposalPlan>>,
    pub compression: Compression,
    pub loss: Loss,
    /// The backdrop, if a lossy GIF leaves it as it is.
    pub spared: Option<Arc<Raster>>,
    /// Buffers that are costly to make anew for each frame: as many sets as threads have needed at once.
    pub spare: Arc<Mutex<Vec<ImageBuffers>>>,
}

#[derive(Default)]
pub(super) struct ImageBuffers {
    indices: Indices,
    stored_indices: Vec<u8>,
    true_colors: Vec<TrueColor>,
    stored_true_colors: Vec<TrueColor>,
    lzw: Lzw,
    lossy: Option<LossyParser>,
}

impl ImageEncoder {
    pub fn image(&self, frame: &Frame) -> GifImage {
        self.image_with(frame, self.compression)
    }

    pub fn image_with(&self, frame: &Frame, compression: Compression) -> GifImage {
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
            self.transparent(Rect::new(0, 0, 1, 1), &mut buffers)
        } else {
            // Without a transparent index, some viewers would erase to black, or begin on it.
            let leaves_transparent = erasure == Erasure::Own || (change.is_none() && rect != self.setup.canvas.rect());
            // The first frame is unlike those on which the choices were tried: it has all of the scenery.
            let compression = if change.is_some() { compression } else { Compression::default() };
            self.compress(&repaint, leaves_transparent, compression, &mut buffers)
        };
        if let Erasure::Separate(erased) = erasure {
            let eraser = self.transparent(erased.times(self.setup.zoom), &mut buffers);
            image.eraser = Some(Box::new(GifImage { clears: true, ..eraser }));
        }
        lock(&self.spare).push(buffers);
        GifImage { clears: erasure == Erasure::Own, repeats, ..image }
    }

    /// An image that paints nothing in a rectangle of the output.
    fn transparent(&self, rect: Rect, buffers: &mut ImageBuffers) -> GifImage {
        buffers.stored_indices.clear();
        buffers.stored_indices.resize(rect.size().area(), 0);
        let options = LzwOptions { clearing: ClearStrategy::default(), looks_ahead: false, level: self.setup.level };
        GifImage { rect, data: buffers.lzw.compress(&buffers.stored_indices, &[0], options), ..GifImage::default() }
    }

    fn compress(
        &self,
        repaint: &Repaint,
        needs_transparent: bool,
        compression: Compression,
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
        if !indices.changes.is_empty() {
            skip_gaps(&mut indices.all, &indices.changes, compression.gaps, level);
        }

        let size = repaint.rect.size();
        let is_interlaced = compression.interlaces && size.height >= LEAST_INTERLACED_ROWS;
        let order = RowOrder { width: size.width as usize, zoom, is_interlaced };
        let pixels = order.apply(&indices.all, &mut buffers.stored_indices);
        let entries = self.colors.entries(&palette);
        // Zoomed art and cut-outs have long runs.
        let looks_ahead = zoom > 1 || (has_alpha && repaint.screen.is_none());
        let options = LzwOptions { clearing: compression.clearing, looks_ahead, level };
        let data = if is_lossy {
            let true_colors = order.apply(&buffers.true_colors, &mut buffers.stored_true_colors);
            let parser = buffers.lossy.get_or_insert_default();
            let mut search = parser.search(true_colors, self.colors.colors(&palette), self.loss.tolerance());
            buffers.lzw.compress_with(&mut search, pixels, entries, options)
        } else {
            buffers.lzw.compress(pixels, entries, options)
        };
        let had_soft_alpha = has_alpha && repaint.stretches(Raster::rgba).any(|stretch| any_soft(stretch.new));
        GifImage { rect: repaint.rect.times(zoom), data, palette, is_interlaced, had_soft_alpha, ..GifImage::default() }
    }
}

/// How the rows of a rectangle are stored.
#[derive(Clone, Copy)]
struct RowOrder {
    /// Before the zoom.
    width: usize,
    zoom: u32,
    is_interlaced: bool,
}

impl RowOrder {
    /// The pixels zoomed and in stored order: in `buffer`, unless they are so already.
    fn apply<'a, P: Pod>(self, pixels: &'a [P], buffer: &'a mut Vec<P>) -> &'a [P] {
        if self.zoom == 1 && !self.is_interlaced {
            return pixels;
        }
        buffer.clear();
        if !self.is_interlaced {
            for row in pixels.chunks(self.width) {
                push_zoomed(buffer, row, self.zoom);
            }
            return buffer;
        }
        let zoom = self.zoom as usize;
        for (first, step) in INTERLACED_PASSES {
            for y in (first..pixels.len() / self.width * zoom).step_by(step) {
                crate::base::push_widened(buffer, &pixels[y / zoom * self.width..][..self.width], self.zoom);
            }
        }
        buffer
    }
}
