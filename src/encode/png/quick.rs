//! Compresses PNG image data in one pass, with no search: rows are filtered, and whole words of zeros become copies.
//!
//! The Huffman code is chosen beforehand from a few rows, so that bits are written as the scanlines are made.
//!
//! On six benchmark scenes, a whole render to PNG frames takes 1.6 to 2.4 times the processor time through the `png`
//! crate's fast mode, whose files are up to 35% larger. Through [`thorough`](super::thorough) it takes 1.2 to 7 times,
//! for files up to 29% smaller.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64, u64x8};

use super::{
    deflate::{self, BlockCodes, SHORTEST_COPY, SymbolCounts},
    filter::{PngFilter, UP_FILTER},
    scanline::{ScanlineBuilder, ScanlineChecksum},
};
use crate::encode::{
    lz::{BitField, Burst},
    patch::FramePatch,
};

const FILTER: PngFilter = PngFilter::Paeth;
/// Zeros are looked for in words of this many bytes.
const WORD: usize = 8;
/// So many words are searched at a time, with a bit for each in a `u64`.
const WORDS_IN_MASK: usize = 64;
/// A run of up to this many words of zeros is one literal and one copy, whose bits are worked out beforehand.
const SHORT_RUN: usize = 32;
/// With codewords no longer than this, the bits of a short run fit in one [`BitField`].
const LONGEST_CODEWORD: u8 = 13;
/// Every symbol is counted once, in case it is in a row that was not sampled. Each one in the sample counts this much.
const SAMPLE_WEIGHT: u32 = 32;

/// The zlib stream of a patch, for a file whose pixels have `N` bytes.
pub(super) fn compress<const N: usize>(patch: &FramePatch, zoom: usize, level: Level) -> Vec<u8> {
    let mut builder = ScanlineBuilder::<N>::new(FILTER, patch.width(), zoom, level);
    let mut counts = SymbolCounts::default();
    patch.each_sampled_row(|above, row| {
        let line = builder.build(above, row).zoomed;
        dispatch!(level, simd => tokenize(simd, line, zoom - 1, &mut counts));
    });
    for count in &mut counts.symbols {
        *count = *count * SAMPLE_WEIGHT + 1;
    }
    let codes = BlockCodes::new(&counts, LONGEST_CODEWORD);
    let short_runs = std::array::from_fn(|words| short_run(&codes, words));

    let mut bits = deflate::begin_stream();
    let mut checksum = ScanlineChecksum::default();
    codes.put_header(&mut bits, true);
    patch.each_distinct_row(|above, row, times| {
        let line = builder.build(above, row).zoomed;
        let repeats = times * zoom - 1;
        checksum.add_line(FILTER, line);
        for _ in 0..repeats {
            checksum.add_repeat(line.len());
        }
        // A literal takes under 2 bytes. Zeros take 2 for each copy of 258, and under 16 to begin and end a scanline.
        let most_bytes = 2 * line.len() + (1 + repeats) * (16 + line.len() / 128);
        dispatch!(level, simd => bits.with_room(
            most_bytes,
            #[inline(always)]
            |bits| tokenize(simd, line, repeats, &mut RunWriter { bits, codes: &codes, short_runs: &short_runs }),
        ));
    });
    codes.put_end(&mut bits);
    deflate::end_stream(bits, checksum.finish())
}

/// Takes scanlines as literals and runs, to count their symbols or to write them.
trait RunSink {
    fn literal(&mut self, byte: u8);

    /// Takes `count` bytes that repeat the one before them.
    fn repeat(&mut self, count: usize);

    #[inline(always)]
    fn zeros(&mut self, count: usize) {
        if count > SHORTEST_COPY {
            self.literal(0);
            self.repeat(count - 1);
        } else {
            for _ in 0..count {
                self.literal(0);
            }
        }
    }

    /// Takes `zero_words` words of zeros, and then `words` as literals.
    #[inline(always)]
    fn zeros_then_words(&mut self, zero_words: usize, words: &[[u8; WORD]]) {
        self.zeros(zero_words * WORD);
        for &byte in words.as_flattened() {
            self.literal(byte);
        }
    }
}

/// Gives `sink` a scanline, and then `repeats` more that are the same.
#[inline(always)]
fn tokenize<S: Simd>(simd: S, line: &[u8], repeats: usize, sink: &mut impl RunSink) {
    sink.literal(FILTER as u8);
    let (words, tail) = line.as_chunks::<WORD>();
    let mut words_given = 0;
    for (index, group) in words.chunks(WORDS_IN_MASK).enumerate() {
        let group_start = index * WORDS_IN_MASK;
        let mut mask = nonzero_words(simd, group);
        while mask != 0 {
            // Adding the lowest set bit carries through the first run of ones, and sets the bit after it.
            let lowest_bit = mask & mask.wrapping_neg();
            let carried = mask.wrapping_add(lowest_bit);
            let first = group_start + mask.trailing_zeros() as usize;
            let end = group_start + carried.trailing_zeros() as usize;
            sink.zeros_then_words(first - words_given, &words[first..end]);
            words_given = end;
            mask &= carried;
        }
    }

    // The bytes after the last whole word join the final run if they are zeros too.
    let tail = if tail.iter().all(|&byte| byte == 0) { &[] } else { tail };
    sink.zeros(line.len() - tail.len() - words_given * WORD);
    for &byte in tail {
        sink.literal(byte);
    }

    for _ in 0..repeats {
        sink.literal(UP_FILTER);
        sink.zeros(line.len());
    }
}

