//! Reads a sprite's colour at any point, mixing the four nearest texels. Outside the sprite all is transparent.

use super::effects::{FloatPixel, premultiplied};
use crate::{
    base::{Affine, Area, Pixmap, Rect, Rgba, Size, Vec2, limits},
    sheet::Art,
};

/// Samples that are farther apart than this many texels begin to miss thin lines.
const WIDEST_STEP: f64 = 1.5;
/// A pixel of a shrunken sprite takes at most this many samples each way.
const MOST_SAMPLES: f64 = 8.0;

/// How many samples a pixel takes, across and down.
fn samples(to_sprite: &Affine) -> [u32; 2] {
    [to_sprite.x, to_sprite.y].map(|step| {
        let texels = (step.x * step.x + step.y * step.y).sqrt();
        ((texels / WIDEST_STEP).ceil().min(MOST_SAMPLES) as u32).max(1)
    })
}

/// The pixels to which a sprite of this size gives any colour.
pub fn bounds(size: Size, to_frame: &Affine, to_sprite: &Affine) -> Result<Rect, String> {
    // Mixing spreads a sprite by half a texel.
    let half = Vec2::splat(0.5);
    let reached = to_frame.bounds(Area { low: -half, high: size.to_vec2() + half });
    // A single sample is at its pixel's centre. Several are all over it.
    let inset = if samples(to_sprite) == [1, 1] { half } else { Vec2::ZERO };
    let low = (reached.low + inset).map(f64::floor);
    let high = (reached.high - inset).map(f64::ceil);
    let edges = [low.x, low.y, high.x, high.y];
    if !edges.iter().all(|edge| edge.abs() <= limits::IMAGE_SIDE.most as f64) {
        return Err(limits::IMAGE_SIDE.refusal("a sprite's distance from the origin"));
    }
    let [left, top, right, bottom] = edges.map(|edge| edge as i32);
    Ok(Rect { left, top, right, bottom })
}

/// A sprite, as the pixels of a frame see it.
pub struct SpriteSampler<'a> {
    texels: &'a Pixmap,
    /// From a pixel's column and row to the point of its centre, where the centres of texels are whole numbers.
    to_texels: Affine,
    /// From there to each of the pixel's samples.
    offsets: Vec<Vec2>,
}

impl<'a> SpriteSampler<'a> {
    pub fn new(art: &'a Art, to_sprite: &Affine) -> Self {
        let half = Vec2::splat(0.5);
        let corner = Vec2::new(art.rect().left.into(), art.rect().top.into());
        let to_texels = to_sprite.shifted(to_sprite.apply_to_offset(half) - half - corner);
        let [across, down] = samples(to_sprite);
        let from_centre = |index: u32, count: u32| (f64::from(index) + 0.5) / f64::from(count) - 0.5;
        let mut offsets = Vec::new();
        for row in 0..down {
            for column in 0..across {
                offsets.push(to_sprite.apply_to_offset(Vec2::new(from_centre(column, across), from_centre(row, down))));
            }
        }
        Self { texels: art.pixels(), to_texels, offsets }
    }

    /// The colour of a pixel of the frame.
    #[inline]
    pub fn pixel(&self, x: i32, y: i32) -> FloatPixel {
        let centre = self.to_texels.apply(Vec2::new(x.into(), y.into()));
        if self.offsets.len() == 1 {
            return self.at(centre);
        }
        let mut sum = [0.0; 4];
        for &offset in &self.offsets {
            for (sum, channel) in sum.iter_mut().zip(self.at(centre + offset)) {
                *sum += channel;
            }
        }
        sum.map(|sum| sum / self.offsets.len() as f32)
    }

    #[inline(always)]
    fn at(&self, point: Vec2) -> FloatPixel {
        let Size { width, height } = self.texels.size();
        // Counting from the transparent texel before the first keeps these positive, so that a cast rounds down.
        let x = point.x + 1.0;
        let y = point.y + 1.0;
        if !(x > 0.0 && y > 0.0 && x < f64::from(width + 1) && y < f64::from(height + 1)) {
            return [0.0; 4];
        }
        let right = x as u32;
        let bottom = y as u32;
        let left = right.wrapping_sub(1);
        let top = bottom.wrapping_sub(1);
        let texel = |x: u32, y: u32| if x < width && y < height { self.texels[(x, y)] } else { Rgba::CLEAR };
        let above = [texel(left, top), texel(right, top)];
        let below = [texel(left, bottom), texel(right, bottom)];
        // Most of a cartoon is flat colour.
        if above[0] == above[1] && above == below {
            return premultiplied(above[0]);
        }
        let across = (x - f64::from(right)) as f32;
        let down = (y - f64::from(bottom)) as f32;
        let above = mix(premultiplied(above[0]), premultiplied(above[1]), across);
        let below = mix(premultiplied(below[0]), premultiplied(below[1]), across);
        mix(above, below, down)
    }
}

#[inline(always)]
fn mix(from: FloatPixel, to: FloatPixel, share: f32) -> FloatPixel {
    let channel = |i: usize| from[i] + (to[i] - from[i]) * share;
    [channel(0), channel(1), channel(2), channel(3)]
}
