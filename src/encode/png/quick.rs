//! Image data in one pass, with no search: differences, in which whole words of zeros become runs.
//!
//! The code is chosen beforehand from a few rows, so that bits are written as the lines are made.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64, u64x8};

use super::{
    deflate::{self, Codes, Counts, SHORTEST_COPY},
    filter::Filter,
    line::{Checksum, Liner},
};
use crate::encode::{lz::Burst, patch::Patch};

const FILTER: Filter = Filter::Paeth;
const WORD: usize = 8;
/// Two literals and their count of bits then fit 32 bits, and so does a short run.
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
    let tables = dispatch!(Level::new(), _ => Tables::new(&codes));
    patch.each_distinct_row(|above, row, times| {
        let ((_, line), repeats) = (liner.line(above, row), times * zoom - 1);
        checksum.add_line(FILTER, line);
        (0..repeats).for_each(|_| checksum.add_zeros(FILTER, line.len()));
        let most_bytes = 2 * line.len() + (1 + repeats) * (16 + line.len() / 128);
        dispatch!(Level::new(), simd => bits.with_room(
            most_bytes,
            #[inline(always)]
            |bits| take_lines(simd, line, repeats, &mut Writer { bits, codes: &codes, tables: &tables }),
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

    /// A word that is not all zeros, after `gap` words that are.
    #[inline(always)]
    fn word(&mut self, gap: usize, word: &[u8; WORD]) {
        self.zeros(gap * WORD);
        word.iter().for_each(|&byte| self.literal(byte));
    }
}

/// Gives `tokens` a line, and then so many more that repeat it.
#[inline(always)]
fn take_lines<S: Simd>(simd: S, line: &[u8], repeats: usize, tokens: &mut impl Tokens) {
    let ((words, tail), mut done) = (line.as_chunks::<WORD>(), 0);
    tokens.literal(FILTER as u8);
    for (stretch, start) in words.chunks(64).zip((0..).step_by(64)) {
        // Going by a mask costs one mispredicted branch for a stretch, where testing each word would cost one a run.
        let mut left = nonzero_words(simd, stretch);
        while left != 0 {
            let at = start + left.trailing_zeros() as usize;
            tokens.word(at - done, &words[at]);
            (done, left) = (at + 1, left & (left - 1));
        }
    }
    let tail = if tail.iter().all(|&byte| byte == 0) { &[] } else { tail };
    tokens.zeros(line.len() - tail.len() - done * WORD);
    tail.iter().for_each(|&byte| tokens.literal(byte));
    for _ in 0..repeats {
        tokens.literal(FILTER as u8);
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

/// The codes of what a [`Writer`] takes in one step.
struct Tables {
    /// For each two literals, their bits above six bits of count.
    pairs: Box<[u32; 1 << 16]>,
    /// For each number of words of zeros, its bits and their count.
    runs: [(u32, u32); SHORT_RUN + 1],
}

impl Tables {
    #[inline(always)]
    fn new(codes: &Codes) -> Self {
        let literals: [(u32, u32); 256] = std::array::from_fn(|byte| codes.literal(byte as u8));
        let (bits, counts) = (literals.map(|(bits, _)| bits), literals.map(|(_, count)| count));
        let mut pairs: Box<[u32; 1 << 16]> = bytemuck::zeroed_box();
        for (row, (second, second_count)) in pairs.chunks_exact_mut(256).zip(literals) {
            for (pair, (&first, &first_count)) in row.iter_mut().zip(bits.iter().zip(&counts)) {
                *pair = (second << first_count | first) << 6 | (first_count + second_count);
            }
        }
        let run = |words: usize| {
            let Some(repeats) = (words * WORD).checked_sub(1) else { return (0, 0) };
            let fields = [codes.literal(0)].into_iter().chain(codes.short_copy(repeats as u32, 1));
            fields.fold((0, 0), |(all, total), (bits, count)| (all | bits.unbounded_shl(total), total + count))
        };
        Self { pairs, runs: std::array::from_fn(run) }
    }
}

struct Writer<'a, 'b> {
    bits: &'a mut Burst<'b>,
    codes: &'a Codes,
    tables: &'a Tables,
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
    fn word(&mut self, gap: usize, word: &[u8; WORD]) {
        match self.tables.runs.get(gap) {
            Some(&run) => self.bits.put_all([run]),
            None => self.zeros(gap * WORD),
        }
        let pair = |at: usize| {
            let pair = self.tables.pairs[usize::from(u16::from_le_bytes([word[at], word[at + 1]]))];
            (pair >> 6, pair & 63)
        };
        self.bits.put_all([pair(0), pair(2)]);
        self.bits.put_all([pair(4), pair(6)]);
    }
}
