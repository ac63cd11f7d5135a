//! Decodes a still PNG row by row, so that the rows below the cells in use cost nothing.

use std::io::Cursor;

use png::{BitDepth, ColorType, Transformations};

use super::bytes::{Bytes, damaged};
use crate::base::{Pixmap, Result, Size, png_chunk};

/// Checks every chunk against its checksum.
pub(super) fn verify(file: &[u8]) -> Result<()> {
    let mut bytes = Bytes::new(file);
    bytes.skip(png_chunk::SIGNATURE.len())?;
    loop {
        let start = bytes.range().start;
        let length = bytes.u32_big_endian()?;
        let kind = bytes.array()?;
        let data = bytes.part(length as usize)?;
        if png_chunk::checksum(&kind, &[data.rest()]) != bytes.u32_big_endian()? {
            return Err(damaged(format!("the chunk at byte {start} fails its checksum")));
        }
        if &kind == b"IEND" {
            return Ok(());
        }
    }
}

/// Decodes a PNG from the top, straight into colour, and no further down than it is asked to.
pub(super) struct PngRows(png::Reader<Cursor<Vec<u8>>>);

impl PngRows {
    /// Whether the header is that of a PNG of this `size` in 8-bit colour or with a palette, and not interlaced.
    pub fn suits(file: &[u8], size: Size) -> bool {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.read_header_info().is_ok_and(|info| {
            let is_gray = matches!(info.color_type, ColorType::Grayscale | ColorType::GrayscaleAlpha);
            info.size() == (size.width, size.height)
                && !info.interlaced
                && !is_gray
                && info.bit_depth != BitDepth::Sixteen
        })
    }

    /// Takes a file that [`suits`](Self::suits). It may stop short of a chunk's checksum, so [`verify`] those first.
    pub fn new(file: Vec<u8>) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        Ok(Self(decoder.read_info().map_err(damaged)?))
    }

    /// Decodes on into `pixels` until that has so many `rows`.
    pub fn decode_rows(&mut self, rows: usize, pixels: &mut Pixmap) -> Result<()> {
        while (pixels.size().height as usize) < rows {
            let row = self.0.read_row(bytemuck::cast_slice_mut(pixels.add_row()));
            row.map_err(damaged)?.ok_or_else(|| damaged("it is cut short"))?;
        }
        Ok(())
    }
}
