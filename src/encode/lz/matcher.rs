//! An LZ77 match finder that works on the rows of a picture.
//!
//! A **column** is the unit that is matched: a pixel, or one byte of a pixel. The **stream** is what the format
//! compresses: the rows after the zoom, end to end. The search sees each row once, before the zoom, and gives distances
//! as they will be in the stream. A **position** names a column of a row in one number, with the row in its high bits.

/// How many low bits of a position hold its column. The widest row, at four columns to a pixel, must fit.
const COLUMN_BITS: u32 = 16;
const _: () = assert!(4 * crate::base::limits::SIDE.most <= 1 << COLUMN_BITS);

/// About how many bits a copy costs, besides those of its distance.
const COPY_BITS: i32 = 8;
/// A match of this many columns is taken without looking for a better one at the next column.
const GOOD_LENGTH: usize = 32;
/// A match of this many columns is taken without trying the remaining candidates.
const NICE_LENGTH: usize = 256;
/// Only so many columns at the end of a copy are hashed. Its earlier ones can be found where they were copied from.
const HASHED_TAIL: usize = 16;
/// Bounds on the hash table: a small patch should not pay to clear a large one, and a large one should stay in cache.
const FEWEST_BUCKETS: usize = 64;
const MOST_BUCKETS: usize = 1 << 14;
/// 2^64 over the golden ratio, which spreads keys evenly (Fibonacci hashing).
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
/// Columns are hashed and compared a `u64` at a time.
const WORD_BYTES: usize = size_of::<u64>();

/// Takes the pieces of a row, from left to right.
pub(in crate::encode) trait MatchSink {
    /// Takes bytes for which no match was found.
    fn literals(&mut self, bytes: &[u8]);

    /// Takes bytes that also occur `distance` earlier in the stream.
    fn copy(&mut self, bytes: &[u8], distance: usize);
}

/// Which copies a format allows, and what they save.
#[derive(Clone, Copy)]
pub(in crate::encode) struct MatchRules {
    /// How much of the stream a column takes, once it is zoomed.
    pub stride: usize,
    /// One, unless the columns are a pixel's bytes.
    pub columns_per_pixel: usize,
    /// The greatest distance.
    pub window: usize,
    /// The fewest columns in a copy.
    pub shortest: usize,
    /// About how many bits a column costs when it is not copied.
    pub literal_bits: i32,
    /// Whether the format has a short code for a copy from straight above.
    pub above_is_cheap: bool,
}

/// Earlier columns that equal those at hand. The default, of length 0, stands for none.
#[derive(Clone, Copy, Default)]
struct LzMatch {
    /// The position of the first earlier column.
    source: u32,
    /// In columns.
    length: usize,
    /// How far back the source is in the stream.
    distance: usize,
    /// About how many bits a copy saves over literals.
    saving: i32,
}

/// Where the row that is being searched begins.
#[derive(Clone, Copy)]
struct RowStart {
    position: u32,
    ring_offset: usize,
    stream_offset: usize,
}

/// The search through one picture, whose columns have `N` bytes. Each hash bucket holds the latest `WAYS` positions.
pub(in crate::encode) struct Matcher<const N: usize, const WAYS: usize> {
    rules: MatchRules,
    /// The columns in a row.
    width: usize,
    /// A ring buffer of the rows within the window, and then room to read a word at the last column.
    ring: Vec<u8>,
    /// Takes a row's number to its row of the ring.
    ring_mask: usize,
    /// Where each row so far begins in the stream.
    stream_offsets: Vec<usize>,
    /// The hash table, with the newest position of each bucket first. Any entry may be stale, so each is checked.
    buckets: Vec<[u32; WAYS]>,
    /// Shifting a hash by this leaves a bucket's number.
    hash_shift: u32,
    /// How many bytes must match for a copy from the left or from above to be worth measuring. Never one alone.
    neighbour_bytes: usize,
}

