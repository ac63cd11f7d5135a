//! A scene's nodes as layers. A sprite is a layer by itself, and any other node is a group of the sprites below it.

use std::collections::{BTreeSet, HashMap};

use super::{scene::Scene, tree::NodeId};
use crate::{
    base::Result,
    import::{ReadRequest, layers::LayerTree},
    sheet::Layer,
};

/// What `layers` and `hide_layers` make of a scene.
#[derive(Default)]
pub(super) struct SceneLayers {
    /// As they are while the scene rests.
    pub layers: Vec<Layer>,
    /// The sprites that were chosen, if any were. Tracks may still hide them.
    pub chosen: Option<Vec<NodeId>>,
    /// Those of them that were named though the scene hides them.
    pub revealed: Vec<NodeId>,
    pub hidden: BTreeSet<NodeId>,
    /// The sprites that show at rest, once that choice is made.
    pub shown: BTreeSet<NodeId>,
}

impl SceneLayers {
    pub fn of(scene: &Scene, request: &ReadRequest) -> Result<Self> {
        let nodes = &scene.tree.nodes;
        let is_sprite = |id: NodeId| nodes[id].kind().is_sprite();
        let rests_visible = |id: NodeId| scene.tree.up_from(id).all(|id| scene.rest[id].is_visible);
        let with_groups: BTreeSet<NodeId> =
            scene.tree.sprites().flat_map(|sprite| scene.tree.up_from(sprite)).collect();
        let ids: Vec<NodeId> = with_groups.into_iter().filter(|&id| id != 0 || is_sprite(id)).collect();
        if ids.is_empty() {
            return Ok(Self::default());
        }

        let mut tree = LayerTree::default();
        let mut group_of_node = HashMap::new();
        for (number, &id) in ids.iter().enumerate() {
            let group = scene.tree.up_from(id).find_map(|above| group_of_node.get(&above).copied());
            tree.add(&nodes[id].name, group)?.path = scene.tree.path(id);
            if !is_sprite(id) {
                group_of_node.insert(id, number);
            }
        }
        let allowed = tree.choose(request.layers, request.hide_layers)?;
        for (layer, &id) in tree.nodes.iter_mut().zip(&ids) {
            layer.visible =
                if is_sprite(id) && request.layers.is_empty() { rests_visible(id) } else { scene.rest[id].is_visible };
        }
        let layers = tree.choose(request.layers, request.hide_layers)?;
        let sprites_where = |wanted: &dyn Fn(usize) -> bool| -> Vec<NodeId> {
            (0..ids.len())
                .filter(|&number| is_sprite(ids[number]) && wanted(number))
                .map(|number| ids[number])
                .collect()
        };
        Ok(Self {
            chosen: (!request.layers.is_empty()).then(|| sprites_where(&|number| allowed[number].visible)),
            revealed: sprites_where(&|number| layers[number].visible && !rests_visible(ids[number])),
            hidden: sprites_where(&|number| !allowed[number].visible).into_iter().collect(),
            shown: sprites_where(&|number| layers[number].visible).into_iter().collect(),
            layers,
        })
    }
}
