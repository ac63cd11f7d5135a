//! Finds, row by row, the stretches that have been seen before.

/// A place is a row's number above this many bits of column.
const COLUMN_BITS: u32 = 16;
const _: () = assert!(4 * crate::base::limits::SIDE.most <= 1 << COLUMN_BITS);
/// About what a copy costs, besides the bits of its distance.
const COPY_BITS: i32 = 8;
/// A copy this long is taken without trying the next column, and only so much of its end is remembered.
const LONG: usize = 32;
/// A copy this long ends the search.
const VERY_LONG: usize = 256;

/// Takes a row, in order.
pub(in crate::encode) trait Stream {
    fn literals(&mut self, bytes: &[u8]);

    /// These bytes are also found so far back in the stream.
    fn copy(&mut self, bytes: &[u8], distance: usize);
}

/// What a format allows, and charges.
#[derive(Clone, Copy)]
pub(in crate::encode) struct Terms {
    /// How much of the stream a column takes, once it is zoomed.
    pub stride: usize,
    /// One, unless the columns are a pixel's bytes.
    pub columns_per_pixel: usize,
    /// The greatest distance.
    pub reach: usize,
    /// The fewest columns in a copy.
    pub shortest: usize,
    /// About what a column costs when it is not copied.
    pub literal_bits: i32,
    /// Whether the row above has a short code of its own.
    pub above_is_near: bool,
}

#[derive(Clone, Copy, Default)]
struct Match {
    place: u32,
    length: usize,
    distance: usize,
    /// About how many bits it saves.
    gain: i32,
}

/// Where a row begins: as a place, in the ring, and in the stream.
#[derive(Clone, Copy)]
struct Row {
    place: u32,
    offset: usize,
    start: usize,
}

/// For columns of `N` bytes. It remembers `WAYS` places for each hash.
pub(in crate::encode) struct Matcher<const N: usize, const WAYS: usize> {
    terms: Terms,
    width: usize,
    /// The rows that are in reach, and room to read a word at the last column.
    ring: Vec<u8>,
    ring_mask: usize,
    /// Where each row so far begins in the stream.
    starts: Vec<usize>,
    places: Vec<[u32; WAYS]>,
    hash_shift: u32,
}

impl<const N: usize, const WAYS: usize> Matcher<N, WAYS> {
    /// The bytes that are hashed.
    const KEY: usize = if N == 1 { 4 } else { 2 * N };

    pub fn new(width: usize, height: usize, terms: Terms) -> Self {
        let ring_rows = (terms.reach / (width * terms.stride) + 2).next_power_of_two();
        let columns = ring_rows.min(height) * width;
        let hashes = (columns / WAYS / 2).next_power_of_two().clamp(64, 1 << 14);
        Self {
            terms,
            width,
            ring: vec![0; columns * N + 8],
            ring_mask: ring_rows - 1,
            starts: Vec::new(),
            places: vec![[0; WAYS]; hashes],
            hash_shift: 64 - hashes.ilog2(),
        }
    }

    /// Says that the last row is in the stream again, at `start`.
    pub fn repeated(&mut self, start: usize) {
        self.starts.pop();
        self.starts.push(start);
    }

    /// Gives `stream` a row that begins at `start` in it.
    pub fn row(&mut self, bytes: &[u8], start: usize, stream: &mut impl Stream) {
        let place = (self.starts.len() as u32) << COLUMN_BITS;
        let row = Row { place, offset: self.offset(place), start };
        self.ring[row.offset..][..bytes.len()].copy_from_slice(bytes);
        self.starts.push(start);
        let (mut x, mut done) = (0, 0);
        while x < self.width {
            let (mut found, mut unseen) = (self.search(row, x), x + 1);
            if found.length == 0 {
                // The longer that nothing is found, the less likely that anything will be.
                x += 1 + (x - done) / (2 * WAYS * self.terms.columns_per_pixel);
                continue;
            }
            if found.length < LONG && unseen < self.width {
                let later = self.search(row, unseen);
                if later.gain > found.gain {
                    (found, x) = (later, unseen);
                }
                unseen += 1;
            }
            let (end, source) = (x + found.length, self.offset(found.place));
            let also_matches = |back: &usize| bytes[(x - back) * N..][..N] == self.ring[source - back * N..][..N];
            x -= (1..=(x - done).min(column(found.place))).take_while(also_matches).count();
            if x > done {
                stream.literals(&bytes[done * N..x * N]);
            }
            stream.copy(&bytes[x * N..end * N], found.distance);
            for x in unseen.max(end.saturating_sub(LONG / 2))..end {
                self.remember(row.place + x as u32, self.word(row.offset + x * N));
            }
            (x, done) = (end, end);
        }
        stream.literals(&bytes[done * N..]);
    }

