//! A slow, obvious renderer, against which the fast one is tested.
//!
//! It shares no code with the fast one. It goes from the state of each sprite to pixels by the rules in
//! `docs/scenes.md`, a pixel at a time, in floating point.

mod composites;

use crate::{
    base::{Pixmap, Rgba},
    scene::Scene,
    sim::Simulation,
    sprite::{Assets, Blend, BoxPoint, Filter, Look, Sprite},
};

/// A pixel's centre this near the edge of a texel is a tie, which the manual leaves open.
const TIE: f64 = 1e-4;
/// Outweighs floating-point error, so that what is exactly a half always rounds up.
const EPSILON: f64 = 1e-9;
/// How far a smoothed colour may be out, in levels of 255: under one for each of its two weights and two edges, which
/// the fast renderer has in 256ths.
const SMOOTH_TOLERANCE: f64 = 4.0;

type Xy = [f64; 2];
/// Red, green, blue and straight alpha, each from 0 to 255.
type Channels = [f64; 4];

/// What a pixel should be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExpectedPixel {
    color: Channels,
    /// How far each premultiplied channel may be out: 0 if it is exact, and infinite if it shows a tie.
    tolerance: f64,
}

impl ExpectedPixel {
    fn exactly(color: Channels) -> Self {
        Self { color, tolerance: 0.0 }
    }

    pub fn is_tie(&self) -> bool {
        self.tolerance.is_infinite()
    }

    pub fn allows(&self, actual: Rgba) -> bool {
        if self.tolerance == 0.0 {
            return channels(actual) == self.color;
        }
        let actual = premultiplied(channels(actual));
        let expected = premultiplied(self.color);
        (0..4).all(|channel| (actual[channel] - expected[channel]).abs() <= self.tolerance)
    }
}

/// The first `count` frames of a scene, row by row and before the zoom.
pub(crate) fn frames(scene: &Scene, count: usize) -> Vec<Vec<ExpectedPixel>> {
    let data = &scene.0;
    let mut pixels = Vec::new();
    for y in 0..data.size.height as i32 {
        for x in 0..data.size.width as i32 {
            pixels.push([x, y]);
        }
    }
    let background = ExpectedPixel::exactly(channels(data.background));
    let clip = data.clip.unwrap_or(data.size.rect());

    let mut simulation = Simulation::new(scene).unwrap();
    let mut canvas = vec![background; pixels.len()];
    let mut frames = Vec::new();
    for frame in 0..count {
        simulation.advance_to(frame).unwrap();
        let layers = layers(&simulation);
        for (expected, &[x, y]) in canvas.iter_mut().zip(&pixels) {
            let is_in_clip = (clip.left..clip.right).contains(&x) && (clip.top..clip.bottom).contains(&y);
            if frame > 0 && !is_in_clip {
                continue;
            }
            if data.clear {
                *expected = background;
            }
            for layer in &layers {
                layer.draw(expected, [f64::from(x) + 0.5, f64::from(y) + 0.5]);
            }
        }
        frames.push(canvas.clone());
    }
    frames
}

/// One appearance of a sprite on the canvas.
struct ReferenceLayer {
    look: Look,
    /// The untrimmed cell. A rectangle's is one white texel.
    cell: Pixmap,
    /// With all that it inherits.
    opacity: f64,
    /// Where on the canvas the cell's first corner is, and how far one texel goes along its rows and its columns.
    origin: Xy,
    texel_across: Xy,
    texel_down: Xy,
    /// The opposite corners of each rectangle outside which it is not drawn.
    clips: Vec<[Xy; 2]>,
    /// The pixel at which the corner of its box is drawn, with the nearest filter.
    box_corner: Xy,
}

