//! Puts frames together again that were exported one layer at a time.

use std::collections::HashMap;

use super::meta::ExportedLayer;
use crate::{
    base::{Affine, Result},
    import::{ReadRequest, layers::LayerTree},
    sheet::{
        Sheet,
        blend::LayerBlend,
        parts::{Part, PartCells, Picture, Sampling},
    },
};

/// A frame that is made of layers.
#[derive(Clone, Debug)]
pub(super) struct LayerStack {
    /// The cell that it will be.
    pub cell: usize,
    /// The numbers of a layer and of its cell, bottom first.
    pub cels: Vec<(usize, usize)>,
}

/// Gives `sheet` its layers, and makes each stack's cell of those that `request` chooses.
///
/// `listed` is empty, or has an entry for each of `names`.
pub(super) fn flatten(
    sheet: &mut Sheet,
    names: &[String],
    listed: &[ExportedLayer],
    stacks: &[LayerStack],
    request: &ReadRequest,
) -> Result<()> {
    let mut layers = LayerTree::default();
    let mut blends = Vec::new();
    let mut group_named = HashMap::new();
    for (number, name) in names.iter().enumerate() {
        let listed = listed.get(number);
        let group = listed.and_then(|layer| group_named.get(layer.group.as_ref()?)).copied();
        layers.add(name, group)?;

        let mode = listed.and_then(|layer| layer.blend_mode.as_deref());
        // Only groups have no blend mode.
        if mode.is_none() {
            group_named.insert(name, number);
        }
        let mode = mode.unwrap_or("normal");
        let blend = LayerBlend::from_name(mode);
        blends.push(blend.ok_or_else(|| format!("layer `{name}` has the unknown blend mode `{mode}`"))?);
    }

    sheet.layers = layers.choose(request.layers, request.hide_layers)?;
    let mut maker = PartCells::new(request.files, request.path);
    for stack in stacks {
        let mut drawn = Vec::new();
        for &(layer, cell) in stack.cels.iter().filter(|&&(layer, _)| sheet.layers[layer].visible) {
            let part = Part::of(Picture::new(sheet.cells[cell].clone()), Affine::IDENTITY, Sampling::Nearest);
            drawn.push(Part { blend: blends[layer], ..part });
        }
        let cell = &mut sheet.cells_mut()[stack.cell];
        *cell = cell.with_pixels_of(maker.cell(drawn, cell.size.rect())?);
    }
    Ok(())
}
