//! The commented scene that `init` writes.

use std::path::Path;

use crate::{
    base::{Files, Result},
    sheet::{ColorKey, Sheet, SheetOptions},
};

const PLAIN: &str = r##"# Render this with `spriteanim render scene.toml -o out.gif`, or watch it with `spriteanim preview scene.toml`.
size = [160, 90]          # the canvas: [width, height]
zoom = 4                  # enlarges the output
fps = 30
duration = "4s"           # a time always has a unit: "120f", "4000ms" or "4s"
background = "#1d2b53"    # any CSS colour; leave it out for transparency

# To use your own art, describe it here and give a sprite `sheet = "hero"` and `play = "walk"`.
# [sheets.hero]
# file = "hero.png"       # or an .aseprite file, an atlas, a GIF, a folder of frames
# cell = [32, 32]         # only for a plain grid
# sequences.walk = { frames = "0-5", fps = 12 }

[[sprites]]
name = "ball"
color = "#ffa300"
size = [10, 10]
position = [0, 0]
actions = [{ type = "move", velocity = ["76/s", "81/s"], edge = "bounce" }]

[[sprites]]
text = "hello"
anchor = "center"
position = [80, 40]
actions = [{ type = "tween", by = { position = [0, 8] }, duration = "1s", ease = "in-out-sine", yoyo = true, loop = true }]
"##;

/// A scene that renders as it stands from the current folder: of `sheet`, or with none, of shapes and text.
pub fn starter_scene(sheet: Option<&Path>, options: &SheetOptions) -> Result<String> {
    let Some(path) = sheet else { return Ok(PLAIN.into()) };
    let sheet = Sheet::open(path, options, &Files::new())?;
    let sequence = sheet.choose_each(options)?.swap_remove(0);
    sheet.decode(sequence.steps.iter().map(|step| step.cell))?;
    let sizes = || sequence.steps.iter().map(|step| sheet.cells()[step.cell].size);
    let (widest, tallest) =
        sizes().fold((1, 1), |(width, height), size| (width.max(size.width), height.max(size.height)));
    let [width, height] = if widest.max(tallest) <= 512 { [widest * 4, tallest * 2] } else { [widest, tallest] };

    // JSON's strings and lists of strings are also TOML's.
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let mut keys = if Sheet::is_keys_file(path) { String::new() } else { sheet.grid_keys() };
    match options.color_key {
        Some(ColorKey::Corner) => keys += "color_key = \"corner\"\n",
        Some(ColorKey::Color(color)) => keys += &format!("color_key = \"{color}\"\n"),
        None => {}
    }
    for (key, names) in [("layers", &options.layers), ("hide_layers", &options.hide_layers)] {
        if !names.is_empty() {
            keys += &format!("{key} = {}\n", serde_json::Value::from(names.clone()));
        }
    }
    let name = quoted(&sequence.name);
    let cells: Vec<usize> = sequence.steps.iter().map(|step| step.cell).collect();
    let is_the_files_own =
        sheet.sequence(&sequence.name) == Some(&sequence) && sequence.name != Sheet::DEFAULT_SEQUENCE;
    if !is_the_files_own {
        let frames = if cells.iter().copied().eq(cells[0]..cells[0] + cells.len()) {
            format!("\"{}-{}\"", cells[0], cells[cells.len() - 1])
        } else {
            format!("{cells:?}")
        };
        let rate = options.fps.map(|rate| format!(", fps = {}", rate.per_second())).unwrap_or_default();
        keys += &format!("sequences.{name} = {{ frames = {frames}{rate}, direction = \"{}\" }}\n", sequence.direction);
    }
    let names = crate::base::words::list(sheet.sequences().iter().map(|sequence| quoted(&sequence.name)), 12);
    Ok(format!(
        r##"{intro}
size = [{width}, {height}]  # the canvas: [width, height]
zoom = {zoom}  # enlarges the output
fps = 30
duration = "4s"  # a time always has a unit: "120f", "4000ms" or "4s"
background = "#6495ed"  # any CSS colour; leave it out for transparency

[sheets.art]
file = {file}
{keys}
[[sprites]]
sheet = "art"
play = {name}  # its sequences: {names}
anchor = "center"
position = [{x}, {y}]
# Other edge rules: "bounce", "torus", "stop", "slide" and "remove".
actions = [{{ type = "move", velocity = ["{speed}/s", 0], edge = "wrap" }}]
"##,
        intro = PLAIN.lines().next().unwrap_or_default(),
        zoom = (640 / width.max(height)).clamp(1, 8),
        file = quoted(&path.to_string_lossy().replace('\\', "/")),
        x = width / 2,
        y = height / 2,
        speed = (width + widest) / 4,
    ))
}
