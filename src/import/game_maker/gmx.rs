//! The `NAME.sprite.gmx` of GameMaker: Studio 1.4.

use super::{GameMakerSprite, even_steps};
use crate::{
    base::{Files, Result, Text, Time, file_names::folder_of},
    import::{FileClass, picture, xml_tree, xml_tree::Element},
    sheet::Sheet,
};

/// A sprite moves on by one frame at each step of its room, and a new room has this many steps a second.
const ROOM_SPEED: u64 = 30;

pub fn classify(text: &Text) -> Result<FileClass> {
    Ok(FileClass::sheet_if(!frames(&xml_tree::parse(text)?).is_empty()))
}

pub fn read(text: &Text, files: &Files) -> Result<Sheet> {
    let root = xml_tree::parse(text)?;
    let folder = folder_of(&text.path);
    let mut images = Vec::new();
    for frame in frames(&root) {
        images.push(files.resolve(folder, frame.content.trim())?);
    }
    let mut notes = Vec::new();
    if images.len() > 1 {
        notes.push(format!("GameMaker 1.4 keeps no speed with a sprite, so it plays at {ROOM_SPEED} frames a second"));
    }
    let sprite = GameMakerSprite {
        name: picture::name(&text.path.with_extension("")),
        origin: [number(&root, "xorig")?, number(&root, "yorigin")?],
        steps: even_steps(images.len(), Time::new(1, ROOM_SPEED)),
        images,
        notes,
    };
    sprite.into_sheet(&text.path, files)
}

fn frames<'a>(root: &'a Element) -> &'a [Element<'a>] {
    root.child("frames").map_or(&[], |frames| &frames.children)
}

fn number(root: &Element, name: &str) -> Result<f64> {
    let Some(element) = root.child(name) else { return Ok(0.0) };
    let [number] = element.place.numbers(name, &element.content)?;
    Ok(number)
}
