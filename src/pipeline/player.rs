//! Single frames, in any order.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    Animation, RenderPlan,
    cursor::{FrameContent, FrameCursor},
    painter::FramePainter,
};
use crate::{
    base::{Error, Pixmap, Raster, Rect, Result},
    sim::Simulation,
};

/// What the checkpoints may hold in all.
const CHECKPOINT_BYTES: usize = 64 << 20;
const MOST_CHECKPOINTS: usize = 256;
/// Frames between checkpoints, until there are too many: about a second's worth.
const FIRST_SPACING: usize = 32;
/// About what a sprite and its actions take.
const SPRITE_BYTES: usize = 600;

/// Draws any frame of an animation, with the same pixels as a render.
///
/// Going forward repaints only what changed. Going back resumes from a checkpoint that it kept on the way.
pub struct Player {
    plan: RenderPlan,
    painter: FramePainter,
    cursor: FrameCursor,
    /// The frame that `cursor` is at, and what that frame shows.
    at: usize,
    content: FrameContent,
    /// What the painter painted last.
    painted: Option<FrameContent>,
    /// Cursors by frame. There is one at the first frame, and at each multiple of `spacing` that was passed.
    checkpoints: BTreeMap<usize, FrameCursor>,
    spacing: usize,
}

impl Animation {
    /// Prepares to draw single frames.
    pub fn player(&self) -> Result<Player> {
        // Its cursor must simulate each frame that it goes to, since callers may ask for the state there.
        let plan = self.plan_keeping(0)?;
        let at = self.extent().range.start;
        let mut cursor = plan.start.clone();
        let content = cursor.content(at, &plan)?;
        let checkpoints = BTreeMap::from([(at, cursor.clone())]);
        let painter = FramePainter::default();
        Ok(Player { plan, painter, cursor, at, content, painted: None, checkpoints, spacing: FIRST_SPACING })
    }
}

impl Player {
    /// The same player for a caller that never goes back, and so has no use for checkpoints.
    pub(crate) fn forward_only(self) -> Self {
        Self { spacing: usize::MAX, ..self }
    }

    /// The pixels of a frame, after zoom.
    pub fn frame(&mut self, frame: usize) -> Result<Pixmap> {
        let picture = self.raster(frame)?;
        Ok(picture.to_pixmap(picture.size().rect(), self.plan.animation.zoom))
    }

    /// A frame as it was drawn, before zoom. Drop it before asking for the next, or it must be copied.
    pub(crate) fn raster(&mut self, frame: usize) -> Result<Arc<Raster>> {
        Ok(self.show(frame)?.0)
    }

    /// The same, with a rectangle outside which it is like the frame that was drawn last.
    pub(crate) fn show(&mut self, frame: usize) -> Result<(Arc<Raster>, Rect)> {
        self.seek(frame)?;
        let picture = self.painter.paint(&self.content, &self.plan);
        let changed = match self.painted.replace(self.content.clone()) {
            Some(last) => self.plan.damage(&last, &self.content).rects().fold(Rect::EMPTY, Rect::union),
            None => picture.size().rect(),
        };
        Ok((picture, changed))
    }

    /// The cell that a sheet's sequence shows in a frame; `None` for a scene.
    #[cfg(feature = "preview")]
    pub(crate) fn shown_cell(&self, frame: usize) -> Option<crate::draw::ShownCell> {
        let super::source::DrawSource::Sheet { preview, timeline } = &self.cursor.source else { return None };
        Some(preview.shown_cell(timeline.absolute_start(frame)))
    }

    /// The names of a scene's sprites that draw on a pixel of the canvas, topmost first.
    #[cfg(feature = "preview")]
    pub(crate) fn sprites_at(&mut self, frame: usize, x: u32, y: u32) -> Result<Vec<String>> {
        let canvas = self.plan.animation.canvas;
        if x >= canvas.size.width || y >= canvas.size.height {
            return Ok(Vec::new());
        }
        self.seek(frame)?;
        let source = &mut self.cursor.source;
        let list = source.list(self.plan.animation.source_frame(frame), canvas.clip)?;
        let Some(simulation) = source.simulation() else { return Ok(Vec::new()) };
        let sprites = crate::draw::sprites_at(&list, source.cells(), x, y);
        Ok(sprites.into_iter().map(|sprite| simulation.name_of(sprite)).collect())
    }

    /// The state of a scene at a frame; `None` for a sheet.
    pub fn simulation(&mut self, frame: usize) -> Result<Option<&Simulation>> {
        self.seek(frame)?;
        Ok(self.cursor.source.simulation())
    }

    /// Goes to a frame without drawing it. After going to the last frame once, any frame is quick to reach.
    pub fn seek(&mut self, frame: usize) -> Result<()> {
        let range = &self.plan.animation.extent().range;
        if !range.contains(&frame) {
            let last = range.end - 1;
            return Err(Error::new(format!("there is no frame {frame}: they run from {} to {last}", range.start)));
        }
        if let Some((&nearest, cursor)) = self.checkpoints.range(..=frame).next_back()
            && (frame < self.at || nearest > self.at)
        {
            self.cursor = cursor.clone();
            self.move_to(nearest)?;
        }
        while self.at < frame {
            let next_checkpoint = (self.at + 1).next_multiple_of(self.spacing);
            self.move_to(next_checkpoint.min(frame))?;
            if self.at == next_checkpoint {
                self.keep_checkpoint();
            }
        }
        Ok(())
    }

    fn move_to(&mut self, frame: usize) -> Result<()> {
        self.at = frame;
        self.content = self.cursor.content(frame, &self.plan)?;
        Ok(())
    }

    /// Keeps this point, and thins out the others if there are too many.
    fn keep_checkpoint(&mut self) {
        self.checkpoints.insert(self.at, self.cursor.clone());
        let canvas = self.plan.animation.canvas;
        let trail_bytes = if canvas.trails { 4 * canvas.size.area() } else { 0 };
        let bytes_each = SPRITE_BYTES * self.cursor.source.sprite_count() + trail_bytes;
        let most = (CHECKPOINT_BYTES / bytes_each.max(1)).clamp(2, MOST_CHECKPOINTS);
        if self.checkpoints.len() > most {
            self.spacing *= 2;
            let first = self.plan.animation.extent().range.start;
            self.checkpoints.retain(|&at, _| at == first || at.is_multiple_of(self.spacing));
        }
    }
}
