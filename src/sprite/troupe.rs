//! All the live sprites, and where each stands in the world.

use super::Body;
use crate::base::{Affine, Area, Vec2};

/// Names one copy of a sprite for as long as it lives. Ids sort in file order, and then in order of birth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SpriteId {
    /// Which entry of `[[sprites]]` it is a copy of.
    pub role: u32,
    pub copy: u32,
}

/// Where a sprite is stored; good until the end of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Seat {
    pub role: usize,
    pub index: usize,
}

/// The live copies of each role, in order of birth.
#[derive(Clone, Default)]
pub(crate) struct Troupe {
    pub roles: Vec<Vec<Body>>,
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

impl Troupe {
    pub fn seat(&self, id: SpriteId) -> Option<Seat> {
        let (role, copies) = (id.role as usize, &self.roles[id.role as usize]);
        // Until a copy is removed, each sits at its own number.
        let in_place = copies.get(id.copy as usize).filter(|body| body.id == id).map(|_| id.copy as usize);
        in_place.or_else(|| copies.binary_search_by_key(&id, |body| body.id).ok()).map(|index| Seat { role, index })
    }

    pub fn find(&self, id: SpriteId) -> Option<&Body> {
        self.seat(id).map(|seat| &self[seat])
    }

    #[inline]
    pub fn parent_of(&self, body: &Body) -> Option<&Body> {
        self.find(body.parent?)
    }

    /// Every sprite, in file order.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.roles.iter().flatten()
    }

    #[inline(always)]
    pub fn place(&self, body: &Body) -> Placement {
        let upright = body.shape().shifted(body.position);
        let Body { opacity, parallax, visible, removed, .. } = *body;
        let own = Placement { turned: upright, upright, opacity, parallax, visible, removed };
        if body.rotation == 0.0 && body.parent.is_none() { own } else { self.turn_and_inherit(body, own) }
    }

    fn turn_and_inherit(&self, body: &Body, mut own: Placement) -> Placement {
        let pivot = [0, 1].map(|axis| body.position[axis] + body.pivot_offset()[axis]);
        own.turned = own.upright.then(&Affine::rotation(body.rotation, pivot));
        let Some(parent) = self.parent_of(body).map(|parent| self.place(parent)) else { return own };
        // The box stays upright, but goes wherever the parent's rotation carries the pivot.
        let (carried, unturned) = (parent.turned.apply(pivot), parent.upright.apply(pivot));
        Placement {
            turned: own.turned.then(&parent.turned),
            upright: own.upright.then(&parent.upright).shifted([carried[0] - unturned[0], carried[1] - unturned[1]]),
            opacity: own.opacity * parent.opacity,
            parallax: parent.parallax,
            visible: own.visible && parent.visible,
            removed: own.removed || parent.removed,
        }
    }

    /// The area across whose seams a sprite is drawn: its own, or else its nearest ancestor's.
    #[inline]
    pub fn torus_of<'a>(&'a self, body: &'a Body) -> Option<&'a (Area, [bool; 2])> {
        std::iter::successors(Some(body), |body| self.parent_of(body)).find_map(|body| body.torus.as_deref())
    }

    /// A sprite's box in the world.
    pub fn box_of(&self, body: &Body) -> Area {
        self.place(body).upright.bounds(body.cell_area())
    }

    /// A point that is given like a sprite's `position`, in the world.
    pub fn in_world(&self, body: &Body, point: Vec2) -> Vec2 {
        self.parent_of(body).map_or(point, |parent| self.place(parent).turned.apply(point))
    }
}

impl std::ops::Index<Seat> for Troupe {
    type Output = Body;

    #[inline]
    fn index(&self, seat: Seat) -> &Body {
        &self.roles[seat.role][seat.index]
    }
}

impl std::ops::IndexMut<Seat> for Troupe {
    #[inline]
    fn index_mut(&mut self, seat: Seat) -> &mut Body {
        &mut self.roles[seat.role][seat.index]
    }
}
