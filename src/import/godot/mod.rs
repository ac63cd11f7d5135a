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

pub(super) use self::syntax::values;
use self::{
    linked::LinkedFiles,
    player::{PlayedAnimation, PlayedAnimations},
    resources::Resources,
    sprite_frames::{CLASS, sprite_frames},
    textures::is_unread_kind,
    tree::SceneTree,
};
use super::{
    atlas::Atlas,
    class::{FileClass, UnreadFormat},
};
use crate::{
    base::{Diagnostic, Error, Files, Result, Text},
    sheet::{Sheet, notes::quoted, order::CellOrder},
};

const UNREAD_TEXTURES: UnreadFormat = UnreadFormat {
    name: "non-image Godot animation",
    advice: "its textures are vector, binary or generated; give its sprites image files such as PNG, or AtlasTextures",
};
const BINARY_ANIMATIONS: UnreadFormat = UnreadFormat {
    name: "binary Godot animation",
    advice: "in Godot, save its animations and their libraries as .tres",
};

pub(super) fn classify(text: &Text, files: &Files) -> Result<FileClass> {
    let file = Rc::new(Resources::parse(text)?);
    let frames: Vec<_> = sprite_frames::textures(&file)?.into_iter().flatten().collect();
    let has_unread_frames = frames.iter().any(is_unread_kind);
    // A scene may leave its SpriteFrames for a script to fill.
    let is_frames_resource = file.main.is_some() && sprite_frames(&file).next().is_some();
    if !has_unread_frames && (is_frames_resource || !frames.is_empty()) {
        return Ok(FileClass::Sheet);
    }

    // What is read only to tell is not among the files that the search has found in use.
    let files = files.for_another_load();
    let mut tree = SceneTree::new(file.clone(), LinkedFiles::new(&files));
    tree.linked.paths.trusts_paths = true;
    let played = PlayedAnimations::find(&mut tree)?;
    let has_sprites = file.sections.iter().filter_map(|each| each.attributes.word("type")).any(tree::is_sprite_class);
    Ok(if has_unread_frames {
        FileClass::Unread(UNREAD_TEXTURES)
    } else if !played.list.iter().all(has_unread_textures) {
        FileClass::Sheet
    } else if !played.list.is_empty() {
        FileClass::Unread(UNREAD_TEXTURES)
    } else if has_sprites && !played.binary.is_empty() {
        FileClass::Unread(BINARY_ANIMATIONS)
    } else {
        FileClass::Other
    })
}

fn has_unread_textures(animation: &PlayedAnimation) -> bool {
    animation.steps.iter().flat_map(|step| &step.poses).any(|pose| is_unread_kind(&pose.texture))
}

pub(super) fn read(text: &Text, files: &Files) -> Result<Sheet> {
    let file = Rc::new(Resources::parse(text)?);
    let mut tree = SceneTree::new(file.clone(), LinkedFiles::new(files));
    let mut atlas = Atlas::new("Godot SpriteFrames", files);
    sprite_frames::add_animations(&mut atlas, &file, &mut tree.linked)?;
    let frame_cells = atlas.sheet.cells.len();

    let failure = add_played_animations(&mut atlas, &mut tree);
    if atlas.sheet.cells.is_empty() {
        return Err(failure.unwrap_or_else(|| nothing_to_show(&file, &atlas.sheet.notes).into()));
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

/// Adds what the scene's players show, and notes on what they do not. It gives the reason for the first failure.
fn add_played_animations(atlas: &mut Atlas, tree: &mut SceneTree) -> Option<Error> {
    let played = match PlayedAnimations::find(tree) {
        Ok(played) => played,
        Err(error) => {
            atlas.sheet.add_note(format!("its AnimationPlayers are left out: {}", first_message(&error)));
            return Some(error);
        }
    };
    atlas.sheet.notes.extend(played.notes());
    let failed = compose::add_animations(atlas, &played.list, &mut tree.linked);
    if let Some((_, first)) = failed.first() {
        let names = quoted(failed.iter().map(|(name, _)| name));
        let reason = first_message(first);
        atlas.sheet.add_note(format!("animations that cannot be drawn are left out: {names}; {reason}"));
    }
    failed.into_iter().next().map(|(_, error)| error)
}

fn first_message(error: &Error) -> &str {
    error.diagnostics().first().map_or("", Diagnostic::message)
}

fn nothing_to_show(file: &Resources, notes: &[String]) -> Diagnostic {
    let class = file.main.and_then(|main| file.class_of(&file.sections[main]));
    let is_external_frames = |section: &&syntax::Section| section.attributes.word("type") == Some(CLASS);
    let external = file.sections.iter().filter(is_external_frames).find_map(|section| section.attributes.word("path"));
    let hint = match (external, class) {
        (Some(path), _) => format!("they are in a file of their own: open `{path}`"),
        (_, Some("Animation" | "AnimationLibrary")) => "an animation has no sprites: open a scene that plays it".into(),
        _ if !notes.is_empty() => notes.join("\n"),
        _ => "open a scene with an animated sprite, or a saved SpriteFrames resource".into(),
    };
    let message = match sprite_frames(file).next() {
        Some(_) => "there are no frames in this".into(),
        None => format!("this holds no {CLASS}, and no AnimationPlayer that drives a sprite"),
    };
    Diagnostic::new(message).with_hint(hint).in_file(&file.text.path)
}
