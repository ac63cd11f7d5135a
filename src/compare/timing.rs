//! Recovers exact times and frame counts from the delays that a file could hold.

use num_integer::gcd;

use crate::{
    base::{Sides, Time, limits},
    encode::Timeline,
};

/// The largest term of an APNG delay.
const LARGEST_TERM: u64 = u16::MAX as u64;
/// Covers the error of floating-point arithmetic, as a share of one frame.
const ARITHMETIC_SLACK: f64 = 1e-6;
/// Guessing a count of frames looks at no more pictures than this, over all its tries: about a second's work.
const MOST_GUESSING_STEPS: usize = 1 << 28;
/// An `f64` has no more decimal places worth showing.
const MOST_PLACES: usize = 15;

/// The timeline of frames that last this long each.
pub(crate) fn of_holds(holds: impl IntoIterator<Item = Time>) -> Timeline {
    let mut end = Time::ZERO;
    of_ends(holds.into_iter().map(|hold| {
        end = end + hold;
        end
    }))
}

fn of_ends(ends: impl Iterator<Item = Time>) -> Timeline {
    Timeline::uneven([Time::ZERO].into_iter().chain(ends).collect())
}

fn ends(timeline: &Timeline) -> impl Iterator<Item = Time> {
    (1..=timeline.extent.total).map(|frame| timeline.absolute_start(frame))
}

/// How long one frame lasts.
pub(crate) fn hold(timeline: &Timeline, frame: usize) -> Time {
    timeline.absolute_start(frame + 1) - timeline.absolute_start(frame)
}

/// How long every frame lasts, if they are all alike.
pub(crate) fn period(timeline: &Timeline) -> Option<Time> {
    let mut holds = timeline.representative_holds();
    holds.next().filter(|&first| holds.all(|hold| hold == first))
}

/// Undoes the rounding of an APNG that was made from frames with these times.
///
/// If APNG can hold every one of them, nothing was rounded and nothing is forgiven.
pub(crate) fn unrounded(stored: &Timeline, frames: &Timeline) -> Timeline {
    if fits_apng(frames) {
        return stored.clone();
    }
    let slack = Time::new(1, LARGEST_TERM);
    let mut exact = ends(frames).peekable();
    of_ends(ends(stored).map(|end| {
        // Each stored end becomes the exact end that is within the slack of it, if there is one.
        while exact.next_if(|&exact| exact + slack < end).is_some() {}
        exact.next_if(|&exact| exact <= end + slack).unwrap_or(end)
    }))
}

/// Whether the holds have a common denominator that an APNG delay can hold.
fn fits_apng(frames: &Timeline) -> bool {
    let mut common: u64 = 1;
    for hold in frames.representative_holds() {
        let (_, denominator) = hold.fraction();
        common = (common / gcd(common, denominator)).saturating_mul(denominator);
        if common > LARGEST_TERM {
            return false;
        }
    }
    true
}

/// For each of `pictures`, how many of `frames` are over when it ends.
pub(crate) fn frames_ended(pictures: &Timeline, frames: &Timeline) -> Vec<u64> {
    let mut frame_ends = ends(frames).peekable();
    let mut ended = 0;
    let mut counts = Vec::new();
    for picture_end in ends(pictures) {
        while frame_ends.next_if(|&frame_end| frame_end <= picture_end).is_some() {
            ended += 1;
        }
        counts.push(ended);
    }
    counts
}

/// The same, for a file that does not say what frames it merged, and whose times are off by up to `rounding`.
///
/// The frames are taken to be evenly spaced: `likely` many if that fits the delays, or else as few as do.
pub(crate) fn guess_frames_ended(pictures: &Timeline, rounding: Time, likely: Option<usize>) -> Vec<u64> {
    let stored = pictures.extent.total;
    let one_each = || (1..=stored as u64).collect();
    if likely == Some(stored) {
        return one_each();
    }
    let whole = pictures.duration().seconds();
    // When each picture ends, as a share of the whole.
    let shares: Vec<f64> = ends(pictures).map(|end| end.seconds() / whole).collect();
    let split_into = |frames: usize| {
        let frames = frames as f64;
        // In frames. Half of one already allows any time at all.
        let slack = (rounding.seconds() / whole * frames).min(0.5) + ARITHMETIC_SLACK;
        let mut ended = Vec::new();
        let mut last = 0.0;
        for share in &shares {
            let nearest = (share * frames).round();
            if nearest <= last || (share * frames - nearest).abs() > slack {
                return None;
            }
            ended.push(nearest as u64);
            last = nearest;
        }
        Some(ended)
    };
    let counts = (stored..=limits::FRAMES.most as usize).take(MOST_GUESSING_STEPS / stored);
    likely.into_iter().chain(counts).find_map(split_into).unwrap_or_else(one_each)
}

/// The timeline of pictures that end after these numbers of ticks.
pub(crate) fn of_ticks(ended: &[u64], tick: Time) -> Timeline {
    of_ends(ended.iter().map(|&ticks| tick * ticks))
}

/// The rate of frames that last for `period`, as a user would type it: `30`, or `30000/1001`.
pub(crate) fn rate_text(period: Time) -> String {
    match period.fraction() {
        (1, frames) => frames.to_string(),
        (seconds, frames) => format!("{frames}/{seconds}"),
    }
}

/// Writes two different times with enough decimal places to differ.
pub(crate) fn distinct_texts(times: Sides<Time>) -> Sides<String> {
    let rounded = times.map(|time| time.to_string());
    if !rounded.are_equal() {
        return rounded;
    }
    for places in 2..=MOST_PLACES {
        let texts = times.map(|time| format!("{:.places$} ms", time.millis()));
        if !texts.are_equal() {
            return texts;
        }
    }
    rounded
}

#[cfg(test)]
mod tests {
    use super::*;

    fn centiseconds(delays: &[u64]) -> Timeline {
        of_holds(delays.iter().map(|&delay| Time::new(delay, 100)))
    }

    #[test]
    fn merged_frames_are_counted_through_rounding() {
        let gif = centiseconds(&[3, 4, 10, 3, 7]);
        assert_eq!(guess_frames_ended(&gif, Time::new(1, 100), Some(8)), [1, 2, 5, 6, 8]);
        assert_eq!(guess_frames_ended(&gif, Time::new(1, 100), None), [1, 2, 5, 6, 8]);
        assert_eq!(guess_frames_ended(&gif, Time::new(1, 100), Some(5)), [1, 2, 3, 4, 5]);
        assert_eq!(guess_frames_ended(&centiseconds(&[10, 20]), Time::ZERO, Some(9)), [3, 9]);
        assert_eq!(guess_frames_ended(&centiseconds(&[10, 20]), Time::ZERO, Some(10)), [1, 3]);
    }

    #[test]
    fn only_times_that_apng_cannot_hold_are_unrounded() {
        let stored = of_holds([Time::new(2000, 60001)]);
        let [fits, too_fine] = [Time::new(1, 30), Time::new(333_333, 10_000_000)].map(|hold| Timeline::even(hold, 1));
        assert_eq!(unrounded(&stored, &fits).duration(), stored.duration());
        assert_eq!(unrounded(&stored, &too_fine).duration(), too_fine.duration());
    }
}
