//! `reverse`: undoes this tick's movement and reverses the sprite's velocities.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{Action, Actor, Lasts, Names, Request, Started},
    base::Time,
    keys::{Keys, table},
};

table! {
    struct Reverse {}
}

impl FromKeys for Reverse {
    type Keys = Self;

    fn new(keys: Self, _: &Keys<TimingKeys>, _: &mut Names) -> Option<Self> {
        Some(keys)
    }
}

impl Action for Reverse {
    fn lasts(&self) -> Lasts {
        Lasts::Instant
    }

    fn start(&self, actor: &mut Actor, _: Time, _: Option<Time>) -> Option<Started> {
        let body = actor.body();
        body.position = body.previous;
        actor.requests.push(Request::Reverse);
        None
    }
}
