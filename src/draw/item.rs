//! One thing to draw, settled to whole pixels.

use std::ops::Range;

use super::order::DrawOrder;
use crate::{
    base::{Affine, Rect, Rgba, Size, Vec2, multiply},
    sheet::Cell,
    sprite::{Blend, CellId, Filter, Look},
    warp::{LONGEST_STEP, Warp, warped_bounds},
};

/// One cell at one place on the canvas. Two items that are equal draw the same pixels.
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

/// How an item's cell maps onto the canvas, from the quickest to draw to the slowest.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Shape {
    /// The cell's one pixel fills the item's bounds.
    Filled,
    /// The cell's trimmed art, pixel for pixel.
    Placed {
        /// Where the art's top left corner is, after any flip. If it tiles, this is any one of its repeats.
        corner: [i32; 2],
        /// Whether it is mirrored left to right, and top to bottom.
        flip: [bool; 2],
        /// The distance between repeats on each axis, or 0 where it does not tile.
        period: [u32; 2],
    },
    /// Scaled, rotated, or smoothed between pixels.
    Warped(Box<Warp>),
    /// The cell's pixels are made only when they are drawn: a frame of another scene, or one of very many texts.
    Deferred(Box<DeferredShape>),
}

/// Which pixels of a deferred cell are needed, and how they map onto the canvas.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct DeferredShape {
    /// The frame of a scene; 0 for a text.
    pub frame: usize,
    /// The part of the cell that may show.
    pub window: Rect,
    /// Takes `window` for the cell's trimmed art. Never itself a [`Shape::Deferred`].
    pub shape: Shape,
}

/// What is done to a cell's colours on their way to the canvas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Paint {
    /// Multiplies each channel. Its alpha includes the opacity.
    pub tint: Rgba,
    /// Is mixed in after the tint, by as much as its alpha says.
    pub flash: Rgba,
    pub blend: Blend,
}

impl Paint {
    /// Leaves colours as they are.
    pub const PLAIN: Self = Self { tint: Rgba::WHITE, flash: Rgba::CLEAR, blend: Blend::Normal };

    #[inline]
    fn new(look: &Look, opacity: f64) -> Self {
        // Rectangles and text are white art, so their colour is one more tint.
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
        let recolor_channel = |own: u8, tint: u8, flash: u8| {
            let tinted = u32::from(multiply(own, tint));
            let mixed = tinted * (255 - strength) + u32::from(flash) * strength;
            ((mixed + 127) / 255) as u8
        };
        let recolored = Rgba {
            r: recolor_channel(color.r, self.tint.r, self.flash.r),
            g: recolor_channel(color.g, self.tint.g, self.flash.g),
            b: recolor_channel(color.b, self.tint.b, self.flash.b),
            a: multiply(color.a, self.tint.a),
        };
        recolored.normalized()
    }
}

/// A cell with its exact place and look, before it is settled into an [`Item`].
pub(super) struct Figure<'a> {
    pub id: CellId,
    pub cell: &'a Cell,
    /// Whether the cell is one white pixel, stretched to make a rectangle.
    pub is_dot: bool,
    /// Whether it is part of a picture that has been settled on whole pixels already, and so must not be moved.
    pub is_part: bool,
    pub look: &'a Look,
    /// From 0 to 1, with all that it inherits.
    pub opacity: f64,
    /// Takes the untrimmed cell's pixels to the canvas.
    pub transform: Affine,
    /// Where the top left corner of its box is on the canvas, before rotation.
    pub corner: Vec2,
    /// The part of the canvas that it may draw on.
    pub clip: Rect,
}

impl Item {
    /// `None` if nothing would show.
    #[inline]
    pub fn new(order: DrawOrder, figure: &Figure) -> Option<Self> {
        if figure.cell.is_deferred {
            return Self::deferred(order, figure, 0);
        }
        Self::with_art(order, figure, figure.cell.decoded().rect())
    }

