//! Lines up two frame sources, and compares what they show at every moment.

use std::ops::Range;

use super::{
    mismatch::Mismatch,
    pixels::{OffPixels, PixelRules},
    reader::ReaderPair,
    source::{FrameOrigin, FrameSource},
    timing,
};
use crate::{
    base::{Error, Raster, Rate, Result, Side, Sides, Time, words},
    encode::Timeline,
    pipeline::FrameRange,
};

/// More frames than any animation has. Counts are held to it, so that sums of them cannot overflow.
const BEYOND_ANY_FRAME: u64 = 1 << 31;

/// Is told the progress of a run, from any thread. `()` ignores it.
pub trait Progress: Sync {
    /// So many more frames are to be compared.
    fn expect(&self, _frames: usize) {}

    /// So many more have been.
    fn advance(&self, _frames: usize) {}
}

impl Progress for () {}

/// Which frame and pixel of one side goes with which of the other. The default takes both from the start.
#[derive(Clone, Copy, Default)]
pub(crate) struct Alignment {
    /// In the leading side's frames.
    pub range: Option<FrameRange>,
    /// The actual side is this many frames later than the expected one.
    pub offset: i64,
    /// The actual picture is this far right of and below the expected one. Only where they overlap is compared.
    pub shift: Option<[i32; 2]>,
    /// The rate at which the side without timing was captured.
    pub capture_rate: Option<Rate>,
    /// Whether the user can set these and the zoom, so that a cause may suggest it.
    pub is_adjustable: bool,
}

/// What is to be compared, and how.
#[derive(Clone)]
pub(crate) struct ComparisonSetup {
    pub sources: Sides<FrameSource>,
    pub rules: PixelRules,
    pub alignment: Alignment,
}

/// Two sources that are lined up in time.
#[derive(Clone)]
pub(crate) struct Comparison {
    pub setup: ComparisonSetup,
    /// The setup's sources, with exact times, or with made-up ones if either has no timing.
    pub sources: Sides<FrameSource>,
    /// The side whose frame numbers are reported.
    pub lead: Side,
    /// That side's frames.
    lead_frames: Timeline,
    /// How long each of them lasts, if they are all alike.
    pub tick: Option<Time>,
    /// Where in each side the comparison begins, and how long it runs from there.
    pub skips: Sides<Time>,
    pub lengths: Sides<Time>,
}

/// A stretch of time in which neither side changes.
#[derive(Clone)]
pub(crate) struct Moment {
    /// One frame, unless the leading side has ended.
    pub frames: Range<usize>,
    pub start: Time,
    pub end: Time,
    /// What each side shows, unless it has ended.
    pub pictures: Sides<Option<usize>>,
}

impl ComparisonSetup {
    pub fn line_up(self) -> Result<Comparison> {
        let mut sources = self.sources.clone();
        for side in Side::BOTH {
            let other = &sources[side.other()];
            let other_frames = other.frames.clone().filter(|_| other.timed);
            sources[side].restore_exact_times(other_frames.as_ref());
        }
        let lead = leading_side(&sources);
        if self.alignment.capture_rate.is_some() && sources.expected.timed == sources.actual.timed {
            let option = words::option("capture_fps");
            return Err(Error::new(format!("{option} needs still frames on one side, and timing on the other")));
        }
        if sources.any(|source| !source.timed) {
            count_in_frames(&mut sources, &self.alignment)?;
        }
        let lead_frames = sources[lead].frames.as_ref().unwrap_or(&sources[lead].pictures).clone();
        let durations = sources.as_ref().map(|source| source.pictures.duration());
        let ComparedSpans { skips, lengths } = self.alignment.spans(durations, lead, &lead_frames)?;
        Ok(Comparison { setup: self, sources, lead, tick: timing::period(&lead_frames), lead_frames, skips, lengths })
    }
}

/// Where in each side a comparison begins, and how long it runs from there.
struct ComparedSpans {
    skips: Sides<Time>,
    lengths: Sides<Time>,
}

