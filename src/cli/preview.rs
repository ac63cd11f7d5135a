//! `preview`.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use clap::{ArgMatches, Command};
use spriteanim::{
    Error, Files, Input, Result,
    app::{Preview, Search, words},
};

use crate::{
    inputs,
    options::{SheetArgs, ViewArgs},
    set::SetArgs,
    terminal::{Status, Terminal},
};

const EXAMPLES: &str = "\
Examples:
  spriteanim preview scene.toml
  spriteanim preview hero.aseprite
  spriteanim preview my-game/
  spriteanim preview hero.png --cell 32x32 --row 2 --fps 12
  spriteanim preview scene.toml --port 8000 --no-open";

/// Play a scene, a sheet or a whole project in the browser, and show every save at once
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct PreviewArgs {
    /// A scene, a sheet, a folder of frames, or a project's folder
    input: PathBuf,
    /// List what is in a folder, even if it holds only frames
    #[arg(short, long)]
    recursive: bool,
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

pub fn run(args: &PreviewArgs, matches: &ArgMatches, terminal: &Terminal) -> Result<Status> {
    let path = inputs::expand_one(&args.input)?;
    let options = args.set.added_to(args.sheet.options_for([path.as_path()])?);
    // A mistyped name is not worth a page. A glob is no file either, but loads.
    if !path.exists() {
        Input::open(&path, &options, &Files::new())?;
    }
    let for_any = [given::<ViewArgs>(matches), given::<SetArgs>(matches)].concat();
    let preview = Preview::bind(args.port.unwrap_or(0))?;
    let preview = preview.recursive(args.recursive).with_arguments(for_any, given::<SheetArgs>(matches));
    writeln!(std::io::stdout(), "{}", preview.url())?;
    if !args.no_open
        && let Err(error) = open::that_detached(preview.url())
    {
        terminal.say(format_args!("cannot start a browser ({error}); open that address in one"));
    }
    let on_load = |load: Result<(&Path, &Input, bool), &Error>| match load {
        Ok((path, input, is_reload)) => {
            terminal.say_notes(&input.notes());
            terminal.say(format_args!("{} {}", if is_reload { "reloaded" } else { "loaded" }, path.display()));
        }
        Err(error) => _ = terminal.fail(error),
    };
    let on_search = |search: &Search| say_search(search, terminal);
    let Err(error) = preview.run(&path, &options, &args.view.view(), on_load, on_search);
    Err(error)
}

fn say_search(search: &Search, terminal: &Terminal) {
    for error in &search.errors {
        terminal.fail(error);
    }
    let found = words::count(search.found.len(), "input");
    match search.skipped.len() {
        0 => terminal.say(format_args!("found {found}")),
        skipped => terminal.say(format_args!("found {found}, and skipped {skipped}; `check --recursive` says why")),
    }
}

/// The options of one group that were given, each with its value as it was typed.
fn given<Group: clap::Args>(matches: &ArgMatches) -> Vec<(String, String)> {
    let mut given = Vec::new();
    for option in Group::augment_args(Command::new("")).get_arguments() {
        let Some(name) = option.get_long() else { continue };
        for value in matches.get_raw(option.get_id().as_str()).into_iter().flatten() {
            given.push((name.into(), value.to_string_lossy().into()));
        }
    }
    given
}
