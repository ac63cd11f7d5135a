//! The palette indices of the rectangle that a frame repaints.

use std::ops::Range;

use bytemuck::Pod;

use crate::base::{Pixmap, Raster, Rect, Region, Rgba, Size};

/// What a frame must paint.
#[derive(Clone, Copy)]
pub(super) struct Repaint<'a> {
    pub picture: &'a Raster,
    pub rect: Rect,
    /// What is on screen already; `None` if nothing is, within `rect`.
    pub screen: Option<Screen<'a>>,
    /// Colours on screen that its palette must hold, though it may not paint them.
    pub still: &'a [Rgba],
}

/// What is on screen before a frame is painted.
#[derive(Clone, Copy)]
pub(super) struct Screen<'a> {
    /// The frame before.
    pub picture: &'a Raster,
    /// The part of that frame which has been made transparent since.
    pub cleared: Rect,
    /// Outside this, the screen is right already. It includes `cleared`.
    pub damage: &'a Region,
}

/// Part of a row that may have changed.
pub(super) struct Stretch<'a, P> {
    /// Its first pixel, on the canvas.
    pub at: [usize; 2],
    /// Its place among the rectangle's pixels.
    pub place: Range<usize>,
    pub new: &'a [P],
    /// The same pixels of the frame before.
    pub old: Option<&'a [P]>,
    /// Those of `old` that are no longer on screen.
    pub cleared: Range<usize>,
}

impl<P> Stretch<'_, P> {
    /// Some of its pixels, counted from its first.
    #[inline(always)]
    pub fn part(&self, pixels: Range<usize>) -> Self {
        let within_part = |x: usize| x.clamp(pixels.start, pixels.end) - pixels.start;
        Self {
            at: [self.at[0] + pixels.start, self.at[1]],
            place: self.place.start + pixels.start..self.place.start + pixels.end,
            new: &self.new[pixels.clone()],
            old: self.old.map(|old| &old[pixels.clone()]),
            cleared: within_part(self.cleared.start)..within_part(self.cleared.end),
        }
    }
}

impl<'a> Repaint<'a> {
    pub fn whole(picture: &'a Raster, rect: Rect) -> Self {
        Self { picture, rect, screen: None, still: &[] }
    }

    /// The parts that may have changed, row by row, given how to get the pixels of a raster.
    pub fn stretches<P: Pod + PartialEq>(
        &self,
        pixels_of: fn(&Raster) -> Option<&Pixmap<P>>,
    ) -> impl Iterator<Item = Stretch<'a, P>> + use<'a, P> {
        let Self { picture, rect, screen, .. } = *self;
        let new = pixels_of(picture);
        let old = screen.and_then(|screen| pixels_of(screen.picture));
        let cleared = screen.map_or(Rect::EMPTY, |screen| screen.cleared);
        let stretch = move |y: usize, columns: Range<usize>| {
            let start = (y - rect.rows().start) * rect.columns().len() + columns.start - rect.columns().start;
            let row = Rect::new(columns.start as i32, y as i32, columns.len() as u32, 1);
            let gone = row.intersection(cleared);
            Some(Stretch {
                at: [columns.start, y],
                place: start..start + columns.len(),
                new: &new?.row(y)[columns.clone()],
                old: old.map(|old| &old.row(y)[columns]),
                cleared: if gone.is_empty() { 0..0 } else { gone.shifted(-row.left, 0).columns() },
            })
        };
        rect.rows().flat_map(move |y| {
            let damaged = screen.into_iter().flat_map(move |screen| screen.damage.spans(y, rect.columns()));
            let whole_row = screen.is_none().then(|| rect.columns());
            damaged.chain(whole_row).filter_map(move |columns| stretch(y, columns))
        })
    }

    /// Whether it covers the picture.
    pub fn is_whole(&self) -> bool {
        self.rect == self.picture.size().rect()
    }

    /// The pixel of the canvas at a place in the rectangle.
    #[inline]
    pub fn pixel_at(&self, place: usize) -> (u32, u32) {
        let width = self.rect.size().width;
        (self.rect.left as u32 + place as u32 % width, self.rect.top as u32 + place as u32 / width)
    }
}

/// A rectangle's indices, row by row. Index 0 is transparent, and leaves the screen as it is.
#[derive(Default)]
pub(super) struct Indices {
    /// The index of each pixel that changed, and of any other that may be painted again.
    pub all: Vec<u8>,
    /// 1 for each pixel that must be painted, and 0 for the others. Empty if the screen is blank, so that all must.
    pub changes: Vec<u8>,
}

impl Indices {
    /// Makes it a transparent rectangle over a blank screen.
    pub fn blank(&mut self, size: Size) {
        self.all.clear();
        self.all.resize(size.area(), 0);
        self.changes.clear();
    }

    /// Makes every pixel of a repaint transparent and unchanged.
    pub fn reset(&mut self, repaint: &Repaint) {
        self.blank(repaint.rect.size());
        self.reset_changes(repaint);
    }

    fn reset_changes(&mut self, repaint: &Repaint) {
        self.changes.clear();
        if repaint.screen.is_some() {
            self.changes.resize(self.all.len(), 0);
        }
    }

    /// Takes a frame that was drawn in indices.
    pub fn copy_from(&mut self, repaint: &Repaint, picture: &Pixmap<u8>) {
        self.all.clear();
        for y in repaint.rect.rows() {
            self.all.extend_from_slice(&picture.row(y)[repaint.rect.columns()]);
        }
        self.reset_changes(repaint);
        for stretch in repaint.stretches(Raster::indices) {
            self.note_changes(&stretch, |index| index);
        }
    }

    /// Marks the pixels of a stretch that differ from the screen, once each is `as_stored`.
    #[inline(always)]
    pub fn note_changes<P: Pod + PartialEq>(&mut self, stretch: &Stretch<P>, as_stored: impl Fn(P) -> P) {
        let Some(old) = stretch.old else { return };
        let changes = &mut self.changes[stretch.place.clone()];
        for (change, (&new, &old)) in changes.iter_mut().zip(stretch.new.iter().zip(old)) {
            *change = u8::from(as_stored(new) != as_stored(old));
        }
        let cleared = stretch.cleared.clone();
        for (change, &new) in changes[cleared.clone()].iter_mut().zip(&stretch.new[cleared]) {
            *change = u8::from(as_stored(new) != P::zeroed());
        }
    }

    /// The parts of a range of places that have a change near, counted from its start.
    #[inline(always)]
    pub fn changed_groups(&self, places: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        /// This many pixels are looked through at once.
        const GROUP: usize = 32;
        let length = places.len();
        let changes = self.changes.get(places);
        let has_change = move |&at: &usize| {
            changes.is_none_or(|changes| match changes[at..].first_chunk::<GROUP>() {
                Some(group) => *group != [0; GROUP],
                None => changes[at..].contains(&1),
            })
        };
        let mut groups = (0..length).step_by(GROUP);
        std::iter::from_fn(move || {
            let first = groups.find(has_change)?;
            Some(first..groups.find(|at| !has_change(at)).unwrap_or(length))
        })
    }

    #[inline(always)]
    pub fn is_changed(&self, place: usize) -> bool {
        self.changes.get(place) != Some(&0)
    }

    /// Leaves each unchanged pixel transparent.
    pub fn drop_unchanged(&mut self) {
        for (index, change) in self.all.iter_mut().zip(&self.changes) {
            *index &= change.wrapping_neg();
        }
    }
}
