//! Picks the sampled frames on which methods of compression are tried in full.

use std::collections::BTreeMap;

use super::{image::ImageEncoder, method::Precedent, sampler::Activity};
use crate::{
    base::Result,
    encode::{Frame, FrameSupply},
};

/// A frame on which methods of compression are tried stands for at most about this many,
const FRAMES_PER_PRECEDENT: usize = 64;
/// and for none that changes more than this many times as many pixels as another of them.
const WIDEST_SPREAD: usize = 2;
/// A shorter animation has none, since its frames can afford to search for themselves.
const FEWEST_FRAMES_FOR_PRECEDENTS: usize = 12;

/// Tries methods of compression on one of each group of samples that change about as much.
pub(super) fn precedents(
    encoder: &ImageEncoder,
    mut samples: Vec<Activity>,
    supply: &dyn FrameSupply,
) -> Result<Vec<Precedent>> {
    let frames = encoder.shown.count();
    samples.retain(|sample| sample.at.previous.is_some() && sample.changed > 0);
    if frames < FEWEST_FRAMES_FOR_PRECEDENTS || samples.is_empty() {
        return Ok(Vec::new());
    }
    samples.sort_by_key(|sample| sample.changed);
    let frames_per_sample = frames.div_ceil(samples.len());
    // Two groups at least, since a second thread has nothing else to do.
    let largest_group = FRAMES_PER_PRECEDENT.min(frames / 2).div_ceil(frames_per_sample);
    let mut chosen = BTreeMap::new();
    let mut rest = &samples[..];
    while let Some(first) = rest.first() {
        let is_alike = |sample: &&Activity| sample.changed <= WIDEST_SPREAD * first.changed;
        let group;
        (group, rest) = rest.split_at(rest.iter().take(largest_group).take_while(is_alike).count());
        let middle = group[group.len() / 2].at;
        chosen.insert(middle.frame, (middle, group.len() * frames_per_sample));
    }
    let search = |frame: &Frame| encoder.precedent(frame, chosen[&frame.slot.frames.start].1);
    let found = supply.sample(chosen.values().map(|&(sample, _)| sample).collect(), &search)?;
    Ok(found.into_iter().flatten().collect())
}
