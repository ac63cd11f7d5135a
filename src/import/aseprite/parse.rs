//! Reads the chunks of an Aseprite file, as its `ase-file-specs.md` lays them out, without inflating any.

use std::sync::{Arc, OnceLock};

use super::{
    document::{
        AsepriteFile, AsepriteFrame, AsepriteLayer, AsepriteTileset, Cel, CelContent, ColorDepth, FramePalette,
        LayerKind, PackedBytes, PivotKey, PivotSlice, TileMasks,
    },
    tags::Tag,
};
use crate::{
    base::{Diagnostic, Error, Result, Rgba, Size, limits},
    import::bytes::{Bytes, damaged},
    sheet::{Direction, blend::LayerBlend},
};

const FILE_MAGIC: [u8; 2] = [0xE0, 0xA5];
const FRAME_MAGIC: u16 = 0xF1FA;

const HEADER_BYTES: usize = 128;

// Flags in the header.
const HAS_LAYER_OPACITY: u32 = 1;
const COMPOSES_GROUPS: u32 = 2;

// Flags of a layer.
const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 8;
const REFERENCE: u16 = 64;

// Kinds of layer.
const IMAGE_LAYER: u16 = 0;
const GROUP_LAYER: u16 = 1;
const TILEMAP_LAYER: u16 = 2;

// Kinds of cel.
const RAW_CEL: u16 = 0;
const LINKED_CEL: u16 = 1;
const COMPRESSED_CEL: u16 = 2;
const TILEMAP_CEL: u16 = 3;

// Flags of a palette's entry.
const HAS_NAME: u16 = 1;

// Flags of a slice.
const HAS_CENTRE: u32 = 1;
const HAS_PIVOT: u32 = 2;

// Flags of a tileset.
const IN_ANOTHER_FILE: u32 = 1;
const IN_THIS_FILE: u32 = 2;
const ZERO_IS_EMPTY: u32 = 4;

// Kinds of chunk.
const OLD_PALETTE: u16 = 0x0004;
const SIX_BIT_PALETTE: u16 = 0x0011;
const LAYER: u16 = 0x2004;
const CEL: u16 = 0x2005;
const TAGS: u16 = 0x2018;
const PALETTE: u16 = 0x2019;
const SLICE: u16 = 0x2022;
const TILESET: u16 = 0x2023;

pub(super) fn document(bytes: Vec<u8>) -> Result<AsepriteFile> {
    // The magic number follows the file's length.
    if bytes.get(4..6) != Some(&FILE_MAGIC) {
        let mut problem = Diagnostic::new("this is not an Aseprite file");
        if bytes.starts_with(b"ASEF") {
            problem = problem.with_hint("Adobe's swatch files also end in .ase, and hold no pictures");
        }
        return Err(problem.into());
    }
    let mut file = Bytes::new(&bytes);
    let (mut parser, frames) = ChunkParser::from_header(file.part(HEADER_BYTES)?)?;
    for _ in 0..frames {
        parser.frame(sized_part(&mut file)?)?;
    }
    Ok(AsepriteFile { bytes, ..parser.document })
}

/// The file so far, and what later chunks depend on.
struct ChunkParser {
    document: AsepriteFile,
    has_layer_opacity: bool,
    default_millis: u16,
    palette: Arc<FramePalette>,
    /// Old palette chunks may be written beside the new ones, for old readers.
    has_new_palette: bool,
    /// Chunks, tags and slice keys, each of which takes more memory than file.
    values: u64,
}

