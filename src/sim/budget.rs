//! Counts live sprites against their limits, and foresees the scenes that are sure to pass them.

use std::{collections::BTreeSet, fmt::Display};

use crate::{
    action::{Scheduled, Trigger},
    base::{Diagnostic, Rate, Result, Time, limits},
    keys::RandomRange,
    scene::{Scene, SceneData, SpriteDef},
};

/// How many moments of a scene are looked at beforehand.
const PEAKS: usize = 4;

/// The live sprites, without the camera.
#[derive(Clone, Copy, Default)]
pub(super) struct SpriteBudget {
    live: u64,
    state_bytes: u64,
}

impl SpriteBudget {
    /// Counts new copies of a role. `when` begins the message if they are too many.
    pub fn add(&mut self, script: &SceneData, def: usize, copies: u64, when: impl Display) -> Result<()> {
        let SpriteDef { name, state_bytes, .. } = &script.defs[def];
        self.live = self.live.saturating_add(copies * u64::from(def != script.camera()));
        self.state_bytes = self.state_bytes.saturating_add(state_bytes.saturating_mul(copies));
        let refuse = |why, hint| Diagnostic::new(format!("{when}, spawning `{name}`: {why}")).with_hint(hint);
        limits::SPRITES
            .check(self.live)
            .map_err(|why| refuse(why, "remove spawned sprites, with a `remove` action or edge rule"))?;
        limits::STATE
            .check(self.state_bytes)
            .map_err(|why| refuse(why, "use fewer copies, or give each fewer actions and random `points`").into())
    }

    pub fn remove(&mut self, def: &SpriteDef, copies: u64) {
        self.live -= copies;
        self.state_bytes -= copies * def.state_bytes;
    }
}

impl Scene {
    /// Refuses, without simulating, a scene whose timed spawns are sure to pass a limit by `frame`.
    ///
    /// Every range is taken at its most sparing, so it never refuses a scene that would have fitted.
    pub(crate) fn check_growth(&self, frame: usize) -> Result<()> {
        let (script, frame) = (&*self.0, frame as u64);
        if !script.defs.iter().any(|def| def.template) {
            return Ok(());
        }
        let lives: Vec<u64> = script.defs.iter().map(|def| shortest_life(def, script.rate)).collect();
        // An emitter's crowd is at its largest just before the first of them goes.
        let peaks: BTreeSet<u64> = lives.iter().map(|life| life.saturating_sub(1).min(frame)).collect();
        peaks.into_iter().rev().take(PEAKS).try_for_each(|peak| self.count_survivors(&lives, peak))
    }

    /// Counts the sprites that are sure to be born by `frame`, and whose `lives` are longer than that.
    fn count_survivors(&self, lives: &[u64], frame: u64) -> Result<()> {
        let script = &*self.0;
        let fewest = |def: usize| u64::from(if lives[def] > frame { script.defs[def].count.extremes()[0] } else { 0 });
        let (end, mut latest, mut budget) = (script.rate.period() * frame, Time::ZERO, SpriteBudget::default());
        // Copies that are counted, and whose own offspring are not yet: their role, their number and their birth.
        let mut unexplored = Vec::new();
        let mut beget = |unexplored: &mut Vec<_>, def: usize, parents: u64, born: Time| {
            let copies = parents.saturating_mul(fewest(def));
            unexplored.extend((copies > 0).then_some((def, copies, born)));
            latest = latest.max(born);
            let counted = budget.add(script, def, copies, format_args!("by frame {}", script.rate.frames(latest)));
            counted.map_err(|error| error.in_file(&script.source.path))
        };
        script.founders().try_for_each(|def| beget(&mut unexplored, def, 1, Time::ZERO))?;
        while let Some((def, copies, born)) = unexplored.pop() {
            let SpriteDef { children, actions, .. } = &script.defs[def];
            children.iter().try_for_each(|&child| beget(&mut unexplored, child, copies, born))?;
            for (template, times) in actions.iter().filter_map(|scheduled| sure_spawns(scheduled, born)) {
                let mut times = times.take_while(|&time| time <= end && fewest(template) > 0);
                times.try_for_each(|time| beget(&mut unexplored, template, copies, time))?;
            }
        }
        Ok(())
    }
}

/// The fewest frames after which one of a role's own actions can remove it.
fn shortest_life(def: &SpriteDef, rate: Rate) -> u64 {
    let removers = def.actions.iter().filter(|scheduled| scheduled.action.effects().removes);
    let start = |scheduled: &Scheduled| match &scheduled.trigger {
        Trigger::After(when) => rate.frames(when.extremes()[0]),
        Trigger::Then | Trigger::On(_) => 0,
    };
    removers.map(start).min().unwrap_or(u64::MAX)
}

/// The template that an action spawns whatever else happens, and the latest time for each of those spawns.
fn sure_spawns(scheduled: &Scheduled, born: Time) -> Option<(usize, impl Iterator<Item = Time>)> {
    let (template, period) = scheduled.action.effects().spawns?;
    let (Trigger::After(when), None) = (&scheduled.trigger, &scheduled.until) else { return None };
    let latest = |time: &RandomRange<Time>| time.extremes()[1];
    let start = born + latest(when) + scheduled.delay.as_ref().map_or(Time::ZERO, latest);
    let beats = match (period, &scheduled.duration) {
        (None, _) => 1,
        (Some(_), None) => u64::MAX,
        (Some(period), Some(duration)) => duration.extremes()[0].whole(period),
    };
    Some((template, (1..=beats).map(move |timer| start + period.unwrap_or_default() * timer)))
}
