//! `set`: changes a sprite's keys, or steers one of its running actions.

use super::{FromKeys, Refused, TimingKeys, thrust::DriveKeys};
use crate::{
    action::{
        Action, ActionRequest, Actor, Effects, Lasts, Scope, Started,
        camera::{CameraChangeKeys, CameraZoom, FollowKey},
    },
    base::Time,
    keys::{At, KeySet, Keys, table},
    sprite::{ChangeKeys, DefId, SpriteChanges},
};

table! {
    /// The key of `set` that is neither a sprite's nor a drive's.
    struct SetKeys {
        /// The `name` of a running `move` or `thrust` to give a new velocity, bearing, power or friction.
        action: At<String>,
    }
}

/// A checked `set`.
pub(super) struct Set {
    changes: SpriteChanges,
    /// The place in the sprite's list of the action that it steers, and that action's new values.
    steered: Option<Box<(usize, DriveKeys)>>,
    zoom: Option<CameraZoom>,
    /// The sprite that the camera is to follow, or none, if that changes.
    follow: Option<Option<DefId>>,
}

impl FromKeys for Set {
    type OwnKeys = ((Box<ChangeKeys>, CameraChangeKeys), (SetKeys, DriveKeys));

    fn new((changes, (keys, drive)): Self::OwnKeys, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        let sprite_keys = changes.given();
        let (changes, camera) = changes;
        let drive_keys = drive.given();
        let steered = match (&keys.action, drive_keys.first()) {
            (Some(name), Some(_)) => Some(Box::new((find_steerable(name, &drive_keys, scope)?, drive))),
            (Some(_), None) => {
                let message = "give the action a new `velocity`, `bearing`, `power` or `friction`";
                return timing.missing(scope.reader, message);
            }
            (None, Some(key)) => {
                return timing.missing(scope.reader, &format!("`{key}` needs `action`, the name of a move or thrust"));
            }
            (None, None) if sprite_keys.is_empty() => return timing.missing(scope.reader, "this sets nothing"),
            (None, None) => None,
        };
        scope.check_owner(timing.span.clone(), &sprite_keys)?;
        let owner = scope.owner_info();
        if owner.in_step && (changes.play.is_some() || changes.frame.is_some()) {
            let message = "this sprite keeps in step with its parent, so set the parent's sequence";
            return scope.reader.refuse(timing.span.clone(), message);
        }
        let changes = SpriteChanges::new(changes, owner.draws, scope.assets, scope.reader)?;
        let follow = match camera.follow {
            Some(FollowKey(Some(name))) => Some(Some(scope.sprite(&name)?)),
            Some(FollowKey(None)) => Some(None),
            None => None,
        };
        Some(Self { changes, steered, zoom: camera.zoom, follow })
    }
}

/// The place of the named action in the sprite's list, if it has all of `drive_keys`.
fn find_steerable(name: &At<String>, drive_keys: &[&str], scope: &mut Scope) -> Option<usize> {
    let Some(&(index, kind)) = scope.actions.get(&name.value) else {
        return scope.reader.unknown("action", name.borrowed(), scope.actions.keys().map(String::as_str));
    };
    match kind {
        "thrust" => Some(index),
        "move" if drive_keys == ["velocity"] => Some(index),
        Refused::KIND => None,
        _ => scope.reader.refuse(name.span(), format!("a `{kind}` has no `{}`", drive_keys.last()?)),
    }
}

impl Action for Set {
    fn lasts(&self) -> Lasts {
        Lasts::Instant
    }

    fn start(&self, actor: &mut Actor, _: Time, _: Option<Time>) -> Option<Started> {
        if let Some(def) = self.follow {
            actor.requests.push(ActionRequest::Follow { def, has_position: self.changes.keys.position.is_some() });
        }
        let cue = self.changes.apply(&mut actor.sprites[actor.index], actor.assets, actor.frame);
        if let Some(cue) = cue {
            actor.requests.push(ActionRequest::Cue(cue));
        }
        if let Some((action, drive)) = self.steered.as_deref() {
            let steering = drive.steering(actor);
            actor.requests.push(ActionRequest::Steer(*action, steering));
        }
        if let Some(zoom) = actor.sample(&self.zoom) {
            actor.sprite().zoom = zoom;
        }
        None
    }

    fn effects(&self) -> Effects {
        Effects {
            may_end_otherwise: self.changes.keys.play.is_some(),
            watches: self.follow.flatten().into_iter().collect(),
            ..Effects::default()
        }
    }
}
