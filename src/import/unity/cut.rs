//! Cuts sprites from their images.

use std::{
    collections::{HashMap, hash_map::Entry},
    path::PathBuf,
};

use super::{
    clip::{SpriteReference, UnityClip},
    meta::{MetaSprite, SpriteSource},
    sprites::{ClipSprites, FoundSprite},
};
use crate::{
    base::{Diagnostic, Files, NoteKind, Result, Text, Vec2},
    import::{ReadRequest, aseprite, atlas::Atlas, page::AtlasPage, text::Place},
    sheet::{Sheet, parts::Picture},
};

/// A sprite, cut from its image.
pub(super) struct CutSprite {
    pub picture: Picture,
    pub pivot: Vec2,
    pub pixels_per_unit: f64,
    pub is_smooth: bool,
}

/// The sprites of a clip that were found: as a sheet, and by their references.
pub(super) fn cut_sprites(
    clip: &UnityClip,
    sprites: &ClipSprites,
    text: &Text,
    files: &Files,
) -> Result<(Sheet, HashMap<SpriteReference, CutSprite>)> {
    let mut atlas = Atlas::new(files);
    let mut aseprite_files = HashMap::new();
    let mut cut = HashMap::new();
    for (reference, _) in clip.objects.iter().flat_map(|object| &object.steps) {
        let Some(reference) = reference.as_ref().filter(|reference| !cut.contains_key(*reference)) else { continue };
        let Some(found) = sprites.found.get(reference) else { continue };
        add_cell(&mut atlas, found, &mut aseprite_files, text)?;
        let cell = atlas.sheet.cells[cut.len()].clone();
        let pivot = cell.pivot.unwrap_or_default().into();
        let (pixels_per_unit, is_smooth) = (found.meta.pixels_per_unit, found.meta.is_smooth);
        cut.insert(reference.clone(), CutSprite { picture: Picture::new(cell), pivot, pixels_per_unit, is_smooth });
    }
    Ok((atlas.finish(), cut))
}

/// Adds the cell of a sprite. `aseprite_files` holds those that have been opened.
fn add_cell(
    atlas: &mut Atlas,
    FoundSprite { image, meta, number }: &FoundSprite,
    aseprite_files: &mut HashMap<PathBuf, Sheet>,
    clip: &Text,
) -> Result<()> {
    let sprite = &meta.sprites[*number];
    let SpriteSource::AsepriteFrame(frame) = sprite.source else {
        let page = atlas.pages.at(image)?;
        return add_sprite(atlas, page, sprite, clip);
    };
    let file = match aseprite_files.entry(image.clone()) {
        Entry::Occupied(opened) => opened.into_mut(),
        Entry::Vacant(slot) => slot.insert(aseprite::read(&ReadRequest::whole_file(image, atlas.files))?),
    };
    let Some(whole) = file.cells.get(frame) else {
        let problem =
            Diagnostic::new(format!("this has no frame {}, which its `.meta` lists", frame.saturating_add(1)));
        return Err(problem.with_hint("open the project in Unity, to import the file again").in_file(image).into());
    };
    let region = sprite.region(whole.size);
    let [x, y] = sprite.pivot_in(&region);
    let cell = atlas.push(&sprite.name, whole.clone())?;
    cell.pivot = Some([region.corner[0] + x, region.corner[1] + y]);
    cell.duration = None;
    Ok(())
}

/// Adds a sprite's cell, which is blank if the image has since been cropped so far as to lose it.
pub(super) fn add_sprite(atlas: &mut Atlas, page: AtlasPage, sprite: &MetaSprite, source: &Text) -> Result<()> {
    let image_size = atlas.pages.image(page).size;
    let region = sprite.region(image_size);
    let is_off_image = region.cutout().is_ok_and(|cutout| cutout.stored.intersection(image_size.rect()).is_empty());
    if is_off_image {
        atlas
            .sheet
            .add_note(NoteKind::Broken, "sprites that lie wholly off their image are blank; slice the image again");
        atlas.add_blank(&sprite.name)?.pivot = Some([0.0; 2]);
        return Ok(());
    }
    let cell = atlas.add(&sprite.name, page, &region, &Place::File(source))?;
    cell.pivot = Some(sprite.pivot_in(&region));
    Ok(())
}
