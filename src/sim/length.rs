//! How long a scene is when its file does not say.

use super::{Simulation, runs::State};
use crate::{
    action::Trigger,
    base::{Diagnostic, Result, Time, words},
    scene::Scene,
    sprite::{SpriteId, SpriteIndex},
};

/// How long a scene may take to end or to loop.
const PATIENCE_SECONDS: u64 = 60;
/// Whether anything can still come to an end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outlook {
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
        let patience = self.rate().frames(Time::new(PATIENCE_SECONDS, 1)).max(1) as usize;
        self.check_growth(patience)?;
        let first = Simulation::new(self)?;
        let (mut now, mut last_ending) = (first.clone(), None);
        // An event may always fire again, so only as long again with no ending shows that one was the last.
        for frame in 1..=2 * patience {
            now.step()?;
            if frame <= patience && now.differences(&first).next().is_none() {
                return Ok(frame);
            }
            last_ending = if now.world.ended { Some(frame) } else { last_ending };
            let outlook = || now.outlooks().map(|(_, outlook)| outlook);
            match last_ending {
                Some(last) if last > patience => return Err(now.endless(&first, true).into()),
                Some(_) if outlook().all(|outlook| outlook == Outlook::Never) => break,
                _ if frame == patience && outlook().any(|outlook| outlook == Outlook::Surely) => {
                    return Err(now.endless(&first, true).into());
                }
                None if frame == patience => return Err(now.endless(&first, false).into()),
                _ => {}
            }
        }
        Ok(last_ending.map_or(1, |last| last + 1))
    }
}

impl Simulation {
    fn seats(&self) -> impl Iterator<Item = SpriteIndex> {
        let defs = self.live().defs.iter().enumerate();
        defs.flat_map(|(def, copies)| (0..copies.len()).map(move |index| SpriteIndex { def, index }))
    }

    fn outlooks(&self) -> impl Iterator<Item = (SpriteId, Outlook)> {
        let script = &self.scene.0;
        self.seats().map(|seat| {
            let body = &self.live()[seat];
            let runs = self.world.runs_of(seat, script).iter().zip(&script.defs[seat.def].actions);
            let actions = runs.map(|(run, scheduled)| match &run.state {
                State::Due(_) | State::Running(_, Some(_)) => Outlook::Surely,
                State::Running(running, _) if running.may_end_something() || scheduled.until.is_some() => {
                    Outlook::Perhaps
                }
                _ if matches!(scheduled.trigger, Trigger::On(_)) && !run.spent => Outlook::Perhaps,
                _ => Outlook::Never,
            });
            let finishes = body.playback.is_some_and(|playback| playback.will_finish(&script.assets));
            (body.id, actions.fold(if finishes { Outlook::Surely } else { Outlook::Never }, Outlook::max))
        })
    }

    fn endless(&self, first: &Self, still_ending: bool) -> Diagnostic {
        let mut in_the_way: Vec<SpriteId> = self
            .outlooks()
            .filter(|&(_, outlook)| still_ending && outlook > Outlook::Never)
            .map(|(id, _)| id)
            .collect();
        if in_the_way.is_empty() {
            in_the_way.extend(self.differences(first).map(|(id, _)| id));
        }
        in_the_way.dedup_by_key(|id| id.def);
        let names =
            words::list(in_the_way.iter().map(|id| format!("`{}`", self.scene.0.defs[id.def as usize].name)), 8);
        Diagnostic::new(format!("the scene neither ends nor loops within {PATIENCE_SECONDS} s, because of {names}"))
            .with_hint("give it a length, such as duration = \"4s\" or frames = 120")
            .in_file(&self.scene.0.source.path)
    }
}
