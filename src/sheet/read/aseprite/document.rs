//! The structure of an Aseprite file, with its pixels still packed.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::blend::Blend;
use crate::{
    base::{Result, Rgba, Size},
    sheet::Direction,
};

pub(super) type Palette = [Rgba; 256];

/// Every index in it is in range, apart from those of tags and tiles.
pub(super) struct Document {
    /// The whole file, which [`Packed`] ranges index.
    pub bytes: Vec<u8>,
    pub size: Size,
    pub depth: Depth,
    /// The width and height of a pixel, in lowest terms.
    pub pixel_ratio: [u32; 2],
    /// Whether a group is flattened before it meets what lies below.
    pub composes_groups: bool,
    /// Bottom first, with each group before its children.
    pub layers: Vec<Layer>,
    pub frames: Vec<Frame>,
    pub tilesets: BTreeMap<u32, Tileset>,
    pub tags: Vec<Tag>,
    /// Only those that have a pivot.
    pub slices: Vec<Slice>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    Rgba,
    Gray,
    Indexed { transparent: u8 },
}

impl Depth {
    pub fn bytes_per_pixel(self) -> usize {
        match self {
            Self::Rgba => 4,
            Self::Gray => 2,
            Self::Indexed { .. } => 1,
        }
    }
}

pub(super) struct Layer {
    pub name: String,
    /// Its name, after those of its groups.
    pub path: String,
    /// The groups that hold it, outermost first.
    pub groups: Vec<usize>,
    /// Its place among the children of its group.
    pub rank: usize,
    pub kind: LayerKind,
    /// Whether its own eye is open in the editor.
    pub visible: bool,
    /// Whether it shows, given its groups and the user's choice of layers.
    pub drawn: bool,
    pub is_background: bool,
    pub is_reference: bool,
    pub blend: Blend,
    pub opacity: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LayerKind {
    Image,
    Group,
    Tilemap { tileset: u32 },
}

pub(super) struct Frame {
    pub millis: u16,
    pub palette: Arc<Palette>,
    /// In order of layer.
    pub cels: Vec<Cel>,
}

pub(super) struct Cel {
    pub layer: usize,
    pub corner: [i32; 2],
    pub opacity: u8,
    pub z_index: i16,
    pub content: Content,
}

/// What linked cels share.
#[derive(Clone)]
pub(super) struct Content {
    /// In pixels, or in tiles for a tilemap.
    pub size: Size,
    pub data: Packed,
    pub tile_masks: Option<TileMasks>,
}

#[derive(Clone)]
pub(super) enum Packed {
    Raw(Range<usize>),
    Zlib(Range<usize>),
}

/// Which bits of a tilemap's entry mean what.
#[derive(Clone, Copy)]
pub(super) struct TileMasks {
    pub id: u32,
    pub flip_x: u32,
    pub flip_y: u32,
    pub flip_diagonal: u32,
}

pub(super) struct Tileset {
    pub name: String,
    pub count: u32,
    pub tile: Size,
    /// False in files from the first betas, where tile 0 is drawn.
    pub zero_is_empty: bool,
    /// One tile under another; `None` if they are kept in another file.
    pub data: Option<Packed>,
    pub unpacked: OnceLock<Result<Vec<u8>>>,
}

pub(super) struct Tag {
    pub name: String,
    pub first: usize,
    pub last: usize,
    pub direction: Direction,
}

pub(super) struct Slice {
    pub name: String,
    /// In order of frame.
    pub keys: Vec<SliceKey>,
}

pub(super) struct SliceKey {
    pub frame: usize,
    /// From the canvas's corner; `None` while the slice is hidden.
    pub pivot: Option<[f64; 2]>,
}
