//! Godot 3 and 4 resources and scenes, played as Godot plays them.
//!
//! A scene is instantiated (`tree`), and each node gets its state (`node`). Each animation (`listing`) is then played
//! (`playback`), and at each step the sprites that Godot would draw (`canvas`) become parts (`pictures`).

mod animated_sprite;
mod animation;
mod canvas;
mod curve;
mod layers;
mod left_out;
mod linked;
mod listing;
mod node;
mod paths;
mod pictures;
mod playback;
mod player;
mod playhead;
mod property;
mod recording;
mod remote;
mod repeat;
mod resources;
mod scene;
mod scenery;
mod sequences;
mod settings;
mod sprite_frames;
mod syntax;
mod textures;
mod tree;

use std::rc::Rc;

use self::{
    layers::SceneLayers,
    left_out::LeftOut,
    linked::LinkedFiles,
    listing::{Listed, Rank},
    resources::Resources,
    scene::Scene,
    sequences::SceneSheet,
    sprite_frames::{CLASS, SpriteFrames},
    tree::{NodeKind, SceneTree},
};
use super::{FileClass, ReadRequest, Reading, Refusal, UnreadFormat, atlas::Atlas, sampled::SequenceMaker};
use crate::{
    base::{Diagnostic, Error, Note, NoteKind, Result},
    sheet::{Sheet, Step, notes::quoted, order::CellOrder, parts::PartCells},
};

const NO_FRAMES: UnreadFormat = UnreadFormat {
    name: "frameless Godot scene",
    advice: "only animations that change, move or tint a sprite are drawn",
};
const BINARY_ANIMATIONS: UnreadFormat = UnreadFormat {
    name: "binary Godot animation",
    advice: "in Godot, save its animations and their libraries as .tres",
};

pub(super) fn read(request: &ReadRequest) -> Reading {
    let file = Rc::new(Resources::parse(&request.descriptor(syntax::values)?)?);
    let mut linked = LinkedFiles::new(request.files);
    let own_frames = SpriteFrames::all_in(&file).map(|resource| linked.sprite_frames(resource));
    let own_frames = own_frames.collect::<Result<Vec<_>>>()?;
    let mut failed = Vec::new();
    // The file's own SpriteFrames can be shown without the scene that it inherits.
    let tree = SceneTree::of(&file, &mut linked).unwrap_or_else(|error| {
        failed.push(("*".into(), error.into()));
        SceneTree::default()
    });
    let mut scene = Scene::new(tree, &file, linked);
    let layers = SceneLayers::of(&scene, request)?;
    let mut listed = scene.list_frames(&own_frames, |sprite| layers.shown.contains(&sprite))?;
    let mut left_out = LeftOut::default();
    for player in scene.own_players() {
        list_player(&mut scene, player, &mut listed, &mut left_out, &mut failed);
    }
    scene.name_sequences(&mut listed)?;

    let maker = SequenceMaker::new(PartCells::new(request.files, request.path));
    let mut built = SceneSheet { scene, atlas: Atlas::new(request.files), maker, layers, left_out, failed };
    let has_own_frames = listed.first().is_some_and(|first| first.rank == Rank::OwnFrames);
    let main_cells = built.add_all(listed)?;
    if built.atlas.sheet.cells.is_empty() {
        return Err(refusal(&file, built));
    }
    Ok(finish(built, main_cells, has_own_frames))
}

/// Adds each animation of a player to one of three lists.
fn list_player(
    scene: &mut Scene,
    player: tree::NodeId,
    listed: &mut Vec<Listed>,
    left_out: &mut LeftOut,
    failed: &mut Vec<(String, Refusal)>,
) {
    let names = scene.players.names(player, &scene.tree, &mut scene.linked).unwrap_or_else(|error| {
        failed.push((format!("{}/*", scene.tree.nodes[player].name), error.into()));
        Vec::new()
    });
    for name in names {
        match scene.list_played(player, &name) {
            Ok(animation) if animation.sprites.is_empty() => left_out.add_without_sprites(&animation),
            Ok(animation) => listed.push(animation),
            Err(error) => failed.push((name, error.into())),
        }
    }
}

