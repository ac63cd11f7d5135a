//! TexturePacker's JSON and its relatives: hash, array, Phaser, Pixi, Flash and Animate, and Aseprite's.

use std::{
    collections::{HashMap, HashSet},
    fmt,
    marker::PhantomData,
    path::Path,
};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::Value;

use super::{
    aseprite_json::{self, Slice, Tag},
    atlas::Atlas,
    json_outline::Outline,
    page::PageRequest,
    region::{Region, Turn},
    text::{self, Place},
};
use crate::{
    base::{Diagnostic, Files, InFile, Result, Text, Time, limits},
    sheet::Sheet,
};

/// A whole file, or one of the `textures` of a Phaser multi-atlas.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Pack {
    frames: Entries<Frame>,
    textures: Vec<Pack>,
    image: Option<String>,
    size: Option<Sides>,
    scale: Plain,
    animations: Entries<Vec<String>>,
    meta: Meta,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta {
    app: String,
    image: Option<String>,
    size: Option<Sides>,
    scale: Plain,
    related_multi_packs: Vec<String>,
    #[serde(rename = "frameTags")]
    tags: Vec<Tag>,
    slices: Vec<Slice>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a frame")]
struct Frame {
    filename: Option<Plain>,
    frame: Bounds,
    #[serde(default)]
    rotated: bool,
    trimmed: Option<bool>,
    sprite_source_size: Option<Trim>,
    source_size: Option<Sides>,
    anchor: Option<Point>,
    pivot: Option<Point>,
    duration: Option<f64>,
    /// Our own sheets add it where whole milliseconds cannot tell the time.
    exact_seconds: Option<String>,
    triangles: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "x, y, w and h")]
pub(super) struct Bounds {
    pub x: f64,
    pub y: f64,
    pub w: f64,
    pub h: f64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "x and y")]
struct Trim {
    x: f64,
    y: f64,
    w: Option<f64>,
    h: Option<f64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "x and y")]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "w and h")]
struct Sides {
    w: f64,
    h: f64,
}

impl Sides {
    fn sides(self) -> [f64; 2] {
        [self.w, self.h]
    }
}

/// A string without its quotes, or a number as written.
#[derive(Default, Deserialize)]
#[serde(from = "Value")]
struct Plain(String);

impl From<Value> for Plain {
    fn from(value: Value) -> Self {
        Self(value.as_str().map_or_else(|| value.to_string(), String::from))
    }
}

/// An object's entries in the file's order, repeated keys included; or an array's, with empty keys.
struct Entries<T>(Vec<(String, T)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collect<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Collect<T> {
            type Value = Vec<(String, T)>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object or an array")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect()
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| items.next_element().transpose()).map(|item| Ok((String::new(), item?))).collect()
            }
        }

        deserializer.deserialize_any(Collect(PhantomData)).map(Self)
    }
}

pub(super) fn values(body: &str) -> u64 {
    text::count(body, b",[{")
}

pub(super) fn is_sheet(text: &Text) -> Result<bool> {
    match parse(text) {
        Err(_) if is_settings(&text.body) => Ok(false),
        root => root.map(|root: Outline| root.is_atlas()),
    }
}

/// Whether JSON that does not parse is like `tsconfig.json`: it stumbles on a comment or a last comma, and has no frames.
fn is_settings(body: &str) -> bool {
    let Err(error) = serde_json::from_str::<IgnoredAny>(body) else { return false };
    let line = body.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let is_tolerated = ["//", "/*", "}", "]"].iter().any(|start| rest.starts_with(start));
    is_tolerated && error.is_syntax() && !body.contains("\"frames\"")
}

pub(super) fn read(text: &Text, files: &Files) -> Result<Sheet> {
    let mut first = parse_pack(text)?;
    let is_aseprite = ["aseprite", "libresprite"].iter().any(|app| first.meta.app.to_lowercase().contains(app))
        || !first.meta.tags.is_empty();
    let mut atlas = Atlas::new(if is_aseprite { "Aseprite JSON" } else { "TexturePacker JSON" }, files);
    if is_aseprite && aseprite_json::restore_order(&mut first.frames.0) {
        atlas.say("the frames are listed out of order, so they are sorted by the numbers in their names");
    }
    let related = related_packs(text, &first, files)?;
    let packs = || [(text, &first)].into_iter().chain(related.iter().map(|(text, pack)| (text, pack)));
    let mut cell_named = HashMap::new();
    for (text, pack) in packs() {
        let pages = if pack.textures.is_empty() { std::slice::from_ref(pack) } else { &pack.textures };
        for page in pages {
            add_page(&mut atlas, text, page, pages.len() == 1, is_aseprite, &mut cell_named)?;
        }
    }
    if is_aseprite {
        return aseprite_json::finish(atlas, text, &first.meta.tags, &first.meta.slices);
    }
    // Each pack of a set may repeat the same animations.
    let mut seen = HashSet::new();
    for (text, pack) in packs() {
        for (name, frames) in pack.animations.0.iter().filter(|&animation| seen.insert(animation)) {
            let cells = frames.iter().map(|frame| {
                cell_named.get(frame).copied().ok_or_else(|| {
                    let problem = Place::Quoted(text, frame).problem(format!("`{name}` plays a frame that is missing"));
                    problem.with_hint(format!("if `{frame}` is in another pack, list that in `related_multi_packs`"))
                })
            });
            atlas.add_sequence(atlas.sheet.sequence_of(name, cells.collect::<Result<Vec<_>, _>>()?))?;
        }
    }
    Ok(atlas.finish_by_names())
}

