//! A frame's state, in terms that mean something outside the simulation.

use super::{Simulation, events::What, hits};
use crate::{
    base::{Area, Rgba, Vec2},
    sprite::{Cue, Draws, Placement, Sprite, SpriteId},
};

/// One sprite in one frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpriteState<'a> {
    /// Its name; a copy's ends in its number, as in `drop#12`.
    pub name: String,
    /// Its `position`: in the world, or for a child, from its parent's anchor.
    pub position: Vec2,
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
        self.live().defs[..self.scene.0.camera()].iter().flatten().map(|body| self.state_of(body))
    }

    /// The events of this frame; all of them only after [`with_all_events`](Self::with_all_events).
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        let clip_name = |clip| Some(self.scene.0.assets.clip(clip).name.as_str());
        self.world.happened.iter().map(move |happening| {
            let name = self.name_of(happening.sprite);
            let event = |kind, sprites| Event { kind, sprites, sequence: None, step: None, point: None };
            match happening.what {
                What::Hit(other) => event("hit", vec![name, self.name_of(other)]),
                What::Covers(point) => Event { point: Some(point), ..event("covers", vec![name]) },
                What::Cue(Cue::Step { clip, step }) => {
                    Event { sequence: clip_name(clip), step: Some(step as usize), ..event("plays", vec![name]) }
                }
                What::Cue(Cue::Finish { clip }) => Event { sequence: clip_name(clip), ..event("finishes", vec![name]) },
                What::Edge => event("edge", vec![name]),
                What::Spawn => event("spawn", vec![name]),
                What::Remove => event("remove", vec![name]),
            }
        })
    }

    /// What takes a sprite from the world to the canvas.
    #[inline]
    pub(crate) fn scroll(&self, placement: &Placement) -> Vec2 {
        -self.camera() * placement.parallax
    }

    pub(crate) fn name_of(&self, id: SpriteId) -> String {
        let def = &self.scene.0.defs[id.def as usize];
        if def.numbered { format!("{}#{}", def.name, id.copy) } else { def.name.clone() }
    }

    fn state_of(&self, body: &Sprite) -> SpriteState<'_> {
        let (script, sprites) = (&self.scene.0, self.live());
        let placement = sprites.place(body);
        let scroll = self.scroll(&placement);
        let on_canvas = |point: Vec2| point + scroll;
        let area_on_canvas = |area: Area| Area { low: on_canvas(area.low), high: on_canvas(area.high) };
        let sheet_entry = match script.defs[body.id.def as usize].draws {
            Draws::Sheet(sheet) => Some(script.assets.sheet_entry(sheet)),
            _ => None,
        };
        SpriteState {
            name: self.name_of(body.id),
            position: body.position,
            sheet: sheet_entry.map(|sheet_entry| sheet_entry.name.as_str()),
            cell: sheet_entry.map(|sheet_entry| (body.picture.cell - sheet_entry.first_cell) as usize),
            sequence: body.playback.map(|playback| script.assets.clip(playback.clip).name.as_str()),
            visible: placement.visible,
            z: body.z,
            rotation: body.rotation,
            opacity: placement.opacity.clamp(0.0, 1.0),
            color: body.look.color,
            tint: body.look.tint,
            flash: body.look.flash,
            bounds: area_on_canvas(placement.upright.bounds(body.cell_area())),
            hitbox: hits::hitbox(sprites, body, &script.assets).map(area_on_canvas),
            pivot: on_canvas(sprites.in_world(body, body.position + body.pivot_offset())),
        }
    }
}
