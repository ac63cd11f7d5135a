//! `set`: changes a sprite's keys, or steers one of its running actions.

use super::{FromKeys, Refused, TimingKeys, thrust::DriveKeys};
use crate::{
    action::{Action, Actor, Lasts, Names, Request, Started},
    base::Time,
    keys::{At, Keys, Table, table},
    sprite::{ChangeKeys, Changes},
};

table! {
    struct SetKeys {
        /// The `name` of a running `move` or `thrust` to give a new velocity, bearing, power or friction.
        action: At<String>,
    }
}

pub(super) struct Set {
    changes: Changes,
    steered: Option<(usize, DriveKeys)>,
}

impl FromKeys for Set {
    type Keys = (Box<ChangeKeys>, (SetKeys, DriveKeys));

    fn new((changes, (keys, drive)): Self::Keys, timing: &Keys<TimingKeys>, names: &mut Names) -> Option<Self> {
        let (changed, steers) = (changes.given(), drive.given());
        let steered = match &keys.action {
            None if !steers.is_empty() => {
                return timing
                    .missing(names.reader, &format!("`{}` needs `action`, the name of a move or thrust", steers[0]));
            }
            None if changed.is_empty() => return timing.missing(names.reader, "this sets nothing"),
            None => None,
            Some(_) if steers.is_empty() => {
                return timing
                    .missing(names.reader, "give the action a new `velocity`, `bearing`, `power` or `friction`");
            }
            Some(name) => match names.actions.get(&name.value) {
                Some(&(index, kind)) if kind == "thrust" || (kind == "move" && steers == ["velocity"]) => {
                    Some((index, drive))
                }
                Some((_, Refused::KIND)) => return None,
                Some((_, kind)) => {
                    return names
                        .reader
                        .refuse(name.span(), format!("a `{kind}` has no `{}`", steers[steers.len() - 1]));
                }
                None => {
                    return names.reader.unknown("action", name.borrowed(), names.actions.keys().map(String::as_str));
                }
            },
        };
        names.check_camera(timing.span.clone(), &changed)?;
        if names.member().in_step && (changes.play.is_some() || changes.frame.is_some()) {
            return names.reader.refuse(
                timing.span.clone(),
                "this sprite keeps in step with its parent, so set the parent's sequence",
            );
        }
        Some(Self { changes: Changes::new(changes, names.member().draws, names.assets, names.reader)?, steered })
    }
}

impl Action for Set {
    fn lasts(&self) -> Lasts {
        Lasts::Instant
    }

    fn start(&self, actor: &mut Actor, _: Time, _: Option<Time>) -> Option<Started> {
        let cue = self.changes.apply(&mut actor.sprites[actor.seat], actor.assets, actor.frame);
        let steering = self.steered.as_ref().map(|(index, drive)| Request::Steer(*index, drive.steering(actor)));
        actor.requests.extend(cue.map(Request::Cue).into_iter().chain(steering));
        None
    }
}
