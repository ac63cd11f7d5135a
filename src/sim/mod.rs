//! A [`Scene`] in; one plain state for each frame out. No pixels are involved.

mod agenda;
mod budget;
mod camera;
mod events;
mod forecast;
mod grid;
mod hits;
mod length;
mod looping;
mod report;
mod runner;
mod shortcuts;
mod shown;
mod subscriptions;
mod view;
mod world;

use std::{borrow::Cow, sync::Arc};

pub use looping::LoopBreak;
pub use report::{Event, SpriteState};
pub(crate) use view::{ViewTransform, ViewZoom};

use self::{subscriptions::Subscriptions, world::World};
use crate::{
    base::{Area, Result, Vec2},
    scene::Scene,
    sprite::{Filter, Placement, Sprite, Sprites},
};

/// A scene at one frame. Cloning it keeps a point to come back to.
#[derive(Clone)]
pub struct Simulation {
    scene: Scene,
    subscriptions: Arc<Subscriptions>,
    world: World,
}

impl Simulation {
    /// Frame 0 of a scene. Only the events that its actions wait for are looked for.
    pub fn new(scene: &Scene) -> Result<Self> {
        Self::start(scene, false)
    }

    /// Frame 0 of a scene, looking for every event, hits between any two sprites included.
    pub fn with_all_events(scene: &Scene) -> Result<Self> {
        Self::start(scene, true)
    }

    fn start(scene: &Scene, all_events: bool) -> Result<Self> {
        let subscriptions = Arc::new(Subscriptions::new(&scene.0, all_events));
        let world = World::new(&scene.0, &subscriptions).map_err(|error| error.in_file(&scene.0.source.path))?;
        Ok(Self { scene: scene.clone(), subscriptions, world })
    }

    /// Moves on one frame. It fails only if the scene outgrows a limit.
    pub fn step(&mut self) -> Result<()> {
        self.world.step(&self.scene.0, &self.subscriptions).map_err(|error| error.in_file(&self.scene.0.source.path))
    }

    /// Steps forward until it is at `frame` or past it.
    pub fn advance_to(&mut self, frame: usize) -> Result<()> {
        while self.frame() < frame {
            self.step()?;
        }
        Ok(())
    }

    /// The number of the current frame.
    pub fn frame(&self) -> usize {
        self.world.frame as usize
    }

    /// The point of the world at the canvas's top-left corner, before the camera's zoom.
    pub fn camera(&self) -> Vec2 {
        self.world.camera.position()
    }

    /// How much larger the camera shows the world.
    pub fn camera_zoom(&self) -> f64 {
        self.world.camera.zoom
    }

    /// The part of the world that the canvas shows.
    pub fn visible_area(&self) -> Area {
        self.world.camera.visible_area()
    }

    /// The transform from the world to the canvas for a sprite that is placed so, with its shake.
    #[inline]
    pub(crate) fn view(&self, placement: &Placement) -> ViewTransform {
        let mut view = self.world.camera.view(placement.parallax);
        view.scroll += placement.shake;
        view
    }

    /// The same, moved by a hair where rounding errors would make a followed sprite jump.
    #[inline]
    pub(crate) fn drawing_view(&self, sprite: &Sprite, placement: &Placement) -> ViewTransform {
        let mut view = self.view(placement);
        if sprite.look.filter == Filter::Nearest {
            view.scroll += self.world.camera.tie_break(sprite, self.live());
        }
        view
    }

    /// How much there is to simulate in a frame: the live sprites, and one for the camera.
    pub(crate) fn population(&self) -> usize {
        self.world.budget.live() + 1
    }

    /// The sprites that may draw something, in file order.
    pub(crate) fn shown(&self) -> impl ExactSizeIterator<Item = &Sprite> {
        self.world.shown.list.iter().map(|&index| &self.world.sprites[index])
    }

    /// A sprite as it is in this frame, even if its sequence has gone unseen.
    fn up_to_date<'a>(&self, sprite: &'a Sprite) -> Cow<'a, Sprite> {
        let mut sprite = Cow::Borrowed(sprite);
        if sprite.unseen_since.is_some() {
            sprite.to_mut().catch_up(self.world.frame, &self.scene.0.assets);
        }
        sprite
    }

    /// The live sprites. The sequence of one that is hidden may be out of date.
    pub(crate) fn live(&self) -> &Sprites {
        &self.world.sprites
    }

    pub(crate) fn scene(&self) -> &Scene {
        &self.scene
    }
}
