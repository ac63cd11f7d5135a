//! `diff`.

use std::path::PathBuf;

use spriteanim::{Diagnostic, Rate, Rect, Result, golden::Diff};

use crate::{
    inputs,
    options::{SheetArgs, ViewArgs, rectangle},
    set::SetArgs,
    terminal::{Status, Terminal},
    verdicts::{ReportArgs, ToleranceArgs},
};

const USAGE: &str = "spriteanim diff [OPTIONS] <A> <B>\n       spriteanim diff [OPTIONS] --git <REV> [PATH]...";

const EXAMPLES: &str = "\
Examples:
  spriteanim diff --git HEAD
  spriteanim diff --git main...HEAD art/ --markdown review/summary.md
  spriteanim diff hero.aseprite hero.json
  spriteanim diff old/hero.json new/hero.json
  spriteanim diff before.gif after.gif --report report.html
  spriteanim diff scene.toml screenshots/ --offset 2 --ignore 0,0,64,12
  spriteanim diff old/ new/ --recursive

Exit status: 0 if they match, 1 if they differ, 2 for an error.";

/// Compare two scenes, sheets, animations or folders of frames, or two Git revisions, and say what changed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = USAGE)]
pub struct DiffArgs {
    /// A, which is expected, and B to compare with it; or with --git, the files and folders to keep to
    #[arg(value_name = "PATH", required_unless_present = "git")]
    paths: Vec<PathBuf>,
    /// Compare the working tree with this revision, or two revisions as A..B or A...B
    #[arg(long, value_name = "REV")]
    git: Option<String>,
    /// Search two folders, and compare the scenes and sheets that have the same path in each
    #[arg(short, long)]
    recursive: bool,
    /// Compare frame n of A with frame n + N of B
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    offset: i64,
    /// Compare pixel x,y of A with pixel x + X, y + Y of B, where both have one
    #[arg(long, value_name = "X,Y", value_parser = shift, allow_hyphen_values = true)]
    shift: Option<[i32; 2]>,
    /// The rate at which a folder of frames was captured, if it is not the other side's
    #[arg(long, value_name = "RATE")]
    capture_fps: Option<Rate>,
    /// Leave out this part of the picture; may repeat
    #[arg(long, value_name = "X,Y,W,H", value_parser = rectangle)]
    ignore: Vec<Rect>,
    /// Let a report replace a file that spriteanim did not write
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    tolerance: ToleranceArgs,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    sheet: SheetArgs,
    #[command(flatten)]
    set: SetArgs,
}

fn shift(text: &str) -> Result<[i32; 2], &'static str> {
    let numbers: Result<Vec<i16>, _> = text.split(',').map(|number| number.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[x, y]) => Ok([x.into(), y.into()]),
        _ => Err("expected pixels to the right and pixels down, such as 0,-2"),
    }
}

pub fn run(args: &DiffArgs, terminal: &Terminal) -> Result<Status> {
    // A path that only a revision has cannot be looked for on the disk.
    let paths = match args.git {
        Some(_) => args.paths.clone(),
        None => args.paths.iter().map(|path| inputs::expand_one(path)).collect::<Result<_>>()?,
    };
    let diff = Diff {
        tolerance: args.tolerance.tolerance(),
        ignore: args.ignore.clone(),
        offset: args.offset,
        shift: args.shift,
        capture_fps: args.capture_fps,
        view: args.view.view(),
        sheets: args.set.added_to(args.sheet.options_for(paths.iter().map(PathBuf::as_path))?),
        recursive: args.recursive,
        ..Diff::default()
    };
    args.reports.run(&paths, args.force, terminal, |progress| match (&args.git, &paths[..]) {
        (Some(revisions), paths) => diff.run_git(revisions, paths, progress),
        (None, [expected, actual]) => Ok(diff.run_with(expected, actual, progress)),
        (None, paths) => {
            let problem = Diagnostic::new(format!("diff compares two inputs, and was given {}", paths.len()));
            Err(problem.with_hint("put a glob in quotes, or give --git HEAD to compare with the last commit").into())
        }
    })
}
