//! The palette indices of the rectangle that a frame repaints.

use std::ops::Range;

use super::gaps::skip_gaps;
use crate::base::{Pixmap, Raster, Rect, Region, push_zoomed};

/// What a frame must paint.
#[derive(Clone, Copy)]
pub(super) struct Repaint<'a> {
    pub picture: &'a Raster,
    pub rect: Rect,
    /// What is on screen already, and where it may differ; `None` if everything is painted.
    pub before: Option<(&'a Raster, &'a Region)>,
}

/// Part of a row that may have changed.
pub(super) struct Stretch<'a, P> {
    /// Its first pixel, on the canvas.
    pub at: [usize; 2],
    /// Its place among the rectangle's pixels.
    pub place: Range<usize>,
    pub new: &'a [P],
    pub old: Option<&'a [P]>,
}

impl<'a> Repaint<'a> {
    pub fn whole(picture: &'a Raster, rect: Rect) -> Self {
        Self { picture, rect, before: None }
    }

    /// The parts that may have changed, given how to get the pixels of a raster.
    pub fn stretches<P>(
        &self,
        pixels: fn(&Raster) -> Option<&Pixmap<P>>,
    ) -> impl Iterator<Item = Stretch<'a, P>> + use<'a, P>
    where
        P: bytemuck::Pod + PartialEq,
    {
        let Self { picture, rect, before } = *self;
        let (new, old) = (pixels(picture), before.and_then(|(raster, _)| pixels(raster)));
        rect.rows().flat_map(move |y| {
            let damaged = before.into_iter().flat_map(move |(_, damage)| damage.spans(y, rect.columns()));
            damaged.chain(before.is_none().then(|| rect.columns())).filter_map(move |columns| {
                let start = (y - rect.rows().start) * rect.columns().len() + columns.start - rect.columns().start;
                let (at, place) = ([columns.start, y], start..start + columns.len());
                Some(Stretch {
                    at,
                    place,
                    new: &new?.row(y)[columns.clone()],
                    old: old.map(|old| &old.row(y)[columns]),
                })
            })
        })
    }
}

/// A rectangle's indices, row by row. Index 0 is transparent, and leaves the screen as it is.
#[derive(Default)]
pub(super) struct Indices {
    /// The index of each pixel that changed, and of any other where it is known.
    pub all: Vec<u8>,
    /// Zero wherever a pixel is unchanged. Empty if there is no choice of which pixels to paint.
    pub changes: Vec<u8>,
    zoomed: Vec<u8>,
    interlaced: Vec<u8>,
}

impl Indices {
    /// Makes every pixel transparent and, if `compared`, unchanged.
    pub fn reset(&mut self, area: usize, compared: bool) {
        for (plane, length) in [(&mut self.all, area), (&mut self.changes, if compared { area } else { 0 })] {
            plane.clear();
            plane.resize(length, 0);
        }
    }

    /// Takes a frame that was drawn in indices.
    pub fn take_indexed(&mut self, repaint: &Repaint, picture: &Pixmap<u8>) {
        self.all.clear();
        repaint.rect.rows().for_each(|y| self.all.extend_from_slice(&picture.row(y)[repaint.rect.columns()]));
        self.changes.clear();
        if repaint.before.is_some() {
            self.changes.resize(self.all.len(), 0);
            repaint.stretches(Raster::indices).for_each(|stretch| self.note_changes(&stretch, |index| index));
        }
    }

    /// Marks the pixels of a stretch that are `seen` to differ from what was there.
    #[inline(always)]
    pub fn note_changes<P: Copy + PartialEq>(&mut self, stretch: &Stretch<P>, seen: impl Fn(P) -> P) {
        if let Some(old) = stretch.old {
            let changes = self.changes[stretch.place.clone()].iter_mut().zip(stretch.new.iter().zip(old));
            changes.for_each(|(change, (&new, &old))| *change = u8::from(seen(new) != seen(old)));
        }
    }

    /// Leaves every unchanged pixel transparent.
    pub fn keep_only_changes(&mut self) {
        self.all.iter_mut().zip(&self.changes).for_each(|(index, change)| *index *= change);
        self.changes.clear();
    }

    /// Skips the gaps where that pays.
    pub fn settle(&mut self, habit: Habit) {
        if !self.changes.is_empty() {
            // A table that is kept learns whole sprites, and so has more to lose from gaps in them.
            skip_gaps(&mut self.all, &self.changes, if habit == Habit::Interlaced { 12 } else { 3 });
        }
    }

    /// The pixels in the order in which they are stored.
    pub fn laid_out(&mut self, width: usize, layout: Layout) -> &[u8] {
        let zoom = layout.zoom as usize;
        let mut pixels = &self.all;
        if zoom > 1 {
            self.zoomed.clear();
            pixels.chunks(width).for_each(|row| push_zoomed(&mut self.zoomed, row, layout.zoom));
            pixels = &self.zoomed;
        }
        if layout.habit == Habit::Interlaced {
            self.interlaced.clear();
            for (first, step) in [(0, 8), (4, 8), (2, 4), (1, 2)] {
                pixels
                    .chunks(width * zoom)
                    .skip(first)
                    .step_by(step)
                    .for_each(|row| self.interlaced.extend_from_slice(row));
            }
            pixels = &self.interlaced;
        }
        pixels
    }
}

/// How a rectangle's pixels are stored.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    pub zoom: u32,
    pub habit: Habit,
    /// Whether much of it is transparent because nothing is there.
    pub is_cutout: bool,
}

/// How long a table of strings is kept. Which way is best depends on the scene, so each is tried on a sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Habit {
    /// For as long as it does as well as it did while learning.
    #[default]
    Watchful,
    /// Until its codes would need 12 bits. Where bands of scenery have little in common, that saves up to 7%.
    Brief,
    /// Every eighth row comes first, and teaches a table that serves the rest. With sprites scattered over the frame
    /// that saves a tenth; with layers from top to bottom it costs a fifth.
    Interlaced,
}

impl Habit {
    pub const ALL: [Self; 3] = [Self::Watchful, Self::Brief, Self::Interlaced];
}
