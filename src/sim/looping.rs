//! How one frame of a scene differs from its first, which is what keeps it from looping.

use std::fmt;

use super::{
    Simulation,
    runner::{ActionRun, RunState},
};
use crate::{
    base::{Area, Result, Vec2},
    scene::Scene,
    sprite::{CAMERA, DefId, Faces, Sprite, SpriteId, SpriteIndex},
};

/// Numbers this near count as equal, since a sum of steps such as 0.1 never comes back exactly.
const TOLERANCE: f64 = 1e-6;

/// A sprite that is not as it was in frame 0 when the animation starts again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoopBreak {
    /// Its name.
    pub sprite: String,
    /// What differs.
    pub cause: String,
}

impl fmt::Display for LoopBreak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.sprite, self.cause)
    }
}

impl Scene {
    /// What would jump if frame 0 followed the last of `frames` frames; nothing, for a seamless loop.
    pub fn loop_breaks(&self, frames: usize) -> Result<Vec<LoopBreak>> {
        self.check_growth(frames)?;
        let first = Simulation::new(self)?;
        let mut after_last = first.clone();
        after_last.advance_to(frames)?;
        let mut breaks = Vec::new();
        for (id, difference) in after_last.differences(&first) {
            breaks.push(LoopBreak { sprite: first.name_of(id), cause: difference.to_string() });
        }
        Ok(breaks)
    }
}

/// How a sprite differs from what it was in frame 0.
pub(super) enum LoopDifference {
    /// It has another number of copies.
    Copies { then: usize, now: usize },
    /// It is this far away on the canvas.
    Moved(Vec2),
    /// It is at another point in its sequence.
    Step,
    /// It is drawn in another way.
    Look,
    /// It looks the same, but will not go on in the same way.
    Actions,
}

impl fmt::Display for LoopDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Copies { now: 0, .. } => write!(f, "is gone"),
            Self::Copies { then: 0, .. } => write!(f, "is not there at the start"),
            Self::Copies { then, now } => write!(f, "has {now} copies, and had {then}"),
            Self::Moved(offset) => {
                // Three decimal places. Adding zero turns -0 into 0.
                let Vec2 { x, y } = offset.map(|distance| (distance * 1000.0).round() / 1000.0 + 0.0);
                write!(f, "is [{x}, {y}] from where it began")
            }
            Self::Step => write!(f, "is at another point in its sequence"),
            Self::Look => write!(f, "looks different"),
            Self::Actions => write!(f, "is at another point in its actions"),
        }
    }
}

