//! Lines up two pieces of footage, and compares what they show at every moment.

use std::ops::Range;

use super::{
    footage::{Footage, Source},
    pixels::{Off, Rules},
    reel::Reel,
    timing,
};
use crate::{
    base::{Error, Raster, Rect, Result, Size, Time, words},
    encode::Timeline,
    pipeline::FrameRange,
};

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

    fn mark(&mut self, frames: Range<usize>) {
        match self.bad.last_mut() {
            Some(last) if last.end >= frames.start => last.end = frames.end,
            _ => self.bad.push(frames),
        }
    }
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (bad, all) = (self.bad_frames(), words::count(self.frames.len(), "frame"));
        write!(
            f,
            "first at frame {}; {bad} of {all} {}",
            self.first_frame(),
            if bad == 1 { "differs" } else { "differ" }
        )?;
        if self.most_pixels > 0 {
            let pixels = words::count(self.most_pixels as usize, "pixel");
            write!(f, ", within {}; up to {pixels} a frame, off by up to {}", self.region, self.furthest)?;
        }
        Ok(())
    }
}

/// Hears how a run is getting on, from any thread. `()` hears nothing.
pub trait Progress: Sync {
    /// So many more frames are to be compared.
    fn expect(&self, _frames: usize) {}

    /// So many more have been.
    fn advance(&self, _frames: usize) {}
}

impl Progress for () {}

/// The expected side and the actual one, in that order wherever there are two of something.
#[derive(Clone)]
pub(super) struct Pair {
    pub sides: [Footage; 2],
    pub rules: Rules,
    /// The side whose frame numbers are reported.
    pub lead: usize,
    /// That side's frames.
    ruler: Timeline,
    /// How long each of them lasts, if they are all alike.
    pub tick: Option<Time>,
    /// Where in each side the comparison begins, and how long it runs from there.
    pub skips: [Time; 2],
    pub lengths: [Time; 2],
}

/// A stretch of time in which neither side changes.
#[derive(Clone)]
pub(super) struct Moment {
    /// One frame, unless the leading side has ended.
    pub frames: Range<usize>,
    pub start: Time,
    pub end: Time,
    /// What each side shows, unless it has ended.
    pub pictures: [Option<usize>; 2],
}

impl Pair {
    /// `range` counts the leading side's frames. The actual side is `offset` frames later than the expected one.
    pub fn new(mut sides: [Footage; 2], rules: Rules, range: Option<FrameRange>, offset: i64) -> Result<Self> {
        for side in [0, 1] {
            let others = sides[1 - side].frames.clone().filter(|_| sides[1 - side].timed);
            sides[side].settle_times(others.as_ref());
        }
        let rank = |side: &Footage| {
            (matches!(side.source, Source::Scene(..)), side.animation().is_some(), side.timed && side.frames.is_some())
        };
        let is_drawn = |side: &Footage| side.animation().is_some();
        let lead = usize::from(
            rank(&sides[1]) > rank(&sides[0]) || (sides.iter().all(is_drawn) && rank(&sides[1]) == rank(&sides[0])),
        );
        if sides.iter().any(|side| !side.timed) {
            count_in_frames(&mut sides, range.is_none(), offset);
        }
        let ruler = sides[lead].frames.as_ref().unwrap_or(&sides[lead].pictures).clone();
        let totals = [0, 1].map(|side| sides[side].pictures.duration());
        let frames = range.map_or(Ok(0..ruler.extent.total), |range| range.within(ruler.extent.total))?;
        let (from, to) = (ruler.absolute_start(frames.start), ruler.absolute_start(frames.end));

        let (late, shift) =
            (usize::from(offset > 0), ruler.absolute_start(offset.unsigned_abs().min(1 << 32) as usize));
        let mut skips = [if late == lead { from - shift } else { from }; 2];
        skips[late] = skips[late] + shift;
        if offset == 0 && totals[1 - lead] == to - from {
            // The other side holds just the frames of the range.
            skips[1 - lead] = Time::ZERO;
        }
        let mut lengths = [0, 1].map(|side| totals[side] - skips[side]);
        if range.is_some() {
            lengths = lengths.map(|length| length.min(to - skips[lead]));
        } else if totals[0] == totals[1] {
            // The frames that an offset pushes past the end have nothing to be compared with.
            lengths = [lengths[0].min(lengths[1]); 2];
        }
        if lengths.contains(&Time::ZERO) && offset != 0 {
            return Err(Error::new(format!("an offset of {offset} leaves no frames to compare")));
        }
        Ok(Self { tick: timing::period(&ruler), sides, rules, lead, ruler, skips, lengths })
    }

    pub fn moments(&self) -> impl Iterator<Item = Moment> {
        let tracks = [(&self.sides[0].pictures, 0), (&self.sides[1].pictures, 1), (&self.ruler, self.lead)];
        let (mut places, mut start, mut next_frame) = ([0; 3], Time::ZERO, 0);
        std::iter::from_fn(move || {
            let ends: [Option<Time>; 3] = std::array::from_fn(|track| {
                let ((timeline, side), place) = (tracks[track], &mut places[track]);
                while start < self.lengths[side] && *place < timeline.extent.total {
                    let end = timeline.absolute_start(*place + 1) - self.skips[side];
                    if end > start {
                        return Some(end.min(self.lengths[side]));
                    }
                    *place += 1;
                }
                None
            });
            let end = ends.into_iter().flatten().min()?;
            let frames = match ends[2] {
                Some(_) => places[2]..places[2] + 1,
                None => self.frames_past_the_lead(next_frame, end - start),
            };
            next_frame = frames.end;
            let pictures = [0, 1].map(|side| ends[side].map(|_| places[side]));
            Some(Moment { frames, start: std::mem::replace(&mut start, end), end, pictures })
        })
    }

