//! What sprites do. Each kind of action is one file in `kinds/`, which holds its keys and its behaviour.

mod camera;
mod ease;
mod edge;
mod event;
mod heading;
mod kinds;
mod obstacles;
mod passes;
mod polyline;
mod scope;
mod targets;
mod timer;
mod timing;

pub(crate) use camera::CameraZoom;
pub(crate) use event::{Condition, EventFilter};
pub(crate) use scope::{Scope, SpriteDirectory, SpriteInfo, unfit_words};
pub(crate) use targets::TargetIndex;
pub(crate) use timing::{ActionEntry, ChainRepeat, Scheduled, Trigger};

use crate::{
    base::{Rate, Time, Vec2},
    keys::{Count, RandomRange, Sample, Seed},
    sprite::{Assets, Cue, DefId, Orientation, Sprite, SpriteId, SpriteIndex, Sprites},
};

/// An action as the scene describes it, checked and shared by every copy of its sprite.
pub(crate) trait Action: Send + Sync {
    /// What ends it.
    fn lasts(&self) -> Lasts;

    /// Begins it at the exact time `at`. An instant action does all its work here, and gives `None`.
    fn start(&self, actor: &mut Actor, at: Time, duration: Option<Time>) -> Option<Started>;

    /// What it may do, besides changing its own sprite.
    fn effects(&self) -> Effects {
        Effects::default()
    }
}

/// What the simulation must know of an action before it runs.
#[derive(Default)]
pub(crate) struct Effects {
    /// Whether it can remove its sprite.
    pub removes: bool,
    /// Whether it can stop its sprite at an edge, or begin a sequence that finishes.
    pub may_end_otherwise: bool,
    /// The template that it spawns and, for an emitter, the longest that the period can be.
    pub spawns: Option<(DefId, Option<Time>)>,
    /// The sprite that it steers toward.
    pub pursues: Option<DefId>,
    /// The other sprites whose places it depends on.
    pub watches: Vec<DefId>,
    /// For a `repeat`: how many times its chain plays.
    pub repeats: Option<ChainPlays>,
    /// The memory that each copy of the sprite needs for it, where that grows with what the scene says.
    pub bytes_per_copy: u64,
}

/// How many times a "then" chain plays; `None` is for ever.
pub(crate) type ChainPlays = Option<RandomRange<Count>>;

/// What ends an action.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lasts {
    /// It is over as soon as it begins.
    Instant,
    /// Its `duration` or `until`; without either it runs for ever.
    Duration,
    /// Its last play, or `until`.
    Plays,
    /// Only `until`.
    Endless,
}

/// A lasting action that has begun.
pub(crate) struct Started {
    pub running: Box<dyn Running>,
    /// `None` is for ever.
    pub length: Option<Time>,
}

impl Started {
    fn new(running: impl Running + 'static, length: Option<Time>) -> Option<Self> {
        Some(Self { running: Box::new(running), length })
    }
}

/// One sprite's state in a lasting action.
pub(crate) trait Running: CloneRunning + Send + Sync {
    /// Does one frame's work.
    fn tick(&mut self, actor: &mut Actor);

    /// The next frame in which [`tick`](Self::tick) has anything to do. It may still be called before that.
    fn next_work(&self) -> u64 {
        0
    }

    /// Tidies up when the action ends or is restarted.
    fn stop(&mut self, _actor: &mut Actor) {}

    /// Its velocity and controls, if it has them.
    fn drive(&mut self) -> Option<&mut Drive> {
        None
    }

    /// Adds to `out` the numbers that decide what it does after `frame`. If they recur, the scene may loop.
    fn phase(&self, sprite: &Sprite, frame: u64, rate: Rate, out: &mut Vec<f64>);

    /// Whether it may yet bring something to an end, other than itself.
    fn may_end_something(&self) -> bool {
        false
    }
}

/// Lets a boxed [`Running`] be cloned, as a simulation must be.
pub(crate) trait CloneRunning {
    fn boxed_clone(&self) -> Box<dyn Running>;
}

impl<T: Running + Clone + 'static> CloneRunning for T {
    fn boxed_clone(&self) -> Box<dyn Running> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Running> {
    fn clone(&self) -> Self {
        (**self).boxed_clone()
    }
}

/// What `set` and `reverse` can change in a running `move` or `thrust`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Drive {
    /// Pixels per frame.
    pub velocity: Vec2,
    /// The direction of thrust in degrees, clockwise from up.
    pub bearing: f64,
    /// The speed that thrust adds in each frame.
    pub power: f64,
    /// The share of its velocity that it keeps in each frame.
    pub friction: f64,
}

/// New values for parts of a [`Drive`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Steering {
    pub velocity: Option<Vec2>,
    pub bearing: Option<f64>,
    pub power: Option<f64>,
    pub friction: Option<f64>,
}

impl Drive {
    pub fn steer(&mut self, steering: Steering) {
        self.velocity = steering.velocity.unwrap_or(self.velocity);
        self.bearing = steering.bearing.unwrap_or(self.bearing);
        self.power = steering.power.unwrap_or(self.power);
        self.friction = steering.friction.unwrap_or(self.friction);
    }
}

/// What an action asks of the simulation, beyond changing its own sprite.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ActionRequest {
    /// Changes the drive of the action at this place in the sprite's list.
    Steer(usize, Steering),
    /// Reverses every velocity of this sprite.
    Reverse,
    /// Makes copies of a template here; if `relative`, turned as this sprite is.
    Spawn { template: DefId, relative: bool },
    /// Makes the camera follow another sprite, or none. `has_position` if the same action gives it a position.
    Follow { def: Option<DefId>, has_position: bool },
    /// This sprite has been stopped by that one.
    Touch(SpriteId),
    /// Removes this sprite.
    Remove,
    /// A sequence began.
    Cue(Cue),
    /// An edge rule began to act; `halts` if it is `stop`.
    Edge { halts: bool },
}

/// The sprite that an action works on, and the world around it.
pub(crate) struct Actor<'a> {
    pub sprites: &'a mut Sprites,
    /// Which of `sprites` it works on.
    pub index: SpriteIndex,
    pub assets: &'a Assets,
    /// Where the sprites that it pursues or runs against were before any copy of this one acted.
    pub targets: &'a mut TargetIndex,
    pub rate: Rate,
    pub frame: u64,
    /// It appears in this frame, so it can be aimed and placed before it is first seen.
    pub is_new: bool,
    /// The simulation serves these as soon as the action returns.
    pub requests: &'a mut Vec<ActionRequest>,
}

impl Actor<'_> {
    /// The sprite that the action belongs to.
    #[inline]
    pub fn sprite(&mut self) -> &mut Sprite {
        &mut self.sprites[self.index]
    }

    /// How the sprite's movements are turned.
    pub fn orientation(&self) -> Orientation {
        self.sprites[self.index].orientation
    }

    pub fn seed(&self) -> Seed {
        self.sprites[self.index].seed
    }

    /// This copy's own value of something that may be a random range.
    pub fn sample<T: Sample>(&self, random: &T) -> T::Value {
        random.sample(self.seed())
    }
}
