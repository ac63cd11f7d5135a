//! Keeps sprites steady on the pixel grid under a camera that moves by fractions of a pixel.
//!
//! A sprite is drawn at the pixel nearest to its place on the canvas. Left at that, two still sprites at x = 0 and
//! x = 10.3 would cross to their next pixels in different frames, and shimmer against each other. So a sprite takes
//! the fractional part of the view's scroll only while it moves, and keeps it while it rests. All that rests then
//! scrolls together, by whole pixels.

use super::camera::Camera;
use crate::sprite::{PixelSnap, Sprite, SpriteIndex, Sprites};

/// A distance far above the rounding errors in a position, and far below what can be seen. As a power of two it adds
/// no rounding error of its own.
const MARGIN: f64 = 1.0 / (1 << 20) as f64;

/// Brings every sprite's [`PixelSnap`] up to date, once all have moved.
pub(super) fn update(sprites: &mut Sprites, camera: &Camera) {
    for def in 0..sprites.copies.sprites.len() {
        for slot in 0..sprites.copies[def].len() {
            let index = SpriteIndex { def, slot };
            let snap = next_snap(&sprites[index], sprites, camera);
            **sprites[index].snap.get_or_insert_default() = snap;
        }
    }
}

fn next_snap(sprite: &Sprite, sprites: &Sprites, camera: &Camera) -> PixelSnap {
    let root = sprites.lineage(sprite).last().unwrap_or(sprite);
    let view = camera.view(root.parallax);
    let in_world = sprites.in_world(sprite, sprite.position);
    let on_canvas = view.point(in_world);
    let is_followed = sprites.lineage(sprite).any(|relative| camera.follows(relative.id));

    let mut subpixel = view.subpixel();
    for axis in 0..2 {
        let exact = subpixel[axis];
        subpixel[axis] = match sprite.snap.as_deref() {
            Some(last) if last.in_world[axis] == in_world[axis] => away_from_ties(last.subpixel[axis]),
            // What travels with the camera may sit exactly between two pixels, where rounding errors would choose.
            _ if is_followed => exact + MARGIN,
            Some(last) if (last.on_canvas[axis] - on_canvas[axis]).abs() < MARGIN => exact + MARGIN,
            Some(_) => exact,
            None => away_from_ties(exact),
        };
    }
    PixelSnap { in_world, on_canvas, subpixel }
}

/// Moves a fraction such as 0.2 by less than [`MARGIN`], to one that adds to any whole scroll without rounding, and
/// that leaves no sprite at 0.3 on the very edge between two pixels. Doing it twice changes nothing.
fn away_from_ties(subpixel: f64) -> f64 {
    let margins = subpixel / MARGIN;
    if margins == margins.floor() { subpixel } else { (margins.floor() + 0.5) * MARGIN }
}
