//! The palette indices of the rectangle that a frame repaints.

use std::ops::Range;

use super::colors::Coloring;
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

/// Two spellings of one rectangle. Index 0 is transparent, and leaves the screen as it is.
#[derive(Default)]
pub(super) struct Indices {
    /// Transparent wherever nothing changed.
    pub sparse: Vec<u8>,
    /// The same, but with an unchanged pixel's own index where that is known. Empty if it is known nowhere.
    pub full: Vec<u8>,
    zoomed: [Vec<u8>; 2],
}

impl Indices {
    /// Makes every pixel transparent.
    pub fn reset(&mut self, area: usize, with_full: bool) {
        for (plane, length) in [(&mut self.sparse, area), (&mut self.full, if with_full { area } else { 0 })] {
            plane.clear();
            plane.resize(length, 0);
        }
    }

    /// Takes a frame that was drawn in indices.
    pub fn take_indexed(&mut self, repaint: &Repaint) -> Coloring {
        self.reset(repaint.rect.size().area(), repaint.before.is_some());
        for Stretch { place, new, old, .. } in repaint.stretches(Raster::indices) {
            let Some(old) = old else {
                self.sparse[place].copy_from_slice(new);
                continue;
            };
            self.full[place.clone()].copy_from_slice(new);
            for (index, (&new, &old)) in self.sparse[place].iter_mut().zip(new.iter().zip(old)) {
                *index = if new == old { 0 } else { new };
            }
        }
        Coloring::default()
    }

    /// The spelling to prefer and, if it is worth trying, the other; enlarged.
    pub fn zoomed(&mut self, width: usize, zoom: u32) -> (&[u8], Option<&[u8]>) {
        let planes = match &self.full[..] {
            [] => [Some(&self.sparse[..]), None],
            full if prefers_full(&self.sparse, full, width) => [Some(full), None],
            full => [Some(&self.sparse[..]), Some(full)],
        };
        let mut buffers = self.zoomed.iter_mut();
        let [preferred, alternative] = planes.map(|plane| match (plane, buffers.next()) {
            (Some(plane), Some(buffer)) if zoom > 1 => {
                buffer.clear();
                plane.chunks(width).for_each(|row| push_zoomed(buffer, row, zoom));
                Some(&buffer[..])
            }
            _ => plane,
        });
        (preferred.unwrap_or_default(), alternative)
    }
}

/// Transparency helps where large areas are still, and hurts where it only punches holes in what moves.
fn prefers_full(sparse: &[u8], full: &[u8], width: usize) -> bool {
    let edges = |plane: &[u8]| -> usize {
        let rows = plane.chunks(width).step_by(5).flat_map(|row| row.chunks(255));
        rows.map(|part| usize::from(part.iter().zip(&part[1..]).fold(0u8, |edges, (a, b)| edges + u8::from(a != b))))
            .sum()
    };
    edges(full) < edges(sparse)
}
