//! A point or an offset in the plane.

use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, Neg, Sub};

use serde::Serialize;

/// A point or an offset. x grows rightward and y downward.
///
/// Operators work on each axis by itself. Index 0 is x and index 1 is y. It converts to and from `[x, y]`, and is
/// serialised in that form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(into = "[f64; 2]")]
pub struct Vec2 {
    /// The distance rightward.
    pub x: f64,
    /// The distance downward.
    pub y: f64,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::splat(0.0);
    /// The scale that changes nothing.
    pub const ONE: Self = Self::splat(1.0);

    /// A vector from its parts.
    #[inline]
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The same number on both axes.
    #[inline]
    pub const fn splat(value: f64) -> Self {
        Self::new(value, value)
    }

    /// Applies a function to each part.
    #[inline]
    pub fn map(self, mut function: impl FnMut(f64) -> f64) -> Self {
        Self::new(function(self.x), function(self.y))
    }

    /// `[x, y]`.
    #[inline]
    pub const fn to_array(self) -> [f64; 2] {
        [self.x, self.y]
    }

    /// The distance from the origin. Unlike `hypot`, this gives the same bits on every machine.
    #[inline]
    pub fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }
}

impl From<[f64; 2]> for Vec2 {
    #[inline]
    fn from([x, y]: [f64; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Vec2> for [f64; 2] {
    #[inline]
    fn from(vector: Vec2) -> Self {
        vector.to_array()
    }
}

impl PartialEq<[f64; 2]> for Vec2 {
    #[inline]
    fn eq(&self, other: &[f64; 2]) -> bool {
        self.to_array() == *other
    }
}

impl Index<usize> for Vec2 {
    type Output = f64;

    #[inline]
    fn index(&self, axis: usize) -> &f64 {
        [&self.x, &self.y][axis]
    }
}

impl IndexMut<usize> for Vec2 {
    #[inline]
    fn index_mut(&mut self, axis: usize) -> &mut f64 {
        [&mut self.x, &mut self.y][axis]
    }
}

impl Add for Vec2 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl AddAssign for Vec2 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vec2 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul for Vec2 {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y)
    }
}

impl Mul<f64> for Vec2 {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Div<f64> for Vec2 {
    type Output = Self;

    #[inline]
    fn div(self, divisor: f64) -> Self {
        Self::new(self.x / divisor, self.y / divisor)
    }
}

impl Neg for Vec2 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_stands_in_for_an_array() {
        let mut point = Vec2::from([1.5, -2.0]);
        point[1] += 1.0;
        assert_eq!(point, [1.5, -1.0]);
        assert_eq!(point[0], point.x);
        assert_eq!(serde_json_lenient::to_string(&point).unwrap(), "[1.5,-1.0]");
    }
}
