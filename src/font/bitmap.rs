//! A font whose glyphs are cut from images, as BMFont describes one.

use std::{collections::HashMap, sync::OnceLock};

use super::{AS_WIDE_AS_A_SPACE, Font, Glyph, SUBPIXEL_STEPS, ShapedGlyph, distance_field::DistanceField, white};
use crate::{
    base::{Diagnostic, Error, Pixmap, Rect, Result, Rgba, Size, Vec2, limits},
    sheet::Cell,
};

/// The id of the glyph for any character that the font lacks. Files write it as -1.
const FALLBACK: u32 = u32::MAX;

// The channels of a page, as a glyph names them.
const BLUE: u32 = 1;
const GREEN: u32 = 2;
const RED: u32 = 4;
const ALPHA: u32 = 8;

/// All that a BMFont file says but for its pages. Ids are Unicode code points.
#[derive(Default)]
pub(crate) struct BitmapMetrics {
    /// The size that it was made at; 0 if it does not say.
    pub size: u32,
    pub line_height: u32,
    /// Whether each channel of a page holds other glyphs.
    pub is_packed: bool,
    /// Whether its glyphs have a border.
    pub has_outline: bool,
    /// Whether one channel holds both a glyph, in its upper levels, and any border, in its lower ones.
    pub shares_channel: bool,
    pub distance_field: Option<DistanceField>,
    pub glyphs: HashMap<u32, BitmapGlyph>,
    /// What is added to the advance of the first of two glyphs.
    pub kerning: HashMap<[u32; 2], f64>,
}

impl BitmapMetrics {
    /// Adds a space if there is none. Without the usual letter, it is as wide as the first that is drawn.
    fn supply_space(&mut self) {
        let drawn = self.glyphs.iter().filter(|(_, glyph)| !glyph.rect.is_empty());
        let first = drawn.min_by_key(|&(id, _)| id).map(|(_, glyph)| glyph);
        let advance = self.glyphs.get(&AS_WIDE_AS_A_SPACE.into()).or(first).map_or(0.0, |glyph| glyph.advance);
        self.glyphs.entry(' '.into()).or_insert(BitmapGlyph { advance, ..BitmapGlyph::default() });
    }
}

/// Where a glyph is on its page, and where it goes. Only a distance field uses fractions of a pixel.
#[derive(Default)]
pub(crate) struct BitmapGlyph {
    pub page: u32,
    pub rect: Rect,
    /// The channels that hold it, with a bit for each.
    pub channels: u32,
    pub corner: Vec2,
    pub advance: f64,
}

/// A BMFont file with its pages.
pub(crate) struct BitmapFont {
    metrics: BitmapMetrics,
    pages: HashMap<u32, FontPage>,
    /// A whole number, unless it is a distance field.
    scale: f64,
}

/// One image of glyphs.
struct FontPage {
    image: Cell,
    /// Whether it is all opaque grey, in which case brightness stands for alpha. Set when first needed.
    is_grey: OnceLock<bool>,
}

impl FontPage {
    /// A rectangle as the file has it. A cell's art would lose the colour channels wherever alpha is 0.
    fn stored(&self, rect: Rect) -> Result<Pixmap> {
        self.image.reserve()?;
        self.image.cropped(rect)
    }

    fn is_grey(&self) -> bool {
        let is_opaque_grey = |pixel: &Rgba| pixel.a == 255 && pixel.r == pixel.g && pixel.g == pixel.b;
        let Size { width, height } = self.image.size;
        let mut rows = (0..height).map(|y| self.stored(Rect::new(0, y as i32, width, 1)));
        *self.is_grey.get_or_init(|| rows.all(|row| row.is_ok_and(|row| row.pixels().iter().all(is_opaque_grey))))
    }
}

impl BitmapFont {
    pub fn new(mut metrics: BitmapMetrics, images: HashMap<u32, Cell>) -> Self {
        metrics.supply_space();
        let pages = images.into_iter().map(|(id, image)| (id, FontPage { image, is_grey: OnceLock::new() }));
        Self { metrics, pages: pages.collect(), scale: 1.0 }
    }

