//! LZW that knows sprites: it crosses a run of one colour in a single step.
//!
//! Pixels are first parsed into symbols. Only then are they packed, at the narrowest code size that they allow.

use fearless_simd::{Level, dispatch};

use super::{
    automaton::{Automaton, BATCH, MOST_INDICES},
    indices::{Habit, Layout},
    pack::pack,
};

const CODES: usize = 4096;
const SLOT_BITS: u32 = 15;
/// From this many codes on, each window of codes is weighed against the table's average, to see whether to clear it.
const MATURE: usize = 3072;
const WINDOW: usize = 256;

/// The dictionary, kept between frames to save allocating it.
pub(super) struct Lzw {
    /// An open hash table of `prefix << 20 | pixel << 12 | symbol`.
    ///
    /// A string's slot comes from a hash of its pixels, not from its prefix, so the processor can fetch the slots of
    /// the next pixels without waiting for this one's. That is a fifth quicker on pixel art.
    slots: Box<[u32; 1 << SLOT_BITS]>,
    /// For each index, the symbol and hash of each run of it, from one pixel up.
    runs: Box<[Vec<(u32, u32)>; 256]>,
    /// For each index, the symbol of its longest run.
    longest: [u32; 256],
    /// The next symbol to be defined.
    next: u32,
    symbols: Vec<u16>,
    layout: Layout,
    automaton: Option<Automaton>,
}

impl Default for Lzw {
    fn default() -> Self {
        let runs = Box::new([const { Vec::new() }; 256]);
        Self {
            slots: bytemuck::zeroed_box(),
            runs,
            longest: [0; 256],
            next: 0,
            symbols: Vec::new(),
            layout: Layout::default(),
            automaton: None,
        }
    }
}

static SCRAMBLE: [u32; 256] = {
    let (mut table, mut state, mut index) = ([0; 256], 1u64, 0);
    while index < 256 {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        table[index] = (state >> 32) as u32 | 1;
        index += 1;
    }
    table
};

impl Lzw {
    /// The data of an image that is one pixel of index 0.
    pub const ONE_ZERO: [u8; 3] = [2, 0x44, 0x01];

    /// The minimum code size, then the codes. `entries` gives each index's place in the palette.
    pub fn compress(&mut self, pixels: &[u8], entries: &[u8], layout: Layout) -> Vec<u8> {
        // The clear and end codes, and at most this many indices, come before the first string.
        let reserved = entries.len().max(4).next_power_of_two() + 2;
        self.layout = layout;
        self.symbols.clear();
        let (mut at, mut tables) = (0, Vec::new());
        while at < pixels.len() {
            let first = self.symbols.len();
            at += self.parse_until_stale(&pixels[at..], reserved);
            tables.push(first..self.symbols.len());
        }
        pack(&self.symbols, &tables, reserved, entries)
    }

