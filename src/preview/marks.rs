//! A scene's events, thinned to what a timeline has room for.

use std::{collections::BTreeMap, ops::Range};

use serde::Serialize;

use crate::{
    base::Result,
    pipeline::Animation,
    sim::{Event, Simulation},
};

/// Events of one kind share a mark if they fall in the same one of this many parts of the timeline.
const PARTS: usize = 200;
/// With more sprites than this, looking for hits between any two can take the square of their number.
const CROWD: usize = 200;

/// The `Events` of page/api.js.
#[derive(Default, Serialize)]
pub(super) struct Marks {
    marks: Vec<Mark>,
    /// Whether only the events of sprites that actions wait for were looked for.
    crowded: bool,
}

#[derive(Serialize)]
struct Mark {
    kind: &'static str,
    /// The frame and the sprites of the first of its events.
    frame: usize,
    sprites: Vec<String>,
    count: usize,
}

/// Simulates the whole scene, unless it stops being `wanted`.
pub(super) fn of(animation: &Animation, wanted: &dyn Fn() -> bool) -> Result<Marks> {
    let Some(scene) = animation.scene() else { return Ok(Marks::default()) };
    let (range, plain) = (&animation.extent().range, Simulation::new(scene)?);
    let crowded = is_ever_crowded(plain.clone(), range.end, wanted)?;
    let simulation = if crowded { plain } else { Simulation::with_all_events(scene)? };
    Ok(Marks { marks: collect(simulation, range, wanted)?, crowded })
}

fn is_ever_crowded(mut simulation: Simulation, frames: usize, wanted: &dyn Fn() -> bool) -> Result<bool> {
    for frame in 0..frames {
        simulation.advance_to(frame)?;
        if simulation.population() > CROWD || !wanted() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn collect(mut simulation: Simulation, range: &Range<usize>, wanted: &dyn Fn() -> bool) -> Result<Vec<Mark>> {
    let (mut marks, frames_in_part) = (BTreeMap::new(), range.len().div_ceil(PARTS));
    for frame in range.clone().take_while(|_| wanted()) {
        simulation.advance_to(frame)?;
        // Every step of every sequence `plays`, which would fill the timeline.
        for Event { kind, sprites, .. } in simulation.events().filter(|event| event.kind != "plays") {
            marks.entry((frame / frames_in_part, kind)).or_insert(Mark { kind, frame, sprites, count: 0 }).count += 1;
        }
    }
    Ok(marks.into_values().collect())
}
