//! Cuts an image into LZW's strings, and decides when to begin a new table.
//!
//! Pixels are first parsed into symbols, whose size is then known. Only the best of several parses is packed.

use std::ops::Range;

/// The most strings that a table holds, with the indices and the two control codes.
pub(super) const TABLE_SIZE: usize = 4096;
/// The width of a code once the table is over half full.
pub(super) const WIDEST_CODE: u32 = 12;
/// stb_image, which raylib and many engines use, counts codes as if the table never filled, and gives up at 8,192.
/// This leaves room for the 258 that it counts first.
pub(super) const MOST_CODES_BETWEEN_CLEARS: usize = 7930;

/// A table is first judged when its codes are about to take 12 bits, and then each time that it has given this many.
const WINDOW: usize = 256;
/// It is given up when its detail for each bit falls to this share of its best: while it learns, and once it is full.
const LEAST_SHARE_LEARNING: f64 = 0.94;
const LEAST_SHARE_FULL: f64 = 0.99;
/// A new table does not pay for what is left of an image if that is under this share of what the last one covered,
const SHORT_REMAINDER: f64 = 0.3;
/// unless the last one now does less than this share as well as it did.
const USELESS_SHARE: f64 = 0.7;

/// How long a table is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TableLife {
    /// Until its codes would need 12 bits, which suits bands of scenery that have little in common.
    UntilHalfFull,
    /// Until it is full, or past its best if that is sooner.
    UntilFull,
    UntilPastItsBest,
    /// As long as decoders allow, which suits a picture whose parts recur, as interlaced rows do.
    Longest,
}

impl TableLife {
    /// The most that a table gives. The first `reserved` symbols are indices, and the clear and end codes.
    pub fn codes(self, reserved: usize) -> usize {
        match self {
            Self::UntilHalfFull => TABLE_SIZE / 2 - reserved,
            Self::UntilFull => TABLE_SIZE - reserved,
            Self::UntilPastItsBest | Self::Longest => MOST_CODES_BETWEEN_CLEARS,
        }
    }
}

/// A place in what a parser reads: a run or a pixel, and how many of its pixels are behind.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub item: usize,
    pub taken: u32,
}

impl Place {
    #[inline(always)]
    pub fn at(item: usize) -> Self {
        Self { item, taken: 0 }
    }
}

/// Something that cuts an image into the strings of a growing table.
pub(super) trait StringParser {
    /// How many runs or pixels the image has.
    fn items(&self) -> usize;

    /// Begins a table. The first `reserved` symbols are indices, and the clear and end codes.
    fn begin(&mut self, at: Place, reserved: usize);

    /// Parses up to `count` more strings. Says where it got to, and how many the table has given in all.
    fn parse(&mut self, count: usize) -> (Place, usize);

    /// How much there is to say about the pixels between two places: mostly, how often the colour changes.
    fn detail(&self, from: Place, to: Place) -> f64;

    /// Ends the table, and adds the symbols of its first `codes` strings.
    fn end(&mut self, codes: usize, symbols: &mut Vec<u16>);
}

/// An image as symbols.
#[derive(Default)]
pub(super) struct Parse {
    /// Those under `reserved` are indices, and the rest are strings.
    pub symbols: Vec<u16>,
    pub reserved: usize,
    /// The part of the symbols that belongs to each table, in the order of the pixels.
    pub tables: Vec<Range<usize>>,
    /// The palette entry of each index.
    pub entries: Vec<u8>,
    /// The bits that the highest entry in use needs.
    pub code_size: u32,
}

impl Parse {
    /// Empties it, for an image whose indices have these entries.
    pub fn reset(&mut self, entries: &[u8]) {
        self.symbols.clear();
        self.tables.clear();
        entries.clone_into(&mut self.entries);
        self.code_size = code_size((entries.len() - 1) as u8);
        self.reserved = (1 << self.code_size) + 2;
    }

