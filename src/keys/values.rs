//! Plain values: numbers, times, colours, pairs and lists.

use std::ops::Deref;

use super::{Key, Node, Reader, Schema, json};
use crate::base::{Rate, Rgba, Span, Time};

/// Keeps every sum and product in the simulation finite.
pub(super) const LARGEST: f64 = 1e9;

impl Key for bool {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        node.value().as_bool().or_else(|| reader.expected(node, "true or false"))
    }

    fn schema() -> Schema {
        json!({ "type": "boolean" })
    }
}

impl Key for String {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        node.value().as_str().map(Self::from).or_else(|| reader.expected(node, "text in quotes"))
    }

    fn schema() -> Schema {
        json!({ "type": "string" })
    }
}

impl Key for f64 {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let number = node.number().or_else(|| reader.expected(node, "a number"))?;
        bounded(number, node, reader)
    }

    fn schema() -> Schema {
        json!({ "type": "number" })
    }
}

/// Refuses a number that is too large, or is not a number.
fn bounded(number: f64, node: Node, reader: &mut Reader) -> Option<f64> {
    if number.abs() <= LARGEST {
        Some(number)
    } else {
        reader.refuse(node.span(), "a number must be finite, and within the limit of 1e9 either way")
    }
}

/// Reads a whole number that is `least` or more.
fn whole(node: Node, reader: &mut Reader, least: u32) -> Option<u32> {
    let number = f64::read(node, reader)?;
    if number.fract() == 0.0 && number >= least.into() {
        Some(number as u32)
    } else {
        reader.refuse(node.span(), format!("expected a whole number, {least} or more"))
    }
}

impl Key for u32 {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        whole(node, reader, 0)
    }

    fn schema() -> Schema {
        json!({ "type": "integer", "minimum": 0 })
    }
}

/// A whole number, 1 or more.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Count(pub u32);

impl Key for Count {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        whole(node, reader, 1).map(Self)
    }

    fn schema() -> Schema {
        json!({ "type": "integer", "minimum": 1 })
    }
}

/// A number from 0 to 1.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Share(pub f64);

impl Key for Share {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let number = f64::read(node, reader)?;
        if (0.0..=1.0).contains(&number) {
            Some(Self(number))
        } else {
            reader.refuse(node.span(), "expected a number from 0 to 1")
        }
    }

    fn schema() -> Schema {
        json!({ "type": "number", "minimum": 0, "maximum": 1 })
    }
}

/// Pixels per frame.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Speed(pub f64);

/// Pixels per frame, per frame.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Acceleration(pub f64);

/// Reads a bare number as it is, and divides one that ends in `unit` by `frames_in_unit`.
fn per_frame(node: Node, reader: &mut Reader, unit: &str, frames_in_unit: f64) -> Option<f64> {
    let Some(text) = node.value().as_str() else { return f64::read(node, reader) };
    let text = text.to_lowercase().replace([' ', '^'], "").replace('²', "2");
    let number = text.strip_suffix(unit).and_then(|number| number.trim_end_matches("px").parse().ok());
    let advice = || format!("expected a number (per frame), or text such as \"120{unit}\" (per second)");
    let number = number.or_else(|| reader.refuse(node.span(), advice()))?;
    Some(bounded(number, node, reader)? / frames_in_unit)
}

impl Key for Speed {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        per_frame(node, reader, "/s", reader.rate.per_second()).map(Self)
    }

    fn schema() -> Schema {
        json!({ "type": ["number", "string"], "pattern": "/ ?[sS]$" })
    }
}

impl Key for Acceleration {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        per_frame(node, reader, "/s2", reader.rate.per_second() * reader.rate.per_second()).map(Self)
    }

    fn schema() -> Schema {
        json!({ "type": ["number", "string"], "pattern": "/ ?[sS]\\^?[2²]$" })
    }
}

/// A string, or a number in its shortest spelling, so that `0.7` is seven tenths and not the nearest float.
pub(super) fn spelling(node: Node, reader: &mut Reader, what: &str) -> Option<String> {
    let text = node.value().as_str().map(String::from);
    text.or_else(|| node.number().map(|number| number.to_string())).or_else(|| reader.expected(node, what))
}

impl Key for Time {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let text = spelling(node, reader, "a time such as \"5f\", \"120ms\" or \"1.5s\"")?;
        reader.accept(node.span(), Self::parse(&text, reader.rate))
    }

    fn schema() -> Schema {
        json!({ "type": "string", "pattern": "^[0-9./ ]+([fF]|[mM]?[sS])$" })
    }
}

