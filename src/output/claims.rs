//! Settles every output path before any is written.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{
    Extent, Format, FramePattern, Output, Target,
    ours::Ours,
    paths, resolve,
    signature::{self, Signed},
};
use crate::base::{Diagnostic, Files, Result, words};

/// How many files a message names.
const MOST_NAMED: usize = 3;
const ELSEWHERE: &str = "write it somewhere else";
const USE_FIELDS: &str = "put {name}, {path} or {sequence} in the output to tell them apart.\n\
                          To play several pictures as one animation, put their glob in quotes";

/// The paths that a run reads and writes. Each is kept in a form that is the same however it was spelt.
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
    /// No claims yet. With `force`, read-only files may be replaced, and so may other people's where we chose the name.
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

    /// Whether this is one of the files that the run reads.
    #[cfg(feature = "golden")]
    pub(crate) fn is_input(&mut self, path: &Path) -> bool {
        let identity = self.identity(path);
        self.inputs.contains(&identity)
    }

    /// Whether another output has a file that this one would write, or with `counts_inputs`, whether the run reads one.
    pub fn is_taken(&mut self, output: &Output, extent: &Extent, counts_inputs: bool) -> bool {
        let mut paths = match &output.target {
            Target::Stream(_) | Target::Memory(_) => Vec::new(),
            Target::File { path, .. } => vec![path.clone()],
            Target::Frames(pattern) => extent.range.clone().map(|frame| pattern.path(frame, extent.total)).collect(),
        };
        paths.extend(output.companion());
        paths.iter().any(|path| {
            let identity = self.identity(path);
            self.outputs.contains(&identity) || (counts_inputs && self.inputs.contains(&identity))
        })
    }

    /// Claims every file that rendering `extent` to `output` replaces or deletes.
    pub fn claim(&mut self, output: &Output, extent: &Extent) -> Result<()> {
        let mut foreign = Vec::new();
        match &output.target {
            Target::Stream(_) | Target::Memory(_) => return self.claim_stream(),
            Target::File { path, chosen } => {
                self.claim_path(path, USE_FIELDS)?;
                if *chosen && is_foreign(path) {
                    foreign.push(path.clone());
                }
            }
            Target::Frames(pattern) => foreign = self.claim_frames(pattern, extent)?,
        }
        if let Some(companion) = output.companion() {
            self.claim_path(&companion, USE_FIELDS)?;
            if is_foreign(&companion) {
                foreign.push(companion);
            }
        }
        if self.force || foreign.is_empty() {
            return Ok(());
        }
        let names = words::list(foreign.iter().map(|path| path.display()), MOST_NAMED);
        let it = if foreign.len() == 1 { "it" } else { "each" };
        let reason = if output.format == Format::Rgba {
            "raw frames have no checksum to show who wrote them".into()
        } else {
            format!("spriteanim did not write {it} for this output, or {it} has been edited since")
        };
        let problem = Diagnostic::new(format!("{names} would be lost: {reason}"));
        Err(problem.with_hint(format!("write somewhere else, or give {}", words::option("force"))).into())
    }

    /// Claims the frames and their leftovers. It gives the files among them that are not this output's own.
    fn claim_frames(&mut self, pattern: &FramePattern, extent: &Extent) -> Result<Vec<PathBuf>> {
        let mut frames = Vec::new();
        for frame in extent.range.clone() {
            let path = pattern.path(frame, extent.total);
            self.claim_path(&path, USE_FIELDS)?;
            frames.push((frame, path));
        }
        let leftovers = pattern.leftovers(extent)?;
        for leftover in &leftovers {
            self.claim_path(leftover, USE_FIELDS)?;
        }
        if self.force {
            return Ok(Vec::new());
        }
        let is_foreign_frame = |(frame, path): &(usize, PathBuf)| match signature::verify(path, &Files::new()) {
            Some(Signed::Frame(signed)) => signed != *frame,
            Some(Signed::Plain) => false,
            None => path.symlink_metadata().is_ok(),
        };
        let mut foreign: Vec<PathBuf> = frames.into_par_iter().filter(is_foreign_frame).map(|(_, path)| path).collect();
        foreign.par_extend(leftovers.into_par_iter().filter(|leftover| !pattern.surely_wrote(leftover)));
        Ok(foreign)
    }

    /// Claims one file that the user named in full.
    pub fn claim_file(&mut self, path: &Path) -> Result<()> {
        self.claim_path(path, ELSEWHERE)
    }

    /// Claims a report, whose name must have one of `extensions` unless it is a pipe or a device.
    ///
    /// It replaces only a report of ours: `index.html` may be a game's own page. And where the name was forgotten
    /// before `*.toml`, the shell gives the first input in its place.
    pub fn claim_report(&mut self, path: &Path, extensions: &[&str]) -> Result<()> {
        self.claim_file(path)?;
        if paths::is_stream(path) {
            return Ok(());
        }
        let extension = path.extension().unwrap_or_default();
        let elsewhere = format!("{ELSEWHERE}, such as report.{}", extensions.first().unwrap_or(&""));
        if !extensions.iter().any(|fitting| extension.eq_ignore_ascii_case(fitting)) {
            let problem = Diagnostic::new(format!("{} does not fit the format of this report", path.display()));
            return Err(problem.with_hint(elsewhere).into());
        }
        let has_contents = path.metadata().is_ok_and(|metadata| metadata.len() > 0);
        if has_contents && !self.force && !Ours::Report.is_at(path, &Files::new()) {
            let problem = Diagnostic::new(format!("{} would be lost: spriteanim did not write it", path.display()));
            return Err(problem.with_hint(format!("{elsewhere}, or give {}", words::option("force"))).into());
        }
        Ok(())
    }

    /// `if_twice` is the hint for a path that is claimed already.
    fn claim_path(&mut self, path: &Path, if_twice: &str) -> Result<()> {
        let refuse = |problem: &str, hint: &str| {
            Err(Diagnostic::new(format!("{} {problem}", path.display())).with_hint(hint).into())
        };
        let identity = self.identity(path);
        let metadata = path.metadata().ok();
        if self.inputs.contains(&identity) {
            return refuse("is an input, so it cannot be an output", ELSEWHERE);
        }
        if metadata.as_ref().is_some_and(|metadata| metadata.is_dir()) || self.parents.contains(&identity) {
            return refuse("is a folder, so it cannot be a file", ELSEWHERE);
        }
        if !self.force && metadata.is_some_and(|metadata| metadata.is_file() && metadata.permissions().readonly()) {
            let hint = format!("make it writable, write somewhere else, or give {}", words::option("force"));
            return refuse("is read-only", &hint);
        }
        if !self.claim_parents(&identity) {
            return refuse("is inside another output, which is a file", ELSEWHERE);
        }
        let is_discarded = identity == "/dev/null" || paths::is_windows_null(path);
        if !is_discarded && !self.outputs.insert(identity) {
            return refuse("would be written twice", if_twice);
        }
        Ok(())
    }

    fn claim_stream(&mut self) -> Result<()> {
        if self.has_stream {
            let problem = Diagnostic::new("standard output would be written twice");
            return Err(problem.with_hint("give it one input, and name it once").into());
        }
        self.has_stream = true;
        Ok(())
    }

    /// Whether all that is above a file is free to be folders.
    fn claim_parents(&mut self, identity: &str) -> bool {
        for parent in Path::new(identity).ancestors().skip(1).filter_map(Path::to_str) {
            let is_new = self.parents.insert(parent.into());
            if !is_new {
                break;
            }
            if self.outputs.contains(parent) {
                return false;
            }
        }
        true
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

/// Whether something is at this path that we did not write, or that has been edited.
fn is_foreign(path: &Path) -> bool {
    path.symlink_metadata().is_ok() && !Ours::Output.is_at(path, &Files::new())
}
