//! Still images: PNG, BMP, JPEG, GIF, WebP, TGA and QOI.

use std::{io::Cursor, path::Path};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{IMAGE, Request};
use crate::{
    base::{Error, Files, InFile, Pixmap, Result, limits},
    sheet::{Art, Cell, Sheet},
};

pub(super) fn read(request: &Request) -> Result<Sheet> {
    Ok(Sheet::new(IMAGE, vec![open(request.path, request.files)?]))
}

/// The image in a file, as one cell named after it.
pub(super) fn open(path: &Path, files: &Files) -> Result<Cell> {
    from_bytes(path, files.read(path)?, files)
}

/// Reads the header now, and the pixels when they are needed.
pub(super) fn from_bytes(path: &Path, bytes: Vec<u8>, files: &Files) -> Result<Cell> {
    let (width, height) = decoder(path, &bytes)?.dimensions();
    let size = limits::picture(width.into(), height.into()).in_file(path)?;
    if size.area() == 0 {
        return Err(Error::new("the image has no pixels").in_file(path));
    }
    let (path, files) = (path.to_path_buf(), files.clone());
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Cell::new(name, size, move || {
        files.reserve_art(4 * size.area() as u64).in_file(&path)?;
        let image = DynamicImage::from_decoder(decoder(&path, &bytes)?).in_file(&path)?;
        let pixels = Pixmap::from_bytes(size, image.into_rgba8().into_raw());
        pixels.map(Art::whole).ok_or("the image is not the size that its header says").in_file(&path)
    }))
}

/// Goes by content, since files are often misnamed; by name only for TGA, which has no signature.
fn decoder<'a>(path: &Path, bytes: &'a [u8]) -> Result<impl ImageDecoder + 'a> {
    let format = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(path));
    let format =
        format.map_err(|_| "this is not an image or a sheet in any format that spriteanim reads").in_file(path)?;
    ImageReader::with_format(Cursor::new(bytes), format).into_decoder().in_file(path)
}