impl Alignment {
    /// Applies the range and the offset to two sides that last for `durations`.
    fn spans(&self, durations: Sides<Time>, lead: Side, lead_frames: &Timeline) -> Result<ComparedSpans> {
        let Self { range, offset, .. } = *self;
        let total = lead_frames.extent.total;
        let frames = range.map_or(Ok(0..total), |range| range.within(total))?;
        let from = lead_frames.absolute_start(frames.start);
        let to = lead_frames.absolute_start(frames.end);

        let late = if offset > 0 { Side::Actual } else { Side::Expected };
        let delay = lead_frames.absolute_start(offset.unsigned_abs().min(BEYOND_ANY_FRAME) as usize);
        let early_skip = if late == lead { from - delay } else { from };
        let mut skips = Sides::from_fn(|side| if side == late { early_skip + delay } else { early_skip });
        if offset == 0 && durations[lead.other()] == to - from {
            // The other side holds just the frames of the range.
            skips[lead.other()] = Time::ZERO;
        }

        let mut lengths = Sides::from_fn(|side| durations[side] - skips[side]);
        if range.is_some() {
            lengths = lengths.map(|length| length.min(to - skips[lead]));
        } else if durations.are_equal() {
            // The frames that an offset pushes past the end have nothing to be compared with.
            lengths = Sides::from_fn(|_| lengths.expected.min(lengths.actual));
        }
        if offset != 0 && lengths.any(|&length| length == Time::ZERO) {
            return Err(Error::new(format!("an offset of {offset} leaves no frames to compare")));
        }
        Ok(ComparedSpans { skips, lengths })
    }
}

/// The side that knows most about its frames. In a tie it is the actual one if both are drawn, else the expected.
fn leading_side(sources: &Sides<FrameSource>) -> Side {
    let rank = sources.as_ref().map(|source| {
        let is_scene = matches!(source.origin, FrameOrigin::Scene(_));
        let knows_its_frames = source.timed && source.frames.is_some();
        (is_scene, source.is_drawn(), knows_its_frames)
    });
    let wins_tie = rank.are_equal() && sources.all(FrameSource::is_drawn);
    if rank.actual > rank.expected || wins_tie { Side::Actual } else { Side::Expected }
}

/// Where one side has no timing, gives every frame of both the same length.
fn count_in_frames(sources: &mut Sides<FrameSource>, alignment: &Alignment) -> Result<()> {
    let frames_ended = |side: Side| {
        if let Some(rate) = alignment.capture_rate.filter(|_| sources[side].timed) {
            return sources[side].captures_ended(rate);
        }
        // With an offset, the later side probably has that many more frames.
        let surplus = if side == Side::Actual { alignment.offset } else { alignment.offset.saturating_neg() };
        let likely = (sources[side.other()].pictures.extent.total as i64).saturating_add(surplus);
        let likely = usize::try_from(likely).ok().filter(|_| alignment.range.is_none());
        Ok(sources[side].frames_ended(likely))
    };
    let ended = Sides::from_fn(frames_ended).transpose()?;
    let counts = ended.as_ref().map(|ended| ended.last().copied().unwrap_or(1).max(1));
    // This decides nothing. It lets a report play at about the right speed.
    let tick = match Side::BOTH.into_iter().find(|&side| sources[side].timed) {
        Some(side) => Time::from_millis((sources[side].pictures.duration().rounded(1000) / counts[side]).max(1)),
        None => Time::DEFAULT_HOLD,
    };
    for side in Side::BOTH {
        sources[side].pictures = timing::of_ticks(&ended[side], tick);
        sources[side].frames = Some(Timeline::even(tick, counts[side] as usize));
        sources[side].timed = false;
    }
    Ok(())
}

impl Comparison {
    /// Compares two sources whole.
    pub fn new(sources: Sides<FrameSource>, rules: PixelRules) -> Result<Self> {
        ComparisonSetup { sources, rules, alignment: Alignment::default() }.line_up()
    }

    /// Has `source` on one side and nothing on the other, so that a report can show what is new or gone.
    pub fn one_sided(source: &FrameSource, side: Side) -> Result<Self> {
        let mut comparison = Self::new(Sides::from_fn(|_| source.clone()), PixelRules::default())?;
        comparison.lead = side;
        comparison.lengths[side.other()] = Time::ZERO;
        Ok(comparison)
    }

    pub fn rules(&self) -> &PixelRules {
        &self.setup.rules
    }

    /// Starts to play both sides.
    pub fn readers(&self) -> Result<ReaderPair> {
        ReaderPair::new(&self.sources, self.setup.alignment.shift)
    }

