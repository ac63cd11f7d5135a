//! A palette for one frame, where the file's does not serve all of its pixels.

use std::sync::Mutex;

use fearless_simd::Level;
use rustc_hash::FxHashSet;

use super::{
    colors::one_bit_alpha,
    flat::flat_areas,
    indices::{Indices, Repaint},
};
use crate::{
    base::{Palette, Pixmap, Raster, Rgba, lock},
    encode::quantize::{Nearest, NearestTable, PaletteRequest, distance, quantize},
};

/// Entries in use are merged to make room for at most this many new ones: enough for a sprite.
const MOST_MERGES: usize = 32;
/// One is merged for each flat colour, and for each so many other pixels that lack an entry.
const PIXELS_PER_MERGE: usize = 16;
/// A palette is chosen from at most this many pixels.
const MOST_SAMPLES: usize = 1 << 16;
/// For fewer pixels than this, trying every entry is quicker than filling a table.
const WORTH_A_TABLE: usize = 1024;

/// What a frame's own palette starts from.
pub(super) struct GlobalEntries<'a> {
    /// The file's palette. Entry 0 is transparent.
    pub colors: &'a [Rgba],
    /// Colours that are flat wherever they show.
    pub flat: &'a FxHashSet<Rgba>,
    /// For each entry, whether it serves a flat colour, and so must not be merged into another.
    pub serves_flat: &'a [bool; 256],
    /// Pixels that show this keep their entries whatever happens.
    pub backdrop: Option<&'a Pixmap>,
    /// How many colours a palette may have.
    pub size: usize,
    /// Empty tables, which are slow to make anew.
    pub spare_tables: &'a Mutex<Vec<NearestTable>>,
    pub level: Level,
}

/// A pixel that must be painted and has no index.
#[derive(Clone, Copy)]
pub(super) struct Unserved {
    /// Its position in the repainted rectangle.
    pub place: u32,
    pub color: Rgba,
}

