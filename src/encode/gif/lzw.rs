//! Compresses an image with LZW, and decides when to begin a new table.
//!
//! Pixels are first parsed into symbols. Only then are they packed, at the narrowest code size that they allow.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::{
    bands::BandParser,
    pack::pack,
    table::{ExactParser, StringTable},
};

/// The most strings that a table holds, with the indices and the two control codes.
pub(super) const TABLE_SIZE: usize = 4096;
/// The width of a code once the table is over half full.
pub(super) const WIDEST_CODE: usize = 12;
/// stb_image, which raylib and many engines use, counts codes as if the table never filled, and gives up at 8,192.
/// This leaves room for the 258 that it counts first.
pub(super) const MOST_CODES_BETWEEN_CLEARS: usize = 7930;

/// A table is not judged until it has this many strings.
const JUDGED_FROM: usize = 3072;
/// After that, it is judged each time that it has given this many more codes.
const WINDOW: usize = 256;
/// The codes of a young table are narrower than 12 bits, by about this many bits in all.
const BITS_SAVED_WHILE_YOUNG: usize = 3300;
/// A table that does this badly against its youth, in percent, is cleared if enough pixels are left to repay that.
const STALE_PERCENT: usize = 80;
/// One that does this badly is cleared however few are left.
const USELESS_PERCENT: usize = 50;
/// A new table pays if what is left has one part in this many of the detail that the last one learnt from: for a table
/// that is still good, and for a stale one.
const REPAYS_CLEARING: usize = 8;
const REPAYS_CLEARING_STALE: usize = 16;
/// In [`detail`], a change of colour counts for as much as this many pixels.
const EDGE_WEIGHT: usize = 64;
/// Pixels with less detail than this each, about an edge in every seven, are scenery and not noise.
const NOISE_DETAIL: usize = 10;

/// When a table of strings is cleared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum ClearStrategy {
    /// When it no longer does as well as it did while learning.
    #[default]
    WhenStale,
    /// Before its codes would need 12 bits. Where bands of scenery have little in common, that saves up to 10%.
    HalfFull,
    /// As late as decoders allow, which suits a picture that is alike all over, such as a crowd.
    Late,
}

#[derive(Clone, Copy)]
pub(super) struct LzwOptions {
    pub clearing: ClearStrategy,
    /// Whether a string may end early so that the next begins with a long run.
    pub looks_ahead: bool,
    pub level: Level,
}

/// Something that cuts pixels into the strings of a growing table.
pub(super) trait StringParser {
    /// Forgets every string. The first `reserved` symbols are indices, and the clear and end codes.
    fn reset(&mut self, reserved: usize);

    /// Adds the symbols of up to `count` strings from `at` on, and says where it got to.
    fn parse(&mut self, pixels: &[u8], at: usize, count: usize, symbols: &mut Vec<u16>) -> usize;
}

/// Kept between frames, to save allocating it.
#[derive(Default)]
pub(super) struct Lzw {
    table: Option<StringTable>,
    bands: Option<BandParser>,
    symbols: Vec<u16>,
}

impl Lzw {
    /// The minimum code size, then the codes. `entries` gives each index's place in the palette.
    pub fn compress(&mut self, pixels: &[u8], entries: &[u8], options: LzwOptions) -> Vec<u8> {
        if options.clearing == ClearStrategy::Late && BandParser::suits(pixels, options.level) {
            let reserved = reserved_symbols(entries);
            let tables = self.bands.get_or_insert_default().parse(pixels, reserved, &mut self.symbols, options.level);
            return pack(&self.symbols, &tables, reserved, entries, options.level);
        }
        let mut table = self.table.take().unwrap_or_default();
        let mut parser = ExactParser { table: &mut table, looks_ahead: options.looks_ahead };
        let data = self.compress_with(&mut parser, pixels, entries, options);
        self.table = Some(table);
        data
    }

    /// The same, with strings of the caller's choosing.
    pub fn compress_with(
        &mut self,
        parser: &mut dyn StringParser,
        pixels: &[u8],
        entries: &[u8],
        options: LzwOptions,
    ) -> Vec<u8> {
        let reserved = reserved_symbols(entries);
        self.symbols.clear();
        let mut tables: Vec<Range<usize>> = Vec::new();
        let mut at = 0;
        while at < pixels.len() {
            let first = self.symbols.len();
            parser.reset(reserved);
            at = match options.clearing {
                ClearStrategy::Late => parser.parse(pixels, at, MOST_CODES_BETWEEN_CLEARS, &mut self.symbols),
                ClearStrategy::HalfFull => {
                    self.parse_to_size(parser, pixels, at, TABLE_SIZE / 2 - reserved, options.level)
                }
                ClearStrategy::WhenStale => self.parse_until_stale(parser, pixels, at, reserved, options.level),
            };
            tables.push(first..self.symbols.len());
        }
        pack(&self.symbols, &tables, reserved, entries, options.level)
    }

