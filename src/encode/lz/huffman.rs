//! Canonical Huffman codes, and the way that both formats store them.

use super::Bits;

/// Both formats allow 15, but four of these fit one [`put_all`](super::Burst::put_all).
pub(in crate::encode) const LONGEST_CODE: u8 = 14;

/// The bits of each of `N` symbols, and how many they are.
pub(in crate::encode) struct Code<const N: usize> {
    words: [(u16, u8); N],
}

impl<const N: usize> Code<N> {
    /// For an alphabet of which one symbol is used, where that takes no bits.
    pub const SILENT: Self = Self { words: [(0, 0); N] };

    /// The code for symbols that occur so many times.
    pub fn new(counts: &[u32; N]) -> Self {
        Self::limited(counts, LONGEST_CODE)
    }

    /// The same, with no word of more than `longest` bits.
    pub fn limited(counts: &[u32; N], longest: u8) -> Self {
        let lengths = lengths(counts, longest);
        let mut next = [0u32; 17];
        lengths.iter().filter(|&&length| length > 0).for_each(|&length| next[usize::from(length) + 1] += 1);
        for length in 1..next.len() {
            next[length] = (next[length - 1] + next[length]) << 1;
        }
        let word = |length: u8| {
            let word = &mut next[usize::from(length)];
            *word += 1;
            ((*word - 1).reverse_bits().unbounded_shr(32 - u32::from(length)) as u16, length)
        };
        Self { words: lengths.map(word) }
    }

    /// A symbol's bits and their count.
    #[inline(always)]
    pub fn word(&self, symbol: impl Into<usize>) -> (u32, u32) {
        let (bits, length) = self.words[symbol.into()];
        (bits.into(), length.into())
    }

    pub fn lengths(&self) -> [u8; N] {
        self.words.map(|(_, length)| length)
    }
}

/// The lengths of a complete code. That takes two symbols, so some that do not occur may be given one.
fn lengths<const N: usize>(counts: &[u32; N], longest: u8) -> [u8; N] {
    let mut leaves: Vec<(u32, u16)> = counts.iter().copied().zip(0..).filter(|&(count, _)| count > 0).collect();
    let unused = counts.iter().copied().zip(0..).filter(|&(count, _)| count == 0);
    leaves.extend(unused.take(2usize.saturating_sub(leaves.len())));
    leaves.sort_unstable();
    // Rare symbols are taken to be more common until the tree is shallow enough.
    let mut least = leaves.iter().map(|&(count, _)| u64::from(count)).sum::<u64>() >> (longest + 1);
    loop {
        let depths = depths(leaves.iter().map(|&(count, _)| least.max(count.into())).collect());
        if depths.iter().all(|&depth| depth <= longest) {
            let mut lengths = [0; N];
            leaves.iter().zip(depths).for_each(|(&(_, symbol), depth)| lengths[usize::from(symbol)] = depth);
            return lengths;
        }
        least = least * 2 + 1;
    }
}

/// The depth of each node of a Huffman tree, leaves first, from the leaves' weights in rising order.
fn depths(mut weights: Vec<u64>) -> Vec<u8> {
    let leaves = weights.len();
    let mut parents = vec![0; 2 * leaves - 2];
    // Branches are made in order of weight too, so the lightest node is at the front of one list or the other.
    let (mut leaf, mut branch) = (0, leaves);
    for parent in leaves..=parents.len() {
        let mut weight = 0;
        for _ in 0..2 {
            let is_leaf = leaf < leaves && (branch == parent || weights[leaf] <= weights[branch]);
            let lightest = if is_leaf { &mut leaf } else { &mut branch };
            parents[*lightest] = parent;
            weight += weights[*lightest];
            *lightest += 1;
        }
        weights.push(weight);
    }
    let mut depths = vec![0; weights.len()];
    (0..parents.len()).rev().for_each(|node| depths[node] = depths[parents[node]] + 1);
    depths
}

/// Code lengths with their runs shortened, in a code of their own.
pub(in crate::encode) struct PackedLengths {
    /// Each symbol, with its extra bits and their count.
    symbols: Vec<(u8, (u32, u32))>,
    code: Code<19>,
}

impl PackedLengths {
    pub fn new(lengths: &[u8]) -> Self {
        let mut symbols = Vec::new();
        for run in lengths.chunk_by(|a, b| a == b) {
            let (length, mut left) = (run[0], run.len() as u32);
            while left > 0 {
                let follows_its_like = left < run.len() as u32;
                let (symbol, fewest, extra_bits) = match (length, left) {
                    (0, 11..) => (18, 11, 7),
                    (0, 3..) => (17, 3, 3),
                    (_, 3..) if follows_its_like => (16, 3, 2),
                    _ => (length, 1, 0),
                };
                let extra = (left - fewest).min((1 << extra_bits) - 1);
                symbols.push((symbol, (extra, extra_bits)));
                left -= fewest + extra;
            }
        }
        let mut counts = [0; 19];
        symbols.iter().for_each(|&(symbol, _)| counts[usize::from(symbol)] += 1);
        Self { symbols, code: Code::limited(&counts, 7) }
    }

    /// Writes their own code, whose lengths a format has in this order.
    pub fn put_code(&self, bits: &mut Bits, order: [u8; 19]) {
        let lengths = order.map(|symbol| self.code.word(symbol).1);
        let count = lengths.iter().rposition(|&length| length > 0).map_or(0, |last| last + 1).max(4);
        bits.put(count as u32 - 4, 4);
        lengths[..count].iter().for_each(|&length| bits.put(length, 3));
    }

    pub fn put_lengths(&self, bits: &mut Bits) {
        self.symbols.iter().for_each(|&(symbol, extra)| bits.put_all([self.code.word(symbol), extra]));
    }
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
