//! Chooses a palette for more colours than fit: splits by variance, then refines by k-means.
//!
//! Plain k-means serves the largest areas and neglects a small sprite. Here a colour counts for less than its area,
//! and for more the worse it is served, and flat colours get entries of their own.
//!
//! Floats are only added, multiplied, divided, rooted and compared, in a fixed order, so every machine agrees.

mod alpha;
mod histogram;
mod nearest;

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use self::histogram::{ColorCount, histogram};
pub(super) use self::{
    alpha::AlphaPalette,
    histogram::scattered_pixels,
    nearest::{Nearest, NearestTable, distance},
};
use crate::base::Rgba;

/// A flat colour is shown within this many levels on each channel.
pub(super) const FLAT_TOLERANCE: u8 = 8;

/// How many of the entries nearest its own a colour may move to in one pass.
const NEIGHBORS: usize = 16;
/// Passes of k-means before flat colours are given entries, and after.
const FIRST_PASSES: usize = 3;
const LAST_PASSES: usize = 5;
/// Moving a centre this much too far reaches in a few passes what plain k-means creeps toward.
const OVERSHOOT: f32 = 0.7;
/// A colour whose error is this many times the mean counts double. That costs 0.1 dB, and gains 1.5 in the worst spot.
const DOUBLING_ERROR: f32 = 3.0;
/// How many colours a thread takes at a time.
const CHUNK: usize = 2048;
/// A flat colour gets its own entry sooner than it must, since the entry that serves it may yet move.
const ANCHOR_BEYOND: f32 = FLAT_TOLERANCE as f32 / 2.0;
/// Flat colours may take no more than one entry in this many, so that the rest of the picture keeps the others.
const ANCHOR_SHARE: usize = 2;

/// Red, green, blue and, if `N` is 4, alpha.
type Levels<const N: usize> = [f32; N];

/// What a palette is chosen for.
#[derive(Clone, Copy)]
pub(super) struct PaletteRequest<'a> {
    /// A fair sample of the pixels to be served. Not empty.
    pub pixels: &'a [Rgba],
    /// Colours that must be matched closely however few their pixels, the most important first.
    pub flat: &'a [Rgba],
    /// Entries that the palette has already.
    pub given: &'a [Rgba],
    /// How many entries there may be: more than are given, and at most 255.
    pub size: usize,
    /// Whether other threads may help, which they may not while they are encoding frames.
    pub in_parallel: bool,
    pub level: Level,
}

pub(super) struct Quantized {
    /// The given entries, and then the new ones.
    pub colors: Vec<Rgba>,
    /// The greatest squared distance from a sampled colour to its entry.
    pub worst: u32,
}

/// A colour of the histogram, and the centre that serves it.
#[derive(Clone, Copy)]
struct Member<const N: usize> {
    color: Levels<N>,
    weight: f32,
    center: u8,
    /// The squared distance to that centre.
    error: f32,
}

/// A palette entry in the making.
#[derive(Clone, Copy)]
struct Center<const N: usize> {
    color: Levels<N>,
    /// The total weight of its members.
    weight: f32,
    is_fixed: bool,
}

/// Looks at the first `N` channels: 3 for an opaque palette, or 4.
pub(super) fn quantize<const N: usize>(request: &PaletteRequest) -> Quantized {
    let mut members: Vec<Member<N>> = histogram(request.pixels).into_iter().map(Member::new).collect();
    let mut centers: Vec<Center<N>> = request.given.iter().map(|&color| Center::fixed(color)).collect();
    for group in split(&mut members, request.size - centers.len()) {
        let mut sum = WeightedSum::<N>::ZERO;
        for member in &mut members[group] {
            member.center = centers.len() as u8;
            sum.add(member.color, member.weight);
        }
        centers.push(Center { color: sum.mean(), weight: sum.weight, is_fixed: false });
    }
    refine(&mut members, &mut centers, FIRST_PASSES, request);
    anchor_flat_colors(&mut members, &mut centers, request);
    refine(&mut members, &mut centers, LAST_PASSES, request);

    let rounded = |center: &Center<N>| {
        Rgba::from(std::array::from_fn(|channel| center.color.get(channel).map_or(255, |level| (level + 0.5) as u8)))
    };
    let worst = members.iter().map(|member| member.error as u32).max().unwrap_or(0);
    Quantized { colors: centers.iter().map(rounded).collect(), worst }
}

impl<const N: usize> Member<N> {
    fn new(ColorCount { color, count }: ColorCount<N>) -> Self {
        // The count to the power of 3/4: a sky 10,000 times as large as a sprite counts 1,000 times as much.
        let root = (count as f32).sqrt();
        Self { color, weight: root * root.sqrt(), center: 0, error: 0.0 }
    }
}

impl<const N: usize> Center<N> {
    fn fixed(color: Rgba) -> Self {
        Self { color: std::array::from_fn(|channel| color.channels()[channel].into()), weight: 0.0, is_fixed: true }
    }
}

