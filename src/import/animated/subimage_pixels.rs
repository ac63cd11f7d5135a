//! Decodes one image of an animation, as palette indices where it can.

use std::{io::Cursor, path::Path};

use png::{BitDepth, ColorType, Transformations};

use crate::{
    base::{Palette, Pixmap, Result, Rgba, Size, png_chunk::SIGNATURE},
    import::{bytes::damaged, picture},
};

/// Pixels, row by row, in the form that took least work to get.
pub(super) enum SubimagePixels {
    /// Index 0 is transparent, and the rest are opaque.
    Indices(Vec<u8>, Box<Palette>),
    /// One byte for each channel.
    Samples(Vec<u8>, ColorType),
    Colors(Pixmap),
}

impl SubimagePixels {
    /// Decodes `still`, a file of this `size` that was extracted from the one at `path`.
    pub fn decode(path: &Path, still: &[u8], size: Size) -> Result<Self> {
        let in_color = || picture::decode(path, still, size).map(Self::Colors);
        if !still.starts_with(SIGNATURE) {
            return in_color();
        }
        let open = |transformations| {
            let mut decoder = png::Decoder::new(Cursor::new(still));
            decoder.set_transformations(transformations);
            // They were checked as the chunks were read.
            decoder.ignore_checksums(true);
            decoder.read_info().map_err(damaged)
        };
        let mut reader = open(Transformations::IDENTITY)?;
        // This decoder would drop the low byte, where a still image is rounded.
        if reader.info().bit_depth == BitDepth::Sixteen {
            return in_color();
        }
        let palette = plain_palette(reader.info());
        if palette.is_none() && reader.output_color_type() != (ColorType::Rgba, BitDepth::Eight) {
            reader = open(Transformations::normalize_to_color8())?;
        }
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let color_type = reader.next_frame(&mut bytes).map_err(damaged)?.color_type;
        Ok(match palette {
            Some(palette) => Self::Indices(bytes, Box::new(palette)),
            None => Self::Samples(bytes, color_type),
        })
    }

    /// The colours of row `y`, in an image of this `width`. Those that need converting go in `buffer`.
    pub fn colors<'a>(&'a self, y: usize, width: usize, buffer: &'a mut Vec<Rgba>) -> &'a [Rgba] {
        buffer.clear();
        match self {
            Self::Colors(pixels) => return pixels.row(y),
            Self::Indices(indices, palette) => {
                buffer.extend(indices[y * width..][..width].iter().map(|&index| palette.color(index)));
            }
            Self::Samples(bytes, color_type) => {
                let row_length = width * color_type.samples();
                let row = &bytes[y * row_length..][..row_length];
                let gray = |value, alpha| Rgba::new(value, value, value, alpha);
                match color_type {
                    ColorType::Rgba => return bytemuck::cast_slice(row),
                    ColorType::Rgb => buffer.extend(row.as_chunks().0.iter().map(|&[r, g, b]| Rgba::new(r, g, b, 255))),
                    ColorType::GrayscaleAlpha => buffer.extend(row.as_chunks().0.iter().map(|&[v, a]| gray(v, a))),
                    ColorType::Grayscale | ColorType::Indexed => buffer.extend(row.iter().map(|&v| gray(v, 255))),
                }
            }
        }
        buffer
    }
}

/// The palette of a file whose indices can be used as they are: 0 is transparent, and the rest opaque and distinct.
fn plain_palette(info: &png::Info) -> Option<Palette> {
    let (&first_alpha, other_alphas) = info.trns.as_deref()?.split_first()?;
    let is_indexed = info.color_type == ColorType::Indexed && info.bit_depth == BitDepth::Eight;
    if !is_indexed || first_alpha != 0 || other_alphas.iter().any(|&alpha| alpha != 255) {
        return None;
    }
    let mut palette = Palette::with_clear();
    let (entries, _) = info.palette.as_deref()?.as_chunks();
    for (index, &[r, g, b]) in entries.iter().enumerate().skip(1) {
        if usize::from(palette.add(Rgba::new(r, g, b, 255))?) != index {
            return None;
        }
    }
    Some(palette)
}
