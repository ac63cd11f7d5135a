//! Text, set in a font and made into cells.
//!
//! Whole text is one cell, and its outline another. While only part of it is revealed, each glyph is a cell.

mod border;
mod keys;
mod layout;
mod paragraph;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::keys::{Align, TextOutline};
pub(crate) use self::keys::{FontKeys, TextKeys};
use super::{CellId, DefId};
use crate::{
    base::{Files, Pixmap, Rect, Result, Rgba, Vec2, limits},
    font::{self, BuiltInFont, Font, Glyph},
    keys::{At, Keys, Reader},
    sheet::Cell,
};

/// The range of a font's `size`.
const FONT_SIZES: std::ops::RangeInclusive<f64> = 1.0..=2048.0;

/// The pictures of a scene's texts are kept up to this many bytes. Later ones are deferred: made when a frame needs
/// them.
const KEPT_BYTES: u64 = 32 << 20;

/// A glyph's picture, and the cells that draw it.
struct TextGlyph {
    picture: Arc<Glyph>,
    cell: CellId,
    /// Its outline, if its text has one.
    border: Option<CellId>,
}

/// A glyph in a text. There is one for each character of a scene, so it is small.
struct PlacedGlyph {
    glyph: Arc<TextGlyph>,
    /// The pixel that its pen is at.
    pen: [i32; 2],
    /// The place in the text of its first character.
    character: u32,
}

impl PlacedGlyph {
    fn ink(&self) -> Rect {
        self.glyph.picture.ink(self.pen)
    }

    fn letter(&self) -> TextPart {
        let ink = self.ink();
        TextPart { cell: self.glyph.cell, corner: [ink.left, ink.top], character: self.character, color: None }
    }
}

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
    glyphs: Arc<[PlacedGlyph]>,
    outline: Option<TextOutline>,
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

impl TextPart {
    /// The part that outlines this one, given the cell of that outline.
    fn outlined(self, cell: CellId, outline: TextOutline) -> Self {
        let corner = self.corner.map(|edge| edge - outline.width as i32);
        Self { cell, corner, color: Some(outline.color), ..self }
    }
}

impl TextBlock {
    /// All of it a glyph at a time, from back to front.
    pub fn glyph_parts(&self) -> Vec<TextPart> {
        let mut parts = Vec::new();
        for placed in self.glyphs.iter() {
            if let Some((border, outline)) = placed.glyph.border.zip(self.outline) {
                parts.push(placed.letter().outlined(border, outline));
            }
        }
        parts.extend(self.glyphs.iter().map(PlacedGlyph::letter));
        parts
    }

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
    styles: FxHashMap<DefId, TextStyle>,
    /// The cell of each text, so that the same words are drawn only once.
    texts: FxHashMap<(String, TextStyle), CellId>,
    /// By font, glyph, subpixel step and the width of the outline.
    glyphs: FxHashMap<(usize, u32, u32, Option<u32>), Arc<TextGlyph>>,
    /// What the pictures of whole texts would take if all were kept.
    picture_bytes: u64,
    /// What the pixels of the cells that are kept take.
    pub bytes: u64,
}

impl Typesetter {
    pub fn new() -> Self {
        Self {
            fonts: vec![(String::new(), Some(Box::new(BuiltInFont)))],
            styles: FxHashMap::default(),
            texts: FxHashMap::default(),
            glyphs: FxHashMap::default(),
            picture_bytes: 0,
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

    /// Each text that has been set, and its cell, in no order.
    #[cfg(feature = "golden")]
    pub fn texts(&self) -> impl Iterator<Item = (&str, CellId)> {
        self.texts.iter().map(|((text, _), &cell)| (text.as_str(), cell))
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
        let mut glyphs = Vec::with_capacity(layout.glyphs.len());
        for laid in &layout.glyphs {
            let glyph = self.glyph(style, laid.id, laid.subpixel, cells)?;
            glyphs.push(PlacedGlyph { glyph, pen: laid.pen, character: laid.character });
        }
        let glyphs: Arc<[PlacedGlyph]> = glyphs.into();

        let text_box = layout.size.rect();
        let ink = glyphs.iter().map(PlacedGlyph::ink).fold(text_box, Rect::union);
        let id = self.add_picture(flat_cell(glyphs.clone(), text_box)?, cells)?;
        let mut whole = Vec::new();
        if ink != text_box || style.outline.is_some() {
            let cell = if ink == text_box { id } else { self.add_picture(flat_cell(glyphs.clone(), ink)?, cells)? };
            let letters = TextPart { cell, corner: [ink.left, ink.top], character: 0, color: None };
            if let Some(outline) = style.outline {
                let border = self.add_picture(border::cell(&cells[cell as usize], outline.width)?, cells)?;
                whole.push(letters.outlined(border, outline));
            }
            whole.push(letters);
        }
        let border_width = style.outline.map_or(0, |outline| outline.width);
        let overhang = ink.size().to_vec2() - layout.size.to_vec2() + Vec2::splat(border_width.into());
        Ok((id, TextBlock { whole, glyphs, outline: style.outline, characters: layout.characters, overhang }))
    }

    fn font(&self, style: TextStyle) -> &dyn Font {
        self.fonts[style.font].1.as_deref().unwrap_or(&BuiltInFont)
    }

    fn glyph(&mut self, style: TextStyle, id: u32, subpixel: u32, cells: &mut Vec<Cell>) -> Result<Arc<TextGlyph>> {
        let border_width = style.outline.map(|outline| outline.width);
        let key = (style.font, id, subpixel, border_width);
        if let Some(known) = self.glyphs.get(&key) {
            return Ok(known.clone());
        }
        let picture = Arc::new(self.font(style).draw(id, subpixel)?);
        let shared = picture.clone();
        let letter = Cell::drawn(picture.pixels.size(), move |rect| Ok(shared.pixels.cropped(rect)));
        let border = match border_width {
            Some(width) => Some(self.add_cell(border::cell(&letter, width)?, cells)?),
            None => None,
        };
        let glyph = Arc::new(TextGlyph { picture, cell: self.add_cell(letter, cells)?, border });
        self.glyphs.insert(key, glyph.clone());
        Ok(glyph)
    }

    /// Adds the cell of a whole text, or of its outline.
    fn add_picture(&mut self, mut cell: Cell, cells: &mut Vec<Cell>) -> Result<CellId> {
        self.picture_bytes += pixel_bytes(&cell);
        cell.is_deferred = self.picture_bytes > KEPT_BYTES;
        self.add_cell(cell, cells)
    }

    fn add_cell(&mut self, cell: Cell, cells: &mut Vec<Cell>) -> Result<CellId> {
        if !cell.is_deferred {
            self.bytes += pixel_bytes(&cell);
            limits::ART.check(self.bytes)?;
        }
        cells.push(cell);
        Ok(cells.len() as CellId - 1)
    }
}

fn pixel_bytes(cell: &Cell) -> u64 {
    (cell.size.area() * size_of::<Rgba>()) as u64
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
    Ok(Cell::drawn(size, move |part| {
        let part = part.shifted(window.left, window.top);
        let mut canvas = Pixmap::blank(part.size());
        for PlacedGlyph { glyph, pen: [x, y], .. } in glyphs.iter() {
            glyph.picture.draw(&mut canvas, [x - part.left, y - part.top]);
        }
        Ok(canvas)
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
