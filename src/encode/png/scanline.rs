//! Turns the rows of a picture into the scanlines that PNG compresses, and keeps their checksum.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x16};
use simd_adler32::Adler32;

use super::filter::{PngFilter, UP_FILTER};
use crate::base::push_widened;

/// A filtered row, without the byte that names its filter.
pub(super) struct Scanline<'a> {
    /// One pixel for each of the picture's, which is what the search for copies sees.
    pub unzoomed: &'a [u8],
    /// As the file has it.
    pub zoomed: &'a [u8],
}

/// Filters and zooms rows, for a file whose pixels have `N` bytes: 1 for an index, 3 for RGB or 4 for RGBA.
pub(super) struct ScanlineBuilder<const N: usize> {
    filter: PngFilter,
    zoom: usize,
    level: Level,
    /// The latest row after each step, where that step is needed.
    filtered: Vec<u8>,
    without_alpha: Vec<u8>,
    zoomed: Vec<[u8; N]>,
}

impl<const N: usize> ScanlineBuilder<N> {
    /// The bytes of a pixel in the picture, where even an opaque colour has alpha.
    const SOURCE_BYTES: usize = if N == 3 { 4 } else { N };

    pub fn new(filter: PngFilter, width: usize, zoom: usize, level: Level) -> Self {
        Self {
            filter,
            zoom,
            level,
            filtered: vec![0; width * Self::SOURCE_BYTES],
            without_alpha: vec![0; 3 * width + DROP_ALPHA_SPARE],
            zoomed: vec![[0; N]; width * zoom],
        }
    }

    pub fn build<'a>(&'a mut self, above: &[u8], row: &'a [u8]) -> Scanline<'a> {
        let mut unzoomed = self.filter.apply(self.level, Self::SOURCE_BYTES, above, row, &mut self.filtered);
        if N == 3 {
            dispatch!(self.level, simd => drop_alpha(simd, unzoomed, &mut self.without_alpha));
            unzoomed = &self.without_alpha[..unzoomed.len() / 4 * 3];
        }
        if self.zoom == 1 {
            return Scanline { unzoomed, zoomed: unzoomed };
        }

        let pixels = unzoomed.as_chunks::<N>().0;
        match self.filter {
            // Paeth predicts each repeat exactly, so the zeros between the pixels stay as they are.
            PngFilter::Paeth => {
                for (repeats, pixel) in self.zoomed.chunks_exact_mut(self.zoom).zip(pixels) {
                    repeats[0] = *pixel;
                }
            }
            PngFilter::None => {
                self.zoomed.clear();
                push_widened(&mut self.zoomed, pixels, self.zoom as u32);
            }
        }
        Scanline { unzoomed, zoomed: self.zoomed.as_flattened() }
    }
}

/// [`drop_alpha`] stores 16 bytes for every 12 that count, so its output needs this many to spare.
const DROP_ALPHA_SPARE: usize = 4;

/// Turns RGBA into RGB, four pixels at a time.
#[inline(always)]
fn drop_alpha<S: Simd>(simd: S, rgba: &[u8], rgb: &mut [u8]) {
    let color_bytes = u8x16::load_array(simd, [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0]);
    let (fours, rest) = rgba.as_chunks::<16>();
    for (index, four) in fours.iter().enumerate() {
        let packed = u8x16::load_array_ref(simd, four).swizzle_dyn(color_bytes);
        packed.store_slice(&mut rgb[12 * index..12 * index + 16]);
    }
    let targets = rgb[12 * fours.len()..].as_chunks_mut().0;
    for (target, &[r, g, b, _]) in targets.iter_mut().zip(rest.as_chunks().0) {
        *target = [r, g, b];
    }
}

/// The Adler-32 of the scanlines so far, with which a zlib stream ends.
#[derive(Default)]
pub(super) struct ScanlineChecksum(Adler32);

impl ScanlineChecksum {
    pub fn add_line(&mut self, filter: PngFilter, line: &[u8]) {
        self.add_byte_and_zeros(filter as u8, 0);
        self.0.write(line);
    }

    /// Adds a scanline of `length` bytes that repeats the one above.
    pub fn add_repeat(&mut self, length: usize) {
        self.add_byte_and_zeros(UP_FILTER, length);
    }

    /// Adler-32 is a sum of the bytes, and a sum of those sums. Zeros leave the first alone, so they need no loop.
    fn add_byte_and_zeros(&mut self, byte: u8, zeros: usize) {
        const MODULUS: u64 = 65_521;
        let checksum = u64::from(self.0.finish());
        let sum = ((checksum & 0xffff) + u64::from(byte)) % MODULUS;
        let sum_of_sums = ((checksum >> 16) + sum * (1 + zeros as u64)) % MODULUS;
        self.0 = Adler32::from_checksum((sum_of_sums << 16 | sum) as u32);
    }

    pub fn finish(self) -> u32 {
        self.0.finish()
    }
}
