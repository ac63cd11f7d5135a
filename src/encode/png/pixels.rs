//! A patch as PNG's image data.

use fearless_simd::{Level, dispatch};
use simd_adler32::Adler32;

use super::{
    deflate::{Deflate, SHORTEST_COPY, SHORTEST_COPY_OF_DIFFERENCES, WINDOW},
    filter::Filter,
};
use crate::{
    base::push_widened,
    encode::{
        lz::{Matcher, Stream, Terms},
        patch::Patch,
    },
};

/// How a pixel is stored, by PNG's number for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Rgb = 2,
    Indexed = 3,
    Rgba = 6,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::encode) enum Effort {
    /// Only filters and runs of zeros: for numbered frames, which come in thousands and go on to other programs.
    Quick,
    /// Also searches for copies.
    Thorough,
}

pub(super) fn compress(patch: &Patch, layout: Layout, zoom: u32, effort: Effort) -> Vec<u8> {
    match layout {
        Layout::Indexed => compress_as::<1, 16>(patch, zoom as usize, effort),
        Layout::Rgb => compress_as::<3, 4>(patch, zoom as usize, effort),
        Layout::Rgba => compress_as::<4, 4>(patch, zoom as usize, effort),
    }
}

/// For pixels of `N` bytes, of which `GROUP` are tested for zero at once.
fn compress_as<const N: usize, const GROUP: usize>(patch: &Patch, zoom: usize, effort: Effort) -> Vec<u8> {
    let (width, height, stride) = (patch.width(), patch.height(), N * zoom);
    if effort == Effort::Quick {
        let filter = if N == 1 { Filter::Up } else { Filter::Paeth };
        return Lines::<N>::new(filter, zoom).compress(patch, |lines, row, _| lines.runs_of_zeros::<GROUP>(row));
    }
    let terms = |literal_bits| Terms {
        stride,
        columns_per_pixel: 1,
        reach: WINDOW,
        shortest: SHORTEST_COPY.div_ceil(stride),
        literal_bits: literal_bits + if zoom > 1 { 4 } else { 0 },
        above_is_near: false,
    };
    if patch.is_smooth() {
        let mut matcher = Matcher::<N, 2>::new(width, height, terms(9));
        Lines::<N>::new(Filter::Paeth, zoom).compress(patch, |lines, row, start| matcher.row(row, start, lines))
    } else if zoom == 1 {
        // Copies of parts of pixels take a fifth off anti-aliased art, whose edges differ in alpha alone.
        let terms =
            Terms { stride: 1, columns_per_pixel: N, shortest: SHORTEST_COPY, ..terms(if N == 1 { 5 } else { 7 }) };
        let mut matcher = Matcher::<1, 8>::new(width * N, height, terms);
        Lines::<N>::new(Filter::None, zoom).compress(patch, |lines, row, start| matcher.row(row, start, lines))
    } else {
        let mut matcher = Matcher::<N, 8>::new(width, height, terms(6 * N as i32));
        Lines::<N>::new(Filter::None, zoom).compress(patch, |lines, row, start| matcher.row(row, start, lines))
    }
}

/// Zooms rows of `N`-byte pixels into filtered lines.
struct Lines<const N: usize> {
    deflate: Deflate,
    checksum: Adler32,
    /// For each line that does not repeat the one above.
    filter: Filter,
    zoom: usize,
    zoomed: Vec<[u8; N]>,
}

impl<const N: usize> Lines<N> {
    fn new(filter: Filter, zoom: usize) -> Self {
        Self { deflate: Deflate::new(), checksum: Adler32::new(), filter, zoom, zoomed: Vec::new() }
    }

