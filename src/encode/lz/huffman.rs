//! Canonical Huffman codes, and the way that deflate and WebP both store them (RFC 1951, sections 3.2.2 and 3.2.7).

use super::{BitField, Bits};

/// The most bits in a codeword. Both formats allow 15, but four of 14 fit in one [`put_all`](super::Burst::put_all).
pub(in crate::encode) const LONGEST_CODEWORD: u8 = 14;

/// A Huffman code for an alphabet of `N` symbols.
pub(in crate::encode) struct HuffmanCode<const N: usize> {
    /// Each symbol's bits, in the order that they are written, and their count. An unused symbol has a count of 0.
    codewords: [(u16, u8); N],
}

impl<const N: usize> HuffmanCode<N> {
    /// Writes nothing for any symbol. WebP allows this where only one symbol is used.
    pub const EMPTY: Self = Self { codewords: [(0, 0); N] };

    /// The code for symbols that each occur as often as `counts` says.
    pub fn new(counts: &[u32; N]) -> Self {
        Self::limited(counts, LONGEST_CODEWORD)
    }

    /// As [`new`](Self::new), with no codeword of more than `longest` bits.
    pub fn limited(counts: &[u32; N], longest: u8) -> Self {
        const LENGTHS: usize = LONGEST_CODEWORD as usize + 1;
        let lengths = lengths(counts, longest);
        let mut with_length = [0u32; LENGTHS];
        for &length in &lengths {
            if length > 0 {
                with_length[usize::from(length)] += 1;
            }
        }

        // Codewords of one length are consecutive numbers, which carry on from those of the length before.
        let mut next_codeword = [0u32; LENGTHS];
        for length in 1..LENGTHS {
            next_codeword[length] = (next_codeword[length - 1] + with_length[length - 1]) << 1;
        }

        let mut code = Self::EMPTY;
        for (codeword, &length) in code.codewords.iter_mut().zip(&lengths) {
            if length > 0 {
                let next = &mut next_codeword[usize::from(length)];
                // A codeword is read from its highest bit, but `Bits` writes the lowest first.
                let reversed = next.reverse_bits() >> (u32::BITS - u32::from(length));
                *codeword = (reversed as u16, length);
                *next += 1;
            }
        }
        code
    }

    #[inline(always)]
    pub fn codeword(&self, symbol: impl Into<usize>) -> BitField {
        let (bits, length) = self.codewords[symbol.into()];
        (bits.into(), length.into())
    }

    /// The length of each symbol's codeword, from which a decoder rebuilds the code.
    pub fn lengths(&self) -> [u8; N] {
        self.codewords.map(|(_, length)| length)
    }
}

/// The codeword lengths of a complete code, none of them over `longest`.
fn lengths<const N: usize>(counts: &[u32; N], longest: u8) -> [u8; N] {
    // Each leaf of the tree is a count and its symbol.
    let mut leaves: Vec<(u32, u16)> = Vec::new();
    for (symbol, &count) in counts.iter().enumerate() {
        if count > 0 {
            leaves.push((count, symbol as u16));
        }
    }
    // A complete code has at least two symbols, so some that never occur may have to make up the number.
    for (symbol, &count) in counts.iter().enumerate() {
        if leaves.len() >= 2 {
            break;
        }
        if count == 0 {
            leaves.push((count, symbol as u16));
        }
    }
    leaves.sort_unstable();

    // Rare symbols are given more weight until the tree is shallow enough. The first try is about half of the weight
    // that earns a codeword of the longest length.
    let total: u64 = leaves.iter().map(|&(count, _)| u64::from(count)).sum();
    let mut least_weight = total >> (longest + 1);
    loop {
        let weights = leaves.iter().map(|&(count, _)| least_weight.max(count.into())).collect();
        let depths = depths(weights);
        if depths.iter().all(|&depth| depth <= longest) {
            let mut lengths = [0; N];
            for (&(_, symbol), depth) in leaves.iter().zip(depths) {
                lengths[usize::from(symbol)] = depth;
            }
            return lengths;
        }
        least_weight = least_weight * 2 + 1;
    }
}

/// Builds a Huffman tree from its leaves' weights, in rising order, and gives each node's depth, leaves first.
fn depths(mut weights: Vec<u64>) -> Vec<u8> {
    let leaves = weights.len();
    let root = 2 * leaves - 2;
    let mut parents = vec![0; root];

    // Branches are made in order of weight too, so the lightest free node is the next leaf or the next branch.
    let mut next_leaf = 0;
    let mut next_branch = leaves;
    for parent in leaves..=root {
        let mut weight = 0;
        for _child in 0..2 {
            let has_branch = next_branch < parent;
            let takes_leaf = next_leaf < leaves && (!has_branch || weights[next_leaf] <= weights[next_branch]);
            let lightest = if takes_leaf { &mut next_leaf } else { &mut next_branch };
            parents[*lightest] = parent;
            weight += weights[*lightest];
            *lightest += 1;
        }
        weights.push(weight);
    }

    let mut depths = vec![0; root + 1];
    for node in (0..root).rev() {
        depths[node] = depths[parents[node]] + 1;
    }
    depths
}

