//! `check`.

use rayon::prelude::*;
use spriteanim::{
    Diagnostic, Files, Input, Result, SheetOptions, View,
    app::{Found, InputFacts, words},
};

use crate::{
    digest::Digest,
    options::{InputArgs, SheetArgs},
    set::SetArgs,
    terminal::{Status, Terminal},
};

const EXAMPLES: &str = "\
Examples:
  spriteanim check art/ --recursive
  spriteanim check scene.toml --loop

Exit status: 0 if all is well, 1 if there are warnings, 2 if there are errors.";

/// How many of the reasons that a scene does not loop are named.
const MOST_CAUSES: usize = 20;

/// Validate scenes and sheets without drawing, and look for mistakes in the art
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
    #[command(flatten)]
    inputs: InputArgs,
    /// Also name what keeps a scene from looping seamlessly
    #[arg(long)]
    r#loop: bool,
    #[command(flatten)]
    sheet: SheetArgs,
    #[command(flatten)]
    set: SetArgs,
}

pub fn run(args: &CheckArgs, terminal: &Terminal) -> Result<Status> {
    let files = Files::new();
    let mut digest = Digest::default();
    let inputs = args.inputs.expanded(&files)?.search(&args.sheet.options(), &files, |_| false, &mut digest);
    let options = args.set.added_to(args.sheet.options_for(inputs.iter().map(|found| found.path.as_path()))?);
    let check = |found: &Found| check(found, &options, &files.for_another_load(), args.r#loop);
    let results: Vec<_> = inputs.par_iter().with_max_len(1).map(check).collect();
    for (found, result) in inputs.iter().zip(results) {
        match result {
            Ok((facts, warnings)) => {
                digest.add_input(&facts);
                for warning in warnings {
                    digest.add_warning(warning.in_file(&found.path));
                }
            }
            Err(error) => digest.add_error(&error.in_file(&found.path)),
        }
    }
    let status = digest.say(terminal);
    let errors = digest.errors().len();
    let warnings = digest.warnings().len();
    let problems = if errors + warnings == 0 {
        "no problems".into()
    } else {
        format!("{}, {}", words::count(errors, "error"), words::count(warnings, "warning"))
    };
    terminal.say(format_args!("checked {}: {problems}", words::count(inputs.len(), "input")));
    Ok(status.max(if warnings > 0 { Status::Failure } else { Status::Success }))
}

/// What an input holds, and the warnings about it.
fn check(
    found: &Found,
    options: &SheetOptions,
    files: &Files,
    seamless: bool,
) -> Result<(InputFacts, Vec<Diagnostic>)> {
    let input = found.open(options, files)?;
    let mut facts = InputFacts::of(&input);
    let warnings = match &input {
        Input::Sheet(sheet, _) => {
            input.animations(&View::default())?;
            let (warnings, notes) = found.lint(sheet)?;
            facts.notes.extend(notes);
            warnings
        }
        Input::Scene(scene) => {
            // This simulates the whole scene, and so also finds a limit that it outgrows.
            let breaks = scene.loop_breaks(scene.frames()?)?;
            let mut warnings = scene.lint()?;
            if seamless && !breaks.is_empty() {
                let causes = words::list(&breaks, MOST_CAUSES);
                let hint =
                    "make the length a multiple of every cycle, or leave it out to have the first seamless loop found";
                warnings
                    .push(Diagnostic::new(format!("the scene jumps when it starts again: {causes}")).with_hint(hint));
            }
            warnings
        }
    };
    Ok((facts, warnings))
}
