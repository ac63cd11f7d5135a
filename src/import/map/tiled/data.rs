//! Decodes the ids of a layer's tiles.

use std::{borrow::Cow, io::Read};

use data_url::forgiving_base64;
use flate2::read::{GzDecoder, ZlibDecoder};

use super::{
    schema::{TileData, TiledLayer},
    tileset::GlobalId,
};
use crate::{import::map::builder::checked_position, sheet::map::MapTile};

/// The squares of a layer that are not empty. Each has its column and row as its position, and its id as its style.
///
/// The caller has checked their count against the limit.
pub(super) fn squares(layer: &TiledLayer) -> Result<Vec<MapTile>, String> {
    // Growing as they come could take twice the room.
    let mut squares = Vec::with_capacity(layer.square_count() as usize);
    for (rect, data) in layer.rectangles() {
        checked_position(rect.left.into(), rect.top.into())?;
        let ids = ids(data, layer, rect.size().area())?;
        for (row, ids) in (rect.top..).zip(ids.chunks(rect.size().width.max(1) as usize)) {
            for (column, &id) in (rect.left..).zip(ids) {
                if GlobalId(id).number() != 0 {
                    squares.push(MapTile { position: [column, row], style: id });
                }
            }
        }
    }
    Ok(squares)
}

/// The ids in `data`, which belongs to `layer` and must hold exactly `count`.
fn ids<'a>(data: &'a TileData, layer: &TiledLayer, count: usize) -> Result<Cow<'a, [u32]>, String> {
    let ids: Cow<[u32]> = match data {
        TileData::Ids(ids) => ids.into(),
        TileData::Encoded(text) => match layer.encoding.as_str() {
            "csv" => from_csv(text)?.into(),
            "base64" => from_base64(text, &layer.compression, count)?.into(),
            other => return Err(format!("`{other}` is not an encoding of tiles; expected csv or base64")),
        },
    };
    match ids.len() {
        found if found == count => Ok(ids),
        found if found < count => Err(format!("it has {found} tiles, but its size calls for {count}")),
        _ => Err(format!("it has more than the {count} tiles that its size calls for")),
    }
}

fn from_csv(text: &str) -> Result<Vec<u32>, String> {
    let mut ids = Vec::new();
    for field in text.split(',').map(str::trim_ascii).filter(|field| !field.is_empty()) {
        ids.push(field.parse().map_err(|_| format!("`{field}` is not the id of a tile"))?);
    }
    Ok(ids)
}

/// It stops one id after `count`, so a small file cannot ask for much memory.
fn from_base64(text: &str, compression: &str, count: usize) -> Result<Vec<u32>, String> {
    let packed = forgiving_base64::decode_to_vec(text.as_bytes()).map_err(|_| "its tiles are not valid base64")?;
    let damaged = |error: &dyn std::fmt::Display| format!("its {compression} data is damaged: {error}");
    let unpacked: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(GzDecoder::new(&packed[..])),
        #[cfg(feature = "zstd")]
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..]).map_err(|error| damaged(&error))?),
        #[cfg(not(feature = "zstd"))]
        "zstd" => return Err("reading Zstandard needs the crate's `zstd` feature".into()),
        other => return Err(format!("`{other}` is not a compression of tiles; expected zlib, gzip or zstd")),
    };
    let mut bytes = Vec::new();
    let most_bytes = (count + 1) * size_of::<u32>();
    unpacked.take(most_bytes as u64).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
    Ok(bytes.as_chunks().0.iter().map(|&id| u32::from_le_bytes(id)).collect())
}
