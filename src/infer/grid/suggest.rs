//! The likely ways to cut an image whose grid is in doubt.

use super::{
    STRIP_RATIO, USUAL_UNIT,
    axis::Axis,
    cell, gapless,
    gutters::{may_be_cropped, rounder_side, spaced},
    of_cells,
};
use crate::{
    base::{Size, words},
    sheet::grid::{CellGrid, GridCut},
};

/// The sides to suggest when nothing in the image does.
const USUAL_SIDES: [usize; 3] = [16, 32, 64];

/// The grids to suggest, best first, perhaps with repeats. `scored` are the cells that look most like frames.
pub(super) fn likely_grids(axes: &[Axis; 2], size: Size, scored: &[Size]) -> Vec<CellGrid> {
    let [across, down] = axes;
    let widths = across.likely_sides();
    let heights = down.likely_sides();
    let width = widths[0];
    let height = heights[0];
    let mut options = Vec::new();
    if axes.iter().any(|axis| axis.bands.len() > 1 && !axis.length().is_multiple_of(axis.bands.len())) {
        if axes.iter().all(Axis::fits_fractions) {
            options.push(gapless(GridCut::Grid([across.bands.len() as u32, down.bands.len() as u32])));
        }
        if let Some((cell, gap)) = spaced(axes) {
            // Wide gutters fit some spacing by chance, but seldom with a usual size of cell.
            let place = if (cell.width as usize).is_multiple_of(USUAL_UNIT) { 0 } else { options.len() };
            options.insert(place, CellGrid { spacing: [gap as u32; 2], ..of_cells(cell) });
        }
    }

    let rounder =
        [rounder_side(across, width, height).unwrap_or(width), rounder_side(down, height, width).unwrap_or(height)];
    let divides = |&side: &usize| axes.iter().all(|axis| axis.length().is_multiple_of(side));
    let usual: &[usize] = if options.is_empty() && cell([width, height]) == size { &USUAL_SIDES } else { &[] };
    let squares = [width.min(height), width.max(height)].into_iter().chain(usual.iter().copied()).filter(divides);
    let mut sizes = vec![rounder, [width, height]];
    // A long thin cell is more likely several square ones.
    let place = if width.max(height) >= STRIP_RATIO * width.min(height) { 0 } else { sizes.len() };
    sizes.splice(place..place, squares.clone().take(1).map(|side| [side, side]));
    for &width in widths.iter().take(2) {
        for &height in heights.iter().take(2) {
            sizes.push([width, height]);
        }
    }
    sizes.extend(squares.map(|side| [side, side]));
    let uncropped = scored.iter().copied().filter(|&cell| !may_be_cropped(axes, cell));
    let cells = uncropped.chain(sizes.into_iter().map(cell));
    options.extend(cells.filter(|&cell| cell != size).map(of_cells));
    options
}

/// The options that ask for a grid.
pub(super) fn as_options(grid: CellGrid) -> String {
    let cut = match grid.cut {
        GridCut::Cell([width, height]) => format!("{} {width}x{height}", words::option("cell")),
        GridCut::Grid([columns, rows]) => format!("{} {columns}x{rows}", words::option("grid")),
    };
    match grid.spacing {
        [0, _] => cut,
        [gap, _] => format!("{cut} {} {gap}", words::option("spacing")),
    }
}
