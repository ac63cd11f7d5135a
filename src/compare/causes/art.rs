//! What was done to one picture. Each finding is checked against every pixel.

use rustc_hash::FxHashMap;

use crate::{
    base::{Pixmap, Rect, Rgba, Sides, Size, words},
    compare::{
        pixels::{self, PixelRules},
        sentences,
    },
};

/// More pixels than this are a change to the drawing, and not worth listing.
const MOST_STRAYS: usize = 4;
/// A picture in which more colours changed was redrawn, or has no palette.
const MOST_RECOLORINGS: usize = 16;
/// Every shift of up to this many pixels is tried.
pub(super) const SHIFT_REACH: i32 = 8;
/// A wrong shift is ruled out by about this many pixels, before all are compared.
const PROBES: usize = 64;

/// Colours, and what each became.
pub(super) type ColorMap = FxHashMap<Rgba, Rgba>;

/// Two pictures of one size that differ.
pub(super) struct ArtPair<'a> {
    pub pictures: Sides<&'a Pixmap>,
    /// Where they are in the whole pictures, if they are only a part of those.
    pub part: Option<Rect>,
    pub rules: &'a PixelRules,
}

impl ArtPair<'_> {
    /// The positions of the pixels that are off, row by row.
    fn off_pixels(&self) -> impl Iterator<Item = (u32, u32)> {
        let size = self.pictures.actual.size();
        let rows = (0..size.height).filter(|&y| !self.pictures.map(|picture| picture.row(y as usize)).are_equal());
        let positions = rows.flat_map(move |y| (0..size.width).map(move |x| (x, y)));
        positions
            .filter(|&(x, y)| self.rules.is_off(self.pictures.map(|picture| picture[(x, y)]), x as usize, y as usize))
    }

    pub fn matches(&self) -> bool {
        self.off_pixels().next().is_none()
    }

    fn becomes_actual(&self, guess: &Pixmap) -> bool {
        ArtPair { pictures: Sides { expected: guess, ..self.pictures }, ..*self }.matches()
    }

    /// A move or a mirroring that makes the actual picture of the expected one, as a predicate.
    pub fn transform(&self) -> Option<String> {
        if self.part.is_none()
            && let Some(predicate) = self.whole_transform()
        {
            return Some(predicate);
        }
        let shift = self.part_shift()?;
        Some(format!("{{has}} a part that is {}", sentences::art_shift(shift)))
    }

    fn whole_transform(&self) -> Option<String> {
        let whole = self.pictures.expected.size().rect();
        let background = commonest_on_border(self.pictures.expected, whole);
        if let Some(shift) = self.whole_shift(background) {
            return Some(format!("{{is}} {}", sentences::art_shift(shift)));
        }
        for (axes, way) in [([true, false], "left to right"), ([false, true], "top to bottom")] {
            if self.is_mirrored(axes, background) {
                return Some(format!("{{is}} mirrored {way}"));
            }
        }
        None
    }

    /// How far all the art moved. Less than half of it may have gone over the edge.
    fn whole_shift(&self, background: Rgba) -> Option<[i32; 2]> {
        let Sides { expected, actual } = self.pictures;
        let drawn = self.pictures.map(|picture| picture.pixels().iter().filter(|&&pixel| pixel != background).count());
        if 2 * drawn.actual <= drawn.expected {
            return None;
        }
        let boxes = self.pictures.map(|picture| art_box(picture, picture.size().rect(), background));
        let by_corner = [boxes.actual.left - boxes.expected.left, boxes.actual.top - boxes.expected.top];
        let probes = ShiftProbes::of(expected);
        let shifts = [by_corner].into_iter().chain(shifts_within([-SHIFT_REACH; 2], [SHIFT_REACH; 2]));
        for [x, y] in shifts {
            if [x, y] == [0, 0] || !probes.allow(actual, [x, y], self.rules) {
                continue;
            }
            let mut moved = Pixmap::from_fn(expected.size(), |_, _| background);
            moved.paste(expected, x, y);
            if self.becomes_actual(&moved) {
                return Some([x, y]);
            }
        }
        None
    }

    /// Whether the picture was flipped about its middle, or the art about its own.
    fn is_mirrored(&self, axes: [bool; 2], background: Rgba) -> bool {
        let expected = self.pictures.expected;
        let whole = expected.size().rect();
        [whole, art_box(expected, whole, background)].into_iter().any(|rect| {
            let mut mirrored = expected.clone();
            mirrored.paste(&expected.cropped(rect).flipped(axes), rect.left, rect.top);
            self.becomes_actual(&mirrored)
        })
    }

    /// How far one thing moved over a plain background, while the rest stayed.
    fn part_shift(&self) -> Option<[i32; 2]> {
        let expected = self.pictures.expected;
        let mut region = Rect::EMPTY;
        for (x, y) in self.off_pixels() {
            region = region.union(Rect::new(x as i32, y as i32, 1, 1));
        }
        let around = pixels::grown(region, 1, 1).intersection(expected.size().rect());
        let background = commonest_on_border(expected, around);
        let Sides { expected: from, actual: to } = self.pictures.map(|picture| art_box(picture, region, background));
        if from.is_empty() || from == to || from.size() != to.size() {
            return None;
        }
        let mut moved = expected.clone();
        moved.paste(&Pixmap::from_fn(from.size(), |_, _| background), from.left, from.top);
        moved.paste(&expected.cropped(from), to.left, to.top);
        self.becomes_actual(&moved).then_some([to.left - from.left, to.top - from.top])
    }

    /// The colours of which all but a few pixels became one other colour, each with that colour and how many did.
    pub fn recolorings(&self) -> Vec<(Sides<Rgba>, usize)> {
        let mut changes: FxHashMap<Sides<Rgba>, usize> = FxHashMap::default();
        for position in self.off_pixels() {
            *changes.entry(self.pictures.map(|picture| picture[position])).or_default() += 1;
            if changes.len() > MOST_RECOLORINGS + MOST_STRAYS {
                return Vec::new();
            }
        }
        let mut recolorings = Vec::new();
        for (colors, changed) in changes {
            let all = self.pictures.expected.pixels().iter().filter(|&&pixel| pixel == colors.expected).count();
            if 2 * changed > all && all - changed <= MOST_STRAYS {
                recolorings.push((colors, changed));
            }
        }
        recolorings
    }

    /// The few pixels that are all of the difference, as a predicate.
    pub fn strays(&self) -> Option<String> {
        let positions: Vec<(u32, u32)> = self.off_pixels().take(MOST_STRAYS + 1).collect();
        if !(1..=MOST_STRAYS).contains(&positions.len()) {
            return None;
        }
        let Sides { expected, actual } = self.pictures;
        let is_stray = |&at: &(u32, u32)| actual[at].a > 0 && (expected[at].a == 0 || is_isolated(actual, at));
        let noun = if positions.iter().all(is_stray) {
            "stray pixel"
        } else if positions.iter().all(|&position| actual[position].a == 0) {
            "missing pixel"
        } else {
            "changed pixel"
        };
        Some(format!("{{has}} {} at {}", words::count(positions.len(), noun), self.places(&positions)))
    }

    /// The same, where the expected picture is the `original` with its colours replaced.
    ///
    /// A pixel that the replacement missed is no stray: it is the one that did not change.
    pub fn after_recoloring(&self, original: &Pixmap) -> Option<String> {
        let strays = self.strays()?;
        let (kept, others): (Vec<_>, Vec<_>) =
            self.off_pixels().partition(|&at| self.pictures.actual[at] == original[at]);
        match (kept.is_empty(), others.is_empty()) {
            (true, _) => Some(strays),
            (false, true) => Some(format!("{{has}} the old colour still at {}", self.places(&kept))),
            (false, false) => None,
        }
    }

    fn places(&self, positions: &[(u32, u32)]) -> String {
        let Rect { left, top, .. } = self.part.unwrap_or(Rect::EMPTY);
        let place = |&(x, y): &(u32, u32)| format!("{},{}", left + x as i32, top + y as i32);
        Vec::from_iter(positions.iter().map(place)).join(" and ")
    }
}

