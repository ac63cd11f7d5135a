//! Single frames, in any order.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    Animation,
    cursor::{Canvas, FrameCursor},
};
use crate::{
    base::{Error, Pixmap, Raster, Result},
    draw::Plan,
    sim::Simulation,
};

/// What the points to come back to may hold in all.
const BOOKMARK_BYTES: usize = 64 << 20;
const MOST_BOOKMARKS: usize = 256;

/// Draws any frame of an animation, with the same pixels as a render.
///
/// Going forward repaints only what changed. Going back resumes from a point that it kept on the way.
pub struct Player {
    animation: Animation,
    plan: Plan,
    canvas: Canvas,
    cursor: FrameCursor,
    /// The frame that `cursor` is at.
    at: usize,
    bookmarks: BTreeMap<usize, FrameCursor>,
    spacing: usize,
}

impl Animation {
    /// Prepares to draw single frames.
    pub fn player(&self) -> Result<Player> {
        let (plan, cursor) = self.plan()?;
        let at = self.extent().range.start;
        let bookmarks = BTreeMap::from([(at, cursor.clone())]);
        Ok(Player { animation: self.clone(), plan, canvas: Canvas::default(), cursor, at, bookmarks, spacing: 32 })
    }
}

impl Player {
    /// The pixels of a frame, after zoom.
    pub fn frame(&mut self, frame: usize) -> Result<Pixmap> {
        let picture = self.raster(frame)?;
        Ok(picture.to_pixmap(picture.size().rect(), self.animation.zoom))
    }

    /// A frame as it was drawn, before zoom.
    pub(crate) fn raster(&mut self, frame: usize) -> Result<Arc<Raster>> {
        self.seek(frame)?;
        Ok(self.canvas.show(&self.cursor.content(frame, &self.plan)?, &self.plan))
    }

    /// The cell that a sheet's sequence shows in a frame; `None` for a scene.
    #[cfg(feature = "preview")]
    pub(crate) fn shown_cell(&self, frame: usize) -> Option<crate::draw::ShownCell> {
        let super::animation::Source::Sheet(sheet_preview) = &self.animation.source else { return None };
        Some(sheet_preview.shown_cell(self.animation.timeline.absolute_start(frame)))
    }

    /// The names of a scene's sprites that draw on a pixel of the canvas, topmost first.
    #[cfg(feature = "preview")]
    pub(crate) fn sprites_at(&mut self, frame: usize, x: u32, y: u32) -> Result<Vec<String>> {
        let canvas = self.animation.backing.size;
        if x >= canvas.width || y >= canvas.height {
            return Ok(Vec::new());
        }
        self.seek(frame)?;
        let list = self.cursor.list(frame)?;
        let Some(simulation) = self.cursor.simulation() else { return Ok(Vec::new()) };
        let sprites = crate::draw::sprites_at(&list, self.animation.cells(), x, y);
        Ok(sprites.into_iter().map(|sprite| simulation.name_of(sprite)).collect())
    }

    /// The state of a scene at a frame; `None` for a sheet.
    pub fn simulation(&mut self, frame: usize) -> Result<Option<&Simulation>> {
        self.seek(frame)?;
        Ok(self.cursor.simulation())
    }

    /// Goes to a frame without drawing it. After going to the last frame once, any frame is quick to reach.
    pub fn seek(&mut self, frame: usize) -> Result<()> {
        let range = &self.animation.extent().range;
        if !range.contains(&frame) {
            return Err(Error::new(format!(
                "there is no frame {frame}: they run from {} to {}",
                range.start,
                range.end - 1
            )));
        }
        if let Some((&at, cursor)) =
            self.bookmarks.range(..=frame).next_back().filter(|&(&at, _)| frame < self.at || at > self.at)
        {
            (self.at, self.cursor) = (at, cursor.clone());
        }
        while self.at < frame {
            self.at = (self.at + 1).next_multiple_of(self.spacing).min(frame);
            self.cursor.content(self.at, &self.plan)?;
            if self.at.is_multiple_of(self.spacing) {
                self.bookmark();
            }
        }
        Ok(())
    }

    /// Keeps this point, and thins out the others if there are too many.
    fn bookmark(&mut self) {
        self.bookmarks.insert(self.at, self.cursor.clone());
        let sprites = self.cursor.simulation().map_or(0, Simulation::population);
        let bytes =
            600 * sprites + if self.animation.backing.trails { 4 * self.animation.backing.size.area() } else { 0 };
        if self.bookmarks.len() > (BOOKMARK_BYTES / bytes.max(1)).clamp(2, MOST_BOOKMARKS) {
            self.spacing *= 2;
            let first = self.animation.extent().range.start;
            self.bookmarks.retain(|&at, _| at == first || at.is_multiple_of(self.spacing));
        }
    }
}
