//! Tiled's maps, as <https://doc.mapeditor.org> describes them and as `tmxrasterizer` draws them.

mod data;
mod grid;
mod schema;
mod tileset;
mod world;
mod xml;

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    rc::Rc,
};

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

pub(super) use self::world::read as read_world;
use self::{
    grid::MapGrid,
    schema::{TiledLayer, TiledMap, TiledObject, TiledTemplate, TiledTileset},
    tileset::{GlobalId, TileUse, Tileset},
};
use super::{
    bounded,
    builder::{LevelDraft, MapArt, checked_position},
    opacity, parse_json, vector,
};
use crate::{
    base::{Area, Files, InFile, Rect, Result, Rgba, Text, Vec2, limits},
    import::{ReadRequest, json::syntax::JsonNumber, layers::LayerTree, text, tree::Element, xml_tree},
    sheet::{
        Layer, Sheet,
        map::{LayerLook, MapTile, TileStyle},
    },
};

/// An infinite map's picture takes in whole blocks of this many squares a side.
const BLOCK: i32 = 16;

/// A map's file, parsed.
struct MapFile {
    path: PathBuf,
    keys: TiledMap,
    /// Where a world puts it, and the name of the group that its layers then form.
    in_world: Option<(Vec2, String)>,
}

impl MapFile {
    /// Reads a map that another file names.
    fn named(path: &Path, in_world: Option<(Vec2, String)>, art: &mut MapArt) -> Result<Self> {
        let text = text::read_nonempty(path, art.files)?;
        art.totals.add_file(&text.body)?;
        Ok(Self { path: path.into(), keys: parse_text(&text, xml::map).in_file(path)?, in_world })
    }
}

pub(super) fn read(request: &ReadRequest) -> Result<Sheet> {
    let map = MapFile { path: request.path.into(), keys: parse_text(&request.text()?, xml::map)?, in_world: None };
    let mut art = MapArt::new(request.files);
    let (draft, layers) = level(vec![map], request, &mut art)?;
    Ok(art.into_sheet(vec![draft], layers))
}

/// The visible layers of a map that another uses as an image.
pub(super) fn read_as_image(path: &Path, art: &mut MapArt) -> Result<LevelDraft> {
    let map = MapFile::named(path, None, art)?;
    let (draft, _) = level(vec![map], &ReadRequest::whole_file(path, art.files), art)?;
    Ok(draft)
}

/// One level that shows all of `maps`, each in front of the last, and which of their layers it draws.
fn level(mut maps: Vec<MapFile>, request: &ReadRequest, art: &mut MapArt) -> Result<(LevelDraft, Vec<Layer>)> {
    let tilesets: Vec<_> = maps.iter_mut().map(|map| std::mem::take(&mut map.keys.tilesets)).collect();
    let mut tree = LayerTree::default();
    let layers: Vec<_> = maps.iter().map(|map| flat_layers(map, &mut tree)).collect::<Result<_>>()?;
    let chosen = tree.choose(request.layers, request.hide_layers)?;

    let mut draft = LevelDraft::named(Sheet::DEFAULT_SEQUENCE);
    draft.background = maps.first().and_then(|map| map.keys.backgroundcolor).map(|color| color.0);
    let mut tileset_files = HashMap::new();
    for ((map, tilesets), layers) in maps.iter().zip(tilesets).zip(layers) {
        let reader = TiledReader::new(map, tilesets, art, &mut draft, &mut tileset_files);
        reader.and_then(|mut reader| reader.add_layers(&layers, &chosen)).in_file(&map.path)?;
    }
    Ok((draft, chosen))
}

/// How a tileset is cut and how its tiles play, without what is only for the game or the editor.
#[cfg(feature = "golden")]
pub fn gist_of_tileset(path: &Path, files: &Files) -> Option<String> {
    let keys = parse(path, files, xml::tileset).ok()?;
    let grid = [keys.tilewidth, keys.tileheight, keys.margin, keys.spacing].map(|length| length.0);
    let mut steps = Vec::new();
    for (_, tile) in &keys.tiles.0 {
        steps.extend(tile.animation.iter().map(|frame| [tile.id.0, frame.tileid.0, frame.duration.0]));
    }
    Some(format!("{grid:?} {steps:?}"))
}

