//! Notices when both sides show the same pictures, only at other times.

use super::pair::{Mismatch, Pair, Screens};
use crate::base::{Result, Time};

/// How many pixels are looked at on each side, at most, and in how many moments.
const MOST_PIXELS: usize = 64 << 20;
const MOST_MOMENTS: usize = 2_000;
/// How many pictures one side may be ahead.
const FURTHEST_AHEAD: usize = 16;

/// Each picture's fingerprint, and when it first shows.
type Changes = Vec<(u32, Time)>;

pub(super) fn describe(pair: &Pair, mismatch: &Mismatch) -> Result<Option<String>> {
    let first = mismatch.first_frame();
    let (mut screens, mut changes, mut pixels) = (Screens::new(pair)?, [Changes::new(), Changes::new()], 0);
    for moment in pair.moments().skip_while(|moment| moment.frames.end < first).take(MOST_MOMENTS) {
        if screens.show(&moment)?.is_empty() {
            continue;
        }
        for (changes, picture) in changes.iter_mut().zip(screens.pictures()) {
            let fingerprint = pair.rules.fingerprint(picture);
            if changes.last().is_none_or(|&(last, _)| last != fingerprint) {
                changes.push((fingerprint, moment.start));
            }
        }
        pixels += screens.pictures()[0].size().area();
        if pixels > MOST_PIXELS {
            break;
        }
    }
    let mut skips = (0..=FURTHEST_AHEAD).flat_map(|ahead| [[0, ahead], [ahead, 0]]);
    let Some(times) = skips.find_map(|skips| lined_up(&changes, skips)) else { return Ok(None) };

    let lag = |&[old, new]: &[Time; 2]| (old.max(new) - old.min(new), new > old);
    let mut lags = times.iter().map(lag).skip_while(|&(by, _)| by == Time::ZERO);
    let Some((by, late)) = lags.next() else { return Ok(None) };
    let amount = match pair.tick.and_then(|tick| by.divided_by(tick)).map(Time::fraction) {
        Some((1, 1)) => "one tick".into(),
        Some((ticks, 1)) => format!("{ticks} ticks"),
        _ if by < Time::new(1, 100_000) => "under 0.01 ms".into(),
        _ => by.to_string(),
    };
    let (way, from) = (if late { "late" } else { "early" }, format!("from frame {first}"));
    Ok(Some(if lags.all(|lag| lag == (by, late)) {
        format!("same frames, {amount} {way} {from}")
    } else {
        format!("same frames, timed differently {from}: at first {amount} {way}")
    }))
}

/// When each side shows each picture, if they show the same ones once each has skipped so many.
fn lined_up([old, new]: &[Changes; 2], skips: [usize; 2]) -> Option<Vec<[Time; 2]>> {
    let pairs = old.get(skips[0]..)?.iter().zip(new.get(skips[1]..)?);
    let times: Vec<[Time; 2]> =
        pairs.map(|(old, new)| (old.0 == new.0).then_some([old.1, new.1])).collect::<Option<_>>()?;
    // The first picture may have begun before the moments that were looked at, and a short match may be chance.
    (times.len() >= if skips == [0, 0] { 2 } else { 3 }).then(|| times[1..].to_vec())
}
