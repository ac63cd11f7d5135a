//! Options that several commands share.

use std::path::{Path, PathBuf};

use spriteanim::{
    ColorKey, Diagnostic, Direction, Error, Files, FrameRange, Input, Length, Rate, Rect, Resize, Result, Rgba,
    SheetOptions, Size, View,
    app::{Found, Search, SkipReason},
};

use crate::{digest::Digest, inputs};

#[derive(clap::Args)]
#[command(next_help_heading = "Sheets")]
pub struct SheetArgs {
    /// Cut the image into cells of this size
    #[arg(long, value_name = "WxH", conflicts_with = "grid")]
    cell: Option<Size>,
    /// Cut the image into this many columns and rows
    #[arg(long, value_name = "CxR")]
    grid: Option<Size>,
    /// Pixels around the grid
    #[arg(long, value_name = "N")]
    margin: Option<Size>,
    /// Pixels between cells
    #[arg(long, value_name = "N")]
    spacing: Option<Size>,
    /// Make a colour transparent; `corner` is the top-left pixel's
    #[arg(long, value_name = "COLOUR")]
    color_key: Option<ColorKey>,
    /// Draw only this layer or group of an Aseprite file, a map or a Godot scene; may repeat
    #[arg(long, value_name = "NAME")]
    layer: Vec<String>,
    /// Leave out this layer or group; may repeat
    #[arg(long, value_name = "NAME")]
    hide_layer: Vec<String>,
    /// Draw this level of an LDtk project
    #[arg(long, value_name = "NAME")]
    level: Option<String>,
    /// Play this sequence, a grid's row such as row0, or all that match a glob such as "run_*"; may repeat
    #[arg(long, value_name = "NAME")]
    sequence: Vec<String>,
    /// Play these cells: numbers, ranges, names or globs, such as 0,4-7,run_*
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    frames: Vec<String>,
    /// Play this row of the grid, counted from 0
    #[arg(long, value_name = "N", conflicts_with = "column")]
    row: Option<u32>,
    /// Play this column of the grid, counted from 0
    #[arg(long, value_name = "N")]
    column: Option<u32>,
    /// Steps per second, in place of the file's timing. `render` also samples a scene at this rate
    #[arg(long, value_name = "RATE")]
    fps: Option<Rate>,
    /// forward, reverse, pingpong or pingpong-reverse
    #[arg(long)]
    direction: Option<Direction>,
}

impl SheetArgs {
    pub fn options(&self) -> SheetOptions {
        SheetOptions {
            cell: self.cell,
            grid: self.grid,
            margin: self.margin,
            spacing: self.spacing,
            color_key: self.color_key,
            layers: self.layer.clone(),
            hide_layers: self.hide_layer.clone(),
            level: self.level.clone(),
            sequence: self.sequence.first().cloned(),
            more_sequences: self.sequence.iter().skip(1).cloned().collect(),
            frames: self.frames.clone(),
            row: self.row,
            column: self.column,
            fps: self.fps,
            direction: self.direction,
            ..SheetOptions::default()
        }
    }

    /// The options, refused if every input is a scene, on which they would do nothing.
    pub fn options_for<'a>(&self, paths: impl IntoIterator<Item = &'a Path>) -> Result<SheetOptions> {
        let options = self.options();
        refuse_for_scenes(&options, paths)?;
        Ok(options)
    }
}

/// Fails if there are any `options`, and every input is a scene.
pub fn refuse_for_scenes<'a>(options: &SheetOptions, paths: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let mut paths = paths.into_iter().peekable();
    match paths.peek().copied() {
        Some(first) if *options != SheetOptions::default() && paths.all(Input::is_scene) => {
            let problem = Diagnostic::new("options such as --cell and --sequence are for sheets, and this is a scene");
            Err(problem.with_hint("set them as keys in the scene file").in_file(first).into())
        }
        _ => Ok(()),
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Picture and length")]
pub struct ViewArgs {
    /// Only these frames, such as 10-40 or 12, with the same pixels as in a full run
    #[arg(long, value_name = "A-B")]
    range: Option<FrameRange>,
    /// The length, such as 90f, 500ms or 3s
    #[arg(long, value_name = "TIME")]
    duration: Option<Length>,
    /// Enlarge by a whole number, or shrink by a number below 1
    #[arg(long, value_name = "N", value_parser = View::parse_zoom)]
    zoom: Option<f64>,
    /// A CSS colour to put behind everything
    #[arg(long, value_name = "COLOUR")]
    background: Option<Rgba>,
}

impl ViewArgs {
    pub fn view(&self) -> View {
        let view = View { range: self.range, duration: self.duration, background: self.background, ..View::default() };
        view.with_zoom(self.zoom)
    }
}

/// Parses `X,Y,W,H`.
pub fn rectangle(text: &str) -> Result<Rect, &'static str> {
    let numbers: Result<Vec<_>, _> = text.split(',').map(|number| number.trim().parse::<u16>()).collect();
    match numbers.as_deref() {
        Ok(&[x, y, width, height]) if width.min(height) > 0 => {
            Ok(Rect::new(x.into(), y.into(), width.into(), height.into()))
        }
        _ => Err("expected a corner and a size in pixels, such as 0,0,64,12"),
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Framing, in this order, before the zoom")]
pub struct FramingArgs {
    /// Keep only this part of the canvas
    #[arg(long, value_name = "X,Y,W,H", value_parser = rectangle)]
    crop: Option<Rect>,
    /// Keep only the box that holds the art of all the frames
    #[arg(long)]
    trim: bool,
    /// Add this many pixels of background on each side
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pad: u32,
    /// Give exactly this size, with the art centred: enlarged by a whole number, or shrunk to fit
    #[arg(long, value_name = "WxH", conflicts_with = "zoom")]
    size: Option<Size>,
}

impl FramingArgs {
    pub fn apply(&self, view: View) -> View {
        let resize = self.size.map(Resize::Fit).or(view.resize);
        View { crop: self.crop, trim: self.trim, pad: self.pad, resize, ..view }
    }
}

#[derive(clap::Args)]
pub struct InputArgs {
    /// Scenes (.toml), or sheets: images, Aseprite files, atlases, animations, folders or globs of frames
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Search folders for scenes, sheets and loose frames
    #[arg(short, long)]
    pub recursive: bool,
}

impl InputArgs {
    /// The same, with its wildcards expanded. The folders that are listed are recorded in `files`.
    pub fn expanded(&self, files: &Files) -> Result<Self> {
        Ok(Self { inputs: inputs::expand_all(&self.inputs, files)?, recursive: self.recursive })
    }

    /// The folders that are searched.
    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().filter(|path| self.recursive && path.is_dir())
    }

    /// The inputs that were named or found. What a search skipped, and its errors, go to `digest`.
    ///
    /// `is_output` tells the files that an earlier run of the same command wrote.
    pub fn search(
        &self,
        options: &SheetOptions,
        files: &Files,
        is_output: impl Fn(&Path) -> bool,
        digest: &mut Digest,
    ) -> Vec<Found> {
        let mut inputs = Vec::new();
        for path in &self.inputs {
            if !(self.recursive && path.is_dir()) {
                inputs.push(Found::named(path));
                continue;
            }
            let mut search = Search::of(path, options, files);
            for output in search.found.extract_if(.., |found| is_output(&found.path)) {
                search.skipped.push((output.path, SkipReason::EarlierOutput));
            }
            if search.found.is_empty() {
                search.errors.push(Error::new("there are no scenes or sheets in this folder").in_file(path));
            }
            digest.add_search(search.skipped, &search.errors);
            inputs.extend(search.found);
        }
        inputs
    }
}