impl Simulation {
    /// Each sprite that differs from what it is in `first`. They are found lazily, as most callers need only one.
    pub(super) fn differences<'a>(&'a self, first: &'a Self) -> impl Iterator<Item = (SpriteId, LoopDifference)> {
        self.live().copies.ids().flat_map(|def| self.differences_of_def(first, def))
    }

    /// A change in the number of a definition's copies, or else the difference in each copy.
    pub(super) fn differences_of_def<'a>(
        &'a self,
        first: &'a Self,
        def: DefId,
    ) -> impl Iterator<Item = (SpriteId, LoopDifference)> {
        let then = first.live().copies[def].len();
        let now = self.live().copies[def].len();
        let in_number = (then != now).then_some((SpriteId::new(def, 0), LoopDifference::Copies { then, now }));
        let comparable = if then == now { now } else { 0 };
        let in_copies = (0..comparable).filter_map(move |slot| {
            let index = SpriteIndex { def, slot };
            let difference = self.difference(first, index)?;
            Some((self.live()[index].id, difference))
        });
        in_number.into_iter().chain(in_copies)
    }

    pub(super) fn difference(&self, first: &Self, index: SpriteIndex) -> Option<LoopDifference> {
        let now = &*self.up_to_date(&self.live()[index]);
        let then = &first.live()[index];
        // The camera's movement matters only by what it does to the sprites.
        if index.def != CAMERA {
            let offset = self.offset_on_canvas(now, first.box_on_canvas(then));
            if !near(offset.x, 0.0) || !near(offset.y, 0.0) {
                return Some(LoopDifference::Moved(offset));
            }
        }
        if index.def == CAMERA && self.world.camera.follow != first.world.camera.follow {
            return Some(LoopDifference::Actions);
        }
        // In frame 0 a sprite already faces the way that it is about to go, and `travel` is that first move. One that
        // comes back to the same state from another side is about to turn the same way.
        let takes_heading = then.heading_clips.is_some() && then.travel != Vec2::ZERO && now.heading != then.heading;
        let takes_side = then.faces != Faces::None && then.travel.x != 0.0;
        if !takes_heading && (now.playback != then.playback || now.picture != then.picture) {
            return Some(LoopDifference::Step);
        }
        if !look_alike(now, then) || (!takes_side && now.mirrored != then.mirrored) {
            return Some(LoopDifference::Look);
        }
        if !self.actions_alike(first, index) {
            return Some(LoopDifference::Actions);
        }
        None
    }

    /// How far a sprite has moved on the canvas, not counting whole tiles.
    fn offset_on_canvas(&self, sprite: &Sprite, first_box: Area) -> Vec2 {
        let now = self.box_on_canvas(sprite);
        let mut offset = now.low - first_box.low;
        let tiles = sprite.look.tile.each();
        for axis in 0..2 {
            let period = now.size()[axis];
            if tiles[axis] && period > 0.0 {
                offset[axis] = remainder(offset[axis], period);
            }
        }
        offset
    }

    fn box_on_canvas(&self, sprite: &Sprite) -> Area {
        let placement = self.live().place(sprite);
        self.view(&placement).area(placement.upright.bounds(sprite.cell_area()))
    }

    /// Whether a sprite's actions will go on as they did from `first`.
    fn actions_alike(&self, first: &Self, index: SpriteIndex) -> bool {
        let scene = &self.scene.0;
        let mut phase_now = Vec::new();
        let mut phase_then = Vec::new();
        for (now, then) in self.world.runs_of(index, scene).iter().zip(first.world.runs_of(index, scene)) {
            self.phase(now, index, &mut phase_now);
            first.phase(then, index, &mut phase_then);
            if !all_near(&phase_now, &phase_then) {
                return false;
            }
        }
        true
    }

    /// Fills `phase` with the numbers that decide what an action will do, with every time counted from this frame.
    fn phase(&self, run: &ActionRun, index: SpriteIndex, phase: &mut Vec<f64>) {
        // These are negative so that no wait can be mistaken for them.
        const NOT_SCHEDULED: f64 = -1.0;
        const RUNNING: f64 = -2.0;

        let frame = self.world.frame;
        let frames_until = |other: u64| other as f64 - frame as f64;
        phase.clear();
        phase.push(f64::from(run.spent));
        phase.push(f64::from(run.repeats));
        match &run.state {
            RunState::Idle => phase.push(NOT_SCHEDULED),
            RunState::Due(due) => phase.push(frames_until(due.frame)),
            RunState::Running { action, end } => {
                phase.push(RUNNING);
                phase.push(end.map_or(NOT_SCHEDULED, |end| frames_until(end.frame)));
                action.phase(&self.live()[index], frame, self.scene.rate(), phase);
            }
        }
    }
}

/// Whether two sprites are the same in all but their places, pictures, facing and actions.
fn look_alike(a: &Sprite, b: &Sprite) -> bool {
    near(a.scale.x, b.scale.x)
        && near(a.scale.y, b.scale.y)
        && near(a.opacity, b.opacity)
        && near(a.z, b.z)
        && near(a.zoom, b.zoom)
        && a.heading_clips == b.heading_clips
        && near(remainder(a.rotation - b.rotation, 360.0), 0.0)
        && a.look == b.look
        && a.visible == b.visible
        && a.solid == b.solid
        && a.flip == b.flip
        && a.anchor == b.anchor
        && a.pivot == b.pivot
}

fn near(a: f64, b: f64) -> bool {
    (a - b).abs() < TOLERANCE
}

fn all_near(a: &[f64], b: &[f64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| near(a, b))
}

/// `value` less the nearest multiple of `period`.
fn remainder(value: f64, period: f64) -> f64 {
    value - (value / period).round() * period
}
