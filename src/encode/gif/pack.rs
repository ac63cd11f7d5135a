//! Packs LZW symbols into bits.

use std::ops::Range;

/// The minimum code size, then the codes of each table in turn, with a clear code before each.
///
/// Symbols under `reserved` are indices, which `entries` maps into the palette; the rest are strings.
pub(super) fn pack(symbols: &[u16], tables: &[Range<usize>], reserved: usize, entries: &[u8]) -> Vec<u8> {
    let mut used = [false; 4096];
    symbols.iter().for_each(|&symbol| used[usize::from(symbol) % 4096] = true);
    // A colour first appears as a symbol by itself, so these are all the colours that there are.
    let highest = entries.iter().zip(used).filter(|(_, used)| *used).fold(3, |highest, (&entry, _)| entry.max(highest));
    let size = highest.ilog2() + 1;
    let clear = 1u16 << size;
    let unused = reserved as u16 - (clear + 2);
    let codes: [u16; 4096] = std::array::from_fn(|symbol| {
        entries.get(symbol).map_or((symbol as u16).wrapping_sub(unused), |&entry| entry.into())
    });

    let mut out =
        Bits { bytes: vec![0; (symbols.len() + tables.len()) * 3 / 2 + 16], length: 0, pending: 0, pending_bits: 0 };
    out.put(size.into(), 8);
    let mut width = size + 1;
    for table in tables {
        out.put(clear.into(), width);
        // The decoder defines a string for each code but the first, and widens its codes as those outgrow them.
        let (mut rest, mut room) = (&symbols[table.clone()], usize::from(clear) - 1);
        width = size + 1;
        while !rest.is_empty() {
            let fills = width < 12 && rest.len() >= room;
            let (stretch, later) = rest.split_at(if fills { room } else { rest.len() });
            let code = |symbol: u16| u64::from(codes[usize::from(symbol) % 4096]);
            let (fours, odd) = stretch.as_chunks::<4>();
            fours.iter().for_each(|four| {
                out.put(four.iter().rfold(0, |word, &symbol| word << width | code(symbol)), 4 * width)
            });
            odd.iter().for_each(|&symbol| out.put(code(symbol), width));
            (rest, room, width) = (later, 1 << width, width + u32::from(fills));
        }
    }
    out.put(u64::from(clear) + 1, width);
    out.bytes.truncate(out.length + usize::from(out.pending_bits > 0));
    out.bytes
}

/// Bits packed lowest first.
struct Bits {
    bytes: Vec<u8>,
    length: usize,
    pending: u64,
    pending_bits: u32,
}

impl Bits {
    /// Adds up to 56 bits. Storing a whole word every time is quicker than asking whether a byte is ready.
    #[inline(always)]
    fn put(&mut self, bits: u64, count: u32) {
        self.pending |= bits << self.pending_bits;
        self.pending_bits += count;
        self.bytes[self.length..self.length + 8].copy_from_slice(&self.pending.to_le_bytes());
        self.length += self.pending_bits as usize / 8;
        self.pending >>= self.pending_bits & !7;
        self.pending_bits &= 7;
    }
}
