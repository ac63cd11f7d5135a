//! One picture as a PNG file.

use std::sync::Arc;

use fearless_simd::Level;

use super::{AFTER_SIGNATURE, Effort, FRAMING_BYTES, PngColorType, compress, ending, header, signature_chunk_start};
use crate::{
    base::{Error, Palette, Pixmap, Raster, Result, png_chunk},
    encode::patch::FramePatch,
    output::signature,
};

/// [`encode_pixmap`] for a picture that is not part of a render, and so has no instruction set chosen for it.
#[cfg(feature = "reports")]
pub(crate) fn png_bytes(picture: &Pixmap) -> Result<Vec<u8>> {
    encode_pixmap(picture, Level::new())
}

/// A picture as a signed PNG file, which is indexed or RGB when that loses nothing.
pub(in crate::encode) fn encode_pixmap(picture: &Pixmap, level: Level) -> Result<Vec<u8>> {
    if picture.pixels().is_empty() {
        return Err(Error::new(format!("a PNG cannot be {}", picture.size())));
    }
    let mut palette = Palette::default();
    let mut indices = Pixmap::blank(picture.size());
    let raster = match palette.index(picture.pixels(), indices.pixels_mut()) {
        Some(()) => Raster::Indexed(indices, Arc::new(palette)),
        None => Raster::Rgba(picture.clone()),
    };
    let has_alpha = raster.rgba().is_some_and(|rgba| rgba.pixels().iter().any(|pixel| pixel.a != 255));
    Ok(encode(&raster, 1, has_alpha, Effort::Thorough, level))
}

/// A frame as a signed PNG file. `has_alpha` matters only to one that is not indexed.
pub(super) fn encode(picture: &Raster, zoom: u32, has_alpha: bool, effort: Effort, level: Level) -> Vec<u8> {
    let (color_type, palette) = match picture {
        Raster::Indexed(_, palette) => (PngColorType::Indexed, Some(&**palette)),
        Raster::Rgba(_) if has_alpha => (PngColorType::Rgba, None),
        Raster::Rgba(_) => (PngColorType::Rgb, None),
    };
    let data = compress(&FramePatch::whole(picture), color_type, zoom, effort, level);
    let mut file = header(picture.size().times(zoom), color_type, palette);
    file.reserve(data.len() + FRAMING_BYTES);
    png_chunk::push(&mut file, b"IDAT", &[&data]);
    file.extend(signature_chunk_start());
    file.extend(ending(signature::after_bytes(&file, AFTER_SIGNATURE)));
    file
}