impl ChunkParser {
    /// Also gives the number of frames.
    fn from_header(mut header: Bytes) -> Result<(Self, u16)> {
        header.skip(6)?; // The file's length and magic number.
        let frames = header.u16()?;
        let size = size(&mut header)?;
        let bits = header.u16()?;
        let flags = header.u32()?;
        let default_millis = header.u16()?;
        header.skip(8)?; // Reserved.
        let transparent = header.u8()?;
        header.skip(5)?; // Reserved, and the number of colours.
        let [pixel_width, pixel_height] = header.array()?;
        let depth = match bits {
            32 => ColorDepth::Rgba,
            16 => ColorDepth::Gray,
            8 => ColorDepth::Indexed { transparent },
            _ => return Err(unknown("colour depth", bits)),
        };
        if size.area() == 0 {
            return Err(damaged("its canvas has no pixels"));
        }
        let pixel_ratio = match [pixel_width, pixel_height] {
            [0, _] | [_, 0] => [1, 1],
            sides => sides.map(|side| (side / num_integer::gcd(pixel_width, pixel_height)).into()),
        };
        let document = AsepriteFile {
            bytes: Vec::new(),
            size,
            depth,
            pixel_ratio,
            composes_groups: flags & COMPOSES_GROUPS != 0,
            tree: Default::default(),
            layers: Vec::new(),
            frames: Vec::new(),
            tilesets: Default::default(),
            tags: Vec::new(),
            slices: Vec::new(),
            overhanging_cels: Default::default(),
        };
        let parser = Self {
            document,
            has_layer_opacity: flags & HAS_LAYER_OPACITY != 0,
            default_millis,
            palette: Arc::new([Rgba::CLEAR; 256]),
            has_new_palette: false,
            values: 0,
        };
        Ok((parser, frames))
    }

    /// Counts values that are about to be read, against the limit.
    fn count_values(&mut self, count: u32) -> Result<()> {
        self.values += u64::from(count);
        Ok(limits::VALUES.check(self.values)?)
    }

    fn frame(&mut self, mut frame: Bytes) -> Result<()> {
        if frame.u16()? != FRAME_MAGIC {
            return Err(damaged(format!("frame {} does not begin as a frame should", self.document.frames.len() + 1)));
        }
        let short_count = frame.u16()?;
        let millis = frame.u16()?;
        frame.skip(2)?; // Reserved.
        let long_count = frame.u32()?;
        let mut cels = Vec::new();
        // The older field is at its highest value when it may have been too short for the count.
        let chunks = if short_count == u16::MAX { long_count.max(short_count.into()) } else { short_count.into() };
        self.count_values(chunks)?;
        for _ in 0..chunks {
            let mut chunk = sized_part(&mut frame)?;
            match chunk.u16()? {
                LAYER => self.layer(chunk)?,
                CEL => cels.extend(self.cel(chunk)?),
                PALETTE => self.palette(chunk)?,
                OLD_PALETTE if !self.has_new_palette => self.old_palette(chunk, |level| level)?,
                SIX_BIT_PALETTE if !self.has_new_palette => self.old_palette(chunk, six_bits_to_eight)?,
                TAGS => self.tags(chunk)?,
                SLICE => self.slice(chunk)?,
                TILESET => self.tileset(chunk)?,
                _ => {}
            }
        }
        cels.sort_by_key(|cel| cel.layer);
        cels.dedup_by_key(|cel| cel.layer);
        let millis = if millis == 0 { self.default_millis } else { millis };
        self.document.frames.push(AsepriteFrame { millis, palette: self.palette.clone(), cels });
        Ok(())
    }

