//! Where two animations differ.

use std::ops::Range;

use crate::base::{Rect, Size, words};

/// Where two animations differ.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The frames that differ, or that only one side has, in order. There is at least one.
    pub bad: Vec<Range<usize>>,
    /// The frames that were compared.
    pub frames: Range<usize>,
    /// The smallest rectangle around the pixels that are off; empty if only the length differs.
    pub region: Rect,
    /// The most pixels that are off in one frame.
    pub most_pixels: u64,
    /// The largest difference on any channel.
    pub furthest: u8,
    /// The two sizes, where they first differ.
    pub sizes: Option<[Size; 2]>,
}

impl Mismatch {
    /// The first frame that differs.
    pub fn first_frame(&self) -> usize {
        self.bad.first().map_or(0, |bad| bad.start)
    }

    /// How many frames differ.
    pub fn bad_frames(&self) -> usize {
        self.bad.iter().map(Range::len).sum()
    }

    /// Adds bad frames, none of which is before those that it has.
    pub(crate) fn add_bad(&mut self, frames: Range<usize>) {
        match self.bad.last_mut() {
            Some(last) if last.end >= frames.start => last.end = frames.end,
            _ => self.bad.push(frames),
        }
    }
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let bad = self.bad_frames();
        let all = words::count(self.frames.len(), "frame");
        let verb = if bad == 1 { "differs" } else { "differ" };
        write!(f, "first at frame {}; {bad} of {all} {verb}", self.first_frame())?;
        if self.most_pixels > 0 {
            let pixels = words::count(self.most_pixels as usize, "pixel");
            write!(f, ", within {}; up to {pixels} a frame, off by up to {}", self.region, self.furthest)?;
        }
        Ok(())
    }
}
