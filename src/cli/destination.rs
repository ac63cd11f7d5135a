//! What one `-o` asks for.

use std::{
    io::IsTerminal,
    path::Path,
    sync::{Arc, Mutex},
};

use spriteanim::{
    Diagnostic, Format, Output, Result,
    app::{Found, Names, Template},
};

/// A path with fields to fill in, or standard output.
pub enum Destination {
    Path(Template),
    Stream(Output),
}

impl Destination {
    pub fn standard_output(format: Option<Format>) -> Result<Self> {
        let Some(format) = format else {
            let problem = Diagnostic::new("standard output needs a format");
            return Err(problem.with_hint("add one, such as --format gif").into());
        };
        if std::io::stdout().is_terminal() {
            let problem = Diagnostic::new("standard output is a terminal");
            return Err(problem.with_hint("pipe it to a program, or redirect it to a file").into());
        }
        Output::stream(Arc::new(Mutex::new(std::io::stdout())), format).map(Self::Stream)
    }

    /// Whether an earlier run wrote this file here.
    pub fn wrote(&self, path: &Path) -> bool {
        matches!(self, Self::Path(template) if template.wrote(path))
    }

    pub fn is_per_sequence(&self) -> bool {
        matches!(self, Self::Path(template) if template.is_per_sequence())
    }

    pub fn is_per_input(&self) -> bool {
        matches!(self, Self::Path(template) if template.is_per_input())
    }

    pub fn output(&self, found: &Found, sequence: &str) -> Output {
        let extension = &found.path.extension().unwrap_or_default().to_string_lossy();
        match self {
            Self::Path(template) => template.output(Names { path: &found.stem, extension, sequence }),
            Self::Stream(output) => output.clone(),
        }
    }
}
