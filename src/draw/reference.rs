//! A slow, obvious compositor, against which the fast paths are tested.

use super::{
    DrawList,
    item::{Item, Shape},
};
use crate::{
    base::{Pixmap, Rgba, multiply},
    sheet::Cell,
    sprite::Blend,
};

/// Draws a list one pixel at a time.
pub(crate) fn draw(canvas: &mut Pixmap, list: &DrawList, cells: &[Cell]) {
    for item in &list.items {
        for (x, y) in item.bounds.rows().flat_map(|y| item.bounds.columns().map(move |x| (x, y))) {
            let over = item.paint.recolor(sample(item, cells[item.cell as usize].decoded().pixels(), x, y));
            let pixel = &mut canvas[(x as u32, y as u32)];
            *pixel = blend(*pixel, over, item.paint.blend);
        }
    }
}

fn sample(item: &Item, art: &Pixmap, x: usize, y: usize) -> Rgba {
    match &item.shape {
        Shape::Filled => Rgba::WHITE,
        Shape::Warped(warp) => warp.sample(art, x, y),
        Shape::Placed { corner, flip, period } => {
            let texel = |axis: usize, at: usize, side: u32| {
                let offset = at as i32 - corner[axis];
                let offset = if period[axis] == 0 { offset } else { offset.rem_euclid(period[axis].into()) } as u32;
                (offset < side).then(|| if flip[axis] { side - 1 - offset } else { offset })
            };
            texel(0, x, art.size().width).zip(texel(1, y, art.size().height)).map_or(Rgba::CLEAR, |at| art[at])
        }
    }
}

fn blend(under: Rgba, over: Rgba, mode: Blend) -> Rgba {
    let (source_alpha, backdrop_alpha) = (u64::from(over.a), u64::from(under.a));
    let alpha = match mode {
        Blend::Add => (source_alpha + backdrop_alpha).min(255) * 255,
        _ => source_alpha * 255 + backdrop_alpha * (255 - source_alpha),
    };
    if alpha == 0 {
        return Rgba::CLEAR;
    }
    let channel = |backdrop: u8, source: u8| {
        let blended = u64::from(match mode {
            Blend::Multiply => multiply(backdrop, source),
            Blend::Screen => 255 - multiply(255 - backdrop, 255 - source),
            _ => source,
        });
        let (backdrop, source) = (u64::from(backdrop), u64::from(source));
        let sum = match mode {
            Blend::Add => (source * source_alpha + backdrop * backdrop_alpha).min(255 * 255) * 255,
            _ => {
                source_alpha * ((255 - backdrop_alpha) * source + backdrop_alpha * blended)
                    + (255 - source_alpha) * backdrop_alpha * backdrop
            }
        };
        ((2 * sum + alpha) / (2 * alpha)) as u8
    };
    Rgba::new(channel(under.r, over.r), channel(under.g, over.g), channel(under.b, over.b), ((alpha + 127) / 255) as u8)
}
