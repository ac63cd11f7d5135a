//! Compares animations with their golden images, or with each other, and says what changed.
//!
//! One line checks a scene, a sheet or a folder of them in `cargo test`, by the rules of `spriteanim test`:
//!
//! ```no_run
//! spriteanim::golden::check("scenes/walk.toml").unwrap();
//! ```
//!
//! [`check_frames`] does the same for frames that an engine has drawn. [`Test`] and [`Diff`] have the options of the
//! two commands. Each gives a [`Run`], which holds an [`Outcome`] for each comparison and writes the reports.
//!
//! ```
//! use spriteanim::golden::{Test, Verdict};
//!
//! # let folder = tempfile::tempdir()?;
//! # let scene = folder.path().join("dot.toml");
//! let dot = |x| format!("size = [8, 1]\nframes = 4\nsprites = [{{ name = 'dot', color = 'red', size = [1, 1], position = [{x}, 0] }}]");
//! std::fs::write(&scene, dot(2))?;
//! assert!(Test { update: true, ..Test::default() }.run(&[&scene]).passed());
//!
//! std::fs::write(&scene, dot(3))?;
//! let run = Test::default().run(&[&scene]);
//! assert_eq!(run.outcomes()[0].verdict, Verdict::Changed);
//! assert_eq!(run.outcomes()[0].causes, ["dot is 1 px further right from frame 0"]);
//! # Ok::<(), spriteanim::Error>(())
//! ```

// A test plans its tasks (`schedule`), and each compares a source with its goldens. Only `writer` changes files.
mod inventory;
mod layout;
mod opening;
mod renames;
mod schedule;
mod stored;
mod test;
mod writer;

use std::path::Path;

pub use test::{Shard, Test};

use crate::base::{Pixmap, Result, Time};
pub use crate::compare::{
    comparison::Progress,
    diff::Diff,
    mismatch::Mismatch,
    outcome::{Outcome, Verdict},
    pixels::Tolerance,
    run::Run,
    untested::{Omission, Untested},
};

/// Compares a scene, a sheet or a folder of them with its goldens, exactly. The error says what changed.
///
/// It never writes: make and refresh goldens with `spriteanim test --update`, or with [`Test`].
pub fn check(path: impl AsRef<Path>) -> Result<()> {
    Test::default().run(&[path]).to_result()
}

/// Compares a program's own frames with a golden, exactly. The error says what changed.
///
/// It never writes: [`Test::run_frames`] makes the golden, and has tolerances and reports.
pub fn check_frames(golden: impl AsRef<Path>, frames: impl IntoIterator<Item = (Pixmap, Time)>) -> Result<()> {
    Test::default().run_frames(golden, frames).to_result()
}
