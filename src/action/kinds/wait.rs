//! `wait`: does nothing, so that "then" can follow later.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{Action, Actor, Lasts, Running, Scope, Started},
    base::{Rate, Time},
    keys::{Keys, table},
    sprite::Sprite,
};

table! {
    /// A `wait`, which has no keys or state of its own.
    #[derive(Clone)]
    struct Wait {}
}

impl FromKeys for Wait {
    type OwnKeys = Self;

    fn new(keys: Self, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        let ends = timing.duration.is_some() || timing.until.is_some();
        if ends { Some(keys) } else { timing.missing(scope.reader, "a wait needs a `duration` or an `until`") }
    }
}

impl Action for Wait {
    fn lasts(&self) -> Lasts {
        Lasts::Duration
    }

    fn start(&self, _: &mut Actor, _: Time, duration: Option<Time>) -> Option<Started> {
        Started::new(Self {}, duration)
    }
}

impl Running for Wait {
    fn tick(&mut self, _: &mut Actor) {}

    fn next_work(&self) -> u64 {
        u64::MAX
    }

    fn phase(&self, _: &Sprite, _: u64, _: Rate, _: &mut Vec<f64>) {}
}
