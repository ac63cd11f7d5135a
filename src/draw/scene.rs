//! The draw list of a simulated frame.

use super::{
    DrawList,
    item::{Figure, Item},
    order::DrawOrder,
    parts::PartedPicture,
    zoom::whole_pixels,
};
use crate::{
    base::{Affine, Rect, Vec2},
    sheet::{SceneInSheet, TileMap},
    sim::{Simulation, ViewTransform, ViewZoom},
    sprite::{Assets, Axes, Composite, Filter, Look, Placement, Sprite, TextBlock, Torus},
};

/// What the simulation's current frame draws within `clip`.
pub(crate) fn scene_list(simulation: &Simulation, clip: Rect) -> DrawList {
    let sprites = simulation.live();
    let mut items = Vec::with_capacity(simulation.shown().len());
    for sprite in simulation.shown() {
        let placement = sprites.place(sprite);
        let image = SpriteImage {
            simulation,
            sprite,
            placement: &placement,
            assets: &simulation.scene().0.assets,
            view: simulation.drawing_view(sprite, &placement),
            shift: Vec2::ZERO,
            clip: sprite.look.clip.map_or(clip, |own| own.intersection(clip)),
            order: DrawOrder::of_sprite(sprite.z, sprite.id),
        };
        match sprites.torus_of(sprite) {
            None => image.draw(&mut items),
            Some(torus) => image.draw_on_torus(torus, &mut items),
        }
    }
    DrawList::new(items)
}

/// One appearance of a sprite on the canvas. A sprite has one, or several on a torus.
#[derive(Clone, Copy)]
struct SpriteImage<'a> {
    simulation: &'a Simulation,
    sprite: &'a Sprite,
    placement: &'a Placement,
    assets: &'a Assets,
    view: ViewTransform,
    /// How far it is from the sprite itself, before the zoom: whole laps of a torus.
    shift: Vec2,
    /// The part of the canvas that it may draw on.
    clip: Rect,
    /// The order of its first item.
    order: DrawOrder,
}

