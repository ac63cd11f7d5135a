//! What Tiled's files say that affects a picture. The fields have the names of its JSON, and its XML is read into them.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{SeqAccess, Visitor},
};

use crate::{
    base::{Rect, Rgba},
    import::json::syntax::{Entries, JsonBool, JsonNumber, JsonWhole},
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TiledMap {
    pub orientation: String,
    pub renderorder: String,
    /// In tiles.
    pub width: JsonWhole<u32>,
    pub height: JsonWhole<u32>,
    pub tilewidth: JsonWhole<u32>,
    pub tileheight: JsonWhole<u32>,
    pub hexsidelength: JsonWhole<u32>,
    pub staggeraxis: String,
    pub staggerindex: String,
    pub infinite: JsonBool,
    pub backgroundcolor: Option<TiledColor>,
    pub parallaxoriginx: JsonNumber,
    pub parallaxoriginy: JsonNumber,
    pub tilesets: Vec<TiledTileset>,
    /// Bottom first.
    pub layers: Box<[TiledLayer]>,
}

/// A layer of any kind, or a group. Each kind leaves the others' fields empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TiledLayer {
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    pub visible: Option<JsonBool>,
    pub opacity: Option<JsonNumber>,
    pub tintcolor: Option<TiledColor>,
    /// Its blend mode.
    pub mode: String,
    pub offsetx: Option<JsonNumber>,
    pub offsety: Option<JsonNumber>,
    /// Where early versions put an image layer.
    pub x: JsonNumber,
    pub y: JsonNumber,
    pub parallaxx: Option<JsonNumber>,
    pub parallaxy: Option<JsonNumber>,

    /// In tiles.
    pub width: JsonWhole<u32>,
    pub height: JsonWhole<u32>,
    pub encoding: String,
    pub compression: String,
    pub data: Option<TileData>,
    /// In place of `data`, in an infinite map.
    pub chunks: Vec<TiledChunk>,

    pub draworder: String,
    pub objects: Box<[TiledObject]>,

    pub image: String,
    pub transparentcolor: Option<TiledColor>,
    pub repeatx: JsonBool,
    pub repeaty: JsonBool,

    /// A layer takes some 400 bytes, so the spare room of a `Vec` in every group would add up.
    pub layers: Box<[Self]>,
}

impl TiledLayer {
    /// Each rectangle of squares that it has data for. A finite map has one, and an infinite map any number.
    pub fn rectangles(&self) -> impl Iterator<Item = (Rect, &TileData)> {
        let whole = self.data.iter().map(|data| (Rect::new(0, 0, self.width.0, self.height.0), data));
        whole.chain(self.chunks.iter().map(|chunk| (chunk.rect(), &chunk.data)))
    }

    /// How many squares those hold, empty ones included.
    pub fn square_count(&self) -> u64 {
        self.rectangles().map(|(rect, _)| rect.size().area() as u64).fold(0, u64::saturating_add)
    }
}

/// A rectangle of a layer's grid.
#[derive(Deserialize)]
pub(super) struct TiledChunk {
    pub x: JsonWhole<i32>,
    pub y: JsonWhole<i32>,
    pub width: JsonWhole<u32>,
    pub height: JsonWhole<u32>,
    pub data: TileData,
}

impl TiledChunk {
    fn rect(&self) -> Rect {
        Rect::new(self.x.0, self.y.0, self.width.0, self.height.0)
    }
}

/// An object. What it leaves out may come from its template.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TiledObject {
    /// Its tile. A shape has none.
    pub gid: Option<JsonWhole<u32>>,
    pub template: Option<String>,
    pub x: JsonNumber,
    pub y: JsonNumber,
    pub width: Option<JsonNumber>,
    pub height: Option<JsonNumber>,
    pub rotation: Option<JsonNumber>,
    pub opacity: Option<JsonNumber>,
    pub visible: Option<JsonBool>,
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
    pub firstgid: JsonWhole<u32>,
    pub source: Option<String>,
    pub name: String,
    pub tilewidth: JsonWhole<u32>,
    pub tileheight: JsonWhole<u32>,
    pub margin: JsonWhole<u32>,
    pub spacing: JsonWhole<u32>,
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
    pub x: JsonWhole<i32>,
    pub y: JsonWhole<i32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TiledTile {
    pub id: JsonWhole<u32>,
    pub image: String,
    /// The part of `image` that it shows; all of it, if the size is 0.
    pub x: JsonWhole<u16>,
    pub y: JsonWhole<u16>,
    pub width: JsonWhole<u16>,
    pub height: JsonWhole<u16>,
    pub animation: Vec<TiledFrame>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct TiledFrame {
    pub tileid: JsonWhole<u32>,
    /// In milliseconds.
    pub duration: JsonWhole<u32>,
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
        while let Some(JsonWhole(id)) = array.next_element()? {
            ids.push(id);
        }
        Ok(TileData::Ids(ids))
    }
}