    /// The numbers for a stretch of time after the leading side has ended, from `first` on.
    ///
    /// Where the other side only holds its frames for longer, the time belongs to the last frame that either has.
    fn frames_past_the_lead(&self, first: usize, length: Time) -> Range<usize> {
        let count = self.tick.map_or(1, |tick| length.covering(tick).min(1 << 32) as usize);
        let other = &self.sides[1 - self.lead];
        let other_frames = match &other.frames {
            _ if self.skips != [Time::ZERO; 2] => return first..first + count,
            Some(frames) => frames.extent.total,
            None if self.tick.is_some_and(|tick| length >= tick) => return first..first + count,
            None => other.pictures.extent.total,
        };
        let end = other_frames.max(self.ruler.extent.total).min(first + count).max(first);
        first.min(end.saturating_sub(1))..end
    }

    /// `None` if they match.
    pub fn compare(&self, progress: &dyn Progress) -> Result<Option<Mismatch>> {
        let (mut screens, mut mismatch, mut off) = (Screens::new(self)?, Mismatch::default(), Off::default());
        progress.expect(self.ruler.extent.total);
        let mut resized = false;
        for moment in self.moments() {
            if mismatch.frames.is_empty() {
                mismatch.frames = moment.frames.start..moment.frames.start;
            }
            progress.advance(moment.frames.end - std::mem::replace(&mut mismatch.frames.end, moment.frames.end));
            if moment.pictures.contains(&None) {
                mismatch.mark(moment.frames);
                continue;
            }
            let changed = screens.show(&moment)?;
            let sizes = screens.pictures().map(Raster::size);
            let whole = sizes[0].rect();
            if sizes[0] != sizes[1] {
                resized = true;
                mismatch.sizes.get_or_insert(sizes);
                mismatch.region = mismatch.region.union(whole).union(sizes[1].rect());
                mismatch.mark(moment.frames);
                continue;
            }
            if !changed.is_empty() {
                // Pixels that matched, and have changed on neither side, still match.
                let suspect = if std::mem::take(&mut resized) { whole } else { changed.union(off.region) };
                off = self.rules.compare(screens.pictures(), suspect.intersection(whole));
            }
            if !self.rules.allows(off) {
                mismatch.region = mismatch.region.union(off.region);
                mismatch.most_pixels = mismatch.most_pixels.max(off.count);
                mismatch.furthest = mismatch.furthest.max(off.furthest);
                mismatch.mark(moment.frames);
            }
        }
        Ok((!mismatch.bad.is_empty()).then_some(mismatch))
    }
}

/// Where one side has no timing, gives every frame of both the same length. `whole` if both are compared in full.
fn count_in_frames(sides: &mut [Footage; 2], whole: bool, offset: i64) {
    let stills =
        |side: usize| (sides[side].pictures.extent.total as i64).saturating_add(offset.saturating_mul([1, -1][side]));
    let ended = [0, 1].map(|side| sides[side].frames_ended(usize::try_from(stills(1 - side)).ok().filter(|_| whole)));
    let counts = [0, 1].map(|side| ended[side].last().copied().unwrap_or(1).max(1));
    let timed = (0..2).find(|&side| sides[side].timed);
    let tick = timed.map_or(Time::DEFAULT_HOLD, |side| {
        Time::from_millis((sides[side].pictures.duration().rounded(1000) / counts[side]).max(1))
    });
    for side in [0, 1] {
        sides[side].pictures = timing::of_ticks(&ended[side], tick);
        sides[side].frames = Some(Timeline::even(tick, counts[side] as usize));
        sides[side].timed = false;
    }
}

/// The two sides, playing in step.
pub(super) struct Screens([Reel; 2]);

impl Screens {
    pub fn new(pair: &Pair) -> Result<Self> {
        Ok(Self([Reel::new(&pair.sides[0])?, Reel::new(&pair.sides[1])?]))
    }

    /// Goes forward to a moment. On neither side did anything change outside the rectangle that it gives.
    pub fn show(&mut self, moment: &Moment) -> Result<Rect> {
        let both_busy =
            (0..2).all(|side| moment.pictures[side].is_some_and(|picture| self.0[side].needs_thread_for(picture)));
        let advance = |reel: &mut Reel, side: usize| {
            moment.pictures[side].map_or(Ok(Rect::EMPTY), |picture| reel.advance_to(picture))
        };
        let [old, new] = &mut self.0;
        let changed = if both_busy {
            rayon::join(|| advance(old, 0), || advance(new, 1))
        } else {
            (advance(old, 0), advance(new, 1))
        };
        Ok(changed.0?.union(changed.1?))
    }

    pub fn pictures(&self) -> [&Raster; 2] {
        self.0.each_ref().map(Reel::picture)
    }
}
