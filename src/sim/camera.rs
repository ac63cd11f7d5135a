//! Where the camera looks.

use crate::{base::Vec2, keys::Roll, scene::SceneData, sprite::Sprites};

#[derive(Clone, Copy, Default)]
pub(super) struct Camera {
    /// The point of the world at the canvas's top-left corner.
    pub view: Vec2,
    /// Where following alone would put the view. It stays when the followed sprite is removed.
    followed: Option<Vec2>,
}

impl Camera {
    pub fn update(&mut self, sprites: &Sprites, script: &SceneData) {
        let (body, size) = (&sprites.defs[script.camera()][0], script.size.to_vec2());
        self.view = body.position;
        if let Some(follow) = &script.follow {
            if let Some(target) = sprites.defs[follow.def].iter().find(|target| !target.removed) {
                let center = sprites.box_of(target).center();
                self.followed = Some(center + follow.offset - size / 2.0);
            }
            // The camera's own actions, such as a shake, count from where it began.
            let began = script.defs[script.camera()].changes.keys.position.roll(body.seed).unwrap_or_default();
            for axis in (0..2).filter(|&axis| follow.axes[axis]) {
                self.view[axis] = self
                    .followed
                    .map_or(self.view[axis], |followed| followed[axis] + (body.position[axis] - began[axis]));
            }
        }
        if let Some(bounds) = script.camera_bounds {
            self.view =
                [0, 1].map(|axis| self.view[axis].min(bounds.high[axis] - size[axis]).max(bounds.low[axis])).into();
        }
    }
}
