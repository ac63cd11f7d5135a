//! `tween`: changes a sprite's keys gradually.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{
        Action, Actor, CameraZoom, Lasts, Running, Scope, Started,
        passes::{PassKeys, Passes},
    },
    base::{Rate, Rgba, Time},
    keys::{KeySet, Keys, RandomRange, table},
    sprite::{Draws, Orientation, Scale, Sprite},
};

table! {
    /// The keys of `tween`, besides those for passes.
    struct TweenKeys {
        /// The values to reach.
        to: Keys<TargetKeys>,
        /// The amounts to add. Several `by` tweens, and moves, add up.
        by: Keys<TargetKeys>,
    }
}

table! {
    /// The `to` or `by` table.
    struct TargetKeys {
        /// [x, y].
        position: [RandomRange<f64>; 2],
        /// A number or [x, y].
        scale: Scale,
        /// Degrees, clockwise.
        rotation: RandomRange<f64>,
        /// From 0 to 1.
        opacity: RandomRange<f64>,
        /// Only for text: the share of its characters that show.
        reveal: RandomRange<f64>,
        /// Only for the camera: how much larger it shows the world.
        zoom: RandomRange<f64>,
        /// A colour; only in `to`.
        tint: Rgba,
        /// A colour whose alpha is its strength; only in `to`.
        flash: Rgba,
    }
}

/// Reaches one of a sprite's numbers.
type NumberField = fn(&mut Sprite) -> &mut f64;

/// Reaches one of a sprite's colours.
type ColorField = fn(&mut Sprite) -> &mut Rgba;

impl TargetKeys {
    /// Each number that is given, and this copy's value of it. Movement and rotation are turned by `orientation`.
    fn numbers(&self, actor: &Actor, orientation: Orientation) -> impl Iterator<Item = (NumberField, f64)> + use<> {
        let position = actor.sample(&self.position).map(|position| orientation.vector(position.into()));
        let rotation = actor.sample(&self.rotation).map(|degrees| orientation.spin(degrees));
        let scale = actor.sample(&self.scale);
        let all: [(NumberField, Option<f64>); _] = [
            (|sprite| &mut sprite.position.x, position.map(|to| to[0])),
            (|sprite| &mut sprite.position.y, position.map(|to| to[1])),
            (|sprite| &mut sprite.scale.x, scale.map(|to| to[0])),
            (|sprite| &mut sprite.scale.y, scale.map(|to| to[1])),
            (|sprite| &mut sprite.rotation, rotation),
            (|sprite| &mut sprite.opacity, actor.sample(&self.opacity)),
            (|sprite| &mut sprite.look.reveal, actor.sample(&self.reveal)),
            (|sprite| &mut sprite.zoom, actor.sample(&self.zoom)),
        ];
        all.into_iter().filter_map(|(field, value)| Some((field, value?)))
    }

    /// Each colour that is given, and its value.
    fn colors(&self) -> impl Iterator<Item = (ColorField, Rgba)> {
        let all: [(ColorField, _); 2] =
            [(|sprite| &mut sprite.look.tint, self.tint), (|sprite| &mut sprite.look.flash, self.flash)];
        all.into_iter().filter_map(|(field, value)| Some((field, value?)))
    }
}

/// A checked `tween`. No key is in both `to` and `by`, and `by` has no colour.
pub(super) struct Tween {
    to: TargetKeys,
    by: TargetKeys,
    passes: PassKeys,
}

impl FromKeys for Tween {
    type OwnKeys = (TweenKeys, PassKeys);

    fn new((keys, passes): Self::OwnKeys, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        let to = keys.to.unwrap_or_default();
        let by = keys.by.unwrap_or_default();
        let absolute = to.given();
        let relative = by.given();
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
        if to.reveal.as_ref().is_some_and(|reveal| reveal.least() < 0.0 || reveal.greatest() > 1.0) {
            return scope.reader.refuse(to.span, "`reveal` runs from 0 to 1");
        }
        let is_not_text = matches!(scope.owner_info().draws, Draws::Sheet(_) | Draws::Rectangle);
        if is_not_text && (to.reveal.is_some() || by.reveal.is_some()) {
            return scope.reader.refuse(timing.span.clone(), "`reveal` is only for a sprite of text");
        }
        scope.check_owner(timing.span.clone(), &[absolute, relative].concat())?;
        if to.zoom.as_ref().is_some_and(|zoom| !CameraZoom::allows(zoom)) {
            return scope.reader.refuse(to.span, CameraZoom::REFUSAL);
        }
        if timing.duration.is_none() {
            return timing.missing(scope.reader, "a tween needs a `duration`");
        }
        passes.check(timing, scope.reader)?;
        Some(Self { to: to.keys, by: by.keys, passes })
    }
}

