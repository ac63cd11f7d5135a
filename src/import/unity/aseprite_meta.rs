//! The sprites that Unity's own importer makes of an Aseprite file, as its `.meta` lists them.

use std::collections::HashMap;

use xxhash_rust::xxh64::xxh64;

use super::meta::{MetaRect, MetaSprite, SpriteSource, pivot};
use crate::{base::Result, import::tree::Element};

/// Each sprite with its `fileID`. There are none unless each is a whole frame, with its visible layers merged.
pub(super) fn sprites(importer: &Element) -> Result<Vec<(i64, MetaSprite)>> {
    let Some(settings) = importer.get("asepriteImporterSettings") else { return Ok(Vec::new()) };
    let [merged] = importer.list("asepriteLayers") else { return Ok(Vec::new()) };
    // Mode 1 is Animated Sprite. The others cut up a texture that only Unity has.
    if settings.word("fileImportMode") != "1" || settings.word("importHiddenLayers") == "1" {
        return Ok(Vec::new());
    }
    let imported = importer.list("animatedSpriteImportData").iter();
    let imported: HashMap<&str, &Element> = imported.map(|sprite| (sprite.word("spriteID"), sprite)).collect();
    let mut sprites = Vec::new();
    for cell in merged.list("cells") {
        let id = cell.word("spriteId");
        let Some(sprite) = imported.get(id) else { continue };
        let rect = Some(MetaRect::read(cell.require("cellRect")?)?);
        let source = SpriteSource::AsepriteFrame(cell.require("frameIndex")?.number()? as usize);
        let name = sprite.word("name").into();
        sprites.push((file_id(id), MetaSprite { name, source, rect, pivot: pivot(sprite, "pivot")? }));
    }
    Ok(sprites)
}

/// The id that Unity gives a sprite which a scripted importer adds under this name.
fn file_id(name: &str) -> i64 {
    // The last digit counts the earlier objects of the same type and name.
    xxh64(format!("Type:Sprite->{name}0").as_bytes(), 0).cast_signed()
}
