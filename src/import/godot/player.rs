//! Finds a scene's AnimationPlayers, and the sprite animations in them. No image is opened.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    rc::Rc,
};

use super::{
    linked::{SectionRef, ValueRef},
    node::NOT_APPLIED,
    pose::TrackedNode,
    resources::Resources,
    syntax::{Section, Variant},
    timeline::{self, BoundAnimation, PosedStep},
    track::{KeyedAnimation, LoopMode},
    tree::{SceneTree, TreeNode, check_scene_depth, is_sprite_class, joined},
};
use crate::{
    base::{Note, NoteKind, Result},
    import::text,
    sheet::notes::quoted,
};

const PLAYER_CLASS: &str = "AnimationPlayer";
/// The animation that holds the editor's resting values.
const RESET: &str = "RESET";

/// An animation of a player that changes the picture of a sprite.
pub(super) struct PlayedAnimation {
    pub player: Rc<TreeNode>,
    /// As a script would ask for it: `run`, or `library/run`.
    pub name: String,
    pub steps: Vec<PosedStep>,
    pub loop_mode: LoopMode,
    pub is_backward: bool,
}

/// The sprite animations of a scene, and what is left out of them.
#[derive(Default)]
pub(super) struct PlayedAnimations {
    pub list: Vec<PlayedAnimation>,
    /// The files of animations that are not in Godot's text form.
    pub binary: BTreeSet<String>,
    undrawn_tracks: BTreeSet<String>,
    undrawn_settings: BTreeSet<String>,
    without_sprites: BTreeSet<String>,
    without_textures: BTreeSet<String>,
    ending_on_a_key: BTreeSet<String>,
}

impl PlayedAnimations {
    pub fn find(tree: &mut SceneTree) -> Result<Self> {
        let mut found = Self::default();
        let mut paths = Vec::new();
        add_player_paths(tree, &tree.scene.clone(), "", 0, &mut paths)?;
        let mut seen = HashSet::new();
        for path in paths.iter().filter(|&path| seen.insert(path)) {
            if let Some(player) = tree.node(path)?.filter(|node| node.class() == PLAYER_CLASS) {
                found.add_player(&player, tree)?;
            }
        }
        Ok(found)
    }

    /// What is not shown.
    pub fn notes(&self) -> Vec<Note> {
        #[track_caller]
        fn note(what: &str, names: &BTreeSet<String>) -> Option<Note> {
            Some(Note::new(NoteKind::LeftOut, format!("{what}: {}", quoted(names)))).filter(|_| !names.is_empty())
        }
        let notes = [
            note("tracks of these properties are not drawn", &self.undrawn_tracks),
            note("animated sprites are shown without their", &self.undrawn_settings),
            note("animations that change no sprite's picture are left out", &self.without_sprites),
            note("animations whose sprites are hidden or have no texture are left out", &self.without_textures),
            note("a key at the very end has no time to show in", &self.ending_on_a_key),
            note("binary resources are not read, so save these as .tres", &self.binary),
        ];
        notes.into_iter().flatten().collect()
    }

    /// Whether any animation is left out for want of a picture.
    pub fn has_undrawn(&self) -> bool {
        !self.without_sprites.is_empty() || !self.without_textures.is_empty()
    }

    fn add_player(&mut self, player: &Rc<TreeNode>, tree: &mut SceneTree) -> Result<()> {
        let root_node = player.get("root_node").and_then(|path| path.value.node_path());
        let Some(root) = tree.follow(&player.path, root_node.unwrap_or(".."))? else { return Ok(()) };
        let speed = player.get("speed_scale").or(player.get("playback_speed")).and_then(|speed| speed.value.number());
        let exact_speed = speed.and_then(|speed| text::decimal(speed.abs()));

        // All of a player's animations share one origin, so that they line up with each other.
        let mut origin = None;
        for (name, resource) in self.animations_of(player, tree)? {
            tree.count_work(name.len() + resource.section().properties.iter().count())?;
            let animation = KeyedAnimation::read(&resource)?;
            tree.count_work(animation.tracks.iter().map(|track| track.key_count()).sum())?;
            let Some(mut bound) = BoundAnimation::new(&animation, &root, tree)? else {
                self.without_sprites.insert(name);
                continue;
            };
            let origin = *origin.get_or_insert_with(|| resting_position(&bound));
            let mut steps = bound.steps(origin, tree)?;
            if steps.is_empty() {
                self.without_textures.insert(name);
                continue;
            }
            self.note_what_is_undrawn(&name, &bound);
            for step in &mut steps {
                // A player that stands still is started by a script.
                step.hold = exact_speed.and_then(|speed| step.hold.divided_by(speed)).unwrap_or(step.hold);
            }
            let is_backward = speed.is_some_and(|speed| speed < 0.0);
            let loop_mode = animation.loop_mode;
            self.list.push(PlayedAnimation { player: player.clone(), name, steps, loop_mode, is_backward });
        }
        Ok(())
    }