impl<const N: usize, const WAYS: usize> Matcher<N, WAYS> {
    /// How many bytes are hashed, and so must match for a copy from afar: four single bytes, or two pixels.
    const KEY_BYTES: usize = if N == 1 { 4 } else { 2 * N };

    pub fn new(width: usize, height: usize, rules: MatchRules) -> Self {
        // Two more rows hold the one being searched, and the one in which the window begins.
        let ring_rows = (rules.window / (width * rules.stride) + 2).next_power_of_two();
        let columns = ring_rows.min(height) * width;
        // Most columns are inside copies and never hashed, so room for half of them is enough.
        let buckets = (columns / WAYS / 2).next_power_of_two().clamp(FEWEST_BUCKETS, MOST_BUCKETS);
        Self {
            rules,
            width,
            ring: vec![0; columns * N + WORD_BYTES],
            ring_mask: ring_rows - 1,
            stream_offsets: Vec::new(),
            buckets: vec![[0; WAYS]; buckets],
            hash_shift: u64::BITS - buckets.ilog2(),
            neighbour_bytes: (rules.shortest * N).clamp(2, WORD_BYTES),
        }
    }

    /// Notes that the last row is in the stream again, at `stream_offset`, where copies of it have less far to reach.
    pub fn repeat_row(&mut self, stream_offset: usize) {
        self.stream_offsets.pop();
        self.stream_offsets.push(stream_offset);
    }

    /// Cuts the next row, which begins at `stream_offset`, into literals and copies.
    pub fn add_row(&mut self, bytes: &[u8], stream_offset: usize, sink: &mut impl MatchSink) {
        let position = (self.stream_offsets.len() as u32) << COLUMN_BITS;
        let row = RowStart { position, ring_offset: self.ring_offset(position), stream_offset };
        self.ring[row.ring_offset..][..bytes.len()].copy_from_slice(bytes);
        self.stream_offsets.push(stream_offset);

        let mut x = 0;
        // The sink has all the columns before this one.
        let mut given = 0;
        while x < self.width {
            let mut found = self.search(row, x);
            if found.length == 0 {
                // The longer that nothing is found, the less likely that anything will be, so the steps grow.
                x += 1 + (x - given) / (2 * WAYS * self.rules.columns_per_pixel);
                continue;
            }

            // Lazy matching: one more literal may lead to a better copy.
            let mut first_unhashed = x + 1;
            if found.length < GOOD_LENGTH && x + 1 < self.width {
                let later = self.search(row, x + 1);
                first_unhashed += 1;
                if later.saving > found.saving {
                    found = later;
                    x += 1;
                }
            }

            // The match may have begun in columns that were stepped over.
            let end = x + found.length;
            let source = self.ring_offset(found.source);
            let farthest_back = (x - given).min(column(found.source));
            let also_matches = |back: &usize| bytes[(x - back) * N..][..N] == self.ring[source - back * N..][..N];
            let start = x - (1..=farthest_back).take_while(also_matches).count();

            if start > given {
                sink.literals(&bytes[given * N..start * N]);
            }
            sink.copy(&bytes[start * N..end * N], found.distance);
            for copied in first_unhashed.max(end.saturating_sub(HASHED_TAIL))..end {
                self.insert(row, copied);
            }
            x = end;
            given = end;
        }
        sink.literals(&bytes[given * N..]);
    }

    /// The best match for column `x` of the newest row: from the left, from above, or from its hash bucket.
    #[inline(always)]
    fn search(&mut self, row: RowStart, x: usize) -> LzMatch {
        let here = row.position + x as u32;
        let candidates = self.insert(row, x);
        let mut best = LzMatch::default();
        if x >= self.rules.columns_per_pixel {
            let left = here - self.rules.columns_per_pixel as u32;
            self.consider(row, x, left, self.neighbour_bytes, true, &mut best);
        }
        if let Some(above) = here.checked_sub(1 << COLUMN_BITS) {
            self.consider(row, x, above, self.neighbour_bytes, self.rules.above_is_cheap, &mut best);
        }
        for candidate in candidates {
            self.consider(row, x, candidate, Self::KEY_BYTES, false, &mut best);
        }
        best
    }

