//! LZW's table of strings, which takes a run of one colour in each step.
//!
//! The strings that follow one string with more and more of one index are a **chain**. The table holds only each
//! chain's length, so a run of any length is one look-up. Symbols are worked out when the table is done with.

use std::hint::select_unpredictable;

use super::{
    lzw::{MOST_CODES_BETWEEN_CLEARS, Place, StringParser, TABLE_SIZE},
    runs::Run,
};

/// The hash table has four slots for each string, so that a search seldom looks at a second.
const SLOT_BITS: u32 = 14;
const SLOTS: usize = 1 << SLOT_BITS;
/// A chain is known by its slot. After the slots come the chains of one index alone, and then one that takes whatever
/// is not learnt.
const NO_CHAIN: usize = SLOTS + 256;
/// Room for all of those, as a power of two so that no index needs checking.
const CHAINS: usize = 2 * SLOTS;
const CODES: usize = MOST_CODES_BETWEEN_CLEARS.next_power_of_two();
/// A chain's length takes the low bits of its slot, and of a [`TableString`].
const LENGTH_BITS: u32 = TABLE_SIZE.ilog2();
/// 2⁶⁴ divided by the golden ratio, which spreads like keys far apart.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
/// While the table is learning, a string is ended early only if that leaves at least this much less of a run over.
const WORTH_AN_ENTRY: u32 = 4;
/// A run's detail is this, plus one for each doubling of its length.
const DETAIL_OF_A_RUN: u32 = 5;

/// A chain, and how far along it.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct TableString(u32);

impl TableString {
    const NONE: Self = Self::new(NO_CHAIN, 0);

    #[inline(always)]
    const fn new(chain: usize, length: u32) -> Self {
        Self((chain as u32) << LENGTH_BITS | length)
    }

    #[inline(always)]
    fn chain(self) -> usize {
        (self.0 >> LENGTH_BITS) as usize % CHAINS
    }

    #[inline(always)]
    fn length(self) -> usize {
        self.0 as usize % TABLE_SIZE
    }
}

/// Kept between frames, to save allocating it.
#[derive(bytemuck::Zeroable)]
pub(super) struct StringTable {
    /// For each chain, the string that it follows and its index, above its length; or 0 where a slot is vacant.
    chains: [u64; CHAINS],
    /// For each code, the string that it stands for, and the one that it defines.
    codes: [[TableString; 2]; CODES],
    /// For each chain, where the symbols of its strings are.
    offsets: [u16; CHAINS],
    symbols: [u16; CODES],
}

/// Takes the longest string that is exactly the pixels, or nearly always the longest if it looks ahead.
pub(super) struct RunParser<'a> {
    table: &'a mut StringTable,
    runs: &'a [Run],
    /// Whether a string may end early so that the next begins with a whole run. Zoomed art gets about 3% smaller.
    looks_ahead: bool,
    reserved: usize,
    at: Place,
    /// How many codes the table has given.
    codes: usize,
}

/// The longest string of the table that some runs begin with.
#[derive(Clone, Copy)]
struct StringMatch {
    /// The string up to the start of the run that it ends in.
    whole_runs: TableString,
    /// The chain for that run, and its slot's key.
    chain: usize,
    key: u64,
    /// How much of that run the chain covers, which may be none.
    length: u32,
    end: Place,
}

impl<'a> RunParser<'a> {
    pub fn new(table: &'a mut StringTable, runs: &'a [Run], looks_ahead: bool) -> Self {
        Self { table, runs, looks_ahead, reserved: 0, at: Place::default(), codes: 0 }
    }

    #[inline(never)]
    fn parse_strings<const LOOKS_AHEAD: bool>(&mut self, count: usize) {
        // Copies stay in registers, where the originals would be stored after each string.
        let Self { runs, mut at, mut codes, .. } = *self;
        let table = &mut *self.table;
        let room = TABLE_SIZE - self.reserved;
        let last_code = codes + count;
        while codes < last_code && at.item < runs.len() {
            let mut found = table.longest_match(runs, at);
            if LOOKS_AHEAD && table.is_better_ended_early(runs, at, found, codes < room) {
                // The decoder defines a string that the table has already.
                found = StringMatch { chain: NO_CHAIN, length: 0, end: Place::at(found.end.item), ..found };
            }
            let in_run = TableString::new(found.chain, found.length);
            let string = select_unpredictable(found.length == 0, found.whole_runs, in_run);
            let mut defined = TableString::NONE;
            if codes < room && found.chain != NO_CHAIN {
                table.chains[found.chain % CHAINS] = found.key << LENGTH_BITS | u64::from(found.length + 1);
                defined = TableString::new(found.chain, found.length + 1);
            }
            table.codes[codes % CODES] = [string, defined];
            codes += 1;
            at = found.end;
        }
        self.at = at;
        self.codes = codes;
    }
}

