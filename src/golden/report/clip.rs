//! Chooses the moments of a failure that a page shows, and turns them into pictures.
//!
//! A clip has the first bad frame with its neighbours, and then bad frames spread over the rest.

use std::collections::HashMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::rect_json;
use crate::{
    base::{Pixmap, Raster, Result, Rgba, Size},
    encode::png_bytes,
    golden::pair::{Mismatch, Moment, Pair, Screens},
};

/// The most moments that are shown in a row. An animation of no more frames is shown from its start.
const MOST_NEIGHBOURS: usize = 240;
/// Frames before the first bad one, in an animation that is too long to show whole.
const LEAD_IN: usize = 5;
/// Bounds the time spent on large pictures that pack well.
const MOST_PIXELS: usize = 64 << 20;
/// The scrubber has no room for more stretches of bad frames than this.
const MOST_MARKERS: usize = 500;
/// The colour of a pixel that is off.
const OFF: Rgba = Rgba::new(255, 45, 110, 255);

// The percentage of the budget at which each part of a clip stops, so that the later parts still have room.
const EARLY_FRAMES_PERCENT: usize = 25;
const LEAD_IN_PERCENT: usize = 40;
const FIRST_BAD_FRAMES_PERCENT: usize = 70;
/// Over 100, since the spread is spaced by an estimate and should reach the end.
const SPREAD_PERCENT: usize = 110;
/// The spread of later bad frames has one moment for this many before it.
const MOMENTS_PER_SPREAD_MOMENT: usize = 3;

/// The moments of one failure that have been chosen so far.
#[derive(Default)]
struct FailureClip {
    /// Large enough for every picture.
    size: Size,
    shots: Vec<Value>,
    /// Each distinct PNG in base 64, and its number.
    images: HashMap<String, usize>,
    /// The length of those together.
    bytes: usize,
}

/// What the page's script reads: only numbers, colours and base 64. It takes about `budget` bytes, or one moment's.
pub(super) fn json(pair: &Pair, mismatch: &Mismatch, budget: usize) -> Result<String> {
    let mut clip = FailureClip::default();
    let mut screens = Screens::new(pair)?;
    let first = mismatch.first_frame();
    let from = if mismatch.frames.len() <= MOST_NEIGHBOURS { 0 } else { first.saturating_sub(LEAD_IN) };

    let mut moments = pair.moments().skip_while(|moment| moment.frames.end <= from);
    let mut reached = 0;
    for moment in moments.by_ref() {
        let is_early = moment.frames.end <= first;
        let room = if moment.frames.end + LEAD_IN > first { LEAD_IN_PERCENT } else { EARLY_FRAMES_PERCENT };
        // Small pictures spend little of the budget, so their number counts too, at half weight.
        let percent_of_moments = 100 * clip.shots.len() / (2 * MOST_NEIGHBOURS);
        if !is_early || clip.percent_spent(budget).max(percent_of_moments) < room {
            clip.add(pair, &mut screens, &moment)?;
        }
        reached = moment.frames.end;
        let is_full = clip.percent_spent(budget) >= FIRST_BAD_FRAMES_PERCENT || clip.shots.len() >= MOST_NEIGHBOURS;
        if !is_early && is_full {
            break;
        }
    }

    let later = || mismatch.bad.iter().map(|bad| bad.start.max(reached)..bad.end);
    let later_frames: usize = later().map(|bad| bad.len()).sum();
    let apart = later_frames.div_ceil(clip.shots.len() / MOMENTS_PER_SPREAD_MOMENT + 1).max(1);
    for frame in later().flatten().skip(apart - 1).step_by(apart) {
        match moments.find(|moment| moment.frames.end > frame) {
            Some(moment) if clip.percent_spent(budget) < SPREAD_PERCENT => clip.add(pair, &mut screens, &moment)?,
            _ => break,
        }
    }

    let mut images: Vec<(String, usize)> = clip.images.into_iter().collect();
    images.sort_unstable_by_key(|&(_, number)| number);
    let clip = json!({
        "size": [clip.size.width, clip.size.height],
        "frames": [mismatch.frames.start, mismatch.frames.end],
        "bad": markers(mismatch),
        "shots": clip.shots,
        "images": images.into_iter().map(|(image, _)| image).collect::<Vec<_>>(),
    });
    Ok(clip.to_string())
}

/// The stretches of bad frames, joined across gaps too small to see.
fn markers(mismatch: &Mismatch) -> Vec<[usize; 2]> {
    let unseen = mismatch.frames.len() / MOST_MARKERS;
    let stretches = mismatch.bad.chunk_by(|before, after| after.start - before.end <= unseen);
    stretches.map(|stretch| [stretch[0].start, stretch[stretch.len() - 1].end]).collect()
}

impl FailureClip {
    /// How much it has used of `budget` bytes, or of [`MOST_PIXELS`] if that is more.
    fn percent_spent(&self, budget: usize) -> usize {
        let pixels = self.shots.len() * self.size.area();
        (100 * self.bytes / budget).max(100 * pixels / MOST_PIXELS)
    }

    fn add(&mut self, pair: &Pair, screens: &mut Screens, moment: &Moment) -> Result<()> {
        screens.show(moment)?;
        let pictures = [0, 1].map(|side| moment.pictures[side].map(|_| screens.pictures()[side]));
        let mut images = [None; 3];
        for (image, picture) in images.iter_mut().zip(pictures) {
            *image = picture.map(|picture| self.keep(&picture.to_pixmap(picture.size().rect(), 1))).transpose()?;
        }
        let mut shot = json!({ "frame": moment.frames.start, "ms": (moment.end - moment.start).millis(), "bad": true });
        if let [Some(expected), Some(actual)] = pictures {
            let shared = expected.size().rect().intersection(actual.size().rect());
            let mut mask = Pixmap::from_fn(expected.size().rect().union(actual.size().rect()).size(), |x, y| {
                if x < shared.size().width && y < shared.size().height { Rgba::CLEAR } else { OFF }
            });
            let mut sample = None;
            let off = pair.rules.compare_each([expected, actual], shared, |x, y| {
                mask[(x as u32, y as u32)] = OFF;
                sample.get_or_insert((x, y));
            });
            let color =
                |picture: &Raster, (x, y): (usize, usize)| picture.colors(y, x..x + 1, &mut Vec::new())[0].to_string();
            images[2] = Some(self.keep(&mask)?);
            shot["bad"] = json!(expected.size() != actual.size() || !pair.rules.allows(off));
            shot["pixels"] = json!(off.count);
            shot["region"] = json!(rect_json(off.region));
            shot["sample"] =
                json!(sample.map(|at| json!({ "at": at, "colors": [color(expected, at), color(actual, at)] })));
        }
        shot["images"] = json!(images);
        self.shots.push(shot);
        Ok(())
    }

    fn keep(&mut self, picture: &Pixmap) -> Result<usize> {
        self.size = self.size.rect().union(picture.size().rect()).size();
        let next = self.images.len();
        Ok(*self.images.entry(STANDARD.encode(png_bytes(picture)?)).or_insert_with_key(|image| {
            self.bytes += image.len();
            next
        }))
    }
}
