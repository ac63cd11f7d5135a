//! What a sprite shows where its region reaches past its image.

use crate::{
    base::{Pixmap, Size},
    sheet::{Art, Cell},
};

/// What lies beyond the edges of a texture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TextureRepeat {
    /// Its outermost pixels, stretched.
    Clamp,
    Repeat,
    /// Repeats, of which every other is mirrored.
    Mirror,
}

impl TextureRepeat {
    /// The pixel of a row or column of this `length` that shows at a `place`.
    fn source(self, place: i64, length: i64) -> i64 {
        match self {
            Self::Clamp => place.clamp(0, length - 1),
            Self::Repeat => place.rem_euclid(length),
            Self::Mirror => place.rem_euclid(2 * length).min((-1 - place).rem_euclid(2 * length)),
        }
    }

    /// A cell of this `size` that begins at a `corner` on the plane of an image, mirrored in x and in y by `flip`.
    pub fn cell(self, image: &Cell, corner: [i64; 2], size: Size, flip: [bool; 2]) -> Cell {
        let image = image.clone();
        Cell::new("", size, move || {
            let whole = image.to_pixmap()?;
            let source =
                |place: u32, corner: i64, length: u32| self.source(corner + i64::from(place), length.into()) as u32;
            let pixel = |x, y| whole[(source(x, corner[0], image.size.width), source(y, corner[1], image.size.height))];
            Ok(Art::whole(Pixmap::from_fn(size, pixel).flipped(flip)))
        })
    }
}
