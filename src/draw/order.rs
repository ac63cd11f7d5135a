//! The order in which items are drawn.

use crate::sprite::SpriteId;

/// Sorts items from back to front, and recognises an item from frame to frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DrawOrder {
    /// The sprite's `z`, as an integer that sorts in the same way.
    depth: u64,
    /// From the top bit down: the sprite's definition, its copy, and which of its images on a torus this is.
    image: u64,
    /// Which of the sprite's items this is, such as a tile's place in its map.
    part: u32,
}

impl DrawOrder {
    /// Room for the nine images of a sprite on a torus.
    const IMAGE_BITS: u32 = 4;

    /// The order of a sprite's first item.
    #[inline]
    pub fn of_sprite(z: f64, id: SpriteId) -> Self {
        let sprite = u64::from(id.def) << u32::BITS | u64::from(id.copy);
        Self { depth: sortable(z), image: sprite << Self::IMAGE_BITS, part: 0 }
    }

    /// The sprite that the item belongs to.
    #[cfg(feature = "preview")]
    pub fn sprite(self) -> SpriteId {
        let sprite = self.image >> Self::IMAGE_BITS;
        SpriteId { def: (sprite >> u32::BITS) as u32, copy: sprite as u32 }
    }

    /// The same, in one of the sprite's images on a torus.
    #[inline]
    pub fn with_image(self, image: u8) -> Self {
        Self { image: self.image | u64::from(image), ..self }
    }

    /// The order of another item of the same sprite. Higher parts are in front.
    #[inline]
    pub fn with_part(self, part: u32) -> Self {
        Self { part, ..self }
    }
}

/// An integer that sorts as `z` does.
#[inline]
fn sortable(z: f64) -> u64 {
    const SIGN: u64 = 1 << 63;
    // Adding zero turns -0 into 0.
    let bits = (z + 0.0).to_bits();
    if z < 0.0 { !bits } else { bits | SIGN }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_sprite_passes_the_next_image_copy_or_depth() {
        let order = |z, def, copy| DrawOrder::of_sprite(z, SpriteId::new(def, copy));
        let back_to_front = [
            order(-2.5, 9, 9),
            order(-1.0, 0, 0),
            order(0.0, 0, 0),
            order(0.0, 0, 0).with_image(8),
            order(-0.0, 0, u32::MAX).with_image(8),
            order(0.0, 1, 0),
            order(0.5, 0, 0),
        ];
        for pair in back_to_front.windows(2) {
            assert!(pair[0] < pair[0].with_part(1));
            assert!(pair[0].with_part(u32::MAX) < pair[1]);
        }
    }
}
