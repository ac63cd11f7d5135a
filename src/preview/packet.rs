//! A frame as it goes to the page, which page/api.js reads.
//!
//! A packet is the length of a JSON header (four bytes, little-endian), the header, padded to a multiple of four bytes,
//! a palette of RGBA colours, and the pixels before zoom: indices if there is a palette, and otherwise RGBA.

use bytemuck::Pod;
use serde::Serialize;

use crate::{
    base::{Area, Error, Pixmap, Raster, Result, Size},
    pipeline::Player,
    sim::SpriteState,
};

/// The longest side of a thumbnail, which the list shows at 64 CSS pixels on screens of up to twice that density.
const THUMBNAIL_SIDE: u32 = 128;
/// The page reads the palette as 32-bit numbers, which must start at a multiple of their size.
const PALETTE_ALIGNMENT: usize = size_of::<u32>();

/// How much of a frame is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FrameDetail {
    /// The picture, shrunk to at most [`THUMBNAIL_SIDE`].
    Thumbnail,
    /// The picture alone.
    Picture,
    /// The picture, and the sprites in it.
    Sprites,
}

/// What a packet says before its pixels.
#[derive(Serialize)]
struct PacketHeader<'a> {
    width: u32,
    height: u32,
    /// The length of the palette; 0 if the pixels are RGBA.
    colors: usize,
    /// Empty unless they were asked for.
    sprites: Vec<SpriteFacts<'a>>,
}

/// The `Sprite` of page/api.js: part of a [`SpriteState`], or the cell that a sheet shows, which has no position.
///
/// Points and boxes are on the canvas, and a box is its left, top, right and bottom.
#[derive(Default, Serialize)]
struct SpriteFacts<'a> {
    name: String,
    position: Option<[f64; 2]>,
    sheet: Option<&'a str>,
    cell: Option<usize>,
    sequence: Option<&'a str>,
    visible: bool,
    bounds: [f64; 4],
    hitbox: Option<[f64; 4]>,
    pivot: [f64; 2],
}

pub(super) fn frame_packet(player: &mut Player, frame: usize, detail: FrameDetail) -> Result<Vec<u8>> {
    let raster = player.raster(frame)?;
    let Size { width, height } = raster.size();
    let divisor = if detail == FrameDetail::Thumbnail { width.max(height).div_ceil(THUMBNAIL_SIDE) } else { 1 };
    let size = Size::new(width.div_ceil(divisor), height.div_ceil(divisor));
    let palette = if let Raster::Indexed(_, palette) = &*raster { palette.colors() } else { &[] };
    let sprites = if detail == FrameDetail::Sprites { sprites_in(player, frame)? } else { Vec::new() };

    let header = PacketHeader { width: size.width, height: size.height, colors: palette.len(), sprites };
    let mut header = serde_json_lenient::to_vec(&header).map_err(Error::new)?;
    header.resize(header.len().next_multiple_of(PALETTE_ALIGNMENT), b' ');

    let mut packet = Vec::from((header.len() as u32).to_le_bytes());
    packet.extend_from_slice(&header);
    packet.extend_from_slice(bytemuck::cast_slice(palette));
    match &*raster {
        Raster::Indexed(indices, _) => append_pixels(&mut packet, indices, size),
        Raster::Rgba(pixels) => append_pixels(&mut packet, pixels, size),
    }
    Ok(packet)
}

/// Appends a picture's pixels, shrunk to `size`.
fn append_pixels<P: Pod + PartialEq>(packet: &mut Vec<u8>, picture: &Pixmap<P>, size: Size) {
    if size == picture.size() {
        packet.extend_from_slice(picture.bytes());
    } else {
        packet.extend_from_slice(picture.thumbnail(size).bytes());
    }
}

/// A scene's live sprites, or the one cell that a sheet shows.
fn sprites_in(player: &mut Player, frame: usize) -> Result<Vec<SpriteFacts<'_>>> {
    if let Some(shown) = player.shown_cell(frame) {
        return Ok(vec![SpriteFacts {
            name: shown.name,
            cell: Some(shown.number),
            visible: true,
            bounds: edges(shown.bounds),
            pivot: shown.pivot.into(),
            ..SpriteFacts::default()
        }]);
    }
    let Some(simulation) = player.simulation(frame)? else { return Ok(Vec::new()) };
    Ok(simulation.sprites().map(SpriteFacts::from).collect())
}

impl<'a> From<SpriteState<'a>> for SpriteFacts<'a> {
    fn from(state: SpriteState<'a>) -> Self {
        Self {
            name: state.name,
            position: Some(state.position.into()),
            sheet: state.sheet,
            cell: state.cell,
            sequence: state.sequence,
            visible: state.visible,
            bounds: edges(state.bounds),
            hitbox: state.hitbox.map(edges),
            pivot: state.pivot.into(),
        }
    }
}

fn edges(area: Area) -> [f64; 4] {
    [area.low.x, area.low.y, area.high.x, area.high.y]
}
