//! Unity's animation clips, and the images that its Sprite Editor has sliced.

mod aseprite_meta;
mod clip;
mod controller;
mod curve;
mod cut;
mod guids;
mod meta;
mod object;
mod sprites;
mod yaml;

use std::path::Path;

use self::{
    clip::UnityClip,
    cut::{add_sprite, cut_sprites},
    meta::{ImageMeta, MULTIPLE_SPRITES},
    object::POSITION,
    sprites::{BROKEN_CLIP, ClipSprites},
};
use super::{
    FileClass, ReadRequest, Reading, Refusal, UnreadFormat, atlas::Atlas, picture, sampled::SequenceMaker, text,
};
use crate::{
    base::{Diagnostic, Error, Files, NoteKind, Result, Time, limits},
    import::Format,
    infer::names::sequences_from_names,
    sheet::{Direction, Layout, Sequence, Sheet, notes::quoted, order::CellOrder, parts::PartCells},
};

const BINARY_CLIP: UnreadFormat = UnreadFormat {
    name: "binary Unity clip",
    advice: "in Unity, set Project Settings > Editor > Asset Serialization to Force Text",
};
const NO_SPRITES: UnreadFormat = UnreadFormat {
    name: "spriteless Unity clip",
    advice: "only a clip that sets the Sprite of a Sprite Renderer or an Image is drawn",
};

fn begins_as_yaml(path: &Path, files: &Files) -> bool {
    // Enough for a byte-order mark and `%YAML` in UTF-16.
    text::start(path, 12, files).is_some_and(|start| start.starts_with("%YAML"))
}

/// A sequence for each object whose sprite a clip sets. The cells are its sprites, in order of first use.
pub(super) fn read_clip(request: &ReadRequest) -> Reading {
    let ReadRequest { path, files, .. } = *request;
    // A binary clip begins with the length of its header in four bytes, of which the highest two are 0.
    if files.starts_with(path, &[0, 0]) {
        return Err(Refusal::unread(BINARY_CLIP));
    }
    // Other programs use the extension too, not always for text. Git LFS leaves a pointer, which is to be reported.
    let is_unitys = files.starts_with(path, b"version ") || begins_as_yaml(path, files);
    cut_clip(request).map_err(|refusal| if is_unitys { refusal } else { Refusal::unrelated(refusal) })
}

fn cut_clip(request: &ReadRequest) -> Reading {
    let ReadRequest { path, files, .. } = *request;
    // The clips of 3D models can be past every limit.
    if let Err(why) = limits::TEXT.check(files.length(path).unwrap_or(0)) {
        return Err(Refusal::new(FileClass::Unread(NO_SPRITES), why));
    }
    let text = text::read(path, files)?;
    let clip = clip::mentions_a_sprite(&text).then(|| UnityClip::parse(&text)).transpose()?;
    let Some(mut clip) = clip.filter(|clip| !clip.objects.is_empty()) else {
        let problem = Diagnostic::new("this clip animates no sprite").with_hint(NO_SPRITES.advice);
        return Err(Refusal::new(FileClass::Unread(NO_SPRITES), problem));
    };
    let sprites = ClipSprites::find(&clip, path, files);
    match sprites.why_unread()? {
        Some(BROKEN_CLIP) if !sprites.folders.is_project => {
            let hint = "keep the clip in its project's `Assets` folder, or beside its images and their `.meta` files";
            let problem = Diagnostic::new("cannot find the sprites of this clip").with_hint(hint);
            return Err(Refusal::new(FileClass::Unread(BROKEN_CLIP), problem));
        }
        Some(format) => return Err(Refusal::unread(format)),
        None => {}
    }

    let (pictures, cut) = cut_sprites(&clip, &sprites, &text, files)?;
    let mut atlas = Atlas::new(files);
    leave_out_long_moves(&mut clip, cut.values().map(|sprite| sprite.pixels_per_unit).fold(0.0, f64::max));
    let speed = state_speed(&mut atlas.sheet, path, &sprites, files);
    let exact_speed = text::typed_decimal(speed.abs()).filter(|&speed| speed > Time::ZERO).unwrap_or(Time::new(1, 1));
    let mut maker = SequenceMaker::new(PartCells::new(files, path));
    let clip_name = picture::name(path);
    for object in &clip.objects {
        let name = if clip.objects.len() == 1 || object.path.is_empty() { &clip_name } else { &object.path };
        let direction = if speed < 0.0 { Direction::Reverse } else { Direction::Forward };
        let sequence = Sequence { direction, plays: (!clip.loops).then_some(1), ..Sequence::new(name, Vec::new()) };
        let steps = object.play(|reference| cut.get(reference), exact_speed, !clip.loops && speed >= 0.0)?;
        let cells = maker.cells_of(&steps)?;
        maker.add(&mut atlas, sequence, steps, cells)?;
    }
    maker.finish(&mut atlas.sheet, pictures);
    if let [only] = &atlas.sheet.sequences[..] {
        atlas.sheet.order = CellOrder::Listed(only.steps.iter().map(|step| step.cell).collect());
    }
    note_what_is_left_out(&mut atlas.sheet, path, &clip, &sprites);
    Ok(atlas.finish())
}

