//! Flattens the cels of one frame, over no more of the canvas than they cover.

use std::{borrow::Cow, io::Read};

use super::{
    blend::Blend,
    document::{Cel, Depth, Document, LayerKind, Packed, Palette, TileMasks, Tileset},
};
use crate::{
    base::{Diagnostic, Files, Pixmap, Rect, Result, Rgba, Size, limits, multiply},
    sheet::{Art, read::bytes::damaged},
};

/// Deflate cannot shrink data by more than this factor.
const DEFLATE_RATIO: usize = 1032;

/// The art of a frame, in a cell of `size`: the canvas stretched by the pixel ratio.
pub(super) fn art(document: &Document, frame: usize, size: Size, files: &Files) -> Result<Art> {
    let (painter, cels) = Painter::of_frame(document, frame, files)?;
    let (rect, [across, down], stretched) = (bounds(&cels), document.pixel_ratio, painter.stretched(&cels));
    // Each group that is flattened holds a canvas while those inside it are.
    let depths = cels.iter().map(|(cel, _)| document.layers[cel.layer].groups.len() as u64);
    let canvases = 1 + depths.max().filter(|_| document.composes_groups).unwrap_or(0);
    limits::ART.check(4 * rect.size().area() as u64 * canvases)?;
    let mut pixels = painter.flatten(&cels, 0)?;
    if stretched != pixels.size() {
        pixels = Pixmap::from_fn(stretched, |x, y| pixels[(x / across, y / down)]);
    }
    Ok(Art::new(pixels, rect.left * across as i32, rect.top * down as i32, size))
}

/// The size that [`art`] works on; nothing for a frame that it will refuse.
pub(super) fn drawn_size(document: &Document, frame: usize, files: &Files) -> Size {
    Painter::of_frame(document, frame, files).map(|(painter, cels)| painter.stretched(&cels)).unwrap_or_default()
}

/// A cel, and the part of the canvas that it covers.
type Placed<'a> = (&'a Cel, Rect);

fn bounds(cels: &[Placed]) -> Rect {
    cels.iter().fold(Rect::EMPTY, |bounds, (_, rect)| bounds.union(*rect))
}

struct Painter<'a> {
    document: &'a Document,
    palette: &'a Palette,
    files: &'a Files,
}

impl<'a> Painter<'a> {
    /// The painter of a frame, and the cels that show in it.
    fn of_frame(document: &'a Document, frame: usize, files: &'a Files) -> Result<(Self, Vec<Placed<'a>>)> {
        let frame = &document.frames[frame];
        let painter = Self { document, palette: &frame.palette, files };
        let mut cels = Vec::new();
        for cel in frame.cels.iter().filter(|cel| document.layers[cel.layer].drawn) {
            cels.push((cel, painter.extent(cel)?.intersection(document.size.rect())));
        }
        cels.retain(|(_, shown)| !shown.is_empty());
        Ok((painter, cels))
    }

    /// The size of the [`bounds`] of `cels`, stretched by the pixel ratio.
    fn stretched(&self, cels: &[Placed]) -> Size {
        let (size, [across, down]) = (bounds(cels).size(), self.document.pixel_ratio);
        Size::new(size.width * across, size.height * down)
    }

    /// The pixels within the [`bounds`] of `cels`, which are in order of layer and share their first `level` groups.
    fn flatten(&self, cels: &[Placed], level: usize) -> Result<Pixmap> {
        let Document { layers, composes_groups, .. } = self.document;
        // The layer that a cel is blended as: its own, or the group that is flattened around it.
        let owner = |cel: &Cel| *layers[cel.layer].groups.get(level).filter(|_| *composes_groups).unwrap_or(&cel.layer);
        let mut stack: Vec<&[Placed]> = cels.chunk_by(|a, b| owner(a.0) == owner(b.0)).collect();
        stack.sort_by_key(|cels| {
            let (cel, index) = (cels[0].0, owner(cels[0].0));
            let z_index = if index == cel.layer { cel.z_index } else { 0 };
            let place = if *composes_groups { layers[index].rank } else { index };
            (!layers[index].is_background, place as i64 + i64::from(z_index), z_index)
        });

        let whole = bounds(cels);
        let mut canvas = Pixmap::blank(whole.size());
        for cels in stack {
            let (cel, rect) = (cels[0].0, bounds(cels));
            let layer = &layers[owner(cel)];
            let (pixels, opacity) = match layer.kind {
                LayerKind::Group => (self.flatten(cels, level + 1)?, layer.opacity),
                _ => (self.pixels(cel, rect)?, multiply(cel.opacity, layer.opacity)),
            };
            lay(&mut canvas, &pixels, rect.shifted(-whole.left, -whole.top), layer.blend, opacity);
        }
        Ok(canvas)
    }

    /// Where a cel lies, on the canvas or off it.
    fn extent(&self, cel: &Cel) -> Result<Rect> {
        let unit = if cel.content.tile_masks.is_some() { self.tileset(cel)?.tile } else { Size::new(1, 1) };
        let Size { width, height } = cel.content.size;
        Ok(Rect::new(cel.corner[0], cel.corner[1], width * unit.width, height * unit.height))
    }

