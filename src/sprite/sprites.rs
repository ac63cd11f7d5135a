//! All the live sprites, and where each stands in the world.

use super::Sprite;
use crate::base::{Affine, Area, Vec2};

/// Names one copy of a sprite for as long as it lives. Ids sort in file order, and then in order of birth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SpriteId {
    /// Which entry of `[[sprites]]` it is a copy of.
    pub def: u32,
    pub copy: u32,
}

/// Where a sprite is stored; good until the end of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SpriteIndex {
    pub def: usize,
    pub index: usize,
}

/// The live copies of each role, in order of birth.
#[derive(Clone, Default)]
pub(crate) struct Sprites {
    pub defs: Vec<Vec<Sprite>>,
}

/// A sprite's own state combined with what it inherits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    /// Takes what is measured from the anchor into the world.
    pub turned: Affine,
    /// The same without rotation, which is how edges and hits see the sprite.
    pub upright: Affine,
    pub opacity: f64,
    pub parallax: Vec2,
    pub visible: bool,
    pub removed: bool,
}

impl Sprites {
    pub fn seat(&self, id: SpriteId) -> Option<SpriteIndex> {
        let (def, copies) = (id.def as usize, &self.defs[id.def as usize]);
        // Until a copy is removed, each sits at its own number.
        let in_place = copies.get(id.copy as usize).filter(|body| body.id == id).map(|_| id.copy as usize);
        in_place
            .or_else(|| copies.binary_search_by_key(&id, |body| body.id).ok())
            .map(|index| SpriteIndex { def, index })
    }

    pub fn find(&self, id: SpriteId) -> Option<&Sprite> {
        self.seat(id).map(|seat| &self[seat])
    }

    #[inline]
    pub fn parent_of(&self, body: &Sprite) -> Option<&Sprite> {
        self.find(body.parent?)
    }

    /// Every sprite, in file order.
    pub fn bodies(&self) -> impl Iterator<Item = &Sprite> {
        self.defs.iter().flatten()
    }

    #[inline(always)]
    pub fn place(&self, body: &Sprite) -> Placement {
        let upright = body.shape().shifted(body.position);
        let Sprite { opacity, parallax, visible, removed, .. } = *body;
        let own = Placement { turned: upright, upright, opacity, parallax, visible, removed };
        if body.rotation == 0.0 && body.parent.is_none() { own } else { self.turn_and_inherit(body, own) }
    }

    fn turn_and_inherit(&self, body: &Sprite, mut own: Placement) -> Placement {
        let pivot = body.position + body.pivot_offset();
        own.turned = own.upright.then(&Affine::rotation(body.rotation, pivot));
        let Some(parent) = self.parent_of(body).map(|parent| self.place(parent)) else { return own };
        // The box stays upright, but goes wherever the parent's rotation carries the pivot.
        let (carried, unturned) = (parent.turned.apply(pivot), parent.upright.apply(pivot));
        Placement {
            turned: own.turned.then(&parent.turned),
            upright: own.upright.then(&parent.upright).shifted(carried - unturned),
            opacity: own.opacity * parent.opacity,
            parallax: parent.parallax,
            visible: own.visible && parent.visible,
            removed: own.removed || parent.removed,
        }
    }

    /// The area across whose seams a sprite is drawn: its own, or else its nearest ancestor's.
    #[inline]
    pub fn torus_of<'a>(&'a self, body: &'a Sprite) -> Option<&'a (Area, [bool; 2])> {
        std::iter::successors(Some(body), |body| self.parent_of(body)).find_map(|body| body.torus.as_deref())
    }

    /// A sprite's box in the world.
    pub fn box_of(&self, body: &Sprite) -> Area {
        self.place(body).upright.bounds(body.cell_area())
    }

    /// A point that is given like a sprite's `position`, in the world.
    pub fn in_world(&self, body: &Sprite, point: Vec2) -> Vec2 {
        self.parent_of(body).map_or(point, |parent| self.place(parent).turned.apply(point))
    }
}

impl std::ops::Index<SpriteIndex> for Sprites {
    type Output = Sprite;

    #[inline]
    fn index(&self, seat: SpriteIndex) -> &Sprite {
        &self.defs[seat.def][seat.index]
    }
}

impl std::ops::IndexMut<SpriteIndex> for Sprites {
    #[inline]
    fn index_mut(&mut self, seat: SpriteIndex) -> &mut Sprite {
        &mut self.defs[seat.def][seat.index]
    }
}