/// Reads one of Tiled's files, which is JSON or XML whatever its name.
fn parse<T: DeserializeOwned>(path: &Path, files: &Files, from_xml: fn(&Element) -> Result<T>) -> Result<T> {
    parse_text(&text::read_nonempty(path, files)?, from_xml)
}

fn parse_text<T: DeserializeOwned>(text: &Text, from_xml: fn(&Element) -> Result<T>) -> Result<T> {
    if text.body.trim_start().starts_with(['{', '/']) {
        return parse_json(text);
    }
    limits::VALUES.check(text::count(&text.body, b"<")).in_file(&text.path)?;
    from_xml(&xml_tree::parse(text)?)
}

/// A layer or a group, with what it inherits.
struct FlatLayer<'a> {
    keys: &'a TiledLayer,
    look: LayerLook,
    /// Its place in the tree of layers.
    number: usize,
}

/// A map's layers, each group before its children. They are added to `tree` too.
fn flat_layers<'a>(map: &'a MapFile, tree: &mut LayerTree) -> Result<Vec<FlatLayer<'a>>> {
    let mut look = LayerLook::default();
    let mut group = None;
    if let Some((position, name)) = &map.in_world {
        look.offset = *position;
        group = Some(tree.nodes.len());
        tree.add(name, None)?;
    }
    look.parallax_origin = look.offset + vector(map.keys.parallaxoriginx, map.keys.parallaxoriginy);
    let mut flat = Vec::new();
    flatten(&map.keys.layers, group, look, &mut flat, tree)?;
    Ok(flat)
}