/// The other packs of a set. Each lists all the rest, so one level finds them.
fn related_packs(text: &Text, first: &Pack, files: &Files) -> Result<Vec<(Text, Pack)>> {
    let identity = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.into());
    let mut seen = HashSet::from([identity(&text.path)]);
    let (mut packs, mut all_values) = (Vec::new(), values(&text.body));
    for name in &first.meta.related_multi_packs {
        let path = files.resolve(text.path.parent().unwrap_or(Path::new("")), name)?;
        if seen.insert(identity(&path)) {
            let text = text::read(&path, files)?;
            all_values += values(&text.body);
            limits::VALUES.check(all_values)?;
            let pack = parse_pack(&text)?;
            packs.push((text, pack));
        }
    }
    Ok(packs)
}

fn add_page(
    atlas: &mut Atlas,
    text: &Text,
    pack: &Pack,
    single: bool,
    is_aseprite: bool,
    cell_named: &mut HashMap<String, usize>,
) -> Result<()> {
    let image = pack.image.as_deref().or(pack.meta.image.as_deref());
    let size = pack.size.or(pack.meta.size).map(Sides::sides);
    let place = Place::Quoted(text, image.unwrap_or("meta"));
    let page = atlas.find_page(&PageRequest { place, image, size, single, premultiplied: false })?;
    let scale = [&pack.scale, &pack.meta.scale].into_iter().find_map(|scale| text::number(&scale.0));
    if let Some(scale) = scale.filter(|&scale| scale != 1.0) {
        atlas.say(format!("the atlas was exported at scale {scale}; its pixels are shown as stored"));
    }
    for (key, frame) in &pack.frames.0 {
        let name = frame.filename.as_ref().filter(|_| key.is_empty()).map_or(key, |name| &name.0);
        let region = frame.region(is_aseprite);
        let cell = atlas.add(name, page, &region, &Place::Quoted(text, name))?;
        cell.pivot = frame.anchor.or(frame.pivot).map(|Point { x, y }| region.point_at([x, y]));
        cell.duration = frame.duration().filter(|&time| time > Time::ZERO);
        if frame.triangles.is_some() {
            atlas.say_polygons();
        }
        cell_named.entry(name.clone()).or_insert(atlas.sheet.cells.len() - 1);
    }
    Ok(())
}

impl Frame {
    fn duration(&self) -> Option<Time> {
        let millis = self.duration?;
        // If the two disagree, `duration` has been edited.
        let exact = self.exact_seconds.as_deref().and_then(Time::from_decimal);
        let exact = exact.filter(|exact| (exact.millis() - millis).abs() < 1.0);
        exact.or_else(|| Some(Time::from_decimal(&millis.to_string())?.times(Time::from_millis(1))))
    }

    fn region(&self, is_aseprite: bool) -> Region {
        let Bounds { x, y, w, h } = self.frame;
        // Aseprite's inner padding is inside `frame`, and shows only as its excess over `spriteSourceSize`.
        let excess = self.sprite_source_size.and_then(|trim| Some([w - trim.w?, h - trim.h?]));
        let padding = excess.filter(|&[across, down]| is_aseprite && across == down && across % 2.0 == 0.0);
        let padding = padding.map_or(0.0, |[across, _]| across.max(0.0) / 2.0);
        Region {
            corner: [x + padding, y + padding],
            size: [w - 2.0 * padding, h - 2.0 * padding],
            turn: Turn::clockwise_if(self.rotated),
            offset: self.sprite_source_size.map_or([0.0; 2], |trim| [trim.x, trim.y]),
            untrimmed: self.source_size.filter(|_| self.trimmed != Some(false)).map(Sides::sides),
            ..Region::default()
        }
    }
}

/// Parses twice: to tell an atlas from other JSON, and then into types, whose errors have places.
fn parse_pack(text: &Text) -> Result<Pack> {
    let root: Outline = parse(text)?;
    if !root.is_atlas() {
        let problem = Diagnostic::new("this JSON is not a sprite atlas: it has no `frames` with a `frame` in each");
        return Err(problem.with_hint("export as \"JSON (Hash)\" or \"JSON (Array)\"").in_file(&text.path).into());
    }
    limits::NESTING.check(root.depth).in_file(&text.path)?;
    parse(text)
}

fn parse<T: DeserializeOwned>(text: &Text) -> Result<T> {
    serde_json::from_str(&text.body).map_err(|error| {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        // The parser's own limit is above ours.
        let too_deep = limits::NESTING.refusal("this");
        let message = if message == "recursion limit exceeded" {
            too_deep
        } else {
            message.replace("expected f64", "expected a number")
        };
        text::syntax_error(text, &message, [error.line(), error.column()], char::len_utf8)
    })
}
