//! Where the copies of pursued sprites are, so that each pursuer need not measure to them all.

use rstar::{RTree, primitives::GeomWithData};
use rustc_hash::FxHashMap;

use crate::{
    base::Vec2,
    sprite::{SpriteId, Sprites},
};

/// The centres of the copies of some roles, as they were when each role was noted.
#[derive(Clone, Default)]
pub(crate) struct TargetIndex(FxHashMap<usize, RTree<GeomWithData<[f64; 2], SpriteId>>>);

impl TargetIndex {
    /// Notes where a role's copies are, unless that is known.
    pub fn note(&mut self, def: usize, sprites: &Sprites) {
        self.0.entry(def).or_insert_with(|| {
            let alive = sprites.defs[def].iter().filter(|body| !body.removed);
            let mut centres: Vec<_> = alive.map(|body| (sprites.box_of(body).center().to_array(), body.id)).collect();
            centres.sort_unstable_by_key(|&(centre, id)| (centre.map(f64::to_bits), id));
            // Of a heap on one spot only the oldest can be chosen, or the next if the oldest is the one who asks.
            let spots = centres.chunk_by(|a, b| a.0 == b.0).flat_map(|heap| heap.iter().take(2));
            let spots = spots.filter(|&&(centre, _)| is_in_reach(centre));
            RTree::bulk_load(spots.map(|&(centre, id)| GeomWithData::new(centre, id)).collect())
        });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Forgets a role that may have moved.
    pub fn forget(&mut self, def: usize) {
        self.0.remove(&def);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The centre of the copy of `def` that is nearest to `here`, other than `asker`. A tie goes to the oldest.
    pub fn nearest(&self, def: usize, here: Vec2, asker: SpriteId) -> Option<Vec2> {
        let here = here.to_array();
        let tree = self.0.get(&def).filter(|_| is_in_reach(here))?;
        let mut by_distance = tree.nearest_neighbor_iter_with_distance_2(here).filter(|(spot, _)| spot.data != asker);
        let (first, least) = by_distance.next()?;
        let tied = by_distance.map_while(|(spot, distance)| (distance == least).then_some(spot));
        tied.chain([first]).min_by_key(|spot| spot.data).map(|spot| Vec2::from(*spot.geom()))
    }
}

/// The tree squares distances, and panics on what is not a number.
fn is_in_reach(point: [f64; 2]) -> bool {
    point.iter().all(|x| x.abs() < 1e100)
}
