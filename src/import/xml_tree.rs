//! XML as a tree of elements, read as loosely as game engines read it.
//!
//! Anything may come before the root, and a raw `<` or `&` in a value stands for itself. Entities that a file defines
//! are never expanded.

use std::borrow::Cow;

use quick_xml::events::{
    BytesStart, Event,
    attributes::{AttrError, Attributes},
};

use super::{
    text::{self, Place},
    tree::{Attribute, Element, TreeBuilder},
};
use crate::base::{Result, Span, Text, limits};

/// The most values that parsing can give.
pub(crate) fn values(body: &str) -> u64 {
    text::count(body, b"<=")
}

/// The root element of a file.
pub(crate) fn parse(text: &Text) -> Result<Element<'_>> {
    let mut reader = quick_xml::Reader::from_str(&text.body);
    reader.config_mut().allow_dangling_amp = true;
    let mut tree = TreeBuilder::default();
    // One list gathers the attributes of every tag, so that each element takes one allocation of just the right size.
    let mut attributes = Vec::new();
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
        match event {
            Event::Start(tag) => tree.begin(start_tag(text, span, &tag, &mut attributes)?)?,
            Event::Empty(tag) => tree.add(start_tag(text, span, &tag, &mut attributes)?),
            Event::End(_) => tree.end(),
            Event::Text(_) | Event::GeneralRef(_) => {
                add_content(&mut tree.open, &unescaped(text.body.get(span).unwrap_or_default()));
            }
            Event::CData(data) => add_content(&mut tree.open, &data),
            Event::Eof => {
                let message = match tree.open.last() {
                    Some(element) => format!("<{}> is never closed", element.name),
                    None => "this is not XML: it has no element".into(),
                };
                return Err(Place::Span(text, span).problem(message).into());
            }
            Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_) => {}
        }
        if let Some(root) = tree.root {
            return Ok(root);
        }
    }
}

/// The element that the tag at `span` begins. `attributes` is empty before and after.
fn start_tag<'a>(
    text: &'a Text,
    span: Span,
    parsed: &BytesStart,
    attributes: &mut Vec<Attribute<'a>>,
) -> Result<Element<'a>> {
    let after_bracket = span.start + 1;
    let tag = text.body.get(after_bracket..after_bracket + parsed.len()).unwrap_or_default();
    let name = tag.get(..parsed.name().as_ref().len()).unwrap_or_default();
    let local_name = name.rsplit(':').next().unwrap_or(name);
    let element = Element::new(local_name, Place::Span(text, span));
    for attribute in Attributes::new(tag, name.len()) {
        let attribute = attribute.map_err(|error| element.problem(attribute_problem(&error)))?;
        // The parser compares each attribute with those before it.
        limits::ATTRIBUTES.check(attributes.len() as u64 + 1).map_err(|why| element.problem(why))?;
        let value = match attribute.value {
            Cow::Borrowed(raw) => unescaped(raw),
            Cow::Owned(raw) => unescaped(&raw).into_owned().into(),
        };
        attributes.push((attribute.key.into_inner(), value));
    }
    Ok(Element { attributes: attributes.drain(..).collect(), ..element })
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
        element.content.to_mut().push_str(content);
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
