//! Flattens a map into one still picture, from which another map cuts its tiles.

use std::{collections::HashMap, ops::RangeInclusive, path::Path};

use crate::{
    base::{Affine, Files, Pixmap, Result, Size, Vec2, limits},
    sheet::{
        Art, Cell, TileMap,
        parts::{ColorTransform, Part, PartCells, Picture, Sampling, snapped},
    },
};

/// A cell that shows the map in the file at `path` over its background colour, with each of its `tiles` at rest.
pub(super) fn of_map(map: &TileMap, size: Size, tiles: &[Cell], path: &Path, files: &Files) -> Result<Cell> {
    let background = map.background;
    let dot = Size::new(1, 1);
    let backdrop = Picture::new(Cell::new("", dot, move || Ok(Art::whole(Pixmap::from_fn(dot, |_, _| background)))));
    let mut parts = vec![Part::of(backdrop, Affine::scale_and_shift(size.to_vec2(), Vec2::ZERO), Sampling::Nearest)];
    let mut pictures = HashMap::new();
    for layer in &map.layers {
        for tile in layer.tiles.all() {
            let style = &map.styles[tile.style as usize];
            let frame = &style.frames[0];
            let picture =
                pictures.entry(frame.cell).or_insert_with(|| Picture::new(tiles[frame.cell as usize].clone()));
            let mut transform = frame.transform.shifted(layer.look.offset + tile.position.map(f64::from).into());
            if transform.keeps_pixels() {
                transform.shift = transform.shift.map(snapped);
            }
            let mut tint = layer.look.tint.channels().map(|level| f64::from(level) / 255.0);
            tint[3] *= style.opacity * layer.look.opacity;

            let period = frame.size.to_vec2();
            let repeats = |axis: usize| -> RangeInclusive<i64> {
                let repeat_at = |place: f64| ((place - transform.shift[axis]) / period[axis]).floor() as i64;
                if layer.repeats[axis] { repeat_at(0.0)..=repeat_at(size.to_vec2()[axis]) } else { 0..=0 }
            };
            for shift in
                repeats(1).flat_map(|down| repeats(0).map(move |across| Vec2::new(across as f64, down as f64) * period))
            {
                parts.push(Part {
                    color: ColorTransform::tint(tint),
                    ..Part::of(picture.clone(), transform.shifted(shift), Sampling::Nearest)
                });
                limits::VALUES.check(parts.len() as u64)?;
            }
        }
    }
    Ok(PartCells::new(files, path).cell(parts, size.rect())?)
}
