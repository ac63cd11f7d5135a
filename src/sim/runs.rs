//! Starts, ticks and ends the actions of one sprite.

use super::{
    events::{Happening, What},
    subscriptions::Subscriptions,
    world::{Birth, World},
};
use crate::{
    action::{Actor, Request, Running, Scheduled, Trigger},
    base::Time,
    scene::SceneData,
    sprite::{Faces, SpriteIndex},
};

/// One sprite's progress in one action.
#[derive(Clone, Default)]
pub(super) struct Run {
    pub state: State,
    /// It is a `once` action that has had its turn.
    pub spent: bool,
}

/// An exact time, and the frame that holds it. Chains add the times, so that flooring never accumulates.
#[derive(Clone, Copy)]
pub(super) struct Instant {
    pub time: Time,
    pub frame: u64,
}

#[derive(Clone, Default)]
pub(super) enum State {
    #[default]
    Idle,
    Due(Instant),
    Running(Box<dyn Running>, Option<Instant>),
}

/// One sprite's actions, and what is needed to run them.
struct Runner<'a> {
    actor: Actor<'a>,
    runs: &'a mut [Run],
    actions: &'a [Scheduled],
    /// `None` if nothing watches this sprite.
    pending: Option<&'a mut Vec<Happening>>,
    births: &'a mut std::collections::VecDeque<Birth>,
    ended: &'a mut bool,
    any_removed: &'a mut bool,
}

impl World {
    #[inline]
    fn runner<'a>(&'a mut self, seat: SpriteIndex, script: &'a SceneData, subscriptions: &Subscriptions) -> Runner<'a> {
        let actions = &script.defs[seat.def].actions[..];
        let (assets, rate, frame) = (&script.assets, script.rate, self.frame);
        let (sprites, targets, requests) = (&mut self.sprites, &self.targets, &mut self.requests);
        Runner {
            actor: Actor { sprites, seat, assets, targets, rate, frame, is_new: false, requests },
            runs: &mut self.runs[seat.def][seat.index * actions.len()..][..actions.len()],
            actions,
            pending: subscriptions.is_watched(seat.def).then_some(&mut self.pending),
            births: &mut self.births,
            ended: &mut self.ended,
            any_removed: &mut self.any_removed,
        }
    }

    pub fn runs_of(&self, seat: SpriteIndex, script: &SceneData) -> &[Run] {
        let count = script.defs[seat.def].actions.len();
        &self.runs[seat.def][seat.index * count..][..count]
    }

    /// Schedules the actions of a sprite that has just appeared, and does those that are due at once.
    pub fn start_actions(&mut self, seat: SpriteIndex, script: &SceneData, subscriptions: &Subscriptions) {
        let mut runner = self.runner(seat, script, subscriptions);
        runner.actor.is_new = true;
        let now = runner.now();
        for (index, scheduled) in runner.actions.iter().enumerate() {
            if let Trigger::After(time) = &scheduled.trigger {
                runner.schedule(index, now + runner.actor.roll(time));
            }
        }
        (0..runner.runs.len()).for_each(|index| runner.begin_if_due(index));
        runner.face_first_move();
    }

    #[inline]
    pub fn tick_actions(&mut self, seat: SpriteIndex, script: &SceneData, subscriptions: &Subscriptions) {
        if script.defs[seat.def].actions.is_empty() {
            return;
        }
        let mut runner = self.runner(seat, script, subscriptions);
        let body = runner.actor.body();
        (body.previous, body.travel) = (body.position, 0.0);
        for index in 0..runner.runs.len() {
            runner.tick(index);
        }
        runner.actor.body().face_travel();
    }

    /// Answers an event by restarting an action and the "then" chain after it.
    pub fn restart_action(
        &mut self,
        seat: SpriteIndex,
        index: usize,
        script: &SceneData,
        subscriptions: &Subscriptions,
    ) {
        let mut runner = self.runner(seat, script, subscriptions);
        if !runner.runs[index].spent {
            runner.chain(index).for_each(|link| runner.cancel(link));
            runner.schedule(index, runner.now());
            runner.chain(index).for_each(|link| runner.begin_if_due(link));
        }
    }

    /// Answers an `until` event.
    pub fn end_action(&mut self, seat: SpriteIndex, index: usize, script: &SceneData, subscriptions: &Subscriptions) {
        let mut runner = self.runner(seat, script, subscriptions);
        if matches!(runner.runs[index].state, State::Running(..)) {
            runner.end(index, runner.now());
            runner.chain(index).for_each(|link| runner.begin_if_due(link));
        }
    }
}

