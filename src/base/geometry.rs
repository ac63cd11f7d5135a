//! Sizes, rectangles and transforms. x grows rightward and y downward.

use std::{fmt, ops::Range, str::FromStr};

use super::Vec2;

/// A size in whole pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Size {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Size {
    /// A size from its sides.
    #[inline]
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    pub fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The rectangle of this size at the origin.
    #[inline]
    pub fn rect(self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }

    /// A step through a picture's pixels that visits about `count` of them, and does not keep to a few columns.
    pub(crate) fn scattered_step(self, count: usize) -> usize {
        let least = (self.area() / count).max(1);
        let width = self.width.max(1) as usize;
        (least..).find(|&step| num_integer::gcd(step, width) == 1).unwrap_or(1)
    }

    pub(crate) fn times(self, factor: u32) -> Self {
        Self::new(self.width * factor, self.height * factor)
    }

    /// Its width and height, as real numbers.
    pub(crate) fn sides(self) -> [f64; 2] {
        [self.width.into(), self.height.into()]
    }

    pub(crate) fn to_vec2(self) -> Vec2 {
        self.sides().into()
    }
}

/// Parses `32x48`, or `32` for a square.
impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (width, height) = text.split_once(['x', 'X', '×', ',']).unwrap_or((text, text));
        match (width.trim().parse(), height.trim().parse()) {
            (Ok(width), Ok(height)) => Ok(Self { width, height }),
            _ => Err("expected two whole numbers, such as 32x48".into()),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// A rectangle of whole pixels. It includes its left and top edges, and not its right and bottom ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The first column.
    pub left: i32,
    /// The first row.
    pub top: i32,
    /// One past the last column.
    pub right: i32,
    /// One past the last row.
    pub bottom: i32,
}

impl Rect {
    /// No pixels.
    pub const EMPTY: Self = Self::new(0, 0, 0, 0);

    /// A rectangle from its corner and size.
    #[inline]
    pub const fn new(left: i32, top: i32, width: u32, height: u32) -> Self {
        Self { left, top, right: left.saturating_add_unsigned(width), bottom: top.saturating_add_unsigned(height) }
    }

    /// Its size; zero if it is empty.
    #[inline]
    pub fn size(self) -> Size {
        if self.is_empty() {
            Size::default()
        } else {
            Size::new(self.right.abs_diff(self.left), self.bottom.abs_diff(self.top))
        }
    }

    /// Whether it holds no pixel.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.right <= self.left || self.bottom <= self.top
    }

    /// The pixels that are in both.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        let both = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        if both.is_empty() { Self::EMPTY } else { both }
    }

    /// The smallest rectangle that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self {
                left: self.left.min(other.left),
                top: self.top.min(other.top),
                right: self.right.max(other.right),
                bottom: self.bottom.max(other.bottom),
            },
        }
    }

    /// Whether every pixel of `other` is in this one.
    #[inline]
    pub fn contains(self, other: Self) -> bool {
        other.is_empty() || self.intersection(other) == other
    }

    #[inline]
    pub(crate) fn shifted(self, x: i32, y: i32) -> Self {
        let Size { width, height } = self.size();
        Self::new(self.left.saturating_add(x), self.top.saturating_add(y), width, height)
    }

    /// Larger by `margin` on each side.
    pub(crate) fn grown(self, margin: i32) -> Self {
        Self {
            left: self.left.saturating_sub(margin),
            top: self.top.saturating_sub(margin),
            right: self.right.saturating_add(margin),
            bottom: self.bottom.saturating_add(margin),
        }
    }

    /// The same pixels after a zoom.
    pub(crate) fn times(self, factor: u32) -> Self {
        let factor = factor as i32;
        Self {
            left: self.left * factor,
            top: self.top * factor,
            right: self.right * factor,
            bottom: self.bottom * factor,
        }
    }

    /// Its rows, as indices into a picture that holds it.
    #[inline]
    pub(crate) fn rows(self) -> Range<usize> {
        self.top as usize..self.bottom as usize
    }

    /// Its columns, as indices into a picture that holds it.
    #[inline]
    pub(crate) fn columns(self) -> Range<usize> {
        self.left as usize..self.right as usize
    }
}

/// Writes `32x48 at 10,20`.
impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {},{}", self.size(), self.left, self.top)
    }
}

/// A rectangle with real coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    /// The top-left corner.
    pub low: Vec2,
    /// The bottom-right corner.
    pub high: Vec2,
}

impl Area {
    /// An area from its corner and size.
    #[inline]
    pub fn new(corner: impl Into<Vec2>, size: impl Into<Vec2>) -> Self {
        let low = corner.into();
        Self { low, high: low + size.into() }
    }

    /// Its width and height.
    #[inline]
    pub fn size(self) -> Vec2 {
        self.high - self.low
    }

    /// Its middle.
    #[inline]
    pub fn center(self) -> Vec2 {
        (self.low + self.high) / 2.0
    }

    /// Whether it holds a point. The left and top edges are inside; the others are not.
    pub fn holds(self, point: impl Into<Vec2>) -> bool {
        let point = point.into();
        (self.low.x..self.high.x).contains(&point.x) && (self.low.y..self.high.y).contains(&point.y)
    }

