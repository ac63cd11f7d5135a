//! Notices when both sides show the same pictures, only at other times.

use super::{MOST_FRAMES, MOST_PIXELS};
use crate::{
    base::{Result, Side, Sides, Time},
    compare::{comparison::Comparison, mismatch::Mismatch},
};

/// How many pictures one side may be ahead.
const FURTHEST_AHEAD: usize = 16;
/// A match of fewer pictures may be chance, the more so if some were skipped to find it.
const FEWEST_PICTURES: usize = 2;
const FEWEST_AFTER_SKIP: usize = 3;
/// A lag under this would be written as 0 ms.
const LEAST_WRITTEN_MILLIS: f64 = 0.01;

/// A picture that differs from the one before it on its side.
struct NewPicture {
    fingerprint: u32,
    start: Time,
}

/// How far the actual side is from the expected one in time.
#[derive(Clone, Copy, PartialEq)]
struct Lag {
    by: Time,
    is_late: bool,
}

/// The cause, if from the first bad frame on the sides differ only in when they show their pictures.
pub(super) fn describe(comparison: &Comparison, mismatch: &Mismatch) -> Result<Option<String>> {
    let first = mismatch.first_frame();
    let Some(lags) = line_up(&new_pictures(comparison, first)?) else { return Ok(None) };
    let mut lags = lags.into_iter().skip_while(|lag| lag.by == Time::ZERO);
    let Some(lag) = lags.next() else { return Ok(None) };

    let amount = match comparison.tick.and_then(|tick| lag.by.divided_by(tick)).map(Time::fraction) {
        Some((1, 1)) => "one tick".into(),
        Some((ticks, 1)) => format!("{ticks} ticks"),
        _ if lag.by.millis() < LEAST_WRITTEN_MILLIS => format!("under {LEAST_WRITTEN_MILLIS} ms"),
        _ => lag.by.to_string(),
    };
    let way = if lag.is_late { "late" } else { "early" };
    Ok(Some(if lags.all(|later| later == lag) {
        format!("same frames, {amount} {way} from frame {first}")
    } else {
        format!("same frames, timed differently from frame {first}: at first {amount} {way}")
    }))
}

/// What each side shows from just before frame `first` on, for as long as the two may be the same.
fn new_pictures(comparison: &Comparison, first: usize) -> Result<Sides<Vec<NewPicture>>> {
    let mut readers = comparison.readers()?;
    let mut sides: Sides<Vec<NewPicture>> = Default::default();
    let mut pixels = 0;
    for moment in comparison.moments().skip_while(|moment| moment.frames.end < first).take(MOST_FRAMES) {
        if readers.show(moment.pictures)?.is_empty() {
            continue;
        }
        for side in Side::BOTH {
            let fingerprint = comparison.rules().fingerprint(readers.pictures()[side]);
            if sides[side].last().is_none_or(|last| last.fingerprint != fingerprint) {
                sides[side].push(NewPicture { fingerprint, start: moment.start });
            }
        }
        pixels += readers.pictures().expected.size().area();
        // Once every skip has had enough pictures to be tried, more of them can only rule skips out.
        let has_enough = sides.all(|pictures| pictures.len() >= FURTHEST_AHEAD + FEWEST_AFTER_SKIP);
        if pixels > MOST_PIXELS || (has_enough && line_up(&sides).is_none()) {
            break;
        }
    }
    Ok(sides)
}

/// The lag of each picture, if the sides show the same ones once one of them has skipped a few.
fn line_up(Sides { expected, actual }: &Sides<Vec<NewPicture>>) -> Option<Vec<Lag>> {
    (0..=FURTHEST_AHEAD).find_map(|skipped| {
        let skipping_actual = actual.get(skipped..).and_then(|actual| lags(expected, actual, skipped));
        skipping_actual.or_else(|| lags(expected.get(skipped..)?, actual, skipped))
    })
}

/// The lag of each picture, if the sides show the same ones. So many were `skipped` on one side to get here.
fn lags(expected: &[NewPicture], actual: &[NewPicture], skipped: usize) -> Option<Vec<Lag>> {
    let mut lags = Vec::new();
    for (expected, actual) in expected.iter().zip(actual) {
        if expected.fingerprint != actual.fingerprint {
            return None;
        }
        let by = expected.start.max(actual.start) - expected.start.min(actual.start);
        lags.push(Lag { by, is_late: actual.start > expected.start });
    }
    let fewest = if skipped == 0 { FEWEST_PICTURES } else { FEWEST_AFTER_SKIP };
    // The first picture may have begun before the moments that were looked at.
    (lags.len() >= fewest).then(|| lags.split_off(1))
}
