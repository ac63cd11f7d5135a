//! BMFont files in their three forms, as <https://www.angelcode.com/products/bmfont/doc/file_format.html> has them.

use std::{collections::HashMap, path::Path};

use super::{BitmapFont, BitmapGlyph, BitmapMetrics, distance_field::DistanceField};
use crate::{
    base::{Diagnostic, Files, Rect, Result, Text, Vec2, limits},
    import::{
        bytes::{Bytes, damaged},
        page::{PageRequest, Pages},
        text::{self, Place},
        tree::Element,
        xml_tree,
    },
};

const BINARY_SIGNATURE: &[u8] = b"BMF";
const BINARY_VERSION: u8 = 3;
/// How WOFF and WOFF2 files begin.
const WEB_FONT_SIGNATURE: &[u8] = b"wOF";
/// No length in a font is beyond what the binary form can hold.
const LONGEST: f64 = u16::MAX as f64;
/// What `alphaChnl` says if the channel holds both a glyph and its outline. Packed channels all follow `alphaChnl`.
const GLYPH_AND_OUTLINE: u8 = 2;

/// What a file says.
#[derive(Default)]
struct FontFile {
    metrics: BitmapMetrics,
    /// The id and the path of each page.
    pages: Vec<(u32, String)>,
    /// How many characters a text or XML file says that it has. Hiero's count of kerning pairs is often far too high.
    declared_characters: u32,
    found_characters: u32,
}

pub(crate) fn read(path: &Path, files: &Files) -> Result<BitmapFont> {
    let mut font = FontFile::default();
    let mut text = text::without_body(path);
    if files.starts_with(path, BINARY_SIGNATURE) {
        font.read_binary(&files.read(path)?)?;
    } else if files.starts_with(path, WEB_FONT_SIGNATURE) {
        return Err(Diagnostic::new("this is a web font").with_hint("use its TTF or OTF file").into());
    } else {
        text = text::read(path, files)?;
        limits::VALUES.check(text::count(&text.body, b"<\n"))?;
        if text.body.trim_start().starts_with('<') {
            font.read_element(&xml_tree::parse(&text)?)?;
        } else {
            font.read_lines(&text)?;
        }
    }
    font.check_count()?;
    if font.metrics.glyphs.is_empty() || font.metrics.line_height == 0 {
        return Err(Diagnostic::new("this is not a font").with_hint("expected a BMFont, TTF or OTF file").into());
    }

    let mut pages = Pages::new(files);
    let mut images = HashMap::new();
    for (id, written) in &font.pages {
        let single = font.pages.len() == 1;
        let request =
            PageRequest { place: Place::File(&text), image: Some(written), size: None, single, premultiplied: false };
        let (page, _) = pages.find(&request)?;
        images.insert(*id, pages.image(page).clone());
    }
    Ok(BitmapFont::new(font.metrics, images))
}

impl FontFile {
    /// Some generators count one character too many. More than were declared do no harm.
    fn check_count(&self) -> Result<()> {
        let Self { declared_characters: declared, found_characters: found, .. } = *self;
        if declared <= found + 1 {
            return Ok(());
        }
        let problem = Diagnostic::new(format!("this font is cut short: it has {found} of its {declared} characters"));
        Err(problem.with_hint("export it again, or correct its `count` if they were removed on purpose").into())
    }

    fn read_element(&mut self, element: &Element) -> Result<()> {
        self.read_record(element.name, &|key| element.attribute(key), &element.place)?;
        for child in &element.children {
            self.read_element(child)?;
        }
        Ok(())
    }

    fn read_lines(&mut self, text: &Text) -> Result<()> {
        let mut start = 0;
        let mut previous = FontLine::default();
        for written in text.body.split_inclusive('\n') {
            let place = Place::Span(text, start..start + written.trim_end().len());
            start += written.len();
            let line = FontLine::parse(written);
            // Without a line height so far, this may be no font at all, which is the better error.
            if !written.ends_with('\n') && self.metrics.line_height > 0 && line.is_unfinished(&previous) {
                return Err(place.problem("this font is cut short in this line").with_hint("export it again").into());
            }
            self.read_record(line.kind, &|key| line.value(key), &place)?;
            previous = line;
        }
        Ok(())
    }