    /// The best copy for column `x` of the newest row: from the left, from above, or from where the hash has been.
    #[inline(always)]
    fn search(&mut self, row: Row, x: usize) -> Match {
        let (here, least_nearby) = (row.place + x as u32, N.max(2));
        let earlier = self.remember(here, self.word(row.offset + x * N));
        let mut best = Match::default();
        if x >= self.terms.columns_per_pixel {
            self.consider(row, x, here - self.terms.columns_per_pixel as u32, least_nearby, true, &mut best);
        }
        if let Some(above) = here.checked_sub(1 << COLUMN_BITS) {
            self.consider(row, x, above, least_nearby, self.terms.above_is_near, &mut best);
        }
        for place in earlier {
            self.consider(row, x, place, Self::KEY, false, &mut best);
        }
        best
    }

    /// Makes the copy from `place` the best, if it has at least so many bytes and saves more.
    #[inline(always)]
    fn consider(&self, row: Row, x: usize, place: u32, least_bytes: usize, is_near: bool, best: &mut Match) {
        let (source, target) = (self.offset(place), row.offset + x * N);
        let difference = self.word(source) ^ self.word(target);
        if difference << (64 - 8 * least_bytes) != 0 || best.length >= VERY_LONG {
            return;
        }
        let Terms { stride, reach, shortest, literal_bits, .. } = self.terms;
        let distance = row.start + x * stride - self.starts[(place >> COLUMN_BITS) as usize] - column(place) * stride;
        if !(1..=reach).contains(&distance) {
            return;
        }
        let most = (self.width - x.max(column(place))) * N;
        let same = match difference {
            0 => common_prefix(&self.ring[source..][..most], &self.ring[target..][..most]),
            _ => most.min(difference.trailing_zeros() as usize / 8),
        };
        let (length, distance_bits) = (same / N, if is_near { 0 } else { distance.ilog2() as i32 });
        let gain = length as i32 * literal_bits - COPY_BITS - distance_bits;
        if gain > best.gain && length >= shortest {
            *best = Match { place, length, distance, gain };
        }
    }

    /// Notes that a word is at a place, and gives the places that had its hash before.
    #[inline(always)]
    fn remember(&mut self, place: u32, word: u64) -> [u32; WAYS] {
        let hash = (word << (64 - 8 * Self::KEY)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.hash_shift;
        let places = &mut self.places[hash as usize];
        let earlier = *places;
        *places = std::array::from_fn(|way| if way == 0 { place } else { earlier[way - 1] });
        earlier
    }

    #[inline(always)]
    fn offset(&self, place: u32) -> usize {
        (((place >> COLUMN_BITS) as usize & self.ring_mask) * self.width + column(place)) * N
    }

    #[inline(always)]
    fn word(&self, offset: usize) -> u64 {
        self.ring[offset..offset + 8].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes))
    }
}

#[inline(always)]
fn column(place: u32) -> usize {
    (place & ((1 << COLUMN_BITS) - 1)) as usize
}

/// How many bytes two slices of one length share at their start.
#[inline(always)]
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut same = 0;
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        match u128::from_le_bytes(*a) ^ u128::from_le_bytes(*b) {
            0 => same += 16,
            difference => return same + difference.trailing_zeros() as usize / 8,
        }
    }
    same + a[same..].iter().zip(&b[same..]).take_while(|(a, b)| a == b).count()
}