    /// Replaces `best` with the match from `source`, if that has `least_bytes` and saves more. A match that `is_cheap`
    /// pays nothing for its distance.
    #[inline(always)]
    fn consider(&self, row: RowStart, x: usize, source: u32, least_bytes: usize, is_cheap: bool, best: &mut LzMatch) {
        let source_offset = self.ring_offset(source);
        let target_offset = row.ring_offset + x * N;
        let difference = self.word(source_offset) ^ self.word(target_offset);
        if first_bytes(difference, least_bytes) != 0 || best.length >= NICE_LENGTH {
            return;
        }

        let MatchRules { stride, window, shortest, literal_bits, .. } = self.rules;
        let source_row_in_stream = self.stream_offsets[row_number(source)];
        let distance = row.stream_offset + x * stride - source_row_in_stream - column(source) * stride;
        if !(1..=window).contains(&distance) {
            return;
        }

        // Neither side may run off the end of its row.
        let most_bytes = (self.width - x.max(column(source))) * N;
        let equal_bytes = if difference == 0 {
            common_prefix(&self.ring[source_offset..][..most_bytes], &self.ring[target_offset..][..most_bytes])
        } else {
            most_bytes.min(difference.trailing_zeros() as usize / 8)
        };
        let length = equal_bytes / N;
        let distance_bits = if is_cheap { 0 } else { distance.ilog2() as i32 };
        let saving = length as i32 * literal_bits - COPY_BITS - distance_bits;
        if saving > best.saving && length >= shortest {
            *best = LzMatch { source, length, distance, saving };
        }
    }

    /// Puts column `x` of the newest row in its hash bucket, and gives the positions that were there before.
    #[inline(always)]
    fn insert(&mut self, row: RowStart, x: usize) -> [u32; WAYS] {
        let key = first_bytes(self.word(row.ring_offset + x * N), Self::KEY_BYTES);
        let hash = key.wrapping_mul(HASH_MULTIPLIER) >> self.hash_shift;
        let bucket = &mut self.buckets[hash as usize];
        let earlier = *bucket;
        let position = row.position + x as u32;
        *bucket = std::array::from_fn(|way| if way == 0 { position } else { earlier[way - 1] });
        earlier
    }

    /// Where a position's bytes are in the ring.
    #[inline(always)]
    fn ring_offset(&self, position: u32) -> usize {
        let ring_row = row_number(position) & self.ring_mask;
        (ring_row * self.width + column(position)) * N
    }

    /// The bytes of the ring from `offset`, with the first lowest.
    #[inline(always)]
    fn word(&self, offset: usize) -> u64 {
        let bytes = &self.ring[offset..offset + WORD_BYTES];
        bytes.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes))
    }
}

#[inline(always)]
fn row_number(position: u32) -> usize {
    (position >> COLUMN_BITS) as usize
}

#[inline(always)]
fn column(position: u32) -> usize {
    (position & ((1 << COLUMN_BITS) - 1)) as usize
}

/// Shifts all but the first `count` bytes out of a word.
#[inline(always)]
fn first_bytes(word: u64, count: usize) -> u64 {
    word << (8 * (WORD_BYTES - count))
}

/// How many bytes two slices of one length share at their start.
#[inline(always)]
pub(in crate::encode) fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut equal = 0;
    for (&a_chunk, &b_chunk) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        let difference = u128::from_le_bytes(a_chunk) ^ u128::from_le_bytes(b_chunk);
        if difference != 0 {
            return equal + difference.trailing_zeros() as usize / 8;
        }
        equal += size_of::<u128>();
    }
    let rest = a[equal..].iter().zip(&b[equal..]);
    equal + rest.take_while(|(a, b)| a == b).count()
}
