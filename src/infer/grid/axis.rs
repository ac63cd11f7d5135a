//! What the gaps in an image say about its columns, or its rows.

use std::ops::Range;

use crate::{
    base::{Rgba, Size},
    sheet::Art,
};

/// No sprite is smaller.
const LEAST_SIDE: usize = 4;

/// Smoke and glows leave a haze of less alpha than this in their gutters.
const FAINT: u8 = 16;

/// A cut is a likely seam if it crosses less than this share of what the average cut would.
const SEAM: f64 = 0.4;

/// Bands beside one that is this many times as long as they are together are only specks.
const BAND_PER_SPECKS: usize = 3;

pub(super) fn is_drawn(pixel: Rgba, background: Rgba) -> bool {
    pixel != background && pixel.a >= FAINT
}

/// An image seen along one axis, as lines of pixels across it.
pub(super) struct Axis {
    /// For each line, how many of its pixels are drawn.
    drawn: Vec<u32>,
    /// For each line, how many of those touch a drawn pixel in the line before.
    joined: Vec<u32>,
    /// The average of `joined`, over the lines that have something drawn.
    usually_joined: f64,
    /// The runs of lines that have something drawn.
    pub bands: Vec<Range<usize>>,
}

impl Axis {
    /// Both axes of an image of `size`, in which every pixel but `background` is drawn.
    pub fn both(art: &Art, size: Size, background: Rgba) -> [Self; 2] {
        let [mut across, mut down] = [size.width, size.height].map(|length| {
            let zeros = vec![0; length as usize];
            Self { drawn: zeros.clone(), joined: zeros, usually_joined: 0.0, bands: Vec::new() }
        });
        let rect = art.rect();
        let mut above = vec![0; rect.columns().len()];
        for (index, y) in rect.rows().enumerate() {
            let row: Vec<u32> =
                art.pixels().row(index).iter().map(|&pixel| is_drawn(pixel, background).into()).collect();
            for (sum, drawn) in across.drawn[rect.columns()].iter_mut().zip(&row) {
                *sum += drawn;
            }
            let neighbours = row.iter().zip(&row[1..]);
            for (sum, (left, right)) in across.joined[rect.columns()][1..].iter_mut().zip(neighbours) {
                *sum += left & right;
            }
            down.drawn[y] = row.iter().sum();
            down.joined[y] = row.iter().zip(&above).map(|(a, b)| a & b).sum();
            above = row;
        }
        across.find_bands();
        down.find_bands();
        [across, down]
    }

    fn find_bands(&mut self) {
        let mut start = 0;
        for run in self.drawn.chunk_by(|a, b| (*a == 0) == (*b == 0)) {
            if run[0] > 0 {
                self.bands.push(start..start + run.len());
            }
            start += run.len();
        }
        let drawn_lines: usize = self.bands.iter().map(Range::len).sum();
        self.usually_joined =
            self.joined.iter().map(|&count| f64::from(count)).sum::<f64>() / drawn_lines.max(1) as f64;
    }

    pub fn length(&self) -> usize {
        self.drawn.len()
    }

    /// From the first drawn line to the last.
    fn extent(&self) -> Range<usize> {
        self.bands.first().map_or(0, |band| band.start)..self.bands.last().map_or(0, |band| band.end)
    }

    /// How much art the cuts between cells of this side pass through: 0 for none, and 1 for as much as any line would.
    pub fn crossing(&self, side: usize) -> f64 {
        let extent = self.extent();
        let cuts = (side..extent.end).step_by(side).filter(|&cut| cut > extent.start);
        let crossed: Vec<f64> = cuts.map(|cut| f64::from(self.joined[cut])).collect();
        let total: f64 = crossed.iter().sum();
        if total == 0.0 { 0.0 } else { total / crossed.len() as f64 / self.usually_joined }
    }

