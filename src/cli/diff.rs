//! `diff`.

use std::path::PathBuf;

use spriteanim::{Rect, Result, golden::Diff};

use crate::{
    inputs,
    options::{SheetArgs, ViewArgs, rectangle},
    set::SetArgs,
    terminal::{Status, Terminal},
    verdicts::{ReportArgs, ToleranceArgs},
};

const EXAMPLES: &str = "\
Examples:
  spriteanim diff old/hero.json new/hero.json
  spriteanim diff before.gif after.gif --report report.html
  spriteanim diff scene.toml screenshots/ --offset 2 --ignore 0,0,64,12
  spriteanim diff old/ new/ --recursive

Exit status: 0 if they match, 1 if they differ, 2 for an error.";

/// Compare two scenes, sheets, animations or folders of frames, and say what changed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What is expected
    a: PathBuf,
    /// What to compare with it
    b: PathBuf,
    /// Search two folders, and compare the scenes and sheets that have the same path in each
    #[arg(short, long)]
    recursive: bool,
    /// Compare frame n of A with frame n + N of B
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    offset: i64,
    /// Leave out this part of the picture; may repeat
    #[arg(long, value_name = "X,Y,W,H", value_parser = rectangle)]
    ignore: Vec<Rect>,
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

pub fn run(args: &Args, terminal: &Terminal) -> Result<Status> {
    let paths = [inputs::expand_one(&args.a)?, inputs::expand_one(&args.b)?];
    let [expected, actual] = &paths;
    let diff = Diff {
        tolerance: args.tolerance.tolerance(),
        ignore: args.ignore.clone(),
        offset: args.offset,
        view: args.view.view(),
        sheets: args.set.added_to(args.sheet.options_for(paths.iter().map(PathBuf::as_path))?),
        recursive: args.recursive,
    };
    args.reports.run(&paths, terminal, |progress| diff.run_with(expected, actual, progress))
}
