//! What a scene has that its sequences do not show.

use std::collections::BTreeSet;

use super::{
    listing::Listed,
    recording::Recording,
    scene::Scene,
    tree::{Node, NodeId},
};
use crate::{
    base::{Note, NoteKind},
    sheet::notes::{listed, quoted},
};

/// How the names end of the classes, other than sprites, that Godot draws or lights with.
const DRAWING_CLASSES: [&str; 14] = [
    "Particles2D",
    "Light2D",
    "Skeleton2D",
    "Line2D",
    "MeshInstance2D",
    "CanvasModulate",
    "TileMap",
    "TileMapLayer",
    "Rect",
    "Label",
    "Panel",
    "Button",
    "ProgressBar",
    "TextureProgress",
];

/// The names of animations, nodes, properties and methods, by why they are left out.
#[derive(Default)]
pub(super) struct LeftOut {
    pub without_sprites: BTreeSet<String>,
    pub without_textures: BTreeSet<String>,
    pub scenery: BTreeSet<NodeId>,
    tracks: BTreeSet<String>,
    lost_nodes: BTreeSet<String>,
    calls: BTreeSet<String>,
    kept_in_place: BTreeSet<String>,
    shaded: BTreeSet<NodeId>,
    faulty: BTreeSet<NodeId>,
    /// The nodes that any drawn animation has a track for.
    tracked: BTreeSet<NodeId>,
    /// Those that drawn sprites are on.
    canvases: BTreeSet<NodeId>,
}

impl LeftOut {
    /// Adds an animation that changes no sprite, and the tracks that it has instead.
    pub fn add_without_sprites(&mut self, listed: &Listed) {
        self.without_sprites.insert(listed.name.clone());
        self.add_tracks(listed);
    }

    fn add_tracks(&mut self, listed: &Listed) {
        for animation in &listed.animations {
            self.tracks.extend(animation.undrawn.iter().cloned());
            self.lost_nodes.extend(animation.lost_nodes.iter().cloned());
        }
    }

    /// Adds what is missing from an animation that is drawn.
    pub fn add(&mut self, scene: &Scene, listed: &Listed, recording: &Recording) {
        self.add_tracks(listed);
        for animation in &listed.animations {
            self.calls.extend(animation.script_calls.iter().cloned());
            self.tracked.extend(&animation.nodes);
        }
        self.kept_in_place.extend(listed.keeps_positions.then(|| listed.name.clone()));
        self.shaded.extend(&recording.shaded);
        self.faulty.extend(recording.faults.keys());
        self.canvases.extend(recording.slips.keys().map(|&sprite| scene.tree.canvas_of(sprite)));
    }

    pub fn notes(&self, scene: &Scene) -> Vec<Note> {
        #[track_caller]
        fn note(kind: NoteKind, what: &str, names: String) -> Option<Note> {
            Some(Note::new(kind, format!("{what}: {names}"))).filter(|_| !names.is_empty())
        }
        let nodes = |ids: &BTreeSet<NodeId>| quoted(ids.iter().map(|&id| scene.tree.path(id)).collect::<BTreeSet<_>>());
        let broken: BTreeSet<&String> = scene.tree.broken.iter().collect();
        let notes = [
            note(
                NoteKind::LeftOut,
                "scenery, which is far larger than what moves or apart from it, is left out",
                nodes(&self.scenery),
            ),
            note(NoteKind::LeftOut, "shaders are not run, so these are drawn without theirs", nodes(&self.shaded)),
            note(
                NoteKind::LeftOut,
                "only sprites are drawn, and not what these draw, light or mask",
                listed(self.other_nodes(scene)),
            ),
            note(NoteKind::LeftOut, "scripts are not run, so these calls do nothing", quoted(&self.calls)),
            note(NoteKind::LeftOut, "tracks of these properties are not drawn", quoted(&self.tracks)),
            note(
                NoteKind::LeftOut,
                "these go too far for one picture, so their position tracks are not drawn",
                quoted(&self.kept_in_place),
            ),
            note(NoteKind::LeftOut, "tracks of nodes that are not in the scene do nothing", quoted(&self.lost_nodes)),
            note(NoteKind::LeftOut, "animations that change no sprite are left out", quoted(&self.without_sprites)),
            note(
                NoteKind::LeftOut,
                "animations whose sprites are hidden or have no texture are left out",
                quoted(&self.without_textures),
            ),
            note(
                NoteKind::LeftOut,
                "binary resources are not read, so save these as .tres",
                quoted(&scene.players.binary),
            ),
            note(
                NoteKind::LeftOut,
                "sprites whose textures are missing or are no images are left out",
                nodes(&self.faulty),
            ),
            note(NoteKind::Broken, "instances of scenes that cannot be read are left out", quoted(broken)),
        ];
        notes.into_iter().flatten().collect()
    }

    /// Each node that Godot would draw beside the sprites, with its class.
    fn other_nodes(&self, scene: &Scene) -> BTreeSet<String> {
        let shows = |id: NodeId| {
            let is_off = ["emitting", "enabled"]
                .iter()
                .any(|key| scene.tree.nodes[id].get(key).is_some_and(|on| on.value.word() == Some("false")));
            self.tracked.contains(&id) || (!is_off && scene.tree.up_from(id).all(|id| scene.rest[id].is_visible))
        };
        let nodes = scene.tree.nodes.iter().enumerate();
        let others =
            nodes.filter(|&(id, node)| draws(node) && shows(id) && self.canvases.contains(&scene.tree.canvas_of(id)));
        others.map(|(_, node)| format!("`{}` ({})", node.name, node.class)).collect()
    }
}

fn draws(node: &Node) -> bool {
    let is_mask = node.get("clip_children").is_some_and(|mode| mode.value.word() != Some("0"));
    is_mask
        || matches!(node.class.as_str(), "Polygon2D" | "CanvasGroup")
        || DRAWING_CLASSES.iter().any(|ending| node.class.ends_with(ending))
}
