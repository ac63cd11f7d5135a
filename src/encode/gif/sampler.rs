//! A look at a few frames, from which a GIF's palette is chosen.

use std::sync::Mutex;

use super::{
    GifClock,
    colors::{Colors, IN_ORDER, flat, index_changes, sweeping_changes, without_transparency},
    indices::{Habit, Indices, Layout, Repaint},
    lzw::Lzw,
    nearest::{Cubes, Nearest},
    quantize::{Histogram, quantize},
};
use crate::{
    base::{Palette, Pixmap, Raster, Result, Rgba, lock},
    encode::{Commit, Encoder, Frame, Needs, Setup},
};

const SAMPLES: usize = 8;
/// Pixels taken from each sampled frame.
const PIXELS: usize = 1 << 16;
/// A colour this near its palette entry (as a squared distance) is never thought badly served.
const NEAR_ENOUGH: u32 = 300;
/// Ordering an exact palette saves under 1%: not worth it for one this small, or worth simulating further than this.
const SMALL_PALETTE: usize = 32;
const FRAMES_FOR_ORDER: usize = 256;
/// Each [`Habit`] is tried on one sample of an animation with this many frames, and on two of one with this many.
const FRAMES_FOR_TRIALS: [usize; 2] = [12, 64];
/// Image data of fewer bytes than this never fills half a table, so habits make no difference to it.
const SMALL_IMAGE: usize = 2500;

pub(crate) struct Sampler {
    /// Each sampled frame, after the one before it, which shows what it repaints.
    pairs: Vec<[usize; 2]>,
    /// Those of the pairs on which habits are tried.
    trials: Vec<[usize; 2]>,
    zoom: u32,
    found: Mutex<Findings>,
}

struct Findings {
    /// For frames in indices: how many samples repaint each.
    repainted: [u8; 256],
    /// The bytes of the trials, for each habit.
    sizes: [usize; 3],
    /// For frames in colour.
    histogram: Option<Histogram>,
    /// Whether every repaint fitted a palette.
    fits: bool,
    /// Whether any repainted nearly everything.
    restless: bool,
    /// Their colours, for as long as they all fit one.
    shared: Option<Palette>,
}

impl Sampler {
    /// Spreads the samples over the frames that the GIF will show.
    pub fn new(setup: &Setup) -> Self {
        let (clock, timeline) = (GifClock::new(&setup.timeline), &setup.timeline);
        let colors = setup.palette.as_ref().map(|palette| palette.colors().len());
        let reach = colors.map_or(usize::MAX, |colors| if colors > SMALL_PALETTE { FRAMES_FOR_ORDER } else { SAMPLES });
        let shown: Vec<usize> =
            timeline.extent.range.clone().filter(|&frame| clock.shows(timeline, frame)).take(reach).collect();
        let pair = |sample: usize| {
            let pick = sample * (shown.len() - 1) / (SAMPLES - 1);
            [shown[pick.saturating_sub(1)], shown[pick]]
        };
        let trials = FRAMES_FOR_TRIALS.iter().filter(|&&frames| timeline.extent.range.len() >= frames);
        let trials: Vec<_> = trials.zip([3, 6]).map(|(_, sample)| pair(sample)).collect();
        let pairs = if colors.is_some_and(|colors| colors <= SMALL_PALETTE) {
            trials.clone()
        } else {
            (0..SAMPLES).map(pair).collect()
        };
        let found = Findings {
            repainted: [0; 256],
            sizes: [0; 3],
            histogram: None,
            fits: true,
            restless: false,
            shared: Some(Palette::with_clear()),
        };
        Self { pairs, trials, zoom: setup.zoom, found: Mutex::new(found) }
    }

    /// Whether it needs any frame drawn.
    pub fn wants_any(&self) -> bool {
        !self.pairs.is_empty()
    }

    pub fn wants(&self, frame: usize) -> bool {
        self.pairs.as_flattened().contains(&frame)
    }

    pub(super) fn best_habit(&self) -> Habit {
        let [watchful, brief, interlaced] = lock(&self.found).sizes;
        // A sample is a rough guide, and a wrong choice of interlacing costs the most.
        let scores = [watchful, brief, interlaced + interlaced / 100];
        Habit::ALL.into_iter().zip(scores).min_by_key(|&(_, score)| score).unwrap_or_default().0
    }

