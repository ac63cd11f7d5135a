//! Finds the art for a tile's id, and fits it to a square of the grid or to an object.

use std::{collections::HashMap, path::PathBuf};

use super::{
    grid::{GridShape, MapGrid},
    schema::{TiledTile, TiledTileset},
};
use crate::{
    base::{Affine, Rect, Result, Size, Vec2, limits},
    import::map::{
        builder::{ImageId, MapArt},
        mirror,
    },
    sheet::map::TileFrame,
};

/// A tile's id in a map, whose top four bits say how it is turned.
#[derive(Clone, Copy)]
pub(super) struct GlobalId(pub u32);

impl GlobalId {
    const FLIPS_X: u32 = 1 << 31;
    const FLIPS_Y: u32 = 1 << 30;
    /// On a hexagonal map this turns a tile by 60 degrees instead.
    const TRANSPOSES: u32 = 1 << 29;
    /// Only on a hexagonal map.
    const TURNS_120: u32 = 1 << 28;
    const FLAGS: u32 = Self::FLIPS_X | Self::FLIPS_Y | Self::TRANSPOSES | Self::TURNS_120;

    /// The id without its flags. 0 is no tile.
    pub fn number(self) -> u32 {
        self.0 & !Self::FLAGS
    }

    /// How far it is turned on a hexagonal map, clockwise.
    fn hexagonal_degrees(self) -> f64 {
        60.0 * f64::from(self.has(Self::TRANSPOSES)) + 120.0 * f64::from(self.has(Self::TURNS_120))
    }

    fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }
}

/// What a tile is fitted to.
pub(super) enum TileUse {
    /// It stands on the bottom left corner of a square.
    Square,
    /// It fills an object's box, and turns about the point that the tileset aligns. A side of 0 is the tile's own.
    Object { position: Vec2, size: Vec2, degrees: f64 },
}

/// A tileset that has been read.
pub(super) struct Tileset {
    keys: TiledTileset,
    /// The file that its paths count from.
    file: PathBuf,
    /// The tiles that have an image or an animation of their own, by id.
    tiles: HashMap<u32, TiledTile>,
}

impl Tileset {
    /// It opens no image, but records each as in use, so that a search does not offer it as a sheet of its own.
    pub fn new(mut keys: TiledTileset, file: PathBuf, art: &MapArt) -> Result<Self> {
        let mut tiles = HashMap::new();
        for (key, tile) in std::mem::take(&mut keys.tiles.0) {
            tiles.insert(key.parse().unwrap_or(tile.id.0), tile);
        }
        for image in tiles.values().map(|tile| &tile.image).chain([&keys.image]).filter(|image| !image.is_empty()) {
            // A path that is in doubt is reported if a tile needs it.
            let _ = art.locate(&file, image);
        }
        limits::SIDE.check(keys.tilewidth.0.max(keys.tileheight.0).max(keys.margin.0).max(keys.spacing.0).into())?;
        Ok(Self { keys, file, tiles })
    }

    /// The pictures of tile `id`, turned as `flags` say. There are none if the tileset has no such tile.
    pub fn frames(
        &self,
        id: u32,
        flags: GlobalId,
        usage: &TileUse,
        grid: &MapGrid,
        art: &mut MapArt,
    ) -> Result<Vec<TileFrame>> {
        let animation = self.tiles.get(&id).map_or(&[][..], |tile| &tile.animation);
        // The id of each frame's tile, and its milliseconds.
        let mut steps: Vec<(u32, u32)> = animation.iter().map(|frame| (frame.tileid.0, frame.duration.0)).collect();
        steps.retain(|&(_, millis)| millis > 0);
        if steps.is_empty() {
            steps.push((animation.first().map_or(id, |first| first.tileid.0), 0));
        }
        let is_hexagonal = matches!(grid.shape, GridShape::Staggered { is_hexagonal: true, .. });
        let is_transposed = flags.has(GlobalId::TRANSPOSES) && !is_hexagonal;

        // Every frame is stretched to the size of the tile that the map names.
        let Some((_, own)) = self.source(id, art)? else { return Ok(self.missing_tile(art)) };
        let (corner, box_size) = self.tile_box(own.size(), usage, grid);

        let mut frames = Vec::new();
        let mut end_millis = 0;
        for (shown, millis) in steps {
            let Some((image, rect)) = self.source(shown, art)? else { return Ok(self.missing_tile(art)) };
            let (cell, size) = art.tile(image, rect, is_transposed)?;
            let mut transform = fitted(size, corner, box_size, flags, is_transposed);
            if is_hexagonal {
                let middle = transform.apply(size.to_vec2() / 2.0);
                transform = transform.then(&Affine::rotation(flags.hexagonal_degrees(), middle));
            }
            if let TileUse::Object { position, degrees, .. } = *usage {
                transform = transform.then(&Affine::rotation(degrees, Vec2::ZERO)).shifted(position);
            }
            end_millis += u64::from(millis);
            frames.push(TileFrame { cell, size, transform, end_millis });
        }
        Ok(frames)
    }

