//! One tick: actions and sequences, then events, then spawns and removals.

use std::collections::VecDeque;

use super::{
    agenda::{Agenda, sort_and_dedup},
    budget::SpriteBudget,
    camera::Camera,
    events::{Contacts, EventKind, SpriteEvent},
    runner::ActionRun,
    shown::{ShownSprites, add_descendants},
    subscriptions::Subscriptions,
};
use crate::{
    action::{ActionRequest, TargetIndex},
    base::{Result, Vec2},
    keys::{Sample, Seed},
    scene::{InStep, SceneData},
    sprite::{Assets, CAMERA, Cue, DefId, Orientation, PerDef, Sprite, SpriteId, SpriteIndex, Sprites},
};

/// Copies of a definition that are about to appear.
#[derive(Clone, Copy)]
pub(super) struct PendingSpawn {
    pub def: DefId,
    pub parent: Option<SpriteId>,
    /// Where their `position` counts from.
    pub origin: Vec2,
    /// How they are turned about `origin`, if the spawn is `relative`.
    pub orientation: Option<Orientation>,
    /// Identifies what caused it, so that each spawn has random values of its own.
    pub seed: Seed,
}

/// Everything that changes as a scene plays.
#[derive(Clone, Default)]
pub(super) struct World {
    pub frame: u64,
    pub sprites: Sprites,
    /// For each definition: the runs of all the first copy's actions, then the second copy's, and so on.
    pub runs: PerDef<Vec<ActionRun>>,
    pub camera: Camera,
    pub contacts: Contacts,
    /// What has happened since events were last detected.
    pub pending_events: Vec<SpriteEvent>,
    /// This frame's events.
    pub events: Vec<SpriteEvent>,
    /// Whether an action, a sequence or a sprite came to an end in this frame.
    pub ended: bool,
    /// Empty between frames.
    pub spawns: VecDeque<PendingSpawn>,
    /// What the action that is running has asked for. Empty between actions.
    pub requests: Vec<ActionRequest>,
    /// The sprites that are marked as removed, and not yet dropped.
    pub removed: Vec<SpriteIndex>,
    pub agenda: Agenda,
    pub shown: ShownSprites,
    /// The definitions that have layers, and may have changed step since those were brought into step.
    stale_leaders: Vec<DefId>,
    /// Empty between frames.
    pub targets: TargetIndex,
    /// How many copies of each definition have been made.
    copies_made: PerDef<u32>,
    pub budget: SpriteBudget,
}

impl World {
    /// Frame 0.
    pub fn new(scene: &SceneData, subscriptions: &Subscriptions) -> Result<Self> {
        let mut world = Self {
            sprites: Sprites { copies: scene.defs.map(|_| Vec::new()) },
            runs: scene.defs.map(|_| Vec::new()),
            copies_made: scene.defs.map(|_| 0),
            ..Self::default()
        };
        for def in scene.initial_defs() {
            world.spawns.push_back(PendingSpawn {
                def,
                parent: None,
                origin: Vec2::ZERO,
                orientation: None,
                seed: Seed::default(),
            });
        }
        world.finish_frame(scene, subscriptions)?;
        Ok(world)
    }

    /// Moves on one frame.
    pub fn step(&mut self, scene: &SceneData, subscriptions: &Subscriptions) -> Result<()> {
        self.frame += 1;
        self.ended = false;
        self.ring_alarms(scene);
        let tasks = self.agenda.take_tasks();
        for of_def in tasks.chunk_by(|a, b| a.sprite.def == b.sprite.def) {
            let def = of_def[0].sprite.def;
            self.index_targets_of(def, scene);
            for of_sprite in of_def.chunk_by(|a, b| a.sprite == b.sprite) {
                let index = of_sprite[0].sprite;
                self.sprites[index].catch_up(self.frame - 1, &scene.assets);
                self.tick_actions(of_sprite, scene, subscriptions);
                self.tick_playback(index, &scene.assets, subscriptions);
                self.note_changes(index, &scene.assets, subscriptions);
            }
            self.forget_positions_of(def, scene);
        }
        self.targets.clear();
        self.finish_frame(scene, subscriptions)
    }

    /// Takes note of a sprite that has just appeared or acted, which are the only ways in which one changes.
    #[inline]
    pub fn note_changes(&mut self, index: SpriteIndex, assets: &Assets, subscriptions: &Subscriptions) {
        let sprite = &mut self.sprites[index];
        self.shown.note(index, sprite);
        if let Some(playback) = sprite.playback.filter(|playback| !playback.finished) {
            let is_unseen = !sprite.shows && !subscriptions.is_observed[index.def];
            if is_unseen && !playback.will_finish(assets) {
                sprite.unseen_since = Some(self.frame);
            } else {
                self.agenda.visit(index);
            }
        }
        if !subscriptions.layers[index.def].is_empty() && self.stale_leaders.last() != Some(&index.def) {
            self.stale_leaders.push(index.def);
        }
    }

