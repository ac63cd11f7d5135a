//! `trace`: prints the state of a scene in each frame.

use std::{
    io::{BufWriter, Write},
    path::PathBuf,
};

use serde::Serialize;
use spriteanim::{
    Animation, Diagnostic, Event, Files, FrameRange, Input, Length, Result, Scene, Simulation, SpriteState, Vec2, View,
};

use crate::{inputs, set::SetArgs, terminal::Status};

/// A trace can run to gigabytes, so it is written in pieces as large as a pipe holds.
const BUFFER_BYTES: usize = 1 << 16;

const EXAMPLES: &str = "\
Examples:
  spriteanim trace scene.toml --range 170-180
  spriteanim trace scene.toml --range 12 --at 104,60";

/// Print where each sprite is in each frame, and what happens, as lines of JSON
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct TraceArgs {
    /// A scene file
    scene: PathBuf,
    /// Only these frames, such as 10-40 or 12
    #[arg(long, value_name = "A-B")]
    range: Option<FrameRange>,
    /// The length, such as 90f, 500ms or 3s
    #[arg(long, value_name = "TIME")]
    duration: Option<Length>,
    /// Only the sprites whose box holds this point of the canvas (before zoom), topmost first
    #[arg(long, value_name = "X,Y", value_parser = parse_point, allow_hyphen_values = true)]
    at: Option<Vec2>,
    #[command(flatten)]
    set: SetArgs,
}

fn parse_point(text: &str) -> Result<Vec2, &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let expected = "expected two numbers, such as 104,60";
    let (x, y) = text.split_once(',').ok_or(expected)?;
    Ok(Vec2::new(number(x).ok_or(expected)?, number(y).ok_or(expected)?))
}

/// One line of the output.
#[derive(Serialize)]
struct TracedFrame<'a> {
    frame: usize,
    camera: TracedCamera,
    sprites: Vec<TracedSprite<'a>>,
    events: Vec<TracedEvent<'a>>,
}

/// The camera as it is printed.
#[derive(Serialize)]
struct TracedCamera {
    x: f64,
    y: f64,
    zoom: f64,
    /// The part of the world that the canvas shows, as `[x, y, width, height]`.
    view: [f64; 4],
}

/// The part of a [`SpriteState`] that is printed.
#[derive(Serialize)]
struct TracedSprite<'a> {
    name: String,
    x: f64,
    y: f64,
    cell: Option<usize>,
    sequence: Option<&'a str>,
    visible: bool,
    world: Vec2,
    scale: Vec2,
    rotation: f64,
    opacity: f64,
}

/// An [`Event`] as it is printed.
#[derive(Serialize)]
struct TracedEvent<'a> {
    r#type: &'static str,
    sprites: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    point: Option<Vec2>,
}

pub fn run(args: &TraceArgs) -> Result<Status> {
    let path = inputs::expand_one(&args.scene)?;
    if !Input::is_scene(&path) {
        let problem =
            Diagnostic::new("only a scene can be traced").with_hint("`spriteanim info` lists a sheet's steps");
        return Err(problem.in_file(&path).into());
    }
    let scene = Scene::open_with_settings(&path, &args.set.settings, &Files::new())?;
    let view = View { range: args.range, duration: args.duration, ..View::default() };
    let frames = Animation::of_scene(&scene, &view)?.extent().range.clone();
    let mut simulation = Simulation::with_all_events(&scene)?;
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, std::io::stdout().lock());
    for frame in frames {
        simulation.advance_to(frame)?;
        serde_json_lenient::to_writer(&mut out, &trace_frame(&simulation, args.at)).map_err(std::io::Error::from)?;
        out.write_all(b"\n")?;
    }
    out.flush()?;
    Ok(Status::Success)
}

/// The current frame; given `at`, with only the sprites at that point, topmost first.
fn trace_frame(simulation: &Simulation, at: Option<Vec2>) -> TracedFrame<'_> {
    let mut sprites: Vec<_> =
        simulation.sprites().filter(|sprite| at.is_none_or(|point| sprite.bounds.holds(point))).collect();
    if at.is_some() {
        // Adding zero turns -0 into 0. The sort keeps ties in file order, so reversing puts the later on top.
        sprites.sort_by(|a, b| (a.z + 0.0).total_cmp(&(b.z + 0.0)));
        sprites.reverse();
    }
    TracedFrame {
        frame: simulation.frame(),
        camera: TracedCamera::from(simulation),
        sprites: sprites.into_iter().map(TracedSprite::from).collect(),
        events: simulation.events().map(TracedEvent::from).collect(),
    }
}

impl From<&Simulation> for TracedCamera {
    fn from(simulation: &Simulation) -> Self {
        let Vec2 { x, y } = simulation.camera();
        let area = simulation.visible_area();
        Self { x, y, zoom: simulation.camera_zoom(), view: [area.low.x, area.low.y, area.size().x, area.size().y] }
    }
}

impl<'a> From<SpriteState<'a>> for TracedSprite<'a> {
    fn from(sprite: SpriteState<'a>) -> Self {
        let SpriteState { name, position, cell, sequence, visible, scale, opacity, .. } = sprite;
        // Adding zero turns -0 into 0.
        let Vec2 { x, y } = position + Vec2::ZERO;
        let world = sprite.world_position + Vec2::ZERO;
        Self { name, x, y, cell, sequence, visible, world, scale, rotation: sprite.rotation + 0.0, opacity }
    }
}

impl<'a> From<Event<'a>> for TracedEvent<'a> {
    fn from(event: Event<'a>) -> Self {
        let Event { kind, sprites, sequence, step, point, .. } = event;
        Self { r#type: kind, sprites, sequence, step, point }
    }
}