/// All that the current frame draws, from back to front.
fn layers(simulation: &Simulation) -> Vec<ReferenceLayer> {
    let sprites = simulation.live();
    let mut sorted: Vec<&Sprite> = sprites.iter().collect();
    sorted.sort_by(|a, b| a.z.partial_cmp(&b.z).unwrap().then(a.id.cmp(&b.id)));

    let mut layers = Vec::new();
    for sprite in sorted {
        let lineage: Vec<&Sprite> = sprites.lineage(sprite).collect();
        if !lineage.iter().all(|member| member.visible) {
            continue;
        }
        let cell = composites::picture(simulation, sprite);
        let view = simulation.drawing_view(sprite, &sprites.place(sprite));
        let scroll = view.scroll.to_array();
        let zoom = |point: Xy| view.zoom.map_or(point, |zoom| zoom.point(point.into()).to_array());
        let mut clips = Vec::new();
        if let Some(clip) = sprite.look.clip {
            clips.push([[clip.left, clip.top].map(f64::from), [clip.right, clip.bottom].map(f64::from)]);
        }

        // On a torus it is drawn again one lap away in each direction, and only within the torus.
        let mut laps = [vec![0.0], vec![0.0]];
        if let Some(torus) = lineage.iter().find_map(|member| member.torus.as_deref()) {
            let corners = [torus.area.low, torus.area.high].map(|corner| add(corner.to_array(), scroll).map(round));
            clips.push(corners.map(|corner| zoom(corner).map(round)));
            // Tiles that repeat along an axis cross its seam by themselves.
            let plain = ReferenceLayer::new(&lineage, cell.clone(), scroll, Vec::new());
            let tiles_along = |axis: usize| match sprite.look.tile.each() {
                [true, false] => plain.texel_across[1 - axis].abs() < EPSILON,
                [false, true] => plain.texel_down[1 - axis].abs() < EPSILON,
                [both, _] => both,
            };
            for axis in (0..2).filter(|&axis| torus.axes[axis] && !tiles_along(axis)) {
                let lap = torus.area.size()[axis];
                laps[axis] = vec![-lap, 0.0, lap];
            }
        }
        for &down in &laps[1] {
            for &across in &laps[0] {
                let mut layer = ReferenceLayer::new(&lineage, cell.clone(), add(scroll, [across, down]), clips.clone());
                if let Some(parts) = composites::layers(simulation, sprite, &layer, zoom) {
                    layers.extend(parts);
                    continue;
                }
                if view.zoom.is_some() {
                    layer.zoom(zoom);
                }
                layers.push(layer);
            }
        }
    }
    layers
}

/// Where an anchor or a pivot is in a sprite's cell.
fn in_cell(sprite: &Sprite, point: BoxPoint) -> Xy {
    match point {
        BoxPoint::Fraction([x, y]) => [x * sprite.picture.size.x, y * sprite.picture.size.y],
        BoxPoint::Sheet => sprite.picture.pivot.unwrap_or_default().to_array(),
    }
}

/// Takes a point that is measured from a sprite's anchor to one that is measured like its position.
fn to_parent(sprite: &Sprite, offset: Xy, degrees: f64) -> Xy {
    let anchor = in_cell(sprite, sprite.anchor);
    let pivot = in_cell(sprite, sprite.pivot);
    let mut from_pivot = [0.0; 2];
    for axis in 0..2 {
        let mut in_box = anchor[axis] + offset[axis];
        if sprite.flip.each()[axis] {
            in_box = sprite.picture.size[axis] - in_box;
        }
        from_pivot[axis] = (in_box - pivot[axis]) * sprite.scale[axis];
    }
    if sprite.mirrored {
        from_pivot[0] = -from_pivot[0];
    }
    let (sin, cos) = degrees.to_radians().sin_cos();
    let turned = [from_pivot[0] * cos - from_pivot[1] * sin, from_pivot[0] * sin + from_pivot[1] * cos];
    add(pivot_position(sprite), turned)
}

/// Where a sprite's pivot is, measured like its position.
fn pivot_position(sprite: &Sprite) -> Xy {
    let offset = subtract(in_cell(sprite, sprite.pivot), in_cell(sprite, sprite.anchor));
    [0, 1].map(|axis| sprite.position[axis] + offset[axis] * sprite.scale[axis])
}

/// Takes a point that is measured from the anchor of the first of `lineage` into the world.
fn to_world(lineage: &[&Sprite], mut point: Xy) -> Xy {
    for member in lineage {
        point = to_parent(member, point, member.rotation);
    }
    point
}

/// [`to_world`] for a sprite's box, which stays upright but goes wherever its ancestors carry its pivot.
fn box_to_world(lineage: &[&Sprite], mut point: Xy) -> Xy {
    let mut upright_pivot = pivot_position(lineage[0]);
    let carried_pivot = to_world(&lineage[1..], upright_pivot);
    point = to_parent(lineage[0], point, 0.0);
    for ancestor in &lineage[1..] {
        point = to_parent(ancestor, point, 0.0);
        upright_pivot = to_parent(ancestor, upright_pivot, 0.0);
    }
    add(carried_pivot, subtract(point, upright_pivot))
}

