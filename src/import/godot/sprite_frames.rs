//! A SpriteFrames resource: named lists of textures, each with its rate.

use std::rc::Rc;

use super::{
    animation::LoopMode,
    linked::{SectionRef, ValueRef},
    resources::Resources,
    syntax::{Fields, Value, Variant},
};
use crate::{
    base::{Result, Time},
    import::text,
};

pub(super) const CLASS: &str = "SpriteFrames";
pub(super) const DEFAULT_NAME: &str = "default";
/// Frames a second, for an animation that gives none.
const DEFAULT_SPEED: u64 = 5;

pub(super) struct SpriteFrames {
    pub resource: SectionRef,
    /// In the file's order.
    pub lists: Vec<Rc<FrameList>>,
}

/// One animation of a SpriteFrames.
#[derive(Clone)]
pub(super) struct FrameList {
    pub name: String,
    /// Each frame's texture, which is `None` for a blank, and for how many beats it shows.
    pub frames: Vec<(Option<SectionRef>, Time)>,
    /// Beats a second.
    pub speed: Time,
    pub loop_mode: LoopMode,
}

impl SpriteFrames {
    pub fn read(resource: SectionRef) -> Result<Self> {
        let mut lists = Vec::new();
        if let Some(animations) = resource.get("animations") {
            for animation in resource.file.list(animations.value)? {
                let incomplete = || resource.holding(animation).problem("an animation needs a `name` and `frames`");
                let Variant::Dictionary(fields) = &animation.variant else { return Err(incomplete().into()) };
                let (name, frames) = fields.word("name").zip(fields.get("frames")).ok_or_else(incomplete)?;
                lists.push(Rc::new(FrameList::read(name, fields, resource.holding(frames))?));
            }
        } else if let Some(frames) = resource.get("frames") {
            // Godot 2 had only one animation, and Godot 3 still reads that.
            lists.push(Rc::new(FrameList::read(DEFAULT_NAME, &Fields::default(), frames)?));
        }
        Ok(Self { resource, lists })
    }

    /// The sections of those that a file holds.
    pub fn all_in(file: &Rc<Resources>) -> impl Iterator<Item = SectionRef> {
        let sections = (0..file.sections.len()).map(|number| SectionRef { file: file.clone(), number });
        sections.filter(|each| {
            each.file.class_of(each.section()) == Some(CLASS) && each.get("animations").or(each.get("frames")).is_some()
        })
    }

    pub fn list(&self, name: &str) -> Option<&Rc<FrameList>> {
        self.lists.iter().find(|list| list.name == name)
    }
}

impl FrameList {
    fn read(name: &str, fields: &Fields, listed: ValueRef) -> Result<Self> {
        let amount_or = |value: Option<&Value>, default: u64| match value {
            Some(value) => value
                .number()
                .and_then(text::decimal)
                .ok_or_else(|| listed.holding(value).problem("expected 0 or more")),
            None => Ok(Time::new(default, 1)),
        };
        let mut frames = Vec::new();
        for frame in listed.file.list(listed.value)? {
            // Godot 3 lists bare textures.
            let (texture, duration) = match &frame.variant {
                Variant::Dictionary(fields) => (fields.get("texture").unwrap_or(frame), fields.get("duration")),
                _ => (frame, None),
            };
            let texture = listed.holding(texture);
            if texture.target().is_none() && texture.value.word() != Some("null") {
                return Err(texture.problem("this file has no such resource").into());
            }
            frames.push((texture.target(), amount_or(duration, 1)?));
        }
        let speed = amount_or(fields.get("speed"), DEFAULT_SPEED)?;
        let loop_mode = fields.word("loop").and_then(LoopMode::parse).unwrap_or(LoopMode::Repeat);
        Ok(Self { name: name.into(), frames, speed, loop_mode })
    }

    /// How many beats it has in all.
    pub fn beats(&self) -> Time {
        self.frames.iter().map(|&(_, beats)| beats).sum()
    }
}
