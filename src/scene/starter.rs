//! The commented scene that `init` writes.

use std::path::Path;

use crate::{
    base::{Diagnostic, Files, Result, words},
    import::Format,
    keys::quoted,
    sheet::{ColorKey, Sequence, Sheet, SheetOptions},
};

/// Art with a longer side than this is taken for a backdrop.
const LARGEST_SPRITE: u32 = 512;
/// The zoom brings the output's longer side up to about this, which is easy to see on any screen.
const OUTPUT_SIDE: u32 = 640;
/// Past this zoom, tiny art is only a few large squares.
const MOST_ZOOM: u32 = 8;
/// How many sequences a comment lists, so that it fits on a line.
const MOST_NAMES: usize = 12;
/// The length of the scene, in which the sprite crosses the canvas once.
const SECONDS: u32 = 4;

/// The scene for when there is no art.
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
    let sequence = sheet.choose_each_or_rows(options)?.swap_remove(0);
    sheet.decode(sequence.steps.iter().map(|step| step.cell))?;
    let mut widest = 1;
    let mut tallest = 1;
    for step in &sequence.steps {
        let size = sheet.cells()[step.cell].size;
        widest = widest.max(size.width);
        tallest = tallest.max(size.height);
    }
    // A sprite gets room to walk in. Art that is as large as a backdrop fills the canvas.
    let is_sprite = widest.max(tallest) <= LARGEST_SPRITE;
    let width = if is_sprite { widest * 4 } else { widest };
    let height = if is_sprite { tallest * 2 } else { tallest };

    // In a scene, only its `.meta` slices an image.
    let is_sliced = sheet.is_sliced() && Format::Image.matches(path);
    let file = if is_sliced { path.with_added_extension("meta") } else { path.into() };
    let keys = sheet_keys(path, &sheet, options) + &sequence_key(&sheet, &sequence, options);
    let name = quoted(&sequence.name);
    let names = words::list(sheet.sequences().iter().map(|sequence| quoted(&sequence.name)), MOST_NAMES);
    Ok(format!(
        r##"{intro}
size = [{width}, {height}]  # the canvas: [width, height]
zoom = {zoom}  # enlarges the output
fps = 30
duration = "{SECONDS}s"  # a time always has a unit: "120f", "4000ms" or "4s"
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
        zoom = (OUTPUT_SIDE / width.max(height)).clamp(1, MOST_ZOOM),
        file = quoted(&file_key(&file)?),
        x = width / 2,
        y = height / 2,
        speed = (width + widest) / SECONDS,
    ))
}

/// A path as a scene names it, if it can.
fn file_key(path: &Path) -> Result<String> {
    let key = path.to_str().map(|path| path.replace(std::path::MAIN_SEPARATOR, "/")).filter(|key| !key.contains('\\'));
    let problem = Diagnostic::new("a scene cannot name this file: its paths are UTF-8, and `\\` separates their parts");
    key.ok_or_else(|| problem.with_hint("rename the file").in_file(path).into())
}

/// The lines of TOML that load the sheet as `options` do.
fn sheet_keys(path: &Path, sheet: &Sheet, options: &SheetOptions) -> String {
    let mut keys = if Format::SheetFile.matches(path) { String::new() } else { sheet.grid_keys() };
    match options.color_key {
        Some(ColorKey::Corner) => keys += "color_key = \"corner\"\n",
        Some(ColorKey::Color(color)) => keys += &format!("color_key = \"{color}\"\n"),
        None => {}
    }
    if let Some(level) = &options.level {
        keys += &format!("level = {}\n", quoted(level));
    }
    for (key, names) in [("layers", &options.layers), ("hide_layers", &options.hide_layers)] {
        if !names.is_empty() {
            let names: Vec<String> = names.iter().map(|name| quoted(name)).collect();
            keys += &format!("{key} = [{}]\n", names.join(", "));
        }
    }
    keys
}

/// The line of TOML that defines the sequence; nothing if the sheet's file already does.
fn sequence_key(sheet: &Sheet, sequence: &Sequence, options: &SheetOptions) -> String {
    if sheet.sequence(&sequence.name) == Some(sequence) && sequence.name != Sheet::DEFAULT_SEQUENCE {
        return String::new();
    }
    let cells: Vec<usize> = sequence.steps.iter().map(|step| step.cell).collect();
    let is_consecutive = cells.windows(2).all(|pair| pair[1] == pair[0] + 1);
    let frames =
        if is_consecutive { format!("\"{}-{}\"", cells[0], cells[cells.len() - 1]) } else { format!("{cells:?}") };
    let rate = options.fps.map(|rate| format!(", fps = {}", rate.per_second())).unwrap_or_default();
    let name = quoted(&sequence.name);
    format!("sequences.{name} = {{ frames = {frames}{rate}, direction = \"{}\" }}\n", sequence.direction)
}
