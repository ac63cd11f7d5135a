//! The nodes of a scene, including those that it inherits or instances.

use std::{collections::HashMap, rc::Rc};

use super::{
    linked::{LinkedFiles, SectionRef, ValueRef},
    resources::Resources,
    syntax::Section,
};
use crate::base::{Result, limits};

const ANIMATED_SPRITE: &str = "AnimatedSprite2D";

/// A node's place in its tree. A parent's is less than its children's, and the root's is 0.
pub(super) type NodeId = usize;

/// A node, as all the scenes that declare or override it leave it.
#[derive(Default)]
pub(super) struct Node {
    pub name: String,
    pub class: String,
    pub parent: Option<NodeId>,
    /// In the order of the editor's list.
    pub children: Vec<NodeId>,
    /// Its place among its parent's children.
    pub index: usize,
    /// The one that declares it, and then those that override it.
    pub sections: Vec<SectionRef>,
    /// Whether its animations belong to the scene that was opened. Those of an instance belong to its own scene, so a
    /// level does not repeat them, unless it gives the instance other art.
    pub is_own: bool,
    /// The root of the scene that declares it.
    owner: NodeId,
}

/// The sorts of node that are drawn or played.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NodeKind {
    Sprite,
    AnimatedSprite,
    Player,
    Other,
}

impl NodeKind {
    pub fn of(class: &str) -> Self {
        match class {
            "Sprite" | "Sprite2D" | "Sprite3D" => Self::Sprite,
            "AnimatedSprite" | "AnimatedSprite2D" | "AnimatedSprite3D" => Self::AnimatedSprite,
            "AnimationPlayer" => Self::Player,
            _ => Self::Other,
        }
    }

    pub fn is_sprite(self) -> bool {
        matches!(self, Self::Sprite | Self::AnimatedSprite)
    }
}

impl Node {
    /// An AnimatedSprite that is in no scene.
    pub fn lone_sprite() -> Self {
        Self { class: ANIMATED_SPRITE.into(), ..Self::default() }
    }

    pub fn kind(&self) -> NodeKind {
        NodeKind::of(&self.class)
    }

    /// The last value that a property is given.
    pub fn get(&self, key: &str) -> Option<ValueRef<'_>> {
        self.sections.iter().rev().find_map(|section| section.get(key))
    }

    /// Every property, in the order in which Godot sets them.
    pub fn properties(&self) -> impl Iterator<Item = (&str, ValueRef<'_>)> {
        self.sections
            .iter()
            .flat_map(|section| section.section().properties.iter().map(|(key, value)| (key, section.holding(value))))
    }

    pub fn is_3d(&self) -> bool {
        self.class.ends_with("3D")
    }

    /// Whether what it holds is drawn apart from the rest of the scene, as a HUD is.
    pub fn begins_a_canvas(&self) -> bool {
        let classes = ["CanvasLayer", "ParallaxBackground", "Viewport", "SubViewport", "Window"];
        classes.contains(&self.class.as_str()) || self.is_3d()
    }

    /// Whether its children take on its transform, colour and visibility.
    pub fn is_canvas_item(&self) -> bool {
        !self.begins_a_canvas() && !matches!(self.class.as_str(), "Node" | "Timer" | "AnimationPlayer")
    }
}

/// A scene as Godot instantiates it.
#[derive(Default)]
pub(super) struct SceneTree {
    pub nodes: Vec<Node>,
    /// The paths of the instanced scenes that could not be read.
    pub broken: Vec<String>,
    child_named: HashMap<(NodeId, String), NodeId>,
    /// The nodes that `%name` can mean, by their owners and names.
    unique: HashMap<(NodeId, String), NodeId>,
    /// How many sections have been gone through. Instances can make that far more than the files hold.
    sections: u64,
}

/// The scene whose nodes are being added.
#[derive(Clone, Copy)]
struct Instancing {
    root: NodeId,
    is_own: bool,
    /// How many scenes are around it.
    depth: u64,
}

