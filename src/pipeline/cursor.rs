//! Moves forward through an animation, giving what each frame draws.

use std::sync::Arc;

use super::{Animation, animation::Source};
use crate::{
    base::{Raster, Rect, Region, Result, Size},
    draw::{DrawList, Plan, SheetPreview, scene_list},
    encode::Timeline,
    sim::Simulation,
};

/// What a frame looks like, in the cheapest form that says so.
#[derive(Clone)]
pub(super) enum FrameContent {
    List(Arc<DrawList>),
    /// With trails a frame depends on all before it, so it is drawn here, in order.
    Drawn(Arc<Raster>),
}

impl FrameContent {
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
    pub fn show(&mut self, content: &FrameContent, plan: &Plan) -> Arc<Raster> {
        let list = match content {
            FrameContent::Drawn(raster) => return raster.clone(),
            FrameContent::List(list) => list,
        };
        let (raster, shown) = self.painted.get_or_insert_with(|| (Arc::new(plan.backdrop()), None));
        let damage = shown.replace(list.clone()).map(|old| old.damage(list, raster.size()));
        plan.draw(Arc::make_mut(raster), list, damage.as_ref());
        raster.clone()
    }
}

/// Cloning it keeps a point to come back to.
#[derive(Clone)]
pub(super) struct FrameCursor {
    feed: Feed,
    clip: Rect,
    /// With trails: the picture so far, and the next frame to add to it.
    trails: Option<(Option<Arc<Raster>>, usize)>,
}

#[derive(Clone)]
enum Feed {
    Scene(Box<Simulation>),
    Sheet(Arc<SheetPreview>, Timeline),
}

impl FrameCursor {
    pub fn new(animation: &Animation) -> Result<Self> {
        let feed = match &animation.source {
            Source::Scene(scene) => Feed::Scene(Box::new(Simulation::new(scene)?)),
            Source::Sheet(sheet_preview) => Feed::Sheet(sheet_preview.clone(), animation.timeline.clone()),
        };
        Ok(Self { feed, clip: animation.backing.clip, trails: animation.backing.trails.then_some((None, 0)) })
    }

    /// The list of a frame that is not before the last one asked for.
    pub fn list(&mut self, frame: usize) -> Result<DrawList> {
        self.list_within(frame, self.clip)
    }

    pub fn list_within(&mut self, frame: usize, clip: Rect) -> Result<DrawList> {
        Ok(match &mut self.feed {
            Feed::Scene(simulation) => {
                simulation.advance_to(frame)?;
                scene_list(simulation, clip)
            }
            Feed::Sheet(sheet_preview, timeline) => sheet_preview.list(timeline.absolute_start(frame)),
        })
    }

    /// The shot of a frame that is not before the last one asked for.
    pub fn content(&mut self, frame: usize, plan: &Plan) -> Result<FrameContent> {
        let Some((picture, next)) = self.trails.take() else {
            return Ok(FrameContent::List(Arc::new(self.list(frame)?)));
        };
        let mut picture = picture.unwrap_or_else(|| Arc::new(plan.backdrop()));
        for frame in next..=frame {
            plan.draw(Arc::make_mut(&mut picture), &self.list(frame)?, None);
        }
        self.trails = Some((Some(picture.clone()), next.max(frame + 1)));
        Ok(FrameContent::Drawn(picture))
    }

    /// The simulation, at the last frame asked for.
    pub fn simulation(&self) -> Option<&Simulation> {
        match &self.feed {
            Feed::Scene(simulation) => Some(simulation),
            Feed::Sheet(..) => None,
        }
    }
}
