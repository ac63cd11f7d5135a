//! A look at a few frames, from which a GIF's colours are chosen.

use std::sync::Mutex;

use super::{
    colors::{Colors, exactly, flat, index_changes},
    indices::{Indices, Repaint},
    nearest::Nearest,
    quantize::{Histogram, quantize},
};
use crate::{
    base::{Palette, Result, Rgba},
    encode::{Commit, Encoder, Frame, Needs, Timeline, lock},
};

const SAMPLES: usize = 8;
/// Pixels taken from each sampled frame.
const PIXELS: usize = 1 << 16;
/// A colour this near its palette entry (as a squared distance) is never thought badly served.
const NEAR_ENOUGH: u32 = 300;

pub(crate) struct Sampler {
    /// Each sampled frame, after the one before it, which shows what it repaints.
    pairs: Vec<[usize; 2]>,
    found: Mutex<Found>,
}

struct Found {
    histogram: Histogram,
    /// Whether every repaint fitted a palette.
    fits: bool,
    /// Their colours, for as long as they all fit one.
    shared: Option<Palette>,
}

impl Sampler {
    /// Spreads the samples over the frames that the GIF `shows`.
    pub fn new(timeline: &Timeline, shows: impl Fn(usize) -> bool) -> Self {
        let shown: Vec<usize> = timeline.extent.range.clone().filter(|&frame| shows(frame)).collect();
        let picks = (0..SAMPLES).map(|sample| sample * (shown.len() - 1) / (SAMPLES - 1));
        let pairs = picks.map(|pick| [shown[pick.saturating_sub(1)], shown[pick]]).collect();
        let found = Found { histogram: Histogram::default(), fits: true, shared: Some(Palette::with_clear()) };
        Self { pairs, found: Mutex::new(found) }
    }

    /// Whether this frame must be drawn.
    pub fn wants(&self, frame: usize) -> bool {
        self.pairs.as_flattened().contains(&frame)
    }

    pub(super) fn colors(&self, dither: bool) -> Colors {
        let found = lock(&self.found);
        if found.fits {
            return Colors::Exact(Box::new(found.shared.clone().unwrap_or_else(Palette::with_clear)));
        }
        let reduced = quantize(&found.histogram, 255);
        Colors::Reduced { nearest: Nearest::new(&reduced.colors, (2 * reduced.worst).max(NEAR_ENOUGH)), dither }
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
        let is_sampled = self.pairs.iter().any(|&[_, sampled]| sampled == frame.slot.frames.start);
        let Some(pixels) = frame.picture.rgba().filter(|_| is_sampled).map(|picture| picture.pixels()) else {
            return Ok(Box::new(|| Ok(())));
        };
        // Jumps of uneven length cannot fall in step with a pattern in the art.
        let stride = pixels.len().div_ceil(PIXELS).max(1);
        let taken = pixels.chunks(stride).zip(0u32..).map(|(group, n)| {
            flat(group[((u64::from(n.wrapping_mul(0x9e37_79b1)) * group.len() as u64) >> 32) as usize])
        });
        let taken: Vec<Rgba> = taken.filter(|pixel| pixel.a != 0).collect();

        let repaint = match frame.previous {
            Some((before, change)) if !change.erases => {
                Repaint { picture: frame.picture, rect: change.rect, before: Some((before, &change.damage)) }
            }
            _ => Repaint::whole(frame.picture, frame.picture.size().rect()),
        };
        let (mut own, mut indices) = (Palette::with_clear(), Indices::default());
        let own = index_changes(&repaint, &mut own, &mut indices).map(|()| own);
        let fits = own.is_some() || exactly(&repaint, &Palette::with_clear(), &mut indices).is_some();
        Ok(Box::new(move || {
            let mut found = lock(&self.found);
            taken.into_iter().for_each(|pixel| found.histogram.add(pixel));
            found.fits &= fits;
            found.shared = found.shared.take().zip(own).and_then(|(mut shared, own)| {
                own.colors().iter().try_for_each(|&color| shared.add(color).map(drop)).map(|()| shared)
            });
            Ok(())
        }))
    }
}
