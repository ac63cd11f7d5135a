//! Starts, ticks and ends the actions of one sprite, or of the camera.

use std::{collections::VecDeque, ops::Range};

use super::{
    agenda::{Agenda, Alarm, TickTask},
    camera::Camera,
    events::{EventKind, SpriteEvent},
    hits::Hit,
    subscriptions::Subscriptions,
    world::{PendingSpawn, World},
};
use crate::{
    action::{ActionRequest, Actor, ChainRepeat, Drive, Running, Scheduled, Trigger},
    base::{Time, Vec2},
    scene::SceneData,
    sprite::{CAMERA, Faces, SpriteIndex},
};

/// One sprite's progress in one action.
#[derive(Clone, Default)]
pub(super) struct ActionRun {
    pub state: RunState,
    /// It is a `once` action that has been triggered, and so cannot be again.
    pub spent: bool,
    /// How many times a `repeat` with `times` has gone back so far.
    pub repeats: u32,
    /// The frame of the alarm that is to wake it. Any other alarm for it is out of date.
    alarm: u64,
}

/// An exact time, and the frame that holds it. Chains add the times, so that flooring never accumulates.
#[derive(Clone, Copy)]
pub(super) struct Instant {
    pub time: Time,
    pub frame: u64,
}

/// Whether an action is under way.
#[derive(Clone, Default)]
pub(super) enum RunState {
    /// It is over, or waits for its trigger.
    #[default]
    Idle,
    /// It will begin at this instant.
    Due(Instant),
    /// It has begun. `end` is `None` if only an event can end it.
    Running { action: Box<dyn Running>, end: Option<Instant> },
}

impl ActionRun {
    pub fn is_running(&self) -> bool {
        matches!(self.state, RunState::Running { .. })
    }

    /// The velocity and controls of a running `move` or `thrust`.
    fn drive(&mut self) -> Option<&mut Drive> {
        match &mut self.state {
            RunState::Running { action, .. } => action.drive(),
            _ => None,
        }
    }
}

/// One sprite's actions, and the parts of the [`World`] that running them can change.
///
/// Its methods name an action by its place in the sprite's list.
struct Runner<'a> {
    actor: Actor<'a>,
    actions: &'a [Scheduled],
    /// One for each of `actions`.
    runs: &'a mut [ActionRun],
    /// `None` if nothing waits for this sprite's events.
    pending_events: Option<&'a mut Vec<SpriteEvent>>,
    spawns: &'a mut VecDeque<PendingSpawn>,
    scene: &'a SceneData,
    camera: &'a mut Camera,
    touches: &'a mut Vec<Hit>,
    ended: &'a mut bool,
    removed: &'a mut Vec<SpriteIndex>,
    agenda: &'a mut Agenda,
}

impl World {
    #[inline]
    fn runner<'a>(&'a mut self, index: SpriteIndex, scene: &'a SceneData, subscriptions: &Subscriptions) -> Runner<'a> {
        let actions = &scene.defs[index.def].actions[..];
        let sprite = &mut self.sprites[index];
        if sprite.acted_in != self.frame {
            sprite.acted_in = self.frame;
            sprite.previous = sprite.position;
            sprite.travel = Vec2::ZERO;
        }
        let actor = Actor {
            sprites: &mut self.sprites,
            index,
            assets: &scene.assets,
            targets: &mut self.targets,
            rate: scene.rate,
            frame: self.frame,
            is_new: false,
            requests: &mut self.requests,
        };
        Runner {
            actor,
            actions,
            runs: &mut self.runs[index.def][index.slot * actions.len()..][..actions.len()],
            pending_events: subscriptions.is_watched(index.def).then_some(&mut self.pending_events),
            spawns: &mut self.spawns,
            scene,
            camera: &mut self.camera,
            touches: &mut self.contacts.touches,
            ended: &mut self.ended,
            removed: &mut self.removed,
            agenda: &mut self.agenda,
        }
    }

