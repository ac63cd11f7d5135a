//! Where a packed frame lies on its page, and how to get the artist's picture back from it.

use super::mask::Mask;
use crate::{
    base::{
        Pixmap, Rect, Rgba, Size,
        limits::{self, Limit},
    },
    sheet::Art,
};

/// How a packer turned a frame to store it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Turn {
    #[default]
    Upright,
    Clockwise,
    Half,
    CounterClockwise,
}

impl Turn {
    pub fn clockwise_if(rotated: bool) -> Self {
        if rotated { Self::Clockwise } else { Self::Upright }
    }

    fn is_sideways(self) -> bool {
        matches!(self, Self::Clockwise | Self::CounterClockwise)
    }

    /// The stored size of an upright one, or the reverse.
    pub fn swap<T>(self, [width, height]: [T; 2]) -> [T; 2] {
        if self.is_sideways() { [height, width] } else { [width, height] }
    }
}

/// A frame as a file describes it, in terms common to all formats. The numbers are not yet checked.
#[derive(Clone, Debug, Default)]
pub(super) struct AtlasRegion {
    /// The top-left corner on the page.
    pub corner: [f64; 2],
    /// The size of the stored pixels when upright.
    pub size: [f64; 2],
    pub turn: Turn,
    /// Where the upright pixels go, from the top-left corner of the untrimmed frame.
    pub offset: [f64; 2],
    /// The untrimmed size; without one, or if a side is 0, the frame was not trimmed.
    pub untrimmed: Option<[f64; 2]>,
    /// Whether the whole frame shows mirrored in x and in y.
    pub mirror: [bool; 2],
    /// Which pixels of its rectangle are its own, if it was packed as a polygon.
    pub mask: Option<Mask>,
}

impl AtlasRegion {
    pub fn untrimmed_size(&self) -> [f64; 2] {
        self.trimmed_from().unwrap_or(self.size)
    }

    /// The point at these fractions of the untrimmed size.
    pub fn point_at(&self, fractions: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| fractions[axis] * self.untrimmed_size()[axis])
    }

    fn trimmed_from(&self) -> Option<[f64; 2]> {
        self.untrimmed.filter(|&sides| !sides.contains(&0.0))
    }

    /// Rounds to whole pixels, and checks the limits.
    pub fn cutout(&self) -> Result<Cutout, String> {
        let upright = size(self.size)?;
        let untrimmed = size(self.untrimmed_size())?;
        let offset = if self.trimmed_from().is_some() { self.offset } else { [0.0; 2] };
        let [x, y] = point(offset, limits::SIDE)?;
        let [left, top] = point(self.corner, limits::IMAGE_SIDE)?;
        let [width, height] = self.turn.swap([upright.width, upright.height]);
        // The flips that, after any transposing, turn it upright.
        let upright_flips = match self.turn {
            Turn::Upright => [false, false],
            Turn::Clockwise => [false, true],
            Turn::Half => [true, true],
            Turn::CounterClockwise => [true, false],
        };
        Ok(Cutout {
            stored: Rect::new(left, top, width, height),
            transpose: self.turn.is_sideways(),
            flip: [0, 1].map(|axis| upright_flips[axis] != self.mirror[axis]),
            placed: mirrored(Rect::new(x, y, upright.width, upright.height), untrimmed, self.mirror),
            size: Size::new(untrimmed.width.max(1), untrimmed.height.max(1)),
            mask: self.mask.clone(),
        })
    }
}

/// The steps from a page to a cell. Equal cutouts of one page are the same picture.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cutout {
    /// The pixels on the page.
    pub stored: Rect,
    /// Whether they are mirrored in the diagonal, and then whether in x and in y.
    transpose: bool,
    flip: [bool; 2],
    /// Where they end up in the cell.
    pub placed: Rect,
    /// The cell's size.
    pub size: Size,
    mask: Option<Mask>,
}

impl Cutout {
    /// The same pixels in a cell that covers `cell_box`, which is measured from this cell's top-left corner.
    pub fn in_box(&self, cell_box: Rect) -> Self {
        let placed = self.placed.shifted(-cell_box.left, -cell_box.top);
        Self { placed, size: cell_box.size(), ..self.clone() }
    }

    /// The artist's picture, from the `pixels` of `visible`: the part of the stored rectangle that is on the page.
    pub fn restore(&self, mut pixels: Pixmap, visible: Rect, premultiplied: bool) -> Art {
        if let Some(mask) = &self.mask {
            mask.apply(&mut pixels, visible);
        }
        let mut part = visible.shifted(-self.stored.left, -self.stored.top);
        if self.transpose {
            pixels = pixels.transposed();
            part = Rect { left: part.top, top: part.left, right: part.bottom, bottom: part.right };
        }
        if premultiplied {
            for pixel in pixels.pixels_mut() {
                *pixel = straight(*pixel);
            }
        }
        let part = mirrored(part, self.placed.size(), self.flip).shifted(self.placed.left, self.placed.top);
        Art::new(pixels.flipped(self.flip), part.left, part.top, self.size)
    }
}

/// Where `rect` goes when a picture of size `within` is mirrored.
fn mirrored(rect: Rect, within: Size, [x, y]: [bool; 2]) -> Rect {
    let left = if x { within.width as i32 - rect.right } else { rect.left };
    let top = if y { within.height as i32 - rect.bottom } else { rect.top };
    Rect::new(left, top, rect.size().width, rect.size().height)
}

/// Undoes premultiplied alpha.
fn straight(pixel: Rgba) -> Rgba {
    let alpha = u32::from(pixel.a).max(1);
    let divided = |channel: u8| ((u32::from(channel) * 255 + alpha / 2) / alpha).min(255) as u8;
    Rgba::new(divided(pixel.r), divided(pixel.g), divided(pixel.b), pixel.a)
}

/// Rounds a point, which may be as far from the origin as `limit` allows.
fn point(point: [f64; 2], limit: Limit) -> Result<[i32; 2], String> {
    let rounded = point.map(|x| (x + 0.5).floor());
    if rounded.iter().all(|x| x.abs() <= limit.most as f64) {
        Ok(rounded.map(|x| x as i32))
    } else {
        Err(limit.refusal(format!("{},{}", point[0], point[1])))
    }
}

fn size([width, height]: [f64; 2]) -> Result<Size, String> {
    if width >= 0.0 && height >= 0.0 {
        limits::picture(width.round() as u64, height.round() as u64)
    } else {
        Err(format!("{width}x{height} is not a size"))
    }
}
