//! The rotation and facing that a `relative` spawn passes on.

use super::{Faces, Sprite, Sprites};
use crate::base::{Vec2, sin_cos};

/// A mirroring from left to right, or none, and then a rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Orientation {
    pub mirrored: bool,
    /// Degrees, clockwise.
    pub rotation: f64,
}

impl Orientation {
    /// Turns an offset or a velocity.
    pub fn vector(self, vector: Vec2) -> Vec2 {
        let vector = self.mirror(vector);
        if self.rotation == 0.0 {
            return vector;
        }
        let (sin, cos) = sin_cos(self.rotation);
        Vec2::new(vector.x * cos - vector.y * sin, vector.x * sin + vector.y * cos)
    }

    /// Mirrors a vector, and does not rotate it.
    pub fn mirror(self, vector: Vec2) -> Vec2 {
        if self.mirrored { Vec2::new(-vector.x, vector.y) } else { vector }
    }

    /// Turns a bearing or a rotation.
    pub fn angle(self, degrees: f64) -> f64 {
        self.spin(degrees) + self.rotation
    }

    /// Turns a change of angle, which goes the other way in a mirror.
    pub fn spin(self, degrees: f64) -> f64 {
        if self.mirrored { -degrees } else { degrees }
    }

    /// That of a sprite's art, within its parent.
    fn of(sprite: &Sprite) -> Self {
        let shape = sprite.shape();
        let is_upside_down = shape.y.y < 0.0;
        // Mirroring from top to bottom is mirroring from left to right, and half a turn.
        let half_turn = if is_upside_down { 180.0 } else { 0.0 };
        Self { mirrored: (shape.x.x < 0.0) != is_upside_down, rotation: sprite.rotation + half_turn }
    }
}

impl Sprites {
    /// Where the anchor of an upright sprite that faces right would have to go, and how that sprite would have to
    /// turn about it, to stand as this one does.
    pub fn stance(&self, sprite: &Sprite) -> (Vec2, Orientation) {
        let art_faces_left = self.lineage(sprite).any(|relative| relative.faces == Faces::Left);
        let mut whole = Orientation { mirrored: art_faces_left, rotation: 0.0 };
        for relative in self.lineage(sprite) {
            let outer = Orientation::of(relative);
            whole = Orientation { mirrored: whole.mirrored != outer.mirrored, rotation: outer.angle(whole.rotation) };
        }
        let anchor = Vec2::new(if art_faces_left { 2.0 * sprite.unscaled_pivot().x } else { 0.0 }, 0.0);
        (self.place(sprite).turned.apply(anchor), whole)
    }
}

impl Sprite {
    /// Turns a new copy about the point that its `position` counts from.
    pub fn orient(&mut self, orientation: Orientation) {
        let pivot = self.pivot_offset();
        self.position = orientation.vector(self.position + pivot) - pivot;
        self.rotation = orientation.angle(self.rotation);
        self.mirrored = orientation.mirrored;
        self.orientation = orientation;
    }
}