/// Whether none of a pixel's four neighbours has its colour.
fn is_isolated(picture: &Pixmap, (x, y): (u32, u32)) -> bool {
    let Size { width, height } = picture.size();
    let neighbours = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
    let mut inside = neighbours.into_iter().filter(|&(x, y)| x < width && y < height);
    inside.all(|neighbour| picture[neighbour] != picture[(x, y)])
}

/// A picture with its colours replaced, and the entries of `map` that it used.
pub(super) fn recolored(picture: &Pixmap, map: &ColorMap) -> (Pixmap, ColorMap) {
    let mut recolored = picture.clone();
    let mut used = ColorMap::default();
    for pixel in recolored.pixels_mut() {
        if let Some(&color) = map.get(pixel) {
            used.insert(*pixel, color);
            *pixel = color;
        }
    }
    (recolored, used)
}

/// Every shift from `least` to `most`, the shortest first.
pub(super) fn shifts_within(least: [i32; 2], most: [i32; 2]) -> Vec<[i32; 2]> {
    let mut shifts = Vec::new();
    for y in least[1]..=most[1] {
        shifts.extend((least[0]..=most[0]).map(|x| [x, y]));
    }
    shifts.sort_by_key(|[x, y]| x.abs() + y.abs());
    shifts
}

/// Pixels on each side of edges all over a picture, which a wrong shift is unlikely to keep.
pub(super) struct ShiftProbes(Vec<([i32; 2], Rgba)>);

