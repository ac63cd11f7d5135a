//! How long a scene is when its file does not say.

use super::{
    Simulation,
    runner::{ActionRun, RunState},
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
        let mut now = first.clone();
        let mut last_ending = None;
        // An event may always fire again, so an ending counts as the last only after as long again without one.
        for frame in 1..=2 * limit {
            now.step()?;
            if frame <= limit && now.differences(&first).next().is_none() {
                return Ok(frame);
            }
            if now.world.ended {
                if frame > limit {
                    return Err(now.too_long(&first, now.defs_that_may_end()));
                }
                last_ending = Some(frame);
            }
            if last_ending.is_some() && now.indices().all(|index| now.will_end(index) == WillEnd::Never) {
                break;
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
    fn indices(&self) -> impl Iterator<Item = SpriteIndex> {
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
            let may_end = effects.removes || effects.spawns.is_some() || scheduled.until.is_some() || can_restart;
            if may_end { WillEnd::Perhaps } else { WillEnd::Never }
        }
        RunState::Due(_) | RunState::Running { end: Some(_), .. } => WillEnd::Surely,
        RunState::Running { action, .. } if action.may_end_something() || scheduled.until.is_some() => WillEnd::Perhaps,
        _ if can_restart => WillEnd::Perhaps,
        _ => WillEnd::Never,
    }
}