    /// Parses `codes` strings, and the rest too if that is too little to repay a new table. Says where it got to.
    fn parse_to_size(
        &mut self,
        parser: &mut dyn StringParser,
        pixels: &[u8],
        start: usize,
        codes: usize,
        level: Level,
    ) -> usize {
        let at = parser.parse(pixels, start, codes, &mut self.symbols);
        if at == pixels.len() || has_detail(&pixels[at..], detail(&pixels[start..at], level) / REPAYS_CLEARING, level) {
            return at;
        }
        parser.parse(pixels, at, codes / 2, &mut self.symbols)
    }

    /// Parses for as long as the table earns its wide codes, and says where it got to.
    fn parse_until_stale(
        &mut self,
        parser: &mut dyn StringParser,
        pixels: &[u8],
        start: usize,
        reserved: usize,
        level: Level,
    ) -> usize {
        let mut codes = JUDGED_FROM - reserved;
        let mut at = parser.parse(pixels, start, codes, &mut self.symbols);
        if at == pixels.len() {
            return at;
        }
        // What the table covered while it was learning, and the bits that this took.
        let mut young_detail = detail(&pixels[start..at], level);
        let mut young_bits = codes * WIDEST_CODE - BITS_SAVED_WHILE_YOUNG;
        let mut trend = None;
        while at < pixels.len() && codes + WINDOW <= MOST_CODES_BETWEEN_CLEARS {
            let from = at;
            at = parser.parse(pixels, from, WINDOW, &mut self.symbols);
            let window_detail = detail(&pixels[from..at], level);
            if codes + reserved < TABLE_SIZE {
                young_detail += window_detail;
                young_bits += WINDOW * WIDEST_CODE;
            }
            codes += WINDOW;

            // Detail for each bit now, as a percentage of the same while learning; and that, smoothed.
            let percent = 100 * window_detail * young_bits / (young_detail * WINDOW * WIDEST_CODE);
            let usual_percent = *trend.insert(trend.map_or(percent, |trend: usize| (3 * trend + percent) / 4));
            // Only noise is alike enough from top to bottom for a full table to keep up.
            let is_noise = window_detail >= NOISE_DETAIL * (at - from);
            let is_outgrown = codes + reserved >= TABLE_SIZE && (usual_percent < 100 || !is_noise);
            let is_stale = percent < STALE_PERCENT || is_outgrown;
            if is_stale
                && (percent < USELESS_PERCENT || has_detail(&pixels[at..], young_detail / REPAYS_CLEARING_STALE, level))
            {
                break;
            }
        }
        at
    }
}

/// The indices come first, padded to a power of two that is at least 4, and then the clear and end codes.
fn reserved_symbols(entries: &[u8]) -> usize {
    entries.len().max(4).next_power_of_two() + 2
}

/// How much there is to say about these pixels: mostly, how often the colour changes.
fn detail(pixels: &[u8], level: Level) -> usize {
    pixels.len() + EDGE_WEIGHT * count_edges(pixels, level)
}

/// How many pixels are unlike the next.
pub(super) fn count_edges(pixels: &[u8], level: Level) -> usize {
    /// Few enough that a byte can count them, which is what vectorises well.
    const GROUP: usize = 128;
    let following = pixels.get(1..).unwrap_or_default();
    let mut edges = 0;
    dispatch!(level, _ => {
        for (group, following) in pixels.chunks(GROUP).zip(following.chunks(GROUP)) {
            edges += usize::from(group.iter().zip(following).fold(0u8, |edges, (a, b)| edges + u8::from(a != b)));
        }
    });
    edges
}

/// Whether the pixels have at least `enough` detail. It stops as soon as it knows.
fn has_detail(pixels: &[u8], enough: usize, level: Level) -> bool {
    /// Pixels measured between looks at the total.
    const STRIDE: usize = 2048;
    let mut found = 0;
    for chunk in pixels.chunks(STRIDE) {
        found += detail(chunk, level);
        if found >= enough {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::{super::colors::IN_ORDER, *};

    #[test]
    fn another_decoder_reads_back_every_strategy_and_code_size() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut lzw = Lzw::default();
        let strategies = [ClearStrategy::WhenStale, ClearStrategy::HalfFull, ClearStrategy::Late];
        for clearing in strategies {
            for colors in [2, 5, 17, 64, 65, 256] {
                for longest_run in [2, 6, 400] {
                    let width = random.u16(1..700);
                    let height = random.u16(16..400);
                    let run = || vec![random.usize(..colors) as u8; random.usize(1..longest_run)];
                    let area = usize::from(width) * usize::from(height);
                    let pixels: Vec<u8> = std::iter::repeat_with(run).flatten().take(area).collect();

                    let options = LzwOptions { clearing, looks_ahead: random.bool(), level: Level::new() };
                    let buffer = lzw.compress(&pixels, &IN_ORDER[..colors], options).into();
                    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[0; 768]).unwrap();
                    let frame = gif::Frame { width, height, buffer, ..gif::Frame::default() };
                    encoder.write_lzw_pre_encoded_frame(&frame).unwrap();
                    let file = encoder.into_inner().unwrap();
                    let mut decoder = gif::Decoder::new(&file[..]).unwrap();
                    let decoded = decoder.read_next_frame().unwrap().unwrap();
                    assert!(*decoded.buffer == pixels, "{clearing:?}, {colors} colours, runs under {longest_run}");
                }
            }
        }
    }
}
