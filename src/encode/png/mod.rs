//! PNG and APNG.

mod animation;
mod crowded;
mod deflate;
#[cfg(feature = "golden")]
mod digest;
mod filter;
mod frames;
mod quick;
mod scanline;
mod still;
mod thorough;

#[cfg(feature = "reports")]
pub(crate) use animation::apng;
pub(super) use animation::{ApngContainer, still_or_animated};
#[cfg(feature = "golden")]
pub(crate) use digest::{DigestedFile, FrameHasher, apng_with_digest};
use fearless_simd::Level;
pub(super) use frames::PngFrames;
pub(super) use still::encode_pixmap;
#[cfg(feature = "reports")]
pub(crate) use still::png_bytes;

use super::patch::FramePatch;
use crate::base::{Palette, Size, png_chunk};

/// The chunk that holds our signature. Its letters' cases mean ancillary, private and unsafe to copy, so that an editor
/// drops it.
const SIGNATURE_CHUNK: &[u8; 4] = b"spAN";
/// How many bytes follow the signature: its chunk's checksum, and the `IEND` chunk.
const AFTER_SIGNATURE: usize = 4 + 12;
/// Room for the few small chunks that go round some image data.
const FRAMING_BYTES: usize = 64;

/// How a pixel is stored, by PNG's number for it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PngColorType {
    Rgb = 2,
    Indexed = 3,
    Rgba = 6,
}

/// How hard the compressor works.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// For numbered frames, which come in thousands and go on to other programs.
    Quick,
    /// For a file that is kept or shared.
    Thorough,
}

/// A patch as PNG's image data.
fn compress(patch: &FramePatch, color_type: PngColorType, zoom: u32, effort: Effort, level: Level) -> Vec<u8> {
    if effort == Effort::Thorough && color_type == PngColorType::Indexed && zoom == 1 && crowded::is_crowded(patch) {
        return crowded::compress(patch, level);
    }
    let compress = match (effort, color_type) {
        (Effort::Quick, PngColorType::Indexed) => quick::compress::<1>,
        (Effort::Quick, PngColorType::Rgb) => quick::compress::<3>,
        (Effort::Quick, PngColorType::Rgba) => quick::compress::<4>,
        (Effort::Thorough, PngColorType::Indexed) => thorough::compress::<1>,
        (Effort::Thorough, PngColorType::Rgb) => thorough::compress::<3>,
        (Effort::Thorough, PngColorType::Rgba) => thorough::compress::<4>,
    };
    compress(patch, zoom as usize, level)
}

/// The start of a file, up to the end of its palette.
fn header(size: Size, color_type: PngColorType, palette: Option<&Palette>) -> Vec<u8> {
    const BIT_DEPTH: u8 = 8;
    const DEFLATE: u8 = 0;
    const STANDARD_FILTERS: u8 = 0;
    const NOT_INTERLACED: u8 = 0;
    let mut file = png_chunk::SIGNATURE.to_vec();
    let format = [BIT_DEPTH, color_type as u8, DEFLATE, STANDARD_FILTERS, NOT_INTERLACED];
    png_chunk::push(&mut file, b"IHDR", &[&size.width.to_be_bytes(), &size.height.to_be_bytes(), &format]);

    if let Some(colors) = palette.map(Palette::colors) {
        let rgb: Vec<u8> = colors.iter().flat_map(|color| [color.r, color.g, color.b]).collect();
        png_chunk::push(&mut file, b"PLTE", &[&rgb]);
        // The colours that `tRNS` does not reach are opaque.
        if let Some(last) = colors.iter().rposition(|color| color.a != 255) {
            let alphas: Vec<u8> = colors[..=last].iter().map(|color| color.a).collect();
            png_chunk::push(&mut file, b"tRNS", &[&alphas]);
        }
    }
    file
}

/// The length and name of the signature's chunk. They are written first, since the signature covers them.
fn signature_chunk_start() -> Vec<u8> {
    [(crate::output::signature::LENGTH as u32).to_be_bytes(), *SIGNATURE_CHUNK].concat()
}

/// The signature, and the rest of the file.
fn ending(signature: String) -> Vec<u8> {
    let mut ending = signature.into_bytes();
    ending.extend(png_chunk::checksum(SIGNATURE_CHUNK, &[&ending]).to_be_bytes());
    png_chunk::push(&mut ending, b"IEND", &[]);
    ending
}
