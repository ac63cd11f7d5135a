//! Loads a file of a project, without its pixels, to see what it is and what it reads.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Entry, SkipReason};
use crate::{
    base::{Files, Rect, Size, limits},
    import::{FileClass, Format, Kind, ReadRequest, UnreadFormat},
    keys::Document,
    scene::{Scene, scene_key_names},
    sheet::{Sheet, SheetOptions},
};

const TOO_LARGE: UnreadFormat = UnreadFormat {
    name: "very large map",
    advice: "name it with a size or a crop, or show it through a scene's camera",
};

impl Entry {
    /// Fills in all that the file itself tells. `identity` gives the path that all spellings of a file share.
    pub(super) fn load(&mut self, files: &Files, identity: impl Fn(&Path) -> PathBuf) {
        let request = ReadRequest::whole_file(&self.path, files);
        self.format = self.format.and_then(|_| Format::detect(&request));
        let loaded = self.format.map_or(Err(FileClass::Unrelated), |format| load(format, &request));
        match loaded {
            Ok(None) => {}
            Ok(Some(sheet)) if is_too_large(&sheet) => self.skip = Some(SkipReason::Unread(TOO_LARGE)),
            Ok(Some(sheet)) => {
                self.cells = sheet.cells().len();
                self.borrows = sheet.borrowed_images.iter().map(|image| identity(image)).collect();
                for (image, rects) in patches(&sheet) {
                    self.shows.entry(identity(&image)).or_default().extend(rects);
                }
            }
            Err(FileClass::Faulty) if self.format == Some(Format::JsonAtlas) && is_stray_text(&self.path, files) => {
                self.skip = Some(SkipReason::NotJson);
            }
            Err(FileClass::Faulty) => self.is_faulty = true,
            Err(FileClass::Unrelated) => self.skip = Some(SkipReason::Unrelated),
            Err(FileClass::Part) => self.skip = Some(SkipReason::Part),
            Err(FileClass::Unread(format)) => self.skip = Some(SkipReason::Unread(format)),
        }
        if self.skip != Some(SkipReason::Unrelated) {
            self.reads = files.paths().iter().map(|path| identity(path)).collect();
            self.reads.sort();
            self.reads.dedup();
        }
    }
}

/// Loads a file if it may read others, and so records those. It gives `None` for a scene, and for art by itself.
pub(super) fn load(format: Format, request: &ReadRequest) -> Result<Option<Sheet>, FileClass> {
    let ReadRequest { path, files, .. } = *request;
    match format.kind() {
        Kind::Part => Err(FileClass::Part),
        Kind::Unread(_) => Err(format.unread().map_or(FileClass::Unrelated, FileClass::Unread)),
        _ if !format.reads_others() => Ok(None),
        Kind::Scene => match Scene::record_paths(path, files) {
            Ok(()) => Ok(None),
            Err(_) if is_other_toml(path, files) => Err(FileClass::Unrelated),
            Err(_) => Err(FileClass::Faulty),
        },
        Kind::SheetFile => Sheet::open(path, &SheetOptions::default(), files).map(Some).map_err(|_| FileClass::Faulty),
        _ => format.read(request).map(Some).map_err(|refusal| refusal.class),
    }
}

/// The rectangles of each image that are cells of a sheet.
pub(super) fn patches(sheet: &Sheet) -> HashMap<Arc<Path>, Vec<Rect>> {
    let mut patches: HashMap<_, Vec<_>> = HashMap::new();
    for patch in sheet.cells().iter().filter_map(|cell| cell.patch.as_ref()) {
        patches.entry(patch.image.clone()).or_default().push(patch.rect);
    }
    patches
}

/// Whether it is a map that its editor opens, but that is too large to draw whole.
fn is_too_large(sheet: &Sheet) -> bool {
    sheet.levels().iter().zip(sheet.cells()).any(|(level, cell)| {
        let Size { width, height } = cell.size;
        limits::picture(width.into(), height.into()).is_err() || limits::DRAWN.check(level.tile_count()).is_err()
    })
}

/// Whether a file that is no valid scene is well-formed TOML that was never meant as one.
fn is_other_toml(path: &Path, files: &Files) -> bool {
    let Ok(text) = files.read_text(path) else { return false };
    let Ok(document) = Document::parse(&text, files) else { return false };
    let root = document.root();
    let has = |key: &str| root.get(key).is_some();
    let is_our_key = |key: &str| scene_key_names().contains(&key);
    let has_only_our_keys = root.entries().is_some_and(|mut entries| entries.all(|(key, _)| is_our_key(key.value)));
    let base = root.get("extends").and_then(|base| base.value().as_str());
    let has_base = base.is_some_and(|base| Format::Scene.matches(base.as_ref()));
    !(has_base || has("sprites") || has("sheets") || (has("size") && has_only_our_keys))
}

/// Whether a `.json` file that does not parse was never an atlas, as a placeholder or a script was not.
fn is_stray_text(path: &Path, files: &Files) -> bool {
    let files = files.for_another_load();
    let has_image = ["png", "webp", "jpg"].iter().any(|ending| files.exists(&path.with_extension(ending)));
    // A Git LFS pointer cannot be read, and so is reported.
    let is_other_text = |text: &str| text.trim_start().chars().next().is_none_or(char::is_alphabetic);
    !has_image && files.read_text(path).is_ok_and(|text| is_other_text(&text.body))
}