    /// Whether the two share any area; touching is no overlap.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.low.x.max(other.low.x) < self.high.x.min(other.high.x)
            && self.low.y.max(other.low.y) < self.high.y.min(other.high.y)
    }

    /// The pixels that it covers, with each edge at floor(edge + 0.5).
    pub(crate) fn rounded(self) -> Rect {
        let round = |edge: f64| (edge + 0.5).floor() as i32;
        Rect { left: round(self.low.x), top: round(self.low.y), right: round(self.high.x), bottom: round(self.high.y) }
    }
}

impl From<Rect> for Area {
    fn from(rect: Rect) -> Self {
        Self::new(Vec2::new(rect.left.into(), rect.top.into()), rect.size().to_vec2())
    }
}

/// A transform of the plane: a point goes to `x × point.x + y × point.y + shift`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Affine {
    /// What one step rightward becomes.
    pub x: Vec2,
    /// What one step downward becomes.
    pub y: Vec2,
    /// Where the origin goes.
    pub shift: Vec2,
}

impl Affine {
    /// Leaves every point where it is.
    pub const IDENTITY: Self = Self { x: Vec2::new(1.0, 0.0), y: Vec2::new(0.0, 1.0), shift: Vec2::ZERO };

    /// Only shifts.
    #[inline]
    pub fn translation(shift: Vec2) -> Self {
        Self { shift, ..Self::IDENTITY }
    }

    /// Scales about the origin, and then shifts.
    #[inline]
    pub fn scale_and_shift(scale: Vec2, shift: Vec2) -> Self {
        Self { x: Vec2::new(scale.x, 0.0), y: Vec2::new(0.0, scale.y), shift }
    }

    /// A clockwise turn about a point.
    pub fn rotation(degrees: f64, about: Vec2) -> Self {
        let (sin, cos) = sin_cos(degrees);
        let about_origin = Self { x: Vec2::new(cos, sin), y: Vec2::new(-sin, cos), shift: Vec2::ZERO };
        about_origin.shifted(about - about_origin.apply(about))
    }

    /// This transform, followed by a shift.
    #[inline]
    pub fn shifted(self, by: Vec2) -> Self {
        Self { shift: self.shift + by, ..self }
    }

    #[inline]
    pub fn apply(&self, point: Vec2) -> Vec2 {
        self.apply_to_offset(point) + self.shift
    }

    /// Transforms the difference between two points, which the shift does not affect.
    #[inline]
    pub fn apply_to_offset(&self, offset: Vec2) -> Vec2 {
        self.x * offset.x + self.y * offset.y
    }

    /// This transform, followed by `outer`.
    #[inline]
    pub fn then(&self, outer: &Self) -> Self {
        Self { x: outer.apply_to_offset(self.x), y: outer.apply_to_offset(self.y), shift: outer.apply(self.shift) }
    }

    /// The transform that undoes this one, unless this one flattens the plane.
    pub fn inverse(&self) -> Option<Self> {
        let determinant = self.x.x * self.y.y - self.x.y * self.y.x;
        if !determinant.is_normal() {
            return None;
        }
        let unshifted = Self {
            x: Vec2::new(self.y.y, -self.x.y) / determinant,
            y: Vec2::new(-self.y.x, self.x.x) / determinant,
            shift: Vec2::ZERO,
        };
        Some(unshifted.shifted(-unshifted.apply(self.shift)))
    }

    /// Whether it at most flips and shifts.
    #[inline]
    pub fn keeps_pixels(&self) -> bool {
        self.x.y == 0.0 && self.y.x == 0.0 && self.x.x.abs() == 1.0 && self.y.y.abs() == 1.0
    }

    /// Whether it at most flips, shifts and makes quarter turns, which on whole pixels keeps art sharp under any filter.
    pub fn keeps_sharp(&self) -> bool {
        self.keeps_axes() && self.x.length() == 1.0 && self.y.length() == 1.0
    }

    /// Whether upright rectangles stay upright rectangles.
    pub fn keeps_axes(&self) -> bool {
        (self.x.y == 0.0 && self.y.x == 0.0) || (self.x.x == 0.0 && self.y.y == 0.0)
    }

    /// The smallest upright area that holds the transformed `area`.
    #[inline]
    pub fn bounds(&self, area: Area) -> Area {
        let across = spanned_by(self.x * area.low.x, self.x * area.high.x);
        let down = spanned_by(self.y * area.low.y, self.y * area.high.y);
        Area { low: self.shift + across.low + down.low, high: self.shift + across.high + down.high }
    }
}

/// The area that has these two points as opposite corners.
#[inline]
fn spanned_by(a: Vec2, b: Vec2) -> Area {
    // A plain comparison is one instruction, where `f64::min` must also look for NaN.
    let ordered = |a: f64, b: f64| if a < b { (a, b) } else { (b, a) };
    let (left, right) = ordered(a.x, b.x);
    let (top, bottom) = ordered(a.y, b.y);
    Area { low: Vec2::new(left, top), high: Vec2::new(right, bottom) }
}

/// The sine and cosine of an angle in degrees: the same on every machine, and exact at quarter turns.
pub(crate) fn sin_cos(degrees: f64) -> (f64, f64) {
    let degrees = degrees.rem_euclid(360.0);
    let quarters = (degrees / 90.0).round();
    let rest = degrees - quarters * 90.0;
    // Rounding in a tween must not leave a quarter turn a hair short.
    const TOLERANCE: f64 = 1e-9;
    let (sin, cos) = if rest.abs() < TOLERANCE { (0.0, 1.0) } else { libm::sincos(rest.to_radians()) };
    match quarters as u8 % 4 {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    }
}
