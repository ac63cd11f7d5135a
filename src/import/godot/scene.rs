//! A scene, and all that has been read for it.

use std::{collections::BTreeMap, rc::Rc};

use super::{
    animation::LoopMode,
    canvas::Canvas,
    linked::LinkedFiles,
    listing::{Listed, Source},
    node::NodeState,
    pictures::Pictures,
    player::Players,
    property::{Property, Setting},
    remote::Remotes,
    resources::Resources,
    sprite_frames::{FrameList, SpriteFrames},
    tree::{Node, NodeId, SceneTree},
};
use crate::{
    base::{Result, Time, limits},
    import::Refusal,
    sheet::Sequence,
};

pub(super) struct Scene<'a> {
    pub tree: SceneTree,
    /// The state of each node before anything plays.
    pub rest: Vec<NodeState>,
    /// The same, except while an animation plays.
    pub states: Vec<NodeState>,
    pub remotes: Remotes,
    /// The nodes that could not be read, each with the reason.
    pub faults: BTreeMap<NodeId, Refusal>,
    pub linked: LinkedFiles<'a>,
    pub players: Players,
    pub pictures: Pictures<'a>,
    pub work: Work,
}

/// How many nodes and tracks have been gone through, over all the steps of all animations.
#[derive(Default)]
pub(super) struct Work(u64);

impl Work {
    pub fn add(&mut self, count: usize) -> Result<()> {
        self.0 += count as u64;
        Ok(limits::VISITS.check(self.0)?)
    }
}

impl<'a> Scene<'a> {
    pub fn new(tree: SceneTree, file: &Rc<Resources>, mut linked: LinkedFiles<'a>) -> Self {
        let mut rest: Vec<NodeState> = tree.nodes.iter().map(NodeState::new).collect();
        let mut faults = BTreeMap::new();
        for (id, state) in rest.iter_mut().enumerate() {
            faults.extend(state.load(&tree.nodes[id], &mut linked).err().map(|error| (id, error.into())));
        }
        let remotes = Remotes::of(&tree);
        let pictures = Pictures::new(linked.files, file.clone());
        Self {
            tree,
            states: rest.clone(),
            rest,
            remotes,
            faults,
            linked,
            players: Players::default(),
            pictures,
            work: Work::default(),
        }
    }

    /// Adds a node, apart from all others, for a SpriteFrames that has none.
    pub fn add_sprite_for(&mut self, frames: &Rc<SpriteFrames>) -> NodeId {
        let node = Node::lone_sprite();
        let mut state = NodeState::new(&node);
        state.set(Property::SpriteFrames.into(), &Setting::SpriteFrames(Some(frames.clone())));
        self.tree.nodes.push(node);
        self.states.push(state.clone());
        self.rest.push(state);
        self.rest.len() - 1
    }

    pub fn canvas(&self, sprites: Vec<NodeId>) -> Canvas<'_> {
        Canvas::new(&self.tree, &self.remotes, &self.rest, sprites)
    }

    /// Beats a second for a SpriteFrames' animation on its node; `None` if it stands still.
    pub fn speed_of(&self, list: &FrameList, holder: NodeId) -> Option<Time> {
        let speed_scale = self.rest[holder].animated.as_ref()?.speed_scale;
        Some(list.speed.times(speed_scale)).filter(|&speed| speed > Time::ZERO)
    }

    /// A sequence that plays as an animation does, with no steps yet.
    pub fn empty_sequence(&self, listed: &Listed) -> Sequence {
        match &listed.source {
            Source::Frames(list) => {
                let is_backward =
                    self.rest[listed.holder].animated.as_ref().is_some_and(|sprite| sprite.has_negative_speed);
                list.loop_mode.empty_sequence(&listed.name, is_backward)
            }
            // The way back is not the way out in reverse, since a key acts when it is crossed.
            Source::Player(_) => {
                let plays = listed.animations.first().filter(|first| first.loop_mode == LoopMode::Once).map(|_| 1);
                Sequence { plays, ..Sequence::new(&listed.name, Vec::new()) }
            }
        }
    }
}
