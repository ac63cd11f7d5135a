//! Writes literals and copies as a zlib stream (RFC 1950) of deflate blocks (RFC 1951).

use fearless_simd::Level;

use crate::encode::lz::{
    BitField, Bits, Burst, HuffmanCode, LENGTH_SYMBOLS, LONGEST_CODEWORD, PackedLengths, RangeSymbol, TokenBuffer,
    without_trailing_zeros,
};

/// Deflate's limits on a copy, in bytes.
pub(super) const WINDOW: usize = 32 << 10;
pub(super) const SHORTEST_COPY: usize = 3;
const LONGEST_COPY: u32 = 258;
/// Filtered bytes make cheap literals, so a shorter copy of them would not repay its time.
pub(super) const SHORTEST_FILTERED_COPY: usize = 6;

/// A block ends at about this many literals, so that its codes suit its part of the picture.
const BLOCK_SIZE: usize = 96 << 10;
/// Toward that size, a copy counts as this many literals.
const COPY_WEIGHT: usize = 3;

/// One alphabet holds the 256 literals, then this symbol, and then the lengths of copies.
const END_OF_BLOCK: usize = 256;
const FIRST_LENGTH_SYMBOL: usize = 257;
const LONGEST_COPY_SYMBOL: usize = 285;
const SYMBOLS: usize = 286;
/// Distances have an alphabet of their own.
const DISTANCE_SYMBOLS: usize = 30;
/// The order in which a block's header stores the code for codeword lengths.
const LENGTH_ORDER: [u8; LENGTH_SYMBOLS] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// A zlib stream that is written a block at a time, each with the best codes for its own contents.
pub(super) struct Deflate {
    /// The block that is being gathered.
    pub tokens: TokenBuffer<u8>,
    /// The blocks before it.
    bits: Bits,
    level: Level,
}

impl Deflate {
    pub fn new(level: Level) -> Self {
        Self { tokens: TokenBuffer::default(), bits: begin_stream(), level }
    }

    /// Adds `bytes` a number of `times`, at least once. The repeats are a copy if they come to `shortest_copy` bytes.
    #[inline(always)]
    pub fn push_run<const N: usize>(&mut self, bytes: &[u8; N], times: usize, shortest_copy: usize) {
        self.tokens.literals.extend(bytes);
        let repeated_bytes = N * (times - 1);
        if repeated_bytes >= shortest_copy {
            self.tokens.push_copy(repeated_bytes, N);
        } else {
            for _ in 1..times {
                self.tokens.literals.extend(bytes);
            }
        }
    }

    /// Adds at least one zero.
    #[inline(always)]
    pub fn push_zeros(&mut self, count: usize) {
        self.push_run(&[0], count, SHORTEST_FILTERED_COPY);
    }

    pub fn write_block_if_full(&mut self) {
        if self.tokens.literals.len() + COPY_WEIGHT * self.tokens.copies.len() >= BLOCK_SIZE {
            self.write_block(false);
        }
    }

    /// `checksum` is the Adler-32 of the uncompressed data.
    pub fn finish(mut self, checksum: u32) -> Vec<u8> {
        self.write_block(true);
        end_stream(self.bits, checksum)
    }

    fn write_block(&mut self, is_last: bool) {
        let mut counts = SymbolCounts::default();
        counts.symbols[..END_OF_BLOCK].copy_from_slice(&estimate_counts(&self.tokens.literals));
        let mut most_copies = 0;
        for copy in &self.tokens.copies {
            counts.add_copy(copy.length, copy.distance);
            // `split_copy` may add a piece on each side of the longest ones.
            most_copies += (copy.length / LONGEST_COPY + 2) as usize;
        }

        let codes = BlockCodes::new(&counts, LONGEST_CODEWORD);
        codes.put_header(&mut self.bits, is_last);
        // A literal takes at most 14 bits, and a copy 46.
        let most_bytes = 2 * self.tokens.literals.len() + 6 * most_copies;
        self.bits.burst(
            self.level,
            most_bytes,
            #[inline(always)]
            |bits| codes.put_tokens(bits, &self.tokens),
        );
        codes.put_end(&mut self.bits);
        self.tokens.clear();
    }
}

/// A zlib stream with only its header.
pub(super) fn begin_stream() -> Bits {
    const DEFLATE_WITH_FULL_WINDOW: u32 = 0x78;
    /// No preset dictionary, and the check bits that make the two bytes a multiple of 31.
    const FLAGS: u32 = 0x01;
    let mut bits = Bits::default();
    bits.put_all([(DEFLATE_WITH_FULL_WINDOW, 8), (FLAGS, 8)]);
    bits
}

/// `checksum` is the Adler-32 of the uncompressed data.
pub(super) fn end_stream(bits: Bits, checksum: u32) -> Vec<u8> {
    let mut stream = bits.finish();
    stream.extend(checksum.to_be_bytes());
    stream
}

/// How often each symbol occurs in a block.
pub(super) struct SymbolCounts {
    /// For literals, the end of the block, and lengths.
    pub symbols: [u32; SYMBOLS],
    distances: [u32; DISTANCE_SYMBOLS],
}

impl Default for SymbolCounts {
    /// The counts of an empty block.
    fn default() -> Self {
        let mut symbols = [0; SYMBOLS];
        symbols[END_OF_BLOCK] = 1;
        Self { symbols, distances: [0; DISTANCE_SYMBOLS] }
    }
}

impl SymbolCounts {
    #[inline(always)]
    pub fn add_copy(&mut self, length: u32, distance: u32) {
        let distance = distance_symbol(distance);
        for (length, times) in split_copy(length) {
            self.symbols[length.symbol] += times;
            self.distances[distance.symbol] += times;
        }
    }
}

