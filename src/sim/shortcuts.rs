//! Finds that a crowded scene has no natural length, without simulating all of it for as long as the limit.

use rustc_hash::FxHashSet;

use super::{Simulation, runner::RunState};
use crate::{
    action::Trigger,
    base::Result,
    scene::SceneData,
    sprite::{CAMERA, DefId, PerDef, SpriteIndex},
};

/// So many ticks of actions take a few hundredths of a second. A scene with no more is simulated in full.
const FEW_TICKS: usize = 1 << 21;
/// How many sprites a probe follows. Even if each comes back often, so many seldom do all at once.
const PROBED_SPRITES: usize = 8;
/// Each probe begins by copying the whole simulation, so there are only so many.
const MOST_PROBES: usize = 16;

impl Simulation {
    fn is_slow_to_reach(&self, frame: usize) -> bool {
        self.world.agenda.size().saturating_mul(frame.saturating_sub(self.frame())) > FEW_TICKS
    }

    /// In a crowded scene, the sprites with a timed action that nothing can cut short, and that ends after `limit`.
    pub(super) fn defs_sure_to_run_past(&self, limit: usize) -> Vec<DefId> {
        if !self.is_slow_to_reach(limit) {
            return Vec::new();
        }
        let scene = &self.scene.0;
        let removable = scene.defs.map(|def| def.actions.iter().any(|scheduled| scheduled.action.effects().removes));
        let mut defs = Vec::new();
        for index in self.indices() {
            if self.live().lineage(&self.live()[index]).any(|relative| removable[relative.id.def()]) {
                continue;
            }
            for (run, scheduled) in self.world.runs_of(index, scene).iter().zip(&scene.defs[index.def].actions) {
                let is_timed = matches!(scheduled.trigger, Trigger::After(_)) && scheduled.until.is_none();
                let (RunState::Due(next) | RunState::Running { end: Some(next), .. }) = run.state else { continue };
                if is_timed && !scheduled.recurs && next.frame > limit as u64 {
                    defs.push(index.def);
                }
            }
        }
        defs
    }
}

/// Runs a few sprites ahead of the rest. The scene cannot loop before they are all as they were in frame 0.
#[derive(Default)]
pub(super) struct LoopProbe {
    probes_made: usize,
    /// The frame in which the last probe's sprites came back.
    next_chance: usize,
}

impl LoopProbe {
    /// The sprites that keep the scene from looping by frame `limit`, if it finds some.
    ///
    /// Nothing in `now` may have an ending ahead. No event can then have any effect, so sprites go on by themselves.
    pub fn rules_out_a_loop(
        &mut self,
        now: &Simulation,
        first: &Simulation,
        limit: usize,
    ) -> Result<Option<Vec<DefId>>> {
        if now.frame() < self.next_chance || self.probes_made == MOST_PROBES || !now.is_slow_to_reach(limit) {
            return Ok(None);
        }
        self.probes_made += 1;
        let sprites = now.live();
        let was_there = |index: &SpriteIndex| index.slot < first.live().copies[index.def].len();
        let differing = now.indices().filter(was_there).filter(|&index| now.difference(first, index).is_some());
        let probed: Vec<SpriteIndex> = differing.take(PROBED_SPRITES).collect();
        let relatives = probed.iter().flat_map(|&index| sprites.lineage(&sprites[index]));
        let relatives: FxHashSet<_> = relatives.map(|sprite| sprite.id).collect();
        let watched = influential_defs(&now.scene.0);

        let mut probe = now.clone();
        probe.world.agenda.keep_only(|id| watched[id.def()] || relatives.contains(&id), sprites);
        while probe.frame() < limit {
            probe.step()?;
            if probed.iter().all(|&index| probe.difference(first, index).is_none()) {
                self.next_chance = probe.frame();
                return Ok(None);
            }
        }
        let causes = probed.into_iter().filter(|&index| probe.difference(first, index).is_some());
        Ok(Some(causes.map(|index| index.def).collect()))
    }
}

/// Whether each definition can affect where others are seen: the camera, what is followed, pursued or run against, and
/// the ancestors of those.
fn influential_defs(scene: &SceneData) -> PerDef<bool> {
    let mut watched = scene.defs.map(|_| false);
    for def in scene.watched_defs().chain([CAMERA]) {
        for relative in std::iter::successors(Some(def), |&def| scene.defs[def].parent) {
            watched[relative] = true;
        }
    }
    watched
}
