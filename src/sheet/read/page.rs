//! Finds the image that an atlas means, which is often not quite the one that it names.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::{extension, still, text::Place, without_image_extension};
use crate::{
    base::{Files, Result},
    sheet::Cell,
};

pub(super) const EXPORT_AGAIN: &str = "export the image and its data again, together";

/// What a descriptor says about one of its images.
pub(super) struct PageRequest<'a> {
    pub place: Place<'a>,
    pub image: Option<&'a str>,
    pub size: Option<[f64; 2]>,
    /// Whether the descriptor has no other page.
    pub single: bool,
    pub premultiplied: bool,
}

/// An image that frames are cut from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Page {
    image: usize,
    pub premultiplied: bool,
}

/// The images of an atlas, each opened once.
pub(super) struct Pages<'a> {
    files: &'a Files,
    images: Vec<Cell>,
    image_at: HashMap<PathBuf, usize>,
}

impl<'a> Pages<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, images: Vec::new(), image_at: HashMap::new() }
    }

    /// The image at exactly this path.
    pub fn at(&mut self, path: &Path) -> Result<Page> {
        if !self.image_at.contains_key(path) {
            self.images.push(still::open(path, self.files)?);
            self.image_at.insert(path.into(), self.images.len() - 1);
        }
        Ok(Page { image: self.image_at[path], premultiplied: false })
    }

    /// The whole of a page.
    pub fn image(&self, page: Page) -> &Cell {
        &self.images[page.image]
    }

    /// The image that a descriptor means: the first candidate of the size that it states. If that is not the one that
    /// it names, this also gives a note to say so.
    pub fn find(&mut self, request: &PageRequest) -> Result<(Page, Option<String>)> {
        let PageRequest { place, premultiplied, .. } = request;
        let descriptor = &place.text().path;
        let folder = descriptor.parent().unwrap_or(Path::new(""));
        let written = request.image.filter(|image| !image.is_empty());
        let named = written.map(|written| locate(self.files, folder, written)).transpose()?.flatten();
        let stated = request.size.filter(|size| !size.contains(&0.0));
        let mut misfit = None;
        for candidate in candidates(descriptor, written, request.single) {
            let path = locate(self.files, folder, &candidate)?;
            let Some(path) = path.filter(|path| self.files.exists(path)) else { continue };
            let page = Page { premultiplied: *premultiplied, ..self.at(&path)? };
            let is_named = named.as_ref().is_some_and(|named| is_same_file(self.files, named, &path));
            if let Some(stated) = stated.filter(|&stated| stated != self.image(page).size.sides()) {
                misfit.get_or_insert((page, candidate, is_named, stated));
                continue;
            }
            let choice = (!is_named).then(|| {
                let named = written.map_or("no image".into(), |written| format!("`{written}`"));
                format!("using the image `{candidate}` beside the atlas, which names {named}")
            });
            return Ok((page, choice));
        }
        let Some((page, name, is_named, [width, height])) = misfit else {
            let problem = place.problem(match written {
                Some(written) => format!("cannot find a readable image for `{written}`"),
                None => "this names no image, and none has its name".into(),
            });
            let expected = candidates(descriptor, written, request.single).into_iter().next().unwrap_or_default();
            return Err(problem.with_hint(format!("put `{expected}` beside this file")).into());
        };
        let size = self.image(page).size;
        // Padding or cropping leaves frames where they were. Scaling moves them all, and a stand-in proves nothing.
        let [across, down] = [f64::from(size.width) / width, f64::from(size.height) / height];
        let is_scaled = (across / down - 1.0).abs() < 0.02 && (across - 1.0).abs() > 0.1;
        if is_scaled || !is_named {
            let problem = place.problem(format!("`{name}` is {size}, but this describes an image of {width}x{height}"));
            return Err(problem.with_hint(EXPORT_AGAIN).into());
        }
        Ok((page, None))
    }
}

/// The last part of a path from any machine.
fn file_name(written: &str) -> &str {
    written.rsplit(['/', '\\']).next().unwrap_or(written)
}

/// Where the file that `written` names would be; `None` for a path that only another kind of machine can follow.
fn locate(files: &Files, folder: &Path, written: &str) -> Result<Option<PathBuf>> {
    let is_foreign = written.contains(':') && !Path::new(written).is_absolute();
    if is_foreign { Ok(None) } else { files.resolve(folder, written).map(Some) }
}

/// The paths to try for the image `written` in `descriptor`, best first, relative to the descriptor's folder.
///
/// The descriptor's own name is a clue only if it has a `single` page: a lost second page is not the first one.
fn candidates(descriptor: &Path, written: Option<&str>, single: bool) -> Vec<String> {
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

fn is_same_file(files: &Files, a: &Path, b: &Path) -> bool {
    a == b || files.identity(a) == files.identity(b)
}
