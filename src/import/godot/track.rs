//! An Animation resource: its tracks, and the values that they give over time, which is in seconds.

use std::collections::BTreeMap;

use super::{
    linked::{SectionRef, ValueRef},
    syntax::{Fields, Value, Variant},
};
use crate::{
    base::{Error, Result},
    sheet::{Direction, Sequence},
};

/// Times closer than this are the same. Godot keeps them in 32 bits, and writes six digits.
pub(super) const SAME_TIME: f64 = 0.000_5;
/// A value that changes faster than a game is drawn is sampled this many times a second.
const SAMPLES_PER_SECOND: f64 = 60.0;

/// What an animation does at its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LoopMode {
    Once,
    Repeat,
    PingPong,
}

impl LoopMode {
    /// Godot 3 and early versions of 4 write a flag, and later ones the number of a mode.
    pub fn parse(written: &str) -> Option<Self> {
        match written {
            "false" | "0" => Some(Self::Once),
            "true" | "1" => Some(Self::Repeat),
            "2" => Some(Self::PingPong),
            _ => None,
        }
    }

    /// A sequence that plays in this way, with no steps yet.
    pub fn empty_sequence(self, name: &str, is_backward: bool) -> Sequence {
        let direction = match (self, is_backward) {
            (Self::PingPong, false) => Direction::PingPong,
            (Self::PingPong, true) => Direction::PingPongReverse,
            (_, false) => Direction::Forward,
            (_, true) => Direction::Reverse,
        };
        let plays = (self == Self::Once).then_some(1);
        Sequence { direction, plays, ..Sequence::new(name, Vec::new()) }
    }
}

/// An Animation resource.
pub(super) struct KeyedAnimation<'a> {
    pub length: f64,
    pub loop_mode: LoopMode,
    /// Those that are enabled and set a property, in the file's order.
    pub tracks: Vec<PropertyTrack<'a>>,
}

/// The keys of one property of one node.
pub(super) struct PropertyTrack<'a> {
    /// A NodePath, from the player's root node.
    pub node: &'a str,
    pub property: &'a str,
    /// Which number of a vector or rectangle it sets, if not all of them.
    pub component: Option<usize>,
    /// In order of time, without those past the end. A Bézier track, whose curves are not read, has none.
    keys: Vec<TrackKey<'a>>,
    /// Whether values blend from one key to the next.
    blends: bool,
    /// Whether it leaves the node's own value alone until its first key.
    waits_for_first_key: bool,
    /// The animation's length, if the last key leads back to the first.
    wraps_at: Option<f64>,
    /// Godot 4 rounds a blended integer, and swaps a texture or a flag halfway. Godot 3 rounds down, and waits.
    rounds: bool,
}

#[derive(Clone, Copy)]
struct TrackKey<'a> {
    time: f64,
    value: ValueRef<'a>,
    /// The curve toward the next key, as Godot's `ease` takes it; 1 is linear, and 0 holds.
    easing: f64,
}

impl<'a> KeyedAnimation<'a> {
    pub fn read(resource: &'a SectionRef) -> Result<Self> {
        let properties = &resource.section().properties;
        let length = properties.get("length").and_then(Value::number).unwrap_or(1.0);
        let written_loop = properties.word("loop_mode").or(properties.word("loop"));
        let loop_mode = written_loop.and_then(LoopMode::parse).unwrap_or(LoopMode::Once);
        let mut fields_by_track: BTreeMap<usize, BTreeMap<&str, &Value>> = BTreeMap::new();
        for (key, value) in properties.iter() {
            if let Some((number, field)) = key.strip_prefix("tracks/").and_then(|rest| rest.split_once('/'))
                && let Ok(number) = number.parse()
            {
                fields_by_track.entry(number).or_default().insert(field, value);
            }
        }
        let mut animation = Self { length, loop_mode, tracks: Vec::new() };
        for fields in fields_by_track.values() {
            let track = animation.track(resource, fields)?;
            animation.tracks.extend(track);
        }
        Ok(animation)
    }

