//! Tiled's maps, as <https://doc.mapeditor.org> describes them and as `tmxrasterizer` draws them.

mod data;
mod grid;
mod schema;
mod tileset;
mod xml;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

use self::{
    grid::MapGrid,
    schema::{TileData, TiledLayer, TiledMap, TiledObject, TiledTemplate, TiledTileset},
    tileset::{GlobalId, TileUse, Tileset},
};
use super::{
    bounded,
    builder::{LevelDraft, MapArt, checked_position},
    parse_json,
};
use crate::{
    base::{Affine, Error, Files, InFile, Rect, Result, Rgba, Vec2, limits},
    sheet::{
        Sheet,
        map::{LayerLook, MapTile, TileFrame, TileStyle},
        read::{
            ReadRequest,
            layers::LayerTree,
            text,
            xml_tree::{self, Element},
        },
    },
};

/// An infinite map's picture takes in whole blocks of this many squares a side.
const BLOCK: i32 = 16;

pub(super) fn read(request: &ReadRequest) -> Result<Sheet> {
    let mut map: TiledMap = parse(request.path, request.files, xml::map)?;
    let mut reader = TiledReader {
        path: request.path,
        grid: MapGrid::new(&map)?,
        art: MapArt::new(request.files),
        draft: LevelDraft::named(Sheet::DEFAULT_SEQUENCE),
        tilesets: Vec::new(),
        tileset_files: HashMap::new(),
        templates: HashMap::new(),
        square_styles: FxHashMap::default(),
        square_count: 0,
    };
    for keys in std::mem::take(&mut map.tilesets) {
        reader.tilesets.push((keys.firstgid, TilesetSource::new(keys, request.path, &reader.art)?));
    }
    reader.tilesets.sort_by_key(|&(first_id, _)| first_id);
    // One that cannot be read is reported if a tile needs it. Tiled's own, for automapping, is in no file.
    for number in 0..reader.tilesets.len() {
        let _ = reader.tileset(reader.tilesets[number].1.clone());
    }

    let mut flat = Vec::new();
    let mut tree = LayerTree::default();
    flatten(&map.layers, None, &mut flat, &mut tree)?;
    let chosen = tree.choose(request.layers, request.hide_layers)?;

    // Hidden layers count toward the box too, so that sprites which draw different layers line up.
    let mut occupied = Rect::EMPTY;
    for (layer, choice) in flat.iter().zip(&chosen) {
        let in_layer = |error: String| Error::new(format!("layer `{}`: {error}", choice.name));
        let is_needed = choice.visible || map.infinite;
        let squares = if is_needed { reader.squares(layer.keys).map_err(in_layer)? } else { Vec::new() };
        if map.infinite {
            occupied = squares.iter().map(|square| block_of(square.position)).fold(occupied, Rect::union);
        }
        if !layer.keys.image.is_empty() {
            reader.art.locate(request.path, &layer.keys.image)?;
        }
        if choice.visible {
            reader.add_layer(layer, &choice.name, squares)?;
        }
    }

    let TiledReader { grid, art, mut draft, .. } = reader;
    limits::IMAGE_SIDE.check(map.width.max(map.height).into())?;
    let squares = match map.infinite {
        false => Rect::new(0, 0, map.width, map.height),
        true if occupied.is_empty() => Rect::new(0, 0, 1, 1),
        true => occupied,
    };
    let (before, after) = offset_margins(&flat);
    let bounds = grid.bounds(squares);
    draft.resize(before + bounds.size() + after)?;
    draft.origin = before - bounds.low;
    draft.background = map.backgroundcolor.map(|color| color.0);
    draft.parallax_origin = Vec2::new(map.parallaxoriginx, map.parallaxoriginy).map(bounded);
    Ok(art.into_sheet("a Tiled map", vec![draft], chosen))
}