    fn note_what_is_undrawn(&mut self, name: &str, bound: &BoundAnimation) {
        self.undrawn_tracks.extend(bound.undrawn.iter().map(|&property| property.into()));
        for sprite in &bound.sprites {
            let settings = NOT_APPLIED.into_iter().filter(|key| sprite.tracked.node.get(key).is_some());
            self.undrawn_settings.extend(settings.map(String::from));
        }
        if bound.ends_on_a_key() {
            self.ending_on_a_key.insert(name.into());
        }
    }

    /// A player's animations by name. Godot 3 lists them on the node, and Godot 4 in libraries.
    fn animations_of(&mut self, player: &TreeNode, tree: &mut SceneTree) -> Result<BTreeMap<String, SectionRef>> {
        let mut listed = BTreeMap::new();
        let mut libraries = BTreeMap::new();
        for section in player.sections.iter().rev() {
            for (key, value) in section.section().properties.iter() {
                let value = section.holding(value);
                if let Some(name) = key.strip_prefix("anims/") {
                    listed.insert(name, value);
                } else if let Some(name) = key.strip_prefix("libraries/") {
                    libraries.insert(name, value);
                } else if key == "libraries" {
                    libraries = entries(value).collect();
                }
            }
        }
        let mut animations = BTreeMap::new();
        for (name, value) in listed.into_iter().filter(|&(name, _)| name != RESET) {
            animations.extend(self.resource(value, tree)?.map(|animation| (name.into(), animation)));
        }
        for (library_name, value) in libraries {
            let Some(library) = self.resource(value, tree)? else { continue };
            for (name, value) in library.get("_data").into_iter().flat_map(entries).filter(|&(name, _)| name != RESET) {
                tree.count_work(library_name.len() + name.len())?;
                animations.extend(self.resource(value, tree)?.map(|animation| (joined(library_name, name), animation)));
            }
        }
        Ok(animations)
    }

    fn resource(&mut self, value: ValueRef, tree: &mut SceneTree) -> Result<Option<SectionRef>> {
        let resource = tree.linked.resource(value)?;
        if let (None, Some(external)) = (&resource, value.target()) {
            self.binary.extend(external.section().attributes.word("path").map(String::from));
        }
        Ok(resource)
    }
}

fn entries<'a>(dictionary: ValueRef<'a>) -> impl Iterator<Item = (&'a str, ValueRef<'a>)> {
    let fields = if let Variant::Dictionary(fields) = &dictionary.value.variant { Some(fields) } else { None };
    fields.into_iter().flat_map(|fields| fields.iter()).map(move |(key, value)| (key, dictionary.holding(value)))
}

/// Where the first sprite of an animation is when nothing moves it.
fn resting_position(bound: &BoundAnimation) -> [f64; 2] {
    let first = bound.sprites.iter().min_by_key(|sprite| (sprite.ancestors.len(), sprite.tracked.node.sibling_order));
    let up_to_root = first.into_iter().flat_map(|sprite| sprite.up_to_root());
    let at_rest: Vec<_> = up_to_root.map(|each| TrackedNode { node: each.node.clone(), tracks: Vec::new() }).collect();
    timeline::position(at_rest.iter(), 0.0)
}

/// Adds the paths of what may be the players of `file`, whose root is at `prefix`.
///
/// The players of an instance belong to its own scene, so a level does not repeat them. They count here too if this
/// scene inherits from that one, or gives the instance other art.
fn add_player_paths(
    tree: &mut SceneTree,
    file: &Rc<Resources>,
    prefix: &str,
    depth: u64,
    paths: &mut Vec<String>,
) -> Result<()> {
    check_scene_depth(depth)?;
    tree.count_work(file.sections.len())?;
    let nodes = || file.sections.iter().filter(|section| section.kind == "node");
    let has_sprites = nodes().any(|node| node.attributes.word("type").is_some_and(is_sprite_class));
    let mut followed = HashSet::new();
    for node in nodes() {
        let path = Resources::node_path(node);
        let is_instance = node.attributes.get("instance").is_some();
        let is_declared = node.attributes.get("type").is_some();
        let inherits = is_instance && path.is_empty();
        if (inherits || (!is_declared && sets_art(node)))
            && let Some((instance_path, instanced)) = tree.instance_around(file, &path)?
            && followed.insert(instance_path.to_string())
        {
            add_player_paths(tree, &instanced, &joined(prefix, instance_path), depth + 1, paths)?;
        }
        // An instance may itself be a player, which drives the sprites beside it.
        let may_be_player = is_instance && has_sprites && !inherits;
        if node.attributes.word("type") == Some(PLAYER_CLASS) || sets_animations(node) || may_be_player {
            paths.push(joined(prefix, &path));
        }
    }
    Ok(())
}

fn sets_art(node: &Section) -> bool {
    ["texture", "sprite_frames", "frames"].iter().any(|key| node.properties.get(key).is_some())
}

fn sets_animations(node: &Section) -> bool {
    node.properties.iter().any(|(key, _)| key.starts_with("anims/") || key.starts_with("libraries"))
}
