//! GIF's centiseconds.

use crate::{base::Time, encode::Timeline};

/// Browsers play a shorter delay as 10.
const SHORTEST: u64 = 2;

/// Rounds running totals, never single delays, so that nothing drifts.
#[derive(Clone, Copy)]
pub(crate) struct GifClock {
    duration: Time,
    total: u64,
    /// Some frame is too short for a GIF, so it shows what is on screen every 2 cs.
    pub samples: bool,
}

impl GifClock {
    pub fn new(timeline: &Timeline) -> Self {
        let (duration, samples) = (timeline.duration(), timeline.holds().any(|hold| hold < Time::new(SHORTEST, 100)));
        Self { duration, total: duration.rounded(100).max(SHORTEST), samples }
    }

    /// When the GIF reaches this time.
    pub fn centiseconds(&self, time: Time) -> u64 {
        if time >= self.duration {
            return self.total;
        }
        if !self.samples {
            return time.rounded(100);
        }
        let next_sample = time.covering(Time::new(SHORTEST, 100)) * SHORTEST;
        if next_sample + SHORTEST > self.total { self.total } else { next_sample }
    }

    /// Whether the GIF has any time for a frame.
    pub fn shows(&self, timeline: &Timeline, frame: usize) -> bool {
        !self.samples || self.centiseconds(timeline.start(frame)) < self.centiseconds(timeline.start(frame + 1))
    }

    pub fn dropped(&self, timeline: &Timeline) -> usize {
        timeline.extent.range.clone().filter(|&frame| !self.shows(timeline, frame)).count()
    }
}
