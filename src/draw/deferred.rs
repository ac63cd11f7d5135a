//! Cells whose pixels are made only when a frame needs them, so that their number and size cost no memory.

use std::{
    any::Any,
    sync::{Arc, Mutex},
};

use rustc_hash::FxHashMap;

use super::{compose::Pixel, item::DeferredShape, prepared::PreparedCell};
use crate::{
    base::{Pixmap, Rect, lock},
    sprite::CellId,
};

/// Pictures are kept for reuse until they have this many pixels, which holds every frame of a small loop.
const CACHED_PIXELS: usize = 4 << 20;
/// What a cached picture costs however small it is, counted in pixels.
const PICTURE_OVERHEAD: usize = 256;

/// Makes the pixels of deferred cells.
pub(crate) trait DeferredArt: Send + Sync {
    /// The part of a cell within `window`, at a frame if the cell is a scene.
    fn picture(&self, cell: CellId, frame: usize, window: Rect) -> Pixmap;
}

/// Prepares deferred cells for drawing, and remembers the latest.
pub(super) struct DeferredCells<P> {
    art: Arc<dyn DeferredArt>,
    cache: Mutex<PictureCache<P>>,
}

/// A cell, a frame of it, a window on that, and how it is mirrored.
type PictureKey = (CellId, usize, Rect, [bool; 2]);

struct PictureCache<P> {
    pictures: FxHashMap<PictureKey, Arc<PreparedCell<P>>>,
    /// What they count for, against [`CACHED_PIXELS`].
    pixels: usize,
}

impl<P: Pixel> DeferredCells<P> {
    pub fn new(art: Arc<dyn DeferredArt>) -> Self {
        Self { art, cache: Mutex::new(PictureCache { pictures: FxHashMap::default(), pixels: 0 }) }
    }

    /// `None` on a canvas of indices, which a plan with a deferred item never has.
    pub fn prepare(&self, cell: CellId, shown: &DeferredShape) -> Option<Arc<PreparedCell<P>>> {
        let flip = shown.shape.flip();
        let key = (cell, shown.frame, shown.window, flip);
        if let Some(known) = lock(&self.cache).pictures.get(&key) {
            return Some(known.clone());
        }
        let picture: Box<dyn Any> = Box::new(self.art.picture(cell, shown.frame, shown.window));
        let picture: Box<Pixmap<P>> = picture.downcast().ok()?;
        let prepared = Arc::new(PreparedCell::new(picture.into(), flip));

        let pixels = shown.window.size().area() + PICTURE_OVERHEAD;
        let mut cache = lock(&self.cache);
        if cache.pixels + pixels > CACHED_PIXELS {
            cache.pictures.clear();
            cache.pixels = 0;
        }
        cache.pictures.insert(key, prepared.clone());
        cache.pixels += pixels;
        Some(prepared)
    }
}
