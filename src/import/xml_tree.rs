//! XML as a tree of elements, read as loosely as game engines read it.
//!
//! Anything may come before the root, and a raw `<` or `&` in a value stands for itself. Entities that a file defines
//! are never expanded.

use std::{borrow::Cow, fmt::Display};

use quick_xml::events::{
    Event,
    attributes::{AttrError, Attributes},
};

use super::{text, text::Place};
use crate::base::{Diagnostic, Result, Span, Text, limits};

/// The most values that parsing can give.
pub(crate) fn values(body: &str) -> u64 {
    text::count(body, b"<=")
}

/// An element, with all that is inside it.
pub(crate) struct Element<'a> {
    /// Without any namespace prefix.
    pub name: &'a str,
    /// Its start tag.
    pub place: Place<'a>,
    pub attributes: Vec<Attribute<'a>>,
    /// Its text, if it has no children.
    pub content: String,
    pub children: Vec<Self>,
}

/// `name="value"` in a start tag.
pub(crate) struct Attribute<'a> {
    name: &'a str,
    value: Cow<'a, str>,
}

impl<'a> Element<'a> {
    /// An element with nothing in it.
    pub fn new(name: &'a str, place: Place<'a>) -> Self {
        Self { name, place, attributes: Vec::new(), content: String::new(), children: Vec::new() }
    }

    /// The first child of this name.
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| &*attribute.value)
    }

    /// An attribute that is true or false; `None` if it is left out or empty.
    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.place.flag(name, self.attribute(name).unwrap_or_default())
    }

    #[track_caller]
    pub fn problem(&self, message: impl Display) -> Diagnostic {
        self.place.problem(message)
    }
}

/// The root element of a file.
pub(crate) fn parse(text: &Text) -> Result<Element<'_>> {
    let mut reader = quick_xml::Reader::from_str(&text.body);
    reader.config_mut().allow_dangling_amp = true;
    // The elements whose end tags are still to come, outermost first.
    let mut open: Vec<Element> = Vec::new();
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| {
            let at = reader.error_position() as usize;
            let message = match error {
                quick_xml::Error::IllFormed(cause) => cause.to_string(),
                quick_xml::Error::Syntax(cause) => cause.to_string(),
                other => other.to_string(),
            };
            Place::Span(text, at..at + 1).problem(message)
        })?;
        let span = start..reader.buffer_position() as usize;
        let finished = match event {
            Event::Start(tag) => {
                let element = start_tag(text, span, tag.name().as_ref().len(), tag.len())?;
                limits::NESTING.check(open.len() as u64 + 1).map_err(|why| element.problem(why))?;
                open.push(element);
                None
            }
            Event::Empty(tag) => Some(start_tag(text, span, tag.name().as_ref().len(), tag.len())?),
            Event::End(_) => open.pop(),
            Event::Text(_) | Event::GeneralRef(_) => {
                add_content(&mut open, &unescaped(text.body.get(span).unwrap_or_default()));
                None
            }
            Event::CData(data) => {
                add_content(&mut open, &data);
                None
            }
            Event::Eof => {
                let message = match open.last() {
                    Some(element) => format!("<{}> is never closed", element.name),
                    None => "this is not XML: it has no element".into(),
                };
                return Err(Place::Span(text, span).problem(message).into());
            }
            Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_) => None,
        };
        match (finished, open.last_mut()) {
            (Some(element), Some(parent)) => parent.children.push(element),
            (Some(root), None) => return Ok(root),
            (None, _) => {}
        }
    }
}

/// The element that the tag at `span` begins. The lengths are of its name, and of its name and attributes together.
fn start_tag(text: &Text, span: Span, name_length: usize, length: usize) -> Result<Element<'_>> {
    let after_bracket = span.start + 1;
    let tag = text.body.get(after_bracket..after_bracket + length).unwrap_or_default();
    let name = tag.get(..name_length).unwrap_or_default();
    let local_name = name.rsplit(':').next().unwrap_or(name);
    let mut element = Element::new(local_name, Place::Span(text, span));
    for attribute in Attributes::new(tag, name.len()) {
        let attribute = attribute.map_err(|error| element.problem(attribute_problem(&error)))?;
        // The parser compares each attribute with those before it.
        limits::ATTRIBUTES.check(element.attributes.len() as u64 + 1).map_err(|why| element.problem(why))?;
        let value = match attribute.value {
            Cow::Borrowed(raw) => unescaped(raw),
            Cow::Owned(raw) => unescaped(&raw).into_owned().into(),
        };
        element.attributes.push(Attribute { name: attribute.key.into_inner(), value });
    }
    Ok(element)
}

/// The parser's own messages count bytes from the start of the tag.
fn attribute_problem(error: &AttrError) -> &'static str {
    match error {
        AttrError::ExpectedEq(_) => "expected `=` after the name of an attribute",
        AttrError::Duplicated(..) => "this tag has the same attribute twice",
        _ => "expected a value in quotes after `=`",
    }
}

fn add_content(open: &mut [Element], content: &str) {
    if let Some(element) = open.last_mut().filter(|element| element.children.is_empty()) {
        element.content += content;
    }
}

/// Replaces references such as `&amp;` and `&#233;`. Any other `&` stays.
fn unescaped(raw: &str) -> Cow<'_, str> {
    if !raw.contains('&') {
        return raw.into();
    }
    let mut plain = String::new();
    for piece in raw.split_inclusive(';') {
        let (before, reference) = piece.split_at(piece.rfind('&').unwrap_or(piece.len()));
        plain += before;
        plain += &quick_xml::escape::unescape(reference).unwrap_or(reference.into());
    }
    plain.into()
}
