//! Detects a frame's events, and finds the actions that wait for them.

use rustc_hash::FxHashSet;

use super::{
    grid::Grid,
    hits,
    runs::State,
    subscriptions::{Listener, Subscriptions},
    world::World,
};
use crate::{
    action::{Event, EventKind},
    base::{Area, Result, Vec2, limits},
    keys::Roll,
    scene::SceneData,
    sprite::{Assets, Cue, SpriteId, SpriteIndex, Sprites},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Happening {
    pub sprite: SpriteId,
    pub what: What,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum What {
    Hit(SpriteId),
    Covers(Vec2),
    Cue(Cue),
    Edge,
    Spawn,
    Remove,
}

/// What overlapped in the last frame, sorted, since only the beginning of an overlap is an event.
#[derive(Clone, Default)]
pub(super) struct Contacts {
    hits: Vec<hits::Pair>,
    /// The listener, its copy, and the sprite whose box holds its point.
    covers: Vec<(Listener, u32, SpriteId)>,
}

impl Contacts {
    /// Forgets hits that an answer has undone, so that meeting again in the next frame is a new hit.
    pub fn forget_parted(&mut self, sprites: &Sprites, assets: &Assets) {
        let hitbox = |id| hits::hitbox(sprites, sprites.find(id)?, assets);
        self.hits.retain(|&(a, b)| hitbox(a).zip(hitbox(b)).is_some_and(|(a, b)| a.overlaps(b)));
    }
}

/// An action to start or end: the sprite, the action's place in its list, and whether to start it.
type Answer = (SpriteId, usize, bool);

impl World {
    /// Says whether any event was answered.
    pub fn detect_and_answer(&mut self, script: &SceneData, subscriptions: &Subscriptions) -> Result<bool> {
        self.happened.clear();
        self.happened.append(&mut self.pending);
        if subscriptions.everything || !subscriptions.pairs.is_empty() {
            let overlapping =
                hits::overlapping(&self.sprites, script, (!subscriptions.everything).then_some(&subscriptions.pairs))?;
            let mut before = self.contacts.hits.iter().peekable();
            for pair in &overlapping {
                while before.next_if(|old| *old < pair).is_some() {}
                if before.peek() != Some(&pair) {
                    self.happened.push(Happening { sprite: pair.0, what: What::Hit(pair.1) });
                }
            }
            self.contacts.hits = overlapping;
        }
        let mut answers = self.listeners_of_happenings(script, subscriptions);
        self.detect_covers(script, subscriptions, &mut answers)?;
        let mut answers = Vec::from_iter(answers);
        answers.sort_unstable();
        // An `until` ends only what was running when its event was detected, not what another answer starts.
        let is_running = |seat, action: usize| matches!(self.runs_of(seat, script)[action].state, State::Running(..));
        let seated =
            answers.into_iter().filter_map(|(id, action, starts)| Some((self.sprites.seat(id)?, action, starts)));
        let answers: Vec<(SpriteIndex, usize, bool)> =
            seated.filter(|&(seat, action, starts)| starts || is_running(seat, action)).collect();
        for &(seat, action, starts) in &answers {
            if starts {
                self.restart_action(seat, action, script, subscriptions)
            } else {
                self.end_action(seat, action, script, subscriptions)
            }
        }
        Ok(!answers.is_empty())
    }

    fn listeners_of_happenings(&self, script: &SceneData, subscriptions: &Subscriptions) -> FxHashSet<Answer> {
        // In a heap, each sprite is told of thousands of hits.
        let (mut answers, mut for_every_copy) = (FxHashSet::default(), FxHashSet::default());
        let mut hear = |sprite: SpriteId, what: What| {
            for &listener in &subscriptions.listeners[sprite.def as usize] {
                let Some(event) = listener.event(script) else { continue };
                let matches = match (&event.kind, what) {
                    (EventKind::Hits(def), What::Hit(other)) => *def == other.def as usize,
                    (EventKind::Cue(wanted), What::Cue(cue)) => *wanted == cue,
                    (kind, what) => matches!((kind, what), (EventKind::Edge, What::Edge)),
                };
                match (matches, event.own) {
                    (true, true) => _ = answers.insert((sprite, listener.action, listener.starts)),
                    (true, false) => _ = for_every_copy.insert(listener),
                    _ => {}
                }
            }
        };
        for happening in &self.happened {
            hear(happening.sprite, happening.what);
            if let What::Hit(other) = happening.what {
                hear(other, What::Hit(happening.sprite));
            }
        }
        for Listener { def, action, starts } in for_every_copy {
            answers.extend(self.sprites.defs[def].iter().map(|body| (body.id, action, starts)));
        }
        answers
    }

    fn detect_covers(
        &mut self,
        script: &SceneData,
        subscriptions: &Subscriptions,
        answers: &mut FxHashSet<Answer>,
    ) -> Result<()> {
        let (sprites, already_told) = (&self.sprites, self.happened.len());
        let (mut covering, mut holders) = (Vec::new(), Vec::new());
        for &listener in &subscriptions.covers {
            let Some(Event { def, own, kind: EventKind::Covers(point) }) = listener.event(script) else { continue };
            let watched = &sprites.defs[*def];
            let boxes: Vec<Area> = watched.iter().map(|body| sprites.box_of(body)).collect();
            let grid = (!own).then(|| Grid::new(&boxes));
            for (index, body) in sprites.defs[listener.def].iter().enumerate() {
                let point = Vec2::from(point.roll(body.seed));
                let spot = Area { low: point, high: point.map(f64::next_up) };
                match &grid {
                    Some(grid) => grid.overlapping(spot, |holder| holders.push(holder)),
                    None => holders.extend(boxes[index].holds(point).then_some(index)),
                }
                holders.sort_unstable();
                for holder in holders.drain(..).map(|holder| &watched[holder]).filter(|holder| !holder.removed) {
                    let contact = (listener, body.id.copy, holder.id);
                    if self.contacts.covers.binary_search(&contact).is_err() {
                        answers.insert((body.id, listener.action, listener.starts));
                        let happening = Happening { sprite: holder.id, what: What::Covers(point) };
                        if self.happened[already_told..].last() != Some(&happening) {
                            self.happened.push(happening);
                        }
                    }
                    covering.push(contact);
                }
                limits::OVERLAPS.check(covering.len() as u64)?;
            }
        }
        self.contacts.covers = covering;
        Ok(())
    }
}
