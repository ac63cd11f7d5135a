//! One tick: actions and sequences, then events, then births and removals.

use std::collections::VecDeque;

use super::{
    camera::Camera,
    census::Census,
    events::{Contacts, Happening, What},
    runs::Run,
    watch::Watch,
};
use crate::{
    action::{Request, Sightings},
    base::{Result, Vec2},
    keys::{Dice, Roll},
    scene::{InStep, Script},
    sprite::{Body, Cue, Seat, SpriteId, Troupe},
};

/// Copies of a role that are about to appear.
#[derive(Clone, Copy)]
pub(super) struct Birth {
    pub role: usize,
    pub parent: Option<SpriteId>,
    /// Where the template's position counts from.
    pub origin: Vec2,
    /// Stands for whatever caused it.
    pub dice: Dice,
}

#[derive(Clone, Default)]
pub(super) struct World {
    pub frame: u64,
    pub troupe: Troupe,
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
    pub sightings: Sightings,
    /// How many copies of each role have been born.
    born: Vec<u32>,
    census: Census,
}

impl World {
    pub fn new(script: &Script, watch: &Watch) -> Result<Self> {
        let roles = script.roles.len();
        let troupe = Troupe { roles: vec![Vec::new(); roles] };
        let mut world = Self { troupe, runs: vec![Vec::new(); roles], born: vec![0; roles], ..Self::default() };
        world.births.extend(script.founders().map(|role| Birth {
            role,
            parent: None,
            origin: [0.0; 2],
            dice: Dice::default(),
        }));
        world.settle(script, watch)?;
        Ok(world)
    }

    pub fn step(&mut self, script: &Script, watch: &Watch) -> Result<()> {
        self.frame += 1;
        self.ended = false;
        for role in 0..script.roles.len() {
            self.take_turn(role, 0..self.troupe.roles[role].len(), script, |world, seat| {
                world.tick(seat, script, watch)
            });
        }
        self.sightings.clear();
        self.settle(script, watch)
    }

    /// Lets some copies of a role act, each seeing those that it pursues where they were before the first did.
    #[inline]
    fn take_turn(
        &mut self,
        role: usize,
        copies: impl Iterator<Item = usize>,
        script: &Script,
        mut act: impl FnMut(&mut Self, Seat),
    ) {
        script.roles[role].pursues.iter().for_each(|&target| self.sightings.note(target, &self.troupe));
        copies.for_each(|index| act(self, Seat { role, index }));
        if !self.sightings.is_empty() {
            self.lose_sight_of(role, script);
        }
    }

    /// Forgets where a role was, and the descendants that it carries.
    fn lose_sight_of(&mut self, role: usize, script: &Script) {
        self.sightings.forget(role);
        script.roles[role].children.iter().for_each(|&child| self.lose_sight_of(child, script));
    }

    #[inline]
    fn tick(&mut self, seat: Seat, script: &Script, watch: &Watch) {
        self.tick_actions(seat, script, watch);
        let body = &mut self.troupe[seat];
        let Some(playback) = body.playback.as_mut().filter(|_| body.playing_since != self.frame && !body.removed)
        else {
            return;
        };
        let mut changed = false;
        playback.tick(&script.library, |cue| {
            changed = true;
            self.ended |= matches!(cue, Cue::Finish { .. });
            if watch.is_watched(seat.role) {
                self.pending.push(Happening { sprite: body.id, what: What::Cue(cue) });
            }
        });
        if changed {
            let cell = playback.cell(&script.library);
            body.show(cell, &script.library);
        }
    }

    /// Everything in a frame that follows the ticks.
    fn settle(&mut self, script: &Script, watch: &Watch) -> Result<()> {
        self.give_birth(script, watch)?;
        self.keep_in_step(script, watch);
        self.camera.update(&self.troupe, script);
        if self.detect_and_answer(script, watch)? {
            self.give_birth(script, watch)?;
            self.keep_in_step(script, watch);
            self.camera.update(&self.troupe, script);
            self.contacts.forget_parted(&self.troupe, &script.library);
        }
        if std::mem::take(&mut self.any_removed) {
            self.sweep(script, watch);
        }
        // What answers spawned or removed is this frame's news; the cues that they caused wait for the next.
        self.happened
            .extend(self.pending.extract_if(.., |happening| matches!(happening.what, What::Spawn | What::Remove)));
        Ok(())
    }

