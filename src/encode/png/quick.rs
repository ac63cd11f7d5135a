//! Image data in one pass, with no search: differences, in which whole words of zeros become runs.
//!
//! The code is chosen beforehand from a few rows, so that bits are written as the lines are made.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64, u64x8};

use super::{
    deflate::{self, Codes, Counts, SHORTEST_COPY},
    filter::{Filter, REPEAT},
    line::{Checksum, Liner},
};
use crate::encode::{lz::Burst, patch::Patch};

const FILTER: Filter = Filter::Paeth;
const WORD: usize = 8;
/// The bits of a short run then fit in 32.
const LONGEST_CODE: u8 = 13;
/// A run of up to this many words takes one copy.
const SHORT_RUN: usize = 32;
/// Every symbol needs a code, in case it is in a row that was not sampled. One that was counts this much more.
const SAMPLE_WEIGHT: u32 = 32;

/// For pixels of `N` bytes.
pub(super) fn compress<const N: usize>(patch: &Patch, zoom: usize) -> Vec<u8> {
    let (mut liner, mut counts) = (Liner::<N>::new(FILTER, patch.width(), zoom), Counts::default());
    patch.sample(|above, row| {
        let (_, line) = liner.line(above, row);
        dispatch!(Level::new(), simd => take_lines(simd, line, zoom - 1, &mut counts));
    });
    counts.symbols.iter_mut().for_each(|count| *count = *count * SAMPLE_WEIGHT + 1);
    let (codes, mut bits, mut checksum) = (Codes::new(&counts, LONGEST_CODE), deflate::begin(), Checksum::default());
    codes.put_header(&mut bits, true);
    let runs = std::array::from_fn(|words| short_run(&codes, words));
    patch.each_distinct_row(|above, row, times| {
        let ((_, line), repeats) = (liner.line(above, row), times * zoom - 1);
        checksum.add_line(FILTER, line);
        (0..repeats).for_each(|_| checksum.add_repeat(line.len()));
        let most_bytes = 2 * line.len() + (1 + repeats) * (16 + line.len() / 128);
        dispatch!(Level::new(), simd => bits.with_room(
            most_bytes,
            #[inline(always)]
            |bits| take_lines(simd, line, repeats, &mut Writer { bits, codes: &codes, runs: &runs }),
        ));
    });
    codes.put_end(&mut bits);
    deflate::end(bits, checksum.finish())
}

/// Takes lines, to count or to write.
trait Tokens {
    fn literal(&mut self, byte: u8);

    /// Bytes that repeat the one before them.
    fn repeat(&mut self, count: usize);

    #[inline(always)]
    fn zeros(&mut self, count: usize) {
        if count > SHORTEST_COPY {
            self.literal(0);
            self.repeat(count - 1);
        } else {
            (0..count).for_each(|_| self.literal(0));
        }
    }

    /// Some words, after `gap` words of zeros.
    #[inline(always)]
    fn words(&mut self, gap: usize, words: &[[u8; WORD]]) {
        self.zeros(gap * WORD);
        words.as_flattened().iter().for_each(|&byte| self.literal(byte));
    }
}

/// Gives `tokens` a line, and then so many more that repeat it.
#[inline(always)]
fn take_lines<S: Simd>(simd: S, line: &[u8], repeats: usize, tokens: &mut impl Tokens) {
    let ((words, tail), mut done) = (line.as_chunks::<WORD>(), 0);
    tokens.literal(FILTER as u8);
    for (stretch, start) in words.chunks(64).zip((0..).step_by(64)) {
        let mut left = nonzero_words(simd, stretch);
        while left != 0 {
            // Adding its lowest bit carries through the first run of ones.
            let after = left.wrapping_add(left & left.wrapping_neg());
            let [first, end] = [left, after].map(|mask| start + mask.trailing_zeros() as usize);
            tokens.words(first - done, &words[first..end]);
            (done, left) = (end, left & after);
        }
    }
    let tail = if tail.iter().all(|&byte| byte == 0) { &[] } else { tail };
    tokens.zeros(line.len() - tail.len() - done * WORD);
    tail.iter().for_each(|&byte| tokens.literal(byte));
    for _ in 0..repeats {
        tokens.literal(REPEAT);
        tokens.zeros(line.len());
    }
}

