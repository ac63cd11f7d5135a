//! `preview`.

use std::{io::Write, path::PathBuf};

use spriteanim::{Error, Files, Input, Preview, Result};

use crate::{
    inputs,
    options::{SheetArgs, ViewArgs},
    set::SetArgs,
    terminal::{self, Status, Terminal},
};

const EXAMPLES: &str = "\
Examples:
  spriteanim preview scene.toml
  spriteanim preview hero.aseprite
  spriteanim preview hero.png --cell 32x32 --row 2 --fps 12
  spriteanim preview scene.toml --port 8000 --no-open";

/// Play a scene or a sheet in the browser, and show every save at once
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene or a sheet
    input: PathBuf,
    /// Listen on this port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the address without opening a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    sheet: SheetArgs,
    #[command(flatten)]
    set: SetArgs,
}

pub fn run(args: &Args, terminal: &Terminal) -> Result<Status> {
    let path = inputs::expand_one(&args.input)?;
    let options = args.set.added_to(args.sheet.options_for([path.as_path()])?);
    // A mistyped name is not worth a page. A glob is no file either, but loads.
    if !path.exists() {
        Input::open(&path, &options, &Files::new())?;
    }
    let preview = Preview::bind(args.port.unwrap_or(0))?;
    writeln!(std::io::stdout(), "{}", preview.url())?;
    if !args.no_open
        && let Err(error) = open::that_detached(preview.url())
    {
        terminal.say(format_args!("cannot start a browser ({error}); open that address in one"));
    }
    let mut verb = "loaded";
    let report = |load: Result<&Input, &Error>| match load {
        Ok(input) => {
            terminal.say_choices(&path, &terminal::notes(input));
            terminal.say(format_args!("{verb} {}", path.display()));
            verb = "reloaded";
        }
        Err(error) => _ = terminal.fail(error),
    };
    let Err(error) = preview.run(&path, &options, &args.view.view(), report);
    Err(error)
}
