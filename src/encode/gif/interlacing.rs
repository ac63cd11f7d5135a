//! Which images may be interlaced.

use super::lzw::{Parse, code_widths};

/// An image with fewer rows has too few in its first pass for interlacing to help.
pub(super) const LEAST_INTERLACED_ROWS: u32 = 16;

/// Whether the `gif` crate, which the `image` crate uses, might fail on a parse of interlaced rows of this width.
///
/// Version 0.14 has weezl 0.1 decode each row by itself, and drops the rest of a block if that takes in no new byte.
/// That can happen after a row that ends with a code of under 8 bits, if the next row has only a few codes.
pub(super) fn may_be_misread(parse: &Parse, width: usize) -> bool {
    /// weezl decodes up to 6 codes between two looks at its input, and narrow codes may leave the second look empty.
    const FEW_CODES: usize = 8;
    let narrow = code_widths(usize::MAX, parse.code_size).filter(|&(bits, _)| bits < u8::BITS);
    let narrow_codes: usize = narrow.map(|(_, count)| count).sum();
    let mut lengths = Vec::new();
    let mut pixels = 0;
    parse.tables.iter().any(|table| {
        lengths.clear();
        for &symbol in &parse.symbols[table.clone()] {
            // Each code defines a string that is one pixel longer than its own.
            let defining = usize::from(symbol).checked_sub(parse.reserved);
            lengths.push(defining.map_or(1, |defining| lengths[defining] + 1));
        }
        let is_last = table == &parse.tables[parse.tables.len() - 1];
        lengths.iter().enumerate().any(|(code, length)| {
            pixels += length;
            let rest = &lengths[code + 1..];
            let is_row_short = || match rest.get(..FEW_CODES) {
                Some(few) => few.iter().sum::<usize>() >= width,
                None => !(is_last && rest.is_empty()),
            };
            code < narrow_codes && pixels % width == 0 && is_row_short()
        })
    })
}
