//! TrueType and OpenType fonts.
//!
//! Glyphs are not hinted, and are filled in fixed point, so they are the same on every machine.

use std::ops::Range;

use harfrust::{Buffer, Direction, ShapeOptions, ShaperFont};
use skrifa::{DrawMemory, GlyphId, PathSink, ScalerFont};
use zeno::{Command, Mask, PathBuilder};

use super::{AS_WIDE_AS_A_SPACE, Font, Glyph, SUBPIXEL_STEPS, ShapedGlyph, monochrome, white};
use crate::base::{Area, Error, Pixmap, Result, Vec2, limits};

/// In pixels to the em.
const DEFAULT_SIZE: f64 = 16.0;
/// Characters that have a curve or a slope in any font but a pixel font.
const ROUND_CHARACTERS: &str = "OSoes08";
/// A line of a pixel font is level or upright to within this slope, since some are drawn a little off the grid.
const MOST_SLOPE: f32 = 0.1;

/// The id of the space of a font that has none. No font has a glyph with this id, so nothing is drawn.
const SUPPLIED_SPACE: u32 = u32::MAX;

/// A font file at one size.
pub(super) struct OutlineFont {
    font: skrifa::Font,
    scaler: ScalerFont,
    pixels_per_unit: f64,
    /// From the top of a line to its baseline.
    ascent: i32,
    line_height: u32,
    /// Whether its glyphs are made of squares. Each pixel is then either drawn or not, and the pen keeps to whole ones.
    is_pixel_font: bool,
}

impl OutlineFont {
    pub fn new(file: Vec<u8>, size: Option<f64>) -> Result<Self> {
        let size = size.unwrap_or(DEFAULT_SIZE);
        let font = skrifa::Font::new(file, 0).ok_or_else(|| Error::new("this font is damaged"))?;
        let scaler = ScalerFont::force_unhinted(font.clone(), Some(size as f32));
        let line = scaler.metrics().h_line().filter(|_| scaler.outline_source().is_some());
        let line = line.ok_or_else(|| Error::new("this font is damaged, or has no outlines"))?;
        let line_height = (line.ascender - line.descender + line.line_gap).round().max(1.0) as u32;
        limits::SIDE.check(line_height.max(line.ascender.abs() as u32).into())?;
        let mut font = Self {
            pixels_per_unit: size / f64::from(font.units_per_em().max(1)),
            font,
            scaler,
            ascent: line.ascender.round() as i32,
            line_height,
            is_pixel_font: false,
        };
        let samples = ROUND_CHARACTERS.chars().filter_map(|character| font.glyph_of(character));
        let paths: Vec<GlyphPath> = samples.filter_map(|glyph| font.path(glyph).ok()).collect();
        font.is_pixel_font = !paths.is_empty() && paths.iter().all(|path| !path.has_slope);
        Ok(font)
    }

    fn glyph_of(&self, character: char) -> Option<GlyphId> {
        self.font.charmap().map_unicode(character).filter(|&glyph| glyph != GlyphId::NOTDEF)
    }

    fn path(&self, glyph: GlyphId) -> Result<GlyphPath> {
        let mut path = GlyphPath::default();
        if let Some(outline) = self.scaler.outline(glyph) {
            let drawn = outline.draw(DrawMemory::Scratch, &mut path);
            drawn.map_err(|error| Error::new(format!("a glyph of this font is damaged: {error}")))?;
        }
        Ok(path)
    }

    /// The glyphs of characters that are all read in one direction, from left to right.
    fn shape_in(&self, direction: Direction, characters: &[char]) -> Result<Vec<ShapedGlyph>> {
        let mut runs = script_runs(characters);
        if direction == Direction::RightToLeft {
            runs.reverse();
        }
        let mut glyphs = Vec::new();
        for run in runs {
            let mut buffer = Buffer::new();
            for place in run {
                buffer.push(characters[place].into(), place as u32);
            }
            buffer.set_direction(direction);
            buffer.guess_segment_properties();
            let shaped = harfrust::shape(&ShaperFont::new(&self.font), &mut buffer, ShapeOptions::new());
            shaped.map_err(|error| Error::new(format!("the font cannot set this text: {error}")))?;
            for (info, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
                glyphs.push(ShapedGlyph {
                    id: info.glyph_id,
                    character: info.cluster as usize,
                    offset: Vec2::new(self.to_pixels(position.x_offset), -self.to_pixels(position.y_offset)),
                    advance: self.to_pixels(position.x_advance),
                });
            }
        }
        if self.glyph_of(' ').is_none() {
            for glyph in glyphs.iter_mut().filter(|glyph| characters[glyph.character] == ' ') {
                glyph.id = SUPPLIED_SPACE;
                glyph.advance = self.shape(&[AS_WIDE_AS_A_SPACE])?.iter().map(|letter| letter.advance).sum();
            }
        }
        Ok(glyphs)
    }

