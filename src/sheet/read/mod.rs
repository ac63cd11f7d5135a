//! One reader for each file format, all giving a [`Sheet`].
//!
//! A reader checks sizes against the limits before it allocates, reads only through [`Files`], and leaves pixels
//! undecoded until a cell is asked for them.

mod animated;
mod aseprite;
mod folder;
pub(super) mod names;
mod picture;

use std::path::Path;

use super::Sheet;
use crate::base::{Files, Result};

/// The format name of a still picture, which is the only kind that may be a grid in disguise.
pub(super) const IMAGE: &str = "an image";

const IMAGE_EXTENSIONS: [&str; 9] = ["png", "apng", "gif", "webp", "bmp", "jpg", "jpeg", "tga", "qoi"];

/// What a reader is asked for.
pub(super) struct Request<'a> {
    pub path: &'a Path,
    pub files: &'a Files,
    pub layers: &'a [String],
    pub hide_layers: &'a [String],
}

/// Reads a file with the reader that its name calls for.
pub(super) fn read(request: &Request) -> Result<Sheet> {
    if folder::names_frames(request.path) {
        return folder::read(request);
    }
    match extension(request.path).as_str() {
        "aseprite" | "ase" => aseprite::read(request),
        _ => animated::read(request),
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// `run_01` for `run_01.png`.
pub(super) fn without_image_extension(name: &str) -> &str {
    let is_image = |extension: &str| IMAGE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
    name.rsplit_once('.').filter(|(_, extension)| is_image(extension)).map_or(name, |(stem, _)| stem)
}
