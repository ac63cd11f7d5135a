//! Godot 3 and 4 SpriteFrames, as a resource of their own or inside a scene.

mod syntax;
mod textures;

use std::collections::HashMap;

pub(super) use self::syntax::values;
use self::{
    syntax::{Fields, Kind, Section, Value},
    textures::{Resources, Textures},
};
use super::{
    atlas::Atlas,
    text::{self, Place},
};
use crate::{
    base::{Diagnostic, Files, Result, Text, Time},
    sheet::{Direction, Sequence, Sheet, Step},
};

const CLASS: &str = "SpriteFrames";

pub(super) fn is_sheet(text: &Text) -> Result<bool> {
    Ok(sprite_frames(&Resources::parse(text)?).next().is_some())
}

pub(super) fn read(text: &Text, files: &Files) -> Result<Sheet> {
    let file = Resources::parse(text)?;
    let sets: Vec<_> = sprite_frames(&file).collect();
    if sets.is_empty() {
        let external = file.sections.iter().find(|section| section.attributes.word("type") == Some(CLASS));
        let hint = match external.and_then(|section| section.attributes.word("path")) {
            Some(path) => format!("they are in a file of their own: open `{path}`"),
            None => "open a scene with an animated sprite, or a saved SpriteFrames resource".into(),
        };
        return Err(Diagnostic::new(format!("this holds no {CLASS}")).with_hint(hint).in_file(&text.path).into());
    }
    let mut node_of = HashMap::new();
    for node in file.sections.iter().filter(|section| section.kind == "node") {
        let frames = node.properties.get("sprite_frames").or(node.properties.get("frames"));
        node_of.entry(frames.and_then(|value| file.target(value))).or_insert(node);
    }
    let atlas = Atlas::new("Godot SpriteFrames", files);
    let mut reader = Reader { file: &file, atlas, textures: Textures::default(), cell_of: HashMap::new() };
    for &(index, animations) in &sets {
        let node: Option<&Section> = node_of.get(&Some(index)).copied();
        let owner = node.and_then(|node| node.attributes.word("name")).filter(|_| sets.len() > 1);
        let centered = node.is_none_or(|node| node.properties.word("centered") != Some("false"));
        for animation in reader.list(animations)? {
            reader.animation(animation, owner, centered)?;
        }
    }
    Ok(reader.atlas.finish())
}

/// The section number and the `animations` of each SpriteFrames.
fn sprite_frames(file: &Resources) -> impl Iterator<Item = (usize, &Value)> {
    let sections = file.sections.iter().enumerate().filter(|(_, section)| file.class_of(section) == Some(CLASS));
    sections.filter_map(|(index, section)| Some((index, section.properties.get("animations")?)))
}

struct Reader<'a> {
    file: &'a Resources,
    atlas: Atlas<'a>,
    textures: Textures,
    /// Cells by their texture's section, and whether they are centred.
    cell_of: HashMap<(Option<usize>, bool), usize>,
}

impl Reader<'_> {
    fn animation(&mut self, animation: &Value, owner: Option<&str>, centered: bool) -> Result<()> {
        let incomplete = || self.file.problem(&animation.span, "an animation needs a `name` and `frames`");
        let Kind::Dictionary(fields) = &animation.kind else { return Err(incomplete().into()) };
        let (name, frames) = fields.word("name").zip(fields.get("frames")).ok_or_else(incomplete)?;
        let name = owner.map_or_else(|| name.into(), |owner| format!("{owner}/{name}"));
        let speed = self.amount(fields, "speed")?.unwrap_or(Time::new(5, 1));
        let period = Time::new(1, 1).divided_by(speed);
        let mut steps = Vec::new();
        for frame in self.list(frames)? {
            let (texture, duration) = match &frame.kind {
                Kind::Dictionary(fields) => (fields.get("texture").unwrap_or(frame), self.amount(fields, "duration")?),
                _ => (frame, None),
            };
            let hold = period.unwrap_or(Time::DEFAULT_HOLD).times(duration.unwrap_or(Time::new(1, 1)));
            let cell = self.cell(texture, centered)?;
            steps.extend((hold > Time::ZERO).then_some(Step { cell, hold }));
        }
        if period.is_none() && steps.len() > 1 {
            self.atlas.say(format!("`{name}` has a speed of 0, so each frame is held for {}", Time::DEFAULT_HOLD));
        }
        let direction = if fields.word("loop") == Some("2") { Direction::PingPong } else { Direction::Forward };
        self.atlas.add_sequence(Sequence { direction, ..Sequence::new(&name, steps) })
    }

    fn cell(&mut self, value: &Value, centered: bool) -> Result<usize> {
        let is_null = value.word() == Some("null");
        let texture = if is_null { None } else { Some(self.textures.get(self.file, value, &mut self.atlas)?) };
        let next = self.atlas.sheet.cells.len();
        let number = *self.cell_of.entry((self.file.target(value), centered)).or_insert(next);
        if number == next {
            let cell = match texture {
                Some(texture) => {
                    let image = self.atlas.pages.image(texture.page);
                    let name = if texture.is_whole { image.name.clone() } else { number.to_string() };
                    let place = Place::Span(&self.file.text, value.span.clone());
                    self.atlas.add(&name, texture.page, &texture.region, &place)?
                }
                None => self.atlas.add_blank("")?,
            };
            cell.pivot = centered.then(|| cell.size.sides().map(|side| side / 2.0));
        }
        Ok(number)
    }

    fn list<'v>(&self, value: &'v Value) -> Result<&'v [Value]> {
        match &value.kind {
            Kind::List(items) => Ok(items),
            _ => Err(self.file.problem(&value.span, "expected a list").into()),
        }
    }

    /// A speed or a duration, as the exact decimal that is written.
    fn amount(&self, fields: &Fields, key: &str) -> Result<Option<Time>> {
        let Some(value) = fields.get(key) else { return Ok(None) };
        let amount = value.word().and_then(text::number).and_then(|number| Time::from_decimal(&number.to_string()));
        amount.map(Some).ok_or_else(|| self.file.problem(&value.span, "expected a number, 0 or more").into())
    }
}
