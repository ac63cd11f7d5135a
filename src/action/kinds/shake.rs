//! `shake`: draws a sprite, or the camera's view, a random number of pixels from where it is.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{Action, Actor, Lasts, Running, Scope, Started, timer::Timer},
    base::{Rate, Time, Vec2},
    keys::{Key, Keys, Node, PerAxis, Period, RandomRange, Reader, Schema, Seed, table},
    sprite::Sprite,
};

table! {
    /// A `shake`.
    struct Shake {
        /// The most whole pixels that it goes either way: a number or [x, y].
        amount: ShakeAmount,
        /// The time between jolts; one frame unless given.
        every: RandomRange<Period>,
        /// false keeps it as strong to the end of its `duration`.
        fade: bool,
    }
}

/// An `amount` as written.
pub(crate) struct ShakeAmount(PerAxis<RandomRange<u32>>);

impl Key for ShakeAmount {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        // A shake draws on its sprite's seed, just as a range does.
        reader.ranges += 1;
        PerAxis::read(node, reader).map(Self)
    }

    fn schema() -> Schema {
        PerAxis::<RandomRange<u32>>::schema()
    }
}

impl FromKeys for Shake {
    type OwnKeys = Self;

    fn new(keys: Self, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        if keys.amount.is_none() {
            return timing.missing(scope.reader, "a shake needs an `amount` in pixels, such as amount = 3");
        }
        Some(keys)
    }
}

impl Action for Shake {
    fn lasts(&self) -> Lasts {
        Lasts::Duration
    }

    fn start(&self, actor: &mut Actor, at: Time, duration: Option<Time>) -> Option<Started> {
        let rate = actor.rate;
        let period = actor.sample(&self.every).unwrap_or(rate.period());
        let fade = duration.filter(|_| self.fade != Some(false));
        let shaking = Shaking {
            amount: actor.sample(&self.amount.as_ref()?.0).map(f64::from).into(),
            seed: actor.seed().with_text("shake").with(actor.frame),
            began: actor.frame,
            fade_frames: fade.map(|duration| rate.frames(at + duration).saturating_sub(actor.frame).max(1)),
            timer: Timer::new(at + rate.period(), period, rate),
            offset: Vec2::ZERO,
        };
        Started::new(shaking, duration)
    }
}

/// One sprite's state in a `shake`.
#[derive(Clone)]
struct Shaking {
    amount: Vec2,
    seed: Seed,
    /// The frame in which it began.
    began: u64,
    /// How many frames it takes to die away, if it does.
    fade_frames: Option<u64>,
    /// Fires for each jolt.
    timer: Timer,
    /// Its part of the sprite's `shake`. Whole numbers, so taking it away again is exact.
    offset: Vec2,
}

impl Shaking {
    fn move_to(&mut self, offset: Vec2, sprite: &mut Sprite) {
        sprite.shake += offset - self.offset;
        self.offset = offset;
    }
}

impl Running for Shaking {
    fn tick(&mut self, actor: &mut Actor) {
        if !self.timer.fires(actor.frame, actor.rate) {
            return;
        }
        let elapsed = actor.frame - self.began;
        let strength = self.fade_frames.map_or(1.0, |frames| 1.0 - (elapsed - 1) as f64 / frames as f64);
        let mut offset = Vec2::ZERO;
        for axis in 0..2 {
            let reach = (self.amount[axis] * strength).ceil();
            let share = self.seed.with(elapsed).share(Seed::default().with(axis as u64));
            // Each jolt goes to the other side, since a run of jolts to one side looks like a slide.
            let last = self.offset[axis];
            offset[axis] = if last == 0.0 {
                let signed = (share * 2.0 * reach).floor() - reach;
                if signed < 0.0 { signed } else { (signed + 1.0).min(reach) }
            } else {
                -last.signum() * ((share * reach).floor() + 1.0).min(reach)
            };
        }
        self.move_to(offset, actor.sprite());
    }

    fn next_work(&self) -> u64 {
        self.timer.next_frame
    }

    fn stop(&mut self, actor: &mut Actor) {
        self.move_to(Vec2::ZERO, actor.sprite());
    }

    fn phase(&self, _: &Sprite, frame: u64, _: Rate, out: &mut Vec<f64>) {
        out.push((frame - self.began) as f64);
    }
}