/// Reads one of Tiled's files, which is JSON or XML whatever its name.
fn parse<T: DeserializeOwned>(path: &Path, files: &Files, from_xml: fn(&Element) -> Result<T>) -> Result<T> {
    let text = text::read(path, files)?;
    if text.body.trim_start().starts_with(['{', '/']) {
        return parse_json(&text);
    }
    limits::VALUES.check(text::count(&text.body, b"<")).in_file(path)?;
    from_xml(&xml_tree::parse(&text)?)
}

/// A layer or a group, with what it inherits.
struct FlatLayer<'a> {
    keys: &'a TiledLayer,
    look: LayerLook,
}

/// Adds layers to both `flat` and `tree`, each group before its children. `group` is the number of the one they are in.
fn flatten<'a>(
    layers: &'a [TiledLayer],
    group: Option<usize>,
    flat: &mut Vec<FlatLayer<'a>>,
    tree: &mut LayerTree,
) -> Result<()> {
    for keys in layers {
        let outer = group.map_or_else(LayerLook::default, |group| flat[group].look);
        let old_offset = if keys.kind == "imagelayer" { Vec2::new(keys.x, keys.y) } else { Vec2::ZERO };
        let offset = Vec2::new(keys.offsetx.unwrap_or(old_offset.x), keys.offsety.unwrap_or(old_offset.y));
        let parallax = Vec2::new(keys.parallaxx.unwrap_or(1.0), keys.parallaxy.unwrap_or(1.0));
        let look = LayerLook {
            offset: outer.offset + offset.map(bounded),
            parallax: (outer.parallax * parallax).map(bounded),
            opacity: outer.opacity * keys.opacity.unwrap_or(1.0).clamp(0.0, 1.0),
            tint: outer.tint.times(keys.tintcolor.map_or(Rgba::WHITE, |tint| tint.0)),
        };
        tree.add(&keys.name, group)?.visible = keys.visible.unwrap_or(true);
        flat.push(FlatLayer { keys, look });
        flatten(&keys.layers, Some(flat.len() - 1), flat, tree)?;
    }
    Ok(())
}

/// How far layers are offset beyond the grid: to the left and top, and to the right and bottom.
fn offset_margins(layers: &[FlatLayer]) -> (Vec2, Vec2) {
    let mut before = Vec2::ZERO;
    let mut after = Vec2::ZERO;
    for layer in layers.iter().filter(|layer| layer.keys.kind != "group") {
        for axis in 0..2 {
            before[axis] = before[axis].max((-layer.look.offset[axis]).ceil());
            after[axis] = after[axis].max(layer.look.offset[axis].ceil());
        }
    }
    (before, after)
}

fn block_of(square: [i32; 2]) -> Rect {
    let [left, top] = square.map(|place| place.div_euclid(BLOCK) * BLOCK);
    Rect::new(left, top, BLOCK as u32, BLOCK as u32)
}

/// Where a tileset is.
#[derive(Clone)]
enum TilesetSource {
    Embedded(Rc<Tileset>),
    File(PathBuf),
}

impl TilesetSource {
    /// `keys` stand in the file `referrer`.
    fn new(keys: TiledTileset, referrer: &Path, art: &MapArt) -> Result<Self> {
        match &keys.source {
            Some(source) => art.locate(referrer, source).map(Self::File),
            None => Ok(Self::Embedded(Rc::new(Tileset::new(keys, referrer.into(), art)?))),
        }
    }
}

/// A template's object, and the first id and the place of the tileset that its tile is from.
struct ObjectTemplate {
    object: TiledObject,
    tileset: Option<(u32, TilesetSource)>,
}

/// Turns one map's layers into tiles.
struct TiledReader<'a> {
    path: &'a Path,
    grid: MapGrid,
    art: MapArt<'a>,
    draft: LevelDraft,
    /// Each with the id of its first tile, in rising order.
    tilesets: Vec<(u32, TilesetSource)>,
    tileset_files: HashMap<PathBuf, Rc<Tileset>>,
    /// By the path that the map gives.
    templates: HashMap<String, Rc<ObjectTemplate>>,
    /// The style for each id that a square has had, with its flags; `None` if there is nothing to draw.
    square_styles: FxHashMap<u32, Option<u32>>,
    /// In all the layers so far, empty ones included.
    square_count: u64,
}

