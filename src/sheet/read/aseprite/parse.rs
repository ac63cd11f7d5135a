//! Reads the chunks of an Aseprite file, as its `ase-file-specs.md` lays them out, without inflating any.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::{
    blend::Blend,
    document::{
        Cel, Content, Depth, Document, Frame, Layer, LayerKind, Packed, Palette, Slice, SliceKey, Tag, TileMasks,
        Tileset,
    },
};
use crate::{
    base::{Diagnostic, Error, Result, Rgba, Size, limits},
    sheet::{
        Direction,
        read::bytes::{Bytes, damaged},
    },
};

const FILE_MAGIC: [u8; 2] = [0xE0, 0xA5];
const FRAME_MAGIC: u16 = 0xF1FA;

const OLD_PALETTE: u16 = 0x0004;
const SIX_BIT_PALETTE: u16 = 0x0011;
const LAYER: u16 = 0x2004;
const CEL: u16 = 0x2005;
const TAGS: u16 = 0x2018;
const PALETTE: u16 = 0x2019;
const SLICE: u16 = 0x2022;
const TILESET: u16 = 0x2023;

pub(super) fn document(bytes: Vec<u8>) -> Result<Document> {
    if bytes.get(4..6) != Some(&FILE_MAGIC) {
        let hint = "Adobe's swatch files also end in .ase, and hold no pictures";
        let problem = Diagnostic::new("this is not an Aseprite file");
        return Err(if bytes.starts_with(b"ASEF") { problem.with_hint(hint) } else { problem }.into());
    }
    let mut file = Bytes::new(&bytes);
    let (mut parser, frames) = Parser::from_header(file.part(128)?)?;
    for _ in 0..frames {
        let length = file.u32()? as usize;
        parser.frame(file.part(length.saturating_sub(4))?)?;
    }
    Ok(Document { bytes, ..parser.document })
}

struct Parser {
    document: Document,
    has_layer_opacity: bool,
    default_millis: u16,
    palette: Arc<Palette>,
    /// Old palette chunks may be written beside the new ones, for old readers.
    has_new_palette: bool,
    path_bytes: u64,
    /// Chunks, tags and slice keys, each of which takes more memory than file.
    values: u64,
}

impl Parser {
    /// Also gives the number of frames.
    fn from_header(mut header: Bytes) -> Result<(Self, u16)> {
        header.skip(6)?;
        let (frames, size) = (header.u16()?, size(&mut header)?);
        let (bits, flags, default_millis) = (header.u16()?, header.u32()?, header.u16()?);
        header.skip(8)?;
        let [transparent, .., pixel_width, pixel_height] = header.array::<8>()?;
        let depth = match bits {
            32 => Depth::Rgba,
            16 => Depth::Gray,
            8 => Depth::Indexed { transparent },
            _ => return Err(unknown("colour depth", bits)),
        };
        if size.area() == 0 {
            return Err(damaged("its canvas has no pixels"));
        }
        let pixel_ratio = match [pixel_width, pixel_height] {
            [0, _] | [_, 0] => [1, 1],
            sides => sides.map(|side| (side / num_integer::gcd(pixel_width, pixel_height)).into()),
        };
        let document = Document {
            bytes: Vec::new(),
            size,
            depth,
            pixel_ratio,
            composes_groups: flags & 2 != 0,
            layers: Vec::new(),
            frames: Vec::new(),
            tilesets: Default::default(),
            tags: Vec::new(),
            slices: Vec::new(),
        };
        let (palette, has_layer_opacity) = (Arc::new([Rgba::CLEAR; 256]), flags & 1 != 0);
        Ok((
            Self {
                document,
                has_layer_opacity,
                default_millis,
                palette,
                has_new_palette: false,
                path_bytes: 0,
                values: 0,
            },
            frames,
        ))
    }

    /// The numbers up to `count`, if the file may have that many more values.
    fn counted(&mut self, count: u32) -> Result<Range<u32>> {
        self.values += u64::from(count);
        limits::VALUES.check(self.values)?;
        Ok(0..count)
    }

