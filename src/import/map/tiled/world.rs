//! Tiled's worlds, which place maps side by side: by a list, or by the numbers in their names.

use std::{
    io,
    path::{Path, PathBuf},
};

use regex_automata::{meta::Regex, util::syntax};
use serde::Deserialize;

use super::{MapFile, level};
use crate::{
    base::{ErrorKind, Result, Text, Vec2, file_names::folder_of, limits},
    import::{
        Format, ReadRequest,
        json::syntax::JsonNumber,
        map::{bounded, builder::MapArt, parse_json, vector},
        picture,
        text::Place,
    },
    sheet::{Sheet, notes::quoted},
};

/// The most memory for one compiled pattern. A pattern for file names takes a few hundred bytes.
const PATTERN_BYTES: usize = 64 << 10;

#[derive(Default, Deserialize)]
#[serde(default)]
struct TiledWorld {
    maps: Vec<ListedMap>,
    patterns: Vec<MapPattern>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ListedMap {
    file_name: String,
    x: JsonNumber,
    y: JsonNumber,
}

/// Places each map beside the world whose name has two numbers that `regexp` captures.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MapPattern {
    regexp: String,
    multiplier_x: Option<JsonNumber>,
    multiplier_y: Option<JsonNumber>,
    offset_x: JsonNumber,
    offset_y: JsonNumber,
}

pub fn read(request: &ReadRequest) -> Result<Sheet> {
    let text = request.text()?;
    let world: TiledWorld = parse_json(&text)?;
    limits::MAPS.check(world.maps.len() as u64)?;
    limits::PATTERNS.check(world.patterns.len() as u64)?;
    let mut art = MapArt::new(request.files);
    let mut places = Vec::new();
    for map in &world.maps {
        let path = art.locate(request.path, &map.file_name)?;
        if Format::TiledWorld.matches(&path) {
            return Err(Place::Quoted(&text, &map.file_name).problem("a world holds maps, and this is a world").into());
        }
        places.push((path, vector(map.x, map.y)));
    }
    for pattern in &world.patterns {
        places.extend(pattern.places(&text, request)?);
    }

    let mut maps = Vec::new();
    let mut missing = Vec::new();
    for (path, position) in places {
        match MapFile::named(&path, Some((position.map(f64::round), picture::name(&path))), &mut art) {
            Ok(map) => maps.push(map),
            Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::NotFound) => missing.push((path, error)),
            Err(error) => return Err(error),
        }
    }
    if maps.is_empty() {
        let empty = || Place::File(&text).problem("this world has no maps").into();
        return Err(missing.into_iter().next().map_or_else(empty, |(_, error)| error));
    }
    // Tiled shows the rest too.
    if !missing.is_empty() {
        let names = missing.iter().map(|(path, _)| file_name(path));
        art.omit(format!("some maps are not drawn, since their files are missing: {}", quoted(names)));
    }
    let (draft, layers) = level(maps, request, &mut art)?;
    Ok(art.into_sheet(vec![draft], layers))
}

impl MapPattern {
    /// The maps that it matches, and where each goes.
    fn places(&self, world: &Text, request: &ReadRequest) -> Result<Vec<(PathBuf, Vec2)>> {
        let regex = self.regex().map_err(|why| Place::Quoted(world, &self.regexp).problem(why))?;
        let [across, down] = [self.multiplier_x, self.multiplier_y].map(|given| given.unwrap_or(JsonNumber(1.0)));
        let mut captures = regex.create_captures();
        let mut places = Vec::new();
        for path in request.files.list(folder_of(request.path))? {
            let name = file_name(&path);
            regex.captures(&name, &mut captures);
            // A pattern also matches what other programs keep beside a map, such as `map.tmx.import`.
            let is_map = || Format::detect(&ReadRequest::whole_file(&path, request.files)) == Some(Format::TiledMap);
            if !captures.is_match() || !is_map() {
                continue;
            }
            // Tiled takes what is no number for 0.
            let number = |group| name.get(captures.get_group(group)?.range())?.parse::<i32>().ok();
            let numbers = Vec2::from([1, 2].map(|group| f64::from(number(group).unwrap_or(0))));
            let position = numbers * vector(across, down) + vector(self.offset_x, self.offset_y);
            places.push((path, position.map(bounded)));
        }
        Ok(places)
    }

    fn regex(&self) -> Result<Regex, &'static str> {
        let mut builder = Regex::builder();
        // As in Tiled, `\d` and `\w` are ASCII.
        builder.syntax(syntax::Config::new().unicode(false).utf8(false));
        builder.configure(Regex::config().nfa_size_limit(Some(PATTERN_BYTES)).utf8_empty(false));
        let regex = builder.build(&self.regexp).map_err(|_| {
            "this regular expression is faulty or too large, or uses look-around or a back-reference, which are not read"
        })?;
        // The first group is the whole match.
        if regex.captures_len() == 3 { Ok(regex) } else { Err("a pattern must capture two numbers, for x and for y") }
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
