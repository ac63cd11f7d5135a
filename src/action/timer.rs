//! Something that recurs.

use crate::base::{Rate, Time};

/// Moments one period apart. They are summed exactly and only then floored to frames, so they never drift.
#[derive(Clone, Copy)]
pub(super) struct Timer {
    period: Time,
    /// The next moment.
    next: Time,
    /// The frame that holds the next moment.
    pub next_frame: u64,
}

impl Timer {
    pub fn new(first: Time, period: Time, rate: Rate) -> Self {
        Self { period, next: first, next_frame: rate.frames(first) }
    }

    /// Whether a moment falls in or before `frame`, and if so, moves on to the next.
    #[inline]
    pub fn fires(&mut self, frame: u64, rate: Rate) -> bool {
        let due = self.next_frame <= frame;
        if due {
            *self = Self::new(self.next + self.period, self.period, rate);
        }
        due
    }

    /// How long after the start of `frame` the next moment comes, in frames.
    pub fn frames_after(&self, frame: u64, rate: Rate) -> f64 {
        self.next.seconds() * rate.per_second() - frame as f64
    }
}