/// The speed of the first controller state that plays a clip, or else 1.
fn state_speed(sheet: &mut Sheet, path: &Path, sprites: &ClipSprites, files: &Files) -> f64 {
    let mut uses = controller::uses_of(path, &sprites.folders, files).unwrap_or_else(|error| {
        sheet.add_note(NoteKind::Broken, "a controller that uses the clip cannot be read, so its speed is not applied");
        sheet.warnings.extend_from_slice(error.diagnostics());
        Vec::new()
    });
    // A state that stands still is moved on by a script.
    uses.retain(|each| each.speed != 0.0);
    let Some(first) = uses.first() else { return 1.0 };
    if uses.iter().any(|other| other.speed != first.speed) {
        let controller = first.controller.file_name().unwrap_or_default().display();
        let note =
            format!("states play the clip at different speeds; using the first, {} in `{controller}`", first.speed);
        sheet.add_note(NoteKind::Guessed, note);
    }
    first.speed
}

/// Drops the position curves of an object that crosses more than a screen, since it would be lost on its canvas.
fn leave_out_long_moves(clip: &mut UnityClip, pixels_per_unit: f64) {
    const FARTHEST_PIXELS: f64 = 4096.0;
    for object in &mut clip.objects {
        let ranges = ['x', 'y'].map(|axis| object.curves.get(&(POSITION, Some(axis))).map_or(0.0, curve::Curve::range));
        if ranges.iter().any(|range| range * pixels_per_unit > FARTHEST_PIXELS) {
            object.curves.retain(|&(property, _), _| property != POSITION);
            clip.other_properties.insert("position".into());
        }
    }
}

