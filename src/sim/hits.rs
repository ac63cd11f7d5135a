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
    let solids = Solids::new(sprites.iter(), sprites.count(), sprites, assets);
    find_among(&solids, &mut hits)?;
    Ok(sorted(hits))
}

/// Every overlap between the copies of each of these pairs of definitions, sorted.
pub(super) fn between_defs(pairs: &[(DefId, DefId)], sprites: &Sprites, assets: &Assets) -> Result<Vec<Hit>> {
    let solids_of = |def: DefId| {
        let copies = &sprites.copies[def];
        Solids::new(copies.iter(), copies.len(), sprites, assets)
    };
    let mut hits = Vec::new();
    for &(a, b) in pairs {
        let has_solid = |def: DefId| sprites.copies[def].iter().any(|sprite| sprites.hitbox(sprite, assets).is_some());
        if !has_solid(a) || !has_solid(b) {
            continue;
        }
        if a == b {
            find_among(&solids_of(a), &mut hits)?;
        } else {
            find_between(&solids_of(a), &solids_of(b), &mut hits)?;
        }
    }
    Ok(sorted(hits))
}

/// Some solid sprites, in order of id.
struct Solids {
    ids: Vec<SpriteId>,
    /// The hitbox of each, in the world.
    boxes: Vec<Area>,
}

impl Solids {
    /// The solid ones among `count` candidates.
    fn new<'a>(candidates: impl Iterator<Item = &'a Sprite>, count: usize, sprites: &Sprites, assets: &Assets) -> Self {
        let mut solids = Self { ids: Vec::with_capacity(count), boxes: Vec::with_capacity(count) };
        for sprite in candidates {
            if let Some(area) = sprites.hitbox(sprite, assets) {
                solids.ids.push(sprite.id);
                solids.boxes.push(area);
            }
        }
        solids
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
