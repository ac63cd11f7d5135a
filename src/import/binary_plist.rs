//! A binary property list, as the elements that its XML form would have.

use std::io::Cursor;

use plist::stream::{BinaryReader, Event};

use super::{bytes::damaged, text::Place, xml_tree::Element};
use crate::base::{Result, Text, limits};

/// The `<plist>` element of `file`. `text` has the file's path and no body, so errors name the file and no line.
pub(super) fn parse<'a>(file: &[u8], text: &'a Text) -> Result<Element<'a>> {
    let new = |name| Element::new(name, Place::Span(text, 0..0));
    let with_content = |name, content| Element { content, ..new(name) };
    // The innermost element that has not ended, and those around it.
    let mut current = new("plist");
    let mut parents = Vec::new();
    // Any number of places may share one stored value, so the length of the file limits nothing.
    let mut bytes = 0;
    for (count, event) in BinaryReader::new(Cursor::new(file)).enumerate() {
        limits::VALUES.check(count as u64 + 1)?;
        let element = match event.map_err(damaged)? {
            start @ (Event::StartArray(_) | Event::StartDictionary(_)) => {
                let name = if matches!(start, Event::StartArray(_)) { "array" } else { "dict" };
                parents.push(std::mem::replace(&mut current, new(name)));
                limits::NESTING.check(parents.len() as u64)?;
                continue;
            }
            Event::EndCollection => {
                let parent = parents.pop().ok_or_else(|| damaged("a list ends that never began"))?;
                std::mem::replace(&mut current, parent)
            }
            Event::String(string) => {
                let is_key = current.name == "dict" && current.children.len().is_multiple_of(2);
                with_content(if is_key { "key" } else { "string" }, string.into_owned())
            }
            Event::Integer(number) => with_content("integer", number.to_string()),
            Event::Real(number) => with_content("real", number.to_string()),
            Event::Boolean(true) => new("true"),
            Event::Boolean(false) => new("false"),
            Event::Data(data) => {
                bytes += data.len();
                new("data")
            }
            _ => new("other"),
        };
        bytes += element.content.len();
        limits::TEXT.check(bytes as u64)?;
        current.children.push(element);
    }
    Ok(current)
}
