//! `render --watch`.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use spriteanim::{
    Diagnostic, Result,
    app::{Destination, Search, Watcher},
};

use crate::terminal::{Status, Terminal};

/// The paths of one run, which `--watch` needs even if it fails.
#[derive(Default)]
pub struct RunPaths {
    /// What was read, missed or listed.
    pub inputs: Vec<PathBuf>,
    /// The folders that `--recursive` searched.
    pub searched: Vec<PathBuf>,
    pub outputs: Vec<PathBuf>,
}

/// Renders now and after every save, until it is interrupted. New files in searched folders are found too.
pub fn run(
    destinations: impl Fn() -> Result<Vec<Destination>>,
    terminal: &Terminal,
    render: impl Fn(&mut RunPaths) -> Result<Status>,
) -> Result<Status> {
    let mut watcher = Watcher::new()?;
    loop {
        let destinations = destinations()?;
        if destinations.iter().any(|destination| matches!(destination, Destination::Stream(_))) {
            let problem = Diagnostic::new("--watch writes its outputs again, which standard output does not allow");
            return Err(problem.with_hint("name a file with -o").into());
        }
        let mut paths = RunPaths::default();
        if let Err(error) = render(&mut paths) {
            terminal.fail(&error);
        }
        let RunPaths { mut inputs, searched, outputs } = paths;
        for folder in &searched {
            inputs.extend(Search::folders(folder));
        }
        let is_output = output_filter(destinations, &inputs, &outputs);
        watcher.follow(inputs, is_output)?;
        terminal.say("watching for changes");
        watcher.wait()?;
    }
}

/// Tells whether the render wrote a path, so that its own outputs do not start it again.
fn output_filter(
    destinations: Vec<Destination>,
    inputs: &[PathBuf],
    outputs: &[PathBuf],
) -> impl Fn(&Path) -> bool + use<> {
    let mut output_folders = HashSet::new();
    for output in outputs {
        let mut path = Watcher::real_path(output);
        if !path.is_dir() {
            path.pop();
        }
        output_folders.insert(path);
    }
    // The folders that were made for the outputs count too, unless an input is in them.
    let input_files = inputs.iter().filter(|path| !path.is_dir());
    let written = &with_ancestors(outputs) - &with_ancestors(input_files);
    move |path| {
        // Numbered frames and a baked sheet's JSON are not listed, but they carry our signature.
        let is_beside_outputs = path.parent().is_some_and(|folder| output_folders.contains(folder));
        written.contains(path) || (is_beside_outputs && destinations.iter().any(|destination| destination.wrote(path)))
    }
}

/// These paths, and every folder above them.
fn with_ancestors<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> HashSet<PathBuf> {
    let mut all = HashSet::new();
    for path in paths {
        all.extend(Watcher::real_path(path).ancestors().map(PathBuf::from));
    }
    all
}
