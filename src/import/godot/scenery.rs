//! Tells the rest of a character from the scenery around it.

use super::{
    canvas::CanvasItem,
    pictures::ShownSprite,
    scene::{Recording, Scene},
    tree::NodeId,
};
use crate::{
    base::{Affine, Area, Rect},
    sheet::parts,
};

/// However small the sprites that move are, such as a pair of eyes, they count as this many pixels across.
const LEAST_REACH: u32 = 32;
/// A sprite that is over this many times as long as any that moves is a backdrop.
const BACKDROP_FACTOR: u32 = 4;

/// The sprites that show while the scene is at rest, each with its transform.
pub(super) struct RestingSprites(Vec<(CanvasItem, Affine)>);

/// The sprites that an animation leaves alone.
#[derive(Default)]
pub(super) struct Surroundings {
    pub near: Vec<NodeId>,
    pub scenery: Vec<NodeId>,
}

impl Recording {
    /// How far from its sprites the rest of their character may be: as far as the largest is long.
    pub fn reach(&self) -> u32 {
        let parts = self.steps.iter().flat_map(|step| step.parts.chunks(1));
        parts.map(|part| longer_side(parts::bounds(part))).fold(LEAST_REACH, u32::max)
    }

    fn bounds(&self) -> Rect {
        self.steps.iter().fold(Rect::EMPTY, |all, step| all.union(parts::bounds(&step.parts)))
    }
}

impl Scene<'_> {
    pub fn resting_sprites(&self) -> RestingSprites {
        let is_sprite =
            |&id: &NodeId| self.tree.nodes[id].kind().is_sprite() && !self.tree.nodes[id].sections.is_empty();
        let canvas = self.canvas((0..self.rest.len()).filter(is_sprite).collect());
        let mut items = canvas.items(&self.rest);
        items.retain(|item| self.rest[item.node].sprite_frame().is_some() || self.faults.contains_key(&item.node));
        RestingSprites(items.into_iter().map(|item| (item, canvas.transform(item.node, &self.rest))).collect())
    }

    /// Sorts the sprites other than those of an animation, whose `recording` this is.
    pub fn surroundings(
        &mut self,
        resting: &RestingSprites,
        own: &[NodeId],
        recording: &Recording,
        reach: u32,
    ) -> Surroundings {
        let mut surroundings = Surroundings::default();
        let mut others = resting.0.iter().filter(|(item, _)| own.binary_search(&item.node).is_err()).peekable();
        let Some(&first) = recording.slips.keys().next().filter(|_| others.peek().is_some()) else {
            return surroundings;
        };
        let canvas = self.tree.canvas_of(first);
        let longest = reach.saturating_mul(BACKDROP_FACTOR);
        let near = recording.bounds().grown(reach.try_into().unwrap_or(i32::MAX));
        // Most of a level is ruled out by its position, without opening its images.
        let within_sight = near.grown(longest.try_into().unwrap_or(i32::MAX));
        for (item, transform) in others {
            let state = &self.rest[item.node];
            let may_be_near = self.tree.canvas_of(item.node) == canvas
                && Area::from(within_sight).holds(transform.apply(state.offset.into()));
            let sprite =
                ShownSprite { item, node: &self.tree.nodes[item.node], state, transform: *transform, is_chosen: false };
            let is_near = may_be_near
                && match self.pictures.part(sprite, &mut self.linked) {
                    Ok(Some(sprite)) => {
                        let bounds = parts::bounds(&[sprite.part]);
                        bounds.is_empty() || (longer_side(bounds) <= longest && !bounds.intersection(near).is_empty())
                    }
                    // It is reported when it is to be drawn.
                    Ok(None) | Err(_) => true,
                };
            if is_near { &mut surroundings.near } else { &mut surroundings.scenery }.push(item.node);
        }
        surroundings
    }
}

fn longer_side(rect: Rect) -> u32 {
    rect.size().width.max(rect.size().height)
}
