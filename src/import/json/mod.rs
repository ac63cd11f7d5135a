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
    texture_packer::{JsonPoint, JsonRect, read as read_atlas},
};
use super::{Format, ReadRequest, Reading};
use crate::base::{Text, Time, limits};

/// The format that a file's keys show. Any that fits no other is tried as an atlas.
pub(super) fn detect(text: &Text) -> Format {
    // Looking for a key is many times quicker than parsing, and rules out most files.
    let mentions = |key: &str| text.body.contains(&format!("\"{key}\""));
    if ["TL", "TIMELINE", "SPRITES", "tilewidth"].into_iter().any(mentions) {
        // These files are large, so only their outermost keys are kept.
        let outermost: Entries<IgnoredAny> = syntax::parse(text).unwrap_or_default();
        let has = |wanted: &str| outermost.0.iter().any(|(key, _)| key == wanted);
        if has("AN") || has("ANIMATION") {
            return Format::Animate;
        } else if has("ATLAS") {
            return Format::AnimateSpritemap;
        } else if ["orientation", "tilewidth", "tilesets", "layers"].into_iter().all(has) {
            return Format::TiledMap;
        } else if has("tilewidth") && has("tilecount") {
            return Format::TiledTileset;
        }
    }
    let is_too_large = || limits::VALUES.check(values(&text.body)).is_err();
    if !["anims", "images", "bones", "armature"].into_iter().any(mentions) || is_too_large() {
        return Format::JsonAtlas;
    }
    let root = syntax::parse_any(text).unwrap_or_default();
    let first_animation = &root["anims"][0];
    let frames = &root["frames"];
    if first_animation["key"].is_string() && !first_animation["frames"].is_null() {
        Format::Phaser
    } else if root["images"][0].is_string() && (frames[0].is_array() || is_scalar(&frames["width"])) {
        Format::CreateJs
    } else if root["bones"].is_array() && (root["skeleton"].is_object() || root["slots"].is_array()) {
        Format::Spine
    } else if root["armature"][0].is_object() {
        Format::DragonBones
    } else {
        Format::JsonAtlas
    }
}

/// Whether it is a number, or text that may be one. In an atlas, a frame with the name `width` is an object.
fn is_scalar(value: &Value) -> bool {
    value.is_number() || value.is_string()
}

pub(super) fn read_animate(request: &ReadRequest) -> Reading {
    Ok(animate::read(&request.descriptor(values)?, request.files)?)
}

pub(super) fn read_spritemap(request: &ReadRequest) -> Reading {
    Ok(animate::read_spritemap(&request.descriptor(values)?, request.files)?)
}

pub(super) fn read_phaser(request: &ReadRequest) -> Reading {
    Ok(phaser::read(&request.descriptor(values)?, request.files)?)
}

pub(super) fn read_createjs(request: &ReadRequest) -> Reading {
    Ok(createjs::read(&request.descriptor(values)?, request.files)?)
}

/// A step's time multiplied by `slowness`, but at least a microsecond, since a product may round to nothing.
fn slowed(hold: Time, slowness: Time) -> Time {
    hold.times(slowness).max(Time::new(1, 1_000_000))
}
