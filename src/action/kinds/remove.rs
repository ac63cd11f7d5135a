//! `remove`: takes the sprite, and its children, out of the scene.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{Action, ActionRequest, Actor, Effects, Lasts, Scope, Started},
    base::Time,
    keys::{Keys, table},
};

table! {
    /// A `remove`, which has no keys of its own.
    struct Remove {}
}

impl FromKeys for Remove {
    type OwnKeys = Self;

    fn new(keys: Self, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        scope.check_owner(timing.span.clone(), &["remove"]).map(|()| keys)
    }
}

impl Action for Remove {
    fn lasts(&self) -> Lasts {
        Lasts::Instant
    }

    fn start(&self, actor: &mut Actor, _: Time, _: Option<Time>) -> Option<Started> {
        actor.requests.push(ActionRequest::Remove);
        None
    }

    fn effects(&self) -> Effects {
        Effects { removes: true, ..Effects::default() }
    }
}
