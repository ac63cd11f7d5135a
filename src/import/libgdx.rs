//! libGDX and Spine atlases, in the old layout and the new.

use std::collections::HashMap;

use super::{
    ReadRequest, Reading, Refusal,
    atlas::Atlas,
    page::{AtlasPage, PageRequest},
    region::{AtlasRegion, Turn},
    text::{self, Place},
};
use crate::{
    base::{Error, Files, Result, Span, Text, limits},
    infer::names::sequences_from_names,
    sheet::Sheet,
};

/// A page or a region: a line with its name, then lines of `key: value`.
struct Block<'a> {
    text: &'a Text,
    name: &'a str,
    span: Span,
    /// Each key and value, and where their line is.
    fields: Vec<(&'a str, &'a str, Span)>,
}

/// A page, and the regions on it.
struct PageBlocks<'a> {
    header: Block<'a>,
    regions: Vec<Block<'a>>,
}

fn values(body: &str) -> u64 {
    text::count(body, b"\n")
}

pub(super) fn read(request: &ReadRequest) -> Reading {
    // Git's packs share their extension with old libGDX atlases.
    if request.files.starts_with(request.path, b"PACK\0") {
        return Err(Refusal::unrelated(Error::new("this is one of Git's packs, not an atlas")));
    }
    let text = request.descriptor(values)?;
    let pages = parse(&text)?;
    let has_position = |region: &Block| region.get("bounds").or(region.get("xy")).is_some();
    let is_atlas = pages.iter().flat_map(|page| &page.regions).any(has_position);
    match cut(&pages, request.files) {
        Ok(sheet) if sheet.cells.is_empty() => Err(Refusal::unrelated(Error::new("there are no frames in this"))),
        Err(error) if !is_atlas => Err(Refusal::unrelated(error)),
        sheet => Ok(sheet?),
    }
}

fn cut(pages: &[PageBlocks], files: &Files) -> Result<Sheet> {
    let mut atlas = Atlas::new(files);
    let mut frames = Vec::new();
    let mut first_uses = HashMap::new();
    for PageBlocks { header, regions } in pages.iter().filter(|page| !page.regions.is_empty()) {
        let page = atlas.find_page(&PageRequest {
            place: header.place(),
            image: Some(header.name),
            size: header.numbers("size")?,
            single: pages.len() == 1,
            premultiplied: header.get("pma").is_some_and(|(value, _)| text::flag(value) == Some(true)),
        })?;
        atlas.note_scale(header.get("scale").map(|(scale, _)| scale));
        for block in regions {
            // A region that is no frame of an animation has the index -1.
            let [index] = block.numbers("index")?.unwrap_or([-1.0]);
            let index = (index >= 0.0).then_some(index as u64);
            let first_use = *first_uses.entry(block.name).or_insert(frames.len());
            frames.push(IndexedFrame { block, page, first_use, index });
        }
    }
    // The frames of one animation share a name, and are scattered over the pages.
    frames.sort_by_key(|frame| (frame.first_use, frame.index));
    for frame in &frames {
        // Until the sequences are found, a leading zero keeps a long index from being split like one of Flash's names.
        atlas.add(&frame.name("_0"), frame.page, &frame.block.region()?, &frame.block.place())?;
    }
    atlas.sheet.sequences = sequences_from_names(&atlas.sheet);
    for (cell, frame) in atlas.sheet.cells_mut().iter_mut().zip(&frames) {
        if frame.index.is_some() {
            cell.name = frame.name("_");
        }
    }
    Ok(atlas.finish_by_names())
}

/// A region, with what decides its place among the cells.
struct IndexedFrame<'a> {
    block: &'a Block<'a>,
    page: AtlasPage,
    /// How many regions come before the first one with its name.
    first_use: usize,
    index: Option<u64>,
}

impl IndexedFrame<'_> {
    /// Its name, with any index after `separator`.
    fn name(&self, separator: &str) -> String {
        match self.index {
            Some(index) => format!("{}{separator}{index}", self.block.name),
            None => self.block.name.into(),
        }
    }
}

