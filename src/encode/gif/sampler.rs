//! A look at a few frames, and at the art itself, from which a GIF's palette is chosen.

use std::{
    cmp::Reverse,
    sync::{Arc, Mutex},
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    colors::{ColorMode, ExactColors, index_with, index_without_transparency, one_bit_alpha},
    flat::flat_areas,
    indices::{Indices, Repaint, Screen},
    reduced::ReducedColors,
};
use crate::{
    base::{Palette, Pixmap, Raster, Rect, Result, Rgba},
    encode::{Frame, FrameSupply, SampledFrame, Setup, quantize::scattered_pixels, shown::ShownFrames},
};

/// How many frames are sampled, evenly spaced. Whatever shows only between them is sampled from its art.
const SAMPLED_FRAMES: usize = 8;
/// Pixels taken from each for the palette.
const PIXELS_PER_FRAME: usize = 1 << 15;
/// Pixels looked at in what each repaints.
const PROBES_PER_REPAINT: usize = 1024;
/// A frame with more colours than this, twice what fits, is painted or blended art, and not an exact scene by chance.
const RICH_COLORS: usize = 512;

/// What the samples showed.
pub(super) enum Samples {
    /// The frames are drawn in indices. For each index, how many of the samples repaint it.
    Indexed([u8; 256]),
    /// What frames repaint fits a palette, apart from a passing effect at most.
    Exact {
        global: Box<Palette>,
        flat: Vec<Rgba>,
    },
    Reduced(ColorSamples),
}

/// How much a sampled frame changes.
pub(super) struct Activity {
    pub at: SampledFrame,
    /// About how many pixels.
    pub changed: usize,
}

/// What a palette is chosen from, when there are too many colours.
pub(super) struct ColorSamples {
    /// Opaque pixels from all over the animation. Not empty.
    pub pixels: Vec<Rgba>,
    /// Flat colours, the most important first.
    pub flat: Vec<Rgba>,
    /// For each sampled frame, some of the pixels that it repaints.
    pub repainted: Vec<Vec<Rgba>>,
    pub backdrop: Arc<Raster>,
}

/// What one frame that was drawn in colour showed.
struct FrameColors {
    pixels: Vec<Rgba>,
    flat: Vec<Rgba>,
    repainted: Vec<Rgba>,
    /// About how many pixels it changes.
    changed: usize,
    /// Every colour that it repaints, if they fit beside a transparent entry.
    exact: Option<Palette>,
    /// Whether they fit a palette at all.
    fits: bool,
    /// Whether the whole picture has many more colours than fit.
    is_rich: bool,
}

impl Samples {
    pub fn take(setup: &Setup, shown: &ShownFrames, supply: &dyn FrameSupply) -> Result<(Self, Vec<Activity>)> {
        // Indices are sampled only to save bytes, which is not worth a long simulation.
        let reach = if setup.palette.is_some() { setup.quick_frames } else { usize::MAX };
        let last = reach.min(shown.count()) - 1;
        let mut places: Vec<_> = (0..SAMPLED_FRAMES).map(|n| shown.sample(n * last / (SAMPLED_FRAMES - 1))).collect();
        places.dedup();

        let mut changes = Vec::new();
        let samples = if setup.palette.is_some() {
            let mut counts = [0; 256];
            for repainted in supply.sample(places.clone(), &repainted_indices)? {
                for (count, pixels) in counts.iter_mut().zip(repainted) {
                    *count += u8::from(pixels > 0);
                }
                changes.push(repainted.iter().sum());
            }
            Self::Indexed(counts)
        } else {
            let frames = supply.sample(places.clone(), &FrameColors::of)?;
            changes.extend(frames.iter().map(|frame| frame.changed));
            Self::of_colors(frames, supply)
        };
        Ok((samples, places.into_iter().zip(changes).map(|(at, changed)| Activity { at, changed }).collect()))
    }

    fn of_colors(frames: Vec<FrameColors>, supply: &dyn FrameSupply) -> Self {
        let art = supply.art_colors();
        let mut listed = FxHashSet::default();
        let flat = frames.iter().flat_map(|frame| &frame.flat).chain(&art.flat);
        let flat = flat.copied().filter(|&color| listed.insert(color)).collect();

        // A passing effect, such as a cross-fade, should not cost the rest of an animation its exactness.
        let overflowing = frames.iter().filter(|frame| !frame.fits).count();
        let rich = frames.iter().filter(|frame| frame.is_rich).count();
        let stays_rich = rich > 1 && (overflowing > 0 || art.has_painting);
        if frames[0].fits && overflowing <= 1 && !stays_rich {
            return Self::Exact { global: Box::new(commonest_colors(&frames)), flat };
        }
        let mut pixels = art.sampled;
        let mut repainted = Vec::new();
        for frame in frames {
            pixels.extend(frame.pixels);
            pixels.extend(&frame.repainted);
            repainted.push(frame.repainted);
        }
        if pixels.is_empty() {
            pixels.push(Rgba::WHITE);
        }
        Self::Reduced(ColorSamples { pixels, flat, repainted, backdrop: Arc::new(supply.backdrop()) })
    }

