//! The state of one sprite.

use std::sync::Arc;

use super::{
    Assets, Axes, CellId, ClipId, Cue, Look, Orientation, SpriteId,
    heading::{Heading, HeadingClips},
    look::{BoxPoint, Faces, Hitbox},
    playback::Playback,
};
use crate::{
    base::{Affine, Area, Vec2},
    keys::Seed,
};

/// Travel below this is rounding error, and does not turn a sprite round.
pub(super) const LEAST_TRAVEL: f64 = 1e-9;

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
    /// The last frame in which it acted, which is the one that `previous` and `travel` are for.
    pub acted_in: u64,
    /// How far it has travelled in this tick. Wrapping round an edge is not travel.
    pub travel: Vec2,
    /// How far from its position it is drawn, in whole pixels: the sum of its `shake` actions.
    pub shake: Vec2,
    /// What a `relative` spawn gave it, which turns its movements too.
    pub orientation: Orientation,
    pub picture: Picture,
    /// `None` unless it plays a sequence.
    pub playback: Option<Playback>,
    /// The frame in which `playback` began, and in which it therefore does not advance.
    pub playing_since: u64,
    /// `Some` while nothing can see its sequence, which is then not ticked: the frame that `playback` and `picture` are
    /// for.
    pub unseen_since: Option<u64>,
    /// `Some` while `play` is a table.
    pub heading_clips: Option<Arc<HeadingClips>>,
    /// The heading that `heading_clips` last chose.
    pub heading: Heading,
    /// Only the camera's has any effect.
    pub zoom: f64,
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
    /// Set by the `torus` edge rule. Boxed to keep the many sprites without one small.
    pub torus: Option<Box<Torus>>,
    pub visible: bool,
    /// Whether it was visible and had some opacity when it last acted.
    pub shows: bool,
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
            acted_in: 0,
            travel: Vec2::ZERO,
            shake: Vec2::ZERO,
            orientation: Orientation::default(),
            picture: Picture { cell: Assets::DOT, size: Vec2::ONE, pivot: None },
            playback: None,
            playing_since: 0,
            unseen_since: None,
            heading_clips: None,
            heading: Heading::Down,
            zoom: 1.0,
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
            visible: true,
            shows: false,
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
        self.travel += position - self.position;
        self.position = position;
    }

    /// Turns it to face the way that it travelled in this tick.
    #[inline]
    pub fn face_travel(&mut self) {
        if self.faces != Faces::None && self.travel.x.abs() > LEAST_TRAVEL {
            self.mirrored = (self.travel.x > 0.0) == (self.faces == Faces::Left);
        }
    }

    /// Begins a sequence in frame `now`, and gives its cue.
    pub fn play(&mut self, clip: ClipId, first_step: u32, assets: &Assets, now: u64) -> Cue {
        let playback = Playback::new(clip, first_step, assets);
        self.playback = Some(playback);
        self.playing_since = now;
        self.show(playback.cell(assets), assets);
        playback.cue()
    }

    /// Brings a sequence that has gone unseen up to `frame`.
    #[inline]
    pub fn catch_up(&mut self, frame: u64, assets: &Assets) {
        if let Some(since) = self.unseen_since.take()
            && let Some(playback) = &mut self.playback
        {
            playback.skip(frame - since, assets);
            let cell = playback.cell(assets);
            self.show(cell, assets);
        }
    }

    /// Takes the heading of this tick's travel, if `play` is a table. Gives the sequence to change to, if any.
    #[inline]
    pub fn update_heading(&mut self) -> Option<ClipId> {
        let clips = self.heading_clips.as_ref()?;
        let before = clips.clip(self.heading);
        self.heading = clips.heading_after(self.travel, self.heading);
        Some(clips.clip(self.heading)).filter(|&clip| clip != before)
    }

    /// Its untrimmed cell, measured from the anchor.
    #[inline]
    pub fn cell_area(&self) -> Area {
        let anchor = self.anchor.within(self.picture.size, self.picture.pivot);
        Area::new(-anchor, self.picture.size)
    }

    /// Its pivot, measured from the anchor, after scaling.
    pub fn pivot_offset(&self) -> Vec2 {
        self.unscaled_pivot() * self.scale
    }

    /// Its pivot, measured from the anchor, before scaling.
    pub fn unscaled_pivot(&self) -> Vec2 {
        self.pivot.within(self.picture.size, self.picture.pivot) + self.cell_area().low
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
