//! Moves forward through an animation, giving what each frame shows.

use std::sync::Arc;

use super::{RenderPlan, source::DrawSource};
use crate::{
    base::{Raster, Result},
    draw::DrawList,
};

/// What a frame looks like, in the cheapest form that says so.
#[derive(Clone)]
pub(super) enum FrameContent {
    List(Arc<DrawList>),
    /// With trails a frame depends on all before it, so the cursor draws it, in order.
    Drawn(Arc<Raster>),
}

impl FrameContent {
    /// Whether the two are sure to look the same.
    pub fn is_same(&self, other: &Self) -> bool {
        matches!((self, other), (Self::List(ours), Self::List(theirs)) if ours == theirs)
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        match self {
            Self::List(list) => list.bytes(),
            Self::Drawn(raster) => 4 * raster.size().area(),
        }
    }
}

/// A position in an animation. Cloning it keeps a point to come back to.
#[derive(Clone)]
pub(super) struct FrameCursor {
    pub source: DrawSource,
    /// With trails: every frame so far, drawn one over another.
    trails: Option<Arc<Raster>>,
    /// The first of the source's frames that `trails` lacks.
    next_trail: usize,
}

impl FrameCursor {
    pub fn new(source: DrawSource) -> Self {
        Self { source, trails: None, next_trail: 0 }
    }

    /// What a frame of the output shows. It must not be before the last one asked for.
    pub fn content(&mut self, frame: usize, plan: &RenderPlan) -> Result<FrameContent> {
        let frame = plan.animation.source_frame(frame);
        if !plan.animation.canvas.trails {
            return Ok(FrameContent::List(plan.list(frame, &mut self.source)?));
        }
        let picture = self.trails.get_or_insert_with(|| Arc::new(plan.drawing.backdrop()));
        while self.next_trail <= frame {
            let list = plan.list(self.next_trail, &mut self.source)?;
            plan.drawing.draw(Arc::make_mut(picture), &list, None);
            self.next_trail += 1;
        }
        Ok(FrameContent::Drawn(picture.clone()))
    }
}