/// The sheet with its notes. Its first `main_cells` are those of the animations of the first rank.
fn finish(built: SceneSheet, main_cells: usize, has_own_frames: bool) -> Sheet {
    let SceneSheet { scene, atlas, maker, layers, left_out, failed } = built;
    let mut sheet = atlas.finish();
    sheet.layers = layers.layers;
    sheet.notes.extend(left_out.notes(&scene));
    sheet.notes.splice(0..0, scene.linked.paths.notes);
    sheet.borrowed_images = scene.pictures.borrowed_images();
    maker.finish(&mut sheet, scene.pictures.finish());
    if let Some((_, first)) = failed.first() {
        let names = quoted(failed.iter().map(|(name, _)| name));
        let message = format!("animations that cannot be drawn are left out: {names}; {}", first_message(&first.error));
        let fault = failed.iter().find(|(_, refusal)| refusal.class == FileClass::Faulty);
        sheet.add_note(if fault.is_some() { NoteKind::Broken } else { NoteKind::LeftOut }, message);
        sheet.warnings.extend_from_slice(fault.map_or(&[], |(_, fault)| fault.error.diagnostics()));
    }
    // The other cells mostly show the same frames again.
    sheet.order = CellOrder::Listed(match &sheet.sequences[..] {
        [only] if !has_own_frames => only.steps.iter().map(|step| step.cell).collect(),
        _ => (0..main_cells).collect(),
    });
    if has_own_frames {
        drop_corner_pivots(&mut sheet);
    } else {
        sheet.format = "a Godot scene";
    }
    sheet
}

/// The frames of a node that is not centred share their top-left corner. That takes a pivot only if their sizes differ.
fn drop_corner_pivots(sheet: &mut Sheet) {
    let is_even = |pair: &[Step]| sheet.cells[pair[0].cell].size == sheet.cells[pair[1].cell].size;
    let are_even = sheet.sequences.iter().all(|sequence| sequence.steps.windows(2).all(is_even));
    if are_even && sheet.cells.iter().all(|cell| cell.pivot == Some([0.0; 2])) {
        for cell in sheet.cells_mut() {
            cell.pivot = None;
        }
    }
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

/// Says what a file is that has given no cells.
fn refusal(file: &Rc<Resources>, mut built: SceneSheet) -> Refusal {
    built.failed.sort_by_key(|(_, refusal)| refusal.class != FileClass::Faulty);
    if let Some((_, first)) = built.failed.into_iter().next() {
        return first;
    }
    let error = nothing_to_show(file, &built.left_out.notes(&built.scene));
    let mut classes = file.sections.iter().filter_map(|each| each.attributes.word("type"));
    let has_sprites = classes.any(|class| NodeKind::of(class).is_sprite());
    // A scene may leave its SpriteFrames for a script to fill, but a resource may not.
    if file.main.is_some() && SpriteFrames::all_in(file).next().is_some() {
        error.into()
    } else if has_sprites && !built.scene.players.binary.is_empty() {
        Refusal::unread(BINARY_ANIMATIONS)
    } else if is_animation_resource(file) {
        Refusal::new(FileClass::Part, error)
    } else if !built.left_out.without_sprites.is_empty() || !built.left_out.without_textures.is_empty() {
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

fn nothing_to_show(file: &Rc<Resources>, notes: &[Note]) -> Diagnostic {
    let is_external_frames = |section: &&syntax::Section| section.attributes.word("type") == Some(CLASS);
    let external = file.sections.iter().filter(is_external_frames).find_map(|section| section.attributes.word("path"));
    let hint = match external {
        Some(path) => format!("they are in a file of their own: open `{path}`"),
        _ if is_animation_resource(file) => "an animation has no sprites: open a scene that plays it".into(),
        _ if !notes.is_empty() => notes.join("\n"),
        _ => "open a scene with an animated sprite, or a saved SpriteFrames resource".into(),
    };
    let message = match SpriteFrames::all_in(file).next() {
        Some(_) => "there are no frames in this".into(),
        None => format!("this holds no {CLASS}, and no AnimationPlayer that drives a sprite"),
    };
    Diagnostic::new(message).with_hint(hint).in_file(&file.text.path)
}
