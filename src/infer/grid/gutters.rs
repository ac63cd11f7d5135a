//! The grid that the empty lines between sprites show.

use super::{STRIP_RATIO, USUAL_UNIT, axis::Axis, cell};
use crate::{
    base::{Rgba, Size},
    sheet::Art,
};

/// Fewer pieces than this may be evenly spaced by chance.
const LEAST_EVEN_PIECES: usize = 3;
/// Exporters leave no more pixels than this between cells.
const MOST_SPACING: usize = 4;

/// The background of an opaque image, and its axes without that, if lines of one flat colour divide it evenly.
pub(super) fn keyed_grid(art: &Art, size: Size) -> Option<(Rgba, [Axis; 2])> {
    let pixels = art.pixels();
    let mut rows = size.rect().rows().map(|y| pixels.row(y));
    let key = rows.find(|row| row.iter().all(|pixel| *pixel == row[0])).map_or(pixels[(0, 0)], |row| row[0]);
    let axes = Axis::both(art, size, key);
    let is_even = |axis: &Axis| axis.bands.len() >= LEAST_EVEN_PIECES && axis.likely_sides().len() > 1;
    let has_many_cells = axes[0].bands.len() * axes[1].bands.len() >= LEAST_EVEN_PIECES;
    let is_grid =
        axes.iter().all(is_even) || (has_many_cells && (sure_cell(&axes).is_some() || spaced(&axes).is_some()));
    is_grid.then_some((key, axes))
}

/// The only cell that gives each piece of art a place of its own.
pub(super) fn sure_cell(axes: &[Axis; 2]) -> Option<Size> {
    let sides = [axes[0].sure_side()?, axes[1].sure_side()?];
    let is_trusted = |index: usize| {
        let axis = &axes[index];
        let side = sides[index];
        let other = sides[1 - index];
        let lengths = || axis.bands.iter().map(ExactSizeIterator::len);
        let least = lengths().min().unwrap_or(0);
        let most = lengths().max().unwrap_or(0);
        // Sprites that touch look like one long one, which fills seven eighths of its cell or more.
        let nearly_fills_cell = 8 * most >= 7 * side;
        let may_be_several = side > STRIP_RATIO * other || (side >= 2 * other && nearly_fills_cell);
        // Blank cells between sprites look like wide gutters.
        let may_hide_blanks = side > other && side.is_multiple_of(other) && axis.spares_bands(other);
        // Two unlike pieces are more often a figure and its shadow than two frames.
        let may_be_one = axes[0].bands.len() * axes[1].bands.len() == 2 && most > 2 * least;
        !may_be_several && !may_hide_blanks && !may_be_one && rounder_side(axis, side, other).is_none()
    };
    (is_trusted(0) && is_trusted(1)).then(|| cell(sides))
}

/// A more usual side that lines the bands up better than `side`, as when an image's last row was cropped.
pub(super) fn rounder_side(axis: &Axis, side: usize, other: usize) -> Option<usize> {
    let is_better = |&rival: &usize| axis.bands.len() > 1 && axis.fits(rival) && axis.drift(rival) < axis.drift(side);
    [other, side.next_multiple_of(USUAL_UNIT)].into_iter().find(is_better)
}

/// The cell and the spacing, if the same few blank lines lie between all cells and none around them.
pub(super) fn spaced(axes: &[Axis; 2]) -> Option<(Size, usize)> {
    (1..=MOST_SPACING).find_map(|gap| {
        let width = axes[0].side_with_spacing(gap)?;
        let height = axes[1].side_with_spacing(gap)?;
        Some((cell([width, height]), gap))
    })
}

/// Whether a long cell may as well be several square ones: sprites that touch, or a sprite and blank cells.
pub(super) fn may_be_several(axes: &[Axis; 2], cell: Size) -> bool {
    let short = cell.width.min(cell.height) as usize;
    let long = cell.width.max(cell.height) as usize;
    let along = &axes[usize::from(cell.height > cell.width)];
    long > short && long.is_multiple_of(short) && (long > STRIP_RATIO * short || along.spares_bands(short))
}

/// Whether a more usual size than this one lines the art up better, though it does not divide the image.
pub(super) fn may_be_cropped([across, down]: &[Axis; 2], cell: Size) -> bool {
    let width = cell.width as usize;
    let height = cell.height as usize;
    rounder_side(across, width, height).or(rounder_side(down, height, width)).is_some()
}
