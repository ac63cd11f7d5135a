//! SpriteFrames, as a resource of their own or inside a scene.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use super::{
    linked::{LinkedFiles, SectionRef, ValueRef},
    node::{self, NodePlacement, PlacementKey, SpriteNode},
    resources::Resources,
    syntax::{Fields, Value, Variant},
    textures::Textures,
    track::LoopMode,
};
use crate::{
    base::{NoteKind, Result, Time, limits},
    import::{atlas::Atlas, region::AtlasRegion, text::Place},
    sheet::{Sequence, Sheet, Step},
};

pub(super) const CLASS: &str = "SpriteFrames";
/// Frames a second, for an animation that gives none.
pub(super) const DEFAULT_SPEED: u64 = 5;

/// Adds the animations of every SpriteFrames that the file holds.
pub(super) fn add_animations<'f>(
    atlas: &mut Atlas<'f>,
    file: &Rc<Resources>,
    linked: &mut LinkedFiles<'f>,
) -> Result<()> {
    let mut reader = SpriteFramesReader { file, atlas, linked, textures: Textures::default(), cell_of: HashMap::new() };
    let animations = reader.animations()?;
    // A texture that another node flips or offsets needs a second cell. Those come last, so that they renumber no
    // other.
    let mut seen = HashSet::new();
    for animation in &animations {
        for &(texture, _) in &animation.frames {
            if seen.insert((file.target(texture), animation.placement.centered)) {
                reader.cell(texture, animation.placement)?;
            }
        }
    }
    for animation in animations {
        reader.add_sequence(animation)?;
    }
    align_corners(&mut reader.atlas.sheet);
    Ok(())
}

/// The texture of each frame of each SpriteFrames that the file holds; `None` for a blank one.
pub(super) fn textures(file: &Rc<Resources>) -> Result<Vec<Option<SectionRef>>> {
    let mut textures = Vec::new();
    for (_, animations) in sprite_frames(file) {
        for animation in file.list(animations)? {
            let Variant::Dictionary(fields) = &animation.variant else { continue };
            let Some(frames) = fields.get("frames") else { continue };
            for frame in file.list(frames)? {
                let (value, _) = texture_and_duration(frame);
                textures.push(ValueRef { file, value }.target());
            }
        }
    }
    Ok(textures)
}

/// The parts of a frame. Godot 3 lists bare textures.
pub(super) fn texture_and_duration(frame: &Value) -> (&Value, Option<&Value>) {
    match &frame.variant {
        Variant::Dictionary(fields) => (fields.get("texture").unwrap_or(frame), fields.get("duration")),
        _ => (frame, None),
    }
}

/// How an animation of a SpriteFrames ends. It loops unless it says otherwise.
pub(super) fn loop_mode(animation: &Fields) -> LoopMode {
    animation.word("loop").and_then(LoopMode::parse).unwrap_or(LoopMode::Repeat)
}

/// The frames of a node that is not centred share their top-left corner. Where their sizes differ, that takes a pivot.
fn align_corners(sheet: &mut Sheet) {
    let is_uneven = |pair: &[Step]| {
        let first = &sheet.cells[pair[0].cell];
        let second = &sheet.cells[pair[1].cell];
        first.pivot.is_none() && first.size != second.size
    };
    if sheet.sequences.iter().any(|sequence| sequence.steps.windows(2).any(is_uneven)) {
        for cell in sheet.cells_mut() {
            cell.pivot.get_or_insert([0.0; 2]);
        }
    }
}

/// The section number and the `animations` of each SpriteFrames.
pub(super) fn sprite_frames(file: &Resources) -> impl Iterator<Item = (usize, &Value)> {
    let sections = file.sections.iter().enumerate().filter(|(_, section)| file.class_of(section) == Some(CLASS));
    sections.filter_map(|(number, section)| Some((number, section.properties.get("animations")?)))
}

/// One animation as its node plays it, before its textures have cells.
struct GodotAnimation<'a> {
    /// With no steps yet.
    sequence: Sequence,
    /// Each frame's texture, and how long it shows.
    frames: Vec<(&'a Value, Time)>,
    placement: NodePlacement,
}

/// A texture as a node shows it. Each has one cell.
#[derive(PartialEq, Eq, Hash)]
struct ShownTexture {
    /// The section of the texture; `None` for a blank frame.
    texture: Option<usize>,
    placement: PlacementKey,
}

/// Adds the cells and sequences of a file's SpriteFrames to an atlas.
struct SpriteFramesReader<'a, 'f> {
    file: &'a Rc<Resources>,
    atlas: &'a mut Atlas<'f>,
    linked: &'a mut LinkedFiles<'f>,
    textures: Textures,
    cell_of: HashMap<ShownTexture, usize>,
}

