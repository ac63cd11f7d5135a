//! Which frames a file shows, when it may leave some out, and about how large they make it.

use std::sync::Arc;

use super::{Frame, FrameChoice, FrameSupply, SampledFrame, Setup};
use crate::base::{Result, words};

/// A size is estimated from one frame in this many, within these bounds.
const FRAMES_PER_SAMPLE: usize = 16;
const FEWEST_SAMPLES: usize = 4;
const MOST_SAMPLES: usize = 24;
/// Where frames are sampled in runs.
const RUN_LENGTH: usize = 4;
const FEWEST_RUNS: usize = 2;

#[derive(Clone)]
pub(super) struct ShownFrames {
    /// In order. The first frame is always one of them.
    frames: Arc<[usize]>,
    /// How many the format cannot show.
    pub too_brief: usize,
    /// How many more are left out to save bytes.
    pub thinned: usize,
}

/// In bytes.
#[derive(Clone, Copy)]
pub(super) struct SizeEstimate {
    /// With all that comes before it.
    pub first_frame: f64,
    pub whole: f64,
}

impl ShownFrames {
    /// The frames that a format `can_show`.
    pub fn new(setup: &Setup, can_show: impl Fn(usize) -> bool) -> Self {
        let all = setup.timeline.extent.range.clone();
        let frames: Arc<[usize]> = all.clone().filter(|&frame| can_show(frame)).collect();
        Self { too_brief: all.len() - frames.len(), frames, thinned: 0 }
    }

    pub fn count(&self) -> usize {
        self.frames.len()
    }

    /// Only `count` of them, evenly spread. Each is held until the next, so no time is lost.
    pub fn thinned_to(&self, count: usize) -> Self {
        let all = self.count() as u64;
        let frames = (0..count as u64).map(|kept| self.frames[(kept * all / count as u64) as usize]).collect();
        Self { frames, thinned: self.count() - count, ..*self }
    }

    pub fn choice(&self) -> FrameChoice {
        if self.too_brief + self.thinned == 0 { FrameChoice::All } else { FrameChoice::Only(self.frames.clone()) }
    }

    /// The frame at a position among them, with the one that shows before it.
    pub fn sample(&self, position: usize) -> SampledFrame {
        let previous = position.checked_sub(1).map(|before| self.frames[before]);
        SampledFrame { previous, frame: self.frames[position] }
    }

    /// The first frame, which is unlike the rest, and up to `count` that each stand for an equal share of those. Each
    /// is a little further into its share than the last, so as not to fall in step with the art's own rate.
    pub fn spread_samples(&self, count: usize) -> Vec<SampledFrame> {
        let later_frames = self.count() - 1;
        let count = count.min(later_frames);
        let position = |share: usize| {
            let start = share * later_frames / count;
            let length = (share + 1) * later_frames / count - start;
            1 + start + (length / 2 + share) % length
        };
        [0].into_iter().chain((0..count).map(position)).map(|position| self.sample(position)).collect()
    }

    /// A few runs of frames, for a format whose frames depend on what the screen shows. Each begins with a frame that
    /// has none before it, to set the screen, and the first run with the first frame.
    ///
    /// The next frame is left out, since a screen is seldom up to date.
    pub fn sample_runs(&self) -> Vec<SampledFrame> {
        let left_out = usize::from(self.count() > RUN_LENGTH + 1);
        let wanted = (self.count() / FRAMES_PER_SAMPLE / RUN_LENGTH).clamp(FEWEST_RUNS, MOST_SAMPLES / RUN_LENGTH);
        let runs = wanted.min(self.count() / (1 + left_out + RUN_LENGTH)).max(1);
        let run = |number: usize| {
            let start = number * self.count() / runs;
            let rest = (start + 1 + left_out..self.count()).take(RUN_LENGTH).map(|position| self.sample(position));
            [SampledFrame { previous: None, frame: self.frames[start] }].into_iter().chain(rest)
        };
        (0..runs).flat_map(run).collect()
    }

    /// The size of a file that has so many bytes of `overhead`, from what a few of its frames take.
    pub fn estimate(
        &self,
        supply: &dyn FrameSupply,
        overhead: usize,
        frame_bytes: &(dyn Fn(&Frame) -> usize + Sync),
    ) -> Result<SizeEstimate> {
        let later_frames = self.count() - 1;
        let samples = self.spread_samples((later_frames / FRAMES_PER_SAMPLE).clamp(FEWEST_SAMPLES, MOST_SAMPLES));
        Ok(self.estimate_from(overhead, &supply.sample(samples, frame_bytes)?))
    }

    /// The same, from the `sizes` of the first frame and of some others.
    pub fn estimate_from(&self, overhead: usize, sizes: &[usize]) -> SizeEstimate {
        let later_frames = self.count() - 1;
        let first_frame = (overhead + sizes[0]) as f64;
        let mean = sizes[1..].iter().sum::<usize>() as f64 / (sizes.len() - 1).max(1) as f64;
        SizeEstimate { first_frame, whole: first_frame + mean * later_frames as f64 }
    }

    /// What to tell the user, if frames were left out to save bytes.
    pub fn loss(&self, setup: &Setup) -> Option<String> {
        let dropped = words::count(self.thinned, "frame");
        let rate = self.count() as f64 / setup.timeline.duration().seconds();
        let advice = if setup.zoom > 1 { "a lower zoom" } else { "a smaller size" };
        (self.thinned > 0).then(|| format!("{dropped} dropped to fit, leaving {rate:.1} fps ({advice} keeps more)"))
    }
}
