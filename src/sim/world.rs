//! One tick: actions and sequences, then events, then births and removals.

use std::collections::VecDeque;

use super::{
    budget::SpriteBudget,
    camera::Camera,
    events::{Contacts, Happening, What},
    runs::Run,
    subscriptions::Subscriptions,
};
use crate::{
    action::{Request, TargetIndex},
    base::{Result, Vec2},
    keys::{Roll, Seed},
    scene::{InStep, SceneData},
    sprite::{Cue, Sprite, SpriteId, SpriteIndex, Sprites},
};

/// Copies of a role that are about to appear.
#[derive(Clone, Copy)]
pub(super) struct Birth {
    pub def: usize,
    pub parent: Option<SpriteId>,
    /// Where the template's position counts from.
    pub origin: Vec2,
    /// Stands for whatever caused it.
    pub seed: Seed,
}

#[derive(Clone, Default)]
pub(super) struct World {
    pub frame: u64,
    pub sprites: Sprites,
    /// For each role, the state of each action of each copy, copy by copy.
    pub runs: Vec<Vec<Run>>,
    pub camera: Camera,
    pub contacts: Contacts,
    /// What has happened since events were last detected.
    pub pending: Vec<Happening>,
    /// This frame's events.
    pub happened: Vec<Happening>,
    /// Whether something came to an end in this frame.
    pub ended: bool,
    pub births: VecDeque<Birth>,
    pub requests: Vec<Request>,
    pub any_removed: bool,
    /// Empty between frames.
    pub targets: TargetIndex,
    /// How many copies of each role have been born.
    born: Vec<u32>,
    budget: SpriteBudget,
}

impl World {
    pub fn new(script: &SceneData, subscriptions: &Subscriptions) -> Result<Self> {
        let defs = script.defs.len();
        let sprites = Sprites { defs: vec![Vec::new(); defs] };
        let mut world = Self { sprites, runs: vec![Vec::new(); defs], born: vec![0; defs], ..Self::default() };
        world.births.extend(script.founders().map(|def| Birth {
            def,
            parent: None,
            origin: Vec2::ZERO,
            seed: Seed::default(),
        }));
        world.settle(script, subscriptions)?;
        Ok(world)
    }

    pub fn step(&mut self, script: &SceneData, subscriptions: &Subscriptions) -> Result<()> {
        self.frame += 1;
        self.ended = false;
        for def in 0..script.defs.len() {
            self.take_turn(def, 0..self.sprites.defs[def].len(), script, |world, seat| {
                world.tick(seat, script, subscriptions)
            });
        }
        self.targets.clear();
        self.settle(script, subscriptions)
    }

    /// Lets some copies of a role act, each seeing those that it pursues where they were before the first did.
    #[inline]
    fn take_turn(
        &mut self,
        def: usize,
        copies: impl Iterator<Item = usize>,
        script: &SceneData,
        mut act: impl FnMut(&mut Self, SpriteIndex),
    ) {
        script.defs[def].pursues.iter().for_each(|&target| self.targets.note(target, &self.sprites));
        copies.for_each(|index| act(self, SpriteIndex { def, index }));
        if !self.targets.is_empty() {
            self.lose_sight_of(def, script);
        }
    }

    /// Forgets where a role was, and the descendants that it carries.
    fn lose_sight_of(&mut self, def: usize, script: &SceneData) {
        self.targets.forget(def);
        script.defs[def].children.iter().for_each(|&child| self.lose_sight_of(child, script));
    }

    #[inline]
    fn tick(&mut self, seat: SpriteIndex, script: &SceneData, subscriptions: &Subscriptions) {
        self.tick_actions(seat, script, subscriptions);
        let body = &mut self.sprites[seat];
        let Some(playback) = body.playback.as_mut().filter(|_| body.playing_since != self.frame && !body.removed)
        else {
            return;
        };
        let mut changed = false;
        playback.tick(&script.assets, |cue| {
            changed = true;
            self.ended |= matches!(cue, Cue::Finish { .. });
            if subscriptions.is_watched(seat.def) {
                self.pending.push(Happening { sprite: body.id, what: What::Cue(cue) });
            }
        });
        if changed {
            let cell = playback.cell(&script.assets);
            body.show(cell, &script.assets);
        }
    }

    /// Everything in a frame that follows the ticks.
    fn settle(&mut self, script: &SceneData, subscriptions: &Subscriptions) -> Result<()> {
        self.give_birth(script, subscriptions)?;
        self.keep_in_step(script, subscriptions);
        self.camera.update(&self.sprites, script);
        if self.detect_and_answer(script, subscriptions)? {
            self.give_birth(script, subscriptions)?;
            self.keep_in_step(script, subscriptions);
            self.camera.update(&self.sprites, script);
            self.contacts.forget_parted(&self.sprites, &script.assets);
        }
        if std::mem::take(&mut self.any_removed) {
            self.sweep(script, subscriptions);
        }
        // What answers spawned or removed is this frame's news; the cues that they caused wait for the next.
        self.happened
            .extend(self.pending.extract_if(.., |happening| matches!(happening.what, What::Spawn | What::Remove)));
        Ok(())
    }

