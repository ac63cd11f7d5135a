//! All the live sprites, and where each stands in the world.

use std::ops::{Index, IndexMut};

use super::{Assets, DefId, PerDef, Sprite, Torus};
use crate::base::{Affine, Area, Vec2};

/// Names one copy of a sprite for as long as it lives. Ids sort in file order, and then oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SpriteId {
    /// The [`DefId`] that it is a copy of, in fewer bits.
    pub def: u32,
    /// How many copies of that definition were made before it.
    pub copy: u32,
}

impl SpriteId {
    pub fn new(def: DefId, copy: u32) -> Self {
        Self { def: def as u32, copy }
    }

    #[inline]
    pub fn def(self) -> DefId {
        self.def as DefId
    }
}

/// Where a sprite is stored. It is good until the end of the frame, when removed sprites are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SpriteIndex {
    pub def: DefId,
    /// Its place among the live copies of `def`.
    pub slot: usize,
}

/// Everything that actions can move.
#[derive(Clone, Default)]
pub(crate) struct Sprites {
    /// The live copies of each definition, oldest first. The camera's row holds the one box that its actions move.
    pub copies: PerDef<Vec<Sprite>>,
}

/// A sprite's own state combined with what it inherits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    /// Takes what is measured from the anchor into the world.
    pub turned: Affine,
    /// The same without rotation, which is how edges and hits see the sprite.
    pub upright: Affine,
    /// Its own, times its ancestors'.
    pub opacity: f64,
    /// That of its topmost ancestor.
    pub parallax: Vec2,
    /// Its own, plus its ancestors'.
    pub shake: Vec2,
    /// Whether it and all its ancestors are visible.
    pub visible: bool,
    /// Whether it or any ancestor has been removed in this frame.
    pub removed: bool,
}

impl Sprites {
    /// Where a sprite is stored, if it is alive.
    pub fn index_of(&self, id: SpriteId) -> Option<SpriteIndex> {
        let def = id.def();
        let copies = &self.copies[def];
        // Until a copy is removed, each is stored at its own number.
        let slot = id.copy as usize;
        if copies.get(slot).is_some_and(|sprite| sprite.id == id) {
            return Some(SpriteIndex { def, slot });
        }
        let slot = copies.binary_search_by_key(&id, |sprite| sprite.id).ok()?;
        Some(SpriteIndex { def, slot })
    }

    pub fn find(&self, id: SpriteId) -> Option<&Sprite> {
        self.index_of(id).map(|index| &self[index])
    }

    #[inline]
    pub fn parent_of(&self, sprite: &Sprite) -> Option<&Sprite> {
        self.find(sprite.parent?)
    }

    /// A sprite, then its parent, then its parent's parent, and so on.
    #[inline]
    pub fn lineage<'a>(&'a self, sprite: &'a Sprite) -> impl Iterator<Item = &'a Sprite> {
        std::iter::successors(Some(sprite), |sprite| self.parent_of(sprite))
    }

    /// Every sprite, in file order.
    pub fn iter(&self) -> impl Iterator<Item = &Sprite> {
        self.copies.sprites.iter().flatten()
    }

    /// Combines a sprite's state with its ancestors'.
    #[inline(always)]
    pub fn place(&self, sprite: &Sprite) -> Placement {
        let upright = sprite.shape().shifted(sprite.position);
        let Sprite { opacity, parallax, shake, visible, removed, .. } = *sprite;
        let own = Placement { turned: upright, upright, opacity, parallax, shake, visible, removed };
        if sprite.rotation == 0.0 && sprite.parent.is_none() { own } else { self.turn_and_inherit(sprite, own) }
    }

    /// The rarer half of [`place`](Self::place), kept apart so that the common half can be inlined.
    fn turn_and_inherit(&self, sprite: &Sprite, mut own: Placement) -> Placement {
        let pivot = sprite.position + sprite.pivot_offset();
        own.turned = own.upright.then(&Affine::rotation(sprite.rotation, pivot));
        let Some(parent) = self.parent_of(sprite) else { return own };
        let parent = self.place(parent);
        // The box stays upright, but goes wherever the parent's rotation carries the pivot.
        let carried_by = parent.turned.apply(pivot) - parent.upright.apply(pivot);
        Placement {
            turned: own.turned.then(&parent.turned),
            upright: own.upright.then(&parent.upright).shifted(carried_by),
            opacity: own.opacity * parent.opacity,
            parallax: parent.parallax,
            shake: own.shake + parent.shake,
            visible: own.visible && parent.visible,
            removed: own.removed || parent.removed,
        }
    }

    /// The torus that a sprite is drawn on: its own, or else its nearest ancestor's.
    #[inline]
    pub fn torus_of<'a>(&'a self, sprite: &'a Sprite) -> Option<&'a Torus> {
        self.lineage(sprite).find_map(|sprite| sprite.torus.as_deref())
    }

    /// A sprite's box in the world.
    pub fn box_of(&self, sprite: &Sprite) -> Area {
        self.place(sprite).upright.bounds(sprite.cell_area())
    }

    /// A sprite's hitbox in the world, if it is solid.
    #[inline]
    pub fn hitbox(&self, sprite: &Sprite, assets: &Assets) -> Option<Area> {
        let placement = self.place(sprite);
        let is_solid = sprite.solid.unwrap_or(placement.visible) && !placement.removed;
        is_solid.then(|| placement.upright.bounds(sprite.hit_area(assets)))
    }

    /// Takes a point that is measured like the sprite's `position` into the world.
    pub fn in_world(&self, sprite: &Sprite, point: Vec2) -> Vec2 {
        match self.parent_of(sprite) {
            Some(parent) => self.place(parent).turned.apply(point),
            None => point,
        }
    }
}

impl Index<SpriteIndex> for Sprites {
    type Output = Sprite;

    #[inline]
    fn index(&self, index: SpriteIndex) -> &Sprite {
        &self.copies[index.def][index.slot]
    }
}

impl IndexMut<SpriteIndex> for Sprites {
    #[inline]
    fn index_mut(&mut self, index: SpriteIndex) -> &mut Sprite {
        &mut self.copies[index.def][index.slot]
    }
}
