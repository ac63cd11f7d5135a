//! How far along a `tween` or a `path` is: `ease`, `loop` and `yoyo`.

use super::{Actor, Lasts, ease::Ease, timer::Timer, timing::TimingKeys};
use crate::{
    base::{Rate, Time},
    keys::{Count, Key, Node, RandomRange, Reader, Schema, json, table},
    sheet::Plays,
};

table! {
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
            Key::read(node, reader).map(|range| Self(Some(range)))
        } else {
            Plays::read(node, reader).map(|plays| Self(plays.0.map(|count| RandomRange::Fixed(Count(count)))))
        }
    }

    fn schema() -> Schema {
        json!({ "anyOf": [Plays::schema(), RandomRange::<Count>::schema()] })
    }
}

impl PassKeys {
    /// The number of one-way passes, given a way to choose the number of plays; `None` is endless.
    fn passes(&self, choose: impl Fn(&RandomRange<Count>) -> u32) -> Option<u64> {
        let plays = self.r#loop.as_ref().map_or(Some(1), |plays| plays.0.as_ref().map(choose))?;
        Some(u64::from(plays) * if self.yoyo == Some(true) { 2 } else { 1 })
    }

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

#[derive(Clone)]
pub(super) struct Passes {
    ease: Ease,
    yoyo: bool,
    /// How many passes there are; `None` is endless.
    count: Option<u64>,
    pass: u64,
    pass_began: u64,
    ends: Timer,
    /// The length of the whole action; `None` is endless.
    pub length: Option<Time>,
    /// How much faster than its frames a pass runs, so that a set speed holds although frames are whole.
    pub haste: f64,
}

/// The state of a pass in one frame.
pub(super) struct PassProgress {
    /// From 0 to 1, or a little beyond with some curves.
    pub share: f64,
    pub backward: bool,
    /// A new play has just begun from the start, which is a jump and not movement.
    pub restarted: bool,
}

impl Passes {
    pub fn new(keys: &PassKeys, start: Time, pass: Time, actor: &Actor) -> Self {
        let (count, rate) = (keys.passes(|plays| actor.sample(plays)), actor.rate);
        Self {
            ease: keys.ease.unwrap_or_default(),
            yoyo: keys.yoyo.unwrap_or(false),
            count,
            pass: 0,
            pass_began: rate.frames(start),
            ends: Timer::new(start + pass, pass, rate),
            length: count.map(|count| pass * count),
            haste: 1.0,
        }
    }

    /// Whether it is over in the frame in which it begins.
    pub fn is_instant(&self) -> bool {
        self.ends.next_frame == self.pass_began
    }

    pub fn advance(&mut self, frame: u64, rate: Rate) -> PassProgress {
        let turned = self.count != Some(self.pass + 1) && self.ends.fires(frame, rate);
        if turned {
            (self.pass, self.pass_began) = (self.pass + 1, frame);
        }
        let frames = self.ends.next_frame.saturating_sub(self.pass_began);
        let time =
            if frames == 0 { 1.0 } else { ((frame - self.pass_began) as f64 / frames as f64 * self.haste).min(1.0) };
        let backward = self.is_backward();
        let share = self.ease.at(if backward { 1.0 - time } else { time });
        PassProgress { share, backward, restarted: turned && !self.yoyo }
    }

    fn is_backward(&self) -> bool {
        self.yoyo && self.pass % 2 == 1
    }

    pub fn phase(&self, frame: u64, rate: Rate, out: &mut Vec<f64>) {
        out.extend([self.ends.frames_after(frame, rate), f64::from(self.is_backward())]);
    }
}