impl Action for Tween {
    fn lasts(&self) -> Lasts {
        self.passes.lasts()
    }

    fn start(&self, actor: &mut Actor, at: Time, duration: Option<Time>) -> Option<Started> {
        let absolute = self.to.numbers(actor, Orientation::default());
        let relative = self.by.numbers(actor, actor.orientation());
        let sprite = actor.sprite();
        let mut numbers = Vec::new();
        for (field, target) in absolute {
            numbers.push(TweenedNumber::new(field, target, sprite));
        }
        for (field, amount) in relative {
            numbers.push(TweenedNumber { relative: true, ..TweenedNumber::new(field, amount, sprite) });
        }
        let colors = self.to.colors().map(|(field, to)| TweenedColor { field, from: *field(sprite), to }).collect();
        let mut tweening = Tweening { numbers, colors, passes: Passes::new(&self.passes, at, duration?, actor) };
        if tweening.passes.is_instant() {
            tweening.tick(actor);
        }
        let length = tweening.passes.length;
        Started::new(tweening, length)
    }
}

/// One of a sprite's numbers, on its way to a new value.
#[derive(Clone)]
struct TweenedNumber {
    field: NumberField,
    /// Its value when the tween began; if `relative`, plus whatever other actions have added since.
    from: f64,
    /// The value to reach, or if `relative`, the amount to add.
    target: f64,
    relative: bool,
    /// What this tween last left there; any difference is another action's work.
    written: f64,
}

impl TweenedNumber {
    fn new(field: NumberField, target: f64, sprite: &mut Sprite) -> Self {
        let from = *field(sprite);
        Self { field, from, target, relative: false, written: from }
    }

    /// Gives the sprite the value for `share` of the way.
    #[inline]
    fn apply(&mut self, sprite: &mut Sprite, share: f64) {
        let value = (self.field)(sprite);
        if self.relative {
            self.from += *value - self.written;
            *value = self.from + self.target * share;
        } else if share == 1.0 {
            // The sum below could miss the target by a rounding error.
            *value = self.target;
        } else {
            *value = self.from + (self.target - self.from) * share;
        }
        self.written = *value;
    }
}

/// One of a sprite's colours, on its way to a new value.
#[derive(Clone)]
struct TweenedColor {
    field: ColorField,
    from: Rgba,
    to: Rgba,
}

/// One sprite's state in a `tween`.
#[derive(Clone)]
struct Tweening {
    numbers: Vec<TweenedNumber>,
    colors: Vec<TweenedColor>,
    passes: Passes,
}

impl Running for Tweening {
    fn tick(&mut self, actor: &mut Actor) {
        let progress = self.passes.advance(actor.frame, actor.rate);
        let sprite = actor.sprite();
        let before = sprite.position;
        for number in &mut self.numbers {
            number.apply(sprite, progress.share);
        }
        if !progress.restarted {
            sprite.travel += sprite.position - before;
        }
        for color in &self.colors {
            *(color.field)(sprite) = mix(color.from, color.to, progress.share);
        }
    }

    fn phase(&self, _: &Sprite, frame: u64, rate: Rate, out: &mut Vec<f64>) {
        self.passes.phase(frame, rate, out);
    }
}

/// The colour `share` of the way from one to another.
fn mix(from: Rgba, to: Rgba, share: f64) -> Rgba {
    // A transparent end takes the other's hue, so that a fade from nothing does not pass through grey.
    let start = if from.a == 0 { Rgba { a: 0, ..to } } else { from };
    let end = if to.a == 0 { Rgba { a: 0, ..from } } else { to };
    let blend = |start: u8, end: u8| {
        let exact = f64::from(start) + (f64::from(end) - f64::from(start)) * share;
        (exact + 0.5) as u8
    };
    Rgba::new(blend(start.r, end.r), blend(start.g, end.g), blend(start.b, end.b), blend(start.a, end.a)).normalized()
}
