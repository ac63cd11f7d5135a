//! Where a sprite is in its sequence.

use super::{Assets, CellId, ClipId};

/// A moment in a sequence that an event can wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cue {
    Step { clip: ClipId, step: u32 },
    Finish { clip: ClipId },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Playback {
    pub clip: ClipId,
    pub step: u32,
    /// Whole plays so far; not counted for an endless sequence.
    plays: u32,
    /// Ticks until the step is over. Counting whole ticks is why nothing drifts.
    remaining: i64,
    pub finished: bool,
}

impl Playback {
    pub fn new(clip: ClipId, first_step: u32, assets: &Assets) -> Self {
        let steps = &assets.clip(clip).steps;
        let step = first_step % steps.len() as u32;
        Self { clip, step, plays: 0, remaining: steps[step as usize].1, finished: false }
    }

    /// The same step of another sequence that is as long, held still: a layer's leader does the playing.
    pub fn on_clip(self, clip: ClipId) -> Self {
        Self { clip, finished: true, ..self }
    }

    pub fn cell(&self, assets: &Assets) -> CellId {
        assets.clip(self.clip).steps[self.step as usize].0
    }

    pub fn cue(&self) -> Cue {
        Cue::Step { clip: self.clip, step: self.step }
    }

    /// Whether a finish lies ahead.
    pub fn will_finish(&self, assets: &Assets) -> bool {
        !self.finished && assets.clip(self.clip).plays.is_some()
    }

    /// Moves on by one frame, telling `heard` of every cue passed, those of steps too short to show included.
    #[inline]
    pub fn tick(&mut self, assets: &Assets, mut heard: impl FnMut(Cue)) {
        if self.finished {
            return;
        }
        self.remaining -= assets.clip(self.clip).ticks_per_frame;
        while self.remaining <= 0 {
            let clip = assets.clip(self.clip);
            let played_out = |plays: u32| clip.plays == Some(plays);
            let at_last_step = self.step as usize + 1 == clip.steps.len();
            if played_out(self.plays) || (at_last_step && played_out(self.plays + 1) && !clip.returns) {
                heard(Cue::Finish { clip: self.clip });
                let Some(next) = clip.next else {
                    (self.finished, self.remaining) = (true, 0);
                    return;
                };
                (self.clip, self.step, self.plays) = (next, 0, 0);
            } else if at_last_step {
                (self.step, self.plays) = (0, self.plays + u32::from(clip.plays.is_some()));
            } else {
                self.step += 1;
            }
            self.remaining += assets.clip(self.clip).steps[self.step as usize].1;
            heard(self.cue());
        }
    }
}
