//! Flattens the cels of one frame, over no more of the canvas than they cover.

use std::{borrow::Cow, collections::BTreeMap, io::Read, sync::OnceLock};

use super::document::{
    AsepriteFile, AsepriteTileset, Cel, ColorDepth, FramePalette, LayerKind, OverhangingCel, PackedBytes, TileMasks,
};
use crate::{
    base::{Diagnostic, Files, Pixmap, Rect, Result, Rgba, Size, limits, multiply},
    import::bytes::damaged,
    sheet::Art,
};

/// Deflate cannot shrink data by more than this factor.
const DEFLATE_RATIO: usize = 1032;

/// The size of an entry in a tilemap.
const BYTES_PER_TILE_ENTRY: usize = 4;

/// A cel with more than this many times the pixels that it shows is worth keeping for the frames that share it.
const OVERHANG_FACTOR: usize = 2;

/// The art of a frame, in a cell of `size`: the canvas stretched by the pixel ratio.
pub(super) fn art(document: &AsepriteFile, frame: usize, size: Size, files: &Files) -> Result<Art> {
    let (compositor, cels) = LayerCompositor::of_frame(document, frame, files)?;
    let rect = compositor.drawn_rect(&cels);
    // Each group that is flattened holds a canvas while those inside it are.
    let depths = cels.iter().map(|(cel, _)| document.tree.nodes[cel.layer].groups.len() as u64);
    let open_groups = if document.composes_groups { depths.max().unwrap_or(0) } else { 0 };
    limits::ART.check((size_of::<Rgba>() * rect.size().area()) as u64 * (1 + open_groups))?;

    let mut pixels = Pixmap::blank(rect.size());
    if let Some(color) = compositor.background() {
        pixels.pixels_mut().fill(color);
    }
    compositor.flatten(&cels, 0, &mut pixels, rect)?;
    let [across, down] = document.pixel_ratio;
    if document.pixel_ratio != [1, 1] {
        pixels = Pixmap::from_fn(stretched(document, rect.size()), |x, y| pixels[(x / across, y / down)]);
    }
    Ok(Art::new(pixels, rect.left * across as i32, rect.top * down as i32, size))
}

/// The size that [`art`] works on; nothing for a frame that it will refuse.
pub(super) fn drawn_size(document: &AsepriteFile, frame: usize, files: &Files) -> Size {
    let Ok((compositor, cels)) = LayerCompositor::of_frame(document, frame, files) else { return Size::default() };
    stretched(document, compositor.drawn_rect(&cels).size())
}

fn stretched(document: &AsepriteFile, size: Size) -> Size {
    let [across, down] = document.pixel_ratio;
    Size::new(size.width * across, size.height * down)
}

/// Finds the cels for [`AsepriteFile::overhanging_cels`].
pub(super) fn overhanging_cels(document: &AsepriteFile) -> BTreeMap<usize, OverhangingCel> {
    let mut uses: BTreeMap<usize, Vec<&Cel>> = BTreeMap::new();
    for cel in document.frames.iter().flat_map(|frame| &frame.cels) {
        if let PackedBytes::Zlib(range) = &cel.content.data
            && cel.content.size.area() > OVERHANG_FACTOR * document.size.area()
        {
            uses.entry(range.start).or_default().push(cel);
        }
    }
    let mut overhanging = BTreeMap::new();
    for (start, links) in uses.into_iter().filter(|(_, links)| links.len() > 1) {
        let content = &links[0].content;
        let mut shown = content.size.rect();
        if content.tile_masks.is_none() {
            let canvases = links.iter().map(|cel| document.size.rect().shifted(-cel.corner[0], -cel.corner[1]));
            shown = canvases.map(|canvas| canvas.intersection(shown)).fold(Rect::EMPTY, Rect::union);
        }
        overhanging.insert(start, OverhangingCel { shown, unpacked: OnceLock::new() });
    }
    overhanging
}

/// A cel, and the part of the canvas that it covers.
type PlacedCel<'a> = (&'a Cel, Rect);

fn bounds(cels: &[PlacedCel]) -> Rect {
    cels.iter().fold(Rect::EMPTY, |bounds, (_, rect)| bounds.union(*rect))
}

/// The texel of a tile that shows at `x`, `y` in its square, given the flips in the square's `entry`.
#[inline]
fn texel_in_tile([mut x, mut y]: [u32; 2], tile: Size, entry: u32, masks: TileMasks) -> [u32; 2] {
    if entry & masks.flip_x != 0 {
        x = tile.width - 1 - x;
    }
    if entry & masks.flip_y != 0 {
        y = tile.height - 1 - y;
    }
    if entry & masks.flip_diagonal != 0 { [y, x] } else { [x, y] }
}

