//! Packs LZW symbols into bits.

use std::ops::Range;

use fearless_simd::Level;

use super::lzw::{TABLE_SIZE, WIDEST_CODE};
use crate::encode::lz::Bits;

/// The minimum code size, then the codes of each table in turn, with a clear code before each.
///
/// Symbols under `reserved` are indices, which `entries` maps into the palette; the rest are strings.
pub(super) fn pack(symbols: &[u16], tables: &[Range<usize>], reserved: usize, entries: &[u8], level: Level) -> Vec<u8> {
    let code_size = minimum_code_size(symbols, entries);
    let clear = 1u32 << code_size;
    let end = clear + 1;
    // Strings are numbered from just after the end code, which may be lower than the parser allowed for.
    let unused = reserved as u16 - (end as u16 + 1);
    let codes: [u16; TABLE_SIZE] = std::array::from_fn(|symbol| match entries.get(symbol) {
        Some(&entry) => entry.into(),
        None => (symbol as u16).wrapping_sub(unused),
    });

    let mut out = Bits::default();
    out.put(code_size, 8);
    let mut width = code_size + 1;
    for table in tables {
        out.put(clear, width);
        width = code_size + 1;
        // The decoder defines a string for each code but the first, and widens its codes as those outgrow them.
        let mut room = clear as usize - 1;
        let mut rest = &symbols[table.clone()];
        while !rest.is_empty() {
            let outgrows_width = width < WIDEST_CODE as u32 && rest.len() >= room;
            let (now, later) = rest.split_at(if outgrows_width { room } else { rest.len() });
            put_codes(&mut out, now, &codes, width, level);
            rest = later;
            room = 1 << width;
            width += u32::from(outgrows_width);
        }
    }
    out.put(end, width);
    out.finish()
}

/// The bits that the highest palette entry in use needs. GIF allows no fewer than two.
fn minimum_code_size(symbols: &[u16], entries: &[u8]) -> u32 {
    let mut is_used = [false; TABLE_SIZE];
    for &symbol in symbols {
        is_used[usize::from(symbol) % TABLE_SIZE] = true;
    }
    // A colour first appears as a symbol by itself, so these are all the colours that there are.
    let used_entries = entries.iter().zip(is_used).filter(|&(_, is_used)| is_used);
    let highest = used_entries.map(|(&entry, _)| entry).max().unwrap_or(0);
    highest.max(0b11).ilog2() + 1
}

fn put_codes(out: &mut Bits, symbols: &[u16], codes: &[u16; TABLE_SIZE], width: u32, level: Level) {
    let field = |symbol: u16| (u32::from(codes[usize::from(symbol) % TABLE_SIZE]), width);
    out.burst(level, (symbols.len() * WIDEST_CODE).div_ceil(8), |burst| {
        let (fours, rest) = symbols.as_chunks::<4>();
        for &[a, b, c, d] in fours {
            burst.put_all([field(a), field(b), field(c), field(d)]);
        }
        for &symbol in rest {
            burst.put_all([field(symbol)]);
        }
    });
}
