//! `info`.

use std::{io::Write, path::PathBuf};

use serde_json_lenient::{Value, json};
use spriteanim::{Cell, Direction, Files, Input, Result, Scene, Sequence, Sheet, Time, app::words};

use crate::{
    inputs,
    options::SheetArgs,
    set::SetArgs,
    terminal::{Status, Terminal, printable, without_commands},
};

const EXAMPLES: &str = "\
Examples:
  spriteanim info hero.aseprite
  spriteanim info hero.png --cell 32x32 --json";

/// How many sprites are named. `--json` has them all.
const MOST_SPRITES: usize = 24;
/// How many names or ranges of cells fit on a line.
const MOST_CELLS: usize = 8;
/// The column of sequences' names is no wider, so that one long name does not push every line aside.
const WIDEST_NAME: usize = 40;

/// Show the cells, sequences, timing, layers and colours of a sheet or a scene
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct InfoArgs {
    /// A scene or a sheet
    input: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sheet: SheetArgs,
    #[command(flatten)]
    set: SetArgs,
}

pub fn run(args: &InfoArgs, terminal: &Terminal) -> Result<Status> {
    let path = inputs::expand_one(&args.input)?;
    let options = args.set.added_to(args.sheet.options_for([path.as_path()])?);
    let input = Input::open(&path, &options, &Files::new())?;
    terminal.say_notes(&input.notes());
    let mut out = std::io::stdout().lock();
    if args.json {
        let json = match &input {
            Input::Sheet(sheet, options) => sheet_json(sheet, &sheet.choose_each_or_rows(options)?)?,
            Input::Scene(scene) => scene_json(scene)?,
        };
        writeln!(out, "{json}")?;
    } else {
        let name = path.to_string_lossy();
        let lines = match &input {
            Input::Sheet(sheet, options) => sheet_lines(&name, sheet, &sheet.choose_each_or_rows(options)?)?,
            Input::Scene(scene) => scene_lines(&name, scene)?,
        };
        for line in lines {
            writeln!(out, "{}", without_commands(&printable(&line)))?;
        }
    }
    Ok(Status::Success)
}

/// A whole number where it is one.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 { json!(value as i64) } else { json!(value) }
}

fn sheet_json(sheet: &Sheet, sequences: &[Sequence]) -> Result<Value> {
    let layers = sheet.layers().iter().map(|layer| json!({ "name": layer.name, "visible": layer.visible }));
    let colors = sheet.colors()?;
    Ok(json!({
        "format": sheet.format(),
        "cells": Value::from_iter(sheet.cells().iter().chain(sheet.tiles()).map(cell_json)),
        "sequences": Value::from_iter(sequences.iter().map(sequence_json)),
        "layers": Value::from_iter(layers),
        "colors": colors.count,
        "soft_alpha": colors.soft_alpha,
    }))
}

fn cell_json(cell: &Cell) -> Value {
    json!({
        "name": cell.name,
        "width": cell.size.width,
        "height": cell.size.height,
        "pivot": cell.pivot.map(|pivot| pivot.map(number)),
    })
}

fn sequence_json(sequence: &Sequence) -> Value {
    let steps = sequence.cycle();
    json!({
        "name": sequence.name,
        "cells": Value::from_iter(steps.iter().map(|step| step.cell)),
        "durations_ms": Value::from_iter(steps.iter().map(|step| number(step.hold.millis()))),
        "direction": sequence.direction.to_string(),
        "plays": sequence.plays,
        "next": sequence.next,
    })
}

fn scene_json(scene: &Scene) -> Result<Value> {
    let sheets = scene.sheets().map(|(name, sheet)| Ok((name, sheet_json(sheet, sheet.sequences())?)));
    Ok(json!({
        "width": scene.size().width,
        "height": scene.size().height,
        "zoom": scene.zoom(),
        "fps": number(scene.rate().per_second()),
        "frames": scene.frames()?,
        "sprites": Value::from_iter(scene.sprite_names()),
        "sheets": sheets.collect::<Result<Value>>()?,
    }))
}

