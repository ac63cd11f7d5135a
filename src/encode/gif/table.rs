//! LZW's table of strings, which crosses a run of one colour in a single step.

pub(super) const CODES: usize = 4096;
const SLOT_BITS: u32 = 15;

static SCRAMBLE: [u32; 256] = {
    let (mut table, mut state, mut index) = ([0; 256], 1u64, 0);
    while index < 256 {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        table[index] = (state >> 32) as u32 | 1;
        index += 1;
    }
    table
};

pub(super) struct Table {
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
}

impl Default for Table {
    fn default() -> Self {
        Self { slots: bytemuck::zeroed_box(), runs: Box::new([const { Vec::new() }; 256]), longest: [0; 256], next: 0 }
    }
}

impl Table {
    pub fn is_full(&self) -> bool {
        self.next == CODES as u32
    }

    /// Each string as its prefix, its last pixel and its symbol.
    pub fn strings(&self) -> impl Iterator<Item = (usize, usize, u16)> {
        let filled = self.slots.iter().filter(|&&slot| slot != 0);
        filled.map(|&slot| (slot as usize >> 20, slot as usize >> 12 & 255, slot as u16 & 0xfff))
    }

    /// Forgets every string. The first `reserved` symbols are indices, and the clear and end codes.
    pub fn reset(&mut self, reserved: usize) {
        self.slots.fill(0);
        for (index, runs) in self.runs.iter_mut().enumerate().take(reserved - 2) {
            runs.clear();
            runs.push((index as u32, SCRAMBLE[index]));
            self.longest[index] = index as u32;
        }
        self.next = reserved as u32;
    }

    /// Parses up to `count` strings from `at` on, and says where it got to. Looking ahead pays where runs are long.
    #[inline(never)]
    pub fn parse(
        &mut self,
        pixels: &[u8],
        mut at: usize,
        count: usize,
        looks_ahead: bool,
        out: &mut Vec<u16>,
    ) -> usize {
        let mut symbols = std::mem::take(out);
        let (mut next, mut ahead) = (self.next, None);
        for _ in 0..count {
            let mut found = self.extended(pixels, ahead.take().unwrap_or_else(|| self.first_run(pixels, at)));
            if looks_ahead && pixels.get(found.end - 1..found.end + 4).is_some_and(|run| *run == [run[0]; 5]) {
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
        (*out, self.next) = (symbols, next);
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
