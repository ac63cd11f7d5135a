//! Turns how long each frame lasts into delays that a format can store, with no drift.

use crate::base::Time;

/// `ticks / per_second` seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::encode) struct Delay {
    pub ticks: u64,
    pub per_second: u64,
}

/// What delays a format can store, and how much has been rounded so far.
pub(in crate::encode) struct DelayClock {
    /// Whether the format can count in so many ticks a second.
    supports_rate: fn(u64) -> bool,
    /// The ticks in a second for a duration that must be rounded.
    fallback_rate: u64,
    /// The most ticks in one delay.
    most_ticks: u64,
    /// The sum of the durations so far that could not be exact. It is this that is rounded, so that errors cancel.
    inexact_total: Time,
}

impl DelayClock {
    pub const fn new(supports_rate: fn(u64) -> bool, fallback_rate: u64, most_ticks: u64) -> Self {
        Self { supports_rate, fallback_rate, most_ticks, inexact_total: Time::ZERO }
    }

    /// The delays that make up the next frame's duration: one, unless that would be too long to store.
    pub fn delays(&mut self, duration: Time) -> impl Iterator<Item = Delay> + use<> {
        let Delay { ticks, per_second } = self.count_ticks(duration);
        // Whole seconds go furthest, where the format has them. At least half a second is left over, since browsers
        // would stretch a very brief remainder.
        let uses_seconds = ticks > self.most_ticks && (self.supports_rate)(1);
        let seconds = if uses_seconds { (ticks - per_second / 2) / per_second } else { 0 };
        let remainder = ticks - seconds * per_second;

        let second_parts = seconds.div_ceil(self.most_ticks);
        let mut remainder_parts = remainder.div_ceil(self.most_ticks);
        // Even a frame that takes no time has a delay.
        if seconds == 0 {
            remainder_parts = remainder_parts.max(1);
        }
        split_evenly(seconds, 1, second_parts).chain(split_evenly(remainder, per_second, remainder_parts))
    }

    /// A duration at a rate that the format supports, however many ticks that takes.
    fn count_ticks(&mut self, duration: Time) -> Delay {
        let (ticks, per_second) = duration.fraction();
        if (self.supports_rate)(per_second) {
            return Delay { ticks, per_second };
        }
        let start = self.inexact_total.rounded(self.fallback_rate);
        self.inexact_total = self.inexact_total + duration;
        let end = self.inexact_total.rounded(self.fallback_rate);
        Delay { ticks: end.saturating_sub(start), per_second: self.fallback_rate }
    }
}

/// Divides `ticks` among so many delays, which differ by one tick at most.
fn split_evenly(ticks: u64, per_second: u64, parts: u64) -> impl Iterator<Item = Delay> {
    (0..parts).map(move |part| {
        let takes_spare_tick = part < ticks % parts;
        Delay { ticks: ticks / parts + u64::from(takes_spare_tick), per_second }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock() -> DelayClock {
        DelayClock::new(|rate| rate <= 65_535, 60_000, 65_535)
    }

    fn time(delay: Delay) -> Time {
        Time::new(delay.ticks, delay.per_second)
    }

    #[test]
    fn a_long_hold_is_split_exactly_into_few_delays_that_browsers_honour() {
        for hold in [Time::new(1001 * 107_891, 30_000), Time::new(65_536, 65_535), Time::new(200_000, 1)] {
            let delays: Vec<Delay> = clock().delays(hold).collect();
            assert!(delays.len() <= 4, "{delays:?}");
            assert!(delays.iter().all(|&delay| delay.ticks <= 65_535 && time(delay) > Time::new(2, 5)), "{delays:?}");
            assert_eq!(delays.into_iter().map(time).sum::<Time>(), hold);
        }
    }

    #[test]
    fn holds_that_fit_stay_exact_among_others_that_never_drift() {
        let (mut clock, fitting, awkward) = (clock(), Time::new(1, 7), Time::new(3_001, 90_001));
        let mut written = Time::ZERO;
        for count in 1..=2000 {
            assert_eq!(clock.delays(fitting).map(time).collect::<Vec<_>>(), [fitting]);
            written = written + clock.delays(awkward).map(time).sum();
            assert_eq!(written, Time::new((awkward * count).rounded(60_000), 60_000));
        }
    }
}
