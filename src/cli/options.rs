//! Options that several commands share.

use std::path::{Path, PathBuf};

use spriteanim::{
    ColorKey, Diagnostic, Direction, Files, Found, FrameRange, Input, Length, Rate, Result, Rgba, Search, SheetOptions,
    Size, SkipReason, View,
};

use crate::digest::Digest;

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
    /// Draw only this Aseprite layer or group; may repeat
    #[arg(long, value_name = "NAME")]
    layer: Vec<String>,
    /// Leave out this Aseprite layer or group; may repeat
    #[arg(long, value_name = "NAME")]
    hide_layer: Vec<String>,
    /// Play this sequence, a grid's row such as row0, or all that match a glob such as 'run_*'; may repeat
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
    /// Steps per second, in place of the file's timing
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
        let (options, mut paths) = (self.options(), paths.into_iter().peekable());
        match paths.peek().copied() {
            Some(first) if options != SheetOptions::default() && paths.all(Input::is_scene) => {
                let problem =
                    Diagnostic::new("options such as --cell, --sequence and --fps are for sheets, and this is a scene");
                Err(problem.with_hint("set them as keys in the scene file").in_file(first).into())
            }
            _ => Ok(options),
        }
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
    /// Enlarge by a whole number
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    zoom: Option<u32>,
    /// A CSS colour to put behind everything
    #[arg(long, value_name = "COLOUR")]
    background: Option<Rgba>,
}

impl ViewArgs {
    pub fn view(&self) -> View {
        View { range: self.range, duration: self.duration, zoom: self.zoom, background: self.background }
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
                search
                    .errors
                    .push(Diagnostic::new("there are no scenes or sheets in this folder").in_file(path).into());
            }
            digest.add_search(search.skipped, &search.errors);
            inputs.extend(search.found);
        }
        inputs
    }
}