/// A bit for each of up to 64 words, the first lowest, which is set unless the word is all zeros.
#[inline(always)]
fn nonzero_words<S: Simd>(simd: S, words: &[[u8; WORD]]) -> u64 {
    let (eights, rest) = words.as_chunks::<8>();
    let mut mask = 0;
    for word in rest.iter().rev() {
        mask = mask << 1 | u64::from(*word != [0; WORD]);
    }
    for eight in eights.iter().rev() {
        let vector: u64x8<S> = u8x64::from_slice(simd, eight.as_flattened()).bitcast();
        let nonzero = vector.simd_eq(0).to_bitmask() ^ 0xff;
        mask = mask << 8 | nonzero;
    }
    mask
}

impl RunSink for SymbolCounts {
    #[inline(always)]
    fn literal(&mut self, byte: u8) {
        self.symbols[usize::from(byte)] += 1;
    }

    #[inline(always)]
    fn repeat(&mut self, count: usize) {
        self.add_copy(count as u32, 1);
    }
}

/// All the bits of a run of up to [`SHORT_RUN`] words of zeros.
fn short_run(codes: &BlockCodes, words: usize) -> BitField {
    if words == 0 {
        return (0, 0);
    }
    let (mut joined, mut joined_count) = codes.literal(0);
    for (value, count) in codes.short_copy((words * WORD - 1) as u32, 1) {
        joined |= value.unbounded_shl(joined_count);
        joined_count += count;
    }
    (joined, joined_count)
}

/// Writes literals and runs in codes that are already chosen.
struct RunWriter<'a, 'b> {
    bits: &'a mut Burst<'b>,
    codes: &'a BlockCodes,
    /// The [`short_run`] of each number of words.
    short_runs: &'a [BitField; SHORT_RUN + 1],
}

impl RunSink for RunWriter<'_, '_> {
    #[inline(always)]
    fn literal(&mut self, byte: u8) {
        self.bits.put_all([self.codes.literal(byte)]);
    }

    #[inline(always)]
    fn repeat(&mut self, count: usize) {
        self.codes.put_copy(self.bits, count as u32, 1);
    }

    #[inline(always)]
    fn zeros_then_words(&mut self, zero_words: usize, words: &[[u8; WORD]]) {
        match self.short_runs.get(zero_words) {
            Some(&run) => self.bits.put_all([run]),
            None => self.zeros(zero_words * WORD),
        }
        for &[a, b, c, d, e, f, g, h] in words {
            self.codes.put_four_literals(self.bits, [a, b, c, d]);
            self.codes.put_four_literals(self.bits, [e, f, g, h]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        base::{Pixmap, Raster, Rgba, Size},
        encode::png::{Effort, still},
    };

    #[test]
    fn another_decoder_reads_back_runs_and_noise_of_every_length() {
        let mut random = fastrand::Rng::with_seed(5);
        for case in 0..60 {
            let longest_run = [2, 20, 300, 3000][case % 4];
            let zoom = [1, 1, 3][case % 3];
            let has_alpha = case % 5 < 2;
            // The first cases have rows that fill their masks exactly.
            let width = if case < 12 { 128 * (1 + case as u32 % 2) } else { random.u32(1..700) };
            let size = Size::new(width, random.u32(1..12));
            let mut pixels = Vec::new();
            while pixels.len() < size.area() {
                let alpha = if has_alpha { random.u8(1..) } else { 255 };
                let color = Rgba { a: alpha, ..Rgba::from_bits(random.u32(..)) };
                pixels.resize(pixels.len() + random.usize(1..longest_run), color);
            }
            pixels.truncate(size.area());
            let picture = Raster::Rgba(Pixmap::from_pixels(size, pixels).unwrap());

            let file = still::encode(&picture, zoom, has_alpha, Effort::Quick, Level::new());
            let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
            decoder.ignore_checksums(false);
            decoder.set_transformations(png::Transformations::ALPHA);
            let mut decoded = vec![0; 4 * size.times(zoom).area()];
            decoder.read_info().unwrap().next_frame(&mut decoded).unwrap();
            assert!(decoded == picture.to_pixmap(size.rect(), zoom).bytes(), "case {case}");
        }
    }
}
