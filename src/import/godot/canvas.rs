//! Which sprites Godot draws from the states of their nodes: where, in what colour, and in what order.

use std::array::from_fn;

use rustc_hash::FxHashMap;

use super::{
    node::NodeState,
    property::Material,
    remote::Remotes,
    repeat::TextureRepeat,
    tree::{NodeId, SceneTree},
};
use crate::base::{Affine, Vec2};

/// Some sprites of a scene, and the nodes on the way to them.
pub(super) struct Canvas<'a> {
    tree: &'a SceneTree,
    /// In order.
    sprites: Vec<NodeId>,
    /// With those on the way.
    pub node_count: usize,
    /// The children that lead to those sprites, by their parents. Nodes without a parent are under `None`.
    branches: FxHashMap<Option<NodeId>, Vec<NodeId>>,
    remotes: &'a Remotes,
    /// Where the scene's root rests. That is only where it was left in the editor, so it counts as the origin.
    root_position: Vec2,
}

/// A node with all that it inherits.
#[derive(Clone, Copy)]
pub(super) struct CanvasItem {
    pub node: NodeId,
    pub color: [f64; 4],
    pub material: Material,
    /// Whether its texture is filtered; `None` leaves that to the project.
    pub is_smooth: Option<bool>,
    pub repeat: Option<TextureRepeat>,
    is_visible: bool,
    z_index: f64,
}

impl<'a> Canvas<'a> {
    pub fn new(tree: &'a SceneTree, remotes: &'a Remotes, rest: &[NodeState], mut sprites: Vec<NodeId>) -> Self {
        sprites.sort_unstable();
        let mut on_the_way: Vec<NodeId> = sprites.iter().flat_map(|&sprite| tree.up_from(sprite)).collect();
        on_the_way.sort_unstable_by_key(|&id| (tree.nodes[id].index, id));
        on_the_way.dedup();
        let node_count = on_the_way.len();
        let mut branches: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for id in on_the_way {
            branches.entry(tree.nodes[id].parent).or_default().push(id);
        }
        let root_position = rest.first().map_or(Vec2::ZERO, |root| root.position.into());
        Self { tree, sprites, node_count, branches, remotes, root_position }
    }

    /// The sprites that show, from back to front, each with its own `self_modulate` in its colour.
    pub fn items(&self, states: &[NodeState]) -> Vec<CanvasItem> {
        let mut items = Vec::new();
        for &top in self.branches.get(&None).into_iter().flatten() {
            self.add(self.inherit(top, None, states), states, &mut items);
        }
        items.retain(|item| item.is_visible && self.sprites.binary_search(&item.node).is_ok());
        items.sort_by(|a, b| a.z_index.total_cmp(&b.z_index));
        for item in &mut items {
            item.color = times(item.color, states[item.node].self_modulate);
        }
        items
    }

    /// Takes a node's pixels to the scene's.
    pub fn transform(&self, node: NodeId, states: &[NodeState]) -> Affine {
        /// RemoteTransform2Ds may lead round in a circle.
        const MOST_REMOTES: u32 = 8;
        let mut remotes_left = MOST_REMOTES;
        self.global_transform(node, states, &mut remotes_left).shifted(-self.root_position)
    }

    fn global_transform(&self, node: NodeId, states: &[NodeState], remotes_left: &mut u32) -> Affine {
        let parent = self.tree.canvas_parent(node).filter(|_| !states[node].is_top_level);
        let outer = parent.map_or(Affine::IDENTITY, |parent| self.global_transform(parent, states, remotes_left));
        let own = states[node].transform();
        let Some(remote) = self.remotes.mover_of.get(&node).filter(|_| *remotes_left > 0) else {
            return own.then(&outer);
        };
        *remotes_left -= 1;
        if remote.is_global {
            remote.applied(own.then(&outer), self.global_transform(remote.node, states, remotes_left))
        } else {
            remote.applied(own, states[remote.node].transform()).then(&outer)
        }
    }

    /// Adds a node and all that it holds, in the order of the tree.
    fn add(&self, item: CanvasItem, states: &[NodeState], items: &mut Vec<CanvasItem>) {
        if states[item.node].sorts_by_y {
            return self.add_sorted(item, states, items);
        }
        let is_behind = |child: &CanvasItem| states[child.node].is_behind_parent;
        for child in self.children(item, states).filter(is_behind) {
            self.add(child, states, items);
        }
        items.push(item);
        for child in self.children(item, states).filter(|child| !is_behind(child)) {
            self.add(child, states, items);
        }
    }

    /// Adds a node and its children from the highest to the lowest. A child that sorts too mixes its own in.
    fn add_sorted(&self, sorter: CanvasItem, states: &[NodeState], items: &mut Vec<CanvasItem>) {
        let to_sorter = self.transform(sorter.node, states).inverse().unwrap_or(Affine::IDENTITY);
        // Godot 3, which has a class for this, goes from left to right along a row.
        let sorts_by_x_too = self.tree.nodes[sorter.node].class == "YSort";
        let mut placed = Vec::new();
        let mut waiting = vec![sorter];
        while let Some(item) = waiting.pop() {
            let position = to_sorter.apply(self.transform(item.node, states).shift);
            // Godot keeps positions in 32 bits, so it does not see our rounding errors.
            placed.push(([position.y as f32, if sorts_by_x_too { position.x as f32 } else { 0.0 }], item));
            if states[item.node].sorts_by_y {
                waiting.extend(self.children(item, states).rev());
            }
        }
        placed.sort_by(|([a_y, a_x], _), ([b_y, b_x], _)| (a_y + 0.0).total_cmp(&(b_y + 0.0)).then(a_x.total_cmp(b_x)));
        for (_, item) in placed {
            if states[item.node].sorts_by_y { items.push(item) } else { self.add(item, states, items) }
        }
    }

    fn children(&self, parent: CanvasItem, states: &[NodeState]) -> impl DoubleEndedIterator<Item = CanvasItem> {
        let inherited = self.tree.nodes[parent.node].is_canvas_item().then_some(parent);
        self.branches
            .get(&Some(parent.node))
            .into_iter()
            .flatten()
            .map(move |&child| self.inherit(child, inherited, states))
    }

    fn inherit(&self, node: NodeId, parent: Option<CanvasItem>, states: &[NodeState]) -> CanvasItem {
        let state = &states[node];
        let is_visible = state.is_visible && parent.is_none_or(|parent| parent.is_visible);
        let parent = parent.filter(|_| !state.is_top_level);
        CanvasItem {
            node,
            is_visible,
            color: parent.map_or(state.modulate, |parent| times(parent.color, state.modulate)),
            material: parent.filter(|_| state.uses_parent_material).map_or(state.material, |parent| parent.material),
            is_smooth: state.is_smooth.or(parent.and_then(|parent| parent.is_smooth)),
            repeat: state.repeat.or(parent.and_then(|parent| parent.repeat)),
            z_index: state.z_index + parent.filter(|_| state.is_z_relative).map_or(0.0, |parent| parent.z_index),
        }
    }
}

fn times(a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
    from_fn(|channel| a[channel] * b[channel])
}
