//! Decodes the ids of a layer's tiles.

use std::{borrow::Cow, io::Read};

use data_url::forgiving_base64;
use flate2::read::{GzDecoder, ZlibDecoder};

use super::schema::{TileData, TiledLayer};

/// The ids in `data`, which belongs to `layer` and must hold exactly `count`.
pub(super) fn ids<'a>(data: &'a TileData, layer: &TiledLayer, count: usize) -> Result<Cow<'a, [u32]>, String> {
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
    for field in text.as_bytes().split(|&byte| byte == b',').map(<[u8]>::trim_ascii).filter(|field| !field.is_empty()) {
        let id =
            field.iter().try_fold(0u32, |id, &byte| id.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?));
        ids.push(id.ok_or_else(|| format!("`{}` is not the id of a tile", String::from_utf8_lossy(field)))?);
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
