//! A scene's events, grouped into as many markers as a timeline has room for.

use std::{collections::BTreeMap, ops::Range};

use serde::Serialize;

use crate::{base::Result, pipeline::Animation, sim::Simulation};

/// The timeline is cut into this many equal parts, each about as wide as a dot in a large window.
const TIMELINE_PARTS: usize = 200;
/// With more sprites than this, looking for hits between any two can take the square of their number.
const CROWD_SIZE: usize = 200;

/// The markers of one scene, in the order of their parts of the timeline. The `Events` of page/api.js.
#[derive(Default, Serialize)]
pub(super) struct TimelineEvents {
    markers: Vec<TimelineMarker>,
    /// Whether the scene has so many sprites that only the events which actions wait for were collected.
    crowded: bool,
}

/// The events of one kind in one part of the timeline.
#[derive(Serialize)]
struct TimelineMarker {
    kind: &'static str,
    /// The frame of the first event.
    frame: usize,
    /// The sprites of the first event.
    sprites: Vec<String>,
    /// How many events there are; at least one.
    count: usize,
}

/// Simulates the whole scene, but stops early once `is_wanted` is false. A sheet has no events.
pub(super) fn timeline_events(animation: &Animation, is_wanted: &dyn Fn() -> bool) -> Result<TimelineEvents> {
    let Some(scene) = animation.scene() else { return Ok(TimelineEvents::default()) };
    let range = &animation.extent().range;
    let crowded = is_ever_crowded(Simulation::new(scene)?, range.end, is_wanted)?;
    let simulation = if crowded { Simulation::new(scene)? } else { Simulation::with_all_events(scene)? };
    let markers = collect_markers(simulation, range, is_wanted)?;
    Ok(TimelineEvents { markers, crowded })
}

fn is_ever_crowded(mut simulation: Simulation, frames: usize, is_wanted: &dyn Fn() -> bool) -> Result<bool> {
    for frame in (0..frames).take_while(|_| is_wanted()) {
        simulation.advance_to(frame)?;
        if simulation.population() > CROWD_SIZE {
            return Ok(true);
        }
    }
    Ok(false)
}

fn collect_markers(
    mut simulation: Simulation,
    range: &Range<usize>,
    is_wanted: &dyn Fn() -> bool,
) -> Result<Vec<TimelineMarker>> {
    let frames_per_part = range.len().div_ceil(TIMELINE_PARTS);
    let mut markers = BTreeMap::new();
    for frame in range.clone().take_while(|_| is_wanted()) {
        simulation.advance_to(frame)?;
        let part = frame / frames_per_part;
        for event in simulation.events() {
            // Every step of every sequence is one of these, which would fill the timeline.
            if event.kind == "plays" {
                continue;
            }
            let first = TimelineMarker { kind: event.kind, frame, sprites: event.sprites, count: 0 };
            let marker = markers.entry((part, event.kind)).or_insert(first);
            marker.count += 1;
        }
    }
    Ok(markers.into_values().collect())
}
