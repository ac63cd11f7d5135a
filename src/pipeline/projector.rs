//! Moves forward through an animation, giving what each frame draws.

use std::{ops::Range, sync::Arc};

use rayon::prelude::*;

use super::{Animation, animation::Source};
use crate::{
    base::{Raster, Rect, Region, Result, Size},
    draw::{DrawList, Plan, Showcase, Survey, scene_list},
    encode::Timeline,
    sim::Simulation,
};

/// What a frame looks like, in the cheapest form that says so.
#[derive(Clone)]
pub(super) enum Shot {
    List(Arc<DrawList>),
    /// With trails a frame depends on all before it, so it is drawn here, in order.
    Drawn(Arc<Raster>),
}

impl Shot {
    /// Whether they are sure to look the same.
    pub fn is_same(&self, other: &Self) -> bool {
        matches!((self, other), (Self::List(ours), Self::List(theirs)) if ours == theirs)
    }

    /// Where they may differ.
    pub fn damage(&self, other: &Self, canvas: Size) -> Region {
        match (self, other) {
            (Self::List(ours), Self::List(theirs)) => ours.damage(theirs, canvas),
            _ => Region::of(canvas.rect(), canvas),
        }
    }

    /// About how many bytes it holds.
    pub fn weight(&self) -> usize {
        match self {
            Self::List(list) => 64 * list.len(),
            Self::Drawn(raster) => 4 * raster.size().area(),
        }
    }
}

/// A picture that is brought from one shot to the next by repainting only what differs.
#[derive(Default)]
pub(super) struct Canvas {
    painted: Option<(Arc<Raster>, Option<Arc<DrawList>>)>,
}

impl Canvas {
    pub fn show(&mut self, shot: &Shot, plan: &Plan) -> Arc<Raster> {
        let list = match shot {
            Shot::Drawn(raster) => return raster.clone(),
            Shot::List(list) => list,
        };
        let (raster, shown) = self.painted.get_or_insert_with(|| (Arc::new(plan.backdrop()), None));
        let damage = shown.replace(list.clone()).map(|old| old.damage(list, raster.size()));
        plan.draw(Arc::make_mut(raster), list, damage.as_ref());
        raster.clone()
    }
}

/// Cloning it keeps a point to come back to.
#[derive(Clone)]
pub(super) struct Projector {
    reel: Reel,
    clip: Rect,
    /// With trails: the picture so far, and the next frame to add to it.
    trails: Option<(Option<Arc<Raster>>, usize)>,
}

#[derive(Clone)]
enum Reel {
    Scene(Box<Simulation>),
    Sheet(Arc<Showcase>, Timeline),
}

impl Projector {
    pub fn new(animation: &Animation) -> Result<Self> {
        let reel = match &animation.source {
            Source::Scene(scene) => Reel::Scene(Box::new(Simulation::new(scene)?)),
            Source::Sheet(showcase) => Reel::Sheet(showcase.clone(), animation.timeline.clone()),
        };
        Ok(Self { reel, clip: animation.backing.clip, trails: animation.backing.trails.then_some((None, 0)) })
    }

    /// The list of a frame that is not before the last one asked for.
    pub fn list(&mut self, frame: usize) -> Result<DrawList> {
        self.list_within(frame, self.clip)
    }

    pub fn list_within(&mut self, frame: usize, clip: Rect) -> Result<DrawList> {
        Ok(match &mut self.reel {
            Reel::Scene(simulation) => {
                simulation.advance_to(frame)?;
                scene_list(simulation, clip)
            }
            Reel::Sheet(showcase, timeline) => showcase.list(timeline.absolute_start(frame)),
        })
    }

    /// The shot of a frame that is not before the last one asked for.
    pub fn shot(&mut self, frame: usize, plan: &Plan) -> Result<Shot> {
        let Some((picture, next)) = self.trails.take() else { return Ok(Shot::List(Arc::new(self.list(frame)?))) };
        let mut picture = picture.unwrap_or_else(|| Arc::new(plan.backdrop()));
        for frame in next..=frame {
            plan.draw(Arc::make_mut(&mut picture), &self.list(frame)?, None);
        }
        self.trails = Some((Some(picture.clone()), next.max(frame + 1)));
        Ok(Shot::Drawn(picture))
    }

    /// The simulation, at the last frame asked for.
    pub fn simulation(&self) -> Option<&Simulation> {
        match &self.reel {
            Reel::Scene(simulation) => Some(simulation),
            Reel::Sheet(..) => None,
        }
    }
}

impl Animation {
    /// Replays every draw list to make the plan. Also gives a projector that is as near the first frame as it can be.
    pub(super) fn plan(&self) -> Result<(Plan, Projector)> {
        let (whole, range) = (self.backing.size.rect(), self.extent().range.clone());
        let mut projector = Projector::new(self)?;
        let surround =
            if self.backing.clip == whole { DrawList::default() } else { projector.list_within(0, whole)? };
        let first = if self.backing.trails { 0 } else { range.start };
        let mut survey = Survey::new(self.backing, self.cells());
        survey.add(&projector.list(first)?);
        let at_first = projector.clone();
        survey.absorb(self.survey(projector, first + 1..range.end)?);
        Ok((survey.plan(&surround, self.level), at_first))
    }

    /// Making lists costs more than simulating, so another thread simulates ahead and takes the later frames.
    fn survey(&self, projector: Projector, frames: Range<usize>) -> Result<Survey<'_>> {
        let (threads, sprites) =
            (rayon::current_num_threads(), projector.simulation().map_or(1, Simulation::population));
        let parts = if frames.len() * sprites < 20_000 { 1 } else { threads.min(4).min(frames.len()) };
        // Later parts are shorter, since they start later.
        let cuts: Vec<usize> = (0..=parts)
            .map(|part| frames.end - frames.len() * (parts - part) * (3 * parts - part) / (3 * parts * parts))
            .collect();
        let of_part = |(mut projector, cut): (Projector, &[usize])| {
            let mut survey = Survey::new(self.backing, self.cells());
            (cut[0]..cut[1]).try_for_each(|frame| projector.list(frame).map(|list| survey.add(&list)))?;
            Ok(survey)
        };
        let surveys: Vec<Result<Survey>> =
            (vec![projector; parts], cuts.par_windows(2)).into_par_iter().map(of_part).collect();
        surveys.into_iter().try_fold(Survey::new(self.backing, self.cells()), |mut whole, part| {
            whole.absorb(part?);
            Ok(whole)
        })
    }
}
