//! The outline around letters.

use crate::{
    base::{Pixmap, Rect, Result, Rgba, Size, limits},
    sheet::Cell,
};

/// The cell of a border of `width` around `letters`. It is as much larger on each side.
pub(super) fn cell(letters: &Cell, width: u32) -> Result<Cell> {
    let widened = |side: u32| u64::from(side + 2 * width);
    let size = limits::picture(widened(letters.size.width), widened(letters.size.height))?;
    let letters = letters.clone();
    let margin = width as i32;
    Ok(Cell::drawn(size, move |part| {
        let within_reach = letters.cropped(part.shifted(-margin, -margin).grown(margin))?;
        let Size { width: across, height: down } = part.size();
        Ok(around(&within_reach, width).cropped(Rect::new(2 * margin, 2 * margin, across, down)))
    }))
}

/// A white border of `width` around `letters`, in a picture that is as much larger on each side.
///
/// It has nothing behind their opaque pixels, so that it does not show through when they fade.
fn around(letters: &Pixmap, width: u32) -> Pixmap {
    let size = letters.size();
    let mut border: Pixmap = Pixmap::blank(Size::new(size.width + 2 * width, size.height + 2 * width));
    // A disc half a pixel wider than the border, so that a border of 1 takes in the corners.
    let mut disc = Vec::new();
    for y in 0..=2 * width {
        for x in 0..=2 * width {
            if x.abs_diff(width).pow(2) + y.abs_diff(width).pow(2) <= width * (width + 1) {
                disc.push((x, y));
            }
        }
    }
    let is_opaque = |x: u32, y: u32| x < size.width && y < size.height && letters[(x, y)].a == 255;
    for y in 0..size.height {
        for x in 0..size.width {
            let alpha = letters[(x, y)].a;
            let neighbours = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
            let is_inside = alpha == 255 && neighbours.into_iter().all(|(x, y)| is_opaque(x, y));
            if alpha == 0 || is_inside {
                continue;
            }
            for &(across, down) in &disc {
                let pixel = &mut border[(x + across, y + down)];
                let is_behind_letter = is_opaque((x + across).wrapping_sub(width), (y + down).wrapping_sub(width));
                if pixel.a < alpha && !is_behind_letter {
                    *pixel = Rgba { a: alpha, ..Rgba::WHITE };
                }
            }
        }
    }
    border
}
