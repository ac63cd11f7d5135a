//! TexturePacker's JSON and its relatives: hash, array, Phaser, Pixi, Flash and Animate, and Aseprite's.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use serde::{Deserialize, de::IgnoredAny};
use serde_json_lenient::Value;

use super::syntax::{self, Entries, JsonBool, JsonNumber, JsonText};
use crate::{
    base::{Diagnostic, Files, NoteKind, Result, Text, Time, file_names::folder_of, limits},
    import::{
        ReadRequest, Reading, Refusal,
        aseprite_json::{self, ExportMeta, ExportedLayer, ExportedSlice, ExportedTag},
        atlas::Atlas,
        mask::Mask,
        page::{AtlasPage, PageRequest},
        region::{AtlasRegion, Turn},
        text::{self, Place},
    },
    sheet::Sheet,
};

/// A whole file, or one of the `textures` of a Phaser multi-atlas.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Pack {
    frames: Option<Entries<PackedFrame>>,
    textures: Vec<Pack>,
    image: Option<String>,
    size: Option<JsonSize>,
    scale: JsonText,
    animations: Entries<Vec<String>>,
    meta: PackMeta,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PackMeta {
    app: String,
    image: Option<String>,
    size: Option<JsonSize>,
    scale: JsonText,
    related_multi_packs: Vec<String>,
    #[serde(rename = "frameTags")]
    tags: Vec<ExportedTag>,
    layers: Vec<ExportedLayer>,
    slices: Vec<ExportedSlice>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a frame")]
struct PackedFrame {
    filename: Option<JsonText>,
    /// Its corner on the page, and its size when upright.
    frame: JsonRect,
    #[serde(default)]
    rotated: JsonBool,
    trimmed: Option<JsonBool>,
    sprite_source_size: Option<TrimRect>,
    source_size: Option<JsonSize>,
    anchor: Option<JsonPoint>,
    pivot: Option<JsonPoint>,
    /// In milliseconds.
    duration: Option<JsonNumber>,
    /// Our own sheets add it where whole milliseconds cannot tell the time.
    exact_seconds: Option<String>,
    /// The corners of its polygon, on the page.
    #[serde(default, rename = "verticesUV")]
    vertices: Vec<[JsonNumber; 2]>,
    #[serde(default)]
    triangles: Vec<[JsonNumber; 3]>,
}

/// A rectangle, by its top-left corner and its size.
#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "x, y, w and h")]
pub struct JsonRect {
    pub x: JsonNumber,
    pub y: JsonNumber,
    pub w: JsonNumber,
    pub h: JsonNumber,
}

/// The part of the untrimmed frame that was kept. Some exporters leave out its size.
#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "x and y")]
struct TrimRect {
    x: JsonNumber,
    y: JsonNumber,
    w: Option<JsonNumber>,
    h: Option<JsonNumber>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "x and y")]
pub struct JsonPoint {
    pub x: JsonNumber,
    pub y: JsonNumber,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "w and h")]
struct JsonSize {
    w: JsonNumber,
    h: JsonNumber,
}

impl JsonSize {
    fn sides(self) -> [f64; 2] {
        [self.w.0, self.h.0]
    }
}

pub fn read(request: &ReadRequest) -> Reading {
    let files = request.files;
    let text = &request.descriptor(syntax::values)?;
    let mut first = parse_pack(text)?;
    let is_aseprite = first.meta.is_aseprite();
    let mut atlas = Atlas::new(files);
    if is_aseprite
        && let Some(frames) = &mut first.frames
        && aseprite_json::restore_order(&mut frames.0)
    {
        atlas.sheet.add_note(
            NoteKind::Guessed,
            "the frames are listed out of order, so they are sorted by the numbers in their names",
        );
    }
    let related = related_packs(text, &first, files)?;
    let mut packs = vec![(text, &first)];
    packs.extend(related.iter().map(|(text, pack)| (text, pack)));

    // One for each cell, with the name that the file gives it.
    let mut frames = Vec::new();
    for &(text, pack) in &packs {
        let pages = pack.pages();
        for page in pages {
            let image = find_image(&mut atlas, text, page, pages.len() == 1)?;
            add_frames(&mut atlas, text, page, image, is_aseprite)?;
            frames.extend(page.named_frames());
        }
    }
    if is_aseprite {
        let PackMeta { tags, layers, slices, .. } = &first.meta;
        let is_grid = frames.iter().any(|(_, frame)| frame.is_grid_tile());
        let names = frames.iter().map(|&(name, _)| name).collect();
        atlas.sheet.format = "Aseprite JSON";
        return Ok(aseprite_json::finish(atlas, &ExportMeta { text, names, is_grid, tags, layers, slices }, request)?);
    }
    add_animations(&mut atlas, &packs, &frames)?;
    Ok(atlas.finish_by_names())
}

