//! Finds the sprites whose hitboxes overlap.

use super::grid::CollisionGrid;
use crate::{
    base::{Area, Diagnostic, Result, limits},
    sprite::{Assets, DefId, Sprite, SpriteId, Sprites},
};

/// Two sprites whose hitboxes overlap, the lower id first.
pub(super) type Hit = (SpriteId, SpriteId);

/// Every overlap between any two sprites, sorted.
pub(super) fn among_all(sprites: &Sprites, assets: &Assets) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    let mut solids = Solids::default();
    solids.refill(sprites.iter(), sprites, assets);
    find_among(&solids, &mut hits)?;
    Ok(sorted(hits))
}

/// Every overlap between the copies of each of these pairs of definitions, sorted. The pairs are sorted too.
pub(super) fn between_defs(pairs: &[(DefId, DefId)], sprites: &Sprites, assets: &Assets) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    let mut first = Solids::default();
    let mut second = Solids::default();
    for with_one_def in pairs.chunk_by(|a, b| a.0 == b.0) {
        first.refill(sprites.copies[with_one_def[0].0].iter(), sprites, assets);
        if first.ids.is_empty() {
            continue;
        }
        for &(a, b) in with_one_def {
            if a == b {
                find_among(&first, &mut hits)?;
            } else {
                second.refill(sprites.copies[b].iter(), sprites, assets);
                find_between(&first, &second, &mut hits)?;
            }
        }
    }
    Ok(sorted(hits))
}

/// Some solid sprites, in order of id.
#[derive(Default)]
struct Solids {
    ids: Vec<SpriteId>,
    /// The hitbox of each, in the world.
    boxes: Vec<Area>,
}

impl Solids {
    /// Becomes the solid ones among `candidates`.
    fn refill<'a>(&mut self, candidates: impl Iterator<Item = &'a Sprite>, sprites: &Sprites, assets: &Assets) {
        self.ids.clear();
        self.boxes.clear();
        for sprite in candidates {
            if let Some(area) = sprites.hitbox(sprite, assets) {
                self.ids.push(sprite.id);
                self.boxes.push(area);
            }
        }
    }
}

fn find_among(solids: &Solids, hits: &mut Vec<Hit>) -> Result<()> {
    CollisionGrid::new(&solids.boxes).pairs(|a, b| {
        hits.push((solids.ids[a], solids.ids[b]));
        check_limit(hits)
    })
}

fn find_between(a: &Solids, b: &Solids, hits: &mut Vec<Hit>) -> Result<()> {
    // Looking a box up is cheaper than inserting it, so the smaller group goes into the grid.
    let (fewer, more) = if a.ids.len() < b.ids.len() { (a, b) } else { (b, a) };
    if fewer.ids.is_empty() {
        return Ok(());
    }
    let grid = CollisionGrid::new(&fewer.boxes);
    for (&id, &area) in more.ids.iter().zip(&more.boxes) {
        grid.overlapping(area, |index| {
            let other = fewer.ids[index];
            hits.push((id.min(other), id.max(other)));
        });
        check_limit(hits)?;
    }
    Ok(())
}

fn sorted(mut hits: Vec<Hit>) -> Vec<Hit> {
    // One wide comparison is quicker than four narrow ones, and gives the same order.
    let packed = |id: SpriteId| u128::from(id.def) << u32::BITS | u128::from(id.copy);
    hits.sort_unstable_by_key(|&(a, b)| packed(a) << u64::BITS | packed(b));
    hits
}

fn check_limit(hits: &[Hit]) -> Result<()> {
    let hint = "set `solid = false` on sprites that need not hit";
    limits::OVERLAPS.check(hits.len() as u64).map_err(|why| Diagnostic::new(why).with_hint(hint).into())
}
