//! Finds the sprites that draw on one pixel.

use fearless_simd::Level;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    DrawList,
    item::{Item, Shape},
    paint::PreparedCells,
    prepared::{CellKey, PreparedCell},
};
use crate::{
    base::{Pixmap, Rect, Rgba, Size},
    sheet::Cell,
    sprite::SpriteId,
};

/// The sprites of a scene's draw list that leave some colour on a pixel, topmost first.
///
/// Each item is drawn there by itself with the painter that draws frames, so the answer agrees with the picture.
pub(crate) fn sprites_at(list: &DrawList, cells: &[Cell], x: u32, y: u32) -> Vec<SpriteId> {
    let pixel = Rect::new(x as i32, y as i32, 1, 1);
    let mut canvas: Pixmap<Rgba> = Pixmap::blank(Size::new(x + 1, y + 1));
    let mut painter = PreparedCells { prepared: FxHashMap::default(), deferred: None, level: Level::new() };
    let mut sprites = Vec::new();
    for item in list.items.iter().rev().filter(|item| item.bounds.contains(pixel)) {
        // A picture that would have to be made counts for all its box.
        if matches!(item.shape, Shape::Deferred(_)) {
            sprites.push(item.order.sprite());
            continue;
        }
        let key = CellKey::of::<Rgba>(item);
        let prepare = || PreparedCell::new(cells[key.cell as usize].decoded().shared_pixels(), key.flip);
        painter.prepared.entry(key).or_insert_with(prepare);

        canvas[(x, y)] = Rgba::CLEAR;
        painter.draw(&mut canvas, &[Item { bounds: pixel, ..item.clone() }], None);
        if canvas[(x, y)].a > 0 {
            sprites.push(item.order.sprite());
        }
    }
    // Several items of one sprite may overlap.
    let mut seen = FxHashSet::default();
    sprites.retain(|&sprite| seen.insert(sprite));
    sprites
}
