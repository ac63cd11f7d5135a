//! The two sides of a comparison.

use std::ops::{Index, IndexMut};

/// The golden or a diff's first input is expected, and what is compared with it is actual.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Expected,
    Actual,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Expected, Self::Actual];

    pub fn other(self) -> Self {
        match self {
            Self::Expected => Self::Actual,
            Self::Actual => Self::Expected,
        }
    }
}

/// Something of which each side has one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sides<T> {
    pub expected: T,
    pub actual: T,
}

impl<T> Sides<T> {
    pub fn from_fn(mut value: impl FnMut(Side) -> T) -> Self {
        Self { expected: value(Side::Expected), actual: value(Side::Actual) }
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Sides<U> {
        Sides { expected: change(self.expected), actual: change(self.actual) }
    }

    pub fn as_ref(&self) -> Sides<&T> {
        Sides { expected: &self.expected, actual: &self.actual }
    }

    pub fn all(&self, holds: impl Fn(&T) -> bool) -> bool {
        holds(&self.expected) && holds(&self.actual)
    }

    pub fn any(&self, holds: impl Fn(&T) -> bool) -> bool {
        holds(&self.expected) || holds(&self.actual)
    }
}

impl<T: PartialEq> Sides<T> {
    pub fn are_equal(&self) -> bool {
        self.expected == self.actual
    }
}

impl<T> Sides<Option<T>> {
    /// Both values, unless one is missing.
    pub fn both(self) -> Option<Sides<T>> {
        Some(Sides { expected: self.expected?, actual: self.actual? })
    }

    /// The actual value or else the expected one, and which it is.
    pub fn newest(self) -> Option<(Side, T)> {
        match self.actual {
            Some(actual) => Some((Side::Actual, actual)),
            None => Some((Side::Expected, self.expected?)),
        }
    }
}

impl<T, E> Sides<Result<T, E>> {
    /// Both values, or the first error.
    pub fn transpose(self) -> Result<Sides<T>, E> {
        Ok(Sides { expected: self.expected?, actual: self.actual? })
    }
}

impl<T> Index<Side> for Sides<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Expected => &self.expected,
            Side::Actual => &self.actual,
        }
    }
}

impl<T> IndexMut<Side> for Sides<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Expected => &mut self.expected,
            Side::Actual => &mut self.actual,
        }
    }
}