    /// Parses a whole image.
    pub fn fill(&mut self, parser: &mut dyn StringParser, life: TableLife) {
        let mut at = Place::default();
        while at.item < parser.items() {
            parser.begin(at, self.reserved);
            let codes;
            (at, codes) = match life {
                TableLife::Longest => parser.parse(life.codes(self.reserved)),
                _ => self.best_end(parser, at, life),
            };
            let first = self.symbols.len();
            parser.end(codes, &mut self.symbols);
            self.tables.push(first..self.symbols.len());
        }
    }

    /// Parses until the table is past its best, and gives the place and the codes at which it had done best.
    fn best_end(&self, parser: &mut dyn StringParser, start: Place, life: TableLife) -> (Place, usize) {
        let items = parser.items();
        let (mut at, mut codes) = parser.parse(TableLife::UntilHalfFull.codes(self.reserved));
        let mut best_end = (at, codes);
        if at.item == items {
            return best_end;
        }
        let mut detail = parser.detail(start, at);
        let mut bits = table_bits(codes, self.code_size) as f64;
        let mut best_rate = detail / bits;
        loop {
            let is_nearly_done = ((items - at.item) as f64) < SHORT_REMAINDER * (at.item - start.item) as f64;
            let most_codes = if is_nearly_done { TableLife::Longest } else { life }.codes(self.reserved);
            if at.item == items || codes >= most_codes {
                return best_end;
            }
            let from = at;
            (at, codes) = parser.parse(WINDOW.min(most_codes - codes));
            let window_detail = parser.detail(from, at);
            let window_bits = table_bits(codes, self.code_size) as f64 - bits;
            detail += window_detail;
            bits += window_bits;

            let rate = detail / bits;
            let is_of_use = window_detail / window_bits > USELESS_SHARE * best_rate;
            let is_full = codes + self.reserved > TABLE_SIZE;
            if rate > best_rate || (is_nearly_done && is_of_use) {
                best_rate = best_rate.max(rate);
                best_end = (at, codes);
            } else if rate < best_rate * if is_full { LEAST_SHARE_FULL } else { LEAST_SHARE_LEARNING } {
                return best_end;
            }
        }
    }

    /// Lowers the code size to what the entries in use need.
    pub fn narrow(&mut self) {
        let mut is_used = [false; TABLE_SIZE];
        for &symbol in &self.symbols {
            is_used[usize::from(symbol) % TABLE_SIZE] = true;
        }
        // A colour first appears as a symbol by itself, so these are all the colours that there are.
        let used_entries = self.entries.iter().zip(is_used).filter(|&(_, is_used)| is_used);
        self.code_size = code_size(used_entries.map(|(&entry, _)| entry).max().unwrap_or(0));
    }

    /// How many bits it packs into.
    pub fn bits(&self) -> usize {
        self.tables.iter().map(|table| table_bits(table.len(), self.code_size)).sum()
    }

    /// If it has only one table: the shortest life that holds it. No longer one would do better.
    pub fn sufficient_life(&self) -> Option<TableLife> {
        let [only] = &self.tables[..] else { return None };
        let lives = [TableLife::UntilHalfFull, TableLife::UntilFull, TableLife::UntilPastItsBest];
        lives.into_iter().find(|life| only.len() <= life.codes(self.reserved))
    }
}

/// The bits that the `highest` entry needs. GIF allows no fewer than two.
fn code_size(highest: u8) -> u32 {
    highest.max(0b11).ilog2() + 1
}

/// The widths of so many codes of a table, each with how many have it.
pub(super) fn code_widths(codes: usize, code_size: u32) -> impl Iterator<Item = (u32, usize)> {
    // The decoder defines a string for each code but the first, and widens its codes as those outgrow them.
    let codes_up_to = move |width: u32| match width {
        WIDEST_CODE => codes,
        _ => codes.min((1usize << width).saturating_sub((1 << code_size) + 1)),
    };
    (code_size + 1..=WIDEST_CODE).map(move |width| (width, codes_up_to(width) - codes_up_to(width - 1)))
}

/// With the clear or end code that follows.
fn table_bits(codes: usize, code_size: u32) -> usize {
    code_widths(codes + 1, code_size).map(|(width, count)| width as usize * count).sum()
}
