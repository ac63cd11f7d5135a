//! Sets a line of text whose words may be read in either direction, by Unicode's bidirectional algorithm.

use std::ops::Range;

use unicode_bidi::ParagraphBidiInfo;

use crate::{
    base::Result,
    font::{Font, ShapedGlyph},
};

/// The text between two line breaks. Its first letter says which way it is read as a whole.
pub(super) struct Paragraph<'a> {
    pub characters: Vec<char>,
    /// Where each character begins in the text, in bytes, and then where the text ends.
    offsets: Vec<usize>,
    /// `None` if it is all read from left to right.
    directions: Option<ParagraphBidiInfo<'a>>,
}

impl<'a> Paragraph<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut offsets, characters): (Vec<usize>, Vec<char>) = text.char_indices().unzip();
        offsets.push(text.len());
        let directions = (!text.is_ascii()).then(|| ParagraphBidiInfo::new(text, None));
        Self { characters, offsets, directions: directions.filter(ParagraphBidiInfo::has_rtl) }
    }

    /// The glyphs of the characters in `line`, from left to right. Each names its character by its place in the line.
    pub fn shape(&self, line: Range<usize>, font: &dyn Font) -> Result<Vec<ShapedGlyph>> {
        let Some(directions) = self.directions.as_ref().filter(|_| !line.is_empty()) else {
            return font.shape(&self.characters[line]);
        };
        let place_of = |offset: usize| self.offsets.partition_point(|&start| start < offset);
        let (levels, runs) = directions.visual_runs(self.offsets[line.start]..self.offsets[line.end]);
        let mut glyphs = Vec::new();
        for run in runs {
            let first = place_of(run.start);
            let characters = &self.characters[first..place_of(run.end)];
            let is_reversed = levels[run.start].is_rtl();
            let shaped = if is_reversed { font.shape_right_to_left(characters)? } else { font.shape(characters)? };
            for glyph in shaped {
                glyphs.push(ShapedGlyph { character: first - line.start + glyph.character, ..glyph });
            }
        }
        Ok(glyphs)
    }
}
