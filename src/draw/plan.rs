//! Settles, before any frame is drawn, the pixel type, the palette, the prepared cells and the still backdrop.

use std::sync::Arc;

use fearless_simd::Level;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    ArtColors, DrawList,
    art_colors::PaintedArt,
    compose::Pixel,
    deferred::DeferredCells,
    item::{Item, Paint},
    paint::PreparedCells,
    prepared::{CellKey, PreparedCell},
    survey::{CanvasSpec, Survey},
};
use crate::base::{Palette, Pixmap, Raster, Rect, Region, Rgba};

/// Everything needed to draw any of the lists that were surveyed.
pub(crate) struct DrawPlan {
    renderer: AnyRenderer,
    /// How many items at the back of every list are already in the backdrop.
    still: usize,
    pub(super) looks: Vec<PaintedArt>,
    /// Whether any frame may have a pixel that is not opaque.
    pub has_alpha: bool,
}

enum AnyRenderer {
    /// For when nothing blends and the colours fit one palette.
    Indexed(Renderer<u8>, Arc<Palette>),
    Rgba(Renderer<Rgba>),
}

/// Draws lists in one pixel type.
struct Renderer<P> {
    cells: PreparedCells<P>,
    /// The background, the still items, and frame 0 outside the clip.
    backdrop: Pixmap<P>,
}

type CellMap<P> = FxHashMap<CellKey, PreparedCell<P>>;

/// A cell in indices of its own.
struct OwnIndices {
    indices: Pixmap<u8>,
    /// The colour of each, after the paint.
    colors: Vec<Rgba>,
}

impl Survey<'_> {
    /// `outside_clip` is frame 0 unclipped, if some of it stays outside the clip.
    pub fn plan(mut self, outside_clip: &DrawList, level: Level) -> DrawPlan {
        for item in &outside_clip.items {
            self.note(item);
        }
        let has_alpha;
        let renderer = if let Some((cells, palette)) = self.indexed_cells() {
            let background = palette.find(self.canvas.background).unwrap_or(0);
            let renderer = self.renderer(cells, background, outside_clip, level);
            has_alpha = self.has_alpha(&renderer);
            AnyRenderer::Indexed(renderer, Arc::new(palette))
        } else {
            let renderer = self.renderer(self.color_cells(), self.canvas.background, outside_clip, level);
            has_alpha = self.has_alpha(&renderer);
            AnyRenderer::Rgba(renderer)
        };
        let looks = self.looks.list.iter().map(|look| PaintedArt { pixels: self.pixels(look), paint: look.paint });
        let looks = looks.chain(self.scene_looks.iter().cloned()).collect();
        DrawPlan { renderer, still: self.still.as_ref().map_or(0, Vec::len), looks, has_alpha }
    }

    fn pixels(&self, key: &CellKey) -> Arc<Pixmap> {
        self.cells[key.cell as usize].decoded().shared_pixels()
    }

    /// The cells in colour. Paint is applied as they are drawn.
    fn color_cells(&self) -> CellMap<Rgba> {
        let plain: FxHashSet<CellKey> =
            self.keys.list.iter().map(|&key| CellKey { paint: Paint::PLAIN, ..key }).collect();
        let prepare = |key: CellKey| (key, PreparedCell::new(self.pixels(&key), key.flip));
        Vec::from_iter(plain).into_par_iter().with_max_len(1).map(prepare).collect()
    }

    /// The cells as indices with their paint applied, and the palette, if nothing blends and the colours fit.
    fn indexed_cells(&self) -> Option<(CellMap<u8>, Palette)> {
        if self.blends {
            return None;
        }
        let keys = &self.keys.list;
        let own: Vec<OwnIndices> =
            keys.par_iter().with_max_len(1).map(|key| self.own_indices(key)).collect::<Option<_>>()?;

        let mut palette = Palette::with_clear();
        palette.add(self.canvas.background)?;
        let mut renumberings = Vec::new();
        for cell in &own {
            let mut shared = [0; 256];
            for (shared, &color) in shared.iter_mut().zip(&cell.colors) {
                *shared = palette.add(color)?;
            }
            renumberings.push(shared);
        }
        let prepare = |(&key, mut cell, shared): (&CellKey, OwnIndices, [u8; 256])| {
            for index in cell.indices.pixels_mut() {
                *index = shared[usize::from(*index)];
            }
            (key, PreparedCell::new(Arc::new(cell.indices), key.flip))
        };
        let cells = (keys, own, renumberings).into_par_iter().with_max_len(1).map(prepare).collect();
        Some((cells, palette))
    }

    /// `None` if the cell has too many colours, or soft alpha.
    fn own_indices(&self, key: &CellKey) -> Option<OwnIndices> {
        let art = self.pixels(key);
        let mut palette = Palette::default();
        let mut indices = Pixmap::blank(art.size());
        palette.index(art.pixels(), indices.pixels_mut())?;
        let colors: Vec<Rgba> = palette.colors().iter().map(|&color| key.paint.recolor(color)).collect();
        (!crate::base::any_soft(&colors)).then_some(OwnIndices { indices, colors })
    }

    fn renderer<P: Pixel>(
        &self,
        cells: CellMap<P>,
        background: P,
        outside_clip: &DrawList,
        level: Level,
    ) -> Renderer<P> {
        let deferred = self.deferred_art.clone().map(DeferredCells::new);
        let cells = PreparedCells { prepared: cells, deferred, level };
        let CanvasSpec { size, clip, .. } = self.canvas;
        let mut backdrop = Pixmap::from_fn(size, |_, _| background);
        if !outside_clip.items.is_empty() {
            cells.draw(&mut backdrop, &outside_clip.items, None);
            for y in clip.rows() {
                backdrop.row_mut(y)[clip.columns()].fill(background);
            }
        }
        cells.draw(&mut backdrop, self.still.as_deref().unwrap_or_default(), None);
        Renderer { cells, backdrop }
    }

    /// Whether any frame may have a pixel that is not opaque.
    fn has_alpha<P: Pixel>(&self, renderer: &Renderer<P>) -> bool {
        let is_solid = |key: &CellKey| {
            let key = CellKey { paint: if P::PAINTS { Paint::PLAIN } else { key.paint }, ..*key };
            renderer.cells.prepared.get(&key).is_some_and(|prepared| prepared.is_solid)
        };
        let is_always_covered = self.covers.as_ref().is_some_and(|covers| covers.iter().all(is_solid));
        // Looking at all of a row, without stopping early, is what vectorises.
        let is_opaque = |y| renderer.backdrop.row(y).iter().fold(true, |all, pixel| all & pixel.is_opaque());
        !is_always_covered && !self.canvas.size.rect().rows().all(is_opaque)
    }
}

