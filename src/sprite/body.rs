//! The state of one sprite.

use super::{
    Assets, Axes, CellId, Look, SpriteId,
    look::{Faces, Hitbox, Point},
    playback::Playback,
};
use crate::{
    base::{Affine, Area, Vec2},
    keys::Seed,
};

/// What a sprite shows, and the measures that go with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Picture {
    pub cell: CellId,
    /// The untrimmed cell's size, or a rectangle's.
    pub size: Vec2,
    pub pivot: Option<Vec2>,
}

#[derive(Clone, Debug)]
pub(crate) struct Sprite {
    pub id: SpriteId,
    pub parent: Option<SpriteId>,
    pub seed: Seed,
    pub position: Vec2,
    /// Where it was before this tick.
    pub previous: Vec2,
    /// How far right it has travelled in this tick. Wrapping round an edge is not travel.
    pub travel: f64,
    pub picture: Picture,
    pub playback: Option<Playback>,
    /// The frame in which `playback` began, and in which it therefore does not advance.
    pub playing_since: u64,
    pub anchor: Point,
    pub pivot: Point,
    pub scale: Vec2,
    pub rotation: f64,
    pub opacity: f64,
    pub z: f64,
    pub parallax: Vec2,
    pub flip: Axes,
    pub faces: Faces,
    /// Turned round to face the way it moves.
    pub mirrored: bool,
    pub look: Look,
    pub hitbox: Hitbox,
    /// The area across whose seams it is drawn twice.
    pub torus: Option<Box<(Area, [bool; 2])>>,
    pub visible: bool,
    pub solid: Option<bool>,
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
            anchor: Point::Fraction([0.0, 0.0]),
            pivot: Point::Fraction([0.5; 2]),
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
            visible: true,
            solid: None,
            removed: false,
        }
    }

    pub fn show(&mut self, id: CellId, assets: &Assets) {
        let cell = assets.cell(id);
        self.picture = Picture { cell: id, size: cell.size.to_vec2(), pivot: cell.pivot.map(Vec2::from) };
    }

    /// Moves it, as opposed to placing it.
    #[inline]
    pub fn travel_to(&mut self, position: Vec2) {
        self.travel += position[0] - self.position[0];
        self.position = position;
    }

    /// Turns it to face the way that it travelled in this tick.
    #[inline]
    pub fn face_travel(&mut self) {
        if self.faces != Faces::None && self.travel.abs() > 1e-9 {
            self.mirrored = (self.travel > 0.0) == (self.faces == Faces::Left);
        }
    }

    /// Its untrimmed cell, measured from the anchor.
    #[inline]
    pub fn cell_area(&self) -> Area {
        let anchor = self.anchor.within(self.picture.size, self.picture.pivot);
        Area::new(anchor.map(|x| -x), self.picture.size)
    }

    /// Its pivot, measured from the anchor, after scaling.
    pub fn pivot_offset(&self) -> Vec2 {
        let (pivot, corner) = (self.pivot.within(self.picture.size, self.picture.pivot), self.cell_area().low);
        (pivot + corner) * self.scale
    }

    /// Flips, scales and mirrors what is measured from the anchor.
    #[inline(always)]
    pub fn shape(&self) -> Affine {
        let (mut scale, mut shift) = (self.scale, Vec2::ZERO);
        if self.flip != Axes::None {
            for axis in (0..2).filter(|&axis| self.flip.each()[axis]) {
                shift[axis] = scale[axis] * 2.0 * self.cell_area().center()[axis];
                scale[axis] = -scale[axis];
            }
        }
        if self.mirrored {
            shift[0] = 2.0 * self.pivot_offset()[0] - shift[0];
            scale[0] = -scale[0];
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
        Area::new([whole.low[0] + part.low[0], whole.low[1] + part.low[1]], part.size())
    }
}
