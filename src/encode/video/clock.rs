//! Video's one frame rate. Editors, phones and upload sites all mishandle a rate that varies, so pictures repeat.

use crate::{
    base::{Time, words},
    encode::Timeline,
};

/// Uneven steps never call for more pictures a second than about this, which phones still play.
const FASTEST: u64 = 120;

/// Rounds running totals, never single steps, so that nothing drifts.
pub(super) struct VideoClock {
    /// How long one picture shows.
    pub tick: Time,
}

impl VideoClock {
    pub fn new(timeline: &Timeline) -> Self {
        // Whoever asks for a rate gets it, though the length is then rounded to whole frames.
        if let Some(tick) = timeline.sample_period.filter(|&period| period <= timeline.duration()) {
            return Self { tick };
        }
        let unit = timeline.representative_holds().fold(Time::ZERO, Time::common_unit);
        let duration = timeline.duration();
        let is_playable = unit >= Time::new(1, FASTEST) || timeline.representative_holds().all(|hold| hold == unit);
        Self { tick: if is_playable { unit } else { duration.times(Time::new(1, duration.rounded(FASTEST).max(1))) } }
    }

    /// The picture that begins nearest to a time.
    pub fn ticks(&self, time: Time) -> u64 {
        time.divided_by(self.tick).unwrap_or_default().rounded(1)
    }

    /// How the timing suffered, if it did.
    pub fn losses(&self, timeline: &Timeline) -> Option<String> {
        let mut worst = Time::ZERO;
        let mut dropped = 0;
        for frame in timeline.extent.range.clone() {
            let start = timeline.start(frame);
            let shown = self.tick * self.ticks(start);
            worst = worst.max(shown.max(start) - shown.min(start));
            dropped += usize::from(self.ticks(start) == self.ticks(timeline.start(frame + 1)));
        }
        let dropped = if dropped > 0 { format!(", and {} dropped", words::count(dropped, "frame")) } else { "".into() };
        (worst > Time::ZERO).then(|| format!("frames moved by up to {worst} to fit one rate{dropped}"))
    }
}
