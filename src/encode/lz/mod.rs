//! What deflate and lossless WebP share: copies of earlier pixels, then Huffman codes.
//!
//! The search works on whole pixels before the zoom, and knows where the row above is. That is why these are not
//! libraries: a whole render to PNG frames took twice as long through the `png` crate's quick settings, and gave larger
//! files; and `image-webp`, which has no palette and finds only runs, made pixel art 2 to 3.5 times as large.

mod bits;
mod huffman;
mod matcher;

pub(super) use bits::{Bits, Burst};
pub(super) use huffman::{Code, LONGEST_CODE, PackedLengths};
pub(super) use matcher::{Matcher, Stream, Terms};

/// Some literals, and then a copy.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub literals: u32,
    pub length: u32,
    pub distance: u32,
}

/// Literals and copies that wait for their codes.
#[derive(Default)]
pub(super) struct Script<L> {
    pub literals: Vec<L>,
    pub steps: Vec<Step>,
    /// How many literals the steps take.
    taken: usize,
}

impl<L> Script<L> {
    /// Adds a copy, or lengthens the last if this carries it on.
    #[inline(always)]
    pub fn copy(&mut self, length: usize, distance: usize) {
        let step = Step {
            literals: (self.literals.len() - self.taken) as u32,
            length: length as u32,
            distance: distance as u32,
        };
        match self.steps.last_mut() {
            Some(last) if step.literals == 0 && last.distance == step.distance => last.length += step.length,
            _ => self.steps.push(step),
        }
        self.taken = self.literals.len();
    }

    /// Each stretch of literals, with the length and distance of the copy after it. The last has a length of 0.
    #[inline(always)]
    pub fn parts(&self) -> impl Iterator<Item = (&[L], u32, u32)> {
        let (mut rest, last) = self.literals.split_at(self.taken);
        let parts = self.steps.iter().map(move |step| {
            let literals;
            (literals, rest) = rest.split_at(step.literals as usize);
            (literals, step.length, step.distance)
        });
        parts.chain([(last, 0, 0)])
    }

    pub fn clear(&mut self) {
        self.literals.clear();
        self.steps.clear();
        self.taken = 0;
    }
}

/// A number as a symbol for its range, and its place in that range.
#[derive(Clone, Copy)]
pub(super) struct Ranged {
    pub symbol: usize,
    /// Its bits, and their count.
    pub extra: (u32, u32),
}

impl Ranged {
    /// From 0, where each doubling is cut into 2 to the power `precision` ranges.
    #[inline(always)]
    pub fn new(number: u32, precision: u32) -> Self {
        let extra_bits = (number | 1 << precision).ilog2() - precision;
        let symbol = (extra_bits << precision) + (number >> extra_bits);
        Self { symbol: symbol as usize, extra: (number & ((1 << extra_bits) - 1), extra_bits) }
    }
}
