//! Indexes frames that have more colours than fit, with one palette, so that a colour is always shown the same way.
//!
//! Each frame is checked, and one that the palette serves badly gets entries of its own. Whatever is still in the scene
//! stays still in the GIF: the backdrop always has the file's entries, and no other pixel is painted unless it changed.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use rustc_hash::FxHashSet;

use super::{
    colors::one_bit_alpha,
    flat::{flat_areas, is_within_tolerance},
    indices::{Indices, Repaint},
    local_palette::GlobalEntries,
    sampler::ColorSamples,
};
use crate::{
    base::{Pixmap, Raster, Rgba},
    encode::{
        Setup,
        quantize::{Nearest, NearestTable, PaletteRequest, distance, quantize},
    },
};

/// A colour this near its entry, as a squared distance, is never thought badly served: 4 levels on each channel.
const NEAR_ENOUGH: u32 = 48;
/// A frame's error is judged by about this many of its pixels.
const PROBES: usize = 1024;
/// A repaint of fewer pixels than this is not worth the bytes of a whole palette.
const WORTH_A_PALETTE: usize = 2048;

/// The file's palette leaves this many entries free, so that even a frame that paints all of the backdrop has some.
const SPARE_ENTRIES: usize = 3;

pub(super) struct ReducedColors {
    nearest: Nearest,
    /// How many colours a palette may have.
    size: usize,
    /// The mean squared error of the pixels that a usual frame repaints.
    usual_error: u32,
    flat: FxHashSet<Rgba>,
    serves_flat: [bool; 256],
    /// The scenery that never moves, which must come back in the same colours wherever a sprite uncovers it.
    backdrop: Arc<Raster>,
    dither: bool,
    level: Level,
}

/// How well the file's palette serves the pixels that a frame changes, judged by a sample of them.
#[derive(Default)]
struct FrameFit {
    /// About how many pixels change.
    changed: usize,
    /// About how many of those have no entry near.
    unserved: usize,
    /// The mean squared error of the rest.
    error: u32,
    /// How many entries the sample uses.
    entries: usize,
    /// Whether over three quarters of the picture changes.
    is_sweeping: bool,
}

impl ReducedColors {
    /// Chooses a palette of `size` colours.
    pub fn new(samples: &ColorSamples, size: usize, setup: &Setup) -> Self {
        let level = setup.level;
        let request = PaletteRequest {
            pixels: &samples.pixels,
            flat: &samples.flat,
            given: &[],
            size: size - SPARE_ENTRIES,
            in_parallel: true,
            level,
        };
        let (quantized, table) = rayon::join(|| quantize::<3>(&request), NearestTable::default);
        // The samples miss the rarest colours, which lie a little further out.
        let furthest = (quantized.worst * 3 / 2).max(NEAR_ENOUGH);
        let nearest = Nearest::new(&quantized.colors, furthest, table, level);

        let mut serves_flat = [false; 256];
        for &color in &samples.flat {
            let entry = usize::from(nearest.of(color));
            if is_within_tolerance(nearest.colors()[entry], color) {
                serves_flat[entry] = true;
            } else {
                nearest.refuse(color);
            }
        }
        let error_of = |&color: &Rgba| match nearest.of(color) {
            0 => furthest,
            entry => distance(nearest.colors()[usize::from(entry)], color) as u32,
        };
        let mean_error = |pixels: &Vec<Rgba>| pixels.iter().map(error_of).sum::<u32>() / pixels.len() as u32;
        let mut errors: Vec<u32> =
            samples.repainted.iter().filter(|pixels| !pixels.is_empty()).map(mean_error).collect();
        errors.sort_unstable();
        Self {
            usual_error: errors.get(errors.len() / 2).copied().unwrap_or(0),
            nearest,
            size,
            flat: samples.flat.iter().copied().collect(),
            serves_flat,
            backdrop: samples.backdrop.clone(),
            dither: setup.settings.dither,
            level,
        }
    }

    /// The file's palette.
    pub fn colors(&self) -> &[Rgba] {
        self.nearest.colors()
    }

    /// Indexes the pixels that changed, and gives the frame's own palette if it needs one.
    pub fn index(&self, repaint: &Repaint, picture: &Pixmap, indices: &mut Indices) -> Option<Vec<Rgba>> {
        let mut any_unserved = dispatch!(self.level, _ => self.index_by_table(repaint, indices));
        let fit = self.fit(repaint, picture, indices);
        // At the bottom of a fade, even the pixels that got there a frame early must be the one colour.
        if fit.is_sweeping
            && let Some(color) = only_color(picture)
        {
            indices.all.fill(1);
            return Some(vec![Rgba::CLEAR, color]);
        }
        if self.needs_own_palette(&fit) {
            self.keep_only_backdrop(repaint, indices);
            any_unserved = true;
        } else {
            any_unserved |= dispatch!(self.level, _ => self.refuse_poor_flat_areas(repaint, indices));
        }
        if self.dither {
            for stretch in repaint.stretches(Raster::rgba) {
                self.nearest.dither(stretch.new, stretch.at, &mut indices.all[stretch.place]);
            }
        }
        let Self { flat, serves_flat, size, level, .. } = self;
        let global = GlobalEntries {
            colors: self.colors(),
            flat,
            serves_flat,
            backdrop: self.backdrop.rgba(),
            size: *size,
            level: *level,
        };
        if any_unserved { global.complete(repaint, indices) } else { None }
    }

