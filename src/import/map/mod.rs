//! Levels from map editors: Tiled and LDtk.

mod builder;
mod ldtk;
mod picture;
mod tiled;

use std::io;

use serde::de::DeserializeOwned;

#[cfg(feature = "golden")]
pub(super) use self::tiled::gist_of_tileset;
use super::{
    FileClass, ReadRequest, Reading, Refusal, UnreadFormat,
    json::syntax::{self, JsonNumber},
    text,
};
use crate::base::{Affine, Error, ErrorKind, InFile, Result, Text, Vec2, limits};

const INCOMPLETE: UnreadFormat =
    UnreadFormat { name: "broken map", advice: "a file that it needs is missing; name the map to see which" };

pub(super) fn read_tiled(request: &ReadRequest) -> Reading {
    tiled::read(request).map_err(|error| {
        // Translation memories are `.tmx` too.
        let is_translation = request.text().is_ok_and(|text| text.body.contains("<tmx"));
        if is_translation { Refusal::unrelated(error) } else { refusal(error) }
    })
}

pub(super) fn read_world(request: &ReadRequest) -> Reading {
    tiled::read_world(request).map_err(|error| {
        // Robot simulators and games have `.world` files too.
        let is_ours = |text: Text| ["\"maps\"", "\"patterns\""].iter().any(|key| text.body.contains(key));
        if request.text().is_ok_and(is_ours) { refusal(error) } else { Refusal::unrelated(error) }
    })
}

pub(super) fn read_ldtk(request: &ReadRequest) -> Reading {
    ldtk::read(request, request.level).map_err(refusal)
}

/// An editor opens a map whose art is missing, so that is no fault of the map.
fn refusal(error: Error) -> Refusal {
    let is_incomplete = error.kind() == ErrorKind::Io(io::ErrorKind::NotFound);
    Refusal::new(if is_incomplete { FileClass::Unread(INCOMPLETE) } else { FileClass::Faulty }, error)
}

/// Mirrors a box of this size within itself: left to right, top to bottom, or both.
fn mirror(flips: [bool; 2], size: Vec2) -> Affine {
    let flipped = Vec2::from(flips.map(f64::from));
    Affine::scale_and_shift(Vec2::ONE - flipped * 2.0, flipped * size)
}

/// Parses one of a map's JSON files. Its numbers take little memory, so only its objects are counted.
fn parse_json<T: DeserializeOwned>(text: &Text) -> Result<T> {
    limits::VALUES.check(text::count(&text.body, b"{")).in_file(&text.path)?;
    syntax::parse(text)
}

/// Keeps a number from a file within a range in which sums and products of such numbers stay finite.
fn bounded(number: f64) -> f64 {
    const LARGEST: f64 = 1e9;
    number.clamp(-LARGEST, LARGEST)
}

/// Two numbers from a file, each [`bounded`].
fn vector(x: JsonNumber, y: JsonNumber) -> Vec2 {
    Vec2::new(x.0, y.0).map(bounded)
}

/// An opacity from a file, which is 1 if it is not given.
fn opacity(written: Option<JsonNumber>) -> f64 {
    written.map_or(1.0, |opacity| opacity.0.clamp(0.0, 1.0))
}
