//! `check`.

use rayon::prelude::*;
use spriteanim::{Diagnostic, Files, Found, Input, Result, SheetOptions, View, words};

use crate::{
    options::{InputArgs, SheetArgs},
    terminal::{self, Status, Terminal},
};

const EXAMPLES: &str = "\
Examples:
  spriteanim check art/ --recursive
  spriteanim check scene.toml --loop

Exit status: 0 if all is well, 1 if there are warnings, 2 if there are errors.";

/// Validate scenes and sheets without drawing, and look for mistakes in the art
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    inputs: InputArgs,
    /// Also name what keeps a scene from looping seamlessly
    #[arg(long)]
    r#loop: bool,
    #[command(flatten)]
    sheet: SheetArgs,
}

pub fn run(args: &Args, terminal: &Terminal) -> Result<Status> {
    let (inputs, unsearched) = args.inputs.search(|_| true);
    let mut status = terminal.fail_each(&unsearched);
    let options = args.sheet.options_for(inputs.iter().map(|found| found.path.as_path()))?;
    let results: Vec<_> = inputs.par_iter().with_max_len(1).map(|found| check(found, &options, args.r#loop)).collect();
    let (mut errors, mut warned) = (unsearched.len(), 0);
    for (found, result) in inputs.iter().zip(results) {
        match result {
            Ok((notes, warnings)) => {
                terminal.say_choices(&found.path, &notes);
                warned += warnings.len();
                warnings.into_iter().for_each(|warning| terminal.warn(&warning.in_file(&found.path)));
            }
            Err(error) => {
                errors += error.diagnostics().len();
                status = terminal.fail(&error.in_file(&found.path));
            }
        }
    }
    let found = if errors + warned == 0 {
        "no problems".into()
    } else {
        format!("{}, {}", words::count(errors, "error"), words::count(warned, "warning"))
    };
    terminal.say(format_args!("checked {}: {found}", words::count(inputs.len(), "input")));
    Ok(status.max(if warned > 0 { Status::Failure } else { Status::Success }))
}

/// What was decided on the user's behalf, and the warnings.
fn check(found: &Found, options: &SheetOptions, seamless: bool) -> Result<(Vec<String>, Vec<Diagnostic>)> {
    let input = Input::open(&found.path, options, &Files::new())?;
    let warnings = match &input {
        Input::Sheet(sheet, _) => input.animations(&View::default()).and_then(|_| sheet.lint())?,
        Input::Scene(scene) => {
            // This simulates the whole scene, and so also finds a limit that it outgrows.
            let breaks = scene.loop_breaks(scene.frames()?)?;
            let mut warnings = scene.lint()?;
            if seamless && !breaks.is_empty() {
                let causes = words::list(&breaks, 20);
                let hint =
                    "make the length a multiple of every cycle, or leave it out to have the first seamless loop found";
                warnings
                    .push(Diagnostic::new(format!("the scene jumps when it starts again: {causes}")).with_hint(hint));
            }
            warnings
        }
    };
    Ok((terminal::notes(&input), warnings))
}
