//! Flat colours: those of rectangles, text, pixel art and plain areas, in which the eye sees a small error at once.

use rustc_hash::FxHashMap;

use super::{colors::one_bit_alpha, indices::Repaint};
use crate::{
    base::{Pixmap, Raster, Rgba},
    encode::quantize::FLAT_TOLERANCE,
};

/// An area is flat if it is one colour for this many pixels across and down.
const FLAT_SIDE: usize = 4;
/// More flat colours than this that need help are an enlarged painting, of which only the larger areas count.
const MOST_FLAT_COLORS: usize = 32;
/// In pixels.
const LARGE_AREA: usize = 128;

#[inline(always)]
pub(super) fn is_within_tolerance(a: Rgba, b: Rgba) -> bool {
    is_within(a, b, FLAT_TOLERANCE)
}

/// Whether two colours are no more than so many `levels` apart on each channel.
#[inline(always)]
pub(super) fn is_within(a: Rgba, b: Rgba, levels: u8) -> bool {
    // Whole words, since loops over those vectorise.
    let is_near = |shift: u32| (a.bits() >> shift & 0xff).abs_diff(b.bits() >> shift & 0xff) <= levels.into();
    is_near(0) & is_near(8) & is_near(16)
}

/// The colours of a repaint's flat areas for which `needs_help` holds, those with the largest areas first.
///
/// `needs_help` is also given the position of one such pixel in the repainted rectangle.
#[inline(always)]
pub(super) fn flat_areas(repaint: &Repaint, needs_help: impl Fn(Rgba, usize) -> bool) -> Vec<Rgba> {
    let Some(picture) = repaint.picture.rgba() else { return Vec::new() };
    let mut areas: FxHashMap<Rgba, usize> = FxHashMap::default();
    let mut starts = Vec::new();
    // Every flat area crosses one of these rows.
    for stretch in repaint.stretches(Raster::rgba).filter(|stretch| stretch.at[1] % FLAT_SIDE == 0) {
        mark_run_starts(stretch.new, &mut starts);
        for offset in positions_of_ones(&starts) {
            let run = &stretch.new[offset..];
            let color = one_bit_alpha(run[0]);
            if color == Rgba::CLEAR || !needs_help(color, stretch.place.start + offset) {
                continue;
            }
            let length = run.iter().take_while(|&&pixel| pixel == run[0]).count();
            let [x, y] = stretch.at;
            let mut squares = x + offset..=x + offset + length - FLAT_SIDE;
            if squares.any(|x| is_tall_enough(picture, &[run[0]; FLAT_SIDE], x, y)) {
                *areas.entry(color).or_default() += length * FLAT_SIDE;
            }
        }
    }
    let mut found: Vec<(Rgba, usize)> = areas.into_iter().collect();
    if found.len() > MOST_FLAT_COLORS {
        found.retain(|&(_, area)| area >= LARGE_AREA);
    }
    found.sort_unstable_by_key(|&(color, area)| (std::cmp::Reverse(area), color.bits()));
    found.into_iter().map(|(color, _)| color).collect()
}

/// Whether the rows above and below repeat a run of pixels often enough to make a square.
fn is_tall_enough(picture: &Pixmap, run: &[Rgba; FLAT_SIDE], x: usize, y: usize) -> bool {
    let repeats = |&y: &usize| picture.row(y)[x..].starts_with(run);
    let above = (0..y).rev().take(FLAT_SIDE - 1).take_while(repeats).count();
    let below = (y + 1..picture.size().height as usize).take(FLAT_SIDE - 1).take_while(repeats).count();
    above + 1 + below >= FLAT_SIDE
}

/// Sets a 1 for each pixel that begins a run of at least [`FLAT_SIDE`], and a 0 for the others. It vectorises.
#[inline(always)]
fn mark_run_starts(pixels: &[Rgba], starts: &mut Vec<u8>) {
    starts.clear();
    let Some(first) = pixels.first_chunk::<FLAT_SIDE>() else { return };
    starts.push(u8::from(*first == [first[0]; FLAT_SIDE]));
    let is_start =
        |five: &[Rgba]| (five[0] != five[1]) & (five[1] == five[2]) & (five[1] == five[3]) & (five[1] == five[4]);
    starts.extend(pixels.windows(FLAT_SIDE + 1).map(|five| u8::from(is_start(five))));
}

/// Passes over zeros eight at a time.
#[inline(always)]
fn positions_of_ones(flags: &[u8]) -> impl Iterator<Item = usize> {
    let groups = flags.chunks(8).enumerate().filter(|(_, group)| *group != [0; 8]);
    groups.flat_map(|(number, group)| (8 * number..).zip(group).filter(|&(_, &flag)| flag == 1).map(|(at, _)| at))
}
