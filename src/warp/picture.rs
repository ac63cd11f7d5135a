//! A warped cell as a picture of its own.

use fearless_simd::{Level, dispatch};

use super::{BilinearFilter, BoxFilter, Warp};
use crate::base::{Pixmap, Rgba, Size};

impl Warp {
    /// A canvas of this size with nothing else on it. `art` is the cell's trimmed art.
    pub fn picture(&self, art: &Pixmap, size: Size) -> Pixmap {
        let part = size.rect();
        let mut picture = Pixmap::blank(size);
        let mut put = |[x, y]: [usize; 2], colors: &[Rgba], count: usize| {
            picture.row_mut(y)[x..x + count].copy_from_slice(&colors[..count]);
        };
        if self.is_smooth() && !self.is_under_half_size() {
            dispatch!(Level::new(), simd => BilinearFilter::default().draw(simd, self, art.pixels(), part, &mut put));
            return picture;
        }
        let mut box_filter = BoxFilter::default();
        let mut row = vec![Rgba::CLEAR; part.columns().len()];
        for y in part.rows() {
            let columns = if self.is_smooth() {
                box_filter.sample_row(0, art.pixels(), self, y, part.columns(), &mut row)
            } else {
                self.sample_row(art, y, part.columns(), &mut row)
            };
            put([columns.start, y], &row, columns.len());
        }
        picture
    }
}
