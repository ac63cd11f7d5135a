//! Works out the grid of a plain image that nobody described.
//!
//! A wrong grid is worse than none, so every doubt is an error that lists the likely sizes.

mod axis;

use std::path::Path;

use self::axis::Axis;
use super::{
    Art, Sheet, SheetOptions,
    grid::{CellGrid, GridCut},
};
use crate::base::{Diagnostic, Error, Files, Result, Rgba, Size, words};

/// Art is mostly drawn in cells whose sides are multiples of this.
const USUAL_UNIT: usize = 8;
/// The sides to suggest when nothing in the image does.
const USUAL_SIDES: [usize; 3] = [16, 32, 64];
/// A shape this many times as long as it is wide is more likely a row of sprites than one.
const STRIP_RATIO: usize = 3;
/// Fewer pieces than this may be evenly spaced by chance.
const LEAST_EVEN_PIECES: usize = 3;
/// Exporters leave no more pixels than this between cells.
const MOST_SPACING: usize = 4;
/// How many ways to cut an image an error lists.
const MOST_SUGGESTIONS: usize = 4;

impl Sheet {
    /// Whether this file is a still image that is surely a strip or a grid of several cells. It decodes the image.
    pub(crate) fn is_surely_a_grid(path: &Path, files: &Files) -> bool {
        let options = SheetOptions { still_if_unsure: true, ..SheetOptions::default() };
        Self::open(path, &options, files).is_ok_and(|sheet| sheet.grid.is_some() && sheet.cells.len() > 1)
    }
}

/// The one grid that the image's name or gutters allow, noted in the sheet's notes; `None` for a single picture.
pub(super) fn grid(path: &Path, sheet: &mut Sheet, options: &SheetOptions, _: &Files) -> Result<Option<CellGrid>> {
    sheet.cells[0].art()?;
    match sure_grid(path, sheet) {
        Err(_) if options.still_if_unsure => {
            sheet.notes.push("its grid is in doubt, so it is shown as one picture".into());
            Ok(None)
        }
        result => result,
    }
}

fn sure_grid(path: &Path, sheet: &mut Sheet) -> Result<Option<CellGrid>> {
    let size = sheet.cells[0].size;
    let found = match strip_count(path) {
        Some(count) if size.width.is_multiple_of(count) => Some((Size::new(size.width / count, size.height), "name")),
        Some(count) => {
            let problem = format!("the name says {count} frames, but they do not divide a width of {}", size.width);
            let hint = format!("pass --grid {count}x1 to cut it as evenly as can be, or --cell WxH");
            return Err(Diagnostic::new(problem).with_hint(hint).into());
        }
        None => cell_from_gutters(sheet.cells[0].art()?, size)?.map(|cell| (cell, "transparent gutters")),
    };
    let Some((cell, evidence)) = found else {
        sheet.notes.push(format!("no grid found, so showing the whole {size} image; pass --cell WxH to cut it"));
        return Ok(None);
    };
    let cells = words::count(size.area() / cell.area(), "cell");
    sheet.notes.push(format!("using --cell {cell} ({cells}), going by the image's {evidence}"));
    Ok(Some(CellGrid { cut: GridCut::Cell([cell.width, cell.height]), margin: [0; 2], spacing: [0; 2] }))
}

/// The 8 of GameMaker's `run_strip8.png`.
fn strip_count(path: &Path) -> Option<u32> {
    let stem = path.file_stem()?.to_string_lossy().to_lowercase();
    stem.rsplit_once("_strip")?.1.parse().ok().filter(|&count| count > 0)
}

/// `None` if nothing suggests a grid, and an error if something does but not just one.
fn cell_from_gutters(art: &Art, size: Size) -> Result<Option<Size>> {
    if art.rect() == size.rect() && art.pixels().pixels().iter().all(|pixel| pixel.a == 255) {
        return refuse_keyed_grid(art, size).map(|()| None);
    }
    let axes = Axis::both(art, size, Rgba::CLEAR);
    let is_one_piece = axes.iter().all(Axis::is_one_piece);
    // The frames of a strip may touch everywhere, and leave only its shape to go by.
    let short = size.width.min(size.height) as usize;
    let long = size.width.max(size.height) as usize;
    let is_strip_shaped = short >= USUAL_UNIT && long >= STRIP_RATIO * short && long.is_multiple_of(short);
    if art.rect().is_empty() || (is_one_piece && !is_strip_shaped) {
        return Ok(None);
    }
    sure_cell(&axes).filter(|&cell| cell != size).map(Some).ok_or_else(|| doubt(&axes, size, ""))
}

