//! The order and timing in which cells play.

use crate::{base::Time, keys::keywords};

keywords! {
    /// The order in which a sequence plays its steps.
    pub enum Direction ("direction") {
        /// 0 1 2.
        Forward = "forward",
        /// 2 1 0.
        Reverse = "reverse",
        /// 0 1 2 1.
        PingPong = "pingpong",
        /// 2 1 0 1.
        PingPongReverse = "pingpong-reverse",
    }
}

/// One cell, held for a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The cell's number in its sheet.
    pub cell: usize,
    /// How long it shows; more than zero.
    pub hold: Time,
}

impl Step {
    /// The hold of a last step that an animation reaches only as it ends, and then rests on.
    pub(crate) const RESTING_HOLD: Time = Time::MILLISECOND;
}

/// A named animation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequence {
    /// Its name, unique in its sheet.
    pub name: String,
    /// Its steps as written, before `direction` applies.
    pub steps: Vec<Step>,
    /// The order in which they play.
    pub direction: Direction,
    /// How many times it plays; `None` is endless.
    pub plays: Option<u32>,
    /// The sequence that begins after the last play.
    pub next: Option<String>,
}

impl Sequence {
    /// A sequence that loops forward.
    pub(crate) fn new(name: &str, steps: Vec<Step>) -> Self {
        Self { name: name.into(), steps, direction: Direction::Forward, plays: None, next: None }
    }

    /// The steps of one play, in playing order.
    pub fn cycle(&self) -> Vec<Step> {
        let mut cycle = self.steps.clone();
        if matches!(self.direction, Direction::Reverse | Direction::PingPongReverse) {
            cycle.reverse();
        }
        if self.returns() {
            let turn = cycle.len();
            cycle.extend_from_within(1..turn - 1);
            cycle[turn..].reverse();
        }
        cycle
    }

    /// Whether it goes out and back, and so needs its first step once more after the last play.
    pub(crate) fn returns(&self) -> bool {
        matches!(self.direction, Direction::PingPong | Direction::PingPongReverse) && self.steps.len() > 1
    }
}

/// A ping-pong whose sequence lists every step going forward, since it ends or pauses as no number of plays can say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UnrolledPingPong {
    pub steps_one_way: usize,
    pub direction: Direction,
}

impl UnrolledPingPong {
    /// Makes its sequence an ordinary ping-pong again, which can loop.
    pub fn roll_up(self, sequence: &mut Sequence) {
        sequence.steps.truncate(self.steps_one_way);
        if self.direction == Direction::PingPongReverse {
            sequence.steps.reverse();
        }
        sequence.direction = self.direction;
    }
}
