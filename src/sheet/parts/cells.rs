//! Makes cells from trees of parts.

use std::{path::Path, sync::Arc};

use rustc_hash::FxHashMap;

use super::{ColorTransform, Content, Extent, Part, draw, filter::FloatPixel, placed::PlacedPicture};
use crate::{
    base::{Affine, Files, Rect, Rgba, Size, Vec2, limits},
    sheet::{Art, Cell, blend::LayerBlend, cost::Cost},
};

/// The limit on decoded art bounds drawing time too: this much overdraw counts as one more copy of a cell.
const OVERDRAW_PER_COPY: u64 = 32;
/// Once a file's cells take this much, the rest are drawn when a frame needs them, and not kept.
const KEPT_BYTES: u64 = 256 << 20;

/// The cells of one file. Those that show the same share their pixels.
pub(crate) struct PartCells {
    files: Files,
    path: Arc<Path>,
    /// By their parts, measured from their own corners, and their sizes.
    made: FxHashMap<(Arc<[Part]>, Size), Cell>,
    /// How many parts those hold, at every depth.
    parts: u64,
    /// What drawing them all counts toward the limit on decoded art.
    pub bytes: u64,
}

impl PartCells {
    pub fn new(files: &Files, path: &Path) -> Self {
        Self { files: files.clone(), path: path.into(), made: FxHashMap::default(), parts: 0, bytes: 0 }
    }

    /// A cell that shows `cell_box` of these parts, with their origin for its pivot. It is drawn when first needed.
    pub fn cell(&mut self, mut parts: Vec<Part>, cell_box: Rect) -> Result<Cell, String> {
        let edges = [cell_box.left, cell_box.top, cell_box.right, cell_box.bottom];
        if edges.iter().any(|edge| u64::from(edge.unsigned_abs()) > limits::IMAGE_SIDE.most) {
            return Err(limits::IMAGE_SIDE.refusal("a sprite's distance from the origin"));
        }
        let size = limits::picture(cell_box.size().width.into(), cell_box.size().height.into())?;
        let pivot = Vec2::new((-cell_box.left).into(), (-cell_box.top).into());
        for part in &mut parts {
            part.transform = part.transform.shifted(pivot);
        }
        let mut cell = match lone_picture(&parts, size) {
            Some(cell) => cell.clone(),
            None => self.drawn_once(parts.into(), size)?,
        };
        cell.pivot = Some(pivot.to_array());
        Ok(cell)
    }

    fn drawn_once(&mut self, parts: Arc<[Part]>, size: Size) -> Result<Cell, String> {
        let key = (parts.clone(), size);
        if let Some(cell) = self.made.get(&key) {
            return Ok(cell.clone());
        }
        let cell = self.drawn(parts, size)?;
        self.made.insert(key, cell.clone());
        Ok(cell)
    }

    fn drawn(&mut self, parts: Arc<[Part]>, size: Size) -> Result<Cell, String> {
        let extent = Extent::of(&parts, &Affine::IDENTITY);
        self.parts += extent.parts;
        limits::VALUES.check(self.parts)?;
        limits::ART.check(extent.pixels.saturating_mul(size_of::<FloatPixel>() as u64))?;
        let drawn = extent.bounds.intersection(size.rect());
        let area = drawn.size().area() as u64;
        let copies = 1 + extent.pixels / area.max(1) / OVERDRAW_PER_COPY;
        self.bytes += copies * area * size_of::<Rgba>() as u64;

        let mut cell;
        if self.bytes <= KEPT_BYTES {
            cell =
                Cell::new("", size, move || Ok(Art::new(draw::picture(&parts, drawn)?, drawn.left, drawn.top, size)));
        } else {
            cell = Cell::drawn(size, move |rect| draw::picture(&parts, rect));
            cell.is_deferred = true;
        }
        Ok(cell.with_cost(Cost::new(&self.files, self.path.clone(), drawn.size(), copies as usize)))
    }
}

/// The picture that is all there is to a cell of this size, and so needs no drawing.
fn lone_picture(parts: &[Part], size: Size) -> Option<&Cell> {
    let [Part { transform, color, blend: LayerBlend::Normal, content: Content::Picture(picture, sampling) }] = parts
    else {
        return None;
    };
    let fills_cell =
        picture.size == size && PlacedPicture::new(size, transform, *sampling).plain_corner() == Some([0; 2]);
    (fills_cell && *color == ColorTransform::IDENTITY).then_some(picture)
}
