//! Flattens a map into one still picture, from which another map cuts its tiles.

use std::{collections::BTreeMap, path::Path};

use crate::{
    base::{Affine, Area, Files, Pixmap, Result, Rgba, Size, Vec2, limits},
    sheet::{Art, Cell, TileMap, blend::LayerBlend, cost::Cost, map::MapLayer},
};

/// A hair short of a pixel's centre, so that a tile halfway between two pixels rounds up, as it does in any map.
const CENTER: f64 = 0.5 - 1e-6;

/// A cell that shows the map in the file at `path` over its background colour, with each of its `tiles` at rest.
pub(super) fn of_map(map: TileMap, size: Size, tiles: &[Cell], path: &Path, files: &Files) -> Result<Cell> {
    limits::picture(size.width.into(), size.height.into())?;
    limits::DRAWN.check(map.tile_count())?;
    let numbers = map.styles.iter().map(|style| style.frames[0].cell);
    let cells: BTreeMap<u32, Cell> = numbers.map(|number| (number, tiles[number as usize].clone())).collect();
    let draw = move || {
        let mut canvas = Pixmap::from_fn(size, |_, _| map.background);
        for layer in &map.layers {
            for tile in layer.tiles.all() {
                let style = &map.styles[tile.style as usize];
                let frame = &style.frames[0];
                let transform = frame.transform.shifted(layer.look.offset + tile.position.map(f64::from).into());
                draw_tile(&mut canvas, &cells[&frame.cell], &transform, layer, style.opacity)?;
            }
        }
        Ok(Art::whole(canvas))
    };
    Ok(Cell::new("", size, draw).with_cost(Cost::new(files, path, size, 1)))
}

/// Gives each pixel that a tile covers the texel under its centre.
fn draw_tile(canvas: &mut Pixmap, cell: &Cell, transform: &Affine, layer: &MapLayer, opacity: f64) -> Result<()> {
    let Some(to_cell) = transform.inverse() else { return Ok(()) };
    let mut covered = transform.bounds(cell.size.rect().into());
    for axis in (0..2).filter(|&axis| layer.repeats[axis]) {
        covered.low[axis] = 0.0;
        covered.high[axis] = canvas.size().to_vec2()[axis];
    }
    let covered = covered.rounded().intersection(canvas.size().rect());
    let art = cell.art()?;
    let pixels = Pixmap::from_fn(covered.size(), |x, y| {
        let center =
            Vec2::new(f64::from(covered.left + x as i32), f64::from(covered.top + y as i32)) + Vec2::splat(CENTER);
        let mut texel = to_cell.apply(center).map(f64::floor);
        for axis in (0..2).filter(|&axis| layer.repeats[axis]) {
            texel[axis] = texel[axis].rem_euclid(cell.size.to_vec2()[axis]);
        }
        if !Area::from(art.rect()).holds(texel) {
            return Rgba::CLEAR;
        }
        let in_art = texel - Area::from(art.rect()).low;
        art.pixels()[(in_art.x as u32, in_art.y as u32)].times(layer.look.tint)
    });
    LayerBlend::Normal.draw(canvas, &pixels, covered, (255.0 * opacity * layer.look.opacity).round() as u8);
    Ok(())
}
