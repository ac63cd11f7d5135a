//! Refuses, without simulating, the scenes that are sure to have too many sprites.

use std::collections::BTreeSet;

use super::budget::SpriteBudget;
use crate::{
    action::{Scheduled, Trigger},
    base::{Rate, Result, Time},
    scene::{Scene, SceneData, SpriteDef},
    sprite::{DefId, PerDef},
};

/// How many frames are forecast. Each may cost as much as counting up to the limit, so they are few.
const FRAMES_FORECAST: usize = 4;

impl Scene {
    /// Refuses a scene whose timed spawns are sure to pass a limit by `frame`.
    ///
    /// Each random range is given the value that makes the fewest sprites, so a scene that would fit is never refused.
    pub(crate) fn check_growth(&self, frame: usize) -> Result<()> {
        let scene = &*self.0;
        if !scene.defs.values().any(|def| def.template) {
            return Ok(());
        }
        let lifetimes = scene.defs.map(|def| shortest_lifetime(def, scene.rate));
        // An emitter's sprites are sure to grow in number only until the first of them can be removed.
        let peaks: BTreeSet<u64> = lifetimes.values().map(|life| life.saturating_sub(1).min(frame as u64)).collect();
        for peak in peaks.into_iter().rev().take(FRAMES_FORECAST) {
            let forecast = Forecast {
                scene,
                lifetimes: &lifetimes,
                frame: peak,
                budget: SpriteBudget::default(),
                latest_spawn: Time::ZERO,
                unexplored: Vec::new(),
            };
            forecast.run().map_err(|error| error.in_file(&scene.source.path))?;
        }
        Ok(())
    }
}

/// Counts the sprites that are sure to be alive in one frame.
struct Forecast<'a> {
    scene: &'a SceneData,
    /// The fewest frames that a copy of each definition lives.
    lifetimes: &'a PerDef<u64>,
    frame: u64,
    budget: SpriteBudget,
    /// When the last of the sprites counted so far appears.
    latest_spawn: Time,
    /// Sprites that have been counted, and whose own children and spawns have not.
    unexplored: Vec<SpawnGroup>,
}

/// Copies of one definition that appear together.
struct SpawnGroup {
    def: DefId,
    copies: u64,
    time: Time,
}

impl Forecast<'_> {
    fn run(mut self) -> Result<()> {
        let scene = self.scene;
        let end = scene.rate.period() * self.frame;
        for def in scene.initial_defs() {
            self.count(def, 1, Time::ZERO)?;
        }
        while let Some(group) = self.unexplored.pop() {
            let def = &scene.defs[group.def];
            for &child in &def.children {
                self.count(child, group.copies, group.time)?;
            }
            for scheduled in &def.actions {
                let Some((template, times)) = sure_spawns(scheduled, group.time) else { continue };
                if self.fewest_survivors(template) == 0 {
                    continue;
                }
                for time in times.take_while(|&time| time <= end) {
                    self.count(template, group.copies, time)?;
                }
            }
        }
        Ok(())
    }

    /// How many of the copies that one spawn makes are sure to be alive in the frame.
    fn fewest_survivors(&self, def: DefId) -> u64 {
        if self.lifetimes[def] > self.frame { self.scene.defs[def].count.least().into() } else { 0 }
    }

    /// Counts the copies that so many spawns of `def` make at `time`.
    fn count(&mut self, def: DefId, spawns: u64, time: Time) -> Result<()> {
        let copies = spawns.saturating_mul(self.fewest_survivors(def));
        if copies > 0 {
            self.unexplored.push(SpawnGroup { def, copies, time });
        }
        self.latest_spawn = self.latest_spawn.max(time);
        let frame = self.scene.rate.frames(self.latest_spawn);
        self.budget.add(self.scene, def, copies, format_args!("by frame {frame}"))
    }
}

/// The fewest frames after which one of a sprite's own actions can remove it.
fn shortest_lifetime(def: &SpriteDef, rate: Rate) -> u64 {
    let removers = def.actions.iter().filter(|scheduled| scheduled.action.effects().removes);
    let earliest_start = |scheduled: &Scheduled| match &scheduled.trigger {
        Trigger::After(when) => rate.frames(when.least()),
        Trigger::Then | Trigger::On(_) => 0,
    };
    removers.map(earliest_start).min().unwrap_or(u64::MAX)
}

/// The template that an action spawns whatever else happens, and the latest time for each of those spawns.
fn sure_spawns(scheduled: &Scheduled, appeared: Time) -> Option<(DefId, impl Iterator<Item = Time>)> {
    let (template, period) = scheduled.action.effects().spawns?;
    let Trigger::After(when) = &scheduled.trigger else { return None };
    if scheduled.until.is_some() {
        return None;
    }
    let delay = scheduled.delay.as_ref().map_or(Time::ZERO, |delay| delay.greatest());
    let start = appeared + when.greatest() + delay;
    let count = match (period, &scheduled.duration) {
        (None, _) => 1,
        (Some(_), None) => u64::MAX,
        (Some(period), Some(duration)) => duration.least().whole(period),
    };
    let period = period.unwrap_or(Time::ZERO);
    Some((template, (1..=count).map(move |number| start + period * number)))
}
