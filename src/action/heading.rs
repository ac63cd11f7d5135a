//! Bearings, and turning a sprite to point along one.

use crate::{
    base::Vec2,
    keys::{Key, Node, Reader, Schema, json, keywords},
    sprite::Sprite,
};

/// The bearing of an offset in degrees, clockwise from up; `None` if it has no length.
pub(super) fn bearing(Vec2 { x, y }: Vec2) -> Option<f64> {
    (x != 0.0 || y != 0.0).then(|| libm::atan2(x, -y).to_degrees())
}

keywords! {
    /// The way that art points. Each is a quarter turn clockwise from the last.
    enum ArtDirection ("direction") { Up = "up", Right = "right", Down = "down", Left = "left", }
}

/// The bearing along which the art points, if the sprite is to be turned.
#[derive(Clone, Copy, Default)]
pub(crate) struct Orient(Option<f64>);

impl Orient {
    /// Rotates the sprite to point along `bearing`, if there is one and the sprite is to be turned.
    pub fn turn(self, sprite: &mut Sprite, bearing: Option<f64>) {
        if let (Some(art), Some(bearing)) = (self.0, bearing) {
            let art = if sprite.mirrored { sprite.orientation.spin(art) } else { art };
            sprite.rotation = bearing - art;
        }
    }
}

impl Key for Orient {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let direction = match node.value().as_bool() {
            Some(false) => return Some(Self(None)),
            Some(true) => ArtDirection::Right,
            None => ArtDirection::read(node, reader)?,
        };
        Some(Self(Some(90.0 * f64::from(direction as u8))))
    }

    fn schema() -> Schema {
        json!({ "anyOf": [bool::schema(), ArtDirection::schema()] })
    }
}
