//! Works out the grid of a plain image that nobody described.
//!
//! The evidence, strongest first, is its name, its gutters, how alike its cells would be, and the images beside it. A
//! wrong grid is worse than none, so every doubt is an error that lists the likely sizes.

mod axis;
mod gutters;
mod name;
mod neighbours;
mod score;
mod suggest;

use std::{
    cell::OnceCell,
    path::{Path, PathBuf},
};

use self::{axis::Axis, score::RankedCells, suggest::as_options};
use super::cuts::crossed_cuts;
use crate::{
    base::{Diagnostic, Note, NoteKind, Result, Rgba, Size, words},
    sheet::{
        Art, Cell, Sheet,
        grid::{CellGrid, GridCut},
    },
};

/// Art is mostly drawn in cells whose sides are multiples of this.
const USUAL_UNIT: usize = 8;
/// A shape this many times as long as it is wide is more likely a row of sprites than one.
const STRIP_RATIO: usize = 3;
/// How many ways to cut an image an error lists.
const MOST_SUGGESTIONS: usize = 4;
/// A grid with more cells than this is not tried.
const MOST_TRIED_CELLS: u64 = 20_000;

/// The one grid that the evidence allows, or `None` for a single picture; and a note that says which.
///
/// A doubt is an error, unless the image is to be `still_if_unsure`.
pub(crate) fn guess(
    path: &Path,
    image: &Cell,
    still_if_unsure: bool,
    neighbours: impl FnOnce() -> Vec<(PathBuf, Cell)>,
) -> Result<(Option<CellGrid>, Note)> {
    let size = image.size;
    let finding = match counted_cell(path, size) {
        // The name is enough, so nothing is decoded.
        Some(finding) => finding,
        None => {
            let image = ImageEvidence::of(image)?;
            let finding = image.finding_with_neighbours(path, neighbours);
            if let (GridFinding::Doubt(scored), false) = (&finding, still_if_unsure) {
                return Err(image.doubt(scored).into());
            }
            finding
        }
    };
    let cell_option = words::option("cell");
    let note = match finding {
        GridFinding::Cell(cell, evidence) => {
            let cells = words::count(size.area() / cell.area(), "cell");
            let message = format!("using {cell_option} {cell} ({cells}), going by {evidence}");
            return Ok((Some(of_cells(cell)), Note::new(NoteKind::Guessed, message)));
        }
        GridFinding::UnevenCount(count) if !still_if_unsure => {
            let problem = format!("the name says {count} frames, but they do not divide a width of {}", size.width);
            let evenly = as_options(gapless(GridCut::Grid([count, 1])));
            let hint = format!("pass {evenly} to cut it as evenly as can be, or {cell_option} WxH");
            return Err(Diagnostic::new(problem).with_hint(hint).into());
        }
        // In a search, the option would cut every image alike.
        GridFinding::OnePicture if still_if_unsure => {
            Note::new(NoteKind::Guessed, "no grid found, so it is shown as one picture")
        }
        GridFinding::OnePicture => {
            let message = format!("no grid found, so showing the whole {size} image; pass {cell_option} WxH to cut it");
            Note::new(NoteKind::Guessed, message)
        }
        GridFinding::Doubt(_) | GridFinding::UnevenCount(_) => {
            Note::new(NoteKind::Guessed, "its grid is in doubt, so it is shown as one picture")
        }
    };
    Ok((None, note))
}

/// The conclusion about an image.
enum GridFinding {
    /// Cells of this size, and what shows that.
    Cell(Size, &'static str),
    OnePicture,
    /// It looks like a grid. These cells, if any, look most like frames.
    Doubt(Vec<Size>),
    /// The name gives a number of frames that does not divide the width.
    UnevenCount(u32),
}

/// What follows from a number of frames in the name, if there is one.
fn counted_cell(path: &Path, size: Size) -> Option<GridFinding> {
    let count = name::strip_count(path)?;
    Some(if size.width.is_multiple_of(count) {
        GridFinding::Cell(Size::new(size.width / count, size.height), "the image's name")
    } else {
        GridFinding::UnevenCount(count)
    })
}

/// An image, and its columns and rows.
struct ImageEvidence<'a> {
    art: &'a Art,
    size: Size,
    /// `None` for an opaque image that no flat colour divides.
    axes: Option<[Axis; 2]>,
    /// The flat colour that divides an opaque image.
    key: Option<Rgba>,
    /// The cells that look like frames, from when they are first needed.
    ranked: OnceCell<RankedCells>,
}

impl<'a> ImageEvidence<'a> {
    fn of(image: &'a Cell) -> Result<Self> {
        let art = image.art()?;
        let size = image.size;
        let is_opaque = art.rect() == size.rect() && art.pixels().pixels().iter().all(|pixel| pixel.a == 255);
        let (key, axes) = if is_opaque {
            gutters::keyed_grid(art, size).unzip()
        } else {
            (None, Some(Axis::both(art, size, Rgba::CLEAR)))
        };
        Ok(Self { art, size, axes, key, ranked: OnceCell::new() })
    }

    fn finding_with_neighbours(&self, path: &Path, neighbours: impl FnOnce() -> Vec<(PathBuf, Cell)>) -> GridFinding {
        let finding = self.finding(path);
        if let (GridFinding::Doubt(_), Some(ranked)) = (&finding, self.ranked.get()) {
            let candidates: Vec<Size> = ranked.candidates().collect();
            if let Some(cell) = neighbours::shared_cell(&candidates, neighbours)
                && self.cuts_cleanly(of_cells(cell))
            {
                return GridFinding::Cell(cell, "the images beside it");
            }
        }
        finding
    }

