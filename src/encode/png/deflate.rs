//! Literals and copies as a zlib stream.

use crate::encode::lz::{Bits, Burst, Code, LONGEST_CODE, PackedLengths, Ranged, Script};

pub(super) const WINDOW: usize = 32 << 10;
pub(super) const SHORTEST_COPY: usize = 3;
/// Differences make cheap literals, so a shorter copy of them would not repay its time.
pub(super) const SHORTEST_COPY_OF_DIFFERENCES: usize = 6;
const LONGEST_COPY: u32 = 258;
/// A block ends at about this many literals and steps, so that its codes suit its part of the picture.
const BLOCK: usize = 96 << 10;

const END_OF_BLOCK: usize = 256;
const LONGEST_COPY_SYMBOL: usize = 285;
const LENGTH_ORDER: [u8; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

pub(super) struct Deflate {
    pub script: Script<u8>,
    bits: Bits,
}

impl Deflate {
    pub fn new() -> Self {
        Self { script: Script::default(), bits: begin() }
    }

    /// Adds some bytes so many times over, which is at least once. Fewer repeats than `shortest_copy` stay literals.
    #[inline(always)]
    pub fn run<const N: usize>(&mut self, bytes: &[u8; N], times: usize, shortest_copy: usize) {
        let repeated = N * (times - 1);
        self.script.literals.extend(bytes);
        if repeated >= shortest_copy {
            self.script.copy(repeated, N);
        } else {
            (1..times).for_each(|_| self.script.literals.extend(bytes));
        }
    }

    #[inline(always)]
    pub fn zeros(&mut self, count: usize) {
        self.run(&[0], count, SHORTEST_COPY_OF_DIFFERENCES);
    }

    /// Writes what waits, if there is a block's worth.
    pub fn settle(&mut self) {
        if self.script.literals.len() + 3 * self.script.steps.len() >= BLOCK {
            self.block(false);
        }
    }

    /// `checksum` is the Adler-32 of all that the stream stands for.
    pub fn finish(mut self, checksum: u32) -> Vec<u8> {
        self.block(true);
        end(self.bits, checksum)
    }

    fn block(&mut self, is_last: bool) {
        let mut counts = Counts::default();
        counts.symbols[..END_OF_BLOCK].copy_from_slice(&estimated_counts(&self.script.literals));
        self.script.steps.iter().for_each(|step| counts.add_copy(step.length, step.distance));
        let codes = Codes::new(&counts, LONGEST_CODE);
        codes.put_header(&mut self.bits, is_last);
        let copies: usize = self.script.steps.iter().map(|step| (step.length / LONGEST_COPY + 2) as usize).sum();
        self.bits.burst(
            fearless_simd::Level::new(),
            2 * self.script.literals.len() + 6 * copies,
            #[inline(always)]
            |bits| put_script(bits, &self.script, &codes),
        );
        codes.put_end(&mut self.bits);
        self.script.clear();
    }
}

/// The start of a zlib stream.
pub(super) fn begin() -> Bits {
    let mut bits = Bits::default();
    bits.put_all([(0x78, 8), (0x01, 8)]);
    bits
}

pub(super) fn end(bits: Bits, checksum: u32) -> Vec<u8> {
    let mut stream = bits.finish();
    stream.extend(checksum.to_be_bytes());
    stream
}

/// How often a block has each literal, length and distance.
pub(super) struct Counts {
    pub symbols: [u32; 286],
    distances: [u32; 30],
}

impl Default for Counts {
    fn default() -> Self {
        Self { symbols: std::array::from_fn(|symbol| (symbol == END_OF_BLOCK).into()), distances: [0; 30] }
    }
}

impl Counts {
    #[inline(always)]
    pub fn add_copy(&mut self, length: u32, distance: u32) {
        for (length, times) in cut(length) {
            self.symbols[length.symbol] += times;
            self.distances[Ranged::new(distance - 1, 1).symbol] += times;
        }
    }
}

/// The codes of one block.
pub(super) struct Codes {
    symbols: Code<286>,
    distances: Code<30>,
}

impl Codes {
    pub fn new(counts: &Counts, longest: u8) -> Self {
        Self { symbols: Code::limited(&counts.symbols, longest), distances: Code::new(&counts.distances) }
    }

    pub fn put_header(&self, bits: &mut Bits, is_last: bool) {
        const OWN_CODES: u32 = 2;
        let (symbol_lengths, distance_lengths) = (self.symbols.lengths(), self.distances.lengths());
        let lengths = [used(&symbol_lengths), used(&distance_lengths)];
        let counts = lengths.map(|lengths| lengths.len() as u32);
        bits.put_all([(is_last.into(), 1), (OWN_CODES, 2), (counts[0] - 257, 5), (counts[1] - 1, 5)]);
        let packed = PackedLengths::new(&lengths.concat());
        packed.put_code(bits, LENGTH_ORDER);
        packed.put_lengths(bits);
    }

    #[inline(always)]
    pub fn literal(&self, byte: u8) -> (u32, u32) {
        self.symbols.word(byte)
    }

    #[inline(always)]
    pub fn put_four(&self, bits: &mut Burst, [a, b, c, d]: [u8; 4]) {
        bits.put_all([self.literal(a), self.literal(b), self.literal(c), self.literal(d)]);
    }

    /// The fields of a copy that is shorter than the longest.
    pub fn short_copy(&self, length: u32, distance: u32) -> [(u32, u32); 4] {
        self.fields(ranged_length(length), Ranged::new(distance - 1, 1))
    }

    /// Writes a copy of any length; nothing, for a length of 0.
    #[inline(always)]
    pub fn put_copy(&self, bits: &mut Burst, length: u32, distance: u32) {
        let distance = Ranged::new(distance.saturating_sub(1), 1);
        for (length, times) in cut(length) {
            (0..times).for_each(|_| bits.put_all(self.fields(length, distance)));
        }
    }

    #[inline(always)]
    fn fields(&self, length: Ranged, distance: Ranged) -> [(u32, u32); 4] {
        [self.symbols.word(length.symbol), length.extra, self.distances.word(distance.symbol), distance.extra]
    }

    pub fn put_end(&self, bits: &mut Bits) {
        bits.put_all([self.symbols.word(END_OF_BLOCK)]);
    }
}

/// About how often each byte occurs, and never 0 for one that does.
fn estimated_counts(literals: &[u8]) -> [u32; 256] {
    // Counting a fifth of a long block saves a tenth of a frame's time, and costs 0.3% in size.
    let step = if literals.len() > BLOCK / 4 { 5 } else { 1 };
    // With several tables, an addition seldom waits for the one before.
    let (mut tables, (fours, rest)) = ([[0; 256]; 4], literals.as_chunks::<4>());
    for four in fours.iter().step_by(step) {
        (0..4).for_each(|table| tables[table][usize::from(four[table])] += step as u32);
    }
    rest.iter().for_each(|&literal| tables[0][usize::from(literal)] += 1);
    std::array::from_fn(|byte| tables.iter().map(|table| table[byte]).sum::<u32>() + u32::from(step > 1))
}

#[inline(always)]
fn put_script(bits: &mut Burst, script: &Script<u8>, codes: &Codes) {
    for (literals, length, distance) in script.parts() {
        let (fours, rest) = literals.as_chunks();
        for &four in fours {
            codes.put_four(bits, four);
        }
        for &literal in rest {
            bits.put_all([codes.literal(literal)]);
        }
        codes.put_copy(bits, length, distance);
    }
}

#[inline(always)]
fn ranged_length(length: u32) -> Ranged {
    let ranged = Ranged::new(length.saturating_sub(SHORTEST_COPY as u32), 2);
    Ranged { symbol: END_OF_BLOCK + 1 + ranged.symbol, ..ranged }
}

/// Cuts a copy into lengths that deflate has, and gives each with how many times it comes.
#[inline(always)]
fn cut(length: u32) -> [(Ranged, u32); 3] {
    let shortest = SHORTEST_COPY as u32;
    // If the longest copies would leave too little for a last one, a shortest one goes first.
    let lead = u32::from((1..shortest).contains(&(length % LONGEST_COPY)));
    let (whole, rest) = ((length - lead * shortest) / LONGEST_COPY, (length - lead * shortest) % LONGEST_COPY);
    let longest = Ranged { symbol: LONGEST_COPY_SYMBOL, extra: (0, 0) };
    [(ranged_length(shortest), lead), (longest, whole), (ranged_length(rest), u32::from(rest > 0))]
}

/// Up to the last symbol that has a code.
fn used(lengths: &[u8]) -> &[u8] {
    &lengths[..lengths.iter().rposition(|&length| length > 0).map_or(0, |last| last + 1)]
}
