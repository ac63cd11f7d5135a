//! `reverse`: undoes this tick's movement and reverses the sprite's velocities.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{Action, ActionRequest, Actor, Lasts, Scope, Started},
    base::Time,
    keys::{Keys, table},
};

table! {
    /// A `reverse`, which has no keys of its own.
    struct Reverse {}
}

impl FromKeys for Reverse {
    type OwnKeys = Self;

    fn new(keys: Self, _: &Keys<TimingKeys>, _: &mut Scope) -> Option<Self> {
        Some(keys)
    }
}

impl Action for Reverse {
    fn lasts(&self) -> Lasts {
        Lasts::Instant
    }

    fn start(&self, actor: &mut Actor, _: Time, _: Option<Time>) -> Option<Started> {
        let sprite = actor.sprite();
        sprite.position = sprite.previous;
        actor.requests.push(ActionRequest::Reverse);
        None
    }
}
