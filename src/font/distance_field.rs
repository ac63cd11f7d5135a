//! Glyphs whose pixels hold their distance from the letter's edge, and which so stay sharp at any size.

use super::{Glyph, white};
use crate::base::{Area, Pixmap, Result, Rgba, Vec2, limits};

/// What a BMFont's `distanceField` record says.
#[derive(Clone, Copy)]
pub(crate) struct DistanceField {
    /// Whether the distance is the median of red, green and blue, which keeps corners sharp.
    pub is_multi_channel: bool,
    /// The distance from level 0 to level 255, in pixels of the page. The edge is halfway.
    pub range: f64,
}

impl DistanceField {
    /// Draws the glyph that is `stored` on a page, and whose top left corner is at `corner` before the `scale`.
    ///
    /// A field of one channel is in alpha, unless the page `is_grey`.
    pub(super) fn draw(self, stored: &Pixmap, is_grey: bool, corner: Vec2, scale: f64) -> Result<Glyph> {
        let low = (corner * scale).map(f64::floor);
        let high = ((corner + stored.size().to_vec2()) * scale).map(f64::ceil);
        let size = limits::picture((high.x - low.x) as u64, (high.y - low.y) as u64)?;
        // An edge is blurred over one pixel, as in the field's own shader.
        let sharpness = (self.range * scale).max(1.0);
        let pixels = Pixmap::from_fn(size, |x, y| {
            let center = low + Vec2::new(x.into(), y.into()) + Vec2::splat(0.5);
            let [red, green, blue, alpha] = interpolated(stored, center / scale - corner);
            let level = match (self.is_multi_channel, is_grey) {
                (true, _) => red.min(green).max(red.max(green).min(blue)),
                (false, true) => red,
                (false, false) => alpha,
            };
            let coverage = (level / 255.0 - 0.5) * sharpness + 0.5;
            white((255.0 * coverage).round() as u8)
        });
        Ok(Glyph { pixels, corner: [low.x as i32, low.y as i32] })
    }
}

/// Each channel at a point, from the four pixels around it. Beyond the picture all are 0, which is outside the letter.
fn interpolated(picture: &Pixmap, point: Vec2) -> [f64; 4] {
    let from_center = point - Vec2::splat(0.5);
    let first = from_center.map(f64::floor);
    let mut channels = [0.0; 4];
    for step in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
        let place = first + step.into();
        let is_inside = Area::from(picture.size().rect()).holds(place);
        let pixel = if is_inside { picture[(place.x as u32, place.y as u32)] } else { Rgba::CLEAR };
        let nearness = (place - from_center).map(|distance| 1.0 - distance.abs());
        for (sum, level) in channels.iter_mut().zip(pixel.channels()) {
            *sum += f64::from(level) * nearness.x * nearness.y;
        }
    }
    channels
}
