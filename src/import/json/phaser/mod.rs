//! Phaser's animations JSON, which names its frames by texture and leaves the textures to other files.

mod index;
mod textures;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::Range,
};

use serde::Deserialize;

use self::textures::TextureFinder;
use super::{
    slowed,
    syntax::{self, JsonBool, JsonNumber, JsonText},
};
use crate::{
    base::{Files, NoteKind, Result, Text, Time, file_names::without_image_extension, limits, words},
    import::{atlas::Atlas, text::Place},
    sheet::{Direction, Sequence, Sheet, Step, notes::quoted, sequence::UnrolledPingPong},
};

/// Phaser's rate for an animation that has neither `frameRate` nor `duration`.
const DEFAULT_RATE: u64 = 24;
/// Phaser's name for the whole of an image.
const WHOLE_IMAGE: &str = "__BASE";
const LIST_IN_A_PACK: &str = "list each texture in an asset pack, or give its atlas the texture's key as a file name";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PhaserFile {
    anims: Vec<PhaserAnimation>,
    global_time_scale: Option<JsonNumber>,
}

/// Times are in milliseconds.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an animation")]
struct PhaserAnimation {
    key: JsonText,
    frames: PhaserFrames,
    default_texture_key: Option<String>,
    frame_rate: Option<JsonNumber>,
    duration: Option<JsonNumber>,
    delay: Option<JsonNumber>,
    /// Plays after the first; -1 is endless.
    repeat: Option<JsonNumber>,
    repeat_delay: Option<JsonNumber>,
    yoyo: Option<JsonBool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`frames` must be a list of frames, or a texture's key")]
enum PhaserFrames {
    Listed(Vec<PhaserFrame>),
    /// Every frame of the texture with this key.
    Texture(String),
}

#[derive(Deserialize)]
struct PhaserFrame {
    /// The texture's key.
    key: Option<String>,
    /// A name in an atlas, or a number in a sprite sheet.
    frame: Option<JsonText>,
    duration: Option<JsonNumber>,
}

/// Where the frames of one texture are among the cells of the sheet.
struct TextureCells {
    /// Never empty.
    numbers: Range<usize>,
    named: HashMap<String, usize>,
}

pub fn read(text: &Text, files: &Files) -> Result<Sheet> {
    let file: PhaserFile = syntax::parse(text)?;
    let mut atlas = Atlas::new(files);
    let textures = add_textures(&mut atlas, text, &file)?;
    let slowness = file.global_time_scale.and_then(JsonNumber::period).unwrap_or(Time::new(1, 1));
    let mut missing_frames = BTreeSet::new();
    for animation in &file.anims {
        let Some(frames) = animation.cells(&atlas.sheet, &textures, &mut missing_frames) else { continue };
        let mut sequence = animation.sequence(&frames);
        if let Some(unrolled) = animation.apply_repeats(&mut sequence) {
            atlas.sheet.unrolled_ping_pongs.insert(atlas.sheet.sequences.len(), unrolled);
        }
        for step in &mut sequence.steps {
            step.hold = slowed(step.hold, slowness);
        }
        atlas.add_sequence(sequence)?;
    }

    if !missing_frames.is_empty() {
        let message = format!("frames are missing, so their texture's first is shown: {}", quoted(missing_frames));
        atlas.sheet.add_warning(&text.path, message, "pack the atlas again, or correct the animations");
    }
    let delayed = file.anims.iter().filter(|animation| animation.delay.and_then(JsonNumber::millis).is_some());
    let delayed: Vec<&str> = delayed.map(|animation| animation.key.0.as_str()).collect();
    if !delayed.is_empty() {
        atlas.sheet.add_note(
            NoteKind::LeftOut,
            format!("the `delay` before an animation starts is left out: {}", quoted(delayed)),
        );
    }
    Ok(atlas.finish())
}

/// Adds all the frames of each texture that is played and can be found.
fn add_textures<'a>(atlas: &mut Atlas, text: &Text, file: &'a PhaserFile) -> Result<HashMap<&'a str, TextureCells>> {
    let mut keys = Vec::new();
    let mut seen = HashSet::new();
    // The textures of which more is played than the whole image.
    let mut divided = HashSet::new();
    for animation in &file.anims {
        for (key, is_part) in animation.textures() {
            if seen.insert(key) {
                keys.push(key);
            }
            if is_part {
                divided.insert(key);
            }
        }
    }

    let mut finder = TextureFinder::new(text, atlas.files);
    let mut textures = HashMap::new();
    let mut missing = Vec::new();
    for key in keys {
        let found = finder.open(key, divided.contains(key))?;
        match found.filter(|texture| !texture.cells.is_empty()) {
            Some(texture) => {
                textures.insert(key, append(&mut atlas.sheet, key, texture)?);
            }
            None => missing.push(key),
        }
    }
    if let Some(first) = missing.first() {
        let message = format!("cannot find the frames of {}", quoted(&missing));
        if textures.is_empty() {
            return Err(Place::Quoted(text, first).problem(message).with_hint(LIST_IN_A_PACK).into());
        }
        atlas.sheet.add_warning(&text.path, format!("{message}, whose animations are left out"), LIST_IN_A_PACK);
    }
    Ok(textures)
}

