//! Chooses among likely cell sizes by the images in the same folder, which mostly show the same character.

use std::path::Path;

use super::{GridFinding, ImageEvidence, divides};
use crate::{
    base::{Files, Size, file_names::folder_of},
    import,
    import::ReadRequest,
    sheet::Sheet,
};

/// How many images on each side, in order of name, are looked at.
const REACH: usize = 3;
/// One image may agree by chance.
const LEAST_AGREEING: usize = 2;

/// The one of `candidates` that the nearest images are surely cut into, unless any of them has another cell.
pub(super) fn shared_cell(path: &Path, candidates: &[Size], files: &Files) -> Option<Size> {
    if candidates.is_empty() {
        return None;
    }
    // They are no part of this sheet, so they must not count as files that it read.
    let files = files.for_another_load();
    let mut images = files.list(folder_of(path)).ok()?;
    images.retain(|image| Sheet::is_picture_file(image));
    let own = images.iter().position(|image| image.file_name() == path.file_name())?;
    images.remove(own);
    let nearest = &images[own.saturating_sub(REACH)..images.len().min(own + REACH)];

    let cells: Vec<Size> = nearest.iter().filter_map(|image| sure_cell(image, candidates, &files)).collect();
    let is_unanimous = cells.len() >= LEAST_AGREEING && cells.iter().all(|&cell| cell == cells[0]);
    is_unanimous.then(|| cells[0]).filter(|cell| candidates.contains(cell))
}

/// The cell of an image by itself. One that no candidate could cut is unrelated, and is not decoded.
fn sure_cell(path: &Path, candidates: &[Size], files: &Files) -> Option<Size> {
    let sheet = import::read(&ReadRequest::whole_file(path, files)).ok()?;
    let [image] = sheet.cells() else { return None };
    if !candidates.iter().any(|&cell| divides(cell, image.size)) {
        return None;
    }
    match ImageEvidence::of(image).ok()?.finding(path) {
        GridFinding::Cell(cell, _) => Some(cell),
        _ => None,
    }
}
