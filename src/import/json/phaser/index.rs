//! Lists where a folder's textures are declared: in asset packs, or by the names of files.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Deserialize;

use crate::{
    base::{Files, Result, Text, limits},
    import::{
        Format,
        json::syntax::{self, JsonNumber},
        text,
        walk::IndexWalk,
    },
};

/// The types of pack entry that load a texture.
const TEXTURE_TYPES: [&str; 6] = ["image", "spritesheet", "atlas", "multiatlas", "atlasXML", "aseprite"];

/// What may declare a texture, best first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TextureSource {
    /// An asset pack with an entry of that key.
    Pack,
    /// A JSON or XML atlas that has the key for a name.
    Atlas,
    /// An image that has the key for a name.
    Image,
}

/// The file that declares each texture, by the kind of file and the texture's key.
pub type TextureIndex = HashMap<(TextureSource, String), PathBuf>;

/// A texture in an asset pack.
#[derive(Deserialize)]
pub struct PackEntry {
    #[serde(rename = "type")]
    pub kind: String,
    pub key: String,
    #[serde(alias = "textureURL")]
    pub url: Option<String>,
    #[serde(rename = "atlasURL")]
    pub atlas_url: Option<String>,
    #[serde(rename = "frameConfig")]
    pub grid: Option<FrameConfig>,
    /// What its section puts before each URL.
    #[serde(skip)]
    pub base: String,
}

/// How a sprite sheet is cut.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameConfig {
    pub frame_width: JsonNumber,
    pub frame_height: Option<JsonNumber>,
    #[serde(default)]
    pub start_frame: JsonNumber,
    pub end_frame: Option<JsonNumber>,
    #[serde(default)]
    pub margin: JsonNumber,
    #[serde(default)]
    pub spacing: JsonNumber,
}

/// The textures that an asset pack lists. Any other JSON lists none.
pub fn pack_entries(text: &Text) -> Result<Vec<PackEntry>> {
    let mut entries = Vec::new();
    if !text.body.contains("\"files\"") {
        return Ok(entries);
    }
    limits::VALUES.check(syntax::values(&text.body))?;
    let root = syntax::parse_any(text)?;
    let sections = root.as_object().into_iter().flat_map(|sections| sections.values());
    for section in sections.chain([&root]) {
        let setting = |name: &str| section[name].as_str().unwrap_or_default();
        for listed in section["files"].as_array().into_iter().flatten() {
            let Ok(mut entry) = PackEntry::deserialize(listed) else { continue };
            if TEXTURE_TYPES.contains(&entry.kind.as_str()) {
                // Each entry gets a copy of both.
                let copied_bytes = setting("prefix").len() + setting("path").len();
                limits::TEXT.check((copied_bytes * entries.len()) as u64)?;
                entry.key.insert_str(0, setting("prefix"));
                entry.base = setting("path").into();
                entries.push(entry);
            }
        }
    }
    Ok(entries)
}

/// The index of all that is in and below a folder. It is built once in a run.
pub fn of_folder(folder: &Path, files: &Files) -> Arc<TextureIndex> {
    files.shared(folder, "Phaser texture", |files| Arc::new(build(folder, files)))
}

fn build(top: &Path, files: &Files) -> TextureIndex {
    let mut index = TextureIndex::new();
    // Breadth first, so that the nearest of two namesakes wins.
    let walk = IndexWalk { is_breadth_first: true, skipped_names: &["node_modules"], hides_its_folder: |_| false };
    walk.run(top, files, |paths| {
        for path in paths {
            for texture in declared_in(path, files) {
                index.entry(texture).or_insert_with(|| path.clone());
            }
        }
    });
    index
}

fn declared_in(path: &Path, files: &Files) -> Vec<(TextureSource, String)> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    match Format::of_name(path) {
        Some(Format::Image) => return vec![(TextureSource::Image, stem.into())],
        Some(Format::JsonAtlas | Format::XmlAtlas) if files.length(path).is_some() => {}
        _ => return Vec::new(),
    }
    // A file that cannot be read declares nothing here, and is reported by whatever opens it for itself.
    let Ok(text) = text::read(path, files) else { return Vec::new() };
    let is_json_atlas = text.body.contains("\"frame\"") && !text.body.contains("\"anims\"");
    if is_json_atlas || text.body.contains("<TextureAtlas") {
        return vec![(TextureSource::Atlas, stem.into())];
    }
    let entries = pack_entries(&text).unwrap_or_default();
    entries.into_iter().map(|entry| (TextureSource::Pack, entry.key)).collect()
}
