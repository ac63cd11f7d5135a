//! Packs LZW symbols into bits.

use std::ops::Range;

use fearless_simd::Level;

use crate::encode::lz::Bits;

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

    let code = |symbol: u16| u32::from(codes[usize::from(symbol) % 4096]);
    let mut out = Bits::default();
    out.put(size, 8);
    let mut width = size + 1;
    for table in tables {
        out.put(clear.into(), width);
        // The decoder defines a string for each code but the first, and widens its codes as those outgrow them.
        let (mut rest, mut room) = (&symbols[table.clone()], usize::from(clear) - 1);
        width = size + 1;
        while !rest.is_empty() {
            let fills = width < 12 && rest.len() >= room;
            let (stretch, later) = rest.split_at(if fills { room } else { rest.len() });
            out.burst(Level::new(), stretch.len() * 3 / 2 + 1, |burst| {
                let (fours, odd) = stretch.as_chunks::<4>();
                for &[a, b, c, d] in fours {
                    burst.put_all([(code(a), width), (code(b), width), (code(c), width), (code(d), width)]);
                }
                odd.iter().for_each(|&symbol| burst.put_all([(code(symbol), width)]));
            });
            (rest, room, width) = (later, 1 << width, width + u32::from(fills));
        }
    }
    out.put(u32::from(clear) + 1, width);
    out.finish()
}
