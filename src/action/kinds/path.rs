//! `path`: follows a line through points at a constant speed.

use std::sync::Arc;

use super::{FromKeys, TimingKeys};
use crate::{
    action::{
        Action, Actor, Effects, Lasts, Running, Scope, Started,
        heading::{Orient, bearing},
        passes::{PassKeys, Passes},
    },
    base::{Rate, Time, Vec2},
    keys::{At, Keys, RandomRange, Sample, Seed, Speed, table},
    sprite::Sprite,
};

/// How many straight pieces stand for the curve between two points.
const PIECES: u32 = 64;

table! {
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

pub(super) struct Path {
    points: Vec<[RandomRange<f64>; 2]>,
    smooth: bool,
    /// The line, unless each copy draws its own points.
    shared: Option<Arc<Polyline>>,
    speed: Option<At<RandomRange<Speed>>>,
    orient: Orient,
    passes: PassKeys,
    /// The sprite has no `position`, so it would otherwise show at [0, 0] for a frame.
    places_sprite: bool,
}

impl FromKeys for Path {
    type OwnKeys = (PathKeys, PassKeys);

    fn new((keys, passes): Self::OwnKeys, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        let points = keys.points.filter(|points| points.len() >= 2);
        let points = points.or_else(|| timing.missing(scope.reader, "a path needs two `points` or more"))?.value;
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
        let shared = is_fixed.then(|| Polyline::new(&points, smooth, Seed::default()));
        let (orient, places_sprite) = (keys.orient.unwrap_or_default(), !scope.owner_info().has_position);
        Some(Self { points, smooth, shared, speed: keys.speed, orient, passes, places_sprite })
    }
}

impl Action for Path {
    fn lasts(&self) -> Lasts {
        self.passes.lasts()
    }

    fn start(&self, actor: &mut Actor, at: Time, duration: Option<Time>) -> Option<Started> {
        let line = self.shared.clone().unwrap_or_else(|| Polyline::new(&self.points, self.smooth, actor.seed()));
        let passes = match actor.sample(&self.speed) {
            None => Passes::new(&self.passes, at, duration?, actor),
            Some(speed) => {
                let exact = (line.length() / speed).clamp(1.0, 1e15);
                let frames = (exact - 1e-9).ceil();
                let mut passes = Passes::new(&self.passes, at, actor.rate.period() * frames as u64, actor);
                passes.haste = (frames / exact).max(1.0);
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
        let corners = self.points.len() as u64 * if self.smooth { PIECES.into() } else { 1 };
        let bytes_per_copy = if self.shared.is_some() { 0 } else { corners * size_of::<(Vec2, f64)>() as u64 };
        Effects { bytes_per_copy, ..Effects::default() }
    }
}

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
            sprite.position = position
        } else {
            sprite.travel_to(position)
        }
        self.orient.turn(sprite, bearing(heading.map(|x| if progress.backward { -x } else { x })));
    }

    fn phase(&self, _: &Sprite, frame: u64, rate: Rate, out: &mut Vec<f64>) {
        self.passes.phase(frame, rate, out);
    }
}

/// Straight pieces: each corner with its distance from the start.
struct Polyline(Vec<(Vec2, f64)>);

impl Polyline {
    fn new(points: &[[RandomRange<f64>; 2]], smooth: bool, seed: Seed) -> Arc<Self> {
        let mut points: Vec<Vec2> = points.iter().map(|point| point.sample(seed).into()).collect();
        points.dedup();
        if smooth && points.len() > 2 {
            points = catmull_rom(&points);
        }
        let (mut last, mut distance) = (points[0], 0.0);
        let corners = points.into_iter().map(|point| {
            (last, distance) = (point, distance + (point - last).length());
            (point, distance)
        });
        Arc::new(Self(corners.collect()))
    }

    fn length(&self) -> f64 {
        self.0[self.0.len() - 1].1
    }

    /// The point and the direction at a share of the length. Past either end the line runs straight on.
    fn at(&self, share: f64) -> (Vec2, Vec2) {
        let distance = share * self.length();
        let end = self.0.partition_point(|&(_, reached)| reached < distance).max(1).min(self.0.len() - 1);
        let ((from, near), (to, far)) = (self.0[end.saturating_sub(1)], self.0[end]);
        let heading = to - from;
        if distance == far || far == near {
            return (to, heading);
        }
        (from + heading * (distance - near) / (far - near), heading)
    }
}

/// A curve through every point, as short straight pieces.
fn catmull_rom(points: &[Vec2]) -> Vec<Vec2> {
    let last = points.len() - 1;
    let (before_first, after_last) = if points[0] == points[last] { (last - 1, 1) } else { (0, last) };
    let mut curve: Vec<Vec2> = Vec::with_capacity(last * PIECES as usize + 1);
    for span in 0..last {
        let around = [
            span.checked_sub(1).unwrap_or(before_first),
            span,
            span + 1,
            if span + 1 < last { span + 2 } else { after_last },
        ];
        curve.extend((0..PIECES).map(|piece| -> Vec2 {
            let t = f64::from(piece) / f64::from(PIECES);
            [0, 1]
                .map(|axis| {
                    let [a, b, c, d] = around.map(|index| points[index][axis]);
                    b + t * ((c - a) + t * ((2.0 * a - 5.0 * b + 4.0 * c - d) + t * (3.0 * (b - c) + d - a))) / 2.0
                })
                .into()
        }));
    }
    curve.push(points[last]);
    curve
}
