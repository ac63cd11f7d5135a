//! Writes, moves and deletes goldens. Nothing else in a test changes a file.

use std::{
    fs,
    num::NonZeroU16,
    path::{Path, PathBuf},
    sync::Mutex,
};

use super::{
    layout,
    outcome::{Outcome, Verdict, slashed},
    record::{CHUNK, Record, Snapshot},
    sequence_record::SequenceRecord,
    source::FrameSource,
    stored,
};
use crate::{
    base::{Diagnostic, Error, InFile, Result, lock, words},
    encode::{self, Settings},
    output::{Claims, Target},
};

/// Changes only files that have our record, unless it is forced, and never one that an input reads.
pub(super) struct GoldenKeeper {
    /// Knows the inputs.
    claims: Mutex<Claims>,
    force: bool,
    /// The goldens that it has deleted or moved away.
    removed: Mutex<Vec<PathBuf>>,
}

/// Why a file must be left as it is.
struct Objection {
    /// Said of the file.
    reason: &'static str,
    remedy: String,
}

impl GoldenKeeper {
    pub fn new(claims: Claims, force: bool) -> Self {
        Self { claims: Mutex::new(claims), force, removed: Mutex::default() }
    }

    fn objection(&self, path: &Path) -> Option<Objection> {
        let or_force = |remedy: &str| format!("{remedy}, or give {}", words::option("force"));
        let (reason, remedy) = if path.symlink_metadata().is_err() {
            return None;
        } else if lock(&self.claims).is_input(path) {
            ("an input reads it", "move it out of golden/".into())
        } else if path.exists() && !path.is_file() {
            ("it is not a plain file", "move or delete it".into())
        } else if self.force {
            return None;
        } else if stored::is_lfs_pointer(path) {
            ("it is a Git LFS pointer", or_force("run `git lfs pull`"))
        } else if !stored::has_record(path) {
            ("spriteanim did not write it, or its record has been stripped", or_force("move or delete it"))
        } else if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            ("it is read-only", or_force("make it writable"))
        } else {
            return None;
        };
        Some(Objection { reason, remedy })
    }

    /// The same, for taking a golden from its place.
    fn objection_to_removal(&self, golden: &Path) -> Option<Objection> {
        self.objection(golden).or_else(|| {
            let source = layout::source_of(golden);
            let mut places = golden.ancestors().take_while(|&place| Some(place) != source.parent());
            (!self.force && places.any(Path::is_symlink)).then(|| Objection {
                reason: "it is reached by a link, which other folders may share",
                remedy: format!("delete it, or give {}", words::option("force")),
            })
        })
    }

    /// Writes the golden of a scene, of a sequence, or of a program's frames.
    pub fn write(&self, golden: &Path, actual: &FrameSource, sequence: Option<&SequenceRecord>) -> Result<()> {
        if let Some(Objection { reason, remedy }) = self.objection(golden) {
            let problem = Diagnostic::new(format!("{} was not replaced: {reason}", slashed(golden)));
            return Err(problem.with_hint(remedy).into());
        }
        let animation = actual.animation().ok_or_else(|| Error::new("only a scene or a sheet has a golden"))?;
        let record = Record::new(&actual.pictures, actual.snapshot()?.unwrap_or_else(Snapshot::of_program), sequence)?;
        // The header keeps the play count even if an optimiser strips the record.
        let plays = sequence.and_then(|sequence| NonZeroU16::new(sequence.ending.plays?.try_into().ok()?));
        let plan = animation.plan()?;
        let setup = plan.setup(Settings { plays, ..Settings::default() });
        let target = Target::File { path: golden.into(), chosen: false };
        let writer = encode::apng(&target, &setup, vec![(CHUNK, record.0)])?;
        plan.write(vec![writer], &setup, &|_| Ok(()))?;
        Ok(())
    }

    /// Moves a golden to where its renamed source looks for it.
    pub fn carry(&self, golden: &Path, to: &Path) -> Result<()> {
        if let Some(Objection { reason, remedy }) = self.objection_to_removal(golden) {
            return Err(Diagnostic::new(format!("{} was not moved: {reason}", slashed(golden)))
                .with_hint(remedy)
                .into());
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
        let advice = if let Some(Objection { reason, remedy }) = self.objection_to_removal(golden) {
            format!(", and {reason}: {remedy}")
        } else if let Some(lookalike) = lookalike.filter(|_| !self.force) {
            let [update, prune, force] = ["update", "prune", "force"].map(words::option);
            let lookalike = slashed(lookalike);
            format!("; if its source is now {lookalike}, name that with {update}, and if not, give {prune} {force}")
        } else if !prune {
            format!("; {} deletes it", words::option("prune"))
        } else if let Err(error) = fs::remove_file(golden).in_file(golden) {
            return outcome.stopped(error);
        } else {
            lock(&self.removed).push(golden.into());
            return outcome.because(Verdict::Pruned, "no scene or sequence had this golden");
        };
        outcome.because(Verdict::Orphan, format!("no scene or sequence has this golden{advice}"))
    }

    /// Removes the folders that it has emptied. Any sooner, another golden could be on its way into one.
    pub fn finish(self) {
        for golden in lock(&self.removed).iter() {
            let source = layout::source_of(golden);
            for folder in golden.ancestors().skip(1).take_while(|&folder| Some(folder) != source.parent()) {
                // This fails unless the folder is empty.
                let _ = fs::remove_dir(folder);
            }
        }
    }
}
