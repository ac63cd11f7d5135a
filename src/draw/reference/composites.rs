//! The reference for maps, text and scenes within scenes, by the rules in `docs/maps.md` and `docs/text.md`.
//!
//! Every tile and glyph is a layer of its own, whether or not it is in view.

use super::{ReferenceLayer, Xy, add, frames, round, subtract, top_left};
use crate::{
    base::{Pixmap, Rgba},
    sheet::{SceneInSheet, TileMap},
    sim::Simulation,
    sprite::{Axes, CellId, Composite, Look, Sprite, TextBlock},
};

/// One cell of a sprite. Lengths are in the sprite's own pixels.
struct ReferencePart {
    cell: CellId,
    /// Where its first corner is, and how far one texel goes along its rows and its columns.
    origin: Xy,
    texel_across: Xy,
    texel_down: Xy,
    /// How far parallax moves it on the canvas, before the zoom.
    lag: Xy,
    look: Look,
    opacity: f64,
}

/// The picture of a sprite's own cell. For a scene that is the frame which it has reached.
pub(super) fn picture(simulation: &Simulation, sprite: &Sprite) -> Pixmap {
    let data = &simulation.scene().0;
    let Some(&Composite::Scene(SceneInSheet { number, frames: count })) = data.assets.composite(sprite.picture.cell)
    else {
        return data.assets.cell(sprite.picture.cell).to_pixmap().unwrap();
    };
    let inner = &data.nested[number];
    let outer_frames = simulation.frame() as u64 - sprite.playing_since;
    let reached = (outer_frames as f64 * inner.rate().per_second() / data.rate.per_second()) as usize;
    let loops = data.assets.clip(sprite.playback.unwrap().clip).plays.is_none();
    let frame = if loops { reached % count } else { reached.min(count - 1) };
    let pixels = frames(inner, frame + 1).pop().unwrap();
    assert!(pixels.iter().all(|pixel| pixel.tolerance == 0.0), "a scene that is a sheet must be exact");
    let colors = pixels.iter().map(|pixel| Rgba::from(pixel.color.map(|channel| channel as u8)));
    Pixmap::from_pixels(inner.size(), colors.collect()).unwrap()
}

/// The layers of a sprite that is drawn in parts; `None` for any other. `whole` is its box before `zoom`.
pub(super) fn layers(
    simulation: &Simulation,
    sprite: &Sprite,
    whole: &ReferenceLayer,
    zoom: impl Fn(Xy) -> Xy,
) -> Option<Vec<ReferenceLayer>> {
    let data = &simulation.scene().0;
    let parts = match data.assets.composite(sprite.picture.cell)? {
        Composite::Map(map) => map_parts(simulation, map, sprite.picture.cell, whole),
        Composite::Text(text) => text_parts(text, whole)?,
        Composite::Scene(_) => return None,
    };
    let canvas = data.size.sides();
    let size = sprite.picture.size.to_array();
    let mut layers = Vec::new();
    for part in parts {
        let cell = data.assets.cell(part.cell).to_pixmap().unwrap();
        if cell.size().area() == 0 {
            continue;
        }
        for shift in repeats(whole, size, part.look.tile) {
            let on_canvas = |point: Xy| zoom(add(whole.to_canvas(add(point, shift)), part.lag));
            let origin = on_canvas(part.origin);
            let texel_across = subtract(on_canvas(add(part.origin, part.texel_across)), origin);
            let texel_down = subtract(on_canvas(add(part.origin, part.texel_down)), origin);

            let mut clips = whole.clips.clone();
            // Only to save time: it is not looked for far from its first corner.
            if part.look.tile == Axes::None {
                let longest = |texel: Xy, count: u32| texel[0].hypot(texel[1]) * f64::from(count + 1);
                let reach = longest(texel_across, cell.size().width).hypot(longest(texel_down, cell.size().height));
                let [low, high] = [-1.5, 1.5].map(|side| origin.map(|middle| middle + side * (reach + 1.0)));
                if (0..2).any(|axis| high[axis] < 0.0 || low[axis] > canvas[axis]) {
                    continue;
                }
                clips.insert(0, [low, high]);
            }
            layers.push(ReferenceLayer {
                look: part.look,
                cell: cell.clone(),
                opacity: part.opacity,
                origin,
                texel_across,
                texel_down,
                clips,
                box_corner: origin,
            });
        }
    }
    Some(layers)
}

