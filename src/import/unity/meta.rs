//! The sprites that an image's `.meta` file defines.

use std::{collections::HashMap, path::Path, sync::Arc};

use super::{aseprite_meta, yaml};
use crate::{
    base::{Files, Result, Size, Text, file_names::folder_of},
    import::{picture, region::AtlasRegion, text, tree::Element},
};

/// The `fileID` of an image's first sprite. Before Unity 2019 the others followed in steps of 2.
const FIRST_SPRITE_ID: i64 = 21_300_000;
const DEFAULT_PIXELS_PER_UNIT: f64 = 100.0;
/// The `spriteMode` that the editor calls Multiple.
pub(super) const MULTIPLE_SPRITES: &str = "2";
/// The id of the class of sprites.
const SPRITE_CLASS: &str = "213";

/// The pivot for each `alignment`, from the lower left corner. Any other alignment is a custom pivot.
const ALIGNMENTS: [[f64; 2]; 9] =
    [[0.5, 0.5], [0.0, 1.0], [0.5, 1.0], [1.0, 1.0], [0.0, 0.5], [1.0, 0.5], [0.0, 0.0], [0.5, 0.0], [1.0, 0.0]];

/// How an image is imported.
#[derive(Default)]
pub(super) struct ImageMeta {
    /// In the file's order.
    pub sprites: Vec<MetaSprite>,
    /// The place in `sprites` that each `fileID` means.
    place_of: HashMap<i64, usize>,
    /// Whether its Sprite Mode is Multiple.
    pub is_sliced: bool,
    pub pixels_per_unit: f64,
    /// Whether its Filter Mode is not Point.
    pub is_smooth: bool,
}

/// A sprite, measured as Unity does: with y upward.
#[derive(Debug)]
pub(super) struct MetaSprite {
    pub name: String,
    pub source: SpriteSource,
    /// `None` for the whole image.
    pub rect: Option<MetaRect>,
    /// In fractions of its size.
    pub pivot: [f64; 2],
}

/// A rectangle of an image, in pixels from its lower left corner.
#[derive(Clone, Copy, Debug)]
pub(super) struct MetaRect {
    lower_left: [f64; 2],
    size: [f64; 2],
}

impl MetaRect {
    pub fn read(node: &Element) -> Result<Self> {
        Ok(Self { lower_left: node.pair(["x", "y"])?, size: node.pair(["width", "height"])? })
    }
}

/// The picture that a sprite is part of.
#[derive(Clone, Copy, Debug)]
pub(super) enum SpriteSource {
    Image,
    /// By its number. The sprite's rectangle holds all that is drawn in it.
    AsepriteFrame(usize),
}

impl MetaSprite {
    /// Where it lies in an image of this size.
    pub fn region(&self, image: Size) -> AtlasRegion {
        let whole = MetaRect { lower_left: [0.0; 2], size: image.sides() };
        let MetaRect { lower_left: [left, bottom], size } = self.rect.unwrap_or(whole);
        let top = f64::from(image.height) - bottom - size[1];
        AtlasRegion { corner: [left, top], size, ..AtlasRegion::default() }
    }

    /// Its pivot in pixels from the top-left corner of its `region`.
    pub fn pivot_in(&self, region: &AtlasRegion) -> [f64; 2] {
        let [x, y] = region.point_at([self.pivot[0], 1.0 - self.pivot[1]]);
        // Unity keeps fractions as `f32`, so a pivot that was put on a whole pixel comes back just beside it.
        const STEPS_PER_PIXEL: f64 = 1000.0;
        [x, y].map(|pixels| (pixels * STEPS_PER_PIXEL).round() / STEPS_PER_PIXEL)
    }
}

impl ImageMeta {
    /// Reads the `.meta` of an image, once for all the clips that use it.
    pub fn of(image: &Path, files: &Files) -> Result<Arc<Self>> {
        // Its name may differ from the image's in letter case.
        let name = format!("{}.meta", image.file_name().unwrap_or_default().display());
        let path = files.resolve(folder_of(image), &name)?;
        files.record(&path);
        files.shared(&path, "Unity meta", |files| Self::parse(&text::read(&path, files)?, image).map(Arc::new))
    }

