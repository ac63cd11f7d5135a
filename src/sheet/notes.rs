//! What a reader tells the user about a sheet that still loads.

use std::{fmt::Display, path::Path};

use super::Sheet;
use crate::base::{Diagnostic, Note, NoteKind, words};

/// How many things a message names before it counts the rest.
const MOST_NAMED: usize = 5;

/// `a, b, c and 2 more`.
pub(crate) fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    words::list(items, MOST_NAMED)
}

/// The same, with each name in backticks.
pub(crate) fn quoted(names: impl IntoIterator<Item = impl Display>) -> String {
    listed(names.into_iter().map(|name| format!("`{name}`")))
}

impl Sheet {
    /// Adds a note, unless it repeats the last one.
    #[track_caller]
    pub(crate) fn add_note(&mut self, kind: NoteKind, message: impl Display) {
        let note = Note::new(kind, message);
        if self.notes.last() != Some(&note) {
            self.notes.push(note);
        }
    }

    /// Reports a fault in the file at `path` that an engine would play through: as a note, and as a warning.
    #[track_caller]
    pub(crate) fn add_warning(&mut self, path: &Path, message: impl Display, hint: &str) {
        self.add_note(NoteKind::Broken, &message);
        self.warnings.push(Diagnostic::new(message).with_hint(hint).in_file(path));
    }
}