impl<'a> SpriteFramesReader<'a, '_> {
    /// The animations of every SpriteFrames in the file.
    fn animations(&mut self) -> Result<Vec<GodotAnimation<'a>>> {
        let file = self.file;
        let sets: Vec<_> = sprite_frames(file).collect();
        let mut first_node_of = HashMap::new();
        for node in file.sections.iter().filter(|section| section.kind == "node") {
            let frames = node.properties.get("sprite_frames").or(node.properties.get("frames"));
            if let Some(set) = frames.and_then(|value| file.target(value)) {
                first_node_of.entry(set).or_insert(node);
            }
        }
        let mut animations = Vec::new();
        let mut name_bytes = 0;
        for &(set, list) in &sets {
            let node = match first_node_of.get(&set) {
                Some(node) => SpriteNode::read(file, node)?,
                None => SpriteNode::default(),
            };
            if !node.not_applied.is_empty() {
                let name = node.name.unwrap_or_default();
                let properties = node.not_applied.join("`, `");
                self.atlas
                    .sheet
                    .add_note(NoteKind::LeftOut, format!("the node `{name}` is shown without its `{properties}`"));
            }
            let prefix = node.name.filter(|_| sets.len() > 1);
            for value in file.list(list)? {
                let animation = self.animation(value, &node, prefix)?;
                name_bytes += animation.sequence.name.len() as u64;
                limits::TEXT.check(name_bytes)?;
                animations.push(animation);
            }
        }
        Ok(animations)
    }

    fn animation(&mut self, value: &'a Value, node: &SpriteNode, prefix: Option<&str>) -> Result<GodotAnimation<'a>> {
        let incomplete = || self.file.problem(&value.span, "an animation needs a `name` and `frames`");
        let Variant::Dictionary(fields) = &value.variant else { return Err(incomplete().into()) };
        let name = fields.word("name").ok_or_else(incomplete)?;
        let listed = fields.get("frames").ok_or_else(incomplete)?;
        let name = prefix.map_or_else(|| name.into(), |prefix| format!("{prefix}/{name}"));

        let one = Time::new(1, 1);
        let speed = self.amount(fields.get("speed"))?.unwrap_or(Time::new(DEFAULT_SPEED, 1));
        let period = one.divided_by(speed.times(node.speed_scale));
        let mut frames = Vec::new();
        for frame in self.file.list(listed)? {
            let (texture, duration) = texture_and_duration(frame);
            let duration = self.amount(duration)?;
            let hold = period.unwrap_or(Time::DEFAULT_HOLD).times(duration.unwrap_or(one));
            frames.push((texture, hold));
        }
        if period.is_none() && frames.len() > 1 {
            let note = format!("`{name}` has a speed of 0, so each frame is held for {}", Time::DEFAULT_HOLD);
            self.atlas.sheet.add_note(NoteKind::Guessed, note);
        }

        let sequence = loop_mode(fields).empty_sequence(&name, node.is_backward);
        Ok(GodotAnimation { sequence, frames, placement: node.placement })
    }

    fn add_sequence(&mut self, animation: GodotAnimation) -> Result<()> {
        let GodotAnimation { mut sequence, frames, placement } = animation;
        for (texture, hold) in frames {
            if hold > Time::ZERO {
                sequence.steps.push(Step { cell: self.cell(texture, placement)?, hold });
            }
        }
        self.atlas.add_sequence(sequence)
    }

    /// The number of the cell that shows a texture, which is added if it is new.
    fn cell(&mut self, value: &Value, placement: NodePlacement) -> Result<usize> {
        let is_null = value.word() == Some("null");
        let texture = if is_null {
            None
        } else {
            Some(self.textures.referred(ValueRef { file: self.file, value }, self.linked, self.atlas)?)
        };
        let key = ShownTexture { texture: self.file.target(value), placement: placement.key() };
        if let Some(&number) = self.cell_of.get(&key) {
            return Ok(number);
        }
        let number = self.atlas.sheet.cells.len();
        self.cell_of.insert(key, number);
        match texture {
            Some(texture) => {
                let image = self.atlas.pages.image(texture.page);
                let name = if texture.is_whole { image.name.clone() } else { number.to_string() };
                let region = AtlasRegion { mirror: placement.flip, ..texture.region };
                let place = Place::Span(&self.file.text, value.span.clone());
                let cell = self.atlas.add(&name, texture.page, &region, &place)?;
                // The cell itself may have been enlarged.
                cell.pivot = placement.pivot(region.cutout()?.size);
            }
            None => {
                let cell = self.atlas.add_blank("")?;
                cell.pivot = placement.pivot(cell.size);
            }
        }
        Ok(number)
    }

    /// A speed or a duration.
    fn amount(&self, value: Option<&Value>) -> Result<Option<Time>> {
        let Some(value) = value else { return Ok(None) };
        let (amount, is_negative) = node::signed(self.file, value)?;
        if is_negative {
            return Err(self.file.problem(&value.span, "expected 0 or more").into());
        }
        Ok(Some(amount))
    }
}
