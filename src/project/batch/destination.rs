//! What one `-o` asks for.

use std::path::Path;

use crate::{
    output::{Names, Output, Template},
    project::Found,
};

/// A path with fields to fill in, or standard output.
pub enum Destination {
    /// Files.
    Path(Template),
    /// A stream.
    Stream(Output),
}

impl Destination {
    /// Whether an earlier run wrote this file here.
    pub fn wrote(&self, path: &Path) -> bool {
        matches!(self, Self::Path(template) if template.wrote(path))
    }

    /// Whether each sequence has an output of its own.
    pub fn is_per_sequence(&self) -> bool {
        matches!(self, Self::Path(template) if template.is_per_sequence())
    }

    pub(super) fn is_per_input(&self) -> bool {
        matches!(self, Self::Path(template) if template.is_per_input())
    }

    pub(super) fn output(&self, found: &Found, sequence: &str) -> Output {
        let extension = &found.path.extension().unwrap_or_default().to_string_lossy();
        match self {
            Self::Path(template) => template.output(Names { path: &found.stem, extension, sequence }),
            Self::Stream(output) => output.clone(),
        }
    }
}
