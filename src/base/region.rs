//! A coarse set of pixels, for keeping track of what has changed (a damage region).

use std::ops::Range;

use super::{Rect, Size};

/// A row of tiles, called a **band**, is this many pixels high.
const BAND_HEIGHT: usize = 8;
/// A band is one `u64`, so tiles are made wide enough that it has no more than this many.
const MOST_TILES_ACROSS: u32 = u64::BITS;
/// A narrower tile would be less than one vector of pixels, and so save no work.
const LEAST_TILE_WIDTH: u32 = 8;

/// A set of the tiles of a picture. Adding a rectangle adds every tile that it touches.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    /// The size of the picture.
    size: Size,
    /// A tile's width is 2 to this power.
    tile_width_bits: u32,
    /// For each band from the top, a bit for each tile, with the leftmost lowest.
    bands: Vec<u64>,
}

impl Region {
    pub fn empty(size: Size) -> Self {
        let tile_width = size.width.div_ceil(MOST_TILES_ACROSS).max(LEAST_TILE_WIDTH).next_power_of_two();
        let bands = vec![0; (size.height as usize).div_ceil(BAND_HEIGHT)];
        Self { size, tile_width_bits: tile_width.ilog2(), bands }
    }

    /// The tiles that `rect` touches, in a picture of this size.
    pub fn of(rect: Rect, size: Size) -> Self {
        let mut region = Self::empty(size);
        region.add(rect);
        region
    }

    /// Adds a rectangle that lies within the picture.
    #[inline]
    pub fn add(&mut self, rect: Rect) {
        if rect.is_empty() {
            return;
        }
        let tiles = self.tile_mask(rect);
        for band in &mut self.bands[band_range(rect)] {
            *band |= tiles;
        }
    }

    /// Whether it holds over three quarters of the picture, in which case working on the whole is quicker.
    pub fn is_most(&self) -> bool {
        let tiles_across = self.tile_mask(self.size.rect()).count_ones() as usize;
        let all = tiles_across * self.bands.len();
        let held: usize = self.bands.iter().map(|band| band.count_ones() as usize).sum();
        held * 4 > all * 3
    }

    /// The parts of `rect`, which lies within the picture, that it holds. They do not overlap.
    #[inline]
    pub fn within(&self, rect: Rect) -> impl Iterator<Item = Rect> {
        let wanted = if rect.is_empty() { 0 } else { self.tile_mask(rect) };
        let mut later_bands = band_range(rect);
        // The tiles that are still to be given from the current bands, and those bands' rows.
        let mut tiles = 0;
        let mut rows = 0..0;
        std::iter::from_fn(move || {
            while tiles == 0 {
                let first = later_bands.next()?;
                tiles = self.bands[first] & wanted;
                // Bands with the same tiles are taken together, which gives fewer and taller rectangles.
                let following = self.bands[later_bands.clone()].iter();
                later_bands.start += following.take_while(|&&band| band & wanted == tiles).count();
                rows = first * BAND_HEIGHT..later_bands.start * BAND_HEIGHT;
            }
            let columns = self.take_run(&mut tiles);
            let run = Rect {
                left: columns.start as i32,
                top: rows.start as i32,
                right: columns.end as i32,
                bottom: rows.end as i32,
            };
            Some(run.intersection(rect))
        })
    }

    /// All of it, as rectangles that do not overlap.
    pub fn rects(&self) -> impl Iterator<Item = Rect> {
        self.within(self.size.rect())
    }

    /// The parts of `columns` that it holds in row `y`, from left to right.
    #[inline]
    pub fn spans(&self, y: usize, columns: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut tiles = self.bands[y / BAND_HEIGHT];
        std::iter::from_fn(move || {
            while tiles != 0 {
                let run = self.take_run(&mut tiles);
                let span = run.start.max(columns.start)..run.end.min(columns.end);
                if !span.is_empty() {
                    return Some(span);
                }
            }
            None
        })
    }

    /// Removes the first run of tiles from a band that has some, and gives the run's columns of pixels.
    #[inline]
    fn take_run(&self, tiles: &mut u64) -> Range<usize> {
        let first = tiles.trailing_zeros();
        let end = first + (*tiles >> first).trailing_ones();
        *tiles &= u64::MAX.unbounded_shl(end);
        (first as usize) << self.tile_width_bits..(end as usize) << self.tile_width_bits
    }

    /// The bits of the tiles that a rectangle, which is not empty, touches in each of its bands.
    #[inline]
    fn tile_mask(&self, rect: Rect) -> u64 {
        let first = rect.left >> self.tile_width_bits;
        let last = (rect.right - 1) >> self.tile_width_bits;
        let from_first = u64::MAX << first;
        let up_to_last = u64::MAX >> (MOST_TILES_ACROSS as i32 - 1 - last);
        from_first & up_to_last
    }
}

/// The bands that a rectangle touches.
#[inline]
fn band_range(rect: Rect) -> Range<usize> {
    rect.top as usize / BAND_HEIGHT..(rect.bottom as usize).div_ceil(BAND_HEIGHT)
}