impl StringTable {
    #[inline(always)]
    fn chain_length(&self, chain: usize) -> u32 {
        (self.chains[chain % CHAINS] % TABLE_SIZE as u64) as u32
    }

    #[inline(always)]
    fn longest_match(&self, runs: &[Run], start: Place) -> StringMatch {
        let mut item = start.item;
        let mut chain = SLOTS + usize::from(runs[item].index());
        let length = self.chain_length(chain);
        let wanted = runs[item].length() - start.taken;
        if length < wanted {
            let end = Place { item, taken: start.taken + length };
            return StringMatch { whole_runs: TableString::NONE, chain, key: 0, length, end };
        }
        let mut whole_runs = TableString::new(chain, wanted);
        loop {
            item += 1;
            let Some(run) = runs.get(item) else {
                return StringMatch { whole_runs, chain: NO_CHAIN, key: 0, length: 0, end: Place::at(item) };
            };
            let key = u64::from(whole_runs.0) << 8 | u64::from(run.index());
            chain = (key.wrapping_mul(GOLDEN) >> (u64::BITS - SLOT_BITS)) as usize;
            while is_taken_by_another(self.chains[chain], key) {
                chain = (chain + 1) % SLOTS;
            }
            let length = self.chain_length(chain);
            if length < run.length() {
                return StringMatch { whole_runs, chain, key, length, end: Place { item, taken: length } };
            }
            whole_runs = TableString::new(chain, run.length());
        }
    }

    /// Whether the next string would reach further from the start of the run that a match ends in.
    #[inline(always)]
    fn is_better_ended_early(&self, runs: &[Run], start: Place, found: StringMatch, is_learning: bool) -> bool {
        let Place { item, taken } = found.end;
        if taken == 0 || item == start.item || (is_learning && runs[item].length() - taken < WORTH_AN_ENTRY) {
            return false;
        }
        self.longest_match(runs, Place::at(item)).end > self.longest_match(runs, found.end).end
    }
}

/// One comparison, so that a vacant slot and the right one are not told apart by a branch.
#[inline(always)]
fn is_taken_by_another(slot: u64, key: u64) -> bool {
    slot.min((slot >> LENGTH_BITS) ^ key) != 0
}

impl StringParser for RunParser<'_> {
    fn items(&self) -> usize {
        self.runs.len()
    }

    fn begin(&mut self, at: Place, reserved: usize) {
        self.table.chains[SLOTS..][..reserved - 2].fill(1);
        self.reserved = reserved;
        self.at = at;
        self.codes = 0;
    }

    fn parse(&mut self, count: usize) -> (Place, usize) {
        if self.looks_ahead {
            self.parse_strings::<true>(count)
        } else {
            self.parse_strings::<false>(count)
        }
        (self.at, self.codes)
    }

    fn detail(&self, from: Place, to: Place) -> f64 {
        let of = |run: &Run| DETAIL_OF_A_RUN + (run.length() | 1).ilog2();
        let part = |Place { item, taken }| {
            self.runs.get(item).map_or(0.0, |run| f64::from(of(run)) * f64::from(taken) / f64::from(run.length()))
        };
        f64::from(self.runs[from.item..to.item].iter().map(of).sum::<u32>()) + part(to) - part(from)
    }

    /// Also empties the slots that were used, which for a small image is far quicker than emptying all.
    fn end(&mut self, codes: usize, out: &mut Vec<u16>) {
        let table = &mut *self.table;
        // The first place is for what is not learnt.
        let mut taken = 0;
        for index in 0..self.reserved - 2 {
            table.offsets[SLOTS + index] = taken;
            table.symbols[usize::from(taken) + 1] = index as u16;
            taken += table.chain_length(SLOTS + index) as u16;
        }
        let learning = self.codes.min(TABLE_SIZE - self.reserved);
        for (&[_, defined], symbol) in table.codes[..learning].iter().zip(self.reserved as u16..) {
            let chain = defined.chain();
            let is_new_chain = defined.length() == 1;
            let offset = select_unpredictable(is_new_chain, taken, table.offsets[chain]);
            let length = (std::mem::take(&mut table.chains[chain]) % TABLE_SIZE as u64) as u16;
            taken += select_unpredictable(is_new_chain, length, 0);
            table.offsets[chain] = offset;
            table.symbols[(usize::from(offset) + defined.length()) % CODES] = symbol;
        }
        let symbol_of = |&[string, _]: &[TableString; 2]| {
            table.symbols[(usize::from(table.offsets[string.chain()]) + string.length()) % CODES]
        };
        out.extend(table.codes[..codes].iter().map(symbol_of));
    }
}
