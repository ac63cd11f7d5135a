//! Lossy LZW: a pixel may take a near colour where that makes a string longer.
//!
//! Error is measured against the colour that was drawn, and not against its palette entry, so an entry that is almost
//! as near costs almost nothing. Each frame is measured against its own true colours, so error never builds up.

use bytemuck::{Pod, Zeroable};

use super::{
    indices::{Indices, Repaint},
    lzw::{Place, StringParser, TABLE_SIZE},
};
use crate::{
    base::{Raster, Rgba},
    encode::quantize::distance,
};

/// How much more an error counts in a flat area, where it shows as a speck.
const FLAT_WEIGHT: u8 = 3;
/// The same on an outline, which is a pixel whose green is at least this far from its neighbour's.
const OUTLINE_WEIGHT: u8 = 2;
const OUTLINE_CONTRAST: u8 = 96;
/// One more pixel in a string is worth this share of the tolerance.
const WORTH_OF_A_PIXEL: i32 = 4;

/// What a pixel should look like, and how it may be stored.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TrueColor {
    rgb: [u8; 3],
    /// Its nearest entry, or 0 if it must be left transparent.
    index: u8,
    /// What its error is multiplied by, or 0 if it may take no other colour.
    weight: u8,
    /// 1 if the screen is near enough already, so that it may be left transparent.
    may_skip: u8,
}

/// Fills `out` for the pixels of a repaint. Those that show the `spared` picture may take no other colour.
pub(super) fn true_colors(repaint: &Repaint, indices: &Indices, spared: Option<&Raster>, out: &mut Vec<TrueColor>) {
    out.clear();
    out.resize(indices.all.len(), TrueColor { may_skip: 1, ..TrueColor::zeroed() });
    let [mut row_buffer, mut above_buffer, mut spared_buffer] = [const { Vec::new() }; 3];
    let width = repaint.rect.columns().len();
    for (y, start) in repaint.rect.rows().zip((0..).step_by(width)) {
        let row_indices = &indices.all[start..start + width];
        let Some(first) = row_indices.iter().position(|&index| index != 0) else { continue };
        let columns = repaint.rect.columns().start + first..repaint.rect.columns().end;
        let row = repaint.picture.colors(y, columns.clone(), &mut row_buffer);
        let above = repaint.picture.colors(y.saturating_sub(1), columns.clone(), &mut above_buffer);
        let spared = spared.map_or(&[][..], |spared| spared.colors(y, columns, &mut spared_buffer));
        let mut left = row[0];
        for (x, (&color, &index)) in row.iter().zip(&row_indices[first..]).enumerate() {
            if index != 0 {
                let is_flat = (color == left) & (color == above[x]);
                let is_outline = color.g.abs_diff(left.g) >= OUTLINE_CONTRAST;
                let weight = 1 + u8::from(is_flat) * (FLAT_WEIGHT - 1) + u8::from(is_outline) * (OUTLINE_WEIGHT - 1);
                let place = start + first + x;
                out[place] = TrueColor {
                    rgb: [color.r, color.g, color.b],
                    index,
                    weight: weight * u8::from(spared.get(x) != Some(&color)),
                    may_skip: u8::from(!indices.is_changed(place)),
                };
            }
            left = color;
        }
    }
}

/// One bit for each palette index.
type IndexSet = [u64; 4];

/// A table of strings as a tree. It is kept between frames, to save allocating it.
pub(super) struct LossyTable {
    /// For each string, the indices by which the table can lengthen it.
    children: Box<[IndexSet; TABLE_SIZE]>,
    /// For each of those, the longer string's symbol. All other values are stale.
    symbols: Box<[[u16; TABLE_SIZE]; 256]>,
    /// The symbol of each run of transparency, from one pixel up, which is crossed in one step.
    transparent_runs: Vec<u16>,
    /// The next symbol to be defined.
    next: usize,
    /// Strings that are still to be followed.
    branches: Vec<Branch>,
}

