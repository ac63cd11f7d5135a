//! A level from a map editor: layers of tiles, with no picture of the whole.

use std::{fmt, ops::Range, sync::Arc};

use super::Cell;
use crate::base::{Affine, Area, Note, NoteKind, Rect, Rgba, Size, Time, Vec2, words};

/// How many tiles, or smaller groups, each group of a [`TileIndex`] holds.
const GROUP: usize = 16;
/// Tile animations that take longer than this to line up again are not waited for.
const LONGEST_LOOP_MILLIS: u64 = 60_000;
/// Beyond any map, and still safe to add a position to.
const FARTHEST: f64 = (1 << 29) as f64;

/// A file of maps.
#[derive(Clone, Debug)]
pub(crate) struct Map {
    pub levels: Vec<Arc<TileMap>>,
    /// A blank cell for each level, and then the tiles.
    pub cells: Arc<Vec<Cell>>,
}

impl Map {
    /// Whether none of its tiles is animated.
    pub fn is_still(&self) -> bool {
        self.levels.iter().all(|level| level.timings.is_empty())
    }

    /// Says so if a level's loop ends while some tile is part way through its animation.
    pub fn note_on_loop(&self) -> Option<Note> {
        let length = self.levels.iter().filter(|level| level.has_cut_loop()).find_map(|level| level.loop_length())?;
        let message = format!(
            "its animated tiles take over a minute to line up, so its loop is cut to {length} and will jump; {} sets \
             another length",
            words::option("duration")
        );
        Some(Note::new(NoteKind::Lost, message))
    }

    /// A checksum of each layer's tiles and their places, by which a map is known under another name.
    #[cfg(feature = "golden")]
    pub fn layer_checksums(&self) -> Vec<u32> {
        let tiles = &self.cells[self.levels.len()..];
        let mut checksums = Vec::new();
        for level in &self.levels {
            for layer in &level.layers {
                let mut checksum = crc32fast::Hasher::new();
                for tile in layer.tiles.all() {
                    let cell = &tiles[level.styles[tile.style as usize].frames[0].cell as usize];
                    checksum.update(tile.position.map(i32::to_le_bytes).as_flattened());
                    checksum.update(cell.name.as_bytes());
                }
                checksums.push(checksum.finalize());
            }
        }
        checksums
    }
}

/// One level. Its tiles are among the [`Map::cells`].
pub(crate) struct TileMap {
    /// The layers that are drawn, bottom first.
    pub layers: Vec<MapLayer>,
    pub styles: Vec<TileStyle>,
    /// The number of the sheet's first tile, less the number of the map's own cell.
    pub cells_to_tiles: u32,
    /// The colour behind it when it is shown by itself.
    pub background: Rgba,
    /// The place in `styles` of one style for each distinct timing of an animation.
    pub timings: Vec<usize>,
}

impl fmt::Debug for TileMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TileMap({} layers)", self.layers.len())
    }
}

/// A layer, with all that it inherits from its groups.
pub(crate) struct MapLayer {
    pub look: LayerLook,
    pub tiles: TileIndex,
    /// Whether it is one image that repeats without end on x, and on y.
    pub repeats: [bool; 2],
}

/// How a layer's tiles are placed and coloured.
#[derive(Clone, Copy)]
pub(crate) struct LayerLook {
    /// Where the layer's origin is in the map's box.
    pub offset: Vec2,
    /// The share of the view's movement that applies.
    pub parallax: Vec2,
    /// Parallax leaves the layer in place when this point of the map's box is in the middle of the view.
    pub parallax_origin: Vec2,
    /// From 0 to 1.
    pub opacity: f64,
    pub tint: Rgba,
}

impl Default for LayerLook {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, parallax: Vec2::ONE, parallax_origin: Vec2::ZERO, opacity: 1.0, tint: Rgba::WHITE }
    }
}

