//! Frames in order, as they are drawn, with where each differs from the last.

use std::sync::Arc;

use super::{
    Animation,
    cursor::{Canvas, FrameContent, FrameCursor},
};
use crate::{
    base::{Raster, Rect, Result},
    draw::Plan,
};

/// Unlike a [`Player`](super::Player), it neither copies frames nor keeps points to come back to.
pub(crate) struct Forward {
    plan: Plan,
    cursor: FrameCursor,
    canvas: Canvas,
    shown: Option<(FrameContent, Arc<Raster>)>,
}

impl Forward {
    pub fn new(animation: &Animation) -> Result<Self> {
        let (plan, cursor) = animation.plan()?;
        Ok(Self { plan, cursor, canvas: Canvas::default(), shown: None })
    }

    /// Draws a frame that is not before the last. Nothing changed outside the rectangle that it gives.
    pub fn show(&mut self, frame: usize) -> Result<Rect> {
        let content = self.cursor.content(frame, &self.plan)?;
        // Letting go of the last picture lets the canvas paint over it.
        let damage = self.shown.take().map(|(last, picture)| last.damage(&content, picture.size()));
        let picture = self.canvas.show(&content, &self.plan);
        let changed = damage.map_or(picture.size().rect(), |damage| damage.rects().fold(Rect::EMPTY, Rect::union));
        self.shown = Some((content, picture));
        Ok(changed)
    }

    /// The last frame that was drawn, before zoom.
    pub fn picture(&self) -> Option<&Raster> {
        self.shown.as_ref().map(|(_, picture)| &**picture)
    }
}
