//! How far along a `tween` or a `path` is: `ease`, `loop` and `yoyo`.
//!
//! A pass goes one way, and takes `duration`. A play is one pass, or two with `yoyo`.

use super::{Actor, Lasts, ease::Ease, timer::Timer, timing::TimingKeys};
use crate::{
    base::{Rate, Time},
    keys::{Count, Key, Node, RandomRange, Reader, Schema, json, table},
    sheet::Plays,
};

table! {
    /// The keys that `tween` and `path` share.
    struct PassKeys {
        /// A Penner curve such as "out-quad", "steps(n)" or "cubic-bezier(x1, y1, x2, y2)".
        ease: Ease,
        /// true, false, or a number of plays.
        r#loop: Loop,
        /// Makes each play go there and back, taking `duration` each way.
        yoyo: bool,
    }
}

/// A number of plays, which may be a range; `None` is endless.
pub(crate) struct Loop(Option<RandomRange<Count>>);

impl Key for Loop {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        if node.value().is_table() {
            return Some(Self(Some(RandomRange::read(node, reader)?)));
        }
        let Plays(count) = Plays::read(node, reader)?;
        Some(Self(count.map(|count| RandomRange::Fixed(Count(count)))))
    }

    fn schema() -> Schema {
        json!({ "anyOf": [Plays::schema(), RandomRange::<Count>::schema()] })
    }
}

impl PassKeys {
    /// The number of one-way passes, given a way to choose the number of plays; `None` is endless.
    fn passes(&self, choose: impl Fn(&RandomRange<Count>) -> u32) -> Option<u64> {
        let plays = match &self.r#loop {
            None => 1,
            Some(Loop(Some(plays))) => choose(plays),
            Some(Loop(None)) => return None,
        };
        let passes_per_play = if self.yoyo == Some(true) { 2 } else { 1 };
        Some(u64::from(plays) * passes_per_play)
    }

    /// The most passes that any copy can make; `None` is endless.
    fn most_passes(&self) -> Option<u64> {
        self.passes(|plays| plays.greatest())
    }

    pub fn lasts(&self) -> Lasts {
        if self.most_passes().is_some() { Lasts::Plays } else { Lasts::Endless }
    }

    /// Refuses passes that repeat faster than frames do.
    pub fn check(&self, timing: &TimingKeys, reader: &mut Reader) -> Option<()> {
        match &timing.duration {
            Some(duration) if self.most_passes() != Some(1) && duration.least() < reader.rate.period() => {
                reader.refuse(duration.span(), "a pass that repeats must last at least one frame")
            }
            _ => Some(()),
        }
    }
}

/// One sprite's progress through the passes of an action.
#[derive(Clone)]
pub(super) struct Passes {
    ease: Ease,
    yoyo: bool,
    /// How many passes there are; `None` is endless.
    count: Option<u64>,
    /// The number of the current pass, from 0.
    pass: u64,
    /// The frame in which the current pass began.
    pass_began: u64,
    /// Fires as each pass ends.
    ends: Timer,
    /// The length of the whole action; `None` is endless.
    pub length: Option<Time>,
    /// How much faster than its frames a pass runs, so that a set speed holds although frames are whole.
    pub speedup: f64,
}

/// The state of a pass in one frame.
pub(super) struct PassProgress {
    /// From 0 to 1, or a little beyond with some curves.
    pub share: f64,
    /// It is the return pass of a yoyo.
    pub backward: bool,
    /// A new play has just begun from the start, which is a jump and not movement.
    pub restarted: bool,
}

impl Passes {
    /// Begins at `start`, with passes that each take `pass`.
    pub fn new(keys: &PassKeys, start: Time, pass: Time, actor: &Actor) -> Self {
        let count = keys.passes(|plays| actor.sample(plays));
        let rate = actor.rate;
        Self {
            ease: keys.ease.unwrap_or_default(),
            yoyo: keys.yoyo.unwrap_or(false),
            count,
            pass: 0,
            pass_began: rate.frames(start),
            ends: Timer::new(start + pass, pass, rate),
            length: count.map(|count| pass * count),
            speedup: 1.0,
        }
    }

    /// Whether it is over in the frame in which it begins.
    pub fn is_instant(&self) -> bool {
        self.ends.next_frame == self.pass_began
    }

    /// Moves on to `frame`.
    pub fn advance(&mut self, frame: u64, rate: Rate) -> PassProgress {
        let is_last_pass = self.count == Some(self.pass + 1);
        let new_pass = !is_last_pass && self.ends.fires(frame, rate);
        if new_pass {
            self.pass += 1;
            self.pass_began = frame;
        }
        let frames_in_pass = self.ends.next_frame.saturating_sub(self.pass_began);
        let frames_done = frame - self.pass_began;
        let time = match frames_in_pass {
            0 => 1.0,
            _ => (frames_done as f64 / frames_in_pass as f64 * self.speedup).min(1.0),
        };
        let backward = self.is_backward();
        let share = self.ease.at(if backward { 1.0 - time } else { time });
        PassProgress { share, backward, restarted: new_pass && !self.yoyo }
    }

    fn is_backward(&self) -> bool {
        self.yoyo && self.pass % 2 == 1
    }

    pub fn phase(&self, frame: u64, rate: Rate, out: &mut Vec<f64>) {
        out.extend([self.ends.frames_after(frame, rate), f64::from(self.is_backward())]);
    }
}
