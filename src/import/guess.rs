//! Gives the guess at a plain image's grid the files that it needs.

use std::path::{Path, PathBuf};

use super::{Format, folder::open_still};
use crate::{
    base::{Files, Result, file_names::folder_of},
    infer,
    sheet::{Cell, Sheet, SheetOptions, grid::CellGrid},
};

/// How many images on each side, in order of name, may settle a doubt.
const REACH: usize = 3;

impl Sheet {
    /// Whether this file is a still image that is surely a strip or a grid of several cells. It decodes the image.
    pub(crate) fn is_surely_a_grid(path: &Path, files: &Files) -> bool {
        Self::sure_grid(path, files).is_some()
    }

    /// The same, for a grid of one row.
    #[cfg(feature = "search")]
    pub(crate) fn is_surely_a_strip(path: &Path, files: &Files) -> bool {
        Self::sure_grid(path, files).is_some_and(|sheet| sheet.columns() == Some(sheet.cells.len()))
    }

    fn sure_grid(path: &Path, files: &Files) -> Option<Self> {
        let options = SheetOptions { still_if_unsure: true, ..SheetOptions::default() };
        Self::open(path, &options, files).ok().filter(|sheet| sheet.grid().is_some() && sheet.cells.len() > 1)
    }
}

/// The one grid that the evidence allows, which is said in the sheet's notes; `None` for a single picture.
pub(super) fn grid(path: &Path, sheet: &mut Sheet, options: &SheetOptions, files: &Files) -> Result<Option<CellGrid>> {
    let neighbours = || neighbours(path, files).unwrap_or_default();
    let (grid, note) = infer::grid::guess(path, &sheet.cells[0], options.still_if_unsure, neighbours)?;
    sheet.notes.push(note);
    Ok(grid)
}

/// The still images that are nearest to this one in its folder.
fn neighbours(path: &Path, files: &Files) -> Option<Vec<(PathBuf, Cell)>> {
    // They are no part of this sheet, so they must not count as files that it read.
    let files = files.for_another_load();
    let mut images = files.list(folder_of(path)).ok()?;
    images.retain(|image| Format::Image.matches(image));
    let own = images.iter().position(|image| image.file_name() == path.file_name())?;
    images.remove(own);
    let nearest = &images[own.saturating_sub(REACH)..images.len().min(own + REACH)];
    Some(nearest.iter().filter_map(|image| Some((image.clone(), open_still(image, &files)?))).collect())
}
