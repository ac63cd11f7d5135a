//! Packs LZW symbols into bits.

use fearless_simd::Level;

use super::lzw::{Parse, TABLE_SIZE, WIDEST_CODE, code_widths};
use crate::encode::lz::Bits;

/// The minimum code size, then the codes of each table in turn, with a clear code before each.
pub(super) fn pack(parse: &Parse, level: Level) -> Vec<u8> {
    let Parse { symbols, reserved, tables, entries, code_size } = parse;
    let clear = 1u32 << code_size;
    let end = clear + 1;
    // Strings are numbered from just after the end code, which may be lower than the parser allowed for.
    let unused = *reserved as u16 - (end as u16 + 1);
    let mut codes: [u16; TABLE_SIZE] = std::array::from_fn(|symbol| (symbol as u16).wrapping_sub(unused));
    for (code, &entry) in codes.iter_mut().zip(entries) {
        *code = entry.into();
    }

    let mut out = Bits::default();
    out.put(*code_size, 8);
    let mut control_width = code_size + 1;
    for table in tables {
        out.put(clear, control_width);
        let mut rest = &symbols[table.clone()];
        // The extra code is the clear or end code that follows.
        for (width, count) in code_widths(table.len() + 1, *code_size).filter(|&(_, count)| count > 0) {
            let (now, later) = rest.split_at(count.min(rest.len()));
            put_codes(&mut out, now, &codes, width, level);
            rest = later;
            control_width = width;
        }
    }
    out.put(end, control_width);
    out.finish()
}

fn put_codes(out: &mut Bits, symbols: &[u16], codes: &[u16; TABLE_SIZE], width: u32, level: Level) {
    let field = |symbol: u16| (u32::from(codes[usize::from(symbol) % TABLE_SIZE]), width);
    out.burst(level, (symbols.len() * WIDEST_CODE as usize).div_ceil(8), |burst| {
        let (fours, rest) = symbols.as_chunks::<4>();
        for &[a, b, c, d] in fours {
            burst.put_all([field(a), field(b), field(c), field(d)]);
        }
        for &symbol in rest {
            burst.put_all([field(symbol)]);
        }
    });
}
