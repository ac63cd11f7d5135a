//! Sheets that are described in JSON. A file's keys tell which format it is in.

mod animate;
mod createjs;
mod frame_grid;
mod phaser;
pub(super) mod syntax;
mod texture_packer;
mod web;

use serde::de::IgnoredAny;
use serde_json_lenient::Value;

use self::syntax::Entries;
pub(super) use self::{
    syntax::values,
    texture_packer::{JsonPoint, JsonRect},
};
use super::{FileClass, UnreadFormat};
use crate::{
    base::{Files, Result, Text, Time},
    sheet::Sheet,
};

/// The kinds of JSON file that are told apart.
#[derive(Clone, Copy)]
enum JsonFormat {
    Animate,
    /// The parts that an Animate timeline puts together.
    Spritemap,
    PhaserAnimations,
    CreateJs,
    Skeleton(UnreadFormat),
    /// TexturePacker's, or no sheet at all.
    Other,
}

impl JsonFormat {
    fn of(text: &Text) -> Result<Self> {
        // Looking for a key is many times quicker than parsing, and rules out most files.
        let mentions = |key: &str| text.body.contains(&format!("\"{key}\""));
        if ["TL", "TIMELINE", "SPRITES"].into_iter().any(mentions) {
            // These files are large, so only their outermost keys are kept.
            let outermost: Entries<IgnoredAny> = syntax::parse(text).unwrap_or_default();
            for (key, _) in &outermost.0 {
                match key.as_str() {
                    "AN" | "ANIMATION" => return Ok(Self::Animate),
                    "ATLAS" => return Ok(Self::Spritemap),
                    _ => {}
                }
            }
        }
        if !["anims", "images", "bones", "armature"].into_iter().any(mentions) {
            return Ok(Self::Other);
        }
        // What is wrong with a file that does not parse is said when it is tried as an atlas.
        let root = syntax::parse_any(text).unwrap_or_default();
        let first_animation = &root["anims"][0];
        let frames = &root["frames"];
        Ok(if first_animation["key"].is_string() && !first_animation["frames"].is_null() {
            Self::PhaserAnimations
        } else if root["images"][0].is_string() && (frames[0].is_array() || is_scalar(&frames["width"])) {
            Self::CreateJs
        } else if root["bones"].is_array() && (root["skeleton"].is_object() || root["slots"].is_array()) {
            Self::Skeleton(UnreadFormat::SPINE)
        } else if root["armature"][0].is_object() {
            Self::Skeleton(UnreadFormat::DRAGON_BONES)
        } else {
            Self::Other
        })
    }
}

/// Whether it is a number, or text that may be one. In an atlas, a frame with the name `width` is an object.
fn is_scalar(value: &Value) -> bool {
    value.is_number() || value.is_string()
}

/// What a search should take the file for.
pub(super) fn classify(text: &Text) -> Result<FileClass> {
    Ok(match JsonFormat::of(text)? {
        JsonFormat::Animate | JsonFormat::PhaserAnimations | JsonFormat::CreateJs => FileClass::Sheet,
        JsonFormat::Spritemap => FileClass::Other,
        JsonFormat::Skeleton(format) => FileClass::Unread(format),
        JsonFormat::Other => FileClass::sheet_if(texture_packer::is_sheet(text)?),
    })
}

pub(super) fn read(text: &Text, files: &Files) -> Result<Sheet> {
    match JsonFormat::of(text)? {
        JsonFormat::Animate => animate::read(text, files),
        JsonFormat::Spritemap => animate::read_spritemap(text, files),
        JsonFormat::PhaserAnimations => phaser::read(text, files),
        JsonFormat::CreateJs => createjs::read(text, files),
        JsonFormat::Skeleton(format) => Err(format.error()),
        JsonFormat::Other => texture_packer::read(text, files),
    }
}

/// A step's time multiplied by `slowness`, but at least a microsecond, since a product may round to nothing.
fn slowed(hold: Time, slowness: Time) -> Time {
    hold.times(slowness).max(Time::new(1, 1_000_000))
}
