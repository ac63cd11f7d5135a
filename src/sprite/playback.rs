//! Where a sprite is in its sequence.

use super::{Assets, CellId, ClipId};

/// A moment in a sequence that an event can wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cue {
    /// A step begins.
    Step { clip: ClipId, step: u32 },
    /// The last hold runs out.
    Finish { clip: ClipId },
}

/// One sprite's progress through a clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Playback {
    pub clip: ClipId,
    /// The step that shows, in playing order.
    pub step: u32,
    /// Whole plays so far; not counted for an endless sequence.
    plays: u32,
    /// Ticks until the step is over. Counting whole ticks is why nothing drifts.
    remaining: i64,
    /// It stays on this step for good.
    pub finished: bool,
}

impl Playback {
    pub fn new(clip: ClipId, first_step: u32, assets: &Assets) -> Self {
        let steps = &assets.clip(clip).steps;
        let step = first_step % steps.len() as u32;
        Self { clip, step, plays: 0, remaining: steps[step as usize].ticks, finished: false }
    }

    /// The same step of another sequence that is as long, held still: a layer's leader does the playing.
    pub fn on_clip(self, clip: ClipId) -> Self {
        Self { clip, finished: true, ..self }
    }

    /// The cell that shows.
    pub fn cell(&self, assets: &Assets) -> CellId {
        assets.clip(self.clip).steps[self.step as usize].cell
    }

    /// The cue with which the current step began.
    pub fn cue(&self) -> Cue {
        Cue::Step { clip: self.clip, step: self.step }
    }

    /// Whether a finish lies ahead.
    pub fn will_finish(&self, assets: &Assets) -> bool {
        !self.finished && assets.clip(self.clip).plays.is_some()
    }

    /// Moves an endless sequence on by many frames at once.
    pub fn skip(&mut self, frames: u64, assets: &Assets) {
        let clip = assets.clip(self.clip);
        let skipped = i128::from(frames) * i128::from(clip.ticks_per_frame) % clip.ticks_per_play;
        let mut remaining = i128::from(self.remaining) - skipped;
        while remaining <= 0 {
            self.step = (self.step + 1) % clip.steps.len() as u32;
            remaining += i128::from(clip.steps[self.step as usize].ticks);
        }
        self.remaining = remaining as i64;
    }

    /// Moves on by one frame, calling `on_cue` for every cue passed, those of steps too short to show included.
    #[inline]
    pub fn tick(&mut self, assets: &Assets, mut on_cue: impl FnMut(Cue)) {
        if self.finished {
            return;
        }
        self.remaining -= assets.clip(self.clip).ticks_per_frame;
        while self.remaining <= 0 {
            let clip = assets.clip(self.clip);
            let at_last_step = self.step as usize + 1 == clip.steps.len();
            let ends_last_play = at_last_step && clip.plays == Some(self.plays + 1);
            // A clip that returns goes on to show its first step once more, with all its plays counted.
            let has_returned = clip.plays == Some(self.plays);
            if has_returned || (ends_last_play && !clip.returns) {
                on_cue(Cue::Finish { clip: self.clip });
                let Some(next) = clip.next else {
                    self.finished = true;
                    self.remaining = 0;
                    return;
                };
                self.clip = next;
                self.step = 0;
                self.plays = 0;
            } else if at_last_step {
                self.step = 0;
                self.plays += u32::from(clip.plays.is_some());
            } else {
                self.step += 1;
            }
            self.remaining += assets.clip(self.clip).steps[self.step as usize].ticks;
            on_cue(self.cue());
        }
    }
}
