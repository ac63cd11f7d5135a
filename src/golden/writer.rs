//! Writes, moves and deletes goldens. Nothing else in a test changes a file.

use std::{
    fs,
    num::NonZeroU16,
    path::{Path, PathBuf},
    sync::Mutex,
};

use super::stored;
use crate::{
    base::{Diagnostic, Error, InFile, Result, lock, words},
    compare::{
        outcome::{Outcome, Verdict},
        record::Record,
        sequence_record::SequenceRecord,
        snapshot::Snapshot,
        source::FrameSource,
    },
    encode::{self, Settings},
    output::{Claims, Target, ours::GOLDEN_CHUNK},
    project::{goldens, slashed},
};

/// Changes only files that have our record, unless it is forced, and never one that an input reads.
pub(super) struct GoldenWriter {
    /// The files that the inputs read.
    claims: Mutex<Claims>,
    force: bool,
    /// The goldens that it has deleted or moved away.
    removed: Mutex<Vec<PathBuf>>,
}

/// Why a file must be left as it is.
struct Refusal {
    /// Such as "it is read-only".
    reason: &'static str,
    remedy: String,
}

impl GoldenWriter {
    pub fn new(claims: Claims, force: bool) -> Self {
        Self { claims: Mutex::new(claims), force, removed: Mutex::default() }
    }

    /// Why the file at `path` must not be replaced, if there is one and it must not.
    fn refusal(&self, path: &Path) -> Option<Refusal> {
        let firm = |reason, remedy: &str| Some(Refusal { reason, remedy: remedy.into() });
        if path.symlink_metadata().is_err() {
            None
        } else if lock(&self.claims).is_input(path) {
            firm("an input reads it", "move it out of golden/")
        } else if path.exists() && !path.is_file() {
            firm("it is not a plain file", "move or delete it")
        } else if stored::is_lfs_pointer(path) {
            self.unless_forced("it is a Git LFS pointer", "run `git lfs pull`")
        } else if !stored::has_record(path) {
            self.unless_forced("spriteanim did not write it, or its record has been stripped", "move or delete it")
        } else if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            self.unless_forced("it is read-only", "make it writable")
        } else {
            None
        }
    }

    /// The same, for moving or deleting a golden.
    fn refusal_to_remove(&self, golden: &Path) -> Option<Refusal> {
        if let Some(refusal) = self.refusal(golden) {
            return Some(refusal);
        }
        if !up_to_golden_folder(golden).any(Path::is_symlink) {
            return None;
        }
        self.unless_forced("it is reached by a link, which other folders may share", "delete it")
    }

    fn unless_forced(&self, reason: &'static str, remedy: &str) -> Option<Refusal> {
        let remedy = format!("{remedy}, or give {}", words::option("force"));
        (!self.force).then_some(Refusal { reason, remedy })
    }

    /// Writes the golden of a scene, of a sequence, or of a program's frames.
    pub fn write(&self, golden: &Path, actual: &FrameSource, sequence: Option<&SequenceRecord>) -> Result<()> {
        if let Some(Refusal { reason, remedy }) = self.refusal(golden) {
            let problem = Diagnostic::new(format!("{} was not replaced: {reason}", slashed(golden)));
            return Err(problem.with_hint(remedy).into());
        }
        let animation = actual.animation().ok_or_else(|| Error::new("only a scene or a sheet has a golden"))?;
        let snapshot = actual.snapshot()?.unwrap_or_else(Snapshot::of_program);
        let record = Record::new(&actual.pictures, snapshot, sequence)?;
        // The header keeps the play count even if an optimiser strips the record.
        let plays = sequence.and_then(|sequence| sequence.playback.plays);
        let plays = plays.and_then(|plays| NonZeroU16::new(plays.try_into().ok()?));
        let plan = animation.plan()?;
        let setup = plan.setup(Settings { plays, ..Settings::default() });
        let target = Target::File { path: golden.into(), chosen: false };
        let writers = encode::apng_with_digest(&target, &setup, vec![(GOLDEN_CHUNK, record.0)])?;
        plan.write(writers, &setup, &|_| Ok(()))?;
        Ok(())
    }

    /// Moves a golden to where its renamed source looks for it.
    pub fn move_golden(&self, golden: &Path, to: &Path) -> Result<()> {
        if let Some(Refusal { reason, remedy }) = self.refusal_to_remove(golden) {
            let problem = Diagnostic::new(format!("{} was not moved: {reason}", slashed(golden)));
            return Err(problem.with_hint(remedy).into());
        }
        if to.symlink_metadata().is_ok() {
            return Err(Error::new(format!("{} was not moved: {} is in the way", slashed(golden), slashed(to))));
        }
        fs::create_dir_all(to.parent().unwrap_or(to)).in_file(to)?;
        fs::rename(golden, to).in_file(golden)?;
        lock(&self.removed).push(golden.into());
        Ok(())
    }

    /// Reports a golden that has no source, or with `prune` deletes it. A `lookalike` may be the source, renamed.
    pub fn orphan(&self, golden: &Path, lookalike: Option<&Path>, prune: bool) -> Outcome {
        let outcome = Outcome::new(golden, None, None);
        let advice = if let Some(Refusal { reason, remedy }) = self.refusal_to_remove(golden) {
            format!(", and {reason}: {remedy}")
        } else if let Some(lookalike) = lookalike.filter(|_| !self.force) {
            let [update, prune, force] = ["update", "prune", "force"].map(words::option);
            let lookalike = slashed(lookalike);
            format!("; if its source is now {lookalike}, name that with {update}, and if not, give {prune} {force}")
        } else if !prune {
            format!("; {} deletes it", words::option("prune"))
        } else if let Err(error) = fs::remove_file(golden).in_file(golden) {
            return outcome.with_error(error);
        } else {
            lock(&self.removed).push(golden.into());
            return outcome.with_verdict(Verdict::Pruned, "no scene or sequence had this golden");
        };
        outcome.with_verdict(Verdict::Orphan, format!("no scene or sequence has this golden{advice}"))
    }

    /// Removes the folders that it has emptied. Any sooner, another golden could be on its way into one.
    pub fn finish(self) {
        for golden in lock(&self.removed).iter() {
            for folder in up_to_golden_folder(golden).skip(1) {
                // This fails unless the folder is empty.
                let _ = fs::remove_dir(folder);
            }
        }
    }
}

/// A golden, and then each folder above it as far as `golden/`.
fn up_to_golden_folder(golden: &Path) -> impl Iterator<Item = &Path> {
    let source = goldens::source_of(golden);
    golden.ancestors().take_while(move |&path| Some(path) != source.parent())
}
