//! Levels from map editors: Tiled and LDtk.

mod builder;
mod ldtk;
mod tiled;

use std::{io, path::Path};

use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{
    FileClass, ReadRequest, UnreadFormat,
    json::{syntax, syntax::JsonNumber},
    text,
};
use crate::{
    base::{Affine, ErrorKind, Files, InFile, Result, Text, Vec2, file_names::extension, limits},
    sheet::Sheet,
};

const TOO_LARGE: UnreadFormat =
    UnreadFormat { name: "very large map", advice: "name it with a crop, or show it through a scene's camera" };
const INCOMPLETE: UnreadFormat =
    UnreadFormat { name: "incomplete map", advice: "a file that it needs is missing; name the map to see which" };

/// Whether this is a map: by its name, or for the `.json` that Tiled also writes, by what it holds.
pub(crate) fn is_map(path: &Path, files: &Files) -> bool {
    match extension(path).as_str() {
        "tmx" | "tmj" | "ldtk" => true,
        "json" => text::read(path, files).is_ok_and(|text| is_tiled_json(&text)),
        _ => false,
    }
}

fn is_tiled_json(text: &Text) -> bool {
    /// What only a map has at its top level.
    #[derive(Deserialize)]
    #[expect(dead_code, reason = "it only has to parse")]
    struct MapKeys {
        orientation: String,
        tilewidth: IgnoredAny,
        tilesets: Vec<IgnoredAny>,
        layers: Vec<IgnoredAny>,
    }
    text.body.contains("\"tilewidth\"") && parse_json::<MapKeys>(text).is_ok()
}

/// Reads a map. Of an LDtk project it reads every level, unless `level` names one.
pub(crate) fn read(request: &ReadRequest, level: Option<&str>) -> Result<Sheet> {
    let sheet = if has_levels(request.path) { ldtk::read(request, level) } else { tiled::read(request) };
    sheet.in_file(request.path)
}

/// What a search takes a map for. One that its editor opens, but that gives no picture, is listed as left out.
pub(super) fn classify(path: &Path, files: &Files) -> FileClass {
    // Translation memories are `.tmx` too.
    if extension(path) == "tmx" && text::read(path, files).is_ok_and(|text| text.body.contains("<tmx")) {
        return FileClass::Other;
    }
    let is_too_large = |sheet: &Sheet| {
        let mut sizes = sheet.cells[..sheet.maps.len()].iter().map(|cell| cell.size);
        sizes.any(|size| limits::picture(size.width.into(), size.height.into()).is_err())
    };
    match read(&ReadRequest::whole_file(path, files), None) {
        Ok(sheet) if is_too_large(&sheet) => FileClass::Unread(TOO_LARGE),
        Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::NotFound) => FileClass::Unread(INCOMPLETE),
        _ => FileClass::Sheet,
    }
}

/// Whether this is the name of a file that holds several levels.
pub(crate) fn has_levels(path: &Path) -> bool {
    extension(path) == "ldtk"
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
