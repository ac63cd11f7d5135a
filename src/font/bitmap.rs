//! A font whose glyphs are cut from images, as BMFont describes one.

use std::{collections::HashMap, sync::OnceLock};

use super::{Font, Glyph, ShapedGlyph};
use crate::{
    base::{Diagnostic, Error, Pixmap, Rect, Result, Rgba, Vec2, limits},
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
    pub glyphs: HashMap<u32, BitmapGlyph>,
    /// What is added to the advance of the first of two glyphs.
    pub kerning: HashMap<[u32; 2], i32>,
}

/// Where a glyph is on its page, and where it goes.
pub(crate) struct BitmapGlyph {
    pub page: u32,
    pub rect: Rect,
    /// The channels that hold it, with a bit for each.
    pub channels: u32,
    pub corner: [i32; 2],
    pub advance: i32,
}

/// A BMFont file with its pages.
pub(crate) struct BitmapFont {
    metrics: BitmapMetrics,
    pages: HashMap<u32, FontPage>,
    /// A whole-number enlargement.
    scale: u32,
}

/// One image of glyphs.
struct FontPage {
    image: Cell,
    /// Whether it is all opaque grey, in which case brightness stands for coverage. Set when first needed.
    is_coverage: OnceLock<bool>,
}

impl BitmapFont {
    pub fn new(metrics: BitmapMetrics, images: HashMap<u32, Cell>) -> Self {
        let pages = images.into_iter().map(|(id, image)| (id, FontPage { image, is_coverage: OnceLock::new() }));
        Self { metrics, pages: pages.collect(), scale: 1 }
    }

    /// The font at its own size, or at a whole multiple of that.
    pub(super) fn at_size(self, size: Option<f64>) -> Result<Self> {
        let Some(size) = size else { return Ok(self) };
        let own = if self.metrics.size == 0 { self.metrics.line_height } else { self.metrics.size };
        let scale = size / f64::from(own.max(1));
        if scale.fract() != 0.0 {
            let message = format!("this bitmap font has size {own}, and can be enlarged only by a whole number");
            return Err(Diagnostic::new(message).with_hint("leave out `size`, and `scale` the sprite").into());
        }
        Ok(Self { scale: scale as u32, ..self })
    }

    fn id_of(&self, character: char) -> u32 {
        if self.has(character) { character.into() } else { FALLBACK }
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
        self.metrics.line_height * self.scale
    }

    fn shape(&self, line: &[char]) -> Result<Vec<ShapedGlyph>> {
        let mut shaped = Vec::with_capacity(line.len());
        for (place, &character) in line.iter().enumerate() {
            let id = self.id_of(character);
            let kerning = line.get(place + 1).and_then(|&next| self.metrics.kerning.get(&[id, self.id_of(next)]));
            let advance = self.metrics.glyphs.get(&id).map_or(0, |glyph| glyph.advance) + kerning.unwrap_or(&0);
            let advance = f64::from(advance) * f64::from(self.scale);
            shaped.push(ShapedGlyph { id, character: place, offset: Vec2::ZERO, advance });
        }
        Ok(shaped)
    }

    fn draw(&self, id: u32, _: u32) -> Result<Glyph> {
        let Some(glyph) = self.metrics.glyphs.get(&id).filter(|glyph| !glyph.rect.is_empty()) else {
            return Ok(Glyph::default());
        };
        let page = self.pages.get(&glyph.page);
        let page = page.ok_or_else(|| Error::new(format!("the font names no image for its page {}", glyph.page)))?;
        let enlarged = |side: u32| u64::from(side) * u64::from(self.scale);
        let size = limits::picture(enlarged(glyph.rect.size().width), enlarged(glyph.rect.size().height))?;
        let art = page.image.art()?;
        let is_coverage = *page.is_coverage.get_or_init(|| {
            let is_opaque_grey = |pixel: &Rgba| pixel.a == 255 && pixel.r == pixel.g && pixel.g == pixel.b;
            art.rect() == page.image.size.rect() && art.pixels().pixels().iter().all(is_opaque_grey)
        });
        let stored = art.cropped(glyph.rect);
        let pixels = Pixmap::from_fn(size, |x, y| {
            let pixel = stored[(x / self.scale, y / self.scale)];
            let coverage = match (self.metrics.is_packed, glyph.channels) {
                (true, BLUE) => pixel.b,
                (true, GREEN) => pixel.g,
                (true, RED) => pixel.r,
                (true, ALPHA) => pixel.a,
                _ if is_coverage => pixel.r,
                _ => return pixel,
            };
            Rgba { a: coverage, ..Rgba::WHITE }.normalized()
        });
        Ok(Glyph { pixels, corner: glyph.corner.map(|distance| distance * self.scale as i32) })
    }
}