    fn track(&self, resource: &'a SectionRef, fields: &BTreeMap<&str, &'a Value>) -> Result<Option<PropertyTrack<'a>>> {
        let word = |key| fields.get(key).and_then(|value| value.word());
        let path = fields.get("path").and_then(|value| value.node_path());
        let Some((node, property)) = path.and_then(|path| path.split_once(':')) else { return Ok(None) };
        if word("enabled") == Some("false") {
            return Ok(None);
        }
        let (property, component) = split_component(property);
        let is_godot_4 = resource.file.is_godot_4();
        let mut track = PropertyTrack {
            node,
            property,
            component,
            keys: Vec::new(),
            blends: false,
            waits_for_first_key: true,
            wraps_at: None,
            rounds: is_godot_4,
        };
        if word("type") != Some("value") {
            return Ok(Some(track));
        }
        let Some(&table) = fields.get("keys") else { return Ok(None) };
        let table = resource.holding(table);
        let Variant::Dictionary(columns) = &table.value.variant else { return Err(malformed_keys(table)) };
        track.keys = self.keys(table, columns)?;

        // 1 is discrete. 2 is a trigger in Godot 3, which is discrete too, and a capture in Godot 4, which is not.
        let update = columns.word("update");
        let is_discrete = update == Some("1") || (update == Some("2") && !is_godot_4);
        let is_nearest = word("interp") == Some("0");
        track.blends = !is_discrete && !is_nearest;
        track.waits_for_first_key = self.loop_mode == LoopMode::Once && (is_discrete || !is_godot_4);
        let wraps = self.loop_mode == LoopMode::Repeat && (is_discrete || word("loop_wrap") != Some("false"));
        track.wraps_at = wraps.then_some(self.length);
        Ok((!track.keys.is_empty()).then_some(track))
    }

    /// The keys in the `columns` of a track's `table`, in order of time, without those past the end.
    fn keys(&self, table: ValueRef<'a>, columns: &'a Fields) -> Result<Vec<TrackKey<'a>>> {
        let times = columns.get("times").and_then(Value::numbers).ok_or_else(|| malformed_keys(table))?;
        let easings = columns.get("transitions").and_then(Value::numbers).unwrap_or_default();
        let values = columns.get("values").ok_or_else(|| malformed_keys(table))?;
        let values = table.file.list(values)?;
        if times.len() != values.len() {
            return Err(malformed_keys(table));
        }
        let mut keys = Vec::new();
        for (index, (&time, value)) in times.iter().zip(values).enumerate() {
            if time <= self.length + SAME_TIME {
                let easing = easings.get(index).copied().unwrap_or(1.0);
                keys.push(TrackKey { time, value: table.holding(value), easing });
            }
        }
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok(keys)
    }
}

fn malformed_keys(table: ValueRef) -> Error {
    table.problem("a track's keys need as many `times` as `values`").into()
}

/// `offset` and 1 for `offset:y`.
fn split_component(path: &str) -> (&str, Option<usize>) {
    let Some((property, component)) = path.split_once(':') else { return (path, None) };
    match component {
        "x" | "position:x" => (property, Some(0)),
        "y" | "position:y" => (property, Some(1)),
        "size:x" => (property, Some(2)),
        "size:y" => (property, Some(3)),
        _ => (path, None),
    }
}

impl<'a> PropertyTrack<'a> {
    pub fn key_count(&self) -> usize {
        self.keys.len()
    }

    pub fn has_keys(&self) -> bool {
        !self.keys.is_empty()
    }

    /// Whether it glides between values, as opposed to jumping or keeping one.
    pub fn glides(&self) -> bool {
        self.blends && self.keys.len() > 1
    }

    /// Whether its last key changes the value just as an animation of this length ends.
    pub fn changes_at(&self, end: f64) -> bool {
        let [.., before, last] = &self.keys[..] else { return false };
        let written = |key: &TrackKey<'a>| &key.value.file.text.body[key.value.value.span.clone()];
        !self.blends && last.time >= end - SAME_TIME && written(before) != written(last)
    }

    /// A value that does not blend, such as a texture, and the time of its key.
    pub fn value_at(&self, time: f64) -> Option<(ValueRef<'a>, f64)> {
        let [from, to] = self.keys_around(time)?;
        if self.rounds && progress(from, to, time) >= 0.5 {
            return Some((to.value, from.time));
        }
        Some((from.value, from.time))
    }

