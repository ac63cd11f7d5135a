//! What the readers of maps share: cutting tiles from images, and putting a sheet together.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::{picture, tiled};
use crate::{
    base::{
        Affine, Area, Diagnostic, Files, InFile, Note, NoteKind, Pixmap, Rect, Result, Rgba, Size, Time, Vec2, limits,
    },
    import::{self, Format, ReadRequest, locate, text},
    sheet::{
        Art, Cell, ColorKey, Layer, Layout, Sequence, Sheet, Step,
        cost::Cost,
        map::{LayerLook, Map, MapLayer, MapTile, TileFrame, TileIndex, TileMap, TileStyle},
        order::CellOrder,
    },
};

/// A place in [`MapArt::images`].
pub(super) type ImageId = usize;

/// The images of a file of maps, and the tiles that have been cut from them. Only what is drawn is opened.
pub(super) struct MapArt<'a> {
    pub files: &'a Files,
    images: Vec<Cell>,
    /// Where each path leads, by the file that it is written in and how it is written.
    located: HashMap<(PathBuf, String), PathBuf>,
    /// By path, and the colour that is made transparent.
    image_ids: HashMap<(PathBuf, Option<Rgba>), ImageId>,
    /// The plain squares, by colour and side.
    colors: FxHashMap<(Rgba, u32), ImageId>,
    tiles: Vec<Cell>,
    /// By image, rectangle, and whether it is transposed.
    tile_numbers: FxHashMap<(ImageId, Rect, bool), u32>,
    /// What the editor would show and we cannot.
    omissions: BTreeSet<String>,
    /// The identities of the maps that are being read as images, each named by the one before.
    enclosing: Vec<PathBuf>,
    pub totals: MapTotals,
}

/// What all the maps of one file come to, with those that it names. Each sum is held to a limit.
#[derive(Default)]
pub(super) struct MapTotals {
    squares: u64,
    files: u64,
    bytes: u64,
    values: u64,
}

impl MapTotals {
    pub fn add_squares(&mut self, count: u64) -> Result<(), String> {
        self.squares = self.squares.saturating_add(count);
        limits::MAP_TILES.check(self.squares)
    }

    /// Counts a map that another file names, before it is parsed.
    pub fn add_file(&mut self, body: &str) -> Result<(), String> {
        self.files += 1;
        self.bytes += body.len() as u64;
        self.values += text::count(body, b"<{");
        limits::MAPS.check(self.files)?;
        limits::MAP_TEXT.check(self.bytes)?;
        limits::VALUES.check(self.values)
    }
}