#[derive(Clone, Copy)]
struct WeightedSum<const N: usize> {
    color: Levels<N>,
    weight: f32,
}

impl<const N: usize> WeightedSum<N> {
    const ZERO: Self = Self { color: [0.0; N], weight: 0.0 };

    #[inline]
    fn add(&mut self, color: Levels<N>, weight: f32) {
        self.absorb(&Self { color: color.map(|level| level * weight), weight });
    }

    #[inline]
    fn absorb(&mut self, other: &Self) {
        self.color = std::array::from_fn(|channel| self.color[channel] + other.color[channel]);
        self.weight += other.weight;
    }

    fn mean(&self) -> Levels<N> {
        self.color.map(|sum| sum / self.weight)
    }
}

#[inline(always)]
fn squared_distance<const N: usize>(a: Levels<N>, b: Levels<N>) -> f32 {
    let square = |channel: usize| (a[channel] - b[channel]) * (a[channel] - b[channel]);
    (1..N).fold(square(0), |sum, channel| sum + square(channel))
}

/// The weighted squared error that is added when two groups share one centre (Ward's criterion).
fn merging_cost<const N: usize>(a: Levels<N>, a_weight: f32, b: Levels<N>, b_weight: f32) -> f32 {
    squared_distance(a, b) * a_weight * b_weight / (a_weight + b_weight).max(f32::MIN_POSITIVE)
}

/// The best way to halve a group.
#[derive(Clone, Copy, Default)]
struct Split {
    /// The error that it takes away; 0 if the group cannot be halved.
    gain: f32,
    channel: usize,
    /// The last level of that channel that goes in the lower half.
    level: usize,
}

/// Sorts members into at most `most` groups, by halving whichever gains most.
fn split<const N: usize>(members: &mut [Member<N>], most: usize) -> Vec<Range<usize>> {
    let mut groups = vec![(0..members.len(), best_split(members))];
    while groups.len() < most {
        let gain = |group: usize| groups[group].1.gain;
        let best = (0..groups.len()).max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
        let Some(best) = best.filter(|&best| gain(best) > 0.0) else { break };
        let (group, split) = groups.swap_remove(best);
        let mut middle = group.start;
        for index in group.clone() {
            let is_lower = members[index].color[split.channel] as usize <= split.level;
            // Swapping either way needs no branch, and does no harm.
            members.swap(index, middle);
            middle += usize::from(is_lower);
        }
        for half in [group.start..middle, middle..group.end] {
            groups.push((half.clone(), best_split(&members[half])));
        }
    }
    groups.into_iter().map(|(group, _)| group).collect()
}

fn best_split<const N: usize>(members: &[Member<N>]) -> Split {
    let mut by_level = [[WeightedSum::<N>::ZERO; 256]; N];
    let mut lowest = [255; N];
    let mut highest = [0; N];
    for member in members {
        for channel in 0..N {
            let level = usize::from(member.color[channel] as u8);
            by_level[channel][level].add(member.color, member.weight);
            lowest[channel] = level.min(lowest[channel]);
            highest[channel] = level.max(highest[channel]);
        }
    }
    let mut best = Split::default();
    for (channel, sums) in by_level.iter().enumerate() {
        // Summed from each end, since a small half would be lost in subtracting the other from the whole.
        let mut from_level = *sums;
        for level in (lowest[channel]..highest[channel]).rev() {
            let above = from_level[level + 1];
            from_level[level].absorb(&above);
        }
        let mut lower = WeightedSum::<N>::ZERO;
        for level in lowest[channel]..highest[channel] {
            lower.absorb(&sums[level]);
            let upper = from_level[level + 1];
            let gain = merging_cost(lower.mean(), lower.weight, upper.mean(), upper.weight);
            if gain > best.gain {
                best = Split { gain, channel, level };
            }
        }
    }
    best
}

/// Gives an entry to each flat colour that has none near, in place of the centre that is missed least.
fn anchor_flat_colors<const N: usize>(
    members: &mut [Member<N>],
    centers: &mut Vec<Center<N>>,
    request: &PaletteRequest,
) {
    let mut room = (request.size - request.given.len()).div_ceil(ANCHOR_SHARE);
    // Each centre's place is taken at most once, so one look-up finds where its members go.
    let mut successors: [u8; 256] = std::array::from_fn(|center| center as u8);
    let mut dispensable = None;
    for &color in request.flat {
        let anchor = Center::fixed(color);
        let is_near = |center: &Center<N>| (0..N).all(|c| (center.color[c] - anchor.color[c]).abs() <= ANCHOR_BEYOND);
        if room == 0 || centers.iter().any(is_near) {
            continue;
        }
        room -= 1;
        if centers.len() < request.size {
            centers.push(anchor);
        } else if let Some((center, successor)) = dispensable.get_or_insert_with(|| dispensable_centers(centers)).pop()
        {
            centers[center] = anchor;
            successors[center] = successor as u8;
        }
    }
    for member in members {
        member.center = successors[usize::from(member.center)];
    }
}

