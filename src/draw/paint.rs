//! Draws items onto a canvas.

use fearless_simd::{Level, Simd, dispatch};
use rustc_hash::FxHashMap;

use super::{
    compose::{Pixel, SPARE_PIXELS},
    deferred::DeferredCells,
    item::{Item, Paint, Shape},
    prepared::{CellKey, PreparedCell},
};
use crate::{
    base::{Pixmap, Rect, Region, Rgba},
    warp::{BilinearFilter, BoxFilter, Warp},
};

/// Every cell that a render draws, prepared in the canvas's pixel type.
pub(super) struct PreparedCells<P> {
    pub prepared: FxHashMap<CellKey, PreparedCell<P>>,
    /// `None` leaves deferred items out.
    pub deferred: Option<DeferredCells<P>>,
    /// The instruction set to draw with.
    pub level: Level,
}

impl<P: Pixel> PreparedCells<P> {
    /// Draws the parts of `items` that lie in `region`, or all of them.
    pub fn draw(&self, canvas: &mut Pixmap<P>, items: &[Item], region: Option<&Region>) {
        let is_deferred = |item: &Item| matches!(item.shape, Shape::Deferred(_));
        for run in items.chunk_by(|a, b| !is_deferred(a) && !is_deferred(b)) {
            let first = &run[0];
            let Shape::Deferred(shown) = &first.shape else {
                self.draw_cells(canvas, run, None, region);
                continue;
            };
            if region.is_none_or(|region| region.within(first.bounds).next().is_some()) {
                let picture = self.deferred.as_ref().and_then(|deferred| deferred.prepare(first.cell, shown));
                self.draw_cells(canvas, run, picture.as_deref(), region);
            }
        }
    }

    /// `deferred` is the picture of any deferred item. It is made beforehand, since this takes much stack in an
    /// unoptimised build, and scenes may nest deeply.
    #[inline(never)]
    fn draw_cells(
        &self,
        canvas: &mut Pixmap<P>,
        items: &[Item],
        deferred: Option<&PreparedCell<P>>,
        region: Option<&Region>,
    ) {
        dispatch!(self.level, simd => self.draw_with(simd, canvas, items, deferred, region));
    }

    /// Whether nothing behind an item shows within its bounds.
    pub fn hides(&self, item: &Item) -> bool {
        let Some(cell) = self.prepared.get(&CellKey::of::<P>(item)) else {
            return false;
        };
        item.paint.covers() && cell.is_solid && item.shape.has_no_gaps(cell.pixels.size())
    }

    #[inline(always)]
    fn draw_with<S: Simd>(
        &self,
        simd: S,
        canvas: &mut Pixmap<P>,
        items: &[Item],
        deferred: Option<&PreparedCell<P>>,
        region: Option<&Region>,
    ) {
        let mut painter = Painter::new(simd, canvas);
        for item in items {
            // One loop serves with or without a region, so that the drawing code is inlined only once.
            let mut parts = region.map(|region| region.within(item.bounds));
            let mut next_part = match &mut parts {
                Some(parts) => parts.next(),
                None => Some(item.bounds),
            };
            if next_part.is_none() {
                continue;
            }
            let (cell, shape) = match &item.shape {
                Shape::Deferred(shown) => (deferred, &shown.shape),
                shape => (self.prepared.get(&CellKey::of::<P>(item)), shape),
            };
            let Some(cell) = cell else { continue };
            while let Some(part) = next_part {
                painter.draw(item, shape, cell, part);
                next_part = parts.as_mut().and_then(Iterator::next);
            }
        }
    }
}

/// A canvas, and the buffers that drawing on it needs.
struct Painter<'a, S, P> {
    simd: S,
    /// Row by row, `width` pixels to each.
    canvas: &'a mut [P],
    width: usize,
    /// One row of an item on its way to the canvas.
    row: Vec<P>,
    bilinear: BilinearFilter,
    box_filter: BoxFilter,
}

impl<'a, S: Simd, P: Pixel> Painter<'a, S, P> {
    #[inline(always)]
    fn new(simd: S, canvas: &'a mut Pixmap<P>) -> Self {
        let width = canvas.size().width as usize;
        Self {
            simd,
            canvas: canvas.pixels_mut(),
            width,
            row: vec![P::zeroed(); width + SPARE_PIXELS],
            bilinear: BilinearFilter::default(),
            box_filter: BoxFilter::default(),
        }
    }

    /// Draws what an item has in `part`, which lies within its bounds.
    #[inline(always)]
    fn draw(&mut self, item: &Item, shape: &Shape, cell: &PreparedCell<P>, part: Rect) {
        let paint = if P::PAINTS { item.paint } else { Paint::PLAIN };
        match shape {
            Shape::Filled => self.fill(cell.pixels[(0, 0)], part, paint),
            Shape::Placed { corner, period, .. } => self.blit_repeats(cell, *corner, *period, part, paint),
            // A plan with a smooth item in it always draws in colour.
            Shape::Warped(warp) if P::PAINTS && warp.is_smooth() => self.warp_smooth(item, cell, warp, part),
            Shape::Warped(warp) => self.warp_nearest(cell, warp, part, paint),
            Shape::Deferred(_) => {}
        }
    }

