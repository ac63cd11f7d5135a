//! Indexes frames that have more colours than fit, with one palette, so that a colour is always shown the same way.
//!
//! Each frame is checked, and one that the palette serves badly gets entries of its own. Whatever is still in the scene
//! stays still in the GIF: the backdrop always has the file's entries, and no other pixel is painted unless it changed.

use std::sync::{Arc, Mutex};

use fearless_simd::{Level, dispatch};
use rustc_hash::FxHashSet;

use super::{
    colors::one_bit_alpha,
    flat::{flat_areas, is_within, is_within_tolerance},
    indices::{Indices, Repaint, Stretch},
    local_palette::{GlobalEntries, unserved_pixels},
    sampler::ColorSamples,
};
use crate::{
    base::{Pixmap, Raster, Rect, Rgba},
    encode::{
        Setup,
        quantize::{Nearest, NearestTable, PaletteRequest, distance, quantize},
    },
};

/// A colour this near its entry, as a squared distance, is never thought badly served: 4 levels on each channel.
const NEAR_ENOUGH: u32 = 48;
/// A change of up to this many levels on each channel is not painted, if the entry stays the same.
const UNSEEN_CHANGE: u8 = 4;
/// A frame's error is judged by about this many of its pixels.
const PROBES: usize = 1024;
/// A repaint of fewer pixels than this is not worth the bytes of a whole palette.
const WORTH_A_PALETTE: usize = 2048;
/// A pixel with no entry near is judged with the others of its block, which has this side.
const BLOCK: u32 = 4;
/// A block's mean error may be this many times less than that of the furthest colour. At 2, the worst blocks show.
const BLOCK_ERRORS_PER_FURTHEST: u32 = 3;

/// The file's palette leaves this many entries free, so that even a frame that paints all of the backdrop has some.
const SPARE_ENTRIES: usize = 3;

