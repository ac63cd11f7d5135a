//! The spritemaps beside `Animation.json`: atlases of the parts that its timelines place.

use std::path::Path;

use serde::Deserialize;

use crate::{
    base::{Diagnostic, Files, InFile, NoteKind, Result, Text, limits},
    import::{
        Format,
        atlas::Atlas,
        json::syntax::{self, JsonBool, JsonNumber, JsonText},
        page::PageRequest,
        region::{AtlasRegion, Turn},
        text::{self, Place},
    },
    sheet::Sheet,
};

#[derive(Deserialize)]
struct SpritemapJson {
    #[serde(rename = "ATLAS")]
    atlas: SpriteListJson,
    #[serde(default)]
    meta: SpritemapMeta,
}

#[derive(Deserialize)]
struct SpriteListJson {
    #[serde(rename = "SPRITES")]
    sprites: Vec<SpriteEntryJson>,
}

#[derive(Deserialize)]
struct SpriteEntryJson {
    #[serde(rename = "SPRITE")]
    sprite: SpriteJson,
}

/// Its size is as it was packed, so after any turn.
#[derive(Deserialize)]
struct SpriteJson {
    name: JsonText,
    x: JsonNumber,
    y: JsonNumber,
    w: JsonNumber,
    h: JsonNumber,
    #[serde(default)]
    rotated: JsonBool,
}

#[derive(Default, Deserialize)]
struct SpritemapMeta {
    image: Option<String>,
}

/// One spritemap by itself, with a cell for each part.
pub fn read_one(text: &Text, files: &Files) -> Result<Sheet> {
    let mut atlas = Atlas::new(files);
    add(&mut atlas, text)?;
    atlas.sheet.add_note(
        NoteKind::LeftOut,
        "these are the parts of an animation; open `Animation.json` to see them put together",
    );
    Ok(atlas.finish())
}

/// The parts in all the spritemaps of a folder.
pub fn read_all(folder: &Path, files: &Files) -> Result<Sheet> {
    let mut paths = files.list(folder)?;
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.to_lowercase().starts_with("spritemap") && Format::JsonAtlas.matches(path)
    });
    if paths.is_empty() {
        let problem = Diagnostic::new("there is no `spritemap1.json` beside this file");
        return Err(problem.with_hint("keep all the files that Animate exported in one folder").into());
    }
    let mut atlas = Atlas::new(files);
    let mut values = 0;
    for path in paths {
        let text = text::read(&path, files)?;
        values += syntax::values(&text.body);
        limits::VALUES.check(values).in_file(&path)?;
        add(&mut atlas, &text).in_file(&path)?;
    }
    Ok(atlas.finish())
}

fn add(atlas: &mut Atlas, text: &Text) -> Result<()> {
    let spritemap: SpritemapJson = syntax::parse(text)?;
    let image = spritemap.meta.image.as_deref();
    let place = Place::Quoted(text, image.unwrap_or("ATLAS"));
    let page = atlas.find_page(&PageRequest { place, image, size: None, single: true, premultiplied: false })?;
    for SpriteEntryJson { sprite } in &spritemap.atlas.sprites {
        let turn = Turn::clockwise_if(sprite.rotated.0);
        let size = turn.swap([sprite.w.0, sprite.h.0]);
        let region = AtlasRegion { corner: [sprite.x.0, sprite.y.0], size, turn, ..AtlasRegion::default() };
        atlas.add(&sprite.name.0, page, &region, &Place::Quoted(text, &sprite.name.0))?;
    }
    Ok(())
}
