//! Turns a drawn frame into indices: exactly if it can, and otherwise steadily.

use std::sync::{Arc, Mutex};

use fearless_simd::Level;
use rustc_hash::FxHashSet;

use super::{
    indices::{Indices, Repaint},
    local_palette::GlobalEntries,
    reduced::ReducedColors,
};
use crate::{
    base::{Palette, Raster, Rgba},
    encode::{delta::is_shown, quantize::NearestTable},
};

/// How one frame's indices are to be read.
#[derive(Default)]
pub(super) struct ImagePalette {
    /// Its own palette, in place of the file's.
    pub local: Option<Vec<Rgba>>,
    /// All 256 indices are colours, where index 0 is otherwise transparent.
    pub no_transparent: bool,
    /// Some pixels have only a near colour.
    pub is_reduced: bool,
}

/// How the frames of a GIF get their indices.
pub(super) enum ColorMode {
    /// Frames are drawn in indices. The file's palette has them in another order: `entries` has each one's place in it.
    Indexed {
        palette: Arc<Palette>,
        entries: Vec<u8>,
    },
    /// What most frames repaint fits a palette. They use the file's where they can.
    Exact(Box<ExactColors>),
    Reduced(Box<ReducedColors>),
}

pub(super) struct ExactColors {
    /// The file's palette. Wherever one of these colours is on screen, it is exact.
    pub global: Palette,
    /// Colours that are flat wherever they show.
    pub flat: FxHashSet<Rgba>,
    pub spare_tables: Mutex<Vec<NearestTable>>,
    pub level: Level,
}

pub(super) static IN_ORDER: [u8; 256] = {
    let mut entries = [0; 256];
    let mut index = 0;
    while index < 256 {
        entries[index] = index as u8;
        index += 1;
    }
    entries
};

/// A pixel as a GIF can hold it: opaque, or transparent.
#[inline(always)]
pub(super) fn one_bit_alpha(pixel: Rgba) -> Rgba {
    const OPAQUE: u32 = 0xff00_0000;
    Rgba::from_bits(if is_shown(pixel) { pixel.bits() | OPAQUE } else { 0 })
}

impl ColorMode {
    /// The file's palette.
    pub fn global(&self) -> Vec<Rgba> {
        let mut colors = self.colors(&ImagePalette::default()).to_vec();
        if let Self::Indexed { palette, entries } = self {
            for (&entry, &color) in entries.iter().zip(palette.colors()) {
                colors[usize::from(entry)] = color;
            }
        }
        colors
    }

    /// The colour of each of a frame's indices.
    pub fn colors<'a>(&'a self, frame: &'a ImagePalette) -> &'a [Rgba] {
        match (self, &frame.local) {
            (_, Some(local)) => local,
            (Self::Indexed { palette, .. }, None) => palette.colors(),
            (Self::Exact(exact), None) => exact.global.colors(),
            (Self::Reduced(reduced), None) => reduced.colors(),
        }
    }

    /// The place of each of a frame's indices in the palette that is stored for it.
    pub fn entries(&self, frame: &ImagePalette) -> &[u8] {
        match self {
            Self::Indexed { entries, .. } => entries,
            _ => &IN_ORDER[..self.colors(frame).len()],
        }
    }

    /// With `needs_transparent`, one of the indices must be transparent, whether or not any pixel has it. An
    /// image that `is_lossy` decides for itself which changes to leave out.
    pub fn index(
        &self,
        repaint: &Repaint,
        indices: &mut Indices,
        needs_transparent: bool,
        is_lossy: bool,
    ) -> ImagePalette {
        match (self, repaint.picture) {
            (_, Raster::Indexed(picture, _)) => {
                indices.copy_from(repaint, picture);
                ImagePalette::default()
            }
            (Self::Exact(exact), _) => exact.index(repaint, indices, needs_transparent || is_lossy),
            (Self::Reduced(reduced), Raster::Rgba(picture)) => ImagePalette {
                local: reduced.index(repaint, picture, indices, is_lossy),
                no_transparent: false,
                is_reduced: true,
            },
            (Self::Indexed { .. }, _) => unreachable!("the frames of a render have one pixel type"),
        }
    }
}