    /// The longest side of its tiles, unless they are fitted to the grid, and how far they are moved.
    pub fn side_and_offset(&self) -> (f64, Vec2) {
        let keys = &self.keys;
        let side = if keys.tilerendersize == "grid" { 0 } else { keys.tilewidth.0.max(keys.tileheight.0) };
        (side.into(), Vec2::new(keys.tileoffset.x.0.into(), keys.tileoffset.y.0.into()))
    }

    /// Notes that a tile is missing, and gives no frames for it.
    fn missing_tile(&self, art: &mut MapArt) -> Vec<TileFrame> {
        art.omit(format!("some tiles are not drawn: the tileset `{}` no longer has them", self.keys.name));
        Vec::new()
    }

    /// The image that has a tile, and where in it; `None` if there is no such tile.
    fn source(&self, id: u32, art: &mut MapArt) -> Result<Option<(ImageId, Rect)>> {
        let keys = &self.keys;
        if let Some(tile) = self.tiles.get(&id).filter(|tile| !tile.image.is_empty()) {
            let image = art.image(&self.file, &tile.image, None)?;
            let whole = art.size_of(image).rect();
            let part = Rect::new(tile.x.0.into(), tile.y.0.into(), tile.width.0.into(), tile.height.0.into());
            let part = part.intersection(whole);
            return Ok(Some((image, if part.is_empty() { whole } else { part })));
        }
        let tile = Size::new(keys.tilewidth.0, keys.tileheight.0);
        if keys.image.is_empty() || tile.area() == 0 {
            return Ok(None);
        }
        let image = art.image(&self.file, &keys.image, keys.transparentcolor.map(|key| key.0))?;
        let margin = keys.margin.0;
        let spacing = keys.spacing.0;
        // Tiled counts them from the image, whatever size the file says that it has.
        let fitting = |length: u32, side: u32| (length + spacing).saturating_sub(margin) / (side + spacing);
        let columns = fitting(art.size_of(image).width, tile.width);
        let rows = fitting(art.size_of(image).height, tile.height);
        if id >= columns * rows {
            return Ok(None);
        }
        let left = margin + id % columns * (tile.width + spacing);
        let top = margin + id / columns * (tile.height + spacing);
        Ok(Some((image, tile.rect().shifted(left as i32, top as i32))))
    }

    /// The top left corner and the size of the box that a tile of its `own` size fills, before it is turned.
    fn tile_box(&self, own: Size, usage: &TileUse, grid: &MapGrid) -> (Vec2, Vec2) {
        let own = own.to_vec2();
        let mut size = own;
        let mut anchor = Vec2::new(0.0, 1.0);
        match usage {
            TileUse::Square if self.keys.tilerendersize == "grid" => size = grid.written_tile,
            TileUse::Square => {}
            TileUse::Object { size: given, .. } => {
                for axis in (0..2).filter(|&axis| given[axis] != 0.0) {
                    size[axis] = given[axis];
                }
                anchor = self.object_anchor(grid);
            }
        }
        let mut scale = Vec2::new(size.x / own.x, size.y / own.y);
        let mut filled = size;
        if self.keys.fillmode == "preserve-aspect-fit" {
            scale = Vec2::splat(scale.x.min(scale.y));
            filled = own * scale;
        }
        let (_, offset) = self.side_and_offset();
        let centering = (size - filled) / 2.0;
        let corner = centering - size * anchor + offset * scale;
        (corner, filled)
    }

    /// The point of an object's box that its position places, as shares of the box.
    fn object_anchor(&self, grid: &MapGrid) -> Vec2 {
        let alignment = match self.keys.objectalignment.as_str() {
            "" | "unspecified" if matches!(grid.shape, GridShape::Isometric { .. }) => "bottom",
            "" | "unspecified" => "bottomleft",
            given => given,
        };
        let share = |low: &str, high: &str| match (alignment.contains(low), alignment.contains(high)) {
            (true, _) => 0.0,
            (_, true) => 1.0,
            _ => 0.5,
        };
        Vec2::new(share("left", "right"), share("top", "bottom"))
    }
}

/// Takes a cell into a box, flipped. A transposed cell swaps the box's sides, and keeps its bottom left corner.
fn fitted(cell: Size, mut corner: Vec2, mut size: Vec2, flags: GlobalId, is_transposed: bool) -> Affine {
    if is_transposed {
        corner.y += size.y - size.x;
        size = Vec2::new(size.y, size.x);
    }
    let cell = cell.to_vec2();
    let flipped = mirror([flags.has(GlobalId::FLIPS_X), flags.has(GlobalId::FLIPS_Y)], cell);
    flipped.then(&Affine::scale_and_shift(Vec2::new(size.x / cell.x, size.y / cell.y), corner))
}
