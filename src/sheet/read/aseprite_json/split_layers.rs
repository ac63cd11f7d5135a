//! Puts frames together again that were exported one layer at a time.

use std::{collections::HashMap, path::Path, sync::Arc};

use super::meta::ExportedLayer;
use crate::{
    base::{Files, Pixmap, Rect, Result, limits},
    sheet::{
        Art, Sheet,
        cost::Cost,
        read::aseprite::{
            blend::LayerBlend,
            layers::{self, LayerNode},
        },
    },
};

/// The layers of an export, and the cells that wait to be made of them once the user's choice of layers is known.
#[derive(Clone, Debug)]
pub struct SplitLayers {
    path: Arc<Path>,
    layers: Vec<LayerNode>,
    /// One for each of `layers`.
    blends: Vec<LayerBlend>,
    stacks: Vec<LayerStack>,
}

/// A frame that is made of layers.
#[derive(Clone, Debug)]
pub(super) struct LayerStack {
    /// The cell that it will be.
    pub cell: usize,
    /// The numbers of a layer and of its cell, bottom first.
    pub cels: Vec<(usize, usize)>,
}

impl SplitLayers {
    /// `listed` is empty, or has an entry for each of `names`.
    pub(super) fn new(
        path: &Path,
        names: &[String],
        listed: &[ExportedLayer],
        stacks: Vec<LayerStack>,
    ) -> Result<Self> {
        let mut layers: Vec<LayerNode> = Vec::new();
        let mut blends = Vec::new();
        let mut last_named = HashMap::new();
        let mut path_bytes = 0;
        for (number, name) in names.iter().enumerate() {
            let listed = listed.get(number);
            let group = listed.and_then(|layer| last_named.get(layer.group.as_ref()?)).copied();
            let layer = LayerNode::new(name.clone(), group.map(|group: usize| (group, &layers[group])));
            path_bytes += layer.path.len() as u64;
            limits::TEXT.check(path_bytes)?;
            limits::NESTING.check(layer.groups.len() as u64)?;
            layers.push(layer);

            let mode = listed.and_then(|layer| layer.blend_mode.as_deref());
            if mode.is_none() {
                last_named.insert(name, number);
            }
            let mode = mode.unwrap_or("normal");
            let blend = LayerBlend::from_name(mode);
            blends.push(blend.ok_or_else(|| format!("layer `{name}` has the unknown blend mode `{mode}`"))?);
        }
        Ok(Self { path: path.into(), layers, blends, stacks })
    }

    /// Gives `sheet` its layers, and makes each stack's cell of those that are chosen.
    pub fn flatten(&self, sheet: &mut Sheet, shown: &[String], hidden: &[String], files: &Files) -> Result<()> {
        let layers: Vec<&LayerNode> = self.layers.iter().collect();
        sheet.layers = layers::choose(&layers, shown, hidden)?;
        for stack in &self.stacks {
            let drawn = stack.cels.iter().filter(|&&(layer, _)| sheet.layers[layer].visible);
            let cels: Vec<_> = drawn.map(|&(layer, cell)| (sheet.cells[cell].clone(), self.blends[layer])).collect();
            let cell = &mut sheet.cells_mut()[stack.cell];
            let size = cell.size;
            let flat = cell.with_art(move || {
                let mut bounds = Rect::EMPTY;
                for (cell, _) in &cels {
                    bounds = bounds.union(cell.art()?.rect());
                }
                let mut canvas = Pixmap::blank(bounds.size());
                for (cell, blend) in &cels {
                    let art = cell.art()?;
                    if !art.rect().is_empty() {
                        blend.draw(&mut canvas, art.pixels(), art.rect().shifted(-bounds.left, -bounds.top), u8::MAX);
                    }
                }
                Ok(Art::new(canvas, bounds.left, bounds.top, size))
            });
            *cell = flat.costing(Cost::new(files, self.path.clone(), size, 1));
        }
        Ok(())
    }
}
