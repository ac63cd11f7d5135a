//! Settles how a GIF is encoded at any quality, and estimates its size.

use std::{
    cell::{Cell, RefCell},
    sync::Arc,
};

use super::{
    Gif,
    clock::GifClock,
    colors::ColorMode,
    disposal::DisposalPlan,
    image::{GifImage, ImageEncoder},
    precedents::precedents,
    quality::MOST_COLORS,
    sampler::{Activity, Samples},
};
use crate::{
    base::Result,
    encode::{
        Frame, FrameSupply, Setup, Writer,
        fit::{Compromise, LEAST_SAVING, Loss, Shrinkable},
        shown::{ShownFrames, SizeEstimate},
    },
    output::Target,
};

/// The header, the loop count and our signature.
const FILE_OVERHEAD: usize = 60;

/// What is needed to make an encoder for any quality and any number of frames.
pub(super) struct GifSource<'a> {
    supply: &'a dyn FrameSupply,
    samples: Samples,
    /// What the settings ask to be lost, if that gains anything.
    least_loss: Loss,
    /// The encoder that loses nothing beyond what the format must.
    lossless: Arc<ImageEncoder>,
    /// Its size, from when that is first needed.
    lossless_size: Cell<Option<SizeEstimate>>,
    /// What the sizes of sampled runs are multiplied by, so that they agree with that. Runs are a narrower sample.
    scale_of_runs: Cell<Option<f64>>,
    /// The encoder that was made last. It is often the one that is wanted next.
    latest: RefCell<Arc<ImageEncoder>>,
    /// How many pixels the file's bytes are for.
    pixels: f64,
}

impl<'a> GifSource<'a> {
    pub fn new(setup: &Setup, supply: &'a dyn FrameSupply) -> Result<Self> {
        let clock = GifClock::new(&setup.timeline);
        let shown = clock.shown(setup);
        let (samples, activity) = Samples::take(setup, &shown, supply)?;
        let mut lossless = ImageEncoder {
            setup: setup.clone(),
            colors: Arc::new(samples.color_mode(MOST_COLORS, setup)),
            disposal: plan_disposal(setup, &shown, supply)?,
            clock,
            shown,
            precedents: Vec::new(),
            loss: Loss::NONE,
            backdrop: None,
            spare: Arc::default(),
        };
        let pixels = weighted_pixels(setup, lossless.shown.count(), &activity);
        lossless.precedents = precedents(&lossless, activity, supply)?;
        let lossless = Arc::new(lossless);
        let least_loss = setup.settings.quality.map_or(Loss::NONE, Loss::of_quality);
        let latest = RefCell::new(lossless.clone());
        let mut source = Self {
            supply,
            samples,
            least_loss,
            lossless,
            lossless_size: Cell::new(None),
            scale_of_runs: Cell::new(None),
            latest,
            pixels,
        };
        // On pixel art, a lower quality may gain nothing.
        let may_not_gain = least_loss != Loss::NONE && !source.is_painting();
        if may_not_gain && source.estimate(source.start())?.whole > LEAST_SAVING * source.lossless_size()?.whole {
            source.least_loss = Loss::NONE;
        }
        Ok(source)
    }

    fn encoder(&self, Compromise { loss, frames }: Compromise) -> Result<Arc<ImageEncoder>> {
        let is_wanted = |encoder: &Arc<ImageEncoder>| encoder.loss == loss && encoder.shown.count() == frames;
        if let Some(known) = [self.lossless.clone(), self.latest.borrow().clone()].into_iter().find(is_wanted) {
            return Ok(known);
        }
        let mut encoder = ImageEncoder::clone(&self.lossless);
        if frames < encoder.shown.count() {
            encoder.shown = encoder.shown.thinned_to(frames);
            encoder.disposal = plan_disposal(&encoder.setup, &encoder.shown, self.supply)?;
        }
        if loss != Loss::NONE {
            encoder.loss = loss;
            encoder.colors = self.colors(loss)?;
            encoder.backdrop = Some(Arc::new(self.supply.backdrop()));
        }
        let encoder = Arc::new(encoder);
        self.latest.replace(encoder.clone());
        Ok(encoder)
    }

