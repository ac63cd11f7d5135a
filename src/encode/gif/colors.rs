//! Turns a frame that was drawn in colour into indices: exactly if it can, and otherwise steadily.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::{
    indices::{Indices, Repaint, Stretch},
    nearest::{Cubes, Nearest, distance},
    quantize::{Histogram, quantize},
};
use crate::{
    base::{Palette, Raster, Rgba, any_soft},
    encode::delta::is_shown,
};

/// How one frame's indices are to be read, and what was lost in making them.
#[derive(Default)]
pub(super) struct Coloring {
    /// Its own palette, in place of the file's.
    pub local: Option<Vec<Rgba>>,
    /// All 256 indices are colours.
    pub no_transparent: bool,
    pub reduced: bool,
    pub cut_alpha: bool,
}

pub(super) enum Colors {
    /// Frames come as indices. The file's palette has them in another order: this is each one's place in it.
    Indexed { palette: Arc<Palette>, entries: Vec<u8> },
    /// As far as is known, what each frame repaints fits a palette. Frames use this one where they can.
    Exact(Box<Palette>),
    /// One palette for every frame, so that a colour is always shown the same way. If `restless`, some frames repaint
    /// nearly everything, and may have their own, since nothing in them is still enough to show the difference.
    Reduced { nearest: Nearest, dither: bool, restless: bool },
}

pub(super) static IN_ORDER: [u8; 256] = {
    let (mut entries, mut index) = ([0; 256], 0);
    while index < 256 {
        entries[index] = index as u8;
        index += 1;
    }
    entries
};

/// A pixel as a GIF can hold it: opaque, or transparent.
#[inline(always)]
pub(super) fn flat(pixel: Rgba) -> Rgba {
    Rgba::from_bits(if is_shown(pixel) { pixel.bits() | 0xff00_0000 } else { 0 })
}

impl Colors {
    /// The file's palette.
    pub fn global(&self) -> Vec<Rgba> {
        match self {
            Self::Indexed { palette, entries } => {
                let mut colors = palette.colors().to_vec();
                entries.iter().zip(palette.colors()).for_each(|(&entry, &color)| colors[usize::from(entry)] = color);
                colors
            }
            Self::Exact(palette) => palette.colors().into(),
            Self::Reduced { nearest, .. } => nearest.colors().into(),
        }
    }

    /// The place of each of a frame's indices in the palette that it uses.
    pub fn entries(&self, coloring: &Coloring) -> &[u8] {
        match (self, &coloring.local) {
            (_, Some(local)) => &IN_ORDER[..local.len()],
            (Self::Indexed { entries, .. }, _) => entries,
            (Self::Exact(palette), _) => &IN_ORDER[..palette.colors().len()],
            (Self::Reduced { nearest, .. }, _) => &IN_ORDER[..nearest.colors().len()],
        }
    }

    /// With `erases`, the frame must have a transparent index, or some viewers would erase to black.
    pub fn index(&self, repaint: &Repaint, indices: &mut Indices, has_alpha: bool, erases: bool) -> Coloring {
        let coloring = match self {
            Self::Indexed { .. } => {
                repaint.picture.indices().into_iter().for_each(|picture| indices.take_indexed(repaint, picture));
                return Coloring::default();
            }
            Self::Exact(global) => exactly(repaint, global, indices)
                .filter(|exact| !(erases && exact.no_transparent))
                .unwrap_or_else(|| afresh(repaint, indices)),
            Self::Reduced { nearest, restless: true, .. } if is_fading(repaint, nearest) => afresh(repaint, indices),
            Self::Reduced { nearest, dither, restless } => {
                let coloring = dispatch!(Level::new(), _ => approximately(repaint, nearest, *dither, indices));
                if *restless {
                    // What is on screen may have come from another palette.
                    indices.keep_only_changes();
                }
                coloring
            }
        };
        Coloring {
            cut_alpha: has_alpha && repaint.stretches(Raster::rgba).any(|stretch| any_soft(stretch.new)),
            ..coloring
        }
    }
}

/// Indexes a repaint without loss, if its colours fit one palette.
fn exactly(repaint: &Repaint, global: &Palette, indices: &mut Indices) -> Option<Coloring> {
    let mut palette = global.clone();
    if index_changes(repaint, &mut palette, indices).is_some() {
        return Some(Coloring {
            local: (palette.colors().len() > global.colors().len()).then(|| palette.colors().into()),
            ..Coloring::default()
        });
    }
    palette = Palette::with_clear();
    if global.colors().len() > 1 && index_changes(repaint, &mut palette, indices).is_some() {
        return Some(Coloring { local: Some(palette.colors().into()), ..Coloring::default() });
    }
    without_transparency(repaint, indices)
}

/// 256 colours leave no index for transparency, so every pixel of the rectangle must be one of them.
pub(super) fn without_transparency(repaint: &Repaint, indices: &mut Indices) -> Option<Coloring> {
    let mut palette = Palette::default();
    index_changes(&Repaint::whole(repaint.picture, repaint.rect), &mut palette, indices)?;
    let coloring = Coloring { local: Some(palette.colors().into()), no_transparent: true, ..Coloring::default() };
    palette.find(Rgba::CLEAR).is_none().then_some(coloring)
}

/// Adds the colours of the pixels that changed to `palette`, and indexes every pixel that it then can.
pub(super) fn index_changes(repaint: &Repaint, palette: &mut Palette, indices: &mut Indices) -> Option<()> {
    indices.reset(repaint.rect.size().area(), repaint.before.is_some());
    for stretch in repaint.stretches(Raster::rgba) {
        indices.note_changes(&stretch, flat);
        let mut last = None;
        for (place, &pixel) in stretch.place.zip(stretch.new) {
            indices.all[place] = match last {
                Some((same, index)) if same == pixel => index,
                _ => {
                    let changed = indices.changes.get(place) != Some(&0);
                    let index = if changed { Some(palette.add(flat(pixel))?) } else { palette.find(flat(pixel)) };
                    last = index.map(|index| (pixel, index));
                    index.unwrap_or(0)
                }
            };
        }
    }
    Some(())
}