/// The size of the alphabet in which codeword lengths are stored: the lengths 0 to 15, and three kinds of run.
pub(in crate::encode) const LENGTH_SYMBOLS: usize = 19;

/// A symbol of that alphabet. It stands for a run of `shortest` equal lengths, and as many more as its extra bits say.
struct RunSymbol {
    symbol: u8,
    shortest: u32,
    extra_bits: u32,
}

const REPEAT_PREVIOUS: RunSymbol = RunSymbol { symbol: 16, shortest: 3, extra_bits: 2 };
const FEW_ZEROS: RunSymbol = RunSymbol { symbol: 17, shortest: 3, extra_bits: 3 };
const MANY_ZEROS: RunSymbol = RunSymbol { symbol: 18, shortest: 11, extra_bits: 7 };

/// The lengths of a code as a file stores them: run-length encoded, and then in a Huffman code of their own.
pub(in crate::encode) struct PackedLengths {
    /// Each symbol, with its extra bits.
    symbols: Vec<(u8, BitField)>,
    /// The code for those symbols.
    code: HuffmanCode<LENGTH_SYMBOLS>,
}

impl PackedLengths {
    /// Each length of `code` is stored in this many bits, which limits how long it can be.
    const LENGTH_BITS: u32 = 3;

    pub fn new(lengths: &[u8]) -> Self {
        let mut symbols = Vec::new();
        let mut counts = [0; LENGTH_SYMBOLS];
        for run in lengths.chunk_by(|a, b| a == b) {
            let length = run[0];
            let mut left = run.len() as u32;
            while left > 0 {
                let has_begun = left < run.len() as u32;
                let RunSymbol { symbol, shortest, extra_bits } = if length == 0 && left >= MANY_ZEROS.shortest {
                    MANY_ZEROS
                } else if length == 0 && left >= FEW_ZEROS.shortest {
                    FEW_ZEROS
                } else if has_begun && left >= REPEAT_PREVIOUS.shortest {
                    REPEAT_PREVIOUS
                } else {
                    RunSymbol { symbol: length, shortest: 1, extra_bits: 0 }
                };
                let extra = (left - shortest).min((1 << extra_bits) - 1);
                symbols.push((symbol, (extra, extra_bits)));
                counts[usize::from(symbol)] += 1;
                left -= shortest + extra;
            }
        }
        Self { symbols, code: HuffmanCode::limited(&counts, (1 << Self::LENGTH_BITS) - 1) }
    }

    /// Writes the lengths' own code. Each format has an `order` for its symbols, in which trailing zeros are left out.
    pub fn put_code(&self, bits: &mut Bits, order: [u8; LENGTH_SYMBOLS]) {
        const FEWEST_STORED: usize = 4;
        let own_lengths = self.code.lengths();
        let ordered = order.map(|symbol| own_lengths[usize::from(symbol)]);
        let count = without_trailing_zeros(&ordered).len().max(FEWEST_STORED);
        bits.put((count - FEWEST_STORED) as u32, 4);
        for &length in &ordered[..count] {
            bits.put(length.into(), Self::LENGTH_BITS);
        }
    }

    /// Writes the lengths themselves.
    pub fn put_lengths(&self, bits: &mut Bits) {
        for &(symbol, extra) in &self.symbols {
            bits.put_all([self.code.codeword(symbol), extra]);
        }
    }
}

/// Codeword lengths up to the last symbol that is used.
pub(in crate::encode) fn without_trailing_zeros(lengths: &[u8]) -> &[u8] {
    let end = lengths.iter().rposition(|&length| length > 0).map_or(0, |last| last + 1);
    &lengths[..end]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_complete_and_within_the_limit_however_skewed_the_counts() {
        let mut random = fastrand::Rng::with_seed(1);
        for used in 0..=40 {
            let mut counts = [0; 40];
            counts[..used].fill_with(|| 1 << random.u32(..28));
            random.shuffle(&mut counts);
            let lengths = lengths(&counts, 7);
            assert!(counts.iter().zip(lengths).all(|(&count, length)| length <= 7 && (count == 0 || length > 0)));
            assert_eq!(lengths.iter().filter(|&&length| length > 0).map(|length| 128 >> length).sum::<u32>(), 128);
        }
    }
}
