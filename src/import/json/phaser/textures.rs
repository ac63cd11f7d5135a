//! Opens the texture that a key stands for, as a sheet whose cells have the names that Phaser gives its frames.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::index::{self, FrameConfig, PackEntry, TextureIndex, TextureSource};
use crate::{
    base::{Files, InFile, Result, Text, limits},
    import::{
        Format,
        atlas::Atlas,
        json::{frame_grid::FrameGrid, syntax, texture_packer, web},
        text::{self, Place},
        xml, xml_tree,
    },
    sheet::{Sheet, SheetOptions},
};

/// Finds the textures of one animations file.
pub struct TextureFinder<'a> {
    files: &'a Files,
    /// The folders to search, nearest first, each with its index once that is needed.
    folders: Vec<(PathBuf, Option<Arc<TextureIndex>>)>,
    /// The packs that have been read, with their entries by key.
    packs: HashMap<PathBuf, (Text, HashMap<String, PackEntry>)>,
}

impl<'a> TextureFinder<'a> {
    pub fn new(animations: &Text, files: &'a Files) -> Self {
        let mut folders = web::folders_around(&animations.path, files);
        // Outside a project, the folders above could hold anything.
        let is_top = |folder: &PathBuf| web::is_project(folder, files) || files.exists(&folder.join("index.html"));
        let top = folders.iter().rposition(is_top).unwrap_or(0);
        folders.truncate(top + 1);
        Self { files, folders: folders.into_iter().map(|folder| (folder, None)).collect(), packs: HashMap::new() }
    }

    /// The texture with this key, if it can be found. One that `is_divided` must have frames to choose from.
    pub fn open(&mut self, key: &str, is_divided: bool) -> Result<Option<Sheet>> {
        if let Some(pack) = self.find(TextureSource::Pack, key) {
            return self.open_from_pack(&pack, key).in_file(&pack);
        }
        if let Some(atlas) = self.find(TextureSource::Atlas, key) {
            return open_atlas(&atlas, None, self.files).map(Some);
        }
        let Some(image) = self.find(TextureSource::Image, key) else { return Ok(None) };
        if !is_divided {
            return open_image(&image, self.files).map(Some);
        }
        // The size of its frames is in the game's code, so it is cut only if its grid leaves no doubt.
        let guessed = Sheet::open(&image, &SheetOptions::default(), self.files);
        Ok(guessed.ok().filter(|sheet| sheet.cells.len() > 1))
    }

    fn find(&mut self, source: TextureSource, key: &str) -> Option<PathBuf> {
        let texture = (source, key.to_string());
        for (folder, index) in &mut self.folders {
            let index = index.get_or_insert_with(|| index::of_folder(folder, self.files));
            if let Some(path) = index.get(&texture) {
                return Some(path.clone());
            }
            self.files.record_missed_lookup();
        }
        None
    }

    fn open_from_pack(&mut self, pack: &Path, key: &str) -> Result<Option<Sheet>> {
        let files = self.files;
        if !self.packs.contains_key(pack) {
            let text = text::read(pack, files)?;
            let mut entries = HashMap::new();
            for entry in index::pack_entries(&text)? {
                entries.entry(entry.key.clone()).or_insert(entry);
            }
            self.packs.insert(pack.into(), (text, entries));
        }
        let (text, entries) = &self.packs[pack];
        let Some(entry) = entries.get(key) else { return Ok(None) };
        // With no URL, Phaser takes the key for the file's name.
        let locate = |url: Option<&String>, extension: &str| {
            let url = url.cloned().unwrap_or_else(|| format!("{key}.{extension}"));
            web::locate(&format!("{}/{url}", entry.base), pack, files)
        };
        let image = locate(entry.url.as_ref(), "png");
        let opened = match (entry.kind.as_str(), &entry.grid) {
            ("spritesheet", Some(grid)) => image.map(|image| cut(&image, grid, &Place::Quoted(text, key), files)),
            ("image" | "spritesheet", _) => image.map(|image| open_image(&image, files)),
            ("multiatlas", _) => {
                let atlas = locate(entry.atlas_url.as_ref().or(entry.url.as_ref()), "json");
                atlas.map(|atlas| open_atlas(&atlas, None, files))
            }
            (kind, _) => {
                let atlas = locate(entry.atlas_url.as_ref(), if kind == "atlasXML" { "xml" } else { "json" });
                atlas.map(|atlas| open_atlas(&atlas, image.as_deref(), files))
            }
        };
        opened.transpose()
    }
}

/// Opens an atlas. Phaser cuts it from the `image` that a pack gives, whichever the atlas names.
fn open_atlas(path: &Path, image: Option<&Path>, files: &Files) -> Result<Sheet> {
    let text = text::read(path, files)?;
    if Format::XmlAtlas.matches(path) {
        limits::VALUES.check(xml_tree::values(&text.body)).in_file(path)?;
        return xml::read_text(&text, files).in_file(path);
    }
    limits::VALUES.check(syntax::values(&text.body)).in_file(path)?;
    texture_packer::read_frames(&text, image, files).in_file(path)
}

fn open_image(path: &Path, files: &Files) -> Result<Sheet> {
    let mut atlas = Atlas::new(files);
    let page = atlas.pages.at(path)?;
    atlas.push("0", atlas.pages.image(page).clone())?;
    Ok(atlas.finish())
}

/// Cuts a sprite sheet as Phaser does: only whole frames count, and they are numbered from `startFrame`.
fn cut(image: &Path, grid: &FrameConfig, place: &Place, files: &Files) -> Result<Sheet> {
    let mut atlas = Atlas::new(files);
    let page = atlas.pages.at(image)?;
    let size = [grid.frame_width.0, grid.frame_height.unwrap_or(grid.frame_width).0];
    let frames = FrameGrid::new(size, grid.margin.0, grid.spacing.0, place)?;
    let [columns, rows] = frames.fitting(atlas.pages.image(page).size, 0.0);
    let mut end = columns.saturating_mul(rows);
    if let Some(last) = grid.end_frame.filter(|last| last.0 >= 0.0) {
        end = end.min((last.0 as u64).saturating_add(1));
    }
    limits::CELLS.check(end)?;
    for (number, index) in (grid.start_frame.0 as u64..end).enumerate() {
        atlas.add(&number.to_string(), page, &frames.region(index, columns), place)?;
    }
    Ok(atlas.finish())
}
