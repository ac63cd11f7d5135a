//! `{ from, by }`: a number that goes up or down by the same amount from each copy to the next.

use super::{
    Acceleration, Key, Node, Reader, Schema, Speed, json,
    random::{Scalar, table_schema},
    values::{LARGEST, spelling},
};
use crate::base::Time;

/// Gives copy n the value `from + n × by`.
pub(crate) struct Series<T: Scalar> {
    from: T::Value,
    by: T::Difference,
    /// The values of copies up to this one are valid. Any later copy has the same value as this one.
    last_copy: u32,
}

impl<T: Scalar> Series<T> {
    pub fn value(&self, copy: u32) -> T::Value {
        T::advanced(self.from, &self.by, copy.min(self.last_copy)).unwrap_or(self.from)
    }

    /// Its least value and its greatest.
    pub fn extremes(&self) -> [T::Value; 2] {
        let last = self.value(self.last_copy);
        if last < self.from { [last, self.from] } else { [self.from, last] }
    }
}

impl<T: Scalar> Key for Series<T> {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let (Some(from), Some(by), 2) = (node.get("from"), node.get("by"), node.entries()?.count()) else {
            return reader.refuse(node.span(), "a series has `from` and `by`, and no other key");
        };
        // Both are read before either is unwrapped, so that every mistake is reported.
        let from = T::read(from, reader);
        let by = T::Difference::read(by, reader)?;
        let from = from?.value();

        let is_valid = |copy| T::advanced(from, &by, copy).is_some_and(|value| T::allows(value, reader.rate));
        let last_copy = last_where(reader.last_copy.unwrap_or(u32::MAX), is_valid);
        if reader.last_copy.is_some_and(|needed| last_copy < needed) {
            let message = format!("this gives copy {} a value that the key does not allow", last_copy + 1);
            return reader.refuse(node.span(), message);
        }
        Some(Self { from, by, last_copy })
    }

    fn schema() -> Schema {
        let properties = json!({ "from": T::schema(), "by": T::Difference::schema() });
        table_schema(properties, &["from", "by"])
    }
}

/// A binary search for the highest number up to `most` that passes. 0 must pass, and none above a number that fails.
fn last_where(most: u32, passes: impl Fn(u32) -> bool) -> u32 {
    let mut low = 0;
    let mut high = most;
    while low < high {
        let middle = low + (high - low).div_ceil(2);
        if passes(middle) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    low
}

/// A value to which differences of type `D` can be added.
pub(super) trait Advance<D>: Sized {
    /// This plus so many times `by`; `None` if that is out of the type's range.
    fn advanced(self, by: &D, times: u32) -> Option<Self>;
}

impl Advance<f64> for f64 {
    fn advanced(self, by: &f64, times: u32) -> Option<f64> {
        // 0.3 - 3 × 0.1 is a hair under 0, which would be no valid opacity.
        const TOLERANCE: f64 = 1e-12;
        let sum = self + by * f64::from(times);
        let tidied = if (sum - sum.round()).abs() < TOLERANCE { sum.round() } else { sum };
        (tidied.abs() <= LARGEST).then_some(tidied)
    }
}

impl Advance<Speed> for f64 {
    fn advanced(self, by: &Speed, times: u32) -> Option<f64> {
        self.advanced(&by.0, times)
    }
}

impl Advance<Acceleration> for f64 {
    fn advanced(self, by: &Acceleration, times: u32) -> Option<f64> {
        self.advanced(&by.0, times)
    }
}

/// A whole number of either sign.
pub(crate) struct Integer(f64);

impl Key for Integer {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let number = f64::read(node, reader)?;
        if number.fract() == 0.0 { Some(Self(number)) } else { reader.refuse(node.span(), "expected a whole number") }
    }

    fn schema() -> Schema {
        json!({ "type": "integer" })
    }
}

impl Advance<Integer> for u32 {
    fn advanced(self, by: &Integer, times: u32) -> Option<u32> {
        let sum = f64::from(self).advanced(&by.0, times)?;
        (sum >= 0.0).then_some(sum as u32)
    }
}

/// A time that may have a minus sign.
pub(crate) struct SignedTime {
    length: Time,
    is_negative: bool,
}

impl Key for SignedTime {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let text = spelling(node, reader, "a time such as \"2f\" or \"-50ms\"")?;
        let unsigned = text.trim().strip_prefix('-');
        let length = reader.accept(node.span(), Time::parse(unsigned.unwrap_or(&text), reader.rate))?;
        Some(Self { length, is_negative: unsigned.is_some() })
    }

    fn schema() -> Schema {
        json!({ "type": "string", "pattern": "^-?[0-9./ ]+([fF]|[mM]?[sS])$" })
    }
}

impl Advance<SignedTime> for Time {
    fn advanced(self, by: &SignedTime, times: u32) -> Option<Time> {
        let difference = by.length * times.into();
        if by.is_negative { (difference <= self).then(|| self - difference) } else { Some(self + difference) }
    }
}