/// Only the frames of one file, as a game engine takes them. If it has one page, that may be given as `image`.
pub fn read_frames(text: &Text, image: Option<&Path>, files: &Files) -> Result<Sheet> {
    let pack = parse_pack(text)?;
    let mut atlas = Atlas::new(files);
    let pages = pack.pages();
    for page in pages {
        let image = match image {
            Some(image) if pages.len() == 1 => atlas.pages.at(image)?,
            _ => find_image(&mut atlas, text, page, pages.len() == 1)?,
        };
        add_frames(&mut atlas, text, page, image, pack.meta.is_aseprite())?;
    }
    Ok(atlas.finish())
}

fn parse_pack(text: &Text) -> Result<Pack, Refusal> {
    match syntax::parse::<Pack>(text) {
        Ok(pack) if pack.is_atlas() => return Ok(pack),
        Err(error) if has_shape_of_atlas(text)? => return Err(error.into()),
        _ => {}
    }
    let problem = Diagnostic::new("this JSON is not a sprite atlas: it has no `frames` with a `frame` in each");
    Err(Refusal::unrelated(problem.with_hint("export as \"JSON (Hash)\" or \"JSON (Array)\"").in_file(&text.path)))
}

/// [`Pack::is_atlas`] for JSON that is not a valid pack. It tells a faulty atlas from a file of another kind.
fn has_shape_of_atlas(text: &Text) -> Result<bool> {
    // A game's other data may be large, and need not be held in memory to be ruled out.
    if !text.body.contains("\"frames\"") && syntax::parse::<IgnoredAny>(text).is_ok() {
        return Ok(false);
    }
    let root = syntax::parse_any(text)?;
    let frames = root.get("frames").unwrap_or(&root["textures"][0]["frames"]);
    let first_frame = match frames {
        Value::Null => return Ok(false),
        Value::Object(entries) => entries.values().next(),
        _ => frames.get(0),
    };
    Ok(first_frame.is_some_and(|first| first["frame"].is_object()) || root["meta"]["image"].is_string())
}

/// The other packs of a set. Each lists all the rest, so one level finds them.
fn related_packs(text: &Text, first: &Pack, files: &Files) -> Result<Vec<(Text, Pack)>> {
    let mut packs = Vec::new();
    if first.meta.related_multi_packs.is_empty() {
        return Ok(packs);
    }
    let mut seen = HashSet::from([files.identity(&text.path)]);
    let mut values = syntax::values(&text.body);
    for name in &first.meta.related_multi_packs {
        let path = files.resolve(folder_of(&text.path), name)?;
        if seen.insert(files.identity(&path)) {
            let text = text::read(&path, files)?;
            values += syntax::values(&text.body);
            limits::VALUES.check(values)?;
            let pack = parse_pack(&text)?;
            packs.push((text, pack));
        }
    }
    Ok(packs)
}

/// The image of a page, which may be the `single` one of its file.
fn find_image(atlas: &mut Atlas, text: &Text, pack: &Pack, single: bool) -> Result<AtlasPage> {
    let image = pack.image.as_deref().or(pack.meta.image.as_deref());
    let size = pack.size.or(pack.meta.size).map(JsonSize::sides);
    let place = Place::Quoted(text, image.unwrap_or("meta"));
    atlas.find_page(&PageRequest { place, image, size, single, premultiplied: false })
}

/// Adds a cell for each frame of a page.
fn add_frames(atlas: &mut Atlas, text: &Text, pack: &Pack, page: AtlasPage, is_aseprite: bool) -> Result<()> {
    let scales = [pack.scale.0.as_str(), pack.meta.scale.0.as_str()];
    atlas.note_scale(scales.into_iter().find(|scale| text::number(scale).is_some()));
    for (name, frame) in pack.named_frames() {
        let place = Place::Quoted(text, name);
        let mut region = if is_aseprite { frame.aseprite_region() } else { frame.region() };
        region.mask = frame.mask().map_err(|why| place.problem(format!("frame `{name}`: {why}")))?;
        let cell = atlas.add(name, page, &region, &place)?;
        cell.pivot = frame.anchor.or(frame.pivot).map(|point| region.point_at([point.x.0, point.y.0]));
        cell.duration = frame.duration().filter(|&time| time > Time::ZERO);
    }
    Ok(())
}

