//! One picture as a PNG file.

use png::{BitDepth, ColorType, Compression, DeflateCompression, Filter};

use crate::{
    base::{Error, Raster, Result, push_zoomed},
    output::mark,
};

/// The chunk that holds the mark: ancillary, private, and unsafe to copy, so that editors drop it.
const MARK_CHUNK: png::chunk::ChunkType = png::chunk::ChunkType(*b"spAN");

pub(super) fn encode(picture: &Raster, zoom: u32) -> Result<Vec<u8>> {
    let size = picture.size().times(zoom);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.width, size.height);
    encoder.set_depth(BitDepth::Eight);
    let mut data = Vec::new();
    match picture {
        Raster::Indexed(indices, palette) => {
            encoder.set_color(ColorType::Indexed);
            encoder
                .set_palette(palette.colors().iter().flat_map(|color| [color.r, color.g, color.b]).collect::<Vec<_>>());
            encoder.set_trns(vec![0]);
            encoder.set_deflate_compression(DeflateCompression::Level(2));
            encoder.set_filter(Filter::NoFilter);
            (0..indices.size().height as usize).for_each(|y| push_zoomed(&mut data, indices.row(y), zoom));
        }
        Raster::Rgba(_) => {
            encoder.set_color(ColorType::Rgba);
            encoder.set_compression(Compression::Fast);
            data.extend_from_slice(picture.to_pixmap(picture.size().rect(), zoom).bytes());
        }
    }
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&data)).map_err(Error::new)?;
    let end = file.split_off(file.len() - 12);
    file.extend((mark::LENGTH as u32).to_be_bytes());
    let chunk = file.len();
    file.extend(MARK_CHUNK.0);
    file.extend(mark::after_bytes(&file, 4 + end.len()).bytes());
    file.extend(crc32fast::hash(&file[chunk..]).to_be_bytes());
    file.extend(end);
    Ok(file)
}