    /// Notes where the sprites that `def` pursues are, so that all its copies see them in the same place.
    #[inline]
    fn index_targets_of(&mut self, def: DefId, scene: &SceneData) {
        for &target in &scene.defs[def].pursues {
            self.targets.add(target, &self.sprites);
        }
    }

    /// Takes the copies of `def`, which may have moved, out of the target index, with the descendants that they carry.
    #[inline]
    fn forget_positions_of(&mut self, def: DefId, scene: &SceneData) {
        if self.targets.is_empty() {
            return;
        }
        self.targets.forget(def);
        for &child in &scene.defs[def].children {
            self.forget_positions_of(child, scene);
        }
    }

    /// Moves a sprite's sequence on by one frame.
    #[inline]
    fn tick_playback(&mut self, index: SpriteIndex, assets: &Assets, subscriptions: &Subscriptions) {
        let sprite = &mut self.sprites[index];
        let Some(playback) = &mut sprite.playback else { return };
        if sprite.playing_since == self.frame || sprite.removed {
            return;
        }
        let mut changed = false;
        playback.tick(assets, |cue| {
            changed = true;
            self.ended |= matches!(cue, Cue::Finish { .. });
            if subscriptions.is_watched(index.def) {
                self.pending_events.push(SpriteEvent { sprite: sprite.id, kind: EventKind::Cue(cue) });
            }
        });
        if changed {
            let cell = playback.cell(assets);
            sprite.show(cell, assets);
        }
    }

    /// Everything in a frame that follows the ticks.
    fn finish_frame(&mut self, scene: &SceneData, subscriptions: &Subscriptions) -> Result<()> {
        self.apply_changes(scene, subscriptions)?;
        if self.dispatch_events(scene, subscriptions)? {
            self.apply_changes(scene, subscriptions)?;
            self.contacts.forget_parted(&self.sprites, &scene.assets);
        }
        self.shown.update(&self.sprites, scene);
        if !self.removed.is_empty() {
            self.drop_removed(scene, subscriptions);
        }
        self.contacts.touches.clear();
        // Spawns and removals that events caused belong to this frame. The cues that they caused wait for the next.
        let is_immediate = |event: &mut SpriteEvent| matches!(event.kind, EventKind::Spawn | EventKind::Remove);
        self.events.extend(self.pending_events.extract_if(.., is_immediate));
        Ok(())
    }

    /// Brings up to date all that depends on what actions have just done.
    fn apply_changes(&mut self, scene: &SceneData, subscriptions: &Subscriptions) -> Result<()> {
        self.spawn_pending(scene, subscriptions)?;
        let mut leaders = std::mem::take(&mut self.stale_leaders);
        sort_and_dedup(&mut leaders);
        for &def in leaders.iter().flat_map(|&leader| &subscriptions.layers[leader]) {
            if let Some(in_step) = &scene.defs[def].in_step {
                self.keep_in_step(def, in_step, &scene.assets);
            }
        }
        self.camera.update(&self.sprites, scene);
        Ok(())
    }

    /// Makes every copy that is due, and only then starts their actions, which may look at one another or spawn more.
    fn spawn_pending(&mut self, scene: &SceneData, subscriptions: &Subscriptions) -> Result<()> {
        while !self.spawns.is_empty() {
            let mut added = self.add_pending(scene, subscriptions)?;
            added.sort_unstable();
            for copies in added.chunk_by(|a, b| a.def == b.def) {
                let def = copies[0].def;
                self.index_targets_of(def, scene);
                for &index in copies {
                    self.start_actions(index, scene, subscriptions);
                    self.note_changes(index, &scene.assets, subscriptions);
                }
                self.forget_positions_of(def, scene);
            }
            self.targets.clear();
        }
        Ok(())
    }

