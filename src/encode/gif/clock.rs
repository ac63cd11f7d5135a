//! Which frames a GIF shows, and for how many centiseconds.

use std::sync::Arc;

use crate::{
    base::Time,
    encode::{FrameChoice, SampledFrame, Slot, Timeline},
};

/// In centiseconds. Browsers play a shorter delay as 10.
pub(super) const SHORTEST_DELAY: u64 = 2;

/// Rounds running totals, never single delays, so that nothing drifts.
#[derive(Clone)]
pub(super) struct GifClock {
    duration: Time,
    /// The same in centiseconds.
    total: u64,
    /// Some frame is too short for a GIF, so it shows what is on screen every 2 cs.
    resamples: bool,
    /// The frames that it shows, in order. The first frame is always one of them.
    pub shown: Arc<[usize]>,
    /// How many frames fall between two of those moments, and so are not shown.
    pub too_brief: usize,
    /// How many more are left out to save bytes.
    pub thinned: usize,
}

impl GifClock {
    pub fn new(timeline: &Timeline) -> Self {
        let duration = timeline.duration();
        let mut clock = Self {
            duration,
            total: duration.rounded(100).max(SHORTEST_DELAY),
            resamples: timeline.representative_holds().any(|hold| hold < Time::new(SHORTEST_DELAY, 100)),
            shown: Arc::default(),
            too_brief: 0,
            thinned: 0,
        };
        let frames = timeline.extent.range.clone();
        let has_time = |&frame: &usize| !clock.resamples || clock.delay(&timeline.slot(frame..frame + 1)) > 0;
        clock.shown = frames.clone().filter(has_time).collect();
        clock.too_brief = frames.len() - clock.shown.len();
        clock
    }

    /// The same with only `count` of its frames, evenly spread. Each is held until the next, so no time is lost.
    pub fn thinned_to(&self, count: usize) -> Self {
        let all = self.shown.len() as u64;
        let shown = (0..count as u64).map(|kept| self.shown[(kept * all / count as u64) as usize]).collect();
        Self { shown, thinned: self.shown.len() - count, ..self.clone() }
    }

    pub fn frames(&self) -> FrameChoice {
        if self.too_brief + self.thinned == 0 { FrameChoice::All } else { FrameChoice::Only(self.shown.clone()) }
    }

    /// The frame at a position in `shown`, with the one that shows before it.
    pub fn sample(&self, position: usize) -> SampledFrame {
        SampledFrame { previous: position.checked_sub(1).map(|before| self.shown[before]), frame: self.shown[position] }
    }

    /// Samples that each stand for an equal share of the first so many `frames`, but for the very first. Each is a
    /// little further into its share than the last, so as not to fall in step with the art's own rate.
    pub fn spread_samples(&self, count: usize, frames: usize) -> Vec<SampledFrame> {
        let later_frames = frames.saturating_sub(1);
        let count = count.min(later_frames);
        let sample = |share: usize| {
            let start = share * later_frames / count;
            let length = (share + 1) * later_frames / count - start;
            self.sample(1 + start + (length / 2 + share) % length)
        };
        (0..count).map(sample).collect()
    }

    /// In centiseconds.
    pub fn delay(&self, slot: &Slot) -> u64 {
        self.centiseconds(slot.end) - self.centiseconds(slot.start)
    }

    /// When the GIF reaches this time.
    fn centiseconds(&self, time: Time) -> u64 {
        if time >= self.duration {
            return self.total;
        }
        if !self.resamples {
            return time.rounded(100);
        }
        let next_moment = time.covering(Time::new(SHORTEST_DELAY, 100)) * SHORTEST_DELAY;
        if next_moment + SHORTEST_DELAY > self.total { self.total } else { next_moment }
    }
}
