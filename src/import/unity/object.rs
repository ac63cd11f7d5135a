//! What an object whose sprite a clip sets looks like as the clip plays.

use std::collections::BTreeMap;

use super::{clip::SpriteReference, curve::Curve, cut::CutSprite};
use crate::{
    base::{Affine, Result, Time, Vec2, limits, sin_cos},
    import::sampled::{PartStep, next_sample, push_merged, push_resting},
    sheet::{
        Step,
        parts::{ColorTransform, Part, Sampling, snapped},
    },
};

/// The properties whose curves are drawn. A vector has a curve for each axis, such as `m_Color.a`.
pub(super) const DRAWN: [&str; 9] = [POSITION, EULER_ANGLES, QUATERNION, SCALE, COLOR, FLIP_X, FLIP_Y, ENABLED, ACTIVE];
/// Those that count only on the component which shows the sprite.
pub(super) const OF_RENDERER: [&str; 4] = [COLOR, FLIP_X, FLIP_Y, ENABLED];
pub(super) const POSITION: &str = "m_LocalPosition";
pub(super) const EULER_ANGLES: &str = "localEulerAnglesRaw";
pub(super) const QUATERNION: &str = "m_LocalRotation";
pub(super) const SCALE: &str = "m_LocalScale";
const ENABLED: &str = "m_Enabled";
const COLOR: &str = "m_Color";
const FLIP_X: &str = "m_FlipX";
const FLIP_Y: &str = "m_FlipY";
const ACTIVE: &str = "m_IsActive";

/// The sprites that one object shows, and its curves.
pub(super) struct SpriteObject {
    /// The path to it from the animated object; empty for that one itself.
    pub path: String,
    /// When the first of its steps begins.
    pub start: Time,
    /// Each with a hold of more than zero. `None` shows nothing.
    pub steps: Vec<(Option<SpriteReference>, Time)>,
    /// By property and axis. A flag has no axis.
    pub curves: BTreeMap<(&'static str, Option<char>), Curve>,
}

impl SpriteObject {
    /// What it shows when played at a `speed`, which is more than zero. If it `rests`, it stops on its last keys.
    pub fn play<'a>(
        &self,
        sprite_of: impl Fn(&SpriteReference) -> Option<&'a CutSprite>,
        speed: Time,
        rests: bool,
    ) -> Result<Vec<PartStep>> {
        let played = |time: Time| time.divided_by(speed).unwrap_or(time);
        let mut steps = Vec::new();
        let mut now = self.start;
        let mut sprite = None;
        let mut samples = 0;
        for (reference, hold) in &self.steps {
            sprite = reference.as_ref().and_then(&sprite_of);
            let end = now + *hold;
            // A key that repeats a sprite is a step of its own.
            let mut own_steps = Vec::new();
            while now < end {
                let mut until = self.curves.values().filter_map(|curve| curve.next_key(now)).fold(end, Time::min);
                if self.curves.values().any(|curve| curve.glides_at(now)) {
                    let sample = self.start + next_sample(played(now - self.start)).times(speed);
                    // Only a speed with very many digits can leave the fractions too coarse to move on.
                    until = if sample > now { until.min(sample) } else { until };
                }
                push_merged(&mut own_steps, self.step_at(sprite, now, played(until - now)));
                samples += 1;
                limits::STEPS.check(samples)?;
                now = until;
            }
            steps.append(&mut own_steps);
        }
        if rests && !steps.is_empty() {
            push_resting(&mut steps, self.step_at(sprite, now, Step::RESTING_HOLD));
        }
        Ok(steps)
    }

    fn step_at(&self, sprite: Option<&CutSprite>, time: Time, hold: Time) -> PartStep {
        let mut step = PartStep::blank(hold);
        step.chosen.extend(sprite.map(|sprite| sprite.picture.clone()));
        let is_on = |property| self.number(property, None, time).unwrap_or(1.0) != 0.0;
        let Some(sprite) = sprite.filter(|_| is_on(ENABLED) && is_on(ACTIVE)) else { return step };
        // Where it starts is a matter of its parent, which a clip does not know.
        let moved =
            |axis| Some(self.number(POSITION, Some(axis), time)? - self.number(POSITION, Some(axis), self.start)?);
        let position = Vec2::new(moved('x').unwrap_or(0.0), -moved('y').unwrap_or(0.0)) * sprite.pixels_per_unit;
        let mut transform = Affine::translation(-sprite.pivot).then(&self.scale_at(time)).then(&self.rotation_at(time));
        let sampling = if sprite.is_smooth { Sampling::Smooth } else { Sampling::Nearest };
        if transform.keeps_sharp() {
            // The art goes on whole pixels, and the cell's pivot keeps the fraction.
            step.origin = transform.shift.map(snapped) - transform.shift;
            transform.shift = transform.shift.map(snapped) + position.map(snapped);
        } else {
            transform = transform.shifted(position);
        }
        let color =
            ColorTransform::tint(['r', 'g', 'b', 'a'].map(|axis| self.number(COLOR, Some(axis), time).unwrap_or(1.0)));
        step.name.clone_from(&sprite.picture.name);
        step.parts.push(Part { color, ..Part::of(sprite.picture.clone(), transform, sampling) });
        step
    }

    fn number(&self, property: &'static str, axis: Option<char>, time: Time) -> Option<f64> {
        Some(self.curves.get(&(property, axis))?.value_at(time))
    }

    /// With the flips, which are about the pivot too.
    fn scale_at(&self, time: Time) -> Affine {
        let factor = |axis, flip| {
            let is_flipped = self.number(flip, None, time).is_some_and(|flag| flag != 0.0);
            self.number(SCALE, Some(axis), time).unwrap_or(1.0) * if is_flipped { -1.0 } else { 1.0 }
        };
        Affine::scale_and_shift(Vec2::new(factor('x', FLIP_X), factor('y', FLIP_Y)), Vec2::ZERO)
    }

    /// A turn in space, as a camera without perspective sees it. Unity's y grows upward, and ours downward.
    fn rotation_at(&self, time: Time) -> Affine {
        let [x, y, z, w] = ['x', 'y', 'z', 'w'].map(|axis| self.number(QUATERNION, Some(axis), time).unwrap_or(0.0));
        let length_squared = x * x + y * y + z * z + w * w;
        let [right, up] = if length_squared > 0.0 {
            // A file's 32 bits must not leave a quarter turn a hair short.
            const STEPS: f64 = 1e6;
            let scale = 2.0 / length_squared;
            let right = Vec2::new(1.0 - scale * (y * y + z * z), scale * (x * y + z * w));
            let up = Vec2::new(scale * (x * y - z * w), 1.0 - scale * (x * x + z * z));
            [right, up].map(|axis| axis.map(|length| (length * STEPS).round() / STEPS))
        } else {
            let angle = |axis| sin_cos(self.number(EULER_ANGLES, Some(axis), time).unwrap_or(0.0));
            let [(sin_x, cos_x), (sin_y, cos_y), (sin_z, cos_z)] = ['x', 'y', 'z'].map(angle);
            // It turns about z, then x, then y.
            [Vec2::new(cos_z, sin_z), Vec2::new(-sin_z, cos_z)]
                .map(|axis| Vec2::new(axis.x * cos_y + axis.y * sin_x * sin_y, axis.y * cos_x))
        };
        Affine { x: Vec2::new(right.x, -right.y), y: Vec2::new(-up.x, up.y), shift: Vec2::ZERO }
    }
}
