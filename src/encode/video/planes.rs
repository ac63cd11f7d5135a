//! Colours as video keeps them: BT.709 in limited range, with one chroma sample for each 2x2 block.
//!
//! ffmpeg's own conversion would mix the black under transparent pixels into the edges of sprites, and blur chroma
//! across blocks, which art at an even zoom otherwise keeps sharp.

use crate::base::{Pixmap, Rgba, Size, multiply};

/// Weights of red, green and blue, in 65536ths. Those of chroma add up to 0, so that grey stays grey.
const LUMA: [i32; 3] = [11966, 40254, 4064];
const BLUE: [i32; 3] = [-6596, -22188, 28784];
const RED: [i32; 3] = [28784, -26145, -2639];

/// The Y, U and V planes, and then alpha if it is kept; if not, the picture is put over black.
///
/// Its last column and row repeat to fill `size`.
pub(super) fn convert(mut picture: Pixmap, size: Size, keeps_alpha: bool) -> Vec<u8> {
    if !keeps_alpha {
        for pixel in picture.pixels_mut().iter_mut().filter(|pixel| pixel.a < 255) {
            let [r, g, b, _] = pixel.channels().map(|channel| multiply(channel, pixel.a));
            *pixel = Rgba::new(r, g, b, 255);
        }
    }
    let width = size.width as usize;
    let height = size.height as usize;
    let row = |y: usize| picture.row(y.min(picture.size().height as usize - 1));
    let mut planes = Vec::with_capacity(size.area() * 5 / 2);
    for y in 0..height {
        planes.extend(row(y).iter().map(|pixel| weighted([pixel.r, pixel.g, pixel.b].map(i32::from), LUMA, 16)));
        planes.resize((y + 1) * width, planes[planes.len() - 1]);
    }
    let mut reds = Vec::with_capacity(size.area() / 4);
    for y in (0..height).step_by(2) {
        for (upper, lower) in row(y).chunks(2).zip(row(y + 1).chunks(2)) {
            let color = mean([upper[0], upper[upper.len() - 1], lower[0], lower[lower.len() - 1]]);
            planes.push(weighted(color, BLUE, 128));
            reds.push(weighted(color, RED, 128));
        }
    }
    planes.extend(reds);
    if keeps_alpha {
        planes.extend(picture.pixels().iter().map(|pixel| pixel.a));
    }
    planes
}

#[inline]
fn weighted([r, g, b]: [i32; 3], weights: [i32; 3], zero: i32) -> u8 {
    (zero + ((r * weights[0] + g * weights[1] + b * weights[2] + (1 << 15)) >> 16)) as u8
}

/// Each pixel counts by its alpha.
#[inline]
fn mean(block: [Rgba; 4]) -> [i32; 3] {
    if block.iter().all(|&pixel| pixel == block[0]) {
        return [block[0].r, block[0].g, block[0].b].map(i32::from);
    }
    let alpha = block.iter().map(|pixel| i32::from(pixel.a)).sum::<i32>().max(1);
    std::array::from_fn(|channel| {
        let sum: i32 = block.iter().map(|pixel| i32::from(pixel.channels()[channel]) * i32::from(pixel.a)).sum();
        (sum + alpha / 2) / alpha
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_follow_the_formulas_of_bt709() {
        let mut random = fastrand::Rng::with_seed(709);
        for _ in 0..2000 {
            let color = Rgba::new(random.u8(..), random.u8(..), random.u8(..), 255);
            let [r, g, b, _] = color.channels().map(|channel| f64::from(channel) / 255.0);
            let y = 0.2126 * r + 0.7152 * g + 0.0722 * b;
            let u = 128.0 + 224.0 * (b - y) / 1.8556;
            let v = 128.0 + 224.0 * (r - y) / 1.5748;
            let planes = convert(Pixmap::from_fn(Size::new(1, 1), |_, _| color), Size::new(1, 1), false);
            let mut pairs = planes.iter().zip([16.0 + 219.0 * y, u, v]);
            assert!(pairs.all(|(&ours, exact)| (f64::from(ours) - exact).abs() < 0.51), "{color}: {planes:?}");
        }
    }

    #[test]
    fn a_transparent_neighbour_does_not_dull_a_colour() {
        let picture = Pixmap::from_pixels(Size::new(2, 1), vec![Rgba::new(255, 0, 0, 255), Rgba::CLEAR]).unwrap();
        assert_eq!(convert(picture, Size::new(2, 1), true), [63, 16, 102, 240, 255, 0]);
    }
}