    /// Reads a line of the text form, or an element of the XML form, which have the same names and keys.
    fn read_record<'a>(&mut self, kind: &str, value: &dyn Fn(&str) -> Option<&'a str>, place: &Place) -> Result<()> {
        let number = |key: &str| match value(key) {
            Some(written) => place.numbers(key, written).map(|[number]| number),
            None => Ok(0.0),
        };
        let exact = |key: &str| number(key).map(|number| number.clamp(-LONGEST, LONGEST));
        let length = |key: &str| exact(key).map(|number| number.round() as i32);
        // -1 becomes the highest id.
        let id = |key: &str| number(key).map(|number| number as i64 as u32);
        match kind {
            "info" => {
                self.metrics.size = length("size")?.unsigned_abs();
                self.metrics.has_outline = value("outline").and_then(text::number).is_some_and(|width| width > 0.0);
            }
            "common" => {
                self.metrics.line_height = length("lineHeight")?.unsigned_abs();
                self.metrics.is_packed = value("packed").and_then(text::flag) == Some(true);
                self.metrics.shares_channel =
                    value("alphaChnl").and_then(text::number) == Some(GLYPH_AND_OUTLINE.into());
            }
            "distanceField" => {
                let is_multi_channel = match value("fieldType").unwrap_or_default() {
                    "none" | "hardmask" | "softmask" => return Ok(()),
                    "sdf" | "psdf" => false,
                    "msdf" | "mtsdf" => true,
                    other => {
                        let problem = place.problem(format!("`{other}` is not a kind of distance field"));
                        return Err(problem.with_hint("expected sdf, psdf, msdf or mtsdf").into());
                    }
                };
                self.metrics.distance_field = Some(DistanceField { is_multi_channel, range: exact("distanceRange")? });
            }
            "page" => self.pages.push((id("id")?, value("file").unwrap_or_default().into())),
            // A count of -1 becomes 0.
            "chars" => self.declared_characters = number("count")? as u32,
            "char" => {
                self.found_characters += 1;
                let width = length("width")?.unsigned_abs();
                let height = length("height")?.unsigned_abs();
                let glyph = BitmapGlyph {
                    page: id("page")?,
                    rect: Rect::new(length("x")?, length("y")?, width, height),
                    channels: id("chnl")?,
                    corner: Vec2::new(exact("xoffset")?, exact("yoffset")?),
                    advance: exact("xadvance")?,
                };
                self.metrics.glyphs.insert(id("id")?, glyph);
            }
            "kerning" => {
                self.metrics.kerning.insert([id("first")?, id("second")?], exact("amount")?);
            }
            _ => {}
        }
        Ok(())
    }

    fn read_binary(&mut self, file: &[u8]) -> Result<()> {
        let mut bytes = Bytes::new(file);
        bytes.skip(BINARY_SIGNATURE.len())?;
        if bytes.u8()? != BINARY_VERSION {
            return Err(damaged(format!("only version {BINARY_VERSION} of the binary form is read")));
        }
        limits::TEXT.check(file.len() as u64)?;
        while !bytes.rest().is_empty() {
            let kind = bytes.u8()?;
            let length = bytes.u32()?;
            self.read_block(kind, bytes.part(length as usize)?)?;
        }
        Ok(())
    }

    fn read_block(&mut self, kind: u8, mut block: Bytes) -> Result<()> {
        const INFO: u8 = 1;
        const COMMON: u8 = 2;
        const PAGES: u8 = 3;
        const CHARACTERS: u8 = 4;
        const KERNING: u8 = 5;
        match kind {
            INFO => {
                /// After the size come flags, the character set, the stretch, supersampling, padding and spacing.
                const BYTES_BEFORE_OUTLINE: usize = 11;
                self.metrics.size = block.i16()?.unsigned_abs().into();
                self.metrics.has_outline = block.rest().get(BYTES_BEFORE_OUTLINE).is_some_and(|&width| width > 0);
            }
            COMMON => {
                self.metrics.line_height = block.u16()?.into();
                // The baseline, the pages' width and height, and their number.
                block.skip(4 * size_of::<u16>())?;
                // This byte has one flag, and writers differ on which end its bits count from.
                self.metrics.is_packed = block.u8()? != 0;
                self.metrics.shares_channel = block.rest().first() == Some(&GLYPH_AND_OUTLINE);
            }
            PAGES => {
                self.pages.clear();
                let names = block.rest().split(|&byte| byte == 0).filter(|name| !name.is_empty());
                // A character gives its page in one byte.
                for (id, name) in (0..=u8::MAX).zip(names) {
                    self.pages.push((id.into(), String::from_utf8_lossy(name).into()));
                }
            }
            CHARACTERS => {
                while !block.rest().is_empty() {
                    let id = block.u32()?;
                    let left = block.u16()?.into();
                    let top = block.u16()?.into();
                    let width = block.u16()?.into();
                    let height = block.u16()?.into();
                    let rect = Rect::new(left, top, width, height);
                    let corner = Vec2::new(block.i16()?.into(), block.i16()?.into());
                    let advance = block.i16()?.into();
                    let page = block.u8()?.into();
                    let channels = block.u8()?.into();
                    self.metrics.glyphs.insert(id, BitmapGlyph { page, rect, channels, corner, advance });
                }
            }
            KERNING => {
                while !block.rest().is_empty() {
                    let pair = [block.u32()?, block.u32()?];
                    let amount = block.i16()?.into();
                    self.metrics.kerning.insert(pair, amount);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// A line of the text form: `info size=16 face="Noto Serif"`.
#[derive(Default)]
struct FontLine<'a> {
    kind: &'a str,
    /// Each key and its value.
    pairs: Vec<(&'a str, &'a str)>,
}

impl<'a> FontLine<'a> {
    fn parse(line: &'a str) -> Self {
        let line = line.trim();
        let (kind, mut rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let mut pairs = Vec::new();
        while let Some((before, after)) = rest.split_once('=') {
            let (value, remainder) = match after.strip_prefix('"') {
                Some(quoted) => split_at_closing_quote(quoted),
                None => after.split_once(char::is_whitespace).unwrap_or((after, "")),
            };
            pairs.push((before.split_whitespace().last().unwrap_or_default(), value));
            rest = remainder;
        }
        Self { kind, pairs }
    }

    fn value(&self, wanted: &str) -> Option<&'a str> {
        self.pairs.iter().find(|(key, _)| *key == wanted).map(|&(_, value)| value)
    }

    /// Whether the file's last line stops before the end of its record. Many whole files lack a final line break.
    fn is_unfinished(&self, previous: &Self) -> bool {
        match self.kind {
            "" => false,
            "kerning" => self.value("amount").is_none(),
            // Generators differ in their keys, but each writes the same ones for every character.
            "char" if previous.kind == "char" => {
                let same_keys = self.pairs.iter().zip(&previous.pairs).all(|(ours, theirs)| ours.0 == theirs.0);
                same_keys && self.pairs.len() < previous.pairs.len()
            }
            kind => self.pairs.is_empty() && ["chars", "kernings"].iter().any(|known| known.starts_with(kind)),
        }
    }
}

/// The rest of a quoted value, and what follows it. Nothing is escaped, so a quote ends a value only before whitespace.
fn split_at_closing_quote(quoted: &str) -> (&str, &str) {
    for (position, _) in quoted.match_indices('"') {
        let after = &quoted[position + 1..];
        if after.starts_with(char::is_whitespace) {
            return (&quoted[..position], after);
        }
    }
    (quoted.trim_end_matches('"'), "")
}
