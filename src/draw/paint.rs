//! Draws items onto a canvas.

use fearless_simd::{Level, Simd, dispatch};
use rustc_hash::FxHashMap;

use super::{
    compose::Pixel,
    item::{Item, Paint, Shape},
    prepared::{CellKey, PreparedCell},
    smooth::Smoother,
    warp::Warp,
};
use crate::base::{Pixmap, Rect, Region, Rgba};

/// Every stamp that a render needs.
pub(super) struct PreparedCells<P> {
    pub stamps: FxHashMap<CellKey, PreparedCell<P>>,
    pub level: Level,
}

impl<P: Pixel> PreparedCells<P> {
    /// Draws the parts of `items` that lie in `region`, or all of them.
    pub fn draw(&self, canvas: &mut Pixmap<P>, items: &[Item], region: Option<&Region>) {
        dispatch!(self.level, simd => self.draw_with(simd, canvas, items, region));
    }

    /// Whether nothing behind an item shows within its bounds.
    pub fn hides(&self, item: &Item) -> bool {
        let is_solid = |prepared: &PreparedCell<P>| item.has_no_gaps(prepared.pixels.size()) && prepared.is_solid;
        item.paint.covers() && self.stamps.get(&CellKey::of::<P>(item)).is_some_and(is_solid)
    }

    #[inline(always)]
    fn draw_with<S: Simd>(&self, simd: S, canvas: &mut Pixmap<P>, items: &[Item], region: Option<&Region>) {
        let width = canvas.size().width as usize;
        // The spare pixels let the last vector of a row be read whole.
        let row = vec![P::zeroed(); width + 16];
        let mut brush = Brush { simd, canvas: canvas.pixels_mut(), width, row, smoother: Smoother::default() };
        for item in items {
            let mut parts = region.map(|region| region.within(item.bounds));
            let mut next = parts.as_mut().map_or(Some(item.bounds), Iterator::next);
            let Some(prepared) = next.and_then(|_| self.stamps.get(&CellKey::of::<P>(item))) else { continue };
            let paint = if P::PAINTS { item.paint } else { Paint::PLAIN };
            while let Some(part) = next {
                match &item.shape {
                    Shape::Filled => brush.fill(prepared.pixels[(0, 0)], part, paint),
                    Shape::Placed { corner, period, .. } => brush.tile(prepared, *corner, *period, part, paint),
                    // A plan with a smooth item in it always draws in colour.
                    Shape::Warped(warp) if P::PAINTS && warp.is_smooth() => brush.smooth(prepared, warp, part, paint),
                    Shape::Warped(warp) => brush.warp(prepared, warp, part, paint),
                }
                next = parts.as_mut().and_then(Iterator::next);
            }
        }
    }
}

struct Brush<'a, S, P> {
    simd: S,
    canvas: &'a mut [P],
    width: usize,
    row: Vec<P>,
    smoother: Smoother,
}

impl<S: Simd, P: Pixel> Brush<'_, S, P> {
    #[inline(always)]
    fn fill(&mut self, pixel: P, part: Rect, paint: Paint) {
        let columns = part.columns();
        self.row[..columns.len()].fill(pixel);
        for y in part.rows() {
            P::compose(self.simd, &mut self.canvas[y * self.width + columns.start..], &self.row, columns.len(), paint);
        }
    }

    /// Draws each repeat of a stamp that reaches into `part`.
    #[inline(always)]
    fn tile(&mut self, prepared: &PreparedCell<P>, corner: [i32; 2], period: [u16; 2], part: Rect, paint: Paint) {
        let first = |axis: usize, near: i32| match i32::from(period[axis]) {
            0 => (corner[axis], 1 << 20),
            period => (near - (near - corner[axis]).rem_euclid(period), period),
        };
        let ((left, across), (mut y, down)) = (first(0, part.left), first(1, part.top));
        while y < part.bottom {
            let mut x = left;
            while x < part.right {
                self.place(prepared, x, y, part, paint);
                x += across;
            }
            y += down;
        }
    }

    #[inline(always)]
    fn place(&mut self, prepared: &PreparedCell<P>, x: i32, y: i32, part: Rect, paint: Paint) {
        let size = prepared.pixels.size();
        let target = Rect::new(x, y, size.width, size.height).intersection(part);
        let (left, right) = ((target.left - x) as usize, (target.right - x) as usize);
        if target.is_empty() {
            return;
        }
        if let Some(pixels) = &prepared.narrow {
            let mut to = target.top as usize * self.width + target.left as usize;
            let mut from = (target.top - y) as usize * size.width as usize + left;
            for _ in target.rows() {
                P::compose(self.simd, &mut self.canvas[to..], &pixels[from..], right - left, paint);
                (to, from) = (to + self.width, from + size.width as usize);
            }
            return;
        }
        let copies = paint == Paint::PLAIN;
        for row in target.rows() {
            let source_row = (row as i32 - y) as usize;
            let source = &prepared.pixels.pixels()[source_row * size.width as usize + left..];
            let target = &mut self.canvas[row * self.width + target.left as usize..];
            for span in prepared.spans(source_row) {
                let (start, end) = ((span.columns.start as usize).max(left), (span.columns.end as usize).min(right));
                if start >= end {
                    continue;
                }
                let (target, source, count) = (&mut target[start - left..], &source[start - left..], end - start);
                if span.opaque && copies {
                    target[..count].copy_from_slice(&source[..count]);
                } else {
                    P::compose(self.simd, target, source, count, paint);
                }
            }
        }
    }

    #[inline(always)]
    fn warp(&mut self, prepared: &PreparedCell<P>, warp: &Warp, part: Rect, paint: Paint) {
        let mut columns = 0..0;
        for y in part.rows() {
            if y == part.rows().start || !warp.repeats_row(y) {
                columns = warp.sample_row(&prepared.pixels, y, part.columns(), &mut self.row);
            }
            P::compose(self.simd, &mut self.canvas[y * self.width + columns.start..], &self.row, columns.len(), paint);
        }
    }

    #[inline(always)]
    fn smooth(&mut self, prepared: &PreparedCell<P>, warp: &Warp, part: Rect, paint: Paint) {
        let (simd, canvas): (S, &mut [Rgba]) = (self.simd, bytemuck::cast_slice_mut(self.canvas));
        self.smoother.draw(
            simd,
            warp,
            bytemuck::cast_slice(prepared.pixels.pixels()),
            part,
            #[inline(always)]
            |[x, y], row, count| Rgba::compose(simd, &mut canvas[y * self.width + x..], row, count, paint),
        );
    }
}