impl SceneTree {
    /// The tree of a scene. It is empty if the file is no scene, or can have no animations of its own.
    pub fn of(file: &Rc<Resources>, linked: &mut LinkedFiles) -> Result<Self> {
        let mut tree = Self::default();
        if may_animate(file) {
            tree.nodes.push(Node { is_own: true, ..Node::default() });
            tree.add_scene(file, Instancing { root: 0, is_own: true, depth: 0 }, linked)?;
        }
        for parent in 0..tree.nodes.len() {
            for (index, child) in tree.nodes[parent].children.clone().into_iter().enumerate() {
                tree.nodes[child].index = index;
            }
        }
        Ok(tree)
    }

    fn add_scene(&mut self, file: &Rc<Resources>, scene: Instancing, linked: &mut LinkedFiles) -> Result<()> {
        limits::NESTING.check(scene.depth).map_err(|why| format!("{why}; does a scene inherit or instance itself?"))?;
        self.sections += file.sections.len() as u64;
        limits::VALUES.check(self.sections)?;
        let mut root = Some(scene.root);
        for (number, section) in file.sections.iter().enumerate().filter(|(_, section)| section.kind == "node") {
            let Some(id) = (if root.is_some() { root.take() } else { self.node_for(section, scene)? }) else {
                continue;
            };
            let instance = section.attributes.get("instance").and_then(|value| ValueRef { file, value }.target());
            if let Some(instance) = instance {
                self.add_instance(id, &instance, scene, linked)?;
            }
            let node = &mut self.nodes[id];
            node.name = section.attributes.word("name").unwrap_or_default().into();
            if let Some(class) = section.attributes.word("type") {
                node.class = class.into();
            } else if node.class.is_empty() && sets_frames(section) {
                node.class = ANIMATED_SPRITE.into();
            }
            node.sections.push(SectionRef { file: file.clone(), number });
            if section.properties.word("unique_name_in_owner") == Some("true") {
                self.unique.insert((node.owner, node.name.clone()), id);
            }
            if scene.is_own {
                self.adopt(id, section);
            }
        }
        Ok(())
    }

    /// The node that a section other than the first overrides or adds; `None` if its scene no longer has it.
    ///
    /// One that is given a SpriteFrames is added even so, since that is worth showing without the rest.
    fn node_for(&mut self, section: &Section, scene: Instancing) -> Result<Option<NodeId>> {
        let attributes = &section.attributes;
        let parent = attributes.word("parent").and_then(|path| self.follow(scene.root, path));
        let key = parent.map(|parent| (parent, attributes.word("name").unwrap_or_default().to_string()));
        let is_override = attributes.get("type").or(attributes.get("instance")).is_none();
        let overridden = key.as_ref().filter(|_| is_override).and_then(|key| self.child_named.get(key));
        if overridden.is_some() || ((is_override || parent.is_none()) && !sets_frames(section)) {
            return Ok(overridden.copied());
        }
        let id = self.nodes.len();
        limits::SPRITES.check(id as u64)?;
        self.nodes.push(Node { parent, owner: scene.root, is_own: scene.is_own, ..Node::default() });
        limits::NESTING.check(self.up_from(id).count() as u64)?;
        if let Some(key) = key {
            let siblings = &mut self.nodes[key.0].children;
            let index = attributes.word("index").and_then(|index| index.parse().ok());
            siblings.insert(index.unwrap_or(usize::MAX).min(siblings.len()), id);
            self.child_named.entry(key).or_insert(id);
        }
        Ok(Some(id))
    }

    /// Makes the node `id` the root of another scene, which `outer` inherits or instances.
    fn add_instance(
        &mut self,
        id: NodeId,
        external: &SectionRef,
        outer: Instancing,
        linked: &mut LinkedFiles,
    ) -> Result<()> {
        let inherits = id == outer.root;
        let inner = Instancing { root: id, is_own: outer.is_own && inherits, depth: outer.depth + 1 };
        let added =
            linked.open(external).and_then(|file| file.map_or(Ok(()), |file| self.add_scene(&file, inner, linked)));
        if inherits {
            return added;
        }
        // An instance may itself be a player, which drives the sprites beside it.
        self.nodes[id].is_own &= self.nodes[id].kind() == NodeKind::Player;
        if added.is_err() {
            self.broken.push(external.section().attributes.word("path").unwrap_or_default().into());
        }
        Ok(())
    }

