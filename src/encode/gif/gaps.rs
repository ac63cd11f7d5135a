//! Decides which unchanged pixels to leave transparent.
//!
//! A gap between two changes may be repainted or skipped. Skipping costs two changes of colour, so it pays only where
//! the gap has detail of its own. Pixels are handled as bits, 64 to a word, the first lowest.

use fearless_simd::{Level, Simd, dispatch, mask8x64, prelude::*, u8x64};

use super::indices::Indices;

pub(super) const WORD: usize = u64::BITS as usize;

/// Which gaps are skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Skips {
    /// Sprites and scrolling patterns are then learnt whole.
    Nothing,
    /// Those with more than one colour.
    Detailed,
    /// Long ones too, which suits a picture that is mostly still: its runs of transparency are well learnt.
    DetailedOrLong,
    /// All but the very shortest.
    Most,
    All,
}

impl Skips {
    /// What a search begins with. It never costs much, where painting long plain gaps can.
    pub const USUAL: Self = Self::DetailedOrLong;

    /// The fewest pixels in a skipped gap that has detail, and in one that has none. Neither is over [`WORD`].
    fn least_lengths(self) -> Option<(u32, Option<u32>)> {
        match self {
            Self::Nothing => None,
            Self::Detailed => Some((7, None)),
            Self::DetailedOrLong => Some((7, Some(33))),
            Self::Most => Some((3, Some(3))),
            Self::All => Some((1, Some(1))),
        }
    }
}

/// What a choice of gaps needs to know of each pixel of an image.
#[derive(Default)]
pub(super) struct PixelBits {
    /// Its index is not that of the pixel before.
    pub edges: Vec<u64>,
    /// The screen shows it already.
    unchanged: Vec<u64>,
    pub counts: EdgeCounts,
}

/// How often the colour changes, which is what an image's size mostly depends on. Neither count is 0.
#[derive(Clone, Copy, Default)]
pub(super) struct EdgeCounts {
    pub all: u64,
    /// Leaving out those with an unchanged pixel on both sides.
    pub outside_gaps: u64,
}

impl PixelBits {
    pub fn find(&mut self, indices: &Indices, level: Level) {
        let words = indices.all.len().div_ceil(WORD);
        self.edges.resize(words, 0);
        self.unchanged.clear();
        self.unchanged.resize(words, 0);
        self.counts = dispatch!(level, simd => {
            mark_equal(simd, &indices.all[1..], |at| load(simd, &indices.all[at..]), &mut self.edges);
            mark_equal(simd, &indices.changes, |_| u8x64::splat(simd, 0), &mut self.unchanged);
            self.count_edges(indices.all.len())
        });
    }

    /// Turns "is like the next pixel" into "is unlike the one before", and counts those.
    #[inline(always)]
    fn count_edges(&mut self, pixels: usize) -> EdgeCounts {
        let mut all = 0;
        let mut in_gaps = 0;
        let mut carried_equal = 0;
        let mut carried_unchanged = 0;
        for (edges, &unchanged) in self.edges.iter_mut().zip(&self.unchanged) {
            let equal = *edges;
            *edges = !(equal << 1 | carried_equal);
            all += u64::from(edges.count_ones());
            in_gaps += u64::from((*edges & unchanged & (unchanged << 1 | carried_unchanged)).count_ones());
            carried_equal = equal >> (WORD - 1);
            carried_unchanged = unchanged >> (WORD - 1);
        }
        let past_the_end = self.edges.len() * WORD - pixels;
        if let Some(last) = self.edges.last_mut() {
            *last &= u64::MAX >> past_the_end;
        }
        all -= past_the_end as u64;
        EdgeCounts { all, outside_gaps: all - in_gaps }
    }

    /// Sets a bit for each pixel that is skipped, and says how many edges that adds or takes away.
    pub fn mark_skipped(&self, skips: Skips, skipped: &mut Vec<u64>, level: Level) -> usize {
        skipped.clear();
        skipped.resize(self.unchanged.len(), 0);
        let Some((least_detailed, least_plain)) = skips.least_lengths() else { return 0 };
        dispatch!(level, _ => {
            // Forward, to the end of each gap, it becomes known that the gap is skipped.
            let mut before = 0;
            let mut has_detail = false;
            for ((skipped, &gaps), &edges) in skipped.iter_mut().zip(&self.unchanged).zip(&self.edges) {
                let inner_edges = edges & gaps & (gaps << 1 | before >> (WORD - 1));
                let detailed = spread_up(inner_edges, gaps, &mut has_detail);
                *skipped = if gaps & before == u64::MAX {
                    if least_plain.is_some() { gaps } else { detailed }
                } else {
                    let long = least_plain.map_or(0, |least| ends_of_runs(before, gaps, least));
                    long | (detailed & ends_of_runs(before, gaps, least_detailed))
                };
                before = gaps;
            }
            // Backward, that spreads to its start.
            let mut is_skipped = false;
            for (skipped, &gaps) in skipped.iter_mut().zip(&self.unchanged).rev() {
                if *skipped == u64::MAX {
                    is_skipped = true;
                } else {
                    *skipped = spread_up(skipped.reverse_bits(), gaps.reverse_bits(), &mut is_skipped).reverse_bits();
                }
            }
            let altered = |(&skipped, &edges): (&u64, &u64)| (skipped & (edges | !(skipped << 1 | 1))).count_ones() as usize;
            skipped.iter().zip(&self.edges).map(altered).sum()
        })
    }
}

