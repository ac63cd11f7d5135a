//! LZW for pictures whose strings are short, such as crowds.
//!
//! Ordinary LZW mispredicts a branch at the end of every string. Here a pixel is one look-up in a direct table, with no
//! branch. Each look-up waits for the last, so several bands of the picture are parsed side by side.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::lzw::{MOST_CODES_BETWEEN_CLEARS, TABLE_SIZE, count_edges};

/// How many bands are parsed side by side. Each has its own table.
const BANDS: usize = 4;
/// With more indices than this, the tables outgrow the processor's cache.
const MOST_INDICES: usize = 64;
/// In a smaller picture, each band would spend too much of itself on learning.
const LEAST_PIXELS: usize = 1 << 17;
/// Where runs of one colour are longer than this, crossing each in one step is quicker.
const LONGEST_MEAN_RUN: usize = 12;
/// Pixels parsed in each band between looks at whether its table is due to be cleared.
const BATCH: usize = 128;
/// Room for the symbols of one table, as a power of two so that an index into it needs no check.
const ROOM: usize = MOST_CODES_BETWEEN_CLEARS.next_power_of_two();

/// For each index and each string, the symbol of the string that is longer by that index; 0 if there is none.
type Extensions = [[u16; TABLE_SIZE]; MOST_INDICES];

pub(super) struct BandParser {
    extensions: Box<[Extensions; BANDS]>,
    /// The symbols that each band has given since its table was cleared.
    symbols: Box<[[u16; ROOM]; BANDS]>,
}

impl Default for BandParser {
    fn default() -> Self {
        Self { extensions: bytemuck::zeroed_box(), symbols: bytemuck::zeroed_box() }
    }
}

/// Where the parsing of one band stands.
#[derive(Clone, Copy, Default)]
struct BandState {
    /// The string that has been matched so far.
    string: usize,
    /// How many symbols it has given since its table was cleared.
    count: usize,
}

impl BandParser {
    pub fn suits(pixels: &[u8], indices: usize, level: Level) -> bool {
        indices <= MOST_INDICES
            && pixels.len() >= LEAST_PIXELS
            && count_edges(pixels, level) * LONGEST_MEAN_RUN >= pixels.len()
    }

    /// Replaces `symbols`, and gives the part of them that belongs to each table, in the order of the pixels.
    pub fn parse(&mut self, pixels: &[u8], reserved: usize, symbols: &mut Vec<u16>, level: Level) -> Vec<Range<usize>> {
        let length = pixels.len() / BANDS;
        let bands: [&[u8]; BANDS] = std::array::from_fn(|band| &pixels[band * length..][..length]);
        // For each index of a new string's symbol, that symbol; or 0 once the table is full.
        let new_symbols: Box<[u16; ROOM]> = Box::new(std::array::from_fn(|count| match reserved + count {
            symbol @ ..TABLE_SIZE => symbol as u16,
            _ => 0,
        }));
        let mut tables: [Vec<Range<usize>>; BANDS] = Default::default();
        let mut states = [BandState::default(); BANDS];
        symbols.clear();

        let mut at = 0;
        while at < length {
            // A band that begins a new table takes its first pixel as it is, so all the bands take one step singly.
            for (band, state) in states.iter_mut().enumerate() {
                if at > 0 && state.count + BATCH + BANDS + 2 <= MOST_CODES_BETWEEN_CLEARS {
                    self.step(band, state, bands[band][at], &new_symbols);
                    continue;
                }
                if at > 0 {
                    tables[band].push(self.flush(band, *state, symbols));
                }
                self.extensions[band][..reserved - 2].as_flattened_mut().fill(0);
                *state = BandState { string: bands[band][at].into(), count: 0 };
            }
            let batch = at + 1..length.min(at + 1 + BATCH);
            at = batch.end;
            states =
                dispatch!(level, _ => self.parse_batch(states, bands.map(|band| &band[batch.clone()]), &new_symbols));
        }
        for &pixel in &pixels[BANDS * length..] {
            self.step(BANDS - 1, &mut states[BANDS - 1], pixel, &new_symbols);
        }
        for (band, state) in states.into_iter().enumerate() {
            tables[band].push(self.flush(band, state, symbols));
        }
        tables.concat()
    }

    #[inline(always)]
    fn parse_batch(
        &mut self,
        mut states: [BandState; BANDS],
        [first, second, third, fourth]: [&[u8]; BANDS],
        new_symbols: &[u16; ROOM],
    ) -> [BandState; BANDS] {
        for (((&a, &b), &c), &d) in first.iter().zip(second).zip(third).zip(fourth) {
            for (band, pixel) in [a, b, c, d].into_iter().enumerate() {
                self.step(band, &mut states[band], pixel, new_symbols);
            }
        }
        states
    }

    /// Takes one pixel: lengthens the string, or else gives its symbol, learns the longer one, and begins anew.
    #[inline(always)]
    fn step(&mut self, band: usize, state: &mut BandState, pixel: u8, new_symbols: &[u16; ROOM]) {
        let extension = &mut self.extensions[band][usize::from(pixel) % MOST_INDICES][state.string % TABLE_SIZE];
        let known = *extension;
        let ends = known == 0;
        // Both are written whether or not the string ends, and count only if it does.
        self.symbols[band][state.count % ROOM] = state.string as u16;
        *extension = std::hint::select_unpredictable(ends, new_symbols[state.count % ROOM], known);
        state.count += usize::from(ends);
        state.string = std::hint::select_unpredictable(ends, pixel.into(), known.into());
    }

    /// Appends a band's symbols, with that of the string that it is in, and says where they are.
    fn flush(&self, band: usize, state: BandState, symbols: &mut Vec<u16>) -> Range<usize> {
        let start = symbols.len();
        symbols.extend_from_slice(&self.symbols[band][..state.count]);
        symbols.push(state.string as u16);
        start..symbols.len()
    }
}
