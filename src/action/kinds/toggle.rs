//! `toggle`: shows or hides a sprite, once or over and over.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{Action, Actor, Lasts, Running, Scope, Started, timer::Timer},
    base::{Rate, Time},
    keys::{Keys, Period, RandomRange, table},
    sprite::Sprite,
};

table! {
    /// A `toggle`.
    struct Toggle {
        /// Blinks: flips `visible` after every such time, and ends as it began.
        every: RandomRange<Period>,
    }
}

impl FromKeys for Toggle {
    type OwnKeys = Self;

    fn new(keys: Self, timing: &Keys<TimingKeys>, _: &mut Scope) -> Option<Self> {
        (!timing.faulty).then_some(keys)
    }
}

impl Action for Toggle {
    fn lasts(&self) -> Lasts {
        if self.every.is_some() { Lasts::Duration } else { Lasts::Instant }
    }

    fn start(&self, actor: &mut Actor, at: Time, duration: Option<Time>) -> Option<Started> {
        let Some(period) = actor.sample(&self.every) else {
            actor.sprite().visible ^= true;
            return None;
        };
        Started::new(Blinking { timer: Timer::new(at + period, period, actor.rate), flipped: false }, duration)
    }
}

/// One sprite's state in a `toggle` that repeats.
#[derive(Clone)]
struct Blinking {
    timer: Timer,
    /// Whether it has flipped `visible` an odd number of times.
    flipped: bool,
}

impl Running for Blinking {
    fn tick(&mut self, actor: &mut Actor) {
        let flips = self.timer.fires(actor.frame, actor.rate);
        self.flipped ^= flips;
        actor.sprite().visible ^= flips;
    }

    fn next_work(&self) -> u64 {
        self.timer.next_frame
    }

    fn stop(&mut self, actor: &mut Actor) {
        actor.sprite().visible ^= self.flipped;
    }

    fn phase(&self, _: &Sprite, frame: u64, rate: Rate, out: &mut Vec<f64>) {
        out.push(self.timer.frames_after(frame, rate));
    }
}
