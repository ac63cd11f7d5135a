//! Cocos property lists, formats 0 to 3, as XML or binary.

use std::path::Path;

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
use crate::base::{Error, Files, Result};

pub(super) fn read(request: &ReadRequest) -> Reading {
    let ReadRequest { path, files, .. } = *request;
    if files.starts_with(path, b"bplist") {
        return read_binary(path, files);
    }
    read_elements(&xml_tree::parse(&request.descriptor(xml_tree::values)?)?, files)
}

#[cfg(feature = "binary-plist")]
fn read_binary(path: &Path, files: &Files) -> Reading {
    let no_text = text::without_body(path);
    read_elements(&super::binary_plist::parse(&files.read(path)?, &no_text)?, files)
}

#[cfg(not(feature = "binary-plist"))]
fn read_binary(_: &Path, _: &Files) -> Reading {
    Err(Error::without_feature("binary-plist").into())
}

fn read_elements(plist: &Element, files: &Files) -> Reading {
    let (root, frames) = root_and_frames(plist).ok_or_else(|| {
        let problem = plist.problem("this property list is not a sprite atlas: it has no dictionary of `frames`");
        Refusal::unrelated(problem.with_hint("export as \"cocos2d\" or \"cocos2d-x\""))
    })?;
    let metadata = root.get("metadata").unwrap_or(root);
    let [format] = numbers(metadata, "format")?.unwrap_or([0.0]);
    let read_region = match format {
        0.0 => format_0,
        1.0 | 2.0 => formats_1_and_2,
        3.0 => format_3,
        _ => {
            let problem = metadata.get("format").unwrap_or(plist).problem(format!("format {format} is unknown"));
            return Err(problem.with_hint("export in one of the formats 0 to 3").into());
        }
    };
    let image = metadata.get("textureFileName");
    let mut atlas = Atlas::new(files);
    let page = atlas.find_page(&PageRequest {
        place: image.unwrap_or(plist).place.clone(),
        image: image.map(|image| &*image.content),
        size: numbers(metadata, "size")?,
        single: true,
        premultiplied: flag(metadata, "premultiplyAlpha")?,
    })?;
    for (key, frame) in frames.entries() {
        // A binary file has no line to point at.
        let naming_frame = |error: Error| error.diagnostics()[0].clone().about(format!("frame `{}`", key.content));
        let region = read_region(frame).and_then(|region| finish_region(region, frame)).map_err(naming_frame)?;
        let anchor = numbers(frame, "anchor").map_err(naming_frame)?;
        let pivot = anchor.map(|[x, y]| region.point_at([x, 1.0 - y]));
        for name in [key].into_iter().chain(frame.list("aliases")) {
            let cell = atlas.add(&name.content, page, &region, &name.place)?;
            cell.pivot = pivot;
        }
    }
    Ok(atlas.finish_by_names())
}

/// Adds what all formats share. Cocos measures an offset from centre to centre, and its y grows upward.
fn finish_region(region: AtlasRegion, frame: &Element) -> Result<AtlasRegion> {
    let [untrimmed_width, untrimmed_height] = region.untrimmed_size();
    let [width, height] = region.size;
    let [right, up] = region.offset;
    let offset = [(untrimmed_width - width) / 2.0 + right, (untrimmed_height - height) / 2.0 - up];
    let mask = Mask::parse(frame.word("verticesUV"), frame.word("triangles")).map_err(|why| frame.problem(why))?;
    Ok(AtlasRegion { offset, mask, ..region })
}

fn format_0(frame: &Element) -> Result<AtlasRegion> {
    let needed = |key| needed(frame, key).map(|[number]| number);
    let optional = |key| numbers(frame, key).map(|found| found.map_or(0.0, |[number]| number));
    Ok(AtlasRegion {
        corner: [needed("x")?, needed("y")?],
        size: [needed("width")?, needed("height")?],
        offset: [optional("offsetX")?, optional("offsetY")?],
        untrimmed: Some([optional("originalWidth")?.abs(), optional("originalHeight")?.abs()]),
        ..AtlasRegion::default()
    })
}

fn formats_1_and_2(frame: &Element) -> Result<AtlasRegion> {
    let [x, y, width, height] = needed(frame, "frame")?;
    Ok(AtlasRegion {
        corner: [x, y],
        size: [width, height],
        turn: Turn::clockwise_if(flag(frame, "rotated")?),
        offset: numbers(frame, "offset")?.unwrap_or_default(),
        untrimmed: numbers(frame, "sourceSize")?,
        ..AtlasRegion::default()
    })
}

fn format_3(frame: &Element) -> Result<AtlasRegion> {
    let [x, y, _, _] = needed(frame, "textureRect")?;
    Ok(AtlasRegion {
        corner: [x, y],
        size: needed(frame, "spriteSize")?,
        turn: Turn::clockwise_if(flag(frame, "textureRotated")?),
        offset: numbers(frame, "spriteOffset")?.unwrap_or_default(),
        untrimmed: numbers(frame, "spriteSourceSize")?,
        ..AtlasRegion::default()
    })
}

fn root_and_frames<'a>(plist: &'a Element<'a>) -> Option<(&'a Element<'a>, &'a Element<'a>)> {
    let root = plist.children.first()?;
    let frames = root.get("frames").filter(|frames| frames.name == "dict")?;
    Some((root, frames))
}

/// False if it is left out. It may be an element of its own, `<true/>`, or the text of a string or an integer.
fn flag(dictionary: &Element, key: &str) -> Result<bool> {
    let Some(value) = dictionary.get(key) else { return Ok(false) };
    match text::flag(value.name) {
        Some(flag) => Ok(flag),
        None => Ok(value.place.flag(key, &value.content)?.unwrap_or(false)),
    }
}

fn numbers<const N: usize>(dictionary: &Element, key: &str) -> Result<Option<[f64; N]>> {
    dictionary.get(key).map(|value| value.place.numbers(key, &value.content)).transpose()
}

fn needed<const N: usize>(dictionary: &Element, key: &str) -> Result<[f64; N]> {
    numbers(dictionary, key)?.ok_or_else(|| dictionary.problem(format!("it has no `{key}`")).into())
}
