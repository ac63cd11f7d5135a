//! Finds the image that an atlas means, which is often not quite the one that it names.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use data_url::DataUrl;

use super::{animated, locate, picture, still, text::Place};
use crate::{
    base::{
        Diagnostic, Files, Note, NoteKind, Rect, Result, Size,
        file_names::{extension, file_name_in, folder_of, without_image_extension},
    },
    sheet::Cell,
};

pub(crate) const EXPORT_AGAIN: &str = "export the image and its data again, together";

/// A resized image has both sides scaled by the same factor, to within this much for rounding.
const SAME_FACTOR: f64 = 0.02;
/// A smaller change in size than this is taken for padding or cropping.
const LEAST_RESIZE: f64 = 0.1;

/// What a descriptor says about one of its images.
pub(crate) struct PageRequest<'a> {
    pub place: Place<'a>,
    /// A path, or a `data:` URL.
    pub image: Option<&'a str>,
    pub size: Option<[f64; 2]>,
    /// Whether the descriptor has no other page.
    pub single: bool,
    pub premultiplied: bool,
}

/// An image that frames are cut from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AtlasPage {
    /// Its number in [`Pages`].
    image: usize,
    pub premultiplied: bool,
}

/// The images of an atlas, each opened once.
pub(crate) struct Pages<'a> {
    files: &'a Files,
    images: Vec<Cell>,
    image_at: HashMap<PathBuf, usize>,
    /// By the number of the image.
    mismatches: BTreeMap<usize, SizeMismatch>,
}

/// An image that is not of the stated size, and may not be the one that was packed.
///
/// Game engines ignore the stated size, so it is often just out of date. If so, every frame still fits.
struct SizeMismatch {
    /// The error to give if the frames show that it is another image.
    problem: Diagnostic,
    stated: Size,
    /// Whether it is larger in proportion, and no frame has yet reached outside the stated size.
    may_be_enlarged: bool,
}

