//! `test`.

use std::path::PathBuf;

use spriteanim::{
    Result,
    golden::{Shard, Test},
};

use crate::{
    options::SheetArgs,
    terminal::{Status, Terminal},
    verdicts::{ReportArgs, ToleranceArgs},
};

const EXAMPLES: &str = "\
Examples:
  spriteanim test scenes/ --update
  spriteanim test scenes/ --report report.html
  spriteanim test art/hero.aseprite --update
  spriteanim test art/ --recursive --update
  spriteanim test --shard 2/4 --junit results.xml

A scene's golden is golden/STEM.png beside it, and a sheet's are golden/FILENAME/SEQUENCE.png.

Exit status: 0 if all match; 1 for a difference, a missing golden, a golden with no source, or
nothing to test; 2 for an error.";

/// Compare scenes and sheets with their golden images, and say what changed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Scenes, sheets, or folders to search for scenes and for sheets that have goldens
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Test every sheet in the folders, and not only those that have goldens
    #[arg(short, long)]
    recursive: bool,
    /// Write the goldens that are missing or do not match
    #[arg(long)]
    update: bool,
    /// Delete the goldens that have no source
    #[arg(long)]
    prune: bool,
    /// Test one share of the scenes and sheets, such as 2/4
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    tolerance: ToleranceArgs,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    sheet: SheetArgs,
}

pub fn run(args: &Args, terminal: &Terminal) -> Result<Status> {
    let test = Test {
        tolerance: args.tolerance.tolerance(),
        update: args.update,
        prune: args.prune,
        recursive: args.recursive,
        shard: args.shard,
        sheets: args.sheet.options_for(args.paths.iter().map(PathBuf::as_path))?,
    };
    args.reports.run(&args.paths, terminal, |progress| test.run_with(&args.paths, progress))
}