    pub fn color_mode(&self, size: usize, setup: &Setup) -> ColorMode {
        match self {
            Self::Indexed(counts) => {
                let palette = setup.palette.clone().unwrap_or_default();
                // With the colours that get repainted first, most frames need fewer bits for an index.
                let mut order: Vec<usize> = (1..palette.colors().len()).collect();
                order.sort_by_key(|&index| Reverse(counts[index]));
                let mut entries = vec![0; palette.colors().len()];
                for (index, entry) in order.into_iter().zip(1..=255) {
                    entries[index] = entry;
                }
                ColorMode::Indexed { palette, entries }
            }
            Self::Exact { global, flat } => {
                let flat = flat.iter().copied().collect();
                ColorMode::Exact(Box::new(ExactColors {
                    global: (**global).clone(),
                    flat,
                    spare_tables: Mutex::default(),
                    level: setup.level,
                }))
            }
            Self::Reduced(samples) => ColorMode::Reduced(Box::new(ReducedColors::new(samples, size, setup))),
        }
    }
}

/// A palette of the colours that most samples repaint. Those of a single sample, but for the first, serve no other frame.
fn commonest_colors(frames: &[FrameColors]) -> Palette {
    let mut counts: FxHashMap<Rgba, usize> = FxHashMap::default();
    let mut colors = Vec::new();
    for (number, frame) in frames.iter().enumerate() {
        for &color in frame.exact.iter().flat_map(Palette::colors) {
            let count = counts.entry(color).or_default();
            *count += 1;
            if number == 0 || (*count == 2 && !colors.contains(&color)) {
                colors.push(color);
            }
        }
    }
    colors.truncate(256);
    colors.sort_by_key(|color| Reverse(counts[color]));
    let mut palette = Palette::with_clear();
    for color in colors {
        palette.add(color);
    }
    with_whole_samples(palette, frames)
}

/// Adds all the colours of some samples, if that takes fewer bytes than their own palettes, which are each padded.
fn with_whole_samples(palette: Palette, frames: &[FrameColors]) -> Palette {
    /// What it costs a frame to have higher indices, in entries of three bytes.
    const COST_OF_WIDER_CODES: usize = 12;
    let stored = |palette: &Palette| palette.colors().len().next_power_of_two();
    let mut larger = palette.clone();
    let mut saved = 0;
    for own in frames.iter().filter_map(|frame| frame.exact.as_ref()) {
        let mut with_own = larger.clone();
        let is_served = own.colors().iter().all(|&color| palette.find(color).is_some());
        if !is_served && own.colors().iter().all(|&color| with_own.add(color).is_some()) {
            larger = with_own;
            saved += stored(own).saturating_sub(COST_OF_WIDER_CODES);
        }
    }
    if stored(&larger) < stored(&palette) + saved { larger } else { palette }
}

/// What a frame would repaint if nothing had to be erased.
fn repaint_of<'a>(frame: &Frame<'a>) -> Repaint<'a> {
    match frame.previous {
        Some((picture, change)) => {
            let screen = Screen { picture, cleared: Rect::EMPTY, damage: &change.damage };
            Repaint { screen: Some(screen), ..Repaint::whole(frame.picture, change.rect) }
        }
        None => Repaint::whole(frame.picture, frame.picture.size().rect()),
    }
}

/// For each index, how many pixels a frame changes to it.
fn repainted_indices(frame: &Frame) -> [usize; 256] {
    /// Most groups of this many pixels are unchanged, and are passed over in one comparison.
    const GROUP: usize = 16;
    let mut repainted = [0; 256];
    for stretch in repaint_of(frame).stretches(Raster::indices) {
        let groups = stretch.new.chunks(GROUP).zip(stretch.old.unwrap_or_default().chunks(GROUP));
        for (new, old) in groups.filter(|(new, old)| new != old) {
            for (&new, &old) in new.iter().zip(old) {
                repainted[usize::from(new)] += usize::from(new != old);
            }
        }
    }
    repainted
}

impl FrameColors {
    fn of(frame: &Frame) -> Self {
        let none = Pixmap::default();
        let picture = frame.picture.rgba().unwrap_or(&none);
        let repaint = repaint_of(frame);
        let mut indices = Indices::default();
        let mut exact = Palette::with_clear();
        let fits_with_transparent =
            index_with(&repaint, &mut indices, |color, is_changed| if is_changed { exact.add(color) } else { Some(0) });

        let sampled = scattered_pixels(frame.picture, PIXELS_PER_FRAME).into_iter().map(one_bit_alpha);
        let pixels: Vec<Rgba> = sampled.filter(|pixel| pixel.a != 0).collect();
        let mut distinct = FxHashSet::default();
        let is_rich = pixels.iter().any(|&pixel| distinct.insert(pixel) && distinct.len() > RICH_COLORS);
        let old_picture = frame.previous.and_then(|(old, _)| old.rgba());
        let step = repaint.rect.size().scattered_step(PROBES_PER_REPAINT);
        let places = (0..repaint.rect.size().area()).step_by(step);
        let changed = places
            .map(|place| repaint.pixel_at(place))
            .filter(|&at| old_picture.is_none_or(|old| old[at] != picture[at]));
        Self {
            pixels,
            changed: changed.clone().count() * step,
            flat: flat_areas(&repaint, |_, _| true),
            repainted: changed.map(|at| one_bit_alpha(picture[at])).filter(|pixel| pixel.a != 0).collect(),
            fits: fits_with_transparent || index_without_transparency(&repaint, &mut indices, 256).is_some(),
            exact: fits_with_transparent.then_some(exact),
            is_rich,
        }
    }
}
