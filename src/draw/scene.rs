//! The draw list of a simulated frame.

use super::{
    DrawList,
    item::{Figure, Item},
    order::DrawOrder,
    zoom::whole_pixels,
};
use crate::{
    base::{Affine, Area, Rect, Vec2},
    sim::{Simulation, ViewTransform},
    sprite::{Assets, Picture, Placement, Sprite, Torus},
};

/// What the simulation's current frame draws within `clip`.
pub(crate) fn scene_list(simulation: &Simulation, clip: Rect) -> DrawList {
    let sprites = simulation.live();
    let mut items = Vec::with_capacity(simulation.shown().len());
    for sprite in simulation.shown() {
        let placement = sprites.place(sprite);
        let image = SpriteImage {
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
    /// Adds all that the sprite shows, as any number of [`part`](Self::part)s. A cell, a rectangle or text is one.
    #[inline(always)]
    fn draw(&self, items: &mut Vec<Item>) {
        items.extend(self.part(0, &self.sprite.picture, self.sprite.cell_area().low));
    }

    /// The item for a picture whose top-left corner is at `corner`, measured from the sprite's anchor before scaling.
    ///
    /// `number` orders the sprite's parts, and should stay the same from frame to frame. `None` if nothing would show.
    #[inline(always)]
    fn part(&self, number: u32, picture: &Picture, corner: Vec2) -> Option<Item> {
        let is_dot = picture.cell == Assets::DOT;
        let stretch = if is_dot { picture.size } else { Vec2::ONE };
        let to_world = Affine::scale_and_shift(stretch, corner).then(&self.placement.turned);
        let box_in_world = self.placement.upright.bounds(Area::new(corner, picture.size));
        let mut figure = Figure {
            id: picture.cell,
            cell: self.assets.cell(picture.cell),
            is_dot,
            look: &self.sprite.look,
            opacity: self.placement.opacity,
            transform: to_world.shifted(self.view.scroll).shifted(self.shift),
            corner: box_in_world.low + self.view.scroll + self.shift,
            clip: self.clip,
        };
        if let Some(zoom) = self.view.zoom {
            figure = figure.zoomed(zoom);
        }
        Item::new(self.order.with_part(number), &figure)
    }

    /// Draws the sprite, and again one lap away beyond each seam, all clipped to the torus.
    fn draw_on_torus(&self, torus: &Torus, items: &mut Vec<Item>) {
        let laps = |wraps: bool| if wraps { &[-1.0, 0.0, 1.0][..] } else { &[0.0] };
        let area = ViewTransform { zoom: None, ..self.view }.area(torus.area);
        let mut pixels = area.rounded();
        if let Some(zoom) = self.view.zoom {
            pixels = whole_pixels(pixels.into(), zoom).rounded();
        }
        let clip = self.clip.intersection(pixels);
        let mut number = 0;
        for &down in laps(torus.axes[1]) {
            for &across in laps(torus.axes[0]) {
                let shift = Vec2::new(across, down) * area.size();
                Self { shift, clip, order: self.order.with_image(number), ..*self }.draw(items);
                number += 1;
            }
        }
    }
}