    /// Parses with a new table for as long as that pays, and says how many pixels it took.
    fn parse_until_stale(&mut self, pixels: &[u8], reserved: usize) -> usize {
        self.reset(reserved);
        let (habit, first) = (self.layout.habit, self.symbols.len());
        let mut codes = if habit == Habit::Brief { CODES / 2 } else { MATURE } - reserved;
        let mut at = self.parse(pixels, 0, codes);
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
                _ => at = self.parse(pixels, from, WINDOW),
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
            let settled = self.next == CODES as u32
                && (habit == Habit::Interlaced || self.symbols.len() > first + CODES + 2 * WINDOW);
            if settled && !automated && reserved <= MOST_INDICES + 2 && at < 20 * (self.symbols.len() - first) {
                let strings = self.slots.iter().filter(|&&slot| slot != 0);
                let strings =
                    strings.map(|&slot| (slot as usize >> 20, slot as usize >> 12 & 255, slot as u16 & 0xfff));
                self.automaton.get_or_insert_default().learn(reserved - 2, strings);
                automated = true;
            }
        }
        at
    }

    fn reset(&mut self, reserved: usize) {
        self.slots.fill(0);
        for (index, runs) in self.runs.iter_mut().enumerate().take(reserved - 2) {
            runs.clear();
            runs.push((index as u32, SCRAMBLE[index]));
            self.longest[index] = index as u32;
        }
        self.next = reserved as u32;
    }

    /// Parses up to `count` strings from `at` on, and says where it got to.
    #[inline(never)]
    fn parse(&mut self, pixels: &[u8], mut at: usize, count: usize) -> usize {
        let mut symbols = std::mem::take(&mut self.symbols);
        let (mut next, mut ahead) = (self.next, None);
        for _ in 0..count {
            let mut found = self.extended(pixels, ahead.take().unwrap_or_else(|| self.first_run(pixels, at)));
            let is_long_run = |run: &[u8]| (self.layout.zoom > 1 || run[0] == 0) && *run == [run[0]; 5];
            if pixels.get(found.end - 1..found.end + 4).is_some_and(is_long_run) {
                (found, ahead) = self.before_run(pixels, at, found);
            }
            symbols.push(found.symbol as u16);
            at = found.end;
            let Some(&pixel) = pixels.get(at) else { break };
            if next < CODES as u32 {
                if let Some(slot) = found.vacancy {
                    self.slots[slot] = found.symbol << 20 | u32::from(pixel) << 12 | next;
                    if self.longest[usize::from(pixel)] == found.symbol {
                        self.longest[usize::from(pixel)] = next;
                        self.runs[usize::from(pixel)].push((next, hashed(found.hash, pixel)));
                    }
                }
                next += 1;
            }
        }
        (self.symbols, self.next) = (symbols, next);
        at
    }

    #[inline(always)]
    fn longest_match(&self, pixels: &[u8], at: usize) -> Match {
        self.extended(pixels, self.first_run(pixels, at))
    }

    /// The pixel at `at`, or as much of a long run from there as the table has.
    #[inline(always)]
    fn first_run(&self, pixels: &[u8], at: usize) -> Match {
        let first = pixels[at];
        if pixels.get(at..at + 8) != Some(&[first; 8]) {
            return Match { symbol: first.into(), hash: SCRAMBLE[usize::from(first)], end: at + 1, vacancy: None };
        }
        let runs = &self.runs[usize::from(first)];
        let extra = run_length(&pixels[at + 1..], first, runs.len() - 1);
        let (symbol, hash) = runs[extra];
        Match { symbol, hash, end: at + 1 + extra, vacancy: None }
    }

    /// A match, made as long as the table allows.
    #[inline(always)]
    fn extended(&self, pixels: &[u8], Match { mut symbol, mut hash, mut end, .. }: Match) -> Match {
        while let Some(&pixel) = pixels.get(end) {
            let longer = hashed(hash, pixel);
            let (key, mut slot) = (symbol << 8 | u32::from(pixel), (longer >> (32 - SLOT_BITS)) as usize);
            while self.slots[slot] != 0 && self.slots[slot] >> 12 != key {
                slot = (slot + 1) % self.slots.len();
            }
            match self.slots[slot] {
                0 => return Match { symbol, hash, end, vacancy: Some(slot) },
                entry => (symbol, hash, end) = (entry & 0xfff, longer, end + 1),
            }
        }
        Match { symbol, hash, end, vacancy: None }
    }

    /// Ends a match before the run that it stopped in, if the next then reaches further. Zoomed art gets 3% smaller.
    ///
    /// Also gives the next match, as far as it looked.
    #[inline(never)]
    fn before_run(&self, pixels: &[u8], at: usize, found: Match) -> (Match, Option<Match>) {
        let color = pixels[found.end];
        if run_length(&pixels[at..found.end], color, usize::MAX) == found.end - at {
            return (found, None);
        }
        let run = found.end - pixels[..found.end].iter().rev().take_while(|&&pixel| pixel == color).count();
        let (early, late) = (self.longest_match(pixels, run), self.longest_match(pixels, found.end));
        if early.end > late.end { (self.longest_match(&pixels[..run], at), Some(early)) } else { (found, Some(late)) }
    }
}

#[derive(Clone, Copy)]
struct Match {
    symbol: u32,
    hash: u32,
    /// The first pixel after it.
    end: usize,
    /// The slot for the string that is one pixel longer, unless the table has that already.
    vacancy: Option<usize>,
}

/// The hash of a string that is one pixel longer.
#[inline(always)]
fn hashed(hash: u32, pixel: u8) -> u32 {
    hash.wrapping_mul(5).wrapping_add(SCRAMBLE[usize::from(pixel)])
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

/// How many pixels at the start are `index`, up to `most`.
#[inline(always)]
fn run_length(pixels: &[u8], index: u8, most: usize) -> usize {
    let (words, rest) = pixels.as_chunks::<16>();
    let mut length = 0;
    for word in words {
        let differences = u128::from_le_bytes(*word) ^ u128::from_le_bytes([index; 16]);
        if differences != 0 || length >= most {
            return (length + differences.trailing_zeros() as usize / 8).min(most);
        }
        length += 16;
    }
    (length + rest.iter().take_while(|&&pixel| pixel == index).count()).min(most)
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
            let layout = Layout { zoom: 1 + case as u32 / 54, habit: Habit::ALL[case / 18 % 3] };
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