    /// Makes every copy that is due, with its descendants, and says where they are stored.
    fn add_pending(&mut self, scene: &SceneData, subscriptions: &Subscriptions) -> Result<Vec<SpriteIndex>> {
        let mut added = Vec::new();
        while let Some(spawn) = self.spawns.pop_front() {
            let def = &scene.defs[spawn.def];
            let count_seed = if def.template { def.seed.and(spawn.seed) } else { def.seed };
            let count = def.count.sample(count_seed);
            self.budget.add(scene, spawn.def, count.into(), format_args!("in frame {}", self.frame))?;
            // Most definitions have one copy for good, and a `Vec` would make room for four.
            if self.sprites.copies[spawn.def].is_empty() {
                self.sprites.copies[spawn.def].reserve_exact(count as usize);
                self.runs[spawn.def].reserve_exact(count as usize * def.actions.len());
            }
            for number in 0..count {
                added.push(self.add_copy(spawn, number, scene, subscriptions));
            }
        }
        Ok(added)
    }

    /// Makes one copy, and queues its children. `number` counts the copies of this one spawn.
    fn add_copy(
        &mut self,
        spawn: PendingSpawn,
        number: u32,
        scene: &SceneData,
        subscriptions: &Subscriptions,
    ) -> SpriteIndex {
        let def = &scene.defs[spawn.def];
        let id = SpriteId::new(spawn.def, self.copies_made[spawn.def]);
        self.copies_made[spawn.def] = id.copy.wrapping_add(1);

        let seed = def.seed.and(spawn.seed).with(number.into());
        // A series runs through the copies of one `count`. Without one, it runs through spawns or parents.
        let number_in_series = if def.count.greatest() > 1 { number } else { id.copy };
        let mut sprite = Sprite::new(id, spawn.parent, seed.numbered(number_in_series));
        let cue = def.changes.apply(&mut sprite, &scene.assets, self.frame);
        if let Some(orientation) = spawn.orientation {
            sprite.orient(orientation);
        }
        sprite.position += spawn.origin;
        sprite.previous = sprite.position;
        if spawn.def == CAMERA {
            self.camera.start(&mut sprite, scene);
        }

        if subscriptions.is_watched(spawn.def) {
            if def.template {
                self.pending_events.push(SpriteEvent { sprite: id, kind: EventKind::Spawn });
            }
            if let Some(cue) = cue {
                self.pending_events.push(SpriteEvent { sprite: id, kind: EventKind::Cue(cue) });
            }
        }
        for &child in &def.children {
            self.spawns.push_back(PendingSpawn {
                def: child,
                parent: Some(id),
                origin: Vec2::ZERO,
                orientation: None,
                seed,
            });
        }
        self.runs[spawn.def].extend(def.actions.iter().map(|_| ActionRun::default()));
        let copies = &mut self.sprites.copies[spawn.def];
        copies.push(sprite);
        SpriteIndex { def: spawn.def, slot: copies.len() - 1 }
    }

    /// Shows in each copy of a layer the step that its leader shows.
    fn keep_in_step(&mut self, def: DefId, in_step: &InStep, assets: &Assets) {
        for slot in 0..self.sprites.copies[def].len() {
            let index = SpriteIndex { def, slot };
            let Some(leader) = self.sprites.lineage(&self.sprites[index]).nth(in_step.generations) else { continue };
            let playback = leader.playback.and_then(|playback| {
                let own_clip = in_step.clips.get(&playback.clip)?;
                Some(playback.on_clip(*own_clip))
            });
            let cell = match playback {
                Some(playback) => playback.cell(assets),
                None => in_step.cell_for(leader.picture.cell),
            };
            let layer = &mut self.sprites[index];
            layer.playback = playback;
            layer.show(cell, assets);
        }
    }

    /// Drops the sprites that are marked as removed, and their descendants.
    fn drop_removed(&mut self, scene: &SceneData, subscriptions: &Subscriptions) {
        let mut dropped = std::mem::take(&mut self.removed);
        add_descendants(&mut dropped, &self.sprites, scene);
        for of_def in dropped.chunk_by(|a, b| a.def == b.def) {
            let def_id = of_def[0].def;
            let def = &scene.defs[def_id];
            let copies = &mut self.sprites.copies[def_id];
            for index in of_def {
                let sprite = &mut copies[index.slot];
                sprite.removed = true;
                if subscriptions.is_watched(def_id) {
                    self.pending_events.push(SpriteEvent { sprite: sprite.id, kind: EventKind::Remove });
                }
            }
            let mut run_owners = copies.iter().flat_map(|sprite| std::iter::repeat_n(sprite, def.actions.len()));
            self.runs[def_id].retain(|_| run_owners.next().is_some_and(|owner| !owner.removed));
            copies.retain(|sprite| !sprite.removed);
            self.budget.remove(def, of_def.len() as u64);
        }
        self.agenda.forget(&dropped, &self.sprites);
        self.shown.forget(&dropped);
    }
}