/// Draws cels with the palette of one frame.
struct LayerCompositor<'a> {
    document: &'a AsepriteFile,
    palette: &'a FramePalette,
    files: &'a Files,
}

impl<'a> LayerCompositor<'a> {
    /// The compositor of a frame, and the cels that show in it.
    fn of_frame(document: &'a AsepriteFile, frame: usize, files: &'a Files) -> Result<(Self, Vec<PlacedCel<'a>>)> {
        let frame = &document.frames[frame];
        let compositor = Self { document, palette: &frame.palette, files };
        let mut cels = Vec::new();
        for cel in frame.cels.iter().filter(|cel| document.layers[cel.layer].drawn) {
            cels.push((cel, compositor.extent(cel)?.intersection(document.size.rect())));
        }
        cels.retain(|(_, shown)| !shown.is_empty());
        Ok((compositor, cels))
    }

    /// The colour under every cel. In an indexed file, a Background layer has the transparent index wherever it has
    /// no cel, and that shows as a colour like any other.
    fn background(&self) -> Option<Rgba> {
        let ColorDepth::Indexed { transparent } = self.document.depth else { return None };
        let bottom = self.document.layers.first()?;
        (bottom.is_background && bottom.drawn).then(|| self.palette[usize::from(transparent)])
    }

    /// The part of the canvas that is drawn on.
    fn drawn_rect(&self, cels: &[PlacedCel]) -> Rect {
        if self.background().is_some() { self.document.size.rect() } else { bounds(cels) }
    }

    /// Draws on `canvas`, which holds `canvas_rect`. `cels` are in order of layer and share their first `level` groups.
    fn flatten(&self, cels: &[PlacedCel], level: usize, canvas: &mut Pixmap, canvas_rect: Rect) -> Result<()> {
        let AsepriteFile { tree, layers, composes_groups, .. } = self.document;
        // The layer that a cel is blended as: its own, or the group that is flattened around it.
        let owner = |cel: &Cel| match tree.nodes[cel.layer].groups.get(level) {
            Some(&group) if *composes_groups => group,
            _ => cel.layer,
        };
        let mut stack: Vec<&[PlacedCel]> = cels.chunk_by(|a, b| owner(a.0) == owner(b.0)).collect();
        stack.sort_by_key(|cels| {
            let (cel, _) = cels[0];
            let index = owner(cel);
            let z_index = if index == cel.layer { cel.z_index } else { 0 };
            let place = if *composes_groups { layers[index].rank } else { index };
            // The background stays at the bottom. Of two cels that come to one place, the higher z-index is in front.
            (!layers[index].is_background, place as i64 + i64::from(z_index), z_index)
        });

        for cels in stack {
            let (cel, _) = cels[0];
            let rect = bounds(cels);
            let layer = &layers[owner(cel)];
            let (pixels, opacity) = if layer.kind == LayerKind::Group {
                let mut group = Pixmap::blank(rect.size());
                self.flatten(cels, level + 1, &mut group, rect)?;
                (group, layer.opacity)
            } else {
                (self.pixels(cel, rect)?, multiply(cel.opacity, layer.opacity))
            };
            layer.blend.draw(canvas, &pixels, rect.shifted(-canvas_rect.left, -canvas_rect.top), opacity);
        }
        Ok(())
    }

    /// Where a cel lies, on the canvas or off it.
    fn extent(&self, cel: &Cel) -> Result<Rect> {
        let unit = if cel.content.tile_masks.is_some() { self.tileset(cel)?.tile } else { Size::new(1, 1) };
        let Size { width, height } = cel.content.size;
        Ok(Rect::new(cel.corner[0], cel.corner[1], width * unit.width, height * unit.height))
    }

    /// The pixels that a cel has in `rect` of the canvas.
    fn pixels(&self, cel: &Cel, rect: Rect) -> Result<Pixmap> {
        limits::AREA.check(cel.content.size.area() as u64)?;
        let part = rect.shifted(-cel.corner[0], -cel.corner[1]);
        if let Some(masks) = cel.content.tile_masks {
            return self.tiles(cel, masks, part);
        }
        let unit_bytes = self.document.depth.bytes_per_pixel();
        let (data, held) = self.unpack_cel(cel, unit_bytes)?;
        let part = part.shifted(-held.left, -held.top);
        let mut pixels = Pixmap::blank(part.size());
        for (to, from) in part.rows().enumerate() {
            let start = from * held.size().width as usize + part.left as usize;
            self.to_colors(cel, &data[start * unit_bytes..], pixels.row_mut(to));
        }
        Ok(pixels)
    }

