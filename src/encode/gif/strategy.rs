//! Settles how a GIF is encoded, by trying the choices on sampled frames.

use std::{cell::Cell, collections::BTreeMap, sync::Arc};

use super::{
    clock::GifClock,
    disposal::DisposalPlan,
    image::ImageEncoder,
    method::Precedent,
    quality::Loss,
    sampler::{Activity, Samples},
};
use crate::{
    base::Result,
    encode::{Frame, FrameSupply, Setup},
};

/// A frame on which methods of compression are tried stands for at most about this many,
const FRAMES_PER_PRECEDENT: usize = 64;
/// and for none that changes more than this many times as many pixels as another of them.
const WIDEST_SPREAD: usize = 2;
/// A shorter animation has none, since its frames can afford to search for themselves.
const FEWEST_FRAMES_FOR_PRECEDENTS: usize = 12;
/// A size is estimated from one frame in this many, within these bounds.
const FRAMES_PER_SAMPLE: usize = 16;
const FEWEST_SAMPLES: usize = 4;
const MOST_SAMPLES: usize = 24;
/// The header, the loop count and our signature.
const FILE_OVERHEAD: usize = 60;

/// What is needed to make an encoder for any quality and any number of frames.
pub(super) struct GifSource<'a> {
    pub supply: &'a dyn FrameSupply,
    pub samples: Samples,
    /// The encoder that loses nothing beyond what the format must.
    pub lossless: Arc<ImageEncoder>,
    /// Its size, from when that is first needed.
    lossless_size: Cell<Option<SizeEstimate>>,
}

/// In bytes.
#[derive(Clone, Copy)]
pub(super) struct SizeEstimate {
    pub first_frame: f64,
    whole: f64,
}

impl<'a> GifSource<'a> {
    pub fn new(setup: &Setup, supply: &'a dyn FrameSupply) -> Result<Self> {
        let clock = GifClock::new(&setup.timeline);
        let (samples, activity) = Samples::take(setup, &clock, supply)?;
        let mut lossless = ImageEncoder {
            setup: setup.clone(),
            colors: Arc::new(samples.color_mode(Loss::NONE.colors(), setup)),
            disposal: plan_disposal(setup, &clock, supply)?,
            clock,
            precedents: Vec::new(),
            loss: Loss::NONE,
            spared: None,
            spare: Arc::default(),
        };
        lossless.precedents = precedents(&lossless, activity, supply)?;
        Ok(Self { supply, samples, lossless: Arc::new(lossless), lossless_size: Cell::new(None) })
    }

    /// An encoder for a quality, unless that would gain nothing, as it may not on pixel art.
    pub fn at_loss(&self, loss: Loss) -> Result<Arc<ImageEncoder>> {
        let lossy = self.encoder(loss, self.lossless.clock.shown.len())?;
        let always_gains = loss == Loss::NONE || matches!(self.samples, Samples::Reduced(_));
        if always_gains || self.estimate(&lossy)? < self.estimate(&self.lossless)? {
            return Ok(lossy);
        }
        Ok(self.lossless.clone())
    }

    /// An encoder that shows only so many `frames`.
    pub fn encoder(&self, loss: Loss, frames: usize) -> Result<Arc<ImageEncoder>> {
        let mut encoder = ImageEncoder::clone(&self.lossless);
        if frames < encoder.clock.shown.len() {
            encoder.clock = encoder.clock.thinned_to(frames);
            encoder.disposal = plan_disposal(&encoder.setup, &encoder.clock, self.supply)?;
        }
        if loss != Loss::NONE {
            encoder.loss = loss;
            encoder.colors = Arc::new(self.samples.color_mode(loss.colors(), &encoder.setup));
            // An error in the backdrop stays for the whole animation, so it is spared unless it is most of the file.
            let SizeEstimate { first_frame, whole } = self.lossless_size()?;
            encoder.spared = (2.0 * first_frame < whole).then(|| Arc::new(self.supply.backdrop()));
        }
        Ok(Arc::new(encoder))
    }

    /// About how many bytes a whole file would take.
    pub fn estimate(&self, encoder: &ImageEncoder) -> Result<f64> {
        let is_lossless = encoder.loss == Loss::NONE && encoder.clock.thinned == 0;
        Ok(if is_lossless { self.lossless_size()? } else { self.sampled_size(encoder)? }.whole)
    }

    pub fn lossless_size(&self) -> Result<SizeEstimate> {
        let size = self.lossless_size.get().map_or_else(|| self.sampled_size(&self.lossless), Ok)?;
        self.lossless_size.set(Some(size));
        Ok(size)
    }

    fn sampled_size(&self, encoder: &ImageEncoder) -> Result<SizeEstimate> {
        let later_frames = encoder.clock.shown.len() - 1;
        let count = (later_frames / FRAMES_PER_SAMPLE).clamp(FEWEST_SAMPLES, MOST_SAMPLES).min(later_frames);
        // The first frame is unlike the rest.
        let mut samples = vec![encoder.clock.sample(0)];
        samples.extend(encoder.clock.spread_samples(count, encoder.clock.shown.len()));
        let stored_bytes = |frame: &Frame| {
            let image = encoder.image(frame);
            if image.repeats && !encoder.setup.settings.keep_duplicates { 0 } else { image.bytes() }
        };
        let sizes = self.supply.sample(samples, &stored_bytes)?;
        let once = FILE_OVERHEAD + 3 * encoder.colors.global().len().next_power_of_two() + sizes[0];
        let mean = sizes[1..].iter().sum::<usize>() as f64 / count.max(1) as f64;
        Ok(SizeEstimate { first_frame: once as f64, whole: once as f64 + mean * later_frames as f64 })
    }
}

fn plan_disposal(setup: &Setup, clock: &GifClock, supply: &dyn FrameSupply) -> Result<Option<Arc<DisposalPlan>>> {
    setup.has_alpha.then(|| DisposalPlan::new(setup, clock, supply).map(Arc::new)).transpose()
}

/// Tries methods of compression on one of each group of samples that change about as much.
fn precedents(encoder: &ImageEncoder, mut samples: Vec<Activity>, supply: &dyn FrameSupply) -> Result<Vec<Precedent>> {
    let frames = encoder.clock.shown.len();
    samples.retain(|sample| sample.at.previous.is_some() && sample.changed > 0);
    if frames < FEWEST_FRAMES_FOR_PRECEDENTS || samples.is_empty() {
        return Ok(Vec::new());
    }
    samples.sort_by_key(|sample| sample.changed);
    let frames_per_sample = frames.div_ceil(samples.len());
    // Two groups at least, since a second thread has nothing else to do.
    let largest_group = FRAMES_PER_PRECEDENT.min(frames / 2).div_ceil(frames_per_sample);
    let mut chosen = BTreeMap::new();
    let mut rest = &samples[..];
    while let Some(first) = rest.first() {
        let is_alike = |sample: &&Activity| sample.changed <= WIDEST_SPREAD * first.changed;
        let group;
        (group, rest) = rest.split_at(rest.iter().take(largest_group).take_while(is_alike).count());
        let middle = group[group.len() / 2].at;
        chosen.insert(middle.frame, (middle, group.len() * frames_per_sample));
    }
    let search = |frame: &Frame| encoder.precedent(frame, chosen[&frame.slot.frames.start].1);
    let found = supply.sample(chosen.values().map(|&(sample, _)| sample).collect(), &search)?;
    Ok(found.into_iter().flatten().collect())
}