pub(super) struct ReducedColors {
    nearest: Nearest,
    /// How many colours a palette may have.
    pub size: usize,
    /// The mean squared error of the pixels that a usual frame repaints.
    pub usual_error: u32,
    /// The most mean squared error that a block may have.
    block_error: u32,
    flat: FxHashSet<Rgba>,
    serves_flat: [bool; 256],
    /// The scenery that never moves, which must come back in the same colours wherever a sprite uncovers it.
    backdrop: Arc<Raster>,
    spare_tables: Mutex<Vec<NearestTable>>,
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
            block_error: furthest / BLOCK_ERRORS_PER_FURTHEST,
            nearest,
            size,
            flat: samples.flat.iter().copied().collect(),
            serves_flat,
            backdrop: samples.backdrop.clone(),
            spare_tables: Mutex::default(),
            dither: setup.settings.dither,
            level,
        }
    }

    /// The file's palette.
    pub fn colors(&self) -> &[Rgba] {
        self.nearest.colors()
    }

    /// Indexes the pixels that changed, and gives the frame's own palette if it needs one.
    pub fn index(
        &self,
        repaint: &Repaint,
        picture: &Pixmap,
        indices: &mut Indices,
        is_lossy: bool,
    ) -> Option<Vec<Rgba>> {
        let forgives = !is_lossy && !self.dither;
        let mut any_unserved = dispatch!(self.level, _ => self.index_by_table(repaint, indices, forgives));
        let fit = self.fit(repaint, picture, indices);
        // At the bottom of a fade, even the pixels that got there a frame early must be the one colour.
        if fit.is_sweeping
            && let Some(color) = only_color(picture)
        {
            indices.all.fill(1);
            indices.changes.fill(1);
            return Some(vec![Rgba::CLEAR, color]);
        }
        if self.needs_own_palette(&fit) {
            self.keep_only_backdrop(repaint, indices);
            any_unserved = true;
        } else {
            any_unserved = any_unserved && !self.serve_stray_pixels(repaint, picture, indices);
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
            spare_tables: &self.spare_tables,
            level: *level,
        };
        if any_unserved { global.complete(repaint, indices) } else { None }
    }

    /// Gives each changed pixel its entry, and says whether any pixel has none near. If it `forgives`, a pixel
    /// whose entry is the same as before counts as unchanged.
    #[inline(always)]
    fn index_by_table(&self, repaint: &Repaint, indices: &mut Indices, forgives: bool) -> bool {
        indices.reset(repaint);
        let Some(backdrop) = self.backdrop.rgba() else { return false };
        let mut old_entries = vec![0; repaint.rect.columns().len()];
        let mut spans = Vec::new();
        let mut any_unserved = false;
        for stretch in repaint.stretches(Raster::rgba) {
            indices.note_changes(&stretch, one_bit_alpha);
            spans.clear();
            spans.extend(indices.changed_groups(stretch.place.clone()));
            for changed in &spans {
                let part = stretch.part(changed.clone());
                any_unserved |= self.nearest.index(part.new, &mut indices.all[part.place.clone()]);
                let Some(old) = part.old else { continue };
                if forgives {
                    self.nearest.index(old, &mut old_entries[..old.len()]);
                    old_entries[part.cleared.clone()].fill(0);
                }
                self.settle_changes(&part, &old_entries, &backdrop.row(part.at[1])[part.at[0]..], indices);
            }
        }
        any_unserved
    }

    /// Takes away the index of each pixel that must not be painted, and the change of each that need not be.
    #[inline(always)]
    fn settle_changes(&self, part: &Stretch<Rgba>, old_entries: &[u8], backdrop: &[Rgba], indices: &mut Indices) {
        let pixels = part.new.iter().zip(part.old.unwrap_or_default()).zip(backdrop);
        let entries = indices.all[part.place.clone()].iter_mut().zip(old_entries);
        let changes = &mut indices.changes[part.place.clone()];
        for ((((&new, &old), &still), (entry, &old_entry)), change) in pixels.zip(entries).zip(changes) {
            // The screen may have the old colour exactly, from an image's own palette, so that must be near too.
            let is_shown_already = (*entry == old_entry) & (old_entry != 0) & is_within(new, old, UNSEEN_CHANGE);
            let is_backdrop = new == still;
            *entry &= (*change | u8::from(is_backdrop)).wrapping_neg();
            *change &= u8::from(!(is_shown_already & !is_backdrop));
        }
    }

    fn fit(&self, repaint: &Repaint, picture: &Pixmap, indices: &Indices) -> FrameFit {
        let mut fit = FrameFit::default();
        let mut is_used = [false; 256];
        let mut total_error = 0;
        let mut probes = 0;
        let old_picture = repaint.screen.and_then(|screen| screen.picture.rgba());
        let step = repaint.rect.size().scattered_step(PROBES);
        for place in (0..indices.all.len()).step_by(step) {
            let at = repaint.pixel_at(place);
            let color = one_bit_alpha(picture[at]);
            if !indices.is_changed(place) && old_picture.is_some_and(|old| one_bit_alpha(old[at]) == color) {
                continue;
            }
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

    /// Gives the nearest entry to each pixel that has none near, unless that would show. Says whether it did.
    fn serve_stray_pixels(&self, repaint: &Repaint, picture: &Pixmap, indices: &mut Indices) -> bool {
        let error_at = |at: (u32, u32)| match one_bit_alpha(picture[at]) {
            Rgba { a: 0, .. } => 0,
            color => distance(color, self.colors()[usize::from(self.nearest.however_far(color))]) as u32,
        };
        let mut strays = Vec::new();
        for pixel in unserved_pixels(repaint, indices) {
            let (x, y) = repaint.pixel_at(pixel.place as usize);
            let [left, top] = [x, y].map(|coordinate| (coordinate / BLOCK * BLOCK) as i32);
            let block = Rect::new(left, top, BLOCK, BLOCK).intersection(picture.size().rect());
            let places = block.rows().flat_map(|y| block.columns().map(move |x| (x as u32, y as u32)));
            if self.flat.contains(&pixel.color) || places.map(error_at).sum::<u32>() > BLOCK * BLOCK * self.block_error
            {
                return false;
            }
            strays.push(pixel);
        }
        for pixel in strays {
            indices.all[pixel.place as usize] = self.nearest.however_far(pixel.color);
        }
        true
    }

    /// Has every change painted, and takes away the index of each pixel that does not show the backdrop.
    fn keep_only_backdrop(&self, repaint: &Repaint, indices: &mut Indices) {
        let Some(backdrop) = self.backdrop.rgba() else { return indices.all.fill(0) };
        for stretch in repaint.stretches(Raster::rgba) {
            indices.note_changes(&stretch, one_bit_alpha);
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
            indices.note_changes(&stretch, one_bit_alpha);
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
