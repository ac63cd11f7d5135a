//! The `NAME.yy` of a sprite, from GameMaker Studio 2 on.

use std::{collections::HashMap, path::Path};

use serde::Deserialize;

use super::{GameMakerSprite, even_steps};
use crate::{
    base::{Diagnostic, Error, Files, Note, NoteKind, Result, Text, Time, file_names::folder_of, limits},
    import::{
        Format, ReadRequest, Reading, Refusal, UnreadFormat,
        json::syntax::{self, Entries, JsonNumber},
        picture, text,
    },
    sheet::Step,
};

const SPRITE_TYPE: &str = "GMSprite";
/// Every sprite has one of these near its start, so that one which was cut short is still known for a sprite.
const SPRITE_MARKS: [&str; 3] = ["\"GMSprite\"", "\"$GMSprite\"", "\"GMSpriteFrame\""];

/// Where a project keeps its game speed, and the speed if that file gives none: from 2.3 on, and before.
const OPTIONS_FILES: [(&str, f64); 2] =
    [("options/main/options_main.yy", 60.0), ("options/main/inherited/options_main.inherited.yy", 30.0)];
/// The game speed of a new project.
const USUAL_GAME_SPEED: f64 = 60.0;

// Values of a sprite's `type`. The others are kinds of vector art.
const BITMAP_TYPE: u32 = 0;
const SPINE_TYPE: u32 = 2;

/// The `playbackSpeedType` of a speed in frames for each frame of the game. Any other is in frames a second.
const PER_GAME_FRAME: f64 = 1.0;

const VECTOR_SPRITE: UnreadFormat =
    UnreadFormat { name: "GameMaker vector sprite", advice: "export its SWF or SVG as PNG frames" };

/// What every resource has. Its other keys mean different things to each type.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct YyHeader {
    resource_type: String,
    /// The same, before 2.3.
    model_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct YySprite {
    r#type: JsonNumber,
    frames: Vec<YyFrame>,
    /// From 2.3 on, this takes the place of the keys below.
    sequence: Option<YySequence>,
    playback_speed: JsonNumber,
    playback_speed_type: JsonNumber,
    xorig: JsonNumber,
    yorig: JsonNumber,
}

/// A frame, whose image is named after it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct YyFrame {
    name: Option<String>,
    /// The same, before 2.3.
    id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct YySequence {
    playback_speed: JsonNumber,
    playback_speed_type: JsonNumber,
    xorigin: JsonNumber,
    yorigin: JsonNumber,
    tracks: Vec<YyTrack>,
}

#[derive(Deserialize)]
struct YyTrack {
    keyframes: YyKeyframes,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct YyKeyframes {
    keyframes: Vec<YyKeyframe>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct YyKeyframe {
    /// When it begins, and how long it lasts, in frames.
    key: JsonNumber,
    length: JsonNumber,
    channels: Entries<YyChannel>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct YyChannel {
    id: Option<YyFrame>,
}

impl YyFrame {
    fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.id)
    }
}

impl YySprite {
    /// `None` for any other resource.
    fn parse(text: &Text) -> Result<Option<Self>> {
        // Most resources need no parsing to tell, and some options files are not JSON.
        if !SPRITE_MARKS.iter().any(|mark| text.body.contains(mark)) {
            return Ok(None);
        }
        let header: YyHeader = syntax::parse(text)?;
        let is_sprite = header.resource_type == SPRITE_TYPE || header.model_name == SPRITE_TYPE;
        is_sprite.then(|| syntax::parse(text)).transpose()
    }
}

pub fn read(request: &ReadRequest) -> Reading {
    let files = request.files;
    let text = request.descriptor(syntax::values)?;
    let Some(sprite) = YySprite::parse(&text)? else {
        let hint = "a sprite is `sprites/NAME/NAME.yy`";
        return Err(Refusal::unrelated(Diagnostic::new("this is not a GameMaker sprite").with_hint(hint)));
    };
    match sprite.r#type.0 as u32 {
        BITMAP_TYPE if sprite.frames.is_empty() => {
            return Err(Refusal::unrelated(Error::new("there are no frames in this")));
        }
        BITMAP_TYPE => {}
        SPINE_TYPE => return Format::Spine.read(request),
        _ => return Err(Refusal::unread(VECTOR_SPRITE)),
    }
    let sequence = sprite.sequence.unwrap_or(YySequence {
        playback_speed: sprite.playback_speed,
        playback_speed_type: sprite.playback_speed_type,
        xorigin: sprite.xorig,
        yorigin: sprite.yorig,
        tracks: Vec::new(),
    });
    let folder = folder_of(&text.path);
    let mut images = Vec::new();
    for frame in &sprite.frames {
        images.push(files.resolve(folder, &format!("{}.png", frame.name()))?);
    }
    let mut notes = Vec::new();
    let period = period(&sequence, folder, files, &mut notes)?;
    if images.len() == 1 {
        // The speed of a still makes no difference.
        notes.clear();
    }
    let mut steps = keyed_steps(&sequence, &sprite.frames, period);
    if steps.is_empty() {
        steps = even_steps(images.len(), period);
    }
    for step in &steps {
        limits::HOLD.check(step.hold.seconds() as u64)?;
    }
    let origin = [sequence.xorigin.0, sequence.yorigin.0];
    let sprite = GameMakerSprite { name: picture::name(&text.path), images, origin, steps, notes };
    Ok(sprite.into_sheet(&text.path, files)?)
}

