//! The built-in pixel font.

use std::convert::Infallible;

use embedded_graphics::{
    Drawable, Pixel,
    mono_font::{MonoTextStyle, iso_8859_1::FONT_6X10},
    pixelcolor::BinaryColor,
    prelude::{DrawTarget, OriginDimensions, Point},
    text::{Baseline, Text},
};

use super::{Font, Glyph, ShapedGlyph};
use crate::base::{Pixmap, Result, Rgba, Size, Vec2};

const GLYPH_SIZE: Size = Size::new(FONT_6X10.character_size.width, FONT_6X10.character_size.height);

/// Latin-1, at 6 by 10 pixels a character.
pub(crate) struct BuiltInFont;

impl Font for BuiltInFont {
    fn has(&self, character: char) -> bool {
        matches!(character, ' '..='~' | '\u{a0}'..='ÿ')
    }

    fn line_height(&self) -> u32 {
        GLYPH_SIZE.height
    }

    fn shape(&self, line: &[char]) -> Result<Vec<ShapedGlyph>> {
        let advance = GLYPH_SIZE.width.into();
        let glyph =
            |(character, &id): (usize, &char)| ShapedGlyph { id: id.into(), character, offset: Vec2::ZERO, advance };
        Ok(line.iter().enumerate().map(glyph).collect())
    }

    fn draw(&self, id: u32, _: u32) -> Result<Glyph> {
        let character = String::from_iter(char::from_u32(id));
        let mut canvas = GlyphCanvas(Pixmap::blank(GLYPH_SIZE));
        let style = MonoTextStyle::new(&FONT_6X10, BinaryColor::On);
        let Ok(_) = Text::with_baseline(&character, Point::zero(), style, Baseline::Top).draw(&mut canvas);
        Ok(Glyph { pixels: canvas.0, corner: [0; 2] })
    }
}

/// A picture that the font library can draw on.
struct GlyphCanvas(Pixmap);

impl OriginDimensions for GlyphCanvas {
    fn size(&self) -> embedded_graphics::prelude::Size {
        FONT_6X10.character_size
    }
}

impl DrawTarget for GlyphCanvas {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(point, _) in pixels {
            self.0[(point.x as u32, point.y as u32)] = Rgba::WHITE;
        }
        Ok(())
    }
}