fn scene_lines(name: &str, scene: &Scene) -> Result<Vec<String>> {
    let frames = scene.frames()?;
    let rate = scene.rate();
    let fps = (rate.per_second() * 1000.0).round() / 1000.0;
    let mut lines = vec![
        format!("{name}: a scene"),
        format!("  canvas     {}, zoom {}", scene.size(), scene.zoom()),
        format!("  frames     {frames} at {fps} fps, {}", rate.period() * frames as u64),
        format!("  sprites    {}", words::list(scene.sprite_names(), MOST_SPRITES)),
    ];
    for (name, sheet) in scene.sheets() {
        lines.push(String::new());
        lines.extend(sheet_lines(&format!("sheet {name}"), sheet, sheet.sequences())?);
    }
    Ok(lines)
}

fn sheet_lines(name: &str, sheet: &Sheet, sequences: &[Sequence]) -> Result<Vec<String>> {
    let mut lines = vec![format!("{name}: {}", sheet.format())];
    let cells = sheet.cells();
    if sheet.level_count() > 0 {
        lines.push(format!("  levels     {}", count_and_sizes(cells)));
        lines.push(format!("  tiles      {}", count_and_sizes(sheet.tiles())));
    } else {
        lines.push(format!("  cells      {}", count_and_sizes(cells)));
        if cells.iter().enumerate().any(|(index, cell)| cell.name != index.to_string()) {
            lines.push(format!("  names      {}", words::list(cells.iter().map(|cell| &cell.name), MOST_CELLS)));
        }
    }
    let colors = sheet.colors()?;
    lines.push(format!("  colours    {}{}", colors.count, if colors.soft_alpha { ", with soft alpha" } else { "" }));
    if !sheet.layers().is_empty() {
        let layers = sheet
            .layers()
            .iter()
            .map(|layer| format!("{}{}", layer.name, if layer.visible { "" } else { " (hidden)" }));
        lines.push(format!("  layers     {}", words::list(layers, usize::MAX)));
    }
    let width = sequences.iter().map(|sequence| sequence.name.chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
    for (index, sequence) in sequences.iter().enumerate() {
        let heading = if index == 0 { "sequences" } else { "" };
        lines.push(format!("  {heading:11}{:width$}  {}", sequence.name, summary(sequence)));
    }
    Ok(lines)
}

fn count_and_sizes(cells: &[Cell]) -> String {
    if cells.is_empty() {
        return "0".into();
    }
    let sizes = least_to_greatest(cells.iter().map(|cell| cell.size), |size| (size.area(), size.width));
    format!("{}, {sizes}", cells.len())
}

fn summary(sequence: &Sequence) -> String {
    let runs = sequence.steps.chunk_by(|a, b| a.cell + 1 == b.cell).map(|run| match run {
        [first, .., last] => format!("{}-{}", first.cell, last.cell),
        _ => run[0].cell.to_string(),
    });
    let holds = least_to_greatest(sequence.steps.iter().map(|step| step.hold), |hold| *hold);
    let total: Time = sequence.cycle().iter().map(|step| step.hold).sum();
    let mut parts =
        vec![format!("cells {}", words::list(runs, MOST_CELLS)), format!("{holds} a step"), format!("{total} in all")];
    if sequence.direction != Direction::Forward {
        parts.push(sequence.direction.to_string());
    }
    parts.extend(sequence.plays.map(|plays| words::count(plays as usize, "play")));
    parts.extend(sequence.next.as_ref().map(|next| format!("then {next}")));
    parts.join("; ")
}

/// "100 ms", or "50 ms to 1 s".
fn least_to_greatest<T: ToString, K: Ord>(values: impl Iterator<Item = T> + Clone, key: fn(&T) -> K) -> String {
    let text = |value: Option<T>| value.map(|value| value.to_string()).unwrap_or_default();
    let least = text(values.clone().min_by_key(key));
    let greatest = text(values.max_by_key(key));
    if least == greatest { least } else { format!("{least} to {greatest}") }
}