/// Adds Pixi's `animations`, which list frames by name.
fn add_animations(atlas: &mut Atlas, packs: &[(&Text, &Pack)], frames: &[(&str, &PackedFrame)]) -> Result<()> {
    let mut cell_named = HashMap::new();
    for (cell, &(name, _)) in frames.iter().enumerate() {
        cell_named.entry(name).or_insert(cell);
    }
    let mut seen = HashSet::new();
    for (text, pack) in packs {
        for animation in &pack.animations.0 {
            // Each pack of a set may repeat the same animations.
            if !seen.insert(animation) {
                continue;
            }
            let (name, frame_names) = animation;
            let mut cells = Vec::new();
            for frame in frame_names {
                let Some(&cell) = cell_named.get(frame.as_str()) else {
                    let problem = Place::Quoted(text, frame).problem(format!("`{name}` plays a frame that is missing"));
                    let hint = format!("if `{frame}` is in another pack, list that in `related_multi_packs`");
                    return Err(problem.with_hint(hint).into());
                };
                cells.push(cell);
            }
            atlas.add_sequence(atlas.sheet.sequence_of(name, cells))?;
        }
    }
    Ok(())
}

impl Pack {
    /// Whether it has frames, or at least a place for them and an image.
    fn is_atlas(&self) -> bool {
        let frames = self.frames.as_ref().or(self.pages()[0].frames.as_ref());
        frames.is_some_and(|frames| !frames.0.is_empty() || self.meta.image.is_some())
    }

    /// At least one.
    fn pages(&self) -> &[Self] {
        if self.textures.is_empty() { std::slice::from_ref(self) } else { &self.textures }
    }

    /// A frame's name is its key in a hash, and its `filename` in an array.
    fn named_frames(&self) -> impl Iterator<Item = (&str, &PackedFrame)> {
        let entries = self.frames.iter().flat_map(|frames| &frames.0);
        entries.map(|(key, frame)| match &frame.filename {
            Some(name) if key.is_empty() => (name.0.as_str(), frame),
            _ => (key.as_str(), frame),
        })
    }
}

impl PackMeta {
    fn is_aseprite(&self) -> bool {
        let app = self.app.to_lowercase();
        app.contains("aseprite") || app.contains("libresprite") || !self.tags.is_empty()
    }
}

impl PackedFrame {
    fn duration(&self) -> Option<Time> {
        let millis = self.duration?.0;
        let exact = self.exact_seconds.as_deref().and_then(Time::from_decimal);
        // If the two disagree, `duration` has been edited.
        let exact = exact.filter(|exact| (exact.millis() - millis).abs() < 1.0);
        exact.or_else(|| self.duration?.millis())
    }

    fn region(&self) -> AtlasRegion {
        let is_trimmed = self.trimmed.is_none_or(|trimmed| trimmed.0);
        AtlasRegion {
            corner: [self.frame.x.0, self.frame.y.0],
            size: [self.frame.w.0, self.frame.h.0],
            turn: Turn::clockwise_if(self.rotated.0),
            offset: self.sprite_source_size.map_or([0.0; 2], |trim| [trim.x.0, trim.y.0]),
            untrimmed: self.source_size.filter(|_| is_trimmed).map(JsonSize::sides),
            ..AtlasRegion::default()
        }
    }

    fn aseprite_region(&self) -> AtlasRegion {
        let mut region = self.region();
        if self.is_grid_tile() {
            region.offset = [0.0; 2];
        }
        // Inner padding is inside `frame`, and shows only as its excess over `spriteSourceSize`.
        if let Some([kept_width, kept_height]) = self.kept_size() {
            let excess = self.frame.w.0 - kept_width;
            if excess > 0.0 && excess % 2.0 == 0.0 && excess == self.frame.h.0 - kept_height {
                region.corner = region.corner.map(|start| start + excess / 2.0);
                region.size = [kept_width, kept_height];
            }
        }
        region
    }

    fn kept_size(&self) -> Option<[f64; 2]> {
        let trim = self.sprite_source_size?;
        Some([trim.w?.0, trim.h?.0])
    }

    /// Whether this is a tile of Aseprite's Split Grid, other than the one at the sprite's corner.
    ///
    /// Such a tile's `sourceSize` is its own, but its `spriteSourceSize` gives its place in the whole sprite.
    fn is_grid_tile(&self) -> bool {
        let is_moved = self.sprite_source_size.is_some_and(|trim| trim.x.0 != 0.0 || trim.y.0 != 0.0);
        is_moved && self.source_size.is_some_and(|size| Some(size.sides()) == self.kept_size())
    }

    fn mask(&self) -> Result<Option<Mask>, String> {
        if self.triangles.as_flattened().iter().any(|number| number.0 < 0.0 || number.0.fract() != 0.0) {
            return Err("`triangles` must hold vertex numbers".into());
        }
        let vertices: Vec<_> = self.vertices.iter().map(|&[x, y]| [x.0, y.0]).collect();
        let triangles: Vec<_> = self.triangles.iter().map(|corners| corners.map(|number| number.0 as usize)).collect();
        Mask::new(&vertices, &triangles)
    }
}
