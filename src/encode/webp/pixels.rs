//! A patch as a VP8L image.

use bytemuck::cast_slice;

use super::symbols::{CACHE_BITS, Literal, WINDOW, distance_number, put_main_image, put_side_image};
use crate::{
    base::{Palette, Raster, Rgba, Size},
    encode::{
        lz::{Bits, Matcher, Script, Stream, Terms},
        patch::Patch,
    },
};

/// How many earlier places the search compares: fewer among differences, which seldom recur.
const THOROUGH: usize = 4;
const QUICK: usize = 2;
/// With fewer colours, several pixels would have to share a byte, and copies could not begin at any pixel.
const SHORTEST_PALETTE: usize = 17;

/// What a decoder must undo, by VP8L's number for it.
enum Transform {
    Predictor = 0,
    SubtractGreen = 2,
    Palette = 3,
}

impl Transform {
    fn put(self, bits: &mut Bits) {
        bits.put_all([(1, 1), (self as u32, 2)]);
    }
}

pub(super) fn compress(patch: &Patch, zoom: u32, has_alpha: bool) -> Vec<u8> {
    const SIGNATURE: u32 = 0x2f;
    const VERSION: u32 = 0;
    const NO_MORE_TRANSFORMS: u32 = 0;
    let (mut bits, size) = (Bits::default(), patch.rect.size().times(zoom));
    bits.put_all([(SIGNATURE, 8), (size.width - 1, 14), (size.height - 1, 14), (has_alpha.into(), 1), (VERSION, 3)]);
    let (script, has_cache) = match indices(patch, zoom) {
        Some((mut script, palette)) => {
            put_palette(&mut bits, &mut script, &palette);
            (script, false)
        }
        None => {
            let predicts = patch.is_smooth();
            Transform::SubtractGreen.put(&mut bits);
            if predicts {
                put_predictor(&mut bits, size);
            }
            (colors(patch, zoom, predicts), true)
        }
    };
    bits.put(NO_MORE_TRANSFORMS, 1);
    put_main_image(&mut bits, &script, has_cache);
    bits.finish()
}

/// The patch as indices, if its colours fit a palette.
fn indices(patch: &Patch, zoom: u32) -> Option<(Script<Literal>, Palette)> {
    if let Raster::Indexed(_, palette) = patch.picture {
        return Some((
            Rows::<1>::script::<THOROUGH>(patch, zoom, false, |row, stored| stored.copy_from_slice(row)),
            Palette::clone(palette),
        ));
    }
    let (mut palette, mut indices) = (Palette::default(), vec![0; patch.width()]);
    let mut fits = true;
    patch.each_distinct_row(|_, row, _| fits = fits && palette.index(cast_slice(row), &mut indices).is_some());
    let index = |row: &[u8], stored: &mut [u8]| _ = palette.index(cast_slice(row), stored);
    fits.then(|| Rows::<1>::script::<THOROUGH>(patch, zoom, false, index)).map(|script| (script, palette))
}

/// Writes the colours that `script` uses, and renumbers it to match.
fn put_palette(bits: &mut Bits, script: &mut Script<Literal>, palette: &Palette) {
    let mut is_used = [false; 256];
    script.literals.iter().for_each(|literal| is_used[literal.green()] = true);
    let mut used: Vec<u8> = (0..=u8::MAX).filter(|&index| is_used[usize::from(index)]).collect();
    // Each colour is stored as its difference from the one before.
    used.sort_by_key(|&index| palette.color(index).bits());
    let (mut numbers, mut differences, mut last) = ([0; 256], Script::default(), Rgba::CLEAR);
    for (number, &index) in used.iter().enumerate() {
        numbers[usize::from(index)] = number as u8;
        let color = palette.color(index);
        differences.literals.push(Literal::color(minus(color, std::mem::replace(&mut last, color))));
    }
    differences.literals.resize(used.len().max(SHORTEST_PALETTE), Literal::color(Rgba::CLEAR));
    script.literals.iter_mut().for_each(|literal| *literal = Literal::index(numbers[literal.green()]));
    Transform::Palette.put(bits);
    bits.put(differences.literals.len() as u32 - 1, 8);
    put_side_image(bits, &differences);
}

/// Says that every block, of the largest size, is predicted by [`gradient`].
fn put_predictor(bits: &mut Bits, size: Size) {
    const BLOCK_BITS: u32 = 9;
    const GRADIENT: u8 = 12;
    let blocks = size.width.div_ceil(1 << BLOCK_BITS) * size.height.div_ceil(1 << BLOCK_BITS);
    let mut modes = Script::default();
    modes.literals.resize(blocks as usize, Literal::index(GRADIENT));
    Transform::Predictor.put(bits);
    bits.put(BLOCK_BITS - 2, 3);
    put_side_image(bits, &modes);
}

