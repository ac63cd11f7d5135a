//! One pass over an animation's frames, on every thread.
//!
//! A worker takes a run of consecutive frames, draws and encodes it, and hands in what must be done in order. Only a
//! few runs may be out at once, so memory does not grow with the length.

use std::{
    collections::BTreeMap,
    sync::{Arc, Condvar, Mutex, PoisonError},
};

use super::{
    cursor::{Canvas, FrameContent, FrameCursor},
    scheduler::{Chunk, Scheduler},
};
use crate::{
    base::{Error, Raster, Result, lock, unlock},
    draw::Plan,
    encode::{Change, Commit, Encoder, Frame, Needs, Setup},
};

#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub plan: &'a Plan,
    pub setup: &'a Setup,
    pub encoders: &'a [&'a dyn Encoder],
    /// Which frames to draw. The time of one that is left out goes to the one before it.
    pub shows: &'a (dyn Fn(usize) -> bool + Sync),
    /// Whether neighbours with equal draw lists share a slot.
    pub merges: bool,
    /// The most shots in a run.
    pub longest_run: usize,
    /// Told how many more frames are done. An error stops the pass.
    pub progress: &'a (dyn Fn(usize) -> Result<()> + Sync),
}

/// Finished runs that wait for earlier ones.
#[derive(Default)]
struct Queue<'a> {
    waiting: BTreeMap<usize, (Vec<Commit<'a>>, usize)>,
    /// How many runs have been taken, and how many committed.
    taken: usize,
    committed: usize,
    stopped: bool,
    failure: Option<Error>,
}

impl<'a> Pass<'a> {
    pub fn run(&self, cursor: FrameCursor) -> Result<()> {
        let scheduler = Mutex::new(Scheduler::new(self, cursor)?);
        let (queue, room) = (Mutex::new(Queue::default()), Condvar::new());
        let work = || {
            let _wake_others_even_on_panic = Stop(&queue, &room);
            if let Err(error) = self.work(&scheduler, &queue, &room) {
                lock(&queue).failure.get_or_insert(error);
            }
        };
        rayon::in_place_scope(|scope| {
            (1..self.workers()).for_each(|_| scope.spawn(|_| work()));
            work();
        });
        unlock(queue).failure.map_or(Ok(()), Err)
    }

    pub fn workers(&self) -> usize {
        rayon::current_num_threads().min(self.setup.timeline.extent.range.len())
    }

    pub fn needs(&self) -> Needs {
        self.encoders.iter().map(|encoder| encoder.needs()).max().unwrap_or(Needs::Nothing)
    }

    fn work(&self, scheduler: &Mutex<Scheduler>, queue: &Mutex<Queue<'a>>, room: &Condvar) -> Result<()> {
        let mut canvases: Vec<Canvas> = (0..=self.needs() as usize).map(|_| Canvas::default()).collect();
        loop {
            let is_full = |queue: &mut Queue| !queue.stopped && queue.taken >= queue.committed + 2 * self.workers();
            let mut state = room.wait_while(lock(queue), is_full).unwrap_or_else(PoisonError::into_inner);
            if state.stopped {
                return Ok(());
            }
            state.taken += 1;
            drop(state);
            let Some(run) = lock(scheduler).deal()? else { return Ok(()) };
            let frames = run.contents.iter().map(|(_, slot)| slot.frames.len()).sum();
            let commits = self.encode(&run, &mut canvases)?;
            lock(queue).waiting.insert(run.number, (commits, frames));
            // Whoever finds the oldest run commits it. No other can be found until that is done.
            while let Some((commits, frames)) = Self::oldest(queue) {
                commits.into_iter().try_for_each(|commit| commit())?;
                (self.progress)(frames)?;
                lock(queue).committed += 1;
                room.notify_all();
            }
        }
    }

    fn oldest(queue: &Mutex<Queue<'a>>) -> Option<(Vec<Commit<'a>>, usize)> {
        let queue = &mut *lock(queue);
        queue.waiting.remove(&queue.committed)
    }

    fn encode(&self, run: &Chunk, canvases: &mut [Canvas]) -> Result<Vec<Commit<'a>>> {
        let needs = self.needs();
        let mut show = |content: &FrameContent| {
            canvases.rotate_left(1);
            canvases[0].show(content, self.plan)
        };
        let change = |(from, before): (&FrameContent, &Arc<Raster>), (to, after): (&FrameContent, &Arc<Raster>)| {
            Change::between(
                before,
                after,
                from.damage(to, self.setup.canvas),
                needs >= Needs::Previous && self.setup.has_alpha,
            )
        };
        let mut commits = Vec::new();
        let mut previous = run.before.as_ref().map(|content| (content, show(content)));
        let mut ahead: Option<(Arc<Raster>, Change)> = None;
        for (index, (content, slot)) in run.contents.iter().enumerate() {
            let (picture, from_previous) =
                ahead.take().map(|(picture, change)| (picture, Some(change))).unwrap_or_else(|| {
                    let picture = show(content);
                    let from_previous =
                        previous.as_ref().map(|(from, before)| change((from, before), (content, &picture)));
                    (picture, from_previous)
                });
            ahead = run.after.as_ref().map(|after| {
                let next = run.contents.get(index + 1).map_or(after, |(next, _)| next);
                let next_picture = show(next);
                let to_next = change((content, &picture), (next, &next_picture));
                (next_picture, to_next)
            });
            let previous_frame = previous.as_ref().map(|(_, before)| &**before).zip(from_previous.as_ref());
            let frame = Frame {
                picture: &picture,
                slot,
                previous: previous_frame,
                next: ahead.as_ref().map(|(_, change)| change),
            };
            for encoder in self.encoders {
                commits.push(encoder.encode(&frame)?);
            }
            previous = (needs >= Needs::Previous).then_some((content, picture));
        }
        Ok(commits)
    }
}

/// Stops the other workers from taking more when one leaves, whether because nothing is left or because it failed.
struct Stop<'a, 'b>(&'b Mutex<Queue<'a>>, &'b Condvar);

impl Drop for Stop<'_, '_> {
    fn drop(&mut self) {
        lock(self.0).stopped = true;
        self.1.notify_all();
    }
}