/// Indexes a repaint with the file's palette. Pixels that it serves badly get entries that this frame does not need.
#[inline(always)]
fn approximately(repaint: &Repaint, global: &Nearest, dither: bool, indices: &mut Indices) -> Coloring {
    indices.reset(repaint.rect.size().area(), repaint.before.is_some());
    let mut strays = Vec::new();
    for stretch in repaint.stretches(Raster::rgba) {
        indices.note_changes(&stretch, flat);
        if global.index(stretch.new, &mut indices.all[stretch.place.clone()]) {
            strays.extend(unindexed(&stretch, indices));
        }
        if dither {
            global.dither(stretch.new, stretch.at, &mut indices.all[stretch.place]);
        }
    }
    let local = (!strays.is_empty()).then(|| house_strays(&strays, global.colors(), indices));
    Coloring { local, reduced: true, ..Coloring::default() }
}

/// A few thousand of the pixels that a frame repaints, if it repaints nearly all that it shows.
pub(super) fn sweeping_changes(repaint: &Repaint) -> Option<Vec<Rgba>> {
    let (new, old) = (repaint.picture.rgba()?.pixels(), repaint.before?.0.rgba()?.pixels());
    let pairs = new.iter().zip(old).step_by((new.len() / 4096) | 1).map(|(&new, &old)| (flat(new), flat(old)));
    let shown: Vec<(Rgba, Rgba)> = pairs.filter(|(new, _)| new.a != 0).collect();
    let changed: Vec<Rgba> = shown.iter().filter(|(new, old)| new != old).map(|&(new, _)| new).collect();
    (changed.len() * 4 > shown.len() * 3).then_some(changed)
}

/// Whether a frame repaints nearly everything from a small corner of the file's palette, and looks the worse for it.
fn is_fading(repaint: &Repaint, global: &Nearest) -> bool {
    let Some(changed) = sweeping_changes(repaint) else { return false };
    let (mut used, mut error) = ([false; 256], 0);
    for &color in &changed {
        let entry = usize::from(global.of(color));
        used[entry] = true;
        error += distance(global.colors()[entry], color) as usize;
    }
    used.iter().filter(|&&used| used).count() < 192 && error > 12 * changed.len()
}

/// Indexes a repaint with a palette made for it alone.
fn afresh(repaint: &Repaint, indices: &mut Indices) -> Coloring {
    indices.reset(repaint.rect.size().area(), repaint.before.is_some());
    let mut pixels = Vec::new();
    for stretch in repaint.stretches(Raster::rgba) {
        indices.note_changes(&stretch, flat);
        pixels.extend(unindexed(&stretch, indices));
    }
    Coloring { local: Some(house_strays(&pixels, &[], indices)), reduced: true, ..Coloring::default() }
}

/// The pixels of a stretch that must be painted and have no index yet, each with its place.
fn unindexed(stretch: &Stretch<Rgba>, indices: &Indices) -> impl Iterator<Item = (u32, Rgba)> {
    let pixels = stretch.place.clone().zip(stretch.new);
    let waiting = pixels.filter(|&(place, &pixel)| {
        indices.all[place] == 0 && indices.changes.get(place) != Some(&0) && is_shown(pixel)
    });
    waiting.map(|(place, &pixel)| (place as u32, flat(pixel)))
}

/// A palette like `global` that also serves `strays`, whose indices it fills in.
fn house_strays(strays: &[(u32, Rgba)], global: &[Rgba], indices: &mut Indices) -> Vec<Rgba> {
    // Repainting an unchanged pixel from another palette could shift its colour.
    indices.keep_only_changes();
    let indices = &mut indices.all;
    let mut uses = [0usize; 256];
    indices.iter().for_each(|&index| uses[usize::from(index)] += 1);
    let mut by_use: Vec<usize> = (1..256).collect();
    by_use.sort_by_key(|&index| uses[index]);
    // Entries in use are given up only where they serve fewer pixels than the newcomers will.
    let spare =
        by_use.iter().zip(1..).take_while(|&(&index, taken)| uses[index] * taken * 4 < strays.len()).count().max(1);
    let mut histogram = Histogram::default();
    strays.iter().step_by(strays.len().div_ceil(1 << 16).max(1)).for_each(|&(_, color)| histogram.add(color));

    let mut colors = global.to_vec();
    colors.resize(256, Rgba::new(0, 0, 0, 255));
    let old = colors.clone();
    let newcomers = quantize(&histogram, spare, false).colors;
    by_use.iter().zip(&newcomers).for_each(|(&index, &color)| colors[index] = color);
    let closest = |color: Rgba| (1..=255).min_by_key(|&index| distance(colors[usize::from(index)], color)).unwrap_or(1);
    if by_use[..newcomers.len()].iter().any(|&index| uses[index] > 0) {
        let moved: [u8; 256] = std::array::from_fn(|index| {
            if index == 0 || colors[index] == old[index] { index as u8 } else { closest(old[index]) }
        });
        indices.iter_mut().for_each(|index| *index = moved[usize::from(*index)]);
    }
    if strays.len() < 1024 {
        strays.iter().for_each(|&(place, color)| indices[place as usize] = closest(color));
    } else {
        let nearest = Nearest::new(&colors[1..], u32::MAX, Cubes::default());
        strays.iter().for_each(|&(place, color)| indices[place as usize] = nearest.of(color));
    }
    colors
}
