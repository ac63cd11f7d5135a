//! Finds the options that line an engine's screenshots up. They are suggested only if the two sides match with them.

use super::art::{self, SHIFT_REACH, ShiftProbes};
use crate::{
    base::{Raster, Rate, Result, Side, Sides, Size, Time, words},
    compare::{
        comparison::{Comparison, ComparisonSetup},
        mismatch::Mismatch,
        pixels, sentences,
        source::FrameSource,
        timing,
    },
};

/// The offsets that are tried, as well as the difference in length.
const OFFSETS: [i64; 9] = [0, 1, -1, 2, -2, 3, -3, 4, -4];
/// Over fewer frames, a match at an offset may be chance.
const FEWEST_FRAMES: usize = 3;
/// Rounding in a GPU or a colour profile moves a channel by up to this much.
const MOST_LEVELS: u8 = 2;
/// A window's frame and title bar add up to this many pixels to a side of a capture.
const MOST_BORDER: i32 = 64;
/// A capture that is a few frames too long or short is taken to have the nearest of these rates.
const USUAL_RATES: [u64; 10] = [10, 12, 15, 20, 24, 25, 30, 50, 60, 120];

/// How the actual side differs as a whole, and the option that undoes it.
struct Adjustment {
    finding: String,
    option: String,
}

/// A setup with some adjustments made.
#[derive(Clone)]
struct Trial<'a> {
    setup: ComparisonSetup,
    original: &'a Comparison,
    mismatch: &'a Mismatch,
}

/// Says that the colours are only a level or two off, if that is the whole of the mismatch.
pub(super) fn tolerance_advice(comparison: &Comparison, mismatch: &Mismatch) -> Option<String> {
    let is_all = mismatch.sizes.is_none() && comparison.lengths.are_equal();
    (is_all && (1..=MOST_LEVELS).contains(&mismatch.furthest)).then(|| sentence(&[tolerance_of(mismatch.furthest)]))
}

/// Says how to line the sides up in size, rate, time and place, if that makes them match.
pub(super) fn alignment_advice(comparison: &Comparison, mismatch: &Mismatch) -> Option<String> {
    let mut zoomed = Trial { setup: comparison.setup.clone(), original: comparison, mismatch };
    let zoom = zoomed.adjust_zoom();
    for rate in [None].into_iter().chain(likely_rates(comparison).into_iter().map(Some)) {
        let mut timed = zoomed.clone();
        timed.setup.alignment.capture_rate = rate.or(comparison.setup.alignment.capture_rate);
        let is_adjusted = zoom.is_some() || rate.is_some();
        for offset in timed.likely_offsets() {
            // A trial that cannot be played is simply not the answer.
            let Ok(Some(others)) = timed.clone().try_offset(offset, is_adjusted) else { continue };
            let adjustments: Vec<Adjustment> = zoom.into_iter().chain(rate.map(rate_of)).chain(others).collect();
            return Some(sentence(&adjustments));
        }
    }
    None
}

fn sentence(adjustments: &[Adjustment]) -> String {
    let findings: Vec<&str> = adjustments.iter().map(|each| each.finding.as_str()).collect();
    let options: Vec<&str> = adjustments.iter().map(|each| each.option.as_str()).collect();
    format!("it is {}: it matches with {}", findings.join(", and "), options.join(" "))
}

fn tolerance_of(levels: u8) -> Adjustment {
    let finding = format!("off by at most {}", words::count(levels.into(), "level"));
    Adjustment { finding, option: format!("{} {levels}", words::option("tolerance")) }
}

fn rate_of(rate: Rate) -> Adjustment {
    let text = timing::rate_text(rate.period());
    Adjustment {
        finding: format!("captured at {text} fps"),
        option: format!("{} {text}", words::option("capture_fps")),
    }
}

/// The rates at which the timed side would have about as many frames as the other.
fn likely_rates(comparison: &Comparison) -> Vec<Rate> {
    let sources = &comparison.setup.sources;
    let Some(timed) = Side::BOTH.into_iter().find(|&side| sources[side].timed) else { return Vec::new() };
    let stills = sources[timed.other()].pictures.extent.total;
    if sources[timed.other()].timed || stills < FEWEST_FRAMES {
        return Vec::new();
    }
    let period = sources[timed].pictures.duration().times(Time::new(1, stills as u64));
    let (seconds, frames) = period.fraction();
    let distance = |rate: &u64| (rate * seconds).abs_diff(frames);
    let usual = USUAL_RATES.into_iter().min_by_key(distance).unwrap_or_default();
    // Parsing leaves out a rate that could not be given.
    let texts = [usual.to_string(), timing::rate_text(period)];
    let mut rates: Vec<Rate> = texts.iter().filter_map(|text| text.parse().ok()).collect();
    rates.dedup();
    rates
}

