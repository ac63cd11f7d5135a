//! Compresses PNG image data with a search for copies.

use fearless_simd::Level;

use super::{
    deflate::{Deflate, SHORTEST_COPY, SHORTEST_FILTERED_COPY, WINDOW},
    filter::{PngFilter, UP_FILTER},
    scanline::{ScanlineBuilder, ScanlineChecksum},
};
use crate::encode::{
    lz::{MatchRules, MatchSink, Matcher},
    patch::FramePatch,
};

// Rough costs of literals, in bits, against which the search weighs a copy.
const FILTERED_PIXEL_BITS: i32 = 9;
const INDEX_BITS: i32 = 5;
const CHANNEL_BITS: i32 = 7;
const ZOOMED_BYTE_BITS: i32 = 6;
/// What a zoomed literal costs besides, for its repeats.
const REPEAT_BITS: i32 = 4;

/// How many earlier positions the search tries: fewer among filtered pixels, which seldom recur.
const WAYS: usize = 8;
const FILTERED_WAYS: usize = 2;

/// The zlib stream of a patch, for a file whose pixels have `N` bytes.
pub(super) fn compress<const N: usize>(patch: &FramePatch, zoom: usize, level: Level) -> Vec<u8> {
    let width = patch.width();
    let height = patch.height();
    let pixel_rules = |literal_bits| MatchRules {
        stride: N * zoom,
        columns_per_pixel: 1,
        window: WINDOW,
        shortest: SHORTEST_COPY.div_ceil(N * zoom),
        literal_bits: if zoom > 1 { literal_bits + REPEAT_BITS } else { literal_bits },
        above_is_cheap: false,
    };
    let encoder = |filter| ScanlineEncoder::<N> { deflate: Deflate::new(level), filter, zoom, level };

    if patch.is_smooth() {
        let matcher = Matcher::<N, FILTERED_WAYS>::new(width, height, pixel_rules(FILTERED_PIXEL_BITS));
        encoder(PngFilter::Paeth).compress(patch, matcher)
    } else if zoom == 1 {
        // Matching bytes, not whole pixels, takes a fifth off anti-aliased art, whose edges differ in alpha alone.
        let byte_bits = if N == 1 { INDEX_BITS } else { CHANNEL_BITS };
        let rules = MatchRules { stride: 1, columns_per_pixel: N, shortest: SHORTEST_COPY, ..pixel_rules(byte_bits) };
        let matcher = Matcher::<1, WAYS>::new(width * N, height, rules);
        encoder(PngFilter::None).compress(patch, matcher)
    } else {
        let matcher = Matcher::<N, WAYS>::new(width, height, pixel_rules(ZOOMED_BYTE_BITS * N as i32));
        encoder(PngFilter::None).compress(patch, matcher)
    }
}

/// Takes the literals and copies of unzoomed rows of `N`-byte pixels, and gives deflate those of the zoomed scanlines.
struct ScanlineEncoder<const N: usize> {
    deflate: Deflate,
    /// The filter of each scanline that does not repeat the one above.
    filter: PngFilter,
    zoom: usize,
    level: Level,
}

impl<const N: usize> ScanlineEncoder<N> {
    fn compress<const M: usize, const W: usize>(mut self, patch: &FramePatch, mut matcher: Matcher<M, W>) -> Vec<u8> {
        let mut builder = ScanlineBuilder::<N>::new(self.filter, patch.width(), self.zoom, self.level);
        let mut checksum = ScanlineChecksum::default();
        // Each scanline's pixels come after one byte that names its filter.
        let mut stream_offset = 1;
        patch.each_distinct_row(|above, row, times| {
            let line = builder.build(above, row);
            self.begin_scanline(self.filter as u8);
            checksum.add_line(self.filter, line.zoomed);
            matcher.add_row(line.unzoomed, stream_offset, &mut self);

            let scanlines = times * self.zoom;
            for _ in 1..scanlines {
                self.begin_scanline(UP_FILTER);
                self.deflate.push_zeros(line.zoomed.len());
                checksum.add_repeat(line.zoomed.len());
            }
            stream_offset += scanlines * (1 + line.zoomed.len());
        });
        self.deflate.finish(checksum.finish())
    }

    fn begin_scanline(&mut self, filter: u8) {
        self.deflate.write_block_if_full();
        self.deflate.tokens.literals.push(filter);
    }

    /// Whether the zoom follows each pixel with zeros, where it would otherwise repeat the pixel.
    fn is_filtered(&self) -> bool {
        self.filter == PngFilter::Paeth
    }
}

impl<const N: usize> MatchSink for ScanlineEncoder<N> {
    #[inline(always)]
    fn literals(&mut self, bytes: &[u8]) {
        if self.zoom == 1 {
            self.deflate.tokens.literals.extend_from_slice(bytes);
            return;
        }
        let zeros_after_pixel = N * (self.zoom - 1);
        let shortest_copy = if self.is_filtered() { SHORTEST_FILTERED_COPY } else { SHORTEST_COPY };
        for run in bytes.as_chunks::<N>().0.chunk_by(|a, b| a == b) {
            let pixel = &run[0];
            if self.is_filtered() && *pixel != [0; N] {
                for _ in run {
                    self.deflate.tokens.literals.extend(pixel);
                    self.deflate.push_zeros(zeros_after_pixel);
                }
            } else {
                self.deflate.push_run(pixel, run.len() * self.zoom, shortest_copy);
            }
        }
    }

    #[inline(always)]
    fn copy(&mut self, bytes: &[u8], distance: usize) {
        // A run of one colour can be copied from the zoomed pixel just before, which has a shorter code.
        let is_run = distance == N * self.zoom && !self.is_filtered();
        let distance = if is_run { N } else { distance };
        self.deflate.tokens.push_copy(bytes.len() * self.zoom, distance);
    }
}