impl ExactColors {
    fn index(&self, repaint: &Repaint, indices: &mut Indices, needs_transparent: bool) -> ImagePalette {
        // An unchanged pixel may be painted again only in a colour that is sure to be on screen exactly.
        let in_global = |color| self.global.find(color);
        let has_still_colors = repaint.still.iter().all(|&color| in_global(color).is_some());
        let global_or_skipped = |color, is_changed: bool| in_global(color).or((!is_changed).then_some(0));
        if has_still_colors && index_with(repaint, indices, global_or_skipped) {
            return ImagePalette::default();
        }
        let mut local = Palette::with_clear();
        let in_local = |color, is_changed| match is_changed {
            true => local.add(color),
            false => in_global(color).and_then(|_| local.find(color)).or(Some(0)),
        };
        let fits = index_with(repaint, indices, in_local);
        // A palette is padded to a power of two, so the transparent entry may double it, or be the one too many.
        let changed_colors = if fits { local.colors().len() - 1 } else { 256 };
        // Without one, Discord maps the whole screen onto the palette, which only an exact frame is worth.
        if changed_colors.is_power_of_two() && !needs_transparent && (repaint.is_whole() || !fits) {
            let mut opaque = Indices::default();
            if let Some(local) = index_without_transparency(repaint, &mut opaque, changed_colors) {
                *indices = opaque;
                return ImagePalette { local: Some(local), no_transparent: true, is_reduced: false };
            }
        }
        if fits {
            return ImagePalette { local: Some(local.colors().into()), ..ImagePalette::default() };
        }
        index_with(repaint, indices, |color, _| in_global(color).or(Some(0)));
        indices.drop_unchanged();
        let Self { global, flat, spare_tables, level } = self;
        let global = GlobalEntries {
            colors: global.colors(),
            flat,
            serves_flat: &[false; 256],
            backdrop: None,
            size: 255,
            spare_tables,
            level: *level,
        };
        ImagePalette { local: global.complete(repaint, indices), no_transparent: false, is_reduced: true }
    }
}

/// Indexes every pixel of the rectangle, if they are all opaque and have at `most` so many colours, and gives those.
pub(super) fn index_without_transparency(repaint: &Repaint, indices: &mut Indices, most: usize) -> Option<Vec<Rgba>> {
    let mut palette = Palette::default();
    let whole = Repaint::whole(repaint.picture, repaint.rect);
    let fits = index_with(&whole, indices, |color, _| {
        palette.add(color).filter(|&index| color != Rgba::CLEAR && usize::from(index) < most)
    });
    fits.then(|| palette.colors().into())
}

/// Gives each pixel that may have changed the index that `index_of` has for its colour and for whether it did change.
/// Stops, and is false, as soon as there is none.
pub(super) fn index_with(
    repaint: &Repaint,
    indices: &mut Indices,
    mut index_of: impl FnMut(Rgba, bool) -> Option<u8>,
) -> bool {
    indices.reset(repaint);
    for stretch in repaint.stretches(Raster::rgba) {
        indices.note_changes(&stretch, one_bit_alpha);
        // Sprite art is mostly runs. Index 0 may only mean that the last pixel was unchanged, so it is not kept.
        let mut last = None;
        for (place, &pixel) in stretch.place.zip(stretch.new) {
            indices.all[place] = match last {
                Some((same, index)) if same == pixel => index,
                _ => {
                    let Some(index) = index_of(one_bit_alpha(pixel), indices.is_changed(place)) else { return false };
                    last = (index != 0 || !is_shown(pixel)).then_some((pixel, index));
                    index
                }
            };
        }
    }
    true
}
