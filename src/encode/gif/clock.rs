//! For how many centiseconds a GIF shows each frame.

use crate::{
    base::Time,
    encode::{Setup, Slot, Timeline, shown::ShownFrames},
};

/// In centiseconds. Browsers play a shorter delay as 10.
pub(super) const SHORTEST_DELAY: u64 = 2;

/// Rounds running totals, never single delays, so that nothing drifts.
#[derive(Clone, Copy)]
pub(super) struct GifClock {
    duration: Time,
    /// The same in centiseconds.
    total: u64,
    /// Some frame is too short for a GIF, so it shows what is on screen every 2 cs.
    resamples: bool,
}

impl GifClock {
    pub fn new(timeline: &Timeline) -> Self {
        let duration = timeline.duration();
        Self {
            duration,
            total: duration.rounded(100).max(SHORTEST_DELAY),
            resamples: timeline.representative_holds().any(|hold| hold < Time::new(SHORTEST_DELAY, 100)),
        }
    }

    /// The frames that it has time for.
    pub fn shown(&self, setup: &Setup) -> ShownFrames {
        ShownFrames::new(setup, |frame| !self.resamples || self.delay(&setup.timeline.slot(frame..frame + 1)) > 0)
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