/// Centres that can give up their members to another, with that other, the cheapest last. No successor is given up.
fn dispensable_centers<const N: usize>(centers: &[Center<N>]) -> Vec<(usize, usize)> {
    let mut merges = Vec::new();
    for (index, center) in centers.iter().enumerate().filter(|(_, center)| !center.is_fixed) {
        let others = (0..centers.len()).filter(|&other| other != index);
        let distance = |&other: &usize| squared_distance(center.color, centers[other].color).to_bits();
        if let Some(successor) = others.min_by_key(distance) {
            let distance = squared_distance(center.color, centers[successor].color);
            merges.push((distance * center.weight.sqrt(), index, successor));
        }
    }
    merges.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut is_paired = [false; 256];
    let mut chosen = Vec::new();
    for (_, center, successor) in merges {
        if !is_paired[center] && !is_paired[successor] {
            is_paired[center] = true;
            is_paired[successor] = true;
            chosen.push((center, successor));
        }
    }
    chosen.reverse();
    chosen
}

/// Passes of k-means. The members' errors are left as they were before the centres last moved.
fn refine<const N: usize>(
    members: &mut [Member<N>],
    centers: &mut [Center<N>],
    passes: usize,
    request: &PaletteRequest,
) {
    let least_share = if request.in_parallel { 1 } else { usize::MAX };
    let neighbors: Vec<[u8; NEIGHBORS]> =
        centers.par_iter().with_min_len(least_share).map(|center| nearest_centers(centers, center.color)).collect();
    for pass in 0..passes {
        let neighborhoods: Vec<Neighborhood<N>> = neighbors.iter().map(|&of| Neighborhood::new(of, centers)).collect();
        let reassign_chunk = |chunk: &mut [Member<N>]| dispatch!(request.level, _ => reassign(chunk, &neighborhoods));
        members.par_chunks_mut(CHUNK).with_min_len(least_share).for_each(reassign_chunk);
        let overshoot = if pass + 2 < passes { OVERSHOOT } else { 0.0 };
        move_centers(members, centers, overshoot);
    }
}

/// Moves each centre toward its members, and most toward those that it serves worst.
fn move_centers<const N: usize>(members: &[Member<N>], centers: &mut [Center<N>], overshoot: f32) {
    let mut total_error = 0.0;
    let mut total_weight = 0.0;
    for member in members {
        total_error += member.error * member.weight;
        total_weight += member.weight;
    }
    let doubling_error = (DOUBLING_ERROR * total_error / total_weight).max(1.0);
    let mut sums = [WeightedSum::<N>::ZERO; 256];
    for member in members {
        sums[usize::from(member.center)].add(member.color, member.weight * (doubling_error + member.error));
    }
    for (center, sum) in centers.iter_mut().zip(sums) {
        center.weight = sum.weight / doubling_error;
        if !center.is_fixed && sum.weight > 0.0 {
            for (level, mean) in center.color.iter_mut().zip(sum.mean()) {
                *level = mean + (mean - *level) * overshoot;
            }
        }
    }
}

/// A squared distance with an index in its low bits, so that the least of several names the nearest.
#[inline(always)]
fn ranked<const N: usize>(a: Levels<N>, b: Levels<N>, index: u8) -> i32 {
    squared_distance(a, b).to_bits() as i32 & !0xff | i32::from(index)
}

fn nearest_centers<const N: usize>(centers: &[Center<N>], color: Levels<N>) -> [u8; NEIGHBORS] {
    let mut ranks: Vec<i32> = centers.iter().zip(0..).map(|(other, index)| ranked(other.color, color, index)).collect();
    if ranks.len() > NEIGHBORS {
        ranks.select_nth_unstable(NEIGHBORS);
    }
    std::array::from_fn(|place| ranks[place % ranks.len()] as u8)
}

/// The centres around one centre, channel by channel, so that a member is measured against all of them at once.
struct Neighborhood<const N: usize> {
    centers: [u8; NEIGHBORS],
    channels: [[f32; NEIGHBORS]; N],
}

impl<const N: usize> Neighborhood<N> {
    fn new(indices: [u8; NEIGHBORS], centers: &[Center<N>]) -> Self {
        let channel = |channel: usize| indices.map(|index| centers[usize::from(index)].color[channel]);
        Self { centers: indices, channels: std::array::from_fn(channel) }
    }
}

/// Moves each member to the nearest centre around its own.
#[inline(always)]
fn reassign<const N: usize>(members: &mut [Member<N>], neighborhoods: &[Neighborhood<N>]) {
    for member in members {
        let Neighborhood { centers, channels } = &neighborhoods[usize::from(member.center)];
        let mut nearest = i32::MAX;
        for n in 0..NEIGHBORS {
            nearest =
                nearest.min(ranked(std::array::from_fn(|channel| channels[channel][n]), member.color, centers[n]));
        }
        member.center = nearest as u8;
        member.error = f32::from_bits(nearest as u32);
    }
}
