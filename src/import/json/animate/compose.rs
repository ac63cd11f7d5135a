//! Draws a display list.
//!
//! Only IEEE arithmetic is used, in a fixed order, so every machine gives the same bytes.

use super::{
    display_list::{DisplayContent, DisplayObject},
    effects::{ALPHA, ColorTransform, FloatPixel, Glow, SymbolFilter, premultiplied, straight},
    sample::SpriteSampler,
};
use crate::{
    base::{Pixmap, Rect, Result},
    sheet::{Cell, blend::LayerBlend},
};

/// The pixels of `rect` in a frame.
pub fn picture(objects: &[DisplayObject], rect: Rect, sprites: &[Cell]) -> Result<Pixmap> {
    Ok(Surface::of(objects, rect, sprites)?.to_pixmap(rect))
}

/// A rectangle of a frame that is being drawn.
#[derive(Clone)]
struct Surface {
    rect: Rect,
    pixels: Pixmap<FloatPixel>,
}

impl Surface {
    fn of(objects: &[DisplayObject], rect: Rect, sprites: &[Cell]) -> Result<Self> {
        let mut surface = Self { rect, pixels: Pixmap::blank(rect.size()) };
        for object in objects {
            surface.draw(object, sprites)?;
        }
        Ok(surface)
    }

    fn draw(&mut self, object: &DisplayObject, sprites: &[Cell]) -> Result<()> {
        let part = object.bounds.intersection(self.rect);
        if part.is_empty() {
            return Ok(());
        }
        match &object.content {
            DisplayContent::Sprite { sprite, to_sprite } => {
                let sampler = SpriteSampler::new(sprites[*sprite].art()?, to_sprite);
                self.cover(part, &object.color, |x, y| sampler.pixel(x, y));
            }
            DisplayContent::Masked { objects, mask } => {
                let shown = Self::of(objects, part, sprites)?;
                let mask = Self::of(mask, part, sprites)?;
                self.cover(part, &object.color, |x, y| scaled(shown.at(x, y), mask.at(x, y)[ALPHA]));
            }
            DisplayContent::Group { objects, effects } => {
                let mut group = Self::of(objects, object.bounds, sprites)?;
                for filter in &effects.filters {
                    group.filter(filter);
                }
                if effects.blend == LayerBlend::Normal {
                    self.cover(part, &object.color, |x, y| group.at(x, y));
                } else {
                    let mut colored = Self::of(&[], part, sprites)?;
                    colored.cover(part, &object.color, |x, y| group.at(x, y));
                    self.blend(&colored, effects.blend);
                }
            }
        }
        Ok(())
    }

    /// Lays `source(x, y)`, in a new colour, over each pixel of `part`.
    fn cover(&mut self, part: Rect, color: &ColorTransform, source: impl Fn(i32, i32) -> FloatPixel) {
        let is_recolored = *color != ColorTransform::IDENTITY;
        let own = part.shifted(-self.rect.left, -self.rect.top);
        for (y, row) in (part.top..).zip(own.rows()) {
            for (x, below) in (part.left..).zip(&mut self.pixels.row_mut(row)[own.columns()]) {
                let above = source(x, y);
                if above[ALPHA] > 0.0 {
                    *below = over(if is_recolored { color.apply(above) } else { above }, *below);
                }
            }
        }
    }

    /// Blends in a surface that lies within this one.
    fn blend(&mut self, above: &Self, mode: LayerBlend) {
        let size = above.rect.size();
        let mut blended = self.to_pixmap(above.rect);
        mode.draw(&mut blended, &above.to_pixmap(above.rect), size.rect(), u8::MAX);
        let blended = Pixmap::from_fn(size, |x, y| premultiplied(blended[(x, y)]));
        self.pixels.paste(&blended, above.rect.left - self.rect.left, above.rect.top - self.rect.top);
    }

