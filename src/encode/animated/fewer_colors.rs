//! An APNG or a WebP that gives up colours and frames to fit a size. Each frame is indexed, and then stored as usual.

use std::sync::Arc;

use super::CompressPatch;
use crate::{
    base::{Raster, Result, Rgba, words},
    encode::{
        Change, Commit, Encoder, Finished, Frame, FrameChoice, FrameSupply, Needs, Setup, Writer,
        fit::{Compromise, Loss, Shrinkable},
        patch::FramePatch,
        quantize::{AlphaPalette, scattered_pixels},
        shown::{ShownFrames, SizeEstimate},
    },
    output::Target,
};

/// One palette must serve every frame, so it is chosen from this many.
const SAMPLED_FRAMES: usize = 16;
const PIXELS_PER_FRAME: usize = 1 << 14;
/// At the greatest loss, a palette is this many times smaller, plus one.
const PALETTE_SHRINKAGE: f64 = 12.0;
/// About the bytes of the chunks around a frame, and of those around the file.
const FRAME_OVERHEAD: usize = 50;
const FILE_OVERHEAD: usize = 100;

/// Begins a file that keeps all that it is given.
pub(in crate::encode) type OpenLossless = fn(&Target, &Setup) -> Result<Box<dyn Writer>>;

/// What is needed to write a format with any number of colours and frames.
pub(in crate::encode) struct PatchSource<'a> {
    setup: &'a Setup,
    supply: &'a dyn FrameSupply,
    open: OpenLossless,
    compress: CompressPatch,
    shown: ShownFrames,
    /// From all over the animation.
    pixels: Vec<Rgba>,
    flat: Vec<Rgba>,
}

/// What one file keeps.
struct Reduction {
    /// As the format sees it.
    setup: Setup,
    shown: ShownFrames,
    /// `None` keeps every colour.
    palette: Option<AlphaPalette>,
}

struct ReducingWriter {
    reduction: Reduction,
    inner: Box<dyn Writer>,
}

impl<'a> PatchSource<'a> {
    pub fn new(
        setup: &'a Setup,
        supply: &'a dyn FrameSupply,
        open: OpenLossless,
        compress: CompressPatch,
    ) -> Result<Self> {
        let shown = ShownFrames::new(setup, |_| true);
        let pixels_of = |frame: &Frame| scattered_pixels(frame.picture, PIXELS_PER_FRAME);
        let art = supply.art_colors();
        let mut pixels = supply.sample(shown.spread_samples(SAMPLED_FRAMES), &pixels_of)?.concat();
        pixels.extend(art.sampled);
        let flat = Some(setup.background).filter(|color| color.a == 255).into_iter().chain(art.flat).collect();
        Ok(Self { setup, supply, open, compress, shown, pixels, flat })
    }

    fn reduction(&self, Compromise { loss, frames }: Compromise) -> Reduction {
        let colors = (255.0 / (1.0 + loss.0 * PALETTE_SHRINKAGE)) as usize;
        let mut setup = self.setup.clone();
        let palette = (loss != Loss::NONE).then(|| AlphaPalette::new(&self.pixels, &self.flat, colors, setup.level));
        setup.palette = palette.as_ref().map(|palette| Arc::clone(&palette.entries)).or(setup.palette);
        Reduction { setup, shown: self.shown.thinned_to(frames), palette }
    }
}

impl Shrinkable for PatchSource<'_> {
    fn start(&self) -> Compromise {
        Compromise { loss: Loss::NONE, frames: self.shown.count() }
    }

    fn is_painting(&self) -> bool {
        self.setup.palette.is_none()
    }

    fn estimate(&self, compromise: Compromise) -> Result<SizeEstimate> {
        let reduction = self.reduction(compromise);
        let Setup { zoom, has_alpha, level, .. } = *self.setup;
        let compress = self.compress;
        let patch_bytes = |patch: FramePatch| FRAME_OVERHEAD + compress(&patch, zoom, has_alpha, level).len();
        let frame_bytes = |frame: &Frame| FramePatch::of(frame, 1, has_alpha).map_or(0, patch_bytes);
        reduction.shown.estimate(self.supply, FILE_OVERHEAD, &|frame| reduction.with_frame(frame, frame_bytes))
    }

    fn open(&self, compromise: Compromise, target: &Target) -> Result<Box<dyn Writer>> {
        let reduction = self.reduction(compromise);
        let inner = (self.open)(target, &reduction.setup)?;
        Ok(Box::new(ReducingWriter { reduction, inner }))
    }
}

impl Reduction {
    /// Calls `take` with a frame as it is to be stored.
    fn with_frame<T>(&self, frame: &Frame, take: impl FnOnce(&Frame) -> T) -> T {
        let Some(palette) = &self.palette else { return take(frame) };
        let picture: Raster = palette.index(frame.picture);
        let previous = frame.previous.map(|(before, change)| {
            let before = palette.index(before);
            let change = Change::between(&before, &picture, change.damage.clone(), self.setup.has_alpha);
            (before, change)
        });
        let previous = previous.as_ref().map(|(before, change)| (before, change));
        take(&Frame { picture: &picture, slot: frame.slot, previous })
    }
}

impl Encoder for ReducingWriter {
    fn needs(&self) -> Needs {
        self.inner.needs()
    }

    fn bytes_per_pixel(&self) -> usize {
        self.inner.bytes_per_pixel()
    }

    fn frames(&self) -> FrameChoice {
        self.reduction.shown.choice()
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        self.reduction.with_frame(frame, |frame| self.inner.encode(frame))
    }
}

impl Writer for ReducingWriter {
    fn finish(self: Box<Self>) -> Result<Finished> {
        let Reduction { setup, shown, palette } = self.reduction;
        let mut finished = self.inner.finish()?;
        if let Some(palette) = palette {
            // The transparent entry is no colour.
            let colors = words::count(palette.entries.colors().len() - 1, "colour");
            finished.exact = false;
            finished.losses.push(format!("reduced to {colors} to fit"));
        }
        finished.losses.extend(shown.loss(&setup));
        Ok(finished)
    }
}
