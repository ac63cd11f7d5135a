//! Numbers that may be random ranges.

use std::sync::Arc;

use rand_pcg::{Pcg64, rand_core::Rng};

use super::{
    Acceleration, At, Count, Key, Node, PerAxis, Period, Reader, Schema, Share, Speed, json,
    series::{Advance, Integer, Series, SignedTime},
};
use crate::base::{Area, Rate, Time};

/// A hash of what identifies a sprite or a key. Random numbers are a function of it, so no draw affects another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Seed {
    hash: u64,
    /// The number that `{ from, by }` counts with. It is 0 but in the seed of a sprite's copy.
    copy: u32,
}

impl Seed {
    /// The seed of a part of this thing. Users' goldens depend on this formula.
    pub fn with(self, part: u64) -> Self {
        // 2^64 divided by the golden ratio, the usual multiplier for spreading small numbers over all the bits.
        const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
        // Multiplying mixes bits only upward, so rotating brings well-mixed ones back down.
        const ROTATION: u32 = 23;
        let combined = self.hash.rotate_left(ROTATION) ^ part;
        // Adding one keeps a seed of zero from staying zero.
        Self { hash: combined.wrapping_add(1).wrapping_mul(MULTIPLIER), copy: 0 }
    }

    /// The same seed, for the copy that has this number.
    pub fn numbered(self, copy: u32) -> Self {
        Self { copy, ..self }
    }

    /// The seed that belongs to this thing and another together.
    pub fn and(self, other: Self) -> Self {
        self.with(other.hash)
    }

    /// The seed of the part of this thing that has this name.
    pub fn with_text(self, text: &str) -> Self {
        text.bytes().fold(self, |seed, byte| seed.with(byte.into()))
    }

    /// A number from 0 up to, but not including, 1.
    pub fn share(self, slot: Self) -> f64 {
        let bits = Pcg64::new(self.hash.into(), slot.hash.into()).next_u64();
        // As many of the top bits as a float holds exactly.
        let top_bits = bits >> (u64::BITS - f64::MANTISSA_DIGITS);
        top_bits as f64 / (1u64 << f64::MANTISSA_DIGITS) as f64
    }
}

/// Something with numbers in it that each copy of a sprite draws for itself.
pub(crate) trait Sample {
    /// The same thing with plain numbers.
    type Value;

    /// The value for the copy that has this seed. It is the same every time.
    fn sample(&self, seed: Seed) -> Self::Value;
}

/// A number, `{ min, max, step }` or `{ from, by }`.
#[derive(Clone)]
pub(crate) enum RandomRange<T: Scalar> {
    Fixed(T),
    Range(Arc<RangeKeys<T>>),
    Series(Arc<Series<T>>),
}

/// A range as it was read. `min` is no greater than `max`, and `step` is above zero.
pub(crate) struct RangeKeys<T> {
    min: T,
    max: T,
    step: Option<T>,
    /// Identifies its place in the file, so that each range of a sprite gives an independent value.
    slot: Seed,
}

impl<T: Scalar> RandomRange<T> {
    /// The least value that it can have.
    pub fn least(&self) -> T::Value {
        match self {
            Self::Fixed(value) => value.value(),
            Self::Range(range) => range.min.value(),
            Self::Series(series) => series.extremes()[0],
        }
    }

    /// No value that it can have is greater than this.
    pub fn greatest(&self) -> T::Value {
        match self {
            Self::Fixed(value) => value.value(),
            Self::Range(range) => range.max.value(),
            Self::Series(series) => series.extremes()[1],
        }
    }
}

impl<T: Scalar> Sample for RandomRange<T> {
    type Value = T::Value;

    #[inline]
    fn sample(&self, seed: Seed) -> T::Value {
        match self {
            Self::Fixed(value) => value.value(),
            Self::Range(range) => T::Value::between(
                range.min.value(),
                range.max.value(),
                range.step.map(T::value),
                seed.share(range.slot),
            ),
            Self::Series(series) => series.value(seed.copy),
        }
    }
}

impl<T: Sample, const N: usize> Sample for [T; N] {
    type Value = [T::Value; N];

    fn sample(&self, seed: Seed) -> Self::Value {
        self.each_ref().map(|each| each.sample(seed))
    }
}

impl<T: Sample> Sample for PerAxis<T> {
    type Value = [T::Value; 2];

    /// One range written for both axes has one slot, so it gives both the same number.
    fn sample(&self, seed: Seed) -> Self::Value {
        self.0.sample(seed)
    }
}

impl<T: Sample> Sample for At<T> {
    type Value = T::Value;

    fn sample(&self, seed: Seed) -> Self::Value {
        self.value.sample(seed)
    }
}

impl<T: Sample> Sample for Option<T> {
    type Value = Option<T::Value>;

    fn sample(&self, seed: Seed) -> Self::Value {
        self.as_ref().map(|some| some.sample(seed))
    }
}

