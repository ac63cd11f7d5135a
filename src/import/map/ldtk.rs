//! LDtk projects, as <https://ldtk.io/json> describes them.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{
    bounded,
    builder::{LevelDraft, MapArt, checked_position},
    mirror, opacity, parse_json, vector,
};
use crate::{
    base::{Affine, Area, Diagnostic, Error, Note, NoteKind, Rect, Result, Rgba, Vec2, limits, words},
    import::{
        ReadRequest,
        json::syntax::{JsonBool, JsonNumber, JsonWhole},
        layers::LayerTree,
        text,
    },
    sheet::{
        Layer, Sheet,
        map::{LayerLook, MapTile, TileFrame, TileStyle},
        notes::listed,
    },
};

/// What the layer of a level's background image is called. It is LDtk's name for that image in an export.
const BACKDROP_LAYER: &str = "_bg";

#[derive(Deserialize)]
struct LdtkProject {
    defs: LdtkDefinitions,
    #[serde(default)]
    levels: Vec<LdtkLevel>,
    /// Where the levels are instead, in a project with several worlds.
    #[serde(default)]
    worlds: Vec<LdtkWorld>,
}

#[derive(Deserialize)]
struct LdtkWorld {
    identifier: String,
    levels: Vec<LdtkLevel>,
}

