//! The limits on input. Each is checked before the memory that it guards is allocated.

use super::Size;

/// A named ceiling.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    name: &'static str,
    pub most: u64,
}

pub(crate) const SIDE: Limit = Limit { name: "pixels a side", most: 16_384 };
/// An image that cells are cut from is never drawn whole, so a strip may be far longer than a canvas.
pub(crate) const IMAGE_SIDE: Limit = Limit { name: "pixels along a sheet's image", most: 1 << 20 };
pub(crate) const AREA: Limit = Limit { name: "pixels in a picture", most: 64 << 20 };
pub(crate) const FRAMES: Limit = Limit { name: "frames", most: 1_000_000 };
pub(crate) const CELLS: Limit = Limit { name: "cells", most: 1_000_000 };
pub(crate) const STEPS: Limit = Limit { name: "steps", most: 1_000_000 };
pub(crate) const HOLD: Limit = Limit { name: "seconds in a step", most: 86_400 };
pub(crate) const SPRITES: Limit = Limit { name: "live sprites", most: 200_000 };
pub(crate) const STATE: Limit = Limit { name: "bytes of state in live sprites", most: 1 << 30 };
pub(crate) const OVERLAPS: Limit = Limit { name: "overlapping pairs of sprites", most: 5_000_000 };
pub(crate) const ART: Limit = Limit { name: "bytes of decoded art", most: 2 << 30 };
pub(crate) const FILE: Limit = Limit { name: "bytes in an art file", most: 2 << 30 };
pub(crate) const TEXT: Limit = Limit { name: "bytes of text in a file", most: 64 << 20 };
pub(crate) const TOKENS: Limit = Limit { name: "tokens in a TOML file", most: 16_000_000 };
pub(crate) const TABLES: Limit = Limit { name: "tables in a TOML file", most: 500_000 };
pub(crate) const PARSED: Limit = Limit { name: "bytes of memory to parse TOML", most: 3 << 29 };
pub(crate) const VALUES: Limit = Limit { name: "values in an atlas or an Aseprite file", most: 2_000_000 };
pub(crate) const ATTRIBUTES: Limit = Limit { name: "attributes in an XML tag", most: 100 };
pub(crate) const TRIANGLES: Limit = Limit { name: "triangles in a frame", most: 10_000 };
/// Each takes only 12 bytes.
pub(crate) const MAP_TILES: Limit = Limit { name: "squares in a map", most: 50_000_000 };
/// A short file may name the same long map many times.
pub(crate) const MAPS: Limit = Limit { name: "maps in a world, or within a map", most: 10_000 };
pub(crate) const MAP_TEXT: Limit = Limit { name: "bytes of maps in a world, or within a map", most: 256 << 20 };
/// Each is compiled, and tried on every file of a folder.
pub(crate) const PATTERNS: Limit = Limit { name: "patterns in a world", most: 100 };
/// Each is read and drawn within the last, on the same stack.
pub(crate) const MAP_DEPTH: Limit = Limit { name: "levels of maps within a map", most: 16 };
/// Each takes 72 bytes, and a few frames are in hand at once.
pub(crate) const DRAWN: Limit = Limit { name: "tiles and sprites drawn in one frame", most: 4 << 20 };
/// Each is loaded and drawn within the last, on the same stack.
pub(crate) const SCENE_DEPTH: Limit = Limit { name: "levels of scenes within a scene", most: 16 };
/// Each may name several others, so a few short files could ask for billions.
pub(crate) const SCENES: Limit = Limit { name: "scenes within a scene", most: 1000 };
/// Nesting and instancing multiply, so a small file could ask for endless work.
pub(crate) const VISITS: Limit = Limit { name: "layers and nodes in all the frames of a file", most: 40_000_000 };
pub(crate) const NESTING: Limit = Limit { name: "levels of nesting", most: 64 };

impl Limit {
    /// Refuses a `value` over the limit, with a message that names both.
    pub fn check(self, value: u64) -> Result<(), String> {
        if value <= self.most { Ok(()) } else { Err(self.refusal(value)) }
    }

    /// Says that `subject` is over the limit.
    pub fn refusal(self, subject: impl std::fmt::Display) -> String {
        format!("{subject} is over the limit of {} {}", self.most, self.name)
    }
}

/// The size of a picture that is within the limits.
pub(crate) fn picture(width: u64, height: u64) -> Result<Size, String> {
    within(SIDE, width, height)
}

/// The same for a still image, which cells may be cut from.
pub(crate) fn image(width: u64, height: u64) -> Result<Size, String> {
    within(IMAGE_SIDE, width, height)
}

/// The largest scale, up to 1, at which a picture with these sides is within the limits.
pub(crate) fn largest_scale(width: f64, height: f64) -> f64 {
    let by_side = SIDE.most as f64 / width.max(height);
    let by_area = (AREA.most as f64 / (width * height)).sqrt();
    by_side.min(by_area).min(1.0)
}

/// The fewest columns and rows that cut an image into pieces which are within the limit on a picture's sides.
#[cfg(feature = "golden")]
pub(crate) fn pieces(image: Size) -> Size {
    let count = |side: u32| side.div_ceil(SIDE.most as u32);
    Size::new(count(image.width), count(image.height))
}

fn within(side: Limit, width: u64, height: u64) -> Result<Size, String> {
    let checked = side.check(width.max(height)).and_then(|()| AREA.check(width * height));
    checked.map_err(|why| format!("{width}x{height} is too large: {why}"))?;
    Ok(Size::new(width as u32, height as u32))
}
