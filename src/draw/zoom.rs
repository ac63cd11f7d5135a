//! Applies the camera's zoom to what is drawn.

use super::item::Figure;
use crate::{
    base::{Affine, Area, Vec2},
    sim::ViewZoom,
    sprite::Filter,
};

impl Figure<'_> {
    /// The same, as a camera with this zoom shows it.
    pub fn zoomed(self, zoom: ViewZoom) -> Self {
        if self.look.filter == Filter::Smooth {
            let transform = self.transform.then(&zoom.to_affine());
            return Self { transform, corner: zoom.point(self.corner), ..self };
        }
        let snapped = self.snapped();
        let transform = snapped.then(&zoom.to_affine());
        if !transform.keeps_axes() {
            return Self { transform, corner: without_noise(zoom.point(self.corner.map(nearest))), ..self };
        }

        // Each side goes to the nearest pixel by itself, so that figures which shared a side still do, at any zoom.
        let cell = Area::from(self.cell.size.rect());
        let exact = transform.bounds(cell);
        let sides = whole_pixels(snapped.bounds(cell), zoom);
        let mut tiles = self.look.tile.each();
        let is_on_its_side = transform.x.x == 0.0;
        if is_on_its_side {
            tiles.reverse();
        }
        // Along an axis that tiles, the stretch would add up from one repeat to the next.
        let mut stretch = Vec2::ONE;
        for axis in (0..2).filter(|&axis| !tiles[axis] && exact.size()[axis] > 0.0) {
            stretch[axis] = sides.size()[axis] / exact.size()[axis];
        }
        let fit = Affine::scale_and_shift(stretch, sides.low - exact.low * stretch);
        Self { transform: transform.then(&fit), corner: sides.low, ..self }
    }
}

/// An area after the zoom, with each side on the nearest pixel.
pub(super) fn whole_pixels(area: Area, zoom: ViewZoom) -> Area {
    let settle = |point: Vec2| without_noise(zoom.point(without_noise(point))).map(nearest);
    Area { low: settle(area.low), high: settle(area.high) }
}

/// Rounds to millionths, so that rounding errors neither part two sides that meet nor decide which way a half goes.
fn without_noise(point: Vec2) -> Vec2 {
    const PRECISION: f64 = 1e6;
    point.map(|x| (x * PRECISION).round() / PRECISION)
}

fn nearest(x: f64) -> f64 {
    (x + 0.5).floor()
}
