//! `path`: follows a line through points at a constant speed.

use std::sync::Arc;

use super::{FromKeys, TimingKeys};
use crate::{
    action::{
        Action, Actor, Effects, Lasts, Running, Scope, Started,
        heading::{Orient, bearing},
        passes::{PassKeys, Passes},
        polyline::Polyline,
    },
    base::{Rate, Time},
    keys::{At, Keys, RandomRange, Sample, Seed, Speed, table},
    sprite::Sprite,
};

/// The most frames that a pass at a set speed can take, which keeps the count exact in a float.
const MOST_FRAMES: f64 = 1e15;
/// Keeps a pass that takes a hair over a whole number of frames, by rounding error, from taking one more.
const FRAME_TOLERANCE: f64 = 1e-9;

table! {
    /// The keys of `path`, besides those for passes.
    struct PathKeys {
        /// The positions to pass through, from the first. End on the first to close the path.
        points: At<Vec<[RandomRange<f64>; 2]>>,
        /// Curves through the points in place of turning at them.
        smooth: bool,
        /// In place of `duration`: pixels per frame, or per second when written "120/s".
        speed: At<RandomRange<Speed>>,
        /// Turns the sprite along the path. Give the way that the art points; true is "right".
        orient: Orient,
    }
}

/// A checked `path`.
pub(super) struct Path {
    points: Vec<[RandomRange<f64>; 2]>,
    smooth: bool,
    /// The line, unless each copy draws its own points.
    shared: Option<Arc<Polyline>>,
    /// `None` if it has a `duration`.
    speed: Option<At<RandomRange<Speed>>>,
    orient: Orient,
    passes: PassKeys,
    /// The sprite has no `position`, so it would otherwise show at [0, 0] for a frame.
    places_sprite: bool,
}

impl FromKeys for Path {
    type OwnKeys = (PathKeys, PassKeys);

    fn new((keys, passes): Self::OwnKeys, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        let points = match keys.points {
            Some(points) if points.len() >= 2 => points.value,
            _ => return timing.missing(scope.reader, "a path needs two `points` or more"),
        };
        match (&keys.speed, &timing.duration) {
            (Some(speed), Some(_)) => return scope.reader.refuse(speed.span(), "give `duration` or `speed`, not both"),
            (Some(speed), _) if speed.least() <= 0.0 => {
                return scope.reader.refuse(speed.span(), "a speed must be above 0");
            }
            (None, None) => return timing.missing(scope.reader, "a path needs a `duration` or a `speed`"),
            _ => passes.check(timing, scope.reader)?,
        }
        let smooth = keys.smooth.unwrap_or(false);
        let is_fixed = points.iter().flatten().all(|number| matches!(number, RandomRange::Fixed(_)));
        Some(Self {
            shared: is_fixed.then(|| line_through(&points, smooth, Seed::default())),
            points,
            smooth,
            speed: keys.speed,
            orient: keys.orient.unwrap_or_default(),
            passes,
            places_sprite: !scope.owner_info().has_position,
        })
    }
}

/// The line of the copy that has this seed.
fn line_through(points: &[[RandomRange<f64>; 2]], smooth: bool, seed: Seed) -> Arc<Polyline> {
    let points = points.iter().map(|point| point.sample(seed).into()).collect();
    Arc::new(Polyline::new(points, smooth))
}

impl Action for Path {
    fn lasts(&self) -> Lasts {
        self.passes.lasts()
    }

    fn start(&self, actor: &mut Actor, at: Time, duration: Option<Time>) -> Option<Started> {
        let line = self.shared.clone().unwrap_or_else(|| line_through(&self.points, self.smooth, actor.seed()));
        let passes = match actor.sample(&self.speed) {
            None => Passes::new(&self.passes, at, duration?, actor),
            Some(speed) => {
                let exact = (line.length() / speed).clamp(1.0, MOST_FRAMES);
                let frames = (exact - FRAME_TOLERANCE).ceil();
                let mut passes = Passes::new(&self.passes, at, actor.rate.period() * frames as u64, actor);
                passes.speedup = (frames / exact).max(1.0);
                passes
            }
        };
        if actor.is_new {
            let (position, heading) = line.at(0.0);
            self.orient.turn(actor.sprite(), bearing(heading));
            if self.places_sprite {
                actor.sprite().position = position;
            }
        }
        let mut following = Following { line, orient: self.orient, passes };
        if following.passes.is_instant() {
            following.tick(actor);
        }
        let length = following.passes.length;
        Started::new(following, length)
    }

    fn effects(&self) -> Effects {
        let bytes_per_copy = if self.shared.is_some() { 0 } else { Polyline::bytes(self.points.len(), self.smooth) };
        Effects { bytes_per_copy, ..Effects::default() }
    }
}

/// One sprite's state in a `path`.
#[derive(Clone)]
struct Following {
    line: Arc<Polyline>,
    orient: Orient,
    passes: Passes,
}

impl Running for Following {
    fn tick(&mut self, actor: &mut Actor) {
        let progress = self.passes.advance(actor.frame, actor.rate);
        let (position, heading) = self.line.at(progress.share);
        let sprite = actor.sprite();
        if progress.restarted {
            sprite.position = position;
        } else {
            sprite.travel_to(position);
        }
        let heading = if progress.backward { -heading } else { heading };
        self.orient.turn(sprite, bearing(heading));
    }

    fn phase(&self, _: &Sprite, frame: u64, rate: Rate, out: &mut Vec<f64>) {
        self.passes.phase(frame, rate, out);
    }
}
