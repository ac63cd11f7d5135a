//! Turns holds into the delays that a format can store, with no drift.

use crate::base::Time;

/// `ticks / per_second` seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::encode) struct Delay {
    pub ticks: u64,
    pub per_second: u64,
}

pub(in crate::encode) struct Clock {
    /// Whether a delay can be in ticks of which a second has so many.
    has_rate: fn(u64) -> bool,
    /// The ticks in a second, for a hold that cannot be exact.
    finest_rate: u64,
    most_ticks: u64,
    /// The sum of the holds so far that could not be exact. This is what is rounded, so that errors cancel.
    inexact: Time,
}

impl Clock {
    pub const fn new(has_rate: fn(u64) -> bool, finest_rate: u64, most_ticks: u64) -> Self {
        Self { has_rate, finest_rate, most_ticks, inexact: Time::ZERO }
    }

    /// The delays that make up the next hold: one, unless that would be too long to store.
    pub fn delays(&mut self, hold: Time) -> impl Iterator<Item = Delay> + use<> {
        let (mut ticks, mut per_second) = hold.fraction();
        if !(self.has_rate)(per_second) {
            let before = self.inexact.rounded(self.finest_rate);
            self.inexact = self.inexact + hold;
            (ticks, per_second) = (self.inexact.rounded(self.finest_rate).saturating_sub(before), self.finest_rate);
        }
        // Whole seconds go furthest, where the format has them. Half of one stays, lest the rest be too brief to play.
        let in_seconds = ticks > self.most_ticks && (self.has_rate)(1);
        let seconds = if in_seconds { (ticks - per_second / 2) / per_second } else { 0 };
        let (rest, most) = (ticks - seconds * per_second, self.most_ticks);
        shares(seconds, 1, seconds.div_ceil(most)).chain(shares(
            rest,
            per_second,
            rest.div_ceil(most).max(u64::from(seconds == 0)),
        ))
    }
}

/// Divides ticks evenly.
fn shares(ticks: u64, per_second: u64, count: u64) -> impl Iterator<Item = Delay> {
    (0..count).map(move |share| Delay { ticks: ticks / count + u64::from(share < ticks % count), per_second })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock() -> Clock {
        Clock::new(|rate| rate <= 65_535, 60_000, 65_535)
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
