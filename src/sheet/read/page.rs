//! Finds the image that an atlas means, which is often not quite the one that it names.

use std::path::{Path, PathBuf};

use super::{extension, without_image_extension};
use crate::base::{Files, Result};

/// The last part of a path from any machine.
fn file_name(written: &str) -> &str {
    written.rsplit(['/', '\\']).next().unwrap_or(written)
}

/// Where the file that `written` names would be; `None` for a path that only another kind of machine can follow.
pub(super) fn named(files: &Files, folder: &Path, written: &str) -> Result<Option<PathBuf>> {
    let is_foreign = written.contains(':') && !Path::new(written).is_absolute();
    if is_foreign { Ok(None) } else { files.resolve(folder, written).map(Some) }
}

/// The paths to try for the image `written` in `descriptor`, best first, relative to the descriptor's folder.
///
/// The descriptor's own name is a clue only if it has a `single` page: a lost second page is not the first one.
pub(super) fn candidates(descriptor: &Path, written: Option<&str>, single: bool) -> Vec<String> {
    let mut candidates = Vec::new();
    if let Some(written) = written {
        let name = file_name(written);
        if without_image_extension(name) != name {
            // After a project is copied, an absolute path still leads to the old copy.
            let is_absolute = written.starts_with(['/', '\\']) || written.contains(':');
            candidates.extend(if is_absolute { [name, written] } else { [written, name] }.map(String::from));
        }
        // A GPU texture such as `hero.pvr.ccz` often has its source beside it.
        let name = name.trim_end_matches(".ccz").trim_end_matches(".gz");
        candidates.push(format!("{}.png", name.rsplit_once('.').map_or(name, |(stem, _)| stem)));
    }
    if single {
        let stem = Path::new(descriptor.file_stem().unwrap_or_default());
        let stem = if extension(stem) == "atlas" { stem.with_extension("") } else { stem.into() };
        candidates.push(format!("{}.png", stem.display()));
    }
    candidates
}

pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || dunce::canonicalize(a).is_ok_and(|a| dunce::canonicalize(b).is_ok_and(|b| a == b))
}