/// One picture in a layer: a tile of its grid, an object or an image.
#[derive(Clone, Copy)]
pub(crate) struct MapTile {
    /// In pixels from the layer's origin.
    pub position: [i32; 2],
    /// A place in [`TileMap::styles`].
    pub style: u32,
}

/// All that tiles which look alike have in common.
pub(crate) struct TileStyle {
    /// One, unless it is animated.
    pub frames: Box<[TileFrame]>,
    /// From 0 to 1.
    pub opacity: f64,
    /// Whether it repeats without end on x, and on y.
    pub repeats: [bool; 2],
    /// All that any frame may cover, measured from a tile's position.
    bounds: Rect,
}

/// One picture of a [`TileStyle`].
pub(crate) struct TileFrame {
    /// Its number among the sheet's tiles.
    pub cell: u32,
    pub size: Size,
    /// Takes the cell's pixels to where they go, measured from a tile's position.
    pub transform: Affine,
    /// When it ends within the animation's loop. Each is later than the one before.
    pub end_millis: u64,
}

impl TileStyle {
    /// `frames` must not be empty.
    pub(crate) fn new(frames: Vec<TileFrame>, opacity: f64, repeats: [bool; 2]) -> Self {
        let mut bounds = Rect::EMPTY;
        for frame in &frames {
            let mut area = frame.transform.bounds(frame.size.rect().into());
            for axis in (0..2).filter(|&axis| repeats[axis]) {
                area.low[axis] = -FARTHEST;
                area.high[axis] = FARTHEST;
            }
            bounds = bounds.union(pixels_around(area));
        }
        Self { frames: frames.into(), opacity, repeats, bounds }
    }

    /// The frame that shows at a time.
    #[inline]
    pub fn frame_at(&self, millis: u64) -> &TileFrame {
        if let [only] = &self.frames[..] {
            return only;
        }
        let within_loop = millis % self.loop_millis();
        &self.frames[self.frames.partition_point(|frame| frame.end_millis <= within_loop)]
    }

    fn loop_millis(&self) -> u64 {
        self.frames[self.frames.len() - 1].end_millis
    }
}

/// The whole pixels that an area touches.
fn pixels_around(area: Area) -> Rect {
    let low = area.low.map(|edge| edge.floor().clamp(-FARTHEST, FARTHEST));
    let high = area.high.map(|edge| edge.ceil().clamp(-FARTHEST, FARTHEST));
    Area { low, high }.rounded()
}

impl TileMap {
    /// The layers that lag behind a camera, in words; empty if none does. No picture of the map by itself shows this.
    #[cfg(feature = "golden")]
    pub fn parallax_text(&self) -> String {
        let looks = self.layers.iter().map(|layer| layer.look).enumerate();
        let lagging: Vec<(usize, LayerLook)> = looks.filter(|(_, look)| look.parallax != Vec2::ONE).collect();
        let mut maps = Vec::new();
        // Only the maps of a world differ in their origins.
        for layers in lagging.chunk_by(|(_, a), (_, b)| a.parallax_origin == b.parallax_origin) {
            let in_words = |(number, look): &(usize, LayerLook)| {
                format!("{},{} in layer {number}", look.parallax.x, look.parallax.y)
            };
            let parts: Vec<String> = layers.iter().map(in_words).collect();
            let origin = layers[0].1.parallax_origin;
            maps.push(format!("{}, about {},{}", parts.join(" and "), origin.x, origin.y));
        }
        maps.join("; ")
    }

    /// How many tiles all its layers have.
    pub fn tile_count(&self) -> u64 {
        self.layers.iter().map(|layer| layer.tiles.all().len() as u64).sum()
    }

    /// The cells that it draws, given the number of its own. Some may be listed twice.
    pub fn tile_cells(&self, own: usize) -> impl Iterator<Item = usize> {
        let first = own + self.cells_to_tiles as usize;
        self.styles.iter().flat_map(|style| &style.frames).map(move |frame| first + frame.cell as usize)
    }