impl<'a> Block<'a> {
    fn place(&self) -> Place<'a> {
        Place::Span(self.text, self.span.clone())
    }

    fn get(&self, wanted: &str) -> Option<(&'a str, Place<'a>)> {
        let (_, value, span) = self.fields.iter().find(|(key, ..)| key.eq_ignore_ascii_case(wanted))?;
        Some((value, Place::Span(self.text, span.clone())))
    }

    fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>> {
        self.get(key).map(|(value, place)| place.numbers(key, value)).transpose()
    }

    /// The two halves of the new layout's `key`, or else the old layout's two keys.
    fn halves(&self, key: &str, [first, second]: [&str; 2]) -> Result<[Option<[f64; 2]>; 2]> {
        Ok(match self.numbers(key)? {
            Some([a, b, c, d]) => [Some([a, b]), Some([c, d])],
            None => [self.numbers(first)?, self.numbers(second)?],
        })
    }

    fn region(&self) -> Result<AtlasRegion> {
        let [Some(corner), Some(size)] = self.halves("bounds", ["xy", "size"])? else {
            let message = format!("region `{}` needs `bounds`, or `xy` and `size`", self.name);
            return Err(self.place().problem(message).into());
        };
        let [offset, untrimmed] = self.halves("offsets", ["offset", "orig"])?;
        let [left, bottom] = offset.unwrap_or_default();
        let [_, height] = size;
        let [_, untrimmed_height] = untrimmed.unwrap_or(size);
        let offset = [left, untrimmed_height - height - bottom];
        Ok(AtlasRegion { corner, size, turn: self.turn()?, offset, untrimmed, ..AtlasRegion::default() })
    }

    fn turn(&self) -> Result<Turn> {
        let Some((value, place)) = self.get("rotate") else { return Ok(Turn::Upright) };
        match (value.to_lowercase().as_str(), text::number(value)) {
            ("false", _) | (_, Some(0.0)) => Ok(Turn::Upright),
            ("true", _) | (_, Some(90.0)) => Ok(Turn::CounterClockwise),
            (_, Some(180.0)) => Ok(Turn::Half),
            (_, Some(270.0)) => Ok(Turn::Clockwise),
            _ => Err(place.problem("`rotate` must be true, false, 0, 90, 180 or 270").into()),
        }
    }
}

fn parse(text: &Text) -> Result<Vec<PageBlocks<'_>>> {
    let mut pages: Vec<PageBlocks> = Vec::new();
    let mut end = 0;
    let mut blocks = 0;
    let mut between_pages = true;
    for whole in text.body.split_inclusive('\n') {
        end += whole.len();
        let line = whole.trim();
        let start = end - whole.trim_start().len();
        let span = start..start + line.len();
        if line.is_empty() {
            between_pages = true;
            continue;
        }
        let page = if between_pages { None } else { pages.last_mut() };
        // A page's path may have a drive letter, whose colon does not make it a field.
        let field = line.split_once(':').filter(|(_, value)| !(between_pages && value.starts_with(['\\', '/'])));
        if let Some((key, value)) = field {
            if let Some(page) = page {
                let block = page.regions.last_mut().unwrap_or(&mut page.header);
                block.fields.push((key.trim(), value.trim(), span));
            } else if blocks > 0 {
                // Only before the first page may a field be outside any, as one of the file itself.
                let problem = Place::Span(text, span).problem("expected the name of an image");
                return Err(problem.with_hint("a blank line ends a page: remove the one above").into());
            }
            continue;
        }

        blocks += 1;
        limits::CELLS.check(blocks)?;
        let block = Block { text, name: line, span, fields: Vec::new() };
        match page {
            Some(page) => page.regions.push(block),
            None => pages.push(PageBlocks { header: block, regions: Vec::new() }),
        }
        between_pages = false;
    }
    Ok(pages)
}
