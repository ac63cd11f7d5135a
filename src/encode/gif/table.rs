//! LZW's table of strings, which crosses a run of one colour in a single step.

use super::lzw::{StringParser, TABLE_SIZE};

/// The hash table has eight slots for each string, so that a search seldom looks at a second.
const SLOT_BITS: u32 = 15;
/// A run at least this long is looked up whole, and not pixel by pixel.
const LONG_RUN: usize = 8;
/// A string that ends in a run at least this long may be better ended before it.
const RUN_WORTH_A_LOOK: usize = 5;

/// A random odd number for each index, from Knuth's 64-bit linear congruential generator.
static SCRAMBLE: [u32; 256] = {
    let mut table = [0; 256];
    let mut state = 1u64;
    let mut index = 0;
    while index < 256 {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        table[index] = (state >> 32) as u32 | 1;
        index += 1;
    }
    table
};

pub(super) struct StringTable {
    /// An open hash table of `prefix << 20 | pixel << 12 | symbol`, or 0 where it is vacant.
    ///
    /// A string's slot comes from a hash of its pixels, not from its prefix, so the processor can fetch the slots of
    /// the next pixels without waiting for this one's. That is a fifth quicker on pixel art.
    slots: Box<[u32; 1 << SLOT_BITS]>,
    /// For each index, the symbol and hash of each run of it, from one pixel up.
    runs: Box<[Vec<(u32, u32)>; 256]>,
    /// For each index, the symbol of its longest run.
    longest: [u32; 256],
    /// The next symbol to be defined.
    next: u32,
}

impl Default for StringTable {
    fn default() -> Self {
        Self { slots: bytemuck::zeroed_box(), runs: Box::new([const { Vec::new() }; 256]), longest: [0; 256], next: 0 }
    }
}

/// Takes the longest string that is exactly the pixels, or nearly always the longest if it `looks_ahead`.
pub(super) struct ExactParser<'a> {
    pub table: &'a mut StringTable,
    pub looks_ahead: bool,
}

impl StringParser for ExactParser<'_> {
    fn reset(&mut self, reserved: usize) {
        let table = &mut *self.table;
        table.slots.fill(0);
        for (index, runs) in table.runs.iter_mut().enumerate().take(reserved - 2) {
            runs.clear();
            runs.push((index as u32, SCRAMBLE[index]));
            table.longest[index] = index as u32;
        }
        table.next = reserved as u32;
    }

    fn parse(&mut self, pixels: &[u8], at: usize, count: usize, symbols: &mut Vec<u16>) -> usize {
        self.table.parse(pixels, at, count, self.looks_ahead, symbols)
    }
}

impl StringTable {
    #[inline(never)]
    fn parse(&mut self, pixels: &[u8], mut at: usize, count: usize, looks_ahead: bool, out: &mut Vec<u16>) -> usize {
        // Copies of these two stay in registers, where the originals would be stored after each string.
        let mut symbols = std::mem::take(out);
        let mut next = self.next;
        let mut found_ahead = None;
        for _ in 0..count {
            let start = found_ahead.take().unwrap_or_else(|| self.first_run(pixels, at));
            let mut found = self.extended(pixels, start);
            if looks_ahead && begins_run::<RUN_WORTH_A_LOOK>(pixels, found.end - 1) {
                (found, found_ahead) = self.before_run(pixels, at, found);
            }
            symbols.push(found.symbol as u16);
            at = found.end;
            let Some(&pixel) = pixels.get(at) else { break };
            if next < TABLE_SIZE as u32 {
                self.learn(found, pixel, next);
                next += 1;
            }
        }
        *out = symbols;
        self.next = next;
        at
    }

    /// Gives `symbol` to the string that is longer than `found` by `pixel`, unless the table has that already.
    #[inline(always)]
    fn learn(&mut self, found: StringMatch, pixel: u8, symbol: u32) {
        let Some(slot) = found.vacancy else { return };
        self.slots[slot] = found.symbol << 20 | u32::from(pixel) << 12 | symbol;
        if self.longest[usize::from(pixel)] == found.symbol {
            self.longest[usize::from(pixel)] = symbol;
            self.runs[usize::from(pixel)].push((symbol, hashed(found.hash, pixel)));
        }
    }