fn note_what_is_left_out(sheet: &mut Sheet, path: &Path, clip: &UnityClip, sprites: &ClipSprites) {
    if !clip.other_properties.is_empty() {
        let names = quoted(&clip.other_properties);
        sheet.add_note(
            NoteKind::LeftOut,
            format!("the clip has curves that are not drawn, of other objects or properties: {names}"),
        );
    }
    if clip.objects.len() > 1 {
        sheet.add_note(
            NoteKind::LeftOut,
            "the clip sets the sprites of several objects, and does not say where they are; each is a sequence",
        );
    }
    let mut scales: Vec<f64> = sprites.found.values().map(|sprite| sprite.meta.pixels_per_unit).collect();
    scales.dedup();
    if scales.len() > 1 {
        sheet.add_note(
            NoteKind::LeftOut,
            "the clip's images differ in Pixels Per Unit; their pixels are shown as stored",
        );
    }
    if !clip.has_settings {
        let hint = "restore the clip, or save it again in Unity";
        sheet.add_warning(
            path,
            "the clip does not say whether it loops, so it may have been cut short; it plays once",
            hint,
        );
    }
    if sprites.has_missing {
        let hint = "restore their images and `.meta` files, or set them again in Unity";
        sheet.add_warning(path, "some of the clip's sprites are not in the project, so their steps are blank", hint);
    }
    for (image, error) in &sprites.damaged {
        let name = image.file_name().unwrap_or_default().display();
        sheet.add_note(
            NoteKind::Broken,
            format!("`{name}.meta` cannot be read, so the steps that show its sprites are blank"),
        );
        sheet.warnings.extend_from_slice(error.diagnostics());
    }
    if sprites.has_other_art {
        let hint = "export them as PNG, and use those in the clip";
        sheet.add_warning(path, "some of the clip's sprites are not in image files, so their steps are blank", hint);
    }
}

/// The sprites that the `.meta` beside an image slices it into, or else the `plain` image.
pub(crate) fn sliced_if_possible(mut plain: Sheet, image: &Path, files: &Files) -> Sheet {
    let meta = image.with_added_extension("meta");
    match slices_of(image, &meta, files) {
        Ok(sliced) => sliced.unwrap_or(plain),
        Err(error) => {
            plain.add_note(NoteKind::Broken, "the image's `.meta` cannot be read, so its slices are not used");
            plain.warnings.extend_from_slice(error.in_file(&meta).diagnostics());
            plain
        }
    }
}

/// The sprites of an image, if the `.meta` at `meta_path` slices it into several.
fn slices_of(image: &Path, meta_path: &Path, files: &Files) -> Result<Option<Sheet>> {
    // Other engines write `.meta` files too.
    let sliced_mode = format!("spriteMode: {MULTIPLE_SPRITES}");
    if !files.exists(meta_path) || !text::read(meta_path, files)?.body.contains(&sliced_mode) {
        return Ok(None);
    }
    let meta = ImageMeta::of(image, files)?;
    if !meta.is_sliced || meta.sprites.len() <= 1 {
        return Ok(None);
    }
    read_slices(meta_path, files).map(Some)
}

pub(super) fn read_meta(request: &ReadRequest) -> Reading {
    Ok(read_slices(request.path, request.files)?)
}

/// The GUID and the sprites of a `.meta`, without the settings that each version of Unity writes anew.
#[cfg(feature = "golden")]
pub(super) fn gist_of_meta(path: &Path, files: &Files) -> Option<String> {
    let (guid, owner) = guids::declared_guid(path, files)?;
    let meta = ImageMeta::of(&owner, files).ok()?;
    Some(format!("{guid} {} {:?}", meta.pixels_per_unit, meta.sprites))
}

/// The sprites that the `.meta` file at `path` defines, in its order.
fn read_slices(path: &Path, files: &Files) -> Result<Sheet> {
    let image = path.with_extension("");
    let meta = ImageMeta::of(&image, files)?;
    if meta.sprites.is_empty() || !Format::Image.matches(&image) {
        return Err(Error::new("this is not the `.meta` of an image that Unity takes sprites from"));
    }
    let mut atlas = Atlas::new(files);
    atlas.sheet.format = "a Unity sprite sheet";
    atlas.sheet.layout = Layout::Slices;
    atlas.sheet.is_from_engine = true;
    let page = atlas.pages.at(&image)?;
    let source = text::without_body(path);
    for sprite in &meta.sprites {
        add_sprite(&mut atlas, page, sprite, &source)?;
    }
    atlas.sheet.sequences = sequences_from_names(&atlas.sheet);
    if atlas.sheet.sequences.is_empty() {
        atlas.add_sequence(atlas.sheet.sequence_of(&picture::name(&image), 0..meta.sprites.len()))?;
    }
    Ok(atlas.finish_by_names())
}
