//! The documents of a Unity file, as trees.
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
    parse_first(text, &text.body, 0)
}

/// The `fileID` and the root of each document.
///
/// Each is parsed without its header, whose tag Unity declares only once for them all, as YAML does not allow.
pub(super) fn documents(text: &Text) -> Result<Vec<(&str, Element<'_>)>> {
    limits::VALUES.check(values(&text.body)).in_file(&text.path)?;
    let mut documents = Vec::new();
    let mut lines_before = 0;
    for (number, document) in text.body.split("\n--- ").enumerate() {
        if let Some((header, body)) = document.split_once('\n').filter(|_| number > 0) {
            let id = header.split_whitespace().find_map(|word| word.strip_prefix('&')).unwrap_or_default();
            documents.push((id, parse_first(text, body, lines_before + 1)?));
        }
        lines_before += document.split('\n').count();
    }
    Ok(documents)
}

/// The first root in `body`, which is the part of `text` that follows so many lines.
fn parse_first<'a>(text: &'a Text, body: &'a str, lines_before: usize) -> Result<Element<'a>> {
    let place = |at: &Marker| Place::Character(text, [lines_before + at.line(), at.col() + 1]);
    let mut tree = TreeBuilder::default();
    for event in Parser::new_from_str(body) {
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
