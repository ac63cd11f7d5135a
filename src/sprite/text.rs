//! Text in the built-in pixel font.

use std::convert::Infallible;

use embedded_graphics::{
    Drawable, Pixel,
    mono_font::{MonoTextStyle, iso_8859_1::FONT_6X10},
    pixelcolor::BinaryColor,
    prelude::{DrawTarget, OriginDimensions, Point},
    text::{Baseline, Text},
};

use crate::{
    base::{Pixmap, Rgba, limits},
    sheet::{Art, Cell},
};

/// Whether the font, which covers Latin-1, has this character.
pub(crate) fn in_font(character: char) -> bool {
    matches!(character, ' '..='~' | '\u{a0}'..='ÿ')
}

/// White text on nothing, 6 by 10 pixels a character.
pub(crate) fn text_cell(text: &str) -> Result<Cell, String> {
    if let Some(missing) = text.lines().flat_map(str::chars).find(|&character| !in_font(character)) {
        return Err(format!("the built-in font covers Latin-1, and has no {missing:?}"));
    }
    let columns = text.lines().map(|line| line.chars().count()).max().unwrap_or(0).max(1) as u64;
    let rows = text.lines().count().max(1) as u64;
    let glyph = FONT_6X10.character_size;
    let size = limits::picture(columns * u64::from(glyph.width), rows * u64::from(glyph.height))?;
    let text = text.to_owned();
    Ok(Cell::new("", size, move || {
        let mut canvas = TextCanvas(Pixmap::blank(size));
        let style = MonoTextStyle::new(&FONT_6X10, BinaryColor::On);
        let Ok(_) = Text::with_baseline(&text, Point::zero(), style, Baseline::Top).draw(&mut canvas);
        Ok(Art::whole(canvas.0))
    }))
}

/// A picture that the font library can draw on.
struct TextCanvas(Pixmap);

impl OriginDimensions for TextCanvas {
    fn size(&self) -> embedded_graphics::prelude::Size {
        (self.0.size().width, self.0.size().height).into()
    }
}

impl DrawTarget for TextCanvas {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(point, _) in pixels {
            self.0[(point.x as u32, point.y as u32)] = Rgba::WHITE;
        }
        Ok(())
    }
}
