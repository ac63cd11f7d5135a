//! A frame's state, in terms that mean something outside the simulation.

use super::{Simulation, events::What, hits};
use crate::{
    base::{Area, Rgba, Vec2},
    sprite::{Body, Cue, Draws, Placement, SpriteId},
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
        self.troupe().roles[..self.scene.0.camera()].iter().flatten().map(|body| self.state_of(body))
    }

    /// The events of this frame; all of them only after [`with_all_events`](Self::with_all_events).
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        let reel_name = |reel| Some(self.scene.0.library.reel(reel).name.as_str());
        self.world.happened.iter().map(move |happening| {
            let name = self.name_of(happening.sprite);
            let event = |kind, sprites| Event { kind, sprites, sequence: None, step: None, point: None };
            match happening.what {
                What::Hit(other) => event("hit", vec![name, self.name_of(other)]),
                What::Covers(point) => Event { point: Some(point), ..event("covers", vec![name]) },
                What::Cue(Cue::Step { reel, step }) => {
                    Event { sequence: reel_name(reel), step: Some(step as usize), ..event("plays", vec![name]) }
                }
                What::Cue(Cue::Finish { reel }) => Event { sequence: reel_name(reel), ..event("finishes", vec![name]) },
                What::Edge => event("edge", vec![name]),
                What::Spawn => event("spawn", vec![name]),
                What::Remove => event("remove", vec![name]),
            }
        })
    }

    /// What takes a sprite from the world to the canvas.
    #[inline]
    pub(crate) fn scroll(&self, placement: &Placement) -> Vec2 {
        [0, 1].map(|axis| -self.camera()[axis] * placement.parallax[axis])
    }

    pub(super) fn name_of(&self, id: SpriteId) -> String {
        let role = &self.scene.0.roles[id.role as usize];
        if role.numbered { format!("{}#{}", role.name, id.copy) } else { role.name.clone() }
    }

    fn state_of(&self, body: &Body) -> SpriteState<'_> {
        let (script, troupe) = (&self.scene.0, self.troupe());
        let placement = troupe.place(body);
        let scroll = self.scroll(&placement);
        let on_canvas = |point: Vec2| [point[0] + scroll[0], point[1] + scroll[1]];
        let area_on_canvas = |area: Area| Area { low: on_canvas(area.low), high: on_canvas(area.high) };
        let shelf = match script.roles[body.id.role as usize].draws {
            Draws::Sheet(sheet) => Some(script.library.shelf(sheet)),
            _ => None,
        };
        SpriteState {
            name: self.name_of(body.id),
            position: body.position,
            sheet: shelf.map(|shelf| shelf.name.as_str()),
            cell: shelf.map(|shelf| (body.picture.cell - shelf.first_cell) as usize),
            sequence: body.playback.map(|playback| script.library.reel(playback.reel).name.as_str()),
            visible: placement.visible,
            z: body.z,
            rotation: body.rotation,
            opacity: placement.opacity.clamp(0.0, 1.0),
            color: body.look.color,
            tint: body.look.tint,
            flash: body.look.flash,
            bounds: area_on_canvas(placement.upright.bounds(body.cell_area())),
            hitbox: hits::hitbox(troupe, body, &script.library).map(area_on_canvas),
            pivot: on_canvas(troupe.in_world(body, [0, 1].map(|axis| body.position[axis] + body.pivot_offset()[axis]))),
        }
    }
}
