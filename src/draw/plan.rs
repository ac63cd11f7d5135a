//! Settles, before any frame is drawn, the pixel type, the palette, the stamps and the still backdrop.

use std::sync::Arc;

use fearless_simd::Level;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    DrawList,
    compose::Pixel,
    item::{Item, Paint},
    paint::PreparedCells,
    prepared::{CellKey, PreparedCell},
    survey::{Backing, Survey},
};
use crate::base::{Palette, Pixmap, Raster, Rect, Region, Rgba};

type Prepared<P> = Vec<(CellKey, PreparedCell<P>)>;

impl Survey<'_> {
    /// `surround` is frame 0 unclipped, if some of it stays outside the clip.
    pub fn plan(mut self, surround: &DrawList, level: Level) -> Plan {
        surround.items.iter().for_each(|item| self.note(item));
        let still = self.still.as_ref().map_or(0, Vec::len);
        let (renderer, has_alpha) = match self.indexed_stamps() {
            Some((stamps, palette, background)) => {
                let (renderer, has_alpha) = self.renderer(stamps, background, surround, level);
                (AnyRenderer::Indexed(renderer, Arc::new(palette)), has_alpha)
            }
            None => {
                let plain = self.stamps.iter().map(|&key| CellKey { paint: Paint::PLAIN, ..key });
                let plain = Vec::from_iter(FxHashSet::from_iter(plain)).into_par_iter().with_max_len(1);
                let prepared = |key: CellKey| {
                    (key, PreparedCell::new(self.cells[key.cell as usize].decoded().shared_pixels(), key.flip))
                };
                let (renderer, has_alpha) =
                    self.renderer(plain.map(prepared).collect(), self.backing.background, surround, level);
                (AnyRenderer::Rgba(renderer), has_alpha)
            }
        };
        Plan { renderer, still, has_alpha }
    }

    /// The stamps as indices, the palette and the background's index, if nothing blends and the colours fit.
    fn indexed_stamps(&self) -> Option<(Prepared<u8>, Palette, u8)> {
        (!self.blends).then_some(())?;
        let own_indices = |key: &CellKey| {
            let (art, mut own) = (self.cells[key.cell as usize].decoded().pixels(), Palette::default());
            let mut indices = Pixmap::blank(art.size());
            own.index(art.pixels(), indices.pixels_mut())?;
            let colors: Vec<Rgba> = own.colors().iter().map(|&color| key.paint.recolor(color)).collect();
            colors.iter().all(|color| matches!(color.a, 0 | 255)).then_some((indices, colors))
        };
        let indexed: Vec<(Pixmap<u8>, Vec<Rgba>)> =
            self.stamps.par_iter().with_max_len(1).map(own_indices).collect::<Option<_>>()?;
        let mut palette = Palette::with_clear();
        let background = palette.add(self.backing.background)?;
        let renumberings = indexed.iter().map(|(_, colors)| colors.iter().map(|&color| palette.add(color)).collect());
        let renumberings: Vec<Vec<u8>> = renumberings.collect::<Option<_>>()?;
        let stamps = (&self.stamps, indexed, renumberings).into_par_iter().with_max_len(1).map(
            |(&key, (mut indices, _), mut shared)| {
                shared.resize(256, 0);
                let shared = &shared[..256];
                indices.pixels_mut().iter_mut().for_each(|index| *index = shared[usize::from(*index)]);
                (key, PreparedCell::new(Arc::new(indices), key.flip))
            },
        );
        Some((stamps.collect(), palette, background))
    }

    /// Draws the backdrop, and says whether any frame may have a pixel that is not opaque.
    fn renderer<P: Pixel>(
        &self,
        stamps: Prepared<P>,
        background: P,
        surround: &DrawList,
        level: Level,
    ) -> (Renderer<P>, bool) {
        let stamps = PreparedCells { stamps: stamps.into_iter().collect(), level };
        let Backing { size, clip, .. } = self.backing;
        let mut backdrop = Pixmap::from_fn(size, |_, _| background);
        if !surround.items.is_empty() {
            stamps.draw(&mut backdrop, &surround.items, None);
            clip.rows().for_each(|y| backdrop.row_mut(y)[clip.columns()].fill(background));
        }
        stamps.draw(&mut backdrop, self.still.as_deref().unwrap_or_default(), None);
        let is_solid = |key: &CellKey| {
            let key = CellKey { paint: if P::PAINTS { Paint::PLAIN } else { key.paint }, ..*key };
            stamps.stamps.get(&key).is_some_and(|prepared| prepared.is_solid)
        };
        let covered = self.covers.as_ref().is_some_and(|covers| covers.iter().all(is_solid));
        let opaque = covered
            || backdrop.pixels().chunks(256).all(|chunk| chunk.iter().fold(true, |all, pixel| all & pixel.is_opaque()));
        (Renderer { stamps, backdrop }, !opaque)
    }
}

struct Renderer<P> {
    stamps: PreparedCells<P>,
    /// The background, the still items, and frame 0 outside the clip.
    backdrop: Pixmap<P>,
}

enum AnyRenderer {
    Indexed(Renderer<u8>, Arc<Palette>),
    Rgba(Renderer<Rgba>),
}

/// Everything needed to draw any of the lists that were surveyed.
pub(crate) struct Plan {
    renderer: AnyRenderer,
    /// How many items at the back of every list are already in the backdrop.
    still: usize,
    /// Whether any frame may have a pixel that is not opaque.
    pub has_alpha: bool,
}

impl Plan {
    /// The colours of every frame, if frames are drawn in indices.
    pub fn palette(&self) -> Option<&Arc<Palette>> {
        match &self.renderer {
            AnyRenderer::Indexed(_, palette) => Some(palette),
            AnyRenderer::Rgba(_) => None,
        }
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
        let hidden = items.first().filter(|item| self.stamps.hides(item)).map_or(Rect::EMPTY, |item| item.bounds);
        let mut is_whole = false;
        for rect in damage.into_iter().flat_map(Region::rects) {
            is_whole = rect == canvas.size().rect();
            if !hidden.contains(rect) {
                let columns = || rect.columns();
                rect.rows()
                    .for_each(|y| canvas.row_mut(y)[columns()].copy_from_slice(&self.backdrop.row(y)[columns()]));
            }
        }
        self.stamps.draw(canvas, items, damage.filter(|_| !is_whole));
    }
}
