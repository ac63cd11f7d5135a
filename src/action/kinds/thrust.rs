//! `thrust`: power along a bearing, against friction.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{
        Action, Actor, Drive, Effects, Lasts, Running, Scope, Started, Steering,
        edge::{Barriers, EdgeKeys, Edges},
        heading::{Orient, bearing},
    },
    base::{Rate, Time, Vec2, sin_cos},
    keys::{Acceleration, At, Keys, RandomRange, Share, Speed, table},
    sprite::{DefId, Sprite},
};

/// The share of its velocity that a sprite keeps in each frame, unless the scene says.
const DEFAULT_FRICTION: f64 = 0.98;

table! {
    /// The keys of `thrust` that `set` can change.
    struct DriveKeys {
        /// [x, y] in pixels per frame, or per second when written "120/s".
        velocity: [RandomRange<Speed>; 2],
        /// The direction of the thrust in degrees, clockwise from up.
        bearing: RandomRange<f64>,
        /// Speed added along the bearing each frame, or written "600/s2".
        power: RandomRange<Acceleration>,
        /// The share of its velocity that it keeps each frame; 0.98 unless given.
        friction: RandomRange<Share>,
    }
}

table! {
    /// The keys of `thrust` that aim it.
    struct ThrustKeys {
        /// A sprite to take the bearing from; the nearest copy, if it has several.
        toward: At<String>,
        /// Turns the sprite to its bearing. Give the way that the art points; true is "right".
        orient: Orient,
    }
}

impl DriveKeys {
    /// This copy's values of the keys that are given.
    pub fn steering(&self, actor: &Actor) -> Steering {
        let orientation = actor.orientation();
        Steering {
            velocity: actor.sample(&self.velocity).map(|velocity| orientation.vector(velocity.into())),
            bearing: actor.sample(&self.bearing).map(|bearing| orientation.angle(bearing)),
            power: actor.sample(&self.power),
            friction: actor.sample(&self.friction),
        }
    }
}

/// A checked `thrust`.
pub(super) struct Thrust {
    drive: DriveKeys,
    /// The sprite that it pursues.
    toward: Option<DefId>,
    orient: Orient,
    barriers: Barriers,
}

impl FromKeys for Thrust {
    type OwnKeys = (DriveKeys, (ThrustKeys, EdgeKeys));

    fn new((drive, (keys, edges)): Self::OwnKeys, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        let aims = [("bearing", drive.bearing.is_some()), ("toward", keys.toward.is_some())];
        scope.reader.exclusive(timing.span.clone(), &aims);
        let toward = match &keys.toward {
            Some(name) => Some(scope.sprite(name)?),
            None => None,
        };
        Some(Self { drive, toward, orient: keys.orient.unwrap_or_default(), barriers: Barriers::new(edges, scope)? })
    }
}

impl Action for Thrust {
    fn lasts(&self) -> Lasts {
        Lasts::Duration
    }

    fn start(&self, actor: &mut Actor, _at: Time, duration: Option<Time>) -> Option<Started> {
        let mut drive =
            Drive { friction: DEFAULT_FRICTION, bearing: actor.orientation().angle(0.0), ..Drive::default() };
        drive.steer(self.drive.steering(actor));
        let edges = Edges::new(&self.barriers, actor);
        let mut thrusting = Thrusting { drive, toward: self.toward, orient: self.orient, edges };
        if actor.is_new {
            thrusting.aim(actor);
        }
        Started::new(thrusting, duration)
    }

    fn effects(&self) -> Effects {
        Effects { pursues: self.toward, ..self.barriers.effects() }
    }
}

/// One sprite's state in a `thrust`.
#[derive(Clone)]
struct Thrusting {
    drive: Drive,
    toward: Option<DefId>,
    orient: Orient,
    edges: Edges,
}

impl Thrusting {
    /// Takes the bearing of the nearest target, in whole degrees, and turns the sprite to its bearing.
    fn aim(&mut self, actor: &mut Actor) {
        if let Some(def) = self.toward {
            let own = &actor.sprites[actor.index];
            let here = actor.sprites.box_of(own).center();
            let target = actor.targets.nearest(def, here, own.id);
            if let Some(degrees) = target.and_then(|target| bearing(target - here)) {
                self.drive.bearing = (degrees + 0.5).floor();
            }
        }
        self.orient.turn(actor.sprite(), Some(self.drive.bearing));
    }
}

impl Running for Thrusting {
    fn tick(&mut self, actor: &mut Actor) {
        self.aim(actor);
        let Drive { velocity, bearing, power, friction } = &mut self.drive;
        let (sin, cos) = sin_cos(*bearing);
        *velocity = *velocity * *friction + Vec2::new(sin, -cos) * *power;
        self.edges.advance(velocity, actor);
    }

    fn drive(&mut self) -> Option<&mut Drive> {
        Some(&mut self.drive)
    }

    fn phase(&self, sprite: &Sprite, _: u64, _: Rate, out: &mut Vec<f64>) {
        let Drive { velocity: Vec2 { x, y }, bearing, power, friction } = self.drive;
        out.extend([x, y, bearing, power, friction]);
        self.edges.phase(sprite, out);
    }

    fn may_end_something(&self) -> bool {
        self.edges.may_end_something()
    }
}