#[derive(Deserialize)]
struct LdtkDefinitions {
    /// Topmost first.
    layers: Vec<LdtkLayerDefinition>,
    tilesets: Vec<LdtkTileset>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LdtkLayerDefinition {
    identifier: String,
    uid: JsonWhole<i64>,
    /// 0 moves with the level, and 1 stays with the view.
    parallax_factor_x: JsonNumber,
    parallax_factor_y: JsonNumber,
    /// Where a tile of another size than the grid's sits in its square, as shares of that.
    tile_pivot_x: JsonNumber,
    tile_pivot_y: JsonNumber,
    /// Early versions give the tileset only here.
    #[serde(rename = "tilesetDefUid")]
    tileset: Option<JsonWhole<i64>>,
    #[serde(rename = "autoTilesetDefUid")]
    auto_tileset: Option<JsonWhole<i64>>,
    #[serde(rename = "intGridValues")]
    colors: LdtkColors,
}

/// The colour of each value of an IntGrid layer.
#[derive(Default, Deserialize)]
#[serde(from = "Vec<LdtkValue>")]
struct LdtkColors(FxHashMap<i32, String>);

impl From<Vec<LdtkValue>> for LdtkColors {
    fn from(values: Vec<LdtkValue>) -> Self {
        let numbered = (1..).zip(values);
        Self(numbered.map(|(number, each)| (each.value.map_or(number, |value| value.0), each.color)).collect())
    }
}

/// What a square of an IntGrid layer may hold.
#[derive(Deserialize)]
struct LdtkValue {
    /// Early versions leave this out, and count from 1.
    value: Option<JsonWhole<i32>>,
    color: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkTileset {
    identifier: String,
    uid: JsonWhole<i64>,
    /// `None` for the editor's built-in icons.
    rel_path: Option<String>,
    tile_grid_size: JsonWhole<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkLevel {
    identifier: String,
    px_wid: JsonWhole<u32>,
    px_hei: JsonWhole<u32>,
    #[serde(rename = "__bgColor")]
    color: Option<String>,
    bg_rel_path: Option<String>,
    /// How the background image is fitted.
    bg_pos: Option<String>,
    #[serde(default)]
    bg_pivot_x: JsonNumber,
    #[serde(default)]
    bg_pivot_y: JsonNumber,
    #[serde(rename = "__bgPos")]
    backdrop: Option<LdtkBackdrop>,
    /// The file that has the layers, if they are not here.
    external_rel_path: Option<String>,
    /// Topmost first.
    layer_instances: Option<Vec<LdtkLayer>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkBackdrop {
    top_left_px: [JsonNumber; 2],
    scale: [JsonNumber; 2],
    /// The part of the image that shows: x, y, width and height.
    crop_rect: [JsonNumber; 4],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkLayer {
    layer_def_uid: JsonWhole<i64>,
    #[serde(rename = "__gridSize")]
    grid_size: JsonWhole<u32>,
    #[serde(rename = "__opacity")]
    opacity: Option<JsonNumber>,
    #[serde(rename = "__pxTotalOffsetX", default)]
    offset_x: JsonNumber,
    #[serde(rename = "__pxTotalOffsetY", default)]
    offset_y: JsonNumber,
    #[serde(rename = "__tilesetDefUid")]
    tileset: Option<JsonWhole<i64>>,
    visible: Option<JsonBool>,
    #[serde(default)]
    grid_tiles: Vec<LdtkTile>,
    #[serde(default)]
    auto_layer_tiles: Vec<LdtkTile>,
    #[serde(rename = "__cWid", default)]
    columns: JsonWhole<u32>,
    /// The value of each square, row by row. 0 is empty.
    int_grid_csv: Option<Vec<JsonWhole<i32>>>,
    /// What early versions have instead.
    #[serde(default)]
    int_grid: Vec<LdtkSquare>,
}

#[derive(Deserialize)]
struct LdtkSquare {
    /// Counted row by row.
    #[serde(rename = "coordId")]
    place: JsonWhole<u32>,
    /// One less than its value.
    v: JsonWhole<i32>,
}

impl LdtkLayer {
    /// The place and the value of each square of an IntGrid layer that is not empty.
    fn values(&self) -> impl Iterator<Item = (u32, i32)> {
        let in_rows = (0..).zip(self.int_grid_csv.iter().flatten().map(|value| value.0));
        let listed = self.int_grid.iter().filter(|_| self.int_grid_csv.is_none());
        let listed = listed.map(|square| (square.place.0, square.v.0.saturating_add(1)));
        in_rows.chain(listed).filter(|&(_, value)| value > 0)
    }
}

#[derive(Deserialize)]
struct LdtkTile {
    #[serde(rename = "px")]
    position: [JsonWhole<i32>; 2],
    /// Its corner in the tileset's image.
    #[serde(rename = "src")]
    source: [JsonWhole<u16>; 2],
    /// Bit 0 mirrors it left to right, and bit 1 top to bottom.
    #[serde(rename = "f", default)]
    flips: JsonWhole<u8>,
    #[serde(rename = "a")]
    opacity: Option<JsonNumber>,
}

pub(super) fn read(request: &ReadRequest, level: Option<&str>) -> Result<Sheet> {
    let project: LdtkProject = parse_json(&text::read_nonempty(request.path, request.files)?)?;
    let mut levels = project.levels;
    levels.extend(levels_of_worlds(project.worlds)?);
    let mut reader = LdtkReader {
        request,
        layers: &project.defs.layers,
        tilesets: project.defs.tilesets.iter().map(|tileset| (tileset.uid.0, tileset)).collect(),
        art: MapArt::new(request.files),
    };
    // This records each image as in use, drawn or not, so that a search does not offer it as a sheet of its own.
    for path in project.defs.tilesets.iter().filter_map(|tileset| tileset.rel_path.as_ref()) {
        reader.art.locate(request.path, path)?;
    }
    if let Some(wanted) = level {
        let place = find_level(&levels, wanted)?;
        levels = vec![levels.swap_remove(place)];
    }
    // Every level lists every layer by name.
    let layer_bytes: usize = project.defs.layers.iter().map(|layer| size_of::<Layer>() + layer.identifier.len()).sum();
    limits::TEXT.check(levels.len() as u64 * layer_bytes as u64)?;

    let mut drafts = Vec::new();
    let mut first_layers = None;
    for level in levels {
        let (draft, layers) = reader.level(level)?;
        first_layers.get_or_insert(layers);
        drafts.push(draft);
    }
    let layers = first_layers.ok_or_else(|| Error::new("this project has no levels"))?;
    let note = (drafts.len() > 1).then(|| {
        let names = listed(drafts.iter().map(|level| &level.name));
        let message =
            format!("its levels are {names}; the first shows unless {} chooses another", words::option("level"));
        Note::new(NoteKind::Guessed, message)
    });
    let mut sheet = reader.art.into_sheet(drafts, layers);
    sheet.notes.extend(note);
    Ok(sheet)
}

/// The levels of all the worlds. If there are several worlds, each level is named `world/level`.
fn levels_of_worlds(worlds: Vec<LdtkWorld>) -> Result<Vec<LdtkLevel>> {
    let has_several_worlds = worlds.len() > 1;
    let mut levels = Vec::new();
    let mut name_bytes = 0;
    for world in worlds {
        for mut level in world.levels {
            if has_several_worlds {
                level.identifier = format!("{}/{}", world.identifier, level.identifier);
                name_bytes += level.identifier.len() as u64;
                limits::TEXT.check(name_bytes)?;
            }
            levels.push(level);
        }
    }
    Ok(levels)
}

/// The place of the level that has this name, with or without its world's, or else this number.
fn find_level(levels: &[LdtkLevel], wanted: &str) -> Result<usize> {
    let names = || levels.iter().map(|level| level.identifier.as_str());
    let is_alike = |name: &str| {
        let without_world = name.rsplit('/').next().unwrap_or(name);
        name.eq_ignore_ascii_case(wanted) || without_world.eq_ignore_ascii_case(wanted)
    };
    let by_name = names().position(|name| name == wanted).or_else(|| names().position(is_alike));
    let by_number = wanted.parse().ok().filter(|&number| number < levels.len());
    let unknown = || Diagnostic::new(format!("there is no level `{wanted}`")).with_hint(words::advice(wanted, names()));
    by_name.or(by_number).ok_or_else(|| unknown().into())
}

/// Turns the levels of one project into maps.
struct LdtkReader<'a> {
    request: &'a ReadRequest<'a>,
    /// Topmost first.
    layers: &'a [LdtkLayerDefinition],
    /// By uid.
    tilesets: FxHashMap<i64, &'a LdtkTileset>,
    art: MapArt<'a>,
}

impl LdtkReader<'_> {
    /// A level, and which of the project's layers it draws.
    fn level(&mut self, mut level: LdtkLevel) -> Result<(LevelDraft, Vec<Layer>)> {
        let mut draft = LevelDraft::named(&level.identifier);
        if level.layer_instances.is_none()
            && let Some(external) = &level.external_rel_path
        {
            let path = self.art.locate(self.request.path, external)?;
            level = parse_json(&text::read_nonempty(&path, self.request.files)?)?;
        }
        let size = Vec2::new(level.px_wid.0.into(), level.px_hei.0.into());
        draft.make_room(Area::new(Vec2::ZERO, size))?;
        draft.background = level.color.as_deref().map(str::parse).transpose()?;

        let instances: FxHashMap<i64, &LdtkLayer> =
            level.layer_instances.iter().flatten().map(|layer| (layer.layer_def_uid.0, layer)).collect();
        let bottom_first = || self.layers.iter().rev();
        let mut tree = LayerTree::default();
        tree.add(BACKDROP_LAYER, None)?;
        for definition in bottom_first() {
            let visible = instances.get(&definition.uid.0).and_then(|layer| layer.visible);
            tree.add(&definition.identifier, None)?.visible = visible.is_none_or(|visible| visible.0);
        }
        let chosen = tree.choose(self.request.layers, self.request.hide_layers)?;

        if let Some(written) = &level.bg_rel_path {
            self.art.locate(self.request.path, written)?;
            if chosen[0].visible {
                self.add_backdrop(&level, written, &mut draft)?;
            }
        }
        for (definition, layer) in bottom_first().zip(&chosen[1..]) {
            if let Some(instance) = instances.get(&definition.uid.0).filter(|_| layer.visible) {
                self.add_layer(definition, instance, &mut draft)?;
            }
        }
        Ok((draft, chosen))
    }

    fn add_backdrop(&mut self, level: &LdtkLevel, written: &str, draft: &mut LevelDraft) -> Result<()> {
        let Some(backdrop) = &level.backdrop else { return Ok(()) };
        let image = self.art.image(self.request.path, written, None)?;
        let whole = self.art.size_of(image);
        let is_repeated = level.bg_pos.as_deref() == Some("Repeat");
        let [left, top, width, height] = backdrop.crop_rect.map(|number| bounded(number.0));
        let scale = vector(backdrop.scale[0], backdrop.scale[1]);
        // Only the texels that show are cut out, so that the rest does not spill from the level in a scene.
        let shown = Rect {
            left: left.floor() as i32,
            top: top.floor() as i32,
            right: (left + width).ceil() as i32,
            bottom: (top + height).ceil() as i32,
        };
        let rect = if is_repeated { whole.rect() } else { shown.intersection(whole.rect()) };
        if rect.is_empty() {
            return Ok(());
        }
        let transform = if is_repeated {
            let pivot = vector(level.bg_pivot_x, level.bg_pivot_y);
            Affine::translation((draft.size.to_vec2() - whole.to_vec2()) * pivot)
        } else {
            let before_crop = Vec2::new(f64::from(rect.left) - left, f64::from(rect.top) - top);
            let corner = vector(backdrop.top_left_px[0], backdrop.top_left_px[1]);
            Affine::scale_and_shift(scale, corner + before_crop * scale)
        };
        let (cell, size) = self.art.tile(image, rect, false)?;
        let frame = TileFrame { cell, size, transform, end_millis: 0 };
        Ok(draft.add_picture(LayerLook::default(), frame, [is_repeated; 2])?)
    }

    fn add_layer(&mut self, definition: &LdtkLayerDefinition, layer: &LdtkLayer, draft: &mut LevelDraft) -> Result<()> {
        let uid = layer.tileset.or(definition.tileset).or(definition.auto_tileset);
        let tiles = match uid.and_then(|uid| self.tilesets.get(&uid.0)) {
            Some(tileset) => self.tiles(tileset, definition, layer, draft)?,
            None => self.colored_squares(definition, layer, draft)?,
        };
        let look = LayerLook {
            offset: vector(layer.offset_x, layer.offset_y),
            parallax: Vec2::ONE - vector(definition.parallax_factor_x, definition.parallax_factor_y),
            parallax_origin: draft.size.to_vec2() / 2.0,
            opacity: opacity(layer.opacity),
            ..LayerLook::default()
        };
        draft.add_layer(look, tiles);
        Ok(())
    }

    /// The squares of an IntGrid layer that has no tileset for rules to draw with, each in the colour of its value.
    fn colored_squares(
        &mut self,
        definition: &LdtkLayerDefinition,
        layer: &LdtkLayer,
        draft: &mut LevelDraft,
    ) -> Result<Vec<MapTile>> {
        self.art.totals.add_squares(layer.values().count() as u64)?;
        let side = layer.grid_size.0.max(1);
        let columns = layer.columns.0.max(1);
        let mut styles = FxHashMap::default();
        let mut tiles = Vec::new();
        for (place, value) in layer.values() {
            let Some(color) = definition.colors.0.get(&value) else {
                self.art
                    .omit(format!("some squares of `{}` are not drawn: their value is gone", definition.identifier));
                continue;
            };
            if let Entry::Vacant(entry) = styles.entry(value) {
                let image = self.art.plain_square(self.request.path, color.parse::<Rgba>()?, side)?;
                let frame = self.art.whole_image(image)?;
                entry.insert(draft.add_style(TileStyle::new(vec![frame], 1.0, [false; 2]))?);
            }
            let [x, y] = [place % columns, place / columns].map(|count| i64::from(count) * i64::from(side));
            tiles.push(MapTile { position: checked_position(x, y)?, style: styles[&value] });
        }
        Ok(tiles)
    }

    /// The tiles that rules have placed, and then those that were placed by hand.
    fn tiles(
        &mut self,
        tileset: &LdtkTileset,
        definition: &LdtkLayerDefinition,
        layer: &LdtkLayer,
        draft: &mut LevelDraft,
    ) -> Result<Vec<MapTile>> {
        let count = layer.auto_layer_tiles.len() + layer.grid_tiles.len();
        if count == 0 {
            return Ok(Vec::new());
        }
        let Some(written) = &tileset.rel_path else {
            self.art.omit(format!("the tiles of `{}` are not drawn: it has no image file", tileset.identifier));
            return Ok(Vec::new());
        };
        self.art.totals.add_squares(count as u64)?;
        let image = self.art.image(self.request.path, written, None)?;
        let side = u64::from(tileset.tile_grid_size.0.max(1));
        let tile_size = limits::picture(side, side)?;
        let pivot = vector(definition.tile_pivot_x, definition.tile_pivot_y);
        let square = Vec2::splat(layer.grid_size.0.into());

        let mut styles = FxHashMap::default();
        let mut tiles = Vec::with_capacity(count);
        for tile in layer.auto_layer_tiles.iter().chain(&layer.grid_tiles) {
            let [left, top] = tile.source.map(|side| i32::from(side.0));
            let flips = [tile.flips.0 & 1 != 0, tile.flips.0 & 2 != 0];
            let opacity = opacity(tile.opacity);
            let key = (left, top, flips, opacity.to_bits());
            let style = match styles.get(&key) {
                Some(&style) => style,
                None => {
                    let rect = tile_size.rect().shifted(left, top);
                    let (cell, size) = self.art.tile(image, rect, false)?;
                    // LDtk mirrors a tile about its pivot, and then moves it on by a square, whatever the tile's size.
                    let from_pivot = Affine::translation(Vec2::ZERO - size.to_vec2() * pivot);
                    let transform = from_pivot.then(&mirror(flips, square)).shifted(square * pivot);
                    let frame = TileFrame { cell, size, transform, end_millis: 0 };
                    let style = draft.add_style(TileStyle::new(vec![frame], opacity, [false; 2]))?;
                    styles.insert(key, style);
                    style
                }
            };
            let [x, y] = tile.position.map(|side| i64::from(side.0));
            tiles.push(MapTile { position: checked_position(x, y)?, style });
        }
        Ok(tiles)
    }
}