    fn frame(&mut self, mut frame: Bytes) -> Result<()> {
        if frame.u16()? != FRAME_MAGIC {
            return Err(damaged(format!("frame {} does not begin as a frame should", self.document.frames.len() + 1)));
        }
        let (short_count, millis, _, long_count) = (frame.u16()?, frame.u16()?, frame.u16()?, frame.u32()?);
        let mut cels = Vec::new();
        let chunks = if short_count == u16::MAX { long_count.max(short_count.into()) } else { short_count.into() };
        for _ in self.counted(chunks)? {
            let length = frame.u32()? as usize;
            let mut chunk = frame.part(length.saturating_sub(4))?;
            match chunk.u16()? {
                LAYER => self.layer(chunk)?,
                CEL => cels.extend(self.cel(chunk)?),
                PALETTE => self.palette(chunk)?,
                OLD_PALETTE if !self.has_new_palette => self.old_palette(chunk, |level| level)?,
                SIX_BIT_PALETTE if !self.has_new_palette => self.old_palette(chunk, |level| level << 2 | level >> 4)?,
                TAGS => self.tags(chunk)?,
                SLICE => self.slice(chunk)?,
                TILESET => self.tileset(chunk)?,
                _ => {}
            }
        }
        cels.sort_by_key(|cel| cel.layer);
        cels.dedup_by_key(|cel| cel.layer);
        let millis = if millis == 0 { self.default_millis } else { millis };
        self.document.frames.push(Frame { millis, palette: self.palette.clone(), cels });
        Ok(())
    }

    fn layer(&mut self, mut chunk: Bytes) -> Result<()> {
        let (flags, kind, level) = (chunk.u16()?, chunk.u16()?, usize::from(chunk.u16()?));
        chunk.skip(4)?;
        let (blend, opacity) = (chunk.u16()?, chunk.u8()?);
        chunk.skip(3)?;
        let name = string(&mut chunk)?;
        let kind = match kind {
            0 => LayerKind::Image,
            1 => LayerKind::Group,
            2 => LayerKind::Tilemap { tileset: chunk.u32()? },
            _ => return Err(unknown("kind of layer", kind)),
        };
        limits::NESTING.check(level as u64)?;
        let layers = &self.document.layers;
        u16::try_from(layers.len()).map_err(|_| damaged("it has more layers than a cel can name"))?;

        // The layer before this one, and its groups, hold this one's groups and then its elder sibling, if it has one.
        let mut groups = layers.last().map_or(Vec::new(), |last| [&last.groups[..], &[layers.len() - 1]].concat());
        let rank = groups.get(level).map_or(0, |&sibling| layers[sibling].rank + 1);
        groups.truncate(level);
        let parent = groups.last().map(|&group| &layers[group]);
        if groups.len() < level || parent.is_some_and(|parent| parent.kind != LayerKind::Group) {
            return Err(damaged(format!("layer `{name}` is inside a group that is not there")));
        }
        let path = parent.map_or_else(|| name.clone(), |parent| format!("{}/{name}", parent.path));
        self.path_bytes += path.len() as u64;
        limits::TEXT.check(self.path_bytes)?;

        let (visible, is_background, is_reference) = (flags & 1 != 0, flags & 8 != 0, flags & 64 != 0);
        let blends = !is_background && (kind != LayerKind::Group || self.document.composes_groups);
        let blend = match Blend::from_number(if blends { blend } else { 0 }) {
            None => return Err(unknown("blend mode", blend)),
            Some(Blend::Hue | Blend::Saturation | Blend::Color | Blend::Luminosity)
                if self.document.depth == Depth::Gray =>
            {
                Blend::Normal
            }
            Some(blend) => blend,
        };
        let opacity = if blends && self.has_layer_opacity { opacity } else { 255 };
        let layer = Layer {
            name,
            path,
            groups,
            rank,
            kind,
            visible,
            drawn: false,
            is_background,
            is_reference,
            blend,
            opacity,
        };
        self.document.layers.push(layer);
        Ok(())
    }

    fn cel(&self, mut chunk: Bytes) -> Result<Option<Cel>> {
        let (layer, corner) = (usize::from(chunk.u16()?), [chunk.i16()?.into(), chunk.i16()?.into()]);
        let (opacity, kind, z_index) = (chunk.u8()?, chunk.u16()?, chunk.i16()?);
        chunk.skip(5)?;
        if self.document.layers.get(layer).is_none_or(|layer| layer.kind == LayerKind::Group) {
            return Err(damaged(format!("frame {} has a cel on no layer", self.document.frames.len() + 1)));
        }
        let content = match kind {
            0 => Content { size: size(&mut chunk)?, data: Packed::Raw(chunk.range()), tile_masks: None },
            1 => {
                let frame = self.document.frames.get(usize::from(chunk.u16()?));
                let cels =
                    &frame.ok_or_else(|| damaged("a cel is linked to a frame that does not come before it"))?.cels;
                // An empty cel is not kept, so a link to one is empty too.
                let Ok(found) = cels.binary_search_by_key(&layer, |cel| cel.layer) else { return Ok(None) };
                cels[found].content.clone()
            }
            2 => Content { size: size(&mut chunk)?, data: Packed::Zlib(chunk.range()), tile_masks: None },
            3 => {
                let (size, bits) = (size(&mut chunk)?, chunk.u16()?);
                if bits != 32 {
                    return Err(unknown("number of bits in a tile", bits));
                }
                let masks = TileMasks {
                    id: chunk.u32()?,
                    flip_x: chunk.u32()?,
                    flip_y: chunk.u32()?,
                    flip_diagonal: chunk.u32()?,
                };
                chunk.skip(10)?;
                Content { size, data: Packed::Zlib(chunk.range()), tile_masks: Some(masks) }
            }
            _ => return Err(unknown("kind of cel", kind)),
        };
        Ok((content.size.area() > 0).then_some(Cel { layer, corner, opacity, z_index, content }))
    }