/// Adds layers to both `flat` and `tree`. `group` is the number of the one that they are in, and `outer` is its look.
fn flatten<'a>(
    layers: &'a [TiledLayer],
    group: Option<usize>,
    outer: LayerLook,
    flat: &mut Vec<FlatLayer<'a>>,
    tree: &mut LayerTree,
) -> Result<()> {
    for keys in layers {
        let old_offset = if keys.kind == "imagelayer" { [keys.x, keys.y] } else { Default::default() };
        let offset = vector(keys.offsetx.unwrap_or(old_offset[0]), keys.offsety.unwrap_or(old_offset[1]));
        let parallax = vector(keys.parallaxx.unwrap_or(JsonNumber(1.0)), keys.parallaxy.unwrap_or(JsonNumber(1.0)));
        let look = LayerLook {
            offset: outer.offset + offset,
            parallax: (outer.parallax * parallax).map(bounded),
            opacity: outer.opacity * opacity(keys.opacity),
            tint: outer.tint.times(keys.tintcolor.map_or(Rgba::WHITE, |tint| tint.0)),
            ..outer
        };
        let number = tree.nodes.len();
        tree.add(&keys.name, group)?.visible = keys.visible.is_none_or(|visible| visible.0);
        flat.push(FlatLayer { keys, look, number });
        flatten(&keys.layers, Some(number), look, flat, tree)?;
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

/// The rectangle of whole blocks that holds these squares.
fn blocks_around(squares: &[MapTile]) -> Rect {
    let block_of = |square: &MapTile| {
        let [left, top] = square.position.map(|place| place.div_euclid(BLOCK) * BLOCK);
        Rect::new(left, top, BLOCK as u32, BLOCK as u32)
    };
    squares.iter().map(block_of).fold(Rect::EMPTY, Rect::union)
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
struct TiledReader<'a, 'files> {
    map: &'a MapFile,
    grid: MapGrid,
    art: &'a mut MapArt<'files>,
    draft: &'a mut LevelDraft,
    /// Each with the id of its first tile, in rising order.
    tilesets: Vec<(u32, TilesetSource)>,
    /// The maps of a world share these.
    tileset_files: &'a mut HashMap<PathBuf, Rc<Tileset>>,
    /// By the path that the map gives.
    templates: HashMap<String, Rc<ObjectTemplate>>,
    /// The style for each id that a square has had, with its flags; `None` if there is nothing to draw.
    square_styles: FxHashMap<u32, Option<u32>>,
}

impl<'a, 'files> TiledReader<'a, 'files> {
    /// Reads those of the map's `tilesets` that are in other files.
    fn new(
        map: &'a MapFile,
        tilesets: Vec<TiledTileset>,
        art: &'a mut MapArt<'files>,
        draft: &'a mut LevelDraft,
        tileset_files: &'a mut HashMap<PathBuf, Rc<Tileset>>,
    ) -> Result<Self> {
        let mut reader = Self {
            map,
            grid: MapGrid::new(&map.keys)?,
            art,
            draft,
            tilesets: Vec::new(),
            tileset_files,
            templates: HashMap::new(),
            square_styles: FxHashMap::default(),
        };
        for keys in tilesets {
            let first_id = keys.firstgid.0;
            let source = TilesetSource::new(keys, &map.path, reader.art)?;
            // One that cannot be read is reported if a tile needs it. Tiled's own, for automapping, is in no file.
            let _ = reader.tileset(source.clone());
            reader.tilesets.push((first_id, source));
        }
        reader.tilesets.sort_by_key(|&(first_id, _)| first_id);
        Ok(reader)
    }

    /// Adds those of `layers` that are `chosen`, and makes room for the map in the level.
    fn add_layers(&mut self, layers: &[FlatLayer], chosen: &[Layer]) -> Result<()> {
        let MapFile { path, keys: map, .. } = self.map;
        // Hidden layers count toward an infinite map's box too, so that sprites which draw different layers line up.
        let is_infinite = map.infinite.0;
        let is_decoded = |layer: &FlatLayer| chosen[layer.number].visible || is_infinite;
        for layer in layers.iter().filter(|layer| is_decoded(layer)) {
            self.art.totals.add_squares(layer.keys.square_count())?;
        }
        if !is_infinite {
            limits::IMAGE_SIDE.check(map.width.0.max(map.height.0).into())?;
            self.make_room(Rect::new(0, 0, map.width.0, map.height.0), layers)?;
        }

        let mut occupied = Rect::EMPTY;
        for layer in layers {
            if !layer.keys.image.is_empty() {
                self.art.locate(path, &layer.keys.image)?;
            }
            if !is_decoded(layer) {
                continue;
            }
            let choice = &chosen[layer.number];
            let squares = data::squares(layer.keys).map_err(|why| format!("layer `{}`: {why}", choice.name))?;
            if is_infinite {
                occupied = occupied.union(blocks_around(&squares));
            }
            if choice.visible {
                self.add_layer(layer, &choice.name, squares)?;
            }
        }
        if is_infinite {
            self.make_room(if occupied.is_empty() { Rect::new(0, 0, 1, 1) } else { occupied }, layers)?;
        }
        Ok(())
    }

    /// Makes the level's box hold these `squares`. A map by itself also has room for where its layers move them.
    fn make_room(&mut self, squares: Rect, layers: &[FlatLayer]) -> Result<()> {
        let bounds = self.grid.bounds(squares);
        let room = match self.map.in_world {
            Some((position, _)) => Area::new(bounds.low + position, bounds.size()),
            None => {
                let (before, after) = offset_margins(layers);
                Area { low: bounds.low - before, high: bounds.high + after }
            }
        };
        Ok(self.draft.make_room(room)?)
    }

    fn add_layer(&mut self, layer: &FlatLayer, path: &str, squares: Vec<MapTile>) -> Result<()> {
        let keys = layer.keys;
        if !matches!(keys.mode.as_str(), "" | "normal") {
            self.art.omit(format!("the layer `{path}` is drawn without its blend mode, {}", keys.mode));
        }
        if !keys.image.is_empty() {
            self.add_image(layer)?;
        }
        let mut tiles = self.placed(squares)?;
        let mut objects: Vec<&TiledObject> = keys.objects.iter().collect();
        if keys.draworder != "index" {
            objects.sort_by(|a, b| a.y.0.total_cmp(&b.y.0));
        }
        for object in objects {
            tiles.extend(self.object(object)?);
        }
        self.draft.add_layer(layer.look, tiles);
        Ok(())
    }

    /// Turns [`data::squares`] into tiles in drawing order, in the same memory.
    fn placed(&mut self, mut squares: Vec<MapTile>) -> Result<Vec<MapTile>> {
        let grid =
            if self.grid.has_half_pixels() { self.grid.drawn_from(self.first_corner(&squares)) } else { self.grid };
        squares.sort_unstable_by_key(|square| grid.depth(square.position));
        let mut kept = 0;
        for number in 0..squares.len() {
            let square = squares[number];
            if let Some(style) = self.square_style(GlobalId(square.style))? {
                let [x, y] = grid.bottom_left(square.position);
                squares[kept] = MapTile { position: checked_position(x, y)?, style };
                kept += 1;
            }
        }
        squares.truncate(kept);
        Ok(squares)
    }

    /// Where Tiled begins to draw a layer: the top left corner of its blocks, less the reach of its tiles.
    fn first_corner(&mut self, squares: &[MapTile]) -> Vec2 {
        let ids: BTreeSet<u32> = squares.iter().map(|square| GlobalId(square.style).number()).collect();
        let mut longest: f64 = 0.0;
        let mut furthest = Vec2::ZERO;
        for id in ids {
            // A tileset that is missing is reported with its tiles.
            let tileset = self.tileset_of(GlobalId(id)).and_then(|(_, source)| self.tileset(source).ok());
            let (side, offset) = tileset.map(|tileset| tileset.side_and_offset()).unwrap_or_default();
            longest = longest.max(side);
            furthest = Vec2::new(furthest.x.max(offset.x), furthest.y.max(offset.y));
        }
        let overhang = (longest + furthest.x - self.grid.written_tile.x).max(0.0);
        self.grid.bounds(blocks_around(squares)).low - Vec2::new(overhang, furthest.y)
    }

    fn square_style(&mut self, id: GlobalId) -> Result<Option<u32>> {
        if let Some(&style) = self.square_styles.get(&id.0) {
            return Ok(style);
        }
        let style = self.style(id, self.tileset_of(id), &TileUse::Square, 1.0)?;
        self.square_styles.insert(id.0, style);
        Ok(style)
    }

    fn add_image(&mut self, layer: &FlatLayer) -> Result<()> {
        let keys = layer.keys;
        let image = self.art.image(&self.map.path, &keys.image, keys.transparentcolor.map(|key| key.0))?;
        let frame = self.art.whole_image(image)?;
        Ok(self.draft.add_picture(layer.look, frame, [keys.repeatx.0, keys.repeaty.0])?)
    }

    /// The tile of an object; `None` for a shape, or one that is hidden.
    fn object(&mut self, object: &TiledObject) -> Result<Option<MapTile>> {
        let template = object.template.as_deref().map(|written| self.template(written)).transpose()?;
        let inherited = template.as_ref().map_or(object, |template| &template.object);
        let id = GlobalId(object.gid.or(inherited.gid).unwrap_or_default().0);
        let is_visible = object.visible.or(inherited.visible).is_none_or(|visible| visible.0);
        if id.number() == 0 || !is_visible {
            return Ok(None);
        }
        let tileset = match &template {
            Some(template) if object.gid.is_none() => template.tileset.clone(),
            _ => self.tileset_of(id),
        };
        let width = object.width.or(inherited.width).unwrap_or_default();
        let height = object.height.or(inherited.height).unwrap_or_default();
        let usage = TileUse::Object {
            position: self.grid.object_point(vector(object.x, object.y)),
            size: vector(width, height),
            degrees: bounded(object.rotation.or(inherited.rotation).unwrap_or_default().0),
        };
        let style = self.style(id, tileset, &usage, opacity(object.opacity.or(inherited.opacity)))?;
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
        let frames = self.tileset(source)?.frames(id.number() - first_id, id, usage, &self.grid, self.art)?;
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
            let tileset = Tileset::new(keys, path.clone(), self.art).in_file(&path)?;
            self.tileset_files.insert(path.clone(), Rc::new(tileset));
        }
        Ok(self.tileset_files[&path].clone())
    }

    fn template(&mut self, written: &str) -> Result<Rc<ObjectTemplate>> {
        if !self.templates.contains_key(written) {
            let path = self.art.locate(&self.map.path, written)?;
            let TiledTemplate { tileset, object } = parse(&path, self.art.files, xml::template)?;
            let tileset = match tileset {
                Some(keys) => Some((keys.firstgid.0, TilesetSource::new(keys, &path, self.art)?)),
                None => None,
            };
            self.templates.insert(written.into(), Rc::new(ObjectTemplate { object, tileset }));
        }
        Ok(self.templates[written].clone())
    }
}
