//! What every JSON format needs: a parser whose errors have places, and types for values as exporters write them.
//!
//! Comments and trailing commas are allowed, since engines allow them.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned, MapAccess, SeqAccess, Unexpected, Visitor},
};
use serde_json_lenient::Value;

use crate::{
    base::{Error, InFile, Result, Text, Time, limits},
    import::text,
};

/// The most values that parsing `body` can give.
pub fn values(body: &str) -> u64 {
    text::count(body, b",[{")
}

/// Parses a whole file into a type. An error points at its line and column.
pub fn parse<T: DeserializeOwned>(text: &Text) -> Result<T> {
    let error = match serde_json_lenient::from_str(&text.body) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    // The parser takes a trailing comma in a value that it reads, but not in one that it skips. Reading them all holds
    // them all in memory, and a map may have far more than an atlas.
    if !error.is_syntax() || values(&text.body) > limits::VALUES.most {
        return Err(placed(text, &error));
    }
    match serde_json_lenient::from_str::<NothingSkipped<T>>(&text.body) {
        Ok(whole) => Ok(whole.value),
        Err(error) if error.is_data() => Err(Error::new(message(&error)).in_file(&text.path)),
        Err(error) => Err(placed(text, &error)),
    }
}

/// Makes serde read all of an object before it builds a `T`. That is slower, and a wrong value then has no place.
#[derive(Deserialize)]
struct NothingSkipped<T> {
    #[serde(flatten)]
    value: T,
}

fn placed(text: &Text, error: &serde_json_lenient::Error) -> Error {
    text::syntax_error(text, message(error), [error.line(), error.column()], char::len_utf8).into()
}

fn message(error: &serde_json_lenient::Error) -> String {
    let with_place = error.to_string();
    match with_place.rsplit_once(" at line ") {
        // The parser's own limit is above ours.
        Some(("recursion limit exceeded", _)) => limits::NESTING.refusal("this"),
        Some((message, _)) => message.into(),
        None => with_place,
    }
}

/// Parses a file of any shape. This takes several times the time and memory of parsing into a type.
pub fn parse_any(text: &Text) -> Result<Value> {
    let root = serde_json_lenient::from_str(&text.body).map_err(|error| placed(text, &error))?;
    limits::NESTING.check(depth(&root)).in_file(&text.path)?;
    Ok(root)
}

fn depth(value: &Value) -> u64 {
    let deepest_child = match value {
        Value::Array(items) => items.iter().map(depth).max(),
        Value::Object(entries) => entries.values().map(depth).max(),
        _ => None,
    };
    deepest_child.map_or(0, |depth| depth + 1)
}

/// A finite number, which may be in quotes.
#[derive(Clone, Copy, Default)]
pub struct JsonNumber(pub f64);

impl JsonNumber {
    /// That many milliseconds, if that is more than none.
    pub fn millis(self) -> Option<Time> {
        let time = text::decimal(self.0)?.times(Time::MILLISECOND);
        (time > Time::ZERO).then_some(time)
    }

    /// How long a frame lasts at that many a second, if that is more than none.
    pub fn period(self) -> Option<Time> {
        text::decimal(self.0).and_then(text::period)
    }
}

impl<'de> Deserialize<'de> for JsonNumber {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberVisitor).map(Self)
    }
}

/// A whole number that fits a `T`. It may be in quotes, and may be written as `17.0`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "JsonNumber", bound = "T: TryFrom<i64>")]
pub struct JsonWhole<T>(pub T);

impl<T: TryFrom<i64>> TryFrom<JsonNumber> for JsonWhole<T> {
    type Error = String;

    fn try_from(JsonNumber(number): JsonNumber) -> Result<Self, String> {
        let whole = number as i64;
        if whole as f64 != number {
            return Err(format!("expected a whole number, not {number}"));
        }
        T::try_from(whole).map(Self).map_err(|_| format!("{number} is out of range here"))
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_f64<E>(self, number: f64) -> Result<f64, E> {
        Ok(number)
    }

    fn visit_i64<E>(self, number: i64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_u64<E>(self, number: u64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_str<E: de::Error>(self, quoted: &str) -> Result<f64, E> {
        text::number(quoted).ok_or_else(|| E::invalid_value(Unexpected::Str(quoted), &self))
    }
}

/// A [`text::flag`], which may be in quotes.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "JsonText")]
pub struct JsonBool(pub bool);

impl TryFrom<JsonText> for JsonBool {
    type Error = String;

    fn try_from(JsonText(written): JsonText) -> Result<Self, String> {
        text::flag(&written).map(Self).ok_or_else(|| format!("expected true or false, not `{written}`"))
    }
}

/// A string without its quotes, or any other value as JSON, such as a name that is a bare number.
#[derive(Default, Deserialize)]
#[serde(from = "Value")]
pub struct JsonText(pub String);

impl From<Value> for JsonText {
    fn from(value: Value) -> Self {
        match value {
            Value::String(text) => Self(text),
            other => Self(other.to_string()),
        }
    }
}

/// An object's entries in the file's order, repeated keys included; or an array's items, with empty keys.
pub struct Entries<T>(pub Vec<(String, T)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntriesVisitor(PhantomData)).map(Self)
    }
}

struct EntriesVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntriesVisitor<T> {
    type Value = Vec<(String, T)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = object.next_entry()? {
            entries.push(entry);
        }
        Ok(entries)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(item) = array.next_element()? {
            entries.push((String::new(), item));
        }
        Ok(entries)
    }
}
