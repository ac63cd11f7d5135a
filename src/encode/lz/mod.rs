//! What deflate and lossless WebP share: LZ77, and then Huffman codes.
//!
//! LZ77 cuts data into **literals**, which are stored as they are, and **copies**, which say how many bytes or pixels
//! to repeat (the length) and from how far back (the distance).
//!
//! The search works on whole pixels before the zoom, and knows where the row above is. That is why this is not a
//! library: `image-webp`, which has no palette and finds only runs, made pixel art 2 to 3.5 times as large.

mod bits;
mod huffman;
mod matcher;

pub(super) use bits::{BitField, Bits, Burst};
pub(super) use huffman::{HuffmanCode, LENGTH_SYMBOLS, LONGEST_CODEWORD, PackedLengths, without_trailing_zeros};
pub(super) use matcher::{MatchRules, MatchSink, Matcher, common_prefix};

/// A copy, which may be longer than the format allows. It is cut up as it is written.
#[derive(Clone, Copy)]
pub(super) struct BackReference {
    /// How many literals come between the copy before and this one.
    pub literals_before: u32,
    pub length: u32,
    /// In the format's own terms: bytes for deflate, and a distance code for WebP.
    pub distance: u32,
}

/// Literals of type `L` and copies, held until all are counted and their Huffman codes can be chosen.
#[derive(Default)]
pub(super) struct TokenBuffer<L> {
    /// Every literal, in order. Pushing one puts it after the last copy.
    pub literals: Vec<L>,
    pub copies: Vec<BackReference>,
    /// How many of the literals come before the last copy.
    literals_before_last_copy: usize,
}

impl<L> TokenBuffer<L> {
    /// Adds a copy, or lengthens the last one if this carries it on.
    #[inline(always)]
    pub fn push_copy(&mut self, length: usize, distance: usize) {
        let copy = BackReference {
            literals_before: (self.literals.len() - self.literals_before_last_copy) as u32,
            length: length as u32,
            distance: distance as u32,
        };
        match self.copies.last_mut() {
            Some(last) if copy.literals_before == 0 && last.distance == copy.distance => last.length += copy.length,
            _ => self.copies.push(copy),
        }
        self.literals_before_last_copy = self.literals.len();
    }

    /// Each run of literals, with the length and distance of the copy after it. After the last, the length is 0.
    #[inline(always)]
    pub fn sequences(&self) -> impl Iterator<Item = (&[L], u32, u32)> {
        let (mut remaining, trailing) = self.literals.split_at(self.literals_before_last_copy);
        let with_copies = self.copies.iter().map(move |copy| {
            let (literals, later) = remaining.split_at(copy.literals_before as usize);
            remaining = later;
            (literals, copy.length, copy.distance)
        });
        with_copies.chain([(trailing, 0, 0)])
    }

    pub fn clear(&mut self) {
        self.literals.clear();
        self.copies.clear();
        self.literals_before_last_copy = 0;
    }
}

/// A length or a distance as both formats store it: a symbol that names a range, and extra bits for the place in it.
#[derive(Clone, Copy)]
pub(super) struct RangeSymbol {
    pub symbol: usize,
    pub extra: BitField,
}

impl RangeSymbol {
    /// For a `number` counted from 0, where the ranges double in size after every 2^`precision` symbols.
    #[inline(always)]
    pub fn new(number: u32, precision: u32) -> Self {
        // As in floating point, the symbol holds the exponent and the leading bits.
        let extra_bits = (number | 1 << precision).ilog2() - precision;
        let symbol = (extra_bits << precision) + (number >> extra_bits);
        let extra = number & ((1 << extra_bits) - 1);
        Self { symbol: symbol as usize, extra: (extra, extra_bits) }
    }
}
