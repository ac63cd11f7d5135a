//! Breaks text into lines, and finds where each glyph goes.

use std::ops::Range;

use super::{keys::Align, paragraph::Paragraph};
use crate::{
    base::{Result, Size, limits},
    font::{Font, ShapedGlyph},
};

/// Text that has been set in a font.
pub(super) struct TextLayout {
    /// Its box: from the pen's start to its end, and from the top of the first line to the bottom of the last.
    pub size: Size,
    pub glyphs: Vec<LaidGlyph>,
    /// How many characters it has, line breaks aside.
    pub characters: u32,
}

/// A glyph in a [`TextLayout`].
pub(super) struct LaidGlyph {
    pub id: u32,
    /// The pixel that the pen is in, at the top of the line, and how many of the font's steps into it.
    pub pen: [i32; 2],
    pub subpixel: u32,
    /// The place in the text of its first character.
    pub character: u32,
}

/// Sets `text`, wrapped if there is a `width`. `font_name` is for a message.
pub(super) fn lay_out(
    text: &str,
    font: &dyn Font,
    font_name: &str,
    width: Option<u32>,
    align: Align,
) -> Result<TextLayout> {
    limits::CELLS.check(text.len() as u64)?;
    // Each line's glyphs, and the place in the text of its first character.
    let mut lines = Vec::new();
    let mut characters = 0;
    for paragraph in text.lines() {
        let paragraph = in_font(paragraph, font, font_name)?;
        let paragraph = Paragraph::new(&paragraph);
        let glyphs = paragraph.shape(0..paragraph.characters.len(), font)?;
        match width {
            None => lines.push((glyphs, characters)),
            Some(width) => {
                for line in wrapped(&paragraph.characters, &glyphs, width.into()) {
                    lines.push((paragraph.shape(line.clone(), font)?, characters + line.start));
                }
            }
        }
        characters += paragraph.characters.len();
    }

    let widest = lines.iter().map(|(glyphs, _)| length(glyphs)).fold(0.0, f64::max);
    let box_width = match width {
        Some(width) => width.into(),
        None if widest == 0.0 => length(&font.shape(&[' '])?).max(1.0),
        None => widest,
    };
    limits::SIDE.check(widest as u64)?;
    let size = limits::picture(box_width.ceil() as u64, lines.len().max(1) as u64 * u64::from(font.line_height()))?;

    let steps = font.subpixel_steps() as i32;
    let mut laid = Vec::new();
    for (row, (glyphs, first_character)) in lines.into_iter().enumerate() {
        let spare = f64::from(size.width) - length(&glyphs);
        let mut pen = match align {
            Align::Left => 0.0,
            Align::Center => (spare / 2.0).floor(),
            Align::Right => spare.floor(),
        };
        for glyph in glyphs {
            limits::IMAGE_SIDE.check((pen.abs() + glyph.offset.length()) as u64)?;
            let x_in_steps = ((pen + glyph.offset.x) * f64::from(steps)).round() as i32;
            let y = row as i32 * font.line_height() as i32 + glyph.offset.y.round() as i32;
            laid.push(LaidGlyph {
                id: glyph.id,
                pen: [x_in_steps.div_euclid(steps), y],
                subpixel: x_in_steps.rem_euclid(steps) as u32,
                character: (first_character + glyph.character) as u32,
            });
            pen += glyph.advance;
        }
    }
    Ok(TextLayout { size, glyphs: laid, characters: characters as u32 })
}

fn length(glyphs: &[ShapedGlyph]) -> f64 {
    glyphs.iter().map(|glyph| glyph.advance).sum()
}

/// A paragraph with plain characters in place of any typographer's marks that the font lacks.
fn in_font(paragraph: &str, font: &dyn Font, font_name: &str) -> Result<String, String> {
    let mut characters = String::new();
    for character in paragraph.chars() {
        if font.has(character) {
            characters.push(character);
        } else if let Some(plain) = plain_form(character).filter(|plain| plain.chars().all(|each| font.has(each))) {
            characters.push_str(plain);
        } else if font.has_fallback() {
            characters.push(character);
        } else {
            return Err(format!("{font_name} has no {character:?}"));
        }
    }
    Ok(characters)
}

/// What a typewriter has for the marks that word processors put in.
fn plain_form(character: char) -> Option<&'static str> {
    Some(match character {
        '‘' | '’' | '‚' | '′' => "'",
        '“' | '”' | '„' | '″' => "\"",
        '\u{2010}'..='\u{2015}' | '−' => "-",
        '…' => "...",
        '\u{a0}' | '\u{2009}' | '\u{202f}' => " ",
        _ => return None,
    })
}

/// The characters of each line of a paragraph whose `glyphs` have been set in one line.
///
/// A line breaks at spaces, which are dropped, or after a hyphen. A word that is too long breaks where it must.
fn wrapped(paragraph: &[char], glyphs: &[ShapedGlyph], width: f64) -> Vec<Range<usize>> {
    let mut advances = vec![0.0; paragraph.len()];
    for glyph in glyphs {
        advances[glyph.character] += glyph.advance;
    }
    let mut lines = Vec::new();
    let mut start = 0;
    loop {
        let mut used = 0.0;
        let mut last_break = None;
        let mut place = start;
        while place < paragraph.len() {
            if place > start && (paragraph[place] == ' ' || paragraph[place - 1] == '-') {
                last_break = Some(place);
            }
            used += advances[place];
            if used > width && place > start {
                break;
            }
            place += 1;
        }
        let end = if place == paragraph.len() { place } else { last_break.unwrap_or(place) };
        let trailing_spaces = paragraph[start..end].iter().rev().take_while(|&&character| character == ' ').count();
        lines.push(start..end - trailing_spaces);
        start = end + paragraph[end..].iter().take_while(|&&character| character == ' ').count();
        if start == paragraph.len() {
            return lines;
        }
    }
}