impl ReferenceLayer {
    /// `lineage` is the sprite and then its ancestors, and `shift` takes the world to the canvas.
    fn new(lineage: &[&Sprite], cell: Pixmap, shift: Xy, clips: Vec<[Xy; 2]>) -> Self {
        let sprite = lineage[0];
        let [width, height] = sprite.picture.size.to_array();
        let anchor = in_cell(sprite, sprite.anchor);
        let corners = [[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]].map(|corner| subtract(corner, anchor));
        let drawn = corners.map(|corner| add(to_world(lineage, corner), shift));
        let texels = if sprite.picture.cell == Assets::DOT { [1.0; 2] } else { [width, height] };
        let texel_across = subtract(drawn[1], drawn[0]).map(|length| length / texels[0]);
        let texel_down = subtract(drawn[2], drawn[0]).map(|length| length / texels[1]);

        let mut origin = drawn[0];
        let box_corner = top_left(corners.map(|corner| add(box_to_world(lineage, corner), shift)));
        if sprite.look.filter == Filter::Nearest {
            // The corner of the box is drawn at floor(x + 0.5). A quarter turn is exact, so its own corner is too.
            let is_quarter_turn =
                (texel_across[0] * texel_across[1]).abs() < EPSILON && (texel_down[0] * texel_down[1]).abs() < EPSILON;
            let is_pixel_for_pixel =
                [texel_across[0], texel_down[1]].iter().all(|step| (step.abs() - 1.0).abs() < EPSILON);
            let mut snap = subtract(box_corner.map(round), box_corner);
            if is_quarter_turn && is_pixel_for_pixel {
                snap = [0.0; 2];
            }
            if is_quarter_turn {
                snap = subtract(add(top_left(drawn), snap).map(round), top_left(drawn));
            }
            origin = add(origin, snap);
        }
        let opacity = lineage.iter().map(|member| member.opacity).product();
        Self {
            look: sprite.look,
            cell,
            opacity,
            origin,
            texel_across,
            texel_down,
            clips,
            box_corner: box_corner.map(round),
        }
    }

    /// Takes it through the camera's zoom. With the nearest filter, each upright side then goes to the nearest pixel.
    fn zoom(&mut self, zoom: impl Fn(Xy) -> Xy) {
        let origin = self.origin;
        self.origin = zoom(origin);
        self.texel_across = subtract(zoom(add(origin, self.texel_across)), self.origin);
        self.texel_down = subtract(zoom(add(origin, self.texel_down)), self.origin);
        if self.look.filter == Filter::Smooth {
            return;
        }
        if [self.texel_across, self.texel_down].iter().any(|[x, y]| (x * y).abs() > EPSILON) {
            let corner = zoom(self.box_corner);
            self.origin = add(self.origin, subtract(corner.map(round), corner));
            return;
        }
        let texels = self.cell.size().to_vec2();
        for (own_axis, texel) in [&mut self.texel_across, &mut self.texel_down].into_iter().enumerate() {
            let axis = usize::from(texel[1].abs() > texel[0].abs());
            let start = self.origin[axis];
            let end = start + texel[axis] * texels[own_axis];
            if self.look.tile.each()[own_axis] {
                self.origin[axis] += round(start.min(end)) - start.min(end);
            } else {
                self.origin[axis] = round(start);
                texel[axis] = (round(end) - round(start)) / texels[own_axis];
            }
        }
    }

    /// Draws on the pixel that has this centre.
    fn draw(&self, pixel: &mut ExpectedPixel, centre: Xy) {
        let is_inside = |[low, high]: &[Xy; 2]| (0..2).all(|axis| (low[axis]..high[axis]).contains(&centre[axis]));
        if !self.clips.iter().all(is_inside) {
            return;
        }
        let sample = match self.look.filter {
            Filter::Nearest => self.nearest(centre),
            Filter::Smooth => self.smooth(centre),
        };
        if sample.color[3] == 0.0 && sample.tolerance == 0.0 {
            return;
        }
        let source = self.recolor(sample.color);
        let mode = self.look.blend;
        let hides_backdrop = source[3] == 255.0 && mode == Blend::Normal && sample.tolerance == 0.0;
        let inherited = if hides_backdrop { 0.0 } else { pixel.tolerance };
        // Where either colour is inexact, the result may round the other way.
        let tolerance = inherited + sample.tolerance;
        let rounding = if tolerance > 0.0 { 1.0 } else { 0.0 };
        *pixel = ExpectedPixel { color: blend(pixel.color, source, mode), tolerance: tolerance + rounding };
    }

