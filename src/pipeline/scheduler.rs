//! Cuts the frames of a pass into runs for its workers.

use super::{
    cursor::{FrameContent, FrameCursor},
    pass::Pass,
};
use crate::{
    base::Result,
    encode::{Needs, Slot},
};

/// What one run may hold, in shots and in encoded frames, unless a single frame is larger.
const RUN_BYTES: usize = 8 << 20;
/// A run redraws its neighbours, so it takes this many frames even when that is several times as much.
const SHORTEST_RUN: usize = 4;
/// Longer runs gain nothing, and make progress jerky.
pub(super) const LONGEST_RUN: usize = 64;

/// Consecutive frames, with the shots on either side of them if the encoders need those.
pub(super) struct Chunk {
    pub number: usize,
    pub before: Option<FrameContent>,
    pub contents: Vec<(FrameContent, Slot)>,
    pub after: Option<FrameContent>,
}

pub(super) struct Scheduler<'a> {
    pass: &'a Pass<'a>,
    cursor: FrameCursor,
    dealt: usize,
    first: FrameContent,
    last: Option<FrameContent>,
    /// The shot that begins the next run, and its frame.
    upcoming: Option<(FrameContent, usize)>,
}

impl<'a> Scheduler<'a> {
    pub fn new(pass: &'a Pass<'a>, mut cursor: FrameCursor) -> Result<Self> {
        let start = pass.setup.timeline.extent.range.start;
        let first = cursor.content(start, pass.plan)?;
        Ok(Self { pass, cursor, dealt: 0, last: None, upcoming: Some((first.clone(), start)), first })
    }

    /// The next run, if any frames are left.
    pub fn deal(&mut self) -> Result<Option<Chunk>> {
        let Some((_, start)) = self.upcoming else { return Ok(None) };
        let (Pass { setup, encoders, longest_run, .. }, needs) = (*self.pass, self.pass.needs());
        // Runs shorten toward the end, so that the workers finish together.
        let end = setup.timeline.extent.range.end;
        let most_frames = (end - start).div_ceil(2 * self.pass.workers());
        let encoded = setup.size().area() * encoders.iter().map(|encoder| encoder.bytes_per_pixel()).sum::<usize>();
        let budget =
            |contents| if contents < SHORTEST_RUN && needs > Needs::Nothing { 4 * RUN_BYTES } else { RUN_BYTES };
        let (mut contents, mut bytes) = (Vec::new(), 0);
        while let Some((content, frame)) = self.upcoming.take_if(|(_, frame)| {
            *frame - start < most_frames && contents.len() < longest_run && bytes < budget(contents.len())
        }) {
            self.upcoming = self.next_after(&content, frame)?;
            bytes += content.weight() + encoded;
            contents.push((content, setup.timeline.slot(frame..self.upcoming.as_ref().map_or(end, |(_, next)| *next))));
        }
        let before = std::mem::replace(&mut self.last, contents.last().map(|(content, _)| content.clone()))
            .filter(|_| needs >= Needs::Previous);
        let after = (needs == Needs::BothNeighbours)
            .then(|| self.upcoming.as_ref().map_or(&self.first, |(content, _)| content).clone());
        self.dealt += 1;
        Ok(Some(Chunk { number: self.dealt - 1, before, contents, after }))
    }

    /// The next shot that needs a slot of its own, and its frame.
    fn next_after(&mut self, content: &FrameContent, frame: usize) -> Result<Option<(FrameContent, usize)>> {
        let Pass { plan, setup, shows, merges, .. } = *self.pass;
        for later in (frame + 1..setup.timeline.extent.range.end).filter(|&later| shows(later)) {
            let next = self.cursor.content(later, plan)?;
            if !(merges && next.is_same(content)) {
                return Ok(Some((next, later)));
            }
        }
        Ok(None)
    }
}
