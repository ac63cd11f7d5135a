//! The first document of a Unity file, as a tree.
//!
//! Every scalar stays text, since a GUID such as `1e50…` would otherwise be taken for a number. Keys may repeat.

use saphyr_parser::{Event, Marker, Parser};

use crate::{
    base::{Error, InFile, Result, Text, limits},
    import::{
        text::{self, Place},
        tree::{Element, KEY, TreeBuilder},
    },
};

/// The most values that parsing can give.
pub fn values(body: &str) -> u64 {
    text::count(body, b":-?,[{")
}

/// What only Unity's readers ask of an element.
impl Element<'_> {
    pub(super) fn require(&self, key: &str) -> Result<&Self> {
        self.get(key).ok_or_else(|| self.problem(format!("`{key}` is missing from this")).into())
    }

    pub(super) fn number(&self) -> Result<f64> {
        text::number(&self.content).ok_or_else(|| self.problem("expected a number").into())
    }

    pub(super) fn number_or(&self, key: &str, default: f64) -> Result<f64> {
        self.get(key).map_or(Ok(default), Self::number)
    }

    /// The numbers at two keys, which must both be there.
    pub(super) fn pair(&self, [first, second]: [&str; 2]) -> Result<[f64; 2]> {
        Ok([self.require(first)?.number()?, self.require(second)?.number()?])
    }

    /// A `fileID`, which needs all of its 64 bits.
    pub(super) fn file_id(&self) -> Result<i64> {
        self.content.parse().map_err(|_| self.problem("expected a whole number").into())
    }
}

/// The root of the first document.
pub(super) fn parse(text: &Text) -> Result<Element<'_>> {
    limits::VALUES.check(values(&text.body)).in_file(&text.path)?;
    let place = |at: &Marker| Place::Character(text, [at.line(), at.col() + 1]);
    let mut tree = TreeBuilder::default();
    for event in Parser::new_from_str(&text.body) {
        let (event, span) = event.map_err(|error| place(error.marker()).problem(error.info()))?;
        // A list is built like a mapping, since a reader knows which it expects.
        let is_key = tree.open.last().is_some_and(|parent| parent.children.len().is_multiple_of(2));
        let element = Element::new(if is_key { KEY } else { "value" }, place(&span.start));
        match event {
            Event::Scalar(content, ..) => tree.add(Element { content, ..element }),
            Event::SequenceStart(..) | Event::MappingStart(..) => tree.begin(element)?,
            Event::SequenceEnd | Event::MappingEnd => tree.end(),
            Event::Alias(_) => return Err(element.problem("Unity's files have no aliases").into()),
            _ => {}
        }
        if let Some(root) = tree.root {
            return Ok(root);
        }
    }
    Err(Error::new("this file is empty").in_file(&text.path))
}
