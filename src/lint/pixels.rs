//! Lints for pixel art. Each is reported only where the rest of the sheet shows that it is a mistake.

use std::collections::{BTreeSet, HashSet, VecDeque};

use rustc_hash::FxHashMap;

use crate::{
    base::{Rect, Rgba},
    sheet::{Art, Cell, Sheet},
};

/// Art with more colours than this has no palette, and is not looked at.
const MOST_COLORS: usize = 64;
/// With more odd pixels than this, they are taken to be meant.
const MOST_STRAY_PIXELS: usize = 4;
/// A pixel is nearly invisible at this alpha or less: a tenth.
const FAINT_ALPHA: u8 = 25;
/// A shadow and a glow may each have an alpha of their own. With more, the art has soft edges.
const MOST_SOFT_ALPHAS: usize = 2;
/// A pixel is alone if there is nothing else this near.
const LONE_REACH: i32 = 2;
/// A cell with fewer pixels may be a spark, and one with more is a figure.
const FEWEST_FIGURE_PIXELS: usize = 32;
/// So many cells must agree before another can be called an exception.
const FEWEST_AGREEING_CELLS: usize = 3;
/// Colours this near on every channel look the same.
const SAME_COLOR_DISTANCE: u8 = 2;
/// With more pairs of such colours than this, the art is finely shaded.
const MOST_SIMILAR_PAIRS: usize = 2;
/// Feet that are further from the others' are in the air.
const MOST_BASELINE_ERROR: i32 = 3;

/// A sheet of pixel art.
pub(super) struct PixelArt<'a> {
    sheet: &'a Sheet,
    /// One for each cell.
    art: &'a [&'a Art],
    /// How many pixels each visible colour has.
    colors: FxHashMap<Rgba, usize>,
}

