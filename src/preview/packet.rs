//! A frame as it goes to the page, which page/api.js reads.
//!
//! A packet is the length of a JSON header (four bytes, little-endian), the header, padded to a multiple of four bytes,
//! a palette of RGBA colours, and the pixels before zoom: indices if there is a palette, and otherwise RGBA.

use bytemuck::Pod;
use serde::Serialize;

use crate::{
    base::{Area, Error, Pixmap, Raster, Result, Size, Vec2},
    pipeline::Player,
    sim::SpriteState,
};

/// The longest side of a thumbnail.
const THUMBNAIL: u32 = 128;

/// How much of a frame is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Thumbnail,
    Picture,
    /// The picture, and the sprites in it.
    Sprites,
}

#[derive(Serialize)]
struct Header<'a> {
    width: u32,
    height: u32,
    colors: usize,
    sprites: Vec<Sprite<'a>>,
}

#[derive(Default, Serialize)]
struct Sprite<'a> {
    name: String,
    position: Option<Vec2>,
    sheet: Option<&'a str>,
    cell: Option<usize>,
    sequence: Option<&'a str>,
    visible: bool,
    z: f64,
    bounds: [f64; 4],
    hitbox: Option<[f64; 4]>,
    pivot: Vec2,
}

pub(super) fn of(player: &mut Player, frame: usize, detail: Detail) -> Result<Vec<u8>> {
    let raster = player.raster(frame)?;
    let Size { width, height } = raster.size();
    let stride = if detail == Detail::Thumbnail { width.max(height).div_ceil(THUMBNAIL) } else { 1 };
    let size = Size::new(width.div_ceil(stride), height.div_ceil(stride));
    let palette = if let Raster::Indexed(_, palette) = &*raster { palette.colors() } else { &[] };
    let sprites = if detail == Detail::Sprites { sprites(player, frame)? } else { Vec::new() };

    let header = Header { width: size.width, height: size.height, colors: palette.len(), sprites };
    let mut header = serde_json::to_vec(&header).map_err(Error::new)?;
    header.resize(header.len().next_multiple_of(4), b' ');
    let mut packet = [&(header.len() as u32).to_le_bytes(), &header[..], bytemuck::cast_slice(palette)].concat();
    match &*raster {
        Raster::Indexed(indices, _) => append(&mut packet, indices, size, stride),
        Raster::Rgba(pixels) => append(&mut packet, pixels, size, stride),
    }
    Ok(packet)
}

fn append<P: Pod + PartialEq>(packet: &mut Vec<u8>, picture: &Pixmap<P>, size: Size, stride: u32) {
    if stride == 1 {
        packet.extend_from_slice(picture.bytes());
    } else {
        packet.extend_from_slice(Pixmap::from_fn(size, |x, y| picture[(x * stride, y * stride)]).bytes());
    }
}

/// A scene's live sprites, or the one cell that a sheet shows.
fn sprites(player: &mut Player, frame: usize) -> Result<Vec<Sprite<'_>>> {
    if let Some(shown) = player.shown_cell(frame) {
        let (name, cell, bounds, pivot) = (shown.name, Some(shown.number), edges(shown.bounds), shown.pivot);
        return Ok(vec![Sprite { name, cell, visible: true, bounds, pivot, ..Sprite::default() }]);
    }
    Ok(player.simulation(frame)?.into_iter().flat_map(|simulation| simulation.sprites()).map(Sprite::from).collect())
}

impl<'a> From<SpriteState<'a>> for Sprite<'a> {
    fn from(state: SpriteState<'a>) -> Self {
        let SpriteState { name, position, sheet, cell, sequence, visible, z, bounds, hitbox, pivot, .. } = state;
        let (position, bounds, hitbox) = (Some(position), edges(bounds), hitbox.map(edges));
        Self { name, position, sheet, cell, sequence, visible, z, bounds, hitbox, pivot }
    }
}

fn edges(Area { low, high }: Area) -> [f64; 4] {
    [low.x, low.y, high.x, high.y]
}
