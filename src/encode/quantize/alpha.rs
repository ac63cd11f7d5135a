//! A palette whose entries may be partly transparent, as those of APNG and WebP may.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::{Nearest, NearestTable, PaletteRequest, quantize};
use crate::base::{Palette, Pixmap, Raster, Rgba};

/// The entries of the latest soft colours are kept in a hash table of 2 to this power slots.
const RECENT_BITS: u32 = 14;

pub(in crate::encode) struct AlphaPalette {
    /// Entry 0 is transparent, and the opaque ones come next.
    pub entries: Arc<Palette>,
    /// An opaque pixel takes only an opaque entry.
    opaque: Nearest,
    /// Each entry's colour times its alpha, by which a faint pixel's colour counts for little.
    premultiplied: Vec<[i32; 4]>,
    level: Level,
}

impl AlphaPalette {
    /// Chooses up to `size` colours, which is at least 2, for a sample of `pixels`.
    pub fn new(pixels: &[Rgba], flat: &[Rgba], size: usize, level: Level) -> Self {
        let (mut solid, soft): (Vec<Rgba>, Vec<Rgba>) = pixels.iter().partition(|pixel| pixel.a == 255);
        if solid.is_empty() {
            solid.push(Rgba::WHITE);
        }
        // By roots, so that a thin soft edge still gets a few entries.
        let [solid_share, soft_share] = [solid.len().isqrt(), soft.len().isqrt()];
        let soft_size = (size * soft_share).div_ceil(solid_share + soft_share).min(size - 1);
        let request = PaletteRequest { pixels: &solid, flat, given: &[], size, in_parallel: true, level };
        let mut entries = Palette::with_clear();
        for color in quantize::<3>(&PaletteRequest { size: size - soft_size, ..request }).colors {
            entries.add(color);
        }
        let opaque = Nearest::new(&entries.colors()[1..], u32::MAX, NearestTable::default(), level);
        if !soft.is_empty() {
            let pixels: Vec<Rgba> = soft.into_iter().map(premultiply).collect();
            let given = &opaque.colors()[1..];
            for color in quantize::<4>(&PaletteRequest { pixels: &pixels, flat: &[], given, ..request }).colors {
                entries.add(unpremultiply(color));
            }
        }
        let premultiplied = entries.colors().iter().map(|&color| levels(premultiply(color))).collect();
        Self { entries: Arc::new(entries), opaque, premultiplied, level }
    }

    /// A picture in the nearest entries.
    pub fn index(&self, picture: &Raster) -> Raster {
        let whole = picture.size().rect();
        let mut indices = Pixmap::blank(picture.size());
        let mut recent = vec![(Rgba::CLEAR, 0); 1 << RECENT_BITS];
        let mut buffer = Vec::new();
        dispatch!(self.level, _ => for y in whole.rows() {
            let row = picture.colors(y, whole.columns(), &mut buffer);
            self.opaque.index(row, indices.row_mut(y));
            for (index, &pixel) in indices.row_mut(y).iter_mut().zip(row).filter(|(_, pixel)| pixel.a % 255 != 0) {
                let slot = &mut recent[pixel.hash_slot(RECENT_BITS)];
                if slot.0 != pixel {
                    *slot = (pixel, self.nearest(pixel));
                }
                *index = slot.1;
            }
        });
        Raster::Indexed(indices, self.entries.clone())
    }

    #[inline(always)]
    fn nearest(&self, pixel: Rgba) -> u8 {
        let wanted = levels(premultiply(pixel));
        let distance = |entry: &[i32; 4]| (0..4).map(|channel| (entry[channel] - wanted[channel]).pow(2)).sum::<i32>();
        // With its index in the low byte, the least distance names the nearest.
        self.premultiplied.iter().zip(0..).map(|(entry, index)| distance(entry) << 8 | index).min().unwrap_or(0) as u8
    }
}

#[inline(always)]
fn levels(color: Rgba) -> [i32; 4] {
    color.channels().map(i32::from)
}

#[inline(always)]
fn premultiply(color: Rgba) -> Rgba {
    color.times(Rgba::new(color.a, color.a, color.a, 255))
}

fn unpremultiply(color: Rgba) -> Rgba {
    let alpha = u32::from(color.a).max(1);
    let [r, g, b] = [color.r, color.g, color.b].map(|level| ((u32::from(level) * 255 + alpha / 2) / alpha).min(255));
    Rgba::new(r as u8, g as u8, b as u8, color.a).normalized()
}
