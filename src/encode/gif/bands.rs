//! LZW for pictures whose strings are short, such as crowds and paintings.
//!
//! Ordinary LZW mispredicts a branch at the end of every string. Here a pixel is one look-up, with no branch. Each
//! look-up waits for the last, so several bands of the picture are parsed side by side. That is a third quicker on a
//! crowd, and nearly four times as quick on a painting.

use std::{hint::select_unpredictable, ops::Range};

use fearless_simd::{Level, dispatch};

use super::lzw::{Parse, TABLE_SIZE, TableLife};

/// How many bands are parsed side by side. Each has its own table.
const BANDS: usize = 4;
/// In a smaller picture, each band would spend too much of itself on learning.
const LEAST_PIXELS: usize = 1 << 15;
/// Pixels parsed in each band between looks at whether its table is due to be cleared.
const BATCH: usize = 128;

/// Up to this many indices, each string and index have a slot of their own. More would outgrow the processor's cache.
const MOST_DIRECT_INDICES: usize = 64;
const DIRECT_SLOTS: usize = MOST_DIRECT_INDICES * TABLE_SIZE;
/// With more, 16 of them share each slot. The first to come keeps it, which loses a few strings in a hundred.
const SHARED_SLOTS: usize = 16 * TABLE_SIZE;
/// A number for each index to mix with a string's symbol: its low four bits on top, and bits that vary below them.
static SLOT_MIX: [u16; 256] = {
    /// The table's size over the golden ratio, which spreads consecutive numbers evenly.
    const SPREAD: usize = 2531;
    let mut mix = [0; 256];
    let mut index = 0;
    while index < 256 {
        mix[index] = ((index % 16) * TABLE_SIZE + index * SPREAD % TABLE_SIZE) as u16;
        index += 1;
    }
    mix
};

pub(super) struct BandParser {
    /// For each band, and each string and index, the symbol of the string that is longer by that index.
    slots: Box<[[u16; DIRECT_SLOTS]; BANDS]>,
    /// The symbols that each band has given since its table was cleared. Any `u16` is a valid position.
    symbols: Box<[[u16; 1 << 16]; BANDS]>,
}

impl Default for BandParser {
    fn default() -> Self {
        Self { slots: bytemuck::zeroed_box(), symbols: bytemuck::zeroed_box() }
    }
}

/// Where the parsing of one band stands.
#[derive(Clone, Copy, Default)]
struct BandState {
    /// The symbol of the string that has been matched so far.
    string: u16,
    /// The next symbol to be defined, counting on past the end of the table. The next one given is stored there too.
    next: u16,
}

impl BandParser {
    /// This many pixels take as long as a parser of runs takes for one run.
    pub const PIXELS_PER_RUN: usize = 8;

    pub fn is_quicker(pixels: usize, runs: usize) -> bool {
        pixels >= LEAST_PIXELS && runs * Self::PIXELS_PER_RUN >= pixels
    }

    /// Fills an empty parse.
    pub fn parse(&mut self, pixels: &[u8], life: TableLife, parse: &mut Parse, level: Level) {
        let Parse { reserved, symbols, .. } = parse;
        parse.tables = if *reserved - 2 <= MOST_DIRECT_INDICES {
            dispatch!(level, _ => self.parse_bands::<true>(pixels, life, *reserved, symbols))
        } else {
            dispatch!(level, _ => self.parse_bands::<false>(pixels, life, *reserved, symbols))
        };
    }

