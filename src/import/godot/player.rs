//! The AnimationPlayers of a scene, and the animations that each can play.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    rc::Rc,
};

use super::{
    animation::Animation,
    linked::{LinkedFiles, SectionRef, ValueRef},
    node::NodeState,
    playhead::Playhead,
    syntax::Variant,
    tree::{Node, NodeId, SceneTree},
};
use crate::{
    base::{Result, Time, limits},
    import::text,
};

/// The animation that holds the editor's resting values.
const RESET: &str = "RESET";

/// Reads players and their animations, each once and only when it is asked for.
#[derive(Default)]
pub(super) struct Players {
    /// The resource of each animation, by the name that a script would ask for: `run`, or `library/run`.
    resources: HashMap<NodeId, BTreeMap<String, SectionRef>>,
    bound: HashMap<(NodeId, String), Rc<Animation>>,
    /// The files of animations that are not in Godot's text form.
    pub binary: BTreeSet<String>,
    /// How many values have been gone through. Shared animations can make that far more than the files hold.
    values: u64,
}

impl Players {
    pub fn names(&mut self, player: NodeId, tree: &SceneTree, linked: &mut LinkedFiles) -> Result<Vec<String>> {
        self.list_once(player, tree, linked)?;
        Ok(self.resources[&player].keys().filter(|&name| name != RESET).cloned().collect())
    }

    /// Reads an animation, if the player has one of this name.
    pub fn load(
        &mut self,
        player: NodeId,
        name: &str,
        tree: &SceneTree,
        rest: &[NodeState],
        linked: &mut LinkedFiles,
    ) -> Result<Option<Rc<Animation>>> {
        let key = (player, name.to_string());
        self.list_once(player, tree, linked)?;
        let root_node = tree.nodes[player].get("root_node").and_then(|path| path.value.node_path());
        if !self.bound.contains_key(&key)
            && let Some(resource) = self.resources[&player].get(name)
            && let Some(root) = tree.follow(player, root_node.unwrap_or(".."))
        {
            let animation = Animation::read(resource, root, tree, rest, linked)?;
            let keys: usize = animation.curves.iter().map(|(_, curve)| curve.keys.len()).sum();
            self.count(resource.section().properties.iter().count() + animation.events.len() + keys)?;
            self.bound.insert(key.clone(), Rc::new(animation));
        }
        Ok(self.bound.get(&key).cloned())
    }

    /// The start of an animation that has been loaded, at a speed that is negative for backward.
    pub fn play(
        &self,
        player: NodeId,
        name: &str,
        custom_speed: f64,
        now: Time,
        tree: &SceneTree,
    ) -> Result<Option<Playhead>> {
        let Some(animation) = self.bound.get(&(player, name.into())) else { return Ok(None) };
        let node = &tree.nodes[player];
        let speed = node.get("speed_scale").or(node.get("playback_speed")).and_then(|speed| speed.value.number());
        // A player that stands still is started by a script.
        let speed = speed.filter(|&speed| speed != 0.0).unwrap_or(1.0) * custom_speed;
        let Some(exact_speed) = text::decimal(speed.abs()).filter(|&speed| speed > Time::ZERO) else { return Ok(None) };
        Playhead::new(player, animation.clone(), exact_speed, speed < 0.0, now).map(Some)
    }

    fn list_once(&mut self, player: NodeId, tree: &SceneTree, linked: &mut LinkedFiles) -> Result<()> {
        if !self.resources.contains_key(&player) {
            let resources = self.list(&tree.nodes[player], linked)?;
            self.resources.insert(player, resources);
        }
        Ok(())
    }

    /// Godot 3 lists animations on the node, and Godot 4 in libraries.
    fn list(&mut self, player: &Node, linked: &mut LinkedFiles) -> Result<BTreeMap<String, SectionRef>> {
        let mut animations = BTreeMap::new();
        let mut libraries = BTreeMap::new();
        for (key, value) in player.properties() {
            if let Some(name) = key.strip_prefix("anims/") {
                self.count(name.len())?;
                animations.extend(self.resource(value, linked)?.map(|animation| (name.into(), animation)));
            } else if let Some(name) = key.strip_prefix("libraries/") {
                libraries.insert(name, value);
            } else if key == "libraries" {
                libraries = entries(value).collect();
            }
        }
        for (library_name, value) in libraries {
            let Some(library) = self.resource(value, linked)? else { continue };
            for (name, value) in library.get("_data").into_iter().flat_map(entries).filter(|&(name, _)| name != RESET) {
                let name = if library_name.is_empty() { name.into() } else { format!("{library_name}/{name}") };
                self.count(name.len())?;
                animations.extend(self.resource(value, linked)?.map(|animation| (name, animation)));
            }
        }
        Ok(animations)
    }

    fn resource(&mut self, value: ValueRef, linked: &mut LinkedFiles) -> Result<Option<SectionRef>> {
        let resource = linked.resource(value)?;
        if let (None, Some(external)) = (&resource, value.target()) {
            self.binary.extend(external.section().attributes.word("path").map(String::from));
        }
        Ok(resource)
    }

    fn count(&mut self, values: usize) -> Result<()> {
        self.values += values as u64;
        Ok(limits::VALUES.check(self.values)?)
    }
}

fn entries<'a>(dictionary: ValueRef<'a>) -> impl Iterator<Item = (&'a str, ValueRef<'a>)> {
    let fields = if let Variant::Dictionary(fields) = &dictionary.value.variant { Some(fields) } else { None };
    fields.into_iter().flat_map(|fields| fields.iter()).map(move |(key, value)| (key, dictionary.holding(value)))
}
