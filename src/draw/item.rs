//! One thing to draw, settled to whole pixels.

use super::{order::DrawOrder, warp::Warp};
use crate::{
    base::{Affine, Area, Rect, Rgba, Size, Vec2, multiply},
    sheet::Cell,
    sprite::{Blend, CellId, Filter, Look},
};

/// Two items that are equal draw the same pixels.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Item {
    /// Sorts from back to front, and recognises a sprite from frame to frame.
    pub order: DrawOrder,
    /// Every pixel that it may touch; within the canvas, and not empty.
    pub bounds: Rect,
    pub cell: CellId,
    pub paint: Paint,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Shape {
    /// All of `bounds`.
    Filled,
    /// The cell's art pixel for pixel, with its corner here.
    Placed {
        corner: [i32; 2],
        flip: [bool; 2],
        /// The distance between repeats on each axis, or 0.
        period: [u16; 2],
    },
    Warped(Box<Warp>),
}

/// What is done to a cell's colours on their way to the canvas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Paint {
    /// Its alpha includes the opacity.
    pub tint: Rgba,
    pub flash: Rgba,
    pub blend: Blend,
}

impl Paint {
    pub const PLAIN: Self = Self { tint: Rgba::WHITE, flash: Rgba::CLEAR, blend: Blend::Normal };

    #[inline]
    fn new(look: &Look, opacity: f64) -> Self {
        let mut tint = if look.color == Rgba::WHITE { look.tint } else { look.color.times(look.tint) };
        if opacity < 1.0 {
            tint.a = (f64::from(tint.a) * opacity + 0.5) as u8;
        }
        Self { tint, flash: look.flash, blend: look.blend }
    }

    /// Whether an opaque pixel hides what is behind it.
    pub fn covers(self) -> bool {
        self.tint.a == 255 && self.blend == Blend::Normal
    }

    /// A colour after the tint, and then the flash.
    pub fn recolor(self, color: Rgba) -> Rgba {
        let strength = u32::from(self.flash.a);
        let flash = |own: u8, tint: u8, over: u8| {
            ((u32::from(multiply(own, tint)) * (255 - strength) + u32::from(over) * strength + 127) / 255) as u8
        };
        let Self { tint, flash: over, .. } = self;
        Rgba::new(
            flash(color.r, tint.r, over.r),
            flash(color.g, tint.g, over.g),
            flash(color.b, tint.b, over.b),
            multiply(color.a, tint.a),
        )
        .normalized()
    }
}

/// A cell on its way to being an item.
pub(super) struct Figure<'a> {
    pub id: CellId,
    pub cell: &'a Cell,
    /// Whether the cell is one white pixel, stretched to make a rectangle.
    pub is_dot: bool,
    pub look: &'a Look,
    pub opacity: f64,
    /// Takes the untrimmed cell's pixels to the canvas.
    pub transform: Affine,
    /// Where the corner of its box is, unrotated.
    pub corner: Vec2,
    pub clip: Rect,
}

impl Item {
    /// `None` if nothing would show.
    #[inline]
    pub fn new(order: DrawOrder, figure: &Figure) -> Option<Self> {
        let paint = Paint::new(figure.look, figure.opacity);
        let art = figure.cell.decoded().rect();
        if paint.tint.a == 0 || art.is_empty() {
            return None;
        }
        let (bounds, shape) = figure.placed(art).or_else(|| figure.transformed(art))?;
        (!bounds.is_empty()).then_some(Self { order, bounds, cell: figure.id, paint, shape })
    }

    /// Whether art of this size reaches every pixel of its bounds.
    pub fn has_no_gaps(&self, art: Size) -> bool {
        match self.shape {
            Shape::Filled => true,
            Shape::Placed { period: [x, y], .. } => u32::from(x) <= art.width && u32::from(y) <= art.height,
            Shape::Warped(_) => false,
        }
    }

    pub fn flip(&self) -> [bool; 2] {
        if let Shape::Placed { flip, .. } = self.shape { flip } else { [false; 2] }
    }
}

/// floor(x + 0.5), without the library call that `floor` is on older processors.
#[inline]
fn nearest(x: f64) -> i64 {
    let truncated = (x + 0.5) as i64;
    truncated.saturating_sub(i64::from(truncated as f64 > x + 0.5))
}

impl Figure<'_> {
    /// The common case: whole pixels, at most flipped.
    #[inline]
    fn placed(&self, art: Rect) -> Option<(Rect, Shape)> {
        let Affine { x: Vec2 { x: across, y: 0.0 }, y: Vec2 { x: 0.0, y: down }, .. } = self.transform else {
            return None;
        };
        if across.abs() != 1.0 || down.abs() != 1.0 {
            return None;
        }
        let low = self.transform.bounds(self.cell.size.rect().into()).low;
        if self.look.filter == Filter::Smooth && low.map(f64::fract) != Vec2::ZERO {
            return None;
        }
        let (Size { width, height }, tiles, flip) = (self.cell.size, self.look.tile.each(), [across < 0.0, down < 0.0]);
        let axis = |axis: usize, side: u32, near: i32, far: i32| {
            let start = nearest(low[axis]).saturating_add(if flip[axis] { side as i32 - far } else { near }.into());
            let corner =
                if tiles[axis] { start.rem_euclid(side.into()) } else { start.clamp(-(1 << 30), 1 << 30) } as i32;
            if tiles[axis] {
                (corner, side as u16, i32::MIN..i32::MAX)
            } else {
                (corner, 0, corner..corner + far - near)
            }
        };
        let ((x, period_x, columns), (y, period_y, rows)) =
            (axis(0, width, art.left, art.right), axis(1, height, art.top, art.bottom));
        let bounds = Rect { left: columns.start, top: rows.start, right: columns.end, bottom: rows.end };
        Some((bounds.intersection(self.clip), Shape::Placed { corner: [x, y], flip, period: [period_x, period_y] }))
    }

    fn transformed(&self, art: Rect) -> Option<(Rect, Shape)> {
        let (whole, tiles) = (Area::from(self.cell.size.rect()), self.look.tile.each());
        let smooth = self.look.filter == Filter::Smooth;
        let mut transform = self.transform;
        if !smooth {
            let to_pixel = |corner: Vec2| corner.map(|x| nearest(x) as f64 - x);
            transform = transform.shifted(to_pixel(self.corner));
            // A quarter turn of a box with one odd side lands between pixels.
            if transform.keeps_axes() {
                transform = transform.shifted(to_pixel(transform.bounds(whole).low.map(|x| (x * 1e6).round() / 1e6)));
            }
            if self.is_dot && transform.keeps_axes() && tiles == [false; 2] {
                return Some((transform.bounds(whole).rounded().intersection(self.clip), Shape::Filled));
            }
        }
        // Smoothing reaches half a texel past the art, and half a pixel past that.
        let reach = if smooth { 0.5 } else { 0.0 };
        let mut source = Area::from(art);
        for (axis, tiled) in tiles.into_iter().enumerate() {
            let (before, after) =
                if tiled { (-1e15, 1e15) } else { (source.low[axis] - reach, source.high[axis] + reach) };
            (source.low[axis], source.high[axis]) = (before, after);
        }
        let Area { low, high } = transform.bounds(source);
        let bounds = Area { low: low.map(|x| x - 2.0 * reach - 0.01), high: high.map(|x| x + 2.0 * reach + 0.01) }
            .rounded()
            .intersection(self.clip);
        let warp = Warp::new(&transform, bounds, self.cell.size, art, tiles, smooth).filter(|_| !bounds.is_empty())?;
        Some((bounds, Shape::Warped(Box::new(warp))))
    }
}
