//! The one place where a scene or a sheet becomes draw lists.

use std::sync::Arc;

use crate::{
    base::{Diagnostic, Rect, Result, limits},
    draw::{DrawList, SheetPreview, scene_list},
    encode::Timeline,
    scene::Scene,
    sheet::Cell,
    sim::Simulation,
};

/// Lists what each frame draws, going forward only. A clone carries on from the same frame.
#[derive(Clone)]
pub(super) enum DrawSource {
    Scene {
        scene: Scene,
        /// `None` until the first list is asked for, so that an animation is cheap to keep and to clone.
        simulation: Option<Box<Simulation>>,
    },
    Sheet {
        preview: Arc<SheetPreview>,
        timeline: Timeline,
    },
}

impl DrawSource {
    /// What a frame draws within `clip`. The frame must not be before the last one asked for.
    pub fn list(&mut self, frame: usize, clip: Rect) -> Result<DrawList> {
        let list = match self {
            Self::Scene { scene, simulation } => {
                let simulation = match simulation {
                    Some(started) => started,
                    None => simulation.insert(Box::new(Simulation::new(scene)?)),
                };
                simulation.advance_to(frame)?;
                scene_list(simulation, clip)
            }
            Self::Sheet { preview, timeline } => preview.list(timeline.absolute_start(frame)),
        };
        if list.len() as u64 > limits::DRAWN.most {
            let problem = Diagnostic::new(limits::DRAWN.refusal(format_args!("frame {frame}")));
            return Err(problem.with_hint("show less of a map at once, or fewer of its layers").into());
        }
        Ok(list)
    }

    /// The cells that its lists refer to by number.
    pub fn cells(&self) -> &[Cell] {
        match self {
            Self::Scene { scene, .. } => &scene.0.assets.cells,
            Self::Sheet { preview, .. } => &preview.cells,
        }
    }

    pub fn scene(&self) -> Option<&Scene> {
        match self {
            Self::Scene { scene, .. } => Some(scene),
            Self::Sheet { .. } => None,
        }
    }

    /// A scene's simulation, at the last frame asked for.
    pub fn simulation(&self) -> Option<&Simulation> {
        match self {
            Self::Scene { simulation, .. } => simulation.as_deref(),
            Self::Sheet { .. } => None,
        }
    }

    /// How many sprites are alive, which is a measure of what a frame or a clone costs.
    pub fn sprite_count(&self) -> usize {
        self.simulation().map_or(1, Simulation::population)
    }
}