    /// The pixels that a cel has in `rect` of the canvas.
    fn pixels(&self, cel: &Cel, rect: Rect) -> Result<Pixmap> {
        let (size, part) = (cel.content.size, rect.shifted(-cel.corner[0], -cel.corner[1]));
        limits::AREA.check(size.area() as u64)?;
        if let Some(masks) = cel.content.tile_masks {
            return self.tiles(cel, masks, part);
        }
        let step = self.document.depth.bytes_per_pixel();
        let data = self.unpack(&cel.content.data, size.area() * step)?;
        let mut pixels = Pixmap::blank(part.size());
        for (to, from) in part.rows().enumerate() {
            let row = &data[(from * size.width as usize + part.left as usize) * step..];
            self.to_colors(cel, row, pixels.row_mut(to));
        }
        Ok(pixels)
    }

    /// The pixels in `part` of a tilemap.
    fn tiles(&self, cel: &Cel, masks: TileMasks, part: Rect) -> Result<Pixmap> {
        let (tileset, step) = (self.tileset(cel)?, self.document.depth.bytes_per_pixel());
        let strip = tileset.unpacked.get_or_init(|| self.unpack_tiles(tileset)).as_ref().map_err(Clone::clone)?;
        let map = self.unpack(&cel.content.data, cel.content.size.area() * 4)?;
        let (entries, Size { width, height }) = (map.as_chunks::<4>().0, tileset.tile);
        Ok(Pixmap::from_fn(part.size(), |x, y| {
            let (x, y) = (x + part.left as u32, y + part.top as u32);
            let entry = u32::from_le_bytes(entries[(y / height * cel.content.size.width + x / width) as usize]);
            let id = (entry & masks.id).unbounded_shr(masks.id.trailing_zeros());
            let x = if entry & masks.flip_x != 0 { width - 1 - x % width } else { x % width };
            let y = if entry & masks.flip_y != 0 { height - 1 - y % height } else { y % height };
            let (x, y) = if entry & masks.flip_diagonal != 0 { (y, x) } else { (x, y) };
            let mut color = [Rgba::CLEAR];
            if id < tileset.count && !(entry == 0 && tileset.zero_is_empty) && x < width && y < height {
                let index = id as usize * tileset.tile.area() + (y * width + x) as usize;
                self.to_colors(cel, &strip[index * step..], &mut color);
            }
            color[0]
        }))
    }

    fn tileset(&self, cel: &Cel) -> Result<&Tileset> {
        let layer = &self.document.layers[cel.layer];
        let tileset = match layer.kind {
            LayerKind::Tilemap { tileset } => self.document.tilesets.get(&tileset),
            _ => None,
        };
        tileset.ok_or_else(|| damaged(format!("layer `{}` has tiles but no tileset", layer.path)))
    }

    fn unpack_tiles(&self, tileset: &Tileset) -> Result<Vec<u8>> {
        let data = tileset.data.as_ref().ok_or_else(|| {
            Diagnostic::new(format!("tileset `{}` is kept in another file", tileset.name))
                .with_hint("hide the layers that use it, or export a sprite sheet from Aseprite")
        })?;
        let bytes_per_tile = tileset.tile.area() as u64 * self.document.depth.bytes_per_pixel() as u64;
        let length = bytes_per_tile.saturating_mul(tileset.count.into());
        self.files.reserve_art(length)?;
        Ok(self.unpack(data, length as usize)?.into_owned())
    }

    /// At least `length` bytes. Memory is taken for no more than the packed data could hold.
    fn unpack(&self, packed: &Packed, length: usize) -> Result<Cow<'_, [u8]>> {
        let data = match packed {
            Packed::Raw(range) => Cow::Borrowed(&self.document.bytes[range.clone()]),
            Packed::Zlib(range) => {
                // Asking for one byte too many reaches the checksum.
                let mut data = Vec::with_capacity(length.min(range.len().saturating_mul(DEFLATE_RATIO)) + 1);
                let zlib = flate2::bufread::ZlibDecoder::new(&self.document.bytes[range.clone()]);
                zlib.take(length as u64 + 1).read_to_end(&mut data).map_err(damaged)?;
                Cow::Owned(data)
            }
        };
        if data.len() < length { Err(damaged("a cel or a tileset has too few pixels for its size")) } else { Ok(data) }
    }

    /// Fills `colors` from the start of `data`, which is in the file's colour depth.
    #[inline]
    fn to_colors(&self, cel: &Cel, data: &[u8], colors: &mut [Rgba]) {
        match self.document.depth {
            Depth::Rgba => colors.copy_from_slice(bytemuck::cast_slice(&data[..4 * colors.len()])),
            Depth::Gray => {
                for (color, &[level, alpha]) in colors.iter_mut().zip(data.as_chunks().0) {
                    *color = Rgba::new(level, level, level, alpha);
                }
            }
            Depth::Indexed { transparent } => {
                let transparent = (!self.document.layers[cel.layer].is_background).then_some(transparent);
                for (color, &index) in colors.iter_mut().zip(data) {
                    *color = if Some(index) == transparent { Rgba::CLEAR } else { self.palette[usize::from(index)] };
                }
            }
        }
    }
}

/// Blends `pixels` into `rect` of the canvas.
fn lay(canvas: &mut Pixmap, pixels: &Pixmap, rect: Rect, blend: Blend, opacity: u8) {
    let replaces = blend == Blend::Normal && opacity == 255;
    for (from, to) in rect.rows().enumerate() {
        for (below, &above) in canvas.row_mut(to)[rect.columns()].iter_mut().zip(pixels.row(from)) {
            match above.a {
                0 => {}
                255 if replaces => *below = above,
                _ => *below = blend.apply(*below, above, opacity),
            }
        }
    }
}