    /// Makes every copy that is due, and only then starts their actions, which may look at one another.
    fn give_birth(&mut self, script: &Script, watch: &Watch) -> Result<()> {
        while !self.births.is_empty() {
            let mut newborn = Vec::new();
            while let Some(birth) = self.births.pop_front() {
                let role = &script.roles[birth.role];
                let count = role.count.roll(if role.template { role.dice.and(birth.dice) } else { role.dice });
                self.census.add(script, birth.role, count.into(), format_args!("in frame {}", self.frame))?;
                if self.troupe.roles[birth.role].is_empty() {
                    self.troupe.roles[birth.role].reserve_exact(count as usize);
                    self.runs[birth.role].reserve_exact(count as usize * role.actions.len());
                }
                newborn.extend((0..count).map(|copy| self.add(birth, copy, script, watch)));
            }
            newborn.sort_unstable_by_key(|seat| (seat.role, seat.index));
            for seats in newborn.chunk_by(|a, b| a.role == b.role) {
                self.take_turn(seats[0].role, seats.iter().map(|seat| seat.index), script, |world, seat| {
                    world.start_actions(seat, script, watch)
                });
            }
            self.sightings.clear();
        }
        Ok(())
    }

    fn add(&mut self, birth: Birth, copy: u32, script: &Script, watch: &Watch) -> Seat {
        let role = &script.roles[birth.role];
        let id = SpriteId { role: birth.role as u32, copy: self.born[birth.role] };
        self.born[birth.role] = id.copy.wrapping_add(1);
        let mut body = Body::new(id, birth.parent, role.dice.and(birth.dice).with(copy.into()));
        let cue = role.changes.apply(&mut body, &script.library, self.frame);
        body.position = [0, 1].map(|axis| body.position[axis] + birth.origin[axis]);
        body.previous = body.position;
        if watch.is_watched(birth.role) {
            let news = role.template.then_some(What::Spawn).into_iter().chain(cue.map(What::Cue));
            self.pending.extend(news.map(|what| Happening { sprite: id, what }));
        }
        self.births.extend(role.children.iter().map(|&role| Birth {
            role,
            parent: Some(id),
            origin: [0.0; 2],
            dice: body.dice,
        }));
        self.runs[birth.role].extend(role.actions.iter().map(|_| Run::default()));
        self.troupe.roles[birth.role].push(body);
        Seat { role: birth.role, index: self.troupe.roles[birth.role].len() - 1 }
    }

    /// Shows in each layer what its leader shows.
    fn keep_in_step(&mut self, script: &Script, watch: &Watch) {
        for &role in &watch.layers {
            let Some(InStep { generations, reels, cell_offset, cells }) = &script.roles[role].in_step else { continue };
            for index in 0..self.troupe.roles[role].len() {
                let own = &self.troupe.roles[role][index];
                let Some(leader) = (0..*generations).try_fold(own, |body, _| self.troupe.parent_of(body)) else {
                    continue;
                };
                let playback = leader.playback.and_then(|playback| Some(playback.on_reel(*reels.get(&playback.reel)?)));
                let by_number = ((i64::from(leader.picture.cell) + cell_offset) as u32).min(cells.end - 1);
                let body = &mut self.troupe.roles[role][index];
                body.playback = playback;
                body.show(playback.map_or(by_number, |playback| playback.cell(&script.library)), &script.library);
            }
        }
    }

    /// Drops removed sprites, and their children.
    fn sweep(&mut self, script: &Script, watch: &Watch) {
        let is_orphan = |body: &&Body| body.parent.is_some() && self.troupe.place(body).removed;
        let orphans: Vec<Seat> =
            self.troupe.bodies().filter(is_orphan).filter_map(|body| self.troupe.seat(body.id)).collect();
        orphans.into_iter().for_each(|seat| self.troupe[seat].removed = true);
        for (role, (bodies, runs)) in self.troupe.roles.iter_mut().zip(&mut self.runs).enumerate().take(script.camera())
        {
            let removed = bodies.iter().filter(|body| body.removed);
            if watch.is_watched(role) {
                self.pending.extend(removed.clone().map(|body| Happening { sprite: body.id, what: What::Remove }));
            }
            self.census.remove(&script.roles[role], removed.count() as u64);
            let mut owners = bodies.iter().flat_map(|body| std::iter::repeat_n(body, script.roles[role].actions.len()));
            runs.retain(|_| owners.next().is_some_and(|owner| !owner.removed));
            bodies.retain(|body| !body.removed);
        }
    }
}
