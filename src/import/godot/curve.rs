//! A continuous track: the value that it gives at any time, which is in seconds.

use std::f64::consts::{PI, TAU};

use super::{
    animation::SAME_TIME,
    property::{Setting, Target},
};
use crate::base::{Vec2, bezier_y};

/// The keys of one property.
pub(super) struct Curve {
    pub target: Target,
    /// In order of time. There is at least one.
    pub keys: Vec<CurveKey>,
    pub interpolation: Interpolation,
    /// Whether its numbers are radians that turn the shorter way round.
    pub is_angle: bool,
    /// The animation's length, if the last key leads back to the first.
    pub wraps_at: Option<f64>,
    /// Whether it leaves the node's own value alone until its first key.
    pub waits_for_first_key: bool,
    pub version: Version,
}

pub(super) struct CurveKey {
    pub time: f64,
    pub setting: Setting,
    /// Whether it is written without a point. Godot then keeps to whole numbers, whatever the property.
    pub is_integer: bool,
    /// The curve toward the next key, as Godot's `ease` takes it; 1 is linear, and 0 holds.
    pub easing: f64,
    /// For a Bézier track: its handles toward the keys before and after, in seconds and in the value's units.
    pub handles: [Vec2; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Interpolation {
    Nearest,
    Linear,
    Cubic,
    Bezier,
}

/// The versions of Godot that treat a value between two keys differently.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    /// A whole number rounds down, and a flag or a texture waits for its key.
    Godot3,
    /// Before 4.2: a whole number rounds down, and a flag or a texture changes halfway.
    EarlyGodot4,
    /// A whole number takes the nearest, a flag changes halfway, and a texture waits for its key.
    Godot4,
}

impl Curve {
    /// Whether its value changes by small steps, and so must be sampled.
    pub fn glides(&self) -> bool {
        let differ = |pair: &[CurveKey]| pair[0].numbers() != pair[1].numbers();
        let may_change = self.keys.windows(2).any(differ) || self.interpolation == Interpolation::Bezier;
        may_change && self.interpolation != Interpolation::Nearest && !self.target.property.is_whole()
    }

    /// Every time at which its value jumps, in no order. Some may be outside the animation.
    pub fn jump_times(&self) -> impl Iterator<Item = f64> {
        let spans = (-1..self.keys.len() as isize).filter(|_| self.interpolation != Interpolation::Nearest);
        self.keys.iter().map(|key| key.time).chain(spans.flat_map(|index| self.jumps_after(index)))
    }

    /// When a value that cannot glide changes, between a key and the next.
    fn jumps_after(&self, index: isize) -> impl Iterator<Item = f64> + use<> {
        /// More changes than this in a second are too many for a game to draw.
        const MOST_PER_SECOND: f64 = 60.0;
        let (start, from) = self.key(index);
        let (end, to) = self.key(index + 1);
        let distances = from.numbers().iter().zip(to.numbers()).map(|(from, to)| (to - from).abs());
        let (count, rounds) = match from.setting {
            Setting::Numbers(_) if self.target.property.is_whole() => {
                (distances.fold(0.0, f64::max), self.version == Version::Godot4)
            }
            Setting::Numbers(_) => (0.0, false),
            _ => (1.0, true),
        };
        let count = count.min((end - start) * MOST_PER_SECOND).ceil();
        let shift = if rounds { 0.5 } else { 0.0 };
        let easing = from.easing;
        (0..count as u64).map(move |step| start + (end - start) * unease((step as f64 + shift) / count, easing))
    }

    /// Its value for a step that has this `middle` and this end, and no jump within it.
    ///
    /// Godot moves on before it draws, so what glides is shown as it is at the end.
    pub fn value_in_step(&self, middle: f64, step_end: f64) -> Option<Setting> {
        let index = self.keys.partition_point(|key| key.time <= middle) as isize - 1;
        if index < 0 && self.waits_for_first_key {
            return None;
        }
        let (start, from) = self.key(index);
        let (end, to) = self.key(index + 1);
        if self.interpolation == Interpolation::Nearest || from.easing == 0.0 || end <= start {
            return Some(from.setting.clone());
        }
        let can_glide = !from.numbers().is_empty() && !self.target.property.is_whole();
        let time = if can_glide { step_end } else { middle };
        let has_arrived = can_glide && time > end - SAME_TIME;
        let progress = if has_arrived { 1.0 } else { ease(((time - start) / (end - start)).max(0.0), from.easing) };
        let changes_halfway = match from.setting {
            Setting::Numbers(_) => {
                let count = from.numbers().len().min(to.numbers().len());
                return Some(Setting::Numbers((0..count).map(|axis| self.number(index, axis, progress)).collect()));
            }
            Setting::Flag(_) | Setting::Name(_) => self.version != Version::Godot3,
            _ => self.version == Version::EarlyGodot4,
        };
        Some(if changes_halfway && progress >= 0.5 { to } else { from }.setting.clone())
    }