impl ShiftProbes {
    pub fn of(picture: &Pixmap) -> Self {
        let size = picture.size();
        let positions = (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y)));
        let with_left_and_above = |(x, y): (u32, u32)| {
            let left = (x.saturating_sub(1), y);
            let above = (x, y.saturating_sub(1));
            [[(x, y), left], [(x, y), above]]
        };
        let neighbours = positions.flat_map(with_left_and_above);
        let edges = neighbours.filter(|&[here, before]| picture[here] != picture[before]);
        // Each edge gives two probes.
        let step = (2 * edges.clone().count() / PROBES).max(1);
        let mut probes = Vec::new();
        for (x, y) in edges.step_by(step).flatten() {
            probes.push(([x as i32, y as i32], picture[(x, y)]));
        }
        Self(probes)
    }

    /// Whether most of them are in `actual` once shifted, and none of those differs.
    pub fn allow(&self, actual: &Pixmap, shift: [i32; 2], rules: &PixelRules) -> bool {
        let mut inside = 0;
        for &([x, y], color) in &self.0 {
            let from = Rect::new(x, y, 1, 1);
            let to = from.shifted(shift[0], shift[1]);
            if !actual.size().rect().contains(to) {
                continue;
            }
            let distance = pixels::distance(color, actual[(to.left as u32, to.top as u32)]);
            if distance > rules.tolerance.channel && !rules.ignores(from) && !rules.ignores(to) {
                return false;
            }
            inside += 1;
        }
        2 * inside > self.0.len()
    }
}

/// The colour that most pixels on the edge of `rect` have.
fn commonest_on_border(picture: &Pixmap, rect: Rect) -> Rgba {
    let mut border = Vec::new();
    for y in rect.rows() {
        let row = &picture.row(y)[rect.columns()];
        if y as i32 == rect.top || y as i32 == rect.bottom - 1 {
            border.extend_from_slice(row);
        } else {
            border.extend(row.first().into_iter().chain(row.last()));
        }
    }
    // Art may fill most of a cell's edge, but what it leaves is still the background.
    if border.contains(&Rgba::CLEAR) {
        return Rgba::CLEAR;
    }
    border.sort_unstable_by_key(|color| color.bits());
    let longest_run = border.chunk_by(Rgba::eq).max_by_key(|run| run.len());
    longest_run.map_or(Rgba::CLEAR, |run| run[0])
}

/// The smallest rectangle around all of `within` that is not `background`.
fn art_box(picture: &Pixmap, within: Rect, background: Rgba) -> Rect {
    let mut art = Rect::EMPTY;
    for y in within.rows() {
        let row = &picture.row(y)[within.columns()];
        if let Some(first) = row.iter().position(|&pixel| pixel != background)
            && let Some(last) = row.iter().rposition(|&pixel| pixel != background)
        {
            art = art.union(Rect::new(within.left + first as i32, y as i32, (last + 1 - first) as u32, 1));
        }
    }
    art
}