impl SpriteImage<'_> {
    /// Adds all that the sprite shows. A cell, a rectangle or whole text is one item.
    #[inline(always)]
    fn draw(&self, items: &mut Vec<Item>) {
        match self.assets.composite(self.sprite.picture.cell) {
            // A figure is large, and a crowd would feel the copy that `zoomed_figure` makes.
            None if self.view.zoom.is_none() => items.extend(Item::new(self.order, &self.figure())),
            None => items.extend(Item::new(self.order, &self.zoomed_figure())),
            Some(composite) => self.draw_composite(composite, items),
        }
    }

    fn draw_composite(&self, composite: &Composite, items: &mut Vec<Item>) {
        match composite {
            Composite::Map(map) => {
                let scene = &self.simulation.scene().0;
                let millis = TileMap::clock(scene.rate.period() * self.simulation.frame() as u64);
                let view_center = scene.size.to_vec2() / 2.0;
                self.in_parts().draw_map(map, self.sprite.picture.cell, millis, Some(view_center), items);
            }
            Composite::Text(text) => self.draw_text(text, items),
            Composite::Scene(scene) => {
                items.extend(Item::deferred(self.order, &self.zoomed_figure(), self.frame_of(scene)));
            }
        }
    }

    fn draw_text(&self, text: &TextBlock, items: &mut Vec<Item>) {
        let revealed = text.revealed(self.sprite.look.reveal);
        let is_whole = revealed == text.characters;
        if is_whole && text.whole.is_empty() {
            items.extend(Item::new(self.order, &self.zoomed_figure()));
            return;
        }
        let parts = if is_whole { &text.whole } else { &text.glyph_parts() };
        self.in_parts().each_repeat(text.overhang, items, |picture, items| {
            for (number, part) in parts.iter().enumerate().filter(|(_, part)| part.character < revealed) {
                let look = Look { color: part.color.unwrap_or(picture.look.color), ..*picture.look };
                let to_picture = Affine::translation(part.corner.map(f64::from).into());
                items.extend(PartedPicture { look: &look, ..*picture }.part(number as u32, part.cell, to_picture));
            }
        });
    }

    /// Which frame of a scene the sprite shows. The scene lasts for the one step of the sprite's sequence.
    fn frame_of(&self, scene: &SceneInSheet) -> usize {
        let Some(playback) = self.sprite.playback else { return 0 };
        if playback.finished {
            return scene.frames - 1;
        }
        let clip = self.assets.clip(playback.clip);
        let length = clip.steps[playback.step as usize].ticks as u128;
        let frames_played = self.simulation.frame() as u64 - self.sprite.playing_since;
        let ticks_into_play = u128::from(frames_played) * clip.ticks_per_frame as u128 % length;
        (ticks_into_play * scene.frames as u128 / length) as usize
    }

    /// The sprite's own cell on the canvas, before the camera's zoom.
    #[inline(always)]
    fn figure(&self) -> Figure<'_> {
        let picture = &self.sprite.picture;
        let cell_area = self.sprite.cell_area();
        let is_dot = picture.cell == Assets::DOT;
        let stretch = if is_dot { picture.size } else { Vec2::ONE };
        let to_world = Affine::scale_and_shift(stretch, cell_area.low).then(&self.placement.turned);
        Figure {
            id: picture.cell,
            cell: self.assets.cell(picture.cell),
            is_dot,
            is_part: false,
            look: &self.sprite.look,
            opacity: self.placement.opacity,
            transform: to_world.shifted(self.view.scroll).shifted(self.shift),
            corner: self.placement.upright.bounds(cell_area).low + self.view.scroll + self.shift,
            clip: self.clip,
        }
    }

    #[inline(always)]
    fn zoomed_figure(&self) -> Figure<'_> {
        let figure = self.figure();
        match self.view.zoom {
            Some(zoom) => figure.zoomed(zoom),
            None => figure,
        }
    }

    /// The sprite's box on the canvas, to be drawn in parts.
    fn in_parts(&self) -> PartedPicture<'_> {
        let figure = self.figure();
        PartedPicture {
            cells: &self.assets.cells,
            size: self.sprite.picture.size,
            transform: if figure.look.filter == Filter::Smooth { figure.transform } else { figure.snapped() },
            zoom: self.view.zoom.map(ViewZoom::to_affine),
            look: figure.look,
            opacity: figure.opacity,
            clip: self.clip,
            order: self.order,
        }
    }

    /// Whether its tiles repeat along an axis of the canvas, and so need no help to cross a seam there.
    fn tiles_along(&self, axis: usize) -> bool {
        let is_along = |direction: Vec2| direction[1 - axis] == 0.0;
        match self.sprite.look.tile {
            Axes::None => false,
            Axes::X => is_along(self.placement.turned.x),
            Axes::Y => is_along(self.placement.turned.y),
            Axes::Both => true,
        }
    }

    /// Draws the sprite, and again one lap away beyond each seam, all clipped to the torus.
    fn draw_on_torus(&self, torus: &Torus, items: &mut Vec<Item>) {
        let laps =
            |axis: usize| if torus.axes[axis] && !self.tiles_along(axis) { &[-1.0, 0.0, 1.0][..] } else { &[0.0] };
        let area = ViewTransform { zoom: None, ..self.view }.area(torus.area);
        let mut pixels = area.rounded();
        if let Some(zoom) = self.view.zoom {
            pixels = whole_pixels(pixels.into(), zoom).rounded();
        }
        let clip = self.clip.intersection(pixels);
        let mut number = 0;
        for &down in laps(1) {
            for &across in laps(0) {
                let shift = Vec2::new(across, down) * area.size();
                Self { shift, clip, order: self.order.with_image(number), ..*self }.draw(items);
                number += 1;
            }
        }
    }
}