    fn colors(&self, loss: Loss) -> Result<Arc<ColorMode>> {
        let ColorMode::Reduced(full) = &*self.lossless.colors else { return Ok(self.lossless.colors.clone()) };
        let bits_per_pixel = 8.0 * self.lossless_size()?.whole / self.pixels;
        let size = loss.colors(bits_per_pixel / f64::from(full.usual_error + 1));
        let is_wanted = |colors: &Arc<ColorMode>| matches!(&**colors, ColorMode::Reduced(known) if known.size == size);
        let known = [self.lossless.colors.clone(), self.latest.borrow().colors.clone()].into_iter().find(is_wanted);
        Ok(known.unwrap_or_else(|| Arc::new(self.samples.color_mode(size, &self.lossless.setup))))
    }

    fn lossless_size(&self) -> Result<SizeEstimate> {
        let size = self.lossless_size.get().map_or_else(|| self.sampled_size(&self.lossless), Ok)?;
        self.lossless_size.set(Some(size));
        Ok(size)
    }

    fn scale_of_runs(&self) -> Result<f64> {
        if let Some(known) = self.scale_of_runs.get() {
            return Ok(known);
        }
        let later_bytes = |size: SizeEstimate| (size.whole - size.first_frame).max(1.0);
        let scale = later_bytes(self.lossless_size()?) / later_bytes(self.size_by_runs(&self.lossless)?);
        self.scale_of_runs.set(Some(scale));
        Ok(scale)
    }

    fn sampled_size(&self, encoder: &ImageEncoder) -> Result<SizeEstimate> {
        encoder.shown.estimate(self.supply, overhead(encoder), &|frame| stored_bytes(encoder, &encoder.image(frame)))
    }

    /// A lossy frame depends on those before it, so it cannot be sampled by itself.
    fn size_by_runs(&self, encoder: &ImageEncoder) -> Result<SizeEstimate> {
        let samples = encoder.shown.sample_runs();
        let mut screen = encoder.screen();
        let mut sizes = Vec::new();
        let begin = |frame: &Frame| (frame.previous.is_none(), encoder.image(frame));
        self.supply.sample_in_order(samples, &begin, &mut |(begins_run, mut image)| {
            if begins_run && !sizes.is_empty() {
                encoder.show(&mut image, &mut screen);
            } else {
                sizes.push(stored_bytes(encoder, &encoder.finish(image, &mut screen)));
            }
        })?;
        Ok(encoder.shown.estimate_from(overhead(encoder), &sizes))
    }
}

impl Shrinkable for GifSource<'_> {
    fn start(&self) -> Compromise {
        Compromise { loss: self.least_loss, frames: self.lossless.shown.count() }
    }

    fn is_painting(&self) -> bool {
        matches!(self.samples, Samples::Reduced(_))
    }

    fn estimate(&self, compromise: Compromise) -> Result<SizeEstimate> {
        let encoder = self.encoder(compromise)?;
        if Arc::ptr_eq(&encoder, &self.lossless) {
            return self.lossless_size();
        }
        if encoder.loss == Loss::NONE {
            return self.sampled_size(&encoder);
        }
        let SizeEstimate { first_frame, whole } = self.size_by_runs(&encoder)?;
        Ok(SizeEstimate { first_frame, whole: first_frame + (whole - first_frame) * self.scale_of_runs()? })
    }

    fn open(&self, compromise: Compromise, target: &Target) -> Result<Box<dyn Writer>> {
        Ok(Box::new(Gif::new(target, self.encoder(compromise)?)?))
    }
}

/// The bytes of a file that are in no image.
fn overhead(encoder: &ImageEncoder) -> usize {
    FILE_OVERHEAD + 3 * encoder.colors.global().len().next_power_of_two()
}

fn stored_bytes(encoder: &ImageEncoder, image: &GifImage) -> usize {
    if image.repeats && !encoder.setup.settings.keep_duplicates { 0 } else { image.bytes() }
}

/// Between the pixels that are painted, which take the bytes, and all that are shown, which have the error.
fn weighted_pixels(setup: &Setup, frames: usize, samples: &[Activity]) -> f64 {
    let later = &samples[1..];
    let changed = later.iter().map(|sample| sample.changed).sum::<usize>() / later.len().max(1);
    let area = setup.canvas.area();
    let painted = area + changed * (frames - 1);
    (painted as f64 * (area * frames) as f64).sqrt()
}

fn plan_disposal(setup: &Setup, shown: &ShownFrames, supply: &dyn FrameSupply) -> Result<Option<Arc<DisposalPlan>>> {
    setup.has_alpha.then(|| DisposalPlan::new(setup, shown, supply).map(Arc::new)).transpose()
}