    fn palette(&mut self, mut chunk: Bytes) -> Result<()> {
        self.has_new_palette = true;
        let (_, first, last) = (chunk.u32()?, chunk.u32()?, chunk.u32()?);
        chunk.skip(8)?;
        // A pixel is one byte, so later entries cannot be drawn.
        for index in first..=last.min(255) {
            let has_name = chunk.u16()? & 1 != 0;
            Arc::make_mut(&mut self.palette)[index as usize] = chunk.array()?.into();
            if has_name {
                string(&mut chunk)?;
            }
        }
        Ok(())
    }

    fn old_palette(&mut self, mut chunk: Bytes, widen: fn(u8) -> u8) -> Result<()> {
        let mut index = 0;
        for _ in 0..chunk.u16()? {
            index += usize::from(chunk.u8()?);
            // A count of 0 means 256.
            for _ in 0..=chunk.u8()?.wrapping_sub(1) {
                let [r, g, b] = chunk.array()?.map(widen);
                if let Some(entry) = Arc::make_mut(&mut self.palette).get_mut(index) {
                    *entry = Rgba::new(r, g, b, 255);
                }
                index += 1;
            }
        }
        Ok(())
    }

    fn tags(&mut self, mut chunk: Bytes) -> Result<()> {
        let count = chunk.u16()?;
        chunk.skip(8)?;
        for _ in self.counted(count.into())? {
            let (first, last) = (chunk.u16()?.into(), chunk.u16()?.into());
            let direction = match chunk.u8()? {
                1 => Direction::Reverse,
                2 => Direction::PingPong,
                3 => Direction::PingPongReverse,
                _ => Direction::Forward,
            };
            chunk.skip(12)?;
            let name = string(&mut chunk)?;
            self.document.tags.push(Tag { name, first, last, direction });
        }
        Ok(())
    }

    fn slice(&mut self, mut chunk: Bytes) -> Result<()> {
        let (count, flags, _, name) = (chunk.u32()?, chunk.u32()?, chunk.u32()?, string(&mut chunk)?);
        let (has_centre, has_pivot) = (flags & 1 != 0, flags & 2 != 0);
        if !has_pivot {
            return Ok(());
        }
        let point = |chunk: &mut Bytes| Ok::<_, Error>([f64::from(chunk.i32()?), f64::from(chunk.i32()?)]);
        let mut keys = Vec::new();
        for _ in self.counted(count)? {
            let (frame, corner, width) = (chunk.u32()? as usize, point(&mut chunk)?, chunk.u32()?);
            chunk.skip(if has_centre { 20 } else { 4 })?;
            let pivot = point(&mut chunk)?;
            keys.push(SliceKey { frame, pivot: (width > 0).then_some([corner[0] + pivot[0], corner[1] + pivot[1]]) });
        }
        keys.sort_by_key(|key| key.frame);
        self.document.slices.push(Slice { name, keys });
        Ok(())
    }

    fn tileset(&mut self, mut chunk: Bytes) -> Result<()> {
        let (id, flags, count, tile) = (chunk.u32()?, chunk.u32()?, chunk.u32()?, size(&mut chunk)?);
        let (is_linked, is_embedded, zero_is_empty) = (flags & 1 != 0, flags & 2 != 0, flags & 4 != 0);
        chunk.skip(16)?;
        let name = string(&mut chunk)?;
        chunk.skip(if is_linked { 8 } else { 0 })?;
        let data = if is_embedded {
            let length = chunk.u32()? as usize;
            Some(Packed::Zlib(chunk.part(length)?.range()))
        } else {
            None
        };
        self.document
            .tilesets
            .insert(id, Tileset { name, count, tile, zero_is_empty, data, unpacked: OnceLock::new() });
        Ok(())
    }
}

fn size(bytes: &mut Bytes) -> Result<Size> {
    Ok(Size::new(bytes.u16()?.into(), bytes.u16()?.into()))
}

fn string(bytes: &mut Bytes) -> Result<String> {
    let length = bytes.u16()?;
    Ok(String::from_utf8_lossy(bytes.part(length.into())?.rest()).into_owned())
}

fn unknown(what: &str, number: u16) -> Error {
    Diagnostic::new(format!("unknown {what}: {number}"))
        .with_hint("the file is damaged, or from a newer Aseprite; export a sprite sheet with JSON data and use that")
        .into()
}
