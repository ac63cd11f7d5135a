//! Which sprites can be seen, so that hidden ones cost nothing to draw.

use super::agenda::{renumber, sort_and_dedup};
use crate::{
    scene::SceneData,
    sprite::{CAMERA, Sprite, SpriteIndex, Sprites},
};

/// The sprites that are visible and have some opacity, as have all their ancestors.
#[derive(Clone, Default)]
pub(super) struct ShownSprites {
    /// In file order, as of the end of the last frame.
    pub list: Vec<SpriteIndex>,
    /// Those whose own keys have hidden or shown them since.
    changed: Vec<SpriteIndex>,
}

impl ShownSprites {
    /// Looks at a sprite that has just appeared or acted.
    #[inline]
    pub fn note(&mut self, index: SpriteIndex, sprite: &mut Sprite) {
        let shows = sprite.visible && sprite.opacity != 0.0;
        if shows != sprite.shows && index.def != CAMERA {
            sprite.shows = shows;
            self.changed.push(index);
        }
    }

    /// Brings the list up to date.
    pub fn update(&mut self, sprites: &Sprites, scene: &SceneData) {
        if self.changed.is_empty() {
            return;
        }
        let is_shown = |index: SpriteIndex| sprites.lineage(&sprites[index]).all(|relative| relative.shows);
        add_descendants(&mut self.changed, sprites, scene);
        let mut any_hidden = false;
        for index in self.changed.drain(..) {
            if is_shown(index) {
                self.list.push(index);
            } else {
                any_hidden = true;
            }
        }
        sort_and_dedup(&mut self.list);
        if any_hidden {
            self.list.retain(|&index| is_shown(index));
        }
    }

    /// Follows the dropping of sprites. `dropped` says where they were, in order.
    pub fn forget(&mut self, dropped: &[SpriteIndex]) {
        renumber(&mut self.list, |index| index, dropped);
    }
}

/// Adds to a list the descendants of all that are on it. It is left in order, with each sprite once.
pub(super) fn add_descendants(list: &mut Vec<SpriteIndex>, sprites: &Sprites, scene: &SceneData) {
    sort_and_dedup(list);
    let given = list.len();
    let mut next = 0;
    while let Some(&parent) = list.get(next) {
        next += 1;
        let parent_id = Some(sprites[parent].id);
        for &def in &scene.defs[parent.def].children {
            // Children are made in the order of their parents.
            let copies = &sprites.copies[def];
            let first = copies.partition_point(|child| child.parent < parent_id);
            for slot in (first..copies.len()).take_while(|&slot| copies[slot].parent == parent_id) {
                let child = SpriteIndex { def, slot };
                if list[..given].binary_search(&child).is_err() {
                    list.push(child);
                }
            }
        }
    }
    sort_and_dedup(list);
}
