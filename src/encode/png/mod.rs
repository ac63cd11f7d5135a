//! PNG and APNG.

mod animation;
mod deflate;
mod filter;
mod frames;
mod line;
mod quick;
mod still;
mod thorough;

pub(crate) use animation::apng;
pub(super) use frames::Frames;
pub(crate) use still::png_bytes;

use super::patch::Patch;
use crate::base::{Palette, Size, png_chunk};

/// The chunk that holds the mark: ancillary, private, and unsafe to copy, so that editors drop it.
const MARK_CHUNK: &[u8; 4] = b"spAN";
/// What follows the mark: its chunk's checksum, and `IEND`.
const AFTER_MARK: usize = 4 + 12;

/// How a pixel is stored, by PNG's number for it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Rgb = 2,
    Indexed = 3,
    Rgba = 6,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// For numbered frames, which come in thousands and go on to other programs.
    Quick,
    Thorough,
}

/// A patch as PNG's image data.
fn compress(patch: &Patch, layout: Layout, zoom: u32, effort: Effort) -> Vec<u8> {
    let compress = match (effort, layout) {
        (Effort::Quick, Layout::Indexed) => quick::compress::<1>,
        (Effort::Quick, Layout::Rgb) => quick::compress::<3>,
        (Effort::Quick, Layout::Rgba) => quick::compress::<4>,
        (Effort::Thorough, Layout::Indexed) => thorough::compress::<1>,
        (Effort::Thorough, Layout::Rgb) => thorough::compress::<3>,
        (Effort::Thorough, Layout::Rgba) => thorough::compress::<4>,
    };
    compress(patch, zoom as usize)
}

/// The signature, the header and the palette.
fn head(size: Size, layout: Layout, palette: Option<&Palette>) -> Vec<u8> {
    let mut file = png_chunk::SIGNATURE.to_vec();
    let sides = [size.width, size.height].map(u32::to_be_bytes);
    png_chunk::push(&mut file, b"IHDR", &[sides.as_flattened(), &[8, layout as u8, 0, 0, 0]]);
    if let Some(colors) = palette.map(Palette::colors) {
        let rgb: Vec<u8> = colors.iter().flat_map(|color| [color.r, color.g, color.b]).collect();
        png_chunk::push(&mut file, b"PLTE", &[&rgb]);
        if let Some(last) = colors.iter().rposition(|color| color.a != 255) {
            let alphas: Vec<u8> = colors[..=last].iter().map(|color| color.a).collect();
            png_chunk::push(&mut file, b"tRNS", &[&alphas]);
        }
    }
    file
}

/// The start of the mark's chunk, which the mark covers.
fn before_mark() -> Vec<u8> {
    [(crate::output::mark::LENGTH as u32).to_be_bytes(), *MARK_CHUNK].concat()
}

/// The mark, and the rest of the file.
fn ending(mark: String) -> Vec<u8> {
    let mut ending = mark.into_bytes();
    ending.extend(png_chunk::checksum(MARK_CHUNK, &[&ending]).to_be_bytes());
    png_chunk::push(&mut ending, b"IEND", &[]);
    ending
}
