//! The result of one comparison.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use super::{
    causes::{self, Cause},
    comparison::{Comparison, Progress},
    mismatch::Mismatch,
};
use crate::{
    base::{Error, Note, Result},
    project::slashed,
};

/// How one comparison went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verdict {
    /// An input could not be read, or a golden could not be written.
    Error,
    /// The two sides differ.
    Changed,
    /// Only the newer of two revisions has it.
    Added,
    /// Only the older one has it.
    Removed,
    /// There is no golden, no other side, or nothing to test.
    Missing,
    /// A golden has no source.
    Orphan,
    /// A missing golden was written.
    Created,
    /// A golden that differed was written again.
    Updated,
    /// A golden was moved to follow its source, or an input has another path in the newer revision and is the same.
    Moved,
    /// An orphan was deleted.
    Pruned,
    /// The two sides match.
    Passed,
}

impl Verdict {
    /// Whether a run with it can still succeed.
    pub fn passes(self) -> bool {
        self >= Self::Created
    }
}

/// Writes its name in lower case.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// One comparison: of a scene, of one sequence of a sheet, or of a golden with nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What to call it: its path, and for a sheet the sequence.
    pub name: String,
    /// The input under test, or the orphan.
    pub path: PathBuf,
    /// The golden, or the first side of a diff.
    pub expected: Option<PathBuf>,
    /// How it went.
    pub verdict: Verdict,
    /// What changed or is missing, in words. Empty if only the pixels can tell.
    pub causes: Vec<String>,
    /// Where the two sides differ.
    pub mismatch: Option<Mismatch>,
    /// What stopped it, for [`Verdict::Error`].
    pub error: Option<Error>,
    /// What was decided on the user's behalf, or could not be checked.
    pub notes: Vec<Note>,
    /// The causes, without the cells or frames that they are in. One edit gives many outcomes the same of these.
    pub(crate) edits: Vec<String>,
}

impl Outcome {
    /// One that has passed so far. `part` is a sequence, or the like.
    pub(crate) fn new(path: &Path, part: Option<&str>, expected: Option<&Path>) -> Self {
        Self {
            name: part.map_or(slashed(path), |part| format!("{}: {part}", slashed(path))),
            path: path.into(),
            expected: expected.map(Into::into),
            verdict: Verdict::Passed,
            causes: Vec::new(),
            mismatch: None,
            error: None,
            notes: Vec::new(),
            edits: Vec::new(),
        }
    }

    pub(crate) fn with_verdict(self, verdict: Verdict, cause: impl Into<String>) -> Self {
        let causes = vec![cause.into()];
        Self { verdict, edits: causes.clone(), causes, ..self }
    }

    pub(crate) fn with_error(self, error: Error) -> Self {
        Self { verdict: Verdict::Error, error: Some(error.in_file(&self.path)), ..self }
    }

    /// Fails it for these changes, if there are any.
    pub(crate) fn add_changes(&mut self, causes: impl IntoIterator<Item = impl Into<Cause>>) {
        for cause in causes {
            let Cause { edit, place } = cause.into();
            self.verdict = Verdict::Changed;
            self.causes.push(format!("{edit}{place}"));
            self.edits.push(edit);
        }
    }

    /// Compares, and explains any difference.
    pub(crate) fn with_comparison(mut self, comparison: &Comparison, progress: &dyn Progress) -> Result<Self> {
        let Some(mismatch) = comparison.compare(progress)? else { return Ok(self) };
        self.add_changes(causes::explain(comparison, &mismatch)?);
        Ok(Self { verdict: Verdict::Changed, mismatch: Some(mismatch), ..self })
    }

    /// The causes and then the mismatch, or the error's messages.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = self.causes.clone();
        lines.extend(self.mismatch.as_ref().map(Mismatch::to_string));
        for problem in self.error.iter().flat_map(Error::diagnostics) {
            lines.push(problem.message().into());
        }
        lines
    }
}
