//! The `NAME.sprite.gmx` of GameMaker: Studio 1.4.

use super::{GameMakerSprite, even_steps};
use crate::{
    base::{Error, Note, NoteKind, Result, Time, file_names::folder_of},
    import::{ReadRequest, Reading, Refusal, picture, tree::Element, xml_tree},
};

/// A sprite moves on by one frame at each step of its room, and a new room has this many steps a second.
const ROOM_SPEED: u64 = 30;

pub fn read(request: &ReadRequest) -> Reading {
    let files = request.files;
    let text = request.descriptor(xml_tree::values)?;
    let root = xml_tree::parse(&text)?;
    let folder = folder_of(&text.path);
    let mut images = Vec::new();
    for frame in frames(&root) {
        images.push(files.resolve(folder, frame.content.trim())?);
    }
    if images.is_empty() {
        return Err(Refusal::unrelated(Error::new("there are no frames in this")));
    }
    let mut notes = Vec::new();
    if images.len() > 1 {
        notes.push(Note::new(
            NoteKind::Guessed,
            format!("GameMaker 1.4 keeps no speed with a sprite, so it plays at {ROOM_SPEED} frames a second"),
        ));
    }
    let sprite = GameMakerSprite {
        name: picture::name(&text.path.with_extension("")),
        origin: [number(&root, "xorig")?, number(&root, "yorigin")?],
        steps: even_steps(images.len(), Time::new(1, ROOM_SPEED)),
        images,
        notes,
    };
    Ok(sprite.into_sheet(&text.path, files)?)
}

fn frames<'a>(root: &'a Element) -> &'a [Element<'a>] {
    root.child("frames").map_or(&[], |frames| &frames.children)
}

fn number(root: &Element, name: &str) -> Result<f64> {
    let Some(element) = root.child(name) else { return Ok(0.0) };
    let [number] = element.place.numbers(name, &element.content)?;
    Ok(number)
}
