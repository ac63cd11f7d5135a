//! `init`.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use spriteanim::{Diagnostic, Error, Result};

use crate::{
    inputs,
    options::SheetArgs,
    terminal::{Status, Terminal},
};

const EXAMPLES: &str = "\
Examples:
  spriteanim init && spriteanim render scene.toml -o out.gif
  spriteanim init hero.png --cell 32x32 --row 1";

/// Write a commented scene.toml that renders as it stands
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct InitArgs {
    /// A sheet for the scene to show
    #[arg(value_name = "SHEET")]
    art: Option<PathBuf>,
    #[command(flatten)]
    sheet: SheetArgs,
}

pub fn run(args: &InitArgs, terminal: &Terminal) -> Result<Status> {
    let path = Path::new("scene.toml");
    let art = args.art.as_deref().map(inputs::expand_one).transpose()?;
    let scene = spriteanim::app::starter_scene(art.as_deref(), &args.sheet.options())?;
    let mut file = std::fs::File::create_new(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => {
            Diagnostic::new("scene.toml exists already").with_hint("rename it, or run this in another folder").into()
        }
        _ => Error::from(error).in_file(path),
    })?;
    if let Err(error) = file.write_all(scene.as_bytes()) {
        // Half a scene would stand in the way of the next try.
        let _ = std::fs::remove_file(path);
        return Err(Error::from(error).in_file(path));
    }
    terminal.say("wrote scene.toml; now try `spriteanim render scene.toml -o out.gif`");
    Ok(Status::Success)
}