/// How far each repeat of a tiled sprite is from the sprite, for all that can reach a test's canvas.
///
/// A part does not repeat with the sprite along the axes on which it has repeats of its `own`.
fn repeats(whole: &ReferenceLayer, size: Xy, own: Axes) -> Vec<Xy> {
    /// Around any such canvas, at any zoom and parallax.
    const SURROUNDINGS: [Xy; 4] = [[-150.0, -150.0], [200.0, -150.0], [-150.0, 200.0], [200.0, 200.0]];
    let corners = SURROUNDINGS.map(|corner| whole.to_cell(corner));
    let low = top_left(corners);
    let high = top_left(corners.map(|[x, y]| [-x, -y])).map(|negated| -negated);
    let numbers = |axis: usize| match whole.look.tile.each()[axis] && !own.each()[axis] {
        true => (low[axis] / size[axis]).floor() as i32..=(high[axis] / size[axis]).ceil() as i32,
        false => 0..=0,
    };
    let mut shifts = Vec::new();
    for down in numbers(1) {
        for across in numbers(0) {
            shifts.push([f64::from(across) * size[0], f64::from(down) * size[1]]);
        }
    }
    shifts
}

fn map_parts(simulation: &Simulation, map: &TileMap, id: CellId, whole: &ReferenceLayer) -> Vec<ReferencePart> {
    let scene = simulation.scene();
    let millis = (simulation.frame() as f64 * 1000.0 / scene.rate().per_second()) as u64;
    let view_center = whole.to_cell(scene.size().sides().map(|side| side / 2.0));
    let mut parts = Vec::new();
    for layer in &map.layers {
        let from_origin = subtract(view_center, layer.look.parallax_origin.to_array());
        let lag = [0, 1].map(|axis| from_origin[axis] * (1.0 - layer.look.parallax[axis]));
        let lag = subtract(whole.to_canvas(lag), whole.origin).map(round);
        for tile in layer.tiles.all() {
            let style = &map.styles[tile.style as usize];
            let within_loop = millis % style.frames.last().unwrap().end_millis.max(1);
            let frame = style.frames.iter().find(|frame| within_loop < frame.end_millis).unwrap_or(&style.frames[0]);
            let texel_across = frame.transform.x.to_array();
            let texel_down = frame.transform.y.to_array();
            let mut origin = add(tile.position.map(f64::from), (layer.look.offset + frame.transform.shift).to_array());
            if [texel_across, texel_down].map(|texel| texel.map(f64::abs)) == [[1.0, 0.0], [0.0, 1.0]] {
                origin = origin.map(round);
            }
            let all_axes = [Axes::None, Axes::X, Axes::Y, Axes::Both];
            let tile = all_axes.into_iter().find(|axes| axes.each() == style.repeats).unwrap();
            parts.push(ReferencePart {
                cell: id + map.cells_to_tiles + frame.cell,
                origin,
                texel_across,
                texel_down,
                lag,
                look: Look { tint: whole.look.tint.times(layer.look.tint), tile, ..whole.look },
                opacity: whole.opacity * layer.look.opacity * style.opacity,
            });
        }
    }
    parts
}

fn text_parts(text: &TextBlock, whole: &ReferenceLayer) -> Option<Vec<ReferencePart>> {
    let shown = (whole.look.reveal * f64::from(text.characters) + 1e-9).floor();
    let is_whole = shown >= f64::from(text.characters);
    if is_whole && text.whole.is_empty() {
        return None;
    }
    let parts = if is_whole { text.whole.clone() } else { text.glyph_parts() };
    let parts = parts.iter().filter(|part| f64::from(part.character) < shown).map(|part| ReferencePart {
        cell: part.cell,
        origin: part.corner.map(f64::from),
        texel_across: [1.0, 0.0],
        texel_down: [0.0, 1.0],
        lag: [0.0; 2],
        look: Look { color: part.color.unwrap_or(whole.look.color), tile: Axes::None, ..whole.look },
        opacity: whole.opacity,
    });
    Some(parts.collect())
}

impl ReferenceLayer {
    /// The reverse of [`to_cell`](Self::to_cell).
    fn to_canvas(&self, [u, v]: Xy) -> Xy {
        [0, 1].map(|axis| self.origin[axis] + u * self.texel_across[axis] + v * self.texel_down[axis])
    }
}
