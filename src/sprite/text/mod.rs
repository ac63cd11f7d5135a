//! Text, set in a font and made into cells.
//!
//! Whole text is one cell, and its outline another. While only part of it is revealed, each glyph is a cell.

mod border;
mod keys;
mod layout;

use std::{collections::HashMap, sync::Arc};

use self::keys::{Align, TextOutline};
pub(crate) use self::keys::{FontKeys, TextKeys};
use super::{CellId, DefId};
use crate::{
    base::{Files, Pixmap, Rect, Result, Rgba, Vec2, limits},
    keys::{At, Keys, Reader},
    sheet::{
        Art, Cell,
        font::{self, BuiltInFont, Font, Glyph},
    },
};

/// The range of a font's `size`.
const FONT_SIZES: std::ops::RangeInclusive<f64> = 1.0..=2048.0;

/// A glyph, and the pixel that its pen is at.
type PlacedGlyph = (Arc<Glyph>, [i32; 2]);

/// How a sprite's text is set.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TextStyle {
    /// A place in [`Typesetter::fonts`].
    font: usize,
    align: Align,
    width: Option<u32>,
    outline: Option<TextOutline>,
}

impl TextStyle {
    const PLAIN: Self = Self { font: 0, align: Align::Left, width: None, outline: None };
}

/// The cells that one text is drawn with.
pub(crate) struct TextBlock {
    /// All of it, from back to front. Empty if the text's own cell shows just that.
    pub whole: Vec<TextPart>,
    /// The same a glyph at a time.
    pub glyphs: Vec<TextPart>,
    /// How many characters it has, line breaks aside.
    pub characters: u32,
    /// How far its parts reach outside its box.
    pub overhang: Vec2,
}

/// One cell of a [`TextBlock`].
#[derive(Clone, Copy)]
pub(crate) struct TextPart {
    pub cell: CellId,
    /// Where its top left corner is in the text's box.
    pub corner: [i32; 2],
    /// It shows once more than this many characters do.
    pub character: u32,
    /// Its colour if it is an outline, in place of the sprite's.
    pub color: Option<Rgba>,
}

impl TextBlock {
    /// How many characters show at a `reveal`.
    pub fn revealed(&self, reveal: f64) -> u32 {
        /// So that a share such as 3/10, which is not exact, still gives 3 of 10.
        const ROUNDING_SLACK: f64 = 1e-6;
        ((reveal * f64::from(self.characters) + ROUNDING_SLACK) as u32).min(self.characters)
    }
}

/// Makes the cells of a scene's texts.
pub(crate) struct Typesetter {
    /// The built-in font and then the scene's, each with its name; `None` for one that failed to load.
    fonts: Vec<(String, Option<Box<dyn Font>>)>,
    /// By sprite, for those that have any key of [`TextKeys`].
    styles: HashMap<DefId, TextStyle>,
    /// The cell of each text, so that the same words are drawn only once.
    texts: HashMap<(String, TextStyle), CellId>,
    /// By font, glyph and subpixel step.
    glyphs: HashMap<(usize, u32, u32), (Arc<Glyph>, CellId)>,
    /// By the cell of a glyph, and the width.
    borders: HashMap<(CellId, u32), CellId>,
    /// What the pixels of all those cells take.
    pub bytes: u64,
}

impl Typesetter {
    pub fn new() -> Self {
        Self {
            fonts: vec![(String::new(), Some(Box::new(BuiltInFont)))],
            styles: HashMap::new(),
            texts: HashMap::new(),
            glyphs: HashMap::new(),
            borders: HashMap::new(),
            bytes: 0,
        }
    }

    /// Loads one entry of a scene's `fonts`.
    pub fn add_font(&mut self, name: &str, keys: &Keys<FontKeys>, files: &Files, reader: &mut Reader) {
        self.fonts.push((name.into(), open_font(keys, files, reader)));
    }

    /// Takes note of how a sprite's text is set.
    pub fn add_style(&mut self, sprite: DefId, keys: &TextKeys, reader: &mut Reader) {
        let names = || self.fonts.iter().skip(1).map(|(name, _)| name.as_str());
        let find = |name: &At<String>| {
            let place = names().position(|known| known == name.value);
            place.map(|place| place + 1).or_else(|| reader.unknown("font", name.borrowed(), names()))
        };
        let style = TextStyle {
            font: keys.font.as_ref().and_then(find).unwrap_or(TextStyle::PLAIN.font),
            align: keys.align.unwrap_or(Align::Left),
            width: keys.width.map(|width| width.0),
            outline: keys.outline,
        };
        self.styles.insert(sprite, style);
    }

    /// The cell that stands for a sprite's text, and the text's parts if it is new. New cells are added to `cells`.
    pub fn set(
        &mut self,
        sprite: DefId,
        text: &At<String>,
        cells: &mut Vec<Cell>,
        reader: &mut Reader,
    ) -> Option<(CellId, Option<TextBlock>)> {
        let style = self.styles.get(&sprite).copied().unwrap_or(TextStyle::PLAIN);
        // A font that failed to load has been reported.
        self.fonts[style.font].1.as_ref()?;
        let key = (text.value.clone(), style);
        if let Some(&id) = self.texts.get(&key) {
            return Some((id, None));
        }
        let (id, block) = reader.accept(text.span(), self.make(text, style, cells))?;
        self.texts.insert(key, id);
        Some((id, Some(block)))
    }