    pub fn sprite_number(&self, file_id: i64) -> Option<usize> {
        self.place_of.get(&file_id).copied()
    }

    fn parse(text: &Text, image: &Path) -> Result<Self> {
        let root = yaml::parse(text)?;
        if let Some(importer) = root.get("TextureImporter") {
            return Self::of_texture(importer, image);
        }
        let mut meta = Self::default();
        if let Some(importer) = root.get("ScriptedImporter") {
            let settings = importer.get("textureImporterSettings").unwrap_or(importer);
            meta.pixels_per_unit = settings.number_or("spritePixelsToUnits", DEFAULT_PIXELS_PER_UNIT)?;
            meta.is_smooth = !matches!(settings.word("filterMode"), "" | "0");
            for (id, sprite) in aseprite_meta::sprites(importer)? {
                meta.place_of.insert(id, meta.sprites.len());
                meta.sprites.push(sprite);
            }
        }
        Ok(meta)
    }

    fn of_texture(importer: &Element, image: &Path) -> Result<Self> {
        let source = SpriteSource::Image;
        let pixels_per_unit = importer.number_or("spritePixelsToUnits", DEFAULT_PIXELS_PER_UNIT)?;
        let is_smooth = importer.get("textureSettings").is_some_and(|settings| settings.word("filterMode") != "0");
        let mut meta = Self { pixels_per_unit, is_smooth, ..Self::default() };
        if importer.word("spriteMode") != MULTIPLE_SPRITES {
            let pivot = pivot(importer, "spritePivot")?;
            meta.sprites.push(MetaSprite { name: picture::name(image), source, rect: None, pivot });
            meta.place_of.insert(FIRST_SPRITE_ID, 0);
            return Ok(meta);
        }

        meta.is_sliced = true;
        let mut place_of_name = HashMap::new();
        let slices = importer.get("spriteSheet").map_or(&[][..], |sheet| sheet.list("sprites"));
        for (place, slice) in slices.iter().enumerate() {
            let rect = Some(MetaRect::read(slice.require("rect")?)?);
            let name = slice.word("name");
            meta.sprites.push(MetaSprite { name: name.into(), source, rect, pivot: pivot(slice, "pivot")? });
            place_of_name.entry(name).or_insert(place);
            let id = slice.get("internalID").map_or(Ok(0), Element::file_id)?;
            if id != 0 {
                meta.place_of.entry(id).or_insert(place);
            }
        }
        for (id, name) in named_ids(importer) {
            if let Ok(id) = id.parse()
                && let Some(&place) = place_of_name.get(name)
            {
                meta.place_of.entry(id).or_insert(place);
            }
        }
        if meta.place_of.is_empty() {
            meta.place_of = (FIRST_SPRITE_ID..).step_by(2).zip(0..slices.len()).collect();
        }
        Ok(meta)
    }
}

/// Each `fileID` with its sprite's name, from the tables of all versions, newest first.
fn named_ids<'a>(importer: &'a Element) -> Vec<(&'a str, &'a str)> {
    let mut pairs = Vec::new();
    if let Some(table) = importer.get("spriteSheet").and_then(|sheet| sheet.get("nameFileIdTable")) {
        pairs.extend(table.entries().map(|(name, id)| (&*id.content, &*name.content)));
    }
    for row in importer.list("internalIDToNameTable") {
        pairs.extend(row.get("first").map(|first| (first.word(SPRITE_CLASS), row.word("second"))));
    }
    if let Some(table) = importer.get("fileIDToRecycleName") {
        pairs.extend(table.entries().map(|(id, name)| (&*id.content, &*name.content)));
    }
    pairs
}

/// The pivot that `alignment` names, or else the custom one at `key`.
pub(super) fn pivot(settings: &Element, key: &str) -> Result<[f64; 2]> {
    match ALIGNMENTS.get(settings.number_or("alignment", 0.0)? as usize) {
        Some(&pivot) => Ok(pivot),
        None => settings.require(key)?.pair(["x", "y"]),
    }
}
