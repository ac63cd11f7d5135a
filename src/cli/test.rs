//! `test`.

use std::path::PathBuf;

use spriteanim::{
    Files, Result,
    golden::{Omission, Shard, Test},
};

use crate::{
    inputs,
    options::SheetArgs,
    terminal::{Status, Terminal},
    verdicts::{ReportArgs, ToleranceArgs},
};

const EXAMPLES: &str = "\
Examples:
  spriteanim test --recursive --update
  spriteanim test --recursive --report report.html
  spriteanim test art/hero.aseprite --update
  spriteanim test --update --prune
  spriteanim test --shard 2/4 --junit results.xml

A scene's golden is golden/STEM.png beside it, and a sheet's are golden/FILENAME/SEQUENCE.png.

Exit status: 0 if all match; 1 for a difference, a missing golden, a golden with no source, or
nothing to test; 2 for an error.";

/// Compare scenes and sheets with their golden images, and say what changed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct TestArgs {
    /// Scenes, sheets, or folders to search for scenes and for sheets that have goldens
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Test every sheet in the folders, and not only those that have goldens
    #[arg(short, long)]
    recursive: bool,
    /// Write the goldens that are missing or do not match, and move those of a renamed source
    #[arg(long)]
    update: bool,
    /// Delete the goldens that have no source
    #[arg(long)]
    prune: bool,
    /// Let --update, --prune and the reports change files that spriteanim did not write, though never one that an input reads
    #[arg(long)]
    force: bool,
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

pub fn run(args: &TestArgs, terminal: &Terminal) -> Result<Status> {
    let paths = inputs::expand_all(&args.paths, &Files::new())?;
    let test = Test {
        tolerance: args.tolerance.tolerance(),
        update: args.update,
        prune: args.prune,
        force: args.force,
        recursive: args.recursive,
        shard: args.shard,
        sheets: args.sheet.options_for(paths.iter().map(PathBuf::as_path))?,
        ..Test::default()
    };
    args.reports.run(&paths, args.force, terminal, |progress| {
        let run = test.run_with(&paths, progress);
        for untested in run.untested() {
            if args.prune && untested.reason == Omission::NotAGolden {
                terminal.say(format_args!("left {}: spriteanim did not write it", untested.path.display()));
            }
        }
        Ok(run)
    })
}
