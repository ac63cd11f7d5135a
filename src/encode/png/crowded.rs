//! Compresses a large indexed picture that is crowded with detail, such as a frame of hundreds of sprites.
//!
//! Such a picture is tens of thousands of short copies, and the search of [`thorough`](super::thorough) weighs ten
//! candidates for each. This one tries a single candidate, found by a longer key. On three crowds it is about four
//! times as fast, for 2 to 7% more bytes. On plainer pictures it loses up to 40%, and there is little time to save.

use fearless_simd::Level;

use super::{
    deflate::{Deflate, WINDOW},
    filter::{PngFilter, UP_FILTER},
};
use crate::encode::{lz::common_prefix, patch::FramePatch};

/// A smaller patch is soon done, however crowded it is.
const LEAST_AREA: usize = 1 << 17;
/// A patch is crowded if over one pixel in so many is unlike both the one to its left and the one above.
const PIXELS_PER_DETAIL: usize = 14;

/// How many bytes are hashed. With fewer, the latest candidate is too often a short one.
const KEY_BYTES: usize = 7;
/// The hash table has 2 to this power slots, and so fits the first-level cache.
const HASH_BITS: u32 = 14;
/// 2^64 over the golden ratio, which spreads keys evenly (Fibonacci hashing).
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
/// Only so many positions at the end of a copy are hashed. The keys of the others can be found at its source.
const HASHED_TAIL: usize = KEY_BYTES - 1;
/// A match of this many bytes is taken without looking for a better one at the next byte.
const GOOD_LENGTH: usize = 32;
/// Bytes are compared so many at a time.
const BLOCK_BYTES: usize = size_of::<u128>();
/// About how many bits an index costs as a literal, and a copy besides those of its distance.
const LITERAL_BITS: i64 = 5;
const COPY_BITS: i64 = 11;

/// Whether an indexed patch is better left to this module.
pub(super) fn is_crowded(patch: &FramePatch) -> bool {
    if patch.width() * patch.height() < LEAST_AREA {
        return false;
    }
    let mut pixels = 0;
    let mut details = 0;
    patch.each_sampled_row(|above, row| {
        pixels += row.len();
        for ((pixel, left), up) in row[1..].iter().zip(row).zip(&above[1..]) {
            details += usize::from((pixel != left) & (pixel != up));
        }
    });
    details * PIXELS_PER_DETAIL > pixels
}

/// The zlib stream of an indexed patch that is not zoomed.
pub(super) fn compress(patch: &FramePatch, level: Level) -> Vec<u8> {
    let data = scanlines(patch);
    let mut search = SingleProbe { data: &data, table: [0; _] };
    let mut deflate = Deflate::new(level);
    // The search reads whole blocks, so the last bytes are left to be literals.
    let search_end = data.len().saturating_sub(BLOCK_BYTES);
    // Deflate has all the bytes before this one.
    let mut given = 0;
    let mut position = 1;
    while position < search_end {
        let mut found = search.find(position);
        if found.saving() <= 0 {
            position += 1;
            continue;
        }
        // Lazy matching: one more literal may lead to a better copy.
        if found.length < GOOD_LENGTH {
            let later = search.find(position + 1);
            if later.saving() > found.saving() {
                found = later;
                position += 1;
            }
        }

        // The bytes just before it may match too, though their keys found nothing.
        let mut start = position;
        while start > given.max(found.distance) && data[start - 1] == data[start - 1 - found.distance] {
            start -= 1;
        }
        let end = position + found.length;
        deflate.tokens.literals.extend_from_slice(&data[given..start]);
        deflate.tokens.push_copy(end - start, found.distance);
        deflate.write_block_if_full();

        if end < search_end {
            // A loop of fixed length is quicker, even though it hashes the start of a short copy again.
            for back in (1..=HASHED_TAIL).rev() {
                search.insert(end.saturating_sub(back).max(position + 1));
            }
        }
        given = end;
        position = end;
    }
    deflate.tokens.literals.extend_from_slice(&data[given..]);
    deflate.finish(simd_adler32::adler32(&data.as_slice()))
}

