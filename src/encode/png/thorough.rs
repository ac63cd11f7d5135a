//! Image data with a search for copies.

use super::{
    deflate::{Deflate, SHORTEST_COPY, SHORTEST_COPY_OF_DIFFERENCES, WINDOW},
    filter::{Filter, REPEAT},
    line::{Checksum, Liner},
};
use crate::encode::{
    lz::{Matcher, Stream, Terms},
    patch::Patch,
};

/// For pixels of `N` bytes.
pub(super) fn compress<const N: usize>(patch: &Patch, zoom: usize) -> Vec<u8> {
    let (width, height, stride) = (patch.width(), patch.height(), N * zoom);
    let terms = |literal_bits| Terms {
        stride,
        columns_per_pixel: 1,
        reach: WINDOW,
        shortest: SHORTEST_COPY.div_ceil(stride),
        literal_bits: literal_bits + if zoom > 1 { 4 } else { 0 },
        above_is_near: false,
    };
    if patch.is_smooth() {
        Lines::<N>::new(Filter::Paeth, zoom).compress(patch, Matcher::<N, 2>::new(width, height, terms(9)))
    } else if zoom == 1 {
        // Copies of parts of pixels take a fifth off anti-aliased art, whose edges differ in alpha alone.
        let terms =
            Terms { stride: 1, columns_per_pixel: N, shortest: SHORTEST_COPY, ..terms(if N == 1 { 5 } else { 7 }) };
        Lines::<N>::new(Filter::None, zoom).compress(patch, Matcher::<1, 8>::new(width * N, height, terms))
    } else {
        Lines::<N>::new(Filter::None, zoom).compress(patch, Matcher::<N, 8>::new(width, height, terms(6 * N as i32)))
    }
}

/// Zooms the literals and copies of filtered rows of `N`-byte pixels.
struct Lines<const N: usize> {
    deflate: Deflate,
    /// For each line that does not repeat the one above.
    filter: Filter,
    zoom: usize,
}

impl<const N: usize> Lines<N> {
    fn new(filter: Filter, zoom: usize) -> Self {
        Self { deflate: Deflate::new(), filter, zoom }
    }

    fn compress<const M: usize, const WAYS: usize>(mut self, patch: &Patch, mut matcher: Matcher<M, WAYS>) -> Vec<u8> {
        let (mut liner, mut checksum) = (Liner::<N>::new(self.filter, patch.width(), self.zoom), Checksum::default());
        let mut start = 1;
        patch.each_distinct_row(|above, row, times| {
            let (row, line) = liner.line(above, row);
            self.begin(self.filter as u8);
            checksum.add_line(self.filter, line);
            matcher.row(row, start, &mut self);
            for _ in 1..times * self.zoom {
                self.begin(REPEAT);
                self.deflate.zeros(line.len());
                checksum.add_repeat(line.len());
            }
            start += times * self.zoom * (1 + line.len());
        });
        self.deflate.finish(checksum.finish())
    }

    /// Whether the zoom follows each stored pixel with zeros, since the filter foresees repeats.
    fn zooms_with_zeros(&self) -> bool {
        self.filter == Filter::Paeth
    }

    fn begin(&mut self, filter: u8) {
        self.deflate.settle();
        self.deflate.script.literals.push(filter);
    }
}

impl<const N: usize> Stream for Lines<N> {
    #[inline(always)]
    fn literals(&mut self, bytes: &[u8]) {
        if self.zoom == 1 {
            return self.deflate.script.literals.extend_from_slice(bytes);
        }
        let added = N * (self.zoom - 1);
        let shortest_copy = if self.zooms_with_zeros() { SHORTEST_COPY_OF_DIFFERENCES } else { SHORTEST_COPY };
        for run in bytes.as_chunks::<N>().0.chunk_by(|a, b| a == b) {
            let pixel = &run[0];
            if self.zooms_with_zeros() && *pixel != [0; N] {
                for _ in run {
                    self.deflate.script.literals.extend(pixel);
                    self.deflate.zeros(added);
                }
            } else {
                self.deflate.run(pixel, run.len() * self.zoom, shortest_copy);
            }
        }
    }

    #[inline(always)]
    fn copy(&mut self, bytes: &[u8], distance: usize) {
        let is_run = distance == N * self.zoom && !self.zooms_with_zeros();
        self.deflate.script.copy(bytes.len() * self.zoom, if is_run { N } else { distance });
    }
}
