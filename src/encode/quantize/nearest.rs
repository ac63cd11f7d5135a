//! The nearest palette entry to any colour, from a table that is filled as colours are met.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};

use fearless_simd::{Level, dispatch};

use crate::{base::Rgba, encode::delta::is_shown};

/// The table is filled in cubes of this many levels a side, each one cache line.
const CUBE: usize = 4;
const CUBE_COLORS: usize = CUBE * CUBE * CUBE;

/// Stands for each level of an entry that has no colour. It is further from any colour than two colours can be.
const OUT_OF_REACH: i32 = 1000;
/// No colour of a cube is more than 3.5 from its middle, so an entry this much further off cannot be the nearest.
const CUBE_DIAGONAL: i32 = 8;
/// Dithering mixes two entries freely if they are no further apart than this, as a squared distance: 20 levels.
const MIXES_WELL: i32 = 1200;
/// Dithering looks for the second entry by going past the true colour by these multiples of its error.
const DITHER_REACHES: [i32; 3] = [1, 3, 8];

/// A palette that can be searched from many threads.
pub(in crate::encode) struct Nearest {
    /// Entry 0 is transparent.
    colors: Vec<Rgba>,
    /// The same, channel by channel, with entries that hold no colour far out of reach.
    channels: Box<[[i32; 256]; 3]>,
    /// A colour further than this from every entry (as a squared distance) has none.
    furthest: u32,
    table: NearestTable,
    level: Level,
}

/// The table, which is large enough to take a while to make.
pub(in crate::encode) struct NearestTable {
    /// The entry for each 24-bit colour, or 0. Threads that race to fill a cube write the same values.
    entries: Box<[AtomicU8; 1 << 24]>,
    filled: Vec<AtomicBool>,
}

impl Default for NearestTable {
    fn default() -> Self {
        Self { entries: bytemuck::zeroed_box(), filled: bytemuck::zeroed_vec((1 << 24) / CUBE_COLORS) }
    }
}

/// The squared distance between two colours, whatever their alpha.
#[inline(always)]
pub(in crate::encode) fn distance(a: Rgba, b: Rgba) -> i32 {
    squared([0, 1, 2].map(|channel| i32::from(a.channels()[channel]) - i32::from(b.channels()[channel])))
}

#[inline(always)]
fn squared([r, g, b]: [i32; 3]) -> i32 {
    r * r + g * g + b * b
}

/// Interleaves the channels so that like colours share a cache line and a page: art touches little of the table.
#[inline(always)]
fn place(color: Rgba) -> u32 {
    let bits = color.bits();
    // Each product gathers the same bits of the three channels side by side.
    let low = (bits & 0x03_0303).wrapping_mul(0x0410_4000) >> 26;
    let middle = (bits >> 2 & 0x03_0303).wrapping_mul(0x0410_4000) >> 26;
    let high = (bits >> 4 & 15) | (bits >> 8 & 0xf0) | (bits >> 12 & 0xf00);
    high << 12 | middle << 6 | low
}

impl Nearest {
    /// For up to 255 opaque colours, which become entries 1 and up.
    pub fn new(colors: &[Rgba], furthest: u32, table: NearestTable, level: Level) -> Self {
        let mut channels = Box::new([[OUT_OF_REACH; 256]; 3]);
        for (color, entry) in colors.iter().zip(1..) {
            for (levels, level) in channels.iter_mut().zip(color.channels()) {
                levels[entry] = level.into();
            }
        }
        Self { colors: [&[Rgba::CLEAR], colors].concat(), channels, furthest, table, level }
    }

    /// Says that no entry is near enough for this colour. Call it before other threads search.
    pub fn refuse(&self, color: Rgba) {
        self.fill(color);
        self.table.entries[place(color) as usize].store(0, Ordering::Relaxed);
    }

    pub fn colors(&self) -> &[Rgba] {
        &self.colors
    }

    /// Gives back its table, emptied.
    pub fn into_table(mut self) -> NearestTable {
        for (cube, filled) in self.table.entries.chunks_mut(CUBE_COLORS).zip(&mut self.table.filled) {
            if std::mem::take(filled.get_mut()) {
                cube.fill_with(AtomicU8::default);
            }
        }
        self.table
    }

    /// The nearest entry to an opaque colour, even if it is not near.
    pub fn however_far(&self, color: Rgba) -> u8 {
        let entry = self.of(color);
        if entry != 0 {
            return entry;
        }
        let entries = self.colors.iter().zip(0..=u8::MAX).skip(1);
        entries.min_by_key(|&(&entry, _)| distance(entry, color)).map_or(0, |(_, entry)| entry)
    }

    /// The entry for an opaque colour, or 0 if none is near.
    #[inline(always)]
    pub fn of(&self, color: Rgba) -> u8 {
        match self.entry(place(color)) {
            0 => self.fill(color),
            entry => entry,
        }
    }

    #[inline(always)]
    fn entry(&self, place: u32) -> u8 {
        self.table.entries[place as usize & 0xff_ffff].load(Ordering::Relaxed)
    }

