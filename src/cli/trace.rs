//! `trace`.

use std::{
    io::{BufWriter, Write},
    path::PathBuf,
};

use serde::Serialize;
use spriteanim::{Animation, Diagnostic, FrameRange, Input, Length, Result, Scene, Simulation, Vec2, View};

use crate::terminal::Status;

const EXAMPLES: &str = "\
Examples:
  spriteanim trace scene.toml --range 170-180
  spriteanim trace scene.toml --range 12 --at 104,60";

/// Print where each sprite is in each frame, and what happens, as lines of JSON
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene file
    scene: PathBuf,
    /// Only these frames, such as 10-40 or 12
    #[arg(long, value_name = "A-B")]
    range: Option<FrameRange>,
    /// The length, such as 90f, 500ms or 3s
    #[arg(long, value_name = "TIME")]
    duration: Option<Length>,
    /// Only the sprites whose box holds this point of the canvas (before zoom), topmost first
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    at: Option<Vec2>,
}

fn point(text: &str) -> Result<Vec2, &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    text.split_once(',')
        .and_then(|(x, y)| Some(Vec2::new(number(x)?, number(y)?)))
        .ok_or("expected two numbers, such as 104,60")
}

#[derive(Serialize)]
struct Line<'a> {
    frame: usize,
    sprites: Vec<Sprite<'a>>,
    events: Vec<Event<'a>>,
}

#[derive(Serialize)]
struct Sprite<'a> {
    name: String,
    x: f64,
    y: f64,
    cell: Option<usize>,
    sequence: Option<&'a str>,
    visible: bool,
}

#[derive(Serialize)]
struct Event<'a> {
    r#type: &'static str,
    sprites: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    point: Option<Vec2>,
}

pub fn run(args: &Args) -> Result<Status> {
    if !Input::is_scene(&args.scene) {
        let problem =
            Diagnostic::new("only a scene can be traced").with_hint("`spriteanim info` lists a sheet's steps");
        return Err(problem.in_file(&args.scene).into());
    }
    let scene = Scene::open(&args.scene)?;
    let view = View { range: args.range, duration: args.duration, ..View::default() };
    let frames = Animation::of_scene(&scene, &view)?.extent().range.clone();
    let mut simulation = Simulation::with_all_events(&scene)?;
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    for frame in frames {
        simulation.advance_to(frame)?;
        serde_json::to_writer(&mut out, &line(&simulation, args.at)).map_err(std::io::Error::from)?;
        out.write_all(b"\n")?;
    }
    out.flush()?;
    Ok(Status::Success)
}

fn line(simulation: &Simulation, at: Option<Vec2>) -> Line<'_> {
    let mut sprites: Vec<_> =
        simulation.sprites().filter(|sprite| at.is_none_or(|point| sprite.bounds.holds(point))).collect();
    if at.is_some() {
        sprites.sort_by(|a, b| (a.z + 0.0).total_cmp(&(b.z + 0.0)));
        sprites.reverse();
    }
    let sprites = sprites.into_iter().map(|sprite| {
        // Adding zero turns -0 into 0.
        let [x, y] = sprite.position.to_array().map(|x| x + 0.0);
        Sprite { name: sprite.name, x, y, cell: sprite.cell, sequence: sprite.sequence, visible: sprite.visible }
    });
    let events = simulation.events().map(|event| Event {
        r#type: event.kind,
        sprites: event.sprites,
        sequence: event.sequence,
        step: event.step,
        point: event.point,
    });
    Line { frame: simulation.frame(), sprites: sprites.collect(), events: events.collect() }
}