    /// The rows of at least the part of a cel that shows, with `unit_bytes` bytes for each unit; and which part they
    /// hold.
    fn unpack_cel(&self, cel: &Cel, unit_bytes: usize) -> Result<(Cow<'_, [u8]>, Rect)> {
        let size = cel.content.size;
        let unpack_all = || self.unpack(&cel.content.data, size.area() * unit_bytes);
        let overhanging = match &cel.content.data {
            PackedBytes::Zlib(range) => self.document.overhanging_cels.get(&range.start),
            PackedBytes::Raw(_) => None,
        };
        let Some(OverhangingCel { shown, unpacked }) = overhanging else { return Ok((unpack_all()?, size.rect())) };
        let rows = unpacked.get_or_init(|| {
            self.files.reserve_art((shown.size().area() * unit_bytes) as u64)?;
            let all = unpack_all()?;
            let mut rows = Vec::new();
            for y in shown.rows() {
                let start = y * size.width as usize + shown.left as usize;
                rows.extend_from_slice(&all[start * unit_bytes..][..shown.columns().len() * unit_bytes]);
            }
            Ok(rows)
        });
        Ok((Cow::Borrowed(rows.as_ref().map_err(Clone::clone)?), *shown))
    }

    /// The pixels in `part` of a tilemap.
    fn tiles(&self, cel: &Cel, masks: TileMasks, part: Rect) -> Result<Pixmap> {
        let tileset = self.tileset(cel)?;
        let unit_bytes = self.document.depth.bytes_per_pixel();
        let strip = tileset.unpacked.get_or_init(|| self.unpack_tiles(tileset));
        let strip = strip.as_ref().map_err(Clone::clone)?;
        let (map, _) = self.unpack_cel(cel, BYTES_PER_TILE_ENTRY)?;
        let (entries, _) = map.as_chunks::<BYTES_PER_TILE_ENTRY>();
        let Size { width, height } = tileset.tile;
        Ok(Pixmap::from_fn(part.size(), |x, y| {
            let x = x + part.left as u32;
            let y = y + part.top as u32;
            let square = y / height * cel.content.size.width + x / width;
            let entry = u32::from_le_bytes(entries[square as usize]);
            let id = (entry & masks.id).unbounded_shr(masks.id.trailing_zeros());
            let [x, y] = texel_in_tile([x % width, y % height], tileset.tile, entry, masks);
            let is_empty = id >= tileset.count || (entry == 0 && tileset.zero_is_empty);
            // A diagonal flip of a tile that is not square leads outside it.
            let is_inside = x < width && y < height;
            let mut color = [Rgba::CLEAR];
            if !is_empty && is_inside {
                let index = id as usize * tileset.tile.area() + (y * width + x) as usize;
                self.to_colors(cel, &strip[index * unit_bytes..], &mut color);
            }
            color[0]
        }))
    }

    fn tileset(&self, cel: &Cel) -> Result<&AsepriteTileset> {
        let tileset = match self.document.layers[cel.layer].kind {
            LayerKind::Tilemap { tileset } => self.document.tilesets.get(&tileset),
            _ => None,
        };
        let layer = &self.document.tree.nodes[cel.layer].path;
        tileset.ok_or_else(|| damaged(format!("layer `{layer}` has tiles but no tileset")))
    }

    fn unpack_tiles(&self, tileset: &AsepriteTileset) -> Result<Vec<u8>> {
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
    fn unpack(&self, packed: &PackedBytes, length: usize) -> Result<Cow<'_, [u8]>> {
        let data = match packed {
            PackedBytes::Raw(range) => Cow::Borrowed(&self.document.bytes[range.clone()]),
            PackedBytes::Zlib(range) => {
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
            ColorDepth::Rgba => colors.copy_from_slice(bytemuck::cast_slice(&data[..size_of_val(colors)])),
            ColorDepth::Gray => {
                for (color, &[level, alpha]) in colors.iter_mut().zip(data.as_chunks().0) {
                    *color = Rgba::new(level, level, level, alpha);
                }
            }
            ColorDepth::Indexed { transparent } => {
                let transparent = (!self.document.layers[cel.layer].is_background).then_some(transparent);
                for (color, &index) in colors.iter_mut().zip(data) {
                    *color = if Some(index) == transparent { Rgba::CLEAR } else { self.palette[usize::from(index)] };
                }
            }
        }
    }
}
