//! Cuts the frames of a pass into chunks for its workers.

use super::{
    cursor::{FrameContent, FrameCursor},
    pass::Pass,
};
use crate::{
    base::Result,
    encode::{FrameChoice, Needs, SampledFrame, Slot},
};

/// What one chunk may hold, in contents and in encoded frames, unless a single frame is larger.
const CHUNK_BYTES: usize = 8 << 20;
/// A chunk draws the frame before it again, so it takes this many frames even when that is several times as much.
const SHORTEST_CHUNK: usize = 4;
/// Longer chunks gain nothing, and make progress jerky.
const LONGEST_CHUNK: usize = 64;

/// Consecutive frames, which one worker draws and encodes.
pub(super) struct Chunk {
    /// Chunks are numbered from 0, in the order of their frames.
    pub number: usize,
    /// The frame before the first, if there is one and the encoders need it.
    pub before: Option<FrameContent>,
    pub frames: Vec<(FrameContent, Slot)>,
}

pub(super) struct Scheduler<'a> {
    pass: &'a Pass<'a>,
    cursor: FrameCursor,
    /// How many chunks have been given out.
    given: usize,
    /// The last frame that was given out.
    last: Option<FrameContent>,
    /// The first frame that has not been, and its number; `None` at the end.
    upcoming: Option<(FrameContent, usize)>,
}

impl<'a> Scheduler<'a> {
    pub fn new(pass: &'a Pass<'a>) -> Result<Self> {
        let mut scheduler = Self { pass, cursor: pass.plan.start.clone(), given: 0, last: None, upcoming: None };
        if !matches!(pass.choice, FrameChoice::Samples(_)) {
            let first = pass.setup.timeline.extent.range.start;
            scheduler.upcoming = Some((scheduler.cursor.content(first, pass.plan)?, first));
        }
        Ok(scheduler)
    }

    /// The next chunk, if any frames are left.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let chunk = match &self.pass.choice {
            FrameChoice::Samples(samples) => samples.get(self.given).map(|sample| self.sample(sample)),
            _ => self.upcoming.as_ref().map(|&(_, first)| first).map(|first| self.consecutive(first)),
        };
        self.given += 1;
        chunk.transpose()
    }

    /// Samples are few, so each is a chunk by itself.
    fn sample(&mut self, sample: &SampledFrame) -> Result<Chunk> {
        let Pass { plan, setup, .. } = *self.pass;
        let before = sample.previous.map(|previous| self.cursor.content(previous, plan)).transpose()?;
        let content = self.cursor.content(sample.frame, plan)?;
        let slot = setup.timeline.slot(sample.frame..sample.frame + 1);
        Ok(Chunk { number: self.given, before, frames: vec![(content, slot)] })
    }

    fn consecutive(&mut self, first: usize) -> Result<Chunk> {
        let Pass { setup, encoders, .. } = *self.pass;
        let needs_previous = self.pass.needs() == Needs::Previous;
        let end = setup.timeline.extent.range.end;
        // Chunks shorten toward the end, so that the workers finish together.
        let limit = first + (end - first).div_ceil(2 * self.pass.workers());
        let bytes_per_pixel: usize = encoders.iter().map(|encoder| encoder.bytes_per_pixel()).sum();
        let encoded_bytes = setup.size().area() * bytes_per_pixel;

        let mut frames = Vec::new();
        let mut bytes = 0;
        while let Some((content, frame)) = self.upcoming.take_if(|(_, frame)| *frame < limit) {
            self.upcoming = self.next_unlike(&content, frame)?;
            let next_frame = self.upcoming.as_ref().map_or(end, |&(_, next)| next);
            bytes += content.bytes() + encoded_bytes;
            frames.push((content, setup.timeline.slot(frame..next_frame)));

            let is_short = needs_previous && frames.len() < SHORTEST_CHUNK;
            let budget = if is_short { SHORTEST_CHUNK * CHUNK_BYTES } else { CHUNK_BYTES };
            if bytes >= budget || frames.len() == LONGEST_CHUNK {
                break;
            }
        }
        let before = self.last.take().filter(|_| needs_previous);
        self.last = frames.last().map(|(content, _)| content.clone());
        Ok(Chunk { number: self.given, before, frames })
    }

    /// The next frame that needs a slot of its own, and its number.
    fn next_unlike(&mut self, content: &FrameContent, frame: usize) -> Result<Option<(FrameContent, usize)>> {
        let Pass { plan, setup, choice, .. } = self.pass;
        for later in frame + 1..setup.timeline.extent.range.end {
            if !choice.includes(later) {
                continue;
            }
            let next = self.cursor.content(later, plan)?;
            if setup.settings.keep_duplicates || !next.is_same(content) {
                return Ok(Some((next, later)));
            }
        }
        Ok(None)
    }
}