    fn layer(&mut self, mut chunk: Bytes) -> Result<()> {
        let flags = chunk.u16()?;
        let kind = chunk.u16()?;
        let level = usize::from(chunk.u16()?);
        chunk.skip(4)?; // A size that nothing uses.
        let blend = chunk.u16()?;
        let opacity = chunk.u8()?;
        chunk.skip(3)?; // Reserved.
        let name = string(&mut chunk)?;
        let kind = match kind {
            IMAGE_LAYER => LayerKind::Image,
            GROUP_LAYER => LayerKind::Group,
            TILEMAP_LAYER => LayerKind::Tilemap { tileset: chunk.u32()? },
            _ => return Err(unknown("kind of layer", kind)),
        };
        let (group, rank) = self.next_place(level, &name)?;
        let node = self.document.tree.add(&name, group)?;
        node.visible = flags & VISIBLE != 0;
        node.is_reference = flags & REFERENCE != 0;

        let is_background = flags & BACKGROUND != 0;
        let blends = !is_background && (kind != LayerKind::Group || self.document.composes_groups);
        let blend = match LayerBlend::from_number(blend) {
            _ if !blends => LayerBlend::Normal,
            None => return Err(unknown("blend mode", blend)),
            Some(LayerBlend::Hue | LayerBlend::Saturation | LayerBlend::Color | LayerBlend::Luminosity)
                if self.document.depth == ColorDepth::Gray =>
            {
                LayerBlend::Normal
            }
            Some(blend) => blend,
        };
        let opacity = if blends && self.has_layer_opacity { opacity } else { 255 };
        self.document.layers.push(AsepriteLayer { rank, kind, drawn: false, is_background, blend, opacity });
        Ok(())
    }

    /// The group of a new layer that is `level` groups deep, and its place among that group's children.
    fn next_place(&self, level: usize, name: &str) -> Result<(Option<usize>, usize)> {
        let AsepriteFile { tree, layers, .. } = &self.document;
        u16::try_from(layers.len()).map_err(|_| damaged("it has more layers than a cel can name"))?;
        // The latest layer at each level: the groups of the last layer, and then that layer itself.
        let mut latest: Vec<usize> = Vec::new();
        if let Some(last) = tree.nodes.last() {
            latest.extend(&last.groups);
            latest.push(layers.len() - 1);
        }
        let rank = latest.get(level).map_or(0, |&sibling| layers[sibling].rank + 1);
        if level == 0 {
            return Ok((None, rank));
        }
        match latest.get(level - 1) {
            Some(&group) if layers[group].kind == LayerKind::Group => Ok((Some(group), rank)),
            _ => Err(damaged(format!("layer `{name}` is inside a group that is not there"))),
        }
    }

    fn cel(&self, mut chunk: Bytes) -> Result<Option<Cel>> {
        let layer = usize::from(chunk.u16()?);
        let corner = [chunk.i16()?.into(), chunk.i16()?.into()];
        let opacity = chunk.u8()?;
        let kind = chunk.u16()?;
        let z_index = chunk.i16()?;
        chunk.skip(5)?; // Reserved.
        if self.document.layers.get(layer).is_none_or(|layer| layer.kind == LayerKind::Group) {
            return Err(damaged(format!("frame {} has a cel on no layer", self.document.frames.len() + 1)));
        }
        let content = match kind {
            RAW_CEL => CelContent { size: size(&mut chunk)?, data: PackedBytes::Raw(chunk.range()), tile_masks: None },
            LINKED_CEL => {
                let frame = self.document.frames.get(usize::from(chunk.u16()?));
                let frame = frame.ok_or_else(|| damaged("a cel is linked to a frame that does not come before it"))?;
                // An empty cel is not kept, so a link to one is empty too.
                let Ok(found) = frame.cels.binary_search_by_key(&layer, |cel| cel.layer) else { return Ok(None) };
                frame.cels[found].content.clone()
            }
            COMPRESSED_CEL => {
                CelContent { size: size(&mut chunk)?, data: PackedBytes::Zlib(chunk.range()), tile_masks: None }
            }
            TILEMAP_CEL => {
                let size = size(&mut chunk)?;
                let bits = chunk.u16()?;
                if bits != 32 {
                    return Err(unknown("number of bits in a tile", bits));
                }
                let masks = TileMasks {
                    id: chunk.u32()?,
                    flip_x: chunk.u32()?,
                    flip_y: chunk.u32()?,
                    flip_diagonal: chunk.u32()?,
                };
                chunk.skip(10)?; // Reserved.
                CelContent { size, data: PackedBytes::Zlib(chunk.range()), tile_masks: Some(masks) }
            }
            _ => return Err(unknown("kind of cel", kind)),
        };
        Ok((content.size.area() > 0).then_some(Cel { layer, corner, opacity, z_index, content }))
    }

