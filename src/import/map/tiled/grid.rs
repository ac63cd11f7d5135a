//! Where the squares of a map's grid are, and the order in which their tiles are drawn.

use super::schema::TiledMap;
use crate::base::{Area, Rect, Vec2, limits};

/// The grid of a map. Lengths are in pixels.
#[derive(Clone, Copy)]
pub(super) struct MapGrid {
    pub shape: GridShape,
    /// The width and height of the box around one square.
    tile: [i64; 2],
    /// The same as the file gives it, before a staggered grid rounds it.
    pub written_tile: Vec2,
}

/// How a grid's squares fit together.
#[derive(Clone, Copy)]
pub(super) enum GridShape {
    Orthogonal {
        /// 1 if columns, and rows, are drawn in rising order; otherwise -1.
        directions: [i64; 2],
    },
    Isometric {
        /// Where the top corner of square 0,0 is from the left.
        origin_x: i64,
        /// Where the left corners of squares 0,0 and 1,0 are. All others are whole widths from one of these.
        lefts: [i64; 2],
        /// Where the bottom corner of square 0,0 is, in half pixels.
        bottom: i64,
    },
    /// Every other row or column is shifted by half a square. Diamonds are hexagons whose flat sides have no length.
    Staggered {
        /// 0 if columns are shifted, and 1 if rows are.
        axis: usize,
        /// 0 if the even ones are shifted, and 1 if the odd.
        parity: i64,
        /// From one row or column to the next, along `axis`.
        step: i64,
        is_hexagonal: bool,
    },
}

impl MapGrid {
    pub fn new(map: &TiledMap) -> Result<Self, String> {
        if map.tilewidth.0 == 0 || map.tileheight.0 == 0 {
            return Err("a map needs a `tilewidth` and a `tileheight` above 0".into());
        }
        limits::SIDE.check(map.tilewidth.0.max(map.tileheight.0).max(map.hexsidelength.0).into())?;
        let mut tile = [map.tilewidth.0, map.tileheight.0].map(i64::from);
        let written_tile = tile.map(|side| side as f64).into();
        let shape = match map.orientation.as_str() {
            "orthogonal" | "" => {
                let across = if map.renderorder.starts_with("left") { -1 } else { 1 };
                let down = if map.renderorder.ends_with("up") { -1 } else { 1 };
                GridShape::Orthogonal { directions: [across, down] }
            }
            "isometric" => {
                let origin_x = i64::from(map.height.0) * tile[0] / 2;
                GridShape::Isometric { origin_x, lefts: [origin_x - tile[0] / 2, origin_x], bottom: 2 * tile[1] }
            }
            "staggered" | "hexagonal" => {
                let is_hexagonal = map.orientation == "hexagonal";
                let axis = usize::from(map.staggeraxis != "x");
                let flat_side = if is_hexagonal { i64::from(map.hexsidelength.0) } else { 0 };
                // Tiled gives the slopes on either side of a square the same whole number of pixels.
                let slope = (tile[axis] - flat_side) / 2;
                tile[axis] = 2 * slope + flat_side;
                tile[1 - axis] = tile[1 - axis] / 2 * 2;
                let step = slope + flat_side;
                GridShape::Staggered { axis, parity: i64::from(map.staggerindex != "even"), step, is_hexagonal }
            }
            other => {
                return Err(format!(
                    "only orthogonal, isometric, staggered and hexagonal maps are read, not `{other}`"
                ));
            }
        };
        Ok(Self { shape, tile, written_tile })
    }

    /// Whether it is isometric and has an odd side, so that some of its squares fall between pixels.
    pub fn has_half_pixels(&self) -> bool {
        matches!(self.shape, GridShape::Isometric { .. }) && self.tile.iter().any(|side| side % 2 == 1)
    }

