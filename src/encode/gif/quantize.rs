//! Chooses a palette for more colours than fit: splits by variance, then refines by k-means.
//!
//! Sums are integers and floats are only added, multiplied and compared in a fixed order, so every machine agrees.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::base::Rgba;

/// How many of the entries nearest its own a colour may move to in one pass.
const NEIGHBOURS: usize = 16;
const PASSES: usize = 8;
/// How many points a thread takes at a time.
const CHUNK: usize = 2048;

/// Colours counted in bins of 6 bits a channel, each with the exact sum of what fell in it.
pub(super) struct Histogram {
    /// For each bin, its place in `bins` plus one.
    places: Vec<u32>,
    bins: Vec<Sum>,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    count: u32,
    channels: [u32; 3],
}

impl Sum {
    #[inline]
    fn add(&mut self, other: &Self) {
        self.count += other.count;
        (0..3).for_each(|channel| self.channels[channel] += other.channels[channel]);
    }

    fn mean(&self) -> [f32; 3] {
        self.channels.map(|sum| sum as f32 / self.count.max(1) as f32)
    }

    /// Its count times its mean's squared length. The error of a group is a constant less this.
    fn mass(&self) -> f64 {
        self.channels.iter().map(|&sum| f64::from(sum) * f64::from(sum)).sum::<f64>() / f64::from(self.count.max(1))
    }
}

impl Default for Histogram {
    fn default() -> Self {
        Self { places: vec![0; 1 << 18], bins: Vec::new() }
    }
}

impl Histogram {
    /// Counts a pixel. The sums hold 16 million.
    #[inline]
    pub fn add(&mut self, color: Rgba) {
        let channels = [color.r, color.g, color.b].map(u32::from);
        let place = &mut self.places[channels.iter().fold(0, |bin, channel| bin << 6 | channel >> 2) as usize];
        if *place == 0 {
            self.bins.push(Sum::default());
            *place = self.bins.len() as u32;
        }
        self.bins[*place as usize - 1].add(&Sum { count: 1, channels });
    }
}

pub(super) struct Reduced {
    pub colors: Vec<Rgba>,
    /// The greatest squared distance from a counted colour to its entry.
    pub worst: u32,
}

#[derive(Clone, Copy)]
struct Point {
    sum: Sum,
    mean: [f32; 3],
    entry: u8,
}

/// Up to `most` colours that stand well for those counted. Without `in_parallel`, it keeps to this thread.
pub(super) fn quantize(histogram: &Histogram, most: usize, in_parallel: bool) -> Reduced {
    let grain = if in_parallel { 1 } else { usize::MAX };
    let mut points: Vec<Point> = histogram.bins.iter().map(|&sum| Point { sum, mean: sum.mean(), entry: 0 }).collect();
    let mut centres = vec![[0.0; 3]; split(&mut points, most)];
    recentre(&points, &mut centres);
    let (mut neighbours, mut worst) = (Vec::new(), 0.0);
    for pass in 0..PASSES {
        if pass % 4 == 0 {
            neighbours =
                centres.par_iter().with_min_len(grain).map(|&centre| nearest_centres(&centres, centre)).collect();
        }
        let by_channel = |around: &[u8; NEIGHBOURS]| {
            [0, 1, 2].map(|channel| around.map(|index| centres[usize::from(index)][channel]))
        };
        let places: Vec<_> = neighbours.iter().map(by_channel).collect();
        let chunks = points.par_chunks_mut(CHUNK).with_min_len(grain);
        worst = chunks
            .map(|points| dispatch!(Level::new(), _ => reassign(points, &places, &neighbours)))
            .reduce(|| 0.0, f32::max);
        let before = centres.clone();
        recentre(&points, &mut centres);
        // Overshooting reaches in a few passes what plain k-means creeps toward.
        let overshoot = if pass + 2 < PASSES { 0.8 } else { 0.0 };
        centres
            .as_flattened_mut()
            .iter_mut()
            .zip(before.as_flattened())
            .for_each(|(now, before)| *now += (*now - before) * overshoot);
    }
    let colors = centres
        .into_iter()
        .map(|centre| centre.map(|channel| (channel + 0.5) as u8))
        .map(|[r, g, b]| Rgba::new(r, g, b, 255));
    Reduced { colors: colors.collect(), worst: worst as u32 }
}