/// One bit for each of up to 64 words.
#[inline(always)]
fn nonzero_words<S: Simd>(simd: S, words: &[[u8; WORD]]) -> u64 {
    let ((eights, rest), mut mask) = (words.as_chunks::<8>(), 0);
    for word in rest.iter().rev() {
        mask = mask << 1 | u64::from(*word != [0; WORD]);
    }
    for eight in eights.iter().rev() {
        let zero = u8x64::from_slice(simd, eight.as_flattened()).bitcast::<u64x8<S>>().simd_eq(0);
        mask = mask << 8 | zero.to_bitmask() ^ 255;
    }
    mask
}

impl Tokens for Counts {
    #[inline(always)]
    fn literal(&mut self, byte: u8) {
        self.symbols[usize::from(byte)] += 1;
    }

    #[inline(always)]
    fn repeat(&mut self, count: usize) {
        self.add_copy(count as u32, 1);
    }
}

/// The bits of so many words of zeros, and their count.
fn short_run(codes: &Codes, words: usize) -> (u32, u32) {
    let Some(repeats) = (words * WORD).checked_sub(1) else { return (0, 0) };
    let fields = [codes.literal(0)].into_iter().chain(codes.short_copy(repeats as u32, 1));
    fields.fold((0, 0), |(all, total), (bits, count)| (all | bits.unbounded_shl(total), total + count))
}

struct Writer<'a, 'b> {
    bits: &'a mut Burst<'b>,
    codes: &'a Codes,
    runs: &'a [(u32, u32); SHORT_RUN + 1],
}

impl Tokens for Writer<'_, '_> {
    #[inline(always)]
    fn literal(&mut self, byte: u8) {
        self.bits.put_all([self.codes.literal(byte)]);
    }

    #[inline(always)]
    fn repeat(&mut self, count: usize) {
        self.codes.put_copy(self.bits, count as u32, 1);
    }

    #[inline(always)]
    fn words(&mut self, gap: usize, words: &[[u8; WORD]]) {
        match self.runs.get(gap) {
            Some(&run) => self.bits.put_all([run]),
            None => self.zeros(gap * WORD),
        }
        for &[a, b, c, d, e, f, g, h] in words {
            self.codes.put_four(self.bits, [a, b, c, d]);
            self.codes.put_four(self.bits, [e, f, g, h]);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{
        base::{Pixmap, Raster, Rgba, Size},
        encode::png::{Effort, still},
    };

    #[test]
    fn another_decoder_reads_back_runs_and_noise_of_every_length() {
        let mut random = fastrand::Rng::with_seed(5);
        for case in 0..60 {
            let (longest_run, zoom, has_alpha) = ([2, 20, 300, 3000][case % 4], [1, 1, 3][case % 3], case % 5 < 2);
            let width = if case < 12 { 128 * (1 + case as u32 % 2) } else { random.u32(1..700) };
            let size = Size::new(width, random.u32(1..12));
            let runs = std::iter::repeat_with(|| {
                vec![
                    Rgba::from_bits(random.u32(..) | if has_alpha { 1 << 24 } else { 255 << 24 });
                    random.usize(1..longest_run)
                ]
            });
            let picture = Raster::Rgba(Pixmap::from_pixels(size, runs.flatten().take(size.area()).collect()).unwrap());

            let file = still::encode(&picture, zoom, has_alpha, Effort::Quick);
            let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
            decoder.ignore_checksums(false);
            decoder.set_transformations(png::Transformations::ALPHA);
            let mut decoded = vec![0; 4 * size.times(zoom).area()];
            decoder.read_info().unwrap().next_frame(&mut decoded).unwrap();
            assert!(decoded == picture.to_pixmap(size.rect(), zoom).bytes(), "case {case}");
        }
    }
}