impl Default for LossyTable {
    fn default() -> Self {
        let children = bytemuck::zeroed_box();
        Self { children, symbols: bytemuck::zeroed_box(), transparent_runs: Vec::new(), next: 0, branches: Vec::new() }
    }
}

/// A string of the table that is near enough to the pixels.
#[derive(Clone, Copy)]
struct Branch {
    symbol: u16,
    /// The first pixel after it.
    end: usize,
    /// The worth of its length, less the error that it adds.
    score: i32,
}

/// What an image should look like, and how far from that it may be.
pub(super) struct LossyTarget<'a> {
    pub true_colors: &'a [TrueColor],
    /// Entry 0 is transparent.
    pub palette: &'a [Rgba],
    /// The most squared error that one pixel may take on.
    pub tolerance: i32,
}

/// A parser with the colours of one image.
pub(super) struct LossyParser<'a> {
    table: &'a mut LossyTable,
    /// The index that each pixel has when it begins a string.
    pixels: &'a [u8],
    true_colors: &'a [TrueColor],
    /// The next pixel to be parsed.
    at: usize,
    /// What the table has given.
    symbols: Vec<u16>,
    palette: [[i32; 3]; 256],
    /// For each index, those that might stand in for it, itself included.
    near: Box<[IndexSet; 256]>,
    tolerance: i32,
    pixel_worth: i32,
}

impl LossyTable {
    pub fn parser<'a>(&'a mut self, pixels: &'a [u8], target: LossyTarget<'a>) -> LossyParser<'a> {
        let LossyTarget { true_colors, palette, tolerance } = target;
        let mut near = Box::new([IndexSet::default(); 256]);
        let mut levels = [[0; 3]; 256];
        let reach = 2 * tolerance;
        for (index, &color) in palette.iter().enumerate().skip(1) {
            levels[index] = [color.r, color.g, color.b].map(i32::from);
            for (other, &other_color) in palette.iter().enumerate().skip(1) {
                // The true colour may lie between the two, so an entry further off than the tolerance may still do.
                near[index][other / 64] |= u64::from(distance(color, other_color) <= reach) << (other % 64);
            }
        }
        let pixel_worth = tolerance / WORTH_OF_A_PIXEL + 1;
        LossyParser {
            table: self,
            pixels,
            true_colors,
            at: 0,
            symbols: Vec::new(),
            palette: levels,
            near,
            tolerance,
            pixel_worth,
        }
    }

    #[inline(always)]
    fn child(&self, symbol: u16, index: u8) -> Option<u16> {
        let parent = usize::from(symbol) % TABLE_SIZE;
        let is_known = self.children[parent][usize::from(index / 64)] >> (index % 64) & 1 == 1;
        is_known.then(|| self.symbols[usize::from(index)][parent])
    }

    /// Defines the next symbol as the decoder will, even if the table has that string already.
    #[inline(always)]
    fn learn(&mut self, symbol: u16, index: u8) {
        if self.next == TABLE_SIZE {
            return;
        }
        if self.child(symbol, index).is_none() {
            self.children[usize::from(symbol)][usize::from(index / 64)] |= 1 << (index % 64);
            self.symbols[usize::from(index)][usize::from(symbol)] = self.next as u16;
            if index == 0 && self.transparent_runs.last() == Some(&symbol) {
                self.transparent_runs.push(self.next as u16);
            }
        }
        self.next += 1;
    }
}

impl StringParser for LossyParser<'_> {
    fn items(&self) -> usize {
        self.pixels.len()
    }

    fn begin(&mut self, at: Place, reserved: usize) {
        self.table.children.fill(IndexSet::default());
        self.table.transparent_runs = vec![0];
        self.table.next = reserved;
        self.at = at.item;
        self.symbols.clear();
    }

    fn parse(&mut self, count: usize) -> (Place, usize) {
        for _ in 0..count {
            let best = self.best_string(self.pixels, self.at);
            self.symbols.push(best.symbol);
            self.at = best.end;
            let Some(&index) = self.pixels.get(self.at) else { break };
            self.table.learn(best.symbol, index);
        }
        (Place::at(self.at), self.symbols.len())
    }

    fn detail(&self, from: Place, to: Place) -> f64 {
        /// A change of colour counts as this many pixels.
        const EDGE_WEIGHT: usize = 32;
        let pixels = &self.pixels[from.item..to.item];
        let edges: u32 = pixels.iter().zip(&pixels[1..]).map(|(a, b)| u32::from(a != b)).sum();
        (pixels.len() + EDGE_WEIGHT * edges as usize) as f64
    }

    fn end(&mut self, codes: usize, symbols: &mut Vec<u16>) {
        symbols.extend_from_slice(&self.symbols[..codes]);
    }
}

