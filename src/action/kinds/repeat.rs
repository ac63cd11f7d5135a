//! `repeat`: goes back to the start of its "then" chain. The simulation does that, as it does all scheduling.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{Action, Actor, Effects, Lasts, Scope, Started, timing::When},
    base::Time,
    keys::{Count, Keys, RandomRange, table},
};

table! {
    /// A `repeat`.
    struct Repeat {
        /// How many times the chain plays in all; for ever unless given.
        times: RandomRange<Count>,
    }
}

impl FromKeys for Repeat {
    type OwnKeys = Self;

    fn new(keys: Self, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        if !matches!(timing.when.as_deref(), Some(When::Then)) {
            return timing.missing(scope.reader, "a repeat closes a chain, so it needs when = \"then\"");
        }
        (!timing.faulty).then_some(keys)
    }
}

impl Action for Repeat {
    fn lasts(&self) -> Lasts {
        Lasts::Instant
    }

    fn start(&self, _: &mut Actor, _: Time, _: Option<Time>) -> Option<Started> {
        None
    }

    fn effects(&self) -> Effects {
        Effects { repeats: Some(self.times.clone()), ..Effects::default() }
    }
}