impl Runner<'_> {
    fn now(&self) -> Time {
        self.actor.rate.period() * self.actor.frame
    }

    fn instant(&self, time: Time) -> Instant {
        Instant { time, frame: self.actor.rate.frames(time) }
    }

    /// An action and those that follow it by "then".
    fn chain(&self, first: usize) -> std::ops::Range<usize> {
        let followers = self.actions[first + 1..].iter().take_while(|next| matches!(next.trigger, Trigger::Then));
        first..first + 1 + followers.count()
    }

    fn schedule(&mut self, index: usize, when: Time) {
        let scheduled = &self.actions[index];
        if !self.runs[index].spent {
            let due = self.instant(self.actor.roll(&scheduled.delay).map_or(when, |delay| when + delay));
            self.runs[index] = Run { state: State::Due(due), spent: scheduled.once };
        }
    }

    #[inline]
    fn tick(&mut self, index: usize) {
        match &mut self.runs[index].state {
            State::Idle => {}
            State::Due(_) => self.begin_if_due(index),
            State::Running(..) if self.actor.body().removed => {}
            State::Running(running, end) => {
                running.tick(&mut self.actor);
                let end = end.filter(|end| end.frame <= self.actor.frame);
                if !self.actor.requests.is_empty() {
                    self.serve_requests(index);
                }
                if let Some(end) = end {
                    self.end(index, end.time);
                }
            }
        }
    }

    fn begin_if_due(&mut self, index: usize) {
        let State::Due(due) = self.runs[index].state else { return };
        // A sprite removed in this frame still does what is due, so that it can leave an explosion behind.
        if due.frame > self.actor.frame {
            return;
        }
        let scheduled = &self.actions[index];
        let duration = self.actor.roll(&scheduled.duration);
        let started = scheduled.action.start(&mut self.actor, due.time, duration);
        self.serve_requests(index);
        let Some(started) = started else { return self.end(index, due.time) };
        let end = started.length.map(|length| self.instant(due.time + length));
        self.runs[index].state = State::Running(started.running, end);
        if let Some(end) = end.filter(|end| end.frame <= self.actor.frame) {
            self.end(index, end.time);
        }
    }

    fn cancel(&mut self, index: usize) {
        if let State::Running(mut running, _) = std::mem::take(&mut self.runs[index].state) {
            running.stop(&mut self.actor);
        }
    }

    fn end(&mut self, index: usize, when: Time) {
        self.cancel(index);
        *self.ended = true;
        if self.actions.get(index + 1).is_some_and(|next| matches!(next.trigger, Trigger::Then)) {
            self.schedule(index + 1, when);
        }
    }

    /// Turns a new sprite the way that it is about to go, so that its first frame does not face backward.
    fn face_first_move(&mut self) {
        if self.actor.body().faces == Faces::None {
            return;
        }
        let untouched = self.actor.body().clone();
        self.actor.frame += 1;
        for run in self.runs.iter() {
            if let State::Running(running, _) = &run.state {
                running.clone().tick(&mut self.actor);
            }
        }
        self.actor.frame -= 1;
        self.actor.requests.clear();
        let body = self.actor.body();
        body.travel = std::mem::replace(body, untouched).travel;
        body.face_travel();
    }

    fn serve_requests(&mut self, action: usize) {
        let (sprites, seat) = (&mut *self.actor.sprites, self.actor.seat);
        for request in self.actor.requests.drain(..) {
            let mut drives = self.runs.iter_mut().map(|run| match &mut run.state {
                State::Running(running, _) => running.drive(),
                _ => None,
            });
            let mut news = None;
            match request {
                Request::Steer(index, steering) => {
                    drives.nth(index).flatten().into_iter().for_each(|drive| drive.steer(steering))
                }
                Request::Reverse => {
                    drives.flatten().for_each(|drive| drive.velocity = drive.velocity.map(|speed| -speed))
                }
                Request::Spawn(def) => {
                    let body = &sprites[seat];
                    let seed = body.seed.with(self.actor.frame).with(action as u64);
                    self.births.push_back(Birth {
                        def,
                        parent: None,
                        origin: sprites.in_world(body, body.position),
                        seed,
                    });
                }
                Request::Remove => (sprites[seat].removed, *self.any_removed, *self.ended) = (true, true, true),
                Request::Cue(cue) => news = Some(What::Cue(cue)),
                Request::Edge { halts } => (news, *self.ended) = (Some(What::Edge), *self.ended || halts),
            }
            if let (Some(what), Some(pending)) = (news, &mut self.pending) {
                pending.push(Happening { sprite: sprites[seat].id, what });
            }
        }
    }
}
