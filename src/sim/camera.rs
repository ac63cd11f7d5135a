//! Where the camera looks.

use super::view::ViewTransform;
use crate::{
    base::Vec2,
    keys::Sample,
    scene::{Follow, SceneData},
    sprite::{Draws, Picture, Sprite, SpriteId, Sprites},
};

/// The camera in one frame: the sum of its own actions, the sprite that it follows and its bounds.
#[derive(Clone, Copy, Default)]
pub(super) struct Camera {
    /// The point of the world at the canvas's top-left corner.
    pub corner: Vec2,
    /// `None` until there has been a sprite to follow. It stays when that sprite is removed.
    target: Option<FollowTarget>,
}

/// The sprite that the camera follows.
#[derive(Clone, Copy)]
struct FollowTarget {
    id: SpriteId,
    /// What it showed when the camera began to follow it.
    first_picture: Picture,
    /// The middle of its box, in the world.
    center: Vec2,
}

impl Camera {
    /// The transform from the world to the canvas, for sprites of this parallax.
    #[inline]
    pub fn view(&self, parallax: Vec2) -> ViewTransform {
        ViewTransform::new(self.corner, parallax)
    }

    pub fn follows(&self, id: SpriteId) -> bool {
        self.target.is_some_and(|target| target.id == id)
    }

    /// Aims it, once the sprites and its own actions have moved.
    pub fn update(&mut self, sprites: &Sprites, scene: &SceneData) {
        let canvas = scene.size.to_vec2();
        let own = &sprites.copies.camera[0];
        self.corner = own.position;

        if let Some(follow) = &scene.camera.follow {
            self.target = self.find_target(follow, sprites, scene).or(self.target);
            if let Some(target) = self.target {
                // The camera's own actions, such as a shake, count from where it began.
                let start = scene.defs.camera.changes.keys.position.sample(own.seed).unwrap_or_default();
                let moved = own.position - Vec2::from(start);
                let following = target.center + follow.offset - canvas / 2.0 + moved;
                for axis in (0..2).filter(|&axis| follow.axes[axis]) {
                    self.corner[axis] = following[axis];
                }
            }
        }

        if let Some(bounds) = scene.camera.bounds {
            // Not `clamp`, since the bounds may be smaller than the canvas. Their top left then wins.
            let furthest = bounds.high - canvas;
            self.corner.x = self.corner.x.min(furthest.x).max(bounds.low.x);
            self.corner.y = self.corner.y.min(furthest.y).max(bounds.low.y);
        }
    }

    /// The oldest live copy of the sprite to follow.
    fn find_target(&self, follow: &Follow, sprites: &Sprites, scene: &SceneData) -> Option<FollowTarget> {
        let sprite = sprites.copies[follow.def].iter().find(|sprite| !sprite.removed)?;
        let first_picture = match self.target {
            Some(target) if target.id == sprite.id => target.first_picture,
            _ => sprite.picture,
        };
        // The cells of a sheet may differ in size or pivot. Measuring each would make the world bob.
        let area = match scene.defs[follow.def].draws {
            Draws::Sheet(_) => sprites.box_of(&Sprite { picture: first_picture, ..sprite.clone() }),
            _ => sprites.box_of(sprite),
        };
        Some(FollowTarget { id: sprite.id, first_picture, center: area.center() })
    }
}