    /// The numbers of a value, which are whole while they blend.
    pub fn numbers_at(&self, time: f64) -> Option<Vec<f64>> {
        let [from, to] = self.keys_around(time)?;
        let progress = progress(from, to, time);
        let mut numbers = from.value.value.numbers()?;
        for (number, end) in numbers.iter_mut().zip(to.value.value.numbers()?) {
            if progress > 0.0 && *number != end {
                let blended = *number + (end - *number) * progress;
                *number = if self.rounds { blended.round() } else { blended.floor() };
            }
        }
        Some(numbers)
    }

    /// The keys that the value lies between. Where it does not blend, both are the same.
    fn keys_around(&self, time: f64) -> Option<[TrackKey<'a>; 2]> {
        let passed = self.keys.partition_point(|key| key.time <= time);
        if passed == 0 && self.waits_for_first_key {
            return None;
        }
        self.span(passed)
    }

    /// The keys on either side of the time when so many have passed.
    fn span(&self, passed: usize) -> Option<[TrackKey<'a>; 2]> {
        let first = *self.keys.first()?;
        let last = *self.keys.last()?;
        let [from, to] = match self.wraps_at {
            Some(length) if passed == 0 => [TrackKey { time: last.time - length, ..last }, first],
            Some(length) if passed == self.keys.len() => [last, TrackKey { time: first.time + length, ..first }],
            None if passed == 0 => [first, first],
            None if passed == self.keys.len() => [last, last],
            _ => [self.keys[passed - 1], self.keys[passed]],
        };
        Some(if self.blends && from.easing != 0.0 { [from, to] } else { [from, from] })
    }

    /// Every time at which its value may change, in no order. Some may be outside the animation.
    pub fn change_times(&self) -> impl Iterator<Item = f64> {
        let spans = (0..=self.keys.len()).filter_map(|passed| self.span(passed));
        let between = spans.flat_map(|[from, to]| self.changes_between(from, to));
        self.keys.iter().map(|key| key.time).chain(between)
    }

    fn changes_between(&self, from: TrackKey, to: TrackKey) -> impl Iterator<Item = f64> + use<> {
        let duration = to.time - from.time;
        let mut distance: f64 = 1.0;
        if let Some(starts) = from.value.value.numbers()
            && let Some(ends) = to.value.value.numbers()
        {
            let distances = starts.iter().zip(ends).map(|(start, end)| (end - start).abs());
            distance = distances.fold(0.0, f64::max);
        }
        // A change for each whole number on the way, unless that is more than a game would draw.
        let count = distance.min(duration * SAMPLES_PER_SECOND).ceil();
        let shift = if self.rounds { 0.5 } else { 0.0 };
        let TrackKey { time: start, easing, .. } = from;
        (0..count as u64).map(move |index| start + duration * unease((index as f64 + shift) / count, easing))
    }
}

/// How far the value has come from one key toward the next, from 0 to 1.
fn progress(from: TrackKey, to: TrackKey, time: f64) -> f64 {
    let duration = to.time - from.time;
    if duration > 0.0 { ease((time - from.time) / duration, from.easing) } else { 0.0 }
}

/// Eases in if `curve` is over 1, out if it is under 1, and both ways if it is negative.
fn ease(part: f64, curve: f64) -> f64 {
    if curve >= 1.0 {
        libm::pow(part, curve)
    } else if curve > 0.0 {
        1.0 - libm::pow(1.0 - part, 1.0 / curve)
    } else if part < 0.5 {
        libm::pow(2.0 * part, -curve) / 2.0
    } else {
        1.0 - libm::pow(2.0 - 2.0 * part, -curve) / 2.0
    }
}

/// The part of the time at which [`ease`] reaches `progress`.
fn unease(progress: f64, curve: f64) -> f64 {
    if curve >= 1.0 {
        libm::pow(progress, 1.0 / curve)
    } else if curve > 0.0 {
        1.0 - libm::pow(1.0 - progress, curve)
    } else {
        ease(progress, 1.0 / curve)
    }
}