/// The best way to halve a group.
#[derive(Clone, Copy, Default)]
struct Cut {
    gain: f64,
    channel: usize,
    /// The last level that goes in the lower half.
    level: usize,
}

/// Halves whichever group gains most until there are `most`, numbers the points by group, and says how many there are.
fn split(points: &mut [Point], most: usize) -> usize {
    let mut groups = vec![(0..points.len(), best_cut(points))];
    while groups.len() < most {
        let best = (0..groups.len()).max_by(|&a, &b| groups[a].1.gain.total_cmp(&groups[b].1.gain));
        let Some((range, cut)) = best.filter(|&best| groups[best].1.gain > 0.0).map(|best| groups.swap_remove(best))
        else {
            break;
        };
        let mut middle = range.start;
        for index in range.clone() {
            let is_lower = level(&points[index], cut.channel) <= cut.level;
            points.swap(index, middle);
            middle += usize::from(is_lower);
        }
        groups.extend([range.start..middle, middle..range.end].map(|half| (half.clone(), best_cut(&points[half]))));
    }
    for (entry, (range, _)) in groups.iter().enumerate() {
        points[range.clone()].iter_mut().for_each(|point| point.entry = entry as u8);
    }
    groups.len()
}

#[inline]
fn level(point: &Point, channel: usize) -> usize {
    usize::from(point.mean[channel] as u8 >> 2)
}

fn best_cut(points: &[Point]) -> Cut {
    let (mut levels, mut whole) = ([[Sum::default(); 64]; 3], Sum::default());
    for point in points {
        whole.add(&point.sum);
        (0..3).for_each(|channel| levels[channel][level(point, channel)].add(&point.sum));
    }
    let mut best = Cut::default();
    for (channel, sums) in levels.iter().enumerate() {
        let mut lower = Sum::default();
        for (level, sum) in sums.iter().enumerate().filter(|(_, sum)| sum.count > 0) {
            lower.add(sum);
            let upper = Sum {
                count: whole.count - lower.count,
                channels: [0, 1, 2].map(|c| whole.channels[c] - lower.channels[c]),
            };
            let gain = lower.mass() + upper.mass() - whole.mass();
            if upper.count > 0 && gain > best.gain {
                best = Cut { gain, channel, level };
            }
        }
    }
    best
}

fn recentre(points: &[Point], centres: &mut [[f32; 3]]) {
    let mut sums = [Sum::default(); 256];
    points.iter().for_each(|point| sums[usize::from(point.entry)].add(&point.sum));
    for (centre, sum) in centres.iter_mut().zip(sums).filter(|(_, sum)| sum.count > 0) {
        *centre = sum.mean();
    }
}

/// A squared distance with an index in its low bits, so that the least of them names the nearest.
#[inline(always)]
fn ranked(a: [f32; 3], b: [f32; 3], index: u8) -> i32 {
    let [r, g, b] = [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
    (r * r + g * g + b * b).to_bits() as i32 & !255 | i32::from(index)
}

fn nearest_centres(centres: &[[f32; 3]], centre: [f32; 3]) -> [u8; NEIGHBOURS] {
    let mut ranks: Vec<i32> = centres.iter().zip(0..=255).map(|(&other, index)| ranked(other, centre, index)).collect();
    if ranks.len() > NEIGHBOURS {
        ranks.select_nth_unstable(NEIGHBOURS);
    }
    std::array::from_fn(|place| ranks[place % ranks.len()] as u8)
}

/// Moves each point to the nearest centre around its own, and gives the greatest squared distance left.
///
/// For each centre, `neighbours` has the centres around it, and `places` has their channels.
#[inline(always)]
fn reassign(points: &mut [Point], places: &[[[f32; NEIGHBOURS]; 3]], neighbours: &[[u8; NEIGHBOURS]]) -> f32 {
    let mut worst = 0;
    for point in points {
        let ([r, g, b], around) = (&places[usize::from(point.entry)], &neighbours[usize::from(point.entry)]);
        let nearest =
            (0..NEIGHBOURS).fold(i32::MAX, |best, n| best.min(ranked([r[n], g[n], b[n]], point.mean, around[n])));
        (point.entry, worst) = (nearest as u8, worst.max(nearest));
    }
    f32::from_bits(worst as u32)
}