/// The time between repeats of something: at least one frame.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Period(pub Time);

impl Key for Period {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let time = Time::read(node, reader)?;
        let frame = reader.rate.period();
        if time >= frame {
            Some(Self(time))
        } else {
            reader.refuse(node.span(), format!("this period is shorter than one frame ({frame})"))
        }
    }

    fn schema() -> Schema {
        Time::schema()
    }
}

impl Key for Rate {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let text = spelling(node, reader, "a number of frames a second")?;
        reader.accept(node.span(), text.parse::<Self>())
    }

    fn schema() -> Schema {
        json!({ "type": ["number", "string"], "minimum": 0.01, "maximum": 1000 })
    }
}

impl Key for Rgba {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let text = node.value().as_str().or_else(|| reader.expected(node, "a colour in quotes, such as \"#f80\""))?;
        reader.accept(node.span(), text.parse::<Self>())
    }

    fn schema() -> Schema {
        json!({ "type": "string", "format": "color" })
    }
}

impl<T: Key> Key for Vec<T> {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let items = node.items().or_else(|| reader.expected(node, "a list in [brackets]"))?;
        let count = items.len();
        let mut read = Self::with_capacity(count);
        // It goes on past a bad item, so that every mistake is reported.
        read.extend(items.filter_map(|item| T::read(item, reader)));
        (read.len() == count).then_some(read)
    }

    fn schema() -> Schema {
        json!({ "type": "array", "items": T::schema() })
    }
}

impl<T: Key, const N: usize> Key for [T; N] {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let wrong_length = |items: Vec<T>| format!("expected a list of {N}, found {}", items.len());
        let items = Vec::read(node, reader)?;
        reader.accept(node.span(), Self::try_from(items).map_err(wrong_length))
    }

    fn schema() -> Schema {
        json!({ "type": "array", "items": T::schema(), "minItems": N, "maxItems": N })
    }
}

/// `[x, y]`, or one value for both.
#[derive(Clone, Copy)]
pub(crate) struct PerAxis<T>(pub [T; 2]);

impl<T: Key + Clone> Key for PerAxis<T> {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        if node.value().is_array() {
            return Key::read(node, reader).map(Self);
        }
        let both = T::read(node, reader)?;
        Some(Self([both.clone(), both]))
    }

    fn schema() -> Schema {
        json!({ "anyOf": [T::schema(), <[T; 2]>::schema()] })
    }
}

/// A list, or one item by itself.
#[derive(Clone)]
pub(crate) struct List<T>(pub Vec<T>);

impl<T: Key> Key for List<T> {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        if node.value().is_array() {
            return Vec::read(node, reader).map(Self);
        }
        let only = T::read(node, reader)?;
        Some(Self(vec![only]))
    }

    fn schema() -> Schema {
        json!({ "anyOf": [T::schema(), Vec::<T>::schema()] })
    }
}

/// A table whose keys are names that the user chose, in file order.
pub(crate) struct Named<T>(pub Vec<(At<String>, T)>);

impl<T: Key> Key for Named<T> {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let entries = node.entries().or_else(|| reader.expected(node, "a table of names"))?;
        let mut named = Vec::new();
        for (name, node) in entries {
            if let Some(value) = T::read(node, reader) {
                named.push((At { value: String::from(name.value), span: name.span }, value));
            }
        }
        named.sort_by_key(|(name, _)| name.span.start);
        Some(Self(named))
    }

    fn schema() -> Schema {
        json!({ "type": "object", "additionalProperties": T::schema() })
    }
}

/// A value that remembers its place, for errors that show only later.
#[derive(Clone)]
pub(crate) struct At<T> {
    pub value: T,
    pub span: Span,
}

impl<T> At<T> {
    /// A value that came from no file.
    pub fn nowhere(value: T) -> Self {
        Self { value, span: 0..0 }
    }

    pub fn span(&self) -> Span {
        self.span.clone()
    }
}

impl At<String> {
    pub fn borrowed(&self) -> At<&str> {
        At { value: &self.value, span: self.span() }
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Key> Key for At<T> {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        Some(Self { value: T::read(node, reader)?, span: node.span() })
    }

    fn schema() -> Schema {
        T::schema()
    }
}
