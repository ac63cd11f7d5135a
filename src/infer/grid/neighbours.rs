//! Chooses among likely cell sizes by the images in the same folder, which mostly show the same character.

use std::path::{Path, PathBuf};

use super::{GridFinding, ImageEvidence, divides};
use crate::{base::Size, sheet::Cell};

/// One image may agree by chance.
const LEAST_AGREEING: usize = 2;

/// The one of `candidates` that the `neighbours` are surely cut into, unless any of them has another cell.
pub(super) fn shared_cell(candidates: &[Size], neighbours: impl FnOnce() -> Vec<(PathBuf, Cell)>) -> Option<Size> {
    if candidates.is_empty() {
        return None;
    }
    let cells: Vec<Size> =
        neighbours().into_iter().filter_map(|(path, image)| sure_cell(&path, &image, candidates)).collect();
    let is_unanimous = cells.len() >= LEAST_AGREEING && cells.iter().all(|&cell| cell == cells[0]);
    is_unanimous.then(|| cells[0]).filter(|cell| candidates.contains(cell))
}

/// The cell of an image by itself. One that no candidate could cut is unrelated, and is not decoded.
fn sure_cell(path: &Path, image: &Cell, candidates: &[Size]) -> Option<Size> {
    if !candidates.iter().any(|&cell| divides(cell, image.size)) {
        return None;
    }
    match ImageEvidence::of(image).ok()?.finding(path) {
        GridFinding::Cell(cell, _) => Some(cell),
        _ => None,
    }
}