    #[inline(always)]
    fn longest_match(&self, pixels: &[u8], at: usize) -> StringMatch {
        self.extended(pixels, self.first_run(pixels, at))
    }

    /// The pixel at `at`, or as much of a long run from there as the table has.
    #[inline(always)]
    fn first_run(&self, pixels: &[u8], at: usize) -> StringMatch {
        let first = pixels[at];
        if !begins_run::<LONG_RUN>(pixels, at) {
            return StringMatch {
                symbol: first.into(),
                hash: SCRAMBLE[usize::from(first)],
                end: at + 1,
                vacancy: None,
            };
        }
        let runs = &self.runs[usize::from(first)];
        let extra = run_length(&pixels[at + 1..], first, runs.len() - 1);
        let (symbol, hash) = runs[extra];
        StringMatch { symbol, hash, end: at + 1 + extra, vacancy: None }
    }

    /// A match, made as long as the table allows.
    #[inline(always)]
    fn extended(&self, pixels: &[u8], StringMatch { mut symbol, mut hash, mut end, .. }: StringMatch) -> StringMatch {
        while let Some(&pixel) = pixels.get(end) {
            let longer = hashed(hash, pixel);
            let key = symbol << 8 | u32::from(pixel);
            let mut slot = (longer >> (32 - SLOT_BITS)) as usize;
            while self.slots[slot] != 0 && self.slots[slot] >> 12 != key {
                slot = (slot + 1) % self.slots.len();
            }
            if self.slots[slot] == 0 {
                return StringMatch { symbol, hash, end, vacancy: Some(slot) };
            }
            symbol = self.slots[slot] % TABLE_SIZE as u32;
            hash = longer;
            end += 1;
        }
        StringMatch { symbol, hash, end, vacancy: None }
    }

    /// Ends a match before the run that it stopped in, if the next then reaches further. Zoomed art gets 3% smaller.
    ///
    /// Also gives the next match, as far as it looked.
    #[inline(never)]
    fn before_run(&self, pixels: &[u8], at: usize, found: StringMatch) -> (StringMatch, Option<StringMatch>) {
        let color = pixels[found.end];
        if run_length(&pixels[at..found.end], color, usize::MAX) == found.end - at {
            return (found, None);
        }
        let run = found.end - pixels[..found.end].iter().rev().take_while(|&&pixel| pixel == color).count();
        let early = self.longest_match(pixels, run);
        let late = self.longest_match(pixels, found.end);
        if early.end > late.end { (self.longest_match(&pixels[..run], at), Some(early)) } else { (found, Some(late)) }
    }
}

/// A string of the table that the pixels begin with.
#[derive(Clone, Copy)]
struct StringMatch {
    symbol: u32,
    hash: u32,
    /// The first pixel after it.
    end: usize,
    /// The slot for the string that is one pixel longer, unless the table has that already.
    vacancy: Option<usize>,
}

/// The hash of a string that is one pixel longer.
#[inline(always)]
fn hashed(hash: u32, pixel: u8) -> u32 {
    hash.wrapping_mul(5).wrapping_add(SCRAMBLE[usize::from(pixel)])
}

/// Whether `LENGTH` pixels from `at` on are all alike.
#[inline(always)]
fn begins_run<const LENGTH: usize>(pixels: &[u8], at: usize) -> bool {
    pixels[at..].first_chunk::<LENGTH>().is_some_and(|run| *run == [run[0]; LENGTH])
}

/// How many pixels at the start are `index`, up to `most`.
#[inline(always)]
pub(super) fn run_length(pixels: &[u8], index: u8, most: usize) -> usize {
    let (words, rest) = pixels.as_chunks::<16>();
    let mut length = 0;
    for word in words {
        let differences = u128::from_le_bytes(*word) ^ u128::from_le_bytes([index; 16]);
        if differences != 0 || length >= most {
            return (length + differences.trailing_zeros() as usize / 8).min(most);
        }
        length += 16;
    }
    (length + rest.iter().take_while(|&&pixel| pixel == index).count()).min(most)
}
