//! A scene at rest, and what its sprites draw as one of its animations plays.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use super::{
    animation::LoopMode,
    canvas::{Canvas, Remotes},
    linked::LinkedFiles,
    listing::{Listed, Source},
    node::NodeState,
    pictures::{Pictures, ShownSprite},
    playback::Playback,
    player::Players,
    property::{Material, Property, Setting},
    resources::Resources,
    sprite_frames::{FrameList, SpriteFrames},
    tree::{Node, NodeId, SceneTree},
};
use crate::{
    base::{Files, Result, Time, Vec2, limits},
    import::{
        Refusal,
        sampled::{PartStep, push_merged},
    },
    sheet::{Sequence, Step},
};

pub(super) struct Scene<'a> {
    pub tree: SceneTree,
    /// The state of each node before anything plays.
    pub rest: Vec<NodeState>,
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

/// What some sprites draw during an animation.
#[derive(Default)]
pub(super) struct Recording {
    pub steps: Vec<PartStep>,
    /// The sprites that are ever drawn, each with how far its first picture, at rest, is moved onto whole pixels.
    pub slips: BTreeMap<NodeId, Vec2>,
    /// Those of them that have a shader.
    pub shaded: BTreeSet<NodeId>,
    /// The sprites that cannot be drawn, each with the reason.
    pub faults: BTreeMap<NodeId, Refusal>,
}

impl Work {
    pub fn add(&mut self, count: usize) -> Result<()> {
        self.0 += count as u64;
        Ok(limits::VISITS.check(self.0)?)
    }
}

impl<'a> Scene<'a> {
    pub fn new(tree: SceneTree, file: &Rc<Resources>, mut linked: LinkedFiles<'a>, files: &'a Files) -> Self {
        let mut rest: Vec<NodeState> = tree.nodes.iter().map(NodeState::new).collect();
        let mut faults = BTreeMap::new();
        for (id, state) in rest.iter_mut().enumerate() {
            faults.extend(state.load(&tree.nodes[id], &mut linked).err().map(|error| (id, error.into())));
        }
        let remotes = Remotes::of(&tree);
        let pictures = Pictures::new(files, file.clone());
        Self { tree, rest, remotes, faults, linked, players: Players::default(), pictures, work: Work::default() }
    }

    /// Adds a node, apart from all others, for a SpriteFrames that has none.
    pub fn add_sprite_for(&mut self, frames: &Rc<SpriteFrames>) -> NodeId {
        let node = Node::lone_sprite();
        let mut state = NodeState::new(&node);
        state.set(Property::SpriteFrames.into(), &Setting::SpriteFrames(Some(frames.clone())));
        self.tree.nodes.push(node);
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

    /// Plays an animation, and records what these `sprites` draw. The `revealed` are shown even if they rest hidden.
    pub fn record(&mut self, listed: &Listed, sprites: Vec<NodeId>, revealed: &[NodeId]) -> Result<Recording> {
        self.work.add(self.rest.len())?;
        let mut states = self.rest.clone();
        for id in revealed.iter().flat_map(|&sprite| self.tree.up_from(sprite)) {
            states[id].reveal();
        }
        let canvas = Canvas::new(&self.tree, &self.remotes, &self.rest, sprites);
        let mut playback = match &listed.source {
            Source::Frames(list) => {
                let one = Time::new(1, 1);
                let speed = self.speed_of(list, listed.holder).or(one.divided_by(Time::DEFAULT_HOLD)).unwrap_or(one);
                if let Some(sprite) = &mut states[listed.holder].animated {
                    sprite.start(Rc::new(FrameList { speed, ..FrameList::clone(list) }));
                }
                let end = list.beats().divided_by(speed).unwrap_or_default();
                Playback::new(&self.tree, &self.players, states, end)
            }
            Source::Player(name) => {
                let playhead = self.players.play(listed.holder, name, false, Time::ZERO, &self.tree)?;
                let Some(playhead) = playhead else { return Ok(Recording::default()) };
                let mut playback = Playback::new(&self.tree, &self.players, states, playhead.cycle_end());
                playback.lead_with(playhead);
                playback
            }
        };
        // The holder sets the pace even where its own layer is left out.
        playback.run_sprites(canvas.sprites.iter().copied().chain([listed.holder]));

        let mut recording = Recording::default();
        let faulty = canvas.sprites.iter().filter_map(|&id| Some((id, self.faults.get(&id)?.clone())));
        recording.faults.extend(faulty);
        let pictured: BTreeSet<&NodeId> = listed.sprites[..listed.pictured].iter().collect();
        let mut draw = |states: &[NodeState], hold: Time, recording: &mut Recording| {
            let mut step = PartStep::blank(hold);
            for item in canvas.items(states) {
                let shown = ShownSprite {
                    item: &item,
                    node: &self.tree.nodes[item.node],
                    state: &states[item.node],
                    transform: canvas.transform(item.node, states),
                    is_chosen: pictured.contains(&item.node),
                };
                match self.pictures.part(shown, &mut self.linked) {
                    Ok(Some(sprite)) if !sprite.part.color.hides() => {
                        recording.slips.entry(item.node).or_insert_with(|| {
                            let at_rest = canvas.transform(item.node, &self.rest);
                            let resting =
                                self.pictures.part(ShownSprite { transform: at_rest, ..shown }, &mut self.linked);
                            resting.ok().flatten().map_or(Vec2::ZERO, |sprite| sprite.slip)
                        });
                        if item.material == Material::Shader {
                            recording.shaded.insert(item.node);
                        }
                        if item.node == listed.holder {
                            step.name = sprite.name;
                        }
                        step.parts.push(sprite.part);
                    }
                    Ok(_) => {}
                    Err(fault) => recording.faults.extend([(item.node, fault)]),
                }
            }
            step
        };
        let is_played = matches!(listed.source, Source::Player(_));
        while !playback.is_over() {
            self.work.add(canvas.node_count() + playback.curve_count())?;
            let hold = playback.begin_step()?;
            let step = draw(&playback.states, hold, &mut recording);
            match hold {
                Time::ZERO => {}
                _ if is_played => push_merged(&mut recording.steps, step),
                // A frame that is listed twice is two steps.
                _ => recording.steps.push(step),
            }
            limits::STEPS.check(recording.steps.len() as u64)?;
            playback.end_step(hold);
        }
        if is_played && listed.animations[0].loop_mode == LoopMode::Once {
            playback.come_to_rest()?;
            let rest = draw(&playback.states, Step::RESTING_HOLD, &mut recording);
            if recording.steps.last().is_none_or(|last| last.parts != rest.parts) {
                recording.steps.push(rest);
            }
        }
        Ok(recording)
    }
}
