//! Finds the sprites whose hitboxes overlap.

use super::grid::Grid;
use crate::{
    base::{Area, Diagnostic, Result, limits},
    scene::SceneData,
    sprite::{Assets, Sprite, SpriteId, Sprites},
};

/// Two sprites, the earlier first.
pub(super) type Pair = (SpriteId, SpriteId);

/// A sprite's hitbox in the world, if it is solid.
#[inline]
pub(super) fn hitbox(sprites: &Sprites, body: &Sprite, assets: &Assets) -> Option<Area> {
    let placement = sprites.place(body);
    (body.solid.unwrap_or(placement.visible) && !placement.removed)
        .then(|| placement.upright.bounds(body.hit_area(assets)))
}

#[derive(Default)]
struct Solids {
    ids: Vec<SpriteId>,
    boxes: Vec<Area>,
}

impl Solids {
    fn of(defs: &[Vec<Sprite>], sprites: &Sprites, assets: &Assets) -> Self {
        let count = defs.iter().map(Vec::len).sum();
        let (mut ids, mut boxes) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for body in defs.iter().flatten() {
            if let Some(area) = hitbox(sprites, body, assets) {
                ids.push(body.id);
                boxes.push(area);
            }
        }
        Self { ids, boxes }
    }
}

/// Every overlap between the copies of these pairs of roles, or between any two sprites; sorted.
pub(super) fn overlapping(
    sprites: &Sprites,
    script: &SceneData,
    pairs: Option<&Vec<(usize, usize)>>,
) -> Result<Vec<Pair>> {
    let solids = |defs: std::ops::Range<usize>| Solids::of(&sprites.defs[defs], sprites, &script.assets);
    let mut found = Vec::new();
    match pairs {
        None => among(&solids(0..script.camera()), &mut found)?,
        Some(pairs) => {
            for &(a, b) in pairs {
                let first = solids(a..a + 1);
                if a == b { among(&first, &mut found)? } else { between(&first, &solids(b..b + 1), &mut found)? }
            }
        }
    }
    found.sort_unstable_by_key(|(a, b)| {
        [a.def, a.copy, b.def, b.copy].into_iter().fold(0u128, |key, part| key << 32 | u128::from(part))
    });
    Ok(found)
}

fn among(solids: &Solids, found: &mut Vec<Pair>) -> Result<()> {
    Grid::new(&solids.boxes).pairs(|a, b| {
        found.push((solids.ids[a], solids.ids[b]));
        check(found)
    })
}

fn between(earlier: &Solids, later: &Solids, found: &mut Vec<Pair>) -> Result<()> {
    // Asking is cheaper than filing, so the smaller group is filed.
    let (filed, asking) = if earlier.ids.len() < later.ids.len() { (earlier, later) } else { (later, earlier) };
    let grid = Grid::new(&filed.boxes);
    for (&id, &area) in asking.ids.iter().zip(&asking.boxes) {
        grid.overlapping(area, |other| found.push((id.min(filed.ids[other]), id.max(filed.ids[other]))));
        check(found)?;
    }
    Ok(())
}

fn check(found: &[Pair]) -> Result<()> {
    let hint = "set `solid = false` on sprites that need not hit";
    Ok(limits::OVERLAPS.check(found.len() as u64).map_err(|why| Diagnostic::new(why).with_hint(hint))?)
}
