//! Sparrow and Starling XML, and TexturePacker's generic XML.

use std::sync::Arc;

use super::{
    ReadRequest, Reading, Refusal,
    atlas::Atlas,
    mask::Mask,
    page::PageRequest,
    region::{AtlasRegion, Turn},
    text,
    tree::Element,
    xml_tree,
};
use crate::{
    base::{Files, Result, Text},
    sheet::Sheet,
};

const ROOT: &str = "TextureAtlas";

pub(super) fn read(request: &ReadRequest) -> Reading {
    read_text(&request.descriptor(xml_tree::values)?, request.files)
}

pub(super) fn read_text(text: &Text, files: &Files) -> Reading {
    let root = xml_tree::parse(text)?;
    if root.name != ROOT {
        let problem = root.problem(format!("this XML is not a sprite atlas, which begins with <{ROOT}>"));
        return Err(Refusal::unrelated(problem.with_hint("export as \"Sparrow / Starling\" or \"XML (generic)\"")));
    }
    let mut atlas = Atlas::new(files);
    if root.child("sprite").is_some() {
        atlas.sheet.format = "TexturePacker XML";
    }
    let page = atlas.find_page(&PageRequest {
        place: root.place.clone(),
        image: root.attribute("imagePath"),
        size: pair(&root, ["width", "height"])?.or(pair(&root, ["w", "h"])?),
        single: true,
        premultiplied: false,
    })?;
    atlas.note_scale(root.attribute("scale"));
    for element in &root.children {
        let frame = match element.name {
            "SubTexture" => sub_texture(element)?,
            "sprite" => sprite(element)?,
            _ => continue,
        };
        let cell = atlas.add(frame.name, page, &frame.region, &element.place)?;
        cell.pivot = frame.pivot;
    }
    let mut sheet = atlas.finish_by_names();
    carry_pivots_forward(&mut sheet);
    Ok(sheet)
}

/// Animate writes a pivot only on the first frame of an animation.
fn carry_pivots_forward(sheet: &mut Sheet) {
    let cells = Arc::make_mut(&mut sheet.cells);
    for sequence in &sheet.sequences {
        let mut pivot = None;
        for step in &sequence.steps {
            pivot = cells[step.cell].pivot.or(pivot);
            cells[step.cell].pivot = pivot;
        }
    }
}

/// What one element says of its frame.
struct XmlFrame<'a> {
    name: &'a str,
    region: AtlasRegion,
    /// In pixels from the untrimmed top-left corner.
    pivot: Option<[f64; 2]>,
}

/// A frame in Sparrow's dialect.
fn sub_texture<'a>(element: &'a Element) -> Result<XmlFrame<'a>> {
    let size_names = if element.attribute("w").is_some() { ["w", "h"] } else { ["width", "height"] };
    let [frame_x, frame_y] = pair(element, ["frameX", "frameY"])?.unwrap_or_default();
    let untrimmed = pair(element, ["frameWidth", "frameHeight"])?;
    let region = AtlasRegion {
        offset: [-frame_x, -frame_y],
        untrimmed: untrimmed.map(|[width, height]| [width.max(0.0), height.max(0.0)]),
        mirror: [flag(element, "flipX")?, flag(element, "flipY")?],
        ..stored(element, size_names, "rotated")?
    };
    let pivot = pair(element, ["pivotX", "pivotY"])?;
    Ok(XmlFrame { name: element.attribute("name").unwrap_or_default(), region, pivot })
}

/// A frame in TexturePacker's dialect.
fn sprite<'a>(element: &'a Element) -> Result<XmlFrame<'a>> {
    let list = |name| element.child(name).map_or("", |child| &child.content);
    let region = AtlasRegion {
        offset: pair(element, ["oX", "oY"])?.unwrap_or_default(),
        untrimmed: pair(element, ["oW", "oH"])?,
        mask: Mask::parse(list("verticesUV"), list("triangles")).map_err(|why| element.problem(why))?,
        ..stored(element, ["w", "h"], "r")?
    };
    let pivot = pair(element, ["pX", "pY"])?.map(|fractions| region.point_at(fractions));
    Ok(XmlFrame { name: element.attribute("n").unwrap_or_default(), region, pivot })
}

/// Both dialects give the size of a rotated frame as it lies on the page.
fn stored(element: &Element, [width, height]: [&str; 2], rotated: &str) -> Result<AtlasRegion> {
    let needed = |name| -> Result<f64> {
        number(element, name)?.ok_or_else(|| element.problem(format!("this frame has no `{name}`")).into())
    };
    let turn = Turn::clockwise_if(flag(element, rotated)?);
    let size = turn.swap([needed(width)?, needed(height)?]);
    Ok(AtlasRegion { corner: [needed("x")?, needed("y")?], size, turn, ..AtlasRegion::default() })
}

fn number(element: &Element, name: &str) -> Result<Option<f64>> {
    let Some(value) = element.attribute(name) else { return Ok(None) };
    let number = text::number(value).ok_or_else(|| element.problem(format!("`{name}` must be a number")))?;
    Ok(Some(number))
}

/// Two numbers, of which one may be left out for 0.
fn pair(element: &Element, [x_name, y_name]: [&str; 2]) -> Result<Option<[f64; 2]>> {
    let x = number(element, x_name)?;
    let y = number(element, y_name)?;
    let is_given = x.is_some() || y.is_some();
    Ok(is_given.then(|| [x.unwrap_or(0.0), y.unwrap_or(0.0)]))
}

fn flag(element: &Element, name: &str) -> Result<bool> {
    Ok(element.flag(name)?.unwrap_or(false))
}
