//! The draw list of a simulated frame.

use super::{
    DrawList,
    item::{Figure, Item},
};
use crate::{
    base::{Affine, Area, Rect, Vec2},
    sim::Simulation,
    sprite::Assets,
};

/// What the simulation's current frame draws within `clip`.
pub(crate) fn scene_list(simulation: &Simulation, clip: Rect) -> DrawList {
    let (script, sprites) = (&simulation.scene().0, simulation.live());
    let drawn = &sprites.defs[..script.camera()];
    let mut items = Vec::with_capacity(drawn.iter().map(Vec::len).sum());
    for body in drawn.iter().flatten() {
        let placement = sprites.place(body);
        if !placement.visible {
            continue;
        }
        let (scroll, area) = (simulation.scroll(&placement), body.cell_area());
        let is_dot = body.picture.cell == Assets::DOT;
        let stretch = if is_dot { body.picture.size } else { Vec2::ONE };
        let corner = placement.upright.bounds(area).low;
        let figure = Figure {
            id: body.picture.cell,
            cell: script.assets.cell(body.picture.cell),
            is_dot,
            look: &body.look,
            opacity: placement.opacity,
            transform: Affine::scale_and_shift(stretch, area.low).then(&placement.turned).shifted(scroll),
            corner: corner + scroll,
            clip: body.look.clip.map_or(clip, |own| own.intersection(clip)),
        };
        let order = (sortable(body.z), u64::from(body.id.def) << 36 | u64::from(body.id.copy) << 4);
        match sprites.torus_of(body) {
            None => items.extend(Item::new(order, &figure)),
            Some(&(area, axes)) => {
                let on_canvas = Area::new(area.low + scroll, area.size());
                items.extend(across_seams(order, &figure, on_canvas, axes));
            }
        }
    }
    DrawList::new(items)
}

/// A sprite on a torus, and its copies beyond each seam, clipped to the torus.
fn across_seams(order: (u64, u64), figure: &Figure, torus: Area, axes: [bool; 2]) -> impl Iterator<Item = Item> {
    let clip = figure.clip.intersection(torus.rounded());
    (0..9u8).filter_map(move |copy| {
        let laps = [copy % 3, copy / 3].map(|lap| f64::from(lap) - 1.0);
        (0..2).all(|axis| axes[axis] || laps[axis] == 0.0).then_some(())?;
        let shift = Vec2::from(laps) * torus.size();
        let corner = figure.corner + shift;
        Item::new(
            (order.0, order.1 | u64::from(copy)),
            &Figure { transform: figure.transform.shifted(shift), corner, clip, ..*figure },
        )
    })
}

/// An integer that sorts as `z` does.
#[inline]
fn sortable(z: f64) -> u64 {
    let bits = (z + 0.0).to_bits();
    if z < 0.0 { !bits } else { bits | 1 << 63 }
}
