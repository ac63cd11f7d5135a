//! Chooses the moments of a failure that a page shows, and turns them into pictures.
//!
//! A clip has the first bad frame with its neighbours, the start of each later stretch of bad frames, and
//! bad frames spread over the rest.

use std::collections::{BTreeSet, HashMap};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json_lenient::{Value, json};

use super::{off_mask, rect_json};
use crate::{
    base::{Pixmap, Result, Side, Sides, Size},
    compare::{
        comparison::{Comparison, Moment},
        mismatch::Mismatch,
        pixels::{self, PixelRules},
        reader::ReaderPair,
    },
    encode::png_bytes,
};

/// The most moments that are shown in a row. An animation of no more frames is shown from its start.
const MOST_NEIGHBOURS: usize = 240;
/// Frames before the first bad one, in an animation that is too long to show whole.
const LEAD_IN: usize = 5;
/// Bounds the time spent on large pictures that pack well.
const MOST_PIXELS: usize = 64 << 20;
/// The scrubber has no room for more stretches of bad frames than this.
const MOST_MARKERS: usize = 500;

// The percentage of the budget at which each part of a clip stops, so that the later parts still have room.
const EARLY_FRAMES_PERCENT: usize = 25;
const LEAD_IN_PERCENT: usize = 40;
const FIRST_BAD_FRAMES_PERCENT: usize = 60;
/// Over 100, since the later frames are chosen by an estimate and should reach the end.
const LATER_FRAMES_PERCENT: usize = 130;
/// The starts of this many later stretches are kept, however large the pictures are.
const FEWEST_STRETCHES: usize = 4;
/// The spread of later bad frames has one moment for this many before it.
const MOMENTS_PER_SPREAD_MOMENT: usize = 3;

/// The moments of one failure that have been chosen so far.
#[derive(Default)]
struct FailureClip {
    /// Large enough for every picture.
    size: Size,
    moments: Vec<Value>,
    /// Each distinct PNG in base 64, and its number.
    images: HashMap<String, usize>,
    /// The length of those together.
    bytes: usize,
}

/// What the page's script reads: only numbers, colours and base 64. It takes about `budget` bytes, or one moment's.
pub(super) fn json(comparison: &Comparison, mismatch: &Mismatch, budget: usize) -> Result<String> {
    let mut clip = FailureClip::default();
    let mut readers = comparison.readers()?;
    let first = mismatch.first_frame();
    let from = if mismatch.frames.len() <= MOST_NEIGHBOURS { 0 } else { first.saturating_sub(LEAD_IN) };

    let mut moments = comparison.moments().skip_while(|moment| moment.frames.end <= from);
    let mut reached = 0;
    for moment in moments.by_ref() {
        let is_early = moment.frames.end <= first;
        let room = if moment.frames.end + LEAD_IN > first { LEAD_IN_PERCENT } else { EARLY_FRAMES_PERCENT };
        // Small pictures spend little of the budget, so their number counts too, at half weight.
        let percent_of_moments = 100 * clip.moments.len() / (2 * MOST_NEIGHBOURS);
        if !is_early || clip.percent_spent(budget).max(percent_of_moments) < room {
            clip.add(comparison, &mut readers, &moment)?;
        }
        reached = moment.frames.end;
        let is_full = clip.percent_spent(budget) >= FIRST_BAD_FRAMES_PERCENT || clip.moments.len() >= MOST_NEIGHBOURS;
        if !is_early && is_full {
            break;
        }
    }

    let mut stretches = 0;
    for frame in later_frames(mismatch, reached, &clip, budget) {
        let starts_stretch = mismatch.bad.binary_search_by_key(&frame, |bad| bad.start).is_ok();
        stretches += usize::from(starts_stretch);
        let has_room =
            clip.percent_spent(budget) < LATER_FRAMES_PERCENT || (starts_stretch && stretches <= FEWEST_STRETCHES);
        if has_room
            && frame >= reached
            && let Some(moment) = moments.find(|moment| moment.frames.end > frame)
        {
            clip.add(comparison, &mut readers, &moment)?;
            reached = moment.frames.end;
        }
    }

    let mut images: Vec<(String, usize)> = clip.images.into_iter().collect();
    images.sort_unstable_by_key(|&(_, number)| number);
    let clip = json!({
        "size": [clip.size.width, clip.size.height],
        "frames": [mismatch.frames.start, mismatch.frames.end],
        "bad": markers(mismatch),
        "tolerance": comparison.rules().tolerance.channel,
        "allowed": comparison.rules().tolerance.pixels,
        "ignored": comparison.rules().ignore.iter().filter_map(|&rect| rect_json(rect)).collect::<Vec<_>>(),
        "moments": clip.moments,
        "images": images.into_iter().map(|(image, _)| image).collect::<Vec<_>>(),
    });
    Ok(clip.to_string())
}

