//! Finds the pixels of an image that no cell shows, so that they are not left out of a comparison.

use std::{collections::HashSet, path::Path};

use super::{Entry, Project, load::patches};
use crate::{
    base::{Files, Pixmap, Rect, Rgba, Size},
    import::open_still,
    sheet::{Art, Sheet},
};

/// Packers repeat the edge of a frame for a pixel or two, so that filtering does not pull in its neighbour.
const MOST_EXTRUSION: usize = 8;

impl Project {
    /// What is drawn in an image outside the cells of the inputs that `count`.
    ///
    /// It is `None` if they show none of it, or if it is no still image that can be decoded.
    pub fn unshown_art(&self, image: &Entry, counts: impl Fn(&Entry) -> bool) -> Option<Art> {
        let users = self.inputs_using(image).filter(|user| counts(user));
        let shown = users.filter_map(|user| user.shows.get(&image.identity)).flatten().copied().collect();
        unshown_art(&image.path, &shown, &self.files)
    }
}

/// Whether something is drawn in an image that is in no cell of the `sheet` which was cut from it.
pub(crate) fn leaves_art_out(sheet: &Sheet, image: &Path, files: &Files) -> bool {
    let shown = patches(sheet).into_values().flatten().collect();
    !sheet.is_picture() && unshown_art(image, &shown, files).is_some_and(|art| !art.rect().is_empty())
}

fn unshown_art(image: &Path, shown: &HashSet<Rect>, files: &Files) -> Option<Art> {
    if shown.is_empty() {
        return None;
    }
    let image = open_still(image, &files.for_another_load())?;
    if cover(shown, image.size) {
        return Some(Art::default());
    }
    let mut pixels = image.to_pixmap().ok()?;
    let extruded: Vec<Rect> = shown.iter().map(|&rect| with_extrusion(rect, &pixels)).collect();
    for rect in extruded {
        fill(&mut pixels, rect, Rgba::CLEAR);
    }
    Some(Art::whole(pixels))
}

/// Whether rectangles leave nothing of an image out, so that it need not be decoded.
fn cover(rects: &HashSet<Rect>, size: Size) -> bool {
    if rects.iter().map(|rect| rect.size().area()).sum::<usize>() < size.area() {
        return false;
    }
    let mut mask = Pixmap::<u8>::blank(size);
    for &rect in rects {
        fill(&mut mask, rect, 1);
    }
    !mask.pixels().contains(&0)
}

fn fill<P: bytemuck::Pod + PartialEq>(pixels: &mut Pixmap<P>, rect: Rect, value: P) {
    let rect = rect.intersection(pixels.size().rect());
    for y in rect.rows() {
        pixels.row_mut(y)[rect.columns()].fill(value);
    }
}

/// A frame, with the columns and then the rows around it that only repeat its edges.
fn with_extrusion(frame: Rect, image: &Pixmap) -> Rect {
    let whole = image.size().rect();
    let mut rect = frame.intersection(whole);
    for [x, y] in [[-1, 0], [1, 0], [0, -1], [0, 1]] {
        for _ in 0..MOST_EXTRUSION {
            let next_line = match [x, y] {
                [-1, _] => Rect { left: rect.left - 1, right: rect.left, ..rect },
                [1, _] => Rect { left: rect.right, right: rect.right + 1, ..rect },
                [_, -1] => Rect { top: rect.top - 1, bottom: rect.top, ..rect },
                _ => Rect { top: rect.bottom, bottom: rect.bottom + 1, ..rect },
            };
            let edge = next_line.shifted(-x, -y);
            if next_line.is_empty() || !whole.contains(next_line) || image.cropped(next_line) != image.cropped(edge) {
                break;
            }
            rect = rect.union(next_line);
        }
    }
    rect
}
