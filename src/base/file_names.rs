//! Takes paths and the names of frames apart, and matches them.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};

use super::{Error, Result, limits};

pub(crate) const IMAGE_EXTENSIONS: [&str; 9] = ["png", "apng", "gif", "webp", "bmp", "jpg", "jpeg", "tga", "qoi"];
pub(crate) const ASEPRITE_EXTENSIONS: [&str; 2] = ["aseprite", "ase"];

/// In lower case; empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The folder that holds a file; empty for a bare name.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// The last part of a path that was written on any kind of machine.
pub(crate) fn file_name_in(written: &str) -> &str {
    written.rsplit(['/', '\\']).next().unwrap_or(written)
}

/// `run_01` for `run_01.png`.
pub(crate) fn without_image_extension(name: &str) -> &str {
    without_any_extension(name, &IMAGE_EXTENSIONS)
}

/// `name` without its extension, if that is one of `extensions` in any letter case.
pub(crate) fn without_any_extension<'a>(name: &'a str, extensions: &[&str]) -> &'a str {
    match name.rsplit_once('.') {
        Some((stem, extension)) if extensions.iter().any(|known| known.eq_ignore_ascii_case(extension)) => stem,
        _ => name,
    }
}

/// A matcher of names.
pub(crate) fn glob(pattern: &str) -> Result<GlobSet> {
    limits::NESTING.check(pattern.matches('{').count() as u64)?;
    // A set returns an error where a single glob would panic, on a pattern that is too long.
    GlobBuilder::new(pattern).build().and_then(|glob| GlobSet::new([glob])).map_err(Error::new)
}
