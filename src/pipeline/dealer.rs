//! Cuts the frames of a pass into runs for its workers.

use super::{
    pass::Pass,
    projector::{Projector, Shot},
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
pub(super) struct Run {
    pub number: usize,
    pub before: Option<Shot>,
    pub shots: Vec<(Shot, Slot)>,
    pub after: Option<Shot>,
}

pub(super) struct Dealer<'a> {
    pass: &'a Pass<'a>,
    projector: Projector,
    dealt: usize,
    first: Shot,
    last: Option<Shot>,
    /// The shot that begins the next run, and its frame.
    upcoming: Option<(Shot, usize)>,
}

impl<'a> Dealer<'a> {
    pub fn new(pass: &'a Pass<'a>, mut projector: Projector) -> Result<Self> {
        let start = pass.setup.timeline.extent.range.start;
        let first = projector.shot(start, pass.plan)?;
        Ok(Self { pass, projector, dealt: 0, last: None, upcoming: Some((first.clone(), start)), first })
    }

    /// The next run, if any frames are left.
    pub fn deal(&mut self) -> Result<Option<Run>> {
        let Some((_, start)) = self.upcoming else { return Ok(None) };
        let (Pass { setup, encoders, longest_run, .. }, needs) = (*self.pass, self.pass.needs());
        // Runs shorten toward the end, so that the workers finish together.
        let end = setup.timeline.extent.range.end;
        let most_frames = (end - start).div_ceil(2 * self.pass.workers());
        let encoded = setup.size().area() * encoders.iter().map(|encoder| encoder.bytes_per_pixel()).sum::<usize>();
        let budget = |shots| if shots < SHORTEST_RUN && needs > Needs::Nothing { 4 * RUN_BYTES } else { RUN_BYTES };
        let (mut shots, mut bytes) = (Vec::new(), 0);
        while let Some((shot, frame)) = self.upcoming.take_if(|(_, frame)| {
            *frame - start < most_frames && shots.len() < longest_run && bytes < budget(shots.len())
        }) {
            self.upcoming = self.next_after(&shot, frame)?;
            bytes += shot.weight() + encoded;
            shots.push((shot, setup.timeline.slot(frame..self.upcoming.as_ref().map_or(end, |(_, next)| *next))));
        }
        let before = std::mem::replace(&mut self.last, shots.last().map(|(shot, _)| shot.clone()))
            .filter(|_| needs >= Needs::Previous);
        let after = (needs == Needs::BothNeighbours)
            .then(|| self.upcoming.as_ref().map_or(&self.first, |(shot, _)| shot).clone());
        self.dealt += 1;
        Ok(Some(Run { number: self.dealt - 1, before, shots, after }))
    }

    /// The next shot that needs a slot of its own, and its frame.
    fn next_after(&mut self, shot: &Shot, frame: usize) -> Result<Option<(Shot, usize)>> {
        let Pass { plan, setup, shows, merges, .. } = *self.pass;
        for later in (frame + 1..setup.timeline.extent.range.end).filter(|&later| shows(later)) {
            let next = self.projector.shot(later, plan)?;
            if !(merges && next.is_same(shot)) {
                return Ok(Some((next, later)));
            }
        }
        Ok(None)
    }
}
