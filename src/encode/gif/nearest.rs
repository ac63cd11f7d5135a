//! The nearest palette entry to any colour, from a table that is filled as colours are met.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};

use crate::base::Rgba;

/// The table is filled in cubes of this many levels a side, each one cache line.
const CUBE: usize = 4;
const CUBE_COLORS: usize = CUBE * CUBE * CUBE;

pub(super) struct Nearest {
    /// Entry 0 is transparent.
    colors: Vec<Rgba>,
    /// A colour further than this from every entry (as a squared distance) has none.
    furthest: u32,
    /// The entry for each 24-bit colour, or 0. Threads that race to fill a cube write the same values.
    entries: Box<[AtomicU8; 1 << 24]>,
    filled: Vec<AtomicBool>,
}

#[inline(always)]
pub(super) fn distance(a: Rgba, b: Rgba) -> u32 {
    [a.r.abs_diff(b.r), a.g.abs_diff(b.g), a.b.abs_diff(b.b)]
        .into_iter()
        .map(|gap| u32::from(gap) * u32::from(gap))
        .sum()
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
    pub fn new(colors: &[Rgba], furthest: u32) -> Self {
        let colors = [&[Rgba::CLEAR], colors].concat();
        Self {
            colors,
            furthest,
            entries: bytemuck::zeroed_box(),
            filled: bytemuck::zeroed_vec((1 << 24) / CUBE_COLORS),
        }
    }

    pub fn colors(&self) -> &[Rgba] {
        &self.colors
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
        self.entries[place as usize & 0xff_ffff].load(Ordering::Relaxed)
    }

    /// Writes the entry for each pixel, which is opaque or else 0, and says whether any opaque one has none.
    pub fn index(&self, pixels: &[Rgba], entries: &mut [u8]) -> bool {
        let mut missed = false;
        for (pixels, entries) in pixels.chunks(32).zip(entries.chunks_mut(32)) {
            if pixels.iter().fold(0, |any, pixel| any | pixel.bits()) == 0 {
                continue;
            }
            // Separate loops, none with a branch: the first and last vectorise.
            let mut places = [0; 32];
            places.iter_mut().zip(pixels).for_each(|(at, &pixel)| *at = place(pixel));
            entries.iter_mut().zip(places).for_each(|(entry, at)| *entry = self.entry(at));
            let mut unknown = false;
            for (entry, pixel) in entries.iter_mut().zip(pixels) {
                *entry &= (pixel.bits() >> 24) as u8;
                unknown |= (*entry == 0) & (pixel.bits() != 0);
            }
            if unknown {
                for (entry, &pixel) in
                    entries.iter_mut().zip(pixels).filter(|(entry, pixel)| **entry == 0 && pixel.a != 0)
                {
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
        let filled = &self.filled[start / CUBE_COLORS];
        if !filled.load(Ordering::Acquire) {
            let middle = Rgba::from_bits(corner.bits() | 0x02_0202);
            let mut distances = [u32::MAX; 256];
            distances.iter_mut().zip(&self.colors).skip(1).for_each(|(found, &entry)| *found = distance(entry, middle));
            // No colour of the cube is more than 3.5 from its middle, so an entry 7 further off cannot be the nearest.
            let reach = distances.iter().min().map_or(0, |least| least.isqrt() + 8).pow(2);
            let cube: [Rgba; CUBE_COLORS] = std::array::from_fn(|n| {
                Rgba::from_bits(corner.bits() | (n >> 4 | (n >> 2 & 3) << 8 | (n & 3) << 16) as u32)
            });
            let mut best = [u32::MAX; CUBE_COLORS];
            for (index, &entry) in self.colors.iter().enumerate().filter(|&(index, _)| distances[index] <= reach) {
                best.iter_mut()
                    .zip(cube)
                    .for_each(|(best, color)| *best = (*best).min(distance(entry, color) << 8 | index as u32));
            }
            for (entry, best) in self.entries[start..].iter().zip(best) {
                entry.store(
                    if best >> 8 <= self.furthest && best != u32::MAX { best as u8 } else { 0 },
                    Ordering::Relaxed,
                );
            }
            filled.store(true, Ordering::Release);
        }
        self.entry(place(color))
    }

    /// Swaps some entries for the one on the far side of the true colour, by position alone, so still areas stay still.
    pub fn dither(&self, pixels: &[Rgba], [left, y]: [usize; 2], entries: &mut [u8]) {
        let channels = |color: Rgba| [color.r, color.g, color.b].map(i32::from);
        for ((&pixel, entry), x) in pixels.iter().zip(entries).zip(left..).filter(|((_, entry), _)| **entry != 0) {
            let (wanted, near) = (channels(pixel), channels(self.colors[usize::from(*entry)]));
            let beyond = |times: i32| {
                let [r, g, b] = [0, 1, 2].map(|c| (wanted[c] + (wanted[c] - near[c]) * times).clamp(0, 255) as u8);
                Some(self.of(Rgba::new(r, g, b, 255))).filter(|other| ![0, *entry].contains(other))
            };
            let Some(other) = beyond(1).or_else(|| beyond(3)).or_else(|| beyond(8)) else { continue };
            let far = channels(self.colors[usize::from(other)]);
            let along = |to: [i32; 3]| (0..3).map(|c| (to[c] - near[c]) * (far[c] - near[c])).sum::<i32>();
            if along(wanted) * 128 > along(far) * (2 * bayer(x, y) + 1) {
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
        let nearest = Nearest::new(&palette, u32::MAX);
        for wanted in (0..3000).map(|_| color()) {
            let least = palette.iter().map(|&entry| distance(entry, wanted)).min();
            assert_eq!(Some(distance(nearest.colors()[usize::from(nearest.of(wanted))], wanted)), least);
        }
    }
}
