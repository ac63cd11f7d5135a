//! The pixels of the built-in font, from `embedded-graphics`.

use std::convert::Infallible;

use embedded_graphics::{
    Drawable, Pixel,
    mono_font::{MonoTextStyle, iso_8859_1::FONT_6X10},
    pixelcolor::BinaryColor,
    prelude::{DrawTarget, OriginDimensions, Point},
    text::{Baseline, Text},
};

use crate::base::{Pixmap, Rgba, Size};

/// The character with this code, in white.
pub(super) fn draw(code: u32, size: Size) -> Pixmap {
    let character = String::from_iter(char::from_u32(code));
    let mut canvas = GlyphCanvas(Pixmap::blank(size));
    let style = MonoTextStyle::new(&FONT_6X10, BinaryColor::On);
    let Ok(_) = Text::with_baseline(&character, Point::zero(), style, Baseline::Top).draw(&mut canvas);
    canvas.0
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
