//! Where one picture of a tree falls, and its pixels there.

use crate::{
    base::{Affine, Area, Pixmap, Rect, Size, Vec2},
    sheet::Art,
    warp::{Warp, warped_bounds},
};

/// Twice a warp's own nudge, in texels, which so turns that the other way.
const FLIPPED_NUDGE: f64 = 1.0 / (1 << 15) as f64;

/// How a picture is drawn where its pixels do not line up with the cell's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sampling {
    /// As a scene's `filter = "smooth"`.
    Smooth,
    /// Each pixel shows the texel under its centre.
    Nearest,
    /// The same, after each corner has moved to the nearest pixel, as with an engine's pixel snap.
    ///
    /// A centre that is just between two texels shows the later one. Along an axis on which the picture `was_flipped`
    /// when it was cut, that is the earlier.
    Snapped { was_flipped: [bool; 2] },
}

/// A picture in the pixels of the cell that it is part of.
pub(super) struct PlacedPicture {
    size: Size,
    transform: Affine,
    /// Snapping may leave no parallelogram. A GPU then draws two triangles, and this is for the lower left one.
    lower_triangle: Option<Affine>,
    is_smooth: bool,
    /// In texels.
    nudge: Vec2,
}

impl PlacedPicture {
    pub fn new(size: Size, transform: &Affine, sampling: Sampling) -> Self {
        /// Past every limit, and still short of where a rectangle's edges would meet at the end of their range.
        const FARTHEST: f64 = (1 << 30) as f64;
        let transform = &Affine { shift: transform.shift.map(|at| at.clamp(-FARTHEST, FARTHEST)), ..*transform };
        let is_exact = transform.keeps_pixels() && transform.shift.map(f64::fract) == Vec2::ZERO;
        let (Sampling::Snapped { was_flipped }, false) = (sampling, is_exact) else {
            let is_smooth = !is_exact && sampling == Sampling::Smooth;
            return Self { size, transform: *transform, lower_triangle: None, is_smooth, nudge: Vec2::ZERO };
        };
        let nudge = was_flipped.map(|was_flipped| if was_flipped { FLIPPED_NUDGE } else { 0.0 }).into();
        let [width, height] = size.sides();
        let corner = |x, y| transform.apply(Vec2::new(x, y)).map(snapped);
        let [top_left, top_right] = [corner(0.0, 0.0), corner(width, 0.0)];
        let [bottom_left, bottom_right] = [corner(0.0, height), corner(width, height)];
        let with_sides = |across: Vec2, down: Vec2| Affine { x: across / width, y: down / height, shift: top_left };
        let upper = with_sides(top_right - top_left, bottom_right - top_right);
        let lower = with_sides(bottom_right - bottom_left, bottom_left - top_left);
        Self { size, transform: upper, lower_triangle: (lower != upper).then_some(lower), is_smooth: false, nudge }
    }

    /// Where its top-left corner is, if it is copied just as it is.
    pub fn plain_corner(&self) -> Option<[i32; 2]> {
        let is_plain = self.transform == Affine::translation(self.transform.shift.map(f64::floor));
        (is_plain && self.lower_triangle.is_none()).then(|| self.transform.shift.to_array().map(|at| at as i32))
    }

    /// Every pixel that it may draw on.
    pub fn bounds(&self) -> Rect {
        if !self.is_smooth || self.transform.inverse().is_none() {
            return self.reach_of(self.size.rect());
        }
        // The filter fades an edge within the pixels that it crosses.
        let exact = self.transform.bounds(self.size.rect().into());
        Area { low: exact.low.map(f64::floor), high: exact.high.map(f64::ceil) }.rounded()
    }

    /// Every pixel that some of its texels may draw on.
    pub fn bounds_of(&self, texels: Rect) -> Rect {
        self.reach_of(texels).intersection(self.bounds())
    }

    fn reach_of(&self, texels: Rect) -> Rect {
        let bounds_by = |transform: &Affine| match transform.inverse() {
            Some(_) if !texels.is_empty() => warped_bounds(transform, texels, [false; 2], self.is_smooth),
            _ => Rect::EMPTY,
        };
        bounds_by(&self.transform).union(self.lower_triangle.as_ref().map_or(Rect::EMPTY, bounds_by))
    }

    /// What it shows in `rect`.
    pub fn pixels(&self, art: &Art, rect: Rect) -> Pixmap {
        if let Some([left, top]) = self.plain_corner() {
            return art.cropped(rect.shifted(-left, -top));
        }
        let corner = Vec2::new(rect.left.into(), rect.top.into());
        let size = rect.size();
        let warped = |transform: &Affine| {
            let transform = Affine::translation(self.nudge).then(transform);
            let warp =
                Warp::new(&transform.shifted(-corner), size.rect(), self.size, art.rect(), [false; 2], self.is_smooth);
            warp.map_or_else(|| Pixmap::blank(size), |warp| warp.picture(art.pixels(), size))
        };
        let upper = warped(&self.transform);
        let Some(lower_transform) = &self.lower_triangle else { return upper };
        let lower = warped(lower_transform);
        let diagonal = self.transform.apply_to_offset(self.size.to_vec2());
        let side_of = |offset: Vec2| diagonal.x * offset.y - diagonal.y * offset.x;
        let lower_side = side_of(lower_transform.y);
        Pixmap::from_fn(size, |x, y| {
            let center = corner + Vec2::new(x.into(), y.into()) + Vec2::splat(0.5);
            if side_of(center - self.transform.shift) * lower_side > 0.0 { lower[(x, y)] } else { upper[(x, y)] }
        })
    }
}

/// The nearest whole number. A half goes up, even if an engine's 32-bit angles have left it a little short.
pub(crate) fn snapped(coordinate: f64) -> f64 {
    const ROUNDING_SLACK: f64 = 1e-5;
    (coordinate + 0.5 + ROUNDING_SLACK).floor()
}
