//! Sparrow and Starling XML, and TexturePacker's generic XML.

use std::sync::Arc;

use roxmltree::{Document, Node, ParsingOptions};

use super::{
    atlas::Atlas,
    mask::Mask,
    page::PageRequest,
    region::{Region, Turn},
    text::{self, Place},
};
use crate::{
    base::{Diagnostic, Files, Result, Text, limits},
    sheet::Sheet,
};

const ROOT: &str = "TextureAtlas";

pub(super) fn values(body: &str) -> Result<u64, String> {
    let values = text::count(body, b"<=");
    limits::VALUES.check(values)?;
    // The parser compares each attribute with the others in its tag, and each namespace with all that are in force.
    let attributes = |tag: &str| text::count(tag, b"=").min(text::count(tag, b"\"'") / 2);
    limits::ATTRIBUTES.check(body.split('<').map(attributes).max().unwrap_or(0))?;
    limits::NAMESPACES.check(body.matches("xmlns").count() as u64)?;
    Ok(values)
}

pub(super) fn is_sheet(text: &Text) -> Result<bool> {
    Ok(parse(text)?.root_element().has_tag_name(ROOT))
}

pub(super) fn read(text: &Text, files: &Files) -> Result<Sheet> {
    let document = parse(text)?;
    let root = Element { text, node: document.root_element() };
    if !root.node.has_tag_name(ROOT) {
        let problem = root.problem(format!("this XML is not a sprite atlas, which begins with <{ROOT}>"));
        return Err(problem.with_hint("export as \"Sparrow / Starling\" or \"XML (generic)\"").into());
    }
    let is_generic = root.children().any(|child| child.node.has_tag_name("sprite"));
    let mut atlas = Atlas::new(if is_generic { "TexturePacker XML" } else { "Sparrow XML" }, files);
    let page = atlas.find_page(&PageRequest {
        place: root.place(),
        image: root.node.attribute("imagePath"),
        size: root.pair(["width", "height"])?.or(root.pair(["w", "h"])?),
        single: true,
        premultiplied: false,
    })?;
    for frame in root.children() {
        let (name, (region, pivot)) = match frame.node.tag_name().name() {
            "SubTexture" => ("name", sub_texture(frame)?),
            "sprite" => ("n", sprite(frame)?),
            _ => continue,
        };
        atlas.add(frame.node.attribute(name).unwrap_or_default(), page, &region, &frame.place())?.pivot = pivot;
    }
    let mut sheet = atlas.finish_by_names();
    // Animate writes a pivot only on the first frame of an animation.
    let cells = Arc::make_mut(&mut sheet.cells);
    for pair in sheet.sequences.iter().flat_map(|sequence| sequence.steps.windows(2)) {
        cells[pair[1].cell].pivot = cells[pair[1].cell].pivot.or(cells[pair[0].cell].pivot);
    }
    Ok(sheet)
}

fn sub_texture(frame: Element) -> Result<(Region, Option<[f64; 2]>)> {
    let size = if frame.node.has_attribute("w") { ["w", "h"] } else { ["width", "height"] };
    let region = Region {
        offset: frame.pair(["frameX", "frameY"])?.unwrap_or_default().map(|x| -x),
        untrimmed: frame.pair(["frameWidth", "frameHeight"])?.map(|sides| sides.map(|side| side.max(0.0))),
        mirror: [frame.flag("flipX")?, frame.flag("flipY")?],
        ..stored(frame, size, "rotated")?
    };
    Ok((region, frame.pair(["pivotX", "pivotY"])?))
}

fn sprite(frame: Element) -> Result<(Region, Option<[f64; 2]>)> {
    let list = |name| {
        let child = frame.children().find(|child| child.node.has_tag_name(name));
        child.and_then(|child| child.node.text()).unwrap_or_default()
    };
    let region = Region {
        mask: Mask::parse(list("verticesUV"), list("triangles")).map_err(|why| frame.problem(why))?,
        offset: frame.pair(["oX", "oY"])?.unwrap_or_default(),
        untrimmed: frame.pair(["oW", "oH"])?,
        ..stored(frame, ["w", "h"], "r")?
    };
    let pivot = frame.pair(["pX", "pY"])?.map(|fractions| region.point_at(fractions));
    Ok((region, pivot))
}

/// Both dialects give the size of a rotated frame as it lies on the page.
fn stored(frame: Element, [width, height]: [&str; 2], rotated: &str) -> Result<Region> {
    let needed = |name| -> Result<f64> {
        frame.number(name)?.ok_or_else(|| frame.problem(format!("this frame has no `{name}`")).into())
    };
    let turn = Turn::clockwise_if(frame.flag(rotated)?);
    let size = turn.swap([needed(width)?, needed(height)?]);
    Ok(Region { corner: [needed("x")?, needed("y")?], size, turn, ..Region::default() })
}

/// An element that can point at itself.
#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    pub text: &'a Text,
    pub node: Node<'a, 'a>,
}

impl<'a> Element<'a> {
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    /// Its first line.
    pub fn place(self) -> Place<'a> {
        let range = self.node.range();
        let length = self.text.body[range.clone()].find(['\r', '\n']).unwrap_or(range.len());
        Place::Span(self.text, range.start..range.start + length)
    }

    pub fn problem(self, message: impl std::fmt::Display) -> Diagnostic {
        self.place().problem(message)
    }

    fn attribute<T>(self, name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let parsed = self.node.attribute_node(name).map(|attribute| {
            let problem = || Diagnostic::new(format!("`{name}` must be {expected}")).at(self.text, attribute.range());
            parse(attribute.value()).ok_or_else(problem)
        });
        Ok(parsed.transpose()?)
    }

    fn number(self, name: &str) -> Result<Option<f64>> {
        self.attribute(name, "a number", text::number)
    }

    /// Two numbers, of which one may be left out for 0.
    fn pair(self, [x, y]: [&str; 2]) -> Result<Option<[f64; 2]>> {
        let (x, y) = (self.number(x)?, self.number(y)?);
        Ok(x.or(y).map(|_| [x.unwrap_or(0.0), y.unwrap_or(0.0)]))
    }

    fn flag(self, name: &str) -> Result<bool> {
        let flag = self.attribute(name, "true or false", |value| match value.to_lowercase().as_str() {
            "true" | "y" | "yes" | "1" => Some(true),
            "false" | "n" | "no" | "0" | "" => Some(false),
            _ => None,
        });
        Ok(flag?.unwrap_or(false))
    }
}

pub(super) fn parse(text: &Text) -> Result<Document<'_>> {
    // Property lists have a doctype, but no atlas defines entities, which can expand without bound.
    let options = ParsingOptions { allow_dtd: !text.body.contains("<!ENTITY"), ..ParsingOptions::default() };
    let document = Document::parse_with_options(&text.body, options).map_err(|error| {
        use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
        let position = error.pos();
        let line = if matches!(error, UnclosedRootNode | UnexpectedEndOfStream) { u32::MAX } else { position.row };
        let message = error.to_string().replace(&format!(" at {position}"), "");
        text::syntax_error(text, &message, [line as usize, position.col as usize], |_| 1)
    })?;
    for node in document.descendants().filter(Node::is_element) {
        let depth = node.ancestors().skip(1).count();
        limits::NESTING.check(depth as u64).map_err(|why| Element { text, node }.problem(why))?;
    }
    Ok(document)
}