impl<'a> Pages<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, images: Vec::new(), image_at: HashMap::new(), mismatches: BTreeMap::new() }
    }

    /// The image at exactly this path.
    pub fn at(&mut self, path: &Path) -> Result<AtlasPage> {
        if !self.image_at.contains_key(path) {
            let image = self.open(path)?;
            self.image_at.insert(path.into(), self.images.len());
            self.images.push(image);
        }
        Ok(AtlasPage { image: self.image_at[path], premultiplied: false })
    }

    fn open(&self, path: &Path) -> Result<Cell> {
        if extension(path) != "gif" {
            return still::open(path, self.files);
        }
        // The reader of animations accepts the faulty GIFs that browsers accept, and the image library does not.
        let mut first_frame = animated::open(path, self.files)?.cells[0].clone();
        first_frame.name = picture::name(path);
        Ok(first_frame)
    }

    /// The whole of a page.
    pub fn image(&self, page: AtlasPage) -> &Cell {
        &self.images[page.image]
    }

    /// The image that a descriptor means: the first candidate of the size that it states, or else the first of all.
    ///
    /// Notes say where that is not just what the descriptor says.
    pub fn find(&mut self, request: &PageRequest) -> Result<(AtlasPage, Vec<Note>)> {
        let written = request.image.filter(|image| !image.is_empty());
        let stated = request.size.filter(|size| !size.contains(&0.0));
        let stated = stated.map(|[width, height]| Size::new(width as u32, height as u32));
        let found = match written.and_then(|written| DataUrl::process(written).ok()) {
            Some(url) => self.embedded(&url, &request.place)?,
            None => self.search(request, written, stated)?,
        };
        let mut notes = Vec::new();
        if !found.is_named {
            let named = written.map_or("no image".into(), |written| format!("`{written}`"));
            let message = format!("using the image {} beside the atlas, which names {named}", found.label);
            notes.push(Note::new(NoteKind::Guessed, message));
        }
        let size = self.image(found.page).size;
        if let Some(stated) = stated.filter(|&stated| stated != size) {
            let message = format!("{} is {size}, but the atlas describes an image of {stated}", found.label);
            let is_resized = is_in_proportion(size, stated);
            // Padding or cropping leaves the frames of the named image where they were.
            if is_resized || !found.is_named {
                let problem = request.place.problem(&message).with_hint(EXPORT_AGAIN);
                let may_be_enlarged = is_resized && size.width > stated.width;
                self.mismatches.insert(found.page.image, SizeMismatch { problem, stated, may_be_enlarged });
            }
            notes.push(Note::new(NoteKind::Broken, format!("{message}; its frames are cut where they are listed")));
        }
        let page = AtlasPage { premultiplied: request.premultiplied, ..found.page };
        Ok((page, notes))
    }

    /// Checks where a frame is stored. It is an error if an image of the wrong size cannot hold it.
    pub fn check_frame(&mut self, page: AtlasPage, stored: Rect) -> Result<()> {
        if stored.is_empty() {
            return Ok(());
        }
        let Some(mismatch) = self.mismatches.get_mut(&page.image) else { return Ok(()) };
        if !self.images[page.image].size.rect().contains(stored) {
            return Err(mismatch.problem.clone().into());
        }
        mismatch.may_be_enlarged &= mismatch.stated.rect().contains(stored);
        Ok(())
    }

    /// The error for an image that was enlarged after packing, which shows as art beyond the stated size where no frame
    /// reaches. Call it once every frame is checked.
    pub fn scaled_page(&self) -> Option<Diagnostic> {
        for (&image, mismatch) in self.mismatches.iter().filter(|(_, mismatch)| mismatch.may_be_enlarged) {
            // An image that cannot be decoded is reported when a frame is cut from it.
            let drawn = self.images[image].art().map_or(Rect::EMPTY, |art| art.rect());
            if !drawn.is_empty() && !mismatch.stated.rect().contains(drawn) {
                return Some(mismatch.problem.clone());
            }
        }
        None
    }

    fn embedded(&mut self, url: &DataUrl, place: &Place) -> Result<FoundImage> {
        let (bytes, _) = url.decode_to_vec().map_err(|_| place.problem("this `data:` image is not valid base64"))?;
        let page = AtlasPage { image: self.images.len(), premultiplied: false };
        self.images.push(still::from_bytes(&place.text().path, bytes, self.files)?);
        Ok(FoundImage { page, label: "the `data:` image".into(), is_named: true })
    }

    fn search(&mut self, request: &PageRequest, written: Option<&str>, stated: Option<Size>) -> Result<FoundImage> {
        let descriptor = &request.place.text().path;
        let folder = folder_of(descriptor);
        let followable = written.filter(|written| !is_foreign(written));
        let named = followable.map(|written| self.files.resolve(folder, written)).transpose()?;
        let candidates = candidates(descriptor, written, request.single);
        let mut first = None;
        for candidate in candidates.iter().filter(|candidate| !is_foreign(candidate)) {
            let Some(path) = locate::at(folder, candidate, self.files)? else { continue };
            let is_named = named.as_ref().is_some_and(|named| is_same_file(self.files, named, &path));
            let found = FoundImage { page: self.at(&path)?, label: format!("`{candidate}`"), is_named };
            if stated.is_none_or(|stated| stated == self.image(found.page).size) {
                return Ok(found);
            }
            first.get_or_insert(found);
        }
        first.ok_or_else(|| {
            let problem = request.place.problem(match written {
                Some(written) => format!("cannot find a readable image for `{written}`"),
                None => "this names no image, and none has its name".into(),
            });
            let expected = candidates.first().map_or("", String::as_str);
            problem.with_hint(format!("put `{expected}` beside this file")).into()
        })
    }
}

/// An image that a descriptor may mean.
struct FoundImage {
    page: AtlasPage,
    /// What a message calls it.
    label: String,
    /// Whether it is the one that the descriptor names.
    is_named: bool,
}

/// Whether `size` is what resizing an image of the `stated` size would give.
fn is_in_proportion(size: Size, stated: Size) -> bool {
    let across = f64::from(size.width) / f64::from(stated.width);
    let down = f64::from(size.height) / f64::from(stated.height);
    (across / down - 1.0).abs() < SAME_FACTOR && (across - 1.0).abs() > LEAST_RESIZE
}

/// Whether only another kind of machine can follow this path.
fn is_foreign(written: &str) -> bool {
    written.contains(':') && !Path::new(written).is_absolute()
}

/// The paths to try for the image `written` in `descriptor`, best first, relative to the descriptor's folder.
///
/// The descriptor's own name is a clue only if it has a `single` page: a lost second page is not the first one.
fn candidates(descriptor: &Path, written: Option<&str>, single: bool) -> Vec<String> {
    let mut candidates = Vec::new();
    if let Some(written) = written {
        let name = file_name_in(written);
        if without_image_extension(name) != name {
            // After a project is copied, an absolute path still leads to the old copy.
            let is_absolute = written.starts_with(['/', '\\']) || written.contains(':');
            let best_first = if is_absolute { [name, written] } else { [written, name] };
            candidates.extend(best_first.map(String::from));
        }
        // A GPU texture such as `hero.pvr.ccz` often has its source beside it.
        let name = name.trim_end_matches(".ccz").trim_end_matches(".gz");
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        candidates.push(format!("{stem}.png"));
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