impl<'a> MapArt<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self {
            files,
            images: Vec::new(),
            located: HashMap::new(),
            image_ids: HashMap::new(),
            colors: FxHashMap::default(),
            tiles: Vec::new(),
            tile_numbers: FxHashMap::default(),
            omissions: BTreeSet::new(),
            enclosing: Vec::new(),
            totals: MapTotals::default(),
        }
    }

    /// Where a path that is `written` in the file `referrer` leads, and counts that among the files in use.
    ///
    /// A map is often copied into a game with its art beside it, so a file that is not where it says is sought there.
    pub fn locate(&self, referrer: &Path, written: &str) -> Result<PathBuf> {
        locate::named_or_beside(referrer, written, self.files)
    }

    /// Opens the image that is `written` in the file `referrer`, with the colour `key` made transparent.
    pub fn image(&mut self, referrer: &Path, written: &str, key: Option<Rgba>) -> Result<ImageId> {
        // Every object asks, and locating a path takes several calls to the disk.
        let mention = (referrer.to_path_buf(), written.to_string());
        if !self.located.contains_key(&mention) {
            self.located.insert(mention.clone(), self.locate(referrer, written)?);
        }
        self.open(&self.located[&mention].clone(), key)
    }

    fn open(&mut self, path: &Path, key: Option<Rgba>) -> Result<ImageId> {
        if let Some(&id) = self.image_ids.get(&(path.into(), key)) {
            return Ok(id);
        }
        let mut image = match key {
            None => self.first_frame(path)?,
            Some(key) => {
                let plain = self.open(path, None)?;
                self.images[plain].keyed(ColorKey::Color(key), &self.images[plain])
            }
        };
        image.name = import::picture::name(path);
        self.images.push(image);
        self.image_ids.insert((path.into(), key), self.images.len() - 1);
        Ok(self.images.len() - 1)
    }

    /// The first frame of an image or an Aseprite file, or the picture of a Tiled map.
    fn first_frame(&mut self, path: &Path) -> Result<Cell> {
        let request = ReadRequest::whole_file(path, self.files);
        let sheet = match Format::detect(&request) {
            Some(Format::TiledMap) => return self.picture_of_map(path).in_file(path),
            Some(Format::Aseprite) => import::aseprite::read(&request)?,
            _ => import::animated::open(path, self.files)?,
        };
        let first = sheet.cells.first().ok_or_else(|| Diagnostic::new("there are no frames in this").in_file(path))?;
        Ok(first.clone())
    }

    fn picture_of_map(&mut self, path: &Path) -> Result<Cell> {
        let identity = self.files.identity(path);
        if self.enclosing.contains(&identity) {
            let problem = Diagnostic::new("this map is used as an image within itself");
            return Err(problem.with_hint("give its tilesets and image layers other images").into());
        }
        self.enclosing.push(identity);
        limits::MAP_DEPTH.check(self.enclosing.len() as u64)?;
        let (level, map) = tiled::read_as_image(path, self)?.finish(0);
        self.enclosing.pop();
        picture::of_map(&map, level.size, &self.tiles, path, self.files)
    }

    /// An image that is a square of one colour. A refusal of too much art names the file `referrer`.
    pub fn plain_square(&mut self, referrer: &Path, color: Rgba, side: u32) -> Result<ImageId> {
        let size = limits::picture(side.into(), side.into())?;
        Ok(*self.colors.entry((color, side)).or_insert_with(|| {
            let square = Cell::new(color, size, move || Ok(Art::whole(Pixmap::from_fn(size, |_, _| color))));
            self.images.push(square.with_cost(Cost::new(self.files, referrer, size, 1)));
            self.images.len() - 1
        }))
    }

    pub fn size_of(&self, image: ImageId) -> Size {
        self.images[image].size
    }

    /// The number of the tile that shows `rect` of an image, perhaps mirrored in its diagonal, and the tile's size.
    pub fn tile(&mut self, image: ImageId, rect: Rect, is_transposed: bool) -> Result<(u32, Size)> {
        let upright = rect.size();
        let size = if is_transposed { Size::new(upright.height, upright.width) } else { upright };
        if let Some(&number) = self.tile_numbers.get(&(image, rect, is_transposed)) {
            return Ok((number, size));
        }
        limits::CELLS.check(self.tiles.len() as u64 + 1)?;
        let source = &self.images[image];
        // It does not end in a number, so that tiles are not taken for numbered frames.
        let turned = if is_transposed { ", turned" } else { "" };
        let name = format!("{} ({},{}{turned})", source.name, rect.left, rect.top);
        let mut tile = if rect == source.size.rect() && !is_transposed {
            source.clone()
        } else {
            let arrange = move |pixels: Pixmap| Art::whole(if is_transposed { pixels.transposed() } else { pixels });
            source.part("", size, rect, arrange)
        };
        tile.name = name;
        let number = self.tiles.len() as u32;
        self.tiles.push(tile);
        self.tile_numbers.insert((image, rect, is_transposed), number);
        Ok((number, size))
    }

    /// A frame that shows all of an image, as it is.
    pub fn whole_image(&mut self, image: ImageId) -> Result<TileFrame> {
        let (cell, size) = self.tile(image, self.size_of(image).rect(), false)?;
        Ok(TileFrame { cell, size, transform: Affine::IDENTITY, end_millis: 0 })
    }

    /// Tells the user, once, of something that is not drawn as the editor draws it.
    pub fn omit(&mut self, note: String) {
        self.omissions.insert(note);
    }

    /// A sheet with a cell and a sequence for each level. There must be a level.
    pub fn into_sheet(self, levels: Vec<LevelDraft>, layers: Vec<Layer>) -> Sheet {
        let level_count = levels.len();
        let mut cells = Vec::new();
        let mut maps = Vec::new();
        let mut sequences = Vec::new();
        for (number, level) in levels.into_iter().enumerate() {
            let (cell, map) = level.finish((level_count - number) as u32);
            maps.push(Arc::new(map));
            let step = Step { cell: number, hold: cell.duration.unwrap_or(Time::DEFAULT_HOLD) };
            sequences.push(Sequence::new(&cell.name, vec![step]));
            cells.push(cell);
        }
        let levels_and_tiles = cells.iter().cloned().chain(self.tiles).collect();
        let map = Map { levels: maps, cells: Arc::new(levels_and_tiles) };
        let omitted = self.omissions.iter().map(|message| Note::new(NoteKind::LeftOut, message));
        Sheet {
            sequences,
            notes: omitted.chain(map.note_on_loop()).collect(),
            layout: Layout::Map(map),
            layers,
            order: CellOrder::Listed(vec![0]),
            warnings: self.omissions.iter().map(Diagnostic::new).collect(),
            ..Sheet::new(cells)
        }
    }
}

