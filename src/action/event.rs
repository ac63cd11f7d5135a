//! The events that an action's `when` or `until` can wait for.

use super::Scope;
use crate::{
    keys::{At, Keys, RandomRange, table},
    sprite::{ClipId, Cue, DefId},
};

table! {
    /// An event as a table.
    struct EventKeys {
        /// Watches that sprite in place of this one.
        sprite: At<String>,
        /// Its hitbox begins to overlap that sprite's.
        hits: At<String>,
        /// Its box begins to hold this point.
        covers: [RandomRange<f64>; 2],
        /// A step of this sequence begins.
        plays: At<String>,
        /// The step for `plays`; 0 unless given.
        step: At<u32>,
        /// The last hold of this sequence runs out.
        finishes: At<String>,
        /// An edge rule begins to act on it.
        edge: bool,
    }
}

/// The events that an action waits for.
pub(crate) struct EventFilter {
    /// The sprite that they happen to.
    pub def: DefId,
    /// Whether they must happen to the waiting copy itself, or may happen to any.
    pub own: bool,
    pub condition: Condition,
}

/// What must happen to a sprite.
pub(crate) enum Condition {
    /// Its hitbox begins to overlap that of a copy of this.
    Hits(DefId),
    /// Its box begins to hold this point of the world.
    Covers([RandomRange<f64>; 2]),
    /// Its sequence begins a step, or finishes.
    Cue(Cue),
    /// An edge rule begins to act on it.
    Edge,
}

impl EventFilter {
    /// Checks the keys and looks up their names.
    pub(super) fn new(keys: &Keys<EventKeys>, scope: &mut Scope) -> Option<Self> {
        let subject = match &keys.sprite {
            Some(name) => scope.sprite(name)?,
            None => scope.owner,
        };
        if let (Some(step), None) = (&keys.step, &keys.plays) {
            return scope.reader.refuse(step.span(), "`step` goes with `plays`");
        }
        // A layer has no cues of its own, since its leader does the playing.
        let (leader, _) = scope.directory.leader(subject);
        let condition = match (&keys.hits, &keys.covers, &keys.plays, &keys.finishes, keys.edge) {
            (Some(other), None, None, None, None) => Condition::Hits(scope.sprite(other)?),
            (None, Some(point), None, None, None) => Condition::Covers(point.clone()),
            (None, None, Some(name), None, None) => Condition::Cue(step_cue(leader, name, keys, scope)?),
            (None, None, None, Some(name), None) => Condition::Cue(finish_cue(leader, name, scope)?),
            (None, None, None, None, Some(true)) => Condition::Edge,
            _ => {
                let message = "an event is one of `hits`, `covers`, `plays`, `finishes` and `edge = true`";
                return keys.missing(scope.reader, message);
            }
        };
        let def = if matches!(condition, Condition::Cue(_)) { leader } else { subject };
        Some(Self { def, own: keys.sprite.is_none() && def == subject, condition })
    }
}

/// The cue for `plays`.
fn step_cue(def: DefId, name: &At<String>, keys: &Keys<EventKeys>, scope: &mut Scope) -> Option<Cue> {
    let clip = find_clip(def, name, scope)?;
    let step = keys.step.as_deref().copied().unwrap_or(0);
    let last = scope.assets.clip(clip).steps.len() as u32 - 1;
    if step > last {
        return scope.reader.refuse(keys.span.clone(), format!("the steps of `{}` run from 0 to {last}", name.value));
    }
    Some(Cue::Step { clip, step })
}

/// The cue for `finishes`.
fn finish_cue(def: DefId, name: &At<String>, scope: &mut Scope) -> Option<Cue> {
    let clip = find_clip(def, name, scope)?;
    if scope.assets.clip(clip).plays.is_none() {
        let message = format!("`{}` loops, so it never finishes; give it `loop = false` or a `next`", name.value);
        return scope.reader.refuse(name.span(), message);
    }
    Some(Cue::Finish { clip })
}

fn find_clip(def: DefId, name: &At<String>, scope: &mut Scope) -> Option<ClipId> {
    scope.directory.entries[def].draws.clip(name.borrowed(), scope.assets, scope.reader)
}
