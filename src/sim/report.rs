//! A frame's state, in terms that mean something outside the simulation.

use super::{
    Simulation,
    events::{EventKind, SpriteEvent},
};
use crate::{
    base::{Area, Rgba, Vec2},
    sprite::{Cue, Draws, Sprite, SpriteId},
};

/// One sprite in one frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpriteState<'a> {
    /// Its name; a copy's ends in its number, as in `drop#12`.
    pub name: String,
    /// Its `position`: in the world, or for a child, from its parent's anchor.
    pub position: Vec2,
    /// Where its anchor is in the world, with its ancestors' movements and any shake.
    pub world_position: Vec2,
    /// Its own `scale`.
    pub scale: Vec2,
    /// The name of its sheet.
    pub sheet: Option<&'a str>,
    /// The cell of that sheet that it shows.
    pub cell: Option<usize>,
    /// The sequence that it plays.
    pub sequence: Option<&'a str>,
    /// Whether it and all its ancestors are visible.
    pub visible: bool,
    /// Higher is in front; ties go by order.
    pub z: f64,
    /// Its rotation in degrees.
    pub rotation: f64,
    /// Its opacity, times its ancestors'.
    pub opacity: f64,
    /// The colour of a rectangle or of text.
    pub color: Rgba,
    /// What its colours are multiplied by.
    pub tint: Rgba,
    /// The colour that is laid over its pixels.
    pub flash: Rgba,
    /// Its box on the canvas, unrotated.
    pub bounds: Area,
    /// Its hitbox on the canvas, if it is solid.
    pub hitbox: Option<Area>,
    /// Its pivot on the canvas.
    pub pivot: Vec2,
}

/// Something that happened in a frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<'a> {
    /// `hit`, `covers`, `plays`, `finishes`, `edge`, `spawn` or `remove`.
    pub kind: &'static str,
    /// The sprite that it happened to; for a hit, both, in file order.
    pub sprites: Vec<String>,
    /// The sequence, for `plays` and `finishes`.
    pub sequence: Option<&'a str>,
    /// The step that began, for `plays`.
    pub step: Option<usize>,
    /// The point, for `covers`.
    pub point: Option<Vec2>,
}

impl Simulation {
    /// The live sprites, in file order.
    pub fn sprites(&self) -> impl Iterator<Item = SpriteState<'_>> {
        self.live().iter().map(|sprite| self.describe_sprite(&self.up_to_date(sprite)))
    }

    /// The events of this frame; all of them only after [`with_all_events`](Self::with_all_events).
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.world.events.iter().map(|event| self.describe_event(event))
    }

    pub(crate) fn name_of(&self, id: SpriteId) -> String {
        let def = &self.scene.0.defs[id.def()];
        if def.numbered { format!("{}#{}", def.name, id.copy) } else { def.name.clone() }
    }

    fn describe_event(&self, event: &SpriteEvent) -> Event<'_> {
        let clip_name = |clip| Some(self.scene.0.assets.clip(clip).name.as_str());
        let plain =
            |kind| Event { kind, sprites: vec![self.name_of(event.sprite)], sequence: None, step: None, point: None };
        match event.kind {
            EventKind::Hit(other) => {
                let mut hit = plain("hit");
                hit.sprites.push(self.name_of(other));
                hit
            }
            EventKind::Covers(point) => Event { point: Some(point), ..plain("covers") },
            EventKind::Cue(Cue::Step { clip, step }) => {
                Event { sequence: clip_name(clip), step: Some(step as usize), ..plain("plays") }
            }
            EventKind::Cue(Cue::Finish { clip }) => Event { sequence: clip_name(clip), ..plain("finishes") },
            EventKind::Edge => plain("edge"),
            EventKind::Spawn => plain("spawn"),
            EventKind::Remove => plain("remove"),
        }
    }

    fn describe_sprite(&self, sprite: &Sprite) -> SpriteState<'_> {
        let scene = &self.scene.0;
        let sprites = self.live();
        let placement = sprites.place(sprite);
        let view = self.view(&placement);
        let sheet = match scene.defs[sprite.id.def()].draws {
            Draws::Sheet(sheet) => Some(scene.assets.sheet_entry(sheet)),
            _ => None,
        };
        let pivot = sprites.in_world(sprite, sprite.position + sprite.pivot_offset());
        SpriteState {
            name: self.name_of(sprite.id),
            position: sprite.position,
            world_position: sprites.in_world(sprite, sprite.position) + placement.shake,
            scale: sprite.scale,
            sheet: sheet.map(|sheet| sheet.name.as_str()),
            cell: sheet.map(|sheet| (sprite.picture.cell - sheet.first_cell) as usize),
            sequence: sprite.playback.map(|playback| scene.assets.clip(playback.clip).name.as_str()),
            visible: placement.visible,
            z: sprite.z,
            rotation: sprite.rotation,
            opacity: placement.opacity.clamp(0.0, 1.0),
            color: sprite.look.color,
            tint: sprite.look.tint,
            flash: sprite.look.flash,
            bounds: view.area(placement.upright.bounds(sprite.cell_area())),
            hitbox: sprites.hitbox(sprite, &scene.assets).map(|hitbox| view.area(hitbox)),
            pivot: view.point(pivot),
        }
    }
}
