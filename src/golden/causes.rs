//! Says in words why two animations differ.

use super::{
    footage::Source,
    lag,
    pair::{Mismatch, Pair},
    sprites::Evidence,
    timing,
};
use crate::base::{Rect, Result, Time, words};

const MOST_CAUSES: usize = 10;

/// The most telling first; none if nothing is known but the pixels.
pub(super) fn explain(pair: &Pair, mismatch: &Mismatch) -> Result<Vec<String>> {
    let mut causes = Vec::new();
    if let Some([expected, actual]) = mismatch.sizes {
        causes.push(format!("the size is {actual}, not {expected}"));
    }
    let retimings: Vec<String> = changed_hold(pair).into_iter().chain(changed_length(pair)).collect();
    let is_retimed = !retimings.is_empty();
    causes.extend(retimings);
    let lag = if mismatch.most_pixels > 0 { lag::describe(pair, mismatch)? } else { None };
    let is_rounded =
        lag.is_some() && pair.sides.iter().any(|side| side.timed && matches!(side.source, Source::File(_)));
    causes.extend(lag);
    if is_rounded {
        causes.push("GIF and WebP round their delays; an APNG or a folder of frames does not".into());
    }
    if pair.sides.iter().all(|side| side.has_record() || side.animation().is_some())
        && let (Some(expected), Some(actual)) = (pair.sides[0].snapshot()?, pair.sides[1].snapshot()?)
    {
        let zoom = pair.sides.iter().find_map(|side| side.animation()).map_or(1, |animation| animation.zoom()) as i32;
        let Rect { left, top, right, bottom } = mismatch.region;
        let region = Rect { left: left / zoom, top: top / zoom, right: right / zoom + 1, bottom: bottom / zoom + 1 };
        // Frames of different lengths do not pair up.
        let tick = common_tick(pair).filter(|_| !mismatch.region.is_empty());
        let skipped = tick.map(|tick| pair.skips.map(|skip| skip.whole(tick) as usize));
        let frames = |frame: usize| {
            let skipped = skipped?;
            Some(skipped.map(|own| (frame + own).saturating_sub(skipped[pair.lead])))
        };
        let tolerance = pair.rules.tolerance.channel;
        let evidence = Evidence { expected: &expected, actual: &actual, mismatch, region, tolerance, is_retimed };
        causes.extend(evidence.causes(frames));
    }
    Ok(shortened(causes))
}

/// The first few, and how many more there are.
pub(super) fn shortened(mut causes: Vec<String>) -> Vec<String> {
    if causes.len() > MOST_CAUSES {
        let others = causes.split_off(MOST_CAUSES - 1).len();
        causes.push(format!("and {}", words::count(others, "other change")));
    }
    causes
}

/// How long every frame of both sides lasts, if that is known and they are all alike.
fn common_tick(pair: &Pair) -> Option<Time> {
    let [expected, actual] = pair.sides.each_ref().map(|side| side.frames.as_ref().and_then(timing::period));
    expected.filter(|_| expected == actual)
}

fn changed_hold(pair: &Pair) -> Option<String> {
    let [expected, actual] = pair.sides.each_ref().map(|side| side.frames.as_ref());
    let (expected, actual) = expected.zip(actual)?;
    if let (Some(from), Some(to), 2..) = (timing::period(expected), timing::period(actual), actual.extent.total) {
        let [from_text, to_text] = timing::told_apart([from, to]);
        return (from != to).then(|| format!("each frame lasts {to_text}, not {from_text}"));
    }
    if expected.extent.total != actual.extent.total || actual.extent.total == 1 {
        return None;
    }
    let frame = (0..actual.extent.total).find(|&frame| timing::hold(expected, frame) != timing::hold(actual, frame))?;
    let holds = [expected, actual].map(|side| timing::hold(side, frame));
    let [from, to] = timing::told_apart(holds);
    Some(format!("frame {frame} lasts {to}, not {from}"))
}

fn changed_length(pair: &Pair) -> Option<String> {
    if pair.lengths[0] == pair.lengths[1] {
        return None;
    }
    Some(match common_tick(pair) {
        Some(tick) => {
            let [expected, actual] = pair.lengths.map(|length| length.covering(tick) as usize);
            format!("it has {}, not {expected}", words::count(actual, "frame"))
        }
        None => {
            let [expected, actual] = timing::told_apart(pair.lengths);
            format!("the duration is {actual}, not {expected}")
        }
    })
}