    /// Where a point of the canvas is in the cell, in texels.
    fn to_cell(&self, point: Xy) -> Xy {
        let offset = subtract(point, self.origin);
        let area = cross(self.texel_across, self.texel_down);
        [cross(offset, self.texel_down) / area, cross(self.texel_across, offset) / area]
    }

    /// The texel that a point of the cell is in. Outside the cell are its tiles, or nothing.
    fn texel(&self, point: Xy) -> Channels {
        let size = self.cell.size().to_vec2();
        let mut texel = point.map(f64::floor);
        for axis in 0..2 {
            if self.look.tile.each()[axis] {
                texel[axis] = texel[axis].rem_euclid(size[axis]);
            } else if !(0.0..size[axis]).contains(&texel[axis]) {
                return [0.0; 4];
            }
        }
        channels(self.cell[(texel[0] as u32, texel[1] as u32)])
    }

    fn nearest(&self, centre: Xy) -> ExpectedPixel {
        let point = self.to_cell(centre);
        let color = self.texel(point);
        let is_near_edge = point.iter().any(|coordinate| (coordinate - coordinate.round()).abs() < TIE);
        let nudges = [[-TIE, -TIE], [TIE, -TIE], [-TIE, TIE], [TIE, TIE]];
        let is_tie = is_near_edge && nudges.iter().any(|&nudge| self.texel(add(point, nudge)) != color);
        ExpectedPixel { color, tolerance: if is_tie { f64::INFINITY } else { 0.0 } }
    }

    fn smooth(&self, centre: Xy) -> ExpectedPixel {
        let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
        let footprint = corners.map(|corner| self.to_cell(add(centre, corner)));
        let across = subtract(footprint[1], footprint[0]);
        let down = subtract(footprint[3], footprint[0]);
        let scale = [0, 1].map(|axis| 1.0 / across[axis].hypot(down[axis]));
        let is_under_half_size = scale[0].min(scale[1]) < 0.5 - EPSILON;
        let weighted =
            if is_under_half_size { self.area_weights(footprint) } else { self.bilinear_weights(centre, scale) };

        let mut sum = [0.0; 4];
        for (texel, weight) in weighted {
            for (sum, channel) in sum.iter_mut().zip(premultiplied(texel)) {
                *sum += weight * channel;
            }
        }
        if sum[3] <= 0.0 {
            return ExpectedPixel::exactly([0.0; 4]);
        }
        let color = [sum[0] * 255.0 / sum[3], sum[1] * 255.0 / sum[3], sum[2] * 255.0 / sum[3], sum[3]].map(round);
        ExpectedPixel { color, tolerance: if is_under_half_size { 1.0 } else { SMOOTH_TOLERANCE } }
    }

    /// The four texels nearest a pixel, each with its weight. The cell's edges fade over one pixel.
    fn bilinear_weights(&self, centre: Xy, scale: Xy) -> Vec<(Channels, f64)> {
        let mut point = self.to_cell(centre);
        let mut coverage = 1.0;
        for axis in (0..2).filter(|&axis| !self.look.tile.each()[axis]) {
            let side = self.cell.size().to_vec2()[axis];
            let half_pixel = 0.5 / scale[axis];
            let inside = (point[axis] + half_pixel).min(side) - (point[axis] - half_pixel).max(0.0);
            coverage *= inside.max(0.0) * scale[axis];
            point[axis] = point[axis].clamp(0.5, side - 0.5);
        }
        let first_centre = point.map(|coordinate| (coordinate - 0.5).floor() + 0.5);
        let mut weighted = Vec::new();
        for step in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
            let texel_centre = add(first_centre, step);
            let [x, y] = subtract(point, texel_centre).map(|distance| 1.0 - distance.abs());
            weighted.push((self.texel(texel_centre), x * y * coverage));
        }
        weighted
    }

    /// Each texel under a pixel, with the share of the pixel that it covers.
    fn area_weights(&self, footprint: [Xy; 4]) -> Vec<(Channels, f64)> {
        let low = top_left(footprint);
        let high = top_left(footprint.map(|[x, y]| [-x, -y])).map(|negated| -negated);
        let mut weighted = Vec::new();
        for y in low[1].floor() as i32..high[1].ceil() as i32 {
            for x in low[0].floor() as i32..high[0].ceil() as i32 {
                let corner = [x, y].map(f64::from);
                let texel = self.texel(corner);
                if texel[3] == 0.0 {
                    continue;
                }
                let mut inside = footprint.to_vec();
                for axis in 0..2 {
                    inside = clip_polygon(&inside, |point| point[axis] - corner[axis]);
                    inside = clip_polygon(&inside, |point| corner[axis] + 1.0 - point[axis]);
                }
                weighted.push((texel, area(&inside) / area(&footprint)));
            }
        }
        weighted
    }

    /// A colour after the sprite's own colour, tint, opacity and flash. Each step gives whole levels.
    fn recolor(&self, color: Channels) -> Channels {
        let look = &self.look;
        let mut tint = multiply(channels(look.color), channels(look.tint));
        tint[3] = round(tint[3] * self.opacity);
        let mut color = multiply(color, tint);
        let flash = channels(look.flash);
        for channel in 0..3 {
            color[channel] = round(color[channel] + (flash[channel] - color[channel]) * flash[3] / 255.0);
        }
        color
    }
}

