//! How one frame of a scene differs from its first, which is what keeps it from looping.

use std::fmt;

use super::{Simulation, runs::State};
use crate::{
    base::Result,
    scene::Scene,
    sprite::{Sprite, SpriteId, SpriteIndex},
};

/// Sums of steps such as 0.1 come back only this near.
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
        let differences = after_last.differences(&first);
        Ok(differences
            .map(|(id, difference)| LoopBreak { sprite: first.name_of(id), cause: difference.to_string() })
            .collect())
    }
}

pub(super) enum Difference {
    Copies(usize, usize),
    Moved([f64; 2]),
    Step,
    Look,
    Actions,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Copies(_, 0) => write!(f, "is gone"),
            Self::Copies(0, _) => write!(f, "is not there at the start"),
            Self::Copies(then, now) => write!(f, "has {now} copies, and had {then}"),
            Self::Moved(offset) => {
                let [x, y] = offset.map(|x| (x * 1000.0).round() / 1000.0 + 0.0);
                write!(f, "is [{x}, {y}] from where it began")
            }
            Self::Step => write!(f, "is at another point in its sequence"),
            Self::Look => write!(f, "looks different"),
            Self::Actions => write!(f, "is at another point in its actions"),
        }
    }
}

impl Simulation {
    pub(super) fn differences<'a>(&'a self, first: &'a Self) -> impl Iterator<Item = (SpriteId, Difference)> {
        let defs = first.live().defs.iter().zip(&self.live().defs).enumerate();
        defs.flat_map(move |(def, (then, now))| {
            let recount = (then.len() != now.len())
                .then_some((SpriteId { def: def as u32, copy: 0 }, Difference::Copies(then.len(), now.len())));
            let compared = 0..if recount.is_some() { 0 } else { now.len() };
            recount.into_iter().chain(
                compared.filter_map(move |index| {
                    Some((now[index].id, self.difference(first, SpriteIndex { def, index })?))
                }),
            )
        })
    }

    fn difference(&self, first: &Self, seat: SpriteIndex) -> Option<Difference> {
        let (now, then) = (&self.live()[seat], &first.live()[seat]);
        let near = |a: &[f64], b: &[f64]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < TOLERANCE);
        let pose = |body: &Sprite| [body.scale[0], body.scale[1], body.opacity, body.z];
        let switches =
            |body: &Sprite| (body.look, body.visible, body.solid, body.flip, body.mirrored, body.anchor, body.pivot);
        let offset = self.offset_on_canvas(first, seat);
        if seat.def != self.scene.0.camera() && !near(&offset, &[0.0; 2]) {
            Some(Difference::Moved(offset))
        } else if (now.playback, now.picture) != (then.playback, then.picture) {
            Some(Difference::Step)
        } else if !near(&pose(now), &pose(then))
            || switches(now) != switches(then)
            || !near(&[remainder(now.rotation - then.rotation, 360.0)], &[0.0])
        {
            Some(Difference::Look)
        } else {
            (!near(&self.phases(seat), &first.phases(seat))).then_some(Difference::Actions)
        }
    }

    /// How far a sprite has moved on the canvas, not counting whole tiles.
    fn offset_on_canvas(&self, first: &Self, seat: SpriteIndex) -> [f64; 2] {
        let on_canvas = |simulation: &Self| {
            let body = &simulation.live()[seat];
            let placement = simulation.live().place(body);
            placement.upright.shifted(simulation.scroll(&placement)).bounds(body.cell_area())
        };
        let (now, then, body) = (on_canvas(self), on_canvas(first), &self.live()[seat]);
        [0, 1].map(|axis| {
            let offset = now.low[axis] - then.low[axis];
            if body.look.tile.each()[axis] && now.size()[axis] > 0.0 {
                remainder(offset, now.size()[axis])
            } else {
                offset
            }
        })
    }

    fn phases(&self, seat: SpriteIndex) -> Vec<f64> {
        let (frame, rate) = (self.world.frame, self.scene.rate());
        let mut phases = Vec::new();
        for run in self.world.runs_of(seat, &self.scene.0) {
            phases.push(f64::from(run.spent));
            match &run.state {
                State::Idle => phases.push(-1.0),
                State::Due(due) => phases.push(due.frame as f64 - frame as f64),
                State::Running(running, end) => {
                    phases.extend([-2.0, end.map_or(-1.0, |end| end.frame as f64 - frame as f64)]);
                    running.phase(&self.live()[seat], frame, rate, &mut phases);
                }
            }
        }
        phases
    }
}

/// `value` less the nearest multiple of `period`.
fn remainder(value: f64, period: f64) -> f64 {
    value - (value / period).round() * period
}
