//! Decides which unchanged pixels to leave transparent.
//!
//! A gap between two changes may be repainted or skipped. Skipping costs two changes of colour, so it pays only where
//! the gap has detail of its own. Against skipping every gap, this makes files of pixel art a tenth smaller.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64};

/// A gap this short is repainted whatever is in it.
const SHORT_GAP: usize = 6;
/// Where most of the detail is still, runs of transparency are so well learnt that a gap this long is always skipped.
const LONG_GAP: usize = 32;
/// Gaps that hold less of the detail than this are accidents, and skipping them only breaks up patterns.
const LEAST_PERCENT: u32 = 3;
/// The share of the detail that lies in gaps is judged by about this many pixels.
const SAMPLED_PIXELS: usize = 50_000;
/// Pixels are looked at in groups of this many, as the bits of a word.
const GROUP: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum GapPolicy {
    /// Skips the gaps that have detail.
    #[default]
    SkipDetailed,
    /// Paints every pixel, so that sprites and scrolling patterns are learnt whole.
    PaintAll,
}

/// Makes `indices` transparent in the gaps that `policy` skips. `changes` is zero wherever a pixel is unchanged.
pub(super) fn skip_gaps(indices: &mut [u8], changes: &[u8], policy: GapPolicy, level: Level) {
    dispatch!(level, simd => {
        let percent = percent_of_detail_in_gaps(simd, indices, changes);
        let is_mostly_still = percent > 50;
        // A frame that is mostly still is unlike those on which painting everything was found best.
        if is_mostly_still || (policy == GapPolicy::SkipDetailed && percent >= LEAST_PERCENT) {
            clear_gaps(simd, indices, changes, is_mostly_still);
        }
    });
}

/// One bit for each pixel of a group, the first lowest.
struct GroupBits {
    changed: u64,
    /// Its colour is not that of the pixel before.
    edges: u64,
    /// It is such an edge, and both pixels are unchanged.
    edges_in_gaps: u64,
}

impl GroupBits {
    /// The pixels from `at`, which is at least 1. Past the end, they count as changed.
    #[inline(always)]
    fn at<S: Simd>(simd: S, indices: &[u8], changes: &[u8], at: usize) -> Self {
        let unchanged = load(simd, &changes[at..]).simd_eq(0).to_bitmask();
        let follows_unchanged = unchanged << 1 | u64::from(changes[at - 1] == 0);
        let edges = !load(simd, &indices[at..]).simd_eq(load(simd, &indices[at - 1..])).to_bitmask();
        Self { changed: !unchanged, edges, edges_in_gaps: edges & unchanged & follows_unchanged }
    }
}

/// A group of bytes, padded with ones.
#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8]) -> u8x64<S> {
    let Some(whole) = bytes.first_chunk::<GROUP>() else {
        let mut padded = [1; GROUP];
        padded[..bytes.len()].copy_from_slice(bytes);
        return u8x64::from_slice(simd, &padded);
    };
    u8x64::from_slice(simd, whole)
}

#[inline(always)]
fn percent_of_detail_in_gaps<S: Simd>(simd: S, indices: &[u8], changes: &[u8]) -> u32 {
    let mut edges = 0;
    let mut edges_in_gaps = 0;
    // An odd step does not keep to the same columns.
    let step = GROUP * (1 + indices.len() / SAMPLED_PIXELS) + 1;
    for at in (1..indices.len()).step_by(step) {
        let group = GroupBits::at(simd, indices, changes, at);
        edges += group.edges.count_ones();
        edges_in_gaps += group.edges_in_gaps.count_ones();
    }
    edges_in_gaps * 100 / edges.max(1)
}

#[inline(always)]
fn clear_gaps<S: Simd>(simd: S, indices: &mut [u8], changes: &[u8], is_mostly_still: bool) {
    // The gap that is open at the start of a group, and whether it is to be skipped.
    let mut gap_start = usize::from(changes[0] != 0);
    let mut skips_gap = false;
    for base in (1..indices.len()).step_by(GROUP) {
        if skips_gap && changes.get(base..base + GROUP) == Some(&[0; GROUP]) {
            continue;
        }
        let GroupBits { changed, edges_in_gaps, .. } = GroupBits::at(simd, indices, changes, base);
        let after_last = |changed: u64| match changed {
            0 => gap_start,
            _ => base + GROUP - changed.leading_zeros() as usize,
        };
        let is_long = base + changed.trailing_zeros() as usize > gap_start + LONG_GAP;
        // Each gap that is to be skipped has at least one of these bits.
        let mut marks = edges_in_gaps | u64::from(skips_gap || (is_mostly_still && is_long));
        skips_gap = false;
        while marks != 0 {
            let mark = marks.trailing_zeros();
            if changed >> mark == 0 {
                skips_gap = true;
                break;
            }
            let end = mark + (changed >> mark).trailing_zeros();
            let changed_before_mark = changed & !(u64::MAX << mark);
            let gap = after_last(changed_before_mark)..base + end as usize;
            if gap.len() > SHORT_GAP {
                indices[gap].fill(0);
            }
            marks &= u64::MAX << end << 1;
        }
        gap_start = after_last(changed);
    }
    if skips_gap {
        indices[gap_start..].fill(0);
    }
}