    /// The grid as Tiled rounds it for a layer that it begins to draw at `corner`.
    ///
    /// Tiled steps from the square at that corner by half squares, rounded down, so the rounding depends on the corner.
    pub fn drawn_from(self, corner: Vec2) -> Self {
        let GridShape::Isometric { origin_x, .. } = self.shape else { return self };
        let [width, height] = self.tile;
        let [half_width, half_height] = self.tile.map(|side| side / 2);
        let across = (corner.x - origin_x as f64) / width as f64;
        let down = corner.y / height as f64;
        let [column, row] = [down + across, down - across].map(|place| place.floor() as i64);

        // The square under the corner. `left` and `bottom` are in half pixels.
        let mut diagonal = column - row;
        let mut left = diagonal * width + 2 * (origin_x - half_width);
        let mut bottom = 2 * height;
        let is_in_upper_half = (column + row) * height + bottom - 2 * corner.y as i64 > 2 * half_height;
        let is_in_left_half = 2 * corner.x as i64 - left < 2 * half_width;
        if is_in_upper_half {
            // It begins with the square above that one, to the nearer side.
            let side = if is_in_left_half { -1 } else { 1 };
            diagonal += side;
            left += side * 2 * half_width;
            bottom += height - 2 * half_height;
        }

        // Its rows then step to one side and back. Division rounds toward zero, as Tiled does here.
        let side = if is_in_upper_half == is_in_left_half { 1 } else { -1 };
        let mut lefts = [0; 2];
        for (diagonal, left) in [(diagonal, left), (diagonal + side, left + side * 2 * half_width)] {
            lefts[diagonal.rem_euclid(2) as usize] = left / 2 - diagonal.div_euclid(2) * width;
        }
        Self { shape: GridShape::Isometric { origin_x, lefts, bottom }, ..self }
    }

    /// The bottom left corner of the box around a square, which is where its tile stands.
    #[inline]
    pub fn bottom_left(&self, square: [i32; 2]) -> [i64; 2] {
        let square = square.map(i64::from);
        let [column, row] = square;
        let [width, height] = self.tile;
        match self.shape {
            GridShape::Orthogonal { .. } => [column * width, (row + 1) * height],
            GridShape::Isometric { lefts, bottom, .. } => {
                let diagonal = column - row;
                let left = lefts[diagonal.rem_euclid(2) as usize] + diagonal.div_euclid(2) * width;
                [left, (bottom + (column + row) * height + 1).div_euclid(2)]
            }
            GridShape::Staggered { axis, parity, step, .. } => {
                let other = 1 - axis;
                let shift = if square[axis].rem_euclid(2) == parity { self.tile[other] / 2 } else { 0 };
                let mut corner = [0; 2];
                corner[axis] = square[axis] * step;
                corner[other] = square[other] * self.tile[other] + shift;
                [corner[0], corner[1] + height]
            }
        }
    }

    /// What sorts squares from back to front.
    #[inline]
    pub fn depth(&self, square: [i32; 2]) -> [i64; 2] {
        let [x, y] = self.bottom_left(square);
        match self.shape {
            GridShape::Orthogonal { directions: [across, down] } => [y * down, x * across],
            _ => [y, x],
        }
    }

    /// The box around a rectangle of squares.
    pub fn bounds(&self, squares: Rect) -> Area {
        let first = [squares.left, squares.top].map(i64::from);
        let counts = [squares.size().width, squares.size().height].map(i64::from);
        let [width, height] = self.tile;
        let mut corner = [first[0] * width, first[1] * height];
        let mut size = [counts[0] * width, counts[1] * height];
        match self.shape {
            GridShape::Orthogonal { .. } => {}
            GridShape::Isometric { origin_x, .. } => {
                corner = [origin_x + (first[0] - first[1] - counts[1]) * width / 2, (first[0] + first[1]) * height / 2];
                size = self.tile.map(|side| (counts[0] + counts[1]) * side / 2);
            }
            GridShape::Staggered { axis, parity, step, .. } => {
                corner[axis] = first[axis] * step;
                size[axis] = (counts[axis] - 1) * step + self.tile[axis];
                if counts[axis] > 1 {
                    size[1 - axis] += self.tile[1 - axis] / 2;
                } else if first[axis].rem_euclid(2) == parity {
                    corner[1 - axis] += self.tile[1 - axis] / 2;
                }
            }
        }
        Area::new(corner.map(|length| length as f64), size.map(|length| length as f64))
    }

    /// Where an object's position is. On an isometric map it is measured along the grid, in heights of a tile.
    pub fn object_point(&self, position: Vec2) -> Vec2 {
        let GridShape::Isometric { origin_x, .. } = self.shape else { return position };
        let [width, height] = self.tile.map(|side| side as f64);
        let squares = position / height;
        Vec2::new((squares.x - squares.y) * width / 2.0 + origin_x as f64, (squares.x + squares.y) * height / 2.0)
    }
}
