//! An image as runs of one index, in the order and at the size that it is stored.

use bytemuck::Pod;
use fearless_simd::{Level, dispatch};

use super::gaps::WORD;
use crate::base::push_widened;

/// The first row of each of GIF's four passes, and the step between its rows.
const INTERLACED_PASSES: [(usize, usize); 4] = [(0, 8), (4, 8), (2, 4), (1, 2)];

/// Pixels of one index: their number, above a byte for the index.
#[derive(Clone, Copy, Default)]
pub(super) struct Run(u32);

impl Run {
    const LONGEST: u32 = u32::MAX >> 8;

    #[inline(always)]
    pub fn new(index: u8, length: u32) -> Self {
        Self(length << 8 | u32::from(index))
    }

    #[inline(always)]
    pub fn index(self) -> u8 {
        self.0 as u8
    }

    #[inline(always)]
    pub fn length(self) -> u32 {
        self.0 >> 8
    }
}

/// How the rows of a rectangle are stored.
#[derive(Clone, Copy)]
pub(super) struct RowOrder {
    /// Before the zoom.
    pub width: usize,
    pub height: usize,
    pub zoom: u32,
    pub is_interlaced: bool,
}

impl RowOrder {
    /// For each stored row, the row of the rectangle that it shows.
    fn rows(self) -> impl Iterator<Item = usize> {
        let zoom = self.zoom as usize;
        let passes: &[_] = if self.is_interlaced { &INTERLACED_PASSES } else { &[(0, 1)] };
        passes.iter().flat_map(move |&(first, step)| (first..self.height * zoom).step_by(step)).map(move |y| y / zoom)
    }

    /// The pixels zoomed and in stored order: in `buffer`, unless they are so already.
    pub fn apply<'a, P: Pod>(self, pixels: &'a [P], buffer: &'a mut Vec<P>) -> &'a [P] {
        if self.zoom == 1 && !self.is_interlaced {
            return pixels;
        }
        buffer.clear();
        for y in self.rows() {
            push_widened(buffer, &pixels[y * self.width..][..self.width], self.zoom);
        }
        buffer
    }
}

/// Kept between frames, to save allocating it.
#[derive(Default)]
pub(super) struct RunFinder {
    pub highest_entry: u8,
    /// Where each run begins, and then where the last ends. No run goes on into the next row.
    starts: Vec<u32>,
    /// The position among those of each row's first run, and then how many there are.
    row_starts: Vec<usize>,
    by_row: Vec<Run>,
    stored: Vec<Run>,
}

/// The pixels of a rectangle, with a bit for each that is unlike the one before, and one for each that is skipped.
#[derive(Clone, Copy)]
pub(super) struct MarkedPixels<'a> {
    pub indices: &'a [u8],
    pub edges: &'a [u64],
    pub skipped: &'a [u64],
}

impl RunFinder {
    /// Finds the runs of palette entries in each row. `entries` has each index's, and a skipped pixel takes entry 0.
    pub fn find(&mut self, pixels: MarkedPixels, entries: &[u8], order: RowOrder, level: Level) {
        let mut entry_of = [0; 256];
        entry_of[..entries.len()].copy_from_slice(entries);
        dispatch!(level, _ => {
            let count = self.find_starts(pixels, order.width);
            self.by_row.clear();
            self.by_row.extend(self.starts[..=count].windows(2).map(|ends| {
                let at = ends[0] as usize;
                let is_painted = pixels.skipped[at / WORD] >> (at % WORD) & 1 == 0;
                let entry = entry_of[usize::from(pixels.indices[at])] * u8::from(is_painted);
                Run::new(entry, (ends[1] - ends[0]) * order.zoom)
            }));
            self.highest_entry = self.by_row.iter().fold(0, |highest, run| highest.max(u32::from(run.index()))) as u8;
        });
    }

    /// The runs that were found, as they are stored.
    pub fn in_order(&mut self, order: RowOrder) -> &[Run] {
        self.stored.clear();
        for y in order.rows() {
            let mut row = &self.by_row[self.row_starts[y]..self.row_starts[y + 1]];
            if let Some(last) = self.stored.last_mut()
                && last.index() == row[0].index()
                && last.length() + row[0].length() <= Run::LONGEST
            {
                *last = Run::new(last.index(), last.length() + row[0].length());
                row = &row[1..];
            }
            self.stored.extend_from_slice(row);
        }
        &self.stored
    }

    /// Says how many runs there are.
    #[inline(always)]
    fn find_starts(&mut self, MarkedPixels { indices, edges, skipped }: MarkedPixels, width: usize) -> usize {
        /// Starts are written this many at a time, whether or not a word has as many, which saves a branch for each.
        const AT_ONCE: usize = 8;
        self.row_starts.clear();
        let mut count = 0;
        let mut next_row = 0;
        let mut carried_skip = 0;
        for ((&edges, &skipped), first) in edges.iter().zip(skipped).zip((0..).step_by(WORD)) {
            let end = indices.len().min(first + WORD);
            let mut marks = (edges & !skipped) | (skipped ^ (skipped << 1 | carried_skip));
            marks &= u64::MAX >> (first + WORD - end);
            carried_skip = skipped >> (WORD - 1);
            while next_row < end {
                let mark = 1 << (next_row - first);
                marks |= mark;
                self.row_starts.push(count + (marks & (mark - 1)).count_ones() as usize);
                next_row += width;
            }
            if marks == 0 {
                continue;
            }
            if self.starts.len() <= count + WORD {
                self.starts.resize(2 * (count + WORD), 0);
            }
            let found = marks.count_ones() as usize;
            for starts in self.starts[count..][..found.next_multiple_of(AT_ONCE)].as_chunks_mut::<AT_ONCE>().0 {
                for start in starts {
                    *start = first as u32 + marks.trailing_zeros();
                    marks &= marks.wrapping_sub(1);
                }
            }
            count += found;
        }
        self.row_starts.push(count);
        self.starts[count] = indices.len() as u32;
        count
    }
}