    /// How long its animated tiles take to line up again, or else the longest's loop; `None` if it has none.
    pub fn loop_length(&self) -> Option<Time> {
        let loops = || self.timings.iter().map(|&style| self.styles[style].loop_millis());
        let longest = loops().max()?;
        let mut common = longest;
        for length in loops() {
            if common <= LONGEST_LOOP_MILLIS {
                common = num_integer::lcm(common, length);
            }
        }
        Some(Time::from_millis(if common <= LONGEST_LOOP_MILLIS { common } else { longest }))
    }

    fn has_cut_loop(&self) -> bool {
        let millis = self.loop_length().map_or(0, Self::clock);
        self.timings.iter().any(|&style| !millis.is_multiple_of(self.styles[style].loop_millis()))
    }

    /// The first moment after `time` at which an animated tile moves on.
    pub fn next_change(&self, time: Time) -> Option<Time> {
        let millis = Self::clock(time);
        let next_of = |style: &TileStyle| millis - millis % style.loop_millis() + style.frame_at(millis).end_millis;
        self.timings.iter().map(|&style| next_of(&self.styles[style])).min().map(Time::from_millis)
    }

    /// A time in the whole milliseconds that tile animations count.
    pub fn clock(time: Time) -> u64 {
        time.whole(Time::MILLISECOND)
    }
}

/// A layer's tiles in drawing order, and the means to find those in view without looking at the rest.
///
/// Tiles that are drawn one after another are nearly always neighbours, so groups of them have small bounds.
pub(crate) struct TileIndex {
    tiles: Box<[MapTile]>,
    /// The bounds of each [`GROUP`] of tiles, then of each group of those, and so on up to a single group.
    levels: Vec<Vec<Rect>>,
}

impl TileIndex {
    pub(crate) fn new(tiles: Vec<MapTile>, styles: &[TileStyle]) -> Self {
        let around_tiles =
            |group: &[MapTile]| group.iter().map(|tile| tile.bounds(styles)).fold(Rect::EMPTY, Rect::union);
        let around_groups = |groups: &[Rect]| groups.iter().copied().fold(Rect::EMPTY, Rect::union);
        let mut levels: Vec<Vec<Rect>> = vec![tiles.chunks(GROUP).map(around_tiles).collect()];
        while let Some(top) = levels.last().filter(|top| top.len() > GROUP) {
            levels.push(top.chunks(GROUP).map(around_groups).collect());
        }
        Self { tiles: tiles.into(), levels }
    }

    /// Every tile, from back to front.
    pub fn all(&self) -> &[MapTile] {
        &self.tiles
    }

    /// Calls `visit` with each tile that may touch `view`, and its place in [`all`](Self::all), from back to front.
    pub fn visit(&self, view: Area, styles: &[TileStyle], mut visit: impl FnMut(usize, MapTile)) {
        let view = pixels_around(view);
        self.visit_groups(self.levels.len() - 1, 0..GROUP, view, &mut |group| {
            for number in group.start..group.end.min(self.tiles.len()) {
                let tile = self.tiles[number];
                if !tile.bounds(styles).intersection(view).is_empty() {
                    visit(number, tile);
                }
            }
        });
    }

    /// Calls `visit` with the numbers of the tiles of each smallest group, among these `groups`, that touches `view`.
    fn visit_groups(&self, level: usize, groups: Range<usize>, view: Rect, visit: &mut impl FnMut(Range<usize>)) {
        for (group, bounds) in groups.clone().zip(&self.levels[level][groups.start..]) {
            if bounds.intersection(view).is_empty() {
                continue;
            }
            let members = group * GROUP..(group + 1) * GROUP;
            match level.checked_sub(1) {
                Some(lower) => self.visit_groups(lower, members, view, visit),
                None => visit(members),
            }
        }
    }
}

impl MapTile {
    #[inline]
    fn bounds(self, styles: &[TileStyle]) -> Rect {
        styles[self.style as usize].bounds.shifted(self.position[0], self.position[1])
    }
}