impl Trial<'_> {
    /// Gives one side the zoom at which it has the other's size, if there is one.
    fn adjust_zoom(&mut self) -> Option<Adjustment> {
        let [expected, actual] = self.mismatch.sizes?;
        let sizes = Sides { expected, actual };
        let side = zoomed_side(&self.setup.sources, sizes)?;
        let source = &mut self.setup.sources[side];
        let plain = Size::new(sizes[side].width / source.zoom, sizes[side].height / source.zoom);
        let zoom = sizes[side.other()].width.checked_div(plain.width)?;
        if plain.times(zoom) != sizes[side.other()] {
            return None;
        }
        source.zoom = zoom;
        let (times, per) = Time::new(actual.width.into(), expected.width.into()).fraction();
        let finding = if per == 1 { format!("{times} times the size") } else { format!("{times}/{per} of the size") };
        Some(Adjustment { finding, option: format!("{} {zoom}", words::option("zoom")) })
    }

    fn likely_offsets(&self) -> Vec<i64> {
        let given = self.setup.alignment.offset;
        let mut offsets: Vec<i64> = OFFSETS.iter().map(|more| given.saturating_add(*more)).collect();
        if let Ok(comparison) = self.setup.clone().line_up()
            && let Some(counts) = comparison.sources.map(|source| Some(source.frames?.extent.total as i64)).both()
            && !offsets.contains(&(counts.actual - counts.expected))
        {
            offsets.push(counts.actual - counts.expected);
        }
        offsets
    }

    /// Tries an offset, with a shift and a tolerance if they are needed. It gives those adjustments, if they work.
    ///
    /// `is_adjusted` says that the zoom or the rate has been changed, which may be all that is needed.
    fn try_offset(mut self, offset: i64, is_adjusted: bool) -> Result<Option<Vec<Adjustment>>> {
        let given = self.setup.alignment;
        let mut adjustments = Vec::new();
        self.setup.alignment.offset = offset;
        self.setup.rules.tolerance.channel = self.setup.rules.tolerance.channel.max(MOST_LEVELS);
        let mut comparison = self.setup.clone().line_up()?;
        if !comparison.lengths.are_equal() {
            return Ok(None);
        }
        if offset != given.offset {
            // An offset leaves frames out, and must not match just by leaving out the bad ones.
            let left_out = offset.abs_diff(given.offset) as usize;
            if self.mismatch.bad_frames() <= left_out || comparison.moments().nth(FEWEST_FRAMES - 1).is_none() {
                return Ok(None);
            }
            let way = if offset > 0 { "late" } else { "early" };
            let frames = words::count(offset.unsigned_abs() as usize, "frame");
            let finding = if offset == 0 { "on time".into() } else { format!("{frames} {way}") };
            adjustments.push(Adjustment { finding, option: format!("{} {offset}", words::option("offset")) });
        }

        // The first bad frame rules out most trials at little cost.
        let first_bad = self.mismatch.first_frame();
        let up_to_first_bad = comparison.moments().take_while(|moment| moment.frames.start <= first_bad);
        let Some(moment) = up_to_first_bad.last().or_else(|| comparison.moments().next()) else { return Ok(None) };
        let mut readers = comparison.readers()?;
        readers.show(moment.pictures)?;
        let pictures = readers.pictures();
        let sizes = pictures.map(Raster::size);
        let rules = comparison.rules();
        if !sizes.are_equal() || !rules.allows(rules.compare(pictures, sizes.expected.rect())) {
            let Some([x, y]) = self.likely_shift(pictures).filter(|_| given.shift.is_none()) else { return Ok(None) };
            self.setup.alignment.shift = Some([x, y]);
            comparison = self.setup.clone().line_up()?;
            let finding = if [x, y] == [0, 0] { "on a larger canvas".into() } else { sentences::art_shift([x, y]) };
            adjustments.push(Adjustment { finding, option: format!("{} {x},{y}", words::option("shift")) });
        }
        if (adjustments.is_empty() && !is_adjusted) || !comparison.matches()? {
            return Ok(None);
        }
        // It matches with the loose tolerance. Whatever still differs with the user's own is what needs more.
        self.setup.rules = self.original.rules().clone();
        if let Some(remaining) = self.setup.line_up()?.compare(&())? {
            adjustments.push(tolerance_of(remaining.furthest));
        }
        Ok(Some(adjustments))
    }

    /// The shortest shift that the pictures' edges allow.
    fn likely_shift(&self, pictures: Sides<&Raster>) -> Option<[i32; 2]> {
        let Sides { expected, actual } = pictures.map(pixels::to_rgba);
        let shifts = if expected.size() == actual.size() {
            // The first is no shift at all.
            art::shifts_within([-SHIFT_REACH; 2], [SHIFT_REACH; 2]).split_off(1)
        } else {
            // A shift forgives a change of size, so all that is expected must be there.
            let width = actual.size().width.checked_sub(expected.size().width)?;
            let height = actual.size().height.checked_sub(expected.size().height)?;
            art::shifts_within([0, 0], [width, height].map(|spare| (spare as i32).min(MOST_BORDER)))
        };
        let probes = ShiftProbes::of(&expected);
        shifts.into_iter().find(|&shift| probes.allow(&actual, shift, &self.setup.rules))
    }
}

/// The one side that a zoom applies to: the one that is drawn, or if neither is, the smaller.
pub(crate) fn zoomed_side(sources: &Sides<FrameSource>, sizes: Sides<Size>) -> Option<Side> {
    let mut sides = Side::BOTH.into_iter();
    if sources.any(FrameSource::is_drawn) {
        return sides.find(|&side| !sources[side.other()].is_drawn());
    }
    sides.find(|&side| sizes[side].width < sizes[side.other()].width)
}