impl TiledReader<'_> {
    /// The squares of a layer that are not empty. Each has its column and row as its position, and its id as its style.
    fn squares(&mut self, layer: &TiledLayer) -> Result<Vec<MapTile>, String> {
        let mut squares = Vec::new();
        let mut add = |data: &TileData, [left, top]: [i32; 2], width: u32, height: u32| -> Result<(), String> {
            let count = u64::from(width) * u64::from(height);
            self.square_count = self.square_count.saturating_add(count);
            limits::MAP_TILES.check(self.square_count)?;
            checked_position(left.into(), top.into())?;
            let ids = data::ids(data, layer, count as usize)?;
            squares.reserve(ids.iter().filter(|&&id| id != 0).count());
            for (row, ids) in (top..).zip(ids.chunks(width.max(1) as usize)) {
                for (column, &id) in (left..).zip(ids).filter(|&(_, &id)| GlobalId(id).number() != 0) {
                    squares.push(MapTile { position: [column, row], style: id });
                }
            }
            Ok(())
        };
        if let Some(data) = &layer.data {
            add(data, [0, 0], layer.width, layer.height)?;
        }
        for chunk in &layer.chunks {
            add(&chunk.data, [chunk.x, chunk.y], chunk.width, chunk.height)?;
        }
        Ok(squares)
    }

    fn add_layer(&mut self, layer: &FlatLayer, path: &str, squares: Vec<MapTile>) -> Result<()> {
        let keys = layer.keys;
        if !matches!(keys.mode.as_str(), "" | "normal") {
            self.art.omit(format!("the layer `{path}` is drawn without its blend mode, {}", keys.mode));
        }
        let mut tiles = self.placed(squares)?;
        tiles.extend(self.image(keys)?);
        let mut objects: Vec<&TiledObject> = keys.objects.iter().collect();
        if keys.draworder != "index" {
            objects.sort_by(|a, b| a.y.total_cmp(&b.y));
        }
        for object in objects {
            tiles.extend(self.object(object)?);
        }
        self.draft.add_layer(layer.look, tiles);
        Ok(())
    }

    /// Turns [`squares`](Self::squares) into tiles in drawing order, in the same memory.
    fn placed(&mut self, mut squares: Vec<MapTile>) -> Result<Vec<MapTile>> {
        squares.sort_unstable_by_key(|square| self.grid.depth(square.position));
        let mut kept = 0;
        for number in 0..squares.len() {
            let square = squares[number];
            if let Some(style) = self.square_style(GlobalId(square.style))? {
                let [x, y] = self.grid.foot(square.position);
                squares[kept] = MapTile { position: checked_position(x, y)?, style };
                kept += 1;
            }
        }
        squares.truncate(kept);
        Ok(squares)
    }

    fn square_style(&mut self, id: GlobalId) -> Result<Option<u32>> {
        if let Some(&style) = self.square_styles.get(&id.0) {
            return Ok(style);
        }
        let style = self.style(id, self.tileset_of(id), &TileUse::Square, 1.0)?;
        self.square_styles.insert(id.0, style);
        Ok(style)
    }

    fn image(&mut self, layer: &TiledLayer) -> Result<Option<MapTile>> {
        if layer.image.is_empty() {
            return Ok(None);
        }
        let path = self.art.locate(self.path, &layer.image)?;
        let image = self.art.image(&path, layer.transparentcolor.map(|key| key.0))?;
        let (cell, size) = self.art.tile(image, self.art.size_of(image).rect(), false)?;
        let frame = TileFrame { cell, size, transform: Affine::scale_and_shift(Vec2::ONE, Vec2::ZERO), end_millis: 0 };
        let style = self.draft.add_style(TileStyle::new(vec![frame], 1.0, [layer.repeatx, layer.repeaty]))?;
        Ok(Some(MapTile { position: [0; 2], style }))
    }

    /// The tile of an object; `None` for a shape, or one that is hidden.
    fn object(&mut self, object: &TiledObject) -> Result<Option<MapTile>> {
        let template = object.template.as_deref().map(|written| self.template(written)).transpose()?;
        let inherited = template.as_ref().map_or(object, |template| &template.object);
        let id = GlobalId(object.gid.or(inherited.gid).unwrap_or(0));
        if id.number() == 0 || object.visible.or(inherited.visible) == Some(false) {
            return Ok(None);
        }
        let tileset = match &template {
            Some(template) if object.gid.is_none() => template.tileset.clone(),
            _ => self.tileset_of(id),
        };
        let width = object.width.or(inherited.width).unwrap_or(0.0);
        let height = object.height.or(inherited.height).unwrap_or(0.0);
        let usage = TileUse::Object {
            position: self.grid.object_point(Vec2::new(object.x, object.y).map(bounded)),
            size: Vec2::new(width, height).map(bounded),
            degrees: bounded(object.rotation.or(inherited.rotation).unwrap_or(0.0)),
        };
        let opacity = object.opacity.or(inherited.opacity).unwrap_or(1.0).clamp(0.0, 1.0);
        let style = self.style(id, tileset, &usage, opacity)?;
        Ok(style.map(|style| MapTile { position: [0; 2], style }))
    }

    /// Adds a style for a tile of `tileset`, which comes with its first id. `None` if there is no such tile.
    fn style(
        &mut self,
        id: GlobalId,
        tileset: Option<(u32, TilesetSource)>,
        usage: &TileUse,
        opacity: f64,
    ) -> Result<Option<u32>> {
        let Some((first_id, source)) = tileset.filter(|&(first_id, _)| first_id <= id.number()) else {
            self.art.omit("some tiles are not drawn: they belong to no tileset".into());
            return Ok(None);
        };
        if matches!(&source, TilesetSource::File(path) if path.ends_with(":/automap-tiles.tsx")) {
            self.art.omit("Tiled's own automapping tiles are not drawn".into());
            return Ok(None);
        }
        let frames = self.tileset(source)?.frames(id.number() - first_id, id, usage, &self.grid, &mut self.art)?;
        if frames.is_empty() {
            return Ok(None);
        }
        Ok(Some(self.draft.add_style(TileStyle::new(frames, opacity, [false; 2]))?))
    }

    /// The map's last tileset that begins at or before an id.
    fn tileset_of(&self, id: GlobalId) -> Option<(u32, TilesetSource)> {
        let begun = self.tilesets.partition_point(|&(first_id, _)| first_id <= id.number());
        self.tilesets[..begun].last().cloned()
    }

    fn tileset(&mut self, source: TilesetSource) -> Result<Rc<Tileset>> {
        let path = match source {
            TilesetSource::Embedded(tileset) => return Ok(tileset),
            TilesetSource::File(path) => path,
        };
        if !self.tileset_files.contains_key(&path) {
            let keys = parse(&path, self.art.files, xml::tileset)?;
            let tileset = Tileset::new(keys, path.clone(), &self.art).in_file(&path)?;
            self.tileset_files.insert(path.clone(), Rc::new(tileset));
        }
        Ok(self.tileset_files[&path].clone())
    }

    fn template(&mut self, written: &str) -> Result<Rc<ObjectTemplate>> {
        if !self.templates.contains_key(written) {
            let path = self.art.locate(self.path, written)?;
            let TiledTemplate { tileset, object } = parse(&path, self.art.files, xml::template)?;
            let tileset = match tileset {
                Some(keys) => Some((keys.firstgid, TilesetSource::new(keys, &path, &self.art)?)),
                None => None,
            };
            self.templates.insert(written.into(), Rc::new(ObjectTemplate { object, tileset }));
        }
        Ok(self.templates[written].clone())
    }
}
