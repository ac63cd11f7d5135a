//! Rows of a picture as the lines that PNG compresses, and their checksum.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x16};
use simd_adler32::Adler32;

use super::filter::{Filter, REPEAT};
use crate::base::push_widened;

/// Filters and zooms rows, for pixels that are stored in `N` bytes.
pub(super) struct Liner<const N: usize> {
    filter: Filter,
    zoom: usize,
    differences: Vec<u8>,
    opaque: Vec<u8>,
    zoomed: Vec<[u8; N]>,
}

impl<const N: usize> Liner<N> {
    pub fn new(filter: Filter, width: usize, zoom: usize) -> Self {
        let (differences, opaque) = (vec![0; width * N.next_power_of_two()], vec![0; 3 * width + 4]);
        Self { filter, zoom, differences, opaque, zoomed: vec![[0; N]; width * zoom] }
    }

    /// A filtered row, before and after the zoom.
    pub fn line<'a>(&'a mut self, above: &[u8], row: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        let mut line = self.filter.apply(N.next_power_of_two(), above, row, &mut self.differences);
        if N == 3 {
            dispatch!(Level::new(), simd => drop_alpha(simd, line, &mut self.opaque));
            line = &self.opaque[..line.len() / 4 * 3];
        }
        let pixels = line.as_chunks::<N>().0;
        match self.filter {
            _ if self.zoom == 1 => return (line, line),
            // It foresees repeats, so the zoom follows each pixel with zeros.
            Filter::Paeth => self.zoomed.chunks_exact_mut(self.zoom).zip(pixels).for_each(|(to, from)| to[0] = *from),
            Filter::None => {
                self.zoomed.clear();
                push_widened(&mut self.zoomed, pixels, self.zoom as u32);
            }
        }
        (line, self.zoomed.as_flattened())
    }
}

/// `opaque` has four bytes to spare.
#[inline(always)]
fn drop_alpha<S: Simd>(simd: S, row: &[u8], opaque: &mut [u8]) {
    let order = u8x16::load_array(simd, [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0]);
    let (fours, rest) = row.as_chunks::<16>();
    for (index, four) in fours.iter().enumerate() {
        u8x16::load_array_ref(simd, four).swizzle_dyn(order).store_slice(&mut opaque[12 * index..12 * index + 16]);
    }
    for (opaque, &[r, g, b, _]) in opaque[12 * fours.len()..].as_chunks_mut().0.iter_mut().zip(rest.as_chunks().0) {
        *opaque = [r, g, b];
    }
}

/// The Adler-32 of some lines.
#[derive(Default)]
pub(super) struct Checksum(Adler32);

impl Checksum {
    pub fn add_line(&mut self, filter: Filter, line: &[u8]) {
        self.add_zeros(filter as u8, 0);
        self.0.write(line);
    }

    /// Adds a line like the last.
    pub fn add_repeat(&mut self, length: usize) {
        self.add_zeros(REPEAT, length);
    }

    /// Each zero leaves Adler's first sum as it is, and adds that to the second.
    fn add_zeros(&mut self, filter: u8, length: usize) {
        const MODULUS: u64 = 65_521;
        let sums = u64::from(self.0.finish());
        let first = ((sums & 0xffff) + u64::from(filter)) % MODULUS;
        let second = ((sums >> 16) + first * (1 + length as u64)) % MODULUS;
        self.0 = Adler32::from_checksum((second << 16 | first) as u32);
    }

    pub fn finish(self) -> u32 {
        self.0.finish()
    }
}
