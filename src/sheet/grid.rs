//! Cuts one image into a grid of cells.

use std::sync::Arc;

use super::{Art, Cell, Layout, Sheet, order::CellOrder};
use crate::base::{Rect, Result, Size, limits};

/// How an image is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GridCut {
    /// Cells of this width and height.
    Cell([u32; 2]),
    /// This many columns and rows.
    Grid([u32; 2]),
}

/// A cut, and the gaps around and between its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CellGrid {
    pub cut: GridCut,
    pub margin: [u32; 2],
    pub spacing: [u32; 2],
}

/// How a sheet was cut.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub cut: CellGrid,
    pub columns: usize,
    /// Whether it is shown by itself and defines no sequences, so that each row is offered as one.
    pub offers_rows: bool,
}

/// Writes the keys that describe it.
impl std::fmt::Display for CellGrid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let cut = match self.cut {
            GridCut::Cell(sides) => ("cell", sides),
            GridCut::Grid(counts) => ("grid", counts),
        };
        for (key, pair) in [cut, ("margin", self.margin), ("spacing", self.spacing)] {
            if pair != [0; 2] {
                writeln!(f, "{key} = {pair:?}")?;
            }
        }
        Ok(())
    }
}

/// A column or a row, in pixels along its axis.
#[derive(Clone, Copy)]
struct GridLine {
    start: i32,
    length: u32,
}

impl CellGrid {
    /// Lays it over the only cell of `sheet`, and checks all that needs no pixels.
    pub fn over(self, sheet: &Sheet) -> Result<GridLayout> {
        let [image] = sheet.cells() else {
            let count = sheet.cells.len();
            let message = format!("`cell` and `grid` cut a single picture, but this file has {count} cells of its own");
            return Err(message.into());
        };
        let sides = [image.size.width, image.size.height];
        let lines = [0, 1].map(|axis| self.lines(sides[axis].into(), axis));
        let layout = GridLayout { grid: self, image: image.clone(), lines };
        layout.check(layout.least_cells())?;
        Ok(layout)
    }

    /// The columns (axis 0) or rows (axis 1) in an image that has this `length` along that axis.
    fn lines(&self, length: i64, axis: usize) -> Vec<GridLine> {
        let margin = i64::from(self.margin[axis]);
        let spacing = i64::from(self.spacing[axis]);
        let mut lines = Vec::new();
        match self.cut {
            GridCut::Grid(counts) => {
                let count = i64::from(counts[axis]);
                let gaps = (count - 1).saturating_mul(spacing).min(length);
                let room = length - 2 * margin - gaps;
                if count > room {
                    return lines;
                }
                // The share of the room that comes before a line, rounded to the nearest pixel.
                let edge = |index: i64| (2 * index * room + count) / (2 * count);
                for index in 0..count {
                    let start = margin + index * spacing + edge(index);
                    let side = edge(index + 1) - edge(index);
                    lines.push(GridLine { start: start as i32, length: side as u32 });
                }
            }
            GridCut::Cell(sides) => {
                let side = i64::from(sides[axis]);
                for start in (margin..length).step_by((side + spacing).max(1) as usize) {
                    // Less than half a cell at the end is a margin.
                    if side > 0 && 2 * (length - start) >= side {
                        lines.push(GridLine { start: start as i32, length: side as u32 });
                    }
                }
            }
        }
        lines
    }
}

/// A grid over an image, before any pixel has been seen.
pub(crate) struct GridLayout {
    grid: CellGrid,
    pub image: Cell,
    /// The columns and the rows. A last one that is cut short counts only if something is drawn in it.
    lines: [Vec<GridLine>; 2],
}

impl GridLayout {
    /// The most columns (axis 0) or rows (axis 1) that it may turn out to have.
    pub fn room(&self, axis: usize) -> usize {
        self.lines[axis].len()
    }

    /// Whether only the pixels can tell how many cells there are.
    pub fn is_ragged(&self) -> bool {
        self.short_line(0).or(self.short_line(1)).is_some()
    }

    /// The fewest cells that it may turn out to have.
    pub fn least_cells(&self) -> u64 {
        let whole_lines = |axis| self.room(axis) as u64 - u64::from(self.short_line(axis).is_some());
        whole_lines(0) * whole_lines(1)
    }

    /// Replaces the only cell of `sheet` with the cells of the grid, row by row.
    pub fn cut(mut self, sheet: &mut Sheet) -> Result<()> {
        for axis in [0, 1] {
            if let Some(start) = self.short_line(axis) {
                let drawn = self.image.art()?.rect();
                let drawn_until = [drawn.right, drawn.bottom][axis];
                if drawn_until <= start {
                    self.lines[axis].pop();
                }
            }
        }
        self.check(self.room(0) as u64 * self.room(1) as u64)?;
        let Self { grid, image, lines: [columns, rows] } = self;
        let mut cells = Vec::with_capacity(columns.len() * rows.len());
        for row in &rows {
            for column in &columns {
                let size = Size::new(column.length, row.length);
                let on_image =
                    Rect::new(column.start, row.start, size.width, size.height).intersection(image.size.rect());
                cells.push(image.part(cells.len(), size, on_image, move |pixels| Art::new(pixels, 0, 0, size)));
            }
        }
        sheet.cells = Arc::new(cells);
        sheet.layout = Layout::Grid(Grid { cut: grid, columns: columns.len(), offers_rows: false });
        sheet.order = CellOrder::Stored;
        sheet.unrolled_ping_pongs.clear();
        sheet.sequences.clear();
        Ok(())
    }

    /// Where the last line of an axis starts, if the image ends inside it.
    fn short_line(&self, axis: usize) -> Option<i32> {
        let last = self.lines[axis].last()?;
        let image_side = [self.image.size.width, self.image.size.height][axis];
        (last.start as u32 + last.length > image_side).then_some(last.start)
    }

    fn check(&self, cells: u64) -> Result<()> {
        let [Some(column), Some(row)] = self.lines.each_ref().map(|lines| lines.first()) else {
            let wanted = match self.grid.cut {
                GridCut::Cell([width, height]) => format!("a cell of {}", Size::new(width, height)),
                GridCut::Grid([columns, rows]) => format!("a grid of {}", Size::new(columns, rows)),
            };
            return Err(format!("{wanted} does not fit this {} image", self.image.size).into());
        };
        limits::picture(column.length.into(), row.length.into())?;
        Ok(limits::CELLS.check(cells)?)
    }
}