    /// What the image and its name show by themselves.
    fn finding(&self, path: &Path) -> GridFinding {
        if let Some(finding) = counted_cell(path, self.size) {
            return finding;
        }
        let named = name::cell_size(path);
        if let Some(cell) = named.filter(|&cell| !name::says_tiles(path) && self.is_plausible_cell(cell)) {
            return GridFinding::Cell(cell, "the image's name");
        }
        let Some(axes) = self.axes.as_ref().filter(|_| !self.art.rect().is_empty()) else {
            return GridFinding::OnePicture;
        };
        if self.key.is_some() {
            return GridFinding::Doubt(Vec::new());
        }

        // The frames of a strip may touch everywhere, and leave only its shape to go by.
        let short = self.size.width.min(self.size.height) as usize;
        let long = self.size.width.max(self.size.height) as usize;
        let is_strip_shaped = short >= USUAL_UNIT && long >= STRIP_RATIO * short && long.is_multiple_of(short);
        if axes.iter().all(Axis::is_one_piece) && !is_strip_shaped {
            return GridFinding::OnePicture;
        }
        if let Some(cell) = gutters::sure_cell(axes).filter(|&cell| cell != self.size) {
            return GridFinding::Cell(cell, "the image's transparent gutters");
        }
        if name::says_tiles(path) {
            return GridFinding::Doubt(Vec::new());
        }
        let ranked = self.ranked.get_or_init(|| RankedCells::of(self.art, self.size, axes));
        match ranked.sure().filter(|&cell| {
            !gutters::may_be_several(axes, cell)
                && !gutters::may_be_cropped(axes, cell)
                && self.cuts_cleanly(of_cells(cell))
        }) {
            Some(cell) => GridFinding::Cell(cell, "how alike its cells are"),
            // A name that gives the size of the whole image is that of a cursor or an icon.
            None if named == Some(self.size) => GridFinding::OnePicture,
            None => GridFinding::Doubt(ranked.sizes().collect()),
        }
    }

    /// Whether a size in the name can be that of its cells. It may be a tile's, or the picture's before it was
    /// enlarged.
    fn is_plausible_cell(&self, cell: Size) -> bool {
        if cell == self.size || !divides(cell, self.size) {
            return false;
        }
        let is_one_line = cell.width == self.size.width || cell.height == self.size.height;
        let is_strip = is_one_line && self.size.area() / cell.area() >= STRIP_RATIO;
        let has_seams = self.axes.as_ref().is_some_and(|[across, down]| {
            across.crossing(cell.width as usize).max(down.crossing(cell.height as usize)) < score::MOST_CROSSING
        });
        self.key.is_none() && (is_strip || has_seams) && self.cuts_cleanly(of_cells(cell))
    }

    /// Whether a grid leaves the drawings whole, and leaves no empty cell between those of a single row.
    fn cuts_cleanly(&self, grid: CellGrid) -> bool {
        // A copy of the cell that does not count toward the limit on decoded art, since its cuts are soon dropped.
        let art = self.art.clone();
        let mut sheet = Sheet::of_picture(Cell::new("", self.size, move || Ok(art)));
        let Some(layout) = grid.over(&sheet).ok().filter(|layout| layout.least_cells() <= MOST_TRIED_CELLS) else {
            return false;
        };
        let (Ok(()), Some(columns)) = (layout.cut(&mut sheet), sheet.columns()) else { return false };
        let Ok(art) = sheet.cells.iter().map(Cell::art).collect::<Result<Vec<_>>>() else { return false };
        let stretches = art.chunk_by(|a, b| a.rect().is_empty() == b.rect().is_empty());
        let has_hole = columns == art.len() && stretches.filter(|cells| !cells[0].rect().is_empty()).count() > 1;
        !has_hole && crossed_cuts(&sheet.cells, &art, columns).is_empty()
    }

    /// The error that lists the likely ways to cut the image, best first.
    fn doubt(&self, scored: &[Size]) -> Diagnostic {
        let size = self.size;
        let mut tried = Vec::new();
        let mut likely = Vec::new();
        for grid in self.axes.iter().flat_map(|axes| suggest::likely_grids(axes, size, scored)) {
            if likely.len() < MOST_SUGGESTIONS && !tried.contains(&grid) && self.cuts_cleanly(grid) {
                likely.push(as_options(grid));
            }
            tried.push(grid);
        }
        if likely.is_empty() {
            likely.push(format!("{} WxH", words::option("cell")));
        }
        let mut hint =
            format!("pass {}; or {} to show it as one picture", likely.join(", or "), as_options(of_cells(size)));
        if let Some(key) = self.key {
            hint += &format!("\nif {key} is its background, also pass {} \"{key}\"", words::option("color_key"));
        }
        Diagnostic::new(format!("cannot tell how this {size} image divides into cells")).with_hint(hint)
    }
}

fn divides(cell: Size, image: Size) -> bool {
    image.width.is_multiple_of(cell.width) && image.height.is_multiple_of(cell.height)
}

fn cell([width, height]: [usize; 2]) -> Size {
    Size::new(width as u32, height as u32)
}

fn gapless(cut: GridCut) -> CellGrid {
    CellGrid { cut, margin: [0; 2], spacing: [0; 2] }
}

fn of_cells(cell: Size) -> CellGrid {
    gapless(GridCut::Cell([cell.width, cell.height]))
}
