//! When each frame shows.

use std::{ops::Range, sync::Arc};

use crate::{base::Time, output::Extent};

/// The times of an animation's frames, counted from the first one that is written.
#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    pub extent: Extent,
    starts: Starts,
    /// The time between frames, if they are samples of which only the last may be held for another time.
    pub sample_period: Option<Time>,
}

#[derive(Clone, Debug)]
enum Starts {
    Every(Time),
    /// One for each frame of a full run, and then its end.
    At(Arc<[Time]>),
}

/// The frames that one picture stands for, and when it shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub frames: Range<usize>,
    pub start: Time,
    pub end: Time,
}

impl Timeline {
    pub fn even(period: Time, total: usize) -> Self {
        Self { extent: Extent { range: 0..total, total }, starts: Starts::Every(period), sample_period: None }
    }

    /// From the start of each frame, and then the end of the last.
    pub fn uneven(starts: Vec<Time>) -> Self {
        let total = starts.len() - 1;
        Self { extent: Extent { range: 0..total, total }, starts: Starts::At(starts.into()), sample_period: None }
    }

    /// So many samples, a `period` apart. The last is held until `end`, so that the length is kept.
    pub fn sampled(period: Time, total: usize, end: Time) -> Self {
        if period * total as u64 == end {
            return Self::even(period, total);
        }
        let starts = (0..total as u64).map(|sample| period * sample).chain([end]).collect();
        Self { sample_period: Some(period), ..Self::uneven(starts) }
    }

    /// When a frame begins in a full run.
    pub fn absolute_start(&self, frame: usize) -> Time {
        match &self.starts {
            Starts::Every(period) => *period * frame as u64,
            Starts::At(starts) => starts[frame.min(starts.len() - 1)],
        }
    }

    /// When a frame begins in the output.
    pub fn start(&self, frame: usize) -> Time {
        match &self.starts {
            Starts::Every(period) => *period * frame.saturating_sub(self.extent.range.start) as u64,
            Starts::At(_) => self.absolute_start(frame) - self.absolute_start(self.extent.range.start),
        }
    }

    /// How long the output lasts.
    pub fn duration(&self) -> Time {
        self.start(self.extent.range.end)
    }

    /// How long each frame that is written lasts; just one time, if they are all alike by construction.
    pub fn representative_holds(&self) -> impl Iterator<Item = Time> {
        let Range { start, end } = self.extent.range;
        let end = if matches!(self.starts, Starts::Every(_)) { start + 1 } else { end };
        (start..end).map(|frame| self.absolute_start(frame + 1) - self.absolute_start(frame))
    }

    pub fn slot(&self, frames: Range<usize>) -> Slot {
        Slot { start: self.start(frames.start), end: self.start(frames.end), frames }
    }
}