    /// Writes the entry for each pixel, 0 for one under half opaque, and says whether any other has none.
    #[inline(always)]
    pub fn index(&self, pixels: &[Rgba], entries: &mut [u8]) -> bool {
        let mut places = [0; 256];
        let mut missed = false;
        for (pixels, entries) in pixels.chunks(places.len()).zip(entries.chunks_mut(places.len())) {
            // Separate loops, none with a branch: the first and last vectorise.
            for (at, &pixel) in places.iter_mut().zip(pixels) {
                *at = place(pixel);
            }
            for (entry, &at) in entries.iter_mut().zip(&places) {
                *entry = self.entry(at);
            }
            let mut unknown = false;
            for (entry, &pixel) in entries.iter_mut().zip(pixels) {
                *entry = if is_shown(pixel) { *entry } else { 0 };
                unknown |= (*entry == 0) & is_shown(pixel);
            }
            if !unknown {
                continue;
            }
            for (entry, &pixel) in entries.iter_mut().zip(pixels) {
                if *entry == 0 && is_shown(pixel) {
                    *entry = self.of(pixel);
                    missed |= *entry == 0;
                }
            }
        }
        missed
    }

    /// Fills the cube around a colour, unless that was done, and gives the colour's entry.
    #[cold]
    fn fill(&self, color: Rgba) -> u8 {
        let corner = Rgba::from_bits(color.bits() & 0xfffc_fcfc);
        let start = place(corner) as usize;
        let filled = &self.table.filled[start / CUBE_COLORS];
        if !filled.load(Ordering::Acquire) {
            let cube = dispatch!(self.level, _ => self.cube(corner));
            for (entry, nearest) in self.table.entries[start..].iter().zip(cube) {
                entry.store(nearest, Ordering::Relaxed);
            }
            filled.store(true, Ordering::Release);
        }
        self.entry(place(color))
    }

    /// The entry for each colour of a cube, red changing fastest.
    #[inline(always)]
    fn cube(&self, corner: Rgba) -> [u8; CUBE_COLORS] {
        let corner = [corner.r, corner.g, corner.b].map(i32::from);
        let [reds, greens, blues] = &*self.channels;
        let mut distances = [0; 256];
        for (index, distance) in distances.iter_mut().enumerate() {
            *distance =
                squared([reds[index] - corner[0] - 2, greens[index] - corner[1] - 2, blues[index] - corner[2] - 2]);
        }
        let least = distances.iter().fold(i32::MAX, |least, &distance| least.min(distance));
        let reach = (least.isqrt() + CUBE_DIAGONAL).pow(2);
        // Every index is written, and only those within reach are counted, which needs no branch.
        let mut candidates = [0u8; 257];
        let mut count = 0;
        for (index, &distance) in distances.iter().enumerate().take(self.colors.len()) {
            candidates[count] = index as u8;
            count += usize::from(distance <= reach);
        }
        // Each is a squared distance with its entry in the low byte, so that the least names the nearest.
        let mut best = [i32::MAX; CUBE_COLORS];
        for index in candidates[..count].iter().map(|&index| usize::from(index)) {
            let gap = [reds[index] - corner[0], greens[index] - corner[1], blues[index] - corner[2]];
            for (n, best) in (0..).zip(&mut best) {
                let distance = squared([gap[0] - (n & 3), gap[1] - (n >> 2 & 3), gap[2] - (n >> 4)]);
                *best = (distance << 8 | index as i32).min(*best);
            }
        }
        best.map(|best| if (best >> 8) as u32 <= self.furthest { best as u8 } else { 0 })
    }

    /// Swaps some entries for the one on the far side of the true colour, by position alone, so still areas stay still.
    pub fn dither(&self, pixels: &[Rgba], [left, y]: [usize; 2], entries: &mut [u8]) {
        let channels = |color: Rgba| [color.r, color.g, color.b].map(i32::from);
        for ((&pixel, entry), x) in pixels.iter().zip(entries).zip(left..).filter(|((_, entry), _)| **entry != 0) {
            let wanted = channels(pixel);
            let near = channels(self.colors[usize::from(*entry)]);
            let beyond = |times: i32| {
                let [r, g, b] = [0, 1, 2].map(|c| (wanted[c] + (wanted[c] - near[c]) * times).clamp(0, 255) as u8);
                Some(self.of(Rgba::new(r, g, b, 255))).filter(|other| ![0, *entry].contains(other))
            };
            let Some(other) = DITHER_REACHES.into_iter().find_map(beyond) else { continue };
            let far = channels(self.colors[usize::from(other)]);
            let along = |to: [i32; 3]| (0..3).map(|c| (to[c] - near[c]) * (far[c] - near[c])).sum::<i32>();
            // Rare dots of a distant colour look like dirt, not like a shade.
            let blends_in = along(far) <= MIXES_WELL || along(wanted) * 4 >= along(far);
            // The true colour is this share of the way there, against a threshold in 128ths.
            if blends_in && along(wanted) * 128 > along(far) * (2 * bayer(x, y) + 1) {
                *entry = other;
            }
        }
    }
}

/// An 8 by 8 ordered-dither threshold, from 0 to 63.
fn bayer(x: usize, y: usize) -> i32 {
    (0..3).fold(0, |threshold, bit| threshold << 2 | ((x ^ y) >> bit & 1) << 1 | y >> bit & 1) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_trying_every_entry() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut color = || Rgba::from_bits(random.u32(..) | 0xff00_0000);
        let palette: Vec<Rgba> = (0..255).map(|_| color()).collect();
        let nearest = Nearest::new(&palette, u32::MAX, NearestTable::default(), Level::new());
        for wanted in (0..3000).map(|_| color()) {
            let least = palette.iter().map(|&entry| distance(entry, wanted)).min();
            assert_eq!(Some(distance(nearest.colors()[usize::from(nearest.of(wanted))], wanted)), least);
        }
    }
}
