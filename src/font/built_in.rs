//! The built-in pixel font.

use super::{Font, Glyph, ShapedGlyph};
use crate::base::{Result, Size, Vec2};

const GLYPH_SIZE: Size = Size::new(6, 10);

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

    #[cfg(feature = "built-in-font")]
    fn draw(&self, id: u32, _: u32) -> Result<Glyph> {
        Ok(Glyph { pixels: super::built_in_glyphs::draw(id, GLYPH_SIZE), corner: [0; 2] })
    }

    #[cfg(not(feature = "built-in-font"))]
    fn draw(&self, _: u32, _: u32) -> Result<Glyph> {
        Err(crate::base::Error::without_feature("built-in-font"))
    }
}
