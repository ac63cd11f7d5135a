//! What an image's name says about its cells.

use std::path::Path;

use crate::base::Size;

/// In `hero_4x4.png` the numbers are more likely columns and rows than pixels.
const LEAST_NAMED_SIDE: u32 = 8;

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The 8 of GameMaker's `run_strip8.png`.
pub(super) fn strip_count(path: &Path) -> Option<u32> {
    stem(path).rsplit_once("_strip")?.1.parse().ok().filter(|&count| count > 0)
}

/// The last size in a name such as `Run (32x32).png` or `hero_16x24.png`.
pub(super) fn cell_size(path: &Path) -> Option<Size> {
    let stem = stem(path);
    let is_not_digit = |character: char| !character.is_ascii_digit();
    stem.rmatch_indices(['x', '×']).find_map(|(at, times)| {
        let width: u32 = stem[..at].trim_end().rsplit(is_not_digit).next()?.parse().ok()?;
        let height: u32 = stem[at + times.len()..].trim_start().split(is_not_digit).next()?.parse().ok()?;
        (width.min(height) >= LEAST_NAMED_SIDE).then_some(Size::new(width, height))
    })
}

/// Whether the name is a tile set's: `Tiles`, `ForestTileset` or `Terrain`, but not `projectile`.
pub(super) fn says_tiles(path: &Path) -> bool {
    let stem = stem(path);
    let mut words = stem.split(|character: char| !character.is_alphabetic());
    stem.contains("tileset") || words.any(|word| word.starts_with("tile") || word == "terrain")
}
