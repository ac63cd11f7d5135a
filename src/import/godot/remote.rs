//! RemoteTransform2Ds, each of which gives its transform to another node.

use rustc_hash::FxHashMap;

use super::tree::{NodeId, SceneTree};
use crate::base::{Affine, Vec2};

/// Those of one scene.
#[derive(Default)]
pub(super) struct Remotes {
    /// By the node that each moves.
    pub mover_of: FxHashMap<NodeId, Remote>,
    moved_by: FxHashMap<NodeId, NodeId>,
}

pub(super) struct Remote {
    pub node: NodeId,
    /// Whether it gives its transform in the scene, and not the one in its parent.
    pub is_global: bool,
    gives_position: bool,
    gives_rotation: bool,
    gives_scale: bool,
}

impl Remotes {
    pub fn of(tree: &SceneTree) -> Self {
        let mut remotes = Self::default();
        for (id, node) in tree.nodes.iter().enumerate().filter(|(_, node)| node.class == "RemoteTransform2D") {
            let moved = node.get("remote_path").and_then(|path| tree.follow(id, path.value.node_path()?));
            let Some(moved) = moved.filter(|&moved| tree.up_from(id).all(|above| above != moved)) else { continue };
            let is_on = |key| node.get(key).is_none_or(|flag| flag.value.word() != Some("false"));
            let remote = Remote {
                node: id,
                is_global: is_on("use_global_coordinates"),
                gives_position: is_on("update_position"),
                gives_rotation: is_on("update_rotation"),
                gives_scale: is_on("update_scale"),
            };
            remotes.mover_of.insert(moved, remote);
            remotes.moved_by.insert(id, moved);
        }
        remotes
    }

    pub fn moved_by(&self, node: NodeId) -> Option<NodeId> {
        self.moved_by.get(&node).copied()
    }
}

impl Remote {
    /// A node's `own` transform, with the parts of the `given` one that this passes on.
    pub fn applied(&self, own: Affine, given: Affine) -> Affine {
        let choose = |is_given: bool| if is_given { given } else { own };
        let [turned, scaled] = [self.gives_rotation, self.gives_scale].map(choose);
        let shift = choose(self.gives_position).shift;
        if self.gives_rotation == self.gives_scale || turned.x == Vec2::ZERO {
            return Affine { shift, ..turned };
        }
        // As in Godot, a mirror counts as a negative scale in y.
        let mirror = (scaled.x.x * scaled.y.y - scaled.x.y * scaled.y.x).signum();
        let right = turned.x / turned.x.length();
        Affine { x: right * scaled.x.length(), y: Vec2::new(-right.y, right.x) * (mirror * scaled.y.length()), shift }
    }
}
