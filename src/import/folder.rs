//! A folder, a glob or a numbered pattern of images, each one frame.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use super::{ReadRequest, Reading, animated, numbered, picture};
use crate::{
    base::{Diagnostic, Error, FileKind, Files, NoteKind, Result, file_names::glob, limits, words},
    import::Format,
    infer::names,
    sheet::{Cell, Sheet, notes::listed},
};

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// A numbered pattern counts as a glob. A file that exists is neither, whatever its name.
pub(crate) fn is_folder_or_glob(path: &Path, files: &Files) -> bool {
    match files.kind(path) {
        Some(kind) => kind == FileKind::Folder,
        None if numbered::pattern_stem(path).is_some() => true,
        None => path.file_name().is_some_and(has_wildcards),
    }
}

pub(crate) fn has_wildcards(name: &OsStr) -> bool {
    name.to_string_lossy().contains(WILDCARDS)
}

/// The one cell of a still image; `None` for an animation, or a file that cannot be read.
pub(crate) fn open_still(path: &Path, files: &Files) -> Option<Cell> {
    let sheet = animated::open(path, files).ok()?;
    sheet.is_picture().then(|| sheet.cells[0].clone())
}

/// Whether this is an image with several frames.
pub(crate) fn is_animated(path: &Path, files: &Files) -> bool {
    animated::open(path, files).is_ok_and(|sheet| !sheet.is_picture())
}

pub(super) fn read(request: &ReadRequest) -> Reading {
    let ReadRequest { path, files, .. } = *request;
    // Adobe Animate exports a folder, whose images are not frames.
    let animation = files.resolve(path, "Animation.json")?;
    if files.length(&animation).is_some() {
        return ReadRequest::whole_file(&animation, files).read();
    }
    let images = images(path, files)?;
    limits::CELLS.check(images.len() as u64)?;
    let mut sheet = Sheet::new(Vec::new());
    let mut animations = Vec::new();
    let mut problems = Vec::new();
    for image in &images {
        match animated::open(image, files) {
            Ok(still) if still.is_picture() => sheet.cells_mut().extend_from_slice(still.cells()),
            // Artists often keep a preview beside its frames.
            Ok(_) => animations.push(image.file_name().unwrap_or_default().display()),
            Err(error) => problems.extend_from_slice(error.diagnostics()),
        }
    }
    Error::unless_empty(problems)?;
    if !animations.is_empty() {
        let names = listed(animations);
        if sheet.cells.is_empty() {
            let problem = Diagnostic::new(format!("these are animations, not frames: {names}"));
            let hint = format!("name one of them, or take each in turn with {}", words::option("recursive"));
            return Err(problem.with_hint(hint).into());
        }
        sheet.add_note(NoteKind::LeftOut, format!("leaving out what is animated and so not a frame: {names}"));
    }
    sheet.sequences = match numbered::pattern_stem(path).filter(|_| !files.is_folder(path)) {
        Some("") => Vec::new(),
        Some(stem) => vec![sheet.sequence_of(stem, 0..sheet.cells.len())],
        None => names::sequences_from_names(&sheet),
    };
    Ok(sheet)
}

/// The images in a folder, or those that a glob matches, in natural order; at least one.
pub(crate) fn images(path: &Path, files: &Files) -> Result<Vec<PathBuf>> {
    if numbered::pattern_stem(path).is_some() && !files.is_folder(path) {
        return numbered::images(path, files);
    }
    let (folder, pattern) = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !files.is_folder(path) => (folder, name.to_string_lossy()),
        _ => (path, "*".into()),
    };
    if !files.is_folder(folder) && has_wildcards(folder.as_os_str()) {
        return Err(Error::new("only the last part of a path may be a glob, as in `frames/run_*.png`"));
    }
    // The matcher folds only ASCII letters.
    let glob = glob(&pattern.to_lowercase())?;
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();

    let mut matches = Vec::new();
    let mut others = Vec::new();
    for entry in files.list(folder)? {
        if !Format::Image.matches(&entry) || name(&entry).starts_with('.') || files.is_folder(&entry) {
            continue;
        }
        if glob.is_match(name(&entry).to_lowercase()) {
            matches.push(entry);
        } else {
            others.push(name(&entry));
        }
    }
    if matches.is_empty() {
        return Err(nothing_matches(&pattern, &others).into());
    }
    // Without extensions, so that `run.png` comes before `run-2.png`.
    let mut named: Vec<_> = matches.into_iter().map(|image| (picture::name(&image).to_lowercase(), image)).collect();
    named.sort_by(|(a, _), (b, _)| words::natural_order(a, b));
    Ok(named.into_iter().map(|(_, image)| image).collect())
}

/// The error for a `pattern` that matches no image. `others` are the names of the images that its folder does have.
fn nothing_matches(pattern: &str, others: &[String]) -> Diagnostic {
    if others.is_empty() && pattern == "*" {
        let hint = format!("name a file in it, or search it for scenes and sheets with {}", words::option("recursive"));
        return Diagnostic::new("there are no images in this folder").with_hint(hint);
    }
    let problem = Diagnostic::new(format!("no image matches `{pattern}`"));
    if others.is_empty() {
        problem.with_hint("name atlases and scenes one by one")
    } else {
        problem.with_hint(format!("the folder has {}", listed(others)))
    }
}