    fn palette(&mut self, mut chunk: Bytes) -> Result<()> {
        self.has_new_palette = true;
        chunk.skip(4)?; // The palette's new length.
        let first = chunk.u32()?;
        let last = chunk.u32()?;
        chunk.skip(8)?; // Reserved.
        // A pixel is one byte, so later entries cannot be drawn.
        for index in first..=last.min(255) {
            let has_name = chunk.u16()? & HAS_NAME != 0;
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
            let count = match chunk.u8()? {
                // A whole palette is one more than a byte can count.
                0 => 256,
                count => usize::from(count),
            };
            for _ in 0..count {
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
        chunk.skip(8)?; // Reserved.
        self.count_values(count.into())?;
        for _ in 0..count {
            let first = chunk.u16()?.into();
            let last = chunk.u16()?.into();
            let direction = match chunk.u8()? {
                1 => Direction::Reverse,
                2 => Direction::PingPong,
                3 => Direction::PingPongReverse,
                _ => Direction::Forward,
            };
            let repeat = chunk.u16()?;
            chunk.skip(10)?; // Reserved, and the tag's colour.
            let name = string(&mut chunk)?;
            self.document.tags.push(Tag { name, first, last, direction, repeat });
        }
        Ok(())
    }

    fn slice(&mut self, mut chunk: Bytes) -> Result<()> {
        let count = chunk.u32()?;
        let flags = chunk.u32()?;
        chunk.skip(4)?; // Reserved.
        let name = string(&mut chunk)?;
        if flags & HAS_PIVOT == 0 {
            return Ok(());
        }
        let mut keys = Vec::new();
        self.count_values(count)?;
        for _ in 0..count {
            let frame = chunk.u32()? as usize;
            let [left, top] = point(&mut chunk)?;
            let width = chunk.u32()?;
            chunk.skip(4)?; // The height.
            if flags & HAS_CENTRE != 0 {
                chunk.skip(16)?; // The middle rectangle of nine.
            }
            let [x, y] = point(&mut chunk)?;
            keys.push(PivotKey { frame, pivot: (width > 0).then_some([left + x, top + y]) });
        }
        keys.sort_by_key(|key| key.frame);
        self.document.slices.push(PivotSlice { name, keys });
        Ok(())
    }

    fn tileset(&mut self, mut chunk: Bytes) -> Result<()> {
        let id = chunk.u32()?;
        let flags = chunk.u32()?;
        let count = chunk.u32()?;
        let tile = size(&mut chunk)?;
        chunk.skip(16)?; // The number that the editor shows for the first tile, and reserved bytes.
        let name = string(&mut chunk)?;
        if flags & IN_ANOTHER_FILE != 0 {
            chunk.skip(8)?; // Which file, and which tileset there.
        }
        let zero_is_empty = flags & ZERO_IS_EMPTY != 0;
        let data = if flags & IN_THIS_FILE != 0 {
            let length = chunk.u32()? as usize;
            Some(PackedBytes::Zlib(chunk.part(length)?.range()))
        } else {
            None
        };
        let tileset = AsepriteTileset { name, count, tile, zero_is_empty, data, unpacked: OnceLock::new() };
        self.document.tilesets.insert(id, tileset);
        Ok(())
    }
}

/// A frame or a chunk. Each begins with its length, which counts itself.
fn sized_part<'a>(bytes: &mut Bytes<'a>) -> Result<Bytes<'a>> {
    let length = bytes.u32()? as usize;
    bytes.part(length.saturating_sub(size_of::<u32>()))
}

/// Repeats the highest bits at the low end, so that 63 becomes 255.
fn six_bits_to_eight(level: u8) -> u8 {
    level << 2 | level >> 4
}

fn point(bytes: &mut Bytes) -> Result<[f64; 2]> {
    Ok([bytes.i32()?.into(), bytes.i32()?.into()])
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
