//! Errors as data: what is wrong, where, and what to do about it.

use std::{
    fmt::{self, Display},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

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

/// One problem with an input or an output.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    message: String,
    hint: Option<String>,
    path: Option<PathBuf>,
    excerpt: Option<(Arc<String>, Span)>,
}

impl Diagnostic {
    /// A problem with no place yet.
    pub fn new(message: impl Display) -> Self {
        Self { message: shortened(message), hint: None, path: None, excerpt: None }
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

    /// The line and column in that file, each counted from 1.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        let (body, span) = self.excerpt.as_ref()?;
        let before = &body[..span.start];
        Some((before.matches('\n').count() + 1, before.chars().rev().take_while(|&c| c != '\n').count() + 1))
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
        let path = self.path.as_ref().map(|path| path.to_string_lossy());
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
        if styled { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// Why something failed: one [`Diagnostic`] or more.
#[derive(Clone)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
    io_kind: Option<std::io::ErrorKind>,
}

impl Error {
    /// An error with one message and no place.
    pub fn new(message: impl Display) -> Self {
        Diagnostic::new(message).into()
    }

    /// Succeeds if there are no diagnostics.
    pub(crate) fn unless_empty(diagnostics: Vec<Diagnostic>) -> Result<()> {
        if diagnostics.is_empty() { Ok(()) } else { Err(Self { diagnostics, io_kind: None }) }
    }

    /// Every problem that was found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The kind of the I/O failure behind this error, if there was one.
    pub fn io_kind(&self) -> Option<std::io::ErrorKind> {
        self.io_kind
    }

    /// Names the file in each diagnostic that names none.
    pub fn in_file(self, path: &Path) -> Self {
        Self { diagnostics: self.diagnostics.into_iter().map(|each| each.in_file(path)).collect(), ..self }
    }

    /// Shows every diagnostic; `styled` adds terminal colours.
    pub fn to_text(&self, styled: bool) -> String {
        self.diagnostics.iter().map(|each| each.to_error_text(styled)).collect::<Vec<_>>().join("\n\n")
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic], io_kind: None }
    }
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self { io_kind: Some(error.kind()), ..Self::new(error) }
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

/// Turns another library's error, or a plain message, into one that names a file.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Display + 'static> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|error| {
            let any: &dyn std::any::Any = &error;
            let io_kind = any.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
            let ours = any.downcast_ref::<Error>().cloned();
            ours.unwrap_or_else(|| Error { io_kind, ..Error::new(&error) }).in_file(path)
        })
    }
}