impl<T: Scalar> Key for RandomRange<T> {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        const NAMES: [&str; 3] = ["min", "max", "step"];
        let Some(entries) = node.entries() else { return T::read(node, reader).map(Self::Fixed) };
        if node.get("from").is_some() || node.get("by").is_some() {
            return Series::read(node, reader).map(|series| Self::Series(Arc::new(series)));
        }
        let mut all_known = true;
        for (key, _) in entries.filter(|(key, _)| !NAMES.contains(&key.value)) {
            reader.unknown::<()>("key", key, NAMES);
            all_known = false;
        }
        if !all_known {
            return None;
        }
        // All three are read before any is unwrapped, so that every mistake is reported.
        let [Some(min), Some(max), step] = NAMES.map(|name| node.get(name).map(|part| T::read(part, reader))) else {
            return reader.refuse(node.span(), "a range needs `min` and `max`");
        };
        let min = min?;
        let max = max?;
        let step = match step {
            Some(step) => Some(step?),
            None => None,
        };
        if min > max || step.is_some_and(|step| step.value() <= T::Value::default()) {
            return reader.refuse(node.span(), "a range needs `min` no greater than `max`, and a `step` above 0");
        }
        reader.ranges += 1;
        Some(Self::Range(Arc::new(RangeKeys { min, max, step, slot: node.slot })))
    }

    fn schema() -> Schema {
        let properties = json!({ "min": T::schema(), "max": T::schema(), "step": T::schema() });
        let range = table_schema(properties, &["min", "max"]);
        json!({ "anyOf": [T::schema(), range, Series::<T>::schema()] })
    }
}

/// The JSON Schema of a table that has no other keys than these.
pub(super) fn table_schema(properties: Schema, required: &[&str]) -> Schema {
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// `[x, y, width, height]`.
#[derive(Clone)]
pub(crate) struct Rectangle(Arc<[RandomRange<f64>; 4]>);

impl Key for Rectangle {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let numbers = <[RandomRange<f64>; 4]>::read(node, reader)?;
        if numbers[2..].iter().any(|side| side.least() <= 0.0) {
            return reader.refuse(node.span(), "a rectangle is [x, y, width, height], with a width and height above 0");
        }
        Some(Self(Arc::new(numbers)))
    }

    fn schema() -> Schema {
        <[RandomRange<f64>; 4]>::schema()
    }
}

impl Sample for Rectangle {
    type Value = Area;

    fn sample(&self, seed: Seed) -> Area {
        let [x, y, width, height] = self.0.sample(seed);
        Area::new([x, y], [width, height])
    }
}

/// A number as it is written, whose unit and bounds no longer matter once it is read.
pub(crate) trait Scalar: Key + Copy + PartialOrd {
    type Value: Between;
    /// What the `by` of a series is written as. Unlike a value, it may be below zero.
    type Difference: Key + Send + Sync;

    fn value(self) -> Self::Value;

    /// `value` plus so many times `by`; `None` if that is not a number of this kind.
    fn advanced(value: Self::Value, by: &Self::Difference, times: u32) -> Option<Self::Value>;

    /// Whether a value that was worked out could also have been written.
    fn allows(value: Self::Value, rate: Rate) -> bool;
}

/// Implements [`Scalar`]: the type as written, its plain value, the field that holds that if it is a wrapper, the type
/// of a difference, and which values are allowed.
macro_rules! scalars {
    ($($type:ty => $value:ty $(, $field:tt)?; by $difference:ty; $allows:expr;)+) => {$(
        impl Scalar for $type {
            type Value = $value;
            type Difference = $difference;

            fn value(self) -> $value {
                self$(.$field)?
            }

            fn advanced(value: $value, by: &$difference, times: u32) -> Option<$value> {
                value.advanced(by, times)
            }

            fn allows(value: $value, rate: Rate) -> bool {
                let allows: fn($value, Rate) -> bool = $allows;
                allows(value, rate)
            }
        }
    )+};
}

scalars! {
    f64 => f64; by f64; |_, _| true;
    u32 => u32; by Integer; |_, _| true;
    Time => Time; by SignedTime; |_, _| true;
    Count => u32, 0; by Integer; |count, _| count >= 1;
    Share => f64, 0; by f64; |share, _| (0.0..=1.0).contains(&share);
    Speed => f64, 0; by Speed; |_, _| true;
    Acceleration => f64, 0; by Acceleration; |_, _| true;
    Period => Time, 0; by SignedTime; |time, rate| time >= rate.period();
}

/// A plain value that can be chosen from a range.
pub(crate) trait Between: Copy + Default + PartialOrd {
    /// The value `share` of the way along the range, where every step, the last included, is equally likely.
    fn between(min: Self, max: Self, step: Option<Self>, share: f64) -> Self;
}

impl Between for f64 {
    fn between(min: f64, max: f64, step: Option<f64>, share: f64) -> f64 {
        let Some(step) = step else { return min + (max - min) * share };
        // 0.3 / 0.1 is a hair under 3, and the last step must not be lost to that.
        const TOLERANCE: f64 = 1e-9;
        let choices = ((max - min) / step + TOLERANCE).floor() + 1.0;
        let chosen = (choices * share).floor();
        (min + chosen * step).min(max)
    }
}

impl Between for u32 {
    fn between(min: u32, max: u32, step: Option<u32>, share: f64) -> u32 {
        f64::between(min.into(), max.into(), Some(step.unwrap_or(1).into()), share) as u32
    }
}

impl Between for Time {
    fn between(min: Time, max: Time, step: Option<Time>, share: f64) -> Time {
        // Times are exact fractions, so even a range with no `step` has steps: enough to seem smooth, and few
        // enough for sums to stay exact.
        const DEFAULT_STEPS: u64 = 1 << 16;
        let width = max - min;
        let step = step.unwrap_or_else(|| width.times(Time::new(1, DEFAULT_STEPS)));
        let choices = width.whole(step) + 1;
        let chosen = (choices as f64 * share) as u64;
        min + step * chosen
    }
}
