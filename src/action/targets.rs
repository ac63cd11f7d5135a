//! Where the copies of pursued sprites are, so that each pursuer need not measure to them all.

use rstar::{RTree, primitives::GeomWithData};
use rustc_hash::FxHashMap;

use crate::{
    base::Vec2,
    sprite::{DefId, SpriteId, Sprites},
};

/// The centre of a sprite's box, and its id.
type TargetPoint = GeomWithData<[f64; 2], SpriteId>;

/// The copies of some definitions, where they were when each definition was added.
#[derive(Clone, Default)]
pub(crate) struct TargetIndex(FxHashMap<DefId, RTree<TargetPoint>>);

impl TargetIndex {
    /// Notes where a definition's copies are, unless that is known.
    pub fn add(&mut self, def: DefId, sprites: &Sprites) {
        self.0.entry(def).or_insert_with(|| build_tree(def, sprites));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Forgets a definition whose copies may have moved.
    pub fn forget(&mut self, def: DefId) {
        self.0.remove(&def);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The centre of the copy of `def` that is nearest to `here`, other than `pursuer`. A tie goes to the oldest.
    pub fn nearest(&self, def: DefId, here: Vec2, pursuer: SpriteId) -> Option<Vec2> {
        if !is_in_reach(here) {
            return None;
        }
        let by_distance = self.0.get(&def)?.nearest_neighbor_iter_with_distance_2(here.to_array());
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

/// The tree squares distances, and panics if that overflows to what is not a number.
fn is_in_reach(point: Vec2) -> bool {
    const FURTHEST: f64 = 1e100;
    point.x.abs() < FURTHEST && point.y.abs() < FURTHEST
}
