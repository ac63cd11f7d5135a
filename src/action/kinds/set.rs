//! `set`: changes a sprite's keys, or steers one of its running actions.

use super::{FromKeys, Refused, TimingKeys, thrust::DriveKeys};
use crate::{
    action::{Action, ActionRequest, Actor, Lasts, Scope, Started},
    base::Time,
    keys::{At, Keys, Table, table},
    sprite::{ChangeKeys, SpriteChanges},
};

table! {
    struct SetKeys {
        /// The `name` of a running `move` or `thrust` to give a new velocity, bearing, power or friction.
        action: At<String>,
    }
}

pub(super) struct Set {
    changes: SpriteChanges,
    steered: Option<(usize, DriveKeys)>,
}

impl FromKeys for Set {
    type OwnKeys = (Box<ChangeKeys>, (SetKeys, DriveKeys));

    fn new((changes, (keys, drive)): Self::OwnKeys, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        let (changed, steers) = (changes.given(), drive.given());
        let steered = match &keys.action {
            None if !steers.is_empty() => {
                return timing
                    .missing(scope.reader, &format!("`{}` needs `action`, the name of a move or thrust", steers[0]));
            }
            None if changed.is_empty() => return timing.missing(scope.reader, "this sets nothing"),
            None => None,
            Some(_) if steers.is_empty() => {
                return timing
                    .missing(scope.reader, "give the action a new `velocity`, `bearing`, `power` or `friction`");
            }
            Some(name) => match scope.actions.get(&name.value) {
                Some(&(index, kind)) if kind == "thrust" || (kind == "move" && steers == ["velocity"]) => {
                    Some((index, drive))
                }
                Some((_, Refused::KIND)) => return None,
                Some((_, kind)) => {
                    return scope
                        .reader
                        .refuse(name.span(), format!("a `{kind}` has no `{}`", steers[steers.len() - 1]));
                }
                None => {
                    return scope.reader.unknown("action", name.borrowed(), scope.actions.keys().map(String::as_str));
                }
            },
        };
        scope.check_camera(timing.span.clone(), &changed)?;
        if scope.owner_info().in_step && (changes.play.is_some() || changes.frame.is_some()) {
            return scope.reader.refuse(
                timing.span.clone(),
                "this sprite keeps in step with its parent, so set the parent's sequence",
            );
        }
        Some(Self {
            changes: SpriteChanges::new(changes, scope.owner_info().draws, scope.assets, scope.reader)?,
            steered,
        })
    }
}

impl Action for Set {
    fn lasts(&self) -> Lasts {
        Lasts::Instant
    }

    fn start(&self, actor: &mut Actor, _: Time, _: Option<Time>) -> Option<Started> {
        let cue = self.changes.apply(&mut actor.sprites[actor.index], actor.assets, actor.frame);
        let steering = self.steered.as_ref().map(|(index, drive)| ActionRequest::Steer(*index, drive.steering(actor)));
        actor.requests.extend(cue.map(ActionRequest::Cue).into_iter().chain(steering));
        None
    }
}
