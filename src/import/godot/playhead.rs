//! Where an AnimationPlayer is in an animation, and which keys it crosses when.

use std::rc::Rc;

use super::{
    animation::{Animation, LoopMode, SAME_TIME, exact_time},
    tree::NodeId,
};
use crate::base::{Result, Time, limits};

/// An animation, as a player plays it. A **cycle** is one play: for a ping-pong, out and back.
#[derive(Clone)]
pub(super) struct Playhead {
    pub player: NodeId,
    pub animation: Rc<Animation>,
    /// More than zero.
    speed: Time,
    is_backward: bool,
    /// Each moment of a cycle at which something jumps, in order, with the number of its event if it has one.
    moments: Vec<(Time, Option<usize>)>,
    /// How many of those have passed.
    passed: usize,
    cycle_start: Time,
    /// Whether something changes between those moments too.
    pub glides: bool,
}

impl Playhead {
    /// One that starts `now`.
    pub fn new(player: NodeId, animation: Rc<Animation>, speed: Time, is_backward: bool, now: Time) -> Result<Self> {
        let glides = animation.curves.iter().any(|(_, curve)| curve.glides());
        let mut playhead = Self {
            player,
            animation: animation.clone(),
            speed,
            is_backward,
            moments: Vec::new(),
            passed: 0,
            cycle_start: now,
            glides,
        };
        let events = animation.events.iter().enumerate().map(|(number, event)| (event.seconds, Some(number)));
        let jumps = animation.curves.iter().flat_map(|(_, curve)| curve.jump_times()).map(|seconds| (seconds, None));
        for (seconds, event) in events.chain(jumps) {
            playhead.add_crossings(seconds, event);
            limits::STEPS.check(playhead.moments.len() as u64)?;
        }
        playhead.moments.sort_unstable();
        Ok(playhead)
    }

    fn add_crossings(&mut self, seconds: f64, event: Option<usize>) {
        let length = self.animation.length;
        let time = if seconds > length.seconds() - SAME_TIME { length } else { exact_time(seconds) };
        let outward = if self.is_backward { length - time } else { time };
        self.moments.push((self.played(outward), event));
        if self.animation.loop_mode == LoopMode::PingPong && Time::ZERO < outward && outward < length {
            self.moments.push((self.played(length * 2 - outward), event));
        }
    }

    /// How long it takes to play this much of the animation.
    fn played(&self, time: Time) -> Time {
        time.divided_by(self.speed).unwrap_or(time)
    }

    pub fn cycle_end(&self) -> Time {
        let ways = if self.animation.loop_mode == LoopMode::PingPong { 2 } else { 1 };
        self.cycle_start + self.played(self.animation.length * ways)
    }

    /// The numbers of the events of a whole cycle, in order.
    pub fn all_events(&self) -> impl Iterator<Item = usize> {
        self.moments.iter().filter_map(|&(_, event)| event)
    }

    /// Moves on to `time`, but not past the end of the cycle, and gives the numbers of the events on the way.
    pub fn events_until(&mut self, time: Time) -> Vec<usize> {
        let ahead = &self.moments[self.passed..];
        let crossed = &ahead[..ahead.partition_point(|&(moment, _)| self.cycle_start + moment <= time)];
        self.passed += crossed.len();
        crossed.iter().filter_map(|&(_, event)| event).collect()
    }

    pub fn begin_next_cycle(&mut self) {
        self.cycle_start = self.cycle_end();
        self.passed = 0;
    }

    /// When something next jumps, or else the cycle ends.
    pub fn next_moment(&self) -> Time {
        self.moments.get(self.passed).map_or_else(|| self.cycle_end(), |&(moment, _)| self.cycle_start + moment)
    }

    /// Where it is in the animation at a time of this cycle, in seconds.
    pub fn position_at(&self, seconds: f64) -> f64 {
        let length = self.animation.length.seconds();
        let played = (seconds - self.cycle_start.seconds()) * self.speed.seconds();
        let outward = length - (length - played).abs();
        if self.is_backward { length - outward } else { outward }
    }
}
