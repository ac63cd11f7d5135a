//! A rough set of pixels.

use std::ops::Range;

use super::{Rect, Size};

/// The height of a tile. Its width is a 64th of the picture's, so that a row of tiles is one word.
const BAND: usize = 8;

/// The tiles of a picture that some rectangles touch.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    size: Size,
    /// A tile is 2 to this power wide.
    tile_bits: u32,
    bands: Vec<u64>,
}

impl Region {
    pub fn empty(size: Size) -> Self {
        let tile_bits = size.width.div_ceil(64).max(8).next_power_of_two().ilog2();
        Self { size, tile_bits, bands: vec![0; (size.height as usize).div_ceil(BAND)] }
    }

    pub fn of(rect: Rect, size: Size) -> Self {
        let mut region = Self::empty(size);
        region.add(rect);
        region
    }

    /// Adds a rectangle that lies within the picture.
    #[inline]
    pub fn add(&mut self, rect: Rect) {
        if !rect.is_empty() {
            let tiles = self.tiles(rect);
            self.bands[bands(rect)].iter_mut().for_each(|band| *band |= tiles);
        }
    }

    /// Whether it holds most of the picture, in which case working on the whole is quicker.
    pub fn is_most(&self) -> bool {
        let all = self.tiles(self.size.rect()).count_ones() as usize * self.bands.len();
        self.bands.iter().map(|band| band.count_ones() as usize).sum::<usize>() * 4 > all * 3
    }

    /// The parts of `rect`, which lies within the picture, that it holds. They do not overlap.
    #[inline]
    pub fn within(&self, rect: Rect) -> impl Iterator<Item = Rect> {
        let wanted = if rect.is_empty() { 0 } else { self.tiles(rect) };
        let (mut rest, mut tiles, mut rows) = (bands(rect), 0, 0..0);
        std::iter::from_fn(move || {
            while tiles == 0 {
                let first = rest.next()?;
                tiles = self.bands[first] & wanted;
                rest.start += self.bands[rest.clone()].iter().take_while(|&&band| band & wanted == tiles).count();
                rows = first * BAND..rest.start * BAND;
            }
            let columns = self.take_run(&mut tiles);
            let [left, right, top, bottom] = [columns.start, columns.end, rows.start, rows.end].map(|side| side as i32);
            Some(Rect { left, top, right, bottom }.intersection(rect))
        })
    }

    /// All of it, as rectangles that do not overlap.
    pub fn rects(&self) -> impl Iterator<Item = Rect> {
        self.within(self.size.rect())
    }

    /// The parts of `columns` that it holds in row `y`, from left to right.
    #[inline]
    pub fn spans(&self, y: usize, columns: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut tiles = self.bands[y / BAND];
        let runs = std::iter::from_fn(move || (tiles != 0).then(|| self.take_run(&mut tiles)));
        runs.map(move |run| run.start.max(columns.start)..run.end.min(columns.end)).filter(|span| !span.is_empty())
    }

    /// Removes the first run of tiles, and gives its columns.
    #[inline]
    fn take_run(&self, tiles: &mut u64) -> Range<usize> {
        let first = tiles.trailing_zeros();
        let end = first + (*tiles >> first).trailing_ones();
        *tiles &= u64::MAX.unbounded_shl(end);
        (first as usize) << self.tile_bits..(end as usize) << self.tile_bits
    }

    #[inline]
    fn tiles(&self, rect: Rect) -> u64 {
        (u64::MAX << (rect.left >> self.tile_bits)) & (u64::MAX >> (63 - ((rect.right - 1) >> self.tile_bits)))
    }
}

#[inline]
fn bands(rect: Rect) -> Range<usize> {
    rect.top as usize / BAND..(rect.bottom as usize).div_ceil(BAND)
}
