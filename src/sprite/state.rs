//! The state of one sprite.

use super::{
    Assets, Axes, CellId, Look, SpriteId,
    look::{BoxPoint, Faces, Hitbox},
    playback::Playback,
};
use crate::{
    base::{Affine, Area, Vec2},
    keys::Seed,
};

/// Sideways travel below this is rounding error, and does not turn a sprite round.
const LEAST_TRAVEL: f64 = 1e-9;

/// What a sprite shows, and the measures that go with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Picture {
    /// [`Assets::DOT`] for a rectangle.
    pub cell: CellId,
    /// The untrimmed cell's size, or a rectangle's.
    pub size: Vec2,
    /// The pivot that the sheet's file gives the cell, from its top-left corner.
    pub pivot: Option<Vec2>,
}

/// An area of the world whose opposite sides are joined, so that a sprite leaving by one shows at the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Torus {
    pub area: Area,
    /// Whether it wraps on x, and on y.
    pub axes: [bool; 2],
}

/// What keeps a sprite steady on the pixel grid under a moving camera, as of the end of a frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PixelSnap {
    /// Where its anchor is in the world.
    pub in_world: Vec2,
    /// Where its anchor is on the canvas.
    pub on_canvas: Vec2,
    /// The fractional part of the view's scroll that it is drawn with.
    pub subpixel: Vec2,
}

/// One copy of a sprite at one moment. Fields with no comment hold the scene's keys of the same names.
#[derive(Clone, Debug)]
pub(crate) struct Sprite {
    pub id: SpriteId,
    pub parent: Option<SpriteId>,
    /// Chooses this copy's value of each random range.
    pub seed: Seed,
    /// Where its anchor is: in the world, or for a child, from its parent's anchor.
    pub position: Vec2,
    /// Its position before this tick.
    pub previous: Vec2,
    /// How far right it has travelled in this tick. Wrapping round an edge is not travel.
    pub travel: f64,
    pub picture: Picture,
    /// `None` unless it plays a sequence.
    pub playback: Option<Playback>,
    /// The frame in which `playback` began, and in which it therefore does not advance.
    pub playing_since: u64,
    pub anchor: BoxPoint,
    pub pivot: BoxPoint,
    pub scale: Vec2,
    /// Degrees, clockwise.
    pub rotation: f64,
    /// A tween may take it a little outside 0 to 1.
    pub opacity: f64,
    pub z: f64,
    pub parallax: Vec2,
    pub flip: Axes,
    pub faces: Faces,
    /// Turned round to face the way it moves.
    pub mirrored: bool,
    pub look: Look,
    pub hitbox: Hitbox,
    /// Set by the `torus` edge rule. Boxed, as is `snap`, to keep the many sprites without one small.
    pub torus: Option<Box<Torus>>,
    /// `None` in a scene whose camera cannot move.
    pub snap: Option<Box<PixelSnap>>,
    pub visible: bool,
    /// `None` is solid while visible.
    pub solid: Option<bool>,
    /// It will be dropped at the end of this frame.
    pub removed: bool,
}

impl Sprite {
    /// A sprite with every key at its default.
    pub fn new(id: SpriteId, parent: Option<SpriteId>, seed: Seed) -> Self {
        Self {
            id,
            parent,
            seed,
            position: Vec2::ZERO,
            previous: Vec2::ZERO,
            travel: 0.0,
            picture: Picture { cell: Assets::DOT, size: Vec2::ONE, pivot: None },
            playback: None,
            playing_since: 0,
            anchor: BoxPoint::Fraction([0.0, 0.0]),
            pivot: BoxPoint::Fraction([0.5; 2]),
            scale: Vec2::ONE,
            rotation: 0.0,
            opacity: 1.0,
            z: 0.0,
            parallax: Vec2::ONE,
            flip: Axes::None,
            faces: Faces::None,
            mirrored: false,
            look: Look::default(),
            hitbox: Hitbox::Box,
            torus: None,
            snap: None,
            visible: true,
            solid: None,
            removed: false,
        }
    }

    /// Makes a cell its picture.
    pub fn show(&mut self, id: CellId, assets: &Assets) {
        let cell = assets.cell(id);
        self.picture = Picture { cell: id, size: cell.size.to_vec2(), pivot: cell.pivot.map(Vec2::from) };
    }

    /// Moves it in a way that counts as travel, and so may turn it round.
    #[inline]
    pub fn travel_to(&mut self, position: Vec2) {
        self.travel += position.x - self.position.x;
        self.position = position;
    }

    /// Turns it to face the way that it travelled in this tick.
    #[inline]
    pub fn face_travel(&mut self) {
        if self.faces != Faces::None && self.travel.abs() > LEAST_TRAVEL {
            self.mirrored = (self.travel > 0.0) == (self.faces == Faces::Left);
        }
    }

    /// Its untrimmed cell, measured from the anchor.
    #[inline]
    pub fn cell_area(&self) -> Area {
        let anchor = self.anchor.within(self.picture.size, self.picture.pivot);
        Area::new(-anchor, self.picture.size)
    }

    /// Its pivot, measured from the anchor, after scaling.
    pub fn pivot_offset(&self) -> Vec2 {
        let pivot = self.pivot.within(self.picture.size, self.picture.pivot);
        (pivot + self.cell_area().low) * self.scale
    }

    /// Flips, scales and mirrors what is measured from the anchor.
    #[inline(always)]
    pub fn shape(&self) -> Affine {
        let mut scale = self.scale;
        let mut shift = Vec2::ZERO;
        // A flip reflects about the middle of the box, and mirroring about the pivot.
        if self.flip != Axes::None {
            for axis in (0..2).filter(|&axis| self.flip.each()[axis]) {
                shift[axis] = scale[axis] * 2.0 * self.cell_area().center()[axis];
                scale[axis] = -scale[axis];
            }
        }
        if self.mirrored {
            shift.x = 2.0 * self.pivot_offset().x - shift.x;
            scale.x = -scale.x;
        }
        Affine::scale_and_shift(scale, shift)
    }

    /// Its box, measured from its position.
    #[inline]
    pub fn box_offset(&self) -> Area {
        if self.scale == Vec2::ONE && !self.mirrored {
            return self.cell_area();
        }
        self.shape().bounds(self.cell_area())
    }

    /// The part of [`cell_area`](Self::cell_area) that hits.
    #[inline]
    pub fn hit_area(&self, assets: &Assets) -> Area {
        let whole = self.cell_area();
        let part = match self.hitbox {
            Hitbox::Within(part) => part,
            Hitbox::Opaque if self.picture.cell != Assets::DOT => {
                assets.cell(self.picture.cell).decoded().rect().into()
            }
            _ => return whole,
        };
        Area::new(whole.low + part.low, part.size())
    }
}
