//! How a sprite looks, and the words that a scene uses for it.

use crate::{
    base::{Area, Rect, Rgba, Vec2},
    keys::{Key, Node, RandomRange, Reader, Rectangle, Sample, Schema, Seed, json, keywords},
};

keywords! {
    /// How a sprite's colours combine with what is behind them.
    pub(crate) enum Blend ("blend mode") { Normal = "normal", Add = "add", Multiply = "multiply", Screen = "screen", }
}

keywords! {
    /// How a cell is sampled where its pixels do not line up with the canvas's.
    pub(crate) enum Filter ("filter") { Nearest = "nearest", Smooth = "smooth", }
}

keywords! {
    /// The axes that a key such as `flip` or `tile` applies to.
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
    /// Multiplies its colours.
    pub tint: Rgba,
    /// Laid over its pixels, as strongly as its alpha says.
    pub flash: Rgba,
    pub blend: Blend,
    pub filter: Filter,
    /// The axes along which it repeats across the canvas.
    pub tile: Axes,
    /// The part of the canvas that it may draw on.
    pub clip: Option<Rect>,
    /// The share of its text's characters that show. A tween may take it a little outside 0 to 1.
    pub reveal: f64,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            color: Rgba::WHITE,
            tint: Rgba::WHITE,
            flash: Rgba::CLEAR,
            blend: Blend::Normal,
            filter: Filter::Nearest,
            tile: Axes::None,
            clip: None,
            reveal: 1.0,
        }
    }
}

keywords! {
    /// An anchor or a pivot as a word. The first nine are the rows of a 3 by 3 grid.
    enum NamedPoint ("position in the box") {
        TopLeft = "top-left", Top = "top", TopRight = "top-right",
        Left = "left", Center = "center", Right = "right",
        BottomLeft = "bottom-left", Bottom = "bottom", BottomRight = "bottom-right",
        Sheet = "sheet",
    }
}

/// An anchor or a pivot. `T` is a random range as it is read, and a number in a sprite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BoxPoint<T = f64> {
    /// Shares of the box's width and height.
    Fraction([T; 2]),
    /// The pivot that the sheet's file gives each cell.
    Sheet,
}

impl Key for BoxPoint<RandomRange<f64>> {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        if node.value().is_array() {
            return Key::read(node, reader).map(Self::Fraction);
        }
        let named = NamedPoint::read(node, reader)?;
        if named == NamedPoint::Sheet {
            return Some(Self::Sheet);
        }
        let column = f64::from(named as u8 % 3);
        let row = f64::from(named as u8 / 3);
        Some(Self::Fraction([RandomRange::Fixed(column / 2.0), RandomRange::Fixed(row / 2.0)]))
    }

    fn schema() -> Schema {
        json!({ "anyOf": [NamedPoint::schema(), <[RandomRange<f64>; 2]>::schema()] })
    }
}

impl Sample for BoxPoint<RandomRange<f64>> {
    type Value = BoxPoint;

    fn sample(&self, seed: Seed) -> BoxPoint {
        match self {
            Self::Fraction(shares) => BoxPoint::Fraction(shares.sample(seed)),
            Self::Sheet => BoxPoint::Sheet,
        }
    }
}

impl BoxPoint {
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
    /// A hitbox as a word.
    enum HitboxWord ("hitbox") { Box = "box", Opaque = "opaque", }
}

/// The part of a sprite that hits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hitbox<T = Area> {
    /// The whole untrimmed cell.
    Box,
    /// The smallest rectangle around the current cell's pixels.
    Opaque,
    /// A rectangle, measured from the cell's top-left corner.
    Within(T),
}

impl Key for Hitbox<Rectangle> {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        if node.value().is_array() {
            return Key::read(node, reader).map(Self::Within);
        }
        HitboxWord::read(node, reader).map(|word| if word == HitboxWord::Box { Self::Box } else { Self::Opaque })
    }

    fn schema() -> Schema {
        json!({ "anyOf": [HitboxWord::schema(), Rectangle::schema()] })
    }
}

impl Sample for Hitbox<Rectangle> {
    type Value = Hitbox;

    fn sample(&self, seed: Seed) -> Hitbox {
        match self {
            Self::Box => Hitbox::Box,
            Self::Opaque => Hitbox::Opaque,
            Self::Within(area) => Hitbox::Within(area.sample(seed)),
        }
    }
}