/// Adds a texture's cells to the sheet, named `KEY/FRAME`.
fn append(sheet: &mut Sheet, key: &str, texture: Sheet) -> Result<TextureCells> {
    let first = sheet.cells.len();
    let numbers = first..first + texture.cells.len();
    limits::CELLS.check(numbers.end as u64)?;
    limits::TEXT.check((key.len() * numbers.end) as u64)?;
    let mut named = HashMap::new();
    for (number, cell) in numbers.clone().zip(texture.cells()) {
        let mut cell = cell.clone();
        named.entry(cell.name.clone()).or_insert(number);
        cell.name = format!("{key}/{}", cell.name);
        sheet.cells_mut().push(cell);
    }
    sheet.notes.extend(texture.notes.iter().map(|note| note.clone().about(format!("texture `{key}`"))));
    sheet.warnings.extend(texture.warnings);
    Ok(TextureCells { numbers, named })
}

impl PhaserAnimation {
    /// Its listed frames with their textures' keys. Phaser passes over a frame that has no key.
    fn keyed_frames(&self) -> impl Iterator<Item = (&str, &PhaserFrame)> {
        let frames = match &self.frames {
            PhaserFrames::Listed(frames) => frames.as_slice(),
            PhaserFrames::Texture(_) => &[],
        };
        frames.iter().filter_map(|frame| Some((frame.key.as_deref().or(self.default_texture_key.as_deref())?, frame)))
    }

    /// The key of each texture that it plays, and whether it plays a part of it.
    fn textures(&self) -> Vec<(&str, bool)> {
        match &self.frames {
            PhaserFrames::Texture(key) => vec![(key, true)],
            PhaserFrames::Listed(_) => self.keyed_frames().map(|(key, frame)| (key, frame.name().is_some())).collect(),
        }
    }

    /// The cell of each frame, with any duration of its own; `None` if a texture was not found.
    fn cells(
        &self,
        sheet: &Sheet,
        textures: &HashMap<&str, TextureCells>,
        missing: &mut BTreeSet<String>,
    ) -> Option<Vec<(usize, Option<Time>)>> {
        let mut cells = Vec::new();
        if let PhaserFrames::Texture(key) = &self.frames {
            cells.extend(textures.get(key.as_str())?.numbers.clone().map(|cell| (cell, None)));
            cells.sort_by(|&(a, _), &(b, _)| words::natural_order(&sheet.cells[a].name, &sheet.cells[b].name));
        }
        for (key, frame) in self.keyed_frames() {
            let texture = textures.get(key)?;
            let mut cell = texture.numbers.start;
            if let Some(name) = frame.name() {
                match texture.named.get(without_image_extension(name)) {
                    Some(&named) => cell = named,
                    None => {
                        missing.insert(format!("{key}/{name}"));
                    }
                }
            } else if let Some(&named) = texture.named.get("0") {
                cell = named;
            }
            cells.push((cell, frame.duration.and_then(JsonNumber::millis)));
        }
        Some(cells)
    }

    fn sequence(&self, frames: &[(usize, Option<Time>)]) -> Sequence {
        let share_of_duration = || Some(self.duration?.millis()?.times(Time::new(1, frames.len() as u64)));
        let period = self.frame_rate.and_then(JsonNumber::period).or_else(share_of_duration);
        let period = period.unwrap_or(Time::new(1, DEFAULT_RATE));
        // A frame's own duration replaces the period. Older versions of Phaser added the two.
        let steps = frames.iter().map(|&(cell, duration)| Step { cell, hold: duration.unwrap_or(period) });
        Sequence::new(&self.key.0, steps.collect())
    }

    /// Applies `repeat`, `repeatDelay` and `yoyo`. A yoyo that pauses or ends is no plain ping-pong, and is unrolled.
    fn apply_repeats(&self, sequence: &mut Sequence) -> Option<UnrolledPingPong> {
        let repeats = self.repeat.unwrap_or_default().0;
        sequence.plays = (repeats >= 0.0).then(|| (repeats as u32).saturating_add(1));
        let delay = self.repeat_delay.and_then(JsonNumber::millis).filter(|_| repeats != 0.0);
        let steps_one_way = sequence.steps.len();
        if !self.yoyo.unwrap_or_default().0 {
            // Phaser shows the last frame, waits, and then counts that frame's time again.
            if let Some((last, delay)) = sequence.steps.last_mut().zip(delay) {
                last.hold = last.hold * 2 + delay;
            }
            return None;
        }

        let first = *sequence.steps.first()?;
        sequence.direction = Direction::PingPong;
        let mut play = sequence.cycle();
        // The next play begins with the first frame too, so that frame's time also counts twice.
        play.extend(delay.map(|delay| Step { hold: first.hold + delay, ..first }));
        let is_within_limit = |plays: &u32| limits::STEPS.check(u64::from(*plays) * play.len() as u64 + 1).is_ok();
        match sequence.plays.filter(is_within_limit) {
            Some(plays) => {
                sequence.steps = play.repeat(plays as usize);
                // No delay follows the last play.
                if delay.is_some() {
                    sequence.steps.pop();
                }
                sequence.steps.push(first);
                sequence.plays = Some(1);
            }
            None if delay.is_some() => sequence.steps = play,
            None => return None,
        }
        sequence.direction = Direction::Forward;
        Some(UnrolledPingPong { steps_one_way, direction: Direction::PingPong })
    }
}

impl PhaserFrame {
    /// Its name, unless it asks only for the texture's first frame, which any texture has.
    fn name(&self) -> Option<&str> {
        let name = self.frame.as_ref()?.0.as_str();
        (!["", "0", WHOLE_IMAGE].contains(&name)).then_some(name)
    }
}
