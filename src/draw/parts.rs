//! Draws a sprite that is made of many cells, such as a map or text, as one picture.
//!
//! The sprite is settled on whole pixels once, and its parts are not moved again, so no seam opens between them.

use super::{
    item::{Figure, Item, nearest_pixel},
    order::DrawOrder,
};
use crate::{
    base::{Affine, Area, Rect, Vec2, limits},
    sheet::{Cell, TileMap},
    sprite::{Axes, CellId, Filter, Look},
};

/// In pixels of the picture. It outweighs a warp's own nudge, whichever way a part is flipped, so that a pixel whose
/// centre is on the line between two parts shows exactly one of them.
const SEAM_NUDGE: Vec2 = Vec2::splat(-1.0 / (1 << 15) as f64);
/// The most repeats of a tiled picture along an axis: a pixel each, across a wide canvas.
const MOST_REPEATS: f64 = 2048.0;

/// Where and how a picture of many parts is drawn.
#[derive(Clone, Copy)]
pub(super) struct PartedPicture<'a> {
    pub cells: &'a [Cell],
    /// The size of its box.
    pub size: Vec2,
    /// Takes its pixels to the canvas, before the camera's zoom.
    pub transform: Affine,
    /// The camera's zoom, if that applies.
    pub zoom: Option<Affine>,
    pub look: &'a Look,
    /// From 0 to 1, with all that it inherits.
    pub opacity: f64,
    /// The part of the canvas that it may draw on.
    pub clip: Rect,
    /// The order of its first part.
    pub order: DrawOrder,
}

impl PartedPicture<'_> {
    /// Calls `draw` with each repeat of a tiled picture that may be in view, or else with the picture itself.
    ///
    /// Its parts reach as far as `overhang` outside its box.
    pub fn each_repeat(&self, overhang: Vec2, items: &mut Vec<Item>, draw: impl Fn(&PartedPicture, &mut Vec<Item>)) {
        let Some(view) = self.in_view() else { return };
        let repeats = [0, 1].map(|axis| {
            if !self.look.tile.each()[axis] {
                return 0..=0;
            }
            let first = ((view.low[axis] - overhang[axis]) / self.size[axis]).floor();
            let last = ((view.high[axis] + overhang[axis]) / self.size[axis]).floor();
            first as i64..=last.min(first + MOST_REPEATS) as i64
        });
        let look = Look { tile: Axes::None, ..*self.look };
        for down in repeats[1].clone() {
            for across in repeats[0].clone() {
                let shift = self.transform.apply_to_offset(Vec2::new(across as f64, down as f64) * self.size);
                draw(&PartedPicture { transform: self.transform.shifted(shift), look: &look, ..*self }, items);
                if is_over_the_limit(items) {
                    return;
                }
            }
        }
    }

    /// The item for a cell that `to_picture` takes into the picture; `None` if nothing would show.
    ///
    /// `number` orders the parts, and should stay the same from frame to frame.
    #[inline]
    pub fn part(&self, number: u32, id: CellId, mut to_picture: Affine) -> Option<Item> {
        if to_picture.keeps_pixels() {
            to_picture.shift = to_picture.shift.map(nearest);
        }
        let to_canvas = self.to_canvas();
        let mut transform = to_picture.then(&to_canvas);
        if !transform.keeps_pixels() && self.look.filter == Filter::Nearest {
            transform = transform.shifted(to_canvas.apply_to_offset(SEAM_NUDGE));
        }
        let figure = Figure {
            id,
            cell: &self.cells[id as usize],
            is_dot: false,
            is_part: true,
            look: self.look,
            opacity: self.opacity,
            transform,
            corner: transform.shift,
            clip: self.clip,
        };
        Item::new(self.order.with_part(number), &figure)
    }

    /// Adds the tiles in view of the map in cell `id`, as they are at `millis`.
    ///
    /// Layers shift by their parallax about `view_center`, a point of the canvas, if there is one.
    pub fn draw_map(&self, map: &TileMap, id: CellId, millis: u64, view_center: Option<Vec2>, items: &mut Vec<Item>) {
        let Some(from_canvas) = self.transform.inverse() else { return };
        let center = view_center.map(|center| from_canvas.apply(center));
        let first_tile = id + map.cells_to_tiles;
        let mut first_number = 0;
        for layer in &map.layers {
            let from_origin = center.map_or(Vec2::ZERO, |center| center - layer.look.parallax_origin);
            let lag = self.transform.apply_to_offset(from_origin * (Vec2::ONE - layer.look.parallax));
            let look = Look { tint: self.look.tint.times(layer.look.tint), tile: axes(layer.repeats), ..*self.look };
            let opacity = self.opacity * layer.look.opacity;
            let transform = self.transform.shifted(lag.map(nearest));
            let offset = layer.look.offset;
            let draw_layer = |picture: &PartedPicture, items: &mut Vec<Item>| {
                let Some(view) = picture.in_view() else { return };
                let view = Area::new(view.low - offset, view.size());
                layer.tiles.visit(view, &map.styles, |number, tile| {
                    if is_over_the_limit(items) {
                        return;
                    }
                    let style = &map.styles[tile.style as usize];
                    let frame = style.frame_at(millis);
                    let to_picture = frame.transform.shifted(offset + tile.position.map(f64::from).into());
                    let picture = PartedPicture { look: &look, opacity: opacity * style.opacity, ..*picture };
                    items.extend(picture.part(first_number + number as u32, first_tile + frame.cell, to_picture));
                });
            };
            // An image that repeats by itself is not repeated again with a tiled map.
            let map_tiles = [0, 1].map(|axis| self.look.tile.each()[axis] && !layer.repeats[axis]);
            let whole_look = Look { tile: axes(map_tiles), ..*self.look };
            // Tiles may hang out of the map's box, though seldom by as much as its size.
            PartedPicture { transform, look: &whole_look, ..*self }.each_repeat(self.size, items, draw_layer);
            first_number += layer.tiles.all().len() as u32;
        }
    }

    #[inline]
    fn to_canvas(self) -> Affine {
        self.zoom.map_or(self.transform, |zoom| self.transform.then(&zoom))
    }

    /// The part of the picture's plane that may show, with a pixel to spare for rounding; `None` if none does.
    fn in_view(&self) -> Option<Area> {
        let view = self.to_canvas().inverse().filter(|_| !self.clip.is_empty())?.bounds(self.clip.into());
        Some(Area { low: view.low - Vec2::ONE, high: view.high + Vec2::ONE })
    }
}

/// Such a frame is refused, so nothing more is added to it.
#[inline]
fn is_over_the_limit(items: &[Item]) -> bool {
    items.len() as u64 > limits::DRAWN.most
}

fn axes(each: [bool; 2]) -> Axes {
    match each {
        [false, false] => Axes::None,
        [true, false] => Axes::X,
        [false, true] => Axes::Y,
        [true, true] => Axes::Both,
    }
}

/// The nearest whole number. A half goes up, even if rounding errors have left it a little short.
#[inline]
fn nearest(x: f64) -> f64 {
    const ROUNDING_SLACK: f64 = 1e-6;
    nearest_pixel(x + ROUNDING_SLACK) as f64
}
