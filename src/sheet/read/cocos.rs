//! Cocos property lists, formats 0 to 3.

use super::{
    atlas::Atlas,
    mask::Mask,
    page::PageRequest,
    region::{Region, Turn},
    xml::{self, Element},
};
use crate::{
    base::{Files, Result, Text},
    sheet::Sheet,
};

pub(super) fn is_sheet(text: &Text) -> Result<bool> {
    let document = xml::parse(text)?;
    Ok(root_and_frames(Element { text, node: document.root_element() }).is_some())
}

pub(super) fn read(text: &Text, files: &Files) -> Result<Sheet> {
    let document = xml::parse(text)?;
    let plist = Element { text, node: document.root_element() };
    let (root, frames) = root_and_frames(plist).ok_or_else(|| {
        let problem = plist.problem("this property list is not a sprite atlas: it has no dictionary of `frames`");
        problem.with_hint("export as \"cocos2d\" or \"cocos2d-x\"")
    })?;
    let metadata = root.get("metadata").map_or(root, Dictionary);
    let [format] = metadata.numbers("format")?.unwrap_or([0.0]);
    let image = metadata.get("textureFileName");
    let mut atlas = Atlas::new("a Cocos property list", files);
    let page = atlas.find_page(&PageRequest {
        place: image.unwrap_or(plist).place(),
        image: image.map(content),
        size: metadata.numbers("size")?,
        single: true,
        premultiplied: metadata.flag("premultiplyAlpha"),
    })?;
    for (key, frame) in frames.entries() {
        let frame = Dictionary(frame);
        let region = match format {
            0.0 => format_0(frame)?,
            1.0 | 2.0 => formats_1_and_2(frame)?,
            3.0 => format_3(frame)?,
            _ => {
                let problem = metadata.get("format").unwrap_or(plist).problem(format!("format {format} is unknown"));
                return Err(problem.with_hint("export in one of the formats 0 to 3").into());
            }
        };
        // Cocos measures from centre to centre, and its y grows upward.
        let spare = [0, 1].map(|axis| (region.untrimmed_size()[axis] - region.size[axis]) / 2.0);
        let region = Region { offset: [spare[0] + region.offset[0], spare[1] - region.offset[1]], ..region };
        let list = |key| frame.get(key).map_or("", content);
        let mask = Mask::parse(list("verticesUV"), list("triangles")).map_err(|why| key.problem(why))?;
        let region = Region { mask, ..region };
        let pivot = frame.numbers("anchor")?.map(|[x, y]| region.point_at([x, 1.0 - y]));
        for name in [key].into_iter().chain(frame.get("aliases").into_iter().flat_map(Element::children)) {
            atlas.add(content(name), page, &region, &name.place())?.pivot = pivot;
        }
    }
    Ok(atlas.finish_by_names())
}

fn format_0(frame: Dictionary) -> Result<Region> {
    let needed = |key| frame.needed(key).map(|[number]| number);
    let optional = |key| frame.numbers(key).map(|found| found.map_or(0.0, |[number]| number));
    Ok(Region {
        corner: [needed("x")?, needed("y")?],
        size: [needed("width")?, needed("height")?],
        offset: [optional("offsetX")?, optional("offsetY")?],
        untrimmed: Some([optional("originalWidth")?.abs(), optional("originalHeight")?.abs()]),
        ..Region::default()
    })
}

fn formats_1_and_2(frame: Dictionary) -> Result<Region> {
    let [x, y, width, height] = frame.needed("frame")?;
    Ok(Region {
        corner: [x, y],
        size: [width, height],
        turn: Turn::clockwise_if(frame.flag("rotated")),
        offset: frame.numbers("offset")?.unwrap_or_default(),
        untrimmed: frame.numbers("sourceSize")?,
        ..Region::default()
    })
}

fn format_3(frame: Dictionary) -> Result<Region> {
    let [x, y, ..] = frame.needed::<4>("textureRect")?;
    Ok(Region {
        corner: [x, y],
        size: frame.needed("spriteSize")?,
        turn: Turn::clockwise_if(frame.flag("textureRotated")),
        offset: frame.numbers("spriteOffset")?.unwrap_or_default(),
        untrimmed: frame.numbers("spriteSourceSize")?,
        ..Region::default()
    })
}

fn root_and_frames(plist: Element) -> Option<(Dictionary, Dictionary)> {
    let root = Dictionary(plist.children().next()?);
    Some((root, Dictionary(root.get("frames").filter(|frames| frames.node.has_tag_name("dict"))?)))
}

fn content(element: Element<'_>) -> &str {
    element.node.text().unwrap_or_default()
}

/// A `<dict>`, whose children are keys and values in turn.
#[derive(Clone, Copy)]
struct Dictionary<'a>(Element<'a>);

impl<'a> Dictionary<'a> {
    fn entries(self) -> impl Iterator<Item = (Element<'a>, Element<'a>)> {
        let pairs = self.0.children().zip(self.0.children().skip(1));
        pairs.filter(|(key, _)| key.node.has_tag_name("key"))
    }

    fn get(self, wanted: &str) -> Option<Element<'a>> {
        self.entries().find(|&(key, _)| content(key) == wanted).map(|(_, value)| value)
    }

    fn flag(self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value.node.has_tag_name("true") || matches!(content(value), "true" | "1"))
    }

    fn numbers<const N: usize>(self, key: &str) -> Result<Option<[f64; N]>> {
        self.get(key).map(|value| value.place().numbers(key, content(value))).transpose()
    }

    fn needed<const N: usize>(self, key: &str) -> Result<[f64; N]> {
        self.numbers(key)?.ok_or_else(|| self.0.problem(format!("this frame has no `{key}`")).into())
    }
}
