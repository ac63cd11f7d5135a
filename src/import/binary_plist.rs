//! A binary property list, as the elements that its XML form would have.

use std::io::Cursor;

use plist::stream::{BinaryReader, Event};

use super::{
    bytes::damaged,
    text::Place,
    tree::{Element, KEY, TreeBuilder},
};
use crate::base::{Result, Text, limits};

/// The `<plist>` element of `file`. `text` has the file's path and no body, so errors name the file and no line.
pub(super) fn parse<'a>(file: &[u8], text: &'a Text) -> Result<Element<'a>> {
    let new = |name| Element::new(name, Place::Span(text, 0..0));
    let with_content = |name, content: String| Element { content: content.into(), ..new(name) };
    let mut tree = TreeBuilder::default();
    // Any number of places may share one stored value, so the length of the file limits nothing.
    let mut bytes = 0;
    for (count, event) in BinaryReader::new(Cursor::new(file)).enumerate() {
        limits::VALUES.check(count as u64 + 1)?;
        let element = match event.map_err(damaged)? {
            start @ (Event::StartArray(_) | Event::StartDictionary(_)) => {
                let name = if matches!(start, Event::StartArray(_)) { "array" } else { "dict" };
                tree.begin(new(name))?;
                continue;
            }
            Event::EndCollection if tree.open.is_empty() => return Err(damaged("a list ends that never began")),
            Event::EndCollection => {
                tree.end();
                continue;
            }
            Event::String(string) => {
                let dictionary = tree.open.last().filter(|parent| parent.name == "dict");
                let is_key = dictionary.is_some_and(|dictionary| dictionary.children.len().is_multiple_of(2));
                with_content(if is_key { KEY } else { "string" }, string.into_owned())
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
        tree.add(element);
    }
    Ok(Element { children: Vec::from_iter(tree.root), ..new("plist") })
}
