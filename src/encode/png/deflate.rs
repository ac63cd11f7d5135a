//! Literals and copies as a zlib stream.

use crate::encode::lz::{Bits, Burst, Code, PackedLengths, Ranged, Script};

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
        let mut bits = Bits::default();
        bits.put_all([(0x78, 8), (0x01, 8)]);
        Self { script: Script::default(), bits }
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
        let mut stream = self.bits.finish();
        stream.extend(checksum.to_be_bytes());
        stream
    }

    fn block(&mut self, is_last: bool) {
        const OWN_CODES: u32 = 2;
        let (symbols, distances) = self.codes();
        let (symbol_lengths, distance_lengths) = (symbols.lengths(), distances.lengths());
        let lengths = [used(&symbol_lengths), used(&distance_lengths)];
        let counts = lengths.map(|lengths| lengths.len() as u32);
        self.bits.put_all([(is_last.into(), 1), (OWN_CODES, 2), (counts[0] - 257, 5), (counts[1] - 1, 5)]);
        let packed = PackedLengths::new(&lengths.concat());
        packed.put_code(&mut self.bits, LENGTH_ORDER);
        packed.put_lengths(&mut self.bits);

        let copies: usize = self.script.steps.iter().map(|step| (step.length / LONGEST_COPY + 2) as usize).sum();
        let most_bytes = 2 * self.script.literals.len() + 6 * copies;
        self.bits.burst(
            most_bytes,
            #[inline(always)]
            |bits| put_script(bits, &self.script, &symbols, &distances),
        );
        self.bits.put_all([symbols.word(END_OF_BLOCK)]);
        self.script.clear();
    }

    /// The codes for literals and lengths, and for distances.
    fn codes(&self) -> (Code<286>, Code<30>) {
        let (mut symbols, mut distances) = ([0; 286], [0; 30]);
        symbols[..END_OF_BLOCK].copy_from_slice(&estimated_counts(&self.script.literals));
        symbols[END_OF_BLOCK] = 1;
        for step in &self.script.steps {
            for (length, times) in cut(step.length) {
                symbols[length.symbol] += times;
                distances[Ranged::new(step.distance - 1, 1).symbol] += times;
            }
        }
        (Code::new(&symbols), Code::new(&distances))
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
fn put_script(bits: &mut Burst, script: &Script<u8>, symbols: &Code<286>, distances: &Code<30>) {
    for (literals, length, distance) in script.parts() {
        let (fours, rest) = literals.as_chunks();
        for &[a, b, c, d] in fours {
            bits.put_all([symbols.word(a), symbols.word(b), symbols.word(c), symbols.word(d)]);
        }
        for &literal in rest {
            bits.put_all([symbols.word(literal)]);
        }
        let distance = Ranged::new(distance.saturating_sub(1), 1);
        for (length, times) in cut(length) {
            for _ in 0..times {
                bits.put_all([
                    symbols.word(length.symbol),
                    length.extra,
                    distances.word(distance.symbol),
                    distance.extra,
                ]);
            }
        }
    }
}

/// Cuts a copy into lengths that deflate has, and gives each with how many times it comes.
#[inline(always)]
fn cut(length: u32) -> [(Ranged, u32); 3] {
    let shortest = SHORTEST_COPY as u32;
    let ranged = |length: u32| {
        let ranged = Ranged::new(length.saturating_sub(shortest), 2);
        Ranged { symbol: END_OF_BLOCK + 1 + ranged.symbol, ..ranged }
    };
    // If the longest copies would leave too little for a last one, a shortest one goes first.
    let lead = u32::from((1..shortest).contains(&(length % LONGEST_COPY)));
    let (whole, rest) = ((length - lead * shortest) / LONGEST_COPY, (length - lead * shortest) % LONGEST_COPY);
    let longest = Ranged { symbol: LONGEST_COPY_SYMBOL, extra: (0, 0) };
    [(ranged(shortest), lead), (longest, whole), (ranged(rest), u32::from(rest > 0))]
}

/// Up to the last symbol that has a code.
fn used(lengths: &[u8]) -> &[u8] {
    &lengths[..lengths.iter().rposition(|&length| length > 0).map_or(0, |last| last + 1)]
}
