//! Godot 3 and 4 resources and scenes: their SpriteFrames, and the sprites that their AnimationPlayers drive.

mod compose;
mod linked;
mod node;
mod paths;
mod player;
mod pose;
mod resources;
mod sprite_frames;
mod syntax;
mod textures;
mod timeline;
mod track;
mod tree;

use std::rc::Rc;

use self::{
    linked::LinkedFiles,
    player::{PlayedAnimation, PlayedAnimations},
    resources::Resources,
    sprite_frames::{CLASS, sprite_frames},
    textures::is_unread_kind,
    tree::SceneTree,
};
use super::{FileClass, ReadRequest, Reading, Refusal, UnreadFormat, atlas::Atlas};
use crate::{
    base::{Diagnostic, Error, Note, NoteKind},
    sheet::{notes::quoted, order::CellOrder},
};

const UNREAD_TEXTURES: UnreadFormat = UnreadFormat {
    name: "non-image Godot animation",
    advice: "its textures are vector, binary or generated; give its sprites image files such as PNG, or AtlasTextures",
};
const NO_FRAMES: UnreadFormat =
    UnreadFormat { name: "frameless Godot scene", advice: "only animations that change a sprite's picture are drawn" };
const BINARY_ANIMATIONS: UnreadFormat = UnreadFormat {
    name: "binary Godot animation",
    advice: "in Godot, save its animations and their libraries as .tres",
};

fn has_unread_textures(animation: &PlayedAnimation) -> bool {
    animation.steps.iter().flat_map(|step| &step.poses).any(|pose| is_unread_kind(&pose.texture))
}

pub(super) fn read(request: &ReadRequest) -> Reading {
    let file = Rc::new(Resources::parse(&request.descriptor(syntax::values)?)?);
    let mut tree = SceneTree::new(file.clone(), LinkedFiles::new(request.files));
    let mut atlas = Atlas::new(request.files);
    if let Err(error) = sprite_frames::add_animations(&mut atlas, &file, &mut tree.linked) {
        let has_unread_frames = sprite_frames::textures(&file)?.iter().flatten().any(is_unread_kind);
        return Err(if has_unread_frames { Refusal::unread(UNREAD_TEXTURES) } else { error.into() });
    }
    let frame_cells = atlas.sheet.cells.len();

    let played = PlayedAnimations::find(&mut tree);
    let failure = match &played {
        Ok(played) => add_played_animations(&mut atlas, played, &mut tree.linked),
        Err(error) => {
            let message = format!("its AnimationPlayers are left out: {}", first_message(error));
            atlas.sheet.add_note(NoteKind::Broken, message);
            Some(error.clone())
        }
    };
    if atlas.sheet.cells.is_empty() {
        let error = failure.unwrap_or_else(|| nothing_to_show(&file, &atlas.sheet.notes).into());
        return Err(refusal(&file, &played?, error));
    }
    // One broken animation must not hide the others.
    if let Some(failure) = failure {
        atlas.sheet.warnings.extend_from_slice(failure.diagnostics());
    }
    if frame_cells == 0 {
        atlas.sheet.format = "a Godot scene";
    } else if atlas.sheet.cells.len() > frame_cells {
        // The players' cells mostly show the same frames again.
        atlas.sheet.order = CellOrder::Listed((0..frame_cells).collect());
    }
    atlas.sheet.notes.splice(0..0, tree.linked.paths.notes);
    Ok(atlas.finish())
}

/// Its animations and their players as they are written, without its scripts, shapes and paths.
#[cfg(feature = "golden")]
pub(super) fn gist_of_frameless_scene(path: &std::path::Path, files: &crate::base::Files) -> Option<String> {
    let request = ReadRequest::whole_file(path, files);
    read(&request).err().filter(|refusal| refusal.class == FileClass::Unread(NO_FRAMES))?;
    let file = Resources::parse(&request.text().ok()?).ok()?;
    // A node without a type changes one that the scene inherits, which may be a player.
    let may_animate =
        |section: &&syntax::Section| section.attributes.word("type").is_none_or(|class| class.starts_with("Anim"));
    let mut gist = String::new();
    for (key, value) in file.sections.iter().filter(may_animate).flat_map(|section| section.properties.iter()) {
        gist += key;
        gist.extend(file.text.body[value.span.clone()].lines());
    }
    Some(gist)
}

/// Adds what the scene's players show, and notes on what they do not. It gives the reason for the first failure.
fn add_played_animations(atlas: &mut Atlas, played: &PlayedAnimations, linked: &mut LinkedFiles) -> Option<Error> {
    atlas.sheet.notes.extend(played.notes());
    let failed = compose::add_animations(atlas, &played.list, linked);
    if let Some((_, first)) = failed.first() {
        let names = quoted(failed.iter().map(|(name, _)| name));
        let message = format!("animations that cannot be drawn are left out: {names}; {}", first_message(first));
        atlas.sheet.add_note(NoteKind::Broken, message);
    }
    failed.into_iter().next().map(|(_, error)| error)
}

/// Says what a file is that has given no cells.
fn refusal(file: &Resources, played: &PlayedAnimations, error: Error) -> Refusal {
    let has_sprites = file.sections.iter().filter_map(|each| each.attributes.word("type")).any(tree::is_sprite_class);
    // A scene may leave its SpriteFrames for a script to fill, but a resource may not.
    let is_frames_resource = file.main.is_some() && sprite_frames(file).next().is_some();
    if is_frames_resource || !played.list.iter().all(has_unread_textures) {
        error.into()
    } else if !played.list.is_empty() {
        Refusal::unread(UNREAD_TEXTURES)
    } else if has_sprites && !played.binary.is_empty() {
        Refusal::unread(BINARY_ANIMATIONS)
    } else if is_animation_resource(file) {
        Refusal::new(FileClass::Part, error)
    } else if played.has_undrawn() {
        Refusal::new(FileClass::Unread(NO_FRAMES), error)
    } else {
        Refusal::unrelated(error)
    }
}

fn is_animation_resource(file: &Resources) -> bool {
    let class = file.main.and_then(|main| file.class_of(&file.sections[main]));
    matches!(class, Some("Animation" | "AnimationLibrary"))
}

fn first_message(error: &Error) -> &str {
    error.diagnostics().first().map_or("", Diagnostic::message)
}

fn nothing_to_show(file: &Resources, notes: &[Note]) -> Diagnostic {
    let is_external_frames = |section: &&syntax::Section| section.attributes.word("type") == Some(CLASS);
    let external = file.sections.iter().filter(is_external_frames).find_map(|section| section.attributes.word("path"));
    let hint = match external {
        Some(path) => format!("they are in a file of their own: open `{path}`"),
        _ if is_animation_resource(file) => "an animation has no sprites: open a scene that plays it".into(),
        _ if !notes.is_empty() => notes.join("\n"),
        _ => "open a scene with an animated sprite, or a saved SpriteFrames resource".into(),
    };
    let message = match sprite_frames(file).next() {
        Some(_) => "there are no frames in this".into(),
        None => format!("this holds no {CLASS}, and no AnimationPlayer that drives a sprite"),
    };
    Diagnostic::new(message).with_hint(hint).in_file(&file.text.path)
}