    #[inline(always)]
    fn parse_bands<const DIRECT: bool>(
        &mut self,
        pixels: &[u8],
        life: TableLife,
        reserved: usize,
        symbols: &mut Vec<u16>,
    ) -> Vec<Range<usize>> {
        let length = pixels.len() / BANDS;
        let bands: [&[u8]; BANDS] = std::array::from_fn(|band| &pixels[band * length..][..length]);
        // Room must be left for a batch, the pixels that do not divide among the bands, and the last string.
        let clear_from = reserved + life.codes(reserved) - BATCH - BANDS - 2;
        let mut tables: [Vec<Range<usize>>; BANDS] = Default::default();
        let mut states: [BandState; BANDS] =
            std::array::from_fn(|band| self.begin::<DIRECT>(band, bands[band][0], reserved));

        let mut at = 1;
        while at < length {
            let batch = at..length.min(at + BATCH);
            at = batch.end;
            let [first, second, third, fourth] = bands.map(|band| &band[batch.clone()]);
            for (((&a, &b), &c), &d) in first.iter().zip(second).zip(third).zip(fourth) {
                for (band, pixel) in [a, b, c, d].into_iter().enumerate() {
                    states[band] = self.step::<DIRECT>(band, states[band], pixel);
                }
            }
            if at == length || states.iter().all(|state| usize::from(state.next) < clear_from) {
                continue;
            }
            // A new table takes its first pixel as it is, so the other bands take one step to keep up.
            for band in 0..BANDS {
                states[band] = if usize::from(states[band].next) >= clear_from {
                    tables[band].push(self.flush(band, states[band], reserved, symbols));
                    self.begin::<DIRECT>(band, bands[band][at], reserved)
                } else {
                    self.step::<DIRECT>(band, states[band], bands[band][at])
                };
            }
            at += 1;
        }
        for &pixel in &pixels[BANDS * length..] {
            states[BANDS - 1] = self.step::<DIRECT>(BANDS - 1, states[BANDS - 1], pixel);
        }
        for (band, state) in states.into_iter().enumerate() {
            tables[band].push(self.flush(band, state, reserved, symbols));
        }
        tables.concat()
    }

    /// Clears a band's table, and begins a string with `pixel`.
    fn begin<const DIRECT: bool>(&mut self, band: usize, pixel: u8, reserved: usize) -> BandState {
        if DIRECT {
            self.slots[band][..(reserved - 2) * TABLE_SIZE].fill(u16::MAX);
        } else {
            self.slots[band][..SHARED_SLOTS].fill(0);
        }
        BandState { string: pixel.into(), next: reserved as u16 }
    }

    /// Takes one pixel: lengthens the string, or else gives its symbol, learns the longer one, and begins anew.
    #[inline(always)]
    fn step<const DIRECT: bool>(&mut self, band: usize, BandState { string, next }: BandState, pixel: u8) -> BandState {
        const SYMBOLS: u16 = TABLE_SIZE as u16;
        let longer;
        let ends;
        if DIRECT {
            // A value past the table is vacant, so a full table needs no test of its own.
            let slot = &mut self.slots[band][(usize::from(pixel) * TABLE_SIZE + usize::from(string)) % DIRECT_SLOTS];
            longer = *slot;
            ends = longer >= SYMBOLS;
            *slot = select_unpredictable(ends, next, longer);
        } else {
            // Above its symbol, a slot has the index's high four bits, which tell its 16 sharers apart. 0 is vacant.
            let slot = &mut self.slots[band][usize::from(string ^ SLOT_MIX[usize::from(pixel)])];
            let tag = u16::from(pixel / 16) * SYMBOLS;
            longer = *slot ^ tag;
            ends = longer.wrapping_sub(1) >= SYMBOLS - 1;
            *slot = select_unpredictable((*slot == 0) & (next < SYMBOLS), next | tag, *slot);
        }
        // It is written whether or not the string ends, and counts only if it does.
        self.symbols[band][usize::from(next)] = string;
        BandState { string: select_unpredictable(ends, pixel.into(), longer), next: next + u16::from(ends) }
    }

    /// Appends a band's symbols, with that of the string that it is in, and says where they are.
    fn flush(&self, band: usize, state: BandState, reserved: usize, symbols: &mut Vec<u16>) -> Range<usize> {
        let start = symbols.len();
        symbols.extend_from_slice(&self.symbols[band][reserved..usize::from(state.next)]);
        symbols.push(state.string);
        start..symbols.len()
    }
}
