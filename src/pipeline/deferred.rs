//! Makes a scene's deferred cells: the frames of the scenes that it uses as sheets, and its surplus texts.

use std::sync::Mutex;

use super::{Animation, RenderPlan, View, cursor::FrameCursor, painter::FramePainter};
use crate::{
    base::{Pixmap, Rect, Result, Rgba, lock},
    draw::{DeferredArt, DrawPlan},
    scene::Scene,
    sprite::{CellId, Composite},
};

/// This many playheads are kept for each thread and scene, for sprites that are at different points in it.
const PLAYHEADS_PER_THREAD: usize = 4;
/// What the canvases of idle playheads may take, so that a film of many shots does not keep one for each.
const IDLE_CANVAS_BYTES: usize = 128 << 20;

/// Draws on demand, on any thread. No frame is stored, so a nested scene's length costs no memory.
pub(super) struct ScenePictures {
    scene: Scene,
    /// One for each scene that it uses as a sheet.
    nested: Vec<RenderPlan>,
    /// Those that no thread is using, with the one that has waited longest first.
    idle: Mutex<Vec<Playhead>>,
}

/// A point in a nested scene, and the canvas as it was there.
struct Playhead {
    /// A place in [`ScenePictures::nested`].
    scene: usize,
    frame: usize,
    cursor: FrameCursor,
    painter: FramePainter,
}

impl ScenePictures {
    pub fn new(scene: &Scene) -> Result<Self> {
        let unzoomed = View { zoom: Some(1), ..View::default() };
        let mut nested = Vec::new();
        for inner in &scene.0.nested {
            nested.push(Animation::of_scene(inner, &unzoomed)?.plan_keeping(0)?);
        }
        Ok(Self { scene: scene.clone(), nested, idle: Mutex::default() })
    }

    pub fn nested_plans(&self) -> impl Iterator<Item = &DrawPlan> {
        self.nested.iter().map(|plan| &plan.drawing)
    }

    fn nested_frame(&self, scene: usize, frame: usize, window: Rect) -> Result<Pixmap> {
        let plan = &self.nested[scene];
        let mut playhead = self.take_playhead(scene, frame);
        let content = playhead.cursor.content(frame, plan)?;
        let pixels = playhead.painter.paint(&content, plan).to_pixmap(window, 1);
        self.put_back(Playhead { frame, ..playhead });
        Ok(pixels)
    }

    /// The playhead with the least way to go to a frame, or else a new one.
    fn take_playhead(&self, scene: usize, frame: usize) -> Playhead {
        let mut idle = lock(&self.idle);
        let behind = (0..idle.len()).filter(|&place| idle[place].scene == scene && idle[place].frame <= frame);
        match behind.max_by_key(|&place| idle[place].frame) {
            Some(nearest) => idle.remove(nearest),
            None => {
                let cursor = self.nested[scene].start.clone();
                Playhead { scene, frame: 0, cursor, painter: FramePainter::default() }
            }
        }
    }

    fn put_back(&self, playhead: Playhead) {
        let threads = rayon::current_num_threads();
        let mut idle = lock(&self.idle);
        let of_scene: Vec<usize> = (0..idle.len()).filter(|&place| idle[place].scene == playhead.scene).collect();
        if of_scene.len() >= PLAYHEADS_PER_THREAD * threads {
            idle.remove(of_scene[0]);
        }
        idle.push(playhead);

        let mut bytes = 0;
        for (newer, playhead) in idle.iter_mut().rev().enumerate() {
            bytes += self.nested[playhead.scene].animation.size().area() * size_of::<Rgba>();
            // However large they are, each thread keeps one, or every frame would be drawn whole.
            if bytes > IDLE_CANVAS_BYTES && newer >= threads {
                playhead.painter = FramePainter::default();
            }
        }
    }
}

impl DeferredArt for ScenePictures {
    fn picture(&self, cell: CellId, frame: usize, window: Rect) -> Pixmap {
        let assets = &self.scene.0.assets;
        let picture = match assets.composite(cell) {
            Some(Composite::Scene(inner)) => self.nested_frame(inner.number, frame, window),
            _ => assets.cell(cell).cropped(window),
        };
        // Planning has simulated every frame once, and text is drawn from memory, so neither fails.
        picture.unwrap_or_else(|_| Pixmap::blank(window.size()))
    }
}
