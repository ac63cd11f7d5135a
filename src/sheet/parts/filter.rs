//! Blurs, glows and drop shadows.
//!
//! Only IEEE arithmetic is used, in a fixed order, so every machine gives the same bytes.

use std::array::from_fn;

use crate::base::{Pixmap, Rgba};

/// Red, green, blue and alpha from 0 to 1, the first three multiplied by the last.
pub(super) type FloatPixel = [f32; 4];

/// Where alpha is in a [`FloatPixel`].
const ALPHA: usize = 3;

/// A blur, or a glow that is made from one. Its distances are in the finished picture's pixels, whatever the scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PartFilter {
    /// How far one pass of the box blur reaches, across and down.
    pub radius: [u32; 2],
    pub passes: u32,
    pub glow: Option<Glow>,
}

/// A coloured copy of a picture's blurred outline. A drop shadow is one that is moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Glow {
    /// Red, green, blue and alpha from 0 to 1, the first three multiplied by the last.
    pub color: [f32; 4],
    /// What the blurred alpha is multiplied by.
    pub strength: f32,
    pub offset: [i32; 2],
    pub is_inner: bool,
    /// Whether the picture itself is left out, and leaves a hole in an outer glow.
    pub knocks_out: bool,
    /// Whether the picture itself is left out, and leaves no hole.
    pub hides_picture: bool,
}

/// A picture after each of these filters in turn. It needs a margin of all their reaches.
pub(super) fn filtered(picture: &Pixmap, filters: &[PartFilter]) -> Pixmap {
    let mut pixels = Pixmap::from_fn(picture.size(), |x, y| premultiplied(picture[(x, y)]));
    for filter in filters {
        filter.apply(&mut pixels);
    }
    Pixmap::from_fn(picture.size(), |x, y| straight(pixels[(x, y)]))
}

impl PartFilter {
    /// How far beyond a picture it may draw, across and down.
    pub(super) fn reach(&self) -> [i32; 2] {
        let offset = self.glow.map_or([0; 2], |glow| glow.offset);
        from_fn(|axis| (self.radius[axis] * self.passes) as i32 + offset[axis].abs())
    }

    fn apply(&self, pixels: &mut Pixmap<FloatPixel>) {
        let Some(glow) = &self.glow else { return self.blur(pixels) };
        let mut blurred = pixels.clone();
        self.blur(&mut blurred);
        let moved = blurred.cropped(blurred.size().rect().shifted(-glow.offset[0], -glow.offset[1]));
        for (pixel, blurred) in pixels.pixels_mut().iter_mut().zip(moved.pixels()) {
            *pixel = glowing(*pixel, blurred[ALPHA], glow);
        }
    }

    fn blur(&self, pixels: &mut Pixmap<FloatPixel>) {
        // Each turn blurs the rows and then transposes, so two blur both ways and leave the picture upright.
        for radius in self.radius {
            let mut copy = Vec::new();
            for y in pixels.size().rect().rows() {
                for _ in 0..self.passes {
                    box_blur(pixels.row_mut(y), radius as usize, &mut copy);
                }
            }
            *pixels = pixels.transposed();
        }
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

#[inline(always)]
fn premultiplied(pixel: Rgba) -> FloatPixel {
    let alpha = f32::from(pixel.a) / 255.0;
    let scale = alpha * (1.0 / 255.0);
    [f32::from(pixel.r) * scale, f32::from(pixel.g) * scale, f32::from(pixel.b) * scale, alpha]
}

#[inline(always)]
fn straight([red, green, blue, alpha]: FloatPixel) -> Rgba {
    let level = (alpha * 255.0 + 0.5) as u8;
    if level == 0 {
        return Rgba::CLEAR;
    }
    let scale = 255.0 / alpha;
    Rgba::new((red * scale + 0.5) as u8, (green * scale + 0.5) as u8, (blue * scale + 0.5) as u8, level)
}
