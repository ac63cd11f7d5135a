//! One picture as a PNG file.

use std::sync::Arc;

use super::{AFTER_MARK, Effort, Layout, before_mark, compress, ending, head};
use crate::{
    base::{Error, Palette, Pixmap, Raster, Result, png_chunk},
    encode::patch::Patch,
    output::mark,
};

/// A picture as a marked PNG file: indexed or RGB, when that loses nothing.
pub(crate) fn png_bytes(picture: &Pixmap) -> Result<Vec<u8>> {
    if picture.pixels().is_empty() {
        return Err(Error::new(format!("a PNG cannot be {}", picture.size())));
    }
    let (mut palette, mut indices) = (Palette::default(), Pixmap::blank(picture.size()));
    Ok(match palette.index(picture.pixels(), indices.pixels_mut()) {
        Some(()) => encode(&Raster::Indexed(indices, Arc::new(palette)), 1, true, Effort::Thorough),
        None => encode(
            &Raster::Rgba(picture.clone()),
            1,
            picture.pixels().iter().any(|pixel| pixel.a != 255),
            Effort::Thorough,
        ),
    })
}

pub(super) fn encode(picture: &Raster, zoom: u32, has_alpha: bool, effort: Effort) -> Vec<u8> {
    let (layout, palette) = match picture {
        Raster::Indexed(_, palette) => (Layout::Indexed, Some(&**palette)),
        Raster::Rgba(_) => (if has_alpha { Layout::Rgba } else { Layout::Rgb }, None),
    };
    let data = compress(&Patch::whole(picture), layout, zoom, effort);
    let mut file = head(picture.size().times(zoom), layout, palette);
    file.reserve(data.len() + 64);
    png_chunk::push(&mut file, b"IDAT", &[&data]);
    file.extend(before_mark());
    file.extend(ending(mark::after_bytes(&file, AFTER_MARK)));
    file
}
