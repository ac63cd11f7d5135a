//! Decides which unchanged pixels to leave transparent.
//!
//! A gap between two changes may be repainted or skipped. Skipping costs two changes of colour, so it pays only where
//! the gap has detail of its own. Against skipping every gap, this makes files of pixel art a tenth smaller.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64};

/// A gap this short is repainted whatever is in it.
const SHORT: usize = 6;
/// Where most of the detail is still, runs of transparency are so well learnt that a gap this long is skipped however plain.
const LONG: usize = 32;

/// Makes `indices` transparent in the gaps where that pays. `changes` is zero wherever a pixel is unchanged.
///
/// If the gaps hold under `least_percent` of the detail, they are accidents, and skipping them breaks up patterns.
pub(super) fn skip_gaps(indices: &mut [u8], changes: &[u8], least_percent: u32) {
    dispatch!(Level::new(), simd => {
        let percent = unchanged_detail(simd, indices, changes);
        if percent >= least_percent {
            clear_gaps(simd, indices, changes, percent > 50);
        }
    });
}

/// One bit for each of 64 pixels.
struct Word {
    changed: u64,
    /// Its colour is not that of the pixel before.
    edges: u64,
    /// It is such an edge, and both pixels are unchanged.
    inner_edges: u64,
}

impl Word {
    /// The pixels from `at`, which is at least 1. Past the end, they count as changed.
    #[inline(always)]
    fn at<S: Simd>(simd: S, indices: &[u8], changes: &[u8], at: usize) -> Self {
        #[inline(always)]
        fn load<S: Simd>(simd: S, bytes: &[u8]) -> u8x64<S> {
            let Some(whole) = bytes.first_chunk::<64>() else {
                let mut padded = [1; 64];
                padded[..bytes.len()].copy_from_slice(bytes);
                return u8x64::from_slice(simd, &padded);
            };
            u8x64::from_slice(simd, whole)
        }
        let unchanged = load(simd, &changes[at..]).simd_eq(0).to_bitmask();
        let edges = !load(simd, &indices[at..]).simd_eq(load(simd, &indices[at - 1..])).to_bitmask();
        Self {
            changed: !unchanged,
            edges,
            inner_edges: edges & unchanged & (unchanged << 1 | u64::from(changes[at - 1] == 0)),
        }
    }
}

/// About what percentage of the edges lie in gaps.
#[inline(always)]
fn unchanged_detail<S: Simd>(simd: S, indices: &[u8], changes: &[u8]) -> u32 {
    let (mut edges, mut inner_edges) = (0, 0);
    for at in (1..indices.len()).step_by(64 * (1 + indices.len() / 50_000) + 1) {
        let word = Word::at(simd, indices, changes, at);
        (edges, inner_edges) = (edges + word.edges.count_ones(), inner_edges + word.inner_edges.count_ones());
    }
    inner_edges * 100 / edges.max(1)
}

#[inline(always)]
fn clear_gaps<S: Simd>(simd: S, indices: &mut [u8], changes: &[u8], mostly_still: bool) {
    let (mut gap_start, mut clearing) = (usize::from(changes[0] != 0), false);
    for base in (1..indices.len()).step_by(64) {
        if clearing && changes.get(base..base + 64) == Some(&[0; 64]) {
            continue;
        }
        let Word { changed, inner_edges, .. } = Word::at(simd, indices, changes, base);
        let after_last =
            |changed: u64| if changed == 0 { gap_start } else { base + 64 - changed.leading_zeros() as usize };
        // A long gap that reaches the start of a word counts as having detail.
        clearing |= mostly_still && base + changed.trailing_zeros() as usize > gap_start + LONG;
        let mut detailed = inner_edges | u64::from(std::mem::take(&mut clearing));
        while detailed != 0 {
            let bit = detailed.trailing_zeros();
            if changed >> bit == 0 {
                clearing = true;
                break;
            }
            let end = bit + (changed >> bit).trailing_zeros();
            let gap = after_last(changed & !(u64::MAX << bit))..base + end as usize;
            if gap.len() > SHORT {
                indices[gap].fill(0);
            }
            detailed &= u64::MAX << end << 1;
        }
        gap_start = after_last(changed);
    }
    if clearing {
        indices[gap_start..].fill(0);
    }
}