    /// The whole of the compared time, cut wherever either side changes or a frame of the leading side begins.
    pub fn moments(&self) -> impl Iterator<Item = Moment> {
        let cursor =
            |timeline, side| TimelineCursor { timeline, skip: self.skips[side], length: self.lengths[side], at: 0 };
        let mut pictures = Sides::from_fn(|side| cursor(&self.sources[side].pictures, side));
        let mut lead_frames = cursor(&self.lead_frames, self.lead);
        let mut start = Time::ZERO;
        let mut next_frame = 0;
        std::iter::from_fn(move || {
            let picture_ends = Sides::from_fn(|side| pictures[side].advance_to(start));
            let frame_end = lead_frames.advance_to(start);
            let end = [picture_ends.expected, picture_ends.actual, frame_end].into_iter().flatten().min()?;
            let frames = match frame_end {
                Some(_) => lead_frames.at..lead_frames.at + 1,
                None => self.frames_past_the_lead(next_frame, end - start),
            };
            next_frame = frames.end;
            let pictures = Sides::from_fn(|side| picture_ends[side].map(|_| pictures[side].at));
            let moment = Moment { frames, start, end, pictures };
            start = end;
            Some(moment)
        })
    }

    /// The numbers for a stretch of time after the leading side has ended, from `first` on.
    ///
    /// Where the other side only holds its frames for longer, the time belongs to the last frame that either has.
    fn frames_past_the_lead(&self, first: usize, length: Time) -> Range<usize> {
        let count = self.tick.map_or(1, |tick| length.covering(tick).min(BEYOND_ANY_FRAME) as usize);
        let follower = &self.sources[self.lead.other()];
        let skips_some = self.skips.any(|&skip| skip != Time::ZERO);
        let may_hide_frames = follower.frames.is_none() && self.tick.is_some_and(|tick| length >= tick);
        if skips_some || may_hide_frames {
            return first..first + count;
        }
        let follower_frames = follower.frames.as_ref().unwrap_or(&follower.pictures).extent.total;
        let end = follower_frames.max(self.lead_frames.extent.total).min(first + count).max(first);
        first.min(end.saturating_sub(1))..end
    }

    /// `None` if they match.
    pub fn compare(&self, progress: &dyn Progress) -> Result<Option<Mismatch>> {
        self.compare_until(progress, |_| false)
    }

    /// Whether they match. It stops at the first difference.
    pub fn matches(&self) -> Result<bool> {
        Ok(self.compare_until(&(), |mismatch| !mismatch.bad.is_empty())?.is_none())
    }

    fn compare_until(&self, progress: &dyn Progress, is_done: impl Fn(&Mismatch) -> bool) -> Result<Option<Mismatch>> {
        let mut readers = self.readers()?;
        let mut mismatch = Mismatch::default();
        let mut off = OffPixels::default();
        let mut was_resized = false;
        progress.expect(self.lead_frames.extent.total);
        for moment in self.moments() {
            if is_done(&mismatch) {
                break;
            }
            if mismatch.frames.is_empty() {
                mismatch.frames = moment.frames.start..moment.frames.start;
            }
            progress.advance(moment.frames.end - mismatch.frames.end);
            mismatch.frames.end = moment.frames.end;
            if moment.pictures.any(Option::is_none) {
                mismatch.add_bad(moment.frames);
                continue;
            }
            let changed = readers.show(moment.pictures)?;
            let sizes = readers.pictures().map(Raster::size);
            let whole = sizes.expected.rect();
            if !sizes.are_equal() {
                was_resized = true;
                mismatch.sizes.get_or_insert([sizes.expected, sizes.actual]);
                mismatch.region = mismatch.region.union(whole).union(sizes.actual.rect());
                mismatch.add_bad(moment.frames);
                continue;
            }
            if !changed.is_empty() {
                // Pixels that matched, and have changed on neither side, still match.
                let suspect = if was_resized { whole } else { changed.union(off.region) };
                was_resized = false;
                off = self.rules().compare(readers.pictures(), suspect.intersection(whole));
            }
            if !self.rules().allows(off) {
                mismatch.region = mismatch.region.union(off.region);
                mismatch.most_pixels = mismatch.most_pixels.max(off.count);
                mismatch.furthest = mismatch.furthest.max(off.furthest);
                mismatch.add_bad(moment.frames);
            }
        }
        Ok((!mismatch.bad.is_empty()).then_some(mismatch))
    }
}

/// A position in the part of a timeline that is compared.
struct TimelineCursor<'a> {
    timeline: &'a Timeline,
    skip: Time,
    length: Time,
    /// The current entry.
    at: usize,
}

impl TimelineCursor<'_> {
    /// Moves on to the entry that shows at `time`, and gives its end; `None` if the part is over.
    fn advance_to(&mut self, time: Time) -> Option<Time> {
        while time < self.length && self.at < self.timeline.extent.total {
            let end = self.timeline.absolute_start(self.at + 1) - self.skip;
            if end > time {
                return Some(end.min(self.length));
            }
            self.at += 1;
        }
        None
    }
}