    fn to_pixels(&self, units: i32) -> f64 {
        let pixels = f64::from(units) * self.pixels_per_unit;
        if self.is_pixel_font { pixels.round() } else { pixels }
    }
}

impl Font for OutlineFont {
    fn has(&self, character: char) -> bool {
        character == ' ' || self.glyph_of(character).is_some()
    }

    fn line_height(&self) -> u32 {
        self.line_height
    }

    fn subpixel_steps(&self) -> u32 {
        if self.is_pixel_font { 1 } else { SUBPIXEL_STEPS }
    }

    fn shape(&self, line: &[char]) -> Result<Vec<ShapedGlyph>> {
        self.shape_in(Direction::LeftToRight, line)
    }

    fn shape_right_to_left(&self, run: &[char]) -> Result<Vec<ShapedGlyph>> {
        self.shape_in(Direction::RightToLeft, run)
    }

    fn draw(&self, id: u32, subpixel: u32) -> Result<Glyph> {
        let path = self.path(GlyphId::new(id))?;
        let Some(bounds) = path.bounds else { return Ok(Glyph::default()) };
        let shift = Vec2::new(f64::from(subpixel) / f64::from(SUBPIXEL_STEPS), 0.0);
        let low = (bounds.low + shift).map(f64::floor);
        let high = (bounds.high + shift).map(f64::ceil);
        limits::SIDE.check(low.length() as u64)?;
        let size = limits::picture((high.x - low.x) as u64, (high.y - low.y) as u64)?;
        if size.area() == 0 {
            return Ok(Glyph::default());
        }

        let coverage = if self.is_pixel_font {
            monochrome::fill(&path.commands, low, size)
        } else {
            let mut coverage = vec![0; size.area()];
            let to_mask = zeno::Transform::translation((shift.x - low.x) as f32, -low.y as f32);
            Mask::new(&path.commands)
                .transform(Some(to_mask))
                .size(size.width, size.height)
                .render_into(&mut coverage, None);
            coverage
        };
        let pixels = Pixmap::from_fn(size, |x, y| white(coverage[y as usize * size.width as usize + x as usize]));
        Ok(Glyph { pixels, corner: [low.x as i32, low.y as i32 + self.ascent] })
    }
}

/// Cuts text where its script changes, since each has its own rules for joining letters. Spaces and digits have none.
fn script_runs(characters: &[char]) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = 0;
    let mut current = None;
    let mut probe = Buffer::new();
    for (place, &character) in characters.iter().enumerate() {
        probe.clear();
        probe.push(character.into(), 0);
        probe.guess_segment_properties();
        let Some(script) = probe.script() else { continue };
        if current.replace(script).is_some_and(|previous| previous != script) {
            runs.push(start..place);
            start = place;
        }
    }
    runs.push(start..characters.len());
    runs
}

/// A glyph's outline, in pixels from the pen on the baseline, with y going down.
#[derive(Default)]
struct GlyphPath {
    commands: Vec<Command>,
    /// Around every point, those that shape curves included; `None` if there are none.
    bounds: Option<Area>,
    last_point: [f32; 2],
    /// Whether it has any curve, or any line that is neither level nor upright.
    has_slope: bool,
}

impl GlyphPath {
    /// Takes note of a point as the font gives it, and turns it the right way up.
    fn point(&mut self, x: f32, y: f32) -> [f32; 2] {
        self.last_point = [x, -y];
        let point = Vec2::from(self.last_point.map(f64::from));
        let bounds = self.bounds.get_or_insert(Area::new(point, Vec2::ZERO));
        for axis in 0..2 {
            bounds.low[axis] = bounds.low[axis].min(point[axis]);
            bounds.high[axis] = bounds.high[axis].max(point[axis]);
        }
        self.last_point
    }
}

impl PathSink for GlyphPath {
    fn move_to(&mut self, x: f32, y: f32) {
        let to = self.point(x, y);
        self.commands.move_to(to);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let from = self.last_point;
        let to = self.point(x, y);
        let across = (to[0] - from[0]).abs();
        let down = (to[1] - from[1]).abs();
        self.has_slope |= across.min(down) > MOST_SLOPE * across.max(down);
        self.commands.line_to(to);
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        let control = self.point(control_x, control_y);
        let to = self.point(x, y);
        self.has_slope = true;
        self.commands.quad_to(control, to);
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        let first = self.point(first_x, first_y);
        let second = self.point(second_x, second_y);
        let to = self.point(x, y);
        self.has_slope = true;
        self.commands.curve_to(first, second, to);
    }

    fn close(&mut self) {
        self.commands.close();
    }
}