    fn make(&mut self, text: &str, style: TextStyle, cells: &mut Vec<Cell>) -> Result<(CellId, TextBlock)> {
        let font_name = match style.font {
            0 => "the built-in font covers Latin-1, and".into(),
            font => format!("the font `{}`", self.fonts[font].0),
        };
        let layout = layout::lay_out(text, self.font(style), &font_name, style.width, style.align)?;
        let mut placed = Vec::new();
        let mut letters = Vec::new();
        let mut borders = Vec::new();
        for laid in &layout.glyphs {
            let (glyph, cell) = self.glyph(style, laid.id, laid.subpixel, cells)?;
            let ink = glyph.ink(laid.pen);
            let letter = TextPart { cell, corner: [ink.left, ink.top], character: laid.character, color: None };
            if let Some(outline) = style.outline {
                borders.push(self.border(letter, outline, cells)?);
            }
            letters.push(letter);
            placed.push((glyph, laid.pen));
        }

        let text_box = layout.size.rect();
        let ink = placed.iter().map(|(glyph, pen)| glyph.ink(*pen)).fold(text_box, Rect::union);
        let placed: Arc<[PlacedGlyph]> = placed.into();
        let id = self.add_cell(flat_cell(placed.clone(), text_box)?, cells)?;
        let mut whole = Vec::new();
        if ink != text_box || style.outline.is_some() {
            let cell = if ink == text_box { id } else { self.add_cell(flat_cell(placed, ink)?, cells)? };
            let all_letters = TextPart { cell, corner: [ink.left, ink.top], character: 0, color: None };
            if let Some(outline) = style.outline {
                whole.push(self.border(all_letters, outline, cells)?);
            }
            whole.push(all_letters);
        }
        let border_width = style.outline.map_or(0, |outline| outline.width);
        let overhang = ink.size().to_vec2() - layout.size.to_vec2() + Vec2::splat(border_width.into());
        Ok((id, TextBlock { whole, glyphs: [borders, letters].concat(), characters: layout.characters, overhang }))
    }

    fn font(&self, style: TextStyle) -> &dyn Font {
        self.fonts[style.font].1.as_deref().unwrap_or(&BuiltInFont)
    }

    /// A glyph's picture, and its cell.
    fn glyph(
        &mut self,
        style: TextStyle,
        id: u32,
        subpixel: u32,
        cells: &mut Vec<Cell>,
    ) -> Result<(Arc<Glyph>, CellId)> {
        let key = (style.font, id, subpixel);
        if !self.glyphs.contains_key(&key) {
            let glyph = Arc::new(self.font(style).draw(id, subpixel)?);
            let shared = glyph.clone();
            let cell = Cell::new("", glyph.pixels.size(), move || Ok(Art::whole(shared.pixels.clone())));
            let cell = self.add_cell(cell, cells)?;
            self.glyphs.insert(key, (glyph, cell));
        }
        Ok(self.glyphs[&key].clone())
    }

    /// The part that outlines `letters`.
    fn border(&mut self, letters: TextPart, outline: TextOutline, cells: &mut Vec<Cell>) -> Result<TextPart> {
        let TextOutline { color, width } = outline;
        if !self.borders.contains_key(&(letters.cell, width)) {
            let inner = cells[letters.cell as usize].clone();
            let widened = |side: u32| u64::from(side + 2 * width);
            let size = limits::picture(widened(inner.size.width), widened(inner.size.height))?;
            let cell = Cell::new("", size, move || Ok(Art::whole(border::around(&inner.to_pixmap()?, width))));
            let cell = self.add_cell(cell, cells)?;
            self.borders.insert((letters.cell, width), cell);
        }
        let corner = letters.corner.map(|edge| edge - width as i32);
        Ok(TextPart { cell: self.borders[&(letters.cell, width)], corner, color: Some(color), ..letters })
    }

    fn add_cell(&mut self, cell: Cell, cells: &mut Vec<Cell>) -> Result<CellId> {
        self.bytes += (cell.size.area() * size_of::<Rgba>()) as u64;
        limits::ART.check(self.bytes)?;
        cells.push(cell);
        Ok(cells.len() as CellId - 1)
    }
}

fn open_font(keys: &Keys<FontKeys>, files: &Files, reader: &mut Reader) -> Option<Box<dyn Font>> {
    let file = keys.file.as_ref().or_else(|| keys.missing(reader, "a font needs a `file`"))?;
    if let Some(size) = keys.size.as_ref().filter(|size| !FONT_SIZES.contains(&size.value)) {
        let message = format!("a font's `size` runs from {} to {}", FONT_SIZES.start(), FONT_SIZES.end());
        return reader.refuse(size.span(), message);
    }
    let path = reader.sources.resolve(file, files);
    reader.accept(file.span(), path.and_then(|path| font::open(&path, keys.size.as_deref().copied(), files)))
}

/// A cell of what `glyphs` show within `window`.
fn flat_cell(glyphs: Arc<[PlacedGlyph]>, window: Rect) -> Result<Cell> {
    let size = limits::picture(window.size().width.into(), window.size().height.into())?;
    Ok(Cell::new("", size, move || {
        let mut canvas = Pixmap::blank(size);
        for (glyph, [x, y]) in glyphs.iter() {
            glyph.draw(&mut canvas, [x - window.left, y - window.top]);
        }
        Ok(Art::whole(canvas))
    }))
}

/// Whether the built-in font has this character.
pub(crate) fn in_font(character: char) -> bool {
    BuiltInFont.has(character)
}

/// White text in the built-in font.
pub(crate) fn text_cell(text: &str) -> Result<Cell> {
    let mut cells = Vec::new();
    let (id, _) = Typesetter::new().make(text, TextStyle::PLAIN, &mut cells)?;
    Ok(cells.swap_remove(id as usize))
}