    /// The same for a frame of a cell whose pixels are made when they are drawn.
    pub fn deferred(order: DrawOrder, figure: &Figure, frame: usize) -> Option<Self> {
        let window = figure.visible_part()?;
        let item = Self::with_art(order, figure, window)?;
        Some(Self { shape: Shape::Deferred(Box::new(DeferredShape { frame, window, shape: item.shape })), ..item })
    }

    /// `art` is the part of the cell that has pixels.
    #[inline(always)]
    fn with_art(order: DrawOrder, figure: &Figure, art: Rect) -> Option<Self> {
        let paint = Paint::new(figure.look, figure.opacity);
        if paint.tint.a == 0 || art.is_empty() {
            return None;
        }
        let (bounds, shape) = figure.placed(art).or_else(|| figure.transformed(art))?;
        if bounds.is_empty() {
            return None;
        }
        Some(Self { order, bounds, cell: figure.id, paint, shape })
    }
}

impl Shape {
    /// Whether art of this size reaches every pixel of its item's bounds.
    pub fn has_no_gaps(&self, art: Size) -> bool {
        match *self {
            Self::Filled => true,
            Self::Placed { period: [x, y], .. } => x <= art.width && y <= art.height,
            Self::Warped(_) | Self::Deferred(_) => false,
        }
    }

    /// How its cell must be mirrored when it is prepared. A warp does its own mirroring.
    pub fn flip(&self) -> [bool; 2] {
        match *self {
            Self::Placed { flip, .. } => flip,
            Self::Filled | Self::Warped(_) | Self::Deferred(_) => [false; 2],
        }
    }
}

/// Where a [`Shape::Placed`] lies on one axis of the canvas.
struct PlacedAxis {
    corner: i32,
    period: u32,
    /// The pixels that it may touch.
    extent: Range<i32>,
}

impl PlacedAxis {
    /// For a cell that begins at `start` and is `side` long, and whose trimmed `art` has that place in it.
    #[inline]
    fn new(start: f64, side: u32, art: Range<i32>, is_flipped: bool, tiles: bool) -> Self {
        /// Far off any canvas, and still safe to add a cell's size to.
        const FARTHEST: i64 = 1 << 30;
        let margin = if is_flipped { side as i32 - art.end } else { art.start };
        let corner = nearest_pixel(start).saturating_add(margin.into());
        if tiles {
            let corner = corner.rem_euclid(side.into()) as i32;
            return Self { corner, period: side, extent: i32::MIN..i32::MAX };
        }
        let corner = corner.clamp(-FARTHEST, FARTHEST) as i32;
        Self { corner, period: 0, extent: corner..corner + art.end - art.start }
    }
}