/// The bad frames from `reached` on that are worth showing: the start of each stretch, and then a spread.
fn later_frames(mismatch: &Mismatch, reached: usize, clip: &FailureClip, budget: usize) -> BTreeSet<usize> {
    let shown = clip.moments.len();
    let spent = clip.percent_spent(budget).max(1);
    // How many more moments would fit, if they cost what those so far did.
    let room = (shown * 100usize.saturating_sub(spent) / spent).clamp(FEWEST_STRETCHES, MOST_MARKERS);
    let starts: Vec<usize> = mismatch.bad.iter().map(|bad| bad.start).filter(|&start| start >= reached).collect();
    let step = starts.len().div_ceil(room).max(1);
    let mut frames: BTreeSet<usize> = starts.into_iter().step_by(step).collect();

    let spread = (shown / MOMENTS_PER_SPREAD_MOMENT + 1).min(room - frames.len());
    if spread > 0 {
        let later = mismatch.bad.iter().map(|bad| bad.start.max(reached)..bad.end);
        let later_count: usize = later.clone().map(|bad| bad.len()).sum();
        let step = later_count.div_ceil(spread).max(1);
        frames.extend(later.flatten().skip(step - 1).step_by(step));
    }
    frames
}

/// The stretches of bad frames, joined across gaps too small to see.
fn markers(mismatch: &Mismatch) -> Vec<[usize; 2]> {
    let unseen_gap = mismatch.frames.len() / MOST_MARKERS;
    let stretches = mismatch.bad.chunk_by(|before, after| after.start - before.end <= unseen_gap);
    stretches.map(|stretch| [stretch[0].start, stretch[stretch.len() - 1].end]).collect()
}

impl FailureClip {
    /// How much it has used of `budget` bytes, or of [`MOST_PIXELS`] if that is more.
    fn percent_spent(&self, budget: usize) -> usize {
        let pixels = self.moments.len() * self.size.area();
        (100 * self.bytes / budget).max(100 * pixels / MOST_PIXELS)
    }

    fn add(&mut self, comparison: &Comparison, readers: &mut ReaderPair, moment: &Moment) -> Result<()> {
        readers.show(moment.pictures)?;
        let pictures = Sides::from_fn(|side| moment.pictures[side].map(|_| readers.pictures()[side]));
        let mut images = Vec::new();
        for side in Side::BOTH {
            let picture = pictures[side].map(pixels::to_rgba);
            images.push(picture.map(|picture| self.keep(&picture)).transpose()?);
        }
        let mut entry =
            json!({ "frame": moment.frames.start, "ms": (moment.end - moment.start).millis(), "bad": true });
        if let Some(pictures) = pictures.both() {
            let rules = comparison.rules();
            let (mask, off) = off_mask(pictures, rules);
            images.push(Some(self.keep(&mask)?));
            let rects = pictures.map(|picture| picture.size().rect());
            let exactly = PixelRules::default().compare(pictures, rects.expected.intersection(rects.actual));
            entry["bad"] = json!(!rects.are_equal() || !rules.allows(off));
            entry["pixels"] = json!(off.count);
            entry["forgiven"] = json!(exactly.count - off.count);
            entry["region"] = json!(rect_json(off.region));
            let y = off.region.top as usize;
            if let Some(x) = off.region.columns().find(|&x| mask.row(y)[x].a > 0) {
                let colors = pictures.map(|picture| picture.colors(y, x..x + 1, &mut Vec::new())[0].to_string());
                entry["sample"] = json!({ "at": [x, y], "colors": [colors.expected, colors.actual] });
            }
        }
        entry["images"] = json!(images);
        self.moments.push(entry);
        Ok(())
    }

    /// The number of a picture, which is added if it is new.
    fn keep(&mut self, picture: &Pixmap) -> Result<usize> {
        self.size = self.size.rect().union(picture.size().rect()).size();
        let next = self.images.len();
        let image = STANDARD.encode(png_bytes(picture)?);
        let number = self.images.entry(image).or_insert_with_key(|image| {
            self.bytes += image.len();
            next
        });
        Ok(*number)
    }
}
