//! What Tiled's files say that affects a picture. The fields have the names of its JSON, and its XML is read into them.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{SeqAccess, Visitor},
};

use crate::{base::Rgba, sheet::read::json::syntax::Entries};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TiledMap {
    pub orientation: String,
    pub renderorder: String,
    /// In tiles.
    pub width: u32,
    pub height: u32,
    pub tilewidth: u32,
    pub tileheight: u32,
    pub hexsidelength: u32,
    pub staggeraxis: String,
    pub staggerindex: String,
    pub infinite: bool,
    pub backgroundcolor: Option<TiledColor>,
    pub parallaxoriginx: f64,
    pub parallaxoriginy: f64,
    pub tilesets: Vec<TiledTileset>,
    /// Bottom first.
    pub layers: Vec<TiledLayer>,
}

/// A layer of any kind, or a group. Each kind leaves the others' fields empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TiledLayer {
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    pub visible: Option<bool>,
    pub opacity: Option<f64>,
    pub tintcolor: Option<TiledColor>,
    /// Its blend mode.
    pub mode: String,
    pub offsetx: Option<f64>,
    pub offsety: Option<f64>,
    /// Where early versions put an image layer.
    pub x: f64,
    pub y: f64,
    pub parallaxx: Option<f64>,
    pub parallaxy: Option<f64>,

    /// In tiles.
    pub width: u32,
    pub height: u32,
    pub encoding: String,
    pub compression: String,
    pub data: Option<TileData>,
    /// In place of `data`, in an infinite map.
    pub chunks: Vec<TiledChunk>,

    pub draworder: String,
    pub objects: Vec<TiledObject>,

    pub image: String,
    pub transparentcolor: Option<TiledColor>,
    pub repeatx: bool,
    pub repeaty: bool,

    pub layers: Vec<Self>,
}

/// A rectangle of a layer's grid.
#[derive(Deserialize)]
pub(super) struct TiledChunk {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    pub data: TileData,
}

/// An object. What it leaves out may come from its template.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TiledObject {
    /// Its tile. A shape has none.
    pub gid: Option<u32>,
    pub template: Option<String>,
    pub x: f64,
    pub y: f64,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub rotation: Option<f64>,
    pub opacity: Option<f64>,
    pub visible: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct TiledTemplate {
    pub tileset: Option<TiledTileset>,
    pub object: TiledObject,
}

/// A tileset, or a map's reference to one in another file.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TiledTileset {
    pub firstgid: u32,
    pub source: Option<String>,
    pub name: String,
    pub tilewidth: u32,
    pub tileheight: u32,
    pub margin: u32,
    pub spacing: u32,
    /// Empty if each tile has an image of its own.
    pub image: String,
    pub transparentcolor: Option<TiledColor>,
    pub tileoffset: TiledOffset,
    pub objectalignment: String,
    pub tilerendersize: String,
    pub fillmode: String,
    /// Only those that have something of their own. Early versions give each one's id as its key.
    pub tiles: Entries<TiledTile>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TiledOffset {
    pub x: i32,
    pub y: i32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TiledTile {
    pub id: u32,
    pub image: String,
    /// The part of `image` that it shows; all of it, if the size is 0.
    pub x: u16,
    pub y: u16,
    pub width: u16,
    pub height: u16,
    pub animation: Vec<TiledFrame>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct TiledFrame {
    pub tileid: u32,
    /// In milliseconds.
    pub duration: u32,
}

/// `#RRGGBB` or `#AARRGGBB`, where the `#` may be missing.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct TiledColor(pub Rgba);

impl TryFrom<String> for TiledColor {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let digits = written.trim_start_matches('#');
        match (digits.len(), u32::from_str_radix(digits, 16).map(u32::to_be_bytes)) {
            (6, Ok([_, red, green, blue])) => Ok(Self(Rgba::new(red, green, blue, 255))),
            (8, Ok([alpha, red, green, blue])) => Ok(Self(Rgba::new(red, green, blue, alpha))),
            _ => Err(format!("`{written}` is not a colour such as #RRGGBB or #AARRGGBB")),
        }
    }
}

/// The ids of a rectangle of tiles, row by row.
pub(super) enum TileData {
    Ids(Vec<u32>),
    /// In the layer's `encoding` and `compression`.
    Encoded(String),
}

// Serde's own way to try each variant would first copy every number into 32 bytes.
impl<'de> Deserialize<'de> for TileData {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TileDataVisitor)
    }
}

struct TileDataVisitor;

impl<'de> Visitor<'de> for TileDataVisitor {
    type Value = TileData;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of tile ids, or base64")
    }

    fn visit_str<E>(self, encoded: &str) -> Result<TileData, E> {
        Ok(TileData::Encoded(encoded.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<TileData, A::Error> {
        let mut ids = Vec::new();
        while let Some(id) = array.next_element()? {
            ids.push(id);
        }
        Ok(TileData::Ids(ids))
    }
}
