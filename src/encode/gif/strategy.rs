//! Settles how a GIF is encoded, by trying the choices on sampled frames.

use std::{cell::Cell, sync::Arc};

use super::{
    clock::GifClock,
    colors::ColorMode,
    disposal::DisposalPlan,
    gaps::GapPolicy,
    image::{Compression, ImageEncoder},
    lzw::ClearStrategy,
    quality::Loss,
    sampler::Samples,
};
use crate::{
    base::Result,
    encode::{Frame, FrameSupply, Setup},
};

/// The ways of compressing that are tried: the default, and those that suit crowds and paintings, bands of scenery,
/// and sprites scattered over still scenery.
const CANDIDATES: [Compression; 4] = [
    Compression { clearing: ClearStrategy::WhenStale, gaps: GapPolicy::SkipDetailed, interlaces: false },
    Compression { clearing: ClearStrategy::Late, gaps: GapPolicy::PaintAll, interlaces: false },
    Compression { clearing: ClearStrategy::HalfFull, gaps: GapPolicy::SkipDetailed, interlaces: false },
    Compression { clearing: ClearStrategy::Late, gaps: GapPolicy::SkipDetailed, interlaces: true },
];
const FOR_CROWDS: usize = 1;
const FOR_BANDS: usize = 2;
const FOR_SCATTERED: usize = 3;
/// The way for crowds is much quicker, and is taken even if it is this much larger.
const CROWD_ALLOWANCE_PERCENT: usize = 1;
/// A sample is a rough guide, and interlacing costs the most where it is wrong, so it must win by this much.
const INTERLACING_DOUBT_PERCENT: usize = 2;
/// Trials are on one frame of an animation that has this many, and on two of one that has this many.
const FRAMES_FOR_TRIALS: [usize; 2] = [12, 64];
/// Image data of fewer bytes than this never fills half a table, so it does not matter when tables are cleared.
const SMALL_IMAGE: usize = 2500;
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
        let samples = Samples::take(setup, &clock, supply)?;
        let mut lossless = ImageEncoder {
            setup: setup.clone(),
            colors: Arc::new(samples.color_mode(Loss::NONE.colors(), setup)),
            disposal: plan_disposal(setup, &clock, supply)?,
            clock,
            compression: Compression::default(),
            loss: Loss::NONE,
            spared: None,
            spare: Arc::default(),
        };
        lossless.compression = best_compression(&lossless, supply)?;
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
        // The first frame is unlike the rest. Each of the other samples stands for an equal share of them, and is taken
        // a little further into its share than the last, so as not to fall in step with the art's own rate.
        let mut samples = vec![encoder.clock.sample(0)];
        for share in 0..count {
            let start = share * later_frames / count;
            let length = (share + 1) * later_frames / count - start;
            samples.push(encoder.clock.sample(1 + start + (length / 2 + share) % length));
        }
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

/// The way of compressing that makes a frame or two smallest.
fn best_compression(encoder: &ImageEncoder, supply: &dyn FrameSupply) -> Result<Compression> {
    let frames = encoder.clock.shown.len();
    let trials = FRAMES_FOR_TRIALS.iter().filter(|&&least| frames >= least).count();
    let reach = frames.min(encoder.setup.quick_frames);
    // Three and six sevenths of the way through: a half or a third would fall in step with the art's own cycle.
    let samples = (1..=trials).map(|trial| encoder.clock.sample(reach * trial * 3 / 7)).collect();
    let sizes = supply.sample(samples, &|frame| trial_sizes(encoder, frame))?;
    let total = |&candidate: &usize| sizes.iter().map(|sizes| sizes[candidate]).sum::<usize>();
    Ok(CANDIDATES[(0..CANDIDATES.len()).min_by_key(total).unwrap_or(0)])
}

/// What a frame takes with each of [`CANDIDATES`]. One that is not worth trying counts as the default does.
fn trial_sizes(encoder: &ImageEncoder, frame: &Frame) -> [usize; CANDIDATES.len()] {
    let size_with = |candidate: usize| encoder.image_with(frame, CANDIDATES[candidate]).data.len();
    let mut sizes = [size_with(0); CANDIDATES.len()];
    if sizes[0] < SMALL_IMAGE {
        return sizes;
    }
    let for_crowds = size_with(FOR_CROWDS);
    sizes[FOR_CROWDS] = for_crowds - for_crowds * CROWD_ALLOWANCE_PERCENT / 100;
    // The others never suit reduced colours.
    if sizes[FOR_CROWDS] >= sizes[0] && !matches!(*encoder.colors, ColorMode::Reduced(_)) {
        sizes[FOR_BANDS] = size_with(FOR_BANDS);
        sizes[FOR_SCATTERED] = size_with(FOR_SCATTERED) * (100 + INTERLACING_DOUBT_PERCENT) / 100;
    }
    sizes
}
