//! `remove`: takes the sprite, and its children, out of the scene.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{Action, Actor, Effects, Lasts, Names, Request, Started},
    base::Time,
    keys::{Keys, table},
};

table! {
    struct Remove {}
}

impl FromKeys for Remove {
    type Keys = Self;

    fn new(keys: Self, timing: &Keys<TimingKeys>, names: &mut Names) -> Option<Self> {
        names.check_camera(timing.span.clone(), &["remove"]).map(|()| keys)
    }
}

impl Action for Remove {
    fn lasts(&self) -> Lasts {
        Lasts::Instant
    }

    fn start(&self, actor: &mut Actor, _: Time, _: Option<Time>) -> Option<Started> {
        actor.requests.push(Request::Remove);
        None
    }

    fn effects(&self) -> Effects {
        Effects { removes: true, ..Effects::default() }
    }
}