    /// Marks as unchanged the pixels whose entry is the same as in the frame before. They may then be left transparent.
    pub fn forgive_small_changes(&self, repaint: &Repaint, indices: &mut Indices) {
        let mut old_entries = Vec::new();
        for stretch in repaint.stretches(Raster::rgba) {
            let Some(old) = stretch.old else { return };
            old_entries.resize(old.len(), 0);
            dispatch!(self.level, _ => self.nearest.index(old, &mut old_entries));
            old_entries[stretch.cleared].fill(0);
            let entries = indices.all[stretch.place.clone()].iter().zip(&old_entries);
            for (change, (new, old)) in indices.changes[stretch.place].iter_mut().zip(entries) {
                *change &= u8::from(new != old);
            }
        }
    }

    /// Gives each changed pixel its entry, and says whether any pixel has none near.
    #[inline(always)]
    fn index_by_table(&self, repaint: &Repaint, indices: &mut Indices) -> bool {
        indices.reset(repaint);
        let mut any_unserved = false;
        for stretch in repaint.stretches(Raster::rgba) {
            indices.note_changes(&stretch, one_bit_alpha);
            any_unserved |= self.nearest.index(stretch.new, &mut indices.all[stretch.place]);
        }
        indices.drop_unchanged(repaint, Some(&self.backdrop));
        any_unserved
    }

    fn fit(&self, repaint: &Repaint, picture: &Pixmap, indices: &Indices) -> FrameFit {
        let mut fit = FrameFit::default();
        let mut is_used = [false; 256];
        let mut total_error = 0;
        let mut probes = 0;
        let step = repaint.rect.size().scattered_step(PROBES);
        for place in (0..indices.all.len()).step_by(step).filter(|&place| indices.is_changed(place)) {
            let color = one_bit_alpha(picture[repaint.pixel_at(place)]);
            let entry = usize::from(indices.all[place]);
            if entry != 0 {
                is_used[entry] = true;
                total_error += distance(self.colors()[entry], color) as u32;
                probes += 1;
            } else if color != Rgba::CLEAR {
                fit.unserved += step;
            }
        }
        fit.changed = probes * step + fit.unserved;
        fit.is_sweeping = fit.changed * 4 > picture.size().area() * 3;
        fit.error = total_error.div_ceil(probes.max(1) as u32);
        fit.entries = is_used.iter().filter(|&&is_used| is_used).count();
        fit
    }

    fn needs_own_palette(&self, fit: &FrameFit) -> bool {
        /// For this many entries in use, a squared error of one shows.
        const ENTRIES_PER_ERROR: usize = 8;
        // Half as bad again as usual, and by two levels on each channel besides; or with a quarter of it unserved.
        let tolerated_error = self.usual_error * 3 / 2 + NEAR_ENOUGH / 4;
        let is_far_worse_than_usual = fit.error > tolerated_error || fit.unserved * 4 > fit.changed;
        // Deep in a fade, the whole picture crowds into a corner of the palette. The fewer entries it finds there, the
        // smaller the error that shows: with one entry, black must be black.
        let is_cramped = fit.entries * 2 < self.size && fit.error as usize > fit.entries / ENTRIES_PER_ERROR;
        (fit.changed >= WORTH_A_PALETTE && is_far_worse_than_usual) || (fit.is_sweeping && is_cramped)
    }

    /// Takes away the index of each pixel that does not show the backdrop.
    fn keep_only_backdrop(&self, repaint: &Repaint, indices: &mut Indices) {
        let Some(backdrop) = self.backdrop.rgba() else { return indices.all.fill(0) };
        for stretch in repaint.stretches(Raster::rgba) {
            let [x, y] = stretch.at;
            let pixels = stretch.new.iter().zip(&backdrop.row(y)[x..]);
            for (index, (new, still)) in indices.all[stretch.place].iter_mut().zip(pixels) {
                *index *= u8::from(new == still);
            }
        }
    }

    /// Takes away the index of each pixel whose colour is flat and too far from its entry. Says whether there are any.
    #[inline(always)]
    fn refuse_poor_flat_areas(&self, repaint: &Repaint, indices: &mut Indices) -> bool {
        let is_poorly_served = |color: Rgba, _| {
            let entry = usize::from(self.nearest.of(color));
            entry != 0 && !is_within_tolerance(self.colors()[entry], color)
        };
        let poor: FxHashSet<Rgba> = flat_areas(repaint, is_poorly_served).into_iter().collect();
        let Some(backdrop) = self.backdrop.rgba().filter(|_| !poor.is_empty()) else { return false };
        let mut is_suspect = [false; 256];
        for &color in &poor {
            is_suspect[usize::from(self.nearest.of(color))] = true;
        }
        for stretch in repaint.stretches(Raster::rgba) {
            let [x, y] = stretch.at;
            let pixels = stretch.new.iter().zip(&backdrop.row(y)[x..]);
            for (index, (&pixel, &still)) in indices.all[stretch.place].iter_mut().zip(pixels) {
                if is_suspect[usize::from(*index)] && pixel != still && poor.contains(&one_bit_alpha(pixel)) {
                    *index = 0;
                }
            }
        }
        true
    }
}

/// The colour of a picture that is all one, and opaque.
fn only_color(picture: &Pixmap) -> Option<Rgba> {
    let first = *picture.pixels().first()?;
    (first.a == 255 && picture.pixels().iter().all(|&pixel| pixel == first)).then_some(first)
}
