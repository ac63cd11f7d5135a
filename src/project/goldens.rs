//! Where a project keeps its goldens.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use crate::import::Format;

/// The folder, beside scenes and sheets, that holds their goldens.
pub(crate) const FOLDER: &str = "golden";

pub(super) fn is_folder_name(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(FOLDER)
}

/// `golden/STEM.png` for a scene; the folder `golden/FILENAME` for a sheet.
pub(crate) fn golden_of(source: &Path) -> PathBuf {
    let golden = source.with_file_name(FOLDER).join(source.file_name().unwrap_or_default());
    if Format::Scene.matches(source) { golden.with_extension("png") } else { golden }
}

/// The scene or sheet that a golden would belong to.
pub(crate) fn source_of(golden: &Path) -> PathBuf {
    let folder = golden.parent().unwrap_or(golden);
    if is_goldens_folder(folder) {
        return folder.with_file_name(golden.file_name().unwrap_or_default()).with_extension("toml");
    }
    folder.parent().unwrap_or(folder).with_file_name(folder.file_name().unwrap_or_default())
}

/// Whether a path is that of a PNG in `golden/`, or in a folder just below it.
pub(crate) fn is_in_goldens_place(path: &Path) -> bool {
    is_png(path) && path.ancestors().skip(1).take(2).any(is_goldens_folder)
}

/// The same for a path that a walk of `root` has found. What the root itself is called does not count.
pub(crate) fn is_in_goldens_place_below(root: &Path, path: &Path) -> bool {
    is_in_goldens_place(path.strip_prefix(super::without_dot(root)).unwrap_or(path))
}

fn is_goldens_folder(folder: &Path) -> bool {
    folder.file_name().is_some_and(is_folder_name)
}

/// The `._x.png` files that macOS leaves on other file systems are not images.
pub(crate) fn is_png(path: &Path) -> bool {
    let is_resource_fork = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) && !is_resource_fork
}
