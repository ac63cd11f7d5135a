//! Notes as data: what was decided on the user's behalf, and about which file.

use std::{
    borrow::Borrow,
    fmt::{self, Display},
    ops::Deref,
    panic::Location,
    path::{Path, PathBuf},
};

/// Something that the user should know about an input, though it is no error.
///
/// It can be used wherever its message can, and two are equal if they say the same.
#[derive(Clone, Debug)]
pub struct Note {
    kind: NoteKind,
    file: PathBuf,
    message: String,
    topic: Topic,
}

/// What sort of thing a [`Note`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoteKind {
    /// The file does not say, so something was chosen: a grid, a rate, an image or a name.
    Guessed,
    /// The file holds something that is not drawn, or not compared.
    LeftOut,
    /// The file has a fault, and is shown as well as can be.
    Broken,
    /// The art may have a mistake in it.
    Lint,
    /// An output lost something to its format or its size.
    Lost,
}

/// What messages have in common if they differ only in names and numbers: one line of code made them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Topic(&'static Location<'static>);

impl Topic {
    #[track_caller]
    pub(super) fn of_caller() -> Self {
        Self(Location::caller())
    }
}

impl Note {
    /// A note about no file yet.
    #[track_caller]
    pub fn new(kind: NoteKind, message: impl Display) -> Self {
        Self::on(Topic::of_caller(), kind, message)
    }

    pub(super) fn on(topic: Topic, kind: NoteKind, message: impl Display) -> Self {
        Self { kind, file: PathBuf::new(), message: message.to_string(), topic }
    }

    /// Names the input that it is about.
    pub fn in_file(self, path: &Path) -> Self {
        Self { file: path.into(), ..self }
    }

    /// Says what part of the input it is about, before the message.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// What sort of thing it says.
    pub fn kind(&self) -> NoteKind {
        self.kind
    }

    /// The input that it is about.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// What it says.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Notes with equal topics can be summed up in one line.
    pub fn topic(&self) -> Topic {
        self.topic
    }
}

impl Deref for Note {
    type Target = str;

    fn deref(&self) -> &str {
        &self.message
    }
}

impl Borrow<str> for Note {
    fn borrow(&self) -> &str {
        self
    }
}

impl AsRef<str> for Note {
    fn as_ref(&self) -> &str {
        self
    }
}

impl<T: AsRef<str> + ?Sized> PartialEq<T> for Note {
    fn eq(&self, other: &T) -> bool {
        self.message == other.as_ref()
    }
}

impl Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
