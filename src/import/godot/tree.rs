//! The nodes of a scene, including those that it inherits or instances.
//!
//! A node's path is counted from the scene's root, whose own path is empty. Another scene is read only when a path
//! leads into it, so a level costs little however much it instances.

use std::{cmp::Reverse, collections::HashMap, rc::Rc};

use super::{
    linked::{LinkedFiles, SectionRef, ValueRef},
    resources::Resources,
};
use crate::base::{Error, Result, limits};

/// A node, as all the scenes that declare or override it leave it.
pub(super) struct TreeNode {
    pub path: String,
    /// Those that override come first, and the one that declares the node comes last. There is at least one.
    pub sections: Vec<SectionRef>,
    pub sibling_order: SiblingOrder,
}

/// Sorts a node among its siblings: those of a deeper scene come first, and then they go by their sections.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SiblingOrder {
    scene_depth: Reverse<u64>,
    section: usize,
}

impl TreeNode {
    pub fn name(&self) -> &str {
        self.sections[0].section().attributes.word("name").unwrap_or_default()
    }

    pub fn class(&self) -> &str {
        self.sections.iter().find_map(|each| each.section().attributes.word("type")).unwrap_or_default()
    }

    pub fn get(&self, key: &str) -> Option<ValueRef<'_>> {
        self.sections.iter().find_map(|each| each.get(key))
    }

    pub fn word(&self, key: &str) -> Option<&str> {
        self.get(key)?.value.word()
    }

    pub fn is_sprite(&self) -> bool {
        is_sprite_class(self.class())
    }

    /// Whether it shows a SpriteFrames, and not a texture.
    pub fn has_sprite_frames(&self) -> bool {
        self.class().starts_with("Animated")
    }
}

pub(super) fn is_sprite_class(class: &str) -> bool {
    matches!(class.trim_start_matches("Animated"), "Sprite" | "Sprite2D" | "Sprite3D")
}

/// Finds nodes, each once.
pub(super) struct SceneTree<'a> {
    pub scene: Rc<Resources>,
    pub linked: LinkedFiles<'a>,
    nodes: HashMap<String, Option<Rc<TreeNode>>>,
    /// How many values have been gone through. Instances and shared animations can make that far more than files hold.
    work: u64,
}

impl<'a> SceneTree<'a> {
    pub fn new(scene: Rc<Resources>, linked: LinkedFiles<'a>) -> Self {
        Self { scene, linked, nodes: HashMap::new(), work: 0 }
    }

    /// Counts values that are about to be gone through, against the limit.
    pub fn count_work(&mut self, values: usize) -> Result<()> {
        self.work = self.work.saturating_add(values as u64);
        Ok(limits::VALUES.check(self.work)?)
    }

    pub fn node(&mut self, path: &str) -> Result<Option<Rc<TreeNode>>> {
        if !self.nodes.contains_key(path) {
            let node = self.find(path)?.map(Rc::new);
            self.nodes.insert(path.into(), node);
        }
        Ok(self.nodes[path].clone())
    }

    fn find(&mut self, path: &str) -> Result<Option<TreeNode>> {
        limits::NESTING.check(path.matches('/').count() as u64)?;
        let mut node = TreeNode { path: path.into(), sections: Vec::new(), sibling_order: SiblingOrder::default() };
        let mut file = self.scene.clone();
        let mut inner_path = path;
        for depth in 0.. {
            check_scene_depth(depth)?;
            if let Some(&number) = file.nodes.get(inner_path) {
                node.sections.push(SectionRef { file: file.clone(), number });
                if !inner_path.is_empty() {
                    node.sibling_order = SiblingOrder { scene_depth: Reverse(depth), section: number };
                }
            }
            let Some((instance_path, instanced)) = self.instance_around(&file, inner_path)? else { break };
            inner_path = inner_path[instance_path.len()..].trim_start_matches('/');
            file = instanced;
        }
        Ok((!node.sections.is_empty()).then_some(node))
    }

    /// The path and the scene of the instance that a node of `file` comes from, unless `file` declares the node itself.
    pub fn instance_around<'p>(
        &mut self,
        file: &Rc<Resources>,
        path: &'p str,
    ) -> Result<Option<(&'p str, Rc<Resources>)>> {
        for ancestor in ancestors(path) {
            let Some(&number) = file.nodes.get(ancestor) else { continue };
            let attributes = &file.sections[number].attributes;
            if let Some(external) = attributes.get("instance").and_then(|value| ValueRef { file, value }.target()) {
                return Ok(self.linked.open(&external)?.map(|instanced| (ancestor, instanced)));
            }
            if attributes.get("type").is_some() {
                break;
            }
        }
        Ok(None)
    }

    /// Where a NodePath leads from the node at `start`; `None` if that is outside the scene.
    pub fn follow(&mut self, start: &str, node_path: &str) -> Result<Option<String>> {
        if node_path.starts_with('/') {
            return Ok(None);
        }
        let mut path = start.to_string();
        for (depth, name) in node_path.split('/').enumerate() {
            limits::NESTING.check(depth as u64)?;
            let next = match name {
                "" | "." => continue,
                ".." => ancestors(&path).nth(1).map(String::from),
                _ => match name.strip_prefix('%') {
                    Some(unique) => self.unique_path(&path, unique)?,
                    None => Some(joined(&path, name)),
                },
            };
            let Some(next) = next else { return Ok(None) };
            path = next;
        }
        Ok(Some(path))
    }

    /// The node that `%name` means in the scenes that hold the node at `start`.
    fn unique_path(&mut self, start: &str, name: &str) -> Result<Option<String>> {
        let Some(node) = self.node(start)? else { return Ok(None) };
        for SectionRef { file, number } in node.sections.iter().rev() {
            if let Some(inner) = file.unique_paths.get(name) {
                let own_path = Resources::node_path(&file.sections[*number]);
                let scene_root = start.strip_suffix(&own_path).unwrap_or_default();
                return Ok(Some(joined(scene_root.trim_end_matches('/'), inner)));
            }
        }
        Ok(None)
    }
}

/// Refuses to go through too many scenes that are inside one another, which is also how a cycle ends.
pub(super) fn check_scene_depth(depth: u64) -> Result<()> {
    limits::NESTING.check(depth).map_err(|why| Error::new(format!("{why}; does a scene inherit or instance itself?")))
}

/// A path, its parent's, and so on up to the root's.
pub(super) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| {
        let parent = path.rsplit_once('/').map_or("", |(parent, _)| parent);
        (!path.is_empty()).then_some(parent)
    })
}

pub(super) fn joined(parent: &str, child: &str) -> String {
    if parent.is_empty() || child.is_empty() { format!("{parent}{child}") } else { format!("{parent}/{child}") }
}