    #[inline(always)]
    fn fill(&mut self, pixel: P, part: Rect, paint: Paint) {
        let columns = part.columns();
        self.row[..columns.len()].fill(pixel);
        for y in part.rows() {
            let target = &mut self.canvas[y * self.width + columns.start..];
            P::compose(self.simd, target, &self.row, columns.len(), paint);
        }
    }

    /// Draws each repeat of a cell that reaches into `part`. A cell that does not tile has one.
    #[inline(always)]
    fn blit_repeats(&mut self, cell: &PreparedCell<P>, corner: [i32; 2], period: [u32; 2], part: Rect, paint: Paint) {
        let (left, step_x) = first_repeat(corner[0], period[0], part.left);
        let (top, step_y) = first_repeat(corner[1], period[1], part.top);
        let mut y = top;
        while y < part.bottom {
            let mut x = left;
            while x < part.right {
                self.blit(cell, x, y, part, paint);
                x += step_x;
            }
            y += step_y;
        }
    }

    /// Draws a cell pixel for pixel with its corner at `(x, y)`, clipped to `part`.
    #[inline(always)]
    fn blit(&mut self, cell: &PreparedCell<P>, x: i32, y: i32, part: Rect, paint: Paint) {
        let size = cell.pixels.size();
        let visible = Rect::new(x, y, size.width, size.height).intersection(part);
        if visible.is_empty() {
            return;
        }
        let cell_width = size.width as usize;
        // The visible part, in the cell's own columns and rows.
        let left = (visible.left - x) as usize;
        let right = (visible.right - x) as usize;
        let top = (visible.top - y) as usize;

        if let Some(pixels) = &cell.padded {
            let mut target = visible.top as usize * self.width + visible.left as usize;
            let mut source = top * cell_width + left;
            for _ in visible.rows() {
                P::compose(self.simd, &mut self.canvas[target..], &pixels[source..], right - left, paint);
                target += self.width;
                source += cell_width;
            }
            return;
        }

        let is_plain = paint == Paint::PLAIN;
        for (canvas_y, cell_y) in visible.rows().zip(top..) {
            let source_row = &cell.pixels.pixels()[cell_y * cell_width + left..];
            let target_row = &mut self.canvas[canvas_y * self.width + visible.left as usize..];
            for span in cell.spans(cell_y) {
                let start = (span.columns.start as usize).max(left);
                let end = (span.columns.end as usize).min(right);
                if start >= end {
                    continue;
                }
                let source = &source_row[start - left..];
                let target = &mut target_row[start - left..];
                let count = end - start;
                if span.is_opaque && is_plain {
                    target[..count].copy_from_slice(&source[..count]);
                } else {
                    P::compose(self.simd, target, source, count, paint);
                }
            }
        }
    }

    #[inline(always)]
    fn warp_nearest(&mut self, cell: &PreparedCell<P>, warp: &Warp, part: Rect, paint: Paint) {
        let mut columns = 0..0;
        for y in part.rows() {
            if y == part.rows().start || !warp.repeats_row(y) {
                columns = warp.sample_row(&cell.pixels, y, part.columns(), &mut self.row);
            }
            let target = &mut self.canvas[y * self.width + columns.start..];
            P::compose(self.simd, target, &self.row, columns.len(), paint);
        }
    }

    /// Only for a canvas of colours.
    #[inline(always)]
    fn warp_smooth(&mut self, item: &Item, cell: &PreparedCell<P>, warp: &Warp, part: Rect) {
        let simd = self.simd;
        let width = self.width;
        let paint = item.paint;
        let canvas: &mut [Rgba] = bytemuck::cast_slice_mut(self.canvas);
        let art: &[Rgba] = bytemuck::cast_slice(cell.pixels.pixels());
        if warp.is_under_half_size() {
            let row: &mut [Rgba] = bytemuck::cast_slice_mut(&mut self.row);
            for y in part.rows() {
                let columns = self.box_filter.sample_row(item.cell, art, warp, y, part.columns(), row);
                Rgba::compose(simd, &mut canvas[y * width + columns.start..], row, columns.len(), paint);
            }
            return;
        }
        self.bilinear.draw(
            simd,
            warp,
            art,
            part,
            #[inline(always)]
            |[x, y], row, count| Rgba::compose(simd, &mut canvas[y * width + x..], row, count, paint),
        );
    }
}

/// On one axis, where the last repeat that begins at or before `edge` does begin, and the step to the next.
#[inline(always)]
fn first_repeat(corner: i32, period: u32, edge: i32) -> (i32, i32) {
    /// A step that leaves any canvas, for a cell that does not tile.
    const NEVER: i32 = 1 << 21;
    if period == 0 {
        return (corner, NEVER);
    }
    let period = period as i32;
    (edge - (edge - corner).rem_euclid(period), period)
}