/// The steps of the sprite's track, in which a frame may have been stretched.
fn keyed_steps(sequence: &YySequence, frames: &[YyFrame], period: Time) -> Vec<Step> {
    let Some(track) = sequence.tracks.first() else { return Vec::new() };
    let cell_of: HashMap<&str, usize> = frames.iter().map(YyFrame::name).zip(0..).collect();
    let mut keyframes: Vec<&YyKeyframe> = track.keyframes.keyframes.iter().collect();
    keyframes.sort_by(|a, b| a.key.0.total_cmp(&b.key.0));
    let mut steps = Vec::new();
    for keyframe in keyframes {
        let frame = keyframe.channels.0.first().and_then(|(_, channel)| channel.id.as_ref());
        let Some(&cell) = frame.and_then(|frame| cell_of.get(frame.name())) else { continue };
        let hold = period.times(text::typed_decimal(keyframe.length.0).unwrap_or_default());
        if hold > Time::ZERO {
            steps.push(Step { cell, hold });
        }
    }
    steps
}

/// How long one frame of the sprite in `folder` lasts.
fn period(sequence: &YySequence, folder: &Path, files: &Files, notes: &mut Vec<Note>) -> Result<Time> {
    let mut per_second = sequence.playback_speed.0;
    if sequence.playback_speed_type.0 == PER_GAME_FRAME && per_second > 0.0 {
        let game_speed = game_speed(folder, files)?;
        if game_speed.is_none() {
            notes.push(Note::new(
                NoteKind::Guessed,
                format!("the project's options are missing, so its game speed is taken as {USUAL_GAME_SPEED}"),
            ));
        }
        per_second *= game_speed.unwrap_or(USUAL_GAME_SPEED);
    }
    let period = text::typed_decimal(per_second).and_then(text::period);
    if period.is_none() {
        notes.push(Note::new(
            NoteKind::Guessed,
            format!("the sprite has a speed of 0, so each frame is held for {}", Time::DEFAULT_HOLD),
        ));
    }
    Ok(period.unwrap_or(Time::DEFAULT_HOLD))
}

/// The frames a second of the game whose `sprites` folder holds `folder`.
fn game_speed(folder: &Path, files: &Files) -> Result<Option<f64>> {
    let folder = files.identity(folder);
    let Some(project) = folder.parent().and_then(Path::parent) else { return Ok(None) };
    for (name, default) in OPTIONS_FILES {
        let path = project.join(name);
        if files.exists(&path) {
            // Before 2.3 the file is not JSON, but several pieces of it.
            let options = text::read(&path, files)?;
            let after_key = options.body.split_once("\"option_game_speed\"").map(|(_, rest)| rest);
            let value = after_key.and_then(|rest| rest.split([':', ',', '}']).nth(1));
            return Ok(Some(value.and_then(text::number).unwrap_or(default)));
        }
    }
    Ok(None)
}
