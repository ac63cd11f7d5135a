//! Flat colours: those of rectangles, text, pixel art and plain areas, in which the eye sees a small error at once.

use rustc_hash::FxHashMap;

use super::{colors::one_bit_alpha, indices::Repaint};
use crate::base::{Pixmap, Raster, Rgba};

/// A flat colour is shown within this many levels on each channel.
pub(super) const FLAT_TOLERANCE: u8 = 8;

/// An area is flat if it is one colour for this many pixels across and down.
const FLAT_SIDE: usize = 4;
/// More flat colours than this that need help are an enlarged painting, of which only the larger areas count.
const MOST_FLAT_COLORS: usize = 32;
/// Such an area is met in this many probes, and so has about 128 pixels.
const LARGE_AREA: u32 = 32;

pub(super) fn is_within_tolerance(a: Rgba, b: Rgba) -> bool {
    a.r.abs_diff(b.r).max(a.g.abs_diff(b.g)).max(a.b.abs_diff(b.b)) <= FLAT_TOLERANCE
}

/// The colours of a repaint's flat areas for which `needs_help` holds, those with the largest areas first.
///
/// `needs_help` is also given the position of one such pixel in the repainted rectangle.
#[inline(always)]
pub(super) fn flat_areas(repaint: &Repaint, needs_help: impl Fn(Rgba, usize) -> bool) -> Vec<Rgba> {
    let Some(picture) = repaint.picture.rgba() else { return Vec::new() };
    let mut probes: FxHashMap<Rgba, u32> = FxHashMap::default();
    for stretch in repaint.stretches(Raster::rgba) {
        // The probes of each row start one pixel later than those of the row above, so no flat area falls between.
        let [x, y] = stretch.at;
        let skip = (y + FLAT_SIDE - x % FLAT_SIDE) % FLAT_SIDE;
        let (groups, _) = stretch.new.get(skip..).unwrap_or_default().as_chunks::<FLAT_SIDE>();
        let mut last_served = Rgba::CLEAR;
        for (number, group) in groups.iter().enumerate() {
            if group[0] == last_served || *group != [group[0]; FLAT_SIDE] {
                continue;
            }
            let color = one_bit_alpha(group[0]);
            let offset = skip + number * FLAT_SIDE;
            if color == Rgba::CLEAR || !needs_help(color, stretch.place.start + offset) {
                last_served = group[0];
            } else if is_tall_enough(picture, group, x + offset, y) {
                *probes.entry(color).or_default() += 1;
            }
        }
    }
    let mut found: Vec<(Rgba, u32)> = probes.into_iter().collect();
    if found.len() > MOST_FLAT_COLORS {
        found.retain(|&(_, probes)| probes >= LARGE_AREA);
    }
    found.sort_unstable_by_key(|&(color, probes)| (std::cmp::Reverse(probes), color.bits()));
    found.into_iter().map(|(color, _)| color).collect()
}

/// Whether the rows above and below repeat a run of pixels often enough to make a square.
fn is_tall_enough(picture: &Pixmap, run: &[Rgba; FLAT_SIDE], x: usize, y: usize) -> bool {
    let repeats = |&y: &usize| picture.row(y)[x..].starts_with(run);
    let above = (0..y).rev().take(FLAT_SIDE - 1).take_while(repeats).count();
    let below = (y + 1..picture.size().height as usize).take(FLAT_SIDE - 1).take_while(repeats).count();
    above + 1 + below >= FLAT_SIDE
}
