//! `move`: velocity, acceleration and turning back.

use super::{FromKeys, TimingKeys};
use crate::{
    action::{
        Action, Actor, Drive, Effects, Lasts, Running, Scope, Started,
        edge::{Barriers, EdgeKeys, Edges},
        timer::Timer,
    },
    base::{Rate, Time, Vec2},
    keys::{Acceleration, Keys, Period, RandomRange, Speed, table},
    sprite::Sprite,
};

table! {
    /// The keys of `move`, besides those for edges.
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
    /// The `turn_every` table.
    struct TurnKeys {
        /// The time between turns from side to side.
        x: RandomRange<Period>,
        /// The time between turns up and down.
        y: RandomRange<Period>,
    }
}

table! {
    /// The `turn_phase` table.
    struct PhaseKeys {
        /// Time already spent moving sideways.
        x: RandomRange<Time>,
        /// Time already spent moving up or down.
        y: RandomRange<Time>,
    }
}

/// A checked `move`.
pub(super) struct Move {
    keys: MoveKeys,
    barriers: Barriers,
}

impl FromKeys for Move {
    type OwnKeys = (MoveKeys, EdgeKeys);

    fn new((keys, edges): Self::OwnKeys, timing: &Keys<TimingKeys>, scope: &mut Scope) -> Option<Self> {
        if let Some(phase) = &keys.turn_phase {
            // A `turn_every` with a mistake in it may have been meant for either axis.
            let every = keys.turn_every.as_ref();
            let turns_on_x = every.is_some_and(|every| every.x.is_some() || every.faulty);
            let turns_on_y = every.is_some_and(|every| every.y.is_some() || every.faulty);
            if (phase.x.is_some() && !turns_on_x) || (phase.y.is_some() && !turns_on_y) {
                return timing.missing(scope.reader, "`turn_phase` needs a `turn_every` for the same axis");
            }
        }
        Some(Self { keys, barriers: Barriers::new(edges, scope)? })
    }
}

impl Move {
    /// The timer that reverses each axis. It reverses `velocity` where `turn_phase` is past an odd number of turns.
    fn start_turns(&self, velocity: &mut Vec2, at: Time, actor: &Actor) -> Option<Box<[Option<Timer>; 2]>> {
        let every = self.keys.turn_every.as_ref()?;
        let periods = [actor.sample(&every.x), actor.sample(&every.y)];
        let phases = match &self.keys.turn_phase {
            Some(phase) => [actor.sample(&phase.x), actor.sample(&phase.y)],
            None => [None; 2],
        };
        let mut timers = [None; 2];
        for axis in 0..2 {
            let Some(period) = periods[axis] else { continue };
            let phase = phases[axis].unwrap_or(Time::ZERO);
            let turns_passed = phase.whole(period);
            if turns_passed % 2 == 1 {
                velocity[axis] = -velocity[axis];
            }
            let next_turn = at + period * (turns_passed + 1) - phase;
            timers[axis] = Some(Timer::new(next_turn, period, actor.rate));
        }
        Some(Box::new(timers))
    }
}

impl Action for Move {
    fn lasts(&self) -> Lasts {
        Lasts::Duration
    }

    fn start(&self, actor: &mut Actor, at: Time, duration: Option<Time>) -> Option<Started> {
        let mut velocity = actor.sample(&self.keys.velocity).map_or(Vec2::ZERO, Vec2::from);
        velocity = actor.orientation().vector(velocity);
        let turns = self.start_turns(&mut velocity, at, actor);
        let acceleration = actor.sample(&self.keys.acceleration).map_or(Vec2::ZERO, Vec2::from);
        let moving = Moving {
            drive: Drive { velocity, ..Drive::default() },
            // It is not rotated, so that gravity pulls down on a shot from a tilted gun.
            acceleration: actor.orientation().mirror(acceleration),
            turns,
            edges: Edges::new(&self.barriers, actor),
        };
        Started::new(moving, duration)
    }

    fn effects(&self) -> Effects {
        self.barriers.effects()
    }
}

/// One sprite's state in a `move`.
#[derive(Clone)]
struct Moving {
    /// Only its velocity is used.
    drive: Drive,
    acceleration: Vec2,
    /// The timer that reverses each axis. Boxed, since few moves have any.
    turns: Option<Box<[Option<Timer>; 2]>>,
    edges: Edges,
}

impl Running for Moving {
    fn tick(&mut self, actor: &mut Actor) {
        let velocity = &mut self.drive.velocity;
        if let Some(turns) = &mut self.turns {
            for (axis, turn) in turns.iter_mut().enumerate() {
                // This tick makes the movement that began with the last frame.
                if turn.as_mut().is_some_and(|turn| turn.fires(actor.frame - 1, actor.rate)) {
                    velocity[axis] = -velocity[axis];
                }
            }
        }
        *velocity += self.acceleration;
        self.edges.advance(velocity, actor);
    }

    fn drive(&mut self) -> Option<&mut Drive> {
        Some(&mut self.drive)
    }

    fn phase(&self, sprite: &Sprite, frame: u64, rate: Rate, out: &mut Vec<f64>) {
        for axis in 0..2 {
            let speed = self.drive.velocity[axis];
            let Some(mut turn) = self.turns.as_ref().and_then(|turns| turns[axis]) else {
                out.push(speed);
                continue;
            };
            // A turn that is due counts as made, so that a full cycle ends in the state in which it began.
            let is_due = turn.fires(frame, rate);
            out.push(if is_due { -speed } else { speed });
            out.push(turn.frames_after(frame, rate));
        }
        self.edges.phase(sprite, out);
    }

    fn may_end_something(&self) -> bool {
        self.edges.may_end_something()
    }
}