    /// One number of the value, when it has made this `progress` from the key at `index` toward the next.
    fn number(&self, index: isize, axis: usize, progress: f64) -> f64 {
        let point = |index: isize| {
            let (time, key) = self.key(index);
            Vec2::new(time, key.numbers().get(axis).copied().unwrap_or_default())
        };
        let mut points = [-1, 0, 1, 2].map(|step| point(index + step));
        if self.is_angle {
            for next in 1..points.len() {
                points[next].y = points[next - 1].y + (points[next].y - points[next - 1].y + PI).rem_euclid(TAU) - PI;
            }
        }
        let [_, from, to, _] = points;
        let is_whole =
            self.target.property.is_whole() || (self.key(index).1.is_integer && self.key(index + 1).1.is_integer);
        let linear = from.y + (to.y - from.y) * progress;
        match self.interpolation {
            _ if progress == 1.0 => to.y,
            _ if is_whole => {
                if self.version == Version::Godot4 {
                    linear.round()
                } else {
                    linear.trunc()
                }
            }
            Interpolation::Bezier => {
                let handles = [self.key(index).1.handles[1], self.key(index + 1).1.handles[0]];
                bezier_y([from, from + handles[0], to + handles[1], to], from.x + (to.x - from.x) * progress)
            }
            // Godot 3 takes the keys to be evenly spaced, and looks no further than the ends of the track.
            Interpolation::Cubic if self.version == Version::Godot3 => {
                let last = self.keys.len() as isize - 1;
                let [from, to] = [index, index + 1].map(|index| index.rem_euclid(last + 1));
                let indices = [(from - 1).max(0), from, to, (to + 1).min(last)];
                catmull_rom([0, 1, 2, 3].map(|place| Vec2::new(place as f64, point(indices[place]).y)), progress)
            }
            Interpolation::Cubic => catmull_rom(points, progress),
            Interpolation::Linear | Interpolation::Nearest => linear,
        }
    }

    /// A key and its time. Past either end, it is that of another loop if the track wraps, or else the end's own.
    fn key(&self, index: isize) -> (f64, &CurveKey) {
        let count = self.keys.len() as isize;
        let Some(length) = self.wraps_at else {
            let key = &self.keys[index.clamp(0, count - 1) as usize];
            return (key.time, key);
        };
        let key = &self.keys[index.rem_euclid(count) as usize];
        (key.time + length * index.div_euclid(count) as f64, key)
    }
}

impl CurveKey {
    fn numbers(&self) -> &[f64] {
        if let Setting::Numbers(numbers) = &self.setting { numbers } else { &[] }
    }
}

/// The y of a spline through four points, some `progress` from the second to the third, by Barry and Goldman's method.
fn catmull_rom(points: [Vec2; 4], progress: f64) -> f64 {
    let x = points[1].x + (points[2].x - points[1].x) * progress;
    let between = |first: usize, last: usize, from: f64, to: f64| {
        let span = points[last].x - points[first].x;
        if span == 0.0 { from } else { from + (to - from) * (x - points[first].x) / span }
    };
    let [before, middle, after] =
        [0, 1, 2].map(|first| between(first, first + 1, points[first].y, points[first + 1].y));
    between(1, 2, between(0, 2, before, middle), between(1, 3, middle, after))
}

/// Eases in if `curve` is over 1, out if it is under 1, and both ways if it is negative.
fn ease(part: f64, curve: f64) -> f64 {
    if curve >= 1.0 {
        libm::pow(part, curve)
    } else if curve > 0.0 {
        1.0 - libm::pow(1.0 - part, 1.0 / curve)
    } else if part < 0.5 {
        libm::pow(2.0 * part, -curve) / 2.0
    } else {
        1.0 - libm::pow(2.0 - 2.0 * part, -curve) / 2.0
    }
}

/// The part of the time at which [`ease`] reaches `progress`.
fn unease(progress: f64, curve: f64) -> f64 {
    if curve >= 1.0 {
        libm::pow(progress, 1.0 / curve)
    } else if curve > 0.0 {
        1.0 - libm::pow(1.0 - progress, curve)
    } else {
        ease(progress, 1.0 / curve)
    }
}