/// The two Huffman codes of a block.
pub(super) struct BlockCodes {
    /// For literals, the end of the block, and lengths.
    symbols: HuffmanCode<SYMBOLS>,
    distances: HuffmanCode<DISTANCE_SYMBOLS>,
}

impl BlockCodes {
    /// No literal or length has a codeword of more than `longest` bits.
    pub fn new(counts: &SymbolCounts, longest: u8) -> Self {
        Self { symbols: HuffmanCode::limited(&counts.symbols, longest), distances: HuffmanCode::new(&counts.distances) }
    }

    pub fn put_header(&self, bits: &mut Bits, is_last: bool) {
        const DYNAMIC_CODES: u32 = 2;
        let symbol_lengths = self.symbols.lengths();
        let symbol_lengths = without_trailing_zeros(&symbol_lengths);
        let distance_lengths = self.distances.lengths();
        let distance_lengths = without_trailing_zeros(&distance_lengths);

        bits.put(is_last.into(), 1);
        bits.put(DYNAMIC_CODES, 2);
        bits.put((symbol_lengths.len() - FIRST_LENGTH_SYMBOL) as u32, 5);
        bits.put((distance_lengths.len() - 1) as u32, 5);
        let packed = PackedLengths::new(&[symbol_lengths, distance_lengths].concat());
        packed.put_code(bits, LENGTH_ORDER);
        packed.put_lengths(bits);
    }

    #[inline(always)]
    pub fn literal(&self, byte: u8) -> BitField {
        self.symbols.codeword(byte)
    }

    /// The fields of a copy that is shorter than the longest.
    pub fn short_copy(&self, length: u32, distance: u32) -> [BitField; 4] {
        self.copy_fields(length_symbol(length), distance_symbol(distance))
    }

    #[inline(always)]
    fn copy_fields(&self, length: RangeSymbol, distance: RangeSymbol) -> [BitField; 4] {
        [self.symbols.codeword(length.symbol), length.extra, self.distances.codeword(distance.symbol), distance.extra]
    }

    #[inline(always)]
    pub fn put_four_literals(&self, bits: &mut Burst, [a, b, c, d]: [u8; 4]) {
        bits.put_all([self.literal(a), self.literal(b), self.literal(c), self.literal(d)]);
    }

    /// Writes a copy of any length; nothing, for a length of 0.
    #[inline(always)]
    pub fn put_copy(&self, bits: &mut Burst, length: u32, distance: u32) {
        let distance = distance_symbol(distance);
        for (length, times) in split_copy(length) {
            for _ in 0..times {
                bits.put_all(self.copy_fields(length, distance));
            }
        }
    }

    #[inline(always)]
    fn put_tokens(&self, bits: &mut Burst, tokens: &TokenBuffer<u8>) {
        for (literals, length, distance) in tokens.sequences() {
            let (fours, rest) = literals.as_chunks();
            for &four in fours {
                self.put_four_literals(bits, four);
            }
            for &literal in rest {
                bits.put_all([self.literal(literal)]);
            }
            self.put_copy(bits, length, distance);
        }
    }

    pub fn put_end(&self, bits: &mut Bits) {
        bits.put_all([self.symbols.codeword(END_OF_BLOCK)]);
    }
}

/// About how often each byte occurs, and never 0 for one that does.
fn estimate_counts(literals: &[u8]) -> [u32; 256] {
    // Counting a fifth of a long block saves a tenth of a frame's time, and costs 0.3% in size.
    let is_sampled = literals.len() > BLOCK_SIZE / 4;
    let step = if is_sampled { 5 } else { 1 };

    // With several tables, an addition seldom waits for the one before.
    let mut tables = [[0; 256]; 4];
    let (fours, rest) = literals.as_chunks::<4>();
    for four in fours.iter().step_by(step) {
        for (table, &literal) in tables.iter_mut().zip(four) {
            table[usize::from(literal)] += step as u32;
        }
    }
    for &literal in rest {
        tables[0][usize::from(literal)] += 1;
    }

    // A byte that the sample missed still needs a codeword.
    let mut counts = [u32::from(is_sampled); 256];
    for table in &tables {
        for (count, part) in counts.iter_mut().zip(table) {
            *count += part;
        }
    }
    counts
}

/// Deflate has four length symbols to each doubling.
#[inline(always)]
fn length_symbol(length: u32) -> RangeSymbol {
    let RangeSymbol { symbol, extra } = RangeSymbol::new(length.saturating_sub(SHORTEST_COPY as u32), 2);
    RangeSymbol { symbol: FIRST_LENGTH_SYMBOL + symbol, extra }
}

/// Deflate has two distance symbols to each doubling.
#[inline(always)]
fn distance_symbol(distance: u32) -> RangeSymbol {
    RangeSymbol::new(distance.saturating_sub(1), 1)
}

/// Splits a copy into lengths that deflate has. Each comes with how many times it is written, which may be none.
#[inline(always)]
fn split_copy(length: u32) -> [(RangeSymbol, u32); 3] {
    const LONGEST: RangeSymbol = RangeSymbol { symbol: LONGEST_COPY_SYMBOL, extra: (0, 0) };
    let shortest = SHORTEST_COPY as u32;
    // If the longest copies would leave too little for a last one, a shortest one goes first.
    let shortest_copies = u32::from((1..shortest).contains(&(length % LONGEST_COPY)));
    let remaining = length - shortest_copies * shortest;
    let last = remaining % LONGEST_COPY;
    [
        (length_symbol(shortest), shortest_copies),
        (LONGEST, remaining / LONGEST_COPY),
        (length_symbol(last), u32::from(last > 0)),
    ]
}
