//! Turns what a frame shows into pixels, repainting only what differs from the last frame painted.

use std::sync::Arc;

use super::{RenderPlan, cursor::FrameContent};
use crate::{
    base::{Raster, Region},
    draw::DrawList,
};

/// Keeps its pictures from call to call. A picture that a caller still holds is copied before it is painted over.
#[derive(Default)]
pub(super) struct FramePainter {
    /// The canvas, and the list that it shows.
    canvas: Option<(Arc<Raster>, Arc<DrawList>)>,
    /// The canvas after cropping, padding and resizing, if the animation has any of those.
    framed: Option<Arc<Raster>>,
}

impl FramePainter {
    /// The picture as encoders take it: framed, and not yet zoomed.
    pub fn paint(&mut self, content: &FrameContent, plan: &RenderPlan) -> Arc<Raster> {
        let (canvas, damage) = match content {
            FrameContent::Drawn(raster) => (raster.clone(), None),
            FrameContent::List(list) => self.draw(list, plan),
        };
        let Some(framing) = &plan.animation.framing else { return canvas };
        let framed = self.framed.get_or_insert_with(|| Arc::new(framing.blank(&canvas)));
        framing.apply(&canvas, damage.as_ref(), Arc::make_mut(framed));
        framed.clone()
    }

    /// Brings the canvas up to date, and says where it changed; `None` is everywhere.
    fn draw(&mut self, list: &Arc<DrawList>, plan: &RenderPlan) -> (Arc<Raster>, Option<Region>) {
        let (mut canvas, damage) = match self.canvas.take() {
            Some((canvas, shown)) => (canvas, Some(shown.damage(list, plan.animation.canvas.size))),
            None => (Arc::new(plan.drawing.backdrop()), None),
        };
        plan.drawing.draw(Arc::make_mut(&mut canvas), list, damage.as_ref());
        self.canvas = Some((canvas.clone(), list.clone()));
        (canvas, damage)
    }
}

impl RenderPlan {
    /// Where the painted pictures of two frames may differ.
    pub(super) fn damage(&self, before: &FrameContent, after: &FrameContent) -> Region {
        let size = self.animation.canvas.size;
        let on_canvas = match (before, after) {
            (FrameContent::List(before), FrameContent::List(after)) => before.damage(after, size),
            _ => Region::of(size.rect(), size),
        };
        match &self.animation.framing {
            Some(framing) => framing.damage(&on_canvas),
            None => on_canvas,
        }
    }
}