/// Source-over with a blend mode, by the formulas of W3C Compositing.
fn blend(backdrop: Channels, source: Channels, mode: Blend) -> Channels {
    let source_alpha = source[3] / 255.0;
    let backdrop_alpha = backdrop[3] / 255.0;
    let alpha = match mode {
        Blend::Add => (source_alpha + backdrop_alpha).min(1.0),
        _ => source_alpha + backdrop_alpha * (1.0 - source_alpha),
    };
    if alpha == 0.0 {
        return [0.0; 4];
    }
    let mut result = [round(alpha * 255.0); 4];
    for channel in 0..3 {
        let under = backdrop[channel];
        let over = source[channel];
        let blended = match mode {
            Blend::Normal | Blend::Add => over,
            Blend::Multiply => round(under * over / 255.0),
            Blend::Screen => round(under + over - under * over / 255.0),
        };
        let mixed = (1.0 - backdrop_alpha) * over + backdrop_alpha * blended;
        let premultiplied = match mode {
            Blend::Add => (source_alpha * over + backdrop_alpha * under).min(255.0),
            _ => source_alpha * mixed + (1.0 - source_alpha) * backdrop_alpha * under,
        };
        result[channel] = round(premultiplied / alpha);
    }
    result
}

/// The part of a convex polygon where `depth`, which is linear, is not negative.
fn clip_polygon(polygon: &[Xy], depth: impl Fn(Xy) -> f64) -> Vec<Xy> {
    let mut clipped = Vec::new();
    for (index, &from) in polygon.iter().enumerate() {
        let to = polygon[(index + 1) % polygon.len()];
        if depth(from) >= 0.0 {
            clipped.push(from);
        }
        if (depth(from) >= 0.0) != (depth(to) >= 0.0) {
            let share = depth(from) / (depth(from) - depth(to));
            clipped.push(add(from, subtract(to, from).map(|length| length * share)));
        }
    }
    clipped
}

fn area(polygon: &[Xy]) -> f64 {
    let mut doubled = 0.0;
    for index in 2..polygon.len() {
        doubled += cross(subtract(polygon[index - 1], polygon[0]), subtract(polygon[index], polygon[0]));
    }
    doubled.abs() / 2.0
}

/// The top left corner of the upright rectangle round some points.
fn top_left(points: [Xy; 4]) -> Xy {
    [0, 1].map(|axis| points.iter().map(|point| point[axis]).fold(f64::INFINITY, f64::min))
}

fn channels(color: Rgba) -> Channels {
    color.channels().map(f64::from)
}

fn premultiplied([red, green, blue, alpha]: Channels) -> Channels {
    [red * alpha / 255.0, green * alpha / 255.0, blue * alpha / 255.0, alpha]
}

fn multiply(a: Channels, b: Channels) -> Channels {
    [0, 1, 2, 3].map(|channel| round(a[channel] * b[channel] / 255.0))
}

fn round(value: f64) -> f64 {
    (value + 0.5 + EPSILON).floor()
}

fn add(a: Xy, b: Xy) -> Xy {
    [a[0] + b[0], a[1] + b[1]]
}

fn subtract(a: Xy, b: Xy) -> Xy {
    [a[0] - b[0], a[1] - b[1]]
}

fn cross(a: Xy, b: Xy) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}