    fn filter(&mut self, filter: &SymbolFilter) {
        let Some(glow) = &filter.glow else { return self.blur(filter) };
        let mut blurred = self.clone();
        blurred.blur(filter);
        blurred.rect = blurred.rect.shifted(glow.offset[0], glow.offset[1]);
        for (row, y) in (self.rect.top..self.rect.bottom).enumerate() {
            for (x, pixel) in (self.rect.left..).zip(self.pixels.row_mut(row)) {
                *pixel = glowing(*pixel, blurred.at(x, y)[ALPHA], glow);
            }
        }
    }

    fn blur(&mut self, filter: &SymbolFilter) {
        // Each turn blurs the rows and then transposes, so two blur both ways and leave the picture upright.
        for radius in filter.radius {
            let mut copy = Vec::new();
            for y in self.pixels.size().rect().rows() {
                for _ in 0..filter.passes {
                    box_blur(self.pixels.row_mut(y), radius as usize, &mut copy);
                }
            }
            self.pixels = self.pixels.transposed();
        }
    }

    /// A pixel by its place in the frame; transparent outside the surface.
    #[inline]
    fn at(&self, x: i32, y: i32) -> FloatPixel {
        let Rect { left, top, right, bottom } = self.rect;
        let is_inside = (left..right).contains(&x) && (top..bottom).contains(&y);
        if is_inside { self.pixels[((x - left) as u32, (y - top) as u32)] } else { [0.0; 4] }
    }

    fn to_pixmap(&self, part: Rect) -> Pixmap {
        Pixmap::from_fn(part.size(), |x, y| straight(self.at(part.left + x as i32, part.top + y as i32)))
    }
}

/// Replaces each pixel with the mean of those within `radius` of it. `copy` is room to work in.
fn box_blur(row: &mut [FloatPixel], radius: usize, copy: &mut Vec<FloatPixel>) {
    copy.clear();
    copy.extend_from_slice(row);
    let share = 1.0 / (2 * radius + 1) as f64;
    // A running sum in single precision would drift enough for a strong glow to show it.
    let mut sum = [0.0; 4];
    let add = |sum: &mut [f64; 4], index: usize, sign: f64| {
        for (sum, &channel) in sum.iter_mut().zip(copy.get(index).unwrap_or(&[0.0; 4])) {
            *sum += sign * f64::from(channel);
        }
    };
    for index in 0..radius.min(row.len()) {
        add(&mut sum, index, 1.0);
    }
    for (index, pixel) in row.iter_mut().enumerate() {
        add(&mut sum, index + radius, 1.0);
        *pixel = sum.map(|sum| (sum * share) as f32);
        if index >= radius {
            add(&mut sum, index - radius, -1.0);
        }
    }
}

/// A pixel with a glow, given the picture's blurred alpha at that place.
fn glowing(pixel: FloatPixel, blurred_alpha: f32, glow: &Glow) -> FloatPixel {
    let alpha = pixel[ALPHA];
    let reach = if glow.is_inner { 1.0 - blurred_alpha } else { blurred_alpha };
    let light = scaled(glow.color, (reach * glow.strength).clamp(0.0, 1.0));
    if glow.is_inner {
        let kept = if glow.knocks_out || glow.hides_picture { 0.0 } else { 1.0 - light[ALPHA] };
        std::array::from_fn(|i| light[i] * alpha + pixel[i] * kept)
    } else if glow.knocks_out {
        scaled(light, 1.0 - alpha)
    } else if glow.hides_picture {
        light
    } else {
        over(pixel, light)
    }
}

#[inline(always)]
fn over(above: FloatPixel, below: FloatPixel) -> FloatPixel {
    let channel = |i: usize| above[i] + below[i] * (1.0 - above[ALPHA]);
    [channel(0), channel(1), channel(2), channel(3)]
}

#[inline(always)]
fn scaled(pixel: FloatPixel, factor: f32) -> FloatPixel {
    pixel.map(|channel| channel * factor)
}