    pub(super) fn colors(&self, setup: &Setup) -> Colors {
        let found = lock(&self.found);
        if let Some(palette) = setup.palette.clone() {
            // With the colours that get repainted first, most frames need fewer bits for an index.
            let mut order: Vec<usize> = (1..palette.colors().len()).collect();
            order.sort_by_key(|&index| std::cmp::Reverse(found.repainted[index]));
            let mut entries = vec![0; palette.colors().len()];
            order.into_iter().zip(1..=255).for_each(|(index, entry)| entries[index] = entry);
            return Colors::Indexed { palette, entries };
        }
        let Some(histogram) = found.histogram.as_ref().filter(|_| !found.fits) else {
            return Colors::Exact(Box::new(found.shared.clone().unwrap_or_else(Palette::with_clear)));
        };
        let (reduced, cubes) = rayon::join(|| quantize(histogram, 255, true), Cubes::default);
        Colors::Reduced {
            nearest: Nearest::new(&reduced.colors, (2 * reduced.worst).max(NEAR_ENOUGH), cubes),
            dither: setup.settings.dither,
            restless: found.restless,
        }
    }

    fn sample_indices(&self, repaint: &Repaint, picture: &Pixmap<u8>, colors: usize, frame: usize) -> Commit<'_> {
        let mut repainted = [false; 256];
        for stretch in repaint.stretches(Raster::indices) {
            let pairs =
                stretch.new.chunks(16).zip(stretch.old.unwrap_or_default().chunks(16)).filter(|(new, old)| new != old);
            let indices =
                pairs.flat_map(|(new, old)| new.iter().zip(old).map(|(&new, &old)| if new == old { 0 } else { new }));
            indices.for_each(|index| repainted[usize::from(index)] = true);
        }
        let is_tried = self.trials.iter().any(|&[_, tried]| tried == frame) && !repaint.rect.is_empty();
        let sizes = if is_tried { self.try_habits(repaint, picture, colors) } else { [0; 3] };
        Box::new(move || {
            let mut found = lock(&self.found);
            found.sizes.iter_mut().zip(sizes).for_each(|(total, size)| *total += size);
            found.repainted.iter_mut().zip(repainted).for_each(|(count, seen)| *count += u8::from(seen));
            Ok(())
        })
    }

    /// The bytes that a repaint takes with each habit.
    fn try_habits(&self, repaint: &Repaint, picture: &Pixmap<u8>, colors: usize) -> [usize; 3] {
        let (mut indices, mut lzw, mut small) = (Indices::default(), Lzw::default(), None);
        Habit::ALL.map(|habit| {
            let (width, layout) = (repaint.rect.columns().len(), Layout { zoom: self.zoom, habit, is_cutout: false });
            let size = small.unwrap_or_else(|| {
                indices.take_indexed(repaint, picture);
                indices.settle(habit);
                lzw.compress(indices.laid_out(width, layout), &IN_ORDER[..colors], layout).len()
            });
            small = Some(size).filter(|&size| size < SMALL_IMAGE);
            size
        })
    }

    fn sample_colors(&self, repaint: &Repaint, picture: &Pixmap) -> Commit<'_> {
        // Jumps of uneven length cannot fall in step with a pattern in the art.
        let groups = picture.pixels().chunks(picture.size().area().div_ceil(PIXELS)).zip(0u32..);
        let taken = groups
            .map(|(group, n)| group[((u64::from(n.wrapping_mul(0x9e37_79b1)) * group.len() as u64) >> 32) as usize]);
        let taken: Vec<Rgba> = taken.map(flat).filter(|pixel| pixel.a != 0).collect();
        let (mut own, mut indices) = (Palette::with_clear(), Indices::default());
        let own = index_changes(repaint, &mut own, &mut indices).map(|()| own);
        let restless = sweeping_changes(repaint).is_some();
        let fits = own.is_some() || without_transparency(repaint, &mut indices).is_some();
        Box::new(move || {
            let mut found = lock(&self.found);
            let histogram = found.histogram.get_or_insert_default();
            taken.into_iter().for_each(|pixel| histogram.add(pixel));
            found.fits &= fits;
            found.restless |= restless;
            found.shared = found.shared.take().zip(own).and_then(|(mut shared, own)| {
                own.colors().iter().try_for_each(|&color| shared.add(color).map(drop)).map(|()| shared)
            });
            Ok(())
        })
    }
}

impl Encoder for Sampler {
    fn needs(&self) -> Needs {
        Needs::Previous
    }

    fn bytes_per_pixel(&self) -> usize {
        0
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let repaint = match frame.previous.filter(|(_, change)| !change.erases) {
            Some((before, change)) => {
                Repaint { picture: frame.picture, rect: change.rect, before: Some((before, &change.damage)) }
            }
            None => Repaint::whole(frame.picture, frame.picture.size().rect()),
        };
        Ok(match frame.picture {
            _ if self.pairs.iter().all(|&[_, sampled]| sampled != frame.slot.frames.start) => Box::new(|| Ok(())),
            Raster::Indexed(picture, palette) => {
                self.sample_indices(&repaint, picture, palette.colors().len(), frame.slot.frames.start)
            }
            Raster::Rgba(picture) => self.sample_colors(&repaint, picture),
        })
    }
}
