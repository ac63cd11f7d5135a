//! Pictures in memory.

use std::ops::{Index, IndexMut, Range};

use bytemuck::Pod;

use super::{Rect, Rgba, Size};

/// A picture, stored row by row. Index it with `(x, y)`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Pixmap<P = Rgba> {
    size: Size,
    /// Exactly as many as `size` has, with no padding between rows.
    pixels: Vec<P>,
}

impl<P: Pod + PartialEq> Pixmap<P> {
    /// A fully transparent picture.
    pub(crate) fn blank(size: Size) -> Self {
        Self { size, pixels: bytemuck::zeroed_vec(size.area()) }
    }

    /// A picture of no rows, with room for as many as `size` has; `None` if there is no memory for them.
    pub(crate) fn with_room_for(size: Size) -> Option<Self> {
        let mut pixels = Vec::new();
        pixels.try_reserve_exact(size.area()).ok()?;
        Some(Self { size: Size::new(size.width, 0), pixels })
    }

    /// Adds a transparent row at the bottom, and gives it.
    pub(crate) fn add_row(&mut self) -> &mut [P] {
        let start = self.pixels.len();
        self.size.height += 1;
        self.pixels.resize(self.size.area(), P::zeroed());
        &mut self.pixels[start..]
    }

    /// A picture from its pixels; `None` if their number does not match `size`.
    pub fn from_pixels(size: Size, pixels: Vec<P>) -> Option<Self> {
        (pixels.len() == size.area()).then_some(Self { size, pixels })
    }

    /// A picture whose pixel at `(x, y)` is `pixel(x, y)`.
    pub(crate) fn from_fn(size: Size, mut pixel: impl FnMut(u32, u32) -> P) -> Self {
        let mut pixels = Vec::with_capacity(size.area());
        for y in 0..size.height {
            pixels.extend((0..size.width).map(|x| pixel(x, y)));
        }
        Self { size, pixels }
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Every pixel, row by row.
    pub fn pixels(&self) -> &[P] {
        &self.pixels
    }

    /// Every pixel's bytes, row by row.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.pixels)
    }

    pub(crate) fn pixels_mut(&mut self) -> &mut [P] {
        &mut self.pixels
    }

    #[inline(always)]
    pub(crate) fn row(&self, y: usize) -> &[P] {
        &self.pixels[y * self.size.width as usize..][..self.size.width as usize]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, y: usize) -> &mut [P] {
        &mut self.pixels[y * self.size.width as usize..][..self.size.width as usize]
    }

    /// A copy of `rect`, transparent wherever that lies outside the picture.
    pub(crate) fn cropped(&self, rect: Rect) -> Self {
        let mut crop = Self::blank(rect.size());
        crop.paste(self, rect.left.saturating_neg(), rect.top.saturating_neg());
        crop
    }

    /// Just `rect`, which lies inside it, without a second copy in memory.
    pub(crate) fn trimmed(mut self, rect: Rect) -> Self {
        if rect != self.size.rect() {
            let columns = rect.columns();
            for (new_y, old_y) in rect.rows().enumerate() {
                let old_row = old_y * self.size.width as usize;
                self.pixels.copy_within(old_row + columns.start..old_row + columns.end, new_y * columns.len());
            }
        }
        self.pixels.truncate(rect.size().area());
        self.pixels.shrink_to_fit();
        Self { size: rect.size(), pixels: self.pixels }
    }

    /// Replaces pixels with those of `source`, whose corner goes at `(x, y)`.
    pub(crate) fn paste(&mut self, source: &Self, x: i32, y: i32) {
        let target = source.size.rect().shifted(x, y).intersection(self.size.rect());
        if !target.is_empty() {
            let from = target.shifted(-x, -y);
            for (to_row, from_row) in target.rows().zip(from.rows()) {
                self.row_mut(to_row)[target.columns()].copy_from_slice(&source.row(from_row)[from.columns()]);
            }
        }
    }

    /// Mirrored left to right, top to bottom, or both.
    pub(crate) fn flipped(mut self, [flip_x, flip_y]: [bool; 2]) -> Self {
        // Reversing all the pixels flips both ways, which reversing each row then undoes for x.
        if flip_y {
            self.pixels.reverse();
        }
        if flip_x != flip_y {
            for row in self.pixels.chunks_mut(self.size.width.max(1) as usize) {
                row.reverse();
            }
        }
        self
    }

    /// A smaller picture, with the pixel at the middle of each block. That keeps the colours few, and a PNG small.
    #[cfg(any(feature = "preview", feature = "reports"))]
    pub(crate) fn thumbnail(&self, size: Size) -> Self {
        let middle = |place: u32, from: u32, to: u32| (2 * place + 1) * from / (2 * to);
        let Size { width, height } = self.size;
        Self::from_fn(size, |x, y| self[(middle(x, width, size.width), middle(y, height, size.height))])
    }

    /// Mirrored in the diagonal. With a flip, this makes a quarter turn.
    pub(crate) fn transposed(&self) -> Self {
        Self::from_fn(Size::new(self.size.height, self.size.width), |x, y| self[(y, x)])
    }

    /// The smallest rectangle that holds every pixel of `within` that is not transparent (all zeros).
    pub(crate) fn content(&self, within: Rect) -> Rect {
        let mut content = Rect::EMPTY;
        for y in within.rows() {
            if let Some(columns) = nonblank_range(&self.row(y)[within.columns()]) {
                let left = within.left + columns.start as i32;
                content = content.union(Rect::new(left, y as i32, columns.len() as u32, 1));
            }
        }
        content
    }
}

/// From the first pixel of a row that is not all zeros to the last; `None` if there is none.
fn nonblank_range<P: Pod + PartialEq>(row: &[P]) -> Option<Range<usize>> {
    /// The blank ends are skipped this many pixels at a time, by a loop that vectorises.
    const GROUP: usize = 64;
    let has_content = |group: &[P]| {
        let mut any_bits = 0;
        for byte in bytemuck::cast_slice::<P, u8>(group) {
            any_bits |= byte;
        }
        any_bits != 0
    };
    let start = row.chunks(GROUP).position(has_content)? * GROUP;
    let end = row.len() - row.rchunks(GROUP).position(has_content)? * GROUP;

    let first = row[start..end].iter().position(|pixel| *pixel != P::zeroed())?;
    let last = row[start..end].iter().rposition(|pixel| *pixel != P::zeroed())?;
    Some(start + first..start + last + 1)
}

impl Pixmap {
    /// A picture from RGBA bytes; `None` if their number does not match `size`.
    pub fn from_bytes(size: Size, bytes: Vec<u8>) -> Option<Self> {
        let pixels = match bytemuck::try_cast_vec(bytes) {
            Ok(pixels) => pixels,
            // The allocation cannot be reused unless its spare capacity is whole pixels too.
            Err((_, bytes)) => bytemuck::try_cast_slice(&bytes).ok()?.to_vec(),
        };
        Self::from_pixels(size, pixels)
    }
}

impl<P> Index<(u32, u32)> for Pixmap<P> {
    type Output = P;

    #[inline(always)]
    fn index(&self, (x, y): (u32, u32)) -> &P {
        &self.pixels[y as usize * self.size.width as usize + x as usize]
    }
}

impl<P> IndexMut<(u32, u32)> for Pixmap<P> {
    #[inline(always)]
    fn index_mut(&mut self, (x, y): (u32, u32)) -> &mut P {
        &mut self.pixels[y as usize * self.size.width as usize + x as usize]
    }
}

impl<P> std::fmt::Debug for Pixmap<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pixmap({})", self.size)
    }
}
