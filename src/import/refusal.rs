//! Why a reader gives no sheet.

use std::path::Path;

use crate::{
    base::{Diagnostic, Error},
    sheet::Sheet,
};

/// What a reader gives.
pub(crate) type Reading = Result<Sheet, Refusal>;

/// The error for a file that the user named, and what a search should make of the file.
#[derive(Clone)]
pub(crate) struct Refusal {
    pub error: Error,
    pub class: FileClass,
}

/// What a file turned out to be, since it is no sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileClass {
    /// A sheet with a fault.
    Faulty,
    /// Well formed, but about something else.
    Unrelated,
    /// No input by itself, but inputs read it.
    Part,
    /// Art or animation that cannot be drawn as it is.
    Unread(UnreadFormat),
}

/// A format that is known but not read, or a use of one that is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnreadFormat {
    /// What one such file is, in words that follow "a" and take an "s": `Krita document`.
    pub name: &'static str,
    /// How to get a file that is read.
    pub advice: &'static str,
}

impl Refusal {
    pub fn new(class: FileClass, error: impl Into<Error>) -> Self {
        Self { error: error.into(), class }
    }

    pub fn unrelated(error: impl Into<Error>) -> Self {
        Self::new(FileClass::Unrelated, error)
    }

    pub fn unread(format: UnreadFormat) -> Self {
        let problem = Diagnostic::new(format!("this is a {}, which spriteanim does not read", format.name));
        Self::new(FileClass::Unread(format), problem.with_hint(format.advice))
    }

    pub fn in_file(self, path: &Path) -> Self {
        Self { error: self.error.in_file(path), ..self }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::new(FileClass::Faulty, error)
    }
}

impl From<Diagnostic> for Refusal {
    fn from(problem: Diagnostic) -> Self {
        Self::new(FileClass::Faulty, problem)
    }
}

impl From<String> for Refusal {
    #[track_caller]
    fn from(message: String) -> Self {
        Self::new(FileClass::Faulty, Error::new(message))
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        refusal.error
    }
}
