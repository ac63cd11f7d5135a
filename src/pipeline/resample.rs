//! Shrinks a picture by averaging areas, on whole numbers, so that every machine agrees.

use std::ops::Range;

use super::framing::Framing;
use crate::base::{Pixmap, Raster, Rect, Rgba};

/// Red, green and blue, each times alpha so that what is transparent lends no colour, and then alpha.
type PremultipliedSum = [u32; 4];

/// One axis of a shrink from `from` pixels to `to`. Lengths along it are counted in `to`ths of a source pixel.
#[derive(Clone, Copy)]
struct ShrinkAxis {
    from: u32,
    to: u32,
}

impl ShrinkAxis {
    /// The source pixels that some target pixels cover.
    fn sources(self, targets: Range<u32>) -> Range<u32> {
        targets.start * self.from / self.to..(targets.end * self.from).div_ceil(self.to)
    }

    /// Each source pixel that a target pixel covers, with the length of the overlap. The lengths add up to `from`.
    fn weights(self, target: u32) -> impl Iterator<Item = (u32, u32)> {
        self.sources(target..target + 1).map(move |source| {
            let start = (source * self.to).max(target * self.from);
            let end = ((source + 1) * self.to).min((target + 1) * self.from);
            (source, end - start)
        })
    }
}

/// Paints `part` of the framed `picture`, which lies within the framing's target.
pub(super) fn shrink(canvas: &Raster, framing: &Framing, part: Rect, picture: &mut Pixmap) {
    let Framing { window, target, .. } = *framing;
    let across = ShrinkAxis { from: window.size().width, to: target.size().width };
    let down = ShrinkAxis { from: window.size().height, to: target.size().height };
    let columns = (part.left - target.left) as u32..(part.right - target.left) as u32;
    let sources = across.sources(columns.clone());

    let mut sums = vec![PremultipliedSum::default(); sources.len()];
    let mut row = vec![framing.background; sources.len()];
    let mut buffer = Vec::new();
    for y in part.rows() {
        sums.fill(PremultipliedSum::default());
        for (source_y, weight) in down.weights(y as u32 - target.top as u32) {
            let wanted = Rect::new(sources.start as i32, source_y as i32, sources.len() as u32, 1);
            read_row(canvas, framing, wanted.shifted(window.left, window.top), &mut row, &mut buffer);
            add_row(&mut sums, &row, weight);
        }
        for (pixel, x) in picture.row_mut(y)[part.columns()].iter_mut().zip(columns.clone()) {
            let mut total = [0u64; 4];
            for (source_x, weight) in across.weights(x) {
                for (total, sum) in total.iter_mut().zip(sums[(source_x - sources.start) as usize]) {
                    *total += u64::from(sum) * u64::from(weight);
                }
            }
            *pixel = average(total, window.size().area() as u64);
        }
    }
}

/// The colours of a rectangle one pixel high, which are the background outside the part that is kept.
fn read_row(canvas: &Raster, framing: &Framing, wanted: Rect, row: &mut [Rgba], buffer: &mut Vec<Rgba>) {
    let inside = wanted.intersection(framing.kept);
    if inside != wanted {
        row.fill(framing.background);
    }
    if !inside.is_empty() {
        let colors = canvas.colors(inside.top as usize, inside.columns(), buffer);
        row[(inside.left - wanted.left) as usize..][..colors.len()].copy_from_slice(colors);
    }
}

/// The sums cannot overflow: 255 × 255 × the longest side is under 2³².
fn add_row(sums: &mut [PremultipliedSum], row: &[Rgba], weight: u32) {
    for (sum, pixel) in sums.iter_mut().zip(row) {
        let alpha = u32::from(pixel.a) * weight;
        for (sum, level) in sum.iter_mut().zip([pixel.r, pixel.g, pixel.b, 1]) {
            *sum += u32::from(level) * alpha;
        }
    }
}

/// The colour of premultiplied sums whose weights add up to `area`.
fn average([red, green, blue, alpha]: [u64; 4], area: u64) -> Rgba {
    let level = |sum: u64| ((sum + alpha / 2) / alpha.max(1)) as u8;
    Rgba::new(level(red), level(green), level(blue), ((alpha + area / 2) / area) as u8).normalized()
}
