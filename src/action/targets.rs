//! Where the copies of pursued sprites and of obstacles are, so that each sprite need not measure to them all.

use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};
use rustc_hash::FxHashMap;

use crate::{
    base::{Area, Vec2},
    sprite::{Assets, DefId, SpriteId, Sprites},
};

/// The centre of a sprite's box, and its id.
type TargetPoint = GeomWithData<[f64; 2], SpriteId>;

/// A solid sprite's hitbox, and its id.
type SolidBox = GeomWithData<Rectangle<[f64; 2]>, SpriteId>;

/// The copies of some definitions, where they were when each definition was added.
#[derive(Clone, Default)]
pub(crate) struct TargetIndex {
    centers: FxHashMap<DefId, RTree<TargetPoint>>,
    solids: FxHashMap<DefId, RTree<SolidBox>>,
}

impl TargetIndex {
    /// Notes where a definition's copies are, unless that is known.
    pub fn add(&mut self, def: DefId, sprites: &Sprites) {
        self.centers.entry(def).or_insert_with(|| build_tree(def, sprites));
    }

    pub fn is_empty(&self) -> bool {
        self.centers.is_empty() && self.solids.is_empty()
    }

    /// Forgets a definition whose copies may have moved.
    pub fn forget(&mut self, def: DefId) {
        self.centers.remove(&def);
        self.solids.remove(&def);
    }

    pub fn clear(&mut self) {
        self.centers.clear();
        self.solids.clear();
    }

    /// The solid copies of `def` whose hitboxes touch `area`, in any order. It notes where they are, unless that is
    /// known.
    pub fn solids_touching(
        &mut self,
        def: DefId,
        area: Area,
        sprites: &Sprites,
        assets: &Assets,
    ) -> impl Iterator<Item = (SpriteId, Area)> {
        let tree = self.solids.entry(def).or_insert_with(|| build_solids(def, sprites, assets));
        let found = tree.locate_in_envelope_intersecting(AABB::from_corners(area.low.into(), area.high.into()));
        found.map(|solid| (solid.data, Area { low: solid.geom().lower().into(), high: solid.geom().upper().into() }))
    }

    /// The centre of the copy of `def` that is nearest to `here`, other than `pursuer`. A tie goes to the oldest.
    pub fn nearest(&self, def: DefId, here: Vec2, pursuer: SpriteId) -> Option<Vec2> {
        if !is_in_reach(here) {
            return None;
        }
        let by_distance = self.centers.get(&def)?.nearest_neighbor_iter_with_distance_2(here.to_array());
        let mut others = by_distance.filter(|(target, _)| target.data != pursuer);
        let (mut best, least_distance) = others.next()?;
        for (target, _) in others.take_while(|&(_, distance)| distance == least_distance) {
            if target.data < best.data {
                best = target;
            }
        }
        Some(Vec2::from(*best.geom()))
    }
}

fn build_tree(def: DefId, sprites: &Sprites) -> RTree<TargetPoint> {
    let mut targets = Vec::new();
    for sprite in sprites.copies[def].iter().filter(|sprite| !sprite.removed) {
        let center = sprites.box_of(sprite).center();
        if is_in_reach(center) {
            targets.push(TargetPoint::new(center.to_array(), sprite.id));
        }
    }
    // Of a pile on one spot only the oldest can be chosen, or the next if the oldest is the pursuer.
    targets.sort_unstable_by_key(|target| (target.geom().map(f64::to_bits), target.data));
    let piles = targets.chunk_by(|a, b| a.geom() == b.geom());
    RTree::bulk_load(piles.flat_map(|pile| pile.iter().take(2)).copied().collect())
}

fn build_solids(def: DefId, sprites: &Sprites, assets: &Assets) -> RTree<SolidBox> {
    let mut solids = Vec::new();
    for sprite in &sprites.copies[def] {
        let Some(Area { low, high }) = sprites.hitbox(sprite, assets) else { continue };
        if is_in_reach(low) && is_in_reach(high) && low.x < high.x && low.y < high.y {
            solids.push(SolidBox::new(Rectangle::from_corners(low.into(), high.into()), sprite.id));
        }
    }
    RTree::bulk_load(solids)
}

/// The tree squares distances, and panics if that overflows to what is not a number.
fn is_in_reach(point: Vec2) -> bool {
    const FURTHEST: f64 = 1e100;
    point.x.abs() < FURTHEST && point.y.abs() < FURTHEST
}