impl<'a> PixelArt<'a> {
    /// `None` if it has too many colours to be pixel art.
    pub fn of(sheet: &'a Sheet, art: &'a [&'a Art]) -> Option<Self> {
        let mut colors = FxHashMap::default();
        for run in art.iter().flat_map(|art| art.pixels().pixels().chunk_by(Rgba::eq)).filter(|run| run[0].a > 0) {
            *colors.entry(run[0]).or_default() += run.len();
            if colors.len() > MOST_COLORS {
                return None;
            }
        }
        Some(Self { sheet, art, colors })
    }

    /// A few nearly invisible pixels, in art whose edges are otherwise hard.
    pub fn faint_pixels(&self) -> Vec<String> {
        let is_faint = |color: Rgba| (1..=FAINT_ALPHA).contains(&color.a);
        let faint: usize = self.colors.iter().filter(|(color, _)| is_faint(**color)).map(|(_, count)| count).sum();
        let soft_alphas: HashSet<u8> =
            self.colors.keys().map(|color| color.a).filter(|&a| a > FAINT_ALPHA && a < 255).collect();
        if !(1..=MOST_STRAY_PIXELS).contains(&faint) || soft_alphas.len() > MOST_SOFT_ALPHAS {
            return Vec::new();
        }
        let mut found = Vec::new();
        for (cell, art) in self.sheet.cells.iter().zip(self.art) {
            for (place, _) in visible_pixels(art).filter(|&(_, color)| is_faint(color)) {
                found.push(place_text(cell, place));
            }
        }
        found
    }

    /// The one pixel that is apart from its figure, in a sheet that has no other sparks or dust.
    pub fn lone_pixel(&self) -> Option<String> {
        if self.art.iter().filter(|art| !art.rect().is_empty()).count() <= FEWEST_AGREEING_CELLS {
            return None;
        }
        // Nearly every sheet fails this, which is far quicker than finding its pieces.
        if self.art.iter().flat_map(|art| isolated_pixels(art)).take(2).count() != 1 {
            return None;
        }
        let mut lone = None;
        for (cell, art) in self.sheet.cells.iter().zip(self.art) {
            for piece in pieces(art).into_iter().filter(|piece| piece.len() < FEWEST_FIGURE_PIXELS) {
                let [(x, y)] = piece[..] else { return None };
                let side = 2 * LONE_REACH as u32 + 1;
                let around = art.cropped(Rect::new(x - LONE_REACH, y - LONE_REACH, side, side));
                let is_alone = around.pixels().iter().filter(|pixel| pixel.a > 0).count() == 1;
                if !is_alone || lone.is_some() || visible_pixels(art).count() == 1 {
                    return None;
                }
                lone = Some(place_text(cell, (x, y)));
            }
        }
        lone
    }

    /// Pairs of opaque colours that look the same, where the first is in only one cell or a few pixels.
    pub fn similar_colors(&self) -> Vec<String> {
        let opaque = self.colors.iter().filter(|(color, _)| color.a == 255);
        let mut colors: Vec<(usize, [u8; 4])> = opaque.map(|(color, &count)| (count, color.channels())).collect();
        colors.sort_unstable();
        let mut pairs = Vec::new();
        for (place, &(_, rarer)) in colors.iter().enumerate() {
            // Of two colours that are both rare, neither is the palette's.
            for &(_, commoner) in colors[place + 1..].iter().filter(|&&(count, _)| count > MOST_STRAY_PIXELS) {
                if rarer.iter().zip(commoner).all(|(a, b)| a.abs_diff(b) <= SAME_COLOR_DISTANCE) {
                    pairs.push((Rgba::from(rarer), Rgba::from(commoner)));
                }
            }
        }
        // Near colours in a single picture are most often its anti-aliasing.
        if pairs.len() > MOST_SIMILAR_PAIRS || self.art.len() == 1 {
            return Vec::new();
        }
        let mut found = Vec::new();
        for (rarer, commoner) in pairs {
            let first_place = |(cell, art): (&Cell, &&Art)| {
                visible_pixels(art).find(|&(_, color)| color == rarer).map(|(place, _)| place_text(cell, place))
            };
            let places: Vec<String> = self.sheet.cells.iter().zip(self.art).filter_map(first_place).collect();
            // A colour that is used all over is part of the palette, however it got there.
            let is_in_one_of_many = places.len() == 1 && self.art.len() > FEWEST_AGREEING_CELLS;
            if is_in_one_of_many || self.colors[&rarer] <= MOST_STRAY_PIXELS {
                found.push(format!("{rarer} ({}) and {commoner}", places[0]));
            }
        }
        found
    }

    /// In each sequence, the one cell whose feet leave the line that all the others stand on, and whose head goes too.
    pub fn cells_off_baseline(&self) -> Vec<String> {
        let mut cells_by_rows: FxHashMap<(i32, i32), usize> = FxHashMap::default();
        for cell in 0..self.art.len() {
            let rect = self.box_about_pivot(cell);
            *cells_by_rows.entry((rect.top, rect.bottom)).or_default() += 1;
        }
        let mut found = Vec::new();
        for sequence in &self.sheet.sequences {
            let cells: BTreeSet<usize> = sequence.steps.iter().map(|step| step.cell).collect();
            let drawn = cells.into_iter().filter(|&cell| !self.art[cell].rect().is_empty());
            let mut boxes: Vec<(Rect, usize)> = drawn.map(|cell| (self.box_about_pivot(cell), cell)).collect();
            boxes.sort_by_key(|(rect, _)| rect.bottom);
            if boxes.len() <= FEWEST_AGREEING_CELLS {
                continue;
            }
            // If only one cell is off the baseline, it sorts first or last, so the second is on it.
            let baseline = boxes[1].0.bottom;
            let (standing, others): (Vec<_>, Vec<_>) = boxes.into_iter().partition(|(rect, _)| rect.bottom == baseline);
            let [(odd, cell)] = others[..] else { continue };
            let error = odd.bottom - baseline;
            // A lifted foot or a swung sword changes the height. A frame that was nudged keeps it.
            let is_nudged = standing.iter().any(|(rect, _)| rect.top + error == odd.top)
                && standing.iter().all(|(rect, _)| (odd.top - rect.top).signum() == error.signum());
            // A cloak or a hat bobs with its wearer, to the same place in other sequences too.
            let is_usual = cells_by_rows[&(odd.top, odd.bottom)] > 1;
            if error.abs() <= MOST_BASELINE_ERROR && is_nudged && !is_usual {
                let way = if error < 0 { "higher" } else { "lower" };
                let name = &self.sheet.cells[cell].name;
                found.push(format!("`{}` (cell {name} is {} px {way})", sequence.name, error.abs()));
            }
        }
        found
    }

    /// The box of a cell's art, with its pivot, or else its centre, at height 0.
    fn box_about_pivot(&self, number: usize) -> Rect {
        let cell = &self.sheet.cells[number];
        let pivot = cell.pivot.map_or(f64::from(cell.size.height) / 2.0, |[_, y]| y);
        // A pivot may be anywhere, and differences of these boxes must not overflow.
        let shift = (0.5 - pivot).floor() as i16;
        self.art[number].rect().shifted(0, shift.into())
    }
}

/// The pixels that are not transparent, each with its place in the cell.
fn visible_pixels(art: &Art) -> impl Iterator<Item = ((i32, i32), Rgba)> {
    let rect = art.rect();
    let places = (rect.top..rect.bottom).flat_map(move |y| (rect.left..rect.right).map(move |x| (x, y)));
    places.zip(art.pixels().pixels().iter().copied()).filter(|(_, color)| color.a > 0)
}

/// The places within some art of the pixels that touch no other, at sides or corners.
fn isolated_pixels(art: &Art) -> impl Iterator<Item = (usize, usize)> {
    let pixels = art.pixels();
    let width = pixels.size().width as usize;
    let height = pixels.size().height as usize;
    let visible_near = move |x: usize, y: usize| {
        let three = &pixels.row(y)[x.saturating_sub(1)..(x + 2).min(width)];
        three.iter().filter(|pixel| pixel.a > 0).count()
    };
    (0..height).flat_map(move |y| {
        let rows = move || y.saturating_sub(1)..(y + 2).min(height);
        let is_isolated = move |&x: &usize| {
            pixels.row(y)[x].a > 0 && visible_near(x, y) == 1 && rows().map(|y| visible_near(x, y)).sum::<usize>() == 1
        };
        (0..width).filter(is_isolated).map(move |x| (x, y))
    })
}

/// The groups of pixels that touch, at sides or corners. Of a figure only the first few places are given.
fn pieces(art: &Art) -> Vec<Vec<(i32, i32)>> {
    let rect = art.rect();
    let mut unvisited: Vec<bool> = art.pixels().pixels().iter().map(|pixel| pixel.a > 0).collect();
    let mut visit = |(x, y): (i32, i32)| {
        let index = || (y - rect.top) as usize * rect.columns().len() + (x - rect.left) as usize;
        rect.contains(Rect::new(x, y, 1, 1)) && std::mem::take(&mut unvisited[index()])
    };
    let mut pieces = Vec::new();
    for (start, _) in visible_pixels(art) {
        if !visit(start) {
            continue;
        }
        let mut piece = Vec::new();
        let mut queue = VecDeque::from([start]);
        while let Some((x, y)) = queue.pop_front() {
            if piece.len() < FEWEST_FIGURE_PIXELS {
                piece.push((x, y));
            }
            for down in -1..=1 {
                for across in -1..=1 {
                    let neighbour = (x + across, y + down);
                    if visit(neighbour) {
                        queue.push_back(neighbour);
                    }
                }
            }
        }
        pieces.push(piece);
    }
    pieces
}

fn place_text(cell: &Cell, (x, y): (i32, i32)) -> String {
    format!("cell {} at {x},{y}", cell.name)
}
