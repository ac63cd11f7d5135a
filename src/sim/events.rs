//! Detects a frame's events, and starts or ends the actions that wait for them.

use rustc_hash::FxHashSet;

use super::{
    grid::CollisionGrid,
    hits::{self, Hit},
    subscriptions::{Listener, Response, Subscriptions},
    world::World,
};
use crate::{
    action::{Condition, EventFilter},
    base::{Area, Result, Vec2, limits},
    keys::Sample,
    scene::SceneData,
    sprite::{Assets, Cue, SpriteId, Sprites},
};

/// Something that happened to a sprite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SpriteEvent {
    pub sprite: SpriteId,
    pub kind: EventKind,
}

/// What can happen to a sprite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum EventKind {
    /// Its hitbox began to overlap that of this later sprite.
    Hit(SpriteId),
    /// Its box began to hold this point.
    Covers(Vec2),
    /// Its sequence began a step, or finished.
    Cue(Cue),
    /// An edge rule began to act on it.
    Edge,
    Spawn,
    Remove,
}

impl EventKind {
    /// Whether an action with this condition waits for it. `covers` is matched where it is detected.
    #[inline]
    fn meets(self, condition: &Condition) -> bool {
        match (condition, self) {
            (Condition::Hits(def), Self::Hit(other)) => *def == other.def(),
            (Condition::Cue(wanted), Self::Cue(cue)) => *wanted == cue,
            (Condition::Edge, Self::Edge) => true,
            _ => false,
        }
    }
}

/// What overlapped in the last frame, since only the beginning of an overlap is an event. The lists are sorted.
#[derive(Clone, Default)]
pub(super) struct Contacts {
    hits: Vec<Hit>,
    covers: Vec<CoveredPoint>,
    /// The pairs of which one has stopped the other in this frame. They count as overlapping. Sorted once detected.
    pub touches: Vec<Hit>,
}

/// The point of a `covers` event, lying in a sprite's box.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CoveredPoint {
    listener: Listener,
    /// The copy that listens. Each may have a random point of its own.
    copy: u32,
    /// The sprite whose box holds the point.
    holder: SpriteId,
}

impl Contacts {
    /// Forgets hits that an action has just undone, so that meeting again in the next frame is a new hit.
    pub fn forget_parted(&mut self, sprites: &Sprites, assets: &Assets) {
        let hitbox = |id| sprites.hitbox(sprites.find(id)?, assets);
        self.hits.retain(|&(a, b)| match (hitbox(a), hitbox(b)) {
            _ if self.touches.binary_search(&(a, b)).is_ok() => true,
            (Some(a), Some(b)) => a.overlaps(b),
            _ => false,
        });
    }
}

/// An action of one sprite that an event starts or ends. These sort in the order in which they are carried out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Reaction {
    sprite: SpriteId,
    /// The action's place in the sprite's list.
    action: usize,
    response: Response,
}

impl Reaction {
    fn new(sprite: SpriteId, listener: Listener) -> Self {
        Self { sprite, action: listener.action, response: listener.response }
    }
}

impl World {
    /// Finds this frame's events and reacts to them. Says whether any action was affected.
    pub fn dispatch_events(&mut self, scene: &SceneData, subscriptions: &Subscriptions) -> Result<bool> {
        self.events.clear();
        self.events.append(&mut self.pending_events);
        self.detect_hits(scene, subscriptions)?;
        let mut reactions = self.reactions_to_events(scene, subscriptions);
        self.detect_covers(scene, subscriptions, &mut reactions)?;
        let mut reactions = Vec::from_iter(reactions);
        reactions.sort_unstable();

        // An `until` ends only what was running when its event was detected, not what another reaction starts.
        let mut due = Vec::new();
        for reaction in reactions {
            let Some(index) = self.sprites.index_of(reaction.sprite) else { continue };
            if reaction.response == Response::Restart || self.runs_of(index, scene)[reaction.action].is_running() {
                due.push((index, reaction));
            }
        }
        for &(index, reaction) in &due {
            self.sprites[index].catch_up(self.frame, &scene.assets);
            match reaction.response {
                Response::Restart => self.restart_action(index, reaction.action, scene, subscriptions),
                Response::End => self.end_action(index, reaction.action, scene, subscriptions),
            }
            self.note_changes(index, &scene.assets, subscriptions);
        }
        self.targets.clear();
        Ok(!due.is_empty())
    }