    /// A sprite's progress in each of its actions.
    pub fn runs_of(&self, index: SpriteIndex, scene: &SceneData) -> &[ActionRun] {
        let count = scene.defs[index.def].actions.len();
        &self.runs[index.def][index.slot * count..][..count]
    }

    /// Schedules the actions of a sprite that has just appeared, and begins those that are due at once.
    pub fn start_actions(&mut self, index: SpriteIndex, scene: &SceneData, subscriptions: &Subscriptions) {
        let mut runner = self.runner(index, scene, subscriptions);
        runner.actor.is_new = true;
        let now = runner.now();
        for (action, scheduled) in runner.actions.iter().enumerate() {
            if let Trigger::After(time) = &scheduled.trigger {
                runner.schedule(action, now + runner.actor.sample(time));
            }
        }
        runner.begin_those_due(0..runner.actions.len());
        runner.face_first_move();
    }

    /// Adds to this frame's tasks the actions whose alarms are set for it.
    pub fn ring_alarms(&mut self, scene: &SceneData) {
        while let Some(Alarm { frame, sprite, action }) = self.agenda.take_alarm(self.frame) {
            let Some(sprite) = self.sprites.index_of(sprite) else { continue };
            if self.runs_of(sprite, scene)[action].alarm == frame {
                self.agenda.next.push(TickTask { sprite, action });
            }
        }
    }

    /// Does one sprite's tasks for this frame, and begins the actions that follow any that end.
    #[inline]
    pub fn tick_actions(&mut self, tasks: &[TickTask], scene: &SceneData, subscriptions: &Subscriptions) {
        if tasks[0].action == TickTask::SEQUENCE {
            return;
        }
        let mut runner = self.runner(tasks[0].sprite, scene, subscriptions);
        // The actions before this one have had their turn.
        let mut next = 0;
        for task in tasks {
            if task.action < next || task.action == TickTask::SEQUENCE {
                continue;
            }
            next = task.action;
            loop {
                runner.tick(next);
                runner.put_on_agenda(next);
                next += 1;
                if !runner.is_next_in_chain(next) {
                    break;
                }
            }
        }
        runner.face_travel();
    }

    /// Handles a `when` event, by restarting an action and the "then" chain after it.
    pub fn restart_action(
        &mut self,
        index: SpriteIndex,
        action: usize,
        scene: &SceneData,
        subscriptions: &Subscriptions,
    ) {
        let mut runner = self.runner(index, scene, subscriptions);
        if runner.runs[action].spent {
            return;
        }
        let chain = runner.chain(action);
        for link in chain.clone() {
            runner.cancel(link);
            runner.runs[link].repeats = 0;
        }
        runner.schedule(action, runner.now());
        runner.begin_those_due(chain);
    }