impl DrawPlan {
    /// The colours of every frame, if frames are drawn in indices.
    pub fn palette(&self) -> Option<&Arc<Palette>> {
        match &self.renderer {
            AnyRenderer::Indexed(_, palette) => Some(palette),
            AnyRenderer::Rgba(_) => None,
        }
    }

    /// The colours of all the art that shows, however briefly.
    pub fn art_colors(&self) -> ArtColors {
        ArtColors::of(&self.looks)
    }

    /// A canvas with only the backdrop on it.
    pub fn backdrop(&self) -> Raster {
        match &self.renderer {
            AnyRenderer::Indexed(renderer, palette) => Raster::Indexed(renderer.backdrop.clone(), palette.clone()),
            AnyRenderer::Rgba(renderer) => Raster::Rgba(renderer.backdrop.clone()),
        }
    }

    /// Draws `list` over what is on the canvas; or, given `damage`, clears that part and draws only there.
    pub fn draw(&self, canvas: &mut Raster, list: &DrawList, damage: Option<&Region>) {
        let items = list.items.get(self.still..).unwrap_or_default();
        match (&self.renderer, canvas) {
            (AnyRenderer::Indexed(renderer, _), Raster::Indexed(canvas, _)) => renderer.draw(canvas, items, damage),
            (AnyRenderer::Rgba(renderer), Raster::Rgba(canvas)) => renderer.draw(canvas, items, damage),
            _ => unreachable!("a canvas comes from the plan that draws on it"),
        }
    }
}

impl<P: Pixel> Renderer<P> {
    fn draw(&self, canvas: &mut Pixmap<P>, items: &[Item], damage: Option<&Region>) {
        // What the first item is about to cover need not be cleared.
        let hidden = items.first().filter(|item| self.cells.hides(item)).map_or(Rect::EMPTY, |item| item.bounds);
        let mut is_whole = false;
        for rect in damage.into_iter().flat_map(Region::rects) {
            is_whole = rect == canvas.size().rect();
            if !hidden.contains(rect) {
                for y in rect.rows() {
                    canvas.row_mut(y)[rect.columns()].copy_from_slice(&self.backdrop.row(y)[rect.columns()]);
                }
            }
        }
        self.cells.draw(canvas, items, damage.filter(|_| !is_whole));
    }
}
