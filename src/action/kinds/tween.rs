//! `tween`: changes a sprite's keys gradually.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{
        Action, Actor, Lasts, Running, Scope, Started,
        passes::{PassKeys, Passes},
    },
    base::{Rate, Rgba, Time},
    keys::{Keys, RandomRange, Table, table},
    sprite::{Scale, Sprite},
};

table! {
    struct TweenKeys {
        /// The values to reach.
        to: Keys<TargetKeys>,
        /// The amounts to add. Several `by` tweens, and moves, add up.
        by: Keys<TargetKeys>,
    }
}

table! {
    struct TargetKeys {
        /// [x, y].
        position: [RandomRange<f64>; 2],
        /// A number or [x, y].
        scale: Scale,
        /// Degrees, clockwise.
        rotation: RandomRange<f64>,
        /// From 0 to 1.
        opacity: RandomRange<f64>,
        /// A colour; only in `to`.
        tint: Rgba,
        /// A colour whose alpha is its strength; only in `to`.
        flash: Rgba,
    }
}

/// Reaches one of a sprite's numbers.
type Field = fn(&mut Sprite) -> &mut f64;

/// Reaches one of a sprite's colours.
type ColorField = fn(&mut Sprite) -> &mut Rgba;

impl TargetKeys {
    fn numbers(&self, actor: &Actor) -> impl Iterator<Item = (Field, f64)> + use<> {
        let (position, scale) = (actor.sample(&self.position), actor.sample(&self.scale));
        let all: [(Field, Option<f64>); 6] = [
            (|sprite| &mut sprite.position[0], position.map(|to| to[0])),
            (|sprite| &mut sprite.position[1], position.map(|to| to[1])),
            (|sprite| &mut sprite.scale[0], scale.map(|to| to[0])),
            (|sprite| &mut sprite.scale[1], scale.map(|to| to[1])),
            (|sprite| &mut sprite.rotation, actor.sample(&self.rotation)),
            (|sprite| &mut sprite.opacity, actor.sample(&self.opacity)),
        ];
        all.into_iter().filter_map(|(field, value)| Some((field, value?)))
    }

    fn colors(&self) -> impl Iterator<Item = (ColorField, Rgba)> {
        let all: [(ColorField, _); 2] =
            [(|sprite| &mut sprite.look.tint, self.tint), (|sprite| &mut sprite.look.flash, self.flash)];
        all.into_iter().filter_map(|(field, value)| Some((field, value?)))
    }
}

pub(super) struct Tween {
    to: TargetKeys,
    by: TargetKeys,
    passes: PassKeys,
}

impl FromKeys for Tween {
    type OwnKeys = (TweenKeys, PassKeys);

    fn new((keys, passes): Self::OwnKeys, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        let (to, by) = (keys.to.unwrap_or_default(), keys.by.unwrap_or_default());
        let (absolute, relative) = (to.given(), by.given());
        if absolute.is_empty() && relative.is_empty() && !to.faulty && !by.faulty {
            return timing.missing(scope.reader, "a tween needs `to` or `by`, such as to = { opacity = 0 }");
        }
        if let Some(twice) = absolute.iter().find(|key| relative.contains(key)) {
            return scope.reader.refuse(by.span, format!("`{twice}` is in both `to` and `by`"));
        }
        if by.colors().next().is_some() {
            return scope.reader.refuse(by.span.clone(), "a colour goes in `to`, not in `by`");
        }
        if to.opacity.as_ref().is_some_and(|opacity| opacity.least() < 0.0 || opacity.greatest() > 1.0) {
            return scope.reader.refuse(to.span, "`opacity` runs from 0 to 1");
        }
        scope.check_camera(timing.span.clone(), &[absolute, relative].concat())?;
        timing.duration.as_ref().or_else(|| timing.missing(scope.reader, "a tween needs a `duration`"))?;
        passes.check(timing, scope.reader)?;
        Some(Self { to: to.keys, by: by.keys, passes })
    }
}

impl Action for Tween {
    fn lasts(&self) -> Lasts {
        self.passes.lasts()
    }

    fn start(&self, actor: &mut Actor, at: Time, duration: Option<Time>) -> Option<Started> {
        let targets = self.to.numbers(actor).map(|to| (to, false)).chain(self.by.numbers(actor).map(|by| (by, true)));
        let sprite = actor.sprite();
        let numbers = targets.map(|((field, target), relative)| Number {
            field,
            from: *field(sprite),
            target,
            relative,
            written: *field(sprite),
        });
        let numbers = numbers.collect();
        let colors = self.to.colors().map(|(field, to)| (field, *field(sprite), to)).collect();
        let mut tweening = Tweening { numbers, colors, passes: Passes::new(&self.passes, at, duration?, actor) };
        if tweening.passes.is_instant() {
            tweening.tick(actor);
        }
        let length = tweening.passes.length;
        Started::new(tweening, length)
    }
}

#[derive(Clone)]
struct Number {
    field: Field,
    from: f64,
    target: f64,
    relative: bool,
    /// What this tween last left there; any difference is another action's work.
    written: f64,
}

#[derive(Clone)]
struct Tweening {
    numbers: Vec<Number>,
    colors: Vec<(ColorField, Rgba, Rgba)>,
    passes: Passes,
}

impl Running for Tweening {
    fn tick(&mut self, actor: &mut Actor) {
        let progress = self.passes.advance(actor.frame, actor.rate);
        let (sprite, share) = (actor.sprite(), progress.share);
        let x_before = sprite.position[0];
        for number in &mut self.numbers {
            let value = (number.field)(sprite);
            *value = if number.relative {
                number.from += *value - number.written;
                number.from + number.target * share
            } else if share == 1.0 {
                number.target
            } else {
                number.from + (number.target - number.from) * share
            };
            number.written = *value;
        }
        if !progress.restarted {
            sprite.travel += sprite.position[0] - x_before;
        }
        for &(field, from, to) in &self.colors {
            *field(sprite) = mix(from, to, share);
        }
    }

    fn phase(&self, _: &Sprite, frame: u64, rate: Rate, out: &mut Vec<f64>) {
        self.passes.phase(frame, rate, out);
    }
}

/// A transparent end takes the other's hue, so that a fade from nothing does not pass through grey.
fn mix(from: Rgba, to: Rgba, share: f64) -> Rgba {
    let visible =
        |color: Rgba, other: Rgba| if color.a == 0 { Rgba { a: 0, ..other } } else { color }.channels().map(f64::from);
    let (from, to) = (visible(from, to), visible(to, from));
    Rgba::from(std::array::from_fn(|i| (from[i] + (to[i] - from[i]) * share + 0.5) as u8)).normalized()
}
