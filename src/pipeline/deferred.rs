//! Plays a scene that another uses as a sheet.

use std::sync::Mutex;

use super::{Animation, RenderPlan, View, cursor::FrameCursor, painter::FramePainter};
use crate::{
    base::{Pixmap, Result, lock},
    draw::SceneFrames,
    scene::Scene,
};

/// This many playheads are kept for each thread, for sprites that are at different points in one scene.
const PLAYHEADS_PER_THREAD: usize = 4;

/// Draws the frames of a scene on demand, on any thread. No frame is stored, so its length costs no memory.
pub(super) struct NestedPlayer {
    pub plan: RenderPlan,
    /// Those that no thread is using, with the one that has waited longest first.
    idle: Mutex<Vec<Playhead>>,
}

/// A point in the scene, and the canvas as it was there.
struct Playhead {
    frame: usize,
    cursor: FrameCursor,
    painter: FramePainter,
}

impl NestedPlayer {
    pub fn new(scene: &Scene) -> Result<Self> {
        let unzoomed = View { zoom: Some(1), ..View::default() };
        Ok(Self { plan: Animation::of_scene(scene, &unzoomed)?.plan()?, idle: Mutex::default() })
    }

    /// The playhead with the least way to go to a frame, or else a new one.
    fn take_playhead(&self, frame: usize) -> Playhead {
        let mut idle = lock(&self.idle);
        let behind = (0..idle.len()).filter(|&place| idle[place].frame <= frame);
        if let Some(nearest) = behind.max_by_key(|&place| idle[place].frame) {
            return idle.remove(nearest);
        }
        if idle.len() >= PLAYHEADS_PER_THREAD * rayon::current_num_threads() {
            idle.remove(0);
        }
        Playhead { frame: 0, cursor: self.plan.start.clone(), painter: FramePainter::default() }
    }
}

impl SceneFrames for NestedPlayer {
    fn frame(&self, frame: usize) -> Pixmap {
        let mut playhead = self.take_playhead(frame);
        // Planning has simulated every frame once, so this does not fail.
        let Ok(content) = playhead.cursor.content(frame, &self.plan) else {
            return Pixmap::blank(self.plan.animation.size());
        };
        let picture = playhead.painter.paint(&content, &self.plan);
        let pixels = picture.to_pixmap(picture.size().rect(), 1);
        lock(&self.idle).push(Playhead { frame, ..playhead });
        pixels
    }
}
