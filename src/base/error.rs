//! Errors as data: what is wrong, where, and what to do about it.

use std::{
    fmt::{self, Display},
    io,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Note, NoteKind, Topic};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A range of bytes in a [`Text`].
pub(crate) type Span = Range<usize>;

/// A decoded text file, cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub path: Arc<Path>,
    pub body: Arc<String>,
}

/// The most bytes of input that a diagnostic quotes or marks. Showing each takes many more.
const LONGEST_QUOTE: usize = 16 << 10;

fn shortened(text: impl Display) -> String {
    let mut text = text.to_string();
    if text.len() > LONGEST_QUOTE {
        text.replace_range(text.floor_char_boundary(LONGEST_QUOTE).., "...");
    }
    text
}

/// What sort of thing went wrong, for a program that treats some errors differently from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A scene, an art file or an option is malformed, is over a limit, or asks for something that is not there.
    Invalid,
    /// A file or a stream could not be read or written.
    Io(io::ErrorKind),
    /// An output cannot be made as small as [`Settings::max_size`](crate::Settings::max_size).
    DoesNotFit,
    /// An animation does not match its golden.
    Mismatch,
}

/// One problem with an input or an output.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
    path: Option<PathBuf>,
    excerpt: Option<(Arc<String>, Span)>,
    topic: Topic,
}

impl Diagnostic {
    /// A problem of the kind [`ErrorKind::Invalid`], with no place yet.
    #[track_caller]
    pub fn new(message: impl Display) -> Self {
        let topic = Topic::of_caller();
        Self { kind: ErrorKind::Invalid, message: shortened(message), hint: None, path: None, excerpt: None, topic }
    }

    /// Changes its kind.
    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Adds what to do about it.
    pub fn with_hint(self, hint: impl Display) -> Self {
        Self { hint: Some(shortened(hint)), ..self }
    }

    /// Says what it is about, before the message.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, path: &Path) -> Self {
        self.path.get_or_insert_with(|| path.into());
        self
    }

    /// Points at part of a text file. A text with no path stands for the command line, which has no places.
    pub(crate) fn at(self, text: &Text, span: Span) -> Self {
        if text.path.as_os_str().is_empty() {
            return self;
        }
        let start = text.body.floor_char_boundary(span.start);
        let span = start..text.body.ceil_char_boundary(span.end.clamp(start, start + LONGEST_QUOTE));
        let excerpt = (!text.body.is_empty()).then(|| (text.body.clone(), span));
        Self { path: Some(text.path.to_path_buf()), excerpt, ..self }
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// The file that has the problem.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Problems with equal topics are alike, so that one can be shown in full for them all.
    pub fn topic(&self) -> Topic {
        self.topic
    }

    /// Its message, as a note.
    pub fn to_note(&self, kind: NoteKind) -> Note {
        Note::on(self.topic, kind, &self.message)
    }

    /// The line and column in that file, each counted from 1.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        let (body, span) = self.excerpt.as_ref()?;
        let before = &body[..span.start];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Some((line, column))
    }

    /// Shows it as an error, with its source excerpt; `styled` adds terminal colours.
    pub fn to_error_text(&self, styled: bool) -> String {
        self.render(Level::ERROR, styled)
    }

    /// Shows it as a warning, with its source excerpt; `styled` adds terminal colours.
    pub fn to_warning_text(&self, styled: bool) -> String {
        self.render(Level::WARNING, styled)
    }

    fn render(&self, level: Level, styled: bool) -> String {
        let mut group = Group::with_title(level.primary_title(&self.message));
        let path = self.path.as_ref().map(|path| path.to_string_lossy().replace(char::is_control, "\u{fffd}"));
        if let Some((body, span)) = &self.excerpt {
            let marked = AnnotationKind::Primary.span(span.clone());
            group = group.element(Snippet::source(body.as_str()).path(path).annotation(marked));
        } else if let Some(path) = path {
            group = group.element(Origin::path(path));
        }
        if let Some(hint) = &self.hint {
            // Hints quote users' names, and unlike titles they are shown unescaped.
            group = group.element(Level::HELP.message(hint.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")));
        }
        let renderer = if styled { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

/// Why something failed: one [`Diagnostic`] or more.
#[derive(Clone)]
pub struct Error {
    /// Never empty.
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// An error with one message and no place.
    #[track_caller]
    pub fn new(message: impl Display) -> Self {
        Diagnostic::new(message).into()
    }

    /// For a file or a format that needs a cargo feature which is off.
    #[allow(dead_code, reason = "a build with every feature has no use for it")]
    pub(crate) fn without_feature(feature: &str) -> Self {
        Self::new(format!("this needs spriteanim to be built with its `{feature}` feature"))
    }

    /// Succeeds if there are no diagnostics.
    pub(crate) fn unless_empty(diagnostics: Vec<Diagnostic>) -> Result<()> {
        if diagnostics.is_empty() { Ok(()) } else { Err(Self { diagnostics }) }
    }

    /// Every problem that was found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The kind of its first problem.
    pub fn kind(&self) -> ErrorKind {
        self.diagnostics[0].kind
    }

    /// Names the file in each diagnostic that names none.
    pub fn in_file(self, path: &Path) -> Self {
        Self { diagnostics: self.diagnostics.into_iter().map(|each| each.in_file(path)).collect() }
    }

    /// Shows every diagnostic; `styled` adds terminal colours.
    pub fn to_text(&self, styled: bool) -> String {
        self.diagnostics.iter().map(|each| each.to_error_text(styled)).collect::<Vec<_>>().join("\n\n")
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl From<String> for Error {
    #[track_caller]
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl From<&str> for Error {
    #[track_caller]
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Diagnostic::new(&error).with_kind(ErrorKind::Io(error.kind())).into()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(false))
    }
}

// `unwrap` and `main` show an error through `Debug`, where the excerpt helps more than the fields.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}

/// Names the file in the error of a result.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Error>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|error| error.into().in_file(path))
    }
}
