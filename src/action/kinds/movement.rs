//! `move`: velocity, acceleration and turning back.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{
        Action, Actor, Drive, Effects, Lasts, Running, Scope, Started,
        edge::{EdgeKeys, Edges},
        timer::Timer,
    },
    base::{Rate, Size, Time, Vec2},
    keys::{Acceleration, Keys, Period, RandomRange, Speed, table},
    sprite::Sprite,
};

table! {
    struct MoveKeys {
        /// [x, y] in pixels per frame, or per second when written "120/s".
        velocity: [RandomRange<Speed>; 2],
        /// [x, y] added to the velocity each frame, or written "600/s2".
        acceleration: [RandomRange<Acceleration>; 2],
        /// Reverses an axis after every so much movement.
        turn_every: Keys<TurnKeys>,
        /// How much of the first `turn_every` has already passed.
        turn_phase: Keys<PhaseKeys>,
    }
}

table! {
    struct TurnKeys {
        /// The time between turns from side to side.
        x: RandomRange<Period>,
        /// The time between turns up and down.
        y: RandomRange<Period>,
    }
}

table! {
    struct PhaseKeys {
        /// Time already spent moving sideways.
        x: RandomRange<Time>,
        /// Time already spent moving up or down.
        y: RandomRange<Time>,
    }
}

pub(super) struct Move {
    keys: MoveKeys,
    edges: EdgeKeys,
    canvas: Size,
}

impl FromKeys for Move {
    type OwnKeys = (MoveKeys, EdgeKeys);

    fn new((keys, edges): Self::OwnKeys, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        let turns = keys
            .turn_every
            .as_ref()
            .map_or([false; 2], |every| [&every.x, &every.y].map(|axis| axis.is_some() || every.faulty));
        if keys
            .turn_phase
            .as_ref()
            .is_some_and(|phase| (phase.x.is_some() && !turns[0]) || (phase.y.is_some() && !turns[1]))
        {
            return timing.missing(scope.reader, "`turn_phase` needs a `turn_every` for the same axis");
        }
        Some(Self { keys, edges, canvas: scope.canvas })
    }
}

impl Action for Move {
    fn lasts(&self) -> Lasts {
        Lasts::AsTold
    }

    fn start(&self, actor: &mut Actor, at: Time, duration: Option<Time>) -> Option<Started> {
        let mut velocity = actor.sample(&self.keys.velocity).map_or(Vec2::ZERO, Vec2::from);
        let turns = self.keys.turn_every.as_ref().map(|every| {
            let phases = self
                .keys
                .turn_phase
                .as_ref()
                .map_or([None; 2], |phase| [&phase.x, &phase.y].map(|axis| actor.sample(axis)));
            Box::new([0, 1].map(|axis| {
                let (period, phase) = (actor.sample([&every.x, &every.y][axis])?, phases[axis].unwrap_or_default());
                let turns_passed = phase.whole(period);
                velocity[axis] *= if turns_passed % 2 == 1 { -1.0 } else { 1.0 };
                Some(Timer::new(at + period * (turns_passed + 1) - phase, period, actor.rate))
            }))
        });
        let moving = Moving {
            drive: Drive { velocity, ..Drive::default() },
            acceleration: actor.sample(&self.keys.acceleration).map_or(Vec2::ZERO, Vec2::from),
            turns,
            edges: Edges::new(&self.edges, self.canvas, actor),
        };
        Started::new(moving, duration)
    }

    fn effects(&self) -> Effects {
        Effects { removes: self.edges.removes(), ..Effects::default() }
    }
}

#[derive(Clone)]
struct Moving {
    drive: Drive,
    acceleration: Vec2,
    turns: Option<Box<[Option<Timer>; 2]>>,
    edges: Edges,
}

impl Running for Moving {
    fn tick(&mut self, actor: &mut Actor) {
        let velocity = &mut self.drive.velocity;
        for (turn, speed) in
            self.turns.iter_mut().flat_map(|turns| turns.iter_mut()).zip([&mut velocity.x, &mut velocity.y])
        {
            if turn.as_mut().is_some_and(|turn| turn.fires(actor.frame - 1, actor.rate)) {
                *speed = -*speed;
            }
        }
        *velocity += self.acceleration;
        self.edges.advance(velocity, actor);
    }

    fn drive(&mut self) -> Option<&mut Drive> {
        Some(&mut self.drive)
    }

    fn phase(&self, sprite: &Sprite, frame: u64, rate: Rate, out: &mut Vec<f64>) {
        for (axis, speed) in self.drive.velocity.to_array().into_iter().enumerate() {
            // A turn that is due counts as made, so that a full cycle ends in the state in which it began.
            let mut turn = self.turns.as_ref().and_then(|turns| turns[axis]);
            out.push(if turn.as_mut().is_some_and(|turn| turn.fires(frame, rate)) { -speed } else { speed });
            out.extend(turn.map(|turn| turn.frames_after(frame, rate)));
        }
        self.edges.phase(sprite, out);
    }

    fn may_end_something(&self) -> bool {
        self.edges.may_end_something()
    }
}
