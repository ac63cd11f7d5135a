//! Replays an animation's draw lists to make its plan.

use std::ops::Range;

use rayon::prelude::*;

use super::{Animation, cursor::FrameCursor};
use crate::{
    base::Result,
    draw::{DrawList, Plan, Survey},
    sim::Simulation,
};

impl Animation {
    /// The plan, and a projector that is as near the first frame as it can be.
    pub(super) fn plan(&self) -> Result<(Plan, FrameCursor)> {
        let (whole, range) = (self.backing.size.rect(), self.extent().range.clone());
        let mut cursor = FrameCursor::new(self)?;
        let surround = if self.backing.clip == whole { DrawList::default() } else { cursor.list_within(0, whole)? };
        let first = if self.backing.trails { 0 } else { range.start };
        let mut survey = Survey::new(self.backing, self.cells());
        survey.add(&cursor.list(first)?);
        let at_first = cursor.clone();
        survey.absorb(self.survey(cursor, first + 1..range.end)?);
        Ok((survey.plan(&surround, self.level), at_first))
    }

    /// Making lists costs more than simulating, so another thread simulates ahead and takes the later frames.
    fn survey(&self, cursor: FrameCursor, frames: Range<usize>) -> Result<Survey<'_>> {
        let (threads, sprites) = (rayon::current_num_threads(), cursor.simulation().map_or(1, Simulation::population));
        let parts = if frames.len() * sprites < 20_000 { 1 } else { threads.min(4).min(frames.len()) };
        // A part starts later than the one before, by half of what that one takes, and so is half as long.
        let cuts: Vec<usize> =
            (0..=parts).rev().map(|left| frames.end - frames.len() * ((1 << left) - 1) / ((1 << parts) - 1)).collect();
        let of_part = |(mut cursor, cut): (FrameCursor, &[usize])| {
            let mut survey = Survey::new(self.backing, self.cells());
            (cut[0]..cut[1]).try_for_each(|frame| cursor.list(frame).map(|list| survey.add(&list)))?;
            Ok(survey)
        };
        let surveys: Vec<Result<Survey>> =
            (vec![cursor; parts], cuts.par_windows(2)).into_par_iter().map(of_part).collect();
        surveys.into_iter().try_fold(Survey::new(self.backing, self.cells()), |mut whole, part| {
            whole.absorb(part?);
            Ok(whole)
        })
    }
}
