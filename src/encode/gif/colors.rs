//! Turns a frame that was drawn in colour into indices: exactly if it can, and otherwise steadily.

use super::{
    Sampler,
    indices::{Indices, Repaint, Stretch},
    nearest::{Nearest, distance},
    quantize::{Histogram, quantize},
};
use crate::{
    base::{Palette, Raster, Rgba},
    encode::{Setup, delta::is_shown},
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
    /// As far as is known, what each frame repaints fits a palette. Frames use this one where they can.
    Exact(Box<Palette>),
    /// One palette for every frame, so that a colour is always shown the same way.
    Reduced { nearest: Nearest, dither: bool },
}

/// A pixel as a GIF can hold it: opaque, or transparent.
#[inline(always)]
pub(super) fn flat(pixel: Rgba) -> Rgba {
    Rgba::from_bits(if is_shown(pixel) { pixel.bits() | 0xff00_0000 } else { 0 })
}

impl Colors {
    pub fn new(setup: &Setup, samples: Option<&Sampler>) -> Self {
        match (&setup.palette, samples) {
            (Some(palette), _) => Self::Exact(Box::new(Palette::clone(palette))),
            (_, samples) => samples
                .map_or(Self::Exact(Box::new(Palette::with_clear())), |samples| samples.colors(setup.settings.dither)),
        }
    }

    pub fn global(&self) -> &[Rgba] {
        match self {
            Self::Exact(palette) => palette.colors(),
            Self::Reduced { nearest, .. } => nearest.colors(),
        }
    }

    pub fn index(&self, repaint: &Repaint, indices: &mut Indices, see_through: bool) -> Coloring {
        let coloring = match self {
            Self::Exact(global) => {
                exactly(repaint, global, indices).unwrap_or_else(|| approximately(repaint, None, false, indices))
            }
            Self::Reduced { nearest, dither } => approximately(repaint, Some(nearest), *dither, indices),
        };
        let is_soft =
            |stretch: Stretch<Rgba>| stretch.new.iter().fold(false, |any, pixel| any | !matches!(pixel.a, 0 | 255));
        Coloring { cut_alpha: see_through && repaint.stretches(Raster::rgba).any(is_soft), ..coloring }
    }
}

/// Indexes a repaint without loss, if its colours fit one palette.
pub(super) fn exactly(repaint: &Repaint, global: &Palette, indices: &mut Indices) -> Option<Coloring> {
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
    // 256 colours leave no index for transparency, so every pixel of the rectangle must be one of them.
    palette = Palette::default();
    index_changes(&Repaint::whole(repaint.picture, repaint.rect), &mut palette, indices)?;
    let coloring = Coloring { local: Some(palette.colors().into()), no_transparent: true, ..Coloring::default() };
    palette.find(Rgba::CLEAR).is_none().then_some(coloring)
}

/// Adds the colours of the pixels that changed to `palette`, and indexes them.
pub(super) fn index_changes(repaint: &Repaint, palette: &mut Palette, indices: &mut Indices) -> Option<()> {
    indices.reset(repaint.rect.size().area(), repaint.before.is_some());
    let mut changes = Vec::new();
    for Stretch { place, new, old, .. } in repaint.stretches(Raster::rgba) {
        changes_of(new, old, &mut changes);
        palette.index(&changes, &mut indices.sparse[place.clone()])?;
        if old.is_some() {
            let mut last = (Rgba::CLEAR, 0);
            for (index, &pixel) in indices.full[place].iter_mut().zip(new) {
                if pixel != last.0 {
                    last = (pixel, palette.find(flat(pixel)).unwrap_or(0));
                }
                *index = last.1;
            }
        }
    }
    Some(())
}

/// The new pixels as a GIF holds them, transparent where they are as they were.
#[inline]
fn changes_of(new: &[Rgba], old: Option<&[Rgba]>, changes: &mut Vec<Rgba>) {
    changes.clear();
    match old {
        None => changes.extend(new.iter().map(|&pixel| flat(pixel))),
        Some(old) => changes.extend(
            new.iter().zip(old).map(|(&new, &old)| if flat(new) == flat(old) { Rgba::CLEAR } else { flat(new) }),
        ),
    }
}

/// Indexes a repaint with the file's palette. Pixels that it serves badly get entries that this frame does not need.
///
/// Unchanged pixels are always left transparent: repainting one could shift its colour.
fn approximately(repaint: &Repaint, global: Option<&Nearest>, dither: bool, indices: &mut Indices) -> Coloring {
    indices.reset(repaint.rect.size().area(), false);
    let (mut changes, mut strays) = (Vec::new(), Vec::new());
    for Stretch { at, place, new, old } in repaint.stretches(Raster::rgba) {
        changes_of(new, old, &mut changes);
        let out = &mut indices.sparse[place.clone()];
        let missed = global.is_none_or(|global| global.index(&changes, out));
        if missed {
            let is_stray = |&(offset, color): &(usize, &Rgba)| out[offset] == 0 && color.a != 0;
            strays.extend(
                changes
                    .iter()
                    .enumerate()
                    .filter(is_stray)
                    .map(|(offset, &color)| ((place.start + offset) as u32, color)),
            );
        }
        if let Some(global) = global.filter(|_| dither) {
            global.dither(&changes, at, out);
        }
    }
    let local =
        (!strays.is_empty()).then(|| house_strays(&strays, global.map_or(&[], Nearest::colors), &mut indices.sparse));
    Coloring { local, reduced: true, ..Coloring::default() }
}

/// A palette like `global` that also serves `strays`, whose indices it fills in.
fn house_strays(strays: &[(u32, Rgba)], global: &[Rgba], indices: &mut [u8]) -> Vec<Rgba> {
    let mut uses = [0usize; 256];
    indices.iter().for_each(|&index| uses[usize::from(index)] += 1);
    let mut by_use: Vec<usize> = (1..256).collect();
    by_use.sort_by_key(|&index| uses[index]);
    // Entries in use are given up only where they serve fewer pixels than the newcomers will.
    let spare =
        by_use.iter().zip(1..).take_while(|&(&index, taken)| uses[index] * taken * 4 < strays.len()).count().max(1);
    let mut histogram = Histogram::default();
    strays.iter().step_by(strays.len().div_ceil(1 << 16)).for_each(|&(_, color)| histogram.add(color));

    let mut colors = global.to_vec();
    colors.resize(256, Rgba::new(0, 0, 0, 255));
    let old = colors.clone();
    let newcomers = quantize(&histogram, spare).colors;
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
        let nearest = Nearest::new(&colors[1..], u32::MAX);
        strays.iter().for_each(|&(place, color)| indices[place as usize] = nearest.of(color));
    }
    colors
}