    /// For each line of a cell of this side, how many pixels are drawn there in all the cells together.
    pub fn folded(&self, side: usize) -> Vec<u64> {
        let mut sums = vec![0; side];
        for cell in self.drawn.chunks(side) {
            for (sum, &drawn) in sums.iter_mut().zip(cell) {
                *sum += u64::from(drawn);
            }
        }
        sums
    }

    /// Whether it is one band, give or take some specks, with no seam in it.
    pub fn is_one_piece(&self) -> bool {
        let lengths = || self.bands.iter().map(Range::len);
        let longest = lengths().max().unwrap_or(0);
        let specks = lengths().sum::<usize>() - longest;
        specks * BAND_PER_SPECKS <= longest && self.likely_sides().len() == 1
    }

    /// Whether cutting at `edge(1)`, `edge(2)` and so on puts each band in a cell of its own, from the first cell on.
    fn separates(&self, edge: impl Fn(usize) -> usize) -> bool {
        self.bands.iter().enumerate().all(|(index, band)| edge(index) <= band.start && band.end <= edge(index + 1))
    }

    /// Whether cells of this side hold one band each.
    pub fn fits(&self, side: usize) -> bool {
        self.separates(|index| index * side)
    }

    /// Whether cells of this side cut no band, though some may be blank.
    pub fn spares_bands(&self, side: usize) -> bool {
        self.bands.iter().all(|band| band.start / side == (band.end - 1) / side)
    }

    /// Whether there is one band in each of as many equal parts, though those are not whole pixels.
    pub fn fits_fractions(&self) -> bool {
        let count = self.bands.len().max(1);
        self.separates(|index| (2 * index * self.length() + count) / (2 * count))
    }

    /// The side of cells that hold one band each, and have exactly `spacing` blank lines between them.
    pub fn side_with_spacing(&self, spacing: usize) -> Option<usize> {
        let count = self.bands.len();
        let total = self.length() + spacing;
        let pitch = total / count.max(1);
        if pitch * count != total || pitch < LEAST_SIDE + spacing {
            return None;
        }
        let clear = self.bands.iter().all(|band| (band.end - 1) % pitch < pitch - spacing);
        (clear && self.fits(pitch)).then_some(pitch - spacing)
    }

    /// How far the bands stray from one place in their cells, if cells have this side.
    pub fn drift(&self, side: usize) -> usize {
        let middles = || self.bands.iter().map(|band| band.start % side + (band.end - 1) % side);
        middles().max().unwrap_or(0) - middles().min().unwrap_or(0)
    }

    /// The sides that divide the length, leave no cell blank before the last drawn one, and cut only where little is
    /// joined. Smallest first; the whole length is always the last.
    pub fn likely_sides(&self) -> Vec<usize> {
        let extent = self.extent();
        let usual = self.usually_joined;
        let is_likely = |&side: &usize| {
            if !self.length().is_multiple_of(side) || side >= extent.end {
                return false;
            }
            let is_used = |cell: &[u32]| cell.iter().any(|&count| count > 0);
            if !self.drawn[..extent.end].chunks(side).all(is_used) {
                return false;
            }
            // The cuts must be seams on average, and none may cross twice as much as a seam.
            let crossed: Vec<f64> = (side..extent.end).step_by(side).map(|cut| f64::from(self.joined[cut])).collect();
            crossed.iter().sum::<f64>() <= SEAM * usual * crossed.len() as f64
                && crossed.iter().all(|&pixels| pixels <= 2.0 * SEAM * usual)
        };
        (LEAST_SIDE..self.length()).filter(is_likely).chain([self.length()]).collect()
    }

    /// The side that the gutters leave no doubt of: the only one that gives each band a cell, with no sign of a finer.
    pub fn sure_side(&self) -> Option<usize> {
        let sides = self.likely_sides();
        let finest = sides[0];
        let has_rival = sides[1..].iter().any(|&side| self.fits(side));
        (self.fits(finest) && !has_rival).then_some(finest)
    }
}