    /// Makes every copy that is due, and only then starts their actions, which may look at one another.
    fn give_birth(&mut self, script: &SceneData, subscriptions: &Subscriptions) -> Result<()> {
        while !self.births.is_empty() {
            let mut newborn = Vec::new();
            while let Some(birth) = self.births.pop_front() {
                let def = &script.defs[birth.def];
                let count = def.count.roll(if def.template { def.seed.and(birth.seed) } else { def.seed });
                self.budget.add(script, birth.def, count.into(), format_args!("in frame {}", self.frame))?;
                if self.sprites.defs[birth.def].is_empty() {
                    self.sprites.defs[birth.def].reserve_exact(count as usize);
                    self.runs[birth.def].reserve_exact(count as usize * def.actions.len());
                }
                newborn.extend((0..count).map(|copy| self.add(birth, copy, script, subscriptions)));
            }
            newborn.sort_unstable_by_key(|seat| (seat.def, seat.index));
            for seats in newborn.chunk_by(|a, b| a.def == b.def) {
                self.take_turn(seats[0].def, seats.iter().map(|seat| seat.index), script, |world, seat| {
                    world.start_actions(seat, script, subscriptions)
                });
            }
            self.targets.clear();
        }
        Ok(())
    }

    fn add(&mut self, birth: Birth, copy: u32, script: &SceneData, subscriptions: &Subscriptions) -> SpriteIndex {
        let def = &script.defs[birth.def];
        let id = SpriteId { def: birth.def as u32, copy: self.born[birth.def] };
        self.born[birth.def] = id.copy.wrapping_add(1);
        let mut body = Sprite::new(id, birth.parent, def.seed.and(birth.seed).with(copy.into()));
        let cue = def.changes.apply(&mut body, &script.assets, self.frame);
        body.position += birth.origin;
        body.previous = body.position;
        if subscriptions.is_watched(birth.def) {
            let news = def.template.then_some(What::Spawn).into_iter().chain(cue.map(What::Cue));
            self.pending.extend(news.map(|what| Happening { sprite: id, what }));
        }
        self.births.extend(def.children.iter().map(|&def| Birth {
            def,
            parent: Some(id),
            origin: Vec2::ZERO,
            seed: body.seed,
        }));
        self.runs[birth.def].extend(def.actions.iter().map(|_| Run::default()));
        self.sprites.defs[birth.def].push(body);
        SpriteIndex { def: birth.def, index: self.sprites.defs[birth.def].len() - 1 }
    }

    /// Shows in each layer what its leader shows.
    fn keep_in_step(&mut self, script: &SceneData, subscriptions: &Subscriptions) {
        for &def in &subscriptions.layers {
            let Some(InStep { generations, clips, cell_offset, cells }) = &script.defs[def].in_step else { continue };
            for index in 0..self.sprites.defs[def].len() {
                let own = &self.sprites.defs[def][index];
                let Some(leader) = (0..*generations).try_fold(own, |body, _| self.sprites.parent_of(body)) else {
                    continue;
                };
                let playback = leader.playback.and_then(|playback| Some(playback.on_clip(*clips.get(&playback.clip)?)));
                let by_number = ((i64::from(leader.picture.cell) + cell_offset) as u32).min(cells.end - 1);
                let body = &mut self.sprites.defs[def][index];
                body.playback = playback;
                body.show(playback.map_or(by_number, |playback| playback.cell(&script.assets)), &script.assets);
            }
        }
    }

    /// Drops removed sprites, and their children.
    fn sweep(&mut self, script: &SceneData, subscriptions: &Subscriptions) {
        let is_orphan = |body: &&Sprite| body.parent.is_some() && self.sprites.place(body).removed;
        let orphans: Vec<SpriteIndex> =
            self.sprites.bodies().filter(is_orphan).filter_map(|body| self.sprites.seat(body.id)).collect();
        orphans.into_iter().for_each(|seat| self.sprites[seat].removed = true);
        for (def, (bodies, runs)) in self.sprites.defs.iter_mut().zip(&mut self.runs).enumerate().take(script.camera())
        {
            let removed = bodies.iter().filter(|body| body.removed);
            if subscriptions.is_watched(def) {
                self.pending.extend(removed.clone().map(|body| Happening { sprite: body.id, what: What::Remove }));
            }
            self.budget.remove(&script.defs[def], removed.count() as u64);
            let mut owners = bodies.iter().flat_map(|body| std::iter::repeat_n(body, script.defs[def].actions.len()));
            runs.retain(|_| owners.next().is_some_and(|owner| !owner.removed));
            bodies.retain(|body| !body.removed);
        }
    }
}
