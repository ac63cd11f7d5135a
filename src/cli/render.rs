//! `render`.

use std::{
    io::IsTerminal,
    num::NonZeroU16,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use spriteanim::{
    ByteSize, Diagnostic, Files, Format, Input, Output, Quality, Result, Settings, SheetOptions, View,
    app::{Batch, BatchPlan, Card, Destination, Gallery, InputResult, Showcase, Template, words},
};

use crate::{
    digest::Digest,
    options::{FramingArgs, InputArgs, SheetArgs, ViewArgs, refuse_for_scenes},
    set::SetArgs,
    terminal::{Status, Terminal},
    watch::{self, RunPaths},
};

const EXAMPLES: &str = "\
Examples:
  spriteanim render scene.toml -o out.gif
  spriteanim render scene.toml -o frames/
  spriteanim render scene.toml -o store.gif --max-size 3MB
  spriteanim render hero.aseprite -o emoji.gif --trim --size 128x128 --max-size 256kB
  spriteanim render scene.toml -o out.gif --watch
  spriteanim render hero.aseprite -o \"previews/{sequence}.gif\" --zoom 4
  spriteanim render hero.png --cell 32x32 --frames 8-15 --fps 12 -o run.gif
  spriteanim render art/ --recursive -o \"previews/{path}/{sequence}.gif\"
  spriteanim render art/ --recursive --report gallery.html
  spriteanim render scene.toml --format sheet -o baked.png";

/// Render scenes or sheets to GIF, APNG, WebP, PNG frames, video or a baked sheet
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct RenderArgs {
    #[command(flatten)]
    inputs: InputArgs,
    /// Where to write: x.gif, x.png, x.webp, x.mp4, x.webm, frames/, x_%03d.png, or - for standard output. May repeat,
    /// and may hold {name}, {path}, {ext} and {sequence} [default: {name}.gif]
    #[arg(short, long = "output", value_name = "OUT")]
    outputs: Vec<PathBuf>,
    /// gif, png, apng, webp, mp4, webm, rgba or sheet, whatever the extension
    #[arg(long)]
    format: Option<Format>,
    /// Write a web page that shows the outputs. Without -o, it is the only file, and holds every sequence
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write no outputs for the single pictures that a search finds, as without -o
    #[arg(long, requires = "recursive")]
    skip_stills: bool,
    /// Play all of a sheet's sequences side by side, labelled
    #[arg(long)]
    board: bool,
    /// Play this many times in all [default: endless; once for video]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    plays: Option<u16>,
    /// Store identical neighbouring frames separately
    #[arg(long)]
    keep_duplicates: bool,
    /// Dither a GIF that has too many colours to be exact
    #[arg(long)]
    dither: bool,
    /// Below 100, let a GIF or a video lose detail to be smaller
    #[arg(long, value_name = "1-100")]
    quality: Option<Quality>,
    /// Write the best GIF, APNG, WebP or video that fits, such as 3MB or 256kB
    #[arg(long, value_name = "SIZE")]
    max_size: Option<ByteSize>,
    /// Replace read-only files, someone else's page, and files that spriteanim named but did not write or that were edited
    #[arg(long)]
    force: bool,
    /// Render again whenever a file that was read is saved
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    framing: FramingArgs,
    #[command(flatten)]
    sheet: SheetArgs,
    #[command(flatten)]
    set: SetArgs,
}

impl RenderArgs {
    /// Whether it is a search that says nothing of what to write.
    fn has_default_destinations(&self) -> bool {
        self.inputs.recursive && self.outputs.is_empty() && self.format.is_none() && self.report.is_none()
    }
}

pub fn run(args: &RenderArgs, terminal: &Terminal) -> Result<Status> {
    if args.watch {
        return watch::run(|| destinations(args), terminal, |paths| once(args, terminal, paths));
    }
    once(args, terminal, &mut RunPaths::default())
}

/// One whole run.
fn once(args: &RenderArgs, terminal: &Terminal, paths: &mut RunPaths) -> Result<Status> {
    let listed = Files::new();
    let named = args.inputs.expanded(&listed);
    // Even if nothing matches yet, a new file in these folders may.
    paths.inputs.extend(listed.paths());
    let named = named?;
    paths.inputs.extend(named.inputs.iter().cloned());
    paths.searched.extend(named.folders().cloned());
    let destinations = destinations(args)?;
    if args.board && !destinations.is_empty() && destinations.iter().all(Destination::is_per_sequence) {
        let problem = Diagnostic::new("--board puts every sequence in one output, and {sequence} gives each its own");
        return Err(problem.with_hint("leave out one of the two").into());
    }
    let files = Files::new();
    let mut digest = Digest::default();
    let is_output = |path: &Path| destinations.iter().any(|destination| destination.wrote(path));
    let options = args.sheet.options();
    let inputs = named.search(&options, &files, is_output, &mut digest);
    if args.board && !args.inputs.recursive && inputs.iter().all(|found| Input::is_scene(&found.path)) {
        return Err(Diagnostic::new("--board shows the sequences of a sheet, and this is a scene").into());
    }
    // Of the options for sheets, only the rate means something for a scene too.
    refuse_for_scenes(&SheetOptions { fps: None, ..options.clone() }, inputs.iter().map(|found| found.path.as_path()))?;
    let view = args.framing.apply(View { fps: options.fps, ..args.view.view() });
    let mut gallery = args.report.as_ref().map(Gallery::new);
    let batch = Batch {
        destinations,
        has_default_destinations: args.has_default_destinations(),
        skips_stills: args.skip_stills || args.has_default_destinations(),
        gallery: gallery.as_ref(),
        files,
        options: args.set.added_to(options),
        view,
        board: args.board,
        settings: Settings {
            plays: args.plays.and_then(NonZeroU16::new),
            keep_duplicates: args.keep_duplicates,
            dither: args.dither,
            quality: args.quality,
            max_size: args.max_size,
            ..Settings::default()
        },
        force: args.force,
    };
    let plan = batch.plan(&inputs);
    paths.inputs.extend_from_slice(&plan.read);
    paths.outputs = plan.outputs();
    if plan.clash.is_some() {
        plan.errors().for_each(|error| digest.add_error(error));
        digest.say_problems(terminal);
    }
    let unwritten_stills = plan.unwritten_stills();
    let results = render(plan, terminal)?;

    for (found, mut result) in inputs.iter().zip(results) {
        digest.add_result(&mut result);
        if let Some(gallery) = &mut gallery {
            gallery.add(&found.path, result);
        }
    }
    let status = digest.say(terminal);
    if unwritten_stills > 0 {
        let advice = if args.has_default_destinations() { "; -o \"{path}.gif\" writes stills too" } else { "" };
        terminal.say(format_args!("skipped {}{advice}", words::count(unwritten_stills, "still")));
    }
    if let Some(mut gallery) = gallery {
        for problem in digest.errors() {
            gallery.add_failure(problem);
        }
        gallery.save()?;
        terminal.say(format_args!("wrote {}: {}", gallery.path().display(), gallery.summary()));
    }
    Ok(status)
}

/// Renders, with a progress bar.
fn render(plan: BatchPlan<Gallery>, terminal: &Terminal) -> Result<Vec<InputResult<Card>>> {
    let bar = terminal.progress(plan.frames());
    plan.render(&|frames| {
        bar.inc(frames as u64);
        Ok(())
    })
}

fn standard_output(format: Option<Format>) -> Result<Destination> {
    let Some(format) = format else {
        let problem = Diagnostic::new("standard output needs a format");
        return Err(problem.with_hint("add one, such as --format gif").into());
    };
    if std::io::stdout().is_terminal() {
        let problem = Diagnostic::new("standard output is a terminal");
        return Err(problem.with_hint("pipe it to a program, or redirect it to a file").into());
    }
    Output::stream(Arc::new(Mutex::new(std::io::stdout())), format).map(Destination::Stream)
}

fn destinations(args: &RenderArgs) -> Result<Vec<Destination>> {
    if args.report.is_some() && args.outputs.is_empty() && args.format.is_none() {
        return Ok(Vec::new());
    }
    let paths = if args.outputs.is_empty() { default_paths(args) } else { args.outputs.clone() };
    let is_stream = |path: &PathBuf| path == Path::new("-");
    let has_stream = paths.iter().any(is_stream);
    let mut destinations = Vec::new();
    for path in paths {
        let destination = if is_stream(&path) {
            standard_output(args.format)?
        } else if has_stream && let Ok(by_name) = Template::new(&path, None) {
            // Standard output needs --format, which must not then put another format in `x.gif`.
            Destination::Path(by_name)
        } else {
            Destination::Path(Template::new(path, args.format)?)
        };
        destinations.push(destination);
    }
    Ok(destinations)
}

/// Where to write without `-o`.
fn default_paths(args: &RenderArgs) -> Vec<PathBuf> {
    let stem = if args.inputs.recursive { "{path}" } else { "{name}" };
    let whole = match args.format.unwrap_or(Format::Gif) {
        Format::Png => format!("{stem}/"),
        Format::Sheet => format!("{stem}-sheet.png"),
        format => format!("{stem}.{format}"),
    };
    let mut paths = vec![whole.into()];
    if args.has_default_destinations() && !args.board {
        paths.push("{path}/{sequence}.gif".into());
    }
    paths
}
