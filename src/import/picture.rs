//! Decodes still images: PNG, BMP, JPEG, GIF, WebP, TGA and QOI.

use std::{io::Cursor, path::Path};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, metadata::Orientation};

use super::bytes::{Bytes, damaged};
use crate::base::{Error, InFile, Pixmap, Result, Size, limits};

/// What the cell of a still image is called.
pub(super) fn name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The upright size that the header gives, if that is within the limits.
pub(crate) fn size(path: &Path, bytes: &[u8]) -> Result<Size> {
    let (decoder, orientation) = decoder(path, bytes)?;
    let (width, height) = upright(decoder.dimensions(), orientation);
    let size = limits::image(width.into(), height.into()).in_file(path)?;
    if size.area() == 0 { Err(Error::new("the image has no pixels").in_file(path)) } else { Ok(size) }
}

/// The pixels of an image that must be of this `size`.
pub(super) fn decode(path: &Path, bytes: &[u8], size: Size) -> Result<Pixmap> {
    let wrong_size = || damaged("the image is not the size that its header says").in_file(path);
    let (decoder, orientation) = decoder(path, bytes)?;
    if upright(decoder.dimensions(), orientation) != (size.width, size.height) {
        return Err(wrong_size());
    }
    if matches!(image::guess_format(bytes), Ok(ImageFormat::Jpeg)) {
        check_jpeg_ends(bytes).in_file(path)?;
    }
    let mut image = DynamicImage::from_decoder(decoder).map_err(Error::new).in_file(path)?;
    image.apply_orientation(orientation);
    Pixmap::from_bytes(size, image.into_rgba8().into_raw()).ok_or_else(wrong_size)
}

/// Goes by content, since files are often misnamed; by name only for TGA, which has no signature.
fn decoder<'a>(path: &Path, bytes: &'a [u8]) -> Result<(impl ImageDecoder + 'a, Orientation)> {
    if bytes.is_empty() {
        return Err(Error::new("this file is empty").in_file(path));
    }
    let format = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(path));
    let format = format
        .map_err(|_| Error::new("this is not an image or a sheet in any format that spriteanim reads"))
        .in_file(path)?;
    let mut decoder =
        ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(Error::new).in_file(path)?;
    if format != ImageFormat::Jpeg {
        return Ok((decoder, Orientation::NoTransforms));
    }
    // Cameras store a photograph as the sensor lay, and say how to turn it.
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok((decoder, orientation))
}

fn upright((width, height): (u32, u32), orientation: Orientation) -> (u32, u32) {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    match orientation {
        Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => (height, width),
        _ => (width, height),
    }
}

/// The JPEG decoder paints what a cut file lacks in grey, without a word.
fn check_jpeg_ends(file: &[u8]) -> Result<()> {
    const MARKER_BYTES: usize = 2;
    const END_OF_IMAGE: [u8; MARKER_BYTES] = [0xFF, 0xD9];
    let mut bytes = Bytes::new(file);
    bytes.skip(MARKER_BYTES)?; // Start of image.
    // Metadata (APP0 to APP15, and comments) comes first, and may hold a thumbnail with an end marker of its own.
    while let &[0xFF, 0xE0..=0xEF | 0xFE, high, low, ..] = bytes.rest() {
        let length = u16::from_be_bytes([high, low]);
        bytes.skip(MARKER_BYTES + usize::from(length))?;
    }
    if bytes.rest().windows(MARKER_BYTES).rev().any(|pair| pair == END_OF_IMAGE) {
        Ok(())
    } else {
        Err(damaged("it is cut short"))
    }
}
