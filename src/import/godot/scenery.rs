//! Tells the rest of a character from the scenery around it.

use super::{canvas::CanvasItem, pictures::ShownSprite, recording::Recording, scene::Scene, tree::NodeId};
use crate::{
    base::{Affine, Area, Rect, Result, Vec2},
    sheet::parts,
};

/// However small the sprites that move are, such as a pair of eyes, they count as this many pixels across.
const LEAST_REACH: u32 = 32;
/// A sprite that is over this many times as long as any that moves is a backdrop.
const BACKDROP_FACTOR: u32 = 4;
/// More sprites than this close by are a crowd, and no character.
const MOST_CLOSE_BY: usize = 256;

/// The sprites that show while a scene is at rest.
pub(super) struct Surroundings {
    sprites: Vec<RestingSprite>,
    /// How many animations have been looked at.
    animations: usize,
}

struct RestingSprite {
    item: CanvasItem,
    transform: Affine,
    /// Where its picture is, more or less.
    place: Vec2,
    canvas: NodeId,
    /// How many animations it is a part of.
    kept: usize,
}

impl Recording {
    /// How far from its sprites the rest of their character may be: as far as the largest is long.
    pub fn reach(&self) -> u32 {
        let parts = self.steps.iter().flat_map(|step| step.parts.chunks(1));
        parts.map(|part| longer_side(parts::bounds(part))).fold(LEAST_REACH, u32::max)
    }

    pub fn bounds(&self) -> Rect {
        self.steps.iter().fold(Rect::EMPTY, |all, step| all.union(parts::bounds(&step.parts)))
    }
}

impl Surroundings {
    pub fn of(scene: &Scene) -> Self {
        let canvas = scene.canvas(scene.tree.sprites().collect());
        let has_texture =
            |item: &CanvasItem| scene.rest[item.node].sprite_frame().is_some() || scene.faults.contains_key(&item.node);
        let resting = |item: CanvasItem| {
            let transform = canvas.transform(item.node, &scene.rest);
            let place = transform.apply(scene.rest[item.node].offset.into());
            RestingSprite { item, transform, place, canvas: scene.tree.canvas_of(item.node), kept: 0 }
        };
        let mut sprites: Vec<_> = canvas.items(&scene.rest).into_iter().filter(has_texture).map(resting).collect();
        sprites.sort_by_key(|sprite| sprite.item.node);
        Self { sprites, animations: 0 }
    }

    /// The sprites that belong with an animation's `own`, which are in order and whose `recording` this is.
    pub fn near(
        &mut self,
        scene: &mut Scene,
        own: &[NodeId],
        recording: &Recording,
        reach: u32,
    ) -> Result<Vec<NodeId>> {
        let Some(&first) = recording.slips.keys().next() else { return Ok(Vec::new()) };
        self.animations += 1;
        for node in own {
            if let Ok(number) = self.sprites.binary_search_by_key(node, |sprite| sprite.item.node) {
                self.sprites[number].kept += 1;
            }
        }
        let canvas = scene.tree.canvas_of(first);
        // What hangs from a moving sprite is never apart from it, as the shadow of a bird is not.
        let attached = scene.sprites_under(own.iter().copied().collect())?;
        let longest = reach.saturating_mul(BACKDROP_FACTOR);
        let near = recording.bounds().grown(reach.try_into().unwrap_or(i32::MAX));
        // Most of a level is ruled out by its position, without opening its images.
        let close_by = Area::from(near.grown(longest.try_into().unwrap_or(i32::MAX)));
        let is_close_by = |sprite: &&mut RestingSprite| {
            (close_by.holds(sprite.place) || attached.contains(&sprite.item.node))
                && sprite.canvas == canvas
                && own.binary_search(&sprite.item.node).is_err()
        };
        let candidates: Vec<_> = self.sprites.iter_mut().filter(is_close_by).take(MOST_CLOSE_BY + 1).collect();
        if candidates.len() > MOST_CLOSE_BY {
            return Ok(Vec::new());
        }
        let mut kept = Vec::new();
        for sprite in candidates {
            let id = sprite.item.node;
            let shown = ShownSprite {
                item: &sprite.item,
                node: &scene.tree.nodes[id],
                state: &scene.rest[id],
                transform: sprite.transform,
                is_chosen: false,
            };
            // One that cannot be drawn is kept, and so reported.
            let part = scene.pictures.part(shown, &mut scene.linked).ok().flatten();
            let bounds = part.map_or(Rect::EMPTY, |drawn| parts::bounds(&[drawn.part]));
            let is_near = attached.contains(&id) || !bounds.intersection(near).is_empty();
            if bounds.is_empty() || (is_near && longer_side(bounds) <= longest) {
                sprite.kept += 1;
                kept.push(id);
            }
        }
        Ok(kept)
    }

    /// The sprites that any animation has left out.
    pub fn scenery(&self) -> impl Iterator<Item = NodeId> {
        self.sprites.iter().filter(|sprite| sprite.kept < self.animations).map(|sprite| sprite.item.node)
    }
}

fn longer_side(rect: Rect) -> u32 {
    rect.size().width.max(rect.size().height)
}