impl Figure<'_> {
    /// The part of the cell that may show within the clip; `None` if it is flattened.
    fn visible_part(&self) -> Option<Rect> {
        /// In pixels and then in texels. Snapping, rounding and the smooth filter together reach less far than this.
        const MARGIN: i32 = 2;
        let whole = self.cell.size.rect();
        let in_cell = self.transform.inverse()?.bounds(self.clip.grown(MARGIN).into());
        let mut part = in_cell.rounded().grown(MARGIN);
        let [tiles_x, tiles_y] = self.look.tile.each();
        if tiles_x {
            part = Rect { left: whole.left, right: whole.right, ..part };
        }
        if tiles_y {
            part = Rect { top: whole.top, bottom: whole.bottom, ..part };
        }
        Some(part.intersection(whole))
    }

    /// The bounds and shape of the common case: whole pixels, at most flipped. `None` if this is not that case.
    #[inline]
    fn placed(&self, art: Rect) -> Option<(Rect, Shape)> {
        if !self.transform.keeps_pixels() {
            return None;
        }
        let size = self.cell.size;
        let start = self.transform.bounds(size.rect().into()).low;
        if self.look.filter == Filter::Smooth && start.map(f64::fract) != Vec2::ZERO {
            return None;
        }

        let flip = [self.transform.x.x < 0.0, self.transform.y.y < 0.0];
        let tiles = self.look.tile.each();
        let x = PlacedAxis::new(start.x, size.width, art.left..art.right, flip[0], tiles[0]);
        let y = PlacedAxis::new(start.y, size.height, art.top..art.bottom, flip[1], tiles[1]);
        let bounds = Rect { left: x.extent.start, top: y.extent.start, right: x.extent.end, bottom: y.extent.end };
        let shape = Shape::Placed { corner: [x.corner, y.corner], flip, period: [x.period, y.period] };
        Some((bounds.intersection(self.clip), shape))
    }

    /// The bounds and shape of any other case; `None` if nothing would show.
    fn transformed(&self, art: Rect) -> Option<(Rect, Shape)> {
        let tiles = self.look.tile.each();
        let is_smooth = self.look.filter == Filter::Smooth;
        let transform = match self.look.filter {
            Filter::Smooth => self.with_drawable_tiles(),
            Filter::Nearest if self.is_part => self.transform,
            Filter::Nearest => self.snapped(),
        };
        if !is_smooth && self.is_dot && transform.keeps_axes() && tiles == [false; 2] {
            let bounds = transform.bounds(self.cell.size.rect().into()).rounded();
            return Some((bounds.intersection(self.clip), Shape::Filled));
        }

        let bounds = warped_bounds(&transform, art, tiles, is_smooth).intersection(self.clip);
        if bounds.is_empty() {
            return None;
        }
        let warp = Warp::new(&transform, bounds, self.cell.size, art, tiles, is_smooth)?;
        Some((bounds, Shape::Warped(Box::new(warp))))
    }

    /// The transform for the nearest filter, which puts the corner of the box on a whole pixel.
    pub fn snapped(&self) -> Affine {
        /// Rounding to millionths undoes the error of a rotation, which could tip half a pixel either way.
        const PRECISION: f64 = 1e6;
        let shift_to_pixel = |point: Vec2| point.map(|x| nearest_pixel(x) as f64 - x);
        let own_corner = |transform: &Affine| transform.bounds(self.cell.size.rect().into()).low;
        // A half turn is only a flip, so it goes where `placed` would put it.
        let corner = if self.transform.keeps_pixels() { own_corner(&self.transform) } else { self.corner };
        let transform = self.transform.shifted(shift_to_pixel(corner));
        if !transform.keeps_axes() {
            return transform;
        }
        // A quarter turn of a box with one odd side lands between pixels, so it is snapped again.
        transform.shifted(shift_to_pixel(own_corner(&transform).map(|x| (x * PRECISION).round() / PRECISION)))
    }

    /// The transform for the smooth filter. Tiles too small for a [`Warp`] would vanish, so they are enlarged to a size
    /// that it can draw, at which a pixel still shows their average.
    fn with_drawable_tiles(&self) -> Affine {
        /// A little over the least, so that rounding cannot take it under.
        const LEAST_SCALE: f64 = 1.01 / LONGEST_STEP;
        let enlarged = |texel: Vec2, tiles: bool| {
            if !tiles {
                return texel;
            }
            let scale = texel.length();
            if scale > 0.0 && scale < LEAST_SCALE { texel * (LEAST_SCALE / scale) } else { texel }
        };
        let [tiles_x, tiles_y] = self.look.tile.each();
        Affine { x: enlarged(self.transform.x, tiles_x), y: enlarged(self.transform.y, tiles_y), ..self.transform }
    }
}

/// floor(x + 0.5), without the library call that `floor` is on older processors.
#[inline]
pub(super) fn nearest_pixel(x: f64) -> i64 {
    let truncated = (x + 0.5) as i64;
    let went_up = truncated as f64 > x + 0.5;
    truncated.saturating_sub(i64::from(went_up))
}