    /// Handles an `until` event.
    pub fn end_action(&mut self, index: SpriteIndex, action: usize, scene: &SceneData, subscriptions: &Subscriptions) {
        let mut runner = self.runner(index, scene, subscriptions);
        if runner.runs[action].is_running() {
            runner.end(action, runner.now());
            runner.begin_those_due(runner.chain(action));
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

    /// Whether there is such an action, and it has `when = "then"`.
    fn follows_previous(&self, action: usize) -> bool {
        self.actions.get(action).is_some_and(|scheduled| matches!(scheduled.trigger, Trigger::Then))
    }

    /// An action and those that follow it by "then".
    fn chain(&self, first: usize) -> Range<usize> {
        let mut end = first + 1;
        while self.follows_previous(end) {
            end += 1;
        }
        first..end
    }

    /// Makes an action due, its `delay` after `when`.
    fn schedule(&mut self, action: usize, when: Time) {
        if self.runs[action].spent {
            return;
        }
        let scheduled = &self.actions[action];
        let start = self.actor.sample(&scheduled.delay).map_or(when, |delay| when + delay);
        self.runs[action].state = RunState::Due(self.instant(start));
        self.runs[action].spent = scheduled.once;
        self.put_on_agenda(action);
    }

    /// Makes sure that an action is ticked in the next frame in which it has work to do.
    #[inline]
    fn put_on_agenda(&mut self, action: usize) {
        let run = &mut self.runs[action];
        let frame = match &run.state {
            RunState::Idle => return,
            RunState::Due(due) => due.frame,
            RunState::Running { action, end } => action.next_work().min(end.map_or(u64::MAX, |end| end.frame)),
        };
        let now = self.actor.frame;
        if frame <= now + 1 {
            self.agenda.next.push(TickTask { sprite: self.actor.index, action });
            return;
        }
        // An alarm that comes sooner will do, since the action is put back on the agenda then.
        let has_alarm = (now + 1..=frame).contains(&run.alarm);
        if !has_alarm && frame != u64::MAX {
            run.alarm = frame;
            self.agenda.set_alarm(Alarm { frame, sprite: self.actor.sprite().id, action });
        }
    }

    /// Whether there is such an action, and it has just become due because the one before it ended.
    #[inline]
    fn is_next_in_chain(&self, action: usize) -> bool {
        let is_due = |run: &ActionRun| matches!(run.state, RunState::Due(due) if due.frame <= self.actor.frame);
        self.runs.get(action).is_some_and(is_due) && self.follows_previous(action)
    }

    #[inline]
    fn tick(&mut self, action: usize) {
        match &mut self.runs[action].state {
            RunState::Idle => {}
            // A sprite removed in this frame still does what is due, so that it can leave an explosion behind.
            RunState::Due(_) => self.begin_if_due(action),
            RunState::Running { .. } if self.actor.sprite().removed => {}
            RunState::Running { action: running, end } => {
                running.tick(&mut self.actor);
                let reached_end = end.filter(|end| end.frame <= self.actor.frame);
                if !self.actor.requests.is_empty() {
                    self.serve_requests(action);
                }
                if let Some(end) = reached_end {
                    self.end(action, end.time);
                }
            }
        }
    }

    fn begin_those_due(&mut self, actions: Range<usize>) {
        for action in actions {
            self.begin_if_due(action);
        }
    }

    fn begin_if_due(&mut self, action: usize) {
        let RunState::Due(due) = self.runs[action].state else { return };
        if due.frame > self.actor.frame {
            return;
        }
        let scheduled = &self.actions[action];
        if let Some(repeat) = &scheduled.repeat
            && self.go_back(action, repeat, due.time)
        {
            return;
        }
        let duration = self.actor.sample(&scheduled.duration);
        let started = scheduled.action.start(&mut self.actor, due.time, duration);
        self.serve_requests(action);
        let Some(started) = started else {
            self.end(action, due.time);
            return;
        };
        let end = started.length.map(|length| self.instant(due.time + length));
        self.runs[action].state = RunState::Running { action: started.running, end };
        if let Some(end) = end.filter(|end| end.frame <= self.actor.frame) {
            self.end(action, end.time);
        }
    }

    /// Begins a `repeat`'s chain again at `when`, unless it has played often enough. Says whether it did.
    fn go_back(&mut self, action: usize, repeat: &ChainRepeat, when: Time) -> bool {
        let run = &mut self.runs[action];
        if let Some(plays) = self.actor.sample(&repeat.plays) {
            run.repeats = (run.repeats + 1) % plays;
            if run.repeats == 0 {
                return false;
            }
        }
        run.state = RunState::Idle;
        // `once` limits the answers to an event, and not the plays of one answer.
        self.runs[action].spent = false;
        self.runs[repeat.first].spent = false;
        self.schedule(repeat.first, when);
        self.begin_those_due(repeat.first..action);
        true
    }

    /// Makes an action idle, without starting the one after it.
    fn cancel(&mut self, action: usize) {
        if let RunState::Running { action: mut running, .. } = std::mem::take(&mut self.runs[action].state) {
            running.stop(&mut self.actor);
        }
    }

    /// Makes an action idle, and schedules the one that follows it by "then".
    fn end(&mut self, action: usize, when: Time) {
        self.cancel(action);
        *self.ended |= !self.actions[action].recurs;
        if self.follows_previous(action + 1) {
            self.schedule(action + 1, when);
        }
    }

    /// Turns the sprite the way that it has travelled, and plays its sequence for that heading.
    #[inline]
    fn face_travel(&mut self) {
        let sprite = &mut self.actor.sprites[self.actor.index];
        sprite.face_travel();
        if let Some(clip) = sprite.update_heading() {
            // A new sprite keeps its `first_step`.
            let step = sprite.playback.filter(|_| self.actor.is_new).map_or(0, |playback| playback.step);
            let cue = sprite.play(clip, step, self.actor.assets, self.actor.frame);
            self.emit(EventKind::Cue(cue));
        }
    }

    /// Turns a new sprite the way that it is about to go, so that its first frame does not face backward.
    fn face_first_move(&mut self) {
        let sprite = self.actor.sprite();
        if sprite.faces == Faces::None && sprite.heading_clips.is_none() {
            return;
        }
        // Try the next tick with clones of its actions, and undo everything but the distance travelled.
        let saved = self.actor.sprite().clone();
        self.actor.frame += 1;
        for run in self.runs.iter() {
            if let RunState::Running { action, .. } = &run.state {
                action.clone().tick(&mut self.actor);
            }
        }
        self.actor.frame -= 1;
        self.actor.requests.clear();
        let sprite = self.actor.sprite();
        let travel = sprite.travel;
        *sprite = saved;
        sprite.travel = travel;
        self.face_travel();
    }

    /// Does what an action has just asked for.
    fn serve_requests(&mut self, action: usize) {
        let mut requests = std::mem::take(self.actor.requests);
        for request in requests.drain(..) {
            self.serve(request, action);
        }
        // Handing the list back saves allocating another.
        *self.actor.requests = requests;
    }

    fn serve(&mut self, request: ActionRequest, action: usize) {
        match request {
            ActionRequest::Steer(steered, steering) => {
                if let Some(drive) = self.runs[steered].drive() {
                    drive.steer(steering);
                }
            }
            ActionRequest::Reverse => {
                for drive in self.runs.iter_mut().filter_map(ActionRun::drive) {
                    drive.velocity = -drive.velocity;
                }
            }
            ActionRequest::Follow { def, has_position } => {
                self.camera.set_follow(def, has_position, self.actor.sprite(), self.scene);
            }
            ActionRequest::Touch(other) => {
                let own = self.actor.sprite().id;
                if own.def() != CAMERA {
                    self.touches.push((own.min(other), own.max(other)));
                }
            }
            ActionRequest::Spawn { template: def, relative } => {
                let spawner = &self.actor.sprites[self.actor.index];
                let (origin, orientation) = if relative {
                    let (origin, orientation) = self.actor.sprites.stance(spawner);
                    (origin, Some(orientation))
                } else {
                    (self.actor.sprites.in_world(spawner, spawner.position), None)
                };
                let seed = spawner.seed.with(self.actor.frame).with(action as u64);
                self.spawns.push_back(PendingSpawn { def, parent: None, origin, orientation, seed });
            }
            ActionRequest::Remove => {
                self.actor.sprite().removed = true;
                self.removed.push(self.actor.index);
                *self.ended = true;
            }
            ActionRequest::Cue(cue) => self.emit(EventKind::Cue(cue)),
            ActionRequest::Edge { halts } => {
                *self.ended |= halts;
                self.emit(EventKind::Edge);
            }
        }
    }

    fn emit(&mut self, kind: EventKind) {
        if let Some(pending_events) = &mut self.pending_events {
            pending_events.push(SpriteEvent { sprite: self.actor.sprite().id, kind });
        }
    }
}
