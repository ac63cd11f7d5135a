//! The first document of a Unity file, as a tree.
//!
//! Every scalar stays text, since a GUID such as `1e50…` would otherwise be taken for a number. Keys may repeat.

use std::{borrow::Cow, fmt::Display};

use saphyr_parser::{Event, Marker, Parser};

use crate::{
    base::{Error, InFile, Result, Text, limits},
    import::text,
};

/// The most values that parsing can give.
pub fn values(body: &str) -> u64 {
    text::count(body, b":-?,[{")
}

/// A value, with all that is inside it.
pub(super) struct YamlNode<'a> {
    text: &'a Text,
    start: Marker,
    /// Empty for a list or a mapping.
    scalar: Cow<'a, str>,
    /// The items of a list, or the keys and values of a mapping in turn.
    children: Vec<Self>,
}

impl YamlNode<'_> {
    pub fn scalar(&self) -> &str {
        &self.scalar
    }

    /// The keys and values of a mapping.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.children.chunks_exact(2).map(|pair| (pair[0].scalar(), &pair[1]))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().find(|&(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn require(&self, key: &str) -> Result<&Self> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing from this")))
    }

    /// The scalar at `key`; empty if there is none.
    pub fn word(&self, key: &str) -> &str {
        self.get(key).map_or("", Self::scalar)
    }

    /// The items of the list at `key`; none if there is no such list.
    pub fn list(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], |list| &list.children)
    }

    pub fn number(&self) -> Result<f64> {
        text::number(&self.scalar).ok_or_else(|| self.error("expected a number"))
    }

    pub fn number_or(&self, key: &str, default: f64) -> Result<f64> {
        self.get(key).map_or(Ok(default), Self::number)
    }

    /// The numbers at two keys, which must both be there.
    pub fn pair(&self, [first, second]: [&str; 2]) -> Result<[f64; 2]> {
        Ok([self.require(first)?.number()?, self.require(second)?.number()?])
    }

    /// A `fileID`, which needs all of its 64 bits.
    pub fn file_id(&self) -> Result<i64> {
        self.scalar.parse().map_err(|_| self.error("expected a whole number"))
    }

    #[track_caller]
    pub fn error(&self, message: impl Display) -> Error {
        error_at(self.text, self.start, message)
    }
}

/// The root of the first document.
pub(super) fn parse(text: &Text) -> Result<YamlNode<'_>> {
    limits::VALUES.check(values(&text.body)).in_file(&text.path)?;
    // The lists and mappings whose ends are still to come, outermost first.
    let mut open: Vec<YamlNode> = Vec::new();
    for event in Parser::new_from_str(&text.body) {
        let (event, span) = event.map_err(|error| error_at(text, *error.marker(), error.info()))?;
        let node = |scalar| YamlNode { text, start: span.start, scalar, children: Vec::new() };
        let finished = match event {
            Event::Scalar(scalar, ..) => Some(node(scalar)),
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                limits::NESTING.check(open.len() as u64 + 1).map_err(|why| error_at(text, span.start, why))?;
                open.push(node(Cow::default()));
                None
            }
            Event::SequenceEnd | Event::MappingEnd => open.pop(),
            Event::Alias(_) => return Err(error_at(text, span.start, "Unity's files have no aliases")),
            _ => None,
        };
        let Some(finished) = finished else { continue };
        match open.last_mut() {
            Some(parent) => parent.children.push(finished),
            None => return Ok(finished),
        }
    }
    Err(Error::new("this file is empty").in_file(&text.path))
}

fn error_at(text: &Text, at: Marker, message: impl Display) -> Error {
    text::syntax_error(text, &message.to_string(), [at.line(), at.col() + 1], |_| 1)
}
