//! `spawn`: makes copies of a template, once or as an emitter.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{Action, ActionRequest, Actor, Effects, Lasts, Running, Scope, Started, timer::Timer},
    base::{Rate, Time},
    keys::{At, Keys, Period, RandomRange, table},
    sprite::{DefId, Sprite},
};

table! {
    /// The keys of `spawn`.
    struct SpawnKeys {
        /// A sprite declared with `template = true`. Its `position` counts from here.
        sprite: At<String>,
        /// Makes an emitter, which spawns after every such time.
        every: RandomRange<Period>,
        /// Turns and mirrors each copy, and its movements, as this sprite is turned and faces.
        relative: bool,
    }
}

/// A checked `spawn`.
pub(super) struct Spawn {
    template: DefId,
    relative: bool,
    /// `None` spawns once.
    every: Option<RandomRange<Period>>,
}

impl FromKeys for Spawn {
    type OwnKeys = SpawnKeys;

    fn new(keys: SpawnKeys, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        let name = keys.sprite.or_else(|| timing.missing(scope.reader, "a spawn needs a `sprite`"))?;
        let template = scope.sprite(&name)?;
        if !scope.directory.entries[template].template {
            return scope.reader.refuse(name.span(), format!("`{}` needs `template = true` to be spawned", name.value));
        }
        (!timing.faulty).then_some(Self { template, relative: keys.relative.unwrap_or(false), every: keys.every })
    }
}

impl Action for Spawn {
    fn lasts(&self) -> Lasts {
        if self.every.is_some() { Lasts::Duration } else { Lasts::Instant }
    }

    fn start(&self, actor: &mut Actor, at: Time, duration: Option<Time>) -> Option<Started> {
        let request = ActionRequest::Spawn { template: self.template, relative: self.relative };
        let Some(period) = actor.sample(&self.every) else {
            actor.requests.push(request);
            return None;
        };
        Started::new(Emitting { request, timer: Timer::new(at + period, period, actor.rate) }, duration)
    }

    fn effects(&self) -> Effects {
        let period = self.every.as_ref().map(|every| every.greatest());
        Effects { spawns: Some((self.template, period)), ..Effects::default() }
    }
}

/// One sprite's state in a `spawn` that repeats.
#[derive(Clone)]
struct Emitting {
    request: ActionRequest,
    timer: Timer,
}

impl Running for Emitting {
    fn tick(&mut self, actor: &mut Actor) {
        if self.timer.fires(actor.frame, actor.rate) {
            actor.requests.push(self.request);
        }
    }

    fn next_work(&self) -> u64 {
        self.timer.next_frame
    }

    fn phase(&self, _: &Sprite, frame: u64, rate: Rate, out: &mut Vec<f64>) {
        out.push(self.timer.frames_after(frame, rate));
    }

    fn may_end_something(&self) -> bool {
        true
    }
}
