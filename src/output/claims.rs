//! Settles every output path before any is written.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{Extent, Output, Target, mark, resolve};
use crate::base::{Diagnostic, Result, words};

const ELSEWHERE: &str = "write it somewhere else";
const USE_FIELDS: &str = "put {name}, {path} or {sequence} in the output to tell them apart, or {ext} for hero.ase beside hero.json;\n\
                          letter case does not. To play several pictures as one animation, put their glob in quotes";

/// The paths that a run reads and writes.
#[derive(Debug, Default)]
pub struct Claims {
    force: bool,
    inputs: HashSet<String>,
    outputs: HashSet<String>,
    /// Every folder above an output.
    parents: HashSet<String>,
    has_stream: bool,
    /// Folders already resolved, since a run may write a million files to one.
    folders: HashMap<PathBuf, PathBuf>,
}

impl Claims {
    /// No claims yet. With `force`, files that are not ours may be replaced even where we chose the name.
    pub fn new(force: bool) -> Self {
        Self { force, ..Self::default() }
    }

    /// Protects files that the run reads. Call it for every input before claiming any output.
    pub fn protect(&mut self, inputs: impl IntoIterator<Item = PathBuf>) {
        for input in inputs.into_iter().filter(|input| input.is_file()) {
            let identity = self.identity(&input);
            self.inputs.insert(identity);
        }
    }

    /// Claims every file that rendering `extent` to `output` replaces or deletes.
    pub fn claim(&mut self, output: &Output, extent: &Extent) -> Result<()> {
        let (named, mut chosen): (_, Vec<PathBuf>) = match &output.target {
            Target::Stream(_) => return self.claim_stream(),
            Target::File { path, chosen: true } => (None, vec![path.clone()]),
            Target::File { path, .. } => (Some(path), Vec::new()),
            Target::Frames(pattern) => {
                let frames = extent.range.clone().map(|frame| pattern.folder.join(pattern.name(frame, extent.total)));
                (None, frames.chain(pattern.leftovers(extent)?).collect())
            }
        };
        chosen.extend(output.companion());
        named.into_iter().chain(&chosen).try_for_each(|path| self.claim_path(path, USE_FIELDS))?;
        if self.force {
            return Ok(());
        }
        let foreign: Vec<&PathBuf> =
            chosen.par_iter().filter(|path| path.symlink_metadata().is_ok() && !mark::is_ours(path)).collect();
        if foreign.is_empty() {
            return Ok(());
        }
        let names = words::list(foreign.iter().map(|path| path.display()), 3);
        let problem = Diagnostic::new(format!(
            "{names} would be lost: spriteanim did not write {0}, or {0} has been edited since",
            if foreign.len() == 1 { "it" } else { "each" }
        ));
        Err(problem.with_hint("write somewhere else, or give --force").into())
    }

    /// Claims one file that the user named in full, such as a report.
    pub fn claim_file(&mut self, path: &Path) -> Result<()> {
        self.claim_path(path, ELSEWHERE)
    }

    /// `if_twice` is the hint for a path that is claimed already.
    fn claim_path(&mut self, path: &Path, if_twice: &str) -> Result<()> {
        let identity = self.identity(path);
        let (problem, hint) = if self.inputs.contains(&identity) {
            ("is an input, so it cannot be an output", ELSEWHERE)
        } else if path.is_dir() || self.parents.contains(&identity) {
            ("is a folder, so it cannot be a file", ELSEWHERE)
        } else if !self.claim_parents(&identity) {
            ("is inside another output, which is a file", ELSEWHERE)
        } else if !self.outputs.insert(identity) {
            ("would be written twice", if_twice)
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(format!("{} {problem}", path.display())).with_hint(hint).into())
    }

    fn claim_stream(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.has_stream, true) {
            let problem = Diagnostic::new("standard output would be written twice");
            return Err(problem.with_hint("give it one input, and name it once").into());
        }
        Ok(())
    }

    /// Whether all that is above a file is free to be folders.
    fn claim_parents(&mut self, identity: &str) -> bool {
        let parents = Path::new(identity).ancestors().skip(1).filter_map(Path::to_str);
        parents.take_while(|&parent| self.parents.insert(parent.into())).all(|parent| !self.outputs.contains(parent))
    }

    /// The same for any two spellings of one file, on a file system that ignores letter case too.
    fn identity(&mut self, path: &Path) -> String {
        let resolved = match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if !path.is_symlink() => {
                self.folders.entry(folder.into()).or_insert_with(|| resolve(folder)).join(name)
            }
            _ => resolve(path),
        };
        resolved.to_string_lossy().to_lowercase()
    }
}