/// An opaque image is one picture, unless lines of one flat colour divide it evenly.
fn refuse_keyed_grid(art: &Art, size: Size) -> Result<()> {
    let pixels = art.pixels();
    let mut rows = size.rect().rows().map(|y| pixels.row(y));
    let key = rows.find(|row| row.iter().all(|pixel| *pixel == row[0])).map_or(pixels[(0, 0)], |row| row[0]);
    let axes = Axis::both(art, size, key);
    let is_even = |axis: &Axis| axis.bands.len() >= LEAST_EVEN_PIECES && axis.likely_sides().len() > 1;
    let has_many_cells = axes[0].bands.len() * axes[1].bands.len() >= LEAST_EVEN_PIECES;
    if axes.iter().all(is_even) || (has_many_cells && (sure_cell(&axes).is_some() || spaced(&axes).is_some())) {
        return Err(doubt(&axes, size, &format!("\nif {key} is its background, also pass --color-key \"{key}\"")));
    }
    Ok(())
}

fn sure_cell(axes: &[Axis; 2]) -> Option<Size> {
    let sides = [axes[0].sure_side()?, axes[1].sure_side()?];
    let is_sound = |index: usize| {
        let axis = &axes[index];
        let side = sides[index];
        let other = sides[1 - index];
        let lengths = || axis.bands.iter().map(ExactSizeIterator::len);
        let least = lengths().min().unwrap_or(0);
        let most = lengths().max().unwrap_or(0);
        // Sprites that touch look like one long one.
        let nearly_fills_cell = 8 * most >= 7 * side;
        let may_be_several = side > STRIP_RATIO * other || (side >= 2 * other && nearly_fills_cell);
        // Blank cells between sprites look like wide gutters.
        let may_hide_blanks = side > other && side.is_multiple_of(other) && axis.spares_bands(other);
        // Two unlike pieces are more often a figure and its shadow than two frames.
        let may_be_one = axes[0].bands.len() * axes[1].bands.len() == 2 && most > 2 * least;
        !may_be_several && !may_hide_blanks && !may_be_one && rounder_side(axis, side, other).is_none()
    };
    (is_sound(0) && is_sound(1)).then(|| cell(sides))
}

/// A more usual side that lines the bands up better than `side`, as when an image's last row was cropped.
fn rounder_side(axis: &Axis, side: usize, other: usize) -> Option<usize> {
    let is_better = |&rival: &usize| axis.bands.len() > 1 && axis.fits(rival) && axis.drift(rival) < axis.drift(side);
    [other, side.next_multiple_of(USUAL_UNIT)].into_iter().find(is_better)
}

/// The cell and the spacing, if the same few blank lines lie between all cells and none around them.
fn spaced(axes: &[Axis; 2]) -> Option<(Size, usize)> {
    (1..=MOST_SPACING).find_map(|gap| {
        let width = axes[0].side_with_spacing(gap)?;
        let height = axes[1].side_with_spacing(gap)?;
        Some((cell([width, height]), gap))
    })
}

fn cell([width, height]: [usize; 2]) -> Size {
    Size::new(width as u32, height as u32)
}

/// The error that lists the likely ways to cut the image, best first.
fn doubt(axes: &[Axis; 2], size: Size, more: &str) -> Error {
    let [across, down] = axes;
    let widths = across.likely_sides();
    let heights = down.likely_sides();
    let width = widths[0];
    let height = heights[0];
    let mut options = Vec::new();
    if axes.iter().any(|axis| axis.bands.len() > 1 && !axis.length().is_multiple_of(axis.bands.len())) {
        if axes.iter().all(Axis::fits_fractions) {
            options.push(format!("--grid {}x{}", across.bands.len(), down.bands.len()));
        }
        if let Some((cell, gap)) = spaced(axes) {
            // Wide gutters fit some spacing by chance, but seldom with a usual size of cell.
            let place = if (cell.width as usize).is_multiple_of(USUAL_UNIT) { 0 } else { options.len() };
            options.insert(place, format!("--cell {cell} --spacing {gap}"));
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
    for option in sizes.into_iter().map(cell).filter(|&cell| cell != size).map(|cell| format!("--cell {cell}")) {
        if options.len() < MOST_SUGGESTIONS && !options.contains(&option) {
            options.push(option);
        }
    }
    let likely = if options.is_empty() { "--cell WxH".into() } else { options.join(", or ") };
    Diagnostic::new(format!("cannot tell how this {size} image divides into cells"))
        .with_hint(format!("pass {likely}; or --cell {size} to show it as one picture{more}"))
        .into()
}
