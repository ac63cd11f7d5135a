//! `--set`, which the commands that show a scene or a sheet file share.
//!
//! `test` does not take it: a golden must record what the files themselves say.

use spriteanim::{Setting, SheetOptions};

#[derive(clap::Args)]
pub struct SetArgs {
    /// Set a key of a scene or a sheet file, such as sheets.hero.file=red.png or sprites.hero.scale=2; may repeat
    #[arg(long = "set", value_name = "KEY=VALUE", help_heading = None::<&str>)]
    pub settings: Vec<Setting>,
}

impl SetArgs {
    /// These options, with the settings.
    pub fn added_to(&self, options: SheetOptions) -> SheetOptions {
        SheetOptions { settings: self.settings.clone(), ..options }
    }
}
