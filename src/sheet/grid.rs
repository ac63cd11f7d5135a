//! Cuts one image into a grid of cells.

use super::{Art, Cell, Sheet};
use crate::base::{Rect, Result, Size, limits};

/// How an image is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cut {
    /// Cells of this width and height.
    Cell([u32; 2]),
    /// This many columns and rows.
    Grid([u32; 2]),
}

/// A cut, and the gaps around and between its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Grid {
    pub cut: Cut,
    pub margin: [u32; 2],
    pub spacing: [u32; 2],
}

/// Writes the keys that describe it.
impl std::fmt::Display for Grid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let cut = match self.cut {
            Cut::Cell(sides) => ("cell", sides),
            Cut::Grid(counts) => ("grid", counts),
        };
        let mut keys =
            [cut, ("margin", self.margin), ("spacing", self.spacing)].into_iter().filter(|(_, pair)| *pair != [0; 2]);
        keys.try_for_each(|(key, pair)| writeln!(f, "{key} = {pair:?}"))
    }
}

/// Where a column or a row starts, and its length.
type Line = (i32, u32);

impl Grid {
    /// Replaces the only cell of `sheet` with the cells of this grid, row by row.
    pub fn cut(&self, sheet: &mut Sheet) -> Result<()> {
        let [image] = &sheet.cells[..] else {
            let count = sheet.cells.len();
            return Err(
                format!("`cell` and `grid` cut a single picture, but this file has {count} cells of its own").into()
            );
        };
        let (columns, rows) = (self.lines(image, 0)?, self.lines(image, 1)?);
        limits::CELLS.check(columns.len() as u64 * rows.len() as u64)?;
        limits::picture(columns[0].1.into(), rows[0].1.into())?;
        let rects =
            rows.iter().flat_map(|&(y, height)| columns.iter().map(move |&(x, width)| Rect::new(x, y, width, height)));
        let cells = rects.enumerate().map(|(number, rect)| {
            let (size, drawn) = (rect.size(), rect.intersection(image.size.rect()));
            let mut cell = image.derived(size, drawn.size(), move |art| Ok(Art::new(art.cropped(drawn), 0, 0, size)));
            cell.name = number.to_string();
            cell
        });
        sheet.cells = cells.collect();
        (sheet.columns, sheet.grid) = (Some(columns.len()), Some(*self));
        sheet.sequences.clear();
        Ok(())
    }

    fn lines(&self, image: &Cell, axis: usize) -> Result<Vec<Line>> {
        let length = i64::from([image.size.width, image.size.height][axis]);
        let (margin, spacing) = (i64::from(self.margin[axis]), i64::from(self.spacing[axis]));
        let lines: Vec<(i64, i64)> = match self.cut {
            Cut::Grid(counts) => {
                let count = i64::from(counts[axis]);
                let room = length - 2 * margin - (count - 1).saturating_mul(spacing).min(length);
                let edge = |index: i64| (2 * index * room + count) / (2 * count);
                let indices = 0..if count <= room { count } else { 0 };
                indices.map(|index| (margin + index * spacing + edge(index), edge(index + 1) - edge(index))).collect()
            }
            Cut::Cell(sides) => {
                let side = i64::from(sides[axis]);
                let starts = (margin..length).step_by((side + spacing).max(1) as usize);
                let mut starts: Vec<i64> = starts.filter(|start| side > 0 && 2 * (length - start) >= side).collect();
                // A last line that is cut short counts only if something is drawn in it.
                if let Some(&last) = starts.last().filter(|&&last| last + side > length) {
                    let drawn = image.art()?.rect();
                    starts.truncate(starts.len() - usize::from(i64::from([drawn.right, drawn.bottom][axis]) <= last));
                }
                starts.into_iter().map(|start| (start, side)).collect()
            }
        };
        if lines.is_empty() {
            let wanted = match self.cut {
                Cut::Cell([width, height]) => format!("a cell of {}", Size::new(width, height)),
                Cut::Grid([columns, rows]) => format!("a grid of {}", Size::new(columns, rows)),
            };
            return Err(format!("{wanted} does not fit this {} image", image.size).into());
        }
        limits::SIDE.check(lines[0].1 as u64)?;
        Ok(lines.into_iter().map(|(start, side)| (start as i32, side as u32)).collect())
    }
}
