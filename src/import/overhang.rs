//! Makes room for art that reaches outside its frame's stated size, which game engines draw in full.

use std::collections::HashMap;

use crate::{
    base::Rect,
    sheet::{Art, Cell, Sheet},
};

/// The cells that were cut larger than their stated size, by number.
///
/// Each has its box, measured from the stated top-left corner, as its pivot still is.
pub(super) type Overhangs = HashMap<usize, Rect>;

/// Gives all the cells that play with an enlarged one the same box, so that their stated corners stay together.
pub(super) fn align(sheet: &mut Sheet, overhangs: &Overhangs) {
    if overhangs.is_empty() {
        return;
    }
    let own_box = |number: usize| overhangs.get(&number).copied().unwrap_or(sheet.cells[number].size.rect());
    let own_boxes: Vec<Rect> = (0..sheet.cells.len()).map(own_box).collect();
    let mut boxes = own_boxes.clone();
    for group in playing_together(sheet, &own_boxes) {
        if group.iter().any(|number| overhangs.contains_key(number)) {
            let shared = group.iter().fold(Rect::EMPTY, |shared, &number| shared.union(own_boxes[number]));
            for number in group {
                boxes[number] = boxes[number].union(shared);
            }
        }
    }
    for (number, cell) in sheet.cells_mut().iter_mut().enumerate() {
        let new_box = boxes[number];
        if new_box != own_boxes[number] {
            *cell = padded(cell, own_boxes[number], new_box);
        }
        cell.pivot = cell.pivot.map(|[x, y]| [x - f64::from(new_box.left), y - f64::from(new_box.top)]);
    }
}

/// The cells of each sequence. With none, all the cells play as one, unless their sizes show them to be unrelated.
fn playing_together(sheet: &Sheet, boxes: &[Rect]) -> Vec<Vec<usize>> {
    if !sheet.sequences.is_empty() {
        return sheet.sequences.iter().map(|sequence| sequence.steps.iter().map(|step| step.cell).collect()).collect();
    }
    // Frames of one animation state the same size, so at least half of them have just the box that all share.
    let common = boxes.iter().copied().reduce(Rect::intersection).unwrap_or(Rect::EMPTY);
    let alike = boxes.iter().filter(|&&each| each == common).count();
    let are_related = 2 * alike >= boxes.len();
    if are_related { vec![(0..boxes.len()).collect()] } else { Vec::new() }
}

/// The same picture in a box that holds its own.
fn padded(cell: &Cell, own_box: Rect, new_box: Rect) -> Cell {
    let size = new_box.size();
    let x = own_box.left - new_box.left;
    let y = own_box.top - new_box.top;
    let mut padded = cell.part(&cell.name, size, cell.size.rect(), move |pixels| Art::new(pixels, x, y, size));
    padded.pivot = cell.pivot;
    padded.duration = cell.duration;
    padded
}