/// The indices with 0 for each that is `skipped`: in `buffer`, unless none is.
pub(super) fn make_transparent<'a>(all: &'a [u8], skipped: &[u64], buffer: &'a mut Vec<u8>, level: Level) -> &'a [u8] {
    if skipped.iter().all(|&bits| bits == 0) {
        return all;
    }
    buffer.resize(skipped.len() * WORD, 0);
    dispatch!(level, simd => {
        for ((group, &bits), indices) in buffer.as_chunks_mut::<WORD>().0.iter_mut().zip(skipped).zip(all.chunks(WORD)) {
            mask8x64::from_bitmask(simd, bits).select(u8x64::splat(simd, 0), load(simd, indices)).store_slice(group);
        }
    });
    &buffer[..all.len()]
}

/// Sets a bit for each of `bytes` that equals its counterpart among the `others` at the same place.
#[inline(always)]
fn mark_equal<S: Simd>(simd: S, bytes: &[u8], others: impl Fn(usize) -> u8x64<S>, bits: &mut [u64]) {
    let (groups, rest) = bytes.as_chunks::<WORD>();
    for (word, (bits, group)) in bits.iter_mut().zip(groups).enumerate() {
        *bits = u8x64::from_slice(simd, group).simd_eq(others(word * WORD)).to_bitmask();
    }
    if let Some(bits) = bits.get_mut(groups.len()) {
        *bits = load(simd, rest).simd_eq(others(groups.len() * WORD)).to_bitmask() & !(u64::MAX << rest.len());
    }
}

/// A group of bytes, padded with zeros.
#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8]) -> u8x64<S> {
    let Some(whole) = bytes.first_chunk::<WORD>() else {
        let mut padded = [0; WORD];
        padded[..bytes.len()].copy_from_slice(bytes);
        return u8x64::from_slice(simd, &padded);
    };
    u8x64::from_slice(simd, whole)
}

/// The bits of `word` that end a run of at least `length` ones, which may have begun in the word `before`.
#[inline(always)]
fn ends_of_runs(before: u64, word: u64, length: u32) -> u64 {
    let mut ends = u128::from(word) << WORD | u128::from(before);
    let mut reached = 1;
    while reached < length {
        let step = reached.min(length - reached);
        ends &= ends << step;
        reached += step;
    }
    (ends >> WORD) as u64
}

/// Spreads each of `marks` up to the end of its run of ones in `runs`, as the carry of an addition does.
#[inline(always)]
fn spread_up(marks: u64, runs: u64, carry: &mut bool) -> u64 {
    let sum;
    (sum, *carry) = runs.carrying_add(marks, *carry);
    marks | (runs & !sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_agree_with_a_look_at_each_gap() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let pixels = random.usize(1..700);
            let mut runs = |values: u8| -> Vec<u8> {
                let longest = [3, 20, 200][random.usize(..3)];
                let run = || vec![random.u8(..values); random.usize(1..longest)];
                std::iter::repeat_with(run).flatten().take(pixels).collect()
            };
            let indices = Indices { all: runs(3), changes: runs(2) };
            let mut bits = PixelBits::default();
            bits.find(&indices, Level::new());
            assert_eq!(bits.counts.all, indices.all.chunk_by(u8::eq).count() as u64);

            for skips in [Skips::Detailed, Skips::DetailedOrLong, Skips::Most, Skips::All] {
                let (least_detailed, least_plain) = skips.least_lengths().unwrap();
                let mut expected = Vec::new();
                for gap in indices.changes.chunk_by(u8::eq) {
                    let colors = &indices.all[expected.len()..][..gap.len()];
                    let least = if colors.chunk_by(u8::eq).count() > 1 { Some(least_detailed) } else { least_plain };
                    let is_skipped = gap[0] == 0 && least.is_some_and(|least| gap.len() >= least as usize);
                    expected.extend(vec![is_skipped; gap.len()]);
                }
                let mut skipped = Vec::new();
                bits.mark_skipped(skips, &mut skipped, Level::new());
                let found: Vec<bool> = (0..pixels).map(|at| skipped[at / WORD] >> (at % WORD) & 1 == 1).collect();
                assert_eq!(found, expected, "{skips:?}");
            }
        }
    }
}
