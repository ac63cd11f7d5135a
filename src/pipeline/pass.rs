//! One pass over an animation's frames, on every thread.
//!
//! A worker takes a chunk of consecutive frames, draws and encodes it, and hands in what must be done in order. Only a
//! few chunks may be out at once, so memory does not grow with the length.

use std::{
    collections::BTreeMap,
    sync::{Condvar, Mutex, PoisonError},
};

use super::{
    OnProgress, RenderPlan,
    cursor::FrameContent,
    painter::FramePainter,
    scheduler::{Chunk, Scheduler},
};
use crate::{
    base::{Error, Result, lock, unlock},
    encode::{Change, Commit, Encoder, Frame, FrameChoice, Needs, Setup},
};

/// One in hand, and one finished that waits for a slower worker's.
const CHUNKS_PER_WORKER: usize = 2;

pub(super) struct Pass<'a> {
    pub plan: &'a RenderPlan,
    pub setup: &'a Setup,
    pub encoders: &'a [&'a dyn Encoder],
    /// The frames that all of the encoders want.
    pub choice: FrameChoice,
    pub progress: &'a OnProgress<'a>,
}

/// What is left to do for a chunk that has been encoded.
struct EncodedChunk<'a> {
    commits: Vec<Commit<'a>>,
    /// How many frames of the animation it stands for.
    frames: usize,
}

/// What the workers share.
#[derive(Default)]
struct ChunkQueue<'a> {
    /// Chunks that wait for earlier ones, by number.
    waiting: BTreeMap<usize, EncodedChunk<'a>>,
    /// How many chunks workers have taken.
    taken: usize,
    /// How many have been committed, which is also the number of the next that may be.
    committed: usize,
    /// Set when any worker leaves, whether because nothing is left or because it failed.
    stopped: bool,
    failure: Option<Error>,
}

impl<'a> Pass<'a> {
    pub fn run(&self) -> Result<()> {
        let scheduler = Mutex::new(Scheduler::new(self)?);
        let queue = Mutex::new(ChunkQueue::default());
        let room = Condvar::new();
        let work = || {
            let _stop_others_even_on_panic = StopOnDrop { queue: &queue, room: &room };
            if let Err(error) = self.work(&scheduler, &queue, &room) {
                lock(&queue).failure.get_or_insert(error);
            }
        };
        rayon::in_place_scope(|scope| {
            for _ in 1..self.workers() {
                scope.spawn(|_| work());
            }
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

    fn work(&self, scheduler: &Mutex<Scheduler>, queue: &Mutex<ChunkQueue<'a>>, room: &Condvar) -> Result<()> {
        // To keep the previous picture, two painters take turns.
        let mut painters = vec![FramePainter::default()];
        if self.needs() == Needs::Previous {
            painters.push(FramePainter::default());
        }
        while self.wait_for_room(queue, room) {
            let Some(chunk) = lock(scheduler).next_chunk()? else { break };
            let encoded = self.encode(&chunk, &mut painters)?;
            lock(queue).waiting.insert(chunk.number, encoded);
            // Whoever finds the oldest chunk commits it. No other can be found until that is done.
            while let Some(oldest) = take_oldest(queue) {
                for commit in oldest.commits {
                    commit()?;
                }
                (self.progress)(oldest.frames)?;
                lock(queue).committed += 1;
                room.notify_all();
            }
        }
        Ok(())
    }

    /// Waits until another chunk may be taken, and counts it as taken. False if the pass has stopped.
    fn wait_for_room(&self, queue: &Mutex<ChunkQueue<'a>>, room: &Condvar) -> bool {
        let most_out = CHUNKS_PER_WORKER * self.workers();
        let is_full = |queue: &mut ChunkQueue| !queue.stopped && queue.taken >= queue.committed + most_out;
        let mut queue = room.wait_while(lock(queue), is_full).unwrap_or_else(PoisonError::into_inner);
        queue.taken += 1;
        !queue.stopped
    }

    fn encode(&self, chunk: &Chunk, painters: &mut [FramePainter]) -> Result<EncodedChunk<'a>> {
        let mut paint = |content: &FrameContent| {
            painters.rotate_left(1);
            painters[0].paint(content, self.plan)
        };
        let mut commits = Vec::new();
        let mut previous = chunk.before.as_ref().map(|content| (content, paint(content)));
        for (content, slot) in &chunk.frames {
            let picture = paint(content);
            let change = previous.as_ref().map(|(old_content, old_picture)| {
                let damage = self.plan.damage(old_content, content);
                Change::between(old_picture, &picture, damage, self.setup.has_alpha)
            });
            let old_picture = previous.as_ref().map(|(_, picture)| &**picture);
            let frame = Frame { picture: &picture, slot, previous: old_picture.zip(change.as_ref()) };
            for encoder in self.encoders {
                commits.push(encoder.encode(&frame)?);
            }
            if self.needs() == Needs::Previous {
                previous = Some((content, picture));
            }
        }
        let frames = chunk.frames.iter().map(|(_, slot)| slot.frames.len()).sum();
        Ok(EncodedChunk { commits, frames })
    }
}

/// The chunk that is next in order, if it has been encoded.
fn take_oldest<'a>(queue: &Mutex<ChunkQueue<'a>>) -> Option<EncodedChunk<'a>> {
    let mut queue = lock(queue);
    let next = queue.committed;
    queue.waiting.remove(&next)
}

/// Stops the other workers from taking more when one leaves.
struct StopOnDrop<'a, 'b> {
    queue: &'b Mutex<ChunkQueue<'a>>,
    room: &'b Condvar,
}

impl Drop for StopOnDrop<'_, '_> {
    fn drop(&mut self) {
        lock(self.queue).stopped = true;
        self.room.notify_all();
    }
}