    /// The font at its own size, or at a whole multiple of that. A distance field can have any size.
    pub(super) fn at_size(self, size: Option<f64>) -> Result<Self> {
        let Some(size) = size else { return Ok(self) };
        let own = if self.metrics.size == 0 { self.metrics.line_height } else { self.metrics.size };
        let scale = size / f64::from(own.max(1));
        if scale.fract() != 0.0 && self.metrics.distance_field.is_none() {
            let message = format!("this bitmap font has size {own}, and can be enlarged only by a whole number");
            return Err(Diagnostic::new(message).with_hint("leave out `size`, and `scale` the sprite").into());
        }
        Ok(Self { scale, ..self })
    }

    fn id_of(&self, character: char) -> u32 {
        if self.has(character) { character.into() } else { FALLBACK }
    }

    /// A length from the file, at the font's size.
    fn scaled(&self, length: f64) -> f64 {
        let is_exact = self.metrics.distance_field.is_some();
        self.scale * if is_exact { length } else { length.round() }
    }

    /// The colour that a pixel of a glyph in these `channels` stands for.
    fn color(&self, stored: Rgba, channels: u32, is_grey: bool) -> Rgba {
        let has_border = self.metrics.has_outline && self.metrics.shares_channel;
        let level = match (self.metrics.is_packed, channels) {
            (true, BLUE) => stored.b,
            (true, GREEN) => stored.g,
            (true, RED) => stored.r,
            (true, ALPHA) => stored.a,
            _ if is_grey => stored.r,
            (false, _) if has_border => stored.a,
            _ => return stored.normalized(),
        };
        if !has_border {
            return white(level);
        }
        // The lower levels fade a black border in, and the upper ones turn it white.
        let brightness = level.saturating_sub(u8::MAX - level);
        Rgba::new(brightness, brightness, brightness, level.saturating_mul(2))
    }
}

impl Font for BitmapFont {
    fn has(&self, character: char) -> bool {
        self.metrics.glyphs.contains_key(&character.into())
    }

    fn has_fallback(&self) -> bool {
        self.metrics.glyphs.contains_key(&FALLBACK)
    }

    fn line_height(&self) -> u32 {
        self.scaled(self.metrics.line_height.into()).round().max(1.0) as u32
    }

    fn subpixel_steps(&self) -> u32 {
        if self.metrics.distance_field.is_some() { SUBPIXEL_STEPS } else { 1 }
    }

    fn shape(&self, line: &[char]) -> Result<Vec<ShapedGlyph>> {
        let mut shaped = Vec::with_capacity(line.len());
        for (place, &character) in line.iter().enumerate() {
            let id = self.id_of(character);
            let kerning = line.get(place + 1).and_then(|&next| self.metrics.kerning.get(&[id, self.id_of(next)]));
            let advance = self.metrics.glyphs.get(&id).map_or(0.0, |glyph| glyph.advance);
            let advance = self.scaled(advance) + self.scaled(*kerning.unwrap_or(&0.0));
            shaped.push(ShapedGlyph { id, character: place, offset: Vec2::ZERO, advance });
        }
        Ok(shaped)
    }

    fn draw(&self, id: u32, subpixel: u32) -> Result<Glyph> {
        let Some(glyph) = self.metrics.glyphs.get(&id).filter(|glyph| !glyph.rect.is_empty()) else {
            return Ok(Glyph::default());
        };
        let page = self.pages.get(&glyph.page);
        let page = page.ok_or_else(|| Error::new(format!("the font names no image for its page {}", glyph.page)))?;
        let Size { width, height } = glyph.rect.size();
        limits::picture(width.into(), height.into())?;
        if let Some(field) = self.metrics.distance_field {
            let shift = Vec2::new(f64::from(subpixel) / f64::from(SUBPIXEL_STEPS), 0.0);
            return field.draw(
                &page.stored(glyph.rect)?,
                page.is_grey(),
                glyph.corner + shift / self.scale,
                self.scale,
            );
        }
        let scale = self.scale as u32;
        let size = limits::picture(u64::from(width) * u64::from(scale), u64::from(height) * u64::from(scale))?;
        let stored = page.stored(glyph.rect)?;
        let is_grey = page.is_grey();
        let pixels = Pixmap::from_fn(size, |x, y| self.color(stored[(x / scale, y / scale)], glyph.channels, is_grey));
        Ok(Glyph { pixels, corner: glyph.corner.to_array().map(|distance| self.scaled(distance) as i32) })
    }
}