/// The patch with green taken from red and blue, and then, if it `predicts`, as differences.
fn colors(patch: &Patch, zoom: u32, predicts: bool) -> Script<Literal> {
    // The first pixel is predicted to be opaque black, and the rest of its row to be like the pixel to the left.
    let mut above = [0, 0, 0, u8::MAX].repeat(patch.width());
    let mut current = above.clone();
    let store = |row: &[u8], stored: &mut [u8]| {
        let target = if predicts { &mut current } else { &mut *stored };
        for (target, &pixel) in target.as_chunks_mut().0.iter_mut().zip(cast_slice::<u8, Rgba>(row)) {
            let green = pixel.bits() >> 8 & 0xff;
            // The bits between red and blue absorb the borrows.
            let red_and_blue = (pixel.bits() | 0xff00_ff00).wrapping_sub(green << 16 | green) & 0x00ff_00ff;
            *target = (pixel.bits() & 0xff00_ff00 | red_and_blue).to_le_bytes();
        }
        if predicts {
            (0..4).for_each(|channel| stored[channel] = current[channel].wrapping_sub(above[channel]));
            let neighbours = current.iter().zip(&above[4..]).zip(&above);
            for ((stored, byte), ((&left, &up), &corner)) in stored[4..].iter_mut().zip(&current[4..]).zip(neighbours) {
                *stored = byte.wrapping_sub(gradient(left, up, corner));
            }
            std::mem::swap(&mut above, &mut current);
        }
    };
    if predicts {
        Rows::<4>::script::<QUICK>(patch, zoom, true, store)
    } else {
        Rows::<4>::script::<THOROUGH>(patch, zoom, false, store)
    }
}

#[inline(always)]
fn gradient(left: u8, up: u8, corner: u8) -> u8 {
    left.saturating_add(up.saturating_sub(corner)).saturating_sub(corner.saturating_sub(up))
}

fn minus(a: Rgba, b: Rgba) -> Rgba {
    std::array::from_fn(|channel| a.channels()[channel].wrapping_sub(b.channels()[channel])).into()
}

/// Zooms rows of indices, or of colours if `N` is 4, into literals and copies.
struct Rows<const N: usize> {
    script: Script<Literal>,
    /// After the zoom.
    width: usize,
    zoom: usize,
    /// Whether pixels are differences, so that the zoom adds zeros to each where it would add repeats.
    predicts: bool,
    /// The colours that a decoder remembers.
    cache: [Rgba; 1 << CACHE_BITS],
}

impl<const N: usize> Rows<N> {
    /// `store` turns a row of the patch into what is stored.
    fn script<const WAYS: usize>(
        patch: &Patch,
        zoom: u32,
        predicts: bool,
        mut store: impl FnMut(&[u8], &mut [u8]),
    ) -> Script<Literal> {
        let (zoom, width) = (zoom as usize, patch.width() * zoom as usize);
        let mut rows = Self { script: Script::default(), width, zoom, predicts, cache: [Rgba::CLEAR; _] };
        let literal_bits = if N == 1 {
            5
        } else if predicts {
            9
        } else {
            14
        } + if zoom > 1 { 4 } else { 0 };
        let terms =
            Terms { stride: zoom, columns_per_pixel: 1, reach: WINDOW, shortest: 1, literal_bits, above_is_near: true };
        let mut matcher = Matcher::<N, WAYS>::new(patch.width(), patch.height(), terms);
        let (mut stored, mut start) = (vec![0; patch.width() * N], 0);
        patch.each_distinct_row(|_, row, times| {
            store(row, &mut stored);
            matcher.row(&stored, start, &mut rows);
            let repeats = (times * zoom - 1) * width;
            if predicts {
                rows.zeros(repeats);
            } else if repeats > 0 {
                rows.copy_back(repeats, width);
                matcher.repeated(start + repeats);
            }
            start += width + repeats;
        });
        rows.script
    }

    #[inline(always)]
    fn copy_back(&mut self, length: usize, distance: usize) {
        self.script.copy(length, distance_number(distance, self.width));
    }

    fn zeros(&mut self, count: usize) {
        if count > 0 {
            let zero = self.remember(&[0; N]);
            self.script.literals.push(zero);
        }
        if count > 1 {
            self.copy_back(count - 1, 1);
        }
    }

    /// Puts a colour in the cache, and gives the shortest way to store it.
    #[inline(always)]
    fn remember(&mut self, pixel: &[u8; N]) -> Literal {
        let &[r, g, b, a] = &pixel[..] else { return Literal::index(pixel[0]) };
        let (color, slot) =
            (Rgba::new(r, g, b, a), u32::from_le_bytes([b, g, r, a]).wrapping_mul(0x1e35_a7bd) >> (32 - CACHE_BITS));
        let was_there = std::mem::replace(&mut self.cache[slot as usize], color) == color;
        std::hint::select_unpredictable(was_there, Literal::cached(slot as usize), Literal::color(color))
    }
}

impl<const N: usize> Stream for Rows<N> {
    #[inline(always)]
    fn literals(&mut self, pixels: &[u8]) {
        if self.zoom == 1 {
            let mut literals = std::mem::take(&mut self.script.literals);
            literals.extend(pixels.as_chunks().0.iter().map(|pixel| self.remember(pixel)));
            self.script.literals = literals;
            return;
        }
        for pixel in pixels.as_chunks().0 {
            let literal = self.remember(pixel);
            self.script.literals.push(literal);
            match self.zoom - 1 {
                0 => {}
                added if self.predicts => self.zeros(added),
                added => self.copy_back(added, 1),
            }
        }
    }

    #[inline(always)]
    fn copy(&mut self, pixels: &[u8], distance: usize) {
        let is_run = distance == self.zoom && !self.predicts;
        self.copy_back(pixels.len() / N * self.zoom, if is_run { 1 } else { distance });
        // A run adds no colour to the cache.
        if N > 1 && !is_run && distance != 1 {
            pixels.as_chunks().0.iter().for_each(|pixel| _ = self.remember(pixel));
        }
    }
}
