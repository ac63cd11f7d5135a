//! Compresses an image with LZW, and decides when to begin a new table.
//!
//! Pixels are first parsed into symbols. Only then are they packed, at the narrowest code size that they allow.

use fearless_simd::{Level, dispatch};

use super::{
    automaton::{Automaton, BATCH, MOST_INDICES},
    indices::{Habit, Layout},
    pack::pack,
    table::{CODES, Table},
};

/// From this many codes on, each window of codes is weighed against the table's average, to see whether to clear it.
const MATURE: usize = 3072;
const WINDOW: usize = 256;

/// Kept between frames, to save allocating it.
#[derive(Default)]
pub(super) struct Lzw {
    table: Table,
    symbols: Vec<u16>,
    automaton: Option<Automaton>,
}

impl Lzw {
    /// The data of an image that is one pixel of index 0.
    pub const ONE_ZERO: [u8; 3] = [2, 0x44, 0x01];

    /// The minimum code size, then the codes. `entries` gives each index's place in the palette.
    pub fn compress(&mut self, pixels: &[u8], entries: &[u8], layout: Layout) -> Vec<u8> {
        // The clear and end codes, and at most this many indices, come before the first string.
        let reserved = entries.len().max(4).next_power_of_two() + 2;
        self.symbols.clear();
        let (mut at, mut tables) = (0, Vec::new());
        while at < pixels.len() {
            let first = self.symbols.len();
            at += self.parse_until_stale(&pixels[at..], reserved, layout);
            tables.push(first..self.symbols.len());
        }
        pack(&self.symbols, &tables, reserved, entries)
    }

    /// Parses with a new table for as long as that pays, and says how many pixels it took.
    fn parse_until_stale(&mut self, pixels: &[u8], reserved: usize, layout: Layout) -> usize {
        let (habit, looks_ahead) = (layout.habit, layout.zoom > 1 || layout.is_cutout);
        self.table.reset(reserved);
        let first = self.symbols.len();
        let mut codes = if habit == Habit::Brief { CODES / 2 } else { MATURE } - reserved;
        let mut at = self.table.parse(pixels, 0, codes, looks_ahead, &mut self.symbols);
        let mut learnt = if at < pixels.len() { detail(&pixels[..at]) } else { 0 };
        if habit == Habit::Brief && has_detail(&pixels[at..], learnt / 8) {
            return at;
        }
        let (mut trend, mut automated) = (None, false);
        while at < pixels.len() {
            let (from, symbols, was_full) = (at, self.symbols.len(), codes + reserved >= CODES);
            match (pixels[from..].first_chunk(), self.automaton.as_mut().filter(|_| automated)) {
                (Some(batch), Some(automaton)) => {
                    automaton.parse(batch, &mut self.symbols);
                    at += BATCH;
                }
                _ => at = self.table.parse(pixels, from, WINDOW, looks_ahead, &mut self.symbols),
            }
            let lately = detail(&pixels[from..at]);
            if !was_full {
                (codes, learnt) = (codes + WINDOW, learnt + lately);
            }
            // In percent: how well the table does now, against how it did while learning, when codes were narrower.
            let now = lately * (codes * 12 - 3300) * 100 / (learnt * (self.symbols.len() - symbols) * 12);
            let usual = *trend.insert(trend.map_or(now, |trend: usize| (trend * 3 + now) / 4));
            let stale = match (habit == Habit::Interlaced, codes + reserved >= CODES) {
                // The first rows were a fair sample of the rest, so the table is likely to stay good.
                (true, _) => usual < 60,
                (false, false) => now < 80,
                // Only noise is alike enough from top to bottom for a full table to keep up.
                (false, true) => now < 80 || usual < 100 || lately < 10 * (at - from),
            };
            if stale && (now < 50 || has_detail(&pixels[at..], learnt / 16)) {
                break;
            }
            // A table that is here to stay, on strings short enough that crossing runs in one step gains little.
            let settled =
                self.table.is_full() && (habit == Habit::Interlaced || self.symbols.len() > first + CODES + 2 * WINDOW);
            if settled && !automated && reserved <= MOST_INDICES + 2 && at < 20 * (self.symbols.len() - first) {
                self.automaton.get_or_insert_default().learn(reserved - 2, self.table.strings());
                automated = true;
            }
        }
        at
    }
}

/// How much there is to say about these pixels: mostly, how often the colour changes.
fn detail(pixels: &[u8]) -> usize {
    let after = pixels.get(1..).unwrap_or_default();
    let mut edges = 0;
    dispatch!(Level::new(), _ => {
        for (a, b) in pixels.chunks(128).zip(after.chunks(128)) {
            edges += usize::from(a.iter().zip(b).fold(0u8, |edges, (a, b)| edges + u8::from(a != b)));
        }
    });
    pixels.len() + 64 * edges
}

/// Whether enough is left to repay learning a new table.
fn has_detail(pixels: &[u8], mut enough: usize) -> bool {
    pixels.chunks(2048).any(|chunk| {
        enough = enough.saturating_sub(detail(chunk));
        enough == 0
    })
}

#[cfg(test)]
mod tests {
    use super::{
        super::{colors::IN_ORDER, indices::Indices},
        *,
    };

    #[test]
    fn another_decoder_reads_back_every_layout_and_code_size() {
        let (mut random, mut lzw, mut indices) = (fastrand::Rng::with_seed(2), Lzw::default(), Indices::default());
        for case in 0..108 {
            let (colors, longest_run) = ([2, 5, 17, 64, 65, 256][case % 6], [2, 6, 400][case / 6 % 3]);
            let layout =
                Layout { zoom: 1 + case as u32 / 54, habit: Habit::ALL[case / 18 % 3], is_cutout: random.bool() };
            let (width, height) = (random.usize(1..400), random.usize(16..200));
            let runs = std::iter::repeat_with(|| vec![random.usize(..colors) as u8; random.usize(1..longest_run)]);
            indices.all = runs.flatten().take(width * height).collect();
            let expected = indices.laid_out(width, Layout { habit: Habit::Watchful, ..layout }).to_vec();

            let buffer = lzw.compress(indices.laid_out(width, layout), &IN_ORDER[..colors], layout).into();
            let [width, height] = [width, height].map(|side| side as u16 * layout.zoom as u16);
            let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[0; 768]).unwrap();
            let frame = gif::Frame {
                width,
                height,
                buffer,
                interlaced: layout.habit == Habit::Interlaced,
                ..gif::Frame::default()
            };
            encoder.write_lzw_pre_encoded_frame(&frame).unwrap();
            let file = encoder.into_inner().unwrap();
            assert!(
                *gif::Decoder::new(&file[..]).unwrap().read_next_frame().unwrap().unwrap().buffer == expected,
                "case {case}"
            );
        }
    }
}
