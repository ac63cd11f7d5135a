//! Settles a doubt by the cells of the images beside this one, which are mostly of the same character.

use std::path::Path;

use super::{GridFinding, ImageEvidence, divides};
use crate::{
    base::{Files, Size},
    sheet::{
        Sheet,
        read::{self, ReadRequest},
    },
};

/// How many images on each side, in order of name, are asked.
const REACH: usize = 3;
/// One image may agree by chance.
const LEAST_AGREEING: usize = 2;

/// The one of `contenders` that the nearest images are surely cut into, unless any of them speaks for another.
pub(super) fn shared_cell(path: &Path, contenders: &[Size], files: &Files) -> Option<Size> {
    if contenders.is_empty() {
        return None;
    }
    // They are no part of this sheet, so they must not count as files that it read.
    let files = files.for_another_load();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut images = files.list(folder).ok()?;
    images.retain(|image| Sheet::is_picture_file(image));
    let own = images.iter().position(|image| image.file_name() == path.file_name())?;
    images.remove(own);
    let nearest = &images[own.saturating_sub(REACH)..images.len().min(own + REACH)];

    let cells: Vec<Size> = nearest.iter().filter_map(|image| sure_cell(image, contenders, &files)).collect();
    let is_unanimous = cells.len() >= LEAST_AGREEING && cells.iter().all(|&cell| cell == cells[0]);
    is_unanimous.then(|| cells[0]).filter(|cell| contenders.contains(cell))
}

/// The cell of an image by itself. One that no contender could cut is unrelated, and is not decoded.
fn sure_cell(path: &Path, contenders: &[Size], files: &Files) -> Option<Size> {
    let sheet = read::read(&ReadRequest { path, files, layers: &[], hide_layers: &[] }).ok()?;
    let [image] = sheet.cells() else { return None };
    if !contenders.iter().any(|&cell| divides(cell, image.size)) {
        return None;
    }
    match ImageEvidence::of(image).ok()?.finding(path) {
        GridFinding::Cell(cell, _) => Some(cell),
        _ => None,
    }
}