impl GlobalEntries<'_> {
    /// Gives an index to each changed pixel that has none, and returns the palette that all the indices then refer to.
    /// The others keep their colours if they can. `None` if no pixel lacked an index.
    ///
    /// Unchanged pixels, but for the backdrop, must have been made transparent: painting them again could shift their
    /// colour.
    pub fn complete(&self, repaint: &Repaint, indices: &mut Indices) -> Option<Vec<Rgba>> {
        let unserved: Vec<Unserved> = unserved_pixels(repaint, indices).collect();
        if unserved.is_empty() {
            return None;
        }
        let flat = self.flat_colors(repaint, indices, &unserved);
        let mut exact = Palette::default();
        let fits_one_palette = unserved.iter().all(|pixel| exact.add(pixel.color).is_some());
        let wanted = (1 + flat.len() + unserved.len() / PIXELS_PER_MERGE).min(exact.colors().len());
        let mut colors = self.keep_used_entries(repaint, &mut indices.all, wanted.min(MOST_MERGES).min(self.size / 2));

        if fits_one_palette && colors.len() + exact.colors().len() <= self.size {
            for pixel in &unserved {
                let own = exact.find(pixel.color).unwrap_or(0);
                indices.all[pixel.place as usize] = 1 + colors.len() as u8 + own;
            }
            colors.extend(exact.colors());
        } else {
            if colors.len() < self.size {
                let step = unserved.len().div_ceil(MOST_SAMPLES);
                let sampled = unserved.iter().step_by(step).map(|pixel| pixel.color);
                let pixels: Vec<Rgba> = sampled.chain(repaint.still.iter().copied()).collect();
                let Self { size, level, .. } = *self;
                let request =
                    PaletteRequest { pixels: &pixels, flat: &flat, given: &colors, size, in_parallel: false, level };
                colors = quantize::<3>(&request).colors;
            }
            self.assign_nearest(&unserved, &colors, &mut indices.all);
        }
        colors.insert(0, Rgba::CLEAR);
        Some(colors)
    }

    /// The flat colours among the pixels that lack an index.
    fn flat_colors(&self, repaint: &Repaint, indices: &Indices, unserved: &[Unserved]) -> Vec<Rgba> {
        let mut flat = flat_areas(repaint, |_, place| indices.all[place] == 0 && indices.is_changed(place));
        let mut listed: FxHashSet<Rgba> = flat.iter().copied().collect();
        for run in unserved.chunk_by(|a, b| a.color == b.color) {
            if self.flat.contains(&run[0].color) && listed.insert(run[0].color) {
                flat.push(run[0].color);
            }
        }
        flat
    }

    /// The colours that `indices` use, after merging enough to leave `room`. It renumbers the indices to match, from 1.
    fn keep_used_entries(&self, repaint: &Repaint, indices: &mut [u8], room: usize) -> Vec<Rgba> {
        let mut uses = [0usize; 256];
        for &index in indices.iter() {
            uses[usize::from(index)] += 1;
        }
        let used: Vec<usize> = (1..self.colors.len()).filter(|&entry| uses[entry] > 0).collect();
        let merges = match (used.len() + room).saturating_sub(self.size) {
            0 => Vec::new(),
            count => self.cheapest_merges(&used, &uses, &self.backdrop_entries(repaint, indices), count),
        };

        let mut colors = Vec::new();
        let mut renumbered = [0u8; 256];
        for &entry in used.iter().filter(|&&entry| merges.iter().all(|&(merged, _)| merged != entry)) {
            colors.push(self.colors[entry]);
            renumbered[entry] = colors.len() as u8;
        }
        for (merged, into) in merges {
            renumbered[merged] = renumbered[into];
        }
        for index in indices {
            *index = renumbered[usize::from(*index)];
        }
        colors
    }

    /// For each entry, whether a pixel of the backdrop is painted with it.
    fn backdrop_entries(&self, repaint: &Repaint, indices: &[u8]) -> [bool; 256] {
        let mut in_backdrop = [false; 256];
        let Some(backdrop) = self.backdrop else { return in_backdrop };
        for stretch in repaint.stretches(Raster::rgba) {
            let [x, y] = stretch.at;
            for (&index, (new, still)) in
                indices[stretch.place].iter().zip(stretch.new.iter().zip(&backdrop.row(y)[x..]))
            {
                if new == still {
                    in_backdrop[usize::from(index)] = true;
                }
            }
        }
        in_backdrop
    }

    /// Up to `count` entries, each with the near one that can stand in for it. No entry is in two pairs.
    fn cheapest_merges(
        &self,
        used: &[usize],
        uses: &[usize; 256],
        pinned: &[bool; 256],
        count: usize,
    ) -> Vec<(usize, usize)> {
        let mut candidates = Vec::new();
        for &entry in used.iter().filter(|&&entry| !pinned[entry]) {
            let others = used.iter().filter(|&&other| other != entry);
            let nearest = others.map(|&other| (distance(self.colors[entry], self.colors[other]), other)).min();
            if let Some((distance, other)) = nearest {
                // The root keeps a rare colour that is far from all others from being the first to go.
                let cost = distance as usize * uses[entry].isqrt().isqrt();
                candidates.push((self.serves_flat[entry], cost, entry, other));
            }
        }
        candidates.sort_unstable();
        let mut merges: Vec<(usize, usize)> = Vec::new();
        for (.., entry, other) in candidates {
            let is_taken = |&(a, b): &(usize, usize)| [a, b].contains(&entry) || [a, b].contains(&other);
            if merges.len() < count && !merges.iter().any(is_taken) {
                merges.push((entry, other));
            }
        }
        merges
    }

    /// Gives each pixel the nearest of `colors`, which are numbered from 1.
    fn assign_nearest(&self, pixels: &[Unserved], colors: &[Rgba], indices: &mut [u8]) {
        if pixels.len() >= WORTH_A_TABLE {
            let table = lock(self.spare_tables).pop().unwrap_or_default();
            let nearest = Nearest::new(colors, u32::MAX, table, self.level);
            for pixel in pixels {
                indices[pixel.place as usize] = nearest.of(pixel.color);
            }
            let table = nearest.into_table();
            lock(self.spare_tables).push(table);
            return;
        }
        for pixel in pixels {
            let nearest = (0..colors.len()).min_by_key(|&entry| distance(colors[entry], pixel.color));
            indices[pixel.place as usize] = 1 + nearest.unwrap_or(0) as u8;
        }
    }
}

pub(super) fn unserved_pixels(repaint: &Repaint, indices: &Indices) -> impl Iterator<Item = Unserved> {
    /// They are few, so each group of this many pixels is first looked through at once.
    const GROUP: usize = 64;
    let has_any = |&start: &usize| {
        let group = &indices.all[start..indices.all.len().min(start + GROUP)];
        match indices.changes.get(start..).filter(|changes| !changes.is_empty()) {
            Some(changes) => {
                group.iter().zip(changes).fold(0, |any, (&index, &change)| any | u8::from(index == 0) & change) != 0
            }
            None => group.contains(&0),
        }
    };
    let groups = (0..indices.all.len()).step_by(GROUP).filter(has_any);
    let places = groups.flat_map(|start| start..indices.all.len().min(start + GROUP));
    places.filter(|&place| indices.all[place] == 0 && indices.is_changed(place)).filter_map(|place| {
        let color = one_bit_alpha(repaint.picture.rgba()?[repaint.pixel_at(place)]);
        (color != Rgba::CLEAR).then_some(Unserved { place: place as u32, color })
    })
}
