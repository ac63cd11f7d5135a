//! The structure of an Aseprite file, with its pixels still packed.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::tags::Tag;
use crate::{
    base::{Rect, Result, Rgba, Size},
    import::layers::LayerTree,
    sheet::blend::LayerBlend,
};

/// The colour of each index in a frame of an indexed file.
pub(super) type FramePalette = [Rgba; 256];

/// A parsed file. Every index in it is in range, apart from those of tags and tiles.
pub(super) struct AsepriteFile {
    /// The whole file, which [`PackedBytes`] ranges index.
    pub bytes: Vec<u8>,
    pub size: Size,
    pub depth: ColorDepth,
    /// The width and height of a pixel, in lowest terms.
    pub pixel_ratio: [u32; 2],
    /// Whether a group is flattened before it meets what lies below.
    pub composes_groups: bool,
    pub tree: LayerTree,
    /// One for each node of `tree`.
    pub layers: Vec<AsepriteLayer>,
    pub frames: Vec<AsepriteFrame>,
    pub tilesets: BTreeMap<u32, AsepriteTileset>,
    pub tags: Vec<Tag>,
    /// Only those that have a pivot.
    pub slices: Vec<PivotSlice>,
    /// By where their packed bytes start.
    pub overhanging_cels: BTreeMap<usize, OverhangingCel>,
}

/// A cel that several frames share and that lies mostly off the canvas. It is inflated once for them all.
pub(super) struct OverhangingCel {
    /// The part that any frame shows, in the units of [`CelContent::size`].
    pub shown: Rect,
    /// The rows of that part, in the file's colour depth.
    pub unpacked: OnceLock<Result<Vec<u8>>>,
}

/// How a pixel is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ColorDepth {
    Rgba,
    Gray,
    Indexed { transparent: u8 },
}

impl ColorDepth {
    pub fn bytes_per_pixel(self) -> usize {
        match self {
            Self::Rgba => 4,
            Self::Gray => 2,
            Self::Indexed { .. } => 1,
        }
    }
}

/// How a layer or a group is drawn.
pub(super) struct AsepriteLayer {
    /// Its place among the children of its group.
    pub rank: usize,
    pub kind: LayerKind,
    /// Whether it shows, given its groups and the user's choice of layers.
    pub drawn: bool,
    pub is_background: bool,
    pub blend: LayerBlend,
    pub opacity: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LayerKind {
    Image,
    Group,
    Tilemap { tileset: u32 },
}

pub(super) struct AsepriteFrame {
    pub millis: u16,
    pub palette: Arc<FramePalette>,
    /// In order of layer.
    pub cels: Vec<Cel>,
}

/// What one layer has in one frame.
pub(super) struct Cel {
    pub layer: usize,
    pub corner: [i32; 2],
    pub opacity: u8,
    /// How many layers higher it is drawn.
    pub z_index: i16,
    pub content: CelContent,
}

/// What linked cels share.
#[derive(Clone)]
pub(super) struct CelContent {
    /// In pixels, or in tiles for a tilemap.
    pub size: Size,
    pub data: PackedBytes,
    pub tile_masks: Option<TileMasks>,
}

/// Where some pixels are in the file, and how they are compressed.
#[derive(Clone)]
pub(super) enum PackedBytes {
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

/// The pictures that tilemaps are made of.
pub(super) struct AsepriteTileset {
    pub name: String,
    pub count: u32,
    pub tile: Size,
    /// False in files from the first betas, where tile 0 is drawn.
    pub zero_is_empty: bool,
    /// One tile under another; `None` if they are kept in another file.
    pub data: Option<PackedBytes>,
    pub unpacked: OnceLock<Result<Vec<u8>>>,
}

/// A named rectangle that has a pivot.
pub(super) struct PivotSlice {
    pub name: String,
    /// In order of frame.
    pub keys: Vec<PivotKey>,
}

pub(super) struct PivotKey {
    pub frame: usize,
    /// From the canvas's corner; `None` while the slice is hidden.
    pub pivot: Option<[f64; 2]>,
}
