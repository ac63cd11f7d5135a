//! `render --watch`.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use spriteanim::{Diagnostic, Result, Watcher};

use crate::{
    batch::Seen,
    destination::Destination,
    terminal::{Status, Terminal},
};

/// Renders now and after every save, until it is interrupted. With `recursive`, new files in folders are found too.
pub fn run(
    destinations: impl Fn() -> Result<Vec<Destination>>,
    recursive: bool,
    terminal: &Terminal,
    render: impl Fn(&mut Seen) -> Result<Status>,
) -> Result<Status> {
    let mut watcher = Watcher::new()?;
    loop {
        let (destinations, mut seen) = (destinations()?, Seen::default());
        if destinations.iter().any(|destination| matches!(destination, Destination::Stream(_))) {
            let problem = Diagnostic::new("--watch writes its outputs again, which standard output does not allow");
            return Err(problem.with_hint("name a file with -o").into());
        }
        if let Err(error) = render(&mut seen) {
            terminal.fail(&error);
        }
        let Seen { mut inputs, outputs } = seen;
        if recursive {
            inputs.extend(inputs.iter().flat_map(|path| folders_below(path)).collect::<Vec<_>>());
        }
        let real = outputs.iter().map(|path| Watcher::real_path(path));
        let places: HashSet<PathBuf> =
            real.map(|path| path.parent().filter(|_| !path.is_dir()).unwrap_or(&path).into()).collect();
        // The folders that were made for the outputs are no news either, unless an input is in them.
        let ours = &lineage(&outputs) - &lineage(inputs.iter().filter(|path| !path.is_dir()));
        let is_output = move |path: &Path| {
            // Numbered frames and a baked sheet's JSON are not listed, but they are marked.
            let is_with_ours = path.parent().is_some_and(|folder| places.contains(folder));
            ours.contains(path) || is_with_ours && destinations.iter().any(|destination| destination.wrote(path))
        };
        watcher.follow(inputs, is_output)?;
        terminal.say("watching for changes");
        watcher.wait()?;
    }
}

/// These paths, and every folder above them.
fn lineage<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> HashSet<PathBuf> {
    let real: Vec<PathBuf> = paths.into_iter().map(|path| Watcher::real_path(path)).collect();
    real.iter().flat_map(|path| path.ancestors()).map(PathBuf::from).collect()
}

fn folders_below(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = ignore::WalkBuilder::new(path).standard_filters(false).hidden(true).build();
    walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir())).map(|entry| entry.into_path())
}
