//! How a sprite looks, and the words that a scene uses for it.

use crate::{
    base::{Area, Rect, Rgba, Vec2},
    keys::{Key, Node, RandomRange, Reader, Rectangle, Roll, Schema, Seed, json, keywords},
};

keywords! {
    /// How a sprite's colours combine with what is behind them.
    pub(crate) enum Blend ("blend mode") { Normal = "normal", Add = "add", Multiply = "multiply", Screen = "screen", }
}

keywords! {
    pub(crate) enum Filter ("filter") { Nearest = "nearest", Smooth = "smooth", }
}

keywords! {
    pub(crate) enum Axes ("axis") { None = "none", X = "x", Y = "y", Both = "xy", }
}

impl Axes {
    /// Whether it includes x, and y.
    pub fn each(self) -> [bool; 2] {
        [matches!(self, Self::X | Self::Both), matches!(self, Self::Y | Self::Both)]
    }
}

keywords! {
    /// The way that the art looks.
    pub(crate) enum Faces ("side") { None = "none", Left = "left", Right = "right", }
}

/// The keys that affect only drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Look {
    /// The colour of a rectangle or of text.
    pub color: Rgba,
    pub tint: Rgba,
    pub flash: Rgba,
    pub blend: Blend,
    pub filter: Filter,
    pub tile: Axes,
    pub clip: Option<Rect>,
}

impl Default for Look {
    fn default() -> Self {
        let (color, tint, flash) = (Rgba::WHITE, Rgba::WHITE, Rgba::CLEAR);
        Self { color, tint, flash, blend: Blend::Normal, filter: Filter::Nearest, tile: Axes::None, clip: None }
    }
}

keywords! {
    enum Spot ("position in the box") {
        TopLeft = "top-left", Top = "top", TopRight = "top-right",
        Left = "left", Center = "center", Right = "right",
        BottomLeft = "bottom-left", Bottom = "bottom", BottomRight = "bottom-right",
        Sheet = "sheet",
    }
}

/// An anchor or a pivot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Point<T = f64> {
    /// Shares of the box's width and height.
    Fraction([T; 2]),
    /// The pivot that the sheet's file gives each cell.
    Sheet,
}

impl Key for Point<RandomRange<f64>> {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        if node.value().is_array() {
            return Key::read(node, reader).map(Self::Fraction);
        }
        Some(match Spot::read(node, reader)? {
            Spot::Sheet => Self::Sheet,
            spot => Self::Fraction(
                [spot as u8 % 3, spot as u8 / 3].map(|halves| RandomRange::Fixed(f64::from(halves) / 2.0)),
            ),
        })
    }

    fn schema() -> Schema {
        json!({ "anyOf": [Spot::schema(), <[RandomRange<f64>; 2]>::schema()] })
    }
}

impl Roll for Point<RandomRange<f64>> {
    type Value = Point;

    fn roll(&self, seed: Seed) -> Point {
        match self {
            Self::Fraction(shares) => Point::Fraction(shares.roll(seed)),
            Self::Sheet => Point::Sheet,
        }
    }
}

impl Point {
    /// Where it is in a cell, in pixels.
    #[inline]
    pub fn within(self, size: Vec2, sheet_pivot: Option<Vec2>) -> Vec2 {
        match self {
            Self::Fraction(shares) => Vec2::from(shares) * size,
            Self::Sheet => sheet_pivot.unwrap_or_default(),
        }
    }
}

keywords! {
    enum Extent ("hitbox") { Box = "box", Opaque = "opaque", }
}

/// The part of a sprite that hits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hitbox<T = Area> {
    Box,
    /// The smallest rectangle around the current cell's pixels.
    Opaque,
    Within(T),
}

impl Key for Hitbox<Rectangle> {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        if node.value().is_array() {
            return Key::read(node, reader).map(Self::Within);
        }
        Extent::read(node, reader).map(|extent| if extent == Extent::Box { Self::Box } else { Self::Opaque })
    }

    fn schema() -> Schema {
        json!({ "anyOf": [Extent::schema(), Rectangle::schema()] })
    }
}

impl Roll for Hitbox<Rectangle> {
    type Value = Hitbox;

    fn roll(&self, seed: Seed) -> Hitbox {
        match self {
            Self::Box => Hitbox::Box,
            Self::Opaque => Hitbox::Opaque,
            Self::Within(area) => Hitbox::Within(area.roll(seed)),
        }
    }
}
