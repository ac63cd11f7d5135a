//! Where a sprite is in its sequence.

use super::{CellId, Library, ReelId};

/// A moment in a sequence that an event can wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cue {
    Step { reel: ReelId, step: u32 },
    Finish { reel: ReelId },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Playback {
    pub reel: ReelId,
    pub step: u32,
    /// Whole plays so far; not counted for an endless sequence.
    plays: u32,
    /// Ticks until the step is over. Counting whole ticks is why nothing drifts.
    remaining: i64,
    pub finished: bool,
}

impl Playback {
    pub fn new(reel: ReelId, first_step: u32, library: &Library) -> Self {
        let steps = &library.reel(reel).steps;
        let step = first_step % steps.len() as u32;
        Self { reel, step, plays: 0, remaining: steps[step as usize].1, finished: false }
    }

    /// The same step of another sequence that is as long, held still: a layer's leader does the playing.
    pub fn on_reel(self, reel: ReelId) -> Self {
        Self { reel, finished: true, ..self }
    }

    pub fn cell(&self, library: &Library) -> CellId {
        library.reel(self.reel).steps[self.step as usize].0
    }

    pub fn cue(&self) -> Cue {
        Cue::Step { reel: self.reel, step: self.step }
    }

    /// Whether a finish lies ahead.
    pub fn will_finish(&self, library: &Library) -> bool {
        !self.finished && library.reel(self.reel).plays.is_some()
    }

    /// Moves on by one frame, telling `heard` of every cue passed, those of steps too short to show included.
    #[inline]
    pub fn tick(&mut self, library: &Library, mut heard: impl FnMut(Cue)) {
        if self.finished {
            return;
        }
        self.remaining -= library.reel(self.reel).ticks_per_frame;
        while self.remaining <= 0 {
            let reel = library.reel(self.reel);
            let played_out = |plays: u32| reel.plays == Some(plays);
            let at_last_step = self.step as usize + 1 == reel.steps.len();
            if played_out(self.plays) || (at_last_step && played_out(self.plays + 1) && !reel.returns) {
                heard(Cue::Finish { reel: self.reel });
                let Some(next) = reel.next else {
                    (self.finished, self.remaining) = (true, 0);
                    return;
                };
                (self.reel, self.step, self.plays) = (next, 0, 0);
            } else if at_last_step {
                (self.step, self.plays) = (0, self.plays + u32::from(reel.plays.is_some()));
            } else {
                self.step += 1;
            }
            self.remaining += library.reel(self.reel).steps[self.step as usize].1;
            heard(self.cue());
        }
    }
}