/// The rows end to end, each after the byte that names its filter.
fn scanlines(patch: &FramePatch) -> Vec<u8> {
    let mut data = Vec::with_capacity((1 + patch.width()) * patch.height());
    patch.each_distinct_row(|_, row, times| {
        data.push(PngFilter::None as u8);
        data.extend_from_slice(row);
        for _ in 1..times {
            data.push(UP_FILTER);
            data.resize(data.len() + row.len(), 0);
        }
    });
    data
}

/// So many bytes, perhaps none, that also occur `distance` earlier.
#[derive(Clone, Copy)]
struct ProbedMatch {
    length: usize,
    distance: usize,
}

impl ProbedMatch {
    /// About how many bits a copy saves over literals. One that is too short for deflate saves none.
    #[inline(always)]
    fn saving(self) -> i64 {
        self.length as i64 * LITERAL_BITS - COPY_BITS - i64::from(self.distance.ilog2())
    }
}

/// A match finder that remembers one position for each hash.
struct SingleProbe<'a> {
    data: &'a [u8],
    /// The low 16 bits of the latest position with each hash. Any entry may be stale, so each is checked.
    table: [u16; 1 << HASH_BITS],
}

impl SingleProbe<'_> {
    /// The match for the bytes at `position`, which is not the first.
    #[inline(always)]
    fn find(&mut self, position: usize) -> ProbedMatch {
        let distance = self.insert(position);
        // The byte before is always in reach, and may begin a run.
        let is_in_reach = (1..=WINDOW.min(position)).contains(&distance);
        let distance = if is_in_reach { distance } else { 1 };

        let reach = (self.data.len() - position) / BLOCK_BYTES * BLOCK_BYTES;
        let length = common_prefix(&self.data[position - distance..][..reach], &self.data[position..][..reach]);
        ProbedMatch { length, distance }
    }

    /// Remembers a position, and gives the distance back to the last one with its hash.
    #[inline(always)]
    fn insert(&mut self, position: usize) -> usize {
        let word = self.data[position..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
        let key = word << (u64::BITS as usize - 8 * KEY_BYTES);
        let hash = key.wrapping_mul(HASH_MULTIPLIER) >> (u64::BITS - HASH_BITS);
        let earlier = std::mem::replace(&mut self.table[hash as usize], position as u16);
        (position as u16).wrapping_sub(earlier).into()
    }
}

#[cfg(test)]
mod tests {
    use std::{io::Read, sync::Arc};

    use super::*;
    use crate::base::{Palette, Pixmap, Raster, Size};

    #[test]
    fn another_decoder_reads_back_noise_runs_and_copies_from_any_distance() {
        let mut random = fastrand::Rng::with_seed(8);
        for case in 0..40 {
            let longest = [3, 12, 80, 2000][case % 4];
            let size = if case < 8 { Size::new(case as u32 + 1, 3) } else { Size::new(random.u32(1..900), 150) };
            let mut indices = vec![random.u8(..)];
            while indices.len() < size.area() {
                let distances = [1, size.width as usize, random.usize(1..=indices.len())];
                let distance = distances[random.usize(..3)].min(indices.len());
                for _ in 0..random.usize(..longest) {
                    indices.push(indices[indices.len() - distance]);
                }
                indices.push(random.u8(..[2, 255][case % 3 % 2]));
            }
            indices.truncate(size.area());
            let pixels = Pixmap::from_pixels(size, indices.clone()).unwrap();
            let picture = Raster::Indexed(pixels, Arc::new(Palette::default()));

            let stream = compress(&FramePatch::whole(&picture), Level::new());
            let mut lines = Vec::new();
            flate2::read::ZlibDecoder::new(&stream[..]).read_to_end(&mut lines).unwrap();
            let width = size.width as usize;
            let mut decoded: Vec<u8> = Vec::new();
            for line in lines.chunks(1 + width) {
                for &byte in &line[1..] {
                    let above = if line[0] == UP_FILTER { decoded[decoded.len() - width] } else { 0 };
                    decoded.push(byte.wrapping_add(above));
                }
            }
            assert!(decoded == indices, "case {case}");
        }
    }
}
