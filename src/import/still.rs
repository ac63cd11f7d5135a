//! A still image as a cell, which takes only the time and memory that the parts in use need.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, PoisonError, RwLock},
};

use image::ImageFormat;

use super::{
    picture,
    png::{self, PngRows},
};
use crate::{
    base::{Files, InFile, Pixmap, Rect, Result, Size},
    sheet::{Art, Cell, cost::Cost},
};

/// Of a longer file only this much is read for its header, and nothing is kept.
const HEADER_BYTES: usize = 64 << 10;

/// The image in a file, as one cell named after it.
pub(super) fn open(path: &Path, files: &Files) -> Result<Cell> {
    match from_header(path, files) {
        Some(cell) => Ok(cell),
        None => from_bytes(path, files.read(path)?, files),
    }
}

/// The cell of a long file whose beginning shows it to be a still image, so that the rest can be read when needed.
pub(super) fn from_header(path: &Path, files: &Files) -> Option<Cell> {
    files.length(path).filter(|&length| length >= HEADER_BYTES as u64)?;
    let start = files.start(path, HEADER_BYTES)?;
    let may_be_animated = match image::guess_format(&start) {
        Ok(ImageFormat::Png) => start.windows(4).any(|kind| kind == b"acTL"),
        format => matches!(format, Ok(ImageFormat::Gif | ImageFormat::WebP)),
    };
    if may_be_animated {
        return None;
    }
    let size = picture::size(path, &start).ok()?;
    Some(cell(path, size, None, files))
}

/// The cell of a file that has been read.
pub(super) fn from_bytes(path: &Path, file: Vec<u8>, files: &Files) -> Result<Cell> {
    Ok(cell(path, picture::size(path, &file)?, Some(file), files))
}

fn cell(path: &Path, size: Size, file: Option<Vec<u8>>, files: &Files) -> Cell {
    let still = StillImage { path: path.into(), files: files.clone(), size, stage: Ok(DecodeStage::Packed(file)) };
    let still = Arc::new(RwLock::new(still));
    let whole = still.clone();
    let art = move || whole.write().unwrap_or_else(PoisonError::into_inner).art();
    let crop = move |rect: Rect| crop(&still, rect);
    let cost = Cost::new(files, path, size, 1);
    Cell::new(picture::name(path), size, art).with_image(path).with_cost(cost).with_crop(Arc::new(crop))
}

/// The pixels of `rect`. Threads copy from decoded rows side by side, and take turns only to decode more.
fn crop(still: &RwLock<StillImage>, rect: Rect) -> Result<Pixmap> {
    loop {
        let decoded = still.read().unwrap_or_else(PoisonError::into_inner).cropped(rect)?;
        if let Some(pixels) = decoded {
            return Ok(pixels);
        }
        still.write().unwrap_or_else(PoisonError::into_inner).decode_rows(rect.rows().end);
    }
}

/// An image file, decoded as far as it has been needed. An error stays.
struct StillImage {
    path: PathBuf,
    files: Files,
    size: Size,
    stage: Result<DecodeStage>,
}

/// How far an image has been decoded.
enum DecodeStage {
    /// With the file, if that has been read.
    Packed(Option<Vec<u8>>),
    /// With the decoder, while there are rows to come.
    Decoded(Pixmap, Option<Box<PngRows>>),
    /// The same pixels, once they have been wanted as a whole.
    Trimmed(Art),
}

impl StillImage {
    /// `None` if `rect` has yet to be decoded.
    fn cropped(&self, rect: Rect) -> Result<Option<Pixmap>> {
        Ok(match self.stage.as_ref().map_err(Clone::clone)? {
            DecodeStage::Packed(_) => None,
            DecodeStage::Decoded(pixels, Some(_)) if (pixels.size().height as usize) < rect.rows().end => None,
            DecodeStage::Decoded(pixels, _) => Some(pixels.cropped(rect)),
            DecodeStage::Trimmed(art) => Some(art.cropped(rect)),
        })
    }

    fn art(&mut self) -> Result<Art> {
        self.decode_rows(self.size.height as usize);
        let DecodeStage::Decoded(pixels, _) = self.stage.as_mut().map_err(|error| error.clone())? else {
            unreachable!("a cell asks for its art only once")
        };
        let art = Art::whole(std::mem::take(pixels));
        self.stage = Ok(DecodeStage::Trimmed(art.clone()));
        Ok(art)
    }

    /// Decodes at least so many rows, or fails for good.
    fn decode_rows(&mut self, rows: usize) {
        if let Ok(DecodeStage::Packed(file)) = &mut self.stage {
            let file = file.take().map_or_else(|| self.files.read(&self.path), Ok);
            self.stage = file.and_then(|file| self.begin(file)).in_file(&self.path);
        }
        if let Ok(DecodeStage::Decoded(pixels, decoder)) = &mut self.stage
            && let Some(png) = decoder
        {
            match png.decode_rows(rows, pixels).in_file(&self.path) {
                Ok(()) if rows == self.size.height as usize => *decoder = None,
                Ok(()) => {}
                Err(error) => self.stage = Err(error),
            }
        }
    }

    fn begin(&self, file: Vec<u8>) -> Result<DecodeStage> {
        let decode_whole = || picture::decode(&self.path, &file, self.size);
        if !PngRows::suits(&file, self.size) {
            return Ok(DecodeStage::Decoded(decode_whole()?, None));
        }
        if let Err(bad_chunk) = png::verify(&file) {
            // The fault may be in a chunk that the decoder skips. If decoding fails too, that chunk is the best clue.
            let pixels = decode_whole().map_err(|_| bad_chunk)?;
            return Ok(DecodeStage::Decoded(pixels, None));
        }
        let pixels = Pixmap::with_room_for(self.size);
        let pixels = pixels.ok_or_else(|| format!("there is not enough memory for this {} image", self.size))?;
        let decoder = PngRows::new(file)?;
        Ok(DecodeStage::Decoded(pixels, Some(Box::new(decoder))))
    }
}