/// How many of the first pixels are transparent, up to `most`.
fn leading_zeros(pixels: &[u8], most: usize) -> usize {
    /// Pixels that are compared at once.
    const GROUP: usize = 16;
    let pixels = &pixels[..most.min(pixels.len())];
    let whole = GROUP * pixels.as_chunks::<GROUP>().0.iter().take_while(|&&group| group == [0; GROUP]).count();
    whole + pixels[whole..].iter().take_while(|&&pixel| pixel == 0).count()
}

impl LossyParser<'_> {
    /// Searches depth first, following the two cheapest ways to lengthen each string.
    #[inline(always)]
    fn best_string(&mut self, pixels: &[u8], at: usize) -> Branch {
        let mut branch = Branch { symbol: pixels[at].into(), end: at + 1, score: 0 };
        if pixels[at] == 0 {
            let extra = leading_zeros(&pixels[at + 1..], self.table.transparent_runs.len() - 1);
            branch = Branch { symbol: self.table.transparent_runs[extra], end: at + 1 + extra, score: 0 };
        }
        let mut best = branch;
        loop {
            if branch.score > best.score {
                best = branch;
            }
            let [cheapest, second] = self.extensions(branch);
            self.table.branches.extend(second);
            match cheapest.or_else(|| self.table.branches.pop()) {
                Some(next) => branch = next,
                None => return best,
            }
        }
    }

    /// The two strings, one pixel longer, that add the least error.
    #[inline(always)]
    fn extensions(&self, branch: Branch) -> [Option<Branch>; 2] {
        let Some(&TrueColor { rgb, index: wanted, weight, may_skip }) = self.true_colors.get(branch.end) else {
            return [None; 2];
        };
        let parent = usize::from(branch.symbol) % TABLE_SIZE;
        let longer =
            |symbol, error| Branch { symbol, end: branch.end + 1, score: branch.score + self.pixel_worth - error };
        if weight == 0 {
            let skipping = self.table.child(branch.symbol, 0).filter(|_| may_skip == 1);
            let painting = self.table.child(branch.symbol, wanted).filter(|_| wanted != 0);
            let choices = if skipping.is_some() { [skipping, painting] } else { [painting, None] };
            return choices.map(|choice| choice.map(|symbol| longer(symbol, 0)));
        }
        let error_of = |index: usize| {
            let [r, g, b] = [0, 1, 2].map(|channel| self.palette[index % 256][channel] - i32::from(rgb[channel]));
            r * r + g * g + b * b
        };
        // Each is an added error with its index in the low byte, so that they sort by error.
        let too_much = (self.tolerance + 1) << 8;
        let mut least = [too_much; 2];
        let children = &self.table.children[parent];
        if children[0] & u64::from(may_skip) == 1 {
            least[0] = 0;
        }
        let unavoidable = error_of(wanted.into());
        for (word, (children, near)) in children.iter().zip(&self.near[usize::from(wanted)]).enumerate() {
            let mut candidates = children & near;
            while candidates != 0 {
                let index = word * 64 + candidates.trailing_zeros() as usize;
                candidates &= candidates - 1;
                let added = (error_of(index) - unavoidable).max(0) * i32::from(weight);
                let ranked = added << 8 | index as i32;
                least = [least[0].min(ranked), least[1].min(least[0].max(ranked))];
            }
        }
        least.map(|ranked| {
            (ranked < too_much).then(|| longer(self.table.symbols[ranked as usize % 256][parent], ranked >> 8))
        })
    }
}
