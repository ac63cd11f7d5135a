//! Compares two pictures.

use crate::base::{NonExhaustive, Pixmap, Raster, Rect, Rgba, Sides};

/// How far two frames may differ and still match. The default allows nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tolerance {
    /// A pixel is off if red, green, blue or alpha differs by more than this.
    pub channel: u8,
    /// How many pixels of each frame may be off.
    pub pixels: u64,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

/// What a comparison forgives.
#[derive(Clone, Default)]
pub(crate) struct PixelRules {
    pub tolerance: Tolerance,
    /// Pixels in these are never off.
    pub ignore: Vec<Rect>,
}

/// The pixels that are off: those that differ by more than the tolerance, and are not ignored.
#[derive(Clone, Copy, Default)]
pub(crate) struct OffPixels {
    pub count: u64,
    pub region: Rect,
    /// The largest difference on any channel.
    pub furthest: u8,
}

impl PixelRules {
    /// Compares a rectangle that lies within both pictures.
    pub fn compare(&self, pictures: Sides<&Raster>, within: Rect) -> OffPixels {
        self.compare_rows(pictures, within, |_, _| {})
    }

    pub fn allows(&self, off: OffPixels) -> bool {
        off.count <= self.tolerance.pixels
    }

    /// Whether the pixel at `(x, y)` is off, given its colours.
    #[inline]
    pub fn is_off(&self, Sides { expected, actual }: Sides<Rgba>, x: usize, y: usize) -> bool {
        expected != actual
            && distance(expected, actual) > self.tolerance.channel
            && !self.ignores(Rect::new(x as i32, y as i32, 1, 1))
    }

    pub fn ignores(&self, pixel: Rect) -> bool {
        self.ignore.iter().any(|ignored| ignored.contains(pixel))
    }

    /// Compares, and calls `found(y, distances)` for each row of `within` that has pixels which are off. The distance
    /// of any other pixel is 0.
    pub fn compare_rows(
        &self,
        Sides { expected, actual }: Sides<&Raster>,
        within: Rect,
        mut found: impl FnMut(usize, &[u8]),
    ) -> OffPixels {
        // With one palette, equal indices are equal colours, and are quicker to compare.
        let indices = match (expected, actual) {
            (Raster::Indexed(expected, expected_palette), Raster::Indexed(actual, actual_palette)) => {
                (expected_palette.colors() == actual_palette.colors()).then_some((expected, actual))
            }
            _ => None,
        };
        let mut off = OffPixels::default();
        let mut expected_buffer = Vec::new();
        let mut actual_buffer = Vec::new();
        let mut distances = Vec::new();
        for y in within.rows() {
            if let Some((expected, actual)) = indices
                && expected.row(y)[within.columns()] == actual.row(y)[within.columns()]
            {
                continue;
            }
            let expected_row = expected.colors(y, within.columns(), &mut expected_buffer);
            let actual_row = actual.colors(y, within.columns(), &mut actual_buffer);
            if bytemuck::cast_slice::<Rgba, u8>(expected_row) == bytemuck::cast_slice::<Rgba, u8>(actual_row) {
                continue;
            }

            // Each step is a simple loop over the row, so that it vectorises.
            distances.clear();
            distances.extend(expected_row.iter().zip(actual_row).map(|(&expected, &actual)| {
                let distance = distance(expected, actual);
                if distance > self.tolerance.channel { distance } else { 0 }
            }));
            let row = Rect { top: y as i32, bottom: y as i32 + 1, ..within };
            self.blank_ignored(row, &mut distances, 0);
            let Some(first) = distances.iter().position(|&distance| distance > 0) else { continue };
            let last = distances.iter().rposition(|&distance| distance > 0).unwrap_or(first);
            let count: u32 = distances.iter().map(|&distance| u32::from(distance > 0)).sum();

            off.count += u64::from(count);
            off.furthest = distances.iter().copied().fold(off.furthest, u8::max);
            off.region =
                off.region.union(Rect { left: row.left + first as i32, right: row.left + last as i32 + 1, ..row });
            found(y, &distances);
        }
        off
    }

    /// Sets the ignored pixels to `blank`, among `values` that has one for each pixel of `row`.
    fn blank_ignored<T: Copy>(&self, row: Rect, values: &mut [T], blank: T) {
        for ignored in &self.ignore {
            let part = ignored.intersection(row);
            if !part.is_empty() {
                values[part.shifted(-row.left, 0).columns()].fill(blank);
            }
        }
    }

    /// A checksum of the pixels that are not ignored.
    pub fn fingerprint(&self, picture: &Raster) -> u32 {
        let whole = picture.size().rect();
        let mut checksum = crc32fast::Hasher::new();
        let mut buffer = Vec::new();
        let mut row = Vec::new();
        for y in whole.rows() {
            picture.colors(y, whole.columns(), &mut buffer).clone_into(&mut row);
            self.blank_ignored(Rect { top: y as i32, bottom: y as i32 + 1, ..whole }, &mut row, Rgba::CLEAR);
            checksum.update(bytemuck::cast_slice(&row));
        }
        checksum.finalize()
    }
}

/// A whole picture as RGBA.
pub(crate) fn to_rgba(picture: &Raster) -> Pixmap {
    picture.to_pixmap(picture.size().rect(), 1)
}

/// A rectangle with `x` more pixels on its left and right, and `y` more above and below.
pub(crate) fn grown(rect: Rect, x: i32, y: i32) -> Rect {
    rect.shifted(-x, -y).union(rect.shifted(x, y))
}

/// The largest difference between two colours on any channel.
#[inline]
pub(crate) fn distance(expected: Rgba, actual: Rgba) -> u8 {
    let red = expected.r.abs_diff(actual.r);
    let green = expected.g.abs_diff(actual.g);
    let blue = expected.b.abs_diff(actual.b);
    let alpha = expected.a.abs_diff(actual.a);
    red.max(green).max(blue).max(alpha)
}
