//! Fonts: the built-in one, BMFont files, and TrueType and OpenType files.

mod bitmap;
mod bmfont;
mod built_in;
#[cfg(feature = "built-in-font")]
mod built_in_glyphs;
mod distance_field;
#[cfg(feature = "outline-fonts")]
mod monochrome;
#[cfg(feature = "outline-fonts")]
mod outline;

use std::path::Path;

pub(super) use self::bitmap::{BitmapFont, BitmapGlyph, BitmapMetrics};
pub(crate) use self::built_in::BuiltInFont;
use crate::{
    base::{Files, InFile, Pixmap, Rect, Result, Rgba, Vec2},
    sheet::blend::LayerBlend,
};

/// How TrueType and OpenType files begin, and collections of them.
const OUTLINE_SIGNATURES: [&[u8]; 4] = [b"\0\x01\0\0", b"true", b"OTTO", b"ttcf"];
/// Placing smooth glyphs to a quarter of a pixel keeps their spacing even.
const SUBPIXEL_STEPS: u32 = 4;
/// A font that has no space gets one as wide as this letter, as in libGDX.
const AS_WIDE_AS_A_SPACE: char = 'l';

/// A font at one size. Lengths are in pixels, from the pen at the top of a line.
pub(crate) trait Font: Send + Sync {
    fn has(&self, character: char) -> bool;

    /// Whether it has a glyph that stands for any character that it lacks.
    fn has_fallback(&self) -> bool {
        false
    }

    /// From the top of one line to the top of the next.
    fn line_height(&self) -> u32;

    /// How many positions within a pixel it can draw a glyph at, along a line.
    fn subpixel_steps(&self) -> u32 {
        1
    }

    /// The glyphs of one line, kerned, from left to right.
    fn shape(&self, line: &[char]) -> Result<Vec<ShapedGlyph>>;

    /// The same for characters that are read from right to left.
    fn shape_right_to_left(&self, run: &[char]) -> Result<Vec<ShapedGlyph>> {
        let reversed: Vec<char> = run.iter().rev().map(|&character| mirrored(character)).collect();
        let mut glyphs = self.shape(&reversed)?;
        for glyph in &mut glyphs {
            glyph.character = run.len() - 1 - glyph.character;
        }
        Ok(glyphs)
    }

    /// The picture of a glyph that [`shape`](Self::shape) gave, with the pen so many subpixel steps into its pixel.
    fn draw(&self, id: u32, subpixel: u32) -> Result<Glyph>;
}

/// A bracket faces the other way in text that is read from right to left.
fn mirrored(character: char) -> char {
    const PAIRS: [(char, char); 5] = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>'), ('«', '»')];
    for (opening, closing) in PAIRS {
        if character == opening {
            return closing;
        }
        if character == closing {
            return opening;
        }
    }
    character
}

/// A glyph in a line.
pub(crate) struct ShapedGlyph {
    /// What its font calls it.
    pub id: u32,
    /// The place in the line of the first character that it stands for.
    pub character: usize,
    /// How far from the pen it is drawn.
    pub offset: Vec2,
    /// How far the pen then moves.
    pub advance: f64,
}

/// A glyph's picture, which is white unless the font has colours.
#[derive(Default)]
pub(crate) struct Glyph {
    pub pixels: Pixmap,
    /// Where its top left corner is.
    pub corner: [i32; 2],
}

impl Glyph {
    /// The pixels that it covers when the pen is at `pen`.
    pub fn ink(&self, pen: [i32; 2]) -> Rect {
        self.pixels.size().rect().shifted(pen[0] + self.corner[0], pen[1] + self.corner[1])
    }

    /// Draws it over what is on `canvas`, as far as it fits.
    pub fn draw(&self, canvas: &mut Pixmap, pen: [i32; 2]) {
        let ink = self.ink(pen);
        let shown = ink.intersection(canvas.size().rect());
        if !shown.is_empty() {
            LayerBlend::Normal.draw(canvas, &self.pixels.cropped(shown.shifted(-ink.left, -ink.top)), shown, 255);
        }
    }
}

/// A pixel of a glyph that has no colours of its own.
fn white(coverage: u8) -> Rgba {
    Rgba { a: coverage, ..Rgba::WHITE }.normalized()
}

/// Opens a font of any kind, going by its contents.
pub(crate) fn open(path: &Path, size: Option<f64>, files: &Files) -> Result<Box<dyn Font>> {
    if OUTLINE_SIGNATURES.iter().any(|signature| files.starts_with(path, signature)) {
        #[cfg(feature = "outline-fonts")]
        return Ok(Box::new(outline::OutlineFont::new(files.read(path)?, size).in_file(path)?));
        #[cfg(not(feature = "outline-fonts"))]
        return Err(crate::base::Error::without_feature("outline-fonts").in_file(path));
    }
    let font = bmfont::read(path, files).and_then(|font| font.at_size(size));
    Ok(Box::new(font.in_file(path)?))
}
