//! `toggle`: shows or hides a sprite, once or over and over.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{Action, Actor, Lasts, Names, Running, Started, beat::Beat},
    base::{Rate, Time},
    keys::{Keys, Period, Varied, table},
    sprite::Body,
};

table! {
    struct Toggle {
        /// Blinks: flips `visible` after every such time, and ends as it began.
        every: Varied<Period>,
    }
}

impl FromKeys for Toggle {
    type Keys = Self;

    fn new(keys: Self, timing: &Keys<TimingKeys>, _: &mut Names) -> Option<Self> {
        (!timing.faulty).then_some(keys)
    }
}

impl Action for Toggle {
    fn lasts(&self) -> Lasts {
        if self.every.is_some() { Lasts::AsTold } else { Lasts::Instant }
    }

    fn start(&self, actor: &mut Actor, at: Time, duration: Option<Time>) -> Option<Started> {
        let Some(period) = actor.roll(&self.every) else {
            actor.body().visible ^= true;
            return None;
        };
        Started::new(Blinking { beat: Beat::new(at + period, period, actor.rate), flipped: false }, duration)
    }
}

#[derive(Clone)]
struct Blinking {
    beat: Beat,
    flipped: bool,
}

impl Running for Blinking {
    fn tick(&mut self, actor: &mut Actor) {
        let flips = self.beat.strikes(actor.frame, actor.rate);
        self.flipped ^= flips;
        actor.body().visible ^= flips;
    }

    fn stop(&mut self, actor: &mut Actor) {
        actor.body().visible ^= self.flipped;
    }

    fn phase(&self, _: &Body, frame: u64, rate: Rate, out: &mut Vec<f64>) {
        out.push(self.beat.frames_after(frame, rate));
    }
}
