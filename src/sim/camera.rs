//! Where the camera looks.

use super::view::{ViewTransform, ViewZoom};
use crate::{
    action::CameraZoom,
    base::{Area, Vec2},
    scene::SceneData,
    sprite::{DefId, Draws, Picture, Sprite, SpriteId, Sprites},
};

/// A distance far above the rounding errors in a position, and far below what can be seen. As a power of two it adds
/// no rounding error of its own.
const MARGIN: f64 = 1.0 / (1 << 20) as f64;

/// The camera in one frame: the sum of its own actions, the sprite that it follows and its bounds.
#[derive(Clone, Copy, Default)]
pub(super) struct Camera {
    /// The point of the world at the canvas's top-left corner, before `pan` and the zoom.
    corner: Vec2,
    /// How much further it goes to bring a zoomed view up to its bounds. This is no whole number of pixels, so it
    /// comes after sprites are settled on them.
    pan: Vec2,
    pub zoom: f64,
    /// The canvas's size.
    canvas: Vec2,
    /// It follows the oldest live copy of this.
    pub follow: Option<DefId>,
    /// Its own position when it began to follow. What its actions add to that, they add to the following.
    follow_start: Vec2,
    /// `None` until there has been a sprite to follow. It stays when that sprite is removed.
    target: Option<FollowTarget>,
    /// Whether the target alone decides where it is on x, and on y.
    tracks: [bool; 2],
    /// Its position, but for its shake.
    steady_position: Vec2,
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
    /// Sets it up, and the box that its actions move, before any of them has begun.
    pub fn start(&mut self, own: &mut Sprite, scene: &SceneData) {
        own.zoom = scene.camera.zoom;
        self.canvas = scene.size.to_vec2();
        self.follow = scene.camera.follow;
        self.follow_start = own.position;
        self.steady_position = own.position;
    }

    /// The point of the world that would be at the canvas's top-left corner with no zoom.
    pub fn position(&self) -> Vec2 {
        self.corner + self.pan
    }

    /// The part of the world that the canvas shows.
    pub fn visible_area(&self) -> Area {
        Area::new(self.position() + self.inset(), self.canvas / self.zoom)
    }

    /// How far inside the unzoomed view each side of the zoomed one is.
    fn inset(&self) -> Vec2 {
        (self.canvas - self.canvas / self.zoom) / 2.0
    }

    /// The transform from the world to the canvas, for sprites of this parallax.
    #[inline]
    pub fn view(&self, parallax: Vec2) -> ViewTransform {
        let zoom = (self.zoom != 1.0 && parallax != Vec2::ZERO).then(|| ViewZoom {
            factor: self.zoom,
            shift: self.canvas / 2.0 * (1.0 - self.zoom) - self.pan * parallax * self.zoom,
        });
        ViewTransform { scroll: -self.corner * parallax, zoom }
    }

    /// What to add to the scroll of a sprite, so that it holds still if it is followed or is carried by what is.
    ///
    /// Such a sprite may stand exactly between two pixels for good, where rounding errors would choose in each frame.
    #[inline]
    pub fn tie_break(&self, sprite: &Sprite, sprites: &Sprites) -> Vec2 {
        match &self.target {
            Some(target) if sprites.lineage(sprite).any(|relative| relative.id == target.id) => {
                self.tracks.map(|tracks| if tracks { MARGIN } else { 0.0 }).into()
            }
            _ => Vec2::ZERO,
        }
    }

    /// Follows another sprite, or none. Unless it `has_position` anew, it goes on from where it is.
    pub fn set_follow(&mut self, def: Option<DefId>, has_position: bool, own: &mut Sprite, scene: &SceneData) {
        if self.target.take().is_some() && !has_position {
            for axis in (0..2).filter(|&axis| scene.camera.axes[axis]) {
                own.position[axis] = self.steady_position[axis];
            }
        }
        self.follow = def;
        self.follow_start = own.position;
    }

    /// Aims it, once the sprites and its own actions have moved.
    pub fn update(&mut self, sprites: &Sprites, scene: &SceneData) {
        let rules = &scene.camera;
        let own = &sprites.copies.camera[0];
        // An ease that overshoots may take it out of range.
        self.zoom = own.zoom.clamp(CameraZoom::LEAST, CameraZoom::MOST);
        self.corner = own.position;
        self.pan = Vec2::ZERO;
        self.tracks = [false; 2];

        self.target = self.find_target(sprites, scene).or(self.target);
        if let Some(target) = self.target {
            let moved = own.position - self.follow_start;
            let following = target.center + rules.offset - self.canvas / 2.0 + moved;
            self.tracks = rules.axes;
            for axis in (0..2).filter(|&axis| rules.axes[axis]) {
                self.corner[axis] = following[axis];
            }
        }
        for axis in 0..2 {
            self.confine(axis, rules.bounds);
            self.steady_position[axis] = self.position()[axis];
            // A shake starts from within the bounds, or a camera that is held far back by them would not shake at all.
            if own.shake[axis] != 0.0 {
                self.corner[axis] = self.position()[axis] + own.shake[axis];
                self.pan[axis] = 0.0;
                self.confine(axis, rules.bounds);
            }
        }
    }

    /// Keeps the view within the bounds on one axis. Where they are too small, their top left wins.
    fn confine(&mut self, axis: usize, bounds: Option<Area>) {
        let Some(bounds) = bounds else { return };
        let inset = self.inset()[axis];
        let least = bounds.low[axis];
        let most = bounds.high[axis] - self.canvas[axis];
        // Any nearer than this, settling on whole pixels could show what is beyond.
        let slack = inset.floor();
        let has_room = least - inset <= most + inset;
        if self.corner[axis] < least - slack || !has_room {
            self.corner[axis] = least;
            self.pan[axis] = -inset;
        } else if self.corner[axis] > most + slack {
            self.corner[axis] = most;
            self.pan[axis] = inset;
        } else {
            return;
        }
        self.tracks[axis] = false;
    }

    /// The oldest live copy of the sprite to follow.
    fn find_target(&self, sprites: &Sprites, scene: &SceneData) -> Option<FollowTarget> {
        let def = self.follow?;
        let sprite = sprites.copies[def].iter().find(|sprite| !sprite.removed)?;
        let first_picture = match self.target {
            Some(target) if target.id == sprite.id => target.first_picture,
            _ => sprite.picture,
        };
        // The cells of a sheet may differ in size or pivot. Measuring each would make the world bob.
        let area = match scene.defs[def].draws {
            Draws::Sheet(_) => sprites.box_of(&Sprite { picture: first_picture, ..sprite.clone() }),
            _ => sprites.box_of(sprite),
        };
        Some(FollowTarget { id: sprite.id, first_picture, center: area.center() })
    }
}