/// A map that is being read.
#[derive(Default)]
pub(super) struct LevelDraft {
    pub name: String,
    pub size: Size,
    /// Where the editor's origin is in the map's box.
    origin: Vec2,
    pub background: Option<Rgba>,
    /// Their offsets and parallax origins are measured from the editor's origin.
    layers: Vec<MapLayer>,
    styles: Vec<TileStyle>,
    /// How many frames the styles have between them.
    frame_count: u64,
}

impl LevelDraft {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Grows its box to hold an area that is measured from the editor's origin, unless that is over the limit.
    pub fn make_room(&mut self, mut area: Area) -> Result<(), String> {
        if self.size.area() > 0 {
            let own = Area::new(Vec2::ZERO - self.origin, self.size.to_vec2());
            for axis in 0..2 {
                area.low[axis] = area.low[axis].min(own.low[axis]);
                area.high[axis] = area.high[axis].max(own.high[axis]);
            }
        }
        let size = area.size();
        limits::IMAGE_SIDE.check(size.x.max(size.y) as u64)?;
        self.size = Size::new(size.x.max(1.0) as u32, size.y.max(1.0) as u32);
        self.origin = Vec2::ZERO - area.low;
        Ok(())
    }

    /// Gives the number by which tiles refer to the style.
    pub fn add_style(&mut self, style: TileStyle) -> Result<u32, String> {
        self.frame_count += style.frames.len() as u64;
        limits::VALUES.check(self.frame_count)?;
        self.styles.push(style);
        Ok(self.styles.len() as u32 - 1)
    }

    /// Adds a layer that is one picture, which may repeat without end on x and on y.
    pub fn add_picture(&mut self, look: LayerLook, frame: TileFrame, repeats: [bool; 2]) -> Result<(), String> {
        let style = self.add_style(TileStyle::new(vec![frame], 1.0, repeats))?;
        self.add_layer(look, vec![MapTile { position: [0; 2], style }]);
        Ok(())
    }

    /// Adds a layer in front of the others. Its tiles are in drawing order.
    pub fn add_layer(&mut self, look: LayerLook, tiles: Vec<MapTile>) {
        if let Some(first) = tiles.first() {
            let repeats = self.styles[first.style as usize].repeats;
            self.layers.push(MapLayer { look, repeats, tiles: TileIndex::new(tiles, &self.styles) });
        }
    }

    /// Its cell, which has no pixels of its own, and what that shows.
    fn finish(mut self, cells_to_tiles: u32) -> (Cell, TileMap) {
        for layer in &mut self.layers {
            layer.look.offset += self.origin;
            layer.look.parallax_origin += self.origin;
        }
        let mut seen = HashSet::new();
        let mut timings = Vec::new();
        for (number, style) in self.styles.iter().enumerate().filter(|(_, style)| style.frames.len() > 1) {
            let ends: Vec<u64> = style.frames.iter().map(|frame| frame.end_millis).collect();
            if seen.insert(ends) {
                timings.push(number);
            }
        }
        let map = TileMap {
            layers: self.layers,
            styles: self.styles,
            cells_to_tiles,
            background: self.background.map_or(Rgba::CLEAR, Rgba::normalized),
            timings,
        };
        let mut cell = Cell::blank(self.name, self.size);
        cell.pivot = Some(self.origin.to_array());
        cell.duration = map.loop_length();
        (cell, map)
    }
}

/// A tile's position, unless it lies beyond the limit on a map's size.
pub(super) fn checked_position(x: i64, y: i64) -> Result<[i32; 2], String> {
    limits::IMAGE_SIDE.check(x.unsigned_abs().max(y.unsigned_abs()))?;
    Ok([x as i32, y as i32])
}