    /// Makes the animations of an instance the scene's own, where a `section` gives it other art or animations.
    fn adopt(&mut self, id: NodeId, section: &Section) {
        self.nodes[id].is_own |= sets_animations(section);
        if !self.nodes[id].is_own && sets_art(section) {
            let instance = if section.attributes.get("instance").is_some() { id } else { self.nodes[id].owner };
            self.nodes[instance].is_own = true;
            for node in self.nodes[instance..].iter_mut().filter(|node| node.owner == instance) {
                node.is_own = true;
            }
        }
    }

    /// Where a NodePath leads from `start`; `None` if that is not in the scene.
    pub fn follow(&self, start: NodeId, path: &str) -> Option<NodeId> {
        if path.starts_with('/') {
            return None;
        }
        path.split('/').try_fold(start, |id, name| match (name, name.strip_prefix('%')) {
            ("" | ".", _) => Some(id),
            ("..", _) => self.nodes[id].parent,
            (_, Some(name)) => {
                [id, self.nodes[id].owner].iter().find_map(|&owner| self.unique.get(&(owner, name.into()))).copied()
            }
            _ => self.child_named.get(&(id, name.into())).copied(),
        })
    }

    /// The sprites that the scene itself has, in order.
    pub fn sprites(&self) -> impl Iterator<Item = NodeId> {
        (0..self.nodes.len()).filter(|&id| self.nodes[id].kind().is_sprite() && !self.nodes[id].sections.is_empty())
    }

    /// A node, its parent, and so on up to the root.
    pub fn up_from(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self.nodes[id].parent)
    }

    /// The parent whose transform, colour and visibility a node takes on.
    pub fn canvas_parent(&self, id: NodeId) -> Option<NodeId> {
        self.nodes[id].parent.filter(|&parent| self.nodes[parent].is_canvas_item())
    }

    /// The node at the top of the canvas that a node is drawn on.
    pub fn canvas_of(&self, id: NodeId) -> NodeId {
        self.up_from(id).find(|&id| self.nodes[id].begins_a_canvas() || self.nodes[id].parent.is_none()).unwrap_or(id)
    }

    /// A node's path from the root, whose own is its name.
    pub fn path(&self, id: NodeId) -> String {
        let mut names: Vec<&str> = self.up_from(id).map(|id| self.nodes[id].name.as_str()).collect();
        names.truncate((names.len() - 1).max(1));
        names.reverse();
        names.join("/")
    }
}

/// Whether a scene can have animations of its own. Most cannot, and then the scenes that they instance are not read.
fn may_animate(file: &Resources) -> bool {
    let nodes = || file.sections.iter().filter(|section| section.kind == "node");
    let kind = |node: &Section| node.attributes.word("type").map(NodeKind::of);
    let has_sprites = nodes().any(|node| kind(node).is_some_and(NodeKind::is_sprite));
    nodes().any(|node| match kind(node) {
        Some(kind) => matches!(kind, NodeKind::AnimatedSprite | NodeKind::Player),
        None => has_sprites || node.attributes.get("parent").is_none() || sets_art(node) || sets_animations(node),
    })
}

fn sets_art(node: &Section) -> bool {
    node.properties.get("texture").is_some() || sets_frames(node)
}

fn sets_frames(node: &Section) -> bool {
    ["sprite_frames", "frames"].iter().any(|key| node.properties.get(key).is_some())
}

fn sets_animations(node: &Section) -> bool {
    node.properties.iter().any(|(key, _)| key.starts_with("anims/") || key.starts_with("libraries"))
}
