//! A cell that is put together from other pictures. A reader builds a tree of [`Part`]s, and one function draws it.
//!
//! Parts are listed from back to front. One that sits on whole pixels, unturned, is copied exactly.

mod cells;
mod color;
mod draw;
mod filter;
mod placed;

use std::{
    hash::{Hash, Hasher},
    ops::Deref,
    sync::Arc,
};

use self::placed::PlacedPicture;
pub(crate) use self::{
    cells::PartCells,
    color::ColorTransform,
    filter::{Glow, PartFilter},
    placed::{Sampling, snapped},
};
use super::{Cell, blend::LayerBlend};
use crate::base::{Affine, Rect};

/// Something to draw. Two that are equal draw the same pixels.
#[derive(Clone, PartialEq)]
pub(crate) struct Part {
    /// Takes its pixels to those of what holds it.
    pub transform: Affine,
    pub color: ColorTransform,
    pub blend: LayerBlend,
    pub content: Content,
}

/// What a part shows.
#[derive(Clone, PartialEq)]
pub(crate) enum Content {
    /// A whole cell, with its top-left corner at the origin.
    Picture(Picture, Sampling),
    /// Other parts. With filters or a blend mode they are put together first; otherwise each is coloured by itself.
    Group { parts: Vec<Part>, filters: Vec<PartFilter> },
    /// Parts that show only where the `mask` has something.
    Masked { parts: Vec<Part>, mask: Vec<Part> },
}

/// A cell that parts share. It is equal only to its own clones.
#[derive(Clone)]
pub(crate) struct Picture(Arc<Cell>);

impl Part {
    /// Shows its content as it is.
    pub fn new(content: Content) -> Self {
        Self { transform: Affine::IDENTITY, color: ColorTransform::IDENTITY, blend: LayerBlend::Normal, content }
    }

    /// Shows a picture in its own colours.
    pub fn of(picture: Picture, transform: Affine, sampling: Sampling) -> Self {
        Self { transform, ..Self::new(Content::Picture(picture, sampling)) }
    }

    /// Where it may draw, when what holds it has the transform `outer`.
    fn extent(&self, outer: &Affine) -> Extent {
        let transform = self.transform.then(outer);
        match &self.content {
            _ if self.color.hides() => Extent::default(),
            Content::Picture(picture, sampling) => {
                let bounds = PlacedPicture::new(picture.size, &transform, *sampling).bounds();
                Extent::default().drawn_over(bounds, 1)
            }
            Content::Group { parts, filters } => {
                let inner = Extent::of(parts, &transform);
                let passes = filters.len() + usize::from(self.blend != LayerBlend::Normal);
                inner.drawn_over(with_reach(inner.bounds, filters), passes as u64)
            }
            Content::Masked { parts, mask } => {
                let [shown, mask] = [parts, mask].map(|parts| Extent::of(parts, &transform));
                shown.with(mask).drawn_over(shown.bounds.intersection(mask.bounds), 2)
            }
        }
    }
}

/// Every pixel that these may draw on.
pub(crate) fn bounds(parts: &[Part]) -> Rect {
    Extent::of(parts, &Affine::IDENTITY).bounds
}

/// A rectangle, grown by as far as filters draw beyond it.
fn with_reach(mut rect: Rect, filters: &[PartFilter]) -> Rect {
    for [x, y] in filters.iter().map(PartFilter::reach) {
        rect = rect.shifted(-x, -y).union(rect.shifted(x, y));
    }
    rect
}

/// Where some parts draw, and what that takes.
#[derive(Clone, Copy, Default)]
struct Extent {
    bounds: Rect,
    /// How many pixels are gone over, counting each as often as it is.
    pixels: u64,
    /// How many parts there are, at every depth.
    parts: u64,
}

impl Extent {
    fn of(parts: &[Part], outer: &Affine) -> Self {
        parts.iter().fold(Self::default(), |all, part| all.with(part.extent(outer)))
    }

    fn with(self, other: Self) -> Self {
        let pixels = self.pixels.saturating_add(other.pixels);
        Self { bounds: self.bounds.union(other.bounds), pixels, parts: self.parts + other.parts }
    }

    /// That of a part which holds these, and goes over its own `bounds` so many times.
    fn drawn_over(self, bounds: Rect, passes: u64) -> Self {
        let size = bounds.size();
        let own = (u64::from(size.width) * u64::from(size.height)).saturating_mul(passes);
        Self { bounds, pixels: self.pixels.saturating_add(own), parts: self.parts + 1 }
    }
}

// A number that is not equal to itself costs no more than a cell that is drawn twice.
impl Eq for Part {}

impl Hash for Part {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for vector in [self.transform.x, self.transform.y, self.transform.shift] {
            // Adding zero turns a negative zero into the one that it is equal to.
            vector.to_array().map(|number| (number + 0.0).to_bits()).hash(state);
        }
        [self.color.multiply, self.color.add].map(|channels| channels.map(f32::to_bits)).hash(state);
        match &self.content {
            Content::Picture(picture, _) => picture.hash(state),
            Content::Group { parts, filters } => {
                parts.hash(state);
                filters.iter().for_each(|filter| filter.reach().hash(state));
            }
            Content::Masked { parts, mask } => (parts, mask).hash(state),
        }
    }
}

impl Picture {
    pub fn new(cell: Cell) -> Self {
        Self(Arc::new(cell))
    }
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Picture {}

impl Hash for Picture {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl Deref for Picture {
    type Target = Cell;

    fn deref(&self) -> &Cell {
        &self.0
    }
}
