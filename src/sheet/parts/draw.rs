//! Draws a tree of parts.

use super::{ColorTransform, Content, Extent, Part, filter::filtered, placed::PlacedPicture, with_reach};
use crate::{
    base::{Affine, Pixmap, Rect, Result, multiply},
    sheet::blend::LayerBlend,
};

/// The pixels that these parts show in `rect`.
pub(super) fn picture(parts: &[Part], rect: Rect) -> Result<Pixmap> {
    Ok(Surface::of(parts, rect, &Affine::IDENTITY, &ColorTransform::IDENTITY)?.pixels)
}

/// A rectangle of a cell that is being drawn.
struct Surface {
    rect: Rect,
    pixels: Pixmap,
}

impl Surface {
    /// `transform` and `color` are those of what holds the parts.
    fn of(parts: &[Part], rect: Rect, transform: &Affine, color: &ColorTransform) -> Result<Self> {
        let mut surface = Self { rect, pixels: Pixmap::blank(rect.size()) };
        for part in parts {
            surface.draw(part, transform, color)?;
        }
        Ok(surface)
    }

    fn draw(&mut self, part: &Part, outer_transform: &Affine, outer_color: &ColorTransform) -> Result<()> {
        if part.color.hides() {
            return Ok(());
        }
        let transform = part.transform.then(outer_transform);
        let color = part.color.then(outer_color);
        let uncolored = ColorTransform::IDENTITY;
        match &part.content {
            Content::Picture(picture, sampling) => {
                let art = picture.art()?;
                let placed = PlacedPicture::new(picture.size, &transform, *sampling);
                let rect = placed.bounds_of(art.rect()).intersection(self.rect);
                if !rect.is_empty() {
                    self.cover(Self { rect, pixels: placed.pixels(art, rect) }, &color, part.blend);
                }
            }
            Content::Group { parts, filters } if filters.is_empty() && part.blend == LayerBlend::Normal => {
                for part in parts {
                    self.draw(part, &transform, &color)?;
                }
            }
            Content::Group { parts, filters } => {
                let bounds = with_reach(Extent::of(parts, &transform).bounds, filters);
                let rect = bounds.intersection(with_reach(self.rect, filters));
                let mut pixels = Self::of(parts, rect, &transform, &uncolored)?.pixels;
                if !filters.is_empty() {
                    pixels = filtered(&pixels, filters);
                }
                let shown = rect.intersection(self.rect);
                let pixels = pixels.cropped(shown.shifted(-rect.left, -rect.top));
                self.cover(Self { rect: shown, pixels }, &color, part.blend);
            }
            Content::Masked { parts, mask } => {
                let rect = part.extent(outer_transform).bounds.intersection(self.rect);
                let mut shown = Self::of(parts, rect, &transform, &color)?;
                let mask = Self::of(mask, rect, &transform, &uncolored)?;
                for (pixel, mask) in shown.pixels.pixels_mut().iter_mut().zip(mask.pixels.pixels()) {
                    pixel.a = multiply(pixel.a, mask.a);
                }
                self.cover(shown, &uncolored, part.blend);
            }
        }
        Ok(())
    }

    /// Blends in a surface that lies within this one, in new colours.
    fn cover(&mut self, mut above: Self, color: &ColorTransform, blend: LayerBlend) {
        if above.rect.is_empty() {
            return;
        }
        if *color != ColorTransform::IDENTITY {
            color.recolor(&mut above.pixels);
        }
        blend.draw(&mut self.pixels, &above.pixels, above.rect.shifted(-self.rect.left, -self.rect.top), u8::MAX);
    }
}
