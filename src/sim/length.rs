//! How long a scene is when its file does not say.

use super::{
    Simulation,
    agenda::TickTask,
    runner::{ActionRun, RunState},
    shortcuts::LoopProbe,
};
use crate::{
    action::{Scheduled, Trigger},
    base::{Diagnostic, Error, Result, Time, words},
    scene::Scene,
    sprite::{DefId, SpriteIndex},
};

/// How long a scene may take to end or to loop.
const LIMIT_SECONDS: u64 = 60;
/// How many sprites an error names, so that it fits on a line or two.
const MOST_NAMES: usize = 8;

/// Comes before every other task.
const FIRST_TASK: TickTask = TickTask { sprite: SpriteIndex { def: 0, slot: 0 }, action: 0 };

/// Whether an action, a sequence or a sprite will yet come to an end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum WillEnd {
    Never,
    Perhaps,
    Surely,
}

impl Scene {
    /// The number of frames: as the file says, or else up to the last ending, or else one seamless loop.
    pub fn frames(&self) -> Result<usize> {
        self.0.frames.map_or_else(|| self.natural_length(), Ok)
    }

    fn natural_length(&self) -> Result<usize> {
        let limit = self.rate().frames(Time::new(LIMIT_SECONDS, 1)).max(1) as usize;
        self.check_growth(limit)?;
        let first = Simulation::new(self)?;
        let overdue = first.defs_sure_to_run_past(limit);
        if !overdue.is_empty() {
            return Err(first.too_long(&first, overdue));
        }
        let mut now = first.clone();
        let mut last_ending = None;
        // What differed or had an ending ahead in one frame mostly does in the next, so each search resumes there.
        let mut differing = 0;
        let mut unfinished = Some(FIRST_TASK);
        let mut probe = LoopProbe::default();
        // An event may always fire again, so an ending counts as the last only after as long again without one.
        for frame in 1..=2 * limit {
            now.step()?;
            if frame <= limit {
                let mut defs = self.0.defs.ids_from(differing).chain(self.0.defs.ids());
                match defs.find(|&def| now.differences_of_def(&first, def).next().is_some()) {
                    Some(def) => differing = def,
                    None => return Ok(frame),
                }
            }
            if now.world.ended {
                if frame > limit {
                    return Err(now.too_long(&first, now.defs_that_may_end()));
                }
                last_ending = Some(frame);
            }
            // Once nothing has an ending ahead, nothing can begin that has one.
            unfinished =
                unfinished.and_then(|last| now.unfinished_from(last).or_else(|| now.unfinished_from(FIRST_TASK)));
            if unfinished.is_none() {
                if last_ending.is_some() {
                    break;
                }
                if let Some(causes) = probe.rules_out_a_loop(&now, &first, limit)? {
                    return Err(now.too_long(&first, causes));
                }
            }
            if frame == limit {
                if now.indices().any(|index| now.will_end(index) == WillEnd::Surely) {
                    return Err(now.too_long(&first, now.defs_that_may_end()));
                }
                if last_ending.is_none() {
                    return Err(now.too_long(&first, Vec::new()));
                }
            }
        }
        Ok(last_ending.map_or(1, |last| last + 1))
    }
}

impl Simulation {
    /// Every live sprite, and the camera.
    pub(super) fn indices(&self) -> impl Iterator<Item = SpriteIndex> {
        let copies = &self.live().copies;
        copies.ids().flat_map(|def| (0..copies[def].len()).map(move |slot| SpriteIndex { def, slot }))
    }

    /// Whether this sprite's sequence or any of its actions has an ending ahead.
    fn will_end(&self, index: SpriteIndex) -> WillEnd {
        let scene = &self.scene.0;
        if self.live()[index].playback.is_some_and(|playback| playback.will_finish(&scene.assets)) {
            return WillEnd::Surely;
        }
        let actions = self.world.runs_of(index, scene).iter().zip(&scene.defs[index.def].actions);
        actions.map(|(run, scheduled)| action_will_end(run, scheduled)).max().unwrap_or(WillEnd::Never)
    }

    /// The first action or sequence from `start` on that may have an ending ahead.
    fn unfinished_from(&self, start: TickTask) -> Option<TickTask> {
        let scene = &self.scene.0;
        for def in scene.defs.ids_from(start.sprite.def) {
            let first_slot = if def == start.sprite.def { start.sprite.slot } else { 0 };
            for slot in first_slot..self.live().copies[def].len() {
                let sprite = SpriteIndex { def, slot };
                let first_action = if sprite == start.sprite { start.action } else { 0 };
                let runs = self.world.runs_of(sprite, scene);
                let may_end = |&action: &usize| {
                    action_will_end(&runs[action], &scene.defs[def].actions[action]) != WillEnd::Never
                };
                if let Some(action) = (first_action..runs.len()).find(may_end) {
                    return Some(TickTask { sprite, action });
                }
                if self.live()[sprite].playback.is_some_and(|playback| playback.will_finish(&scene.assets)) {
                    return Some(TickTask { sprite, action: TickTask::SEQUENCE });
                }
            }
        }
        None
    }

    /// The definition of each sprite that may have an ending ahead.
    fn defs_that_may_end(&self) -> Vec<DefId> {
        self.indices().filter(|&index| self.will_end(index) != WillEnd::Never).map(|index| index.def).collect()
    }

    /// The error for a scene with no natural length. It names `causes`, or with none, what keeps it from looping.
    fn too_long(&self, first: &Self, mut causes: Vec<DefId>) -> Error {
        if causes.is_empty() {
            causes.extend(self.differences(first).map(|(id, _)| id.def()));
        }
        causes.dedup();
        let scene = &self.scene.0;
        let names = words::list(causes.iter().map(|&def| format!("`{}`", scene.defs[def].name)), MOST_NAMES);
        Diagnostic::new(format!("the scene neither ends nor loops within {LIMIT_SECONDS} s, because of {names}"))
            .with_hint("give it a length, such as duration = \"4s\" or frames = 120")
            .in_file(&scene.source.path)
            .into()
    }
}

fn action_will_end(run: &ActionRun, scheduled: &Scheduled) -> WillEnd {
    let can_restart = matches!(scheduled.trigger, Trigger::On(_)) && !run.spent;
    match &run.state {
        // The chain never ends, but what it spawns or removes may.
        _ if scheduled.recurs => {
            let effects = scheduled.action.effects();
            let has_event = scheduled.until.is_some() || can_restart;
            let may_end = effects.removes || effects.spawns.is_some() || effects.may_end_otherwise || has_event;
            if may_end { WillEnd::Perhaps } else { WillEnd::Never }
        }
        RunState::Due(_) | RunState::Running { end: Some(_), .. } => WillEnd::Surely,
        RunState::Running { action, .. } if action.may_end_something() || scheduled.until.is_some() => WillEnd::Perhaps,
        _ if can_restart => WillEnd::Perhaps,
        _ => WillEnd::Never,
    }
}
