//! Lays an animation's images on a canvas, and takes them off again.

use std::sync::Arc;

use bytemuck::Pod;

use super::{
    contents::{Disposal, Subimage},
    subimage_pixels::SubimagePixels,
};
use crate::base::{Pixmap, Raster, Rect, Rgba, Size, any_soft};

/// A canvas, and how to dispose of the last image on it.
pub(super) struct AnimationCanvas {
    size: Size,
    /// Allocated for the first image. If that has indices, so do all the rest, in the same palette.
    picture: Option<Raster>,
    /// Where the last image lies, unless it stays.
    to_dispose: Option<Rect>,
    /// What was there before it, if that is to come back.
    covered: Option<Raster>,
}

impl AnimationCanvas {
    pub fn new(size: Size) -> Self {
        Self { size, picture: None, to_dispose: None, covered: None }
    }

    pub fn picture(&self) -> Option<&Raster> {
        self.picture.as_ref()
    }

    /// Disposes of the last image, and lays this one. Nothing changed outside the rectangle that it gives.
    pub fn lay(&mut self, subimage: &Subimage, pixels: Option<&SubimagePixels>) -> Rect {
        let shown = subimage.rect.intersection(self.size.rect());
        let mut changed = if self.picture.is_some() { shown } else { self.size.rect() };
        let picture = self.picture.get_or_insert_with(|| match pixels {
            Some(SubimagePixels::Indices(_, palette)) => {
                Raster::Indexed(Pixmap::blank(self.size), Arc::new((**palette).clone()))
            }
            _ => Raster::Rgba(Pixmap::blank(self.size)),
        });
        if let Some(rect) = self.to_dispose.take() {
            let covered = self.covered.take();
            match picture {
                Raster::Indexed(canvas, _) => restore(canvas, rect, covered.as_ref().and_then(Raster::indices)),
                Raster::Rgba(canvas) => restore(canvas, rect, covered.as_ref().and_then(Raster::rgba)),
            }
            changed = changed.union(rect);
        }
        let Some(pixels) = pixels else { return changed };

        self.to_dispose = (subimage.disposal != Disposal::Keep).then_some(shown);
        self.covered = (subimage.disposal == Disposal::Restore).then(|| match &*picture {
            Raster::Indexed(canvas, palette) => Raster::Indexed(canvas.cropped(shown), palette.clone()),
            Raster::Rgba(canvas) => Raster::Rgba(canvas.cropped(shown)),
        });
        let width = subimage.rect.size().width as usize;
        match (picture, pixels) {
            (Raster::Indexed(canvas, _), SubimagePixels::Indices(indices, _)) => {
                for (y, above) in shown.rows().zip(indices.chunks_exact(width)) {
                    lay_indices(&mut canvas.row_mut(y)[shown.columns()], above, subimage.blends);
                }
            }
            (Raster::Indexed(..), _) => unreachable!("the frames of a PNG share one header"),
            (Raster::Rgba(canvas), _) => {
                let mut buffer = Vec::new();
                for (row, y) in shown.rows().enumerate() {
                    let above = pixels.colors(row, width, &mut buffer);
                    lay_colors(&mut canvas.row_mut(y)[shown.columns()], above, subimage.blends);
                }
            }
        }
        changed
    }
}

/// Puts back what was `covered` in `rect`, or else makes it transparent.
fn restore<P: Pod + PartialEq>(canvas: &mut Pixmap<P>, rect: Rect, covered: Option<&Pixmap<P>>) {
    match covered {
        Some(covered) => canvas.paste(covered, rect.left, rect.top),
        None => {
            for y in rect.rows() {
                canvas.row_mut(y)[rect.columns()].fill(P::zeroed());
            }
        }
    }
}

fn lay_indices(below: &mut [u8], above: &[u8], blends: bool) {
    for (below, &above) in below.iter_mut().zip(above) {
        *below = if blends && above == 0 { *below } else { above };
    }
}

fn lay_colors(below: &mut [Rgba], above: &[Rgba], blends: bool) {
    let pairs = below.iter_mut().zip(above);
    if !blends {
        for (below, above) in pairs {
            *below = above.normalized();
        }
    } else if any_soft(above) {
        for (below, &above) in pairs {
            *below = over(*below, above);
        }
    } else {
        // On whole words and without a branch for each pixel, this vectorises.
        for (below, above) in pairs {
            *below = Rgba::from_bits(if above.alpha() == 0 { below.bits() } else { above.bits() });
        }
    }
}

/// Source-over with straight alpha, rounded once.
#[inline(always)]
fn over(below: Rgba, above: Rgba) -> Rgba {
    match above.a {
        0 => below,
        255 => above,
        _ => {
            // Each one's share of the result, out of 255 squared.
            let front = 255 * u32::from(above.a);
            let back = u32::from(below.a) * u32::from(255 - above.a);
            let total = front + back;
            let mix =
                |below: u8, above: u8| ((u32::from(above) * front + u32::from(below) * back + total / 2) / total) as u8;
            let alpha = ((total + 255 / 2) / 255) as u8;
            Rgba::new(mix(below.r, above.r), mix(below.g, above.g), mix(below.b, above.b), alpha)
        }
    }
}