    /// `put` adds a filtered row, and is told where in the stream that begins.
    fn compress(mut self, patch: &Patch, mut put: impl FnMut(&mut Self, &[u8], usize)) -> Vec<u8> {
        let (length, mut start) = (patch.width() * N * self.zoom, 1);
        let [mut differences, mut opaque, mut opaque_above] = [(); 3].map(|()| vec![0; patch.width() * N]);
        patch.each_distinct_row(|above, row, times| {
            if N == 3 {
                std::mem::swap(&mut opaque, &mut opaque_above);
                dispatch!(Level::new(), _ => drop_alpha(row, &mut opaque));
            }
            let (above, row) = if N == 3 { (&opaque_above[..], &opaque[..]) } else { (above, row) };
            let row = self.filter.apply::<N>(above, row, &mut differences);
            self.begin(self.filter);
            self.add_to_checksum(row);
            put(&mut self, row, start);
            (1..times * self.zoom).for_each(|_| self.repeat(length));
            start += times * self.zoom * (1 + length);
        });
        self.deflate.finish(self.checksum.finish())
    }

    /// Whether the zoom follows each stored pixel with zeros, since the filter foresees repeats.
    fn zooms_with_zeros(&self) -> bool {
        self.filter == Filter::Paeth
    }

    fn begin(&mut self, filter: Filter) {
        self.deflate.settle();
        self.deflate.script.literals.push(filter as u8);
        self.checksum.write(&[filter as u8]);
    }

    fn runs_of_zeros<const GROUP: usize>(&mut self, row: &[u8]) {
        let pixels = row.as_chunks::<N>().0;
        let groups = pixels.as_chunks::<GROUP>().0;
        let is_zero = |group: &[[u8; N]; GROUP]| *group == [[0; N]; GROUP];
        // The zeros at a run's ends are worth the search only where each is several literals.
        let is_spare = |pixel: &&[u8; N]| N > 1 && **pixel == [0; N];
        let (mut group, mut done) = (0, 0);
        while let Some(first) = groups[group..].iter().position(is_zero).map(|skipped| group + skipped) {
            group = first + groups[first..].iter().take_while(|group| is_zero(group)).count();
            let start = first * GROUP - pixels[done..first * GROUP].iter().rev().take_while(is_spare).count();
            self.literals(pixels[done..start].as_flattened());
            done = group * GROUP + pixels[group * GROUP..].iter().take_while(is_spare).count();
            self.deflate.zeros((done - start) * N * self.zoom);
        }
        self.literals(pixels[done..].as_flattened());
    }

    /// Adds a line like the last.
    fn repeat(&mut self, length: usize) {
        const ADLER_MODULUS: u64 = 65_521;
        self.begin(Filter::Up);
        self.deflate.zeros(length);
        // Each zero leaves Adler's first sum as it is, and adds that to the second.
        let [first, second] = [self.checksum.finish() & 0xffff, self.checksum.finish() >> 16];
        let second = (u64::from(second) + u64::from(first) * length as u64) % ADLER_MODULUS;
        self.checksum = Adler32::from_checksum((second as u32) << 16 | first);
    }

    fn add_to_checksum(&mut self, row: &[u8]) {
        if self.zoom == 1 {
            return self.checksum.write(row);
        }
        let pixels = row.as_chunks::<N>().0;
        self.zoomed.clear();
        if self.zooms_with_zeros() {
            self.zoomed.resize(pixels.len() * self.zoom, [0; N]);
            self.zoomed.iter_mut().step_by(self.zoom).zip(pixels).for_each(|(first, pixel)| *first = *pixel);
        } else {
            push_widened(&mut self.zoomed, pixels, self.zoom as u32);
        }
        self.checksum.write(self.zoomed.as_flattened());
    }
}

impl<const N: usize> Stream for Lines<N> {
    #[inline(always)]
    fn literals(&mut self, bytes: &[u8]) {
        if self.zoom == 1 {
            return self.deflate.script.literals.extend_from_slice(bytes);
        }
        let added = N * (self.zoom - 1);
        let shortest_copy = if self.filter == Filter::None { SHORTEST_COPY } else { SHORTEST_COPY_OF_DIFFERENCES };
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

#[inline(always)]
fn drop_alpha(row: &[u8], opaque: &mut [u8]) {
    for (opaque, &[r, g, b, _]) in opaque.as_chunks_mut().0.iter_mut().zip(row.as_chunks().0) {
        *opaque = [r, g, b];
    }
}
