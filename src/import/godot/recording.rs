//! Plays one animation, and records the parts that some sprites draw.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use super::{
    animated_sprite::AnimatedSprite,
    animation::LoopMode,
    canvas::Canvas,
    linked::LinkedFiles,
    listing::{Listed, Source},
    node::NodeState,
    pictures::{Pictures, ShownSprite},
    playback::Playback,
    property::Material,
    scene::Scene,
    sprite_frames::FrameList,
    tree::{NodeId, SceneTree},
};
use crate::{
    base::{Result, Time, Vec2, limits},
    import::{
        Refusal,
        sampled::{PartStep, push_merged, push_resting},
    },
    sheet::Step,
};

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

/// Makes the steps of a recording.
struct Recorder<'a, 'files> {
    recording: Recording,
    canvas: Canvas<'a>,
    tree: &'a SceneTree,
    rest: &'a [NodeState],
    pictures: &'a mut Pictures<'files>,
    linked: &'a mut LinkedFiles<'files>,
    holder: NodeId,
    /// The sprites whose pictures the animation chooses.
    pictured: BTreeSet<NodeId>,
}

impl Scene<'_> {
    /// Plays an animation, and records what these `sprites` draw. The `revealed` are shown even if they rest hidden.
    pub fn record(&mut self, listed: &Listed, sprites: Vec<NodeId>, revealed: &[NodeId]) -> Result<Recording> {
        let revealed: Vec<NodeId> = revealed.iter().flat_map(|&sprite| self.tree.up_from(sprite)).collect();
        let tracked = listed.animations.iter().flat_map(|animation| &animation.nodes);
        let changed: Vec<NodeId> = tracked.chain(&sprites).chain(&revealed).copied().chain([listed.holder]).collect();
        for id in revealed {
            self.states[id].reveal();
        }
        let recording = self.play(listed, sprites);
        // Copying every state for each animation would take far longer in a large level.
        for id in changed {
            self.states[id] = self.rest[id].clone();
        }
        recording
    }

    fn play(&mut self, listed: &Listed, sprites: Vec<NodeId>) -> Result<Recording> {
        let mut playback = match &listed.source {
            Source::Frames(list) => {
                let one = Time::new(1, 1);
                let speed = self.speed_of(list, listed.holder).or(one.divided_by(Time::DEFAULT_HOLD)).unwrap_or(one);
                let list_at_speed = Rc::new(FrameList { speed, ..FrameList::clone(list) });
                // A script plays a shadow or an outline along with the sprite whose frames it shares.
                let holder = self.rest[listed.holder].animated.as_ref();
                for &id in sprites.iter().chain([&listed.holder]) {
                    let is_twin = |sprite: &&mut AnimatedSprite| {
                        id == listed.holder || holder.is_some_and(|holder| holder.is_followed_by(sprite))
                    };
                    if let Some(sprite) = self.states[id].animated.as_mut().filter(is_twin) {
                        sprite.start(list_at_speed.clone());
                    }
                }
                let end = list.beats().divided_by(speed).unwrap_or_default();
                Playback::new(&self.tree, &self.players, &mut self.states, listed.holder, end)
            }
            Source::Player(name) => {
                let playhead = self.players.play(listed.holder, name, 1.0, Time::ZERO, &self.tree)?;
                let Some(playhead) = playhead else { return Ok(Recording::default()) };
                let mut playback =
                    Playback::new(&self.tree, &self.players, &mut self.states, listed.holder, playhead.cycle_end());
                playback.keeps_positions = listed.keeps_positions;
                playback.lead_with(playhead);
                playback
            }
        };
        // The holder sets the pace even where its own layer is left out.
        playback.run_sprites(sprites.iter().copied().chain([listed.holder]));
        let faults = sprites.iter().filter_map(|&id| Some((id, self.faults.get(&id)?.clone()))).collect();
        let mut recorder = Recorder {
            recording: Recording { faults, ..Recording::default() },
            canvas: Canvas::new(&self.tree, &self.remotes, &self.rest, sprites),
            tree: &self.tree,
            rest: &self.rest,
            pictures: &mut self.pictures,
            linked: &mut self.linked,
            holder: listed.holder,
            pictured: listed.sprites[..listed.pictured].iter().copied().collect(),
        };

        let played = listed.animations.first();
        let mut count = 0;
        while !playback.is_over() {
            count += 1;
            limits::STEPS.check(count)?;
            self.work.add(recorder.canvas.node_count + playback.curve_count())?;
            let hold = playback.begin_step()?;
            let step = recorder.step(playback.states, hold);
            match hold {
                Time::ZERO => {}
                _ if played.is_some() => push_merged(&mut recorder.recording.steps, step),
                // A frame that a SpriteFrames lists twice is two steps.
                _ => recorder.recording.steps.push(step),
            }
            playback.end_step(hold);
        }
        if played.is_some_and(|animation| animation.loop_mode == LoopMode::Once) {
            playback.come_to_rest()?;
            let rest = recorder.step(playback.states, Step::RESTING_HOLD);
            push_resting(&mut recorder.recording.steps, rest);
        }
        Ok(recorder.recording)
    }
}

impl Recorder<'_, '_> {
    fn step(&mut self, states: &[NodeState], hold: Time) -> PartStep {
        let mut step = PartStep::blank(hold);
        for item in self.canvas.items(states) {
            let id = item.node;
            let transform = self.canvas.transform(id, states);
            let is_chosen = self.pictured.contains(&id);
            let shown =
                ShownSprite { item: &item, node: &self.tree.nodes[id], state: &states[id], transform, is_chosen };
            let drawn = self.pictures.part(shown, self.linked).unwrap_or_else(|fault| {
                self.recording.faults.insert(id, fault);
                None
            });
            step.chosen.extend(drawn.iter().filter(|_| is_chosen).map(|sprite| sprite.picture.clone()));
            let Some(sprite) = drawn.filter(|sprite| !sprite.part.color.hides()) else { continue };
            self.recording.slips.entry(id).or_insert_with(|| {
                let at_rest = ShownSprite { transform: self.canvas.transform(id, self.rest), ..shown };
                self.pictures.part(at_rest, self.linked).ok().flatten().map_or(Vec2::ZERO, |sprite| sprite.slip)
            });
            if item.material == Material::Shader {
                self.recording.shaded.insert(id);
            }
            if id == self.holder {
                step.name.clone_from(&sprite.picture.name);
            }
            step.parts.push(sprite.part);
        }
        step
    }
}