    /// Adds an event for each overlap of hitboxes that was not there in the last frame.
    fn detect_hits(&mut self, scene: &SceneData, subscriptions: &Subscriptions) -> Result<()> {
        let mut overlaps = if subscriptions.everything {
            hits::among_all(&self.sprites, &scene.assets)?
        } else {
            hits::between_defs(&subscriptions.hit_pairs, &self.sprites, &scene.assets)?
        };
        if !self.contacts.touches.is_empty() {
            self.contacts.touches.sort_unstable();
            overlaps.extend(&self.contacts.touches);
            overlaps.sort();
            overlaps.dedup();
        }
        // Both lists are sorted, so one pass finds what is new.
        let mut previous = self.contacts.hits.iter().peekable();
        for hit in &overlaps {
            while previous.next_if(|old| *old < hit).is_some() {}
            if previous.peek() != Some(&hit) {
                let (earlier, later) = *hit;
                self.events.push(SpriteEvent { sprite: earlier, kind: EventKind::Hit(later) });
            }
        }
        self.contacts.hits = overlaps;
        Ok(())
    }

    /// The reactions to the events found so far. It is a set because in a pile each sprite has thousands of hits.
    fn reactions_to_events(&self, scene: &SceneData, subscriptions: &Subscriptions) -> FxHashSet<Reaction> {
        let mut reactions = FxHashSet::default();
        let mut for_every_copy = FxHashSet::default();
        let mut notify = |sprite: SpriteId, kind: EventKind| {
            for &listener in &subscriptions.listeners[sprite.def()] {
                let Some(filter) = listener.filter(scene) else { continue };
                if !kind.meets(&filter.condition) {
                    continue;
                }
                if filter.own {
                    reactions.insert(Reaction::new(sprite, listener));
                } else {
                    for_every_copy.insert(listener);
                }
            }
        };
        for event in &self.events {
            notify(event.sprite, event.kind);
            if let EventKind::Hit(other) = event.kind {
                notify(other, EventKind::Hit(event.sprite));
            }
        }
        for listener in for_every_copy {
            for sprite in &self.sprites.copies[listener.def] {
                reactions.insert(Reaction::new(sprite.id, listener));
            }
        }
        reactions
    }

    /// Adds an event, and its reaction, for each box that has begun to hold a point that some action watches.
    fn detect_covers(
        &mut self,
        scene: &SceneData,
        subscriptions: &Subscriptions,
        reactions: &mut FxHashSet<Reaction>,
    ) -> Result<()> {
        let first_new_event = self.events.len();
        let mut covered = Vec::new();
        let mut holder_slots = Vec::new();
        // Many listeners may watch one sprite, whose boxes are then measured once.
        let mut boxes = Vec::new();
        let mut measured = None;
        for &listener in &subscriptions.covers {
            if self.sprites.copies[listener.def].is_empty() {
                continue;
            }
            let Some(EventFilter { def, own, condition: Condition::Covers(point) }) = listener.filter(scene) else {
                continue;
            };
            let watched = &self.sprites.copies[*def];
            if measured.replace(def) != Some(def) {
                boxes.clear();
                boxes.extend(watched.iter().map(|sprite| self.sprites.box_of(sprite)));
            }
            // A sprite that watches itself has only one box to try.
            let grid = if *own { None } else { Some(CollisionGrid::new(&boxes)) };

            for (slot, sprite) in self.sprites.copies[listener.def].iter().enumerate() {
                let point = Vec2::from(point.sample(sprite.seed));
                if let Some(grid) = &grid {
                    let smallest_area = Area { low: point, high: point.map(f64::next_up) };
                    grid.overlapping(smallest_area, |holder| holder_slots.push(holder));
                    holder_slots.sort_unstable();
                } else if boxes[slot].holds(point) {
                    holder_slots.push(slot);
                }

                for holder_slot in holder_slots.drain(..) {
                    let holder = &watched[holder_slot];
                    if holder.removed {
                        continue;
                    }
                    let contact = CoveredPoint { listener, copy: sprite.id.copy, holder: holder.id };
                    covered.push(contact);
                    if self.contacts.covers.binary_search(&contact).is_ok() {
                        continue;
                    }
                    reactions.insert(Reaction::new(sprite.id, listener));
                    // Many copies may watch the same point, which is still one event.
                    let event = SpriteEvent { sprite: holder.id, kind: EventKind::Covers(point) };
                    if self.events[first_new_event..].last() != Some(&event) {
                        self.events.push(event);
                    }
                }
                limits::OVERLAPS.check(covered.len() as u64)?;
            }
        }
        self.contacts.covers = covered;
        Ok(())
    }
}
